//! The queue, and which submission counts.

use serde_json::json;

use crate::hall::{Hall, RIGHT, SUM, WRONG, event, id_of, invite, journal, set_event, task};
use crate::lines;

#[test]
fn a_task_that_is_solved_or_not_stops_at_its_first_failed_case() {
    let desk =
        event("", &(task("solved", &format!("{SUM}scoring = 'solved'")) + &task("mean", SUM)));
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    ["solved", "mean"].iter().for_each(|task| _ = hall.submit(&ada, task, WRONG));
    assert_eq!(
        lines(&hall.settle().into(), &["verdict", "played"]),
        ["wrong-answer 2", "wrong-answer 3"]
    );
    assert_eq!(journal(&desk).len(), 5);
    let graded = desk.run("grade --run-dir fresh --json").exits(0).json();
    assert_eq!(
        (&graded["played"], &graded["tasks"][0]["standings"][0]["rank"]),
        (&json!(5), &json!(1))
    );
    desk.run("replay fresh --verify").exits(0);
    assert!(!desk.run("report fresh").exits(0).stdout.contains("provisional"));
}

#[test]
fn an_entrant_who_submits_often_delays_nobody_else() {
    let desk = event("", &task("sum", SUM));
    invite(&desk, ["flood", "patient"]);
    desk.write("slow.sh", format!("sleep 0.05; {RIGHT}"));
    (0..8).for_each(|_| drop(desk.run("event submit flood sum slow.sh").exits(0)));
    desk.run("event submit patient sum slow.sh").exits(0);
    Hall::with_flags(&desk, "--jobs 1").settle();
    let order = lines(&journal(&desk).into(), &["entry"]);
    assert_eq!(order.len(), 27);
    // How the turns go on depends on the clock, which the tests of `run/event/turns.rs` control.
    assert_eq!(order[..2], ["flood", "patient"]);
}

#[test]
fn the_best_or_the_last_that_builds_counts_and_the_host_can_leave_one_out() {
    let judged =
        "game = 'external'\njudge = 'judge.sh'\ncase-files = ['cases/1.in']\nobjective = 'min'";
    let desk = event(
        "",
        &(task("best", SUM)
            + &task("last", &format!("{SUM}counts = 'last'"))
            + &task("lowest", judged)),
    );
    desk.write("judge.sh", "read score || exit 43; echo $score > $3/score.txt; exit 42");
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    for name in ["best", "last"] {
        [RIGHT, WRONG].iter().for_each(|source| _ = hall.submit(&ada, name, source));
        id_of(&hall.post_form(&ada.by_link, &[("problem", name)], &[("a.c", "#error\n")]));
    }
    ["echo 9", "echo 4", "exit 1", "echo 6"]
        .iter()
        .for_each(|source| _ = hall.submit(&ada, "lowest", source));
    let counting = |wanted: &[u64]| {
        hall.wait_for(&ada.by_link, "/own", |own| {
            own["submissions"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|row| row["counts"] == true)
                .map(|row| row["id"].as_u64().unwrap())
                .eq(wanted.iter().copied())
        })
    };
    hall.settle();
    counting(&[1, 5, 8]);
    [1, 5, 8].iter().for_each(|id| {
        drop(hall.order("leave-out", json!({ "submission": id, "left_out": true })))
    });
    counting(&[2, 4, 10]);
    hall.order("leave-out", json!({ "submission": 1, "left_out": false }));
    counting(&[1, 4, 10]);
    let tries = &desk.run("grade --run-dir fresh --json").exits(0).json()["overall"][0]["tries"];
    assert_eq!(
        ["best", "last", "lowest"].map(|task| tries[task]["submission"].as_u64().unwrap()),
        [1, 4, 10]
    );
}

#[test]
fn a_changed_case_and_the_hosts_order_judge_again_only_what_they_touch() {
    let tasks = task("sum", SUM) + &task("other", "game = 'external'\ncase-files = ['cases/1.in']");
    let desk = event("", &tasks);
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    ["sum", "other"].iter().for_each(|task| _ = hall.submit(&ada, task, RIGHT));
    hall.settle();
    let wait_for_verdicts = |wanted: [&str; 2]| {
        hall.wait_for(&ada.by_link, "/own", |own| {
            lines(&own["submissions"], &["verdict"]) == wanted
        })
    };
    desk.write("cases/3.ans", "12\n");
    wait_for_verdicts(["wrong-answer", "accepted"]);
    assert_eq!(lines(&journal(&desk)[4..].into(), &["task", "case"]), ["sum cases/3.in"]);
    hall.order("rejudge", json!({ "submissions": [2] }));
    crate::support::wait_until("it is judged again", || journal(&desk).len() == 6);
    assert_eq!(journal(&desk)[5]["task"], "other");

    // While the contest file is broken, the event goes on under its last sound version.
    set_event(&desk, "rankink = 'icpc'", &tasks);
    hall.wait_for(&hall.host, "/own", |own| {
        own["problem"].as_str().is_some_and(|words| words.contains("did you mean ranking"))
    });
    hall.submit(&ada, "other", RIGHT);
    assert_eq!(hall.settle()[2]["verdict"], "accepted");
    assert!(hall.json(&ada.by_link, "/own")["problem"].is_null());
}

#[test]
fn a_held_submission_counts_for_nothing_and_only_the_host_is_told_why() {
    let desk = event(
        "",
        &(task("sum", &format!("{SUM}counts = 'last'"))
            + "[language.odd]\nextensions = ['odd']\nrun = 'no-such-tool {source}'"),
    );
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    hall.submit(&ada, "sum", RIGHT);
    id_of(&hall.post_form(&ada.by_link, &[("problem", "sum")], &[("a.odd", "odd")]));
    assert!(hall.settle()[1]["hold"].as_str().unwrap().contains("no-such-tool"));
    assert_eq!(
        lines(&hall.json(&ada.by_link, "/own")["submissions"], &["state", "counts", "hold"]),
        ["judged true null", "held false null"]
    );
    assert_eq!(
        desk.run("grade --run-dir fresh --json").exits(3).says("held").json()["overall"][0]["points"],
        1000.0
    );
}

#[test]
fn a_packages_statement_groups_grader_and_measured_time_limit_hold_for_submissions() {
    let desk = event("", "[[task]]\npackage = 'p'");
    for (name, text) in [
        ("problem.yaml", "name: Sum\ntype: scoring\n"),
        ("problem_statement/problem.en.tex", "\\problemname{Sum}"),
        ("data/testdata.yaml", "grading: custom\non_reject: continue\n"),
        ("graders/grader.py", "import sys\nprint('AC', 7 * sys.stdin.read().count('AC'))\n"),
        ("data/secret/1.in", "1 2\n"),
        ("data/secret/1.ans", "3\n"),
        ("submissions/accepted/a.py", "print(3)\n"),
    ] {
        desk.write(&format!("p/{name}"), text);
    }
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    hall.wait_for(&ada.by_link, "/own", |own| own["tasks"][0]["terms"][0][0] == "Time");
    assert!(
        hall.get(&ada.by_link, "/statement?task=p")
            .text()
            .contains(r#""h2","address":null,"children":["Sum"]"#)
    );
    hall.submit(&ada, "p", RIGHT);
    assert_eq!(lines(&hall.settle().into(), &["verdict", "score"]), ["accepted 7.0"]);
    drop(hall);
    assert_eq!(desk.run("grade --json").exits(0).json()["played"], 0);
}
