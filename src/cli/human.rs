//! A match in which a person is the player.

use std::io;
use std::path::PathBuf;
use std::time::Instant;

use clap::ArgMatches;

use super::flags::Arguments;
use super::single_match::{SingleMatch, create_transcript};
use super::{Context, watch};
use crate::Error;
use crate::game::{Arbiter, InputError, Outcome, Verdict};
use crate::process::{Exit, Limits, Terminal};
use crate::report::terminal::PersonScreen;
use crate::transcript::{
    Bytes, Cause, Event, Header, Identity, Record, Replayer, Timeline, Writer,
};

/// What stands for a person in place of a program.
pub(super) const NAME: &str = "human";

pub(super) fn play(
    arguments: &ArgMatches,
    context: &Context,
    single_match: &SingleMatch<'_>,
) -> Result<(PathBuf, Record), Error> {
    let SingleMatch { game, problem, rules, settings, .. } = *single_match;
    let refuse = |cause: String| {
        InputError::new(format!("{cause}. For a program of that name, write ./{NAME}"))
    };
    let keys = game
        .arrow_keys()
        .ok_or_else(|| refuse(format!("{} cannot be played with the arrow keys", game.name())))?;
    let terminal = Terminal::find().ok_or_else(|| {
        refuse(format!(
            "a person needs a terminal to play in; `{} engine` takes moves on stdin",
            context.name
        ))
    })?;
    let person = Identity { name: NAME.into(), given: NAME.into(), ..Identity::default() };
    let header = Header {
        case_name: problem.name.clone(),
        case: problem.text.clone(),
        rules: rules.clone(),
        limits: Limits { no_time_limits: true, line: Limits::default().line, ..settings.limits },
        seed: problem.seed.clone(),
        player_seed: settings.player_seed_for("1"),
        ..Header::new(game.name(), game.style(), person)
    };
    let mut arbiter = Arbiter::start(&**game, &problem.as_text(), rules, 1)?;
    let replayer = Replayer::new(&header, &context.games)?;
    let stem = format!("{}-{NAME}", game.name());
    let (transcript, mut file) = create_transcript(
        arguments.path("transcript"),
        &stem,
        single_match.inputs.iter().cloned(),
    )?;
    let writer = Writer::new(&mut file, &header)?;
    let mut sitting = Sitting { timeline: Timeline::new(header, &replayer), replayer, writer };

    let mut screen = PersonScreen::take(terminal)?;
    let outcome = sitting.converse(&mut arbiter, &mut screen, keys)?;
    let Sitting { mut timeline, mut replayer, writer } = sitting;
    let record = match outcome {
        Some(outcome) => Record::unplayed(outcome, Cause::Game),
        None => {
            let message = format!("at move {}, the player gave up", timeline.last() + 1);
            let outcome = arbiter.describe(0, Outcome::new(Verdict::Quit, message));
            Record { exit: Some(Exit::SUCCESS), ..Record::unplayed(outcome, Cause::Exit) }
        }
    };
    writer.finish(&record)?;
    if record.cause == Cause::Game {
        timeline.push(0, Event::Result(Box::new(record.clone())), &mut replayer);
        screen.review(&timeline);
    }
    watch::pass_on_signal();
    Ok((transcript, record))
}

/// Where a person's match is written down and shown from.
struct Sitting<'a> {
    writer: Writer<'a>,
    timeline: Timeline,
    replayer: Replayer,
}

impl Sitting<'_> {
    /// `None` if the person leaves before the game's end.
    fn converse(
        &mut self,
        arbiter: &mut Arbiter,
        screen: &mut PersonScreen,
        keys: [&str; 4],
    ) -> io::Result<Option<Outcome>> {
        loop {
            let (send, outcome) = (std::mem::take(&mut arbiter.outboxes[0]), arbiter.outcome(0));
            if !send.is_empty() {
                self.writer.sent(0, &send)?;
                self.timeline.push(0, Event::Sent(Bytes(send)), &mut self.replayer);
            }
            self.writer.flush()?;
            if outcome.is_some() {
                return Ok(outcome);
            }
            let began = Instant::now();
            let Some(arrow) = screen.next_arrow(&self.timeline) else { return Ok(None) };
            let (line, time) = (format!("{}\n", keys[arrow]).into_bytes(), began.elapsed());
            self.writer.received(0, &line, time)?;
            self.timeline.push(0, Event::Received { bytes: Bytes(line), time }, &mut self.replayer);
            arbiter.receive(keys[arrow].as_bytes());
        }
    }
}
