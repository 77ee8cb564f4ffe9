//! `replay --with PROGRAM`.

use serde_json::{Value, json};

use crate::support::{Desk, WINNING_MOVES};
use crate::{desk_with_a_win, script};

fn header(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(desk.read(name).lines().next().unwrap()).unwrap()
}

#[test]
fn it_plays_the_same_case_rules_limits_and_seed() {
    let desk = Desk::new();
    let flags = "--seed 5 --size 5x5 --radius 2 --player-seed 99 --move-time 3s --max-moves 50";
    let code = desk.run(&format!("play maze builtin:random {flags} --transcript old.jsonl")).code;
    let ran = desk.run("replay old.jsonl --with builtin:random --transcript new.jsonl");
    ran.exits(code.unwrap()).says("the same hash as recorded").says("none differs");
    let (old, new) = (header(&desk, "old.jsonl"), header(&desk, "new.jsonl"));
    for key in ["case", "rules", "limits", "seed", "player_seed"] {
        assert_eq!(old[key], new[key], "{key}");
    }
    desk.run("replay new.jsonl --verify").exits(0);

    desk.run("replay old.jsonl --with builtin:random --no-time-limits --sandbox off --transcript new.jsonl");
    let limits = &header(&desk, "new.jsonl")["limits"];
    assert_eq!(
        (&limits["no_time_limits"], &limits["move_time_us"]),
        (&json!(true), &json!(3_000_000))
    );
}

#[test]
fn it_shows_the_first_move_that_differs() {
    let desk = desk_with_a_win();
    desk.write("bot.sh", script(&WINNING_MOVES.replacen("south", "east\nsouth", 1), ""));
    let ran = desk.run("replay won.jsonl --with bot.sh").exits(0).says("its hash has changed");
    ran.says("move 3 is the first that differs: \"south\" then, \"east\" now").says("--step 3");

    desk.write("bot.sh", script("east", ""));
    let result = desk.run("replay won.jsonl --with bot.sh --json").exits(1).json();
    assert_eq!(result["first_difference"], json!({ "move": 2, "recorded": "north", "new": null }));
    assert_eq!((&result["verdict"], &result["hash_changed"]), (&json!("quit"), &json!(true)));
}

#[test]
fn a_judge_that_the_transcript_names_is_never_run() {
    let desk = Desk::new();
    desk.write("1.in", "1\n");
    let witness = desk.path("judged");
    desk.write("judge.sh", format!("touch '{}'; exit 42", witness.display()));
    desk.run("play external cat --case 1.in --judge judge.sh --sandbox off --transcript e.jsonl")
        .exits(0);
    std::fs::remove_file(&witness).unwrap();
    for mode in ["", "--verify", "--sent"] {
        desk.run(&format!("replay e.jsonl {mode}")).exits(0);
    }
    desk.run("replay e.jsonl --with cat --sandbox off").exits(2).says("name it with --judge");
    desk.write("strict.sh", "exit 43");
    desk.run("replay e.jsonl --with cat --sandbox off --judge strict.sh")
        .exits(1)
        .says("is not the recorded one");
    assert!(!witness.exists());
    desk.run("replay e.jsonl --with cat --sandbox off --judge judge.sh")
        .exits(0)
        .says("none differs");
    assert!(witness.exists());
}
