//! The pages' table, in the API's form.

use serde_json::{Value, json};

use super::objects::{relative_time, state};
use crate::report::html::event::{TableCell, TableRow};
use crate::serve::event::view::View;

pub(super) fn scoreboard(view: &View) -> Value {
    let table = &view.standings().table;
    let row = |row: &TableRow| {
        let problems =
            row.cells.iter().zip(&table.tasks).map(|(cell, task)| problem(view, cell, &task.id));
        json!({ "rank": row.rank, "team_id": row.team, "score": score(view, row), "problems": Value::from_iter(problems) })
    };
    json!({
        "time": view.now.exact(), "contest_time": relative_time(view.now.since(view.start())),
        "state": state(view), "rows": Value::from_iter(table.rows.iter().map(row)),
    })
}

/// The minute of the submission that counts, if that has earned anything.
fn earning_time(view: &View, cell: &TableCell) -> Option<i64> {
    let has_earned = if view.is_icpc() { cell.tries.solved } else { cell.points > 0.0 };
    has_earned.then(|| cell.tries.minute.unwrap_or(0).max(0) * 60_000)
}

fn score(view: &View, row: &TableRow) -> Value {
    let mut score = match view.is_icpc() {
        true => {
            json!({ "num_solved": row.solved, "total_time": relative_time(row.penalty as i64 * 60_000) })
        }
        false => json!({ "score": row.points }),
    };
    // The standard's schema wants the key in every row, even before anything is solved.
    let last = row.cells.iter().filter_map(|cell| earning_time(view, cell)).max();
    score["time"] = last.map(relative_time).into();
    score
}

fn problem(view: &View, cell: &TableCell, id: &str) -> Value {
    let mut problem = json!({ "problem_id": id, "num_judged": cell.tries.judged, "num_pending": cell.tries.pending });
    match view.is_icpc() {
        true => problem["solved"] = cell.tries.solved.into(),
        false => problem["score"] = cell.points.max(0.0).into(),
    }
    earning_time(view, cell)
        .into_iter()
        .for_each(|time| problem["time"] = relative_time(time).into());
    problem
}
