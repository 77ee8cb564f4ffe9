//! A package that could be misjudged is refused, by the name of what it needs.

use crate::packages::{MODERN, link, package};
use crate::support::Desk;

#[track_caller]
fn assert_refused(desk: &Desk, cause: &str) {
    desk.run("grade sum").exits(2).says(cause);
    assert!(!desk.path("runs").exists());
}

#[test]
fn what_problem_yaml_asks_for() {
    for (problem, cause) in [
        ("type: multi-pass\n", "asks for a validator"),
        ("type: submit-answer\n", "submit-answer"),
        ("problem_format_version: 2099-01\n", "\"2099-01\""),
        ("validator_flag: case_sensitive\n", "did you mean validator_flags?"),
        ("validator_flags: exact\n", "problem.yaml: the default comparison has no flag"),
        ("limits:\n  memory: -1\n", "line 2: memory must be a number"),
        ("limits:\n  time_limit: 1e300\n", "time_limit must be a number"),
        ("limits: 3\n", "limits must be a map"),
        ("type: interactive\n", "asks for a validator"),
        ("name: [\n", "problem.yaml"),
        ("- a list\n", "problem.yaml"),
    ] {
        assert_refused(&package(problem, &[]), cause);
    }
}

#[test]
fn what_other_files_ask_for() {
    let (group, list) = ("data/secret/test_group.yaml", "submissions/submissions.yaml");
    for (name, contents, cause) in [
        ("static_validator/a.py", "", "static validation"),
        ("data/secret/1.files/a.txt", "", "a .files folder"),
        ("data/secret/1.yaml", "args: [a]\n", "giving args to submissions"),
        ("data/secret/2.in", "", "2.in: there is no .ans file"),
        (group, "max_score: 10\n", "max_score needs `type: scoring`"),
        (group, "grader_flags: accept_if_any_accepted\n", "accept_if_any_accepted"),
        (group, "hint: a\noutput_validator_args: [exact]\n", "line 2: the default comparison"),
        ("submissions/partially_accepted/a.sh", "", "scoring"),
        ("submissions/accepted/a.sh", "# @EXPECTED_RESULTS@: CHECK-MANUALLY\n", "CHECK-MANUALLY"),
        (list, "accepted:\n  secrets:\n    permitted: [AC]\n", "matches no case"),
        (list, "accepted:\n  score: 5\n", "only a scoring problem"),
        (list, "accepted:\n  message: fine\n", "line 2: the key \"message\""),
        (list, "accepted:\n  entrypoint: a\n", "entrypoint"),
        (list, "accepted/*:\n  required: [WA]\n", "the impossible"),
        (list, "accepted:\n  required: [OK]\n", "\"OK\" is not one of"),
        ("output_validator/a.scala", "", "the validator cannot be run here"),
        ("domjudge-problem.ini", "special_compare = float\n", "special_compare"),
        (".timelimit", "soon\n", ".timelimit: line 1"),
    ] {
        let problem = format!("{MODERN}constants:\n  most: 5\n");
        assert_refused(&package(&problem, &[(name, contents)]), cause);
    }
    let two = [("output_validators/a/a.sh", ""), ("output_validators/b/b.sh", "")];
    assert_refused(&package("validation: custom\n", &two), "more than one output validator");
}

#[test]
fn links_that_lead_astray() {
    for (name, target, cause) in [
        ("data/secret/again", ".", "a folder that holds it"),
        ("data/secret/2.in", "missing.in", "2.in: cannot be read"),
        ("data/secret/2.in", "../../../board.txt", "out of the package"),
        ("submissions/accepted/a/b.sh", "../../../../board.txt", "out of the package"),
    ] {
        let desk = package(MODERN, &[("data/secret/2.ans", "")]);
        link(&desk, name, target);
        assert_refused(&desk, cause);
    }
    let desk = package(MODERN, &[]);
    desk.write("shared/sum.sh", crate::SUM);
    link(&desk, "submissions/accepted/a.sh", "../../../shared/sum.sh");
    desk.run("grade sum --allow-read shared").exits(0);
}

#[test]
fn the_folder_of_another_system_is_named() {
    for (mark, name) in [("problem.xml", "a Polygon package"), ("task.yaml", "a CMS task")] {
        let desk = Desk::new();
        desk.write(&format!("sum/{mark}"), "");
        desk.write("sum.zip", crate::support::archives::zip([(mark, "")]));
        assert_refused(&desk, name);
        desk.run("grade sum.zip").exits(2).says(name).says("is not read");
    }
}

#[test]
fn a_wrong_entry_is_refused_before_anything_is_timed() {
    let desk = package("name: Sum\n", &[]);
    desk.run("grade sum --entry accepted/sun.sh").exits(2).says("did you mean accepted/sum.sh?");
    assert!(!desk.path("runs").exists());
}
