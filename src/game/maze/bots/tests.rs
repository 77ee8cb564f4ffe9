//! The built-in players against the real engine, byte for byte but without a process.

use std::cell::RefCell;
use std::io::{self, BufReader, Read, Write};

use crate::game::maze::Maze;
use crate::game::{Game, Outcome, Rng, Rules, State, Verdict, Wire};

struct PipedGame {
    state: Box<dyn State>,
    unread: Vec<u8>,
    unflushed: Vec<u8>,
    outcome: Option<Outcome>,
}

/// Either end of a player's pipes. Only what is flushed reaches the game.
struct Pipe<'a>(&'a RefCell<PipedGame>);

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let unread = &mut self.0.borrow_mut().unread;
        let count = unread.as_slice().read(buffer)?;
        unread.drain(..count);
        Ok(count)
    }
}

impl Write for Pipe<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().unflushed.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let game = &mut *self.0.borrow_mut();
        let line = std::mem::take(&mut game.unflushed);
        game.outcome = game.state.receive(line.strip_suffix(b"\n").unwrap(), &mut game.unread);
        Ok(())
    }
}

fn play(name: &str, case: &str, rules: &Rules) -> Outcome {
    let mut state = Maze.start(case, rules).unwrap();
    let unread = state.open().input;
    let game = RefCell::new(PipedGame { state, unread, unflushed: Vec::new(), outcome: None });
    let builtin = Maze.builtins().into_iter().find(|builtin| builtin.name == name).unwrap();
    let (input, output) = (&mut BufReader::new(Pipe(&game)), &mut Pipe(&game));
    (builtin.run)(Wire { arguments: &[], input, output, rng: Rng::new("1") }).unwrap();
    game.into_inner().outcome.unwrap_or_else(|| panic!("{name} gave up on\n{case}{rules:?}"))
}

fn modes() -> Vec<Rules> {
    let modes = [
        ("1", "square", "standard"),
        ("1", "line", "example"),
        ("2", "square", "example"),
        ("2", "line", "standard"),
        ("6", "square", "standard"),
        ("6", "line", "example"),
    ];
    let rules = |(radius, sight, dialect)| {
        Rules::new(&Maze, [("radius", radius), ("sight", sight), ("dialect", dialect)]).unwrap()
    };
    modes.map(rules).into()
}

fn suite_case(index: u64) -> String {
    let (rules, mut rng) = (Rules::new(&Maze, []).unwrap(), Rng::new(&index.to_string()));
    Maze.suite_case(index, &rules, &mut rng).unwrap().text
}

#[test]
fn explorer_wins_the_suite_in_every_mode() {
    for case in (0..12).map(suite_case) {
        for rules in modes() {
            let outcome = play("explorer", &case, &rules);
            assert_eq!(outcome.verdict, Verdict::Accepted, "{case}{rules:?}");
        }
    }
}

#[test]
fn explorer_wins_on_scattered_walls_with_open_borders() {
    let mut rng = Rng::new("scatter");
    let mut played = 0;
    for _ in 0..200 {
        let (width, height, walls) = (3 + rng.below(9), 3 + rng.below(9), rng.below(12));
        let mut cell = || match rng.below(25) {
            24 => '#',
            roll if roll < walls => '+',
            _ => ' ',
        };
        let text: String =
            (0..height).map(|_| (0..width).map(|_| cell()).collect::<String>() + "\n").collect();
        let Ok(case) = Maze.read(&text, &Rules::default(), &mut rng) else { continue };
        for rules in modes() {
            let outcome = play("explorer", &case.text, &rules);
            assert_eq!(outcome.verdict, Verdict::Accepted, "{}{rules:?}", case.text);
        }
        played += 1;
    }
    assert!(played > 150, "only {played} maps could be won");
}

#[test]
fn explorer_walks_straight_when_it_sees_the_whole_maze() {
    let rules = Rules::new(&Maze, [("radius", "21"), ("size", "6x6")]).unwrap();
    for seed in ["1", "2", "3"] {
        let case = Maze.generate(&rules, &mut Rng::new(seed)).unwrap();
        assert_eq!(play("reference", &case.text, &rules).score, 1.0, "{}", case.text);
    }
}

#[test]
fn wall_follower_wins_a_maze_without_loops_and_loses_one_with_them() {
    let rules = Rules::new(&Maze, []).unwrap();
    let plain = Maze.generate(&rules, &mut Rng::new("1")).unwrap().text;
    assert_eq!(play("wall-follower", &plain, &rules).verdict, Verdict::Accepted);
    for trap in [1, 2] {
        assert_eq!(play("wall-follower", &suite_case(trap), &rules).verdict, Verdict::MoveLimit);
    }
}

#[test]
fn random_wins_the_example_without_a_bump() {
    let outcome = play("random", &suite_case(0), &Rules::default());
    assert_eq!((outcome.verdict, outcome.count("invalid_moves")), (Verdict::Accepted, Some(0)));
}
