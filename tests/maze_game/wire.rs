use referee::game::{Mark, Outcome, Rng, Rules, Tile, Verdict};

use crate::{EXAMPLE, EXAMPLE_MOVES, EXAMPLE_VIEWS, detail, maze, scatter};

#[test]
fn the_published_dialogue_is_reproduced_in_both_dialects() {
    for (dialect, prefix) in [("example", ""), ("standard", "continue\n")] {
        let (sent, outcome) = maze(&[("dialect", dialect)]).play(EXAMPLE, &EXAMPLE_MOVES);
        let views = EXAMPLE_VIEWS.map(|view| format!("{prefix}{view}.\n")).concat();
        assert_eq!(sent, views + "finished\n7\n");
        assert_eq!(outcome.unwrap().message, "won in 7 steps; the fewest is 7");
    }
}

#[test]
fn bumps_and_unknown_lines_count_but_change_nothing() {
    let wasted = ["south", "", "East", "e", "east\t", "east east"];
    let lines = [&wasted[..], &["  east \r"], &EXAMPLE_MOVES[1..]].concat();
    let (sent, outcome) = maze(&[("dialect", "example")]).play(EXAMPLE, &lines);
    assert!(sent.starts_with(&format!("{}.\n", EXAMPLE_VIEWS[0]).repeat(7)), "{sent}");
    assert!(sent.ends_with("finished\n13\n"));
    let outcome = outcome.unwrap();
    assert_eq!(
        ["steps", "optimal", "invalid_moves"].map(|d| detail(&outcome, d)),
        ["13", "7", "6"]
    );
    assert_eq!(outcome.score, 7.0 / 13.0);
}

#[test]
fn short_commands_are_taken_beside_whole_words() {
    let lines = ["e", "n", "south", "w", " w", "n\r", "w"];
    let (_, outcome) = maze(&[("short-commands", "true")]).play(EXAMPLE, &lines);
    assert_eq!(outcome.unwrap().score, 1.0);
}

#[test]
fn an_exit_is_plain_floor_without_the_treasure() {
    let (sent, outcome) = maze(&[]).play(EXAMPLE, &["west", "north", "west", "west"]);
    assert!(sent.ends_with(&"continue\n?+-\n?@ \n?| \n.\n".repeat(2)), "{sent}");
    assert_eq!(outcome, None);
}

#[test]
fn a_treasure_on_the_border_wins_at_once() {
    assert_eq!(maze(&[]).play("+-+\n|@#\n+-+\n", &["east"]).1.unwrap().score, 1.0);
}

#[test]
fn a_larger_view_is_a_full_square() {
    let (sent, _) = maze(&[("radius", "3"), ("dialect", "example")]).play(EXAMPLE, &[]);
    assert_eq!(sent, "???????\n?+-+-+?\n?  |#|?\n?| @ |?\n?+---+?\n???????\n???????\n.\n");
}

#[test]
fn the_last_allowed_move_may_win_and_otherwise_gets_no_reply() {
    assert_eq!(maze(&[("max-moves", "7")]).play(EXAMPLE, &EXAMPLE_MOVES).1.unwrap().score, 1.0);
    let (sent, outcome) = maze(&[("max-moves", "3")]).play(EXAMPLE, &["east", "north", "Up"]);
    assert_eq!(sent.matches("continue").count(), 3);
    let outcome = outcome.unwrap();
    assert_eq!((outcome.verdict, outcome.score), (Verdict::MoveLimit, 0.0));
    assert_eq!(
        outcome.message,
        "no win in 3 steps: it has the treasure but reached no exit with it; \
         1 move changed nothing; \"Up\" is no command"
    );
}

#[test]
fn the_default_limit_is_twenty_moves_a_floor_cell_and_at_least_a_thousand() {
    let maze = maze(&[]);
    // 100 rooms, 99 passages and an exit.
    for (case, limit) in [(EXAMPLE.to_owned(), "1000"), (maze.generate(1).text, "4000")] {
        assert_eq!(detail(&maze.play(&case, &[""; 5000]).1.unwrap(), "steps"), limit);
    }
}

#[test]
fn a_match_cut_short_has_its_details_and_frames() {
    let mut state = maze(&[]).game.start(EXAMPLE, &Rules::default()).unwrap();
    let mut frame_after = |line: &str| {
        state.receive(line.as_bytes(), &mut Vec::new());
        let frame = state.frame().unwrap();
        (frame.position, frame.mark, frame.visible.len())
    };
    assert_eq!(frame_after("east"), ((2, 3), None, 9));
    assert_eq!(frame_after("east"), ((2, 3), Some(Mark::Invalid), 9));
    assert_eq!(frame_after("north"), ((1, 3), Some(Mark::Treasure), 9));
    let outcome = state.describe(Outcome::new(Verdict::Quit, ""));
    assert_eq!(["steps", "optimal", "invalid_moves"].map(|d| detail(&outcome, d)), ["3", "7", "1"]);
    let map = state.map().unwrap();
    assert_eq!(map.tiles[1], [Tile::Exit, Tile::Floor, Tile::Wall, Tile::Treasure, Tile::Wall]);
    assert_eq!(map.route, [(2, 2), (2, 3), (1, 3), (2, 3), (2, 2), (2, 1), (1, 1), (1, 0)]);
}

#[test]
fn the_best_route_may_pass_the_nearest_treasure_by() {
    let case = "+------+\n|#@  #  \n+------+\n";
    assert_eq!(maze(&[]).solution(case), "east\n".repeat(5));
}

#[test]
fn no_shorter_list_of_commands_wins() {
    let (maze, mut rng, mut checked) = (maze(&[]), Rng::new("brute force"), 0);
    while checked < 40 {
        let Ok(case) = maze.read(&scatter("++    #", 6, &mut rng), checked) else { continue };
        let shorter = maze.solution(&case.text).lines().count() - 1;
        if !(2..=4).contains(&shorter) {
            continue;
        }
        maze.assert_winnable(&case.text);
        for code in 0..1 << (2 * shorter) {
            let word = |step: usize| ["north", "south", "west", "east"][code >> (2 * step) & 3];
            let lines: Vec<_> = (0..shorter).map(word).collect();
            assert_eq!(maze.play(&case.text, &lines).1, None, "{lines:?}\n{}", case.text);
        }
        checked += 1;
    }
}
