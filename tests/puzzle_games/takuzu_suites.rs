//! Generated boards and suites.

use std::collections::HashSet;

use referee::game::Rng;

use crate::puzzle::takuzu;
use crate::takuzu_oracle::{ALL, EXAMPLES, Kept, backtrack, count, counter};

type Strategy<'a> = &'a dyn Fn(&str) -> String;

#[test]
fn generated_boards_have_one_answer() {
    for size in ["2", "4", "6", "6x4", "4x6", "8", "14x6", "12", "14", "22x10", "64x2"] {
        for allow_repeats in [false, true].into_iter().skip(usize::from(size == "64x2")) {
            let maker = takuzu(&[("size", size), ("allow-repeats", &allow_repeats.to_string())]);
            let board = maker.generate(size);
            assert_eq!(count(&counter(allow_repeats), &board), 1, "{board}");
            assert!(maker.accepts(&board, maker.solve(&board)), "{board}");
        }
    }
}

#[test]
fn small_generated_boards_have_no_clue_to_spare() {
    let board = takuzu(&[("size", "6")]).generate("minimal").replace('\n', "");
    for (index, _) in board.match_indices(['1', '2']) {
        let sparser = format!("{}0{}", &board[..index], &board[index + 1..]);
        assert_eq!(backtrack(&sparser, 6, ALL, 2).len(), 2, "{sparser}");
    }
}

#[test]
fn the_exhaustive_suite_is_every_minimal_board() {
    let takuzu = takuzu(&[("suite", "exhaustive")]);
    assert_eq!(takuzu.game.suite_size(&takuzu.rules), Some(11_088));
    let boards: Vec<String> = takuzu.suite("", 11_088).into_iter().map(|case| case.text).collect();
    assert_eq!(boards.iter().collect::<HashSet<_>>().len(), 11_088);
    let counter = counter(false);
    for board in boards.iter().step_by(17) {
        assert_eq!(count(&counter, board), 1, "{board}");
        assert!(
            takuzu.game.simpler(board, &takuzu.rules).all(|sparser| count(&counter, &sparser) > 1)
        );
    }
    assert!(takuzu.game.suite_case(11_088, &takuzu.rules, &mut Rng::new("")).is_err());
}

#[test]
fn each_trap_is_what_its_name_says() {
    let (strict, loose) = (counter(false), counter(true));
    for (size, examples) in [("4x4", 4), ("6x4", 0), ("6x6", 0), ("16x10", 0)] {
        let takuzu = takuzu(&[("size", size)]);
        let suite = takuzu.suite("traps", if size == "16x10" { 8 } else { 32 });
        for (case, (board, _)) in suite.iter().zip(&EXAMPLES[..examples]) {
            assert_eq!(case.text.trim(), *board);
        }
        for case in &suite[examples..] {
            let (board, gaps) = (&case.text, case.text.matches('0').count());
            assert_eq!(case.properties["size"], size);
            assert!(takuzu.accepts(board, takuzu.solve(board)));
            let is_true = match &*case.properties["kind"] {
                "unique" | "givens" => count(&strict, board) == 1,
                "several" => count(&strict, board) > 1,
                "repeats" => count(&strict, board) == 1 && count(&loose, board) > 1,
                "empty" => !board.contains(['1', '2']),
                "one-colour" => board.contains('1') != board.contains('2'),
                "full" => gaps == 0,
                "one-gap" => gaps == 1,
                other => panic!("{other}"),
            };
            assert!(is_true, "{case:?}");
        }
    }
}

/// Fills only the lines that already have two of a colour.
fn without_guessing(board: &str) -> String {
    let mut cells = board.as_bytes().to_vec();
    for round in 0..64 {
        let line = [0, 1, 2, 3]
            .map(|offset| [round % 4 * 4 + offset, offset * 4 + round % 4][round / 4 % 2]);
        for (digit, other) in [(b'1', b'2'), (b'2', b'1')] {
            if line.iter().filter(|&&index| cells[index] == digit).count() == 2 {
                line.iter().for_each(|&index| {
                    if cells[index] == b'0' {
                        cells[index] = other
                    }
                });
            }
        }
    }
    String::from_utf8(cells).unwrap()
}

#[test]
fn plausibly_wrong_entries_fail_the_default_suite() {
    let loose = |board: &str| backtrack(board, 4, Kept { repeats: false, ..ALL }, usize::MAX);
    let strategies: [(&str, Strategy); 6] = [
        ("ignores repeats", &|board| loose(board).remove(0)),
        ("ignores repeats, and tries 2 first", &|board| loose(board).pop().unwrap()),
        ("never guesses", &without_guessing),
        ("prints every answer", &|board| backtrack(board, 4, ALL, usize::MAX).join("\n")),
        ("does not count columns", &|board| {
            backtrack(board, 4, Kept { columns: false, ..ALL }, 1).concat()
        }),
        ("prints only after filling a cell", &|board| {
            backtrack(board, 4, ALL, usize::from(board.contains('0'))).concat()
        }),
    ];
    let takuzu = takuzu(&[]);
    for seed in ["a", "b", "c", "d", "e"] {
        let suite = takuzu.suite(seed, 20);
        let passes = |strategy: Strategy| {
            suite
                .iter()
                .filter(|case| takuzu.accepts(&case.text, strategy(case.text.trim())))
                .count()
        };
        assert_eq!(passes(&|board| backtrack(board, 4, ALL, 1).concat()), 20);
        for (name, strategy) in strategies {
            assert!((1..20).contains(&passes(strategy)), "{name}, seed {seed}");
        }
    }
}
