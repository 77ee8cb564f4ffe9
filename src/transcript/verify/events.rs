//! Checks a transcript's events, one by one, against the game.

use std::time::Duration;

use crate::game::external::{self, DefaultValidator};
use crate::game::{
    Answering, Arbiter, Game, InputError, Judge, Rules, SeatedState, Style, Verdict, check_seats,
    style_under,
};
use crate::process::show_duration;
use crate::text::quote;
use crate::transcript::{Event, Header, replayer};

pub(super) struct Replay<'a> {
    pub header: &'a Header,
    /// This is `None` where a judge program decided, since that program is not run again.
    pub arbiter: Option<Arbiter<dyn SeatedState + 'a>>,
    /// An outside judge was to take the answer from a file.
    pub has_answer_file: bool,
    /// The case, where it is the program's whole input and the transcript has yet to show it sent.
    unsent_case: &'a [u8],
    pub seats: Vec<SeatReplay>,
    pass: u32,
}

#[derive(Clone, Default)]
pub(super) struct SeatReplay {
    pub lines: u64,
    whole_lines: u64,
    pub failure: Option<Verdict>,
}

impl<'a> Replay<'a> {
    pub(super) fn start(header: &'a Header, game: &dyn Game) -> Result<Self, InputError> {
        let rules = Rules::recorded(game, header.rules.iter())?;
        if style_under(game, &rules) != header.style {
            return Err(InputError::new("the game is not played in that style"));
        }
        check_seats(game, &rules, header.seats.len())?;
        let judge = &header.judge;
        if header.implied_judge().with_terms(None) != judge.clone().with_terms(None)
            || judge.most_passes() != header.passes
        {
            return Err(InputError::new("the judge is not the one that the rules give"));
        }
        let arbiter = match judge {
            Judge::Rules => Some(replayer::start(header, game)?),
            Judge::Comparison => {
                let comparison = DefaultValidator::of(&rules)?;
                let expected = header.expected.as_ref();
                let expected =
                    expected.ok_or_else(|| InputError::new("the expected answer is missing"))?;
                let state: Box<dyn SeatedState> =
                    Answering::seated(move |answer| comparison.judge(expected, answer));
                Some(Arbiter::new(state, Style::Puzzle, 1))
            }
            _ => None,
        };
        let is_case_sent = *judge != Judge::Rules && header.style == Style::Puzzle;
        let unsent_case = if is_case_sent { &*header.case } else { &[] };
        let seats = vec![SeatReplay::default(); header.seats.len()];
        let has_answer_file = is_case_sent && external::opening(&rules).answer_file.is_some();
        Ok(Self { header, arbiter, has_answer_file, unsent_case, seats, pass: 1 })
    }

    pub(super) fn event(&mut self, seat: usize, event: &Event) -> Result<(), String> {
        match event {
            Event::Sent(bytes) => self.sent(seat, bytes),
            Event::Received { bytes, time } => self.received(seat, bytes, *time),
            Event::Pass(number) => self.begin_pass(*number),
            Event::Failed(verdict) => self.failed(seat, *verdict),
            Event::Frame(picture) => match self.arbiter.as_mut().map(Arbiter::next_picture) {
                Some(drawn) if drawn.as_deref().map(str::as_bytes) != Some(picture) => {
                    Err("this is not the picture that the game draws".to_owned())
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn begin_pass(&mut self, number: u32) -> Result<(), String> {
        let most = self.header.judge.most_passes().unwrap_or(1);
        if number > most || number.checked_sub(1) != Some(self.pass) {
            Err(format!("pass {number} cannot follow pass {} of at most {most}", self.pass))
        } else if self.header.style == Style::Puzzle && self.seats[0].lines != u64::from(self.pass)
        {
            Err(format!("pass {number} begins, but not each pass before it has one answer"))
        } else {
            self.pass = number;
            Ok(())
        }
    }

    fn sent(&mut self, seat: usize, bytes: &[u8]) -> Result<(), String> {
        let same = |due: &[u8]| if bytes == due { Ok(()) } else { Err(difference(bytes, due)) };
        match &mut self.arbiter {
            Some(arbiter) if self.header.judge == Judge::Rules => {
                same(&arbiter.outboxes[seat]).map(|()| arbiter.outboxes[seat].clear())
            }
            // The input of a later pass is the judge's own.
            _ if self.header.style == Style::Puzzle && self.pass == 1 => {
                same(std::mem::take(&mut self.unsent_case))
            }
            _ => Ok(()),
        }
    }

    fn received(&mut self, seat: usize, bytes: &[u8], time: Duration) -> Result<(), String> {
        let (limits, is_dialogue) =
            (&self.header.seats[seat].limits, self.header.style == Style::Dialogue);
        let progress = &mut self.seats[seat];
        // Under an outside judge a move can be several lines, so the count of lines is an upper bound
        // on the move's number.
        let number =
            self.arbiter.as_ref().map_or(progress.whole_lines + 1, |own| own.move_number(seat));
        let mut allowed = limits.time.saturating_add(limits.earned_before(number));
        let has_long_moves =
            self.header.has_rivals() || matches!(self.header.judge, Judge::Seats { .. });
        if is_dialogue && self.arbiter.is_none() && has_long_moves {
            allowed = allowed.min(limits.start_time.max(limits.move_time));
        } else if is_dialogue {
            allowed = allowed.min(limits.for_move(number));
        }
        if time > allowed && !limits.no_time_limits {
            let [time, allowed] = [time, allowed].map(show_duration);
            return Err(format!(
                "this move took {time}, over its limit of {allowed}, yet it was played"
            ));
        } else if progress.failure.is_some() {
            return Err(format!("seat {} moves, but it has failed", seat + 1));
        }
        progress.lines += 1;
        progress.whole_lines += u64::from(bytes.contains(&b'\n'));
        self.nothing_is_due()?;
        let Some(arbiter) = &mut self.arbiter else { return Ok(()) };
        let written = if is_dialogue { bytes.strip_suffix(b"\n").unwrap_or(bytes) } else { bytes };
        match arbiter.turn() {
            None => Err("the player moves, but the game is over".to_owned()),
            Some(due) if due != seat => {
                Err(format!("seat {} moves, but it is the turn of seat {}", seat + 1, due + 1))
            }
            _ if is_dialogue && written.contains(&b'\n') => {
                Err(format!("{} is more than one line", quote(bytes)))
            }
            _ if written.len() as u64 > if is_dialogue { limits.line } else { limits.output } => {
                Err("this is over the output limit, yet it was played".to_owned())
            }
            _ => {
                arbiter.receive(bytes);
                Ok(())
            }
        }
    }

    fn failed(&mut self, seat: usize, verdict: Verdict) -> Result<(), String> {
        if self.seats[seat].failure.replace(verdict).is_some() {
            return Err(format!("seat {} has failed already", seat + 1));
        }
        // Where the game itself has failed the seat, this only says so again.
        let Some(arbiter) = self.arbiter.as_mut().filter(|own| own.failure(seat).is_none()) else {
            return Ok(());
        };
        if verdict != Verdict::BuildFailed && arbiter.turn().is_some_and(|due| due != seat) {
            return Err(format!("seat {} fails, but its line is not due", seat + 1));
        }
        arbiter.fail(seat, verdict);
        Ok(())
    }

    pub(super) fn nothing_is_due(&self) -> Result<(), String> {
        let outboxes = self.arbiter.iter().flat_map(|arbiter| &arbiter.outboxes);
        match outboxes.map(Vec::as_slice).chain([self.unsent_case]).find(|due| !due.is_empty()) {
            None => Ok(()),
            Some(due) => {
                Err(format!("the game sends {} here, which the transcript lacks", quote(due)))
            }
        }
    }
}

/// Shows two texts from the start of the first line in which they differ.
fn difference(recorded: &[u8], derived: &[u8]) -> String {
    let same = recorded.iter().zip(derived).take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr(b'\n', &derived[..same]).map_or(0, |at| at + 1);
    format!(
        "the transcript has {} sent, but the rules give {}",
        quote(&recorded[start..]),
        quote(&derived[start..])
    )
}
