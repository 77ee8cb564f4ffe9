use referee::game::{Rng, Rules};

use crate::{find, maze, setup};

const ALGORITHMS: [&str; 6] = ["backtracker", "prim", "kruskal", "wilson", "eller", "division"];

/// The open cells that are not on the border.
fn inner(text: &str) -> Vec<(usize, usize)> {
    let (rows, columns) = (text.lines().count(), text.find('\n').unwrap());
    let open = [' ', '#', '@'].into_iter().flat_map(|character| find(text, character));
    open.filter(|(row, column)| (1..rows - 1).contains(row) && (1..columns - 1).contains(column))
        .collect()
}

fn are_neighbours(a: (usize, usize), b: (usize, usize)) -> bool {
    a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1
}

#[test]
fn every_algorithm_joins_all_rooms_without_a_loop() {
    for algorithm in ALGORITHMS {
        for (width, height) in [(1, 1), (2, 1), (1, 5), (2, 2), (7, 4)] {
            let size = format!("{width}x{height}");
            let maze = maze(&[("algorithm", algorithm), ("size", &size)]);
            for seed in 0..8 {
                let text = maze.generate(seed).text;
                assert_eq!(text.len(), (2 * width + 2) * (2 * height + 1));
                let mut unreached = inner(&text);
                assert_eq!(unreached.len(), 2 * width * height - 1, "{text}");
                let mut reached = vec![unreached.remove(0)];
                while let Some(cell) = reached.pop() {
                    reached
                        .extend(unreached.extract_if(.., |&mut other| are_neighbours(cell, other)));
                }
                assert_eq!(unreached, [], "{text}");
                maze.assert_winnable(&text);
                assert_eq!(maze.read(&text, "other").unwrap().text, text);
            }
        }
    }
}

#[test]
fn loops_is_the_share_of_dead_ends_opened() {
    let dead_ends = |loops| {
        let cells = inner(&maze(&[("algorithm", "prim"), ("loops", loops)]).generate(5).text);
        let ways = |&cell: &_| cells.iter().filter(|&&other| are_neighbours(cell, other)).count();
        cells.iter().filter(|cell| ways(cell) == 1).count()
    };
    let all = dead_ends("0");
    assert!(all > 20);
    assert!((all / 2 - 1..=all / 2).contains(&dead_ends("0.5")));
    assert_eq!(dead_ends("1"), 0);
}

#[test]
fn a_seed_gives_the_same_maze_in_every_release() {
    assert_eq!(
        maze(&[("size", "4x2")]).generate(1).text,
        "+-----+-+\n|     | |\n| ----+@|\n|    #  |\n+-- ----+\n"
    );
    let hash = |text: String| blake3::hash(text.as_bytes()).to_hex()[..8].to_owned();
    let made = ALGORITHMS.map(|name| hash(maze(&[("algorithm", name)]).generate(1).text));
    assert_eq!(made, ["5a624b8f", "ee18381f", "67eada58", "2bc70bc4", "48ec4ab4", "b38170f9"]);
    // If these must change, the games' `suite_version` changes with them.
    let suite = |game| hash(setup(game, &[]).suite(24).into_iter().map(|case| case.text).collect());
    assert_eq!(["maze", "maze-engine"].map(suite), ["a3eb3aa3", "8914fbc2"]);
    let closed = "+-----+\n|     |\n|     |\n+-----+\n";
    assert_eq!(maze(&[]).read(closed, 1).unwrap().text, "+- ---+\n|     |\n|   #@|\n+-----+\n");
}

#[test]
fn a_start_that_is_given_is_kept_or_refused() {
    for case in maze(&[("start", "4,6")]).suite(12) {
        assert_eq!(find(&case.text, '@'), [(3, 5)]);
        maze(&[]).assert_winnable(&case.text);
    }
    let walled = maze(&[("start", "1,1")]);
    let error = walled.game.generate(&walled.rules, &mut Rng::new("1")).unwrap_err();
    assert!(error.to_string().starts_with("the start 1,1 is not floor"), "{error}");
}

#[test]
fn values_out_of_range_are_refused() {
    let sizes = ["0x3", "2048x1", "10", "x"].map(|size| ("size", size));
    let others = [("loops", "1.5"), ("loops", "NaN"), ("start", "0,1"), ("radius", "0")];
    for rule in sizes.into_iter().chain(others) {
        assert!(Rules::new(&*maze(&[]).game, [rule]).is_err(), "{rule:?}");
    }
}

#[test]
fn shrinking_ends_at_a_tiny_maze_that_still_has_the_fault() {
    for (game, fault) in [("maze", "@"), ("maze-engine", "|")] {
        let setup = setup(game, &[("size", "6x6"), ("loops", "0.5")]);
        let weight = |text: &str| {
            let count = |character| text.matches(character).count();
            (text.len(), count(' ') + count('#'), count('#'))
        };
        let mut case = setup.generate(3).text;
        for simpler in setup.game.simpler(&case, &setup.rules) {
            assert!(weight(&simpler) < weight(&case), "{simpler}");
            assert_eq!(setup.read(&simpler, 1).unwrap().text, simpler);
        }
        while let Some(next) =
            setup.game.simpler(&case, &setup.rules).find(|text| text.contains(fault))
        {
            assert!(weight(&next) < weight(&case), "{next}");
            case = next;
        }
        assert!(case.len() <= 42, "{case}");
    }
}
