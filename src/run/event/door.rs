//! The one way in for a submission, whether it comes from a page, the API or the command line.

use std::io;
use std::path::Path;
use std::time::Duration;

use crate::contest::{Contest, EntryDescription, Hints, TaskEntry};
use crate::event::{Database, EventRules, Moment, NewSubmission, Phase, Records, Refusal, Upload};
use crate::process::show_bytes;
use crate::program::{is_leftover, list_files};
use crate::run::folder::submitted_folder;
use crate::text::{did_you_mean, plural, quote};

/// All of one entrant's submissions may take this many times `max-size`, or `LEAST_QUOTA` if that is more.
const QUOTA_IN_SUBMISSIONS: u64 = 64;
const LEAST_QUOTA: u64 = 64 << 20;
/// An archive may hold this many times `max-size`. It is copied, so it counts against the quota as unpacked.
const UNPACKED_IN_SUBMISSIONS: u64 = 4;
const LONGEST_ENTRY_POINT: usize = 200;

/// A submission that is being handed in.
pub(crate) struct Handing {
    pub entrant: usize,
    pub task: String,
    pub upload: Upload,
    pub language: Option<String>,
    pub entry_point: Option<String>,
    /// When its last byte arrived, or the time that the host gives it.
    pub time: Moment,
    pub is_by_host: bool,
}

impl Handing {
    /// Reads a file, or the files of a folder.
    pub(crate) fn read_upload(path: &Path, rules: &EventRules) -> Result<Upload, Refusal> {
        let unreadable = |error: io::Error| Refusal::Invalid(format!("cannot be read: {error}"));
        let is_passed_over = |inner: &Path| {
            is_leftover(&path.join(inner))
                || inner == Path::new("target") && path.join("Cargo.toml").is_file()
        };
        let files = match path.metadata().map_err(unreadable)?.is_dir() {
            true => list_files(path, &is_passed_over)
                .map_err(unreadable)?
                .into_iter()
                .map(|name| (path.join(&name), name))
                .collect(),
            false => vec![(
                path.canonicalize().map_err(unreadable)?,
                path.file_name().unwrap_or_default().into(),
            )],
        };
        let (mut upload, mut size) = (Upload::default(), 0);
        for (file, name) in files {
            let found = file.symlink_metadata().map_err(unreadable)?;
            size += found.len();
            if !found.is_file() {
                // An entrant's link could lead to a hidden case, which they would then see as their source.
                return Err(Refusal::Invalid(format!("{} is no plain file", name.display())));
            } else if size > rules.max_size {
                return Err(rules.too_large());
            }
            upload.add(&name.to_string_lossy(), std::fs::read(file).map_err(unreadable)?)?;
        }
        Ok(upload)
    }
}

impl Contest {
    /// Checks a submission and stores it, and returns its id. `run_folder` gives room to read it in.
    pub(crate) fn receive(
        &self,
        handing: &Handing,
        database: &Database,
        run_folder: &Path,
    ) -> Result<u32, Refusal> {
        let rules =
            &self.event.as_ref().ok_or_else(|| io::Error::other("this contest is no event"))?.rules;
        // The clock comes first, so that no refusal names a task before the start.
        check_time(rules, handing.time)?;
        let task =
            self.tasks.iter().position(|task| task.name == handing.task).ok_or_else(|| {
                let hint = did_you_mean(&handing.task, self.tasks.iter().map(|task| &*task.name));
                Refusal::Invalid(format!(
                    "there is no task {}{}",
                    quote(&handing.task),
                    hint.unwrap_or_default()
                ))
            })?;
        check_size(rules, &handing.upload)?;
        check_share(rules, handing, &*database.records()?)?;
        let (entry, is_language_chosen) = self.read_handing(task, handing, run_folder)?;
        let new = NewSubmission {
            entrant: handing.entrant,
            task: &handing.task,
            time: handing.time,
            upload: &handing.upload,
            size: entry.source().source_size().max(handing.upload.size()),
            language: entry.source().language_name(),
            is_language_chosen,
            entry_point: handing.entry_point.as_deref(),
            is_by_host: handing.is_by_host,
            rules,
        };
        // Another submission may have been stored while this one was read.
        database.submit(&new, |records| check_share(rules, handing, records))
    }

    /// Reads the files as the judging will. Also says whether their language had to be forced.
    fn read_handing(
        &self,
        task: usize,
        handing: &Handing,
        run_folder: &Path,
    ) -> Result<(TaskEntry, bool), Refusal> {
        let (languages, entry_point) = (&self.builder.languages, handing.entry_point.as_deref());
        if entry_point.is_some_and(|name| name.len() > LONGEST_ENTRY_POINT) {
            return Err(Refusal::Invalid(format!(
                "an entry point is at most {LONGEST_ENTRY_POINT} bytes long"
            )));
        }
        let given = handing.language.as_ref().map(|name| languages.named(name)).transpose();
        let given = given.map_err(|error| Refusal::Invalid(error.to_string()))?;
        let room =
            submitted_folder(run_folder).map_err(|error| io::Error::other(error.to_string()))?;
        let room = tempfile::Builder::new().prefix(".door-").tempdir_in(room.canonicalize()?)?;
        let path = handing.upload.write_into(room.path())?;
        let read = |language: Option<&str>| {
            let mut described = EntryDescription::submitted(
                "",
                path.clone(),
                Hints { language, entry_point },
                languages,
            );
            described.options.most_unpacked =
                self.event.as_ref().map(|event| UNPACKED_IN_SUBMISSIONS * event.rules.max_size);
            self.read_submission(task, described)
                .map_err(|error| io::Error::other(error.to_string()))
        };
        let found = read(None)?;
        // Clients always name a language. If it only repeats the extension, a shebang or the task's
        // choice of Python still decides.
        let usual =
            languages.of_file(Path::new(handing.upload.title())).map(|one| one.name.clone());
        let chosen = given.filter(|given| {
            let agrees =
                |name: &str| name == given.name || (name, &*given.name) == ("pypy", "python");
            !usual.as_deref().is_some_and(agrees)
                && !found.source().language_name().is_some_and(agrees)
        });
        let entry = chosen.as_ref().map_or(Ok(found), |language| read(Some(&language.name)))?;
        match entry.source().why_unusable() {
            Some(reason) => {
                let reason = reason.replace(&format!("{}/", room.path().display()), "");
                Err(Refusal::Invalid(format!("it cannot be read as a program: {reason}")))
            }
            None => Ok((entry, chosen.is_some())),
        }
    }
}

fn check_time(rules: &EventRules, time: Moment) -> Result<(), Refusal> {
    match (rules.phase_at(time), rules.start, rules.end) {
        (Phase::Before, Some(start), _) => {
            Err(Refusal::Forbidden(format!("it is too early: the event starts at {start}")))
        }
        (Phase::Ended, _, Some(end)) => {
            Err(Refusal::Forbidden(format!("it is too late: the event ended at {end}")))
        }
        _ => Ok(()),
    }
}

fn check_size(rules: &EventRules, upload: &Upload) -> Result<(), Refusal> {
    match upload.size() {
        0 => Err(Refusal::Invalid("it is empty".to_owned())),
        size if size > rules.max_size => Err(rules.too_large()),
        _ => Ok(()),
    }
}

/// Refuses an entrant who submits too often, or has sent too much. The host is under no such limit.
fn check_share(rules: &EventRules, handing: &Handing, records: &Records) -> Result<(), Refusal> {
    if records.entrants[handing.entrant].is_removed {
        return Err(Refusal::removed());
    } else if handing.is_by_host {
        return Ok(());
    }
    let own = || records.submissions_of(handing.entrant).filter(|one| !one.is_by_host);
    let since = own().map(|one| handing.time.since(one.time).unsigned_abs()).min();
    let wait = rules.interval.saturating_sub(since.map_or(Duration::MAX, Duration::from_millis));
    let quota = LEAST_QUOTA.max(QUOTA_IN_SUBMISSIONS * rules.max_size);
    if !wait.is_zero() {
        let seconds = plural(wait.as_secs_f64().ceil(), "second");
        let words = format!("it is too soon after your last submission; wait {seconds}");
        Err(Refusal::TooSoon { words, wait })
    } else if own().map(|one| one.size).sum::<u64>() + handing.upload.size() > quota {
        Err(Refusal::TooLarge(format!(
            "your submissions together may take at most {}",
            show_bytes(quota)
        )))
    } else {
        Ok(())
    }
}
