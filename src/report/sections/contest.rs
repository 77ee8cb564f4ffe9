//! A contest's standings.

use std::io;

use super::{RELATIVE_COLUMNS, failures, relative_cells, remark, scoring_words};
use crate::contest::Scoring;
use crate::contest::groups::Group;
use crate::game::Verdict;
use crate::report::View;
use crate::report::document::{Block, Cell, Column, Table};
use crate::report::style::{self, BAD, DIM};
use crate::run::Place;
use crate::run::plan::TaskPlan;
use crate::score::Standing;
use crate::text::plural;

pub(super) fn add(blocks: &mut Vec<Block>, view: &View<'_>) -> io::Result<()> {
    for (task, plan) in view.tasks() {
        let scoring = scoring_words(plan);
        let game = if plan.game == plan.name { String::new() } else { format!("{}, ", plan.game) };
        blocks.push(Block::Heading(format!(
            "{} ({game}{}, {scoring})",
            plan.name,
            plural(plan.cases(), "case")
        )));
        let mut columns = vec![Column::number("rank"), Column::text("entry")];
        columns.push(Column::number("score"));
        let groups = plan.groups.iter().flat_map(Group::columns);
        columns.extend(groups.map(|(_, heading)| Column::number(heading)));
        columns.extend(RELATIVE_COLUMNS.map(Column::number));
        columns.extend(["size", "bonus", "accepted"].map(Column::number));
        columns.extend(["failures", "notes"].map(Column::text));
        blocks.push(Block::Table(
            Table {
                columns,
                rows: view
                    .standings(task)
                    .map(|row| cells(plan, row, view.notes(task, row)))
                    .collect(),
            }
            .trimmed(),
        ));
        let missing: Vec<&str> = view.missing(task).map(|person| &*person.name).collect();
        if !missing.is_empty() {
            blocks.push(Block::Paragraph(format!("missing: {}", missing.join("; "))));
        }
        for row in view.standings(task) {
            if let Some((case, _)) = row.failure {
                blocks.push(remark(view, Place { task, entry: row.entry, case })?);
            }
            if let Some(surprise) = &row.surprise {
                let lead = plan.entries[row.entry].name.clone();
                blocks.push(Block::Item {
                    is_code: false,
                    lead,
                    style: BAD.bold(),
                    text: surprise.clone(),
                    more: Vec::new(),
                });
            }
        }
        super::tournament::add(blocks, view, task);
    }
    if view.needs_overall() {
        blocks.extend([Block::Heading("Overall".to_owned()), Block::Table(overall(view))]);
    }
    // A filter can hide the rivals who are unranked for now.
    if let unplayed @ 1.. = view.unplayed() {
        let matches = plural(unplayed, "match");
        blocks.push(Block::Paragraph(format!(
            "These ranks are provisional: the run has {matches} left to play."
        )));
    }
    Ok(())
}

fn cells(task: &TaskPlan, row: &Standing, notes: Vec<String>) -> Vec<Cell> {
    let entry = &task.entries[row.entry];
    let show = match task.scoring {
        Scoring::Golf => style::score,
        Scoring::Points => style::points,
        _ => style::mean,
    };
    let [raw_score, bests] = relative_cells(task, row.raw_score, row.bests);
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned()).into();
    let expectation = entry.expect.as_ref().and_then(|_| match &row.surprise {
        Some(_) => Some("NOT as expected".to_owned()),
        None => (row.failure.is_some()
            && row.judge_error.is_none()
            && row.is_complete
            && row.count(Verdict::RefereeError) == 0)
            .then(|| "as expected".to_owned()),
    });
    let mut cells = vec![
        or_dash(row.rank.map(|rank| rank.to_string())),
        (&entry.name).into(),
        or_dash(row.score.map(show)),
    ];
    let groups = task.groups.iter().flat_map(Group::columns);
    cells.extend(groups.map(|(name, _)| style::group(row.groups.of(name)).into()));
    cells.extend([
        raw_score,
        bests,
        entry.size.map(|size| size.to_string()).unwrap_or_default().into(),
        entry
            .size
            .filter(|_| !task.bonuses.is_empty())
            .map(|_| row.bonus.to_string())
            .unwrap_or_default()
            .into(),
        format!("{}/{}", row.count(Verdict::Accepted), row.matches).into(),
        failures(row),
        notes.into_iter().chain(expectation).collect::<Vec<_>>().join("; ").into(),
    ]);
    cells
}

fn overall(view: &View<'_>) -> Table {
    let mut columns = vec![Column::number("rank"), Column::text("entry"), Column::number("points")];
    columns.extend(view.run.plan.tasks.iter().map(|task| Column::number(&task.name)));
    columns.push(Column::text("notes"));
    let points = |points: &Option<f64>| match points {
        Some(points) => format!("{points:.1}").into(),
        None => Cell { text: "missing".to_owned(), style: DIM },
    };
    let rows = view.overall().map(|row| {
        [row.rank.into(), (&row.entry).into(), points(&Some(row.points))]
            .into_iter()
            .chain(row.by_task.iter().map(points))
            .chain([row.cautions.join("; ").into()])
            .collect()
    });
    Table { columns, rows: rows.collect() }.trimmed()
}
