//! Who is answered at all, and the headers of every answer.
//!
//! A private server's secret is the first part of each path. A cookie would not do, since a browser
//! sends it to every port of the host, and so to any other user's server.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

#[derive(Clone)]
pub(super) struct Gate {
    is_loopback: bool,
    secret: Option<String>,
}

impl Gate {
    pub(super) fn new(is_loopback: bool, is_public: bool) -> Self {
        let draw = || format!("{:032x}", rand::random::<u128>());
        Self { is_loopback, secret: (!is_public).then(draw) }
    }

    /// What comes before the `/` of each route.
    pub(super) fn prefix(&self) -> String {
        self.secret.as_ref().map(|secret| format!("/{secret}")).unwrap_or_default()
    }

    fn has_secret(&self, path: &str) -> bool {
        // Hashes are compared in constant time, so no delay tells how much of a guess was right.
        let [given, secret] = [path.split('/').nth(1), self.secret.as_deref()]
            .map(|text| text.map(|text| blake3::hash(text.as_bytes())));
        secret.is_none() || given == secret
    }
}

pub(super) async fn admit(State(gate): State<Gate>, request: Request, next: Next) -> Response {
    let refusal = |words: &'static str| (StatusCode::FORBIDDEN, words).into_response();
    let path = request.uri().path();
    // A web site can point its own name at 127.0.0.1, and its script could then read this server.
    let mut response = if gate.is_loopback && !names_this_machine(&request) {
        refusal("this server answers only as localhost\n")
    } else if !gate.has_secret(path) {
        refusal("this server is private; open the whole address that it printed\n")
    } else if path == gate.prefix() {
        // The page's own requests are relative, and need the last slash.
        Redirect::temporary(&format!("{path}/")).into_response()
    } else {
        next.run(request).await
    };
    add_safe_headers(&mut response);
    response
}

pub(super) fn add_safe_headers(response: &mut Response) {
    for (name, value) in [
        ("cache-control", "no-store"),
        ("x-content-type-options", "nosniff"),
        ("cross-origin-resource-policy", "same-origin"),
        ("x-frame-options", "DENY"),
        ("referrer-policy", "no-referrer"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
}

pub(super) fn names_this_machine(request: &Request) -> bool {
    let hosts = request.headers().get_all(header::HOST).iter();
    let hosts = hosts.map(|host| Authority::try_from(host.as_bytes()).ok());
    let mut hosts = hosts.chain(request.uri().authority().cloned().map(Some)).peekable();
    hosts.peek().is_some() && hosts.all(|host| host.is_some_and(is_this_machine))
}

pub(super) fn is_this_machine(host: Authority) -> bool {
    let address = host.host().trim_matches(['[', ']']).parse::<IpAddr>();
    host.host().eq_ignore_ascii_case("localhost") || address.is_ok_and(|ip| ip.is_loopback())
}
