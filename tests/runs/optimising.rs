//! Objectives, relative scores and the history of a program.

use serde_json::Value;

use crate::support::Desk;
use crate::{list, rows};

/// Gives the number that the program wrote as its score.
const JUDGE: &str = "read score || exit 43; echo $score > $3/score.txt; exit 42";
pub const BENCH: &str = "bench external --judge judge.sh --run-dir run";

/// A desk with the cases 10, 100 and so on in `in/`, and their flags.
pub fn problem(cases: u32) -> (Desk, String) {
    let desk = Desk::new();
    desk.write("judge.sh", JUDGE);
    let flags = (1..=cases).map(|case| {
        desk.write(&format!("in/{case}.txt"), format!("{}\n", 10u64.pow(case)));
        format!(" --case in/{case}.txt")
    });
    let flags = flags.collect();
    (desk, flags)
}

/// A solver whose score is the case's number times `factor`.
pub fn solver(desk: &Desk, name: &str, factor: &str) {
    desk.write(name, format!("read n; echo $((n * {factor}))\n"));
}

#[test]
fn the_lowest_wins_under_min_and_a_failure_does_not() {
    let (desk, cases) = problem(8);
    solver(&desk, "low.sh", "1");
    solver(&desk, "high.sh", "4");
    desk.write("dead.sh", "exit 1");
    let line = format!("{BENCH} low.sh high.sh dead.sh {cases}");
    let json = desk.json(&format!("{line} --objective minimise"));
    assert_eq!(
        rows(&json["programs"], &["name", "score", "raw_score", "bests"]),
        ["low 1.0 13888888.75 8", "high 0.25 55555555.0 0", "dead 0.0 null 0"]
    );
    let pairs = |json: &Value| rows(&json["comparisons"], &["a", "b", "outcome", "difference"]);
    let ranked = ["low high a-better 0.75", "low dead a-better 1.0", "high dead a-better 1.0"];
    assert_eq!(pairs(&json), ranked);
    let report = desk.run("report run").says("55,555,555").says("relative to the lowest");
    report.says("paired difference +0.750 in relative score");
    assert!(desk.read("run/plan.json").contains("\"version\": 2"));

    // The journal holds raw scores, so another objective plays nothing.
    let json = desk.json(&format!("{line} --scoring relative"));
    assert_eq!((&json["played"], &*pairs(&json)[0]), (&0.into(), "low high b-better -0.75"));
    assert_eq!(pairs(&desk.json(&format!("{line} --objective min --scoring mean"))), ranked);
    desk.run(&format!("{line} --objective least")).exits(2).says("use max or min");

    let task = "[[task]]\ngame = 'external'\njudge = 'judge.sh'\ncase-files = ['in/1.txt']\n";
    for (scoring, standings) in [
        ("", ["1 low 1000.0", "2 high 250.0", "3 dead 0.0"]),
        ("scoring = 'mean'", ["1 low 1000.0", "2 high 250.0", "null dead 0.0"]),
    ] {
        let entries = "entries = ['dead.sh', 'high.sh', 'low.sh']";
        desk.write("referee.toml", format!("{task}{entries}\nobjective = 'min'\n{scoring}"));
        assert_eq!(
            rows(&desk.json("grade")["tasks"][0]["standings"], &["rank", "entry", "points"]),
            standings
        );
    }
}

#[test]
fn a_baseline_lends_its_objective() {
    let (desk, cases) = problem(6);
    solver(&desk, "sol.sh", "2");
    desk.json(&format!("{BENCH} sol.sh {cases} --objective min"));
    let again = "bench external sol.sh --judge judge.sh --baseline run";
    solver(&desk, "sol.sh", "1");
    desk.run(again).exits(0).says("sol is better, by 0.500 of the better score");
    solver(&desk, "sol.sh", "4");
    desk.run(again).exits(1).says("a regression");
}

#[test]
fn an_edit_is_compared_with_the_version_before_and_with_the_best() {
    let (desk, cases) = problem(6);
    let edit = |factor: &str, flags: &str| {
        solver(&desk, "sol.sh", factor);
        desk.json(&format!("{BENCH} sol.sh {cases} --objective min {flags}"))["changes"].take()
    };
    let findings = |changes: Value| {
        let both = ["previous", "best"].map(|key| changes[0][key].clone());
        rows(&both.to_vec().into(), &["version", "outcome"])
    };
    assert!(list(&edit("1", "--note greedy")).is_empty());
    assert_eq!(findings(edit("4", "--note random")), ["1 a-better"; 2]);
    assert_eq!(findings(edit("2", "")), ["2 b-better", "1 a-better"]);
    desk.run("report run").says("against v1 (greedy), the best so far: the new version is worse");
    // Going back plays nothing, and adds no version.
    assert_eq!(findings(edit("1", "")), ["3 b-better"; 2]);
    desk.run("report run")
        .says("back at v1 (greedy), against v3, the previous version and the best of");
    let history =
        |flags: &str| desk.json(&format!("report run --history {flags}"))["history"].take();
    let keys = ["name", "note", "score", "current"];
    assert_eq!(
        rows(&history(""), &keys),
        ["sol greedy 1.0 true", "sol random 0.25 false", "sol null 0.5 false"]
    );
    desk.run("report run --history").exits(0).says("random");

    // Another judge's scores are not comparable.
    desk.write("judge.sh", format!("{JUDGE}\n"));
    assert!(list(&edit("1", "")).is_empty());
    assert_eq!(rows(&history("--entry sol"), &["score"]), ["null", "null", "null", "1.0"]);
}

#[test]
fn the_history_says_when_a_version_has_an_earlier_ones_source() {
    let (desk, cases) = problem(1);
    for (factor, flags) in [("A", "--env A=1"), ("A + 1", "--env A=1"), ("A", "--env A=2")] {
        solver(&desk, "sol.sh", factor);
        desk.run(&format!("{BENCH} sol.sh {cases} {flags}")).exits(0);
    }
    let history = desk.run("report run --history").exits(0).stdout;
    let marked = Vec::from_iter(history.lines().filter(|line| line.contains("from v1 only in")));
    assert!(matches!(marked[..], [line] if line.contains(" v3 ")), "{history}");
}

#[test]
fn an_entrys_own_params_stay_under_those_of_the_flag_and_in_its_earlier_versions() {
    let (desk, _) = problem(1);
    solver(&desk, "sol.sh", "A * B");
    desk.write(
        "referee.toml",
        "[[task]]\ngame = 'external'\njudge = 'judge.sh'\ncase-files = ['in/*']\n\
         entry.sol = { program = 'sol.sh', params = { A = 2, B = 3 } }",
    );
    let scores = |flags: &str| {
        rows(&desk.json(&format!("bench {flags}"))["programs"], &["name", "raw_score"])
    };
    assert_eq!(scores(""), ["sol 60.0"]);
    assert_eq!(scores("--param B=5"), ["sol[B=5] 100.0"]);
    solver(&desk, "sol.sh", "A * B * 2");
    assert_eq!(scores("sol sol@previous"), ["sol 120.0", "sol@1 60.0"]);
    desk.edit("referee.toml", "{ A = 2, B = 3 }", "'A=2'");
    desk.run("bench").exits(2).says("line 5, column 35: params must be a table");
}

#[test]
fn parameters_multiply_and_each_match_is_a_line() {
    let (desk, cases) = problem(1);
    solver(&desk, "sol.sh", "A * B");
    let lines = |flags: &str| {
        let ran = desk.run(&format!("{BENCH} sol.sh {cases} --json-lines -j1 {flags}")).exits(0);
        let lines = ran.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        rows(&lines.collect(), &["entry", "score", "reused"])
    };
    assert_eq!(lines("--param A=2 --param B=3"), ["sol[A=2,B=3] 60.0 false"]);
    assert_eq!(
        lines("--param A=1,2 --param B=3,4"),
        [
            "sol[A=2,B=3] 60.0 true",
            "sol[A=1,B=3] 30.0 false",
            "sol[A=1,B=4] 40.0 false",
            "sol[A=2,B=4] 80.0 false"
        ]
    );
    for (flags, cause) in
        [("A", "use NAME=A,B"), ("A=1,1", "twice"), ("A=1 --param A=2", "twice"), ("A=1,", "empty")]
    {
        desk.run(&format!("{BENCH} sol.sh {cases} --param {flags}")).exits(2).says(cause);
    }
}

#[test]
fn figures_group_the_cases_and_outputs_come_back_as_files() {
    let (desk, cases) = problem(3);
    desk.write("sol.sh", "read n; echo \"[DATA] big = $((n > 10))\" >&2; echo $n");
    let line = format!("{BENCH} sol.sh {cases}");
    assert_eq!(
        rows(&desk.json(&format!("{line} --by big"))["by"]["big"], &["value", "cases"]),
        ["0 1", "1 2"]
    );
    let printed = desk.run(&format!("{line} --by big --scoring relative")).stdout;
    let by_big = printed.split("By big").nth(1).unwrap().lines().skip(1).take(3);
    let raw_scores = Vec::from_iter(by_big.filter_map(|row| row.split("  ").last()).map(str::trim));
    assert_eq!(raw_scores, ["raw score", "10.000", "550.000"]);
    desk.run(&format!("{line} --by bog")).exits(0).says("no program wrote `[DATA] bog");
    let first = desk.json("report run")["matches"][0].take();
    assert_eq!(first["figures"]["big"], 0);
    desk.run("replay --verify run").exits(0);

    desk.run("report run --outputs out").exits(0).says("wrote 3 files");
    assert_eq!(desk.read_all("out/sol/?.txt"), ["10\n", "100\n", "1000\n"]);
    desk.run("report run --public --outputs public").exits(0).says("wrote 0 files");
    let transcript = first["transcript"].as_str().unwrap();
    assert_eq!(desk.run(&format!("replay {transcript} --received")).exits(0).stdout, "10\n");
}
