//! What the programs answered, as files for a contest's own visualiser.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Report;
use crate::Error;
use crate::game::InputError;
use crate::run::Run;
use crate::text::{file_name, is_same_file, plural};

/// Writes `ENTRY/CASE` into a folder, under `TASK/` if the run has several. Returns what to tell the user.
pub(super) fn write_outputs(
    run: &Run,
    report: &Report<'_>,
    folder: &Path,
) -> Result<String, Error> {
    let (mut taken, mut written, mut lacking) = (HashSet::new(), 0, 0);
    for task in report.shown_tasks() {
        let parent = match report.tasks.len() {
            1 => folder.to_owned(),
            _ => unused(folder, &file_name(&task.name), &mut taken),
        };
        let mut rows = Vec::from_iter(&task.entries);
        rows.sort_by_key(|row| row.entry);
        for row in rows {
            let own = unused(&parent, &file_name(&row.name), &mut taken);
            for place in report.places_of(task.index, row.entry) {
                let shown = report.shown(place)?;
                let path = unused(&own, &output_name(&shown.case), &mut taken);
                let Some(replay) = shown.replay else {
                    lacking += 1;
                    continue;
                };
                run.refuse_own_file(&path)?;
                let mut cases = run.plan.tasks[task.index].files.iter();
                if cases.any(|case| is_same_file(case.name.as_ref(), &path)) {
                    let error = InputError::new("this is a case; choose another folder");
                    return Err(error.in_file(path.display()).into());
                }
                replay.save_answers(&path)?;
                written += 1;
            }
        }
    }
    let wrote = format!("wrote {} into {}", plural(written, "file"), folder.display());
    Ok(match lacking {
        0 => wrote,
        _ => format!("{wrote}; {} had no transcript to show", plural(lacking, "match")),
    })
}

/// `0007.txt` stays, `1.in` becomes `1.out`, and `7` becomes `7.txt`.
fn output_name(case: &str) -> String {
    let name = file_name(case.rsplit('/').next().unwrap_or_default());
    match name.strip_suffix(".in") {
        Some(stem) => format!("{stem}.out"),
        None if name.contains('.') => name,
        None => format!("{name}.txt"),
    }
}

/// Different names can give one file name, which then gets a number.
pub(super) fn unused(folder: &Path, name: &str, taken: &mut HashSet<PathBuf>) -> PathBuf {
    let numbered = (2..).map(|number| format!("{number}-{name}"));
    let mut paths = [name.to_owned()].into_iter().chain(numbered).map(|name| folder.join(name));
    paths.find(|path| taken.insert(path.clone())).unwrap_or_default()
}
