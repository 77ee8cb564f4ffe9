//! `bench` on the task of `referee.toml`, named programs, and `report` on the last run.

use crate::optimising::{problem, solver};
use crate::rows;
use crate::support::Desk;

const TASK: &str = "[[task]]\nname = 'tour'\ngame = 'external'\njudge = 'judge.sh'\n\
    case-files = ['in']\nscoring = 'relative'\nentries = ['sol.sh']\n";

/// A contest of one task with the entry `sol`, whose score is each case's number.
pub fn project(cases: u32) -> Desk {
    let (desk, _) = problem(cases);
    desk.write("referee.toml", TASK);
    solver(&desk, "sol.sh", "1");
    desk
}

fn scores(desk: &Desk, line: &str) -> Vec<String> {
    rows(&desk.json(line)["programs"], &["name", "raw_score"])
}

#[test]
fn one_folder_holds_a_tasks_history_whatever_is_played() {
    let desk = project(3);
    desk.run("report").exits(2).says("there is no run in runs/");
    solver(&desk, "other.sh", "2");
    for (line, counts) in [
        ("bench --cases 2", [2, 0]),
        ("bench", [1, 2]),
        ("bench sol other.sh --case in/3.txt", [1, 1]),
        ("bench ./sol.sh --cases 50", [0, 3]),
        ("bench --time 90s --cases 1", [1, 0]),
    ] {
        let json = desk.json(line);
        assert_eq!(["played", "reused"].map(|key| json[key].as_u64().unwrap()), counts, "{line}");
        assert_eq!(json["run"], "runs/bench-tour", "{line}");
    }
    let history = desk.json("report --history")["history"].take();
    assert_eq!(rows(&history, &["name", "version"]), ["sol 1", "other 1", "sol 2"]);
    desk.run("grade").exits(0);
    desk.run("report").exits(0).says("the last run is runs/referee");
    desk.run("replay --verify runs/bench-tour").exits(0);
}

#[test]
fn an_entry_keeps_its_own_settings_and_stays_closed_to_a_typed_program() {
    let desk = project(1);
    desk.write("referee.toml", format!("{TASK}entry.sol.env = ['K=3']"));
    solver(&desk, "sol.sh", "K");
    let sol = desk.path("sol.sh").display().to_string();
    desk.write("spy.sh", format!("cat {sol} > /dev/null && echo 2 || echo 1"));
    assert_eq!(scores(&desk, "bench"), ["sol 30.0"]);
    assert_eq!(scores(&desk, "bench new=sol.sh"), ["new 30.0"]);
    assert_eq!(scores(&desk, "bench --param K=4,5"), ["sol[K=4] 40.0", "sol[K=5] 50.0"]);
    assert_eq!(scores(&desk, "bench spy.sh --allow-read ."), ["spy 1.0"]);
    assert_eq!(scores(&desk, "bench sol=spy.sh --allow-read ."), ["sol 1.0"]);
}

#[test]
fn a_program_can_be_named_but_a_path_is_never_split() {
    let desk = project(1);
    solver(&desk, "a=b.sh", "2");
    assert_eq!(
        scores(&desk, "bench a=b.sh old=a=b.sh 'shell=sh sol.sh'"),
        ["a=b 20.0", "old 20.0", "shell 10.0"]
    );
    assert_eq!(scores(&desk, "bench sol.sh sol=a=b.sh"), ["sol.sh 10.0", "sol 20.0"]);
}

#[test]
fn what_cannot_be_benched_is_refused_before_any_match() {
    let desk = project(1);
    for (words, cause) in [
        ("x=sol.sh x=sol.sh", "two programs are named"),
        ("x=lost.sh", "lost.sh"),
        ("maze", "name a PROGRAM"),
        ("--task toor", "tour"),
        ("--param D=0.1..0.3", "list each value, as D=0.1,0.3"),
    ] {
        desk.run(&format!("bench {words}")).exits(2).says(cause);
    }
    desk.write("referee.toml", format!("{TASK}{}", TASK.replace("tour", "trip")));
    desk.run("bench").exits(2).says("tour, trip; choose one with --task");
    assert!(!desk.path("runs").exists());
    assert_eq!(desk.json("bench --task trip")["run"], "runs/bench-trip");
    Desk::new().run("bench mase bot.py").exits(2).says("there is no game");
}

#[test]
fn the_choice_of_cases_never_changes_the_folder_of_typed_programs() {
    let desk = project(3);
    let counts =
        |cases: &str| desk.counts(&format!("bench external sol.sh --judge judge.sh {cases}"));
    assert_eq!(counts("--case 'in/[12].txt'"), [2, 0]);
    assert_eq!(counts("--case 'in/[123].txt'"), [1, 2]);
    assert_eq!(counts("--case in --cases 1"), [0, 1]);
}
