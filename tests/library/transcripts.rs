//! `Transcript`, against what `replay` says of the same file.

use referee::game::Games;
use referee::{Match, Stream, Transcript};

use crate::support::{Desk, REFEREE};

#[test]
fn each_seats_messages_and_result_are_those_of_the_match() {
    let (desk, games) = (Desk::new(), Games::builtin());
    let duel = Match::new(games.get("light-cycles").unwrap(), "builtin:reference");
    let duel = duel.rival("builtin:random").rival("builtin:random").seed(3).helper(REFEREE);
    let played = duel.transcript(desk.path("t.jsonl")).play().unwrap();
    let transcript = Transcript::open(desk.path("t.jsonl")).unwrap();
    assert_eq!(Vec::from_iter(transcript.programs()), ["reference", "random", "random-2"]);
    assert_eq!(format!("{:?}", transcript.result().unwrap()), format!("{played:?}"));
    assert!(transcript.verify(&games).unwrap().agrees);
    for seat in 0..3 {
        let messages = transcript.messages().unwrap().map(Result::unwrap);
        let sent = messages.filter(|one| (one.seat, one.stream) == (seat, Stream::Stdin));
        let printed = desk.run(&format!("replay t.jsonl --sent --seat {}", seat + 1)).exits(0);
        assert_eq!(Vec::from_iter(sent.flat_map(|one| one.bytes)), printed.stdout.as_bytes());
    }
}

#[test]
fn a_transcript_that_is_cut_short_gives_what_it_has_and_then_an_error() {
    let desk = Desk::new();
    desk.run("play maze builtin:explorer --seed 1 --transcript t.jsonl").exits(0);
    let start = String::from_iter(desk.read("t.jsonl").split_inclusive('\n').take(3));
    let transcript = Transcript::open(desk.write("cut.jsonl", start)).unwrap();
    let messages = Vec::from_iter(transcript.messages().unwrap().map(|message| message.is_ok()));
    assert_eq!(messages, [true, true, false]);
    let error = transcript.result().unwrap_err().to_string();
    assert!(error.contains("cut.jsonl: the transcript is cut short after line 3"), "{error}");
    assert!(!transcript.verify(&Games::builtin()).unwrap().agrees);
}
