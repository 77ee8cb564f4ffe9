//! A contest for entrants to check themselves with: the same rules and limits, and nothing secret.

mod cases;
mod host;
mod programs;
mod secrets;
mod supplied;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use self::cases::TaskCases;
use self::host::Host;
use self::programs::Copier;
use self::secrets::Secrets;
use super::{with_root, without_entries};
use crate::Error;
use crate::contest::{CONTEST_FILE, Contest};
use crate::game::{Games, InputError, has_own_rules};
use crate::process::{Helper, Interrupt};
use crate::text::{command_name, create, file_name, parse_toml, read_file, tidy, visible};

/// The keys that name a program of the organiser's, which the kit gets a copy of.
const PROGRAMS: [&str; 3] = ["judge", "checker", "generator"];
const MARKING_KEYS: [&str; 4] = ["marks", "column", "max-score", "late-penalty"];
const EVENT_KEYS: [&str; 2] = ["statement", "counts"];
const PLACEHOLDER: &str = "# Put your own work in place of this file.\n";

/// The files of a kit, by their relative paths.
#[derive(Default)]
pub(crate) struct Kit {
    pub files: BTreeMap<PathBuf, KitFile>,
    /// What was left out, and why.
    pub notices: BTreeSet<String>,
}

pub(crate) enum KitFile {
    Text(String),
    CopyOf(PathBuf),
    /// A file with its secrets written over.
    Masked {
        bytes: Vec<u8>,
        is_executable: bool,
    },
}

impl KitFile {
    /// Its bytes, and whether it is a program.
    pub(crate) fn contents(&self) -> std::io::Result<(Vec<u8>, bool)> {
        Ok(match self {
            Self::Text(text) => (text.clone().into(), false),
            Self::CopyOf(original) => {
                (std::fs::read(original)?, crate::process::is_executable(original))
            }
            Self::Masked { bytes, is_executable } => (bytes.clone(), *is_executable),
        })
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), Error> {
        match self {
            Self::Text(text) => create(path)?.write_all(text.as_bytes())?,
            Self::CopyOf(original) => crate::program::copy_file(original, path)?,
            Self::Masked { bytes, is_executable } => {
                create(path)?.write_all(bytes)?;
                is_executable.then(|| crate::process::make_executable(path)).transpose()?;
            }
        }
        Ok(())
    }
}

impl Kit {
    /// It needs no entry, since a kit is made before there are any. `measure` settles the time limits
    /// that packages leave open.
    pub(crate) fn of(
        contest: &Path,
        games: &Games,
        interrupt: &Interrupt,
        measure: impl FnOnce(Contest) -> Result<Contest, Error>,
    ) -> Result<Self, Error> {
        let contest = &if contest.is_dir() { contest.join(CONTEST_FILE) } else { contest.into() };
        let base = contest.parent().unwrap_or(Path::new(""));
        let helper = Helper::this_binary()?;
        let mut timed = with_root(contest, |root| without_entries(root, games, helper.clone()))?;
        timed.add_contest_file(contest);
        let has_timing = timed.tasks.iter().any(|task| task.timing.is_some());
        let timed = if has_timing { measure(timed.seal()?)?.tasks } else { Vec::new() };
        Ok(with_root(contest, |root| {
            let mut description = without_entries(root, games, helper)?;
            let mut tasks = Vec::new();
            for task in std::mem::take(&mut description.tasks) {
                let measured_time = timed
                    .iter()
                    .find(|own| own.name == task.name)
                    .and_then(|own| own.measured_time);
                tasks.push(TaskCases {
                    measured_time,
                    ..TaskCases::of(task, &description, interrupt)?
                });
            }
            interrupt.check().map_err(|error| InputError::new(error.to_string()))?;
            // Nothing is passed over in listing a judge's folder but what the kit says it left out.
            let builder = description.bare_builder();
            let secrets = Secrets::of(contest, root, tasks.iter(), &builder);
            let mut table: Table = parse_toml(&tidy(&read_file(contest)?)?)?;
            let host = Host::of(base, &table);
            let copier = Copier { base, secrets: &secrets, host: &host, builder: &builder };
            let mut kit = Self::default();
            kit.add_tasks(&mut table, &tasks, &copier)?;
            kit.drop_keys(&mut table, &["seed", "roster"], "it is secret");
            table.retain(|key, _| !["roster-columns", "event"].contains(&key));
            host.clean(&mut table, &mut kit.notices);
            kit.files.insert(CONTEST_FILE.into(), KitFile::Text(table.to_string()));
            kit.files.insert("README.md".into(), KitFile::Text(readme(command_name(), &tasks)));
            Ok(kit)
        })?)
    }

    /// Leaves the contest's table the tasks that entrants can try, and adds their files.
    fn add_tasks(
        &mut self,
        table: &mut Table,
        tasks: &[TaskCases],
        copier: &Copier<'_>,
    ) -> Result<(), InputError> {
        let written = match table.remove("task") {
            Some(Value::Array(tasks)) => tasks,
            other => Vec::from_iter(other),
        };
        // Each task gets its own copy of a judge that is named for all.
        let limits = table.get_mut("limits").and_then(Value::as_table_mut);
        let shared = limits.map(take_programs).unwrap_or_default();
        let mut kept = Vec::new();
        for (number, (task, cases)) in written.into_iter().zip(tasks).enumerate() {
            let Value::Table(mut task) = task else { continue };
            let (game, name) = (&*cases.game, &cases.task);
            // Names that differ only in odd characters must not share a folder.
            let plain = file_name(name);
            let folder = if plain == *name { plain } else { format!("{plain}-{}", number + 1) };
            let mut programs = if has_own_rules(game) { Table::new() } else { shared.clone() };
            programs.extend(take_programs(&mut task));
            for key in ["limits", "rules"] {
                let inner = task.get_mut(key).and_then(Value::as_table_mut);
                programs.extend(inner.map(take_programs).unwrap_or_default());
            }
            task.extend(programs);

            let mut own = Self::default();
            let mut add = || {
                copier.add_included(&mut own, &mut task, cases, &folder)?;
                Ok(own.add_cases(&mut task, cases, game, &folder)
                    && copier.add_package(&mut own, &mut task, cases, &folder)?
                    && copier.add_programs(&mut own, &mut task, name, &folder)?)
            };
            let is_kept = add().map_err(|error| cases.place.blame(error))?;
            if is_kept {
                // A mark from the samples alone would mislead.
                task.retain(|key, _| !MARKING_KEYS.contains(&key) && !EVENT_KEYS.contains(&key));
                own.add_starter(&mut task, cases, &folder);
                self.files.append(&mut own.files);
                kept.push(Value::Table(task));
            }
            self.notices.append(&mut own.notices);
        }
        if kept.is_empty() {
            let reasons = self.notices.iter().map(|notice| format!("\n  {notice}"));
            return Err(InputError::new(format!(
                "no task has a case that entrants may see; set sample-files{}",
                String::from_iter(reasons)
            )));
        }
        table.insert("task".into(), kept.into());
        Ok(())
    }

    fn note(&mut self, notice: String) {
        self.notices.insert(visible(notice));
    }

    fn drop_keys(&mut self, table: &mut Table, keys: &[&str], reason: &str) {
        for key in keys.iter().filter(|key| table.remove(**key).is_some()) {
            self.note(format!("left out {key}: {reason}"));
        }
    }

    /// Replaces the task's entries by a folder for the entrant's own.
    fn add_starter(&mut self, task: &mut Table, cases: &TaskCases, folder: &str) {
        let game = &*cases.game;
        self.drop_keys(
            task,
            &["entries", "entry", "submissions"],
            "entrants see only their own work",
        );
        if cases.included.is_some() && cases.seats == 1 {
            // Work that meets included files is often several files, which must be one entry.
            let place = format!("entries/{folder}");
            self.files
                .insert(format!("{place}/README.txt").into(), KitFile::Text(PLACEHOLDER.into()));
            task.insert("entries".into(), Vec::<Value>::new().into());
            let own = Table::from_iter([("program".to_owned(), place.into())]);
            task.insert("entry".into(), Table::from_iter([("mine".to_owned(), own.into())]).into());
            return;
        }
        let (extension, source) = game.starter().unwrap_or(("sh", PLACEHOLDER));
        let mut entries = vec![format!("entries/{folder}/*")];
        let mut names = vec!["starter"];
        let convention = task.get("convention").or_else(|| task.get("rules")?.get("convention"));
        if matches!(convention.and_then(Value::as_str), Some("seats" | "host")) {
            names.push("rival");
        } else if game.rules().iter().any(|rule| rule.name == "seats") {
            entries.extend(game.builtins().iter().map(|rival| format!("builtin:{}", rival.name)));
        }
        for name in names {
            let path = format!("entries/{folder}/{name}.{extension}");
            self.files.insert(path.into(), KitFile::Text(source.to_owned()));
        }
        task.insert("entries".into(), entries.into());
    }
}

/// Takes the keys that name programs out of a table.
fn take_programs(table: &mut Table) -> Table {
    let take = |key: &str| match table.remove(key)? {
        Value::Array(mut only) if only.len() == 1 => Some((key.to_owned(), only.pop()?)),
        value => Some((key.to_owned(), value)),
    };
    PROGRAMS.into_iter().filter_map(take).collect()
}

fn readme(command: &str, tasks: &[TaskCases]) -> String {
    let included = tasks.iter().filter_map(|cases| {
        let names =
            cases.included.as_ref()?.common.iter().map(|file| file.name.display().to_string());
        let names = Some(Vec::from_iter(names).join(", ")).filter(|names| !names.is_empty())?;
        Some(format!(
            "\nIn {}, these files are laid over yours, so name yours as they expect: {names}.\n",
            cases.task
        ))
    });
    format!(
        "# Check your work\n\n\
         Put your file, folder or archive into the task's folder under `entries/`, in place of the\n\
         starter. Then run this here:\n\n    {command} grade\n\n\
         The rules and limits are those of the real contest. Its cases are others, so passing these\n\
         does not prove that you will pass those.\n{}",
        String::from_iter(included)
    )
}
