//! Says when the sandbox is the likely cause of a failure, and what cures it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Entry;
use crate::process::Isolation;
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
    // A traceback quotes source lines, whose words say nothing of what is missing.
    let complaint = MISSING.iter().chain(&REFUSED).filter_map(|phrase| printed.find(phrase)).min();
    let complaint = complaint.map(|at| &printed[printed[..at].rfind('\n').unwrap_or(0)..]);
    let sibling =
        lone_file.zip(complaint).and_then(|(file, complaint)| named_sibling(file, complaint));
    if let Some(sibling) = sibling {
        return Some(format!(
            "hint: the sandbox keeps a lone file from reading its sibling {}; pass the folder as \
             the program",
            visible(sibling)
        ));
    }
    let hint = if isolation.landlock && says(&REFUSED) {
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

/// The file beside `file` whose stem comes first among the words of a complaint.
fn named_sibling(file: &Path, complaint: &str) -> Option<String> {
    let complaint = complaint.replace(&*file.parent()?.to_string_lossy(), "");
    let siblings = file.parent()?.read_dir().ok()?.flatten().map(|entry| entry.path());
    let siblings: BTreeSet<PathBuf> =
        siblings.filter(|path| path.file_stem() != file.file_stem()).collect();
    let mut words = complaint.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
    let sibling = words.find_map(|word| {
        siblings.iter().find(|path| path.file_stem().is_some_and(|stem| stem == word))
    })?;
    Some(sibling.file_name()?.to_string_lossy().into_owned())
}
