//! Takes the files that judges have left out of their transcripts.

use std::collections::HashSet;
use std::path::{Component, Path};

use super::outputs::unused;
use super::{Report, save};
use crate::Error;
use crate::game::InputError;
use crate::process::show_bytes;
use crate::text::{file_name, plural, quote};
use crate::transcript::{Event, JudgeFile, Reader, Unreadable};

/// Writes one match's files into a folder. Returns how many there were, and why the transcript ends
/// early if it does. `notify` hears of each file that was too large to keep.
pub(crate) fn save_judge_files(
    mut reader: Reader<'_>,
    folder: &Path,
    notify: &dyn Fn(String),
) -> Result<(usize, Option<Unreadable>), Error> {
    let mut written = HashSet::new();
    loop {
        let JudgeFile { name, bytes, dropped } = match reader.next_event() {
            Ok(Some(Event::File(file) | Event::Drawing(file))) => file,
            Ok(Some(_)) => continue,
            ending => return Ok((written.len(), ending.err())),
        };
        let stays_inside =
            Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        let path = folder.join(&name);
        let fault = if !stays_inside || name.is_empty() {
            "is no path within a folder"
        } else if let Some(size) = dropped {
            notify(format!(
                "{} was too large to keep: {}",
                quote(path.to_string_lossy().as_bytes()),
                show_bytes(size)
            ));
            continue;
        } else if path.symlink_metadata().is_ok() && !written.contains(&name) {
            // The transcript may be a stranger's. Only a later pass of its own match replaces a file.
            "is in the folder already; name a new folder"
        } else {
            save(&path, |file| file.write_all(&bytes))?;
            written.insert(name);
            continue;
        };
        let cause = format!("the judge's file {} {fault}", quote(&name));
        return Err(InputError::at_line(reader.line(), cause).into());
    }
}

/// Writes each shown match's files into `ENTRIES/CASE/`, under `TASK/` if the run has several.
/// Returns what to tell the user.
pub(super) fn write_judge_files(
    report: &Report<'_>,
    folder: &Path,
    notify: &dyn Fn(String),
) -> Result<String, Error> {
    let (mut taken, mut written, mut lacking) = (HashSet::new(), 0, 0);
    for shown in report.matches() {
        let shown = shown?;
        let Some(replay) = &shown.replay else {
            lacking += 1;
            continue;
        };
        let task = (report.tasks.len() > 1).then(|| file_name(shown.task));
        let parent = folder.join(task.unwrap_or_default()).join(file_name(&shown.entry));
        let case = file_name(shown.case.rsplit('/').next().unwrap_or_default());
        written += replay.save_judge_files(&unused(&parent, &case, &mut taken), notify)?;
    }
    let wrote = format!("wrote {} into {}", plural(written, "file"), folder.display());
    Ok(match lacking {
        0 => wrote,
        _ => format!("{wrote}; {} had no transcript to show", plural(lacking, "match")),
    })
}
