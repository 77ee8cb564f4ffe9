//! One folder of sources for each entrant, as plagiarism detectors take them.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;

use super::Report;
use crate::program::{copy_file, is_document, list_files};
use crate::run::Run;
use crate::text::file_name;

/// Gives each entrant a name for its file or folder. Names that differ only in odd characters or
/// in case get different ones.
pub(super) fn file_stems<'a>(entrants: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, String> {
    let (mut stems, mut taken) = (BTreeMap::new(), HashSet::new());
    for entrant in entrants {
        let plain = file_name(entrant);
        let numbered = (2..).map(|number| format!("{plain}-{number}"));
        let mut free = [plain.clone()].into_iter().chain(numbered);
        stems.entry(entrant).or_insert_with(|| {
            free.find(|stem| taken.insert(stem.to_lowercase())).unwrap_or_default()
        });
    }
    stems
}

/// Copies what was graded, without reports, links and included files. Returns how many entrants have a folder.
///
/// With several tasks, an entrant's folder has one for each.
pub(super) fn write_sources(run: &Run, report: &Report<'_>, folder: &Path) -> io::Result<usize> {
    let entries =
        report.shown_tasks().flat_map(|task| task.entries.iter().map(move |row| (task, row)));
    let stems = file_stems(entries.clone().map(|(_, row)| &*row.name));
    let tasks = file_stems(report.shown_tasks().map(|task| &*task.name));
    let mut written = HashSet::new();
    for (task, row) in entries {
        let Some(kept) = run.kept_source(task.index, row.entry) else { continue };
        let mut into = folder.join(&stems[&*row.name]);
        into.extend(Some(&tasks[&*task.name]).filter(|_| tasks.len() > 1));
        let included = &run.plan.tasks[task.index].entries[row.entry].included;
        for file in list_files(&kept, &|file| included.iter().any(|name| file == name))? {
            if !is_document(&file) && !kept.join(&file).is_symlink() {
                copy_file(&kept.join(&file), &into.join(file))?;
                written.insert(&row.name);
            }
        }
    }
    Ok(written.len())
}
