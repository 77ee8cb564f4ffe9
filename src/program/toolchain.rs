//! Finds compilers and interpreters, and the folders that they need to read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, fs};

use crate::process::is_executable;

/// How to ask a version manager's shim for the real tool: its family, the command to ask, and what
/// to add to the path that it prints. An empty command stands for the shim itself.
const LOCATORS: [(&str, &[&str], &str); 8] = [
    ("python", &["", "-c", "import sys; print(sys.executable)"], ""),
    ("pypy", &["", "-c", "import sys; print(sys.executable)"], ""),
    ("node", &["", "-p", "process.execPath"], ""),
    ("ruby", &["", "-e", "puts RbConfig.ruby"], ""),
    ("perl", &["", "-e", "print $^X"], ""),
    ("go", &["", "env", "GOROOT"], "bin/go"),
    ("rustc", &["", "--print", "sysroot"], "bin/rustc"),
    ("cargo", &["rustc", "--print", "sysroot"], "bin/cargo"),
];

/// A compiler or an interpreter.
#[derive(Debug, Clone)]
pub(super) struct Tool {
    pub executable: PathBuf,
    pub readable: Vec<PathBuf>,
}

impl Tool {
    /// The tool at this path. Nothing is run, since the path may be an entry's choice.
    pub(super) fn at(executable: &Path) -> Option<Self> {
        let real = executable.canonicalize().ok().filter(|real| is_executable(real))?;
        let mut readable = installation(executable);
        readable.extend(installation(&real));
        readable.extend(base_of_virtual_environment(executable));
        readable.push(real);
        Some(Self { executable: executable.to_owned(), readable })
    }
}

/// The folders of the installation that `PREFIX/bin/TOOL` belongs to.
fn installation(executable: &Path) -> Vec<PathBuf> {
    let prefix =
        executable.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    let Some(prefix) = prefix.and_then(|prefix| prefix.canonicalize().ok()) else {
        return Vec::new();
    };
    let holds = |path: Option<PathBuf>| path.is_some_and(|path| path.starts_with(&prefix));
    let is_shared = holds(env::home_dir())
        || holds(env::current_dir().ok())
        || prefix.ends_with(".local")
        || prefix.starts_with("/usr") && prefix.components().count() <= 3;
    let parts: &[&str] = match is_shared {
        true => &["lib", "pyvenv.cfg"],
        false if ["lib", "pkg"].iter().any(|part| prefix.join(part).is_dir()) => &[""],
        false => &[],
    };
    parts.iter().filter_map(|part| prefix.join(part).canonicalize().ok()).collect()
}

/// The Python that a virtual environment was made from. The environment may be a stranger's, so
/// what it names must really be a Python.
fn base_of_virtual_environment(executable: &Path) -> Vec<PathBuf> {
    let settings = executable.ancestors().nth(2).map(|prefix| prefix.join("pyvenv.cfg"));
    let settings =
        settings.filter(|path| path.is_file()).and_then(|path| fs::read_to_string(path).ok());
    let home = settings.iter().flat_map(|text| text.lines()).find_map(|line| {
        let (key, value) = line.split_once('=')?;
        (key.trim() == "home").then(|| Path::new(value.trim()).to_owned())
    });
    let pythons = home.iter().flat_map(|home| ["python3", "python"].map(|name| home.join(name)));
    let python =
        pythons.filter_map(|python| python.canonicalize().ok()).find(|python| is_python(python));
    python.iter().flat_map(|python| [installation(python), vec![python.clone()]].concat()).collect()
}

fn is_python(real: &Path) -> bool {
    let libraries = real.ancestors().nth(2).and_then(|prefix| prefix.join("lib").read_dir().ok());
    libraries.into_iter().flatten().flatten().any(|library| library.path().join("os.py").is_file())
}

/// The interpreter of a folder's `.venv`, with only a true Python outside the folder made readable.
pub(super) fn virtual_environment(folder: &Path) -> Option<Tool> {
    let executable = folder.join(".venv/bin/python");
    let real = executable.canonicalize().ok()?;
    let mut readable = base_of_virtual_environment(&executable);
    if is_python(&real) {
        readable.extend(installation(&real));
        readable.push(real);
    }
    Some(Tool { executable, readable })
}

/// A command's name without its folder and version: `python` for `/usr/bin/python3.12`.
pub(super) fn family(command: &str) -> &str {
    let name = command.rsplit('/').next().unwrap_or(command);
    name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
}

/// The user's own tools, each looked up once.
#[derive(Default)]
pub(super) struct Toolchains {
    tools: Mutex<HashMap<String, Option<Tool>>>,
    versions: Mutex<HashMap<Vec<String>, String>>,
}

impl Toolchains {
    /// Finds a command on the `PATH`, or by its path.
    pub(super) fn find(&self, command: &str) -> Option<Tool> {
        let mut tools = self.tools.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let find = || {
            let found = on_path(command)?;
            match behind_shim(&found) {
                Some(real) => Tool::at(&real),
                // A version manager keeps shims for versions that are not in use, too.
                None if locator(&found).is_some() && found.parent()?.ends_with("shims") => None,
                None => Tool::at(&found),
            }
        };
        tools.entry(command.to_owned()).or_insert_with(find).clone()
    }

    /// What a version command prints, or nothing if it cannot be run.
    pub(super) fn version(&self, command: &[String]) -> String {
        let mut versions = self.versions.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let ask = || {
            let output =
                quiet(&self.find(&command[0])?.executable).args(&command[1..]).output().ok()?;
            Some(
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned(),
            )
        };
        versions.entry(command.to_owned()).or_insert_with(|| ask().unwrap_or_default()).clone()
    }
}

pub(super) fn on_path(command: &str) -> Option<PathBuf> {
    if command.contains('/') {
        return std::path::absolute(command).ok().filter(|path| is_executable(path));
    }
    let path = env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(command)).find(|path| is_executable(path))
}

/// A shim needs the user's home and environment, so it is asked once, outside the sandbox.
fn behind_shim(found: &Path) -> Option<PathBuf> {
    let name = found.file_name()?.to_str()?;
    let (ask, rest) = locator(found)?;
    // An entry's shebang can name any file, and only the user's own tools may run unconfined.
    if on_path(name)? != found {
        return None;
    }
    let real = found.canonicalize().ok()?;
    let is_shim = super::files::start_of(&real).ok()?.starts_with(b"#!")
        || family(real.file_name()?.to_str()?) != family(name)
        || found.parent()?.ends_with("shims")
        || found.with_file_name("rustup").exists();
    if !is_shim {
        return None;
    }
    let asked = if ask[0].is_empty() { found.to_owned() } else { on_path(ask[0])? };
    // The current folder may be an entry's. Its files can name a program for rustup or go to run,
    // but only choose among the user's own versions of an interpreter.
    let folder = if rest.is_empty() { "." } else { "/" };
    let output = quiet(&asked).current_dir(folder).args(&ask[1..]).output().ok()?;
    let printed = Path::new(str::from_utf8(&output.stdout).ok()?.trim());
    let real = if rest.is_empty() { printed.to_owned() } else { printed.join(rest) };
    tracing::debug!(shim = %found.display(), real = %real.display(), "tool located");
    (real.is_absolute() && is_executable(&real)).then_some(real)
}

fn locator(tool: &Path) -> Option<(&'static [&'static str], &'static str)> {
    let name = tool.file_name()?.to_str()?;
    LOCATORS.iter().find(|locator| locator.0 == family(name)).map(|&(_, ask, rest)| (ask, rest))
}

fn quiet(executable: &Path) -> Command {
    let mut command = Command::new(executable);
    command.current_dir("/").stdin(Stdio::null()).env("LC_ALL", "C");
    command
}
