//! Reads `roster`, and each task's `submissions` and `marks`.

use std::path::Path;

use super::node::Node;
use super::task::TaskReader;
use crate::contest::class::{name_entrants, names_in_roster, place_in_roster, read_submissions};
use crate::contest::{Author, Class, Contest, Roster};
use crate::game::InputError;
use crate::program::Builder;
use crate::text::visible;

/// Reads the roster, and gives each task its submissions. Both are closed to programs.
pub(super) fn read_work(
    root: Node<'_>,
    base: &Path,
    readers: &mut [TaskReader<'_>],
    builder: &mut Builder,
    notices: &mut Vec<String>,
) -> Result<Option<Roster>, InputError> {
    let roster = root.read("roster", |node| {
        let path = base.join(node.string()?);
        builder.hide([path.clone()]);
        Roster::read(&path, builder.encoding).map_err(|error| node.error(error))
    })?;
    let (mut work, is_person) = (Vec::new(), names_in_roster(roster.as_ref()));
    for reader in readers.iter() {
        let submissions = reader.node.read("submissions", |node| {
            let path = base.join(node.string()?);
            path.metadata().map_err(|error| {
                node.error(InputError::unreadable(error).in_file(path.display()))
            })?;
            let (submissions, found) =
                read_submissions(&path, &builder.languages, builder.encoding, &is_person)
                    .map_err(|error| node.error(error))?;
            notices.extend(found.iter().map(|notice| format!("{}: {notice}", path.display())));
            builder.hide([path]);
            Ok(submissions)
        })?;
        work.push(submissions.unwrap_or_default());
    }
    name_entrants(&mut work, roster.as_ref());
    readers.iter_mut().zip(work).for_each(|(reader, submissions)| reader.submissions = submissions);
    Ok(roster)
}

/// Gives the contest its roster and its tasks' marks, and finds each entry's author in the roster.
pub(super) fn enrol(
    contest: &mut Contest,
    roster: Option<Roster>,
    readers: &[TaskReader<'_>],
) -> Result<(), InputError> {
    let mut class = Class { roster, ..Class::default() };
    for (task, TaskReader { node, .. }) in contest.tasks.iter_mut().zip(readers) {
        let is_allowed = |marks: &f64| *marks > 0.0 && *marks <= 1e6;
        let marks =
            node.read("marks", |marks| marks.parse("a number above 0, up to 1000000", is_allowed))?;
        class.marks.extend(marks.map(|marks| (task.name.clone(), marks)));
        let Some(roster) = &class.roster else { continue };
        let entries = task.entries.iter_mut().filter(|entry| !entry.source().is_builtin());
        let mut authors = Vec::from_iter(entries.map(|entry| {
            let name = entry.source().name.clone();
            let unknown = || Author { name: name.clone(), ..Author::default() };
            let author = entry.author.get_or_insert_with(unknown);
            (name, author)
        }));
        let unmatched = place_in_roster(roster, &mut authors).into_iter();
        contest
            .notices
            .extend(unmatched.map(|notice| format!("{}: {notice}", visible(&task.name))));
    }
    contest.class = class;
    Ok(())
}
