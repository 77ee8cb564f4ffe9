//! One match that a command plays, from the program's name to the transcript's file.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ArgMatches;

use super::flags::Arguments;
use super::output::{self, notice};
use super::{Context, setup, status, watch};
use crate::Error;
use crate::game::{Game, Rules};
use crate::play::{Judges, LoadedCase, MatchSetup, Settings, Worker, play, referee_error};
use crate::transcript::{Record, Tee};

/// All of a match but its player.
pub(super) struct SingleMatch<'a> {
    pub game: &'a Arc<dyn Game>,
    pub problem: &'a LoadedCase,
    pub rules: &'a Rules,
    pub settings: &'a Settings,
    /// Files that the program may not read, nor the transcript replace.
    pub inputs: Vec<PathBuf>,
}

impl SingleMatch<'_> {
    /// Plays it as `--transcript` and `--watch` say. `copy` gets the transcript too.
    pub(super) fn play(
        &self,
        arguments: &ArgMatches,
        context: &Context,
        spelling: &str,
        copy: &mut dyn Write,
    ) -> Result<(PathBuf, Record), Error> {
        let Self { game, problem, rules, settings, .. } = *self;
        let inputs = self.inputs.iter().cloned();
        let secrets = inputs.clone().chain(arguments.paths("transcript"));
        let mut builder = setup::builder(arguments, settings, secrets)?;
        let judges = Judges::resolve(&**game, rules, settings, Path::new(""), &mut builder)?;
        judges.can_judge(problem)?;
        let player = setup::contestant(spelling, &**game, settings, &builder)?;
        let judge_files = judges.entries().flat_map(|judge| judge.paths());
        let stem = format!("{}-{}", game.name(), player.entry.name);
        let protected = inputs.chain(player.entry.paths()).chain(judge_files);
        let (transcript, file) = create_transcript(arguments.path("transcript"), &stem, protected)?;
        builder.hide([transcript.clone(), setup::TRANSCRIPTS.into()]);

        let match_setup = MatchSetup {
            game,
            problem,
            rules,
            limits: &settings.limits,
            player_seed: settings.player_seed_for("1"),
            player: &player,
            judges: &judges,
        };
        let interrupt = status::interruptible(status::STOP_GRACE)?;
        let run = |viewer: &mut dyn Write| {
            let mut worker = Worker::new(Arc::new(builder), settings.sandbox, interrupt.clone());
            if let Ok(launcher) = worker.launcher() {
                output::notice_isolation(settings.sandbox, launcher.isolation());
            }
            play(&mut worker, &match_setup, &mut Tee(Tee(file, copy), viewer))
        };
        let played = match arguments.get_flag("watch") {
            true => watch::watch(&context.games, &interrupt, run)?,
            false => run(&mut io::sink()),
        };
        let record = match played {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => referee_error(&error),
            other => other.inspect_err(|_| {
                notice(format!("interrupted; the match so far is in {}", transcript.display()))
            })?,
        };
        Ok((transcript, record))
    }
}

/// The file that the user named, unless it is one of the `inputs`, or else a new one.
pub(super) fn create_transcript(
    named: Option<&Path>,
    stem: &str,
    inputs: impl Iterator<Item = PathBuf>,
) -> Result<(PathBuf, File), Error> {
    let Some(path) = named else {
        let date = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string();
        let stem = format!("{stem}-{}", date.replace(['-', ':', 'Z'], "").replace('T', "-"));
        let here = output::create_numbered(Path::new(setup::TRANSCRIPTS), &stem, "jsonl");
        let elsewhere = |_| {
            output::create_numbered(
                &crate::process::private_folder("referee-transcripts")?,
                &stem,
                "jsonl",
            )
        };
        return Ok(here.or_else(elsewhere)?);
    };
    output::refuse_to_overwrite(
        path,
        inputs,
        "the transcript would overwrite an input of the match",
    )?;
    Ok((path.to_owned(), output::create(path)?))
}
