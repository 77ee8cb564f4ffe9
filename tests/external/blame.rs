//! Each case of the blame rule, played often enough for a race to show.

use crate::support::Desk;
use crate::{matches, text};

const TIMES: usize = 200;

/// Asks once, and rules on the first line.
const ASKS: &str = "echo 2 3; read reply; [ \"$reply\" = 5 ] && exit 42; exit 43";

/// Plays each program against the judge, and holds every match to the verdict beside it.
fn always(judge: &str, flags: &str, table: &[(&str, &str)]) {
    let desk = Desk::new();
    desk.write("judge.sh", judge);
    let mut line = format!("bench external --judge judge.sh --interactive {flags} --run-dir run");
    for (number, (program, _)) in table.iter().enumerate() {
        desk.write(&format!("{number}.sh"), program);
        line += &format!(" {number}.sh");
    }
    for case in 0..TIMES {
        desk.write(&format!("{case}.in"), "");
        line += &format!(" --case {case}.in");
    }
    // More workers than cores, so that either side may be kept waiting at any point.
    let is_broken = table.iter().any(|(_, verdict)| *verdict == "referee-error");
    desk.run(&format!("{line} --jobs 12")).exits(if is_broken { 3 } else { 0 });
    let played = matches(&desk, "run");
    assert_eq!(played.len(), TIMES * table.len());
    for result in &played {
        let (program, verdict) = table[text(&result["entry"]).parse::<usize>().unwrap()];
        assert_eq!(result["verdict"], verdict, "{program}: {result:#}");
    }
    for result in played.iter().filter(|result| result["case"] == "0.in") {
        desk.run(&format!("replay --verify {}", result["transcript"])).exits(0);
    }
}

#[test]
fn a_rejection_stands_whatever_the_program_does_next() {
    let programs = [
        "echo 4; exit 1",
        "echo 4; read a; read b || exit 1",
        "echo 4; kill -PIPE $$",
        "while echo 4; do sleep 0.001; done",
        "echo 4; exec sleep 60",
    ];
    always(ASKS, "", &programs.map(|program| (program, "wrong-answer")));
}

#[test]
fn a_rejection_stands_even_if_the_program_has_ended_long_before_it() {
    let judge = "read reply; exec >&-; sleep 0.03; exit 43";
    always(judge, "", &[("echo 4; exit 1", "wrong-answer"), ("echo 4; read a", "wrong-answer")]);
}

#[test]
fn a_failing_exit_outranks_a_rejection_for_the_end_of_file() {
    let table = [
        ("read a; kill -SEGV $$", "crashed"),
        ("exec >&-; sleep 0.02; exit 1", "crashed"),
        ("printf 4; exit 1", "crashed"),
        ("exit 0", "wrong-answer"),
    ];
    always(ASKS, "", &table);
}

#[test]
fn a_failing_exit_outranks_an_acceptance() {
    let table = [("echo 5; read a; read b || exit 1", "crashed"), ("printf 5", "accepted")];
    always(ASKS, "", &table);
}

#[test]
fn an_overrun_outranks_an_acceptance_and_a_rejection_for_the_end_of_file() {
    let programs = ["echo 5; exec sleep 60", "exec sleep 60 >&-"];
    always(ASKS, "--time 50ms", &programs.map(|program| (program, "time-limit")));
}

#[test]
fn a_judge_may_close_stdout_while_the_program_reads_to_the_end() {
    let judge = "echo 2; echo 3; exec >&-; read reply; [ $reply = 5 ] && exit 42; exit 43";
    always(judge, "", &[("while read a; do s=$((s + a)); done; echo $s", "accepted")]);
}

#[test]
fn a_program_that_never_reads_is_never_the_judges_fault() {
    // More than a pipe holds.
    let judge = format!("printf '%070000d\\n' 0 || exit 1; {ASKS}");
    let table =
        [("echo 5", "accepted"), ("exec <&-; echo 4", "wrong-answer"), ("exit 1", "crashed")];
    always(&judge, "", &table);
}

#[test]
fn two_sides_that_wait_for_each_other_stall_the_program() {
    always(ASKS, "", &[("read a; read b", "stalled")]);
}

#[test]
fn a_judge_that_dies_of_a_failed_programs_end_leaves_it_its_verdict() {
    always(
        "read reply || exit 9; exit 9",
        "",
        &[("exit 1", "crashed"), ("echo 5", "referee-error")],
    );
}

#[test]
fn a_judge_that_follows_no_convention_outranks_everything() {
    let programs = ["echo 5", "exit 1"];
    always("read reply; exit 0", "", &programs.map(|program| (program, "referee-error")));
}
