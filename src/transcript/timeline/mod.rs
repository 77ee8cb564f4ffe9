//! A match in a few bytes a move, any step of which can be drawn without going through the others.
//!
//! A step is a move and the game's reply to it, and step 0 is the opening. The move at which a
//! program failed is a step too, though the game never got it. Seats that move at once share a step.
//! Each later pass of a multi-pass match has an opening too.

mod files;
mod loading;
mod pictures;
mod pool;
mod stderr_log;
mod story;
mod track;
mod visible_cells;
mod walk;

use std::ops::Range;

pub(crate) use files::{Contents, KeptFiles};
pub(crate) use loading::Loading;
pub(crate) use track::Track;
pub(crate) use visible_cells::VisibleCells;
pub(crate) use walk::Walk;

use self::pictures::Pictures;
use super::steps::Steps;
use super::{Cause, Event, Header, Reader, Record, Replayer, Unreadable};
use crate::game::{Games, InputError, Map, Style, Table, Verdict};

pub(crate) struct Timeline {
    pub header: Header,
    /// Whether this binary has the game's rules, which it lacks for an outside judge.
    pub knows_rules: bool,
    pub map: Option<Map>,
    /// A puzzle's case and, once the match is over, its answer.
    pub tables: Vec<Table>,
    /// What the game gave the player besides its stdin, in words.
    pub extras: Vec<String>,
    /// There is at least one track, and all have the same number of steps.
    pub seats: Vec<Track>,
    pub pictures: Pictures,
    pub files: KeptFiles,
    /// The steps that open the passes after the first.
    pub passes: Vec<usize>,
    pub record: Option<Box<Record>>,
    /// Why the transcript stops before its result, if it does.
    pub cut: Option<Unreadable>,
    /// How many events have been taken in, so that a viewer can tell when to draw again.
    pub revision: u64,
    counter: Steps,
    /// Whether the game has moved on since the last step's frames were taken.
    are_frames_due: bool,
}

impl Timeline {
    /// A match before its first event.
    pub(crate) fn new(header: Header, replayer: &Replayer) -> Self {
        let map = replayer.map();
        let track = |seat: usize| {
            let mut track = Track::new(&header.seats[seat].program.name, map.as_ref());
            track.walk.set(0, replayer.frame(seat));
            track
        };
        let seats = (0..header.seats.len()).map(track).collect();
        let mut counter = Steps::new(&header);
        // Where the game walks the map, the program's first view belongs to the opening.
        counter.is_move_over = !map.as_ref().is_some_and(|map| map.is_walked_by_game);
        Self {
            header,
            knows_rules: replayer.knows_rules(),
            counter,
            map,
            tables: replayer.tables(),
            extras: replayer.extras(),
            seats,
            pictures: Pictures::default(),
            are_frames_due: false,
            files: KeptFiles::default(),
            passes: Vec::new(),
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
                self.take_frames(replayer);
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
                self.take_frames(replayer);
                self.seats[seat].send(&bytes);
                self.counter.sent(seat);
            }
            Event::Received { bytes, time } => {
                self.counter.received(seat, &bytes);
                self.follow_counter(replayer);
                replayer.receive(seat, &bytes);
                self.seats[seat].receive(&bytes, time);
                self.are_frames_due = true;
            }
            Event::Unread(bytes) => self.seats[seat].unread.extend(bytes.0),
            Event::Stderr { bytes, after, skipped } => {
                self.seats[seat].log.push(&bytes, after, skipped);
            }
            Event::Failed(verdict) => {
                self.fail(seat, verdict, replayer);
                replayer.fail(seat, verdict);
                self.are_frames_due = true;
            }
            Event::Frame(picture) => self.pictures.push(self.last(), picture.0),
            Event::Drawing(file) => self.files.push(file, true),
            Event::File(file) => self.files.push(file, false),
            Event::Pass(_) => {
                self.counter.begin_pass();
                self.follow_counter(replayer);
                self.passes.push(self.last());
            }
            Event::Result(record) => {
                self.take_frames(replayer);
                self.end_tracks(&record, replayer);
                (self.record, self.tables) = (Some(record), replayer.tables());
            }
        }
    }

    /// Notes where every seat stands, once a step, since a wide view is costly to work out.
    fn take_frames(&mut self, replayer: &Replayer) {
        if std::mem::take(&mut self.are_frames_due) {
            let step = self.last();
            for (seat, track) in self.seats.iter_mut().enumerate() {
                track.walk.set(step, replayer.frame(seat));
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

    /// Begins a step in every track, if the counter has begun one.
    fn follow_counter(&mut self, replayer: &Replayer) {
        if self.last() < self.counter.last {
            self.take_frames(replayer);
            self.seats.iter_mut().for_each(Track::begin_step);
        }
    }

    /// Makes a step of the move that was due when a seat failed.
    fn fail(&mut self, seat: usize, verdict: Verdict, replayer: &Replayer) {
        if self.seats[seat].failure.is_none() {
            let step = self.counter.fail(seat, verdict);
            self.follow_counter(replayer);
            self.seats[seat].fail(step, verdict);
        }
    }

    fn end_tracks(&mut self, whole: &Record, replayer: &Replayer) {
        for seat in 0..self.seats.len() {
            let own = whole.ranked().get(seat);
            let record = own.map_or(whole.deciding(), |own| &own.result);
            // A match of one seat has no event for its failure.
            if matches!(record.cause, Cause::Limit(_) | Cause::Exit | Cause::NoAnswerFile) {
                self.fail(seat, record.outcome.verdict, replayer);
            }
            let track = &mut self.seats[seat];
            let pass_start = self.passes.last().copied().unwrap_or(0);
            track.end(record.clone(), &self.header.seats[seat].limits, pass_start);
            (track.rank, track.points) = (own.map(|own| own.rank), own.and_then(|own| own.points));
        }
    }

    /// Who played, for a title.
    pub(crate) fn names(&self) -> String {
        Vec::from_iter(self.seats.iter().map(Track::labelled_name)).join(" and ")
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
}
