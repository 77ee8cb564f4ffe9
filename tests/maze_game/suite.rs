//! Players with plausible mistakes, each of which the default suite must catch.

use std::collections::HashSet;

use referee::game::{Case, Verdict};

use crate::{EXAMPLE, find, maze};

const WORDS: [&str; 4] = ["north", "east", "south", "west"];
const OFFSETS: [(i32, i32); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];

/// Five lines of five cells.
type View<'a> = &'a [u8];

/// The cell that is one or two steps away in a direction.
fn cell(view: View, way: usize, steps: i32) -> u8 {
    view[(14 + steps * (6 * OFFSETS[way].0 + OFFSETS[way].1)) as usize]
}

fn is_open(view: View, way: usize) -> bool {
    b" #".contains(&cell(view, way, 1))
}

/// Plays with a function from a view to a move, which counts clockwise from north.
fn wins(case: &Case, mut choose: impl FnMut(View) -> Option<usize>) -> bool {
    let maze = maze(&[("dialect", "example"), ("radius", "2")]);
    let mut state = maze.game.start(&case.text, &maze.rules).unwrap();
    let mut view = state.open().input;
    while let Some(way) = choose(&view) {
        view.clear();
        if let Some(outcome) = state.receive(WORDS[way].as_bytes(), &mut view) {
            return outcome.verdict == Verdict::Accepted;
        }
    }
    false
}

fn hand_on_wall(hand: usize) -> impl FnMut(View) -> Option<usize> {
    let mut facing = 0;
    move |view| {
        let ways = [hand, 0, 4 - hand, 2].map(|turn| (facing + turn) % 4);
        facing = ways.into_iter().find(|&way| is_open(view, way))?;
        Some(facing)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mistake {
    None,
    /// Searches once, so an exit met before the treasure is never visited again.
    OneSearch,
    /// Gives up more than this many cells from its start, in this direction.
    SmallArray(usize, i32),
    /// Gives up when its way back is over 256 steps long.
    SmallStack,
    /// Takes every exit for the end of the game.
    StopsAtAnExit,
    /// Never steps into an exit without the treasure.
    AvoidsExits,
    /// Never steps into an exit that lies in this direction.
    MissesExits(usize),
    /// Forgets where it has been whenever it steps on a treasure.
    StartsAgainAtEachTreasure,
}

/// It tries the directions clockwise from `first_way`.
fn depth_first(mistake: Mistake, first_way: usize) -> impl FnMut(View) -> Option<usize> {
    let (mut here, mut path, mut seen) = ((0i32, 0i32), Vec::new(), HashSet::new());
    let mut has_treasure = false;
    move |view| {
        seen.insert(here);
        let is_lost = match mistake {
            Mistake::SmallArray(way, reach) => {
                here.0 * OFFSETS[way].0 + here.1 * OFFSETS[way].1 > reach
            }
            Mistake::SmallStack => path.len() > 256,
            Mistake::StopsAtAnExit => (0..4).any(|way| cell(view, way, 1) == b'?'),
            _ => false,
        };
        if is_lost {
            return None;
        }
        let next = |way: usize| (here.0 + OFFSETS[way].0, here.1 + OFFSETS[way].1);
        let is_shunned = |way: usize| match mistake {
            Mistake::AvoidsExits => !has_treasure && cell(view, way, 2) == b'?',
            Mistake::MissesExits(missed) => way == missed && cell(view, way, 2) == b'?',
            _ => false,
        };
        let is_new =
            |&way: &usize| is_open(view, way) && !seen.contains(&next(way)) && !is_shunned(way);
        let onwards = (first_way..first_way + 4).map(|way| way % 4).find(is_new);
        let way = onwards.or_else(|| path.pop().map(|way| (way + 2) % 4))?;
        path.extend(onwards);
        here = next(way);
        let is_first = cell(view, way, 1) == b'#' && !std::mem::replace(&mut has_treasure, true);
        let starts_again = match mistake {
            Mistake::OneSearch => false,
            Mistake::StartsAgainAtEachTreasure => cell(view, way, 1) == b'#',
            _ => is_first,
        };
        if starts_again {
            (path, seen) = Default::default();
        }
        Some(way)
    }
}

#[test]
fn no_wrong_player_wins_every_case_on_any_seed() {
    use Mistake::*;
    let mut mistakes =
        vec![OneSearch, SmallStack, StopsAtAnExit, AvoidsExits, StartsAgainAtEachTreasure];
    for way in 0..4 {
        mistakes.extend([SmallArray(way, 32), SmallArray(way, 256), MissesExits(way)]);
    }
    let mut survivors = Vec::new();
    for seed in 0..20 {
        let suite = maze(&[]).suite_of(&format!("{seed} "), 20);
        let passes = |mistake| suite.iter().all(|case| wins(case, depth_first(mistake, seed % 4)));
        assert!(passes(None), "seed {seed}");
        survivors.extend(mistakes.iter().filter(|&&one| passes(one)).map(|one| (one, seed)));
        for hand in [1, 3] {
            assert!(!suite.iter().all(|case| wins(case, hand_on_wall(hand))), "seed {seed}");
        }
    }
    assert!(survivors.is_empty(), "these pass on these seeds: {survivors:?}");
}

#[test]
fn wrong_players_win_some_cases_but_not_all() {
    let suite = maze(&[]).suite(20);
    let lost = |player: &dyn Fn(&Case) -> bool| -> Vec<&str> {
        suite.iter().filter(|case| !player(case)).map(|case| &*case.properties["trap"]).collect()
    };
    assert_eq!(lost(&|case| wins(case, depth_first(Mistake::None, 0))), [""; 0]);
    for hand in [1, 3] {
        let traps = lost(&|case| wins(case, hand_on_wall(hand)));
        assert_eq!(traps, ["loops", "open-room", "loops", "open-room"]);
    }
    for (mistake, trap) in [
        (Mistake::OneSearch, "exit-first"),
        (Mistake::SmallArray(1, 32), "wide"),
        (Mistake::StopsAtAnExit, "exit-first"),
    ] {
        let traps = lost(&|case| wins(case, depth_first(mistake, 0)));
        assert!(traps.contains(&trap) && traps.len() < 20, "{mistake:?} lost {traps:?}");
    }
}

#[test]
fn the_suite_starts_with_the_example_and_then_the_traps() {
    let suite = maze(&[]).suite(23);
    assert_eq!(suite[0].text, EXAMPLE);
    let traps: Vec<_> = suite.iter().map(|case| &*case.properties["trap"]).collect();
    assert_eq!(traps[..5], ["example", "loops", "open-room", "exit-first", "several-exits"]);
    assert_eq!(traps[1..12], traps[12..]);
    let is_exit = |&(row, column): &(usize, usize)| row % 20 == 0 || column % 20 == 0;
    assert_eq!(find(&suite[4].text, ' ').into_iter().filter(is_exit).count(), 4);
    assert!(is_exit(&find(&suite[7].text, '#')[0]));
    assert_eq!(find(&suite[8].text, '#').len(), 3);
}

#[test]
fn every_case_of_a_suite_honours_the_rules_that_are_set() {
    for (width, height) in [(1, 1), (2, 1), (1, 3), (3, 3), (6, 5)] {
        let size = format!("{width}x{height}");
        for case in maze(&[("size", &size)]).suite(22) {
            assert_eq!(case.text.len(), (2 * width + 2) * (2 * height + 1));
            maze(&[]).assert_winnable(&case.text);
        }
    }
    for case in maze(&[("algorithm", "eller")]).suite(11) {
        assert_eq!(case.properties["algorithm"], "eller");
    }
    for case in maze(&[("loops", "0")]).suite(11) {
        assert!(wins(&case, hand_on_wall(1)), "it has a loop:\n{}", case.text);
    }
}
