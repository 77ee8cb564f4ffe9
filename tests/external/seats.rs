//! Judges that seat several programs: `--convention seats`.

use serde_json::{Value, json};

use crate::support::{Desk, has_tool, project};
use crate::{assert_ends, column, text};

/// Three simultaneous rounds for two seats. A seat's points are its last line.
const ROUNDS: &str = r####"read start
for round in 1 2 3; do
    printf '###Frame\nround %s\n###Input 0\n#####\n###Input 1\n#####\n' $round
    echo '###Output 0 1'; read a
    echo '###Output 1 1'; read b
done
echo "###Scores $a $b""####;

pub fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("judge.sh", ROUNDS);
    for points in [1, 2] {
        desk.write(&format!("{points}.sh"), format!("while read view; do echo {points}; done"));
    }
    desk
}

/// Plays, and checks the exit status and that the transcript verifies.
#[track_caller]
pub fn play(desk: &Desk, words: &str) -> Value {
    let judge = if words.contains("--judge ") { "" } else { "--judge judge.sh" };
    let ran = desk.run(&format!(
        "play external {words} {judge} --convention seats --json --transcript t.jsonl"
    ));
    let result = ran.json();
    ran.exits(match text(&result["verdict"]) {
        "accepted" => 0,
        "referee-error" => 3,
        _ => 1,
    });
    desk.run("replay t.jsonl --verify").exits(0);
    result
}

#[test]
fn seats_are_ranked_by_the_judges_points_or_its_order() {
    let desk = desk();
    let result = play(&desk, "1.sh 2.sh");
    assert_ends(&result, "accepted", "2 wins");
    for (key, values) in [
        ("seat", json!([1, 2])),
        ("rank", json!([2, 1])),
        ("score", json!([0.0, 1.0])),
        ("points", json!([1.0, 2.0])),
    ] {
        assert_eq!(column(&result, key), values, "{key}");
    }
    assert!(desk.read("t.jsonl").contains(r#"{"frame":"round 3\n"}"#));
    assert_eq!(column(&play(&desk, "1.sh 1.sh"), "score"), json!([0.5, 0.5]));
    desk.write("judge.sh", "read start; echo '###Error 1 too slow' >&2; echo '###End 2 01'");
    let result = play(&desk, "1.sh 1.sh 2.sh");
    assert_eq!(column(&result, "rank"), json!([2, 2, 1]));
    assert_eq!(column(&result, "points"), json!([null, null, null]));
    assert!(text(&result["seats"][1]["message"]).contains("too slow"), "{result:#}");
}

#[test]
fn a_forged_rank_does_not_verify() {
    let desk = desk();
    play(&desk, "1.sh 2.sh");
    desk.write("t.jsonl", desk.read("t.jsonl").replace(r#""rank":2"#, r#""rank":1"#));
    desk.run("replay t.jsonl --verify").exits(1).says("rank 2");
}

#[test]
fn the_judge_alone_gets_the_case_and_its_seed() {
    let desk = desk();
    desk.write("map.txt", "wide");
    let tell = r####"read first; echo "###Error 0 $first/$REFEREE_CASE_SEED/$#$(cat $1 < /dev/null)"
        echo '###Output 1 1'; while read line; do case $line in '###Start 2') ;; *) break; esac; done
        echo "###Error 1 [$line]"; echo '###End 01'"####;
    desk.write("judge.sh", tell);
    desk.write("spy.sh", "echo $REFEREE_CASE_SEED");
    for (flags, told) in [
        ("--seed 7", "###Start 2/7/0"),
        ("--seed 8 --send-seed --case map.txt", "###Seed 8/8/1wide"),
    ] {
        let messages = column(&play(&desk, &format!("spy.sh spy.sh {flags}")), "message");
        assert!(
            text(&messages[0]).ends_with(told) && text(&messages[1]).ends_with("[]"),
            "{messages}"
        );
    }
}

#[test]
fn a_broken_judge_is_quoted_and_is_nobodys_win() {
    let desk = desk();
    for (judge, words) in [
        ("echo '###Input 2'", "\"###Input 2\", but the seats are 0 to 1"),
        ("echo '###Output 0 many'", "###Output 0 many"),
        ("echo '###End 0'", "leaves out seat 1"),
        (
            "printf 'near\\nthe end\\n'; echo oops >&2; exit 4",
            "code 4 before it gave a result; its last line was \"the end\"; stderr: oops",
        ),
        ("echo thinking; sleep 60", "--judge-time"),
        ("read start; read more", "has not asked for"),
    ] {
        desk.write("judge.sh", judge);
        let time = if judge.contains("sleep") { "--judge-time 100ms" } else { "" };
        let result = play(&desk, &format!("1.sh 2.sh {time}"));
        assert_ends(&result, "referee-error", words);
        assert!(result["seats"].is_null());
    }
}

#[test]
fn a_replay_names_a_broken_judge_once() {
    let desk = desk();
    desk.write("judge.sh", "exit 4");
    let line = "play external 1.sh 2.sh --judge judge.sh --convention seats --transcript t.jsonl";
    desk.run(line).exits(3);
    let replay = desk.run("replay t.jsonl").stdout;
    assert_eq!(replay.matches("before it gave a result").count(), 1, "{replay}");
}

#[test]
fn too_few_or_too_many_programs_are_refused() {
    let desk = desk();
    for programs in ["1.sh", &"1.sh ".repeat(9)] {
        let line = format!("play external {programs} --judge judge.sh --convention seats");
        desk.run(&line).exits(2).says("takes 2 to 8 programs");
    }
    desk.run("play maze 1.sh 2.sh").exits(2).says("takes 1 program, not 2");
}

#[test]
fn failures_in_one_round_tie_and_a_later_one_ranks_higher() {
    let desk = desk();
    desk.write("first.sh", "exit 1");
    desk.write("second.sh", "read view; echo 9; sleep 60");
    desk.write("broken.c", "not C");
    for (programs, ranks, verdict) in [
        ("first.sh first.sh", [1, 1], "crashed"),
        ("second.sh second.sh", [1, 1], "time-limit"),
        ("1.sh second.sh", [1, 2], "time-limit"),
        ("first.sh broken.c", [1, 2], "build-failed"),
    ] {
        let result = play(&desk, &format!("{programs} --move-time 100ms"));
        assert_eq!(
            (column(&result, "rank"), &result["verdict"]),
            (json!(ranks), &json!(verdict)),
            "{programs}"
        );
    }
}

#[test]
fn a_seat_is_not_charged_for_its_rivals_time_but_gains_its_increment() {
    let desk = desk();
    desk.write("slow.sh", "while read view; do sleep 0.2; echo 3; done");
    let result = play(&desk, "1.sh slow.sh --time 500ms");
    assert_eq!(column(&result, "verdict"), json!(["accepted", "time-limit"]), "{result:#}");
    assert!(result["seats"][0]["move_ms"].as_f64() < Some(100.0), "{result:#}");
    assert_ends(
        &play(&desk, "1.sh slow.sh --time 500ms --increment 200ms"),
        "accepted",
        "slow wins",
    );
}

#[test]
fn the_manuals_judge_plays_nim() {
    if has_tool("python3") {
        let desk = desk();
        desk.write("best.sh", "while read n; do echo $((n % 4 ? n % 4 : 1)); done");
        let judge = project("examples/judges/nim.py");
        assert_ends(
            &play(&desk, &format!("1.sh best.sh --judge {judge} --seed 0")),
            "accepted",
            "best wins",
        );
    }
}

#[test]
fn each_way_to_fail_loses_every_time_in_each_seat() {
    const TIMES: u64 = 200;
    let desk = desk();
    let table = [
        ("crashes", "kill -SEGV $$", "crashed"),
        ("is_silent", "exec sleep 60", "time-limit"),
        ("floods", "exec cat /dev/zero", "output-limit"),
        ("forges", "echo '###End 0 1'; echo '###End 1 0'", "bad-output"),
        ("ponders", "while :; do :; done", "time-limit"),
    ];
    let mut line = "bench external 1.sh".to_owned();
    for (name, script, _) in table {
        // Each would win on points, and fails only once it has made a move.
        desk.write(&format!("{name}.sh"), format!("read view; echo 9; {script}"));
        line += &format!(" {name}.sh");
    }
    let rules =
        "--judge judge.sh --convention seats --gauntlet --move-time 25ms --transcripts none";
    let result =
        desk.run(&format!("{line} {rules} --cases {TIMES} --jobs 6 --json")).exits(0).json();
    let programs = result["programs"].as_array().unwrap();
    for (name, _, verdict) in table {
        let program = programs
            .iter()
            .find(|program| program["name"] == name || program["entry"] == name)
            .unwrap();
        assert_eq!(program["losses"], 2 * TIMES, "{program:#}");
        assert_eq!(program["verdicts"].as_object().unwrap().keys().collect::<Vec<_>>(), [verdict]);
    }
}

#[test]
fn what_a_seat_computes_out_of_turn_counts_towards_its_next_move() {
    let desk = desk();
    let source = "#include <stdio.h>\n#include <time.h>\nint main(void) { char view[9]; while (fgets(view, 9, stdin)) {
        puts(\"9\"); fflush(stdout); for (clock_t until = clock() + 80000; clock() < until;); } }";
    desk.write("ponders.c", source);
    desk.write("judge.sh", ROUNDS.replace("read b", "read b; sleep 0.2"));
    let result = play(&desk, "ponders.c 1.sh --move-time 40ms");
    assert_eq!(column(&result, "verdict"), json!(["time-limit", "accepted"]), "{result:#}");
    assert!(text(&result["seats"][0]["message"]).contains("at move 2"), "{result:#}");
}

#[test]
fn a_judge_that_breaks_after_a_seat_has_failed_leaves_the_others_level() {
    let desk = desk();
    let judge = "read start; for seat in 0 1 2; do echo \"###Input $seat\ngo\n###Output $seat 1\"
        read points; [ \"$points\" -gt 0 ] || exit 9; done; echo '###End 012'";
    desk.write("judge.sh", judge);
    desk.write("dies.sh", "exit 1");
    let result = play(&desk, "1.sh dies.sh 2.sh");
    assert_eq!(column(&result, "verdict"), json!(["accepted", "crashed", "accepted"]));
    assert_eq!(column(&result, "rank"), json!([1, 3, 1]));
    desk.write("junk.sh", "while read view; do echo junk; done");
    assert_ends(&play(&desk, "1.sh junk.sh 2.sh"), "referee-error", "code 9");
    assert!(desk.read("t.jsonl").contains(r#""fault":{"owner":"judge","seat":2}"#));
}

#[test]
fn until_passes_on_only_so_many_lines() {
    let desk = desk();
    let judge =
        "read start; for seat in 0 1; do echo \"###Input $seat\ngo\n###Output $seat until best\"
        grep -qE '^(best|###Failed)'; done; echo '###End 0 1'";
    desk.write("judge.sh", judge);
    desk.write("talks.sh", "read go; yes info | head -n 19999; echo best; read more");
    desk.write("floods.sh", "read go; yes '' | head -n 8000000; echo best; read more");
    let result = play(&desk, "talks.sh floods.sh --move-time 1m");
    assert_eq!(column(&result, "verdict"), json!(["accepted", "output-limit"]), "{result:#}");
    assert!(desk.read("t.jsonl").lines().count() < 41_000);
}
