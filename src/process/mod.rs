//! Child processes: starting, confining, timing and ending them. All that is Linux's own is here.
//!
//! Each worker has a [`Launcher`], a small long-lived process that starts programs inside the
//! sandbox and outlives them to clean up. The referee talks to a [`Process`] over pipes and
//! watches it through `/proc`.

#![allow(unsafe_code)]

mod breach;
mod capture;
mod claims;
mod core;
mod doorbell;
mod exit;
mod helper;
mod host;
mod interrupt;
mod launcher;
mod limits;
mod pace;
mod pipes;
mod poller;
mod privacy;
mod running;
mod sandbox;
mod stamp;
mod stub;
mod terminal;
mod watch;
mod workdir;

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::core::{
    Core, Roaming, THREAD_STACK, has_room, map_on_all_cores, usable_cores,
};
pub(crate) use breach::{Breach, TimeLimit};
pub(crate) use capture::{Excerpt, capture, capture_into};
pub(crate) use claims::Claims;
pub(crate) use exit::Exit;
pub(crate) use helper::{BUILTIN_ROLE, Helper};
pub(crate) use host::{
    host_name, is_executable, is_no_program, largest_stack, link, make_executable, most_open_files,
    needs_privilege, private_folder, private_folder_path,
};
pub(crate) use interrupt::{Interrupt, on_signal, runtime, survive_file_size_limit};
pub(crate) use launcher::{Launcher, Warm};
pub(crate) use limits::{Limits, show_bytes, show_duration};
pub(crate) use privacy::{keep_new_files_private, make_private_folder};
pub(crate) use running::{Ending, Process};
pub(crate) use sandbox::{Access, Isolation, Sandbox};
pub(crate) use stamp::Stamp;
pub(crate) use stub::Stub;
pub(crate) use terminal::Terminal;
pub(crate) use watch::{can_see_system_calls, has_fair_clock};
pub(crate) use workdir::Workdir;

/// Becomes a launcher, never to return, if this process was started as one.
pub(crate) fn enter_helper_role() {
    if std::env::args_os().nth(1).is_some_and(|role| role == helper::LAUNCHER_ROLE) {
        launcher::main();
    }
    Helper::register_this_binary();
}

/// What a call of the C library has returned, or its `errno` if that is negative. This allocates
/// nothing, so a child can call it between `vfork` and `exec`.
fn checked<T: Default + PartialOrd>(returned: T) -> io::Result<T> {
    if returned < T::default() { Err(io::Error::last_os_error()) } else { Ok(returned) }
}

/// What to run.
#[derive(Debug, Clone, Default)]
pub(crate) struct Launch {
    /// An absolute path, or one inside the working folder.
    pub executable: PathBuf,
    /// The arguments, the program's own name first.
    pub arguments: Vec<OsString>,
    /// Added to the minimal environment.
    pub environment: Vec<(String, OsString)>,
    /// What the program may read besides the system.
    pub access: Arc<Access>,
    /// The program's runtime always handles `SIGALRM`, so a handler is no sign of a pending alarm.
    pub always_catches_alarm: bool,
    /// The program's stdin is a file that holds all its input, and not a pipe.
    pub stdin_is_file: bool,
    /// The program is a compiler or a build script, whose programs the referee makes executable.
    pub is_build: bool,
    /// The program is forked from an interpreter that has loaded its libraries already.
    pub warm: Option<Arc<Warm>>,
}

impl Launch {
    /// The paths that the program may read, and those in its command and variables, which may reach
    /// the same files through links.
    fn paths(&self) -> impl Iterator<Item = &Path> {
        let lists = self.environment.iter().map(|(_, value)| value.as_bytes());
        let listed = lists.flat_map(|list| list.split(|&byte| byte == b':')).map(OsStr::from_bytes);
        let spelt = listed.chain([self.executable.as_os_str()]).map(Path::new);
        // A variable such as `TMPDIR=/tmp` means the program's own `/tmp`, not the machine's.
        let is_private =
            |path: &Path| workdir::PRIVATE_FOLDERS.iter().any(|own| path == Path::new(own.0));
        let spelt = spelt.filter(move |path| path.is_absolute() && !is_private(path));
        self.access.readable().iter().map(PathBuf::as_path).chain(spelt)
    }
}
