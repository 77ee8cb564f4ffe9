//! The bodies of requests and answers, and the refusals.

use std::io::{self, Write};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OwnedSemaphorePermit;

use super::Event;
use super::view::View;
use crate::event::Refusal;

pub(super) const JSON: &str = "application/json";
const LARGEST_JSON: usize = 64 << 10;
const JSON_TIME: Duration = Duration::from_secs(10);

/// A request that is not done. Its body is the Contest API's form of an error.
#[derive(Debug)]
pub(super) struct Failure {
    status: StatusCode,
    words: String,
    wait: Option<Duration>,
    /// The machine's own error, which can name its paths.
    cause: Option<String>,
}

/// Marks an answer for the gate, which tells the host.
#[derive(Clone)]
pub(super) struct MachineFailure(pub String);

impl Failure {
    pub(super) fn new(status: StatusCode, words: impl Into<String>) -> Self {
        Self { status, words: words.into(), wait: None, cause: None }
    }

    pub(super) fn invalid(words: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, words)
    }

    pub(super) fn forbidden(words: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, words)
    }

    pub(super) fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is no such thing here")
    }

    pub(super) fn unknown_party() -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "this needs your username and password, or your link")
    }

    pub(super) fn into_plain_text(self) -> Response {
        (self.status, format!("{}\n", self.words)).into_response()
    }

    pub(super) fn too_many(what: &str) -> Self {
        let words = format!("there are too many {what} at once; try again in a moment");
        Self {
            wait: Some(Duration::from_secs(1)),
            ..Self::new(StatusCode::TOO_MANY_REQUESTS, words)
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        let words = "the server could not do this, and the host has been told; nothing was stored, so try again";
        Self { cause: Some(error.to_string()), ..Self::new(StatusCode::SERVICE_UNAVAILABLE, words) }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Invalid(words) => Self::invalid(words),
            Refusal::Forbidden(words) => Self::forbidden(words),
            Refusal::TooLarge(words) => Self::new(StatusCode::PAYLOAD_TOO_LARGE, words),
            Refusal::TooSoon { words, wait } => {
                Self { wait: Some(wait), ..Self::new(StatusCode::TOO_MANY_REQUESTS, words) }
            }
            Refusal::Machine(error) => error.into(),
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let body = serde_json::json!({ "code": self.status.as_u16(), "message": self.words });
        let mut response =
            (self.status, [(header::CONTENT_TYPE, JSON)], format!("{body}\n")).into_response();
        if let Some(wait) = self.wait {
            response
                .headers_mut()
                .insert(header::RETRY_AFTER, (wait.as_secs_f64().ceil() as u64).into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            let scheme = HeaderValue::from_static("Basic realm=\"referee\", charset=\"UTF-8\"");
            response.headers_mut().insert(header::WWW_AUTHENTICATE, scheme);
        }
        self.cause
            .into_iter()
            .for_each(|cause| drop(response.extensions_mut().insert(MachineFailure(cause))));
        response
    }
}

/// JSON that many will ask for, with its compressed form and a tag that changes with it.
#[derive(Default)]
pub(super) struct Packed {
    plain: Bytes,
    gzipped: Bytes,
    pub tag: String,
}

impl Packed {
    pub(super) fn json(value: &impl Serialize) -> io::Result<Self> {
        let plain = serde_json::to_vec(value)?;
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&plain)?;
        Ok(Self { tag: tag_of(&plain), gzipped: encoder.finish()?.into(), plain: plain.into() })
    }

    pub(super) fn answer(&self, headers: &HeaderMap) -> Response {
        let encodings = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
        match encodings.is_some_and(|list| list.split(',').any(|name| name.trim() == "gzip")) {
            true => (
                [(header::CONTENT_TYPE, JSON), (header::CONTENT_ENCODING, "gzip")],
                self.gzipped.clone(),
            )
                .into_response(),
            false => ([(header::CONTENT_TYPE, JSON)], self.plain.clone()).into_response(),
        }
    }
}

pub(super) fn tag_of(bytes: &[u8]) -> String {
    format!("{:.16}", blake3::hash(bytes).to_hex())
}

pub(super) fn to_json(value: &impl Serialize) -> Result<Vec<u8>, Failure> {
    Ok(serde_json::to_vec(value).map_err(io::Error::from)?)
}

pub(super) fn json(value: &impl Serialize) -> Result<Response, Failure> {
    Ok(([(header::CONTENT_TYPE, JSON)], to_json(value)?).into_response())
}

/// Reads a small body of JSON.
pub(super) async fn read_json<T: DeserializeOwned>(body: Body) -> Result<T, Failure> {
    let too_large = || Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "the request is too large");
    parse_json(&read_body(body, LARGEST_JSON, JSON_TIME, too_large).await?)
}

pub(super) fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(bytes)
        .map_err(|error| Failure::invalid(format!("the request cannot be read: {error}")))
}

pub(super) async fn read_body(
    body: Body,
    most: usize,
    time: Duration,
    too_large: impl FnOnce() -> Failure,
) -> Result<Bytes, Failure> {
    let read = tokio::time::timeout(time, axum::body::to_bytes(body, most)).await;
    // If the body broke off instead, nobody is left to read the answer.
    read.map_err(|_| {
        Failure::new(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive")
    })?
    .map_err(|_| too_large())
}

/// An answer that counts against its party's share until it is sent.
struct Unsent {
    bytes: Vec<u8>,
    _room: Option<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Event {
    /// Makes a costly answer out of the party's own share of time and memory.
    pub(super) async fn costly_bytes(
        self: &Arc<Self>,
        view: View,
        make: impl FnOnce(&Self, &View) -> Result<Vec<u8>, Failure> + Send + 'static,
    ) -> Result<Bytes, Failure> {
        let (event, party) = (self.clone(), view.party);
        // No more is made for a party that has left its whole share unread.
        drop(self.parties.room_to_send(party, 1).await);
        let bytes = self.parties.work(party, move || make(&event, &view)).await?;
        let room = self.parties.room_to_send(party, bytes.len()).await;
        Ok(Bytes::from_owner(Unsent { bytes, _room: room }))
    }

    pub(super) async fn costly_json<T: Serialize>(
        self: &Arc<Self>,
        view: View,
        make: impl FnOnce(&Self, &View) -> Result<T, Failure> + Send + 'static,
    ) -> Result<Response, Failure> {
        let bytes = self.costly_bytes(view, |event, view| to_json(&make(event, view)?)).await?;
        Ok(([(header::CONTENT_TYPE, JSON)], bytes).into_response())
    }

    pub(super) fn note_failure(&self, cause: Option<String>) {
        *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = cause;
    }
}
