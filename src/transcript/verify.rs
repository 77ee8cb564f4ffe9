//! Plays a transcript's recorded lines through the game again, and compares all that follows.

use super::{Cause, Event, Header, Reader, Record};
use crate::game::external::{self, Comparison, Convention};
use crate::game::{Detail, Games, InputError, Outcome, Rules, State, Style, Verdict};
use crate::process::{Breach, Exit, show_duration};
use crate::text::{plural, quote};

/// A transcript that agrees with itself and with the rules.
#[derive(Debug)]
pub(crate) struct Verified {
    pub record: Box<Record>,
    /// What was checked, and what could not be.
    pub note: String,
}

/// The outer error is a transcript that cannot be checked; the inner one names the first line that
/// disagrees.
pub(crate) fn verify(
    reader: &mut Reader<'_>,
    games: &Games,
) -> Result<Result<Verified, String>, InputError> {
    let header = reader.header.clone();
    let game = games.get(&header.game)?;
    let start = || {
        let rules = Rules::recorded(&*game, header.rules.iter())?;
        if external::style(&*game, &rules) != header.style {
            return Err(InputError::new("the game is not played in that style"));
        }
        let case =
            || str::from_utf8(&header.case).map_err(|_| InputError::new("the case is not text"));
        if !external::has_judge(game.name()) {
            return Ok(Replay::new(&header, Some(game.start(case()?, &rules)?)));
        }
        let replay = Replay::new(&header, None);
        if header.style == Style::Dialogue {
            return Ok(replay);
        }
        let flags = external::judge_arguments(&rules);
        let comparison = header.judges.is_empty().then(|| Comparison::new(&flags)).transpose()?;
        Ok(Replay { due: header.case.to_vec(), comparison, ..replay })
    };
    let mut replay = match start() {
        Ok(replay) => replay,
        Err(error) => {
            return Ok(Err(format!("line 1: the header is not a playable match: {error}")));
        }
    };
    let mut verified = None;
    loop {
        let checked = match reader.next_event() {
            Err(unreadable) => return Ok(Err(unreadable.to_string())),
            Ok(None) => return Ok(verified.ok_or_else(|| "there is no result".to_owned())),
            Ok(Some(Event::Result(record))) => {
                replay.result(&record).map(|note| verified = Some(Verified { record, note }))
            }
            Ok(Some(event)) => replay.event(&event),
        };
        if let Err(cause) = checked {
            return Ok(Err(format!("line {}: {cause}", reader.line())));
        }
    }
}

struct Replay<'a> {
    header: &'a Header,
    /// `None` for an external game.
    state: Option<Box<dyn State>>,
    /// What the game has emitted that the transcript has yet to show.
    due: Vec<u8>,
    outcome: Option<Outcome>,
    /// The default comparison, where an external game has no judge.
    comparison: Option<Comparison>,
    has_answer_file: bool,
    lines: u64,
    /// The number of the move in progress.
    move_number: u64,
}

impl<'a> Replay<'a> {
    fn new(header: &'a Header, mut state: Option<Box<dyn State>>) -> Self {
        let opening = state.as_mut().map(|state| state.open()).unwrap_or_default();
        let has_answer_file = opening.answer_file.is_some();
        Self {
            header,
            state,
            due: opening.input,
            outcome: None,
            comparison: None,
            has_answer_file,
            lines: 0,
            move_number: 1,
        }
    }

    fn event(&mut self, event: &Event) -> Result<(), String> {
        match event {
            Event::Sent(bytes) if self.state.is_some() || self.header.style == Style::Puzzle => {
                if **bytes != *self.due {
                    return Err(difference(bytes, &self.due));
                }
                self.due.clear();
            }
            Event::Received { bytes, time } => {
                let limits = &self.header.limits;
                let is_dialogue = self.header.style == Style::Dialogue;
                let allowed = if is_dialogue {
                    limits.for_move(self.move_number).min(limits.time)
                } else {
                    limits.time
                };
                if *time > allowed && !limits.no_time_limits {
                    let [time, allowed] = [*time, allowed].map(show_duration);
                    return Err(format!(
                        "this move took {time}, over its limit of {allowed}, yet it was played"
                    ));
                }
                self.lines += 1;
                self.receive(bytes, is_dialogue)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn receive(&mut self, bytes: &[u8], is_dialogue: bool) -> Result<(), String> {
        self.nothing_is_due()?;
        if self.state.is_none() && self.comparison.is_none() {
            self.move_number += u64::from(bytes.contains(&b'\n'));
            return Ok(());
        }
        let limits = &self.header.limits;
        let written = if is_dialogue { bytes.strip_suffix(b"\n").unwrap_or(bytes) } else { bytes };
        if self.outcome.is_some() {
            return Err("the player moves, but the game is over".to_owned());
        } else if is_dialogue && written.contains(&b'\n') {
            return Err(format!("{} is more than one line", quote(bytes)));
        } else if written.len() as u64 > if is_dialogue { limits.line } else { limits.output } {
            return Err("this is over the output limit, yet it was played".to_owned());
        }
        if let Some(state) = &mut self.state {
            self.outcome = state.receive(written, &mut self.due);
        } else if let Some(comparison) = &self.comparison {
            let expected = self.header.expected.as_ref().ok_or("the expected answer is missing")?;
            self.outcome = Some(comparison.judge(expected, written));
        }
        self.move_number += u64::from(!self.due.is_empty());
        Ok(())
    }

    fn nothing_is_due(&self) -> Result<(), String> {
        match self.due.is_empty() {
            true => Ok(()),
            false => {
                Err(format!("the game sends {} here, which the transcript lacks", quote(&self.due)))
            }
        }
    }

    fn result(&mut self, record: &Record) -> Result<String, String> {
        let limits = &self.header.limits;
        let exit_failed = record.exit != Some(Exit::SUCCESS) && !limits.ignore_exit_code;
        let is_puzzle = self.header.style == Style::Puzzle;
        let verdict = match &record.cause {
            Cause::Game if exit_failed && is_puzzle => {
                return Err("the answer was judged, but the program did not exit with 0".into());
            }
            Cause::Game
                if record.usage.peak_memory_bytes > limits.memory && self.state.is_some() =>
            {
                return Err(
                    "the game was judged, but the program's memory was over its limit".into()
                );
            }
            Cause::Game => return self.decided_by_game(record, exit_failed),
            Cause::Limit(breach) if !breach.exceeds(limits) => {
                return Err("the recorded measurement is within its limit".into());
            }
            Cause::Limit(breach) => breach.verdict(),
            Cause::Exit if record.exit == Some(Exit::SUCCESS) && !is_puzzle => Verdict::Quit,
            Cause::Exit
                if record.exit.is_some_and(|exit| exit != Exit::SUCCESS)
                    && (exit_failed || !is_puzzle) =>
            {
                Verdict::Crashed
            }
            Cause::NoAnswerFile if self.has_answer_file => Verdict::BadOutput,
            Cause::Build if self.lines == 0 => Verdict::BuildFailed,
            Cause::Referee => Verdict::RefereeError,
            Cause::Exit | Cause::NoAnswerFile | Cause::Build => {
                return Err("the recorded ending does not fit the match".into());
            }
        };
        // The last check of resources comes between the deciding line and the game's last words.
        let is_last_check = matches!(
            record.cause,
            Cause::Limit(
                Breach::Memory { .. }
                    | Breach::Processes { .. }
                    | Breach::Folder { .. }
                    | Breach::Files
            )
        );
        match &self.outcome {
            Some(outcome) if !is_last_check && record.cause != Cause::Referee => {
                return Err(format!(
                    "the verdict is {}, but the game had ended as {}",
                    record.outcome.verdict, outcome.verdict
                ));
            }
            None if !matches!(record.cause, Cause::Build | Cause::Referee) => {
                self.nothing_is_due()?
            }
            _ => {}
        }
        self.message_fits(record)?;
        let mut derived = Outcome::new(verdict, &*record.outcome.message);
        if let Some(state) = self.state.as_ref().filter(|_| record.cause != Cause::Referee) {
            derived = state.describe(derived);
        }
        compare(&record.outcome, &derived, false)?;
        let checked = match self.state {
            Some(_) if self.outcome.is_some() => format!(
                "{} derived again, and the last check of resources failed before the game could end",
                plural(self.lines, "line")
            ),
            Some(_) => {
                format!("{} derived again and the game was unfinished", plural(self.lines, "line"))
            }
            None => "an external game, so only its consistency was checked".to_owned(),
        };
        Ok(format!(
            "{checked}; the recorded {verdict} fits the limits, but nothing was measured again"
        ))
    }

    /// Another release may word the same ending otherwise.
    fn is_of_this_release(&self) -> bool {
        self.header.referee == env!("CARGO_PKG_VERSION")
    }

    fn message_fits(&self, record: &Record) -> Result<(), String> {
        let words = match (&record.cause, record.exit) {
            (Cause::Limit(breach), _) => breach.describe(&self.header.limits),
            (Cause::Exit, Some(exit)) if exit != Exit::SUCCESS => exit.to_string(),
            _ => return Ok(()),
        };
        match !self.is_of_this_release() || record.outcome.message.contains(&words) {
            true => Ok(()),
            false => {
                Err(format!("the record says that the program {words}, but its message does not"))
            }
        }
    }

    fn decided_by_game(&self, record: &Record, exit_failed: bool) -> Result<String, String> {
        if self.state.is_none() && self.comparison.is_none() {
            return decided_by_judge(self.header, record, exit_failed);
        }
        self.nothing_is_due()?;
        let recorded = &record.outcome;
        let derived = self.outcome.as_ref().ok_or_else(|| {
            format!("the verdict is {}, but the game is not over", recorded.verdict)
        })?;
        compare(recorded, derived, self.is_of_this_release())?;
        if self.comparison.is_some() {
            return Ok("the answer was compared with the expected one again, \
                       and the rest was checked for consistency"
                .to_owned());
        }
        Ok(format!(
            "all that was sent and the outcome follow from the player's {}",
            match self.header.style {
                Style::Puzzle => "answer".to_owned(),
                _ => plural(self.lines, "line"),
            }
        ))
    }
}

fn decided_by_judge(header: &Header, record: &Record, exit_failed: bool) -> Result<String, String> {
    let verdict = record.outcome.verdict;
    let ruled = match record.ruling.map(|ruling| ruling.exit) {
        Some(Exit::Code(code)) => Convention::of(&header.rules).verdict(code),
        Some(_) => Verdict::RefereeError,
        None => return Err("the judge's exit is not recorded".to_owned()),
    };
    if ruled != verdict {
        return Err(format!("the verdict is {verdict}, but the judge's exit means {ruled}"));
    } else if exit_failed
        && (verdict == Verdict::Accepted || record.ruling.is_some_and(|ruling| ruling.saw_end))
    {
        return Err(format!(
            "the verdict is {verdict}, but the program's failing exit outranks it"
        ));
    } else if verdict != Verdict::Accepted && record.outcome.score != 0.0 {
        return Err("a rejected match has a score".to_owned());
    }
    Ok("an external game, so only its consistency was checked; the judge was not run again"
        .to_owned())
}

fn compare(recorded: &Outcome, derived: &Outcome, with_message: bool) -> Result<(), String> {
    let differs = |what: &str, recorded: &dyn ToString, derived: &dyn ToString| {
        let (recorded, derived) = (recorded.to_string(), derived.to_string());
        match recorded == derived {
            true => Ok(()),
            false => {
                Err(format!("{what} is {}, but the rules give {}", quote(recorded), quote(derived)))
            }
        }
    };
    differs("the verdict", &recorded.verdict, &derived.verdict)?;
    differs("the score", &recorded.score, &derived.score)?;
    for name in recorded.details.keys().chain(derived.details.keys()) {
        let [recorded, derived] = [recorded, derived].map(|outcome| outcome.details.get(name));
        let shown = |detail: Option<&Detail>| detail.map_or("none".to_owned(), Detail::to_string);
        let name = crate::text::visible(name);
        differs(&name, &shown(recorded), &shown(derived))?;
        if recorded != derived {
            return Err(format!("{name} is not the kind of value that the rules give"));
        }
    }
    if with_message {
        differs("the message", &without_hints(&recorded.message), &without_hints(&derived.message))
    } else {
        Ok(())
    }
}

/// A message less the hints at its end, which come from the machine and not from the rules.
fn without_hints(mut message: &str) -> &str {
    while let Some((rest, _)) =
        message.rsplit_once('\n').filter(|(_, last)| last.starts_with("hint: "))
    {
        message = rest;
    }
    message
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
