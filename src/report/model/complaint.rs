//! Whether all went well in a run that has been played.

use super::{Report, TaskReport};
use crate::score::Standing;
use crate::text::quote;
use crate::transcript::Fault;

pub(crate) enum Complaint {
    /// The referee itself failed.
    Referee(String),
    /// An entry was judged and found wanting.
    Wanting(String),
}

/// Why the command that played a run should not exit 0, if there is a reason.
pub(crate) fn complaint(report: &Report<'_>) -> Option<Complaint> {
    let names_of = |is_named: &dyn Fn(&Standing) -> bool| {
        let names = report.shown_tasks().flat_map(|task| {
            let rows = task.entries.iter().filter(|row| is_named(row));
            rows.map(|row| format!("{} in {}", quote(&row.name), task.name))
        });
        some_of(&names.collect::<Vec<_>>())
    };
    // One shard has only some of the cases, so it cannot show a regression.
    let has_regressed =
        report.shard.is_none() && report.benchmark().is_some_and(|(_, all)| all.has_regressed);
    if let Some(names) = names_of(&|row| row.hold.is_some()) {
        let advice = match report.shown_tasks().any(|task| has_judge_always_broken(report, task)) {
            true => "the judge broke in every match, so look at it first",
            false => "each needs a look",
        };
        Some(Complaint::Referee(format!(
            "held for a referee-error, which the next run plays again: {names}; {advice}"
        )))
    } else if let Some(ids) = some_of(&Vec::from_iter(
        report.event.iter().flat_map(|event| &event.held).map(u32::to_string),
    )) {
        Some(Complaint::Referee(format!(
            "these submissions are held, and the host's page says why: {ids}; the next run judges them again"
        )))
    } else if shows_broken_match(report) {
        let words = "a match with a held rival ended in referee-error, and counts for nobody";
        Some(Complaint::Referee(words.to_owned()))
    } else if let Some(names) = names_of(&|row| row.judge_error.is_some()) {
        Some(Complaint::Referee(format!("a judge error leaves no score: {names}")))
    } else if let Some(names) = names_of(&|row| row.surprise.is_some()) {
        Some(Complaint::Wanting(format!("not as expected: {names}")))
    } else {
        has_regressed
            .then(|| Complaint::Wanting("significantly worse than the baseline".to_owned()))
    }
}

fn has_judge_always_broken(Report { run, .. }: &Report<'_>, task: &TaskReport) -> bool {
    let has_broken = |one| matches!(run.error_of(&one), Some(Some(Fault::Judge { .. })));
    let mut all = (0..task.planned_cases).flat_map(|case| run.plan.pairings_on(task.index, case));
    task.entry_count > 1 && all.next().is_some_and(has_broken) && all.all(has_broken)
}

/// A report on some entries can list a broken match, yet leave out the entry that is held for it.
fn shows_broken_match(report: &Report<'_>) -> bool {
    let tasks = report.shown_tasks().filter(|task| task.is_any_held);
    tasks
        .flat_map(|task| report.pairings(task.index))
        .any(|one| report.run.error_of(&one).is_some())
}

/// The first few of some names, if there are any.
fn some_of(names: &[String]) -> Option<String> {
    const SHOWN: usize = 5;
    match names.len() {
        0 => None,
        1..=SHOWN => Some(names.join(", ")),
        all => Some(format!("{}, and {} more", names[..SHOWN].join(", "), all - SHOWN)),
    }
}
