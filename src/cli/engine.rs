use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, Command};

use super::flags::{self, Given, SeedFlag};
use super::output::{notice, write_raw};
use super::{CommandResult, Context, Status, Verb};
use crate::Error;
use crate::game::{Arbiter, Game, InputError, Scope, Seed, Style, Verdict};
use crate::judge::LoadedCase;
use crate::process::Limits;
use crate::program::SEED_VARIABLE;
use crate::text::MAX_FILE_BYTES;

#[derive(Args)]
pub(super) struct Engine {
    /// The case [default: stdin, up to a line holding "."]
    case: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedFlag,
    #[command(flatten)]
    given: Given,
}

/// The engine is that of the first dialogue in the list of games.
fn dialogue(context: &Context) -> Option<&Arc<dyn Game>> {
    context.games.iter().find(|game| game.style() == Style::Dialogue)
}

impl Verb for Engine {
    const NAME: &str = "engine";
    const ABOUT: &str = "Be the game's engine, on stdin and stdout";
    const EXAMPLES: &[&str] = &[
        "engine maze.txt --start 3,3",
        "engine maze.txt --radius 3 --sight line --short-commands",
    ];

    fn add_flags(command: Command, context: &Context) -> Command {
        let Some(game) = dialogue(context) else { return command.hide(true) };
        let command = command.about(format!("Be the {} engine, on stdin and stdout", game.name()));
        flags::with_rules(command, [game].into_iter(), None, &[Scope::Case, Scope::Play])
    }

    fn run(self, context: &Context) -> CommandResult {
        let game =
            dialogue(context).ok_or_else(|| InputError::new("none of the games is a dialogue"))?;
        let rules = self.given.rules(&**game)?;
        // As an entry of a match, it takes its randomness from the referee like any other.
        let given = self.seed.given().or_else(|| std::env::var(SEED_VARIABLE).ok().map(Seed::new));
        let is_person = io::stdin().is_terminal();
        let mut stdin = io::stdin().lock();
        let case = LoadedCase::announced(given, &notice, |seed| -> Result<_, Error> {
            if let Some(file) = self.case.as_deref().filter(|path| *path != Path::new("-")) {
                return Ok(LoadedCase::read(&**game, &rules, seed, file)?);
            } else if is_person {
                notice("type or paste the case, then a line holding only \".\"");
            }
            let text = up_to_dot(&mut stdin)?;
            Ok(LoadedCase::parse(&**game, &rules, seed, "stdin".to_owned(), text)?)
        })?;
        let mut arbiter = Arbiter::start(&**game, &case.as_text(), &rules, 1)
            .map_err(|error| error.in_file(&case.name))?;
        if let Some(keys) = game.arrow_keys().filter(|_| is_person) {
            notice(format!("answer each view with one of {}; Ctrl-D gives up", keys.join(", ")));
        }
        let mut line = Vec::new();
        let longest = Limits::default().line;
        let outcome = loop {
            write_raw(&std::mem::take(&mut arbiter.outboxes[0]))?;
            if let Some(outcome) = arbiter.outcome(0) {
                break outcome;
            }
            line.clear();
            if stdin.by_ref().take(longest).read_until(b'\n', &mut line)? == 0 {
                notice("the input ended before the game did");
                return Ok(Status::Wanting);
            } else if line.pop_if(|last| *last == b'\n').is_none() && line.len() as u64 == longest {
                stdin.skip_until(b'\n')?;
            }
            arbiter.receive(&line);
        };
        if is_person || outcome.verdict != Verdict::Accepted {
            notice(format!("{}: {}", outcome.verdict, outcome.message));
        }
        Ok(outcome.verdict.into())
    }
}

fn up_to_dot(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut input = input.take(MAX_FILE_BYTES);
    let mut text = Vec::new();
    loop {
        let start = text.len();
        if input.read_until(b'\n', &mut text)? == 0 || text[start..].trim_ascii() == b"." {
            text.truncate(start);
            return Ok(text);
        }
    }
}
