//! A class: the work that its members handed in, and the roster that lists them.

mod collection;
mod export;
mod matching;
mod roster;
mod submissions;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(super) use matching::{name_entrants, names_in_roster, place_in_roster};
pub(crate) use roster::{Person, Roster};
pub(super) use submissions::{Submission, read_submissions};

/// Who handed an entry in, as far as that is known.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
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
}

/// What a contest needs for its gradebook.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Class {
    pub roster: Option<Roster>,
    /// What each task is out of, by its name, if the task says.
    pub marks: BTreeMap<String, f64>,
    /// The entrants who have a folder, but no entry for any task.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub empty_handed: Vec<String>,
}

impl Class {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn marks_of(&self, task: &str) -> f64 {
        self.marks.get(task).copied().unwrap_or(100.0)
    }
}
