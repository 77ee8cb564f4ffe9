//! Says when the sandbox is the likely cause of a failure, and what cures it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::process::{Isolation, is_executable};
use crate::program::toolchains::closed;
use crate::program::{Entry, files};
use crate::text::visible;

const NO_MODULE: [&str; 4] =
    ["No module named", "Cannot find module", "cannot load such file", "Can't locate"];
const MISSING: [&str; 5] =
    ["No such file", "not found", "cannot open", "cannot find symbol", "undefined"];
const REFUSED: [&str; 6] = [
    "Permission denied",
    "permission denied",
    "EACCES",
    "AccessDenied",
    "cannot open shared object",
    "Read-only file system",
];
const FORBIDDEN: [&str; 3] = ["Operation not permitted", "operation not permitted", "EPERM"];
const SHARED_MEMORY: [&str; 4] = ["SemLock", "shm_open", "sem_open", "shared_memory"];
/// What runtimes say when they cannot read `/proc`, without naming it.
const PROC_READERS: [&str; 4] = [
    "LeakSanitizer has encountered a fatal error",
    "reading executable name failed",
    "uv_resident_set_memory",
    "mono-threads",
];
const SOCKETS: [&str; 4] = ["socket", "Socket", "connect", "urlopen"];
const LOOKUPS: [&str; 3] = ["name resolution", "UnknownHost", "EAI_AGAIN"];

pub(crate) fn for_failure(entry: &Entry, isolation: Isolation, printed: &str) -> Option<String> {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| printed.contains(phrase));
    if let Some(language) = entry.language.as_ref().filter(|known| known.has_ignored_grants) {
        return Some(visible(format!(
            "hint: what [language.{}] opens with allow-read or takes with env was ignored, since \
             referee.toml was only found here; if you trust that file, add --config referee.toml",
            language.name
        )));
    }
    // Lines about missing modules are left out, since a closed command may happen to have a
    // module's name.
    let is_about_command = |line: &&str| !NO_MODULE.iter().any(|phrase| line.contains(phrase));
    let about_commands = Vec::from_iter(printed.lines().filter(is_about_command)).join("\n");
    let closed = complaint(&about_commands).filter(|_| !entry.is_trusted);
    if let Some(program) = closed.and_then(|complaint| closed::named_in(&complaint)) {
        return Some(visible(format!(
            "hint: the sandbox is the likely cause. {} is closed to entries; if you trust it, {} \
             opens it",
            program.file_name()?.display(),
            closed::flag_that_opens(&program)
        )));
    }
    let lone_file = match entry.source() {
        Some(source) => Some(&source.path).filter(|_| !source.is_folder()),
        None => entry.named_paths.iter().find(|path| path.is_file()),
    };
    if let Some(sibling) = lone_file.and_then(|file| named_sibling(file, &complaint(printed)?)) {
        return Some(format!(
            "hint: the sandbox keeps a lone file from reading its sibling {}; pass the folder as \
             the program",
            visible(sibling)
        ));
    }
    let folder = entry.source().filter(|source| source.is_folder()).map(|source| &source.root);
    let has_dead_venv = |folder: &PathBuf| {
        folder.join(files::VENV).is_dir() && !is_executable(&folder.join(files::VENV_PYTHON))
    };
    if says(&["No module named"]) && folder.is_some_and(has_dead_venv) {
        let hint = "hint: the folder's .venv was not used, since .venv/bin/python leads to no \
                    Python; make it again on this machine";
        return Some(hint.to_owned());
    }
    let moves = isolation.refuses_moves_between_folders().then_some(
        "hint: this kernel's Landlock (version 1) refuses to move or link a file from one folder \
         to another; if the program does that, use Linux 5.19 or later, or --sandbox off",
    );
    let hints: Vec<&str> = of_sandbox(isolation, printed).into_iter().chain(moves).collect();
    (!hints.is_empty()).then(|| hints.join("\n"))
}

/// What in the sandbox was most likely in the way, and the flag that lifts it.
fn of_sandbox(isolation: Isolation, printed: &str) -> Option<&'static str> {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| printed.contains(phrase));
    let complaint = complaint(printed).unwrap_or_default();
    let words = complaint.split(|c: char| c.is_whitespace() || "'\"`‘’:,()".contains(c));
    let paths: Vec<&Path> = words.filter(|word| word.starts_with('/')).map(Path::new).collect();
    let is_temporary = |path: &&Path| path.starts_with("/tmp") || path.starts_with("/dev/shm");
    let is_new_temporary = |path: &&Path| is_temporary(path) && !path.is_file();
    let is_outside_temporary = |path: &&Path| is_temporary(path) && path.is_file();
    let is_bare = isolation.landlock && !isolation.namespaces;
    let wants_tmp = says(&REFUSED) && (says(&SHARED_MEMORY) || paths.iter().any(is_new_temporary));
    let wants_proc = says(&PROC_READERS) || paths.iter().any(|path| path.starts_with("/proc"));
    let is_forbidden = isolation.seccomp && says(&FORBIDDEN);
    Some(if is_bare && wants_tmp && !isolation.shared_tmp {
        "hint: the sandbox is the likely cause. Without user namespaces a program has no /tmp or \
         /dev/shm of its own; use $TMPDIR, or open the machine's with --allow-shared-tmp"
    } else if is_bare && wants_proc {
        "hint: the sandbox is the likely cause. Without user namespaces only a program's first \
         process has a /proc/self; --allow-read /proc opens all of /proc"
    } else if is_forbidden && says(&["multiprocessing"]) && !isolation.allows_local_sockets() {
        "hint: the sandbox is the likely cause. This kernel's Landlock cannot guard local sockets, \
         so they are refused; use a pool that forks, or --sandbox off"
    } else if isolation.seccomp
        && !isolation.network
        && (is_forbidden && says(&SOCKETS) || says(&LOOKUPS))
    {
        "hint: the sandbox is the likely cause. It refuses the network; --allow-network opens it"
    } else if isolation.landlock && says(&REFUSED)
        || isolation.namespaces
            && says(&["No such file"])
            && paths.last().is_some_and(is_outside_temporary)
    {
        "hint: the sandbox is the likely cause. A program reads only the system and its own file \
         or folder, and writes only in its working folder and its own /tmp; --allow-read PATH opens more to read, and \
         --sandbox off lifts it all"
    } else if is_forbidden {
        "hint: the sandbox is the likely cause. It refuses changes to outside files and \
         processes, and the network unless --allow-network is given; --sandbox off lifts it"
    } else {
        return None;
    })
}

/// The words of the lines that say what is missing. A traceback's other lines quote sources.
fn complaint(printed: &str) -> Option<String> {
    let phrases = || NO_MODULE.iter().chain(&MISSING).chain(&REFUSED);
    // javac names the symbol on a line of its own.
    let complains =
        |line: &&str| line.contains("symbol:") || phrases().any(|phrase| line.contains(phrase));
    let lines = printed.lines().filter(complains).collect::<Vec<_>>().join("\n");
    (!lines.is_empty()).then(|| phrases().fold(lines, |lines, phrase| lines.replace(phrase, "")))
}

/// The file beside `file` whose stem comes first among the words of a complaint.
fn named_sibling(file: &Path, complaint: &str) -> Option<String> {
    let complaint = complaint.replace(&format!("{}/", file.parent()?.display()), "");
    let siblings = file.parent()?.read_dir().ok()?.flatten().map(|entry| entry.path());
    let siblings: BTreeSet<PathBuf> =
        siblings.filter(|path| path.file_stem() != file.file_stem()).collect();
    let is_in_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let paths = complaint.split(|c: char| !is_in_name(c) && !"./".contains(c));
    let mut words =
        paths.filter(|path| !path.starts_with('/')).flat_map(|path| path.split(|c| !is_in_name(c)));
    let sibling = words.find_map(|word| {
        siblings.iter().find(|path| path.file_stem().is_some_and(|stem| stem == word))
    })?;
    Some(sibling.file_name()?.to_string_lossy().into_owned())
}
