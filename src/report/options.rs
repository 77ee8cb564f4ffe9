//! What `referee report` does: it chooses the audience and the format, and writes where it is told.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::judge_files::write_judge_files;
use super::outputs::write_outputs;
use super::per_entry::PerEntry;
use super::sources::write_sources;
use super::{Audience, Format, Gradebook, Report, save};
use crate::Error;
use crate::contest::Location;
use crate::game::{Games, InputError};
use crate::process::keep_new_files_private;
use crate::run::{Filter, Run};
use crate::score::event::counted_anew;
use crate::text::{is_same_file, plural, refuse_filled_folder};

pub(crate) struct ReportOptions {
    /// The run's folder. By default it is the one that was last written.
    pub run: Option<PathBuf>,
    pub filter: Filter,
    /// If this is `None`, the destination decides.
    pub format: Option<Format>,
    pub destination: Destination,
    pub is_public: bool,
    /// Whether entrants go by aliases. Such a report is public too.
    pub is_anonymous: bool,
    /// Whether feedback may quote hidden cases.
    pub shows_hidden: bool,
    pub shows_history: bool,
    /// Whether each case's scores are listed beside its best.
    pub shows_cases: bool,
    /// The properties to break a benchmark's scores down by, in place of those that it was run with.
    pub by: Vec<String>,
    /// Whether a gradebook replaces marks that this run did not write.
    pub overwrites: bool,
    /// Whether marks are handed back though the grading had flags, or a file has been edited since.
    pub is_as_graded: bool,
}

pub(crate) enum Destination {
    Stream,
    File(PathBuf),
    /// A folder or a zip for each entrant's own feedback.
    PerEntry(PathBuf),
    /// A folder for the entrants' sources, in place of a report.
    Sources(PathBuf),
    /// A folder for the programs' answers, in place of a report.
    Outputs(PathBuf),
    /// A folder for the files that the judges left, in place of a report.
    JudgeFiles(PathBuf),
}

impl ReportOptions {
    pub(crate) fn format(&self) -> Format {
        let by_extension = |file: &Path| {
            let extension = file.extension()?;
            Some(Format::ALL.into_iter().find(|(_, _, usual)| extension == *usual)?.0)
        };
        self.format.unwrap_or_else(|| match &self.destination {
            Destination::File(file) => by_extension(file).unwrap_or(Format::Table),
            Destination::PerEntry(_) => Format::Markdown,
            _ => Format::Table,
        })
    }

    fn audience(&self, notify: &dyn Fn(String)) -> Audience {
        let is_public = self.is_public || self.is_anonymous;
        if self.shows_hidden && is_public {
            let words =
                "--public and --anonymous outrank --show-hidden, so the hidden cases stay out";
            notify(words.to_owned());
        }
        match self.destination {
            Destination::PerEntry(_) => {
                Audience::Entrant { sees_hidden: self.shows_hidden && !is_public }
            }
            _ if is_public => Audience::Public,
            _ => Audience::Host,
        }
    }

    /// Whether it hands marks back, as a gradebook or as feedback.
    fn hands_back(&self) -> bool {
        self.format() == Format::Gradebook || matches!(self.destination, Destination::PerEntry(_))
    }

    /// The run that is meant when none is named. A later trial must not be handed back by mistake.
    fn last_run(&self, notify: &dyn Fn(String)) -> Result<PathBuf, InputError> {
        let last = Run::last_written()?;
        let own = self.hands_back().then(|| Location(None).run_folder().ok()).flatten();
        if let Some(own) = own.filter(|own| Run::is_at(own) && !is_same_file(own, &last)) {
            return Err(InputError::new(format!(
                "the last run is {}, but the contest's own is {}; name the one to hand back",
                last.display(),
                own.display()
            )));
        }
        notify(format!("the last run is {}", last.display()));
        Ok(last)
    }

    /// Writes the report into its files, or else to `stream`. `notify` hears what the user should know.
    pub(crate) fn write(
        &self,
        games: &Games,
        stream: &mut dyn Write,
        notify: &dyn Fn(String),
    ) -> Result<(), Error> {
        let mut run = Run::open(&self.run.clone().map_or_else(|| self.last_run(notify), Ok)?)?;
        let audience = self.audience(notify);
        if run.plan.event.is_some() {
            run.follow_event();
            run = counted_anew(&run, audience.sight())?;
        }
        if audience != Audience::Public || matches!(self.destination, Destination::Sources(_)) {
            keep_new_files_private();
        }
        run.damage().into_iter().for_each(notify);
        self.choose_breakdowns(&mut run)?;
        let entries = run.plan.tasks.iter().flat_map(|task| &task.entries);
        let real_names = BTreeSet::from_iter(entries.map(|entry| entry.name.clone()));
        match audience {
            _ if !self.is_anonymous => {}
            Audience::Entrant { .. } => run.rename_entrants()?,
            _ => run.anonymize()?,
        }
        let filter = self.checked_filter(&run, audience)?;
        let format = self.checked_format(audience)?;
        if self.hands_back() {
            run.plan.class.unheeded(&run.path, self.is_as_graded)?.into_iter().for_each(notify);
        }
        if format == Format::Gradebook {
            let book = Gradebook::of(&run, &filter, self.overwrites)?;
            book.notices.iter().cloned().for_each(notify);
            self.deliver(&run, stream, |out, _| book.write(out))?;
            book.remember(&run.path).unwrap_or_else(notify);
            return Ok(());
        }
        let report = Report::new(&run, audience)?.narrowed(filter);
        let report = if self.shows_history { report.with_history(&self.by)? } else { report };
        let report = if self.shows_cases { report.with_cases() } else { report };
        match &self.destination {
            Destination::Outputs(folder) => notify(write_outputs(&run, &report, folder)?),
            Destination::JudgeFiles(folder) => {
                refuse_filled_folder(folder, "--files")?;
                run.refuse_own_file(folder)?;
                notify(write_judge_files(&report, folder, notify)?);
            }
            Destination::Sources(folder) => {
                refuse_filled_folder(folder, "--sources")?;
                run.refuse_own_file(folder)?;
                let count = plural(write_sources(&run, &report, folder)?, "entrant");
                notify(format!("wrote the sources of {count} into {}", folder.display()));
            }
            Destination::PerEntry(path) => {
                PerEntry { run: &run, real_names: &real_names, format, games, notify }.write(
                    report,
                    path,
                    self.overwrites,
                )?
            }
            Destination::Stream | Destination::File(_) => {
                self.deliver(&run, stream, |out, is_file| match is_file {
                    true => format.write_plain(out, &report, games),
                    false => format.write(out, &report, games),
                })?
            }
        }
        Ok(())
    }

    /// Calls `write` with the file that was named, or else with `stream`, and says whether it is a file.
    fn deliver(
        &self,
        run: &Run,
        stream: &mut dyn Write,
        write: impl FnOnce(&mut dyn Write, bool) -> io::Result<()>,
    ) -> Result<(), Error> {
        let Destination::File(path) = &self.destination else {
            return Ok(write(stream, false).and_then(|()| stream.flush())?);
        };
        run.refuse_own_file(path)?;
        save(path, |file| write(file, true))
    }

    fn choose_breakdowns(&self, run: &mut Run) -> Result<(), InputError> {
        let has_rivals = run.plan.tasks.iter().any(|task| task.tournament.is_some());
        match &mut run.plan.bench {
            _ if self.by.is_empty() => {}
            None => return Err(InputError::new("--by is for a run of bench")),
            Some(_) if self.shows_history && has_rivals => {
                let cause = "versions with rivals have a rating, and no score by kind of case; \
                             leave out --by or --history";
                return Err(InputError::new(cause));
            }
            Some(bench) => bench.by.clone_from(&self.by),
        }
        Ok(())
    }

    fn checked_filter(&self, run: &Run, audience: Audience) -> Result<Filter, InputError> {
        let mut filter = self.filter.clone();
        if audience.is_entrant() {
            filter.entries.iter_mut().for_each(|name| *name = run.published_name(name).to_owned());
        }
        // The history has programs that the plan no longer has.
        let is_former = |name: &String| {
            let mut versions = (0..run.plan.tasks.len()).flat_map(|task| run.plan.versions(task));
            self.shows_history
                && versions.any(|(old, number)| old.name == *name || old.label(number) == *name)
        };
        let entries = filter.entries.iter().filter(|name| !is_former(name)).cloned().collect();
        Filter { entries, ..filter.clone() }.check(&run.plan)?;
        Ok(filter)
    }

    fn checked_format(&self, audience: Audience) -> Result<Format, InputError> {
        let format = self.format();
        let has_history = matches!(format, Format::Table | Format::Markdown | Format::Json);
        let cause = match format == Format::Gradebook {
            _ if self.shows_history && !has_history => {
                "--history comes as a table, markdown or json"
            }
            _ if self.shows_cases && !has_history => "--by-case comes as a table, markdown or json",
            _ if !self.by.is_empty() && !has_history && format != Format::Html => {
                "--by comes as a table, markdown, json or html"
            }
            true if audience != Audience::Host => {
                "a gradebook is the whole roster, so it is not --public, --per-entry or --anonymous"
            }
            false if self.overwrites && !audience.is_entrant() => {
                "--overwrite goes with --format gradebook or --per-entry"
            }
            false if self.is_as_graded && !audience.is_entrant() => {
                "--as-graded goes with --format gradebook or --per-entry"
            }
            _ => return Ok(format),
        };
        Err(InputError::new(cause))
    }
}
