//! One folder of sources for each entrant, as plagiarism detectors take them.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;

use super::View;
use crate::program::{copy_file, is_document, list_files};
use crate::text::file_name;

/// Gives each entrant a name for its file or folder. Those that differ only in odd characters or in
/// case must not share one.
pub(crate) fn file_stems<'a>(entrants: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, String> {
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

/// Copies what was graded, without reports and links. Returns how many entrants have a folder.
///
/// With several tasks, an entrant's folder has one for each.
pub(crate) fn write_sources(view: &View<'_>, folder: &Path) -> io::Result<usize> {
    let entries = view.tasks().flat_map(|(task, plan)| {
        view.standings(task).map(move |row| (task, row.entry, &*plan.entries[row.entry].name))
    });
    let entries = Vec::from_iter(entries);
    let stems = file_stems(entries.iter().map(|entry| entry.2));
    let tasks = file_stems(view.tasks().map(|(_, plan)| &*plan.name));
    let mut written = HashSet::new();
    for (task, entry, name) in entries {
        let Some(kept) = view.run.kept_source(task, entry) else { continue };
        let mut into = folder.join(&stems[name]);
        into.extend(Some(&tasks[&*view.run.plan.tasks[task].name]).filter(|_| tasks.len() > 1));
        for file in list_files(&kept, &|_| false)? {
            if !is_document(&file) && !kept.join(&file).is_symlink() {
                copy_file(&kept.join(&file), &into.join(file))?;
                written.insert(name);
            }
        }
    }
    Ok(written.len())
}
