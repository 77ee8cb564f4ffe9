//! The four promises that every feature, format and route must keep. A new one joins these tests.

mod agreement;
#[path = "../serve/client.rs"]
mod client;
mod event;
mod field;
#[path = "../event/hall.rs"]
mod hall;
mod sameness;
mod secrets;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::Desk;

const RUN: &str = "runs/referee";
/// Every format that can be made for any audience.
const FORMATS: [&str; 8] =
    ["table", "json", "csv", "standings-csv", "overall-csv", "markdown", "junit", "html"];

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

/// A JSON value as a CSV cell would have it.
fn word(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
    }
}

/// Some keys of an object, as one line.
fn line(object: &Value, keys: &[&str]) -> String {
    Vec::from_iter(keys.iter().map(|key| word(&object[key]))).join(" ")
}

impl Desk {
    #[track_caller]
    fn report(&self, flags: &str) -> String {
        self.run(&format!("report {RUN} {flags}")).exits(0).stdout
    }

    #[track_caller]
    fn results(&self) -> Value {
        serde_json::from_str(&self.report("--json")).unwrap()
    }
}
