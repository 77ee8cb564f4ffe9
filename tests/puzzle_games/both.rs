//! What holds for both puzzles.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use referee::game::{Case, Rules};

use crate::puzzle::{Puzzle, centrosymmetric, takuzu};

/// If a digest must change, the game's `suite_version` changes with it.
#[test]
fn a_seed_keeps_its_cases() {
    for (game, size, digest) in [
        ("takuzu", None, "099caca85616395a"),
        ("takuzu", Some("8x6"), "c05910d2c978f3df"),
        ("takuzu", Some("14"), "dae8d8089064687d"),
        ("centrosymmetric", None, "9935384a781ce7a8"),
        ("centrosymmetric", Some("9x7"), "eb6bb3a383b5a516"),
    ] {
        let puzzle = Puzzle::new(game, size.map(|size| ("size", size)).as_slice());
        let suite = puzzle.suite("golden", if size.is_some() { 8 } else { 40 });
        let texts =
            suite.into_iter().fold(puzzle.generate("golden"), |texts, case| texts + &case.text);
        assert_eq!(&blake3::hash(texts.as_bytes()).to_hex()[..16], digest, "{game} {size:?}");
    }
}

#[test]
fn the_traps_come_in_the_first_20_cases_and_again_later() {
    for (puzzle, traps) in [(takuzu(&[]), 8), (centrosymmetric(&[]), 11)] {
        let suite = puzzle.suite("kinds", 40);
        let kinds = |cases: &[Case]| -> BTreeSet<String> {
            cases
                .iter()
                .map(|case| case.properties["kind"].clone())
                .filter(|kind| kind != "example")
                .collect()
        };
        assert_eq!(kinds(&suite[..20]).len(), traps);
        assert!(kinds(&suite[..20]).is_subset(&kinds(&suite[20..])));
    }
}

#[test]
fn only_the_examples_and_the_empty_board_are_the_same_for_every_seed() {
    for puzzle in [takuzu(&[]), centrosymmetric(&[])] {
        let suites = ["a", "b", "c"].map(|seed| puzzle.suite(seed, 20));
        for (index, case) in suites[0].iter().enumerate() {
            let is_fixed = suites.iter().all(|suite| suite[index] == *case);
            assert_eq!(is_fixed, ["example", "empty"].contains(&&*case.properties["kind"]));
        }
    }
}

#[test]
fn the_suites_honour_the_other_rules() {
    for size in ["2x2", "4x6", "8"] {
        for repeats in ["true", "false"] {
            let puzzle = takuzu(&[("size", size), ("allow-repeats", repeats)]);
            for case in puzzle.suite("1", 16) {
                assert!(case.properties["size"].starts_with(size));
                assert!(puzzle.accepts(&case.text, puzzle.solve(&case.text)));
            }
        }
    }
    for size in ["1x1", "2x7", "20x20"] {
        let suite = centrosymmetric(&[("size", size)]).suite("1", 20);
        assert!(suite.iter().all(|case| case.properties["size"] == size));
    }
}

#[test]
fn what_is_written_reads_back() {
    for puzzle in
        [takuzu(&[]), takuzu(&[("size", "2")]), takuzu(&[("size", "6x10")]), centrosymmetric(&[])]
    {
        for case in puzzle.suite("round trip", 24) {
            assert_eq!(puzzle.read(&case.text).unwrap().text, case.text);
            let sent = String::from_utf8(puzzle.open(&case.text).input).unwrap();
            assert_eq!(puzzle.read(&sent).unwrap().text, case.text);
            assert!(puzzle.accepts(&case.text, puzzle.solve(&case.text)), "{}", case.text);
        }
    }
}

#[test]
fn simpler_cases_are_strictly_simpler_and_can_be_won() {
    let givens: fn(&str) -> usize = |text| text.matches(['1', '2']).count();
    let not_ones: fn(&str) -> usize =
        |text| text.split(['[', ']', ',']).filter(|&cell| !["", "1"].contains(&cell)).count();
    for (puzzle, detail) in [(takuzu(&[("size", "6")]), givens), (centrosymmetric(&[]), not_ones)] {
        let weight = |text: &str| {
            let cells = text.split(['[', ']', ',']).map(|cell| (cell.len(), cell.to_owned()));
            (text.len(), detail(text), cells.collect::<Vec<_>>())
        };
        for Case { text, .. } in puzzle.suite("simpler", 20) {
            for simpler in puzzle.game.simpler(&text, &puzzle.rules) {
                assert!(weight(&simpler) < weight(&text), "{text}{simpler}");
                assert!(puzzle.accepts(&simpler, puzzle.solve(&simpler)), "{simpler}");
            }
        }
    }
}

#[test]
fn shrinking_ends_at_the_simplest_case() {
    let large = takuzu(&[("size", "8x6")]).generate("large");
    for (puzzle, case, simplest) in [
        (takuzu(&[]), &*large, "0000000000000000\n"),
        (centrosymmetric(&[]), "[[5,60,7],[8,9,10]]", "[[1]]\n"),
    ] {
        let first_step = |case: &String| puzzle.game.simpler(case, &puzzle.rules).next();
        assert_eq!(
            std::iter::successors(Some(case.to_owned()), first_step).last().unwrap(),
            simplest
        );
    }
}

#[test]
fn bad_rules_are_refused() {
    let game = takuzu(&[]).game;
    let names = ["", "..", "../x", "/tmp/x", "a/b", "a\0", &"a".repeat(256)]
        .map(|name| ("answer-file", name.to_owned()));
    let sizes = ["0", "5", "66", "8x", "8x7", "4x4x4"].map(|size| ("size", size.to_owned()));
    for (name, value) in names.iter().chain(&sizes) {
        assert!(Rules::new(&*game, [(*name, &**value)]).is_err(), "{name} = {value}");
    }
    assert!(Rules::new(&*centrosymmetric(&[]).game, [("size", "2001")]).is_err());
}

/// Reads the bytes as a case and as an answer. A case that is read must read back unchanged.
fn read_every_way(bytes: &[u8]) {
    for (puzzle, case) in [(takuzu(&[]), "0001100002001200"), (centrosymmetric(&[]), "[[1,2]]")] {
        let (outcome, state) = puzzle.play(case, bytes);
        assert!(!outcome.message.contains(char::is_control), "{:?}", outcome.message);
        assert!(!state.tables().is_empty());
        if let Ok(case) = puzzle.read(&String::from_utf8_lossy(bytes)) {
            assert_eq!(puzzle.read(&case.text).unwrap().text, case.text);
        }
    }
}

const PIECES: [&str; 32] = [
    "0",
    "1",
    "2",
    "4",
    "12",
    "0012",
    ".",
    "-",
    "_",
    " ",
    "\t",
    "\n",
    "\n",
    ",",
    ";",
    "[",
    "[[",
    "]",
    "]]",
    "(",
    ")",
    "|",
    "+",
    "x",
    "\"",
    "¯",
    "é",
    "\x1b[",
    "38;5;",
    "m",
    "P3 20 20 ",
    "99999999999999999999999",
];

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_text_makes_a_reader_panic(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12)) {
        read_every_way(pieces.concat().as_bytes());
    }
}

#[test]
fn no_damage_to_a_good_file_makes_a_reader_panic() {
    let drawn = |format| takuzu(&[("format", format)]).try_solve("0001100002001200").unwrap();
    let mut rng = referee::game::Rng::new("damage");
    let ppm = [b"P6 20 20 255\n", &[7; 1200][..]].concat();
    for good in [
        drawn("png"),
        drawn("colour-grid"),
        drawn("rows"),
        ppm,
        b"[[[1,2],[2,1]],[[2,1],[1,2]]]".to_vec(),
    ] {
        for _ in 0..300 {
            let start = rng.below(good.len());
            let end = good.len().min(start + rng.below(4));
            let byte = [rng.below(256) as u8];
            let patch = if rng.chance(0.5) { &byte } else { rng.pick(&PIECES).unwrap().as_bytes() };
            read_every_way(&[&good[..start], patch, &good[end..]].concat());
        }
    }
}
