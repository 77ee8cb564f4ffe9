//! `Match`, from a test, whose `main` is not ours.

use std::sync::Arc;

use referee::game::{Games, Verdict};
use referee::{Error, Match, Transcript};

use crate::guess::Guess;
use crate::support::games::Wish;
use crate::support::{Desk, MAZE, REFEREE};

fn of(game: &str, program: impl AsRef<std::ffi::OsStr>) -> Match {
    Match::new(Games::builtin().get(game).unwrap(), program)
}

#[test]
fn without_a_helper_the_error_says_what_to_do() {
    let error = of("maze", "builtin:explorer").play().unwrap_err().to_string();
    assert!(error.contains("referee::init") && error.contains("Match::helper"), "{error}");
}

#[test]
fn a_match_agrees_with_the_command_line() {
    let desk = Desk::new();
    let game = of("maze", "builtin:explorer").seed(7).set("radius", 2).helper(REFEREE);
    let played = game.transcript(desk.path("t.jsonl")).play().unwrap();
    let typed = desk.run("play maze builtin:explorer --seed 7 --radius 2 --json").exits(0).json();
    assert_eq!(typed["message"], played.outcome.message);
    assert_eq!(typed["score"], played.outcome.score);
    desk.run("replay t.jsonl --verify").exits(0);
}

#[test]
fn any_referee_binary_can_start_programs_for_a_new_game() {
    let desk = Desk::new();
    let game = Match::new(Arc::new(Guess), desk.write("seven.sh", "echo 7\n")).helper(REFEREE);
    let verdict = |case: &str| game.clone().case(case).play().unwrap().outcome.verdict;
    assert_eq!([verdict("9 7"), verdict("9 8")], [Verdict::Accepted, Verdict::Quit]);
}

#[test]
fn a_game_cannot_score_a_failure_or_give_a_score_that_is_no_number() {
    for (program, verdict, score) in [
        ("echo accepted 3", Verdict::Accepted, 3.0),
        ("echo wrong-answer 3", Verdict::WrongAnswer, 0.0),
        ("false", Verdict::Crashed, 0.0),
        ("echo accepted NaN", Verdict::RefereeError, 0.0),
        ("echo accepted inf", Verdict::RefereeError, 0.0),
    ] {
        let desk = Desk::new();
        let game = Match::new(Arc::new(Wish), desk.write("bot.sh", program)).helper(REFEREE);
        let outcome = game.play().unwrap().outcome;
        assert_eq!((outcome.verdict, outcome.score), (verdict, score), "{program}");
    }
}

#[test]
fn a_games_own_error_has_a_transcript_that_verifies_and_cannot_be_forged() {
    let games = Games::new().with(Wish);
    for (line, cause) in
        [("nonsense", "the game panicked: \"called `Option"), ("accepted NaN", "the score NaN")]
    {
        let desk = Desk::new();
        let game = Match::new(Arc::new(Wish), desk.write("bot.sh", format!("echo {line}")));
        let outcome = game.helper(REFEREE).transcript(desk.path("t.jsonl")).play().unwrap().outcome;
        assert!(outcome.verdict == Verdict::RefereeError && outcome.message.contains(cause));
        let verify = || Transcript::open(desk.path("t.jsonl")).unwrap().verify(&games).unwrap();
        assert!(verify().agrees, "{}", verify().message);
        desk.write(
            "t.jsonl",
            desk.read("t.jsonl").replacen(&format!("{line}\\n"), "accepted 1\\n", 1),
        );
        assert!(verify().message.contains("ends as accepted"), "{}", verify().message);
    }
}

#[test]
fn an_external_game_takes_bytes_and_an_expected_answer() {
    let game = of("external", "cat").case(b"\xff 1").helper(REFEREE);
    let verdict = |answer: &[u8]| game.clone().expected(answer).play().unwrap().outcome.verdict;
    assert_eq!([verdict(b"\xff 1"), verdict(b"\xff 2")], [Verdict::Accepted, Verdict::WrongAnswer]);
}

#[test]
fn bad_input_is_an_error_with_its_cause() {
    let maze = || of("maze", "builtin:explorer").case(MAZE).helper(REFEREE);
    for (game, cause) in [
        (maze().set("radios", 2), "did you mean radius?"),
        (maze().set("move-time", 5), "a unit"),
        (maze().case("+-+\n"), "case: "),
        (maze().expected("5"), "takes no expected answer"),
        (maze().helper("missing/referee"), "missing/referee: "),
        (of("maze", "missing.py").helper(REFEREE), "missing.py: "),
    ] {
        match game.play() {
            Err(Error::Input(error)) => assert!(error.to_string().contains(cause), "{error}"),
            other => panic!("{other:?} in place of {cause}"),
        }
    }
}
