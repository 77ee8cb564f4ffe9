//! A class: the work that its members handed in, and the roster that lists them.

mod collection;
mod columns;
mod export;
mod matching;
mod origin;
mod roster;
mod status;
mod submissions;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use columns::{MarkColumn, read_number};
pub(crate) use export::Naming;
pub(super) use matching::{Directory, name_entrants, place_in_roster};
pub(super) use origin::Origin;
pub(crate) use roster::{Headings, Person, Roster};
pub(crate) use status::Delivery;
pub(super) use submissions::{Submission, read_submissions};

use crate::text::{InputError, visible};

/// Who handed an entry in, as far as that is known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Author {
    /// The name as the export spells it, without the id that tells twins apart.
    #[serde(skip)]
    pub name: String,
    /// The number that the export gives the author.
    pub id: Option<String>,
    pub late: bool,
    /// The roster's rows that get the entry's mark: one person's, or those of a group's members.
    pub rows: Vec<usize>,
    /// The system that the work was exported from.
    pub naming: Naming,
    /// Whether the work is a group's, so that `id` is not the number of any one member.
    pub is_group: bool,
    pub word: TeachersWord,
}

/// What the teacher has said of one entry or one person, which outranks what referee finds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TeachersWord {
    pub late_days: Option<u32>,
    pub mark: Option<f64>,
}

impl TeachersWord {
    pub(crate) fn or(self, other: Self) -> Self {
        Self { late_days: self.late_days.or(other.late_days), mark: self.mark.or(other.mark) }
    }
}

/// How one task's scores become marks, apart from what the task is out of.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Marking {
    /// The heading of the roster's column for the marks.
    pub column: Option<String>,
    /// The match score that earns full marks.
    pub max_score: Option<f64>,
    /// The share of the task's marks that each begun day of lateness costs.
    pub late_penalty: f64,
    /// Whether the contest left the scoring to referee. A relative scoring then does not curve the marks.
    pub has_default_scoring: bool,
    /// The teacher's word on people of the roster, by their row.
    pub words: BTreeMap<usize, TeachersWord>,
}

/// What a contest needs for its gradebook.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Class {
    pub roster: Option<Roster>,
    /// What each task is out of, by its name, if the task says.
    pub marks: BTreeMap<String, f64>,
    /// By the task's name, for each task that has such settings.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub marking: BTreeMap<String, Marking>,
    /// The entrants who have a folder, but no entry for any task.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub empty_handed: Vec<String>,
    /// The notice of each `mark` or `late-days` that was given to a name which fits nobody.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<String>,
    /// Present if any task is marked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

impl Class {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The name of each person of the roster, if there is one. Namesakes are told apart by their ids.
    pub(crate) fn names_in_roster(&self) -> Option<Vec<String>> {
        Some(
            self.roster.as_ref()?.distinct_people().into_iter().map(|person| person.name).collect(),
        )
    }

    /// For each of some entrants of an event, the roster's row that has their name, if there is a roster.
    pub(crate) fn authors<'a>(
        &self,
        names: impl Iterator<Item = &'a String>,
    ) -> Vec<Option<Author>> {
        let mut authors =
            Vec::from_iter(names.map(|name| Author { name: name.clone(), ..Author::default() }));
        if self.roster.is_some() {
            let mut named =
                Vec::from_iter(authors.iter_mut().map(|author| (author.name.clone(), author)));
            place_in_roster(&Directory::of(self.roster.as_ref()), &mut named);
        }
        let people = self.roster.iter().flat_map(Roster::distinct_people);
        let rows = BTreeMap::from_iter(people.map(|person| (person.name, person.row)));
        for author in authors.iter_mut().filter(|author| author.rows.is_empty()) {
            author.rows.extend(rows.get(&author.name));
        }
        authors.into_iter().map(|author| self.roster.as_ref().and(Some(author))).collect()
    }

    /// A notice for each way in which the marks of the run in this folder miss what the teacher wrote.
    /// A grading under flags, or an edit since, is an error unless the marks are wanted `as_graded`.
    pub(crate) fn unheeded(&self, run: &Path, as_graded: bool) -> Result<Vec<String>, InputError> {
        let mut notices = self.unmatched.clone();
        if let Some(origin) = self.origin.as_ref().filter(|_| !as_graded) {
            if !origin.flags.is_empty() {
                let flags = Vec::from_iter(origin.flags.iter().map(visible)).join(" and ");
                let cause = format!(
                    "it was last graded under {flags}, so its marks may be those of a trial; \
                     grade again by the contest file alone, or add --as-graded to hand them back"
                );
                return Err(InputError::new(cause).in_file(run.display()));
            }
            match origin.contest_file(run).map(|contest| origin.edited_file(&contest)) {
                Ok(None) => {}
                Ok(Some(file)) => {
                    let cause = "it has changed or gone since this run was graded, so the marks may be out of date; \
                                 grade again, or add --as-graded to hand back the marks as they were";
                    return Err(InputError::new(cause).in_file(file.display()));
                }
                // A run may outlive its project.
                Err(file) => notices.push(format!(
                    "{file} has gone, so these are the marks as graded, whatever has changed since"
                )),
            }
        }
        Ok(notices.iter().map(visible).collect())
    }

    /// Whether a task's entries get marks as well as scores.
    pub(crate) fn marks_task(&self, task: &str) -> bool {
        self.roster.is_some() || self.marks.contains_key(task) || self.marking.contains_key(task)
    }
}
