//! One match that a command plays, from the program's name to the transcript's file.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ArgMatches;

use super::flags::Arguments;
use super::human::HumanSeat;
use super::output::{self, notice};
use super::{Context, status, watch};
use crate::Error;
use crate::contest::{Contest, TRANSCRIPTS_FOLDER, TaskCase, TypedTask};
use crate::game::{Game, Rules};
use crate::judge::LoadedCase;
use crate::play::{Room, Worker, referee_error};
use crate::process::Interrupt;
use crate::program::Settings;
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
    /// The contest of the programs that were typed, and the seat of a person among them.
    pub(super) fn contest(
        &self,
        arguments: &ArgMatches,
        spellings: &[String],
    ) -> Result<(Contest, Option<HumanSeat>), Error> {
        let (rules, settings) = (self.rules.iter().collect(), self.settings.clone());
        let person = HumanSeat::among(spellings, &**self.game)?;
        let spellings = person.as_ref().map_or(spellings.to_vec(), |one| one.spellings(spellings));
        let task = TypedTask::new(self.game.clone(), rules, settings, spellings);
        let secrets = self.inputs.iter().cloned().chain(arguments.paths("transcript"));
        let mut contest = task.contest(arguments.path("config"), secrets)?;
        person.iter().for_each(|person| person.take_over(&mut contest.tasks[0].entries));
        Ok((contest, person))
    }

    /// Plays it with the entries of a contest's one task, as `--transcript` and `--watch` say.
    /// `copy` gets the transcript too.
    pub(super) fn play_in(
        &self,
        mut contest: Contest,
        person: Option<&HumanSeat>,
        arguments: &ArgMatches,
        context: &Context,
        copy: Option<&mut dyn Write>,
    ) -> Result<(PathBuf, Record), Error> {
        let task = &contest.tasks[0];
        task.judge.can_judge(self.problem)?;
        let names: Vec<&str> = task.entries.iter().map(|entry| &*entry.source().name).collect();
        let stem = format!("{}-{}", self.game.name(), names.join("-"));
        let protected =
            self.inputs.iter().cloned().chain(task.programs().flat_map(|one| one.paths()));
        let (transcript, file) = create_transcript(arguments.path("transcript"), &stem, protected)?;
        contest.hide([transcript.clone(), TRANSCRIPTS_FOLDER.into()]);

        let (task, settings) = (&contest.tasks[0], self.settings);
        let case = TaskCase::alone(self.problem.clone(), self.rules.iter().collect());
        let entries: Vec<usize> = (0..task.entries.len()).collect();
        // On a person's screen, Ctrl-C gives up.
        let interrupt = match person {
            Some(_) => Interrupt::default(),
            None => status::interruptible()?,
        };
        let is_watched = arguments.get_flag("watch") || person.is_some();
        // What has gone to a viewer or down a pipe cannot be taken back for a second try.
        let can_retry = !is_watched && copy.is_none() && file.metadata()?.is_file();
        let run = |viewer: &mut dyn Write| {
            let mut worker = Worker::new(contest.builder.clone(), interrupt.clone());
            settings.limits.shortfalls().for_each(notice);
            if let Ok(launcher) = worker.launcher(settings.sandbox) {
                output::notice_isolation(settings.sandbox, launcher.isolation());
            }
            worker.room = Room::Whole;
            let mut nowhere = io::sink();
            let mut others = Tee(copy.unwrap_or(&mut nowhere), viewer);
            let record = task.play(&mut worker, &entries, &case, &mut Tee(&file, &mut others))?;
            if !(record.is_voided_by_load() && can_retry) {
                return Ok(record);
            }
            file.set_len(0).and_then(|()| (&file).rewind())?;
            task.play(&mut worker, &entries, &case, &mut &file)
        };
        let played = match is_watched {
            true => watch::watch(&context.games, &interrupt, person, run)?,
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
        let here = output::create_numbered(Path::new(TRANSCRIPTS_FOLDER), &stem, "jsonl");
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
