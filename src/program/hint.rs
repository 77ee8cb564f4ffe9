//! Says when the sandbox is the likely cause of a failure, and what cures it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Entry, files};
use crate::process::{Isolation, is_executable};
use crate::text::visible;

const MISSING: [&str; 9] = [
    "No module named",
    "Cannot find module",
    "cannot load such file",
    "Can't locate",
    "No such file",
    "not found",
    "cannot open",
    "cannot find symbol",
    "undefined",
];
const REFUSED: [&str; 6] = [
    "Permission denied",
    "permission denied",
    "EACCES",
    "AccessDenied",
    "cannot open shared object",
    "Read-only file system",
];
const FORBIDDEN: [&str; 3] = ["Operation not permitted", "operation not permitted", "EPERM"];

pub(super) fn for_failure(entry: &Entry, isolation: Isolation, printed: &str) -> Option<String> {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| printed.contains(phrase));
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
    let hint = if says(&["No module named"]) && folder.is_some_and(has_dead_venv) {
        "hint: the folder's .venv was not used, since .venv/bin/python leads to no Python; make it \
         again on this machine"
    } else if isolation.landlock && says(&REFUSED) {
        "hint: the sandbox is the likely cause. A program reads only the system and its own file \
         or folder, and writes only in its working folder; --allow-read PATH opens more"
    } else if isolation.seccomp && says(&FORBIDDEN) {
        "hint: the sandbox is the likely cause. It refuses the network, and changes to outside \
         files and processes; --allow-read PATH opens files, and --sandbox off lifts it"
    } else {
        return None;
    };
    Some(hint.to_owned())
}

/// The words of the lines that say what is missing. A traceback's other lines quote sources.
fn complaint(printed: &str) -> Option<String> {
    let phrases = || MISSING.iter().chain(&REFUSED);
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
