//! Whom an output is made for, and what that leaves of a match's record.

use std::sync::Arc;

use super::{HostPaths, View};
use crate::transcript::{Cause, Record};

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
}

/// Takes out of a match what an audience may not see. It needs no run, so any thread can use it.
#[derive(Clone)]
pub(crate) struct Cut {
    pub audience: Audience,
    host_paths: Option<Arc<HostPaths>>,
}

impl View<'_> {
    pub(crate) fn cut(&self) -> Cut {
        Cut { audience: self.audience, host_paths: self.host_paths.clone() }
    }
}

impl Cut {
    /// Whether the audience may read what a seat's compiler and its program wrote about themselves,
    /// which can quote its source. `is_own` says that the output is about that seat.
    pub(crate) fn shows_private_words(&self, is_own: bool) -> bool {
        match self.audience {
            Audience::Host => true,
            Audience::Entrant { .. } => is_own,
            Audience::Public => false,
        }
    }

    /// Cuts the record of one seat, which for a seat alone is the match's.
    pub(crate) fn record(&self, record: &mut Record, is_own: bool) {
        if !self.audience.sees_hidden() {
            record.outcome.make_public();
        }
        if !self.shows_private_words(is_own) {
            record.figures.clear();
            let message = &mut record.outcome.message;
            match record.cause {
                _ if self.audience != Audience::Public => message.clear(),
                Cause::Build => "it could not be built".clone_into(message),
                Cause::Exit => message.truncate(message.find("; stderr:").unwrap_or(usize::MAX)),
                _ => {}
            }
            // A hint can quote stderr.
            message.truncate(message.find("\nhint: ").unwrap_or(usize::MAX));
        }
        self.text(&mut record.outcome.message);
        for figure in record.figures.values_mut() {
            if let serde_json::Value::String(text) = figure {
                self.text(text);
            }
        }
    }

    pub(crate) fn text(&self, text: &mut String) {
        self.host_paths.iter().for_each(|paths| paths.remove_from(text));
    }
}
