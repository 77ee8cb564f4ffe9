//! What `referee report` does: it chooses the audience and the format, and writes where it is told.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::outputs::write_outputs;
use super::sources::{file_stems, write_sources};
use super::{Audience, Format, Gradebook, Report, save};
use crate::Error;
use crate::game::{Games, InputError};
use crate::process::keep_new_files_private;
use crate::run::{Filter, Run};
use crate::text::{plural, refuse_filled_folder};

pub(crate) struct ReportOptions {
    /// The run's folder.
    pub run: PathBuf,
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
}

pub(crate) enum Destination {
    Stream,
    File(PathBuf),
    /// A folder for each entrant's own feedback.
    PerEntry(PathBuf),
    /// A folder for the entrants' sources, in place of a report.
    Sources(PathBuf),
    /// A folder for the programs' answers, in place of a report.
    Outputs(PathBuf),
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

    /// Writes the report into its files, or else to `stream`. `notify` hears what the user should know.
    pub(crate) fn write(
        &self,
        games: &Games,
        stream: &mut dyn Write,
        notify: &dyn Fn(String),
    ) -> Result<(), Error> {
        let mut run = Run::open(&self.run)?;
        let audience = self.audience(notify);
        if audience != Audience::Public || matches!(self.destination, Destination::Sources(_)) {
            keep_new_files_private();
        }
        run.damage().into_iter().for_each(notify);
        // A file of feedback goes to its entrant, and so is called by the real name.
        let entries = run.plan.tasks.iter().flat_map(|task| &task.entries);
        let real_names = BTreeSet::from_iter(entries.map(|entry| entry.name.clone()));
        match audience {
            _ if !self.is_anonymous => {}
            Audience::Entrant { .. } => run.rename_entrants()?,
            _ => run.anonymize()?,
        }
        let filter = self.checked_filter(&run, audience)?;
        let report = Report::new(&run, audience)?.narrowed(filter);
        let report = if self.shows_history { report.with_history() } else { report };
        self.check_format(&report, notify)?;
        match &self.destination {
            Destination::Stream => {
                self.format().write(stream, &report, games).and_then(|()| stream.flush())?
            }
            Destination::File(file) => self.save(&run, &report, games, file)?,
            Destination::Outputs(folder) => notify(write_outputs(&run, &report, folder)?),
            Destination::Sources(folder) => {
                refuse_filled_folder(folder, "--sources")?;
                run.refuse_own_file(folder)?;
                let count = plural(write_sources(&run, &report, folder)?, "entrant");
                notify(format!("wrote the sources of {count} into {}", folder.display()));
            }
            Destination::PerEntry(folder) => {
                let written = self.save_feedback(&run, report, &real_names, games, folder)?;
                let caution =
                    if audience.sees_hidden() { "; they can quote hidden cases" } else { "" };
                let files = plural(written.len(), "file");
                notify(format!("wrote {files} into {}{caution}", folder.display()));
                older_files(folder, &written).filter(|_| !audience.sees_hidden()).map(notify);
            }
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
            self.shows_history && run.plan.history.iter().any(|old| old.name == *name)
        };
        let entries = filter.entries.iter().filter(|name| !is_former(name)).cloned().collect();
        Filter { entries, ..filter.clone() }.check(&run.plan)?;
        Ok(filter)
    }

    fn check_format(&self, report: &Report<'_>, notify: &dyn Fn(String)) -> Result<(), InputError> {
        let cause = match self.format() {
            Format::Table | Format::Markdown | Format::Json => return Ok(()),
            _ if self.shows_history => "--history comes as a table, markdown or json",
            Format::Gradebook if report.private.is_none() => {
                "a gradebook is the whole roster, so it is not --public, --per-entry or --anonymous"
            }
            Format::Gradebook => match Gradebook::of(report) {
                Some(book) => return Ok(book.notices.into_iter().for_each(notify)),
                None => "a gradebook needs a roster; name one in the contest, and grade again",
            },
            _ => return Ok(()),
        };
        Err(InputError::new(cause))
    }

    fn save(
        &self,
        run: &Run,
        report: &Report<'_>,
        games: &Games,
        path: &Path,
    ) -> Result<(), Error> {
        run.refuse_own_file(path)?;
        save(path, |file| match self.format() {
            Format::Table => {
                let mut plain = anstream::StripStream::new(Vec::new());
                Format::Table.write(&mut plain, report, games)?;
                file.write_all(&plain.into_inner())
            }
            format => format.write(file, report, games),
        })
    }

    /// Writes a file for each entrant that the report shows, and returns their paths.
    fn save_feedback(
        &self,
        run: &Run,
        report: Report<'_>,
        real_names: &BTreeSet<String>,
        games: &Games,
        folder: &Path,
    ) -> Result<BTreeSet<PathBuf>, Error> {
        let shown = BTreeSet::from_iter(report.overall.iter().map(|entrant| &*entrant.name));
        let entrants = real_names.iter().filter(|name| shown.contains(run.published_name(name)));
        let stems = file_stems(entrants.map(String::as_str)).into_iter();
        let stems =
            HashMap::<_, _>::from_iter(stems.map(|(name, stem)| (run.published_name(name), stem)));
        let mut written = BTreeSet::new();
        for own in report.per_entrant() {
            let Some(stem) = stems.get(&*own.filter.entries[0]) else { continue };
            let path = folder.join(format!("{stem}.{}", self.format().extension()));
            self.save(run, &own, games, &path)?;
            written.insert(path);
        }
        Ok(written)
    }
}

/// Warns of the other files in a folder of feedback, which may be from a report that was not public.
fn older_files(folder: &Path, written: &BTreeSet<PathBuf>) -> Option<String> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
    let older: BTreeSet<_> = files.filter(|path| !written.contains(path)).collect();
    let (count, first) = (plural(older.len(), "file"), older.first()?.display());
    Some(format!(
        "it also holds {count} from before, such as {first}; check them before you publish it"
    ))
}
