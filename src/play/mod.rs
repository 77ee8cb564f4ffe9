//! One match: seats and a judge make events, and the events end in a verdict for each seat.
//!
//! A player's failure is a verdict. Only an interruption is an `Err`: the referee's other failures
//! become the verdict `referee-error`.

mod blame;
mod host;
mod interactive;
mod judging;
mod relay;
mod seat;
mod seats_judge;
mod turns;
mod whole_answer;
mod worker;

use std::io::{self, Write};

use tracing::{debug, debug_span};

pub(crate) use judging::check_output;
pub(crate) use worker::{Room, Worker};

use self::judging::seat_and_play;
use crate::game::{Game, Objective, Outcome, Rules, Verdict, style_under};
use crate::judge::{LoadedCase, TaskJudge, next_pass};
use crate::program::{LazyProgram, Program, Settings, Unready};
use crate::transcript::{Cause, Fault, Header, Identity, Record, SeatHeader, Writer, seat_span};

/// Everything that a match is played from.
pub(crate) struct MatchSetup<'a> {
    pub game: &'a dyn Game,
    pub case: &'a LoadedCase,
    pub rules: &'a Rules,
    pub judge: &'a TaskJudge,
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

    fn name(&self) -> &'a str {
        &self.program.entry.name
    }
}

impl MatchSetup<'_> {
    fn header(&self) -> Header {
        let seats = self.players.iter().map(|player| SeatHeader {
            program: Identity::of(player.program),
            limits: player.settings.limits.clone(),
            player_seed: player.seed,
            params: player.settings.params.clone(),
        });
        let style = style_under(self.game, self.rules);
        Header {
            case_name: self.case.name.clone(),
            rules: self.rules.clone(),
            seed: self.case.seed.clone(),
            judge: self.judge.kind.clone(),
            judges: self.judge.programs.iter().map(Identity::of).collect(),
            judge_limits: self.judge.programs.first().map(|_| self.judge.limits.clone()),
            objective: (self.players.len() > 1).then_some(self.objective),
            passes: self.judge.kind.most_passes(),
            ..Header::new(self.game.name(), style, seats.collect())
        }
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
    let names = || Vec::from_iter(setup.players.iter().map(Player::name));
    let _match =
        debug_span!("match", entries = names().join(" v "), case = setup.case.name).entered();
    debug!(game = setup.game.name(), judge = %serde_json::json!(setup.judge.kind), "begins");
    // The builds come first, so that the header can name the commands that they made.
    let programs = Vec::from_iter(setup.players.iter().enumerate().map(|(seat, player)| {
        let _seat = seat_span(seat, player.name()).entered();
        worker.build(player.program, player.settings.sandbox)
    }));
    let mut writer = Writer::new(sink, &setup.header())?;
    let unrunnable = programs.iter().zip(1..).find_map(|(program, seat)| match program {
        Err(Unready::Referee(why)) => Some(blame::unscored(why, Some(Fault::Entry { seat }), None)),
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
        setup.players.iter().map(|player| player.program).chain(&setup.judge.programs);
    if let Some(lost) = programs.find_map(LazyProgram::lost_file) {
        record = referee_error(&format!("{} vanished during the run", lost.display()));
    }
    // A match that already has the full score lost nothing by being starved.
    let Outcome { verdict, score, .. } = *record.outcome();
    let is_pass = verdict == Verdict::Accepted && score == 1.0;
    record.deciding_mut().starved &=
        !is_pass || !setup.game.score_range(setup.rules).end().is_finite();
    writer.add_figures(&mut record);
    for (number, seat) in record.ranked().iter().enumerate() {
        let Outcome { verdict, message, .. } = &seat.result.outcome;
        debug!(parent: &seat_span(number, &seat.name), rank = seat.rank, %verdict, "{message}");
    }
    debug!(%verdict, score, "played: {}", record.outcome().message);
    Ok(match writer.finish(&record) {
        Err(error) if record.deciding().cause != Cause::Referee => referee_error(&error),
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
    let judge = setup.judge;
    let Some(most) = judge.kind.most_passes() else { return Ok(record) };
    let mut pass = 1;
    while record.outcome().verdict == Verdict::Accepted {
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
        let earlier = record.deciding().usage;
        record = seat_and_play(worker, setup, &case, programs.clone(), writer)?;
        record.deciding_mut().usage = record.deciding().usage.with_earlier_pass(earlier);
    }
    let result = record.deciding_mut();
    if result.outcome.verdict != Verdict::Accepted && result.cause != Cause::Build {
        let Outcome { message, team_message, .. } = &mut result.outcome;
        for message in team_message.iter_mut().chain([message]) {
            message.insert_str(0, &format!("in pass {pass}, "));
        }
    }
    Ok(record)
}

pub(crate) fn referee_error(error: &dyn std::fmt::Display) -> Record {
    blame::unscored(error.to_string(), None, None)
}
