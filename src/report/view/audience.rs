//! Whom an output is made for, and what that leaves of a match's record.

use super::host_paths::remove_host_paths;
use crate::game::Verdict;
use crate::transcript::{Cause, Fault, Record};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    Host,
    /// The one that the view's filter names.
    Entrant {
        sees_hidden: bool,
    },
    /// With or without names, as the run has them.
    Public,
}

impl Audience {
    pub(crate) fn sees_hidden(self) -> bool {
        matches!(self, Self::Host | Self::Entrant { sees_hidden: true })
    }

    /// Whether the audience may read what a seat's compiler and its program wrote about themselves,
    /// which can quote its source. `is_own` says that the output is about that seat.
    pub(crate) fn shows_private_words(self, is_own: bool) -> bool {
        match self {
            Self::Host => true,
            Self::Entrant { .. } => is_own,
            Self::Public => false,
        }
    }

    /// Cuts the record of one seat, which for a seat alone is the match's.
    pub(crate) fn cut_record(self, record: &mut Record, is_own: bool) {
        let is_error = record.outcome.verdict == Verdict::RefereeError;
        if !self.sees_hidden() || is_error && self != Self::Host {
            record.outcome.make_public();
            if let Some(Fault::Judge { .. }) = record.fault {
                record.outcome.message += "; the judge broke, which unexpected output can cause";
            }
        }
        if !self.shows_private_words(is_own) {
            record.figures.clear();
            let message = &mut record.outcome.message;
            match record.cause {
                _ if self != Self::Public => message.clear(),
                Cause::Build => "it could not be built".clone_into(message),
                Cause::Exit => message.truncate(message.find("; stderr:").unwrap_or(usize::MAX)),
                _ => {}
            }
            // A hint can quote stderr.
            message.truncate(message.find("\nhint: ").unwrap_or(usize::MAX));
        }
        self.cut_text(&mut record.outcome.message);
        for figure in record.figures.values_mut() {
            if let serde_json::Value::String(text) = figure {
                self.cut_text(text);
            }
        }
    }

    pub(crate) fn cut_text(self, text: &mut String) {
        if self != Self::Host {
            remove_host_paths(text);
        }
    }
}
