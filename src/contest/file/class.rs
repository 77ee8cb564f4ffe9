//! Reads `roster`, and each task's `submissions` and `marks`.

use super::node::Node;
use crate::contest::class::{
    Submission, name_entrants, names_in_roster, place_in_roster, read_submissions,
};
use crate::contest::{Author, Description, Roster};
use crate::game::InputError;
use crate::text::visible;

/// Gives the description its roster, and returns each task's submissions.
pub(super) fn read_work(
    root: Node<'_>,
    tasks: &[Node<'_>],
    description: &mut Description,
) -> Result<Vec<Vec<Submission>>, InputError> {
    let Description { class, languages, encoding, inputs, notices, .. } = description;
    if let Some(node) = root.get("roster") {
        let path = node.place().folder().join(node.string()?);
        class.roster = Some(Roster::read(&path, *encoding).map_err(|error| node.error(error))?);
        inputs.push(path);
    }
    let (mut work, is_person) = (Vec::new(), names_in_roster(class.roster.as_ref()));
    for task in tasks {
        let submissions = task.read("submissions", |node| {
            let path = node.place().folder().join(node.string()?);
            path.metadata().map_err(|error| {
                node.error(InputError::unreadable(error).in_file(path.display()))
            })?;
            let (submissions, found) = read_submissions(&path, languages, *encoding, &is_person)
                .map_err(|error| node.error(error))?;
            notices.extend(found.iter().map(|notice| format!("{}: {notice}", path.display())));
            inputs.push(path);
            Ok(submissions)
        })?;
        work.push(submissions.unwrap_or_default());
    }
    name_entrants(&mut work, class.roster.as_ref());
    Ok(work)
}

/// Reads each task's marks, and finds each entry's author in the roster.
pub(super) fn enrol(description: &mut Description, nodes: &[Node<'_>]) -> Result<(), InputError> {
    let Description { tasks, class, notices, .. } = description;
    for (task, node) in tasks.iter_mut().zip(nodes) {
        let is_allowed = |marks: &f64| *marks > 0.0 && *marks <= 1e6;
        let marks =
            node.read("marks", |marks| marks.parse("a number above 0, up to 1000000", is_allowed))?;
        class.marks.extend(marks.map(|marks| (task.name.clone(), marks)));
        let Some(roster) = &class.roster else { continue };
        let entries = task.entries.iter_mut().filter(|entry| !entry.is_builtin());
        let mut authors = Vec::from_iter(entries.map(|entry| {
            let unknown = || Author { name: entry.name.clone(), ..Author::default() };
            (entry.name.clone(), entry.author.get_or_insert_with(unknown))
        }));
        let unmatched = place_in_roster(roster, &mut authors).into_iter();
        notices.extend(unmatched.map(|notice| format!("{}: {notice}", visible(&task.name))));
    }
    Ok(())
}
