//! A run's folder: its plan, its journal, and the sources that it graded.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::journal::{Derived, Journal};
use super::key::Key;
use super::plan::{FORMAT, VERSION};
use super::{MatchResult, Pairing, Plan, Summary};
use crate::Error;
use crate::contest::{MOST_CASES, RUNS_FOLDER};
use crate::game::{InputError, MOST_SEATS};
use crate::process::make_private_folder;
use crate::transcript::STORE;

const PLAN: &str = "plan.json";
const NEXT_PLAN: &str = "plan.json.next";
pub(super) const JOURNAL: &str = "journal.jsonl";
pub(super) const TRANSCRIPTS: &str = "transcripts";
pub(super) const SOURCES: &str = "sources";
/// Where release 0.1.0 kept a bench's case files.
pub(super) const CASES: &str = "cases";
/// What the gradebooks of this run have written.
pub(crate) const WRITTEN_MARKS: &str = "written-marks.json";
/// The run folders of Slurm's tasks, until their results are gathered.
pub(super) const SHARDS: &str = "shards";
/// The files of an event's submissions, as they are written out of its database.
const SUBMITTED: &str = "submitted";
/// The run that times a package's submissions, before the package's own run has a plan.
pub(super) const TIMING: &str = "timing";

/// A folder that this process alone may write, before it has its new plan.
pub(crate) struct Folder {
    path: PathBuf,
    journal: Journal,
    /// The plan of the last command on this folder.
    pub earlier: Option<Plan>,
}

/// A plan and its journal.
pub(crate) struct Run {
    pub path: PathBuf,
    pub plan: Plan,
    pub(super) journal: Journal,
    /// The alias of each real name, once the plan's names have been replaced by aliases.
    pub(super) aliases: Option<HashMap<String, String>>,
}

/// Tells cheaply whether a run's folder has changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RunStamp {
    /// The plan's inode and the time of its last change.
    plan: Option<(u64, i64, i64)>,
    /// The journal's inode and length.
    journal: (u64, u64),
}

impl RunStamp {
    pub(crate) fn of(folder: &Path) -> Self {
        let [plan, journal] = [PLAN, JOURNAL].map(|name| folder.join(name).metadata().ok());
        Self {
            plan: plan.map(|plan| (plan.ino(), plan.ctime(), plan.ctime_nsec())),
            journal: journal.map_or((0, 0), |journal| (journal.ino(), journal.len())),
        }
    }

    /// Whether nothing has happened since `earlier` but that results were added.
    pub(crate) fn continues(self, earlier: Self) -> bool {
        self.plan == earlier.plan && self.extends_journal_of(earlier)
    }

    /// Whether the journal is the same file as before, and has lost nothing.
    pub(crate) fn extends_journal_of(self, earlier: Self) -> bool {
        self.journal.0 == earlier.journal.0 && self.journal.1 >= earlier.journal.1
    }
}

impl Folder {
    /// Opens a run's folder for writing, or makes one where there is nothing yet.
    pub(crate) fn claim(path: &Path) -> Result<Self, Error> {
        let refuse = |cause: String| InputError::new(cause).in_file(path.display());
        refuse_other_folder(path)?;
        path.join(PLAN).exists().then(|| read_plan(path)).transpose()?;
        let open = || {
            make_private_folder(path)?;
            File::options().read(true).append(true).create(true).open(path.join(JOURNAL))
        };
        let file = open().map_err(|error| {
            io::Error::other(format!("referee-error: cannot write {}: {error}", path.display()))
        })?;
        if !lock(&file)? {
            return Err(refuse(
                "another referee is writing this run; wait for it, or choose another folder"
                    .to_owned(),
            )
            .into());
        }
        let earlier = path.join(PLAN).exists().then(|| read_plan(path)).transpose()?;
        let journal = Journal::read(file)?;
        journal.mend()?;
        Ok(Self { path: path.to_owned(), journal, earlier })
    }

    pub(crate) fn begin(self, mut plan: Plan) -> io::Result<Run> {
        plan.drawn_seed = self.earlier.and_then(|earlier| earlier.drawn_seed).or(plan.drawn_seed);
        let run = Run { path: self.path, plan, journal: self.journal, aliases: None };
        run.save_plan()?;
        Ok(run)
    }
}

fn refuse_other_folder(path: &Path) -> Result<(), InputError> {
    let cause = "this is not a run folder and is not empty; choose another";
    match is_vacant(path) || path.join(PLAN).exists() {
        true => Ok(()),
        false => Err(InputError::new(cause).in_file(path.display())),
    }
}

/// Makes the folder, inside a run's, that an event's submissions are read in.
pub(super) fn submitted_folder(run: &Path) -> Result<PathBuf, Error> {
    if !run.join(SUBMITTED).is_dir() {
        refuse_other_folder(run)?;
        make_private_folder(&run.join(SUBMITTED)).map_err(|error| {
            io::Error::other(format!("referee-error: cannot write {}: {error}", run.display()))
        })?;
    }
    Ok(run.join(SUBMITTED))
}

/// Whether the folder is empty, or holds only the leavings of a run that was killed before it had a plan.
fn is_vacant(path: &Path) -> bool {
    let is_leftover = |entry: fs::DirEntry| {
        [NEXT_PLAN, SUBMITTED].iter().any(|name| entry.file_name() == *name)
            || [TIMING, STORE, SOURCES].iter().any(|name| entry.file_name() == *name)
                && path.join(TIMING).join(JOURNAL).exists()
            || entry.file_name() == JOURNAL && entry.metadata().is_ok_and(|file| file.len() == 0)
    };
    !path.exists() || path.read_dir().is_ok_and(|entries| entries.flatten().all(is_leftover))
}

/// Takes the folder's lock. It tries more than once, since a writer that was just killed holds the lock
/// a moment longer.
fn lock(file: &File) -> io::Result<bool> {
    for _ in 0..25 {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(error)) => {
                return Err(io::Error::other(format!("cannot lock the run: {error}")));
            }
        }
    }
    Ok(false)
}

fn read_plan(folder: &Path) -> Result<Plan, InputError> {
    #[derive(Deserialize)]
    struct Stamp {
        format: String,
        version: u64,
    }
    let path = folder.join(PLAN);
    let not_a_run = |why: String| {
        InputError::new(format!("this is not a run folder: {why}")).in_file(folder.display())
    };
    let bytes = fs::read(&path).map_err(|error| not_a_run(format!("{PLAN}: {error}")))?;
    let stamp = serde_json::from_slice::<Stamp>(&bytes).ok().filter(|stamp| stamp.format == FORMAT);
    let version = stamp
        .ok_or_else(|| not_a_run(format!("its {PLAN} is something else, or damaged")))?
        .version;
    let fault = |cause: String| InputError::new(cause).in_file(path.display());
    if version > VERSION {
        return Err(fault(format!(
            "this run is in format version {version}, and this referee reads up to version {VERSION}; use a later release"
        )));
    }
    let plan: Plan = serde_json::from_slice(&bytes)
        .map_err(|error| fault(format!("the plan is damaged: {error}")))?;
    let is_sound = plan.tasks.iter().all(|task| u64::from(task.generated) <= MOST_CASES)
        && plan
            .tasks
            .iter()
            .filter_map(|task| task.tournament)
            .all(|one| (2..=MOST_SEATS).contains(&one.seats))
        && plan.tasks.iter().all(|task| task.has_sound_list())
        && plan.event.iter().all(|event| event.is_sound())
        && (plan.bench.is_none() || plan.tasks.len() == 1);
    if is_sound { Ok(plan) } else { Err(fault("the plan is damaged".to_owned())) }
}

impl Run {
    /// Opens a run for reading. One that is being written gives its results so far.
    pub(crate) fn open(path: &Path) -> Result<Self, InputError> {
        let plan = read_plan(path)?;
        let journal = File::open(path.join(JOURNAL)).and_then(Journal::read);
        let journal = journal
            .map_err(|error| InputError::unreadable(error).in_file(path.join(JOURNAL).display()))?;
        Ok(Self { path: path.to_owned(), plan, journal, aliases: None })
    }

    /// Whether a run has begun in this folder.
    pub(crate) fn is_at(path: &Path) -> bool {
        path.join(PLAN).exists()
    }

    /// The folder in `runs/` whose plan was written last.
    pub(crate) fn last_written() -> Result<PathBuf, InputError> {
        let folders = Path::new(RUNS_FOLDER).read_dir().into_iter().flatten().flatten();
        let dated = folders.filter_map(|folder| {
            Some((folder.path().join(PLAN).metadata().ok()?.modified().ok()?, folder.path()))
        });
        dated.max().map(|(_, folder)| folder).ok_or_else(|| {
            InputError::new(format!("there is no run in {RUNS_FOLDER}/; name a run's folder"))
        })
    }

    /// Takes in the results that another process has added since this run was opened.
    pub(crate) fn catch_up(&mut self) -> io::Result<()> {
        self.journal.catch_up()
    }

    /// Takes in a plan that another process has written since, for the same journal.
    pub(crate) fn reread_plan(&mut self) -> Result<(), InputError> {
        (self.plan, self.journal.derived) = (read_plan(&self.path)?, Derived::default());
        Ok(())
    }

    /// Reads a run's plan without its journal.
    pub(crate) fn read_plan(path: &Path) -> Result<Plan, InputError> {
        read_plan(path)
    }

    /// Refuses to let a report overwrite one of the run's own files, which an appeal may need.
    pub(crate) fn refuse_own_file(&self, path: &Path) -> Result<(), InputError> {
        let holds_it = |name: &&str| {
            let own = self.path.join(name).canonicalize();
            own.is_ok_and(|own| path.canonicalize().is_ok_and(|path| path.starts_with(own)))
        };
        match [PLAN, JOURNAL, TRANSCRIPTS, SOURCES, STORE, CASES, WRITTEN_MARKS]
            .iter()
            .any(holds_it)
        {
            true => Err(InputError::new("this file is part of the run; choose another")
                .in_file(path.display())),
            false => Ok(()),
        }
    }

    /// The result of each seat of a match, if it has one that counts.
    pub(crate) fn seats_of(&self, pairing: &Pairing) -> impl Iterator<Item = Summary> {
        self.journal.seats(self.plan.key_of(pairing), pairing.entries.len())
    }

    /// A match's result, if it has one that counts.
    pub(crate) fn result_of(&self, pairing: &Pairing) -> Option<&Summary> {
        self.journal.current(self.plan.key_of(pairing))
    }

    /// Whether a match has a result that need not be played again.
    pub(crate) fn is_final(&self, pairing: &Pairing) -> bool {
        self.journal.is_final(self.plan.key_of(pairing))
    }

    /// Whether a match has a result that is scored.
    pub(crate) fn is_settled(&self, pairing: &Pairing) -> bool {
        self.journal.is_settled(self.plan.key_of(pairing))
    }

    /// How many matches of its plan, or of its shard, have no result.
    pub(crate) fn unplayed(&self) -> usize {
        let due = self.needed_pairings().filter(|pairing| self.plan.is_in_shard(pairing));
        due.filter(|pairing| self.result_of(pairing).is_none()).count()
    }

    /// All that the journal says of a result.
    pub(crate) fn played(&self, summary: &Summary) -> io::Result<MatchResult> {
        self.journal.played(summary)
    }

    /// Where a match's transcript is. A journal can name no file outside its own folder.
    pub(crate) fn transcript(&self, played: &MatchResult) -> Option<PathBuf> {
        let Some(stored) = &played.transcript else {
            return Some(self.baseline_transcript(played.key)).filter(|path| path.exists());
        };
        let relative = Path::new(&stored.path);
        relative
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
            .then(|| self.path.join(relative))
    }

    /// Where the transcript of a result that was copied from a baseline is kept. The journal does
    /// not name it, since it records a match of another run.
    pub(super) fn baseline_transcript(&self, key: Key) -> PathBuf {
        self.path.join(format!("{TRANSCRIPTS}/from-baseline/{key}.jsonl.zst"))
    }

    /// A notice of the journal's unreadable lines, whose matches count as not played.
    pub(crate) fn damage(&self) -> Option<String> {
        Some(match self.journal.damaged[..] {
            [] => return None,
            [only] => format!("line {only} of the journal is damaged, and does not count"),
            [first, ..] => format!(
                "{} lines of the journal, from line {first} on, are damaged, and do not count",
                self.journal.damaged.len()
            ),
        })
    }

    /// Sets results aside to be played again. Their transcripts stay.
    pub(super) fn void(&mut self, is_void: impl Fn(&Pairing, &Summary) -> bool) -> io::Result<()> {
        let pairings = self.plan.pairings();
        let void = pairings.filter(|one| self.result_of(one).is_some_and(|had| is_void(one, had)));
        self.journal.void(void.map(|pairing| self.plan.key_of(&pairing)).collect())
    }

    /// Notes in the plan what this command did, and syncs the results to the disk.
    pub(crate) fn close(&mut self, played: u64, reused: u64) -> io::Result<()> {
        // An event may have played matches that its plan no longer has, since a newer bot took their place.
        let kept = self
            .plan
            .event
            .as_ref()
            .map(|_| self.plan.pairings().filter(|one| self.result_of(one).is_some()).count());
        let kept = kept.map_or(u64::MAX, |kept| kept as u64);
        (self.plan.played, self.plan.reused) =
            (played.min(kept), reused.min(kept.saturating_sub(played)));
        self.journal.sync()?;
        self.save_plan()
    }

    pub(super) fn save_plan(&self) -> io::Result<()> {
        let save = || {
            let mut file = File::create(self.path.join(NEXT_PLAN))?;
            io::Write::write_all(&mut file, &serde_json::to_vec_pretty(&self.plan)?)?;
            file.sync_data()?;
            fs::rename(self.path.join(NEXT_PLAN), self.path.join(PLAN))
        };
        save().map_err(|error| {
            io::Error::other(format!("referee-error: cannot write the run's plan: {error}"))
        })
    }
}
