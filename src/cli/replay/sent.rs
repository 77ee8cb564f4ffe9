use std::io::{self, IsTerminal, Write};

use super::Source;
use crate::cli::output::{self, notice};
use crate::cli::{CommandResult, Context};
use crate::program::SEED_VARIABLE;
use crate::text::visible_lines;
use crate::transcript::{Event, Replayer};

pub(super) fn run(context: &Context, source: &Source) -> CommandResult {
    let mut reader = source.open()?;
    let replayer =
        Replayer::new(&reader.header, &context.games).map_err(|error| source.blame(error))?;
    replayer.extras().iter().for_each(notice);
    if source.log.is_none() {
        notice(format!("the program had {SEED_VARIABLE}={}", reader.header.player_seed));
    }
    // No program reads a terminal's screen, and the terminal would obey what the bytes say.
    let is_shown = io::stdout().is_terminal();
    let mut stdout = output::stdout();
    let cut = loop {
        match reader.next_event() {
            Ok(Some(Event::Sent(bytes))) if is_shown => {
                stdout.write_all(visible_lines(&*bytes).as_bytes())?
            }
            Ok(Some(Event::Sent(bytes))) => stdout.write_all(&bytes)?,
            Ok(Some(_)) => {}
            ending => break ending.err(),
        }
    };
    stdout.flush()?;
    source.conclude(cut.as_ref())
}
