//! A whole match as text, for a pipe or a file.

use std::io::{self, Write};

use super::rows::{self, Kind, Row};
use super::tables;
use crate::text::visible_lines;
use crate::transcript::Timeline;

const ALL: usize = usize::MAX;

pub(crate) fn write_plain(out: &mut dyn Write, timeline: &Timeline) -> io::Result<()> {
    let [program, game, case] = rows::title(timeline);
    writeln!(out, "{program} plays {game} on {case}")?;
    writeln!(out, "< sent to the program   > written by it   ! its stderr\n")?;
    let gutter = timeline.last().to_string().len();
    let stderr = |step| rows::lines(Kind::Stderr, timeline.stderr(step), ALL);
    let steps =
        timeline.steps().flat_map(|step| [stderr(step), rows::of_step(timeline, step, ALL)]);
    let ending = [stderr(timeline.last() + 1), rows::of_unread(timeline, ALL)];
    for Row { kind, step, text } in steps.chain(ending).flatten() {
        let number = step.map(|(number, _)| number.to_string()).unwrap_or_default();
        write!(out, "{number:>gutter$} {} {text}", kind.sign())?;
        match step.and_then(|(_, mark)| mark) {
            Some(mark) => writeln!(out, "  ({})", rows::mark_name(mark))?,
            None => writeln!(out)?,
        }
    }
    for table in &timeline.tables {
        writeln!(out)?;
        for line in tables::draw(table).lines {
            writeln!(out, "{}", line.to_string().trim_end())?;
        }
    }
    if let Some(record) = &timeline.record {
        let message = visible_lines(&record.outcome.message).replace('\n', "\n    ");
        writeln!(out, "\n{}: {message}", record.outcome.verdict)?;
    }
    timeline
        .cut
        .iter()
        .try_for_each(|cut| writeln!(out, "\nstopped: {}", visible_lines(cut.to_string())))
}
