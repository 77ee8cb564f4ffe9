//! The marks that a gradebook leaves in the roster, which feedback must not contradict.

use std::collections::{BTreeMap, BTreeSet};

use super::ledger::Ledger;
use super::{Total, refuse_excess, totals};
use crate::Error;
use crate::contest::{MarkColumn, read_number};
use crate::report::feedback::fraction;
use crate::report::{Report, TaskReport};
use crate::run::{Filter, Run};
use crate::score::Mark;
use crate::score::marks::column_of;
use crate::text::{InputError, plural, quote, visible};

/// Puts the marks that a gradebook would keep in place of the report's own. Returns a notice if there are any.
pub(in crate::report) fn adopt_kept_marks(
    run: &Run,
    report: &mut Report<'_>,
    overwrites: bool,
) -> Result<Option<String>, Error> {
    let Some(roster) = &run.plan.class.roster else { return Ok(None) };
    // A sum needs all of a person's tasks, whichever entries the filter admits.
    let of_tasks = Filter { tasks: report.filter.tasks.clone(), ..Filter::default() };
    let is_narrower = !report.filter.entries.is_empty() || !report.filter.verdicts.is_empty();
    let wider = is_narrower.then(|| Report::new(run, report.audience)).transpose()?;
    let wider = wider.map(|wider| wider.narrowed(of_tasks));
    let whole = wider.as_ref().unwrap_or(report);
    let mut columns: BTreeMap<usize, Vec<&TaskReport>> = BTreeMap::new();
    for task in whole.shown_tasks().filter(|task| matches!(task.out_of, Some(Ok(_)))) {
        if let Ok(Some(MarkColumn::At(column))) = column_of(&run.plan.class, &task.name) {
            columns.entry(column).or_default().push(task);
        }
    }
    let (ledger, people, readers) =
        (Ledger::read(&run.path)?, roster.people(), report.recipients());
    let (mut marks, mut names) = (Vec::new(), BTreeSet::new());
    for (column, tasks) in columns {
        let (title, mut totals) = (&roster.header[column], totals(whole, &tasks)?);
        totals.retain(|row, _| readers.contains(row));
        refuse_excess(roster, column, &totals).map_err(InputError::new)?;
        for person in people.iter().filter(|person| readers.contains(&person.row)) {
            let cell = roster.rows[person.row][column].trim();
            let is_kept = match totals.get(&person.row).map(Total::cell) {
                Some(new) => !overwrites && ledger.is_teachers(title, person, cell, &new),
                // A gradebook does not touch the row of someone who has no work.
                None => !super::is_blank(cell),
            };
            if is_kept {
                let most = roster.maximum_of(column).ok().flatten();
                let mark = kept_mark(cell, most, &tasks, !ledger.has(title, person, cell));
                marks.extend(tasks.iter().map(|task| (task.index, person.row, mark.clone())));
                names.insert(&person.name);
            }
        }
    }
    report.replace_marks(marks);
    Ok(names.first().map(|first| {
        format!(
            "the feedback of {}, such as {}, gives the mark that is already in the roster, since a gradebook \
             keeps it; if you give the gradebook --overwrite, give it here too",
            plural(names.len(), "student"),
            visible(first)
        )
    }))
}

/// The mark that a kept cell stands for in each of its column's tasks. `most` is the column's maximum.
pub(super) fn kept_mark(
    cell: &str,
    most: Option<f64>,
    tasks: &[&TaskReport],
    is_teachers: bool,
) -> Mark {
    let own_maximums = tasks.iter().flat_map(|task| task.out_of.iter().flatten());
    let (out_of, number) = (most.unwrap_or_else(|| own_maximums.sum()), read_number(cell));
    let amount = match number {
        Some(earned) => fraction(earned, out_of),
        None if cell.eq_ignore_ascii_case("EX") => "excused".to_owned(),
        None => quote(cell),
    };
    let names = Vec::from_iter(tasks.iter().map(|task| &*task.name)).join(", ");
    let scope = if tasks.len() > 1 { format!(" for {names} together") } else { String::new() };
    let source = if is_teachers { "as given by your teacher" } else { "from an earlier marking" };
    Mark {
        earned: number.filter(|_| tasks.len() == 1),
        out_of,
        is_teachers,
        kept: Some(format!("{amount}{scope}, {source}")),
        ..Mark::default()
    }
}
