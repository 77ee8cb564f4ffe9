//! A match in a few bytes a move, any step of which can be drawn without going through the others.

mod loading;
mod pool;
mod visible_cells;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

pub(crate) use loading::Loading;
pub(crate) use visible_cells::VisibleCells;

use self::pool::{Packed, Pool};
use super::{Event, Header, Reader, Record, Replayer, Unreadable};
use crate::game::{Frame, Games, InputError, Map, Mark, Position, Table};

const NEVER: u32 = u32::MAX;

/// One line from the player and what followed it. Step 0 is the opening, before any line.
struct Step {
    received: u32,
    /// `None` while more may be sent.
    sent: Option<u32>,
    micros: u64,
    visible_cells: Option<u32>,
}

/// The first steps at which a cell of the map was seen and stood on.
#[derive(Clone, Copy)]
struct Firsts {
    seen: u32,
    visited: u32,
}

pub(crate) struct Timeline {
    pub header: Header,
    pub map: Option<Map>,
    /// A puzzle's case and, once the match is over, its answer.
    pub tables: Vec<Table>,
    /// What the game gave the player besides its stdin, in words.
    pub extras: Vec<String>,
    /// What the player wrote that the game never took.
    pub unread: Vec<u8>,
    pub record: Option<Box<Record>>,
    /// Why the transcript stops before its result, if it does.
    pub cut: Option<Unreadable>,
    /// The steps with each mark, in order.
    pub treasures: Vec<usize>,
    pub invalid: Vec<usize>,
    /// How many events it has taken.
    pub revision: u64,
    steps: Vec<Step>,
    last_sent: Vec<u8>,
    /// By the step that the player was working out.
    stderr: BTreeMap<usize, Vec<u8>>,
    firsts: Vec<Vec<Firsts>>,
    texts: Pool<Packed>,
    views: Pool<VisibleCells>,
}

impl Timeline {
    /// A match before its first event.
    pub(crate) fn new(header: Header, replayer: &Replayer) -> Self {
        let map = replayer.map();
        let rows = map.iter().flat_map(|map| &map.tiles);
        let never = Firsts { seen: NEVER, visited: NEVER };
        let mut timeline = Self {
            header,
            firsts: rows.map(|row| vec![never; row.len()]).collect(),
            map,
            tables: replayer.tables(),
            extras: replayer.extras(),
            unread: Vec::new(),
            record: None,
            cut: None,
            treasures: Vec::new(),
            invalid: Vec::new(),
            revision: 0,
            steps: Vec::new(),
            last_sent: Vec::new(),
            stderr: BTreeMap::new(),
            texts: Pool::default(),
            views: Pool::default(),
        };
        timeline.add_step(Vec::new(), Duration::ZERO, replayer.frame());
        timeline
    }

    /// Reads as much of a transcript as there is.
    pub(crate) fn read(mut reader: Reader<'_>, games: &Games) -> Result<Self, InputError> {
        let mut replayer = Replayer::new(&reader.header, games)?;
        let mut timeline = Self::new(reader.header.clone(), &replayer);
        while timeline.advance(reader.next_event(), &mut replayer) {}
        Ok(timeline)
    }

    /// Takes what a [`Reader`] gave, and says whether more may follow.
    fn advance(
        &mut self,
        next: Result<Option<Event>, Unreadable>,
        replayer: &mut Replayer,
    ) -> bool {
        match next {
            Ok(Some(event)) => {
                self.push(event, replayer);
                true
            }
            ending => {
                (self.cut, self.tables) = (ending.err(), replayer.tables());
                self.revision += 1;
                false
            }
        }
    }

    pub(crate) fn push(&mut self, event: Event, replayer: &mut Replayer) {
        self.revision += 1;
        match event {
            Event::Sent(bytes) if self.last_sent.is_empty() => self.last_sent = bytes.0,
            Event::Sent(bytes) => self.last_sent.extend(bytes.0),
            Event::Received { bytes, time } => {
                replayer.receive(&bytes);
                let (sent, _) = self.texts.add(Packed::new(std::mem::take(&mut self.last_sent)));
                let last = self.last();
                self.steps[last].sent = Some(sent);
                self.add_step(bytes.0, time, replayer.frame());
            }
            Event::Unread(bytes) => self.unread.extend(bytes.0),
            Event::Stderr { bytes, after, skipped } => {
                let step = (after as usize).min(self.last()) + 1;
                let stderr = self.stderr.entry(step).or_default();
                if skipped > 0 {
                    stderr.extend(format!("\n[{skipped} bytes not kept]\n").bytes());
                }
                stderr.extend(bytes.0);
            }
            Event::Result(record) => (self.record, self.tables) = (Some(record), replayer.tables()),
        }
    }

    fn add_step(&mut self, received: Vec<u8>, time: Duration, frame: Option<Frame>) {
        match frame.as_ref().and_then(|frame| frame.mark) {
            Some(Mark::Treasure) => self.treasures.push(self.steps.len()),
            Some(Mark::Invalid) => self.invalid.push(self.steps.len()),
            None => {}
        }
        let visible_cells = frame.map(|frame| self.add_visible_cells(VisibleCells::new(frame)));
        let (received, _) = self.texts.add(Packed::new(received));
        self.steps.push(Step {
            received,
            sent: None,
            micros: time.as_micros() as u64,
            visible_cells,
        });
    }

    fn add_visible_cells(&mut self, visible_cells: VisibleCells) -> u32 {
        let (number, is_new) = self.views.add(visible_cells);
        if is_new {
            let (step, visible_cells) = (self.steps.len() as u32, self.views.get(number));
            for cell in visible_cells.cells().chain([visible_cells.position]) {
                let row = self.firsts.get_mut(cell.0);
                let Some(firsts) = row.and_then(|row| row.get_mut(cell.1)) else { continue };
                firsts.seen = firsts.seen.min(step);
                if cell == visible_cells.position {
                    firsts.visited = firsts.visited.min(step);
                }
            }
        }
        number
    }

    /// The number of the last step so far.
    pub(crate) fn last(&self) -> usize {
        self.steps.len() - 1
    }

    /// The numbers of the steps so far.
    pub(crate) fn steps(&self) -> Range<usize> {
        0..self.steps.len()
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.record.is_some() || self.cut.is_some()
    }

    pub(crate) fn received(&self, step: usize) -> Cow<'_, [u8]> {
        self.texts.get(self.steps[step].received).bytes()
    }

    /// What the game sent after the step's line.
    pub(crate) fn sent(&self, step: usize) -> Cow<'_, [u8]> {
        match self.steps[step].sent {
            Some(number) => self.texts.get(number).bytes(),
            None => Cow::Borrowed(&self.last_sent),
        }
    }

    pub(crate) fn time(&self, step: usize) -> Duration {
        Duration::from_micros(self.steps[step].micros)
    }

    /// What the player wrote to stderr while it worked out a step, which may be one past the last.
    pub(crate) fn stderr(&self, step: usize) -> &[u8] {
        self.stderr.get(&step).map_or(&[], Vec::as_slice)
    }

    /// The last `most` bytes of all its stderr.
    pub(crate) fn end_of_stderr(&self, most: usize) -> Vec<u8> {
        let mut end: Vec<u8> = self.stderr.values().flatten().rev().take(most).copied().collect();
        end.reverse();
        end
    }

    pub(crate) fn steps_with_stderr(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.stderr.keys().map(|&step| step.min(self.last()))
    }

    pub(crate) fn mark(&self, step: usize) -> Option<Mark> {
        let has = |steps: &[usize]| steps.binary_search(&step).is_ok();
        let treasure = has(&self.treasures).then_some(Mark::Treasure);
        treasure.or_else(|| has(&self.invalid).then_some(Mark::Invalid))
    }

    pub(crate) fn visible_cells(&self, step: usize) -> Option<&VisibleCells> {
        self.steps[step].visible_cells.map(|number| self.views.get(number))
    }

    pub(crate) fn has_seen(&self, cell: Position, by_step: usize) -> bool {
        self.firsts_of(cell).is_some_and(|firsts| firsts.seen as usize <= by_step)
    }

    pub(crate) fn has_visited(&self, cell: Position, by_step: usize) -> bool {
        self.firsts_of(cell).is_some_and(|firsts| firsts.visited as usize <= by_step)
    }

    fn firsts_of(&self, (row, column): Position) -> Option<&Firsts> {
        self.firsts.get(row)?.get(column)
    }
}
