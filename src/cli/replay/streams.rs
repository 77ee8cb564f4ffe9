//! The bytes that went to a program or came from it, and the whole transcript as a file.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use super::Source;
use crate::cli::output::{self, notice};
use crate::cli::{CommandResult, Context};
use crate::process::keep_new_files_private;
use crate::program::SEED_VARIABLE;
use crate::report::{save, save_judge_files};
use crate::text::{plural, refuse_filled_folder, refuse_to_overwrite, visible_lines};
use crate::transcript::{Bytes, Event, Reader, Replayer};

pub(super) fn sent(context: &Context, source: &Source) -> CommandResult {
    let reader = source.open()?;
    let replayer =
        Replayer::new(&reader.header, &context.games).map_err(|error| source.blame(error))?;
    replayer.extras().iter().for_each(notice);
    if source.log.is_none() {
        let seed = reader.header.seats[source.one_seat(&reader)?].player_seed;
        notice(format!("the program had {SEED_VARIABLE}={seed}"));
    }
    print(reader, source, |event| if let Event::Sent(bytes) = event { Some(bytes) } else { None })
}

pub(super) fn received(source: &Source) -> CommandResult {
    let pick = |event| if let Event::Received { bytes, .. } = event { Some(bytes) } else { None };
    print(source.open()?, source, pick)
}

pub(super) fn export(source: &Source, to: &Path) -> CommandResult {
    let cause = "this is the transcript itself; name another file";
    refuse_to_overwrite(to, source.files.iter().cloned(), cause)?;
    let reader = source.open()?;
    let cut = save(to, |file| reader.export(file))?;
    source.conclude(cut.as_ref())
}

pub(super) fn judge_files(source: &Source, folder: &Path) -> CommandResult {
    refuse_filled_folder(folder, "--files")?;
    keep_new_files_private();
    let (count, cut) = save_judge_files(source.open()?, folder, &notice)?;
    notice(match count {
        0 => "the transcript holds no file of the judge's".to_owned(),
        _ => format!("wrote {} into {}", plural(count, "file"), folder.display()),
    });
    source.conclude(cut.as_ref())
}

fn print(
    mut reader: Reader<'_>,
    source: &Source,
    pick: fn(Event) -> Option<Bytes>,
) -> CommandResult {
    let seat = source.one_seat(&reader)?;
    // No program reads a terminal's screen, and the terminal would obey what the bytes say.
    let is_shown = io::stdout().is_terminal();
    let mut stdout = output::stdout();
    let cut = loop {
        match reader.next_event() {
            Ok(Some(_)) if reader.seat() != seat => {}
            Ok(Some(event)) => match pick(event) {
                Some(bytes) if is_shown => stdout.write_all(visible_lines(&*bytes).as_bytes())?,
                Some(bytes) => stdout.write_all(&bytes)?,
                None => {}
            },
            ending => break ending.err(),
        }
    };
    stdout.flush()?;
    source.conclude(cut.as_ref())
}
