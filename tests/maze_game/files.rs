use std::collections::BTreeMap;

use referee::game::Rng;

use crate::{EXAMPLE, Settings, find, maze, scatter, setup};

const BARE: &str = "+-+-+\n  |#|\n|   |\n+---+\n";
const MOVING_AI: &str = "type octile\nheight 3\nwidth 4\nmap\n.G@O\nS.T.\n..W@\n";

fn refusal(text: &str, settings: Settings) -> String {
    maze(settings).read(text, 1).unwrap_err().to_string()
}

#[test]
fn padding_around_a_maze_changes_nothing() {
    let indented: String = EXAMPLE.lines().map(|line| format!("   {line}  \n")).collect();
    for text in [EXAMPLE.trim_end(), &format!("\n \n{EXAMPLE}\t\n\n"), &indented] {
        let case = maze(&[]).read(text, 1).unwrap();
        assert_eq!((&*case.text, case.notices.len()), (EXAMPLE, 0));
    }
}

#[test]
fn short_lines_are_padded_with_floor_that_is_an_exit() {
    let case = maze(&[]).read("+--+\n|#@\n+--+", 1).unwrap();
    assert_eq!(case.text, "+--+\n|#@ \n+--+\n");
    assert_eq!(maze(&[]).solution(&case.text), "west\neast\neast\n");
}

#[test]
fn the_start_rule_overrides_the_file() {
    let moved = maze(&[("start", "2,1")]).read(&format!("\n{EXAMPLE}"), 1).unwrap();
    assert_eq!(moved.text, "+-+-+\n@ |#|\n|   |\n+---+\n");
}

#[test]
fn a_start_is_drawn_evenly_from_the_inner_floor_that_can_win() {
    let text = "+-+-+-+\n  |#| |\n|   | |\n+---+ +\n";
    let mut counts = BTreeMap::<_, u32>::new();
    for seed in 0..800 {
        *counts.entry(find(&maze(&[]).read(text, seed).unwrap().text, '@')[0]).or_default() += 1;
    }
    assert_eq!(Vec::from_iter(counts.keys().copied()), [(1, 1), (2, 1), (2, 2), (2, 3)]);
    assert!(counts.values().all(|count| (160..240).contains(count)), "{counts:?}");
}

#[test]
fn hash_walls_become_the_challenges_own() {
    for text in ["#####\nS   #\n### #\n### E\n#####", "  #####\n  S...#\n  ###.#\n  ###.G\n  #####"]
    {
        let case = maze(&[]).read(text, 1).unwrap();
        assert_eq!(case.text, "----+\n@   |\n+++ |\n+++ #\n+++--\n");
        assert_eq!(case.notices, [""; 0]);
    }
}

#[test]
fn a_doubtful_hash_is_named_and_can_be_decided() {
    let text = "#####\n#@   \n#####\n";
    let guessed = maze(&[]).read(text, 1).unwrap();
    assert!(guessed.text.starts_with("+----\n|@"));
    assert!(guessed.notices[0].contains("--maze-format challenge"));
    assert_eq!(maze(&[("maze-format", "challenge")]).read(text, 1).unwrap().text, text);

    let mixed = "#####\n#@ | \n#    \n#####\n";
    assert!(maze(&[]).read(mixed, 1).unwrap().notices[0].contains("--maze-format hash-walls"));
    let walls = maze(&[("maze-format", "hash-walls")]).read(mixed, 1).unwrap();
    assert_eq!(find(&walls.text, '#').len(), 1);
}

#[test]
fn a_closed_maze_gets_an_exit_and_keeps_its_goals() {
    let text = "o---o---o\n| G   G |\no---o   o\n| S     |\no---o---o\n";
    let case = maze(&[]).read(text, 1).unwrap();
    assert!(case.text.starts_with('+') && !case.text.contains('o'));
    assert_eq!(
        (find(&case.text, '#'), find(&case.text, '@')),
        (vec![(1, 2), (1, 6)], vec![(3, 2)])
    );
    assert_eq!(case.notices.len(), 1);
    assert!(case.notices[0].starts_with("the maze has no exit, so one is cut at row "));
    maze(&[]).assert_winnable(&case.text);
}

#[test]
fn what_is_added_goes_to_the_largest_region_even_through_thick_walls() {
    let text = "############\n############\n##  ##    ##\n############\n############\n";
    for seed in 0..20 {
        let case = maze(&[("maze-format", "hash-walls")]).read(text, seed).unwrap();
        assert!(find(&case.text, '@')[0].1 >= 6, "{}", case.text);
        assert_eq!((case.notices.len(), find(&case.text, ' ').len()), (2, 6));
        maze(&[]).assert_winnable(&case.text);
    }
}

#[test]
fn a_moving_ai_map_gets_a_wall_around_it() {
    let case = maze(&[("start", "2,2")]).read(MOVING_AI, 1).unwrap();
    let plain = case.text.replace(['-', '|'], "+").replace('#', " ");
    let middle: Vec<_> = plain.lines().map(|row| &row[1..5]).collect();
    assert_eq!((middle.len(), &middle[1..4]), (5, &["@ ++", "  + ", "  ++"][..]));
    assert_eq!(case.notices.len(), 2);
    maze(&[]).assert_winnable(&case.text);
}

#[test]
fn bad_files_are_refused_with_their_own_line_and_column() {
    for (text, message) in [
        (" \n", "there is no maze: the text is blank"),
        ("\n +-+\n |\t#\n +-+", "line 3, column 3: a tab has no fixed width"),
        ("Level one\n+-+\n|#@\n+-+", "line 1, column 1: \"Level one\" looks like a title"),
        ("+-+\n|#@\n+-+\n(c) 2024", "line 4, column 1: \"(c) 2024\" looks like a title"),
        ("+-+\n|#é\n+-+", "line 2, column 3: \"é\" has no meaning in a maze"),
        ("+--+\n|@#@\n+--+", "line 2, column 4: this is a second start"),
        ("\n  +---+\n  |#|@\n  +---+", "line 3, column 6: the maze cannot be won: no treasure can"),
        ("+---+\n|#@| \n+---+", "line 2, column 3: the maze cannot be won: no exit can"),
        ("+----+\n|# |  \n+----+", "line 2, column 2: the maze cannot be won: no exit can"),
        ("+-+\n|# \n+-+", "line 2, column 2: the maze cannot be won: no inner floor"),
        ("+-+\n| |\n+-+", "line 1: the maze cannot be won: it has no treasure"),
        (&MOVING_AI.replace('T', "x"), "line 6, column 3: \"x\" is not one of"),
        (&MOVING_AI.replace('T', ""), "line 6: this row has 3 cells, but the map's width is 4"),
        (&MOVING_AI.replace("t 3", "t 4"), "line 7: the map ends after 3 rows"),
        (&MOVING_AI.replace("t 3", "t 2"), "line 7: the map goes on past its height of 2"),
        (&MOVING_AI.replace("h 4", "h 4095"), "line 3: \"4095\" is not a size from 1 to 4094"),
    ] {
        let refusal = refusal(text, &[]);
        assert!(refusal.starts_with(message), "{text:?} gave: {refusal}");
    }
    for (start, message) in [
        ("1,1", "line 1, column 1: the start 1,1 is in a wall"),
        ("2,4", "line 2, column 4: the start 2,4 is on the treasure"),
        ("5,1", "the start 5,1 is off the map of 4 rows and 5 columns"),
    ] {
        assert_eq!(refusal(BARE, &[("start", start)]), message);
    }
    assert!(refusal("+ #\n\n   @", &[("start", "2,2")]).starts_with("one edge of the map"));
}

#[test]
fn a_side_of_4096_is_the_limit() {
    let wide = |side: usize| format!("@#{}\n", "-".repeat(side - 2));
    let tall = |side: usize| format!("@\n#\n{}", "|\n".repeat(side - 2));
    assert!(maze(&[]).read(&wide(4096), 1).is_ok() && maze(&[]).read(&tall(4096), 1).is_ok());
    let limit = "a maze may be at most 4096x4096 characters";
    assert_eq!(refusal(&wide(4097), &[]), format!("line 1: {limit}"));
    assert_eq!(refusal(&tall(4097), &[]), format!("line 4097: {limit}"));
}

#[test]
fn any_text_is_refused_or_gives_a_case_that_reads_back() {
    let mut rng = Rng::new("any text");
    let alphabets =
        ["+-|    #", "+      ", "##  ", "###    .SE", "o-|     G@", "+ #\té\n@?", ".@", "   #"];
    let formats = ["auto", "challenge", "hash-walls", "movingai"];
    let mut accepted = 0;
    for round in 0..6000 {
        let mut text = scatter(rng.pick(&alphabets).unwrap(), 7, &mut rng);
        if rng.chance(0.2) {
            let (height, width) = (text.lines().count(), text.find('\n').unwrap());
            text = format!("type octile\nheight {height}\nwidth {width}\nmap\n{text}");
        }
        let settings = [("maze-format", *rng.pick(&formats).unwrap()), ("start", "2,2")];
        let game = match round % 3 {
            0 => maze(&settings),
            1 => maze(&settings[..1]),
            _ => setup("maze-engine", &settings[..1]),
        };
        let _ = game.game.start(&text, &game.rules);
        let Ok(case) = game.read(&text, round) else { continue };
        let again = game.read(&case.text, "again").map(|case| case.text);
        assert_eq!(again.as_ref(), Ok(&case.text), "{text:?} under {:?}", game.rules);
        assert!(game.game.start(&case.text, &game.rules).is_ok(), "{text:?}");
        accepted += 1;
    }
    assert!(accepted > 500, "{accepted}");
}
