//! The page, and what it fetches.

use std::io;
use std::path::Path;
use std::sync::{Arc, PoisonError};

use axum::body::Bytes;
use axum::extract::{self, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, Redirect, Response};
use serde::Deserialize;

use super::Event;
use super::reply::{Failure, json};
use super::setup::samples;
use super::view::View;
use crate::report::html::event::{
    Details, MatchRow, Sample, SourceFile, Statement, write_event_page,
};
use crate::report::{Shown, visit_submission};
use crate::text::{tidy, visible, visible_lines};

/// How many samples a statement shows, and how long their files may be. The download has them all.
const SAMPLES_SHOWN: usize = 5;
const LONGEST_SAMPLE: u64 = 4 << 10;
/// How much of a submission's source its page shows.
const SOURCE_BYTES: usize = 512 << 10;

#[derive(Deserialize)]
pub(super) struct TaskQuery {
    pub task: String,
}

#[derive(Deserialize)]
pub(super) struct SubmissionQuery {
    id: u32,
    /// One of its matches.
    #[serde(default, rename = "match")]
    one_match: String,
}

pub(super) fn page() -> io::Result<Html<Bytes>> {
    let mut page = Vec::new();
    write_event_page(&mut page)?;
    Ok(Html(page.into()))
}

pub(super) async fn table(view: View, headers: HeaderMap) -> Response {
    view.standings().packed.answer(&headers)
}

pub(super) async fn own(view: View) -> Result<Response, Failure> {
    json(&view.own())
}

/// DOMjudge's `submit` client prints this address.
pub(super) async fn from_submit_client(extract::Path(id): extract::Path<u32>) -> Redirect {
    Redirect::temporary(&format!("../../#submission={id}"))
}

pub(super) async fn statement(
    State(event): State<Arc<Event>>,
    Query(query): Query<TaskQuery>,
    view: View,
) -> Result<Response, Failure> {
    let task = view.task(&query.task)?;
    event
        .costly_json(view, move |_, view| {
            let task = &view.setup.contest.tasks[task];
            let mut statement = match &task.presentation.statement {
                Some(path) => Statement::read(path).map_err(io::Error::other)?,
                None => Statement::of_summary(task.game.about()),
            };
            let short_text = |path: &Path| {
                let is_short = path.metadata().ok()?.len() <= LONGEST_SAMPLE;
                Some(visible_lines(&*tidy(&is_short.then(|| std::fs::read(path))?.ok()?).ok()?))
            };
            let shown = samples(task).take(SAMPLES_SHOWN).filter_map(|file| {
                Some(Sample {
                    input: short_text(&file.path)?,
                    answer: file.paths().nth(1).as_deref().and_then(short_text),
                })
            });
            statement.samples = shown.collect();
            Ok(statement)
        })
        .await
}

impl Event {
    /// Calls `visit` with each match of a submission that the view owns.
    fn visit_matches(
        &self,
        view: &View,
        id: u32,
        visit: impl FnMut(Shown<'_>),
    ) -> Result<(), Failure> {
        view.own_submission(id)?;
        let run = self.run.read().unwrap_or_else(PoisonError::into_inner);
        let tasks = run.iter().flat_map(|run| run.plan.tasks.iter().enumerate());
        let place = { tasks }.find_map(|(task, plan)| {
            Some((task, plan.entries.iter().position(|one| one.submission == Some(id))?))
        });
        match run.as_ref().zip(place) {
            Some((run, place)) => Ok(visit_submission(run, place, view.audience(), visit)?),
            None => Ok(()),
        }
    }
}

pub(super) async fn submission(
    State(event): State<Arc<Event>>,
    Query(query): Query<SubmissionQuery>,
    view: View,
) -> Result<Response, Failure> {
    view.own_submission(query.id)?;
    event
        .costly_json(view, move |event, view| {
            let (mut matches, mut room) = (Vec::new(), SOURCE_BYTES);
            event.visit_matches(view, query.id, |shown| matches.push(MatchRow::new(&shown)))?;
            let upload = event.intake.database.files(query.id)?;
            let files = upload.files().map(|(name, contents)| {
                let text = Some(contents)
                    .filter(|_| contents.len() <= room)
                    .and_then(|bytes| tidy(bytes).ok());
                let text =
                    text.filter(|text| !text.contains('\0')).map(|text| visible_lines(&*text));
                room -= text.as_ref().map_or(0, |_| contents.len());
                SourceFile { name: visible(name), size: contents.len(), text }
            });
            Ok(Details { files: files.collect(), matches })
        })
        .await
}

pub(super) async fn replay(
    State(event): State<Arc<Event>>,
    Query(query): Query<SubmissionQuery>,
    view: View,
) -> Result<Response, Failure> {
    view.own_submission(query.id)?;
    event
        .costly_json(view, move |event, view| {
            let mut source = None;
            event.visit_matches(view, query.id, |shown| {
                if MatchRow::new(&shown).id == query.one_match {
                    source = shown.replay;
                }
            })?;
            source
                .ok_or_else(|| {
                    Failure::new(
                        StatusCode::NOT_FOUND,
                        "this match has no replay now; it may be due to be played again",
                    )
                })?
                .read_whole(&event.games)
                .map_err(Failure::invalid)
        })
        .await
}
