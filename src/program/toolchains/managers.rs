//! Version managers such as pyenv: where they install tools, and which tool a shim stands for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;
use std::{env, fs};

use super::installation::{family, on_path};
use crate::process::is_executable;
use crate::program::{cache, files};

/// Each manager's variable, the folder under the home that it defaults to, and where in that
/// folder the installations are.
const MANAGERS: [(&str, &str, &str); 17] = [
    ("PYENV_ROOT", ".pyenv", "versions"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ""),
    ("NVM_DIR", ".nvm", "versions"),
    ("NODENV_ROOT", ".nodenv", "versions"),
    ("FNM_DIR", ".local/share/fnm", "node-versions"),
    ("VOLTA_HOME", ".volta", "tools/image"),
    ("RBENV_ROOT", ".rbenv", "versions"),
    ("rvm_path", ".rvm", "rubies"),
    ("PLENV_ROOT", ".plenv", "versions"),
    ("ASDF_DATA_DIR", ".asdf", "installs"),
    ("MISE_DATA_DIR", ".local/share/mise", "installs"),
    ("SDKMAN_DIR", ".sdkman", "candidates"),
    ("RUSTUP_HOME", ".rustup", "toolchains"),
    ("MAMBA_ROOT_PREFIX", "micromamba", "envs"),
    ("MAMBA_ROOT_PREFIX", ".local/share/mamba", "envs"),
    ("CONDA_ENVS_PATH", ".conda/envs", ""),
    ("CONDA_PREFIX", "miniconda3", ""),
];
const OTHER_CONDAS: [&str; 6] =
    ["anaconda3", "miniconda", "miniforge3", "mambaforge", "/opt/conda", "/opt/miniconda3"];

/// How to ask a shim for the real tool: its family, the command to ask, and what to add to the path
/// that it prints. An empty command stands for the shim itself.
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

/// The files by which a folder chooses among a manager's versions.
const VERSION_FILES: [&str; 6] = [
    ".python-version",
    ".ruby-version",
    ".node-version",
    ".nvmrc",
    ".perl-version",
    ".tool-versions",
];

/// The canonical folders that the organiser's version managers install into.
///
/// They are found from the organiser's home and variables. A marker such as `conda-meta` would
/// not do, since an entrant can make one.
pub(crate) fn install_folders() -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let home = env::home_dir().unwrap_or_default();
    let mut folders = Vec::from(OTHER_CONDAS.map(|folder| home.join(folder)));
    for (name, usual, inside) in MANAGERS {
        let under_data = usual.strip_prefix(".local/share/").zip(variable("XDG_DATA_HOME"));
        let roots = [variable(name), Some(home.join(usual)), under_data.map(|(a, b)| b.join(a))];
        folders.extend(roots.into_iter().flatten().map(|root| root.join(inside)));
    }
    folders.extend(variable("CONDA_EXE").and_then(|conda| super::installation::prefix(&conda)));
    let environments = fs::read_to_string(home.join(".conda/environments.txt"));
    folders.extend(environments.unwrap_or_default().lines().map(PathBuf::from));
    folders.retain(|folder| folder.is_absolute());
    folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect()
}

/// The real tool for a command that was found on the organiser's `PATH`, unless that is a shim for
/// a version that is not in use.
pub(crate) fn real_tool(found: &Path) -> Option<PathBuf> {
    let name = found.file_name()?.to_string_lossy();
    let Some(&(_, ask, rest)) = LOCATORS.iter().find(|locator| locator.0 == family(&name)) else {
        return Some(found.to_owned());
    };
    let real = found.canonicalize().ok()?;
    let is_among_shims = found.parent()?.ends_with("shims");
    let is_shim = is_among_shims
        || files::start_of(&real).is_ok_and(|start| start.starts_with(b"#!"))
        || family(&real.to_string_lossy()) != family(&name)
        || found.with_file_name("rustup").exists();
    let located = is_shim.then(|| ask_shim(found, ask, rest)).flatten();
    located.or_else(|| (!is_among_shims).then(|| found.to_owned()))
}

/// Asks a shim for its real tool. A shim is slow, and `serve` reads its contest again and again. So
/// an answer is kept until the shim or the folder's choice of versions changes, or the tool is
/// gone.
fn ask_shim(shim: &Path, ask: &[&str], rest: &str) -> Option<PathBuf> {
    type Question = (PathBuf, Option<SystemTime>, Vec<(&'static str, String)>);
    static ANSWERS: Mutex<BTreeMap<Question, PathBuf>> = Mutex::new(BTreeMap::new());
    let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    let changed = shim.metadata().and_then(|file| file.modified()).ok();
    let question = (shim.to_owned(), changed, version_files());
    if let Some(known) = answers().get(&question).filter(|known| is_executable(known)) {
        return Some(known.clone());
    }
    let real = run_shim(shim, ask, rest, &question.2)?;
    answers().insert(question, real.clone());
    Some(real)
}

/// A shim needs the user's home and environment, so it is asked outside the sandbox.
fn run_shim(shim: &Path, ask: &[&str], rest: &str, chosen: &[(&str, String)]) -> Option<PathBuf> {
    let asked = if ask[0].is_empty() { shim.to_owned() } else { on_path(ask[0])? };
    let mut command = unconfined(&asked);
    let versions = folder_with_versions(chosen);
    if let Some(folder) = &versions {
        command.current_dir(folder).env("PWD", folder.path());
    }
    let output = command.args(&ask[1..]).output().ok()?;
    let printed = Path::new(str::from_utf8(&output.stdout).ok()?.trim());
    let real = if rest.is_empty() { printed.to_owned() } else { printed.join(rest) };
    tracing::debug!(shim = %shim.display(), real = %real.display(), "tool located");
    (real.is_absolute() && is_executable(&real)).then_some(real)
}

/// The name and the text of each version file that applies in the current folder.
fn version_files() -> Vec<(&'static str, String)> {
    let Ok(here) = env::current_dir() else { return Vec::new() };
    let nearest = |name: &'static str| {
        let file = here.ancestors().map(|folder| folder.join(name)).find(|file| file.is_file())?;
        Some((name, files::text_of(&file)?))
    };
    VERSION_FILES.into_iter().filter_map(nearest).collect()
}

/// A folder with these version files, less any line that names a path.
///
/// The current folder may be an entry's, and some managers run whatever such a line points at.
fn folder_with_versions(found: &[(&str, String)]) -> Option<tempfile::TempDir> {
    found.first()?;
    let folder = tempfile::tempdir_in(cache::folder().ok()?).ok()?;
    let is_version = |word: &str| {
        word.starts_with(char::is_alphanumeric)
            && !word.contains("..")
            && word.chars().all(|next| next.is_alphanumeric() || "._-+/".contains(next))
    };
    for (name, text) in found {
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default());
        let lines = lines.filter(|line| line.split_whitespace().all(is_version));
        let text: String = lines.flat_map(|line| [line, "\n"]).collect();
        if !text.trim().is_empty() {
            fs::write(folder.path().join(name), text).ok()?;
        }
    }
    Some(folder)
}

/// A command outside the sandbox, in a folder where no entry's files can steer it.
pub(crate) fn unconfined(executable: &Path) -> Command {
    let mut command = Command::new(executable);
    command.current_dir("/").env("PWD", "/").stdin(Stdio::null()).env("LC_ALL", "C");
    command
}
