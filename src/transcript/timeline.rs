//! A transcript as the viewers need it: move by move, with what the game draws for each.

use std::time::Duration;

use super::{Event, Header, Reader, Record, Stage, Unreadable};
use crate::game::{Frame, Games, InputError, Map, Table};

/// One line from the player and what followed it. Step 0 is the opening, before any line.
#[derive(Debug, Clone, Default)]
pub(crate) struct Step {
    pub received: Vec<u8>,
    pub time: Duration,
    /// What the game sent after it.
    pub sent: Vec<u8>,
    /// What the player wrote to stderr while it worked out this line. The last step also gets what
    /// came later.
    pub stderr: Vec<u8>,
    pub frame: Option<Frame>,
}

pub(crate) struct Timeline {
    pub header: Header,
    pub map: Option<Map>,
    pub steps: Vec<Step>,
    /// What the player wrote that the game never took.
    pub unread: Vec<u8>,
    pub record: Option<Box<Record>>,
    /// Why the transcript stops before its result, if it does.
    pub cut: Option<Unreadable>,
    stage: Stage,
    /// Stderr for the line that is yet to come.
    next_stderr: Vec<u8>,
}

impl Timeline {
    /// A match before its first event.
    pub(crate) fn new(header: Header, games: &Games) -> Result<Self, InputError> {
        let stage = Stage::new(&header, games)?;
        Ok(Self {
            map: stage.map(),
            steps: vec![Step { frame: stage.frame(), ..Step::default() }],
            header,
            unread: Vec::new(),
            record: None,
            cut: None,
            stage,
            next_stderr: Vec::new(),
        })
    }

    /// Reads as much of a transcript as there is.
    pub(crate) fn read(mut reader: Reader<'_>, games: &Games) -> Result<Self, InputError> {
        let mut timeline = Self::new(reader.header.clone(), games)?;
        loop {
            match reader.next_event() {
                Ok(Some(event)) => timeline.push(event),
                ending => {
                    timeline.cut = ending.err();
                    timeline.settle_stderr();
                    return Ok(timeline);
                }
            }
        }
    }

    pub(crate) fn push(&mut self, event: Event) {
        let last = self.steps.len() - 1;
        match event {
            Event::Sent(bytes) => self.steps[last].sent.extend(bytes.0),
            Event::Received { bytes, time } => {
                self.stage.receive(&bytes);
                let frame = self.stage.frame();
                let stderr = std::mem::take(&mut self.next_stderr);
                self.steps.push(Step { received: bytes.0, time, sent: Vec::new(), stderr, frame });
            }
            Event::Unread(bytes) => self.unread.extend(bytes.0),
            Event::Stderr { bytes, after, skipped } => {
                let step = self.steps.get_mut((after as usize).saturating_add(1));
                let stderr = step.map_or(&mut self.next_stderr, |step| &mut step.stderr);
                append_stderr(stderr, &bytes, skipped);
            }
            Event::Result(record) => {
                self.record = Some(record);
                self.settle_stderr();
            }
        }
    }

    /// A puzzle's case and answer, as of the last step.
    pub(crate) fn tables(&self) -> Vec<Table> {
        self.stage.tables()
    }

    fn settle_stderr(&mut self) {
        let last = self.steps.len() - 1;
        self.steps[last].stderr.append(&mut self.next_stderr);
    }
}

/// Adds a piece of stderr, and marks the gap before it.
pub(super) fn append_stderr(stderr: &mut Vec<u8>, bytes: &[u8], skipped: u64) {
    if skipped > 0 {
        stderr.extend(format!("\n[{skipped} bytes not kept]\n").bytes());
    }
    stderr.extend(bytes);
}
