//! Says where a match that was played again first left the recorded one.

use std::io;

use serde_json::{Value, json};

use crate::cli::output::fact;
use crate::game::{Judge, Style};
use crate::text::{plural, quote};
use crate::transcript::{Difference, Lines, RecordedMoves, Timeline};

pub(super) struct Comparison<'a> {
    pub recorded: &'a RecordedMoves,
    pub new: &'a RecordedMoves,
    /// The new match, if it is a dialogue that differs. A step can have several lines, or be a rival's.
    pub timeline: Option<Timeline>,
    /// The seat that the user asks about.
    pub seat: usize,
}

/// A difference in a seat, with its step or else the number of its line.
#[derive(PartialEq)]
pub(super) struct Departure<'a> {
    pub seat: usize,
    pub number: usize,
    difference: Difference<'a>,
}

impl<'a> Comparison<'a> {
    /// Every seat counts, since a rival that plays otherwise explains all that follows.
    fn first(&self, which: Lines) -> Option<Departure<'a>> {
        let departures = (0..self.recorded.header.seats.len()).filter_map(|seat| {
            let difference = self.recorded.first_difference(self.new, seat, which)?;
            let number = match &self.timeline {
                Some(timeline) => timeline.seats[seat].step_after(difference.lines_before as u64),
                None => difference.lines_before + 1,
            };
            Some(Departure { seat, number, difference })
        });
        departures.min_by_key(|one| (one.number, one.seat != self.seat))
    }

    pub(super) fn to_json(&self) -> Value {
        let Some(Departure { seat, number, difference }) = self.first(Lines::All) else {
            return Value::Null;
        };
        let [recorded, new] =
            [difference.recorded, difference.new].map(|line| line.map(String::from_utf8_lossy));
        let mut object = json!({ "move": number, "recorded": recorded, "new": new });
        if self.recorded.header.has_rivals() {
            object["seat"] = json!(seat + 1);
        }
        object
    }

    /// Prints the comparison, and returns the departure that is worth a look in the replay.
    pub(super) fn say(&self) -> io::Result<Option<Departure<'a>>> {
        let Some(first) = self.first(Lines::All) else {
            return fact("moves", self.describe_sameness()).map(|()| None);
        };
        fact("moves", self.describe(&first))?;
        if matches!(self.recorded.header.judge, Judge::Seats { .. }) {
            match self.first(Lines::LastOfEachMove) {
                Some(last) if last == first => {}
                Some(last) => return fact("last lines", self.describe(&last)).map(|()| Some(last)),
                None => fact("last lines", "every move ends with the same line as then")?,
            }
        }
        Ok(self.timeline.as_ref().map(|_| first))
    }

    fn describe(&self, Departure { seat, number, difference }: &Departure<'_>) -> String {
        let header = &self.new.header;
        let noun = if header.style == Style::Dialogue { "move" } else { "answer line" };
        let mover = format!(", by seat {} ({}),", seat + 1, header.seats[*seat].program.name);
        let mover = if header.has_rivals() { &mover } else { "" };
        let [then, now] = [difference.recorded, difference.new]
            .map(|line| line.map_or("nothing".to_owned(), quote));
        format!("{noun} {number}{mover} is the first that differs: {then} then, {now} now")
    }

    fn describe_sameness(&self) -> String {
        let RecordedMoves { header, record, .. } = self.recorded;
        let (which, noun) = match (header.style, &header.judge) {
            (Style::Puzzle, _) => (Lines::All, "answer line"),
            (_, Judge::Rules | Judge::Seats { .. }) => (Lines::LastOfEachMove, "move"),
            _ => (Lines::All, "line"),
        };
        let counts = (0..header.seats.len()).map(|seat| self.recorded.lines(seat, which).count());
        let extent = if record.is_some() { "in all" } else { "up to the cut" };
        format!("none differs; {} {extent}", plural(counts.sum::<usize>(), noun))
    }
}
