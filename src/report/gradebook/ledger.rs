//! Remembers what a run's gradebooks have written, so that a teacher's own marks can be told from it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::is_blank;
use crate::contest::{Person, read_number};
use crate::game::InputError;
use crate::report::export;
use crate::run::WRITTEN_MARKS;

/// All that was ever written, by column and person, since the teacher may have uploaded any of it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger(BTreeMap<String, BTreeMap<String, BTreeSet<String>>>);

impl Ledger {
    pub(super) fn read(run: &Path) -> Result<Self, InputError> {
        let path = run.join(WRITTEN_MARKS);
        let read = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(InputError::unreadable(error)),
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| {
                InputError::new("it is damaged; once it is removed, every mark in the roster counts as the teacher's")
            }),
        };
        read.map_err(|error| error.in_file(path.display()))
    }

    pub(super) fn save(&self, run: &Path) -> io::Result<()> {
        export(&run.join(WRITTEN_MARKS), |out| Ok(serde_json::to_writer(out, self)?))
    }

    pub(super) fn add(&mut self, column: &str, person: &Person, cell: &str) {
        let people = self.0.entry(column.to_owned()).or_default();
        people.entry(key_of(person)).or_default().insert(essence(cell));
    }

    pub(super) fn has(&self, column: &str, person: &Person, cell: &str) -> bool {
        self.written(column, person).is_some_and(|written| written.contains(&essence(cell)))
    }

    /// Whether `cell` holds something else than `new`, which this run did not write.
    pub(super) fn is_teachers(&self, column: &str, person: &Person, cell: &str, new: &str) -> bool {
        !is_blank(cell) && !is_same(cell, new) && !self.has(column, person, cell)
    }

    /// Whether something else than `cell` was written there before.
    pub(super) fn has_other(&self, column: &str, person: &Person, cell: &str) -> bool {
        self.written(column, person)
            .is_some_and(|written| written.iter().any(|old| *old != essence(cell)))
    }

    fn written(&self, column: &str, person: &Person) -> Option<&BTreeSet<String>> {
        self.0.get(column)?.get(&key_of(person))
    }
}

/// Rows move from one download to the next, so a person goes by id, or else by name.
fn key_of(person: &Person) -> String {
    person.id.clone().unwrap_or_else(|| person.name.clone())
}

/// Whether a cell already says what a gradebook would write into it.
pub(super) fn is_same(cell: &str, new: &str) -> bool {
    !is_blank(cell) && !new.is_empty() && essence(cell) == essence(new)
}

/// What is left of a cell after Moodle or Canvas has taken it in and exported it again. They write
/// `7.5` as `7.50` or `7,50`, and may change a comment's spaces and HTML entities.
pub(super) fn essence(cell: &str) -> String {
    static ENTITY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"&#?\w+;").expect("it is valid"));
    read_number(cell).map(|mark| mark.to_string()).unwrap_or_else(|| {
        let words = ENTITY.replace_all(cell, "").replace(|next: char| !next.is_alphanumeric(), "");
        format!("{:.16}", blake3::hash(words.as_bytes()).to_hex())
    })
}
