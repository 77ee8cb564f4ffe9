//! The cases of a session's last and next matches. Matches in a row share one copy of their case.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use super::Pairing;
use super::schedule::{SharedCase, shared_case};
use super::store::Store;
use crate::contest::{Contest, TaskCase};
use crate::game::{InputError, Seed};

/// Loading ahead stops once the cases in memory have this many bytes.
const ROOM: usize = 1 << 20;

/// Each case is kept with the positions of its task and of itself.
#[derive(Default)]
pub(super) struct CaseQueue(VecDeque<((usize, usize), SharedCase)>);

/// What a case is read from or made by.
pub(super) type Source<'a> = (&'a Arc<Contest>, &'a Seed, &'a Store);

impl CaseQueue {
    /// The case of the match that starts now. Those before it are let go.
    pub(super) fn start(&mut self, pairing: &Pairing, source: Source<'_>) -> SharedCase {
        while self.0.pop_front_if(|(key, _)| *key != (pairing.task, pairing.case)).is_some() {}
        self.add(pairing, source);
        self.0[0].1.clone()
    }

    /// Adds a coming match's case, without loading it.
    pub(super) fn add(&mut self, &Pairing { task, case, .. }: &Pairing, source: Source<'_>) {
        if self.0.iter().any(|(key, _)| *key == (task, case)) {
            return;
        }
        let (contest, seed, store) = (source.0.clone(), source.1.clone(), source.2.clone());
        let load = move || {
            let mut case = contest.tasks[task].case(&seed, case)?;
            store
                .keep_if_large(&mut case.loaded)
                .map_err(|error| InputError::new(error.to_string()))?;
            Ok(case)
        };
        self.0.push_back(((task, case), shared_case(load)));
    }

    pub(super) fn all(&self) -> Vec<SharedCase> {
        self.0.iter().map(|(_, case)| case.clone()).collect()
    }
}

/// Loads cases in order, until the time or the room is used up. A case that fails or panics is left
/// for its match to report.
pub(super) fn load_ahead(cases: Vec<SharedCase>, deadline: Instant) {
    let size = |TaskCase { loaded, .. }: &TaskCase| {
        loaded.text.len() + loaded.expected.as_ref().map_or(0, Vec::len)
    };
    let mut bytes = 0;
    for case in cases {
        if bytes >= ROOM || Instant::now() >= deadline {
            return;
        }
        let loaded = catch_unwind(AssertUnwindSafe(|| (**case).as_ref().map_or(0, size)));
        bytes += loaded.unwrap_or(ROOM);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::Duration;

    use super::*;
    use crate::contest::RuleGrid;
    use crate::judge::LoadedCase;

    /// How many of some cases of these sizes are loaded ahead. One of no size panics.
    fn loaded(sizes: &[usize], time: Duration) -> usize {
        let count = Arc::new(AtomicUsize::new(0));
        let cases = sizes.iter().map(|&size| {
            let count = count.clone();
            shared_case(move || {
                count.fetch_add(1, Ordering::SeqCst);
                assert!(size > 0, "the game's own fault");
                let loaded = LoadedCase { expected: Some(vec![0; size]), ..LoadedCase::default() };
                Ok(TaskCase { label: String::new(), loaded, rules: RuleGrid::default() })
            })
        });
        load_ahead(cases.collect(), Instant::now() + time);
        count.load(Ordering::SeqCst)
    }

    #[test]
    fn loading_ahead_ends_at_a_large_case_a_panic_or_the_deadline() {
        let long = Duration::from_secs(3600);
        assert_eq!(loaded(&[1; 5], long), 5);
        assert_eq!(loaded(&[1, ROOM, ROOM, 1], long), 2);
        assert_eq!(loaded(&[1, 0, 1], long), 2);
        assert_eq!(loaded(&[1; 5], Duration::ZERO), 0);
    }
}
