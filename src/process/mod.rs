//! Child processes: starting, confining, timing and ending them. All that is Linux's own is here.
//!
//! Each worker has a [`Launcher`], a small long-lived process that starts programs inside the
//! sandbox and outlives them to clean up. The referee talks to a [`Process`] over pipes and
//! watches it through `/proc`.

#![allow(unsafe_code)]

mod breach;
mod capture;
mod core;
mod exit;
mod helper;
mod host;
mod interrupt;
mod launcher;
mod limits;
mod pipes;
mod running;
mod sandbox;
mod terminal;
mod watch;
mod workdir;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use self::core::Core;
pub(crate) use breach::{Breach, TimeLimit};
pub(crate) use capture::{Excerpt, capture};
pub(crate) use exit::Exit;
pub(crate) use helper::{BUILTIN_ROLE, Helper, enter_helper_role};
pub(crate) use host::{
    host_name, is_executable, is_no_program, is_same_file, link, make_executable, needs_privilege,
    private_folder,
};
pub(crate) use interrupt::{Interrupt, on_signal, runtime, survive_file_size_limit};
pub(crate) use launcher::Launcher;
pub(crate) use limits::{Limits, show_bytes, show_duration};
pub(crate) use running::{Ending, Process};
pub(crate) use sandbox::{Access, Isolation, Sandbox};
pub(crate) use terminal::Terminal;
pub(crate) use watch::has_fair_clock;

/// What to run.
#[derive(Debug, Clone, Default)]
pub(crate) struct Launch {
    /// An absolute path, or one inside the working folder.
    pub executable: PathBuf,
    /// The arguments, the program's own name first.
    pub arguments: Vec<OsString>,
    /// Added to the minimal environment.
    pub environment: Vec<(String, OsString)>,
    /// What it may read besides the system.
    pub access: Arc<Access>,
    /// Its runtime always handles `SIGALRM`, so a handler is no sign of a pending alarm.
    pub always_catches_alarm: bool,
    /// Its stdin is a file that holds all its input, and not a pipe.
    pub stdin_is_file: bool,
}
