//! Reads `roster` and `roster-columns`, each task's `submissions`, and the keys that make marks.

use super::keys;
use super::node::Node;
use crate::contest::class::{
    Directory, Headings, Submission, name_entrants, place_in_roster, read_submissions,
};
use crate::contest::description::EntryDescription;
use crate::contest::{Author, Delivery, Description, Marking, Naming, Roster, TeachersWord};
use crate::game::InputError;
use crate::text::{did_you_mean, quote, visible};

const MOST_MARKS: f64 = 1e6;

/// Gives the description its roster, and returns each task's submissions.
pub(super) fn read_work(
    root: Node<'_>,
    tasks: &[Node<'_>],
    description: &mut Description,
) -> Result<Vec<Vec<Submission>>, InputError> {
    let Description { class, languages, encoding, inputs, notices, .. } = description;
    let headings = root.read("roster-columns", headings)?.unwrap_or_default();
    if let Some(node) = root.get("roster") {
        let path = node.place().folder().join(node.string()?);
        class.roster =
            Some(Roster::read(&path, *encoding, headings).map_err(|error| node.error(error))?);
        inputs.push(path);
    }
    let (mut work, directory) = (Vec::new(), Directory::of(class.roster.as_ref()));
    for task in tasks {
        let submissions = task.read("submissions", |node| {
            let path = node.place().folder().join(node.string()?);
            path.metadata().map_err(|error| {
                node.error(InputError::unreadable(error).in_file(path.display()))
            })?;
            let (submissions, found) = read_submissions(&path, languages, *encoding, &directory)
                .map_err(|error| node.error(error))?;
            notices.extend(found.iter().map(|notice| format!("{}: {notice}", path.display())));
            inputs.push(path);
            Ok(submissions)
        })?;
        work.push(submissions.unwrap_or_default());
    }
    name_entrants(&mut work, &directory);
    Ok(work)
}

/// The paths and globs that may find other files later, without any edit to the contest file.
pub(super) fn patterns<'a>(tasks: &[Node<'a>]) -> impl Iterator<Item = &'a str> {
    let groups = tasks.iter().flat_map(|task| task.get("group")).flat_map(|list| list.items());
    let lists = tasks.iter().copied().chain(groups).flat_map(|table| {
        ["sample-files", "case-files", "include", "entries"].map(|key| table.get(key))
    });
    let entries = tasks.iter().flat_map(|task| task.get("entry")?.table().ok()).flatten();
    let lists = lists.chain(entries.map(|entry| entry.get("program")));
    lists.flatten().flat_map(|list| list.items()).filter_map(|item| item.string().ok())
}

fn headings(table: &Node<'_>) -> Result<Headings, InputError> {
    table.allow_only(keys::names(keys::ROSTER_COLUMNS))?;
    let read = |key| table.read(key, Node::label);
    Ok(Headings {
        id: read("id")?,
        name: read("name")?,
        mark: read("mark")?,
        group: read("group")?,
        status: read("status")?,
        comments: read("comments")?,
    })
}

/// Finds each entry's author in the roster, and reads how each task is marked.
pub(super) fn enrol(description: &mut Description, nodes: &[Node<'_>]) -> Result<(), InputError> {
    let Description { tasks, class, notices, .. } = description;
    let directory = Directory::of(class.roster.as_ref());
    for (task, node) in tasks.iter_mut().zip(nodes) {
        let is_allowed = |marks: &f64| *marks > 0.0 && *marks <= MOST_MARKS;
        let marks =
            node.read("marks", |marks| marks.parse("a number above 0, up to 1000000", is_allowed))?;
        class.marks.extend(marks.map(|marks| (task.name.clone(), marks)));
        if let Some(roster) = &class.roster {
            let unmatched = find_authors(roster, &directory, &mut task.entries)
                .map_err(|cause| node.error(cause))?;
            notices.extend(
                unmatched.iter().map(|notice| format!("{}: {notice}", visible(&task.name))),
            );
        }
        let mut marking = marking(node)?;
        let mut has_words = false;
        for table in node.read("entry", Node::table)?.unwrap_or_default() {
            let Some(word) = teachers_word(table)? else { continue };
            has_words = true;
            if let Some(entry) = task.entries.iter_mut().find(|entry| entry.name == table.key) {
                author_of(entry).word = word;
            } else if let Ok(row) = directory.person(table.key) {
                marking.words.insert(row, word);
            } else {
                // Whether an entrant has handed anything in, and under which name, is up to them.
                let hint = did_you_mean(table.key, task.entries.iter().map(|entry| &*entry.name));
                let cause = format!(
                    "{} is no entry of this task, and no single person of the roster",
                    quote(table.key)
                );
                let notice = visible(table.error(cause + &hint.unwrap_or_default()).to_string());
                class.unmatched.push(notice.clone());
                notices.push(notice);
            }
        }
        for author in task.entries.iter_mut().flat_map(|entry| &mut entry.author) {
            author.late &= !has_extension(author, &marking);
        }
        if has_words || marking != Marking::default() || class.marks_task(&task.name) {
            marking.has_default_scoring = task.task_settings()?.scoring.is_none();
            class.marking.insert(task.name.clone(), marking);
        }
    }
    Ok(())
}

/// Whether the teacher has said, of the entry or of each of its authors, that it is not late.
fn has_extension(author: &Author, marking: &Marking) -> bool {
    let is_on_time = |word: TeachersWord| word.or(author.word).late_days == Some(0);
    let mut words =
        author.rows.iter().map(|row| marking.words.get(row).copied().unwrap_or_default());
    if author.rows.is_empty() { is_on_time(author.word) } else { words.all(is_on_time) }
}

fn author_of(entry: &mut EntryDescription) -> &mut Author {
    entry.author.get_or_insert_with(|| Author { name: entry.name.clone(), ..Author::default() })
}

/// Gives each entry its rows. Returns a notice for each that is left without.
fn find_authors(
    roster: &Roster,
    directory: &Directory,
    entries: &mut [EntryDescription],
) -> Result<Vec<String>, String> {
    let entries = entries.iter_mut().filter(|entry| !entry.is_builtin());
    let mut authors = Vec::from_iter(entries.map(|entry| (entry.name.clone(), author_of(entry))));
    let notices = place_in_roster(directory, &mut authors);
    let rows = Vec::from_iter(authors.iter().flat_map(|(_, author)| author.rows.clone()));
    // Entrants choose their own folders' names, so only an export's names may stop the grading.
    let is_export = authors.iter().any(|(_, author)| author.naming != Naming::Plain);
    if rows.is_empty() && is_export && !roster.has_names() {
        return Err(roster.fits_nobody());
    }
    let deliveries = roster.deliveries(&rows).unwrap_or_default();
    for (_, author) in authors {
        author.late |= author
            .rows
            .iter()
            .any(|row| matches!(deliveries.get(row), Some(Delivery::Submitted(1..))));
    }
    Ok(notices)
}

fn marking(task: &Node<'_>) -> Result<Marking, InputError> {
    let penalty = |node: &Node<'_>| {
        let percent =
            node.word()?.strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
        let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
        percent.ok_or_else(|| {
            node.error(r#"late-penalty must be a percentage from 0 to 100, such as "10%""#)
        })
    };
    let is_positive = |score: &f64| score.is_finite() && *score > 0.0;
    Ok(Marking {
        column: task.read("column", Node::label)?,
        max_score: task.read("max-score", |node| node.parse("a number above 0", is_positive))?,
        late_penalty: task.read("late-penalty", penalty)?.unwrap_or(0.0) / 100.0,
        ..Marking::default()
    })
}

/// What an entry's table says of its mark, if anything.
fn teachers_word(table: Node<'_>) -> Result<Option<TeachersWord>, InputError> {
    let is_allowed = |mark: &f64| (0.0..=MOST_MARKS).contains(mark);
    let word = TeachersWord {
        late_days: table
            .read("late-days", |node| node.parse("a whole number, 0 or more", |_| true))?,
        mark: table.read("mark", |node| node.parse("a number from 0 to 1000000", is_allowed))?,
    };
    Ok(Some(word).filter(|word| *word != TeachersWord::default()))
}

/// Whether an entry's table speaks only of a mark. It may then name any person of the roster.
pub(super) fn is_only_about_marks(table: Node<'_>) -> bool {
    let is_about_marks = |node: &Node<'_>| ["late-days", "mark"].contains(&node.key);
    table.table().is_ok_and(|nodes| !nodes.is_empty() && nodes.iter().all(is_about_marks))
}
