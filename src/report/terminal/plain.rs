//! A whole match as text, for a pipe or a file.

use std::io::{self, Write};

use super::rows::{self, ALL, Kind, Row};
use super::tables;
use crate::text::visible_lines;
use crate::transcript::{Timeline, Track};

pub(crate) fn write_plain(out: &mut dyn Write, timeline: &Timeline) -> io::Result<()> {
    let [program, game, case] = rows::title(timeline);
    writeln!(out, "{program} plays {game} on {case}")?;
    writeln!(out, "< sent to the program   > written by it   ! its stderr\n")?;
    write_dialogue(out, timeline, &timeline.seats[0])?;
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

fn write_dialogue(out: &mut dyn Write, timeline: &Timeline, track: &Track) -> io::Result<()> {
    let gutter = timeline.last().to_string().len();
    let gaps: Vec<_> = track.stderr_gaps().collect();
    let steps = timeline.steps().flat_map(|step| {
        let gaps = gaps.iter().filter(|gap| *gap.steps.start() == step);
        [
            rows::lines(Kind::Stderr, &track.stderr(step), ALL),
            gaps.map(|gap| rows::remark(format!("stderr: {gap}"))).collect(),
            rows::of_step(timeline, track, step, ALL),
        ]
    });
    let ending =
        [rows::lines(Kind::Stderr, &track.late_stderr(), ALL), rows::of_ending(track, ALL)];
    for Row { kind, step, text } in steps.chain(ending).flatten() {
        let number = step.map(|number| number.to_string()).unwrap_or_default();
        write!(out, "{number:>gutter$} {} {text}", kind.sign())?;
        match step.and_then(|step| rows::note(track, step)) {
            Some(note) => writeln!(out, "  ({note})")?,
            None => writeln!(out)?,
        }
    }
    Ok(())
}
