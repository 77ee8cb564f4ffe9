//! The copies that a run keeps of what it graded.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Run;
use super::folder::{CASES, SOURCES};
use crate::contest::{CaseFile, Contest};
use crate::text::file_name;

impl Run {
    /// Copies each entry and judge as it is graded, beside any earlier versions.
    pub(crate) fn keep_sources(&self, contest: &Contest) -> io::Result<()> {
        for task in &contest.tasks {
            for entry in task.programs() {
                let name = format!("{}-{:.12}", file_name(&entry.name), entry.hash);
                let kept = self.path.join(SOURCES).join(file_name(&task.name)).join(name);
                if entry.paths().next().is_some() {
                    fill_once(&kept, |partial| entry.copy_sources(partial))?;
                }
            }
        }
        let files =
            self.plan.bench.iter().flat_map(|_| contest.tasks[0].cases.files.iter().enumerate());
        for (case, file) in files {
            let copy = |partial: &Path| {
                let names = ["case.in", "case.ans"];
                file.paths()
                    .zip(names)
                    .try_for_each(|(path, name)| fs::copy(path, partial.join(name)).map(drop))
            };
            fill_once(self.kept_case(case).parent().unwrap_or(&self.path), copy)?;
        }
        Ok(())
    }

    /// A bench's own copies of its case files.
    pub(super) fn kept_cases(&self) -> Vec<CaseFile> {
        let files = self.plan.tasks[0].files.iter().enumerate();
        files
            .map(|(case, file)| CaseFile {
                name: file.name.clone(),
                path: self.kept_case(case),
                ..CaseFile::default()
            })
            .collect()
    }

    fn kept_case(&self, case: usize) -> PathBuf {
        self.path.join(CASES).join(self.plan.tasks[0].files[case].key.to_string()).join("case.in")
    }
}

/// Makes a folder whole or not at all.
pub(super) fn fill_once(
    folder: &Path,
    fill: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    if folder.exists() {
        return Ok(());
    }
    let partial = folder.with_file_name(".partial");
    let _ = fs::remove_dir_all(&partial);
    let filled = fs::create_dir_all(&partial)
        .and_then(|()| fill(&partial))
        .and_then(|()| fs::rename(&partial, folder));
    filled.map_err(|error| {
        io::Error::other(format!("referee-error: cannot write {}: {error}", folder.display()))
    })
}
