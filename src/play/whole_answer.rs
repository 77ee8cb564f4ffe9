//! Plays a match whose program gets the whole case, and is judged on all that it has written.

use std::io;

use super::turns::LiveMatch;
use crate::game::{Answering, Arbiter, Outcome, Rules, Style, Verdict, external};
use crate::judge::Checked;
use crate::transcript::Record;

/// `check` is called with the output, unless the program fails first.
pub(super) fn play(
    live: LiveMatch<'_, '_>,
    (case, rules): (&[u8], &Rules),
    mut check: impl FnMut(&[u8]) -> io::Result<Checked>,
) -> io::Result<Record> {
    let LiveMatch { seats, writer, .. } = live;
    let mut checked = None;
    let state = Answering::seated(|output| match checked.insert(check(output)) {
        Ok(checked) => checked.outcome.clone(),
        Err(error) => Outcome::new(Verdict::RefereeError, error.to_string()),
    });
    let live = LiveMatch::new(seats, writer).with_case_file(case);
    let mut arbiter = Arbiter::new(state, Style::Puzzle, 1);
    arbiter.openings[0] = external::opening(rules);
    let mut record = live.play(&mut arbiter)?;
    let Some(Checked { ruling, files, .. }) = checked.transpose()? else { return Ok(record) };
    writer.files(&files)?;
    record.deciding_mut().ruling = ruling;
    Ok(record)
}
