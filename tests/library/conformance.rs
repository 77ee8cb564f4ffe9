//! What every game must do. A game that joins `Games::builtin()` is held to it by itself.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use referee::Match;
use referee::game::{Game, Games, Outcome, Rng, Rules, Solution, Style, Verdict};

use crate::guess::Guess;
use crate::nim::Nim;
use crate::support::{Desk, REFEREE, Ran};

const SEEDS: u64 = 6;
const LONGEST_PLAYOUT: usize = 200;

/// Every game that has its rules in Rust, with their defaults. One with rivals comes once for the
/// fewest seats and, if it can have more, once for the most.
pub fn all_games() -> Vec<(Arc<dyn Game>, Rules)> {
    let games = Games::builtin().with(Guess).with(Nim);
    let mut all = Vec::new();
    for game in games.iter().filter(|game| game.name() != "external") {
        let rules = Rules::new(&**game, []).unwrap();
        let (fewest, most) = game.seats(&rules).into_inner();
        all.push((game.clone(), rules));
        if most > fewest {
            all.push((game.clone(), Rules::new(&**game, [("seats", &*most.to_string())]).unwrap()));
        }
    }
    all
}

pub fn seats(game: &dyn Game, rules: &Rules) -> usize {
    rules.get("seats").unwrap_or(*game.seats(rules).start())
}

/// The games for one player.
fn games() -> Vec<(Arc<dyn Game>, Rules)> {
    all_games().into_iter().filter(|(game, rules)| seats(&**game, rules) == 1).collect()
}

/// Runs `check` on cases of every game for one player.
fn for_each_case(check: impl FnMut(&dyn Game, &Rules, &str)) {
    for_each_case_of(games(), check);
}

/// Runs `check` on made cases and on the first of the suite.
pub fn for_each_case_of(
    games: Vec<(Arc<dyn Game>, Rules)>,
    mut check: impl FnMut(&dyn Game, &Rules, &str),
) {
    for (game, rules) in games {
        for seed in 0..SEEDS {
            let make = || {
                let rng = &mut Rng::new(&seed.to_string());
                [game.generate(&rules, rng), game.suite_case(seed, &rules, rng)].map(Result::unwrap)
            };
            let cases = make();
            assert_eq!(cases, make(), "{} makes other cases from the same seed", game.name());
            cases.iter().for_each(|case| check(&*game, &rules, &case.text));
        }
    }
}

/// The reference answer, in the pieces that the game takes, if the game has a solver.
fn reference_moves(game: &dyn Game, rules: &Rules, case: &str) -> Option<Vec<Vec<u8>>> {
    let Solution::Answer(answer) = game.solve(case, rules).ok()? else {
        panic!("{} made a case with no answer:\n{case}", game.name());
    };
    let lines = || answer.trim_ascii_end().split(|&byte| byte == b'\n').map(Vec::from).collect();
    Some(if game.style() == Style::Dialogue { lines() } else { vec![answer.clone()] })
}

/// All that a game sends and shows for these moves, and how it ends.
fn playout(game: &dyn Game, rules: &Rules, case: &str, moves: &[Vec<u8>]) -> (String, Outcome) {
    let mut state = game.start(case, rules).unwrap();
    let (opening, mut sent) = (state.open(), Vec::new());
    let ended = moves.iter().find_map(|written| state.receive(written, &mut sent));
    assert!(ended.is_some() || game.style() == Style::Dialogue, "{} gave no outcome", game.name());
    let outcome = ended.unwrap_or_else(|| state.describe(Outcome::new(Verdict::Quit, "it quit")));
    (format!("{:?}", (opening, sent, state.map(), state.frame(), state.tables())), outcome)
}

/// Noise, a piece of the case, or a likely move with or without a byte changed.
pub fn random_move(likely: &[Vec<u8>], case: &str, style: Style, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = match (rng.below(8), rng.pick(likely)) {
        (0, _) => (0..rng.below(40)).map(|_| rng.below(256) as u8).collect(),
        (1, _) | (_, None) => case.bytes().skip(rng.below(case.len())).take(40).collect(),
        (_, Some(likely)) => likely.clone(),
    };
    if !bytes.is_empty() && rng.chance(0.3) {
        let at = rng.below(bytes.len());
        bytes[at] = *rng.pick(b"0129-[], .@\r\x1b\xff").unwrap();
    }
    bytes.retain(|&byte| byte != b'\n' || style != Style::Dialogue);
    bytes
}

#[test]
fn random_playouts_are_sound_and_deterministic() {
    let mut rng = Rng::new("playouts");
    for_each_case(|game, rules, case| {
        let mut likely = reference_moves(game, rules, case).unwrap_or_default();
        if game.style() == Style::Dialogue {
            likely.extend(["1", ".", "continue", "finished", " @ ", "   "].map(Vec::from));
        }
        for _ in 0..8 {
            let length = 1 + rng.below(LONGEST_PLAYOUT);
            let moves: Vec<_> =
                (0..length).map(|_| random_move(&likely, case, game.style(), &mut rng)).collect();
            let first = playout(game, rules, case, &moves);
            assert_eq!(first, playout(game, rules, case, &moves));
            let Outcome { verdict, message, score, .. } = first.1;
            let is_scored_rightly =
                score.is_finite() && (verdict == Verdict::Accepted) == (score > 0.0);
            assert!(is_scored_rightly, "{}: {verdict} scores {score}", game.name());
            let is_plain = !message.contains(|one: char| one.is_control() && one != '\n');
            assert!(is_plain && !message.is_empty(), "{}: {message:?}", game.name());
        }
    });
}

#[test]
fn a_made_case_reads_back() {
    for_each_case_of(all_games(), |game, rules, case| {
        assert_eq!(game.read(case, rules, &mut Rng::new("another")).unwrap().text, case);
    });
}

#[test]
fn a_damaged_case_is_refused_or_playable() {
    let mut rng = Rng::new("damage");
    for_each_case_of(all_games(), |game, rules, case| {
        for _ in 0..8 {
            let mut text: Vec<char> = case.chars().collect();
            let at = rng.below(text.len());
            match rng.pick(&['0', '9', '-', ' ', '\n', '#', ']', 'é']).filter(|_| rng.chance(0.7))
            {
                Some(&other) => text[at] = other,
                None => text.truncate(at),
            }
            let read = game.read(&String::from_iter(text), rules, &mut rng);
            if let Some(read) = read
                .ok()
                .filter(|read| game.start_seats(&read.text, rules, seats(game, rules)).is_ok())
            {
                assert_eq!(game.read(&read.text, rules, &mut rng).unwrap().text, read.text);
                match seats(game, rules) {
                    1 => drop(playout(game, rules, &read.text, &[Vec::new()])),
                    _ => drop(crate::rivals::playout(game, rules, &read.text, rng.clone())),
                }
            }
        }
    });
}

#[test]
fn the_reference_answer_wins() {
    let mut unsolved = HashSet::new();
    for_each_case(|game, rules, case| match reference_moves(game, rules, case) {
        Some(moves) => {
            let (_, outcome) = playout(game, rules, case, &moves);
            assert_eq!((outcome.verdict, outcome.score), (Verdict::Accepted, 1.0), "{case}");
        }
        None => drop(unsolved.insert(game.name())),
    });
    // An engine's answer depends on what it is sent.
    assert_eq!(unsolved, HashSet::from(["maze-engine"]));
}

#[test]
fn shrinking_ends() {
    for_each_case(|game, rules, case| {
        let (mut case, mut seen) = (case.to_owned(), HashSet::new());
        let is_playable = |case: &String| game.start(case, rules).is_ok();
        while let Some(simpler) = game.simpler(&case, rules).find(is_playable) {
            assert!(seen.insert(case) && seen.len() < 10_000, "{} shrinks for ever", game.name());
            case = simpler;
        }
    });
}

#[test]
fn every_reference_wins_as_a_process_and_its_transcript_verifies() {
    let desk = Desk::new();
    for (game, _) in games() {
        let name = game.name();
        let binary = if name == "guess" { crate::example(name) } else { Path::new(REFEREE) };
        for seed in 0..3 {
            let played = Match::new(game.clone(), "builtin:reference").seed(seed).helper(binary);
            let outcome = played.transcript(desk.path("t.jsonl")).play().unwrap().outcome;
            assert_eq!(outcome.verdict, Verdict::Accepted, "{name}: {}", outcome.message);
            Ran::of(&mut desk.command_of(binary, "replay t.jsonl --verify")).exits(0);
        }
    }
}
