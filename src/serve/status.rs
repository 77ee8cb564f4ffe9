//! What the page says of the grader: whether it is at work, and why it may be behind.

use std::sync::{Mutex, PoisonError};

use crate::report::html::LiveStatus;

/// The watcher and the grading pass set different fields, so neither can clear the other's problem.
#[derive(Default)]
pub(super) struct Parts {
    /// A change has been seen, and no pass has begun for it yet.
    pub is_change_pending: bool,
    pub is_playing: bool,
    /// Why the contest cannot be read.
    pub contest_fault: Option<String>,
    /// Why the last pass failed.
    pub pass_fault: Option<String>,
    /// Why a change may be seen late, or never.
    pub lag: Option<String>,
}

pub(super) struct Status<'a> {
    parts: Mutex<Parts>,
    /// Shows a status on the page, and returns the one before.
    show: Box<dyn Fn(LiveStatus) -> LiveStatus + Send + Sync + 'a>,
    pub notify: &'a (dyn Fn(String) + Sync),
}

impl<'a> Status<'a> {
    pub(super) fn new(
        show: impl Fn(LiveStatus) -> LiveStatus + Send + Sync + 'a,
        notify: &'a (dyn Fn(String) + Sync),
    ) -> Self {
        Self { parts: Mutex::default(), show: Box::new(show), notify }
    }

    /// Shows the gravest problem on the page, and once in the terminal.
    pub(super) fn change(&self, change: impl FnOnce(&mut Parts)) {
        let mut parts = self.parts.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut parts);
        let problems = [&parts.contest_fault, &parts.pass_fault, &parts.lag];
        let problem = problems.into_iter().flatten().next().cloned();
        let is_grading = parts.is_change_pending || parts.is_playing;
        let shown = LiveStatus { is_grading, problem: problem.clone() };
        let earlier = (self.show)(shown).problem;
        problem.into_iter().filter(|new| Some(new) != earlier.as_ref()).for_each(self.notify);
    }
}
