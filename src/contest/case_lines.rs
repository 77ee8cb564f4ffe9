//! `case-lines`: many cases in one file, as in an opening book.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use super::{CaseFile, TaskDescription};
use crate::game::InputError;
use crate::text::{quote, read_file, tidy};

const KEY: &str = "case-lines";
/// Each case is listed in the plan and kept in the run's store.
const MOST_LINES: usize = 100_000;

impl TaskDescription {
    /// The file whose lines are its cases, if it has one.
    pub(super) fn case_lines_file(&self) -> Option<PathBuf> {
        let given = self.assignment(KEY)?;
        Some(given.place.folder().join(given.words.first()?))
    }

    /// Adds a case for each line of that file. Unless a generator is to make them, `cases` says how many.
    pub(super) fn add_case_lines(&mut self) -> Result<(), InputError> {
        let Some((given, path)) = self.assignment(KEY).cloned().zip(self.case_lines_file()) else {
            return Ok(());
        };
        if self.typed.iter().any(|given| given.name == KEY) {
            // A flag outranks the contest file, whose count was for other cases.
            self.written.retain(|given| !["cases", "seeds", "generator"].contains(&&*given.name));
        }
        let (name, chosen) = (given.word()?, self.task_settings()?);
        let is_counted = self.assignment("cases").is_some() && chosen.generator.is_none();
        let wanted = chosen.cases.filter(|count| is_counted && *count > 0);
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let bytes = read_file(&path).map_err(|error| given.place.blame(error))?;
        let cases = tidy(&bytes).and_then(|text| read(&text, &extension.to_string_lossy(), wanted));
        let cases = cases.map_err(|error| error.in_file(path.display()))?;
        if is_counted {
            self.written.retain(|given| given.name != "cases");
            self.typed.retain(|given| given.name != "cases");
        }
        // A baseline may have lent its own copies of these cases.
        let known = HashSet::<String>::from_iter(self.files.iter().map(|file| file.name.clone()));
        let files = cases.into_iter().map(|(line, text)| CaseFile {
            name: format!("{name}:{line}"),
            path: path.clone(),
            part: Some(text),
            ..CaseFile::default()
        });
        self.files.extend(files.filter(|file| !known.contains(&file.name)));
        Ok(())
    }
}

/// The first `wanted` cases of a text, or all of them, each with the number of its first line.
fn read(
    text: &str,
    extension: &str,
    wanted: Option<u64>,
) -> Result<Vec<(usize, String)>, InputError> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let mut lines = lines.peekable();
    let has_tags = extension == "pgn" && lines.peek().is_some_and(|(_, line)| is_tag(line));
    let mut cases = Vec::new();
    while let Some((number, first)) = lines.next().filter(|_| wanted != Some(cases.len() as u64)) {
        let (mut case, mut last) = (format!("{first}\n"), first);
        // A game goes on until a tag follows its moves.
        while let Some((_, line)) =
            lines.next_if(|(_, line)| has_tags && (is_tag(last) || !is_tag(line)))
        {
            case += if is_tag(last) && !is_tag(line) { "\n" } else { "" };
            case.extend([line, "\n"]);
            last = line;
        }
        let fault = match extension {
            _ if case.contains('\0') => Some("this is not text; unpack the file first".to_owned()),
            "epd" | "fen" => fault_of_position(first),
            "pgn" => fault_of_game(&case),
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(InputError::at_line(number, fault));
        } else if cases.len() == MOST_LINES {
            let cause =
                format!("it has over {MOST_LINES} cases; take the first of them with --cases");
            return Err(InputError::new(cause));
        }
        cases.push((number, case));
    }
    match cases.is_empty() {
        true => Err(InputError::new("it has no case; put one on each line")),
        false => Ok(cases),
    }
}

fn is_tag(line: &str) -> bool {
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^ *\[[A-Za-z0-9_]+ +""#));
    TAG.is_match(line)
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("this file's patterns are valid")
}

/// Checks the form that chess and its variants share: ranks of one width, and the side to move.
fn fault_of_position(line: &str) -> Option<String> {
    static SQUARES: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]{1,2}|[A-Za-z*]"));
    let mut fields = line.split_whitespace();
    // Some variants put the pieces in hand after the board.
    let board = fields.next().and_then(|field| field.split('[').next()).unwrap_or_default();
    let width = |rank| SQUARES.find_iter(rank).map(|run| run.as_str().parse().unwrap_or(1)).sum();
    let widths: Vec<usize> = board.split('/').map(width).collect();
    let least_ranks = if widths[0] == 8 { 8 } else { 3 };
    let is_board = widths.len() >= least_ranks && widths.iter().all(|width| *width == widths[0]);
    (!is_board || !matches!(fields.next(), Some("w" | "b"))).then(|| {
        let example = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -";
        format!("{} is no position in EPD or FEN, such as {example}", quote(line))
    })
}

/// Checks that a game holds nothing but tags, comments, numbers, moves and a result.
fn fault_of_game(game: &str) -> Option<String> {
    static NO_MOVE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)\{[^}]*\}|;.*|^%.*|\$[0-9]+|[0-9]+\.+|[()!?]"));
    static MOVE: LazyLock<Regex> = LazyLock::new(|| {
        let placed = "[A-Z]?[a-l]?[0-9]?[-x@]?[a-l][0-9]{1,2}(=?[A-Za-z])?";
        pattern(&format!(r"^(({placed}|[O0]-[O0](-[O0])?)[+#]?|--|\*|1-0|0-1|1/2-1/2)$"))
    });
    let (tags, moves): (Vec<&str>, Vec<&str>) = game.lines().partition(|line| is_tag(line));
    let position =
        tags.iter().find_map(|tag| tag.trim().strip_prefix("[FEN \"")?.split('"').next());
    let moves = NO_MOVE.replace_all(&moves.join("\n"), " ").into_owned();
    match moves.split_whitespace().find(|word| !MOVE.is_match(word)) {
        Some(word) => Some(format!("{} is no move in PGN, such as 1. e4 e5 2. Nf3", quote(word))),
        None => position.and_then(fault_of_position),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_book_in_pgn_has_a_case_for_each_game_or_else_for_each_line() {
        let book = "[Event \"a\"]\n[Site \"b\"]\n1. e4 {a\n[%clk 0:01]} e5\n\n2.Nf3!? (2. O-O+) $1 *\n[Event \"c\"]\n\n1... exd8=Q# 1/2-1/2";
        let cases = read(book, "pgn", None).unwrap();
        assert_eq!(cases[1..], [(7, "[Event \"c\"]\n\n1... exd8=Q# 1/2-1/2\n".to_owned())]);
        assert_eq!(read(book, "pgn", Some(1)).unwrap(), cases[..1]);
        assert_eq!(read("1. e4 e5\n\n1. d4", "pgn", None).unwrap()[1], (3, "1. d4\n".to_owned()));
    }

    #[test]
    fn a_position_has_even_ranks_and_a_side_to_move() {
        let fits = |line| fault_of_position(line).is_none();
        assert!(fits("4k3/8/8/8/8/8/8/4K3[Qq] b - - bm e4;") && fits("k9/10/9K w"));
        for line in
            ["4k3/8/8/8/8/8/4K3 w", "4k3/8/8/8/8/8/7/4K3 w", "4k3/8/8/8/8/8/8/4K3", "e2e4 w"]
        {
            assert!(!fits(line), "{line}");
        }
    }
}
