//! What can be asked for: the page, the results, one match, a pair's matches, and news of a change.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::gate::{self, Gate};
use super::scoreboard::Handle;
use crate::game::Games;
use crate::report::html::{MatchQuery, PairQuery, Window, write_live_page};

/// Each viewer keeps a connection open, so this limit leaves some connections for other requests.
const MOST_VIEWERS: usize = 400;
const REPLAYS_READ_AT_ONCE: usize = 2;
/// The most bytes of replays that may wait for their clients to read them.
const UNSENT_BYTES: usize = 64 << 20;

const JSON: (header::HeaderName, &str) = (header::CONTENT_TYPE, "application/json");
const BUSY: (StatusCode, &str) = (StatusCode::SERVICE_UNAVAILABLE, "the server is busy\n");

struct Shared {
    page: Bytes,
    scoreboard: Handle,
    games: Games,
    viewers: Arc<Semaphore>,
    readers: Arc<Semaphore>,
    unsent: Arc<Semaphore>,
}

pub(super) fn router(scoreboard: Handle, games: Games, gate: Gate) -> io::Result<Router> {
    let mut page = Vec::new();
    write_live_page(&mut page)?;
    let [viewers, readers, unsent] = [MOST_VIEWERS, REPLAYS_READ_AT_ONCE, UNSENT_BYTES]
        .map(|most| Arc::new(Semaphore::new(most)));
    let shared = Shared { page: page.into(), scoreboard, games, viewers, readers, unsent };
    let at = |route: &str| format!("{}/{route}", gate.prefix());
    Ok(Router::new()
        .route(&at(""), get(live_page))
        .route(&at("results"), get(results))
        .route(&at("match"), get(one_match))
        .route(&at("pair"), get(one_pair))
        .route(&at("events"), get(events))
        .layer(middleware::from_fn_with_state(gate, gate::admit))
        .with_state(Arc::new(shared)))
}

async fn live_page(State(shared): State<Arc<Shared>>) -> Html<Bytes> {
    Html(shared.page.clone())
}

async fn results(
    State(shared): State<Arc<Shared>>,
    Query(window): Query<Window>,
    headers: HeaderMap,
) -> Response {
    let Some(results) = shared.scoreboard.results(window).await else {
        return BUSY.into_response();
    };
    let encodings = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    match encodings.is_some_and(|list| list.split(',').any(|name| name.trim() == "gzip")) {
        true => ([JSON, (header::CONTENT_ENCODING, "gzip")], results.gzipped).into_response(),
        false => ([JSON], results.plain).into_response(),
    }
}

/// An answer that counts against [`UNSENT_BYTES`] until it is sent.
struct Unsent {
    json: Vec<u8>,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.json
    }
}

async fn one_match(State(shared): State<Arc<Shared>>, Query(query): Query<MatchQuery>) -> Response {
    let Some(found) = shared.scoreboard.find_match(query).await else {
        return (StatusCode::NOT_FOUND, "there is no such match\n").into_response();
    };
    let (turn, games) = (shared.readers.clone().acquire_owned().await, shared.games.clone());
    let read = move || (found.into_json(&games), turn).0;
    let Ok(Ok(json)) = tokio::task::spawn_blocking(read).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    send_json(&shared, json)
}

async fn one_pair(State(shared): State<Arc<Shared>>, Query(query): Query<PairQuery>) -> Response {
    match shared.scoreboard.find_pair(query).await.map(|found| serde_json::to_vec(&found)) {
        Some(Ok(json)) => send_json(&shared, json),
        Some(Err(_)) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        None => (StatusCode::NOT_FOUND, "there is no such pair\n").into_response(),
    }
}

fn send_json(shared: &Shared, json: Vec<u8>) -> Response {
    match shared.unsent.clone().try_acquire_many_owned(json.len().min(UNSENT_BYTES) as u32) {
        Ok(_room) => ([JSON], Bytes::from_owner(Unsent { json, _room })).into_response(),
        Err(_) => BUSY.into_response(),
    }
}

/// Sends the number of the latest results at once, and again whenever there are new ones.
async fn events(State(shared): State<Arc<Shared>>) -> Response {
    let Ok(place) = shared.viewers.clone().try_acquire_owned() else { return BUSY.into_response() };
    let mut revisions = shared.scoreboard.revisions.clone();
    revisions.mark_changed();
    let stream =
        futures_util::stream::unfold((revisions, place), async |(mut revisions, place)| {
            revisions.changed().await.ok()?;
            let event = Event::default().data(revisions.borrow_and_update().to_string());
            Some((Ok::<_, Infallible>(event), (revisions, place)))
        });
    Sse::new(stream).keep_alive(KeepAlive::default()).into_response()
}
