//! What a program that died had to say.

use super::{visible, visible_lines};

const SHOWN_LINES: usize = 12;
/// A stack trace can put many lines between an error and the end.
const SEARCHED_LINES: usize = 40;
const WIDTH: usize = 240;

/// The end of stderr, for a message: the most telling line goes on the message's first line, and
/// the last few lines below it.
pub(crate) fn last_words(stderr: &str) -> String {
    let end_of = |line: &str| {
        let start = line.char_indices().rev().nth(WIDTH).map(|(start, _)| start);
        start.map_or(line.to_owned(), |start| format!("…{}", &line[start..]))
    };
    let backwards: Vec<&str> = stderr.trim_end().lines().rev().take(SEARCHED_LINES).collect();
    let Some(last) = backwards.first() else { return String::new() };
    let headline = visible(end_of(telling(&backwards).unwrap_or(last).trim()));
    if backwards.len() == 1 {
        return format!("; stderr: {headline}");
    }
    let shown: Vec<String> =
        backwards.iter().take(SHOWN_LINES).rev().map(|line| end_of(line)).collect();
    format!("; stderr: {headline}\n{}", visible_lines(shown.join("\n")))
}

/// The line that says most about the failure. Runtimes follow an error with indented frames, quoted
/// source, and notes about themselves.
fn telling<'a>(backwards: &[&'a str]) -> Option<&'a str> {
    let lines = || {
        backwards
            .iter()
            .copied()
            .filter(|line| line.starts_with(|first: char| !first.is_whitespace()))
    };
    let names_error = |line: &&str| {
        line.starts_with("panic: ")
            || ["Error:", "Error)", "Exception", "syntax error"]
                .iter()
                .any(|word| line.contains(word))
    };
    let is_trailer = |line: &&str| {
        ["note: run with", "Node.js v", "(Use `node"].iter().any(|start| line.starts_with(start))
    };
    lines().find(names_error).or_else(|| lines().find(|line| !is_trailer(line)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_has_the_error_and_not_what_trails_it() {
        for (before, error, after) in [
            ("Traceback:\n  File \"a.py\"", "KeyError: 'x'", ""),
            ("a.js:1", "TypeError: f is not a function", "    at a.js:1\n\nNode.js v20.1.0"),
            ("", "a.rb:1: undefined method (NoMethodError)", "\nnil.go\n   ^^^\nDid you mean?"),
            (
                "thread 'main' panicked at a.rs:1:1:",
                "no way out",
                "note: run with `RUST_BACKTRACE=1`",
            ),
            ("", "panic: index out of range", "\ngoroutine 1 [running]:\nmain.main()\n\ta.go:3"),
            ("", "Exception in thread \"main\" NullPointerException", "\tat A.main(A.java:3)"),
            ("", "a.rb:2: syntax error, unexpected end-of-input", "def x\n     ^"),
            ("move 1", "move 2", ""),
        ] {
            let words = last_words(&format!("{before}\n{error}\n{after}\n"));
            assert_eq!(words.lines().next().unwrap(), format!("; stderr: {error}"));
        }
    }
}
