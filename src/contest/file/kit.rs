//! A contest for entrants to check themselves with: the same rules and limits, and nothing secret.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::node::Node;
use super::task::TaskReader;
use super::{Overrides, with_root};
use crate::contest::patterns::expand;
use crate::contest::{CONTEST_FILE, CaseFile, RUNS_FOLDER, ReadTask, TRANSCRIPTS_FOLDER};
use crate::game::{Game, Games, InputError};
use crate::program::{is_leftover, list_files};
use crate::text::{file_name, parse_toml, quote, read_file, tidy, visible};

/// The keys that name a program of the organiser's, which the kit gets a copy of.
const PROGRAMS: [&str; 3] = ["judge", "checker", "generator"];
/// Their values may be secrets, and mean nothing on another machine.
const GRANTS: [&str; 2] = ["env", "allow-read"];
const PLACEHOLDER: &str = "# Put your own work in place of this file.\n";

/// The files of a kit, by their relative paths.
#[derive(Default)]
pub(crate) struct Kit {
    pub files: BTreeMap<PathBuf, KitFile>,
    /// What was left out, that the organiser may have expected.
    pub notices: BTreeSet<String>,
}

pub(crate) enum KitFile {
    Text(String),
    CopyOf(PathBuf),
}

/// What must not reach a kit, under its own name or as a copy.
#[derive(Default)]
struct Secrets {
    /// Canonical.
    paths: Vec<PathBuf>,
    hashes: HashSet<blake3::Hash>,
}

impl Kit {
    /// It reads no entry, since a kit is made before there are any.
    pub(crate) fn of(contest: &Path, games: &Games) -> Result<Self, InputError> {
        let base = contest.parent().unwrap_or(Path::new(""));
        let overrides = Overrides { apply: &|_| Ok(()), hidden: &[] };
        with_root(contest, |root| {
            root.allow_only(super::keys::names(super::keys::CONTEST))?;
            let mut tasks = Vec::new();
            for node in root.get("task").iter().flat_map(Node::items) {
                let reader = TaskReader::new(node, games, base, &[], &overrides)?;
                tasks.push((reader.node, reader.case_files()?, reader.game));
            }
            let cases = tasks.iter().flat_map(|task| &task.1);
            let secrets = Secrets::of(contest, root, cases);
            let mut table: Table = parse_toml(&tidy(&read_file(contest)?)?)?;
            let written = match table.remove("task") {
                Some(Value::Array(tasks)) => tasks,
                other => Vec::from_iter(other),
            };
            table.retain(|key, _| !["seed", "roster"].contains(&key));
            let (mut kit, mut kept) = (Self::default(), Vec::new());
            for (number, (task, (node, files, game))) in written.into_iter().zip(tasks).enumerate()
            {
                let Value::Table(mut task) = task else { continue };
                let name = node.read("name", Node::label)?.unwrap_or_else(|| game.name().into());
                // Names that differ only in odd characters must not share a folder.
                let plain = file_name(&name);
                let folder = if plain == name { plain } else { format!("{plain}-{}", number + 1) };
                if !kit.add_cases(&mut task, &files, &*game, &folder) {
                    kit.notices.insert(format!(
                        "{} has no sample-files, so it is left out",
                        visible(name)
                    ));
                    continue;
                }
                kit.add_programs(&mut task, base, &secrets, &folder)
                    .map_err(|error| node.error(error))?;
                kit.add_starter(&mut task, &*game, &folder);
                kept.push(Value::Table(task));
            }
            if kept.is_empty() {
                return Err(InputError::new(
                    "no task has a case that entrants may see; set sample-files",
                ));
            }
            table.insert("task".into(), kept.into());
            kit.drop_grants(&mut table);
            kit.files.insert(CONTEST_FILE.into(), KitFile::Text(table.to_string()));
            Ok(kit)
        })
    }

    /// Leaves a task its samples, and the cases that a new seed makes. Returns whether it has any.
    fn add_cases(
        &mut self,
        task: &mut Table,
        files: &[CaseFile],
        game: &dyn Game,
        folder: &str,
    ) -> bool {
        let mut samples = Vec::new();
        for (number, file) in files.iter().filter(|file| file.is_sample).enumerate() {
            let place = |folder: &str, path: &Path| {
                Path::new("samples").join(folder).join(path.file_name().unwrap_or_default())
            };
            let is_taken = file.paths().any(|path| self.files.contains_key(&place(folder, &path)));
            let folder =
                if is_taken { format!("{folder}/more-{}", number + 1) } else { folder.into() };
            samples.push(place(&folder, &file.path).to_string_lossy().into_owned());
            self.files
                .extend(file.paths().map(|path| (place(&folder, &path), KitFile::CopyOf(path))));
        }
        let had_seeds = task.contains_key("seeds");
        let asks_for_cases = task.get("cases").is_some_and(|count| count.as_integer() != Some(0));
        let makes_cases = game.name() != crate::game::external::NAME
            || had_seeds
            || asks_for_cases
            || task.contains_key("generator");
        task.retain(|key, _| !["case-files", "sample-files", "seeds"].contains(&key));
        if makes_cases && !asks_for_cases && (had_seeds || samples.is_empty()) {
            task.insert("cases".into(), 20.into());
        }
        let has_cases = makes_cases || !samples.is_empty();
        task.extend((!samples.is_empty()).then(|| ("sample-files".to_owned(), samples.into())));
        has_cases
    }

    /// Copies the task's judges and its generator, and points the task at the copies.
    fn add_programs(
        &mut self,
        table: &mut Table,
        base: &Path,
        secrets: &Secrets,
        folder: &str,
    ) -> Result<(), InputError> {
        for (key, value) in table {
            match value {
                Value::Table(inner) if ["rules", "limits"].contains(&key.as_str()) => {
                    self.add_programs(inner, base, secrets, folder)?;
                }
                Value::String(spelling) if PROGRAMS.contains(&key.as_str()) => {
                    let into = Path::new("judges").join(folder).join(key);
                    let mut copy = |word: &str| self.copy_named(word, base, secrets, &into);
                    *spelling = match shell_words::split(spelling) {
                        Ok(words) if !base.join(&*spelling).exists() => {
                            let words = words.iter().map(|word| copy(word));
                            shell_words::join(words.collect::<Result<Vec<_>, _>>()?)
                        }
                        _ => copy(spelling)?,
                    };
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Copies what a word names, alone or after `--option=`, and returns the word for the copy.
    fn copy_named(
        &mut self,
        word: &str,
        base: &Path,
        secrets: &Secrets,
        into: &Path,
    ) -> Result<String, InputError> {
        let start = word.find('=').filter(|_| word.starts_with('-')).map_or(0, |at| at + 1);
        let (option, named) = word.split_at(start);
        let is_installed =
            named.starts_with("/dev/") || named.starts_with('/') && named.contains("/bin/");
        let real =
            base.join(named).canonicalize().ok().filter(|_| !named.is_empty() && !is_installed);
        let Some(real) = real else { return Ok(word.to_owned()) };
        if secrets.holds(&real) {
            let cause =
                format!("{} is a hidden case or an entry, so no kit can hold it", quote(named));
            return Err(InputError::new(cause));
        }
        let name = Path::new(real.file_name().unwrap_or_default());
        let mut places = (1..).map(|number| match number {
            1 => into.join(name),
            _ => into.join(number.to_string()).join(name),
        });
        let is_free = |place: &PathBuf| self.files.keys().all(|known| !known.starts_with(place));
        let place = places.find(is_free).unwrap_or_default();
        if real.is_file() {
            self.files.insert(place.clone(), KitFile::CopyOf(real));
        } else {
            for file in list_files(&real, &is_leftover).map_err(InputError::unreadable)? {
                let path = real.join(&file);
                if path.is_symlink() || secrets.holds(&path) {
                    self.notices.insert(visible(format!("left links and secrets out of {named}")));
                } else {
                    self.files.insert(place.join(file), KitFile::CopyOf(path));
                }
            }
        }
        Ok(format!("{option}{}", place.display()))
    }

    /// Replaces the task's entries by a folder for the entrant's own.
    fn add_starter(&mut self, task: &mut Table, game: &dyn Game, folder: &str) {
        task.retain(|key, _| !["entry", "submissions"].contains(&key));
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

    fn drop_grants(&mut self, table: &mut Table) {
        for key in GRANTS.into_iter().filter(|key| table.remove(*key).is_some()) {
            self.notices.insert(format!("left out each {key}; add what entrants need and may see"));
        }
        for (_, value) in table {
            let items = match value {
                Value::Array(items) => &mut items[..],
                one => std::slice::from_mut(one),
            };
            items
                .iter_mut()
                .filter_map(Value::as_table_mut)
                .for_each(|inner| self.drop_grants(inner));
        }
    }
}

impl Secrets {
    fn of<'a>(contest: &Path, root: Node<'_>, cases: impl Iterator<Item = &'a CaseFile>) -> Self {
        let base = contest.parent().unwrap_or(Path::new(""));
        let (samples, hidden): (Vec<_>, Vec<_>) = cases.partition(|file| file.is_sample);
        let mut paths = Vec::from_iter(hidden.into_iter().flat_map(CaseFile::paths));
        paths.extend([contest.to_owned(), base.join(RUNS_FOLDER), base.join(TRANSCRIPTS_FOLDER)]);
        let mut named = Vec::from_iter(root.get("roster"));
        for task in root.get("task").iter().flat_map(Node::items) {
            let own = task.get("entry").and_then(|own| own.table().ok()).unwrap_or_default();
            named.extend(["entries", "submissions"].into_iter().filter_map(|key| task.get(key)));
            named.extend(own.iter().filter_map(|entry| entry.get("program")));
        }
        for text in named.iter().flat_map(|node| node.words().unwrap_or_default()) {
            // It is a path, a glob, or a command line with paths in it.
            for pattern in shell_words::split(&text).unwrap_or_default().iter().chain([&text]) {
                paths.extend(
                    expand(pattern, base).unwrap_or_default().into_iter().map(|one| one.path),
                );
            }
        }
        let paths: Vec<PathBuf> =
            paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let mut hashes: HashSet<_> = paths.iter().filter_map(|path| hash(path)).collect();
        for shown in samples.into_iter().flat_map(CaseFile::paths).filter_map(|path| hash(&path)) {
            hashes.remove(&shown);
        }
        Self { paths, hashes }
    }

    fn holds(&self, real: &Path) -> bool {
        self.paths.iter().any(|secret| real.starts_with(secret))
            || hash(real).is_some_and(|hash| self.hashes.contains(&hash))
    }
}

/// Of a file that holds anything.
fn hash(path: &Path) -> Option<blake3::Hash> {
    path.metadata().ok().filter(|found| found.is_file() && found.len() > 0)?;
    Some(blake3::Hasher::new().update_reader(std::fs::File::open(path).ok()?).ok()?.finalize())
}
