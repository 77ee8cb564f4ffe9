//! Players with plausible mistakes, each of which the default suite must catch.

use std::collections::HashSet;

use referee::game::{Case, Verdict};

use crate::{EXAMPLE, find, maze};

const WORDS: [&str; 4] = ["north", "east", "south", "west"];
const OFFSETS: [(i32, i32); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];

/// Plays with a function from the four neighbours, clockwise from north, to a move.
fn wins(case: &Case, mut choose: impl FnMut([u8; 4]) -> Option<usize>) -> bool {
    let maze = maze(&[("dialect", "example")]);
    let mut state = maze.game.start(&case.text, &maze.rules).unwrap();
    let mut view = state.open().input;
    while let Some(way) = choose([1, 6, 9, 4].map(|index| view[index])) {
        view.clear();
        if let Some(outcome) = state.receive(WORDS[way].as_bytes(), &mut view) {
            return outcome.verdict == Verdict::Accepted;
        }
    }
    false
}

fn hand_on_wall(hand: usize) -> impl FnMut([u8; 4]) -> Option<usize> {
    let mut facing = 0;
    move |around| {
        let ways = [hand, 0, 4 - hand, 2].map(|turn| (facing + turn) % 4);
        facing = ways.into_iter().find(|&way| b" #".contains(&around[way]))?;
        Some(facing)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Mistake {
    None,
    /// Searches once, so an exit met before the treasure is never visited again.
    OneSearch,
    /// Gives up more than 32 cells from its start.
    SmallArray,
    /// Takes every exit for the end of the game.
    StopsAtAnExit,
}

fn depth_first(mistake: Mistake) -> impl FnMut([u8; 4]) -> Option<usize> {
    let (mut here, mut path, mut seen) = ((0i32, 0i32), Vec::new(), HashSet::new());
    let mut has_treasure = false;
    move |around| {
        seen.insert(here);
        let is_lost = mistake == Mistake::SmallArray && here.0.abs().max(here.1.abs()) > 32;
        if is_lost || mistake == Mistake::StopsAtAnExit && around.contains(&b'?') {
            return None;
        }
        let next = |way: usize| (here.0 + OFFSETS[way].0, here.1 + OFFSETS[way].1);
        let onwards =
            (0..4).find(|&way| b" #".contains(&around[way]) && !seen.contains(&next(way)));
        let way = onwards.or_else(|| path.pop().map(|way| (way + 2) % 4))?;
        path.extend(onwards);
        here = next(way);
        if around[way] == b'#'
            && !std::mem::replace(&mut has_treasure, true)
            && mistake != Mistake::OneSearch
        {
            (path, seen) = Default::default();
        }
        Some(way)
    }
}

#[test]
fn wrong_players_win_some_cases_but_not_all() {
    let suite = maze(&[]).suite(20);
    let lost = |player: &dyn Fn(&Case) -> bool| -> Vec<&str> {
        suite.iter().filter(|case| !player(case)).map(|case| &*case.properties["trap"]).collect()
    };
    assert_eq!(lost(&|case| wins(case, depth_first(Mistake::None))), [""; 0]);
    for hand in [1, 3] {
        let traps = lost(&|case| wins(case, hand_on_wall(hand)));
        assert_eq!(traps, ["loops", "open-room", "loops", "open-room"]);
    }
    for (mistake, trap) in [
        (Mistake::OneSearch, "exit-first"),
        (Mistake::SmallArray, "wide"),
        (Mistake::StopsAtAnExit, "exit-first"),
    ] {
        let traps = lost(&|case| wins(case, depth_first(mistake)));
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
