//! The solver and the checker, held to brute force.

use referee::game::Rng;

use crate::puzzle::takuzu;
use crate::takuzu_oracle::{ALL, EXAMPLES, Kept, backtrack, count, counter};

fn empty(width: usize, height: usize) -> String {
    ("0".repeat(width) + "\n").repeat(height)
}

#[test]
fn the_published_boards_have_their_one_answer() {
    for (board, answer) in EXAMPLES {
        assert_eq!(takuzu(&[]).solve(board), format!("{answer}\n"));
        assert_eq!(count(&counter(false), board), 1);
        assert_eq!(takuzu(&[]).bonus(board, answer), 0);
    }
}

#[test]
fn empty_boards_have_the_known_counts() {
    for (side, without_repeats, with_repeats) in [(2, 2, 2), (4, 72, 90), (6, 4140, 11_222)] {
        assert_eq!(count(&counter(false), &empty(side, side)), without_repeats);
        assert_eq!(count(&counter(true), &empty(side, side)), with_repeats);
    }
}

#[test]
fn counts_and_answers_match_brute_force() {
    let mut rng = Rng::new("brute force");
    for (width, height, boards) in [(4, 4, 1000), (6, 4, 200), (4, 6, 200), (6, 6, 150)] {
        for repeats in [true, false] {
            let all =
                backtrack(&"0".repeat(width * height), width, Kept { repeats, ..ALL }, usize::MAX);
            let (counter, solver) =
                (counter(!repeats), takuzu(&[("allow-repeats", &(!repeats).to_string())]));
            let mut unsolvable = 0;
            for _ in 0..boards {
                let givens: Vec<(usize, u8)> = (0..3 + rng.below(8))
                    .map(|_| (rng.below(width * height), b"12"[rng.below(2)]))
                    .collect();
                let mut cells = vec![b'0'; width * height];
                givens.iter().for_each(|&(index, digit)| cells[index] = digit);
                let fits = |full: &&String| {
                    givens.iter().all(|&(index, _)| full.as_bytes()[index] == cells[index])
                };
                let answers: Vec<&String> = all.iter().filter(fits).collect();
                let case = format!("{width}x{height}\n{}", str::from_utf8(&cells).unwrap());
                assert_eq!(count(&counter, &case), answers.len(), "{case}");
                if answers.is_empty() {
                    unsolvable += 1;
                } else {
                    assert!(answers.contains(&&solver.solve(&case).replace('\n', "")), "{case}");
                }
            }
            assert!(0 < unsolvable && unsolvable < boards);
        }
    }
}

#[test]
fn a_count_through_many_conflicts_matches_minicard() {
    let board = takuzu(&[("size", "18")]).generate("1").replacen(['1', '2'], "0", 2);
    assert_eq!(count(&counter(false), &board), 10_542);
}

#[test]
fn the_checker_accepts_just_the_72_full_boards() {
    let right = backtrack(&"0".repeat(16), 4, ALL, usize::MAX);
    let takuzu = takuzu(&[]);
    for answer in backtrack(&"0".repeat(16), 4, Kept { columns: false, repeats: false }, usize::MAX)
    {
        assert_eq!(takuzu.accepts(&empty(4, 4), &answer), right.contains(&answer), "{answer}");
    }
}

#[test]
fn a_board_with_no_answer_is_read_and_solved_but_not_played() {
    let takuzu = takuzu(&[]);
    for (board, cause) in [
        ("1110000000000000", "row 1 has 3 cells of 1, but needs 2"),
        ("1122112200000000", "rows 1 and 2 are the same"),
        ("1100110000000000", "every way to fill it breaks a rule"),
        (&format!("{:0<36}", "110011"), "row 1 has 4 cells of 1, but needs 3"),
        (&format!("{:0<36}", "110001"), "every way to fill it breaks a rule"),
        (&empty(8, 4), "8x4 needs 8 columns, but only 6 different ones exist; try --allow-repeats"),
    ] {
        let (case, message) =
            (takuzu.read(board).unwrap().text, format!("the board has no answer: {cause}"));
        assert_eq!(takuzu.try_solve(&case), Err(message.clone()));
        assert_eq!(takuzu.game.start(&case, &takuzu.rules).err().unwrap().to_string(), message);
    }
}

#[test]
fn a_search_stops_when_its_steps_run_out() {
    let takuzu = takuzu(&[("count", "true"), ("search-steps", "5000")]);
    let message = takuzu.game.solve(&empty(10, 10), &takuzu.rules).unwrap_err().to_string();
    assert!(message.starts_with("the search gave up after 5000 steps, with "), "{message}");
}

#[test]
fn the_largest_empty_board_is_solved() {
    let (takuzu, board) = (takuzu(&[]), empty(64, 64));
    assert!(takuzu.accepts(&board, takuzu.solve(&board)));
}
