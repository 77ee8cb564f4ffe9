//! The event feed: every object that a party may see, and from then on each change to those.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::check_contest;
use super::objects::{COLLECTIONS, collection, contest, state};
use crate::serve::event::Event;
use crate::serve::event::gate::Pass;
use crate::serve::event::news::Follower;
use crate::serve::event::reply::Failure;
use crate::serve::event::view::View;

const PAUSE: Duration = Duration::from_millis(250);
/// The clock alone can change the state, so the feed looks again after this long, and sends a line end
/// to keep the connection.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);

/// A hash of each object that has been sent, by its kind's place in the feed and its id.
#[derive(Default)]
struct Sent(BTreeMap<(usize, Option<String>), u64>);

impl Sent {
    /// The lines that bring a client up to date.
    fn update(&mut self, view: &View) -> Vec<u8> {
        let kinds = Vec::from_iter(["contest"].into_iter().chain(COLLECTIONS).chain(["state"]));
        let (mut old, mut lines) = (std::mem::take(&mut self.0), Vec::new());
        let line = |kind: usize, id: &Option<String>, data: Value| {
            format!("{}\n", json!({ "type": kinds[kind], "id": id, "data": data }))
        };
        for (at, kind) in kinds.iter().enumerate() {
            let objects = match *kind {
                "contest" => vec![(None, contest(view))],
                "state" => vec![(None, state(view))],
                _ => collection(view, kind, None)
                    .into_iter()
                    .map(|one| (one["id"].as_str().map(str::to_owned), one))
                    .collect(),
            };
            for (id, object) in objects {
                let (line, key) = (line(at, &id, object), (at, id));
                let hash =
                    u64::from_le_bytes(blake3::hash(line.as_bytes()).as_bytes().as_chunks().0[0]);
                if old.remove(&key) != Some(hash) {
                    lines.extend(line.bytes());
                }
                self.0.insert(key, hash);
            }
        }
        // An object goes only after those that refer to it.
        lines.extend(
            old.into_keys().rev().flat_map(|(kind, id)| line(kind, &id, Value::Null).into_bytes()),
        );
        lines
    }
}

/// With `stream=false` the feed ends once it has caught up, as DOMjudge's does.
pub(super) async fn feed(
    State(event): State<Arc<Event>>,
    Path(contest): Path<String>,
    Query(query): Query<HashMap<String, String>>,
    Extension(pass): Extension<Pass>,
    view: View,
) -> Result<Response, Failure> {
    check_contest(&view, &contest)?;
    if query.contains_key("since_token") {
        return Err(Failure::invalid("this feed has no tokens; read it from the beginning"));
    }
    let headers =
        [(header::CONTENT_TYPE.as_str(), "application/x-ndjson"), ("x-accel-buffering", "no")];
    if query.get("stream").is_some_and(|value| value == "false") {
        return Ok((
            headers,
            event.costly_bytes(view, |_, view| Ok(Sent::default().update(view))).await?,
        )
            .into_response());
    }
    let follower = Follower::new(event, view.party, pass)?;
    let stream =
        futures_util::stream::unfold((follower, Arc::default()), async |(mut follower, sent)| {
            let lines = next_lines(&mut follower, &sent).await?;
            Some((Ok::<_, Infallible>(lines), (follower, sent)))
        });
    Ok((headers, Body::from_stream(stream)).into_response())
}

/// Nothing is sent for a change that the party cannot see, not even an empty line.
async fn next_lines(follower: &mut Follower, sent: &Arc<std::sync::Mutex<Sent>>) -> Option<Bytes> {
    let silence_ends = tokio::time::Instant::now() + LONGEST_SILENCE;
    loop {
        let (view, is_overdue) =
            match tokio::time::timeout_at(silence_ends, follower.next_view(PAUSE)).await {
                Ok(view) => (view?, false),
                Err(_) => (follower.view()?, true),
            };
        let sent = sent.clone();
        let update = move |_: &Event, view: &View| {
            Ok(sent.lock().map(|mut sent| sent.update(view)).unwrap_or_default())
        };
        match follower.event.costly_bytes(view, update).await.ok()? {
            lines if !lines.is_empty() => return Some(lines),
            _ if is_overdue => return Some(Bytes::from_static(b"\n")),
            _ => {}
        }
    }
}
