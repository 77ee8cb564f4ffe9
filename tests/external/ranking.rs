//! `--rank-failed`, and a host's result under `--score-pattern`.

use serde_json::{Value, json};

use crate::seats::desk;
use crate::{Desk, assert_ends, column, text};

/// Asks each player twice. It prints its first argument, with each player's last line for `{}`.
const HOST: &str = r#"
import subprocess, sys
start = lambda command: subprocess.Popen([command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
players, said = [start(command) for command in sys.argv[2:]], {}
for turn in range(2):
    for player in players:
        try:
            player.stdin.write(b"go\n")
            said[player] = player.stdout.readline().decode().strip() or said[player]
        except OSError:
            pass
print(open(sys.argv[1]).read().format(*said.values()))
"#;

/// A desk whose `once.sh` answers 9, and crashes when it is asked again.
fn ranking_desk() -> Desk {
    let desk = desk();
    desk.write("once.sh", "read view; echo 9; read view; exit 1");
    desk.write("host.py", HOST);
    desk
}

#[track_caller]
fn host(desk: &Desk, form: &str, words: &str) -> Value {
    desk.write("1.in", form);
    crate::play(desk, &format!("{words} --convention host --judge host.py --judge-args {{case}}"))
}

#[test]
fn the_dead_keep_their_points_only_if_the_judge_is_to_rank_them() {
    let desk = ranking_desk();
    let rounds = r"for round in 1 2 3; do for seat in 0 1; do printf '###Input %s\ngo\n###Output %s 1\n' $seat $seat; read a; done; done";
    desk.write("judge.sh", format!("read start; {rounds}; echo \"###Scores 9 $a\""));
    let seats = |words: &str| crate::seats::play(&desk, &format!("once.sh 2.sh {words}"));
    let hosted = |words: &str| host(&desk, "{}\n{}", &format!("once.sh 2.sh {words}"));
    for play in [&seats as &dyn Fn(&str) -> Value, &hosted] {
        assert_eq!(column(&play("--rank-failed last"), "rank"), json!([2, 1]));
        let result = play("--rank-failed judge");
        assert_ends(&result, "crashed", "once wins");
        assert_eq!(column(&result, "points"), json!([9.0, 2.0]));
        desk.write(
            "forged.jsonl",
            desk.read("t.jsonl").replace(r#""rank-failed":"judge""#, r#""rank-failed":"last""#),
        );
        desk.run("replay forged.jsonl --verify").exits(1);
    }
    let words = "--convention seats --judge judge.sh --rank-failed judge --cases 1 --json";
    let programs =
        desk.run(&format!("bench external once.sh 2.sh {words}")).json()["programs"].take();
    assert_eq!(
        (&programs[0]["wins"], &programs[0]["losses"]),
        (&json!(1), &json!(1)),
        "{programs:#}"
    );
}

#[test]
fn a_failed_seat_is_last_if_it_never_built_or_the_judge_gives_it_no_rank() {
    let desk = ranking_desk();
    desk.write("broken.c", "no program");
    let asks = r"printf '###Input 0\ngo\n###Output 0 2\n###Input 0\ngo\n'; read a";
    desk.write("judge.sh", "read start; echo '###Scores 9 1 2'");
    let result = crate::seats::play(&desk, "broken.c 1.sh 2.sh --rank-failed judge");
    assert_eq!(column(&result, "rank"), json!([3, 2, 1]));
    desk.write("quits.sh", "read view; echo 9");
    desk.write("judge.sh", format!("read start; {asks}; read b; exit 1"));
    let result = crate::seats::play(&desk, "quits.sh 2.sh --rank-failed judge");
    assert_eq!(column(&result, "rank"), json!([2, 1]));
    let result = host(&desk, "-1\n{1}", "once.sh 2.sh --rank-failed judge --objective min");
    assert_eq!(column(&result, "rank"), json!([2, 1]));
}

#[test]
fn a_pattern_finds_the_points_in_its_groups_or_in_its_last_matches() {
    let desk = ranking_desk();
    for (form, pattern, ranks) in [
        ("score 7 0\nscore {} {}.5\n3\n1", r"'^score (\S+) (\S+)'", [2, 1]),
        ("rank #9\nA in rank #{}!\r\nB in rank #{}!\n", r"'rank #(\d+)' --objective min", [1, 2]),
        ("points=7 and points={}, points={}", r"'points=(\S+)'", [2, 1]),
    ] {
        let result = host(&desk, form, &format!("1.sh 2.sh --score-pattern {pattern}"));
        assert_eq!(column(&result, "rank"), json!(ranks), "{form}");
    }
    let words = r"1.sh 2.sh --score-pattern 'score (\S+)'";
    assert_ends(&host(&desk, "1\n2", words), "referee-error", "gave no line that matches");
    for form in ["score 1", "score 1\nscore many"] {
        assert_ends(&host(&desk, form, words), "referee-error", "must find 2 numbers");
    }
}

#[test]
fn a_seat_cannot_write_its_own_points() {
    let desk = ranking_desk();
    desk.write("forger.sh", "while read view; do echo 'score 0 and score 99'; done");
    let result =
        host(&desk, "score 5\nscore 1\n{1}", r"1.sh forger.sh --score-pattern 'score (\d+)'");
    assert_eq!(column(&result, "rank"), json!([1, 2]));
    assert!(text(&result["seats"][1]["message"]).contains("--score-pattern"), "{result:#}");
}
