//! Describes one `[[task]]`, but for its entries.

use std::collections::HashSet;

use super::keys;
use super::node::Node;
use super::values::{assignments_of, rule_names, setting_names};
use crate::contest::{Assignment, CaseFile, Purpose, TaskDescription};
use crate::game::{Game, Games, InputError, Rule, Scope, has_own_rules};

/// `limits` are those of the whole contest.
pub(super) fn describe_task(
    node: Node<'_>,
    games: &Games,
    limits: &[Assignment],
) -> Result<TaskDescription, InputError> {
    let Some(named) = node.get("game") else {
        let rules = games.iter().flat_map(|game| game.rules()).map(|rule| rule.name);
        node.allow_only(keys::of_task().chain(setting_names()).chain(rules))?;
        return Err(node.error("this task names no game"));
    };
    let game = games.get(named.string()?).map_err(|error| named.error(error))?;
    let scopes = [Scope::Generate, Scope::Suite, Scope::Case, Scope::Play];
    let own = assignments_of(node, keys::of_task(), &rule_names(&*game, &scopes))?;
    // A rule among the contest's limits is for the tasks whose game has it.
    let shared =
        limits.iter().filter(|one| !one.is_rule() || Rule::find(&*game, &one.name).is_ok());
    let is_weight = |weight: &f64| (0.0..=1e6).contains(weight);
    let weight =
        node.read("weight", |weight| weight.parse("a number from 0 to 1000000", is_weight))?;
    let task = TaskDescription::new(game.clone(), Purpose::Contest);
    Ok(TaskDescription {
        name: node.read("name", Node::label)?.unwrap_or(task.name),
        place: node.place(),
        written: shared.cloned().chain(own).collect(),
        files: case_files(node, &*game)?,
        weight: weight.unwrap_or(task.weight),
        ..task
    })
}

/// Samples come first, so that an entry's first failure is one that its author may see.
fn case_files(task: Node<'_>, game: &dyn Game) -> Result<Vec<CaseFile>, InputError> {
    let (mut files, mut seen) = (Vec::<CaseFile>::new(), HashSet::new());
    for (key, is_sample) in [("sample-files", true), ("case-files", false)] {
        for item in task.get(key).iter().flat_map(Node::items) {
            let found = CaseFile::find(item.string()?, item.place().folder());
            let found = found.map_err(|error| item.error(error))?;
            let new = found.into_iter().filter(|file| seen.insert(file.path.clone()));
            files.extend(new.map(|file| CaseFile { is_sample, ..file }));
        }
    }
    if !has_own_rules(game) {
        CaseFile::drop_answers(&mut files);
    }
    Ok(files)
}
