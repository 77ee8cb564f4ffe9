//! What comes of a run once it has been played: its page, and whether all went well.

use std::io;
use std::path::PathBuf;

use super::{Format, View, export};
use crate::game::Games;
use crate::score::{Finding, Standing};
use crate::text::quote;
use crate::transcript::Fault;

/// The name of a run's own page, in its folder.
pub(crate) const PAGE: &str = "report.html";

pub(crate) enum Complaint {
    /// The referee itself failed.
    Referee(String),
    /// An entry was judged and found wanting.
    Wanting(String),
}

/// Writes the run's own page, or leaves none.
pub(crate) fn save_page(view: &View<'_>, games: &Games) -> io::Result<PathBuf> {
    let page = view.run.path.join(PAGE);
    // The command may be cut off meanwhile, and then neither the old page nor half of this one stays.
    let _ = std::fs::remove_file(&page);
    export(&page, |out| Format::Html.write(out, view, games))
        .map_err(|error| io::Error::other(format!("cannot write {}: {error}", page.display())))?;
    Ok(page)
}

/// Why the command that played a run should not exit 0, if there is a reason.
pub(crate) fn complaint(view: &View<'_>) -> Option<Complaint> {
    let plan = &view.run.plan;
    let names_of = |is_named: &dyn Fn(&Standing) -> bool| {
        let names = view.tasks().flat_map(|(index, task)| {
            let rows = view.standings(index).filter(|row| is_named(row));
            rows.map(|row| format!("{} in {}", quote(&task.entries[row.entry].name), task.name))
        });
        some_of(&names.collect::<Vec<_>>())
    };
    // One shard has only some of the cases.
    let benchmark = view.benchmark.as_ref().filter(|_| plan.shard.is_none());
    let has_regressed = benchmark
        .iter()
        .flat_map(|benchmark| &benchmark.comparisons)
        .any(|pair| plan.tasks[0].entries[pair.a].is_baseline && pair.finding == Finding::ABetter);
    if let Some(names) = names_of(&|row| row.hold.is_some()) {
        let advice = match view.tasks().any(|(task, _)| has_judge_always_broken(view, task)) {
            true => "the judge broke in every match, so look at it first",
            false => "each needs a look",
        };
        Some(Complaint::Referee(format!(
            "held for a referee-error, which the next run plays again: {names}; {advice}"
        )))
    } else if shows_broken_match(view) {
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

fn has_judge_always_broken(view: &View<'_>, task: usize) -> bool {
    let plan = &view.run.plan;
    let has_broken = |one| matches!(view.run.error_of(&one), Some(Some(Fault::Judge { .. })));
    let mut all = (0..plan.tasks[task].cases()).flat_map(|case| plan.pairings_on(task, case));
    plan.tasks[task].entries.len() > 1 && all.next().is_some_and(has_broken) && all.all(has_broken)
}

/// A view of some entries can leave out the one that is held for such a match.
fn shows_broken_match(view: &View<'_>) -> bool {
    let tasks = view.tasks().filter(|(task, _)| view.run.holds(*task).is_any_held());
    tasks.flat_map(|(task, _)| view.pairings(task)).any(|one| view.run.error_of(&one).is_some())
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
