//! Whom an output is made for, and what that audience may see of each part of a run.

use super::host_paths::remove_host_paths;
use crate::game::Verdict;
use crate::program::remove_advice_on_keys;
use crate::score::{Benchmark, Standing};
use crate::transcript::{Cause, Fault, SeatResult};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    Host,
    /// The entrant whom the report's filter names.
    Entrant {
        sees_hidden: bool,
    },
    /// The public sees aliases if the run has been anonymized, and otherwise names.
    Public,
}

impl Audience {
    pub(crate) fn is_entrant(self) -> bool {
        matches!(self, Self::Entrant { .. })
    }

    pub(crate) fn sees_hidden(self) -> bool {
        matches!(self, Self::Host | Self::Entrant { sees_hidden: true })
    }

    /// Whether the audience may read what a seat's compiler and its program wrote about themselves,
    /// which can quote its source. `is_own` says that the output is about that seat.
    pub(super) fn shows_private_words(self, is_own: bool) -> bool {
        match self {
            Self::Host => true,
            Self::Entrant { .. } => is_own,
            Self::Public => false,
        }
    }

    /// Cuts the record of one seat. In a match of one seat, that is the whole match's record.
    pub(super) fn cut_record(self, record: &mut SeatResult, is_own: bool) {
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

    pub(super) fn cut_standing(self, row: &mut Standing) {
        if self == Self::Host {
            return;
        }
        // A judge's error and an unmet expectation can name hidden cases, and quote the judge.
        if let Some(error) = &mut row.judge_error {
            const WORDS: &str = "its score could not be worked out";
            row.notes.iter_mut().for_each(|note| *note = note.replace(&*error, WORDS));
            WORDS.clone_into(error);
        }
        row.surprise.iter_mut().for_each(|words| "it did not do as expected".clone_into(words));
        row.notes.iter_mut().for_each(|note| self.cut_text(note));
        if let Some(author) = row.author.as_mut().filter(|_| self == Self::Public) {
            (author.id, author.rows) = (None, Vec::new());
        }
        // Steps and memory give away how large the cases are.
        if let Some(own) = row.performance.as_mut().filter(|_| !self.sees_hidden()) {
            (own.steps, own.peak_memory_bytes) = (None, None);
        }
    }

    /// Breakdowns give away the kinds of cases, and changes quote the host's notes on each version.
    pub(super) fn cut_benchmark(self, benchmark: &mut Benchmark) {
        if !self.sees_hidden() {
            benchmark.breakdowns.clear();
            benchmark.changes.clear();
            benchmark.rated_edits.clear();
            benchmark.versions.clear();
        }
    }

    pub(super) fn cut_text(self, text: &mut String) {
        if self != Self::Host {
            remove_host_paths(text);
            remove_advice_on_keys(text);
        }
    }
}
