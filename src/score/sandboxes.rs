//! Finds the entries that had less of a sandbox than another of their task.

use std::collections::BTreeSet;
use std::path::Path;

use crate::game::Verdict;
use crate::process::Isolation;
use crate::run::{Place, Run};

/// What a report calls the lack of each of the [`guards`]. The first three are the sandbox's layers.
const GAPS: [&str; 5] =
    ["no landlock", "no seccomp", "no namespaces", "allow-network", "allow-shared-tmp"];

fn guards(had: Isolation) -> [bool; 5] {
    [had.landlock, had.seccomp, had.namespaces, !had.network, !had.shared_tmp]
}

/// For each entry of a task, a note on its weaker sandbox. The notes name no path, so they can be public.
pub(super) fn weaker_sandboxes(run: &Run, task: usize, cases: usize) -> Vec<Option<String>> {
    let entries = &run.plan.tasks[task].entries;
    // The guards that were in force in all of an entry's matches. `None` if the entry has not played.
    let guards_of = |entry| {
        let results = (0..cases).filter_map(|case| run.result(Place { task, entry, case }));
        let played = results.filter(|summary| summary.verdict != Verdict::RefereeError);
        played
            .map(|summary| guards(summary.isolation))
            .reduce(|all, one| std::array::from_fn(|guard| all[guard] && one[guard]))
    };
    let kept: Vec<Option<[bool; 5]>> = (0..entries.len()).map(guards_of).collect();
    let strongest: [bool; 5] =
        std::array::from_fn(|guard| kept.iter().flatten().any(|had| had[guard]));
    let readable: BTreeSet<&[String]> = entries.iter().map(|entry| &*entry.allow_read).collect();
    let is_closed_to_some = |path: &String| {
        readable.iter().any(|open| !open.iter().any(|open| Path::new(path).starts_with(open)))
    };
    let marks = entries.iter().zip(kept).map(|(entry, had)| {
        let is_lacking = |&guard: &usize| had.is_some_and(|had| strongest[guard] && !had[guard]);
        let mut gaps: Vec<&str> =
            (0..GAPS.len()).filter(is_lacking).map(|guard| GAPS[guard]).collect();
        if !gaps.is_empty() && had.is_some_and(|had| had[..3] == [false; 3]) {
            return Some("weaker sandbox: none".to_owned());
        }
        gaps.extend(entry.allow_read.iter().any(is_closed_to_some).then_some("allow-read"));
        (!gaps.is_empty()).then(|| format!("weaker sandbox: {}", gaps.join(", ")))
    });
    marks.collect()
}
