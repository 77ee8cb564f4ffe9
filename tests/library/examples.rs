//! The examples, run as their readers would run them.

use crate::example;
use crate::support::{Desk, Ran};

/// Guesses 1, 2, 3 and so on.
const COUNTER: &str = "n=0; while read hint; do echo $((n += 1)); done\n";

fn guess(desk: &Desk, line: &str) -> Ran {
    Ran::of(&mut desk.command_of(example("guess"), line))
}

#[test]
fn a_new_game_is_played_checked_and_replayed() {
    let desk = Desk::new();
    desk.write("counter.sh", COUNTER);
    desk.write("case.txt", "100 7\n");
    let line = "play guess counter.sh --case case.txt --json --transcript t.jsonl";
    let played = guess(&desk, line).exits(0).json();
    assert_eq!(played["guesses"], 7);
    assert!(played["repeat"].as_str().unwrap().starts_with("guess play guess"));
    guess(&desk, "replay t.jsonl --verify").exits(0);
    guess(&desk, "replay t.jsonl").exits(0).says("higher");
    guess(&desk, "replay t.jsonl --html t.html").exits(0);
    desk.write("t.jsonl", desk.read("t.jsonl").replacen("higher", "lower", 1));
    guess(&desk, "replay t.jsonl --verify").exits(1);

    guess(&desk, &format!("{line} --tries 6")).exits(1).says("move-limit");
    desk.write("answer.txt", guess(&desk, "solve guess case.txt").exits(0).stdout);
    guess(&desk, "check guess case.txt answer.txt").exits(0);
    guess(&desk, "play guess counter.sh --case maze.txt").exits(2).says("maze.txt: line 1");
}

#[test]
fn a_new_game_is_graded_benchmarked_and_hunted() {
    let desk = Desk::new();
    guess(&desk, "init contest").exits(0);
    assert!(!desk.read("contest/referee.toml").contains("`referee "));
    let graded = guess(&desk, "grade contest --seed 1 --json").exits(0).json();
    let best = &graded["tasks"][0]["standings"][0];
    assert_eq!((&best["entry"], &best["accepted"]), (&"reference".into(), &20.into()));

    desk.write("counter.sh", COUNTER);
    let line =
        "bench guess builtin:reference counter.sh --cases 40 --top 500,1000 --by top --seed 1";
    let compared = guess(&desk, &format!("{line} --json")).exits(0).json();
    assert_eq!(compared["comparisons"][0]["outcome"], "a-better");

    let found = guess(&desk, "hunt guess counter.sh --seed 1 --json").exits(1).json();
    assert_eq!(found["case"].as_str().map(str::trim), Some("21 21"));
}

#[test]
fn its_help_speaks_of_its_own_name_and_game_alone() {
    let desk = Desk::new();
    let commands = "play grade bench hunt replay engine gen solve check init completions";
    for command in commands.split(' ').chain([""]) {
        let help = guess(&desk, &format!("{command} --help")).exits(0).stdout.to_lowercase();
        for foreign in ["maze", "takuzu", "referee ", "/referee\n"] {
            assert!(!help.contains(foreign), "{foreign:?} is in\n{help}");
        }
    }
    guess(&desk, "play --help").says("--tries").says("Rules of guess");
}

#[test]
fn one_match_is_played_from_rust() {
    let desk = Desk::new();
    let run = |line| Ran::of(&mut desk.command_of(example("one_match"), line));
    assert!(run("").exits(0).stdout.starts_with("accepted: "));
    desk.write("quits.sh", "exit 0\n");
    assert!(run("quits.sh").exits(0).stdout.starts_with("quit: "));
}

#[test]
fn two_programs_meet_from_rust() {
    let desk = Desk::new();
    desk.write("quits.sh", "exit 0\n");
    let duel = Ran::of(&mut desk.command_of(example("duel"), "quits.sh builtin:reference"));
    duel.exits(0)
        .says("reference wins")
        .says("rank 2: quits, quit")
        .says("rank 1: reference, accepted");
}

#[test]
fn a_contest_is_graded_read_and_audited_from_rust() {
    let desk = Desk::new();
    desk.write("quits.sh", "exit 0\n");
    let task = |game: &str, best: &str| {
        format!("[[task]]\ngame = '{game}'\nentries = ['quits.sh', 'builtin:{best}']\ncases = 2\n")
    };
    desk.write("referee.toml", task("maze", "explorer") + &task("light-cycles", "reference"));
    let run = |name, line: &str| Ran::of(&mut desk.command_of(example(name), line));
    run("grade", "").exits(0).says("8 matches to play").says("quits on case 2 of maze: quit");
    run("grade", "").exits(0).says("0 matches to play").says("1000 explorer");
    run("standings", "").exits(0).says("1 explorer: 2 of 2 cases").says("4 wins");

    desk.run("play maze builtin:explorer --seed 1 --transcript match.jsonl").exits(0);
    let moves = desk.run("replay match.jsonl --received").exits(0).stdout.lines().count();
    run("audit", "").exits(0).says(&format!("explorer answered {moves} times"));
    desk.write("match.jsonl", desk.read("match.jsonl").replacen("continue", "finished", 1));
    run("audit", "").exits(1).says("does not verify: line ");
}

#[test]
fn a_game_without_a_version_is_played_again_by_another_binary() {
    let desk = Desk::new();
    desk.write("counter.sh", COUNTER);
    let played = |binary: std::path::PathBuf| {
        let line = "bench guess counter.sh --cases 2 --seed 1 --json";
        Ran::of(&mut desk.command_of(binary, line)).exits(0).json()["played"].take()
    };
    assert_eq!([(); 2].map(|()| played(example("guess").into())), [2, 0]);
    let rebuild = "-c 'cp \"$0\" rebuilt && echo >> rebuilt'";
    Ran::of(desk.command_of("sh", rebuild).arg(example("guess"))).exits(0);
    assert_eq!(played(desk.path("rebuilt")), 2);
}
