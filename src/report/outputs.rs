//! What the programs answered, as files for a contest's own visualiser.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::{View, export};
use crate::Error;
use crate::game::InputError;
use crate::text::file_name;
use crate::transcript::{Event, Reader};

/// Writes `ENTRY/CASE` into a folder, under `TASK/` if the run has several. Returns how many files
/// it wrote, and how many matches had no transcript to show.
pub(crate) fn write_outputs(view: &View<'_>, folder: &Path) -> Result<(usize, usize), Error> {
    let (mut taken, mut written, mut lacking) = (HashSet::new(), 0, 0);
    for (task, plan) in view.tasks() {
        let parent = match view.run.plan.tasks.len() {
            1 => folder.to_owned(),
            _ => unused(folder, &file_name(&plan.name), &mut taken),
        };
        for entry in BTreeSet::from_iter(view.standings(task).map(|row| row.entry)) {
            let own = unused(&parent, &file_name(&plan.entries[entry].name), &mut taken);
            for place in view.places_of(task, entry) {
                let shown = view.shown(place)?;
                let path = unused(&own, &output_name(&shown.case), &mut taken);
                let Some(transcript) = shown.details.and_then(|details| details.replay) else {
                    lacking += 1;
                    continue;
                };
                view.run.refuse_own_file(&path)?;
                if plan
                    .files
                    .iter()
                    .any(|case| crate::text::is_same_file(case.name.as_ref(), &path))
                {
                    return Err(InputError::new("this is a case; choose another folder")
                        .in_file(path.display())
                        .into());
                }
                copy_received(&transcript, &shown.entry, &path)?;
                written += 1;
            }
        }
    }
    Ok((written, lacking))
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
fn unused(folder: &Path, name: &str, taken: &mut HashSet<PathBuf>) -> PathBuf {
    let numbered = (2..).map(|number| format!("{number}-{name}"));
    let mut paths = [name.to_owned()].into_iter().chain(numbered).map(|name| folder.join(name));
    paths.find(|path| taken.insert(path.clone())).unwrap_or_default()
}

fn copy_received(transcript: &Path, entry: &str, to: &Path) -> Result<(), Error> {
    let blame = |error: InputError| error.in_file(transcript.display());
    let source = File::open(transcript).map_err(InputError::unreadable);
    let mut reader = source.and_then(Reader::without_store).map_err(blame)?;
    let seat = reader.header.seats.iter().position(|seat| seat.program.name == entry).unwrap_or(0);
    let cut = export(to, |file| {
        loop {
            match reader.next_event() {
                Ok(Some(Event::Received { bytes, .. })) if reader.seat() == seat => {
                    file.write_all(&bytes)?
                }
                Ok(Some(_)) => {}
                ending => return io::Result::Ok(ending.err()),
            }
        }
    })?;
    cut.map_or(Ok(()), |cut| Err(blame(InputError::new(cut.to_string())).into()))
}
