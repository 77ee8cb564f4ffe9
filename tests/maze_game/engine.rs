//! The referee as the player, against legal and faulty engines.

use referee::game::{Outcome, Rng, Verdict};

use crate::{EXAMPLE, Settings, detail, find, maze, scatter, setup};

/// Runs the game against an engine: a function from each command, after a first `None`, to a reply.
fn examine(map: &str, rules: Settings, mut engine: impl FnMut(Option<&str>) -> String) -> Outcome {
    let game = setup("maze-engine", rules);
    let mut exam = game.game.start(map, &game.rules).unwrap();
    let mut reply = engine(None);
    loop {
        let mut sent = Vec::new();
        let mut lines = reply.split_terminator('\n');
        if let Some(outcome) = lines.find_map(|line| exam.receive(line.as_bytes(), &mut sent)) {
            return outcome;
        }
        reply = engine(Some(str::from_utf8(&sent).unwrap().strip_suffix('\n').unwrap()));
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Quirk {
    None,
    TrimsLines,
    CarriageReturns,
    SpacesOffTheMap,
    TreasureVanishes,
    CrossShaped,
    // From here on they are faults.
    NeedsNoTreasure,
    EndsAtTreasure,
    NeverEnds,
    BumpsAreFree,
    NonsenseIsFree,
    NonsenseGoesWest,
    NonsenseRepeatsMove,
    BumpDropsTreasure,
    WalksThroughPosts,
    WalksOffTheMap,
    HidesTreasure,
    HidesWalls,
    TakesTreasureFromBeside,
    LosesTreasureOnSecondVisit,
    TogglesTreasureAtEachStep,
    ReadsTheFirstLetter,
    MatchesAPrefix,
    CountsInEightBits,
    HoldsColumns(usize),
    HoldsRows(usize),
    HoldsCells(usize),
    KnowsTheFirstTreasureOnly,
    KnowsTheLastTreasureOnly,
    KnowsTheFirstExitOnly,
    KnowsTheLastExitOnly,
    /// It looks for a win before it picks up the treasure.
    TakesTreasureTooLate,
    /// It knows no exit in this direction, as a step down and a step right.
    MissesExits(i32, i32),
}

/// An engine that shares no code with the game.
fn engine(
    map: &str,
    start: (usize, usize),
    quirk: Quirk,
) -> impl FnMut(Option<&str>) -> String + use<> {
    let mut rows: Vec<Vec<char>> = map.lines().map(|line| line.chars().collect()).collect();
    match quirk {
        Quirk::HoldsColumns(most) => rows.iter_mut().for_each(|row| row.truncate(most)),
        Quirk::HoldsRows(most) => rows.truncate(most),
        Quirk::HoldsCells(most) => rows.truncate(most / rows[0].len()),
        _ => {}
    }
    let (mut y, mut x, mut steps, mut rich) = (start.0 as i32, start.1 as i32, 0, false);
    let mut last = (0, 0);
    let (last_row, last_column) = (rows.len() - 1, rows[0].len() - 1);
    let is_on_border = |&(row, column): &(usize, usize)| {
        row % last_row.max(1) == 0 || column % last_column.max(1) == 0
    };
    let exits = || find(map, ' ').into_iter().filter(is_on_border);
    let (only_treasure, only_exit) = match quirk {
        Quirk::KnowsTheFirstTreasureOnly => (find(map, '#').first().copied(), None),
        Quirk::KnowsTheLastTreasureOnly => (find(map, '#').last().copied(), None),
        Quirk::KnowsTheFirstExitOnly => (None, exits().next()),
        Quirk::KnowsTheLastExitOnly => (None, exits().next_back()),
        _ => (None, None),
    };
    move |command| {
        let at = |y: i32, x: i32| rows.get(y as usize).and_then(|row| row.get(x as usize)).copied();
        if let Some(command) = command {
            let is_meant = |word: &&str| match quirk {
                Quirk::ReadsTheFirstLetter => word[..1] == command[..1],
                Quirk::MatchesAPrefix => command.starts_with(word),
                _ => false,
            };
            let command =
                ["north", "south", "east", "west"].into_iter().find(is_meant).unwrap_or(command);
            let (down, right) = match command {
                "north" => (-1, 0),
                "south" => (1, 0),
                "east" => (0, 1),
                _ if command == "west" || quirk == Quirk::NonsenseGoesWest => (0, -1),
                _ if quirk == Quirk::NonsenseRepeatsMove => last,
                _ => (0, 0),
            };
            last = (down, right);
            let passes = match at(y + down, x + right) {
                None => quirk == Quirk::WalksOffTheMap,
                Some(cell) => {
                    " #".contains(cell) || cell == '+' && quirk == Quirk::WalksThroughPosts
                }
            };
            if passes {
                (y, x) = (y + down, x + right);
            }
            let is_free = !passes && quirk == Quirk::BumpsAreFree
                || down == right && quirk == Quirk::NonsenseIsFree;
            steps += u32::from(!is_free);
            rich &= passes || quirk != Quirk::BumpDropsTreasure;
            let around =
                [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|way| (way, at(y + way.0, x + way.1)));
            let is_known =
                |only: Option<_>| only.is_none_or(|cell| cell == (y as usize, x as usize));
            let was_rich = rich;
            rich = match (quirk, at(y, x)) {
                (Quirk::LosesTreasureOnSecondVisit, Some('#')) if passes && down != right => !rich,
                (Quirk::LosesTreasureOnSecondVisit, _) => rich,
                (Quirk::TogglesTreasureAtEachStep, Some('#')) => !rich,
                (Quirk::TakesTreasureFromBeside, _)
                    if around.iter().any(|cell| cell.1 == Some('#')) =>
                {
                    true
                }
                (_, cell) => rich || cell == Some('#') && is_known(only_treasure),
            };
            let outside = around.iter().any(|&((down, right), cell)| {
                cell.is_none() && is_known(only_exit) && quirk != Quirk::MissesExits(down, right)
            });
            steps %= if quirk == Quirk::CountsInEightBits { 256 } else { u32::MAX };
            let done = (rich || quirk == Quirk::NeedsNoTreasure)
                && (outside || quirk == Quirk::EndsAtTreasure);
            let is_late = quirk == Quirk::TakesTreasureTooLate && !was_rich;
            if done && !is_late && quirk != Quirk::NeverEnds {
                return format!("finished\n{steps}\n");
            }
        }
        let draw = |down: i32, right: i32| match (at(y + down, x + right), quirk) {
            _ if (down, right) == (0, 0) => '@',
            (_, Quirk::CrossShaped) if down * right != 0 => '?',
            (None, Quirk::SpacesOffTheMap | Quirk::TrimsLines) => ' ',
            (Some('#'), Quirk::TreasureVanishes) if rich => ' ',
            (Some('#'), Quirk::HidesTreasure) => ' ',
            (Some('|'), Quirk::HidesWalls) => '?',
            (cell, _) => cell.unwrap_or('?'),
        };
        let row = |down| {
            let row: String = (-1..=1).map(|right| draw(down, right)).collect();
            match quirk {
                Quirk::TrimsLines => format!("{}\n", row.trim_end()),
                Quirk::CarriageReturns => row + "\r\n",
                _ => row + "\n",
            }
        };
        format!("continue\n{}.\n", [-1, 0, 1].map(row).concat())
    }
}

#[test]
fn our_own_engine_passes_in_every_mode() {
    for (radius, sight, dialect, short, view, hides) in [
        ("1", "square", "standard", "false", "3x3", "no"),
        ("1", "line", "example", "true", "3x3", "no"),
        ("3", "square", "example", "false", "7x7", "no"),
        ("3", "line", "standard", "true", "7x7", "yes"),
    ] {
        let short = ("short-commands", short);
        let maze = maze(&[("radius", radius), ("sight", sight), ("dialect", dialect), short]);
        for case in setup("maze-engine", &[]).suite(12) {
            let played = maze.read(&case.text, radius).unwrap().text;
            let mut state = maze.game.start(&played, &maze.rules).unwrap();
            let outcome = examine(&case.text, &[short], |command| {
                let mut reply = Vec::new();
                match command {
                    Some(command) => drop(state.receive(command.as_bytes(), &mut reply)),
                    None => reply = state.open().input,
                }
                String::from_utf8(reply).unwrap()
            });
            let (row, column) = find(&played, '@')[0];
            let start = format!("{},{}", row + 1, column + 1);
            assert_eq!(outcome.verdict, Verdict::Accepted, "{}\n{played}", outcome.message);
            let details = ["start", "view", "hides_cells"].map(|name| detail(&outcome, name));
            assert_eq!(details, [&start, view, hides]);
        }
    }
}

#[test]
fn a_legal_engine_passes_from_every_floor_cell_of_any_map() {
    use Quirk::*;
    let (game, mut rng) = (setup("maze-engine", &[]), Rng::new("legal"));
    let (mut finished, mut unwinnable) = (0, 0);
    for round in 0..120 {
        let text = scatter(["+++       #", "+-|     ", "+         "][round % 3], 8, &mut rng);
        let Ok(case) = game.read(&text, round) else { continue };
        for start in find(&case.text, ' ') {
            let legal =
                [None, TrimsLines, CarriageReturns, SpacesOffTheMap, TreasureVanishes, CrossShaped];
            let quirk = *rng.pick(&legal).unwrap();
            let outcome = examine(&case.text, &[], engine(&case.text, start, quirk));
            let Outcome { verdict, message, .. } = outcome;
            assert_eq!(verdict, Verdict::Accepted, "{quirk:?} {start:?} {message}\n{}", case.text);
            assert!(!message.contains("the referee stops"), "{}", case.text);
            *if message.contains("no win") { &mut unwinnable } else { &mut finished } += 1;
        }
    }
    assert!(finished > 500 && unwinnable > 20, "{finished} {unwinnable}");
}

#[test]
fn each_fault_is_caught_on_most_cases() {
    use Quirk::*;
    let suite = setup("maze-engine", &[("size", "5x5")]).suite(10);
    for (quirk, cause) in [
        (NeedsNoTreasure, "has not been on the treasure"),
        (EndsAtTreasure, "is not on an exit"),
        (NeverEnds, "\"finished\" is due"),
        (BumpsAreFree, "bumps and nonsense count too"),
        (NonsenseIsFree, "bumps and nonsense count too"),
        (NonsenseGoesWest, "(xyzzy)"),
        (NonsenseRepeatsMove, "(xyzzy)"),
        (BumpDropsTreasure, "\"finished\" is due"),
        (WalksThroughPosts, "but the map has"),
        (WalksOffTheMap, "the view has"),
        (HidesTreasure, "but the map has \"#\""),
        (HidesWalls, "the four neighbours must show"),
    ] {
        let caught = suite.iter().filter(|case| {
            let start = find(&maze(&[]).read(&case.text, 1).unwrap().text, '@')[0];
            let outcome = examine(&case.text, &[], engine(&case.text, start, quirk));
            outcome.verdict == Verdict::WrongAnswer && outcome.message.contains(cause)
        });
        let caught = caught.count();
        assert!(caught >= 6, "{quirk:?} was caught {caught} times");
    }
}

#[test]
fn the_suite_rejects_every_faulty_engine_on_every_seed() {
    use Quirk::*;
    let faults = [
        NeedsNoTreasure,
        EndsAtTreasure,
        NeverEnds,
        BumpsAreFree,
        NonsenseIsFree,
        NonsenseGoesWest,
        NonsenseRepeatsMove,
        BumpDropsTreasure,
        WalksThroughPosts,
        WalksOffTheMap,
        HidesTreasure,
        HidesWalls,
        TakesTreasureFromBeside,
        LosesTreasureOnSecondVisit,
        TogglesTreasureAtEachStep,
        ReadsTheFirstLetter,
        MatchesAPrefix,
        CountsInEightBits,
        HoldsColumns(100),
        HoldsColumns(256),
        HoldsRows(256),
        HoldsCells(10_000),
        KnowsTheFirstTreasureOnly,
        KnowsTheLastTreasureOnly,
        KnowsTheFirstExitOnly,
        KnowsTheLastExitOnly,
        TakesTreasureTooLate,
        MissesExits(-1, 0),
        MissesExits(1, 0),
        MissesExits(0, -1),
        MissesExits(0, 1),
    ];
    let game = setup("maze-engine", &[]);
    let mut survivors = Vec::new();
    for seed in 0..20 {
        let cases = game
            .suite_of(&format!("{seed} "), 20)
            .into_iter()
            .map(|case| (find(&maze(&[]).read(&case.text, seed).unwrap().text, '@')[0], case.text));
        let mut cases: Vec<_> = cases.collect();
        cases.sort_by_key(|(_, map)| map.len());
        let passes = |quirk| {
            // To save time, a fault of size meets only the large maps.
            let least = if matches!(quirk, HoldsColumns(_) | HoldsRows(_) | HoldsCells(_)) {
                1000
            } else {
                0
            };
            let mut cases = cases.iter().filter(|(_, map)| map.len() > least);
            cases.all(|(start, map)| {
                examine(map, &[], engine(map, *start, quirk)).verdict == Verdict::Accepted
            })
        };
        assert!(seed > 1 || passes(None), "seed {seed}");
        survivors.extend(faults.into_iter().filter(|&quirk| passes(quirk)).map(|one| (one, seed)));
    }
    assert!(survivors.is_empty(), "these pass on these seeds: {survivors:?}");
}

#[test]
fn what_the_challenge_leaves_open_is_never_sent() {
    for (short, longest) in [("false", 8), ("true", 1)] {
        let mut right = engine(EXAMPLE.replace('@', " ").as_str(), (2, 2), Quirk::None);
        let outcome = examine(EXAMPLE, &[("short-commands", short)], |command| {
            let Some(command) = command else { return right(None) };
            assert!(command.bytes().all(|byte| byte.is_ascii_lowercase()), "{command}");
            assert!((longest.min(4)..=longest).contains(&command.len()), "{command}");
            let whole =
                ["north", "south", "east", "west"].into_iter().find(|word| &word[..1] == command);
            right(whole.or(Some(command)))
        });
        assert_eq!(outcome.verdict, Verdict::Accepted, "{}", outcome.message);
    }
}

#[test]
fn a_rejection_names_the_step_and_shows_the_view_beside_the_map() {
    let outcome = examine(EXAMPLE, &[], |command| {
        (if command.is_none() { " |#\n @ \n---\n.\n" } else { " |#\n @|\n---\n.\n" }).to_owned()
    });
    let lines = [
        "step 1 (north): the view has \"|\" in its row 2, column 3, but the map has \" \", \
         with the player at row 3, column 3",
        "  view    map",
        "          +-+-+",
        "   |#       |#|",
        "   @|     | @ |",
        "  ---     +---+",
    ];
    assert_eq!(outcome.message, lines.join("\n"));
}

#[test]
fn malformed_first_replies_are_named() {
    for (reply, verdict, cause) in [
        ("Welcome!\n", Verdict::BadOutput, "\"Welcome!\" is no row of a view"),
        ("continue\ncontinue\n", Verdict::BadOutput, "\"continue\" is no row"),
        (&"\n".repeat(8194), Verdict::OutputLimit, "the view is over 8193 rows"),
        (".\n", Verdict::WrongAnswer, "the view has no @"),
        ("@@\n.\n", Verdict::WrongAnswer, "the view has more than one @"),
        (" |#\n @ \n.\n", Verdict::WrongAnswer, "the view leaves out the cell south of the @"),
        ("+-+\n|@|\n  |\n.\n", Verdict::WrongAnswer, "the player starts at row 2, column 4, but"),
        ("###\n#@#\n###\n.\n", Verdict::WrongAnswer, "no start fits"),
        ("finished\n0\n", Verdict::WrongAnswer, "\"finished\" comes too soon"),
    ] {
        let outcome = examine(EXAMPLE, &[], |_| reply.to_owned());
        assert_eq!(outcome.verdict, verdict, "{cause}");
        let expected = format!("before the first step: {cause}");
        assert!(outcome.message.starts_with(&expected), "{}", outcome.message);
    }
}

#[test]
fn the_engine_gets_the_bare_map_in_a_file_or_on_stdin() {
    let bare = EXAMPLE.replace('@', " ");
    let opening = |input| {
        let game = setup("maze-engine", &[("input", input)]);
        game.game.start(&game.read(EXAMPLE, 1).unwrap().text, &game.rules).unwrap().open()
    };
    let (file, stdin) = (opening("file"), opening("stdin"));
    assert_eq!(file.files, [(file.arguments[0].clone(), bare.clone())]);
    assert_eq!((stdin.input, stdin.arguments.len()), ((bare + ".\n").into_bytes(), 0));
}
