//! All that the database says at one moment, but for the submissions' files.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Freeze, KeyHash, Moment};

#[derive(Debug, Default)]
pub(crate) struct Records {
    /// Drawn when the database was made. It tells this event's runs from another's, and is secret, since
    /// it is also the seed of an event that names none.
    pub id: String,
    pub created: Moment,
    pub freeze: Freeze,
    /// The public address at which the event was last served.
    pub address: Option<String>,
    /// A removed entrant stays in this list, so an entrant is known by its position here.
    pub entrants: Vec<Entrant>,
    /// In the order of their ids, which count from 1.
    pub submissions: Vec<Submission>,
    pub messages: Vec<Message>,
    pub(super) by_key: HashMap<KeyHash, usize>,
}

#[derive(Debug)]
pub(crate) struct Entrant {
    pub name: String,
    pub username: String,
    /// The host has removed them. They have no key, and are in no table.
    pub is_removed: bool,
}

/// A run's plan has a copy of each, so only add optional keys.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Submission {
    pub id: u32,
    pub entrant: usize,
    pub task: String,
    pub time: Moment,
    /// The name of its first file.
    pub title: String,
    /// The bytes in its files, or in what they unpack to if that is more.
    pub size: u64,
    /// A hash of its files with their names.
    pub hash: String,
    /// The language that it was found to be in.
    pub language: Option<String>,
    /// Whether its author chose that language against the file's extension.
    pub is_language_chosen: bool,
    pub entry_point: Option<String>,
    /// The host entered it on the entrant's behalf.
    pub is_by_host: bool,
    pub is_left_out: bool,
    /// A step of the thaw has shown its result.
    pub is_revealed: bool,
}

/// A question, an answer or an announcement.
#[derive(Debug, Clone)]
pub(crate) struct Message {
    pub id: u32,
    pub time: Moment,
    /// `None` for the host.
    pub sender: Option<usize>,
    /// Of the host's message, the only entrant who gets it.
    pub recipient: Option<usize>,
    pub reply_to: Option<u32>,
    pub task: Option<String>,
    pub text: String,
}

impl Records {
    pub(crate) fn entrant_with_key(&self, key: KeyHash) -> Option<usize> {
        self.by_key.get(&key).copied()
    }

    /// A name outranks another entrant's username.
    pub(crate) fn entrant_called(&self, word: &str) -> Option<usize> {
        let by_name = self.entrants.iter().position(|entrant| entrant.name == word);
        by_name.or_else(|| self.entrant_with_username(word))
    }

    pub(crate) fn entrant_with_username(&self, username: &str) -> Option<usize> {
        self.entrants.iter().position(|entrant| entrant.username == username)
    }

    pub(crate) fn submission(&self, id: u32) -> Option<&Submission> {
        Submission::among(&self.submissions, id)
    }

    pub(crate) fn submissions_of(&self, entrant: usize) -> impl Iterator<Item = &Submission> {
        self.submissions.iter().filter(move |submission| submission.entrant == entrant)
    }

    pub(crate) fn message(&self, id: u32) -> Option<&Message> {
        self.messages.iter().find(|message| message.id == id)
    }

    pub(crate) fn is_answered(&self, question: &Message) -> bool {
        self.messages.iter().any(|one| one.reply_to == Some(question.id) && one.sender.is_none())
    }
}

impl Submission {
    /// Finds one in a list that is in the order of the ids.
    pub(crate) fn among(all: &[Self], id: u32) -> Option<&Self> {
        all.binary_search_by_key(&id, |submission| submission.id).ok().map(|at| &all[at])
    }
}

impl Message {
    /// Whether an entrant, or with `None` the public, may read it.
    pub(crate) fn is_for(&self, entrant: Option<usize>) -> bool {
        self.sender.or(self.recipient).is_none_or(|party| Some(party) == entrant)
    }
}
