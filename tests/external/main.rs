//! Outside judges and problem packages, through the real binary.

mod batch;
mod blame;
mod comparison;
mod fair_hosts;
mod hosts;
mod interactive;
mod left_files;
mod named_files;
mod package_tools;
mod packages;
mod passes;
mod ranking;
mod refusals;
mod scores;
mod scoring;
mod seat_lines;
mod seats;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::Desk;

/// Adds two numbers.
const SUM: &str = "read a b; echo $((a + b))\n";

/// A folder with the case `1.in`, its answer, and `sum.sh`, which solves it.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("1.in", "2 3\n");
    desk.write("1.ans", "5\n");
    desk.write("sum.sh", SUM);
    desk
}

/// Plays `1.in`, and checks the exit status and that the transcript verifies.
#[track_caller]
fn play(desk: &Desk, words: &str) -> Value {
    let ran = desk.run(&format!("play external --case 1.in {words} --json --transcript t.jsonl"));
    let result = ran.json();
    ran.exits(match text(&result["verdict"]) {
        "accepted" => 0,
        "referee-error" => 3,
        _ => 1,
    });
    desk.run("replay t.jsonl --verify").exits(0).says("consistency");
    result
}

#[track_caller]
fn assert_ends(result: &Value, verdict: &str, words: &str) {
    let is_so = result["verdict"] == verdict && text(&result["message"]).contains(words);
    assert!(is_so, "not {verdict} with {words:?}: {result:#}");
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// One key of each seat of a result.
fn column(result: &Value, key: &str) -> Value {
    result["seats"].as_array().unwrap().iter().map(|seat| seat[key].clone()).collect()
}

/// Every match of a run.
fn matches(desk: &Desk, run: &str) -> Vec<Value> {
    let report = desk.run(&format!("report {run} --format json")).json();
    report["matches"].as_array().unwrap().clone()
}
