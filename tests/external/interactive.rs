//! Judges that talk with the program.

use crate::support::has_tool;
use crate::{assert_ends, desk, play};

const JUDGE: &str = "--judge judge.sh --interactive";

#[test]
fn a_checker_judges_what_a_testlib_interactor_wrote() {
    let desk = desk();
    desk.write("judge.sh", "cat $1; read reply; echo $reply >$2; [ $reply != no ]\n");
    desk.write("checker.sh", "cmp -s $2 $3 || exit 1; echo points 3 same >&2; exit 7\n");
    desk.write("four.sh", "echo 4\n");
    desk.write("no.sh", "echo no\n");
    let judged = |words: &str| play(&desk, &format!("{words} {JUDGE} --convention testlib"));
    assert_eq!(judged("sum.sh --checker checker.sh")["score"], 3.0);
    assert_ends(&judged("four.sh --checker checker.sh"), "wrong-answer", "");
    assert_ends(&judged("four.sh"), "accepted", "");
    desk.write("checker.sh", "exit 3\n");
    assert_ends(&judged("no.sh --checker checker.sh"), "wrong-answer", "");
    assert_ends(&judged("sum.sh --checker checker.sh"), "referee-error", "code 3");
}

#[test]
fn a_judges_time_is_not_the_programs() {
    let desk = desk();
    let limits = "--start-time 300ms --move-time 300ms --time 300ms";
    desk.write("twice.sh", "read a; echo 1; read a; echo 2; read a\n");
    desk.write(
        "judge.sh",
        "sleep 0.4; echo; read a; sleep 0.4; echo; read a; sleep 0.4; echo; exit 42\n",
    );
    assert_ends(&play(&desk, &format!("twice.sh {JUDGE} {limits}")), "accepted", "");
}

#[test]
fn nor_is_its_time_between_two_lines_of_its_own() {
    let desk = desk();
    desk.write("echo.sh", "while read a && read b; do echo $b; done\n");
    let round = "echo right; sleep 0.007; echo $i; read a";
    desk.write("judge.sh", format!("for i in $(seq 100); do {round}; done; exit 42\n"));
    assert_ends(&play(&desk, &format!("echo.sh {JUDGE} --time 250ms")), "accepted", "");
}

#[test]
fn a_programs_time_is_not_the_judges() {
    let desk = desk();
    desk.write("judge.sh", "echo; read a; echo; read a; exit 42\n");
    desk.write("slow.sh", "read a; echo 1; read a; sleep 0.6; echo 2\n");
    let result = play(&desk, &format!("slow.sh {JUDGE} --judge-time 300ms --move-time 20s"));
    assert_ends(&result, "accepted", "");
    let result = play(&desk, &format!("slow.sh {JUDGE} --move-time 200ms"));
    assert_ends(&result, "time-limit", "--move-time");
}

#[test]
fn a_judge_that_hangs_is_broken() {
    let desk = desk();
    desk.write("judge.sh", "sleep 60\n");
    let result = play(&desk, &format!("sum.sh {JUDGE} --judge-time 200ms --start-time 100ms"));
    assert_ends(&result, "referee-error", "--judge-time");
}

#[test]
fn a_judge_gets_output_up_to_the_limit_exactly() {
    let desk = desk();
    desk.write("flood.sh", "printf '%0100d\\n' 0\n");
    for limit in ["--line-limit 50B", "--output-limit 50B"] {
        for (wanted, verdict) in [(50, "wrong-answer"), (51, "output-limit")] {
            desk.write("judge.sh", format!("head -c {wanted} >/dev/null; exit 43\n"));
            assert_ends(&play(&desk, &format!("flood.sh {JUDGE} {limit}")), verdict, "");
        }
    }
}

#[test]
fn a_python_judge_with_a_reading_thread_sees_the_end() {
    if !has_tool("python3") {
        return;
    }
    let desk = desk();
    let judge = "import sys, threading, time
print(open(sys.argv[1]).read(), end='', flush=True)
got = []
threading.Thread(target=lambda: got.append(sys.stdin.read())).start()
while not got:
    time.sleep(0.01)
sys.exit(42 if got == [open(sys.argv[2]).read()] else 43)
";
    desk.write("judge.py", judge);
    desk.write("crash.sh", "exit 1\n");
    assert_ends(&play(&desk, "sum.sh --judge judge.py --interactive"), "accepted", "");
    assert_ends(&play(&desk, "crash.sh --judge judge.py --interactive"), "crashed", "code 1");
}

#[test]
fn a_judge_at_work_is_not_waiting_even_while_a_thread_of_it_reads() {
    if has_tool("python3") {
        let desk = desk();
        let judge = "import os, sys, threading, time
sys.stdin.readline()
threading.Thread(target=sys.stdin.read, daemon=True).start()
while time.process_time() < 1.5:
    pass
os._exit(43)
";
        desk.write("judge.py", judge);
        desk.write("wrong.sh", "echo 4; exit 1\n");
        assert_ends(&play(&desk, "wrong.sh --judge judge.py --interactive"), "wrong-answer", "");
    }
}

#[test]
fn a_program_that_floods_the_judge_gets_its_own_verdict() {
    let desk = desk();
    desk.write("asks.sh", "exec yes '?'");
    for (reply, limit) in
        [("echo no", "--move-time 200ms --judge-time 1h"), (":", "--judge-time 1s")]
    {
        desk.write("judge.sh", format!("while read line; do {reply}; done; exit 43"));
        assert_ends(
            &play(&desk, &format!("asks.sh {JUDGE} {limit}")),
            "time-limit",
            "flooded the judge",
        );
    }
}

#[test]
fn a_program_with_much_to_say_waits_for_a_slow_judge_free_of_charge() {
    let desk = desk();
    desk.write("long.sh", "yes $(printf %0999d 0) | head -n 1000");
    desk.write("judge.sh", "head -c 300000 > /dev/null; sleep 0.6; cat > /dev/null; exit 42");
    assert_ends(&play(&desk, &format!("long.sh {JUDGE} --time 400ms")), "accepted", "");
}
