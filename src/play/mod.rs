//! One match: seats and a judge make events, and the events end in a verdict for each seat.
//!
//! A player's failure is a verdict. Only an interruption is an `Err`: the referee's other failures
//! become the verdict `referee-error`.

mod blame;
mod host;
mod interactive;
mod library;
mod relay;
mod scorer;
mod seat;
mod seats_judge;
mod table;
mod worker;

use std::io::{self, Write};

pub use library::{Match, Played};
pub(crate) use worker::{Room, Worker};

use self::seat::Seat;
use self::table::Table;
use crate::game::external::Convention;
use crate::game::{
    Answering, Arbiter, Game, Objective, Outcome, Rules, Style, Verdict, style_under,
};
use crate::judge::{Call, Judge, JudgeProgram, LoadedCase, comparison, next_pass};
use crate::program::{LazyProgram, Program, Settings, Unready};
use crate::transcript::{Cause, Fault, Header, Identity, Record, SeatHeader, Writer};

/// All that fixes a match.
pub(crate) struct MatchSetup<'a> {
    pub game: &'a dyn Game,
    pub case: &'a LoadedCase,
    pub rules: &'a Rules,
    pub judge: &'a Judge,
    /// Which way a judge's points are better.
    pub objective: Objective,
    pub players: Vec<Player<'a>>,
}

/// The program in one seat.
pub(crate) struct Player<'a> {
    program: &'a LazyProgram,
    settings: &'a Settings,
    seed: u32,
}

impl<'a> Player<'a> {
    /// The player in `seat`, on the case with this label. Each seat gets a seed of its own.
    pub(crate) fn new(
        program: &'a LazyProgram,
        settings: &'a Settings,
        seat: usize,
        label: &str,
    ) -> Self {
        let seed = match seat {
            0 => settings.player_seed_for(label),
            _ => settings.player_seed_for(&format!("{label} seat {}", seat + 1)),
        };
        Self { program, settings, seed }
    }
}

impl MatchSetup<'_> {
    fn header(&self) -> Header {
        let seats = self.players.iter().map(|player| SeatHeader {
            program: Identity::of(player.program),
            limits: player.settings.limits.clone(),
            player_seed: player.seed,
        });
        let plain =
            Header::seated(self.game.name(), style_under(self.game, self.rules), seats.collect());
        let needs_version_2 = matches!(self.judge, Judge::Program(judge)
            if matches!(judge.convention, Convention::Host | Convention::Score));
        Header {
            version: if needs_version_2 { 2 } else { plain.version },
            case_name: self.case.name.clone(),
            rules: self.rules.clone(),
            seed: self.case.seed.clone(),
            judges: self.judge.programs().map(Identity::of).collect(),
            ..plain
        }
        .with_passes(self.judge.most_passes())
        .with_case(
            &self.case.text,
            self.case.expected.as_deref(),
            self.case.stored.as_ref(),
        )
    }
}

/// Plays a match and writes its transcript to `sink`.
pub(crate) fn play(
    worker: &mut Worker,
    setup: &MatchSetup<'_>,
    sink: &mut dyn Write,
) -> io::Result<Record> {
    // The builds come first, so that the header can name the commands that they made.
    let players = setup.players.iter();
    let programs: Vec<_> =
        players.map(|player| worker.build(player.program, player.settings.sandbox)).collect();
    let mut writer = Writer::new(sink, &setup.header())?;
    let unrunnable = programs.iter().zip(1..).find_map(|(program, seat)| match program {
        Err(Unready::Referee(why)) => Some(blame::unscored(why, Fault::Entry { seat })),
        _ => None,
    });
    let played = unrunnable.map_or_else(|| play_passes(worker, setup, programs, &mut writer), Ok);
    worker.gather();
    worker.interrupt.check().inspect_err(|_| drop(writer.flush()))?;
    let mut record = played.unwrap_or_else(|error| {
        worker.reset();
        referee_error(&error)
    });
    let mut programs =
        setup.players.iter().map(|player| player.program).chain(setup.judge.programs());
    if let Some(lost) = programs.find_map(LazyProgram::lost_file) {
        record = referee_error(&format!("{} vanished during the run", lost.display()));
    }
    // More time cannot improve on a plain pass.
    let is_pass = record.outcome.verdict == Verdict::Accepted && record.outcome.score == 1.0;
    record.starved &= !is_pass || !setup.game.score_range(setup.rules).end().is_finite();
    writer.add_figures(&mut record);
    tracing::debug!(case = setup.case.name, verdict = %record.outcome.verdict, "played");
    Ok(match writer.finish(&record) {
        Err(error) if record.cause != Cause::Referee => referee_error(&error),
        _ => record,
    })
}

/// Plays the case, and then each input that a multi-pass validator asks for, with a fresh program.
fn play_passes(
    worker: &mut Worker,
    setup: &MatchSetup<'_>,
    programs: Vec<Result<&Program, Unready>>,
    writer: &mut Writer<'_>,
) -> io::Result<Record> {
    let mut record = seat_and_play(worker, setup, setup.case, programs.clone(), writer)?;
    let (Judge::Program(judge), Some(most)) = (setup.judge, setup.judge.most_passes()) else {
        return Ok(record);
    };
    let mut pass = 1;
    while record.outcome.verdict == Verdict::Accepted {
        let settings = setup.players.iter().map(|player| player.settings);
        let (_, Some(launcher)) = worker.launchers(settings, Some(judge.sandbox))? else { break };
        let Some(case) = next_pass(launcher, setup.case, judge.limits.output)? else { break };
        if pass == most {
            return Ok(referee_error(&format!(
                "the judge asks for another pass, but limits.validation_passes is {most}"
            )));
        }
        pass += 1;
        writer.pass(pass)?;
        let earlier = record.usage;
        record = seat_and_play(worker, setup, &case, programs.clone(), writer)?;
        record.usage = record.usage.with_earlier_pass(earlier);
    }
    if record.outcome.verdict != Verdict::Accepted && record.cause != Cause::Build {
        let Outcome { message, team_message, .. } = &mut record.outcome;
        for message in team_message.iter_mut().chain([message]) {
            message.insert_str(0, &format!("in pass {pass}, "));
        }
    }
    Ok(record)
}

fn seat_and_play(
    worker: &mut Worker,
    setup: &MatchSetup<'_>,
    case: &LoadedCase,
    programs: Vec<Result<&Program, Unready>>,
    writer: &mut Writer<'_>,
) -> io::Result<Record> {
    let MatchSetup { game, rules, .. } = *setup;
    let room = worker.room;
    let judge = match setup.judge {
        Judge::Program(judge) => {
            let (call, checker) = judge_calls(worker, judge, (case, rules))?;
            let entry = &setup.players[0].program.entry;
            let submission = judge.terms.sees_submission.then_some(entry);
            Some((Call { submission, ..call }, checker))
        }
        _ => None,
    };
    let settings = setup.players.iter().map(|player| player.settings);
    let (launchers, judges_launcher) =
        worker.launchers(settings, judge.map(|(call, _)| call.judge.sandbox))?;
    let seats = setup.players.iter().zip(programs).zip(launchers).enumerate();
    let seats = seats
        .map(|(seat, ((player, program), launcher))| Seat::new(seat, player, program, launcher));
    let table = Table::new(seats.collect::<io::Result<_>>()?, writer);
    match (setup.judge, judge.zip(judges_launcher)) {
        (Judge::Rules, _) => {
            let case = str::from_utf8(&case.text).map_err(io::Error::other)?;
            let arbiter = Arbiter::start(game, case, rules, setup.players.len());
            table.play(&mut arbiter.map_err(io::Error::other)?)
        }
        (_, None) => {
            let comparison = comparison(rules).map_err(io::Error::other)?;
            let expected = case.expected.as_deref().unwrap_or_default();
            let state = Answering::seated(|output| comparison.judge(expected, output));
            table.with_case_file(&case.text).play(&mut Arbiter::new(state, Style::Puzzle, 1))
        }
        (_, Some(((call, _), launcher))) if call.judge.convention == Convention::Seats => {
            seats_judge::play(table, call, launcher, setup.objective)
        }
        (_, Some(((call, _), launcher))) if call.judge.convention.starts_players(rules) => {
            host::play(table, call, launcher, (setup.objective, room))
        }
        (_, Some(((call, _), launcher))) if call.judge.convention == Convention::Score => {
            scorer::play(table, call, launcher)
        }
        (_, Some(((call, checker), launcher))) if call.judge.is_dialogue => {
            let mut record = interactive::play(table, call, &mut *launcher)?;
            if let Some(checker) = checker.filter(|_| record.outcome.verdict == Verdict::Accepted) {
                let (outcome, ruling) = checker.check_interactor(launcher)?;
                (record.cause, record.ruling) = (Cause::of_ruling(&outcome), Some(ruling));
                record.outcome = outcome;
            }
            Ok(record)
        }
        (_, Some(((call, _), launcher))) => {
            let mut ruling = None;
            let state = Answering::seated(|output| match call.check(launcher, output) {
                Ok((outcome, how)) => {
                    ruling = Some(how);
                    outcome
                }
                Err(error) => referee_error(&error).outcome,
            });
            let mut arbiter = Arbiter::new(state, Style::Puzzle, 1);
            let record = table.with_case_file(&case.text).play(&mut arbiter)?;
            drop(arbiter);
            Ok(Record { ruling, ..record })
        }
    }
}

/// Builds a judge and its checker, and gives the call of each.
fn judge_calls<'a>(
    worker: &mut Worker,
    judge: &'a JudgeProgram,
    (case, rules): (&'a LoadedCase, &'a Rules),
) -> io::Result<(Call<'a>, Option<Call<'a>>)> {
    let mut call = |program: &'a LazyProgram| match worker.build(program, judge.sandbox) {
        Ok(program) => Ok(Call { judge, program, case, rules, submission: None }),
        // A judge that does not build is not the player's `build-failed`.
        Err(why) => {
            Err(io::Error::other(format!("the judge {} is not ready: {why}", program.entry.name)))
        }
    };
    Ok((call(&judge.program)?, judge.checker.as_ref().map(call).transpose()?))
}

/// Has an outside judge judge a whole output, which no program has to write.
pub(crate) fn check_output(
    worker: &mut Worker,
    judge: &Judge,
    (case, rules): (&LoadedCase, &Rules),
    output: &[u8],
) -> io::Result<Outcome> {
    let Judge::Program(judge) = judge else {
        let expected = case.expected.as_deref().unwrap_or_default();
        return Ok(comparison(rules).map_err(io::Error::other)?.judge(expected, output));
    };
    let (call, _) = judge_calls(worker, judge, (case, rules))?;
    let launcher = worker.launcher(judge.sandbox)?;
    Ok(match judge.convention {
        Convention::Score => scorer::score(call, launcher, output)?.outcome,
        _ => call.check(launcher, output)?.0,
    })
}

pub(crate) fn referee_error(error: &dyn std::fmt::Display) -> Record {
    let message = crate::text::visible_lines(error.to_string());
    Record::unplayed(Outcome::new(Verdict::RefereeError, message), Cause::Referee)
}
