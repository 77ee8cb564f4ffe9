//! Finds the entries that had less of a sandbox than another of their task.

use std::collections::BTreeSet;
use std::path::Path;

use crate::game::Verdict;
use crate::run::{Place, Run};

const LAYERS: [&str; 3] = ["landlock", "seccomp", "namespaces"];

/// For each entry of a task, the words that mark it, if any. They name no path, so they can be public.
pub(super) fn weaker_sandboxes(run: &Run, task: usize, cases: usize) -> Vec<Option<String>> {
    let entries = &run.plan.tasks[task].entries;
    // The layers that were in force in all of an entry's matches, once it has had one.
    let layers_of = |entry| {
        let results = (0..cases).filter_map(|case| run.result(Place { task, entry, case }));
        let played = results.filter(|summary| summary.verdict != Verdict::RefereeError);
        played
            .map(|summary| summary.isolation)
            .map(|had| [had.landlock, had.seccomp, had.namespaces])
            .reduce(|all, one| std::array::from_fn(|layer| all[layer] && one[layer]))
    };
    let layers: Vec<Option<[bool; 3]>> = (0..entries.len()).map(layers_of).collect();
    let strongest: [bool; 3] =
        std::array::from_fn(|layer| layers.iter().flatten().any(|had| had[layer]));
    let readable: BTreeSet<&[String]> = entries.iter().map(|entry| &*entry.allow_read).collect();
    let is_closed_to_some = |path: &String| {
        readable.iter().any(|open| !open.iter().any(|open| Path::new(path).starts_with(open)))
    };
    let is_some_offline = entries.iter().any(|entry| !entry.allow_network);
    let marks = entries.iter().zip(layers).map(|(entry, had)| {
        let lacking =
            (0..3).filter(|&layer| had.is_some_and(|had| strongest[layer] && !had[layer]));
        let mut gaps: Vec<String> = lacking.map(|layer| format!("no {}", LAYERS[layer])).collect();
        if !gaps.is_empty() && had == Some([false; 3]) {
            return Some("weaker sandbox: none".to_owned());
        }
        gaps.extend((entry.allow_network && is_some_offline).then(|| "allow-network".to_owned()));
        gaps.extend(
            entry.allow_read.iter().any(is_closed_to_some).then(|| "allow-read".to_owned()),
        );
        (!gaps.is_empty()).then(|| format!("weaker sandbox: {}", gaps.join(", ")))
    });
    marks.collect()
}
