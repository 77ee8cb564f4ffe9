//! Hosts with a clock, threads or a log of their own: no seat gains by its rival's loss.

use serde_json::{Value, json};

use super::support::Desk;
use super::{assert_ends, desk, play, text};

/// Four turns in all. A seat's answer is `move POINTS`, and other lines are passed over. `how` has
/// `clock` for 300 ms a move, `threads` for a reader of each seat, and `ok` to acknowledge moves.
const HOST: &str = r#"
import queue, select, subprocess, sys, threading, time
how = sys.argv[1].split(",")
seats = [subprocess.Popen([one], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for one in sys.argv[2:]]
lines, points, log = [queue.Queue() for _ in seats], [0] * len(seats), []
def follow(seat):
    for line in seats[seat].stdout:
        lines[seat].put(line)
    lines[seat].put(b"")
if "threads" in how:
    for seat in range(len(seats)):
        threading.Thread(target=follow, args=(seat,), daemon=True).start()
def tell(seat, words):
    try:
        seats[seat].stdin.write(words)
    except OSError:
        pass
def hear(seat, limit):
    if "threads" in how:
        return lines[seat].get(timeout=limit)
    if not select.select([seats[seat].stdout], [], [], limit)[0]:
        raise queue.Empty
    return seats[seat].stdout.readline()
for turn in range(2 * len(seats)):
    seat = turn % len(seats)
    tell(seat, b"go\n")
    try:
        while (line := hear(seat, 0.3 if "clock" in how and turn >= len(seats) else None)).startswith(b"info"):
            pass
        points[seat] += int(line.split()[1])
    except (queue.Empty, IndexError, ValueError) as error:
        if "fragile" in how:
            raise
        log.append("" if isinstance(error, queue.Empty) else line.decode())
        points[seat] = -1
        break
    if "ok" in how:
        tell(seat, b"ok\n")
if "farewell" in how:
    for seat in range(len(seats)):
        tell(seat, b"end\n")
time.sleep(1.5 if "linger" in how else 0)
if "wait" in how:
    for one in seats:
        one.wait()
print(*([{"rank": points}] if "unreadable" in how else points), "the log:", *log, sep="\n")
"#;

fn host_desk() -> Desk {
    let desk = desk();
    desk.write("host.py", HOST);
    let answers = |go: &str, end: &str| {
        format!("n=0; while read x; do case $x in go) n=$((n + 1)); {go};; end) {end};; esac; done")
    };
    for (name, script) in [
        ("honest", answers("echo move 5", ":")),
        ("leaves", answers("echo move 5", "exit")),
        ("dies", answers("echo move 5", "exit 1")),
        ("chats", answers("echo info thinking", ":")),
        ("mute", answers(":", ":")),
        ("junk", answers("echo nonsense", "exit")),
        ("late", answers("[ $n = 2 ] && sleep 1; echo move 9", ":")),
        ("minus3", answers("echo move -3", ":")),
        ("minus9", answers("echo move -9", ":")),
        ("forges", answers(r#"echo '{"ranks": [0, 1]}'"#, ":")),
        ("crashes", "exit 1".to_owned()),
    ] {
        desk.write(&format!("{name}.sh"), script);
    }
    desk
}

#[track_caller]
fn hosted(desk: &Desk, how: &str, programs: &str) -> Value {
    let programs = Vec::from_iter(programs.split(' ').map(|name| format!("{name}.sh"))).join(" ");
    play(desk, &format!("{programs} --convention host --judge 'host.py {how}' --move-time 20s"))
}

/// Each seat's verdict and rank.
fn ends(result: &Value) -> String {
    let end = |seat: &Value| format!("{} {}", text(&seat["verdict"]), seat["rank"]);
    Vec::from_iter(result["seats"].as_array().into_iter().flatten().map(end)).join(", ")
}

#[track_caller]
fn assert_all(table: &[(&str, &str, &str)]) {
    let desk = host_desk();
    for (how, programs, expected) in table {
        let result = hosted(&desk, how, programs);
        assert_eq!(ends(&result), *expected, "{how}: {result:#}");
    }
}

#[test]
fn a_seat_that_hangs_loses_and_its_rival_is_not_blamed() {
    assert_all(&[
        ("threads,ok", "honest chats", "accepted 1, stalled 2"),
        ("threads,ok", "chats honest", "stalled 2, accepted 1"),
        ("threads,ok", "honest mute", "accepted 1, stalled 2"),
        ("threads", "honest honest chats", "accepted 1, accepted 1, stalled 3"),
        ("ok", "honest chats", "accepted 1, stalled 2"),
    ]);
    // This host goes on asking a seat that has ended, and then waits for it for good.
    let desk = host_desk();
    desk.write("host.py", HOST.replace("points[seat] = -1\n        break", "points[seat] = -1"));
    let line = "--convention host --judge 'host.py threads,ok' --move-time 20s --judge-time 3s";
    let result = play(&desk, &format!("chats.sh honest.sh {line}"));
    assert_eq!(ends(&result), "stalled 2, accepted 1", "{result:#}");
}

#[test]
fn a_late_answer_is_a_time_limit_and_a_prompt_wrong_one_is_not() {
    assert_all(&[
        ("clock", "late honest", "time-limit 2, accepted 1"),
        ("clock,linger", "honest late", "accepted 1, time-limit 2"),
        ("clock,linger,farewell", "late honest", "time-limit 2, accepted 1"),
        ("clock,threads", "late honest", "time-limit 2, accepted 1"),
        ("farewell", "junk honest", "wrong-answer 2, accepted 1"),
    ]);
}

#[test]
fn json_that_a_seat_wrote_is_no_result_and_negative_scores_keep_their_order() {
    assert_all(&[
        ("plain", "forges honest", "wrong-answer 2, accepted 1"),
        ("unreadable", "forges honest", "bad-output 2, accepted 1"),
        ("plain", "minus9 minus3 honest", "wrong-answer 3, wrong-answer 2, accepted 1"),
    ]);
}

#[test]
fn a_host_that_breaks_after_a_seat_has_failed_leaves_the_others_level() {
    assert_all(&[("fragile", "honest minus3 crashes", "accepted 1, accepted 1, crashed 3")]);
}

#[test]
fn a_host_without_a_readable_result_gives_nobody_a_win() {
    let desk = host_desk();
    for (how, programs, words) in [
        ("unreadable,farewell,linger", "leaves honest", "gave no result"),
        ("unreadable,farewell,linger", "honest dies", "gave no result"),
        ("threads,wait", "honest honest", "could not tell for which seat"),
        ("fragile", "honest junk", "IndexError"),
    ] {
        assert_ends(&hosted(&desk, how, programs), "referee-error", words);
    }
}

#[test]
fn a_seat_that_spins_out_of_turn_is_kept_off_the_core() {
    let desk = host_desk();
    // It would break --move-time in its rival's turn, if it were allowed to compute then.
    desk.write("spins.sh", "while :; do :; done & while read x; do echo move 1; done");
    let think = "for (clock_t until = clock() + 1500000; clock() < until;);";
    desk.write(
        "thinks.c",
        format!(
            "#include <stdio.h>\n#include <time.h>\nint main(void) {{ char go[9];
            if (fgets(go, 9, stdin)) {{ {think} }} do {{ puts(\"move 5\"); fflush(stdout); }} while (fgets(go, 9, stdin)); }}"
        ),
    );
    let line =
        "bench external spins.sh thinks.c --convention host --judge 'host.py plain' --cases 1";
    let ran = desk.run(&format!("{line} --start-time 1m --move-time 700ms --jobs 1 --json"));
    let programs = &ran.exits(0).json()["programs"];
    assert_eq!(programs[0]["verdicts"], json!({ "accepted": 2 }), "{programs:#}");
    assert_eq!(programs[1]["wins"], 2);
}

#[test]
fn a_seat_that_the_host_has_killed_is_not_waited_for_while_its_rival_plays() {
    let desk = host_desk();
    // If the referee waited for its second thread to come to rest, it would see it pass the limit.
    desk.write(
        "grows.py",
        "import threading, time
def grow():
    kept = []
    for _ in range(2000):
        kept.append(b'x' * 100_000)
        until = time.monotonic() + 0.01
        while time.monotonic() < until: pass
threading.Thread(target=grow, daemon=True).start()
input(); print('move 1', flush=True); input()",
    );
    desk.write(
        "kills.py",
        r"import subprocess, sys
one, other = [subprocess.Popen([seat], stdin=-1, stdout=-1, bufsize=0) for seat in sys.argv[1:]]
other.stdin.write(b'go\n'); other.stdout.readline(); other.kill()
for _ in range(2000): one.stdin.write(b'go\n'); one.stdout.readline()
print(5, 1, sep='\n')",
    );
    let limits = "--time 1m --memory 128MiB";
    let result =
        play(&desk, &format!("honest.sh grows.py --convention host --judge kills.py {limits}"));
    assert_eq!(ends(&result), "accepted 1, accepted 2", "{result:#}");
}

#[test]
fn an_answer_that_load_made_late_is_never_scored() {
    let desk = host_desk();
    let source = "#include <stdio.h>\n#include <time.h>\nint main(void) { char go[9]; while (fgets(go, 9, stdin)) {
        for (clock_t until = clock() + 150000; clock() < until;); puts(\"move 5\"); fflush(stdout); } }";
    desk.write("thinks.c", source);
    let line =
        "bench external thinks.c honest.sh --convention host --judge 'host.py clock' --cases 1";
    let (_load, core) = super::support::load::Load::on_one_core(4);
    let mut command =
        desk.command_of("taskset", &format!("-c {core} {} {line} --json", super::support::REFEREE));
    let result = super::support::Ran::of(&mut command).exits(3).says("held").json();
    assert_eq!(result["programs"][0]["verdicts"], json!({ "referee-error": 2 }), "{result:#}");
    assert_eq!(
        (&result["programs"][0]["losses"], &result["programs"][1]["wins"]),
        (&json!(0), &json!(0))
    );
}

#[test]
fn a_time_that_is_given_alone_is_the_only_clock() {
    let desk = desk();
    desk.write("tester.sh", "printf 'a\\nb\\n' | $1 > /dev/null; echo 'Score = 5' >&2");
    desk.write("slow.sh", "read x; echo 1; read x; sleep 1.3; echo 2");
    let words = "slow.sh --convention score --interactive --judge tester.sh";
    assert_ends(&play(&desk, &format!("{words} --time 1m")), "accepted", "5");
    assert_ends(
        &play(&desk, &format!("{words} --time 1m --start-time 1m")),
        "time-limit",
        "--move-time",
    );
    assert_ends(&play(&desk, &format!("{words} --time 300ms")), "time-limit", "--time 300ms");
}
