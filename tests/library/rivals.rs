//! What every game with rivals must do, besides what `conformance` asks of all games.

use std::path::Path;
use std::sync::Arc;

use referee::game::{Game, Rng, Rules, Style, Verdict};

use crate::conformance::{all_games, for_each_case_of, random_move, seats};
use crate::support::{Desk, REFEREE, Ran};

fn games() -> Vec<(Arc<dyn Game>, Rules)> {
    all_games().into_iter().filter(|(game, rules)| seats(&**game, rules) > 1).collect()
}

/// Plays random lines and failures to the end, and gives all that the game sent, showed and said.
pub fn playout(game: &dyn Game, rules: &Rules, case: &str, mut rng: Rng) -> String {
    let likely = ["north", "south", "west", "east", "1 1", "2 1", "3 2"].map(Vec::from);
    let (name, count) = (game.name(), seats(game, rules));
    let mut state = game.start_seats(case, rules, count).unwrap();
    let (openings, mut sent, mut failed) =
        (state.open(), vec![Vec::new(); count], vec![false; count]);
    assert_eq!(openings.len(), count, "{name}");
    let mut said = Vec::new();
    for turn in 0.. {
        let Some(seat) = state.turn() else { break };
        assert!(seat < count && turn < 100_000, "{name} gives seat {seat} turn {turn}");
        // Most lines are legal where the game allows that, so that some matches go on for a while.
        let line = match rng.chance(0.8) {
            true => rng.pick(&likely[if name == "nim" { 4..7 } else { 0..4 }]).unwrap().clone(),
            false => random_move(&likely, case, Style::Dialogue, &mut rng),
        };
        failed[seat] |= rng.chance(0.02);
        if !failed[seat]
            && let Err(outcome) = state.receive(seat, &line, &mut sent)
        {
            assert_ne!(outcome.verdict, Verdict::Accepted, "{name}");
            failed[seat] = true;
            said.push(outcome);
        }
        if failed[seat] {
            state.fail(seat, Verdict::Crashed, &mut sent);
            assert_ne!(state.turn(), Some(seat), "{name} asks a failed seat again");
        }
    }
    for outcome in (0..count).filter(|&seat| !failed[seat]).map(|seat| state.outcome(seat)) {
        assert!(
            outcome.verdict == Verdict::Accepted && outcome.score.is_finite(),
            "{name}: {outcome:?}"
        );
        said.push(outcome);
    }
    for message in said.iter().map(|outcome| &outcome.message) {
        assert!(!message.is_empty() && !message.contains(char::is_control), "{name}: {message:?}");
    }
    let frames = Vec::from_iter((0..count).map(|seat| state.frame(seat)));
    format!("{:?}", (openings, sent, said, state.map(), frames))
}

#[test]
fn random_playouts_end_and_are_sound_and_deterministic() {
    for_each_case_of(games(), |game, rules, case| {
        for seed in 0..20 {
            let play = || playout(game, rules, case, Rng::new(&seed.to_string()));
            assert_eq!(play(), play());
        }
    });
}

#[test]
fn every_reference_beats_the_other_builtin_as_a_process_and_the_run_verifies() {
    let desk = Desk::new();
    for (binary, words) in [
        (Path::new(REFEREE), "light-cycles builtin:reference builtin:random --size 10x10"),
        (crate::example("nim"), "nim builtin:reference builtin:timid"),
    ] {
        let run = |line: &str| Ran::of(&mut desk.command_of(binary, line)).exits(0);
        let limits = "--start-time 2m --move-time 2m";
        let json =
            run(&format!("bench {words} {limits} --cases 15 --seed 1 --run-dir run --json")).json();
        assert_eq!(json["comparisons"][0]["outcome"], "a-better", "{json}");
        assert!(json["programs"].as_array().unwrap().iter().all(|row| row["accepted"] == 30));
        run("replay --verify run");
        std::fs::remove_dir_all(desk.path("run")).unwrap();
    }
}
