//! What comes of a run once it has been played: its page, and whether all went well.

use std::io;
use std::path::PathBuf;

use super::{Format, View, export};
use crate::game::Games;
use crate::score::{Finding, Standing};
use crate::text::quote;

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
        Some(Complaint::Referee(format!(
            "held for a referee-error, which the next run plays again: {names}; each needs a look"
        )))
    } else if let Some(names) = names_of(&|row| row.judge_error.is_some()) {
        Some(Complaint::Referee(format!("a judge error leaves no score: {names}")))
    } else if let Some(names) = names_of(&|row| row.surprise.is_some()) {
        Some(Complaint::Wanting(format!("not as expected: {names}")))
    } else {
        has_regressed
            .then(|| Complaint::Wanting("significantly worse than the baseline".to_owned()))
    }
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
