//! What a `seats` judge can ask and say of a seat: its facts, its failure, its label and the result.

use serde_json::{Value, json};

use crate::seats::{desk, play};
use crate::{assert_ends, column, matches, text};

/// Passes seat 0's facts on to that seat, before each of three moves.
const FACTS: &str = r####"read start
for move in 1 2 3; do
    echo '###Seat 0'; read -r facts
    printf '###Input 0\n%s\n###Output 0 1\n' "$facts"; read a
done
echo '###End 01'"####;

fn facts_in(desk: &crate::Desk, transcript: &str) -> Vec<Value> {
    let sent = desk.run(&format!("replay {transcript} --sent --seat 1")).exits(0).stdout;
    sent.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_judge_is_told_a_clock_that_runs_down_and_earns_its_increment() {
    let desk = desk();
    desk.write("judge.sh", FACTS);
    desk.write("slow.sh", "while read view; do sleep 0.1; echo 1; done");
    play(&desk, "slow.sh 2.sh --time 1m --increment 10m");
    let facts = facts_in(&desk, "t.jsonl");
    let first = json!({
        "name": "slow", "time_ms": 60_000, "increment_ms": 600_000, "move_time_ms": null, "params": {},
    });
    assert_eq!(facts[0], first);
    for pair in facts.windows(2) {
        let gain = pair[1]["time_ms"].as_u64().unwrap() - pair[0]["time_ms"].as_u64().unwrap();
        assert!((540_000..599_990).contains(&gain), "{facts:?}");
    }
    play(&desk, "1.sh 2.sh --move-time 30s");
    assert_eq!(facts_in(&desk, "t.jsonl")[0]["move_time_ms"], 30_000);
    play(&desk, "1.sh 2.sh --no-time-limits");
    assert_eq!(facts_in(&desk, "t.jsonl")[2]["time_ms"], Value::Null);
}

#[test]
fn a_judge_is_told_the_values_of_param_and_no_other_variable() {
    let desk = desk();
    desk.write("judge.sh", FACTS);
    let words = "--convention seats --judge judge.sh --cases 1 --run-dir run";
    desk.run(&format!("bench external 1.sh --param DEPTH=3,4 --env TOKEN=secret {words}")).exits(0);
    let played = matches(&desk, "run");
    let [three, four] = [0, 1].map(|at| facts_in(&desk, text(&played[at]["transcript"])).remove(0));
    assert_eq!(
        (&three["name"], &three["params"]),
        (&json!("1[DEPTH=3]"), &json!({ "DEPTH": "3" }))
    );
    assert_eq!(four["params"], json!({ "DEPTH": "4" }));
    let first = text(&played[0]["transcript"]);
    desk.run(&format!("replay {first} --with 2.sh --seat 1 --transcript t.jsonl")).exits(0);
    assert_eq!(facts_in(&desk, "t.jsonl")[0]["params"], three["params"]);
}

#[test]
fn a_seat_that_the_judge_fails_is_a_wrong_answer_and_ranks_last() {
    let desk = desk();
    let judge = |rulings: &str| {
        let asks = r"printf '###Input 0\ngo\n###Input 1\ngo\n###Output 0 1\n###Output 1 1\n'";
        desk.write("judge.sh", format!("read start; {asks}; read a; read b; printf '{rulings}'"));
    };
    judge(r"###Fail 0 no such \033move\n###Result illegal move\n###End 0 1\n");
    let result = play(&desk, "1.sh 2.sh");
    assert_ends(&result, "wrong-answer", "2 wins (illegal move); seat 1 (1) failed");
    assert_eq!(column(&result, "rank"), json!([2, 1]));
    assert_eq!(result["seats"][0]["message"], r"no such \x1bmove");
    // The first failure decides the match, but the second is of the same round.
    judge(r"###Fail 0 a\n###Fail 1\n###Fail 1 again\n");
    let result = play(&desk, "1.sh 2.sh");
    assert_eq!(column(&result, "verdict"), json!(["wrong-answer", "wrong-answer"]));
    assert_eq!(column(&result, "rank"), json!([1, 1]));
    judge(r"###Fail 1 a\n###Input 1\ngo\n###Output 1 1\n###Scores 1 9 2\n");
    assert_eq!(column(&play(&desk, "1.sh 2.sh 1.sh"), "rank"), json!([2, 3, 1]));
    judge(r"###Fail 2 a\n");
    assert_ends(&play(&desk, "1.sh 2.sh"), "referee-error", "the seats are 0 to 1");
}

#[test]
fn labels_and_the_result_are_shown_and_only_the_judge_gives_them() {
    let desk = desk();
    let lines = r"###Label 0 White\n###Label 1 Black\n###Input 0\ngo\n###Output 0 1\n";
    let end = r"###Result checkmate\n###End 1 0\n";
    desk.write("judge.sh", format!("read start; printf '{lines}'; read a; printf '{end}'"));
    let result = play(&desk, "1.sh 2.sh");
    assert_ends(&result, "accepted", "2 wins (checkmate)");
    assert_eq!(
        (column(&result, "label"), &result["result"]),
        (json!(["White", "Black"]), &json!("checkmate"))
    );
    desk.run("play external 1.sh 2.sh --convention seats --judge judge.sh")
        .says("2 in seat 2 (Black)");
    for line in ["###Fail 1 cheat", "###Seat 1", "###Label 1 x", "###Result won"] {
        desk.write("forger.sh", format!("read view; echo '{line}'; read end"));
        assert_eq!(
            column(&play(&desk, "forger.sh 2.sh"), "verdict"),
            json!(["bad-output", "accepted"])
        );
    }
}

#[test]
fn a_replay_gives_a_move_before_the_reply_to_it_and_ends_with_the_result() {
    let desk = desk();
    let judge = r"read start; printf '###Input 1\nopen\n###Output 1 1\n'; read a
printf '###Input 0\nanswer\n###Output 0 1\n'; read b; printf '###Result checkmate\n###End 0 1\n'";
    desk.write("judge.sh", judge);
    play(&desk, "1.sh 2.sh");
    let shown = desk.run("replay t.jsonl").exits(0).stdout;
    let places = ["2< open", "2> 2", "1< answer", "1> 1", "result: 1 wins (checkmate)"]
        .map(|line| shown.find(line).unwrap_or_else(|| panic!("no {line} in {shown}")));
    assert!(places.is_sorted(), "{shown}");
}

#[test]
fn a_judge_that_never_ends_cannot_keep_a_decided_match_open() {
    let desk = desk();
    desk.write("judge.sh", "read start; echo '###Fail 0 at once'; sleep 1000");
    assert_ends(&play(&desk, "1.sh 2.sh --judge-time 1h"), "wrong-answer", "2 wins");
}

#[test]
fn a_seat_can_play_alone_for_the_judges_points() {
    let desk = desk();
    let asks = r"printf '###Input 0\ngo\n###Output 0 1\n'; read a";
    desk.write("judge.sh", format!("read start; {asks}; sleep 0.5; {asks}; echo \"###Scores $a\""));
    for (objective, program, score) in [("max", "2.sh", 2.0), ("min", "2.sh", 2.0)] {
        let result =
            play(&desk, &format!("{program} --seats 1 --objective {objective} --move-time 400ms"));
        assert_eq!((text(&result["verdict"]), result["score"].as_f64()), ("accepted", Some(score)));
    }
    desk.write("negative.sh", "while read view; do echo -1; done");
    assert_ends(&play(&desk, "negative.sh --seats 1"), "referee-error", "from 0 up");
    desk.write("judge.sh", format!("read start; {asks}; printf '###Label 0 Me\\n###Fail 0 no\\n'"));
    assert_ends(&play(&desk, "2.sh --seats 1"), "wrong-answer", "no");
}
