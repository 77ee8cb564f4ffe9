//! Reads `referee.toml`.

mod class;
mod entries;
mod keys;
mod kit;
mod names;
mod node;
mod schema;
mod task;
mod values;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

pub(crate) use self::keys::is_own_key;
pub(crate) use self::kit::Kit;
use self::node::{Node, parse};
pub(crate) use self::schema::schema_text;
use self::task::TaskReader;
use self::values::{CONTEST_WIDE, encoding, languages, rule_names, setting_names, settings};
use super::patterns::entrant_folders;
use super::{Contest, Task};
use crate::game::{Games, InputError, Scope, Seed, Style};
use crate::process::Helper;
use crate::program::{Languages, Settings};
use crate::text::{Encoding, quote, read_file, tidy, visible};
const LARGEST_FILE: usize = 4 << 20;

/// What the command line adds to a contest.
pub(crate) struct Overrides<'a> {
    /// Sets the limits that were typed, which outrank the file's.
    pub apply: &'a dyn Fn(&mut Settings) -> Result<(), InputError>,
    /// Folders of transcripts, which no program may read.
    pub hidden: &'a [PathBuf],
}

fn with_root<T>(
    path: &Path,
    read: impl FnOnce(Node<'_>) -> Result<T, InputError>,
) -> Result<T, InputError> {
    let all = || {
        let bytes = read_file(path)?;
        if bytes.len() > LARGEST_FILE {
            return Err(InputError::new(format!(
                "a contest file is at most {} MiB",
                LARGEST_FILE >> 20
            )));
        }
        let text = tidy(&bytes)?;
        read(Node::root(&text, &parse(&text)?))
    };
    all().map_err(|error| error.in_file(path.display()))
}

/// Only the languages and the encoding of a contest file. The languages reach past the sandbox only
/// if the file `is_trusted`.
pub(crate) fn read_languages(
    path: &Path,
    is_trusted: bool,
) -> Result<(Languages, Encoding), InputError> {
    with_root(path, |root| {
        Ok((languages(root, path.parent().unwrap_or(Path::new("")), is_trusted)?, encoding(root)?))
    })
}

pub(crate) fn read_contest(
    path: &Path,
    games: &Games,
    helper: Helper,
    overrides: &Overrides<'_>,
) -> Result<Contest, InputError> {
    let base = path.parent().unwrap_or(Path::new(""));
    with_root(path, |root| {
        root.allow_only(keys::names(keys::CONTEST))?;
        let limits = root.get("limits");
        if let Some(limits) = limits {
            let rules = games.iter().flat_map(|game| rule_names(&**game, &[Scope::Play]));
            limits.allow_only(setting_names().chain(rules))?;
        }
        let limits = limits.map(|limits| limits.table()).transpose()?.unwrap_or_default();
        let building =
            Vec::from_iter(limits.iter().copied().filter(|one| CONTEST_WIDE.contains(&one.key)));
        let mut builder = settings(Style::Puzzle, &building, base, overrides)?.builder(helper);
        (builder.languages, builder.encoding) = (languages(root, base, true)?, encoding(root)?);
        builder.hide(overrides.hidden.iter().cloned().chain([path.to_owned()]));
        let nodes = root.get("task").map(|tasks| tasks.items()).unwrap_or_default();
        let readers =
            nodes.iter().map(|&node| TaskReader::new(node, games, base, &limits, overrides));
        let mut readers = readers.collect::<Result<Vec<_>, _>>()?;
        if readers.is_empty() {
            return Err(InputError::new("there is no [[task]]"));
        }
        let name = root.read("name", Node::label)?.unwrap_or_else(|| "Contest".to_owned());
        let mut notices = Vec::new();
        let roster = class::read_work(root, base, &mut readers, &mut builder, &mut notices)?;
        let mut contest = Contest::read(name, &readers, builder)?;
        let mut names = HashSet::new();
        if let Some((node, task)) =
            nodes.iter().zip(&contest.tasks).find(|(_, task)| !names.insert(&task.name))
        {
            let cause = format!("two tasks are named {}", quote(&task.name));
            return Err(node.get("name").unwrap_or(*node).error(cause));
        }
        let idle = idle_folders(root, base, &contest.tasks);
        let folders = Vec::from_iter(idle.keys().map(visible)).join(", ");
        notices.extend((!idle.is_empty()).then(|| format!("no entry was found in {folders}")));
        notices.extend(readers.iter().flat_map(|reader| reader.notices.take()));
        notices.extend(contest.tasks.iter().filter_map(Task::awaited_entries));
        contest.notices.extend(notices);
        class::enrol(&mut contest, roster, &readers)?;
        contest.class.empty_handed = Vec::from_iter(BTreeSet::from_iter(idle.into_values()));
        let seed = root.read("seed", Node::label)?.map(Seed::new);
        Ok(Contest { seed, ..contest })
    })
}

/// The folders of entrants who have no entry, perhaps for a mistyped file name, with their names.
fn idle_folders(root: Node<'_>, base: &Path, tasks: &[Task]) -> BTreeMap<String, String> {
    let entries = tasks.iter().flat_map(|task| &task.entries);
    let entered: HashSet<&String> = entries.map(|entry| &entry.source().name).collect();
    let nodes = root.get("task").map(|tasks| tasks.items()).unwrap_or_default();
    let patterns = nodes
        .into_iter()
        .filter_map(|task| task.get("entries"))
        .flat_map(|entries| entries.items());
    let folders = patterns
        .filter_map(|pattern| pattern.string().ok())
        .flat_map(|pattern| entrant_folders(pattern, base));
    let named = folders.filter_map(|folder| Some((folder.name, folder.captured?)));
    named.filter(|(_, entrant)| !entered.contains(entrant)).collect()
}
