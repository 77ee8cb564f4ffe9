//! What a teacher wants to know beside the scores: who is missing, and who handed in the same.

use std::collections::{BTreeMap, HashSet};

use crate::contest::{Person, Roster};
use crate::run::Plan;
use crate::run::plan::TaskPlan;

/// The people of the roster who have no entry in a task. Namesakes are told apart by their ids.
pub(crate) fn missing(plan: &Plan, task: &TaskPlan) -> Vec<Person> {
    if unlisted_group(plan, task).is_some() {
        return Vec::new();
    }
    let authors = task.entries.iter().filter_map(|entry| entry.author.as_ref());
    let present: HashSet<&usize> = authors.flat_map(|author| &author.rows).collect();
    let mut people = plan.class.roster.as_ref().map(Roster::distinct_people).unwrap_or_default();
    people.retain(|person| !present.contains(&person.row));
    people
}

/// A group that handed in work, if the roster does not list groups' members. Canvas's export names
/// only one member of each group, so nobody else can then be said to have handed in nothing.
pub(crate) fn unlisted_group<'a>(plan: &Plan, task: &'a TaskPlan) -> Option<&'a str> {
    plan.class.roster.as_ref().filter(|roster| roster.group_column().is_none())?;
    let mut entries = task.entries.iter();
    Some(&entries.find(|entry| entry.author.as_ref().is_some_and(|author| author.is_group))?.name)
}

/// For each entry, a note that names the others with the very same code, if there are any.
pub(crate) fn identical(task: &TaskPlan) -> Vec<Option<String>> {
    const NAMED: usize = 3;
    let mut alike: BTreeMap<&String, Vec<&str>> = BTreeMap::new();
    for entry in &task.entries {
        entry.code_hash.iter().for_each(|hash| alike.entry(hash).or_default().push(&entry.name));
    }
    let notes = task.entries.iter().map(|entry| {
        let all = alike.get(entry.code_hash.as_ref()?).filter(|all| all.len() > 1)?;
        let named: Vec<&str> =
            all.iter().copied().filter(|name| *name != entry.name).take(NAMED).collect();
        let more = match all.len().saturating_sub(1 + named.len()) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        Some(format!("identical to {}{more}", named.join(", ")))
    });
    notes.collect()
}
