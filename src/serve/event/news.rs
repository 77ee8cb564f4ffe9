//! Tells an open page when its data have changed.
//!
//! A page hears only of changes to what it may see. A signal for every result would let anyone count the
//! cases that a submission behind the freeze has passed.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use tokio::sync::{OwnedSemaphorePermit, watch};

use super::Event;
use super::board::Live;
use super::gate::Pass;
use super::parties::Party;
use super::reply::{Failure, tag_of, to_json};
use super::view::View;
use crate::event::Moment;

/// A stream that follows the event for one party.
pub(super) struct Follower {
    pub event: Arc<Event>,
    party: Party,
    pass: Pass,
    changes: watch::Receiver<Arc<Live>>,
    /// How long to wait before the next view. The first needs no wait.
    pause: Option<Duration>,
    _place: OwnedSemaphorePermit,
}

impl Follower {
    pub(super) fn new(event: Arc<Event>, party: Party, pass: Pass) -> Result<Self, Failure> {
        let (_place, mut changes) = (event.parties.open_stream(party)?, event.live.subscribe());
        changes.mark_changed();
        Ok(Self { event, party, pass, changes, pause: None, _place })
    }

    /// Waits for a change, and at least for `pause` since the last. It ends once the party's link is withdrawn.
    pub(super) async fn next_view(&mut self, pause: Duration) -> Option<View> {
        if let Some(pause) = self.pause.replace(pause) {
            tokio::time::sleep(pause).await;
        }
        self.changes.changed().await.ok()?;
        self.view()
    }

    pub(super) fn view(&self) -> Option<View> {
        let view = View::of(&self.event, self.party).ok()?;
        let is_valid = |key| self.event.gate.party_of(key, &view.records) == Some(self.party);
        self.pass.0.is_none_or(is_valid).then_some(view)
    }
}

/// Sends the tags of the table and of the party's own data at once, and again whenever one differs.
pub(super) async fn news(
    State(event): State<Arc<Event>>,
    Extension(pass): Extension<Pass>,
    view: View,
) -> Result<Response, Failure> {
    // An entrant is waiting for a verdict. The host's data are large, and the public is many.
    let pause = Duration::from_millis(if view.party.entrant().is_some() { 200 } else { 500 });
    let follower = Follower::new(event, view.party, pass)?;
    let stream =
        futures_util::stream::unfold((follower, None), move |(mut follower, told)| async move {
            loop {
                let view = follower.next_view(pause).await?;
                let tags =
                    (view.standings().packed.tag.clone(), tag_of(&to_json(&view.own()).ok()?));
                if told.as_ref() != Some(&tags) {
                    let news =
                        serde_json::json!({ "table": tags.0, "own": tags.1, "now": Moment::now() });
                    return Some((
                        Ok::<_, Infallible>(sse::Event::default().data(news.to_string())),
                        (follower, Some(tags)),
                    ));
                }
            }
        });
    Ok(([("x-accel-buffering", "no")], Sse::new(stream).keep_alive(KeepAlive::default()))
        .into_response())
}
