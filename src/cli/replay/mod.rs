//! `replay`, with a file for each of its modes.

mod comparison;
mod html;
mod source;
mod streams;
mod verify;
mod view;
mod with;

use std::path::PathBuf;

use clap::{Args, Command, ValueHint, value_parser};

use self::source::Source;
use super::flags::{self, ConfigFlag, Given};
use super::single_match::ShownMatch;
use super::{CommandResult, Context, Verb};
use crate::game::{InputError, MOST_SEATS, Scope};
use crate::judge::PROGRAM_RULES;

#[derive(Args)]
pub(super) struct Replay {
    /// A transcript, - for stdin, or for --verify a run's folder
    #[arg(value_name = "TRANSCRIPT")]
    file: PathBuf,
    /// Open the viewer at this step, paused
    #[arg(long, value_name = "N", group = "mode")]
    step: Option<usize>,
    /// In a match of several, the seat to show, or the one that --with takes
    #[arg(long, value_name = "N", conflicts_with_all = ["verify", "export"])]
    #[arg(value_parser = value_parser!(u64).range(1..=MOST_SEATS as u64))]
    seat: Option<u64>,
    /// Derive every view and the outcome again, and name the first line that disagrees
    #[arg(long, group = "mode")]
    verify: bool,
    /// Write a page that replays it in a browser
    #[arg(long, value_name = "FILE", group = "mode")]
    html: Option<PathBuf>,
    /// Print exactly what the program was sent
    #[arg(long, group = "mode", conflicts_with = "json")]
    sent: bool,
    /// Print exactly what the program answered
    #[arg(long, group = "mode", conflicts_with = "json")]
    received: bool,
    /// Write it as one plain file that needs no run
    #[arg(long, value_name = "FILE", group = "mode", conflicts_with = "json")]
    export: Option<PathBuf>,
    /// Write the files that the judge left, such as its replay, into this folder
    #[arg(long, value_name = "DIR", group = "mode", conflicts_with_all = ["json", "seat"])]
    files: Option<PathBuf>,
    /// Play its case again with this program, and show the first move that differs
    #[arg(long, value_name = "PROGRAM", group = "mode", value_hint = ValueHint::AnyPath)]
    with: Option<String>,
    /// Play a run's match again, with the run's own copies of its programs
    #[arg(long, group = "mode")]
    again: bool,
    /// With --with, play without the params that the seat had
    #[arg(long, requires = "with")]
    no_params: bool,
    #[command(flatten)]
    shown: ShownMatch,
    /// Read TRANSCRIPT as a dialogue copied from a terminal, played on this case
    #[arg(long, value_name = "FILE")]
    case: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    config: ConfigFlag,
    #[command(flatten)]
    given: Given,
}

impl Verb for Replay {
    const NAME: &str = "replay";
    const ABOUT: &str = "Watch a transcript, check it, or play its case again";
    const EXAMPLES: &[&str] = &[
        "replay match.jsonl",
        "replay match.jsonl --verify",
        "replay match.jsonl --html match.html",
        "replay match.jsonl --with bot.py --no-time-limits",
        "replay match.jsonl --sent > input.txt",
        "replay match.jsonl --files replay",
        "replay session.log --case maze.txt --verify",
    ];

    fn add_flags(command: Command, context: &Context) -> Command {
        let command =
            flags::with_task_settings(command, |name, _| ["build", "run", "main"].contains(&name));
        let command =
            flags::with_rules(command, context.games.iter(), None, &[Scope::Case, Scope::Play]);
        flags::with_limits(command, |_| true)
    }

    fn run(self, context: &Context) -> CommandResult {
        self.refuse_idle_flags()?;
        if self.file.is_dir() {
            if self.verify {
                return super::verify_run::run(&self.file, self.json, context);
            }
            let cause = "this is a folder; name one transcript, or check a whole run with --verify";
            return Err(InputError::new(cause).in_file(self.file.display()).into());
        }
        let source = Source::new(&self, context)?;
        if self.again || self.with.is_some() {
            with::run(&self, context, &source, self.with.as_deref())
        } else if let Some(page) = &self.html {
            html::run(self.json, context, &source, page)
        } else if self.verify {
            verify::run(self.json, context, &source)
        } else if self.sent {
            streams::sent(context, &source)
        } else if self.received {
            streams::received(&source)
        } else if let Some(file) = &self.export {
            streams::export(&source, file)
        } else if let Some(folder) = &self.files {
            streams::judge_files(&source, folder)
        } else {
            view::run(&self, context, &source)
        }
    }
}

impl Replay {
    /// A limit or a rule that is silently ignored would look as if it had been checked.
    fn refuse_idle_flags(&self) -> Result<(), InputError> {
        let plays = self.again || self.with.is_some();
        let fixed = [
            self.shown.transcript.as_ref().map(|_| "transcript"),
            self.config.config.as_ref().map(|_| "config"),
            self.shown.watch.then_some("watch"),
        ];
        let settings = self.given.0.iter().filter(|one| !one.is_rule()).map(|one| &*one.name);
        if let Some(name) = settings.chain(fixed.into_iter().flatten()).next().filter(|_| !plays) {
            return Err(InputError::new(format!("--{name} needs --with PROGRAM")));
        }
        let mut rules = self.given.0.iter().filter(|one| one.is_rule()).map(|one| &*one.name);
        match rules.find(|name| self.case.is_none() && !(plays && PROGRAM_RULES.contains(name))) {
            Some(name) => Err(InputError::new(format!(
                "--{name} does not apply: a transcript holds its own rules"
            ))),
            None => Ok(()),
        }
    }
}
