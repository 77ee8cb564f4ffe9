//! `bench --baseline`.

use std::fs;

use crate::bench::boards;
use crate::support::Desk;
use crate::{ONE_BOARD, WRONG, contest, right, rows};

#[test]
fn only_a_regression_exits_1() {
    let (desk, cases) = boards(8);
    desk.write("bot.sh", right());
    desk.json(&format!("bench takuzu bot.sh {cases} --run-dir good"));
    // The baseline keeps its own copies of the cases.
    fs::remove_file(desk.path("b1")).unwrap();
    let journal = desk.read("good/journal.jsonl");
    let keys = ["a", "b", "outcome", "cases"];
    let compared = |line: &str| rows(&desk.json(line)["comparisons"], &keys);
    assert_eq!(compared("bench takuzu bot.sh --baseline good"), ["baseline:bot bot undecided 8"]);
    desk.write("bot.sh", WRONG);
    for _ in 0..2 {
        let ran = desk.run("bench takuzu bot.sh --baseline good --run-dir bad").exits(1);
        ran.says("a regression: bot scores 1.000 less than the baseline");
    }
    desk.run("replay --verify bad").exits(0);
    assert_eq!(
        compared("bench takuzu bots/right.sh --baseline bad"),
        ["baseline:bot right b-better 8"]
    );
    desk.run("bench takuzu bot.sh --baseline good --run-dir ./good").exits(2).says("only read");
    assert_eq!(desk.read("good/journal.jsonl"), journal);
}

#[test]
fn a_baseline_lends_its_drawn_seed_its_rules_and_its_number_of_cases() {
    let desk = Desk::new();
    let earlier = desk.json("bench maze builtin:explorer --size 2x2,3x3 --cases 4 --run-dir old");
    let later = desk.json("bench maze builtin:explorer --baseline old");
    assert_eq!((&later["seed"], &later["played"]), (&earlier["seed"], &4.into()));
    assert_eq!(later["programs"][0]["score"], earlier["programs"][0]["score"]);
    for flags in ["--seed 1", "--size 4x4", "--cases 5"] {
        let ran = desk.run(&format!("bench maze builtin:explorer --baseline old {flags}"));
        ran.exits(2).says("old: the baseline has other cases");
    }
}

#[test]
fn an_unfit_baseline_is_refused() {
    let desk = contest(ONE_BOARD);
    desk.json("grade");
    let two = "bench takuzu bots/right.sh bots/wrong.sh --cases 2 --seed 1";
    desk.json(&format!("{two} --run-dir two"));
    desk.json(&format!("{two} --run-dir part --shard 1/2"));
    desk.json(&format!("{two} --run-dir half --entry right"));
    for (rest, cause) in [
        ("takuzu builtin:reference --baseline runs/referee", "this is one of grade"),
        ("maze builtin:reference --baseline two", "a run of takuzu, not of maze"),
        (
            "takuzu builtin:reference --baseline two",
            "no program named reference; it has right, wrong",
        ),
        ("takuzu bots/right.sh --baseline part", "merge the shards first"),
        ("takuzu bots/right.sh --baseline half", "this run is unfinished"),
    ] {
        desk.run(&format!("bench {rest}")).exits(2).says(cause);
    }
}
