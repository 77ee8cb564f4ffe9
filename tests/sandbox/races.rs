//! One behaviour gets one verdict, played often enough and on few enough cores for a race to show.

use std::fs;
use std::sync::Mutex;

use serde_json::Value;

use crate::machine::Machine;
use crate::support::{BOARD_ANSWER, Ran, WINNING_MOVES, has_tool};

const TIMES: usize = 200;

/// These tests take turns, since each brings just the load that it needs.
static TURN: Mutex<()> = Mutex::new(());

#[track_caller]
fn always_times(times: usize, machine: &Machine, line: &str, verdict: &str) {
    let _turn = TURN.lock();
    let case = if line.starts_with("maze") { " --case maze.txt" } else { " --case board.txt" };
    let line = format!("bench {line}{} --fresh --run-dir run", case.repeat(times));
    Ran::of(&mut machine.referee(&line)).exits(0);
    let report = Ran::of(&mut machine.referee("report run --json")).json();
    let matches = report["matches"].as_array().unwrap();
    assert_eq!(matches.len(), times);
    let others: Vec<_> = matches.iter().filter(|played| played["verdict"] != verdict).collect();
    assert!(others.is_empty(), "{} of {times} differ: {:#}", others.len(), others[0]);
}

#[track_caller]
fn always(machine: &Machine, line: &str, verdict: &str) {
    always_times(TIMES, machine, &format!("{line} --jobs 8"), verdict);
}

#[test]
fn output_that_a_child_is_still_passing_on_counts() {
    let machine = Machine::new("nothing", false, "greedy");
    if has_tool("bash") {
        machine.desk.write("tee.bash", format!("exec > >(tee log); echo {BOARD_ANSWER}"));
        always(&machine, "takuzu tee.bash", "accepted");
        let slow = format!("exec > >(sleep 0.03; cat); printf '{WINNING_MOVES}'");
        machine.desk.write("slow.bash", slow);
        always(&machine, "maze slow.bash", "accepted");
    }
}

#[test]
fn a_child_that_only_computes_or_sleeps_costs_the_program_nothing() {
    let machine = Machine::new("nothing", false, "greedy");
    for child in ["while :; do :; done", "sleep 300 | cat"] {
        machine.desk.write("leaves.sh", format!("({child}) & echo {BOARD_ANSWER}"));
        let result = machine.play("takuzu leaves.sh --case board.txt --time 200ms");
        assert_eq!(result["verdict"], "accepted", "{child}: {result:#}");
    }
}

#[test]
fn winning_moves_that_are_written_ahead_do_not_excuse_a_broken_limit() {
    let machine = Machine::new("nothing", false, "greedy");
    let moves = WINNING_MOVES.replace('\n', "/");
    let swells = format!("maze './greedy memory-after-moves 16 {moves}' --memory 8MiB");
    always(&machine, &swells, "memory-limit");
    let fills = format!("printf '{WINNING_MOVES}'; head -c 9000 /dev/zero > big");
    machine.desk.write("fills.sh", fills);
    always(&machine, "maze fills.sh --output-limit 4KiB", "output-limit");
}

#[test]
fn a_sleep_of_one_and_a_half_limits_is_late() {
    let machine = Machine::new("nothing", false, "greedy");
    let script = format!("echo up; sleep 0.03; printf '{WINNING_MOVES}'; cat > /dev/null");
    machine.desk.write("naps.sh", script);
    let puzzle = format!("takuzu './greedy sleep 30 {BOARD_ANSWER}' --time 20ms");
    for line in [&puzzle, "maze naps.sh --move-time 20ms"] {
        always_times(TIMES, &machine, &format!("{line} --jobs 2"), "time-limit");
    }
}

#[test]
fn a_move_has_its_time_though_the_program_is_gone_at_once() {
    let machine = Machine::new("nothing", false, "greedy");
    let line = format!("maze './greedy cpu 2 {}' --jobs 1", WINNING_MOVES.replace('\n', "/"));
    always_times(2 * TIMES, &machine, &line, "accepted");
    let report = Ran::of(&mut machine.referee("report run --json")).json();
    for played in report["matches"].as_array().unwrap() {
        let packed = fs::read(machine.desk.path(played["transcript"].as_str().unwrap())).unwrap();
        let text = String::from_utf8(zstd::decode_all(&packed[..]).unwrap()).unwrap();
        let first = text.lines().find(|line| line.starts_with(r#"{"received""#)).unwrap();
        assert!(serde_json::from_str::<Value>(first).unwrap()["us"].as_u64() > Some(0), "{first}");
    }
}

#[test]
fn a_program_that_waits_for_a_core_far_past_the_cap_goes_on() {
    let mut one_core = Machine::new("nothing", false, "greedy");
    one_core.prefix = "taskset -c $(taskset -pc $$ | sed 's/.*: //; s/[-,].*//')";
    let line = format!("takuzu './greedy cpu 60 {BOARD_ANSWER}' --time 100ms --jobs 48");
    always_times(48, &one_core, &line, "accepted");
}
