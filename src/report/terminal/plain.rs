//! A whole match as text, for a pipe or a file.

use std::io::{self, Write};

use super::rows::{self, ALL, Kind, Row};
use super::tables;
use crate::text::{visible, visible_lines};
use crate::transcript::{Timeline, Track};

/// Prints one seat's part of the match, or every seat's.
pub(crate) fn write_plain(
    out: &mut dyn Write,
    timeline: &Timeline,
    seat: Option<usize>,
) -> io::Result<()> {
    let [program, game, case] = rows::title(timeline);
    let has_rivals = timeline.seats.len() > 1;
    writeln!(out, "{program} {} {game} on {case}", if has_rivals { "play" } else { "plays" })?;
    let numbered = if has_rivals { "   each after its seat's number" } else { "" };
    writeln!(out, "< sent to the program   > written by it   ! its stderr{numbered}\n")?;
    let shown = || {
        (1..).zip(&timeline.seats).filter(|(number, _)| seat.is_none_or(|seat| seat + 1 == *number))
    };
    let mut printer = Printer { out, gutter: timeline.last().to_string().len(), has_rivals };
    for step in timeline.steps() {
        // What the other seats are sent in a step is the game's reply to the move, so that comes first.
        let mut seats: Vec<_> = shown().collect();
        seats.sort_by_key(|(_, track)| track.received(step).is_empty());
        for (number, track) in seats {
            let gaps = track.stderr_gaps().filter(|gap| *gap.steps.start() == step);
            let mut rows = rows::lines(Kind::Stderr, &track.stderr(step), ALL);
            rows.extend(gaps.map(|gap| rows::remark(format!("stderr: {gap}"))));
            rows.extend(rows::of_step(timeline, track, step, ALL));
            printer.write(rows, Some((number, track)))?;
        }
        let picture = timeline.pictures.drawn_at(step).unwrap_or_default();
        printer.write(rows::lines(Kind::Remark, &picture, ALL), None)?;
    }
    for (number, track) in shown() {
        printer
            .write(rows::lines(Kind::Stderr, &track.late_stderr(), ALL), Some((number, track)))?;
        printer.write(rows::of_ending(track, ALL), Some((number, track)))?;
    }
    printer.write(rows::of_files(timeline).into_iter().collect(), None)?;
    for table in &timeline.tables {
        writeln!(out)?;
        for line in tables::draw(table).lines {
            writeln!(out, "{}", line.to_string().trim_end())?;
        }
    }
    let mut verdicts = Vec::new();
    for (number, track) in shown() {
        let Some(record) = &track.record else { continue };
        let seat = track.rank.map(|rank| {
            format!("seat {number}, {}, rank {rank}, ", visible(track.labelled_name()))
        });
        let message = visible_lines(&record.outcome.message).replace('\n', "\n    ");
        verdicts.push(format!("{}{}: {message}", seat.unwrap_or_default(), record.outcome.verdict));
    }
    // A `referee-error` ranks no seat, and is the same for all of them.
    verdicts.dedup();
    verdicts.iter().try_for_each(|verdict| writeln!(out, "\n{verdict}"))?;
    if let Some(result) = timeline.result() {
        writeln!(out, "\nresult: {result}")?;
    }
    timeline
        .cut
        .iter()
        .try_for_each(|cut| writeln!(out, "\nstopped: {}", visible_lines(cut.to_string())))
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    /// The width of a step's number.
    gutter: usize,
    has_rivals: bool,
}

impl Printer<'_> {
    /// `seat` is the seat that the rows belong to, with its number from 1.
    fn write(&mut self, rows: Vec<Row>, seat: Option<(usize, &Track)>) -> io::Result<()> {
        let label = seat.map_or(" ".to_owned(), |(number, _)| number.to_string());
        let (label, gutter) = (if self.has_rivals { label.as_str() } else { "" }, self.gutter);
        for Row { kind, step, text } in rows {
            let number = step.map(|number| number.to_string()).unwrap_or_default();
            write!(self.out, "{number:>gutter$} {label}{} {text}", kind.sign())?;
            match step.zip(seat).and_then(|(step, (_, track))| rows::note(track, step)) {
                Some(note) => writeln!(self.out, "  ({note})")?,
                None => writeln!(self.out)?,
            }
        }
        Ok(())
    }
}
