//! A match in a few bytes a move, any step of which can be drawn without going through the others.
//!
//! A step is a move and the game's reply to it, and step 0 is the opening. The move at which a
//! program failed is a step too, though the game never got it.

mod loading;
mod pool;
mod stderr_log;
mod track;
mod visible_cells;
mod walk;

use std::collections::HashSet;
use std::ops::Range;
use std::time::Duration;

pub(crate) use loading::Loading;
pub(crate) use track::Track;
pub(crate) use visible_cells::VisibleCells;
pub(crate) use walk::Walk;

use self::track::Failure;
use super::{Cause, Event, Header, Reader, Record, Replayer, Unreadable};
use crate::game::{Games, InputError, Map, Style, Table};
use crate::process::{Breach, TimeLimit};
use crate::text::visible_lines;

pub(crate) struct Timeline {
    pub header: Header,
    /// Whether this binary has the game's rules, which it lacks for an outside judge.
    pub knows_rules: bool,
    pub map: Option<Map>,
    /// A puzzle's case and, once the match is over, its answer.
    pub tables: Vec<Table>,
    /// What the game gave the player besides its stdin, in words.
    pub extras: Vec<String>,
    /// Never empty. All have the same number of steps.
    pub seats: Vec<Track>,
    pub record: Option<Box<Record>>,
    /// Why the transcript stops before its result, if it does.
    pub cut: Option<Unreadable>,
    /// How many events it has taken.
    pub revision: u64,
    /// Whether the last step's move is complete, so that the next line begins a new step.
    is_move_over: bool,
}

impl Timeline {
    /// A match before its first event.
    pub(crate) fn new(header: Header, replayer: &Replayer) -> Self {
        let map = replayer.map();
        let track = |seat| {
            let mut track = Track::new(map.as_ref());
            track.walk.set(0, replayer.frame(seat));
            track
        };
        let seats = (0..header.seat_count()).map(track).collect();
        Self {
            header,
            knows_rules: replayer.knows_rules(),
            is_move_over: !map.as_ref().is_some_and(|map| map.is_walked_by_game),
            map,
            tables: replayer.tables(),
            extras: replayer.extras(),
            seats,
            record: None,
            cut: None,
            revision: 0,
        }
    }

    /// Reads as much of a transcript as there is.
    pub(crate) fn read(mut reader: Reader<'_>, games: &Games) -> Result<Self, InputError> {
        let mut replayer = Replayer::new(&reader.header, games)?;
        let mut timeline = Self::new(reader.header.clone(), &replayer);
        while timeline.advance(reader.next_event(), reader.seat(), &mut replayer) {}
        Ok(timeline)
    }

    /// Takes what a [`Reader`] gave, and says whether more may follow.
    fn advance(
        &mut self,
        next: Result<Option<Event>, Unreadable>,
        seat: usize,
        replayer: &mut Replayer,
    ) -> bool {
        match next {
            Ok(Some(event)) => {
                self.push(seat, event, replayer);
                true
            }
            ending => {
                (self.cut, self.tables) = (ending.err(), replayer.tables());
                if let Some(state) = replayer.with_hindsight() {
                    self.walk_again(state);
                }
                self.revision += 1;
                false
            }
        }
    }

    pub(crate) fn push(&mut self, seat: usize, event: Event, replayer: &mut Replayer) {
        self.revision += 1;
        match event {
            Event::Sent(bytes) if self.is_walked_by_game() && self.seats[seat].lines == 0 => {
                self.seats[seat].opening.extend(bytes.0);
            }
            Event::Sent(bytes) => {
                self.seats[seat].send(&bytes);
                self.is_move_over = true;
            }
            Event::Received { bytes, time } => {
                replayer.receive(seat, &bytes);
                self.begin_move();
                // To an outside judge each line is a move. In a game, a move lasts until the reply.
                self.is_move_over = !self.knows_rules && bytes.ends_with(b"\n");
                let step = self.last();
                self.seats[seat].receive(&bytes, time);
                self.seats[seat].walk.set(step, replayer.frame(seat));
            }
            Event::Unread(bytes) => self.seats[seat].unread.extend(bytes.0),
            Event::Stderr { bytes, after, skipped } => {
                self.seats[seat].log.push(&bytes, after, skipped);
            }
            Event::Failed(verdict) => replayer.fail(seat, verdict),
            Event::Frame(_) => {}
            Event::Result(record) => {
                self.add_failure(seat, &record);
                (self.record, self.tables) = (Some(record), replayer.tables());
            }
        }
    }

    /// Replaces the map and the frames with those of a state that knows how the match went.
    fn walk_again(&mut self, mut state: Replayer) {
        self.map = state.map();
        let mut walk = Walk::new(self.map.as_ref());
        for step in self.steps() {
            let received = self.seats[0].received(step);
            for line in received.split_inclusive(|&byte| byte == b'\n') {
                state.receive(0, line);
            }
            match received.is_empty() && step > 0 {
                true => walk.stay_until(step),
                false => walk.set(step, state.frame(0)),
            }
        }
        self.seats[0].walk = walk;
    }

    fn begin_move(&mut self) {
        if std::mem::take(&mut self.is_move_over) {
            self.seats.iter_mut().for_each(Track::begin_step);
        }
    }

    /// Makes a step of the move that was due when the program died or broke a limit.
    fn add_failure(&mut self, seat: usize, record: &Record) {
        if !matches!(record.cause, Cause::Limit(_) | Cause::Exit | Cause::NoAnswerFile) {
            return;
        }
        self.begin_move();
        let step = self.last();
        let (track, mut allowed) = (&mut self.seats[seat], None);
        if let Cause::Limit(Breach::Time { limit, used, .. }) = record.cause {
            // The limit on the whole match, and the time used against it, include earlier moves.
            let moves = (0..step).filter(|_| limit == TimeLimit::Time);
            let times = moves.filter_map(|step| track.time(step));
            let earlier = times.fold(Duration::ZERO, Duration::saturating_add);
            track.set_time(step, used.saturating_sub(earlier));
            allowed = Some(limit.of(&self.header.limits).saturating_sub(earlier));
        }
        track.failure = Some(Failure { step, verdict: record.outcome.verdict, allowed });
    }

    /// The number of the last step so far.
    pub(crate) fn last(&self) -> usize {
        self.seats[0].last_step()
    }

    /// The numbers of the steps so far.
    pub(crate) fn steps(&self) -> Range<usize> {
        0..self.last() + 1
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.record.is_some() || self.cut.is_some()
    }

    pub(crate) fn is_dialogue(&self) -> bool {
        self.header.style == Style::Dialogue
    }

    /// See [`Map::is_walked_by_game`].
    pub(crate) fn is_walked_by_game(&self) -> bool {
        self.map.as_ref().is_some_and(|map| map.is_walked_by_game)
    }

    /// The verdict's message, made visible. A crash's further lines quote the end of stderr, and
    /// those are left out, since the viewers show stderr with the failing step.
    pub(crate) fn message(&self) -> Option<String> {
        let record = self.record.as_ref()?;
        let stderr = match record.cause {
            Cause::Exit => visible_lines(self.seats[0].end_of_stderr(4096)),
            _ => String::new(),
        };
        let quoted: HashSet<_> = stderr.lines().collect();
        let message = visible_lines(&record.outcome.message);
        let mut lines = message.lines();
        let first = lines.next().into_iter();
        Some(Vec::from_iter(first.chain(lines.filter(|line| !quoted.contains(line)))).join("\n"))
    }
}
