//! Scoring problems. `tests/problemtools/compare.py` checks legacy ones against problemtools.

use serde_json::{Value, json};

use crate::packages::{link, package};
use crate::support::Desk;
use crate::{matches, text};

const MODERN: &str = "problem_format_version: 2025-09\ntype: scoring\nlimits:\n  time_limit: 5\n";
const LEGACY: &str = "type: scoring\nlimits:\n  time_limit: 5\n";
const A: &str = "data/secret/a/test_group.yaml";
const B: &str = "data/secret/b/test_group.yaml";
const SMALL: (&str, &str) = (
    "submissions/partially_accepted/small.sh",
    "read a b; [ $a -lt 50 ] && echo $((a + b)) || echo 0\n",
);

/// The group `a` has a small case, and `b` has a link to that and a large one.
fn grouped(problem: &str, more: &[(&str, &str)]) -> Desk {
    let cases = [
        ("data/secret/a/1.in", "10 20\n"),
        ("data/secret/a/1.ans", "30\n"),
        ("data/secret/b/2.in", "100 200\n"),
        ("data/secret/b/2.ans", "300\n"),
    ];
    let desk = package(problem, &[&cases, more].concat());
    for name in ["1.in", "1.ans"] {
        std::fs::remove_file(desk.path("sum/data/secret").join(name)).unwrap();
        link(&desk, &format!("data/secret/b/{name}"), &format!("../a/{name}"));
    }
    desk
}

#[track_caller]
fn standings(desk: &Desk, status: i32) -> Vec<Value> {
    let graded = desk.run("grade sum --json").exits(status).json();
    graded["tasks"][0]["standings"].as_array().unwrap().clone()
}

fn scores(rows: &[Value]) -> Value {
    rows.iter().map(|row| row["score"].clone()).collect()
}

#[test]
fn groups_give_points_and_share_a_linked_case() {
    let desk = grouped(MODERN, &[(A, "max_score: 30\n"), (B, "max_score: 70\n"), SMALL]);
    let rows = standings(&desk, 0);
    assert_eq!(scores(&rows), json!([100.0, 30.0]));
    assert_eq!(rows[1]["groups"]["secret/b"], json!({"verdict": "wrong-answer", "score": 0.0}));
    assert_eq!(matches(&desk, "runs/sum").len(), 6);
    let table = desk.run("report runs/sum").exits(0).says("points by groups").stdout;
    let words = table.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        words.contains("score a b accepted") && words.contains("small.sh 30 30 WA 0 2/3"),
        "{table}"
    );

    for (b, expected) in [("score_aggregation: sum", 65.0), ("score_aggregation: min", 30.0)] {
        desk.write(&format!("sum/{B}"), format!("max_score: 70\n{b}\n"));
        assert_eq!(scores(&standings(&desk, 0)), json!([100.0, expected]));
    }
    desk.run("grade sum").says("0 played");
}

#[test]
fn a_group_counts_only_if_those_that_it_requires_pass() {
    let large = ("submissions/other/large.sh", "echo 300\n");
    let b = "max_score: 70\nscore_aggregation: sum\n";
    let desk = grouped(MODERN, &[(A, "max_score: 30\n"), (B, b), large]);
    assert_eq!(scores(&standings(&desk, 0)), json!([100.0, 35.0]));
    for required in ["secret/a", "[sample]"] {
        desk.write(&format!("sum/{B}"), format!("{b}require_pass: {required}\n"));
        assert_eq!(scores(&standings(&desk, 0)), json!([100.0, 0.0]));
    }
}

#[test]
fn the_validators_score_is_held_to_the_formats_rules() {
    let (sum, unbounded) = ("max_score: 100\n", "max_score: unbounded\n");
    for (secret, writes, expected) in [
        (sum, "echo 0.25 >score_multiplier.txt", Ok(25.0)),
        (sum, "echo 12.5 >score.txt", Ok(12.5)),
        (unbounded, "echo 1e4 >score.txt", Ok(1e4)),
        (sum, "echo 101 >score.txt", Err("over the 100")),
        (sum, "echo -1 >score.txt", Err("below 0")),
        (sum, "echo 2 >score_multiplier.txt", Err("over 1")),
        (sum, "echo 1 | tee score.txt >score_multiplier.txt", Err("wrote both")),
        (sum, "echo 1 >score.txt; exit 43", Err("rejected, yet")),
        (unbounded, ":", Err("wrote no score.txt")),
        (unbounded, "echo 1 >score_multiplier.txt", Err("wrote no score.txt")),
        ("score_aggregation: pass-fail\n", "echo 1 >score.txt", Err("pass-fail group")),
    ] {
        let validator = format!("cd $3; {writes}; exit 42\n");
        let files =
            [("data/secret/test_group.yaml", secret), ("output_validator/a.sh", &validator)];
        let rows = standings(&package(MODERN, &files), if expected.is_ok() { 0 } else { 3 });
        assert_eq!(rows[0]["score"].as_f64(), expected.ok(), "{writes}");
        assert!(
            text(&rows[0]["judge_error"]).contains(expected.err().unwrap_or("")),
            "{}",
            rows[0]
        );
    }
    let desk = grouped(MODERN, &[(A, "max_score: 60\n"), (B, "max_score: 70\n")]);
    desk.run("grade sum").exits(3).says("130 is over the max_score of 100");
}

#[test]
fn submissions_yaml_asks_for_scores_and_for_verdicts_on_some_cases() {
    let desk = grouped(MODERN, &[(A, "max_score: 30\n"), (B, "max_score: 70\n"), SMALL]);
    for (asked, complaint) in [
        ("score: 30", ""),
        ("score: [20, 40]", ""),
        ("score: [31, 40]", "expected a score of 31 to 40, but got 30"),
        ("secret/a: {score: 30, permitted: [AC]}\n  secret/b: {required: [WA]}", ""),
        ("secret/b: {score: 70}", "70 in secret/b, but got 0"),
        ("secret/*/2: {permitted: [AC]}", "only accepted in secret/*/2, but got wrong-answer"),
        ("secret/b/1: {required: [WA]}", "wrong-answer in secret/b/1"),
    ] {
        desk.write("sum/submissions/submissions.yaml", format!("'*/small.sh':\n  {asked}\n"));
        desk.run("grade sum").exits(i32::from(!complaint.is_empty())).says(complaint);
    }
    desk.write("sum/submissions/partially_accepted/all.sh", crate::SUM);
    desk.run("grade sum").exits(1).says("expected a partial score, but got the full 100");
}

#[test]
fn legacy_groups_are_graded_as_a_whole() {
    let files = [
        ("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100\n"),
        ("data/secret/testdata.yaml", "grader_flags: accept_if_any_accepted\n"),
        ("data/secret/a/testdata.yaml", "grader_flags: min\naccept_score: 30\n"),
        ("data/secret/b/testdata.yaml", "grader_flags: min\naccept_score: 70\n"),
        ("submissions/wrong_answer/five.sh", "echo 5\n"),
        SMALL,
    ];
    let desk = grouped(LEGACY, &files);
    assert_eq!(scores(&standings(&desk, 0)), json!([100.0, 30.0, 0.0]));
    desk.write("sum/problem.yaml", format!("{LEGACY}scoring:\n  objective: min\n"));
    assert_eq!(scores(&standings(&desk, 0)), json!([30.0, 100.0, null]));
    desk.write("sum/data/secret/testdata.yaml", "grader_flags: sum\n");
    desk.run("grade sum").exits(1).says("expected accepted, but it is graded wrong-answer");
}

#[test]
fn a_custom_grader_is_asked_and_its_answers_are_kept() {
    let grader = "n=0; while read v s; do [ $v = AC ] && n=$((n + $1)); done; echo AC $n\n";
    let files = [
        ("data/sample/testdata.yaml", "accept_score: 0\n"),
        ("data/secret/b/testdata.yaml", "grading: custom\ngrader_flags: 7\n"),
        ("graders/count.sh", grader),
        SMALL,
    ];
    let desk = grouped(LEGACY, &files);
    assert_eq!(scores(&standings(&desk, 0)), json!([15.0, 8.0]));
    let report = desk.run("report runs/sum --format json").exits(0).json();
    assert_eq!(report["tasks"][0]["standings"][1]["score"], 8.0);
    for (broken, cause) in [("echo JE 0", "wrote \"JE 0\""), ("exit 4", "the grader exited")] {
        desk.write("sum/graders/count.sh", broken);
        desk.run("grade sum").exits(3).says("0 played").says("in data/secret/b").says(cause);
    }
}

#[test]
fn a_rejected_submission_ranks_below_a_negative_score() {
    let desk = grouped(LEGACY, &[("data/testdata.yaml", "accept_score: -1\n"), SMALL]);
    let rows = standings(&desk, 1);
    assert_eq!(scores(&rows), json!([-4.0, 0.0]));
    assert_eq!([&rows[0]["rank"], &rows[1]["rank"]], [1, 2]);
}

#[test]
fn groups_that_make_no_sense_are_refused() {
    for (problem, b, cause) in [
        (MODERN, "hint: a\n", "needs a max_score"),
        (MODERN, "max_score: many\n", "line 1: max_score must be a number"),
        (MODERN, "max_score: 1\nscore_aggregation: max\n", "line 2: use pass-fail, sum or min"),
        (MODERN, "max_score: 1\nrequire_pass: secret/b\n", "not a group that comes earlier"),
        (LEGACY, "grader_flags: mim\n", "did you mean min?"),
        (LEGACY, "grading: custom\n", "no grader in graders/"),
        (LEGACY, "range: 5 1\n", "range must be"),
        (LEGACY, "on_reject: stop\n", "break or continue"),
    ] {
        let a = if problem == MODERN { "max_score: 30\n" } else { "" };
        grouped(problem, &[(A, a), (B, b)]).run("grade sum").exits(2).says(cause);
    }
    grouped(MODERN, &[(A, "max_score: 30\n")]).run("grade sum").exits(2).says("both groups and");
}
