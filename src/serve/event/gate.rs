//! Finds out who is asking, and refuses what comes from other sites.
//!
//! A link's key is the first part of each path, and the API takes a username and a password. There is no
//! cookie, since a browser would send that to every port of the host, and with other sites' forms.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::Event;
use super::parties::Party;
use super::reply::{Failure, MachineFailure, json, read_json};
use crate::event::{HOST_USERNAME, KeyHash, Records, key_of};
use crate::game::InputError;
use crate::process::host_name;
use crate::serve::connections::Guest;
use crate::serve::gate::{add_safe_headers, names_this_machine};

const DEAD_LINK: &str = "this link is wrong or no longer valid; entrants get a new one from the host, and the host's own is printed at each start";
const KEY_LENGTH: usize = 32;
/// A wrong password or link is answered after this long. A right one never waits, so that nobody can
/// lock an entrant out by guessing in their name.
const WRONG_GUESS_DELAY: Duration = Duration::from_secs(1);
const MOST_WAITING_GUESSES: usize = 32;

/// Where entrants reach the server.
pub(crate) struct PublicAddress {
    /// It ends in a slash.
    pub base: String,
    /// The host and the port of `--url`, if that was given.
    authority: Option<String>,
    is_loopback: bool,
}

impl PublicAddress {
    /// Refuses to let passwords cross a network in the clear, unless `allows_plain_http`.
    pub(crate) fn new(
        listener: SocketAddr,
        url: Option<&str>,
        allows_plain_http: bool,
    ) -> Result<Self, InputError> {
        let (base, is_loopback) =
            (url.map(Self::base_of).transpose()?, listener.ip().is_loopback());
        let uri = base.as_ref().and_then(|base| base.parse::<Uri>().ok());
        let authority = uri.as_ref().and_then(Uri::authority).cloned();
        let is_safe = match &uri {
            Some(uri) if uri.scheme_str() == Some("https") => true,
            _ => is_loopback && authority.clone().is_none_or(crate::serve::gate::is_this_machine),
        };
        if !is_safe && !allows_plain_http {
            return Err(InputError::new(
                "passwords would cross the network in the clear; put a proxy with TLS in front and give its \
                 address as --url https://…, or add --plain-http on a network that you trust",
            ));
        }
        let own = match listener.ip().is_unspecified() {
            true => format!("http://{}:{}/", host_name(), listener.port()),
            false => format!("http://{listener}/"),
        };
        Ok(Self {
            base: base.unwrap_or(own),
            authority: authority.map(|one| one.to_string()),
            is_loopback,
        })
    }

    /// The value of `--url`, with a slash at its end.
    pub(crate) fn base_of(url: &str) -> Result<String, InputError> {
        let is_plain =
            |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none();
        match url.parse::<Uri>().is_ok_and(|uri| is_plain(&uri)) && !url.contains(['#', '@']) {
            true => Ok(format!("{}/", url.trim_end_matches('/'))),
            false => {
                Err(InputError::new("--url must be an address such as https://contest.example.org"))
            }
        }
    }
}

pub(super) struct Gate {
    address: PublicAddress,
    /// Drawn at each start, and never stored.
    host_key: String,
    guesses: Semaphore,
}

/// The hash of the key that a request came with, by which a stream finds that it has been withdrawn.
#[derive(Clone, Copy)]
pub(super) struct Pass(pub Option<KeyHash>);

impl Gate {
    pub(super) fn new(address: PublicAddress) -> Self {
        let host_key = format!("{:032x}", rand::random::<u128>());
        Self { address, host_key, guesses: Semaphore::new(MOST_WAITING_GUESSES) }
    }

    pub(super) fn addresses(&self) -> [String; 2] {
        [format!("{}{}/", self.address.base, self.host_key), self.address.base.clone()]
    }

    pub(super) fn base(&self) -> &str {
        &self.address.base
    }

    /// Hashes are compared, so no delay tells how much of a guess was right.
    pub(super) fn party_of(&self, key: KeyHash, records: &Records) -> Option<Party> {
        let host = (key == KeyHash::of(&self.host_key)).then_some(Party::Host);
        host.or_else(|| records.entrant_with_key(key).map(Party::Entrant))
    }

    async fn refuse_guess(&self, refusal: Failure) -> Failure {
        let Ok(_waiting) = self.guesses.try_acquire() else {
            return Failure::too_many("wrong passwords");
        };
        tokio::time::sleep(WRONG_GUESS_DELAY).await;
        refusal
    }

    /// A web site can point its own name at 127.0.0.1, and its script could then read this server.
    fn answers_to(&self, request: &Request) -> bool {
        let is_public_name = |host: &str| {
            let without_port = |name: &str| {
                name.parse::<axum::http::uri::Authority>().ok().map(|one| one.host().to_lowercase())
            };
            self.address
                .authority
                .as_ref()
                .is_some_and(|own| without_port(own) == without_port(host))
        };
        !self.address.is_loopback
            || names_this_machine(request)
            || text(request.headers(), "host").is_some_and(is_public_name)
    }

    /// A browser says where a request comes from. Other clients say nothing, and carry no ambient password.
    fn is_from_other_site(&self, headers: &HeaderMap) -> bool {
        let is_own = |origin: &str| {
            let authority = origin.split_once("://").map(|(_, authority)| authority);
            let known = [text(headers, "host"), self.address.authority.as_deref()];
            authority.is_some_and(|one| {
                known.into_iter().flatten().any(|own| own.eq_ignore_ascii_case(one))
            })
        };
        text(headers, "sec-fetch-site").is_some_and(|site| !["same-origin", "none"].contains(&site))
            || headers.contains_key(header::ORIGIN) && !text(headers, "origin").is_some_and(is_own)
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The key of a username and a password. The host's password is the key in the host's address.
fn key_for(username: &str, password: &str) -> String {
    if username == HOST_USERNAME { password.to_owned() } else { key_of(username, password) }
}

fn key_of_basic(authorization: &HeaderValue) -> Option<String> {
    let (scheme, encoded) = authorization.to_str().ok()?.split_once(' ')?;
    let pair = String::from_utf8(BASE64_STANDARD.decode(encoded.trim()).ok()?).ok()?;
    let (username, password) =
        pair.split_once(':').filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    Some(key_for(username, password))
}

pub(super) async fn admit(
    State(event): State<Arc<Event>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = answer(&event, request, next).await.into_response();
    if let Some(MachineFailure(cause)) = response.extensions_mut().remove() {
        event.note_failure(Some(format!("a request failed: {cause}")));
    }
    add_safe_headers(&mut response);
    response
}

async fn answer(event: &Event, mut request: Request, next: Next) -> Result<Response, Failure> {
    let gate = &event.gate;
    if !gate.answers_to(&request) {
        return Err(Failure::forbidden(
            "this server answers only as localhost, or under its --url",
        ));
    } else if ![Method::GET, Method::HEAD].contains(request.method())
        && gate.is_from_other_site(request.headers())
    {
        return Err(Failure::forbidden("this request comes from another site"));
    }
    let target = request.uri().path_and_query().map_or("/", |target| target.as_str()).to_owned();
    let first = request.uri().path().split('/').nth(1).unwrap_or_default();
    let link = Some(first.to_owned())
        .filter(|key| key.len() == KEY_LENGTH && key.bytes().all(|one| one.is_ascii_hexdigit()));
    let basic = request
        .headers()
        .get(header::AUTHORIZATION)
        .map(|value| key_of_basic(value).unwrap_or_default());
    let key = link.as_ref().or(basic.as_ref()).map(|key| KeyHash::of(key));
    let party = match key {
        Some(key) => gate.party_of(key, &*event.intake.database.records()?),
        None => Some(Party::Strangers),
    };
    let Some(party) = party else {
        let refusal = match link {
            Some(_) => Failure::forbidden(DEAD_LINK),
            None => Failure::new(StatusCode::UNAUTHORIZED, "the username or the password is wrong"),
        };
        let refusal = gate.refuse_guess(refusal).await;
        let is_read_by_person = link.is_some()
            && text(request.headers(), "accept").is_some_and(|kinds| kinds.contains("text/html"));
        return if is_read_by_person { Ok(refusal.into_plain_text()) } else { Err(refusal) };
    };
    if let Some(key) = link {
        match target[1 + KEY_LENGTH..]
            .parse::<Uri>()
            .ok()
            .filter(|_| target[1 + KEY_LENGTH..].starts_with('/'))
        {
            Some(rest) => *request.uri_mut() = rest,
            // The page's own requests are relative, and need the last slash.
            None => return Ok(Redirect::temporary(&format!("{key}/")).into_response()),
        }
    }
    request
        .extensions()
        .get::<Guest>()
        .into_iter()
        .for_each(|guest| guest.belongs_to(party.number()));
    request.extensions_mut().insert(party);
    request.extensions_mut().insert(Pass(key));
    let _counted = event.parties.admit(party).await?;
    Ok(next.run(request).await)
}

#[derive(Deserialize)]
struct SignIn {
    username: String,
    password: String,
}

/// Gives the key of the link that belongs to a username and a password.
pub(super) async fn sign_in(
    State(event): State<Arc<Event>>,
    request: Request,
) -> Result<Response, Failure> {
    let SignIn { username, password } = read_json(request.into_body()).await?;
    let key = key_for(username.trim(), password.trim());
    let party = event.gate.party_of(KeyHash::of(&key), &*event.intake.database.records()?);
    match party {
        Some(_) => json(&serde_json::json!({ "key": key })),
        None => Err(event
            .gate
            .refuse_guess(Failure::forbidden("the username or the password is wrong"))
            .await),
    }
}
