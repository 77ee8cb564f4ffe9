//! One match by itself, from a description to its transcript.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::Notify;
use crate::Error;
use crate::contest::{
    Assignment, CaseFile, Contest, Description, Extent, TASK_SETTINGS, TRANSCRIPTS_FOLDER, Task,
    TaskCase, TaskDescription,
};
use crate::game::{InputError, Rules, Seed, has_own_rules};
use crate::judge::LoadedCase;
use crate::play::{Room, Worker};
use crate::process::{Interrupt, Sandbox, private_folder, private_folder_path};
use crate::text::{
    create, create_numbered, doctor_command, is_same_file, read_file, refuse_to_overwrite,
};
use crate::transcript::{Record, Tee};

/// Under the temporary folder. It takes the transcripts where the current folder cannot.
const SPARE_FOLDER: &str = "referee-transcripts";

/// What a match is played on.
#[derive(Clone, Default)]
pub(crate) enum CaseChoice {
    /// The task's own: made from the seed, or its first file if it makes none.
    #[default]
    OfTask,
    Given(Input),
    Recorded(Box<LoadedCase>),
}

#[derive(Clone)]
pub(crate) enum Input {
    /// `-` is stdin.
    File(PathBuf),
    Bytes(Vec<u8>),
}

#[derive(Clone, Default)]
pub(crate) enum TranscriptPlace {
    #[default]
    Nowhere,
    /// A file of its own under `transcripts/`.
    NewFile,
    File(PathBuf),
}

/// All that a match needs besides its task.
#[derive(Clone, Default)]
pub(crate) struct MatchRequest {
    pub case: CaseChoice,
    /// An external game's expected answer, in place of the one beside the case.
    pub expected: Option<Input>,
    /// Without one, a seed is drawn.
    pub seed: Option<Seed>,
    pub transcript: TranscriptPlace,
}

/// A match that is ready to be played. The entries of its contest's one task are its seats.
pub(crate) struct SingleMatch {
    pub contest: Contest,
    pub case: TaskCase,
    pub seed: Seed,
    place: TranscriptPlace,
    /// The files that the transcript may not replace, besides the programs.
    inputs: Vec<PathBuf>,
}

impl MatchRequest {
    /// Seals the description, and reads or makes the case.
    pub(crate) fn open(
        self,
        mut description: Description,
        notify: Notify<'_>,
    ) -> Result<SingleMatch, Error> {
        refuse_settings_of_many_matches(&description.tasks[0])?;
        seat_all_entries(&mut description)?;
        description.inputs.extend(self.files());
        description.outputs.extend(match &self.transcript {
            TranscriptPlace::Nowhere => Vec::new(),
            TranscriptPlace::NewFile => {
                vec![TRANSCRIPTS_FOLDER.into(), private_folder_path(SPARE_FOLDER)]
            }
            TranscriptPlace::File(path) => vec![path.clone()],
        });
        let inputs = description.inputs.clone();
        let mut contest = description.seal()?;
        let (seed, task) = (self.seed.unwrap_or_else(Seed::draw), &contest.tasks[0]);
        // A package gives each case its own rules. A case from elsewhere gets those of the first.
        let is_chosen = |file: &&CaseFile| matches!(&self.case, CaseChoice::Given(Input::File(path)) if is_same_file(path, &file.path));
        let file = task.cases.files.iter().find(is_chosen).or(task.cases.files.first());
        let rules = file.map_or(task.rules.clone(), |file| task.rules.with(&file.rules));
        let (rules, game) = (rules.rules(&*task.game, 0)?, task.game.clone());
        let mut case = match self.case {
            CaseChoice::OfTask => case_of_task(&mut contest, &rules, &seed)?,
            CaseChoice::Given(Input::File(path)) => LoadedCase::read(&*game, &rules, &seed, &path)?,
            CaseChoice::Given(Input::Bytes(bytes)) => {
                LoadedCase::parse(&*game, &rules, &seed, "case".to_owned(), bytes)?
            }
            CaseChoice::Recorded(case) => *case,
        };
        case.notices.iter().for_each(|text| notify(format!("{}: {text}", case.name)));
        case.expected = match self.expected {
            Some(_) if has_own_rules(&*game) => return Err(no_expected_answer(game.name()).into()),
            Some(Input::File(path)) => Some(read_file(&path)?),
            Some(Input::Bytes(bytes)) => Some(bytes),
            None => case.expected,
        };
        let case = case.playable(&*game, &rules)?;
        contest.tasks[0].judge.can_judge(&case)?;
        let case = TaskCase::alone(case, rules);
        Ok(SingleMatch { contest, case, seed, place: self.transcript, inputs })
    }

    /// The case's file and its answer's.
    fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        if let CaseChoice::Given(Input::File(case)) = &self.case {
            files.extend(LoadedCase::expected_beside(case).into_iter().chain([case.clone()]));
        }
        if let Some(Input::File(expected)) = &self.expected {
            files.push(expected.clone());
        }
        files
    }
}

pub(super) fn no_expected_answer(game: &str) -> InputError {
    InputError::new(format!("{game} judges by its rules, and takes no expected answer"))
}

/// Refuses a rule with several values, and a setting such as `cases`.
fn refuse_settings_of_many_matches(task: &TaskDescription) -> Result<(), InputError> {
    Assignment::rules(&*task.game, &task.typed)?;
    let mut others = TASK_SETTINGS.iter().filter(|setting| setting.extent > Extent::OneMatch);
    match others.find(|setting| task.typed.iter().any(|given| given.name == setting.name)) {
        Some(idle) => Err(InputError::new(format!("{} has no meaning for one match", idle.name))),
        None => Ok(()),
    }
}

/// Gives the first task as many seats as it has players.
pub(super) fn seat_all_entries(description: &mut Description) -> Result<(), InputError> {
    let task = &mut description.tasks[0];
    let players = description.players.as_ref().map_or(task.entries.len(), Vec::len);
    // `check` has no player.
    if players == 0 {
        return Ok(());
    }
    let hint = if description.players.is_some() { "; repeat --entry for each seat" } else { "" };
    let rules = task.first_rules()?.seating(&*task.game, players);
    let rules = rules.map_err(|error| InputError::new(format!("{error}{hint}")))?;
    let Some(seats) = rules.text("seats") else { return Ok(()) };
    if task.typed.iter().any(|given| given.name == "seats" && given.words != [seats]) {
        return Err(InputError::new(format!("seats must be the number of programs, {players}")));
    }
    task.typed.push(Assignment::typed("seats", seats));
    Ok(())
}

fn case_of_task(contest: &mut Contest, rules: &Rules, seed: &Seed) -> Result<LoadedCase, Error> {
    let is_generated = contest.tasks[0].cases.keep_one_seed(seed);
    if is_generated {
        contest.make_cases(seed, 1, &Interrupt::default())?;
    }
    let Task { game, cases, .. } = &contest.tasks[0];
    let case = match cases.files.first().filter(|_| cases.of_suite() == 0) {
        Some(file) if is_generated => {
            let name = format!("the generator's case for seed {seed}");
            LoadedCase::parse(&**game, rules, seed, name, read_file(&file.path)?)?
        }
        Some(file) if file.part.is_some() => file.load((&**game, rules), seed, &mut |_| {})?,
        Some(file) => LoadedCase::read(&**game, rules, seed, &file.path)?,
        None => LoadedCase::generate(&**game, rules, seed)?,
    };
    Ok(LoadedCase { is_seeded: case.is_seeded || is_generated, ..case })
}

impl SingleMatch {
    pub(crate) fn task(&self) -> &Task {
        &self.contest.tasks[0]
    }

    /// Creates the transcript's file, if one is to be kept.
    pub(crate) fn create_transcript(&self) -> Result<Option<(PathBuf, File)>, Error> {
        Ok(match &self.place {
            TranscriptPlace::Nowhere => None,
            TranscriptPlace::NewFile => Some(self.new_transcript()?),
            TranscriptPlace::File(path) => {
                let programs = self.task().programs().flat_map(|program| program.paths());
                let cause = "the transcript would overwrite an input of the match";
                refuse_to_overwrite(path, self.inputs.iter().cloned().chain(programs), cause)?;
                Some((path.clone(), create(path)?))
            }
        })
    }

    fn new_transcript(&self) -> io::Result<(PathBuf, File)> {
        let names = Vec::from_iter(self.task().entries.iter().map(|entry| &*entry.source().name));
        let date = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string();
        let date = date.replace(['-', ':', 'Z'], "").replace('T', "-");
        let stem = format!("{}-{}-{date}", self.task().game.name(), names.join("-"));
        create_numbered(Path::new(TRANSCRIPTS_FOLDER), &stem, "jsonl")
            .or_else(|_| create_numbered(&private_folder(SPARE_FOLDER)?, &stem, "jsonl"))
    }

    /// A worker for this thread. It says what the machine cannot enforce in that sandbox.
    pub(super) fn worker(
        &self,
        sandbox: Sandbox,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Worker {
        let mut worker = Worker::new(self.contest.builder.clone(), interrupt.clone());
        worker.room = Room::Whole;
        let shortfall = worker.launcher(sandbox).ok().and_then(|one| one.isolation().shortfall());
        if let Some(shortfall) = shortfall.filter(|_| sandbox == Sandbox::Auto) {
            notify(format!("{shortfall}. {} says what to do", doctor_command()));
        }
        worker
    }

    /// Plays on this thread, and writes the transcript to `file` and to `copy`.
    ///
    /// A match that load has decided is played once more, unless its transcript has gone to a copy
    /// or down a pipe, from where it cannot be taken back.
    pub(crate) fn play(
        &self,
        mut file: Option<&File>,
        copy: Option<&mut dyn Write>,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> io::Result<Record> {
        let (task, seats) = (self.task(), Vec::from_iter(0..self.task().entries.len()));
        let settings = &task.entries[0].settings;
        settings.limits.shortfalls().for_each(notify);
        let mut worker = self.worker(settings.sandbox, interrupt, notify);
        let mut play = |mut file: Option<&File>, copy: Option<&mut dyn Write>| {
            let [mut no_file, mut no_copy] = [io::sink(); 2];
            let file = file.as_mut().map_or(&mut no_file as &mut dyn Write, |file| file);
            let copy = copy.map_or(&mut no_copy as &mut dyn Write, |copy| copy);
            task.play(&mut worker, &seats, &self.case, &mut Tee(file, copy))
        };
        let is_pipe = file.map(File::metadata).transpose()?.is_some_and(|found| !found.is_file());
        let can_retry = copy.is_none() && !is_pipe;
        let record = play(file, copy)?;
        if !(record.is_voided_by_load() && can_retry) {
            return Ok(record);
        }
        file.iter_mut().try_for_each(|file| file.set_len(0).and_then(|()| file.rewind()))?;
        play(file, None)
    }
}
