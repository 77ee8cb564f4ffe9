//! `bench`: its statistics, its breakdowns and its early stop.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{BOARD, Desk, WINNING_MOVES};
use crate::{contest, list, right, rows};

/// A desk with `count` copies of one board, and the flags that name them.
pub fn boards(count: usize) -> (Desk, String) {
    let desk = contest("");
    let flags = (1..=count).map(|number| {
        desk.write(&format!("b{number}"), BOARD);
        format!("--case b{number} ")
    });
    let flags = flags.collect();
    (desk, flags)
}

#[track_caller]
fn assert_near(interval: &Value, expected: [f64; 2]) {
    let is_near = |end: usize| (interval[end].as_f64().unwrap() - expected[end]).abs() < 1e-3;
    assert!(is_near(0) && is_near(1), "{interval} is not {expected:?}");
}

#[test]
fn failures_count_as_zero_and_pairs_share_the_chance_of_error() {
    let (desk, cases) = boards(6);
    let two = desk.json(&format!("bench takuzu bots/wrong.sh bots/right.sh {cases}"));
    assert_eq!(
        rows(&two["programs"], &["name", "matches", "accepted", "score"]),
        ["wrong 6 0 0.0", "right 6 6 1.0"]
    );
    assert_near(&two["programs"][1]["score_interval"], [0.025f64.powf(1.0 / 6.0), 1.0]);
    let keys = ["a", "b", "outcome", "difference"];
    assert_eq!(rows(&two["comparisons"], &keys), ["wrong right b-better -1.0"]);
    assert_eq!(rows(&two["programs"][0]["worst"], &["case"]), ["b1", "b2", "b3"]);
    assert_eq!(two["programs"][1]["worst"], json!([]));

    // Six wins in a row have a chance of 1 in 32, which is too likely among three pairs.
    let three =
        desk.json(&format!("bench takuzu bots/wrong.sh bots/right.sh bots/right.sh {cases}"));
    assert_eq!(
        rows(&three["comparisons"], &keys),
        [
            "wrong right undecided -1.0",
            "wrong right-2 undecided -1.0",
            "right right-2 undecided 0.0"
        ]
    );
}

#[test]
fn a_program_has_its_steps_time_memory_and_worst_cases() {
    let desk = Desk::new();
    desk.write("slow.sh", format!("printf '{}{WINNING_MOVES}'", "wait\n".repeat(7)));
    let line = "bench maze slow.sh --case maze.txt";
    let program = desk.json(line)["programs"][0].take();
    assert_eq!(program["steps"], json!({ "median": 14.0, "p95": 14.0 }));
    assert!(
        program["move_ms"]["p95"].is_number() && program["peak_memory_bytes"]["median"].is_number()
    );
    let transcript = program["worst"][0]["transcript"].as_str().unwrap();
    desk.run(line)
        .exits(0)
        .says("slow: case maze.txt, score 0.500")
        .says(transcript)
        .says("0 played, 1 reused");
}

#[test]
fn programs_meet_the_same_cases_in_turn() {
    let desk = contest("");
    desk.json("bench takuzu bots/right.sh bots/wrong.sh --cases 2 --jobs 1 --run-dir runs/referee");
    let journal = desk.journal();
    assert_eq!(
        rows(&journal.clone().into(), &["case", "entry"]),
        ["1 right", "1 wrong", "2 right", "2 wrong"]
    );
    let sent = |played: &Value| {
        let path = played["transcript"]["path"].as_str().unwrap();
        desk.run(&format!("replay --sent runs/referee/{path}")).exits(0).stdout
    };
    let sent: Vec<String> = journal.iter().map(sent).collect();
    assert!(sent[0] == sent[1] && sent[2] == sent[3] && sent[0] != sent[2], "{sent:?}");
}

#[test]
fn mixed_sizes_are_even_and_each_meets_every_algorithm() {
    let desk = Desk::new();
    desk.write("idle.sh", "");
    let line = "bench maze idle.sh --size 10x10,2x2 --cases 60 --run-dir runs/referee";
    let json = desk.json(&format!("{line} --by size"));
    assert_eq!(rows(&json["by"]["size"], &["value", "cases"]), ["2x2 30", "10x10 30"]);
    let properties: Value =
        desk.journal().iter().map(|played| played["properties"].clone()).collect();
    assert_eq!(BTreeSet::from_iter(rows(&properties, &["size", "algorithm"])).len(), 12);
    desk.run(&format!("{line} --by algorithm")).exits(0).says("By algorithm").says("0 played");
    desk.run(&format!("{line} --by colour"))
        .exits(2)
        .says("no property \"colour\"; they have algorithm");
}

#[test]
fn until_decided_stops_at_the_same_case_whatever_the_jobs() {
    let desk = contest("");
    let line = "bench takuzu builtin:reference bots/wrong.sh --until-decided --seed 1";
    let one = desk.json(&format!("{line} --jobs 1 --run-dir one"));
    let eight = desk.json(&format!("{line} --jobs 8 --run-dir eight"));
    assert_eq!(rows(&one["comparisons"], &["outcome", "cases"]), ["a-better 8"]);
    assert_eq!(one["comparisons"], eight["comparisons"]);
    assert!(one["played"].as_u64().unwrap() < 2000);
    assert_eq!(desk.counts(&format!("{line} --run-dir one"))[0], 0);
    assert_eq!(list(&desk.json("report eight")["matches"]).len(), 16);
    // However far its workers played on, it lends just the cases that decided it.
    assert_eq!(desk.json("bench takuzu builtin:reference --baseline eight")["played"], 8);
}

#[test]
fn until_decided_shows_equals_within_the_tolerance_or_ends_undecided() {
    let desk = contest("");
    let outcome = |flags: &str| {
        let line =
            format!("bench takuzu bots/wrong.sh bots/wrong.sh --until-decided --cases 30 {flags}");
        rows(&desk.json(&line)["comparisons"], &["outcome", "cases"]).concat()
    };
    assert_eq!(outcome(""), "undecided 30");
    assert!(outcome("--tolerance 0.3").starts_with("equivalent 1"));
    desk.run("bench takuzu bots/wrong.sh --until-decided").exits(2).says("needs two programs");
}

#[test]
fn a_referee_error_is_shown_and_never_scored() {
    let desk = contest("[language.rare]\nextensions = ['rare']\nrun = 'no-such-tool {source}'");
    desk.write("lost.rare", right());
    let line = "bench takuzu lost.rare bots/right.sh --until-decided";
    desk.run(line).exits(3).says("The run is unfinished").says("no-such-tool is not installed");
    let json = desk.run(&format!("{line} --json")).exits(3).json();
    assert_eq!(rows(&json["programs"], &["matches", "score"])[0], "0 null");
    assert!(json["played"].as_u64().unwrap() < 2000);
}

#[test]
fn a_mistyped_program_or_case_fails_before_any_match() {
    let desk = contest("");
    desk.run("bench takuzu bots/right.sh bots/rihgt.sh").exits(2).says("bots/rihgt.sh");
    desk.run("bench takuzu bots/right.sh --case bored.txt").exits(2).says("bored.txt");
    desk.run("bench maze builtin:random --size 3x3,big").exits(2).says("big");
    assert!(!desk.path("runs").exists());
}

#[test]
fn six_wins_in_a_row_name_a_winner_but_leave_its_lead_open() {
    let desk = Desk::new();
    desk.write("quits.sh", "exit 0");
    for (game, winner) in [("takuzu", "reference"), ("light-cycles", "random")] {
        let json = desk.json(&format!("bench {game} builtin:{winner} quits.sh --cases 6"));
        let comparison = &json["comparisons"][0];
        assert_eq!(comparison["outcome"], "a-better", "{comparison}");
        // A program that wins 54.1% of all cases wins six in a row once in forty times.
        let least = comparison["interval"][0].as_f64().unwrap();
        assert!((least - 0.081).abs() < 0.001, "{comparison}");
    }
}

#[test]
fn a_lead_that_never_varies_still_has_an_interval() {
    let desk = Desk::new();
    desk.write("maze.txt", "+---+\n|@#  \n+---+\n");
    desk.write("straight.sh", "yes east | head -3; cat >/dev/null");
    desk.write("slow.sh", "yes north | head -3; yes east | head -3; cat >/dev/null");
    (0..20).for_each(|case| _ = desk.write(&format!("cases/{case}.txt"), desk.read("maze.txt")));
    let json = desk.json("bench maze straight.sh slow.sh --case cases");
    let comparison = &json["comparisons"][0];
    assert_eq!(comparison["difference"], 0.5, "{comparison}");
    // A kind of case that makes up 16.8% of all is missing from twenty once in forty times.
    for (end, expected) in [(0, 0.247), (1, 0.584)] {
        let found = comparison["interval"][end].as_f64().unwrap();
        assert!((found - expected).abs() < 0.001, "{comparison}");
    }
}

#[test]
fn scores_without_a_limit_that_never_vary_still_have_intervals() {
    let desk = Desk::new();
    desk.write("judge.sh", "echo \"Score = $(cat $2)\"");
    desk.write("high.sh", "echo 100");
    desk.write("low.sh", "echo 50");
    (0..20).for_each(|case| _ = desk.write(&format!("cases/{case}.in"), ""));
    let judged = "--convention score --judge judge.sh --scoring mean --case cases";
    let json = desk.json(&format!("bench external high.sh low.sh {judged}"));
    let intervals = [&json["comparisons"][0]["interval"], &json["programs"][0]["score_interval"]];
    for (interval, expected) in intervals.into_iter().zip([[24.7, 58.4], [83.2, 116.8]]) {
        let is_near = |end: usize| (interval[end].as_f64().unwrap() - expected[end]).abs() < 0.1;
        assert!(is_near(0) && is_near(1), "{interval}");
    }
}
