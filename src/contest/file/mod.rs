//! Reads `referee.toml`.

mod cases;
mod class;
mod entries;
mod event;
mod keys;
mod kit;
mod names;
mod node;
mod schema;
mod task;
mod values;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

pub(super) use self::keys::Form;
pub(crate) use self::keys::is_own_key;
pub(crate) use self::kit::Kit;
use self::node::{Node, parse};
pub(crate) use self::schema::schema_text;
use self::task::describe_task;
use self::values::{encoding, languages, rule_names, setting_names};
use super::assignment::FileText;
use super::class::Origin;
use super::patterns::entrant_folders;
use super::{Assignment, Description, TaskDescription};
use crate::game::{Games, InputError, Scope, Seed};
use crate::process::Helper;
use crate::program::Languages;
use crate::text::{Encoding, quote, read_file, tidy, visible};

const LARGEST_FILE: usize = 4 << 20;

fn with_root<T>(
    path: &Path,
    read: impl FnOnce(Node<'_>) -> Result<T, InputError>,
) -> Result<T, InputError> {
    let all = || {
        let bytes = read_file(path)?;
        if bytes.len() > LARGEST_FILE {
            let cause = format!("a contest file is at most {} MiB", LARGEST_FILE >> 20);
            return Err(InputError::new(cause));
        }
        let file = Arc::new(FileText { path: path.to_owned(), text: tidy(&bytes)?.into_owned() });
        read(Node::root(&file, &parse(&file.text)?))
    };
    all().map_err(|error| error.in_file(path.display()))
}

/// Only the languages and the encoding of a contest file. The languages reach past the sandbox only
/// if the file `is_trusted`.
pub(crate) fn read_languages(
    path: &Path,
    is_trusted: bool,
) -> Result<(Languages, Encoding), InputError> {
    with_root(path, |root| Ok((languages(root, is_trusted)?, encoding(root)?)))
}

pub(super) fn describe_file(
    path: &Path,
    games: &Games,
    helper: Helper,
) -> Result<Description, InputError> {
    let origin = Origin::of(path);
    with_root(path, |root| {
        let (mut description, nodes) = (without_entries(root, games, helper)?, task_nodes(root));
        description.add_contest_file(path);
        let submissions = class::read_work(root, &nodes, &mut description)?;
        let builder = description.bare_builder();
        for ((task, &node), submissions) in
            description.tasks.iter_mut().zip(&nodes).zip(submissions)
        {
            let notices = &mut description.notices;
            task.entries = entries::describe(node, &*task.game, submissions, &builder, notices)?;
        }
        let idle = idle_folders(&nodes, &description.tasks);
        let folders = Vec::from_iter(idle.keys().map(visible)).join(", ");
        description
            .notices
            .extend((!idle.is_empty()).then(|| format!("no entry was found in {folders}")));
        description.class.empty_handed = Vec::from_iter(BTreeSet::from_iter(idle.into_values()));
        class::enrol(&mut description, &nodes)?;
        description.class.origin = origin.filter(|_| !description.class.marking.is_empty());
        if let Some(origin) = &mut description.class.origin {
            class::patterns(&nodes).for_each(|pattern| origin.add(pattern));
        }
        Ok(description)
    })
}

/// What a contest is called if its file has no `name`.
pub(crate) const UNNAMED: &str = "Contest";

/// All that a contest file says before anyone has handed anything in.
fn without_entries(
    root: Node<'_>,
    games: &Games,
    helper: Helper,
) -> Result<Description, InputError> {
    root.allow_only(keys::names(keys::CONTEST))?;
    let name = root.read("name", Node::label)?;
    let mut description = Description {
        seed: root.read("seed", Node::label)?.map(Seed::new),
        languages: languages(root, true)?,
        encoding: encoding(root)?,
        event: root.read("event", event::read_event)?,
        ..Description::new(name.as_deref().unwrap_or(UNNAMED), helper)
    };
    let limits = root.read("limits", |limits| shared_limits(limits, games))?.unwrap_or_default();
    for node in task_nodes(root) {
        let task = describe_task(node, games, &limits, &mut description)?;
        if description.tasks.iter().any(|other| other.name == task.name) {
            let cause = format!("two tasks are named {}", quote(&task.name));
            return Err(node.get("name").unwrap_or(node).error(cause));
        }
        description.tasks.push(task);
    }
    match description.tasks.is_empty() {
        true => Err(InputError::new("there is no [[task]]")),
        false => Ok(description),
    }
}

fn task_nodes(root: Node<'_>) -> Vec<Node<'_>> {
    root.get("task").map(|tasks| tasks.items()).unwrap_or_default()
}

fn shared_limits(limits: &Node<'_>, games: &Games) -> Result<Vec<Assignment>, InputError> {
    let rules = games.iter().flat_map(|game| rule_names(&**game, &[Scope::Play]));
    limits.allow_only(setting_names().chain(rules))?;
    limits.table()?.iter().map(Node::assignment).collect()
}

/// The folders of entrants who have no entry, perhaps for a mistyped file name, with their names.
fn idle_folders(nodes: &[Node<'_>], tasks: &[TaskDescription]) -> BTreeMap<String, String> {
    let entries = tasks.iter().flat_map(|task| &task.entries);
    let entered: HashSet<&String> = entries.map(|entry| &entry.name).collect();
    let patterns = nodes.iter().filter_map(|task| task.get("entries")).flat_map(|all| all.items());
    let folders = patterns
        .flat_map(|one| entrant_folders(one.string().unwrap_or_default(), one.place().folder()));
    let named = folders.filter_map(|folder| Some((folder.name, folder.captured?)));
    named.filter(|(_, entrant)| !entered.contains(entrant)).collect()
}
