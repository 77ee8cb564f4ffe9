//! The stored samples of each format version keep opening. `tests/formats/make.sh` wrote them.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{Desk, project};
use crate::{FORMATS, rows};

/// A sample's path, as a word of a command line.
fn sample(name: &str) -> String {
    shell_words::quote(&project(&format!("tests/formats/v1/{name}"))).into_owned()
}

#[test]
fn stored_transcripts_of_every_verdict_verify_and_replay() {
    let (desk, mut verdicts) = (Desk::new(), BTreeSet::new());
    for file in fs::read_dir(project("tests/formats/v1/transcripts")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let (path, verdict) =
            (sample(&format!("transcripts/{name}")), name.split('.').nth(2).unwrap());
        assert_eq!(desk.json(&format!("replay --verify {path}"))["verdict"], verdict, "{name}");
        desk.run(&format!("replay {path}")).exits(0).says(verdict);
        desk.run(&format!("replay {path} --html page.html")).exits(0);
        verdicts.insert(verdict.to_owned());
    }
    assert_eq!(verdicts.len(), 13);
}

#[test]
fn stored_runs_verify_and_keep_their_standings() {
    let desk = Desk::new();
    for (name, transcripts) in [("grade", 5), ("bench", 10)] {
        let run = sample(name);
        assert_eq!(desk.json(&format!("replay --verify {run}"))["checked"], transcripts);
        for format in FORMATS {
            desk.run(&format!("report {run} --format {format}")).exits(0).says("explorer");
        }
        let standings = desk.run(&format!("report {run} --format standings-csv")).stdout;
        assert_eq!(standings, desk.read(project(&format!("tests/formats/v1/{name}.csv"))));
    }
}

#[test]
fn a_stored_bench_is_still_a_baseline_with_the_same_cases() {
    let json =
        Desk::new().json(&format!("bench maze builtin:explorer --baseline {}", sample("bench")));
    assert_eq!(
        rows(&json["comparisons"], &["a", "cases", "difference"]),
        ["baseline:explorer 5 0.0"]
    );
}

#[test]
fn a_stored_run_of_version_2_keeps_its_scores_its_history_and_its_large_case() {
    let (desk, run) = (Desk::new(), sample("../v2/scored"));
    assert_eq!(desk.json(&format!("replay --verify {run}"))["checked"], 9);
    let standings = desk.run(&format!("report {run} --format standings-csv")).stdout;
    assert_eq!(standings, desk.read(project("tests/formats/v2/scored.csv")));
    let history = &desk.json(&format!("report {run} --history"))["history"];
    assert_eq!(rows(history, &["name", "note"]), ["fixed first", "sized first", "sized second"]);
}

#[test]
fn a_stored_run_with_groups_keeps_its_graders_points() {
    let (desk, run) = (Desk::new(), sample("../v2/groups"));
    assert_eq!(desk.json(&format!("replay --verify {run}"))["checked"], 4);
    let standings = desk.run(&format!("report {run} --format standings-csv")).stdout;
    assert_eq!(standings, desk.read(project("tests/formats/v2/groups.csv")));
}

#[test]
fn a_stored_hosted_match_verifies_and_replays() {
    let (desk, path) = (Desk::new(), sample("../v2/hosted.jsonl"));
    assert_eq!(desk.json(&format!("replay --verify {path}"))["verdict"], "accepted");
    desk.run(&format!("replay {path}")).exits(0).says("two, rank 1");
}

#[test]
fn stored_runs_of_either_edition_verify_and_keep_their_standings() {
    let desk = Desk::new();
    for (name, transcripts) in [("unchosen", 4), ("first", 6), ("second", 6), ("grade", 1)] {
        let run = sample(&format!("../editions/{name}"));
        assert_eq!(desk.json(&format!("replay --verify {run}"))["checked"], transcripts);
        for format in FORMATS {
            desk.run(&format!("report {run} --format {format}")).exits(0);
        }
        let standings = desk.run(&format!("report {run} --format standings-csv")).stdout;
        assert_eq!(standings, desk.read(project(&format!("tests/formats/editions/{name}.csv"))));
    }
    let folder = project("tests/formats/editions/second/transcripts/centrosymmetric/reference");
    let path = fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let path = shell_words::quote(path.to_str().unwrap());
    for flags in ["", "--html page.html", "--with builtin:reference"] {
        desk.run(&format!("replay {path} {flags}")).exits(0);
    }
}
