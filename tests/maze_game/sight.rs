//! Old transcripts depend on these views. They must never change.

use std::collections::BTreeSet;

use referee::game::Rng;

use crate::{find, maze};

fn view(case: &str, radius: &str) -> String {
    let (sent, _) =
        maze(&[("radius", radius), ("sight", "line"), ("dialect", "example")]).play(case, &[]);
    sent.strip_suffix(".\n").unwrap().to_owned()
}

fn rows(rows: &[&str]) -> String {
    rows.join("\n") + "\n"
}

#[test]
fn a_pillar_casts_a_widening_shadow() {
    let hall = rows(&[
        "+-------+",
        "|       |",
        "|    +  |",
        "|       |",
        "|  +@   #",
        "|       |",
        "|     + |",
        "|       |",
        "+-------+",
    ]);
    let seen = rows(&[
        "+-----?-+",
        "|    ?? |",
        "|    +  |",
        "??      |",
        "???+@   #",
        "??      |",
        "|     + |",
        "|      ?|",
        "+-------?",
    ]);
    assert_eq!(view(&hall, "4"), seen);
}

#[test]
fn walls_hide_the_example_maze() {
    let seen = rows(&["+-?-+", "  |#|", "| @ |", "+---+", "?????"]);
    assert_eq!(view(crate::EXAMPLE, "2"), seen);
}

#[test]
fn the_eight_neighbours_always_show() {
    let seen = view("+++++\n+ + +\n++@ #\n+ + +\n+++++\n", "2");
    let middle: Vec<_> = seen.lines().map(|row| &row[1..4]).collect();
    assert_eq!(middle[1..4], [" + ", "+@ ", " + "]);
}

#[test]
fn floor_sees_the_floor_that_sees_it() {
    let (maze, mut rng) = (maze(&[("radius", "12"), ("sight", "line")]), Rng::new("symmetry"));
    let mut hidden_pairs = 0;
    for _ in 0..6 {
        let mut cell = || if rng.chance(0.2) { '+' } else { ' ' };
        let mut row = || format!("|{}|\n", (0..10).map(|_| cell()).collect::<String>());
        let inner: String = (0..8).map(|_| row()).collect();
        let map = format!("+##########+\n{inner}+##########+\n");
        let sees = |&(row, column): &(usize, usize)| {
            let mut case = map.clone();
            case.replace_range(row * 13 + column..=row * 13 + column, "@");
            let state = maze.game.start(&case, &maze.rules).ok()?;
            Some(((row, column), BTreeSet::from_iter(state.frame()?.visible)))
        };
        let views: Vec<_> = find(&map, ' ').iter().filter_map(sees).collect();
        for (a, from_a) in &views {
            for (b, from_b) in &views {
                assert_eq!(from_a.contains(b), from_b.contains(a), "{a:?} {b:?}\n{map}");
                hidden_pairs += usize::from(!from_a.contains(b));
            }
        }
    }
    assert!(hidden_pairs > 1000);
}

#[test]
fn every_view_along_a_walk_is_pinned() {
    let maze = maze(&[("radius", "7"), ("sight", "line"), ("size", "8x8")]);
    let case = &maze.suite(2)[1].text;
    let (sent, _) = maze.play(case, &maze.solution(case).lines().collect::<Vec<_>>());
    assert_eq!(&blake3::hash(sent.as_bytes()).to_hex()[..16], "67203df26dcb9a3c");
}
