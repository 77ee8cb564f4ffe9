use std::io::{self, Write};

use crate::game::Games;
use crate::report::View;

/// Writes one self-contained page of a run's standings, matches and replays.
pub(crate) fn write_contest(
    _out: &mut dyn Write,
    _view: &View<'_>,
    _games: &Games,
) -> io::Result<()> {
    Ok(())
}
