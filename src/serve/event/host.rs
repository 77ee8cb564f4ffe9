//! What only the host can do.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use serde_json::json;

use super::Event;
use super::parties::blocking;
use super::reply::{Failure, json, read_json};
use super::view::View;
use crate::event::{Phase, Submission};
use crate::report::html::event::problem_id;
use crate::text::visible;

/// A step of the thaw waits at most this long for the table to show the step before.
const SCORING_TIME: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rejudge {
    submissions: Vec<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LeaveOut {
    submission: u32,
    left_out: bool,
}

pub(super) async fn rejudge(
    State(event): State<Arc<Event>>,
    view: View,
    body: Body,
) -> Result<Response, Failure> {
    view.require_host()?;
    let Rejudge { submissions } = read_json(body).await?;
    submissions.iter().try_for_each(|&id| view.own_submission(id).map(drop))?;
    event.intake.rejudge(submissions);
    json(&json!({}))
}

pub(super) async fn leave_out(
    State(event): State<Arc<Event>>,
    view: View,
    body: Body,
) -> Result<Response, Failure> {
    view.require_host()?;
    let LeaveOut { submission, left_out } = read_json(body).await?;
    blocking(move || Ok(event.intake.database.leave_out(submission, left_out)?)).await?;
    json(&json!({}))
}

pub(super) async fn thaw(State(event): State<Arc<Event>>, view: View) -> Result<Response, Failure> {
    view.require_host()?;
    let time = view.setup.rules.thaw_time(view.now, &view.records)?;
    blocking(move || Ok(event.intake.database.thaw(time)?)).await?;
    json(&json!({}))
}

/// Reveals the first frozen task of the lowest entrant who has one. With the last one, it thaws the event.
pub(super) async fn reveal(
    State(event): State<Arc<Event>>,
    view: View,
) -> Result<Response, Failure> {
    view.require_host()?;
    let time = view.setup.rules.thaw_time(view.now, &view.records)?;
    if view.phase() != Phase::Ended {
        return Err(Failure::forbidden("the thaw can be stepped through once the event has ended"));
    }
    let _one_step = event.parties.share(view.party).door.clone().lock_owned().await;
    let (mut live, database) = (event.live.subscribe(), &event.intake.database);
    let is_current = live.wait_for(|live| {
        database.records().is_ok_and(|records| Arc::ptr_eq(&records, &live.scored.records))
    });
    drop(tokio::time::timeout(SCORING_TIME, is_current).await);
    let view = View::of(&event, view.party)?;
    let (frozen, records) = (frozen_cells(&view), &view.records);
    let (next, is_last) = (frozen.first().map(|&one| one.clone()), frozen.len() <= 1);
    let told = next.as_ref().map(|one| json!({ "entrant": visible(&records.entrants[one.entrant].name), "task": visible(&one.task) }));
    let event = event.clone();
    blocking(move || match next {
        Some(one) if !is_last => Ok(event.intake.database.reveal(one.entrant, &one.task)?),
        _ => Ok(event.intake.database.thaw(time)?),
    })
    .await?;
    json(&json!({ "revealed": told, "thawed": is_last }))
}

/// A hidden submission of each pending cell of the public table, from its lowest row upwards.
fn frozen_cells(view: &View) -> Vec<&Submission> {
    let (table, records, mut frozen) = (&view.live.scored.public.table, &view.records, Vec::new());
    for row in table.rows.iter().rev() {
        let Some(entrant) = records.entrant_with_username(&row.team) else { continue };
        for (_, task) in
            row.cells.iter().zip(&table.tasks).filter(|(cell, _)| cell.tries.pending > 0)
        {
            let mut own =
                records.submissions_of(entrant).filter(|one| problem_id(&one.task) == task.id);
            frozen.extend(
                own.find(|one| view.takes(one) && view.setup.rules.hides(one, records.freeze)),
            );
        }
    }
    frozen
}
