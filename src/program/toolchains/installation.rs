//! The files that belong to an installed compiler or interpreter.

use std::env;
use std::path::{Path, PathBuf};

use crate::process::is_executable;
use crate::program::files;

/// The folders that end the `PATH` of every program.
pub(crate) const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// The file that makes a folder a Python virtual environment.
const VENV_SETTINGS: &str = "pyvenv.cfg";

/// Where installations keep programs and libraries, as opposed to their owner's other files.
const PARTS: [&str; 12] = [
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "share",
    "conf",
    "release",
    "lib_pypy",
    "lib-python",
    "site-packages",
    VENV_SETTINGS,
];

/// How much of an installation a program may read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    /// For a tool that the organiser named.
    Whole,
    /// For a tool that only an entry named.
    Parts,
}

/// A compiler or an interpreter.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tool {
    pub executable: PathBuf,
    /// What the sandbox opens for the tool.
    pub readable: Vec<PathBuf>,
    /// Canonical paths that the tool needs too, but that are opened only if the program may read
    /// them anyway.
    pub needs: Vec<PathBuf>,
}

impl Tool {
    /// A command for which nothing is opened.
    pub(crate) fn bare(executable: &Path) -> Self {
        Self { executable: executable.to_owned(), ..Self::default() }
    }

    /// The tool at a path that the organiser vouches for, with all that its links lead to.
    pub(crate) fn installed(executable: &Path, reach: Reach) -> Option<Self> {
        let real = executable.canonicalize().ok().filter(|real| is_executable(real))?;
        let base = base_python(executable).and_then(|base| base.canonicalize().ok());
        let mut readable = folders(executable, reach);
        for file in [real].into_iter().chain(base) {
            readable.extend(folders(&file, reach));
            readable.push(file);
        }
        Some(Self { readable, ..Self::bare(executable) })
    }
}

/// `PREFIX`, made canonical, for `PREFIX/bin/TOOL`.
pub(crate) fn prefix(executable: &Path) -> Option<PathBuf> {
    executable.parent().filter(|folder| folder.ends_with("bin"))?.parent()?.canonicalize().ok()
}

/// The folders of the installation that an executable belongs to.
fn folders(executable: &Path, reach: Reach) -> Vec<PathBuf> {
    let Some(prefix) = prefix(executable) else { return Vec::new() };
    let holds = |path: Option<PathBuf>| path.is_some_and(|path| path.starts_with(&prefix));
    let is_shared = holds(env::home_dir())
        || holds(env::current_dir().ok())
        || prefix.ends_with(".local")
        || prefix.starts_with("/usr") && prefix.components().count() <= 3;
    let has_libraries = ["lib", "pkg"].iter().any(|part| prefix.join(part).is_dir());
    let parts: &[&str] = match reach {
        _ if is_shared => &["lib", VENV_SETTINGS],
        _ if !has_libraries => &[],
        Reach::Whole => &[""],
        Reach::Parts => &PARTS,
    };
    parts.iter().filter_map(|part| prefix.join(part).canonicalize().ok()).collect()
}

/// The virtual environment that an executable lies in.
pub(crate) fn virtual_environment(executable: &Path) -> Option<PathBuf> {
    prefix(executable).filter(|prefix| prefix.join(VENV_SETTINGS).is_file())
}

/// The Python that an executable's virtual environment says it was made from.
pub(crate) fn base_python(executable: &Path) -> Option<PathBuf> {
    const LARGEST_SETTINGS: u64 = 64 << 10;
    let path = virtual_environment(executable)?.join(VENV_SETTINGS);
    let home = files::own_text(&path, LARGEST_SETTINGS)?.lines().find_map(|line| {
        let (key, value) = line.split_once('=')?;
        (key.trim() == "home").then(|| PathBuf::from(value.trim()))
    })?;
    let pythons = ["python3", "python", "pypy3"].map(|name| home.join(name));
    pythons.into_iter().find(|python| python.is_absolute() && is_executable(python))
}

/// A command's name without its folder and version: `python` for `/usr/bin/python3.12`.
pub(crate) fn family(command: &str) -> &str {
    let name = command.rsplit('/').next().unwrap_or(command);
    name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
}

/// The folders of the organiser's `PATH`. A relative one could be an entry's, and is left out.
pub(crate) fn path_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_else(|| SYSTEM_PATH.join(":").into());
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

/// The system's own command of this name.
pub(crate) fn in_system(name: impl AsRef<Path>) -> Option<PathBuf> {
    SYSTEM_PATH.iter().map(|folder| Path::new(folder).join(&name)).find(|path| is_executable(path))
}

/// Finds a command on the `PATH`, or by its path.
pub(crate) fn on_path(command: &str) -> Option<PathBuf> {
    if command.contains('/') {
        return std::path::absolute(command).ok().filter(|path| is_executable(path));
    }
    path_folders().into_iter().map(|folder| folder.join(command)).find(|path| is_executable(path))
}
