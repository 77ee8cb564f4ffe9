use referee::game::{InputError, Log, Rng};

use crate::{EXAMPLE, EXAMPLE_MOVES, EXAMPLE_VIEWS, Setup, maze, scatter};

fn read_log(log: &str, case: &str) -> Result<Log, InputError> {
    let maze = maze(&[]);
    maze.game.read_log(log, &case.replace('@', " "), &maze.rules).unwrap()
}

fn published() -> String {
    let turns = EXAMPLE_VIEWS.iter().zip(EXAMPLE_MOVES);
    turns.map(|(view, line)| format!("{view}.\n{line}\n")).collect::<String>() + "finished\n7\n"
}

/// Both sides of a game, as they are copied from a terminal.
fn dialogue(maze: &Setup, case: &str, lines: &[&str]) -> String {
    let (sent, mut lines) = (maze.play(case, lines).0, lines.iter());
    let copy = |line: &str| match line {
        "." => format!(".\n{}\n", lines.next().unwrap()),
        _ => format!("{}\n", line.trim_end()),
    };
    sent.lines().map(copy).collect()
}

#[test]
fn the_published_dialogue_gives_its_start_and_dialect() {
    let log = read_log(&published(), EXAMPLE).unwrap();
    assert_eq!(log.case.text, EXAMPLE);
    assert_eq!(log.rules, maze(&[("dialect", "example")]).rules);
    let moves: Vec<_> = log.lines.iter().filter(|line| line.by_player).collect();
    assert_eq!(moves.iter().map(|line| &line.text).collect::<Vec<_>>(), EXAMPLE_MOVES);
    assert_eq!((moves[0].number, log.lines.len()), (5, 37));
}

#[test]
fn prompts_blank_lines_and_an_indent_are_left_out() {
    let indented: String = published().lines().map(|line| format!("    {line}\n")).collect();
    let log = read_log(&format!("\n$ referee engine maze.txt\n{indented}$ \n\n"), EXAMPLE).unwrap();
    let text: String = log.lines.iter().map(|line| format!("{}\n", line.text)).collect();
    assert_eq!((text, log.lines[0].number, &*log.case.text), (published(), 3, EXAMPLE));
}

#[test]
fn radius_sight_and_short_commands_are_worked_out() {
    for (radius, sight, short) in
        [("1", "square", "true"), ("3", "square", "false"), ("4", "line", "true")]
    {
        let played = maze(&[("radius", radius), ("sight", sight), ("short-commands", short)]);
        for case in played.suite(4) {
            let solution = played.solution(&case.text);
            let length = |word: &str| if short == "true" { 1 } else { word.len() };
            let moves = solution.lines().map(|word| &word[..length(word)]);
            let lines: Vec<_> = ["", ".", "finished"].into_iter().chain(moves).collect();
            let log = read_log(&dialogue(&played, &case.text, &lines), &case.text).unwrap();
            assert_eq!((&log.case.text, &log.rules), (&case.text, &played.rules));
            assert_eq!(log.lines.iter().filter(|line| line.by_player).count(), lines.len());
        }
    }
}

#[test]
fn a_log_that_goes_wrong_still_gets_the_start_that_explains_most() {
    let log = read_log(&published().replace("+-+\n|@|", "+-+\n|@ "), EXAMPLE).unwrap();
    assert_eq!(log.case.text, EXAMPLE);
}

#[test]
fn what_is_no_log_is_refused() {
    let refusal = |log, case| read_log(log, case).unwrap_err().to_string();
    assert!(refusal("north\n", EXAMPLE).starts_with("this is no maze dialogue"));
    assert!(refusal("---\n.\n", EXAMPLE).starts_with("line 2: the view that ends here has no @"));
    assert!(refusal(&published(), "+--+\n|  |\n+--+").contains("the maze as it was played"));
    let mut rng = Rng::new("logs");
    for _ in 0..2000 {
        if let Ok(log) = read_log(&scatter("@.. \n\n$é\u{2003}", 6, &mut rng), EXAMPLE) {
            maze(&[]).assert_winnable(&log.case.text);
        }
    }
}

#[test]
fn any_prompt_and_a_pasted_maze_are_left_out() {
    let pasted = format!("$ referee engine\n{}.\n", EXAMPLE.replace('@', " "));
    for before in ["❯ referee engine maze.txt\n", "me@pc ~/maze\n$ referee engine\n", &pasted] {
        let log =
            read_log(&format!("{before}{}\nme@pc ~/maze\n❯\n", published()), EXAMPLE).unwrap();
        let text: String = log.lines.iter().map(|line| format!("{}\n", line.text)).collect();
        assert_eq!(text, published());
    }
}

#[test]
fn a_wrong_first_line_is_explained_from_the_true_start() {
    let log = read_log(&published().replacen('#', " ", 1), EXAMPLE).unwrap();
    assert_eq!(log.case.text, EXAMPLE);
}
