//! `replay --with PROGRAM`.

use serde_json::{Value, json};

use crate::support::{Desk, WINNING_MOVES, project};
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
fn a_move_of_several_lines_is_numbered_as_in_the_replay_and_its_last_line_is_compared_too() {
    let desk = Desk::new();
    desk.write(
        "judge.sh",
        "read -r start; for turn in 1 2 3; do printf '###Input 0\\ngo\\n###Output 0 until best\\n'
         while read -r word rest && [ $word != best ]; do :; done; done; echo '###Scores 1'",
    );
    let engine = |info: &str, last: &str| {
        let answer = format!("echo info depth; echo info {info}; echo best $move");
        desk.write("bot.sh", format!("for move in a b {last}; do read -r go; {answer}; done"));
    };
    let judge = "--judge judge.sh";
    engine("slow", "c");
    desk.run(&format!("play external bot.sh {judge} --convention seats --seats 1 --transcript t"))
        .exits(0);
    let again = || desk.run(&format!("replay t --with bot.sh {judge}")).exits(0);
    again().says("none differs; 3 moves in all");
    engine("fast", "c");
    again().says("move 1 is the first that differs: \"info slow\"").says("the same line as then");
    engine("fast", "d");
    again().says("move 3 is the first that differs: \"best c\" then").says("--step 3");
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

/// Two rounds for two seats, whose points are their last lines. It says whether it is confined.
const DUEL: &str = r####"read -r start; cat "$2" 2> /dev/null && echo '###Error 0 unconfined'
for round in 1 2; do
    printf '###Input 0\ngo\n###Input 1\ngo\n###Output 0 1\n'; read -r a; echo '###Output 1 1'; read -r b
done
echo "###Scores $a $b""####;

fn answering(number: &str) -> String {
    format!("while read -r line; do echo {number}; done")
}

/// The transcript of a run's match between these entries.
fn transcript(desk: &Desk, entry: &str) -> String {
    let report = desk.run("report runs/referee --json").json();
    let found = report["matches"].as_array().unwrap().iter().find(|one| one["entry"] == entry);
    found.unwrap()["transcript"].to_string()
}

#[test]
fn one_seat_is_played_again_against_the_runs_own_judge_and_rivals() {
    let desk = Desk::new();
    let outside = desk.write("outside", "").display().to_string();
    desk.write("1.in", "a case");
    desk.write("judge.sh", DUEL);
    desk.write("e/ada.sh", answering("5"));
    desk.write(
        "e/bob/main.sh",
        format!("cat {outside} 2> /dev/null && exit 1; {}", answering("$POINTS")),
    );
    desk.write(
        "referee.toml",
        format!(
            "[limits]\nenv = ['POINTS=3']\njudge-time = '7s'\n[[task]]\ngame = 'external'\n\
             objective = 'min'\ncase-files = ['1.in']\nentries = ['e/*']\n\
             rules = {{ judge = 'judge.sh', convention = 'seats', judge-args = '{outside}' }}"
        ),
    );
    desk.run("grade").exits(0);
    let old = transcript(&desk, "bob v ada");
    desk.run(&format!("replay {old} --export old.jsonl")).exits(0);
    desk.write("judge.sh", "exit 1");
    std::fs::remove_dir_all(desk.path("e")).unwrap();
    desk.write("new.sh", answering("2"));

    let with = format!("replay {old} --with new.sh");
    desk.run(&with).exits(2).says("choose one with --seat");
    desk.run(&format!("{with} --seat 2"))
        .says("the rival \"bob\" is not the recorded one: it had other variables");
    let flags =
        "--seat 2 --env POINTS=3 --sandbox off --memory 99MiB --transcript new.jsonl --json";
    let ran = desk.run(&format!("{with} {flags}")).exits(0);
    assert!(
        !ran.stderr.contains("not the recorded") && !ran.stdout.contains("unconfined"),
        "{ran:?}"
    );
    let result = ran.json();
    assert_eq!(
        (&result["message"], &result["seats"][0]["points"]),
        (&json!("new wins"), &json!(3.0))
    );
    assert_eq!(
        result["first_difference"],
        json!({ "move": 1, "recorded": "5", "new": "2", "seat": 2 })
    );
    let (then, now) = (header(&desk, "old.jsonl"), header(&desk, "new.jsonl"));
    let kept = "/judge /judge_limits /judges/0/hash /objective /rules/judge-args /seats/0/limits \
                /seats/0/program/hash /seats/0/player_seed /seats/1/player_seed";
    for key in kept.split_whitespace() {
        assert_eq!(then.pointer(key).expect(key), now.pointer(key).unwrap(), "{key}");
    }
    assert_eq!(now["seats"][1]["limits"]["memory_bytes"], 99 << 20);
    desk.run("replay new.jsonl --verify").exits(0);

    desk.run("replay old.jsonl --with new.sh --seat 2").exits(2).says("name it with --judge");
    let named = "replay old.jsonl --with new.sh --seat 2 --judge judge.sh";
    desk.run(named).exits(2).says("its seat 1 was \"e/bob\"").says("a program for each seat");
}

#[test]
fn the_rival_that_first_plays_otherwise_is_named_and_params_can_be_dropped() {
    let desk = Desk::new();
    desk.write(
        "judge.sh",
        "read -r start; printf '###Input 1\\ngo\\n###Output 1 1\\n'; read -r word
         printf '###Input 0\\n%s\\n###Output 0 1\\n' $word; read -r word; echo '###End 01'",
    );
    desk.write("parrot.sh", "read -r word; echo $word$TAIL");
    desk.write("whim.sh", "read -r go; od -An -N8 -tx8 /dev/urandom");
    let flags =
        "--judge judge.sh --convention seats --cases 1 --param TAIL=s --run-dir runs/referee";
    desk.run(&format!("bench external parrot.sh whim.sh {flags}")).exits(0);
    let old = transcript(&desk, "parrot[TAIL=s] v whim[TAIL=s]");
    let again = desk.run(&format!("replay {old} --again")).exits(0);
    again.says("move 1, by seat 2 (whim[TAIL=s]), is the first").says("--step 1 --seat 2");

    desk.write("tail.sh", "read -r word; [ -z \"$TAIL\" ] && echo $word");
    let with = format!("replay {old} --with tail.sh --seat 1");
    desk.run(&with).exits(1).says("keeps its recorded params (TAIL)");
    desk.run(&format!("{with} --no-params")).exits(0);
}

#[test]
fn a_built_in_rival_needs_no_run() {
    let desk = Desk::new();
    desk.run("play light-cycles builtin:reference builtin:reference --seed 1 --transcript t.jsonl");
    desk.run("replay t.jsonl --with builtin:reference --seat 2").exits(0).says("none differs");
}

#[test]
fn a_runs_judge_is_used_only_as_it_was_kept() {
    let desk = Desk::new();
    desk.write("1.in", "");
    desk.write("e/ada.sh", "echo 4");
    desk.write("wrong.sh", "echo 5");
    desk.write("tools/word", "4");
    desk.write("tools/talk.sh", "read -r said; echo $said > $2");
    desk.write("tools/check.sh", "[ $(cat $3) = $(cat $1) ] && exit 0; echo not it >&2; exit 1");
    desk.write(
        "referee.toml",
        "[[task]]\ngame = 'external'\ncase-files = ['1.in']\nentries = ['e/*']\n[task.rules]\n\
         convention = 'testlib'\ninteractive = true\njudge = 'tools/talk.sh'\n\
         checker = 'sh tools/check.sh tools/word'",
    );
    desk.run("grade").exits(0);
    std::fs::remove_dir_all(desk.path("tools")).unwrap();
    let old = transcript(&desk, "ada");
    let with = |program: &str| desk.run(&format!("replay {old} --with {program}"));
    assert!(!with("e/ada.sh").exits(0).stderr.contains("not the recorded"));
    with("wrong.sh").exits(1).says("not it");

    let kept = glob::glob(&desk.path("runs/referee/sources/*/check-*/word").to_string_lossy());
    std::fs::write(kept.unwrap().next().unwrap().unwrap(), "5").unwrap();
    with("wrong.sh").exits(2).says("name it with --checker");
}

#[test]
fn a_run_cannot_open_a_folder_to_its_judge() {
    let desk = Desk::new();
    desk.write("1.in", "");
    desk.write("e/ada.sh", "");
    desk.write("judge.sh", "cat $1/* >&2; exit 42");
    let private = desk.write("private/note", "a private note").with_file_name("");
    let task = "game = 'external'\ncase-files = ['1.in']\nentries = ['e/*']";
    let rules = format!("rules = {{ judge = 'sh judge.sh {}' }}", private.display());
    desk.write("referee.toml", format!("[[task]]\n{task}\n{rules}"));
    desk.run("grade").exits(0);
    let ran = desk.run(&format!("replay {} --with e/ada.sh", transcript(&desk, "ada")));
    ran.exits(2).says("name it with --judge");
}

#[test]
fn a_stored_run_whose_headers_record_no_judge_is_played_under_its_own_judge() {
    let (desk, run) = (Desk::new(), project("tests/formats/v2/scored"));
    desk.write("silent.sh", "");
    let transcripts = glob::glob(&format!("{run}/transcripts/*/*/*")).unwrap();
    let path = transcripts.flatten().next().unwrap();
    let path = shell_words::quote(path.to_str().unwrap());
    desk.run(&format!("replay {path} --export old.jsonl")).exits(0);
    desk.run(&format!("replay {path} --with silent.sh --transcript new.jsonl"));
    let (then, now) = (header(&desk, "old.jsonl"), header(&desk, "new.jsonl"));
    assert_eq!(then["judges"][0]["hash"].as_str().unwrap(), now["judges"][0]["hash"]);
    assert_eq!((&then["judge"], &now["judge"]["kind"]), (&now["judge"], &json!("icpc")));
}

#[test]
fn a_header_whose_judge_is_not_that_of_its_rules_does_not_verify() {
    let desk = desk_with_a_win();
    let forged = r#""judge":{"kind":"icpc","interactive":true}"#;
    desk.write(
        "forged.jsonl",
        desk.read("won.jsonl").replacen(r#""judge":{"kind":"rules"}"#, forged, 1),
    );
    desk.run("replay forged.jsonl --verify")
        .exits(1)
        .says("the judge is not the one that the rules give");
}
