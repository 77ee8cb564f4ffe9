//! Describes one `[[task]]`, but for its entries.

use std::sync::Arc;

use super::cases::{self, add_cases};
use super::event::read_presentation;
use super::keys;
use super::node::Node;
use super::values::{assignments_of, rule_names, setting_names};
use crate::contest::package::{Package, Use, sets_time};
use crate::contest::patterns::expand;
use crate::contest::{Assignment, Description, Purpose, RuleGrid, TaskDescription};
use crate::game::{Games, InputError, Judge, Rule, Scope, external};
use crate::judge::PROGRAM_RULES;
use crate::process::is_executable;
use crate::program::{Included, PackagedFile, is_leftover, list_files};
use crate::text::{quote, read_file};

/// `limits` are those of the whole contest, which gets the task's notices and its other inputs.
pub(super) fn describe_task(
    node: Node<'_>,
    games: &Games,
    limits: &[Assignment],
    contest: &mut Description,
) -> Result<TaskDescription, InputError> {
    let game = match (node.get("game"), node.get("package")) {
        (Some(named), Some(_)) if named.string()? != external::NAME => {
            return Err(named.error("a package has its own judge, so leave game out"));
        }
        (Some(named), _) => games.get(named.string()?).map_err(|error| named.error(error))?,
        (None, Some(package)) => games.get(external::NAME).map_err(|error| package.error(error))?,
        (None, None) => {
            let rules = games.iter().flat_map(|game| game.rules()).map(|rule| rule.name);
            node.allow_only(keys::of_task().chain(setting_names()).chain(rules))?;
            return Err(node.error("this task names no game"));
        }
    };
    let scopes = [Scope::Generate, Scope::Suite, Scope::Case, Scope::Play];
    let own = assignments_of(node, keys::of_task(), &rule_names(&*game, &scopes))?;
    let mut task = match node.get("package") {
        Some(package) => of_package(package, node, (limits, own), games, contest)?,
        None => {
            // A rule among the contest's limits is for the tasks whose game has it.
            let shared =
                limits.iter().filter(|one| !one.is_rule() || Rule::find(&*game, &one.name).is_ok());
            let written = shared.cloned().chain(own).collect();
            TaskDescription { written, ..TaskDescription::new(game, Purpose::Contest) }
        }
    };
    let is_weight = |weight: &f64| (0.0..=1e6).contains(weight);
    let weight =
        node.read("weight", |weight| weight.parse("a number from 0 to 1000000", is_weight))?;
    task.name = node.read("name", Node::label)?.unwrap_or(task.name);
    task.place = node.place();
    task.weight = weight.unwrap_or(task.weight);
    task.included = node.read("include", |list| included(list, contest))?.or(task.included);
    task.presentation = read_presentation(node, task.package.as_deref(), contest.event.is_some())?;
    add_cases(&mut task, node)?;
    Ok(task)
}

/// The task's `own` keys outrank the package, and what the package states outranks the `shared` limits.
fn of_package(
    named: Node<'_>,
    node: Node<'_>,
    (shared, own): (&[Assignment], Vec<Assignment>),
    games: &Games,
    contest: &mut Description,
) -> Result<TaskDescription, InputError> {
    let path = named.place().folder().join(named.string()?);
    let package =
        Package::open(&path, &[shared, &own].concat()).map_err(|error| named.error(error))?;
    let shared = shared.iter().filter(|one| !one.is_rule() && !package.states(&one.name));
    let written = Vec::from_iter(shared.cloned().chain(own));
    let has_other_cases = cases::KEYS.iter().any(|key| node.get(key).is_some());
    let used = Use::AsTask { has_other_cases, sets_time: sets_time(&written) };
    let task = package.describe(used, games, contest).map_err(|error| named.error(error))?;
    contest.inputs.push(path);
    let mut task = TaskDescription { written, package: Some(package.root), ..task };
    let rules = task.first_rules()?;
    if PROGRAM_RULES.iter().any(|rule| rules.text(rule).is_some()) {
        task.judge = None;
    } else if let Some(found) = &mut task.judge {
        found.kind = Judge::of(&rules, found.programs[0].is_some()).with_terms(found.kind.terms());
    }
    // A package gives each case the arguments for its own validator.
    if task.judge.is_none() || task.assignment("judge-args").is_some() {
        task.files.iter_mut().for_each(|file| file.rules = RuleGrid::default());
    }
    Ok(task)
}

/// A file is laid at the top of an entry, and so is all that a folder holds.
fn included(list: &Node<'_>, contest: &mut Description) -> Result<Arc<Included>, InputError> {
    let mut files = Vec::<PackagedFile>::new();
    for item in list.items() {
        let found =
            expand(item.string()?, item.place().folder()).map_err(|error| item.error(error))?;
        let known = files.len();
        for path in found.into_iter().map(|found| found.path) {
            let unreadable =
                |error| item.error(InputError::unreadable(error).in_file(path.display()));
            let (root, names) = match (path.parent(), path.file_name()) {
                (Some(folder), Some(name)) if !path.is_dir() => (folder, vec![name.into()]),
                _ => (
                    &*path,
                    list_files(&path, &|name| is_leftover(&path.join(name))).map_err(unreadable)?,
                ),
            };
            for name in names {
                let file = root.join(&name);
                if files.iter().any(|other| other.name == name) {
                    return Err(
                        item.error(format!("two included files are named {}", name.display()))
                    );
                }
                let text = read_file(&file).map_err(|error| item.error(error))?;
                files.push(PackagedFile { name, text, is_executable: is_executable(&file) });
            }
            contest.inputs.push(path);
        }
        if files.len() == known {
            return Err(item.error(format!("{} matches no file", quote(item.string()?))));
        }
    }
    Ok(Arc::new(Included { common: files, ..Included::default() }))
}
