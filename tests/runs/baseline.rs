//! `bench --baseline`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::bench::boards;
use crate::support::{Desk, Ran, project};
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
        ran.says("a regression: bot is worse than the baseline, by 1.000");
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

/// Copies a stored run of the release whose seeds gave other cases.
fn copy_stored_run(desk: &Desk, name: &str, to: &str) {
    let mut copy = desk.command_of("cp", "-r");
    Ran::of(copy.arg(project(&format!("tests/formats/editions/{name}"))).arg(to)).exits(0);
}

/// The transcripts of the matches that a run played itself.
fn own_transcripts(run: &Path) -> impl Iterator<Item = PathBuf> {
    glob::glob(&format!("{}/transcripts/*/*/*.zst", run.display())).unwrap().map(Result::unwrap)
}

/// The text of each case that a run played itself, by the case's name.
fn cases_played(desk: &Desk, run: &str) -> BTreeMap<String, Value> {
    let case = |path| {
        let text = zstd::decode_all(fs::File::open(path).unwrap()).unwrap();
        let header = text.split(|&byte| byte == b'\n').next().unwrap();
        let header: Value = serde_json::from_slice(header).unwrap();
        (header["case_name"].as_str().unwrap().to_owned(), header["case"].clone())
    };
    own_transcripts(&desk.path(run)).map(case).collect()
}

#[test]
fn a_baseline_lends_the_cases_that_it_played_though_its_seed_now_gives_others() {
    for (name, program, flags, count) in [
        ("unchosen", "maze builtin:explorer", "--size 3x3", 4),
        ("first", "takuzu builtin:reference", "", 6),
        ("second", "centrosymmetric builtin:reference", "", 6),
    ] {
        let desk = Desk::new();
        copy_stored_run(&desk, name, "old");
        let played = cases_played(&desk, "old");
        assert_eq!(played.len(), count);
        // The second of these takes its cases from a run that only borrowed them.
        for (baseline, run) in [("old", "new"), ("new", "newer")] {
            let json = desk.json(&format!("bench {program} --baseline {baseline} --run-dir {run}"));
            assert_eq!(
                rows(&json["comparisons"], &["cases", "difference"]),
                [format!("{count} 0.0")]
            );
            assert_eq!(cases_played(&desk, run), played, "{name}");
            desk.run(&format!("replay --verify {run}")).exits(0);
        }
        // Without the baseline the seed gives other cases, so no result in the folder is reused.
        let today = format!("bench {program} {flags} --seed 1 --cases {count} --run-dir");
        assert_eq!(desk.json(&format!("{today} new"))["reused"], 0);
        desk.json(&format!("{today} today"));
        assert_ne!(cases_played(&desk, "today"), played, "{name}");
        let ran = desk.run(&format!("bench {program} --baseline old --seed 2"));
        ran.exits(2).says("old: the baseline has other cases");
    }
}

#[test]
fn a_case_without_a_whole_transcript_is_made_again_only_if_its_seed_still_gives_it() {
    let (desk, bench) = (Desk::new(), "bench takuzu builtin:reference");
    let refusal = "old: case 5 has no whole transcript";
    copy_stored_run(&desk, "first", "old");
    let mut transcripts = Vec::from_iter(own_transcripts(&desk.path("old")));
    transcripts.sort();
    fs::copy(&transcripts[5], &transcripts[4]).unwrap();
    desk.run(&format!("{bench} --baseline old")).exits(2).says(refusal);
    fs::remove_file(&transcripts[4]).unwrap();
    desk.run(&format!("{bench} --baseline old")).exits(2).says(refusal);
    desk.json(&format!("{bench} --baseline old --cases 4"));

    desk.json(&format!("{bench} --cases 6 --seed 1 --run-dir bare --transcripts none"));
    desk.json(&format!("{bench} --cases 6 --seed 1 --run-dir whole"));
    desk.json(&format!("{bench} --baseline bare --run-dir later"));
    assert_eq!(cases_played(&desk, "later"), cases_played(&desk, "whole"));
}

#[test]
fn the_paired_boards_of_a_run_follow_its_seed() {
    let desk = Desk::new();
    let [one, other] = ["1", "2"].map(|seed| {
        desk.json(&format!(
            "bench takuzu builtin:reference --cases 6 --seed {seed} --run-dir {seed}"
        ));
        let cases = cases_played(&desk, seed);
        ["5", "6"].map(|name| cases[name].as_str().unwrap().to_owned())
    });
    assert_eq!(one[0].replace('1', "x").replace('2', "1").replace('x', "2"), one[1]);
    assert_ne!(one, other);
}
