//! What is shown once a run has been played.

use std::io::{BufWriter, Write};

use crate::cli::output::{self, fact, notice, say};
use crate::cli::{CommandResult, Context, Status};
use crate::game::Verdict;
use crate::report::{Format, View, summary};
use crate::run::{Filter, Run};
use crate::score::{Finding, Standing};
use crate::text::{plural, quote};

const PAGE: &str = "report.html";

/// Writes the run's page, prints its results, and gives the status that they call for.
pub(in crate::cli) fn conclude(
    run: &Run,
    filter: Filter,
    is_json: bool,
    context: &Context,
) -> CommandResult {
    let mut view = View::new(run, Filter::default(), false)?;
    let page = run.path.join(PAGE);
    let write_page = || {
        let mut file = BufWriter::new(std::fs::File::create(&page)?);
        Format::Html.write(&mut file, &view, &context.games).and_then(|()| file.flush())
    };
    // The results are safe in the journal, so they are still worth printing.
    let has_page = write_page()
        .inspect_err(|error| {
            let _ = std::fs::remove_file(&page);
            notice(format!("cannot write {}: {error}", page.display()));
        })
        .is_ok();
    view.filter = filter;
    if is_json {
        let mut summary = summary(&view)?;
        summary["page"] = has_page.then(|| page.to_string_lossy()).into();
        output::say_json(&summary)?;
    } else {
        match run.plan.shard {
            Some(shard) => say(match run.unplayed() {
                0 => format!(
                    "shard {shard} is done; `{} merge` joins it to the others",
                    context.name
                ),
                left => format!("shard {shard} has {} left to play", plural(left, "match")),
            })?,
            None => Format::Table
                .write(&mut output::coloured_stdout(), &view, &context.games)
                .and_then(|()| say(""))?,
        }
        fact("matches", format!("{} played, {} reused", run.plan.played, run.plan.reused))?;
        fact("seed", &run.plan.seed)?;
        fact("run", run.path.display())?;
        has_page.then(|| fact("page", page.display())).transpose()?;
    }
    Ok(status(&view))
}

/// The reason for any status but 0 is said last, since it is easily lost among 200 entries.
fn status(view: &View<'_>) -> Status {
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
    if let Some(names) = names_of(&|row| row.count(Verdict::RefereeError) > 0) {
        notice(format!("referee-error, which the next run plays again: {names}"));
        Status::RefereeFailed
    } else if let Some(names) = names_of(&|row| row.surprise.is_some()) {
        notice(format!("not as expected: {names}"));
        Status::Wanting
    } else if has_regressed {
        notice("significantly worse than the baseline");
        Status::Wanting
    } else {
        Status::Done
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
