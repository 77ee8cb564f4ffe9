//! ICPC's Contest API, version 2026-01.

mod feed;
mod objects;
mod posts;
mod scoreboard;

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::get;
use serde_json::{Value, json};

use self::objects::{COLLECTIONS, collection};
use super::Event;
use super::downloads::{ZIP, attachment, zip};
use super::reply::{Failure, json};
use super::view::View;

pub(super) fn routes() -> Router<Arc<Event>> {
    Router::new()
        .route("/api", get(information))
        .route("/api/", get(information))
        .route("/api/contests", get(async |view: View| json(&[objects::contest(&view)])))
        .route("/api/contests/{contest}", get(contest))
        .route("/api/contests/{contest}/event-feed", get(feed::feed))
        .route("/api/contests/{contest}/{kind}", get(endpoint).post(posts::post))
        .route("/api/contests/{contest}/{kind}/{id}", get(object))
        .route("/api/contests/{contest}/submissions/{id}/files", get(files))
}

fn check_contest(view: &View, id: &str) -> Result<(), Failure> {
    let words = format!("there is no such contest; this one's id is {}", view.setup.id);
    if view.setup.id == id {
        Ok(())
    } else {
        Err(Failure::new(axum::http::StatusCode::NOT_FOUND, words))
    }
}

async fn information() -> Result<Response, Failure> {
    json(&json!({
        "version": "2026-01",
        "version_url": "https://ccs-specs.icpc.io/2026-01/contest_api",
        "provider": { "name": "referee", "version": env!("CARGO_PKG_VERSION") },
    }))
}

async fn contest(Path(id): Path<String>, view: View) -> Result<Response, Failure> {
    check_contest(&view, &id)?;
    json(&objects::contest(&view))
}

/// A collection can be filtered by each property that holds an id, where no text stands for `null`.
async fn endpoint(
    State(event): State<Arc<Event>>,
    Path((contest, kind)): Path<(String, String)>,
    Query(filters): Query<HashMap<String, String>>,
    view: View,
) -> Result<Response, Failure> {
    check_contest(&view, &contest)?;
    match &*kind {
        "access" => json(&objects::access(&view)),
        "state" => json(&objects::state(&view)),
        "scoreboard" if filters.contains_key("group_id") => {
            Err(Failure::invalid("this event has no groups"))
        }
        "scoreboard" => event.costly_json(view, |_, view| Ok(scoreboard::scoreboard(view))).await,
        _ if COLLECTIONS.contains(&&*kind) => {
            let passes = move |object: &Value| {
                let mut filters = filters.iter().filter(|(name, _)| name.ends_with("_id"));
                filters.all(|(name, wanted)| object[name].as_str().unwrap_or_default() == wanted)
            };
            event
                .costly_json(view, move |_, view| {
                    Ok(Vec::from_iter(collection(view, &kind, None).into_iter().filter(passes)))
                })
                .await
        }
        _ => Err(Failure::not_found()),
    }
}

async fn object(
    Path((contest, kind, id)): Path<(String, String, String)>,
    view: View,
) -> Result<Response, Failure> {
    check_contest(&view, &contest)?;
    json(&collection(&view, &kind, Some(&id)).pop().ok_or_else(Failure::not_found)?)
}

async fn files(
    State(event): State<Arc<Event>>,
    Path((contest, id)): Path<(String, u32)>,
    view: View,
) -> Result<Response, Failure> {
    check_contest(&view, &contest)?;
    view.own_submission(id)?;
    let bytes = event.costly_bytes(view, move |event, _| {
        let upload = event.intake.database.files(id)?;
        match Vec::from_iter(upload.files())[..] {
            [(name, contents)] if name.ends_with(".zip") => Ok(contents.to_vec()),
            _ => zip(upload
                .files()
                .map(|(name, contents)| Ok((name.to_owned(), contents.to_vec(), false)))),
        }
    });
    Ok(attachment(&format!("submission-{id}.zip"), ZIP, bytes.await?))
}
