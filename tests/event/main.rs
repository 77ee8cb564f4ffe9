//! Events, as a host's commands and an HTTP client see them. `tests/standing/event/` has their part of the
//! standing tests, and `tests/browser/event.test.js` their pages.

mod api;
#[path = "../serve/client.rs"]
mod client;
mod commands;
mod door;
mod gate;
mod hall;
mod icpc;
mod judging;
mod league;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;

/// Some keys of each object of a list, as one line for each.
fn lines(list: &Value, keys: &[&str]) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line = |object: &Value| Vec::from_iter(keys.iter().map(|key| word(&object[key]))).join(" ");
    list.as_array().unwrap().iter().map(line).collect()
}
