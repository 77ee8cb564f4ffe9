//! Writes each entrant's own feedback, into a folder or into a zip.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::feedback::rounded;
use super::gradebook::adopt_kept_marks;
use super::sources::file_stems;
use super::{Format, Report, save};
use crate::Error;
use crate::contest::{Naming, Roster, UNNAMED};
use crate::game::{Games, InputError};
use crate::run::Run;
use crate::score::Mark;
use crate::score::class::unlisted_group;
use crate::text::{plural, visible};

pub(super) struct PerEntry<'a> {
    pub run: &'a Run,
    /// The entrants' names before any got an alias. A file goes to its entrant, and so has the real name.
    pub real_names: &'a BTreeSet<String>,
    pub format: Format,
    pub games: &'a Games,
    pub notify: &'a dyn Fn(String),
}

impl PerEntry<'_> {
    /// `path` is a zip if its name ends so, and otherwise a folder. `overwrites` is as for a gradebook.
    pub(super) fn write(
        &self,
        mut report: Report<'_>,
        path: &Path,
        overwrites: bool,
    ) -> Result<(), Error> {
        let sees_hidden = report.audience.sees_hidden();
        adopt_kept_marks(self.run, &mut report, overwrites)?.into_iter().for_each(self.notify);
        for task in report.shown_tasks() {
            if let Some(group) = unlisted_group(&self.run.plan, &self.run.plan.tasks[task.index]) {
                (self.notify)(format!(
                    "{}: people without work get no feedback, since they may be in a group such as {}; \
                     add a Group column to the roster, then grade again",
                    visible(&task.name),
                    visible(group)
                ));
            }
        }
        for cause in report.shown_tasks().filter_map(|task| task.out_of.clone()?.err()) {
            (self.notify)(format!("the feedback has no marks, because {cause}"));
        }
        let is_zip =
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip")) && !path.is_dir();
        let (count, older) = match is_zip {
            true => (self.write_zip(report, path)?, None),
            false => {
                let written = self.write_folder(report, path)?;
                (written.len(), older_files(path, &written).filter(|_| !sees_hidden))
            }
        };
        let caution = if sees_hidden { "; they can quote hidden cases" } else { "" };
        (self.notify)(format!("wrote {} into {}{caution}", plural(count, "file"), path.display()));
        older.into_iter().for_each(self.notify);
        Ok(())
    }

    /// Each entrant's report, with the name of its file.
    fn named<'r>(&self, report: Report<'r>) -> impl Iterator<Item = (String, Report<'r>)> {
        let real = HashMap::<_, _>::from_iter(
            self.real_names.iter().map(|name| (self.run.published_name(name), &**name)),
        );
        let mut authors =
            self.run.plan.tasks.iter().flat_map(|task| &task.entries).flat_map(|one| &one.author);
        let is_from_canvas = authors.any(|author| author.naming == Naming::Canvas);
        let shown = report.overall.iter().map(|entrant| &entrant.name).chain(&report.empty_handed);
        let shown = BTreeMap::from_iter(
            shown.map(|name| (real.get(&**name).copied().unwrap_or(name), name)),
        );
        let mut labels = BTreeMap::new();
        for (&name, &published) in &shown {
            let is_absent = is_from_canvas && !self.real_names.contains(name);
            let respelled = is_absent.then(|| canvas_spelling(name));
            let is_free =
                |label: &String| !shown.contains_key(&**label) && !labels.contains_key(label);
            let label = respelled.filter(is_free).unwrap_or_else(|| name.to_owned());
            labels.insert(label, published);
        }
        let files = file_stems(labels.keys().map(String::as_str)).into_iter();
        let extension = self.format.extension();
        let files =
            files.map(|(label, stem)| (labels[label].clone(), format!("{stem}.{extension}")));
        let mut files = HashMap::<_, _>::from_iter(files);
        report.per_entrant().filter_map(move |mut own| {
            if own.name == UNNAMED {
                let tasks = Vec::from_iter(own.shown_tasks().map(|task| &*task.name)).join(", ");
                own.name = if tasks.is_empty() {
                    "Feedback".to_owned()
                } else {
                    format!("Feedback on {tasks}")
                };
            }
            Some((files.remove(&own.filter.entries[0])?, own))
        })
    }

    /// An entrant's file, and in a group one more for each member whose mark is not the group's.
    fn with_members<'r>(&self, file: String, own: Report<'r>) -> Vec<(String, Report<'r>)> {
        let told = |mark: &Mark| (mark.earned.map(rounded), mark.kept.clone());
        let apart = own.shown_tasks().flat_map(|task| &task.entries).flat_map(|row| {
            let shared = row.mark.as_ref().map(told);
            row.members.iter().filter(move |(_, mark)| Some(told(mark)) != shared)
        });
        let apart = BTreeSet::from_iter(apart.map(|(person, _)| *person));
        let roster = self.run.plan.class.roster.iter().filter(|_| !apart.is_empty());
        let mut files = Vec::new();
        for person in roster.flat_map(Roster::people).filter(|person| apart.contains(&person.row)) {
            // The row tells namesakes apart.
            let label = format!("{} {}", person.name, person.row + 1);
            let stem = String::from_iter(file_stems([&*label].into_iter()).into_values());
            let (group, extension) = file.rsplit_once('.').unwrap_or_default();
            let name = format!("{group}+{stem}.{extension}");
            (self.notify)(format!(
                "{} has another mark than the group, so hand out {} in place of {}",
                visible(&person.name),
                visible(&name),
                visible(&file)
            ));
            files.push((name, own.for_member(person.row)));
        }
        files.push((file, own));
        files
    }

    fn write_folder(&self, report: Report<'_>, folder: &Path) -> Result<BTreeSet<PathBuf>, Error> {
        let mut written = BTreeSet::new();
        for (name, own) in self.named(report).flat_map(|(name, own)| self.with_members(name, own)) {
            let path = folder.join(name);
            // The check costs more than a small file does, and a new file replaces nothing.
            if path.exists() {
                self.run.refuse_own_file(&path)?;
            }
            save(&path, |file| self.format.write_plain(file, &own, self.games))?;
            written.insert(path);
        }
        Ok(written)
    }

    /// Returns how many files the zip holds.
    fn write_zip(&self, report: Report<'_>, path: &Path) -> Result<usize, Error> {
        self.run.refuse_own_file(path)?;
        let prefixes = self.moodle_prefixes(&report)?;
        let (mut zip, mut count) = (ZipWriter::new(Cursor::new(Vec::new())), 0);
        let mut add = |name: String, report: &Report<'_>| {
            zip.start_file(name, SimpleFileOptions::default())?;
            count += 1;
            self.format.write_plain(&mut zip, report, self.games)
        };
        let mut copies: HashMap<usize, usize> = HashMap::new();
        for (name, own) in self.named(report) {
            let Some(prefixes) = &prefixes else {
                self.with_members(name, own)
                    .iter()
                    .try_for_each(|(name, own)| add(name.clone(), own))?;
                continue;
            };
            let people = Vec::from_iter(
                own.recipients().into_iter().filter(|row| prefixes.contains_key(row)),
            );
            if people.is_empty() {
                let name = visible(name);
                (self.notify)(format!(
                    "left out {name}, since its reader's number in Moodle is not known"
                ));
            }
            for person in people {
                // Someone can be a group's member in one task, and work alone in another.
                let number =
                    match *copies.entry(person).and_modify(|count| *count += 1).or_insert(1) {
                        1 => String::new(),
                        number => format!("-{number}"),
                    };
                let name =
                    format!("{}feedback{number}.{}", prefixes[&person], self.format.extension());
                add(name, &own.for_member(person))?;
            }
        }
        let bytes = zip.finish().map_err(io::Error::from)?.into_inner();
        save(path, |file| file.write_all(&bytes))?;
        Ok(count)
    }

    /// For each row of the roster, the start of a file's name by which Moodle finds that person.
    /// `None` if the class is not Moodle's.
    fn moodle_prefixes(
        &self,
        report: &Report<'_>,
    ) -> Result<Option<HashMap<usize, String>>, InputError> {
        let authors =
            report.shown_tasks().flat_map(|task| &task.entries).flat_map(|row| &row.author);
        let exported = Vec::from_iter(authors.filter(|author| author.naming == Naming::Moodle));
        let roster = self.run.plan.class.roster.as_ref();
        let is_worksheet = roster.is_some_and(Roster::has_participants);
        if exported.is_empty() && !is_worksheet {
            return Ok(None);
        }
        let roster = roster.ok_or_else(|| InputError::new(
            "a zip for Moodle needs its grading worksheet as the roster, since an export's numbers may be \
             those of groups, and the feedback would then reach the wrong students",
        ))?;
        // Without the worksheet, only work that is named after a person tells that person's number.
        let mut numbers: HashMap<usize, BTreeSet<&String>> = HashMap::new();
        for author in exported.iter().filter(|author| !author.is_group) {
            author.rows.iter().for_each(|&row| numbers.entry(row).or_default().extend(&author.id));
        }
        let prefixes = roster.people().into_iter().filter_map(|person| {
            let exported =
                numbers.get(&person.row).filter(|all| all.len() == 1).and_then(BTreeSet::first);
            let number = if is_worksheet { person.id.as_ref() } else { exported.copied() }?;
            // Moodle takes the number after the first `_`, and passes over hidden files.
            let is_kept = |next: &char| next.is_alphanumeric() || [' ', '-'].contains(next);
            let name = String::from_iter(person.name.chars().filter(is_kept).take(40));
            let is_number = number.bytes().all(|digit| digit.is_ascii_digit());
            is_number.then(|| (person.row, format!("{name}_{number}_assignsubmission_file_")))
        });
        Ok(Some(prefixes.collect()))
    }
}

/// A roster's name as Canvas's export writes it, so `Hu, Ha` is `huha`. A namesake keeps the id after it.
fn canvas_spelling(name: &str) -> String {
    let (name, id) = name.split_at(name.rfind(" (").unwrap_or(name.len()));
    name.to_lowercase().replace(|next: char| !next.is_alphanumeric(), "") + id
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
