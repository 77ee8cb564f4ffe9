//! `--convention score`: a judge that prints a line such as `Score = 120`.

use std::collections::HashSet;
use std::io;

use regex::bytes::Regex;

use super::ruling::{Ruled, outcome};
use crate::game::external::{accepts_score, score_pattern};
use crate::game::{Outcome, Rules, Verdict};
use crate::process::{Excerpt, Exit};
use crate::text::{quote, visible_lines};

/// The rest of a longer line is not searched.
const LONGEST_LINE: usize = 4 << 10;
/// How many of the judge's last lines a message shows.
const SHOWN_LINES: usize = 12;

/// A score line's text as the pattern matched it, and its number.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ScoreLine {
    text: Vec<u8>,
    number: String,
}

/// Finds the score lines in a stream of any length.
pub(crate) struct ScoreLines {
    pattern: Regex,
    line: Vec<u8>,
    /// The hash of each.
    seen: HashSet<blake3::Hash>,
    last: Option<ScoreLine>,
    /// The other lines.
    words: Excerpt,
}

impl ScoreLines {
    pub(crate) fn new(rules: &Rules) -> io::Result<Self> {
        let pattern = score_pattern(rules.text("score-pattern")).map_err(io::Error::other)?;
        let (line, seen, last, words) = Default::default();
        Ok(Self { pattern, line, seen, last, words })
    }

    /// Many judges end a line at a carriage return too.
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let mut words = Vec::new();
        for piece in bytes.split_inclusive(|byte| b"\r\n".contains(byte)) {
            let text = piece.strip_suffix(b"\n").or(piece.strip_suffix(b"\r"));
            let kept = text.unwrap_or(piece);
            self.line.extend_from_slice(&kept[..kept.len().min(LONGEST_LINE - self.line.len())]);
            if text.is_some() {
                self.end_line(&mut words);
            }
        }
        self.words.push(&words);
    }

    fn end_line(&mut self, words: &mut Vec<u8>) {
        let line = self.line.trim_ascii();
        if let Some(found) = self.pattern.captures(line) {
            let number = found.iter().skip(1).flatten().next();
            let number = String::from_utf8_lossy(number.map_or(b"", |number| number.as_bytes()));
            let number = number.trim_end_matches([',', ';']).to_owned();
            self.seen.insert(blake3::hash(&found[0]));
            self.last = Some(ScoreLine { text: found[0].to_vec(), number });
        } else if !line.is_empty() {
            words.extend_from_slice(&self.line);
            words.push(b'\n');
        }
        self.line.clear();
    }

    /// Takes in a last line that has no newline.
    pub(crate) fn ended(mut self) -> Self {
        self.push(b"\n");
        self
    }

    pub(crate) fn has_score(&self) -> bool {
        self.last.is_some()
    }

    /// A bare number, which a pattern may ask for, can be in an honest answer too.
    fn has_written(&self, line: &ScoreLine) -> bool {
        self.seen.contains(&blake3::hash(&line.text))
            && line.text.iter().any(u8::is_ascii_alphabetic)
    }
}

/// What a judge that has ended wrote, and the score lines that its program wrote.
pub(crate) struct Scoring<'a> {
    pub rules: &'a Rules,
    pub stdout: ScoreLines,
    pub stderr: ScoreLines,
    pub program: ScoreLines,
    /// An interactive tester's stdout is the program's output, and has no say.
    pub is_stdout_output: bool,
}

impl Scoring<'_> {
    fn streams(&self) -> impl Iterator<Item = &ScoreLines> {
        [&self.stdout, &self.stderr].into_iter().skip(usize::from(self.is_stdout_output))
    }

    /// The judge's last lines, but for its scores.
    fn words(&self) -> String {
        let texts: Vec<String> = self.streams().map(|stream| stream.words.text()).collect();
        let last = |text: &String| {
            let skipped = text.lines().count().saturating_sub(SHOWN_LINES);
            Vec::from_iter(text.lines().skip(skipped).map(|line| format!("{line:.240}")))
        };
        texts.iter().flat_map(last).collect::<Vec<_>>().join("\n")
    }

    /// The ruling of its score line, if it has one. A line that the program wrote too may be an
    /// echo, so it is never believed.
    pub(crate) fn ruling(&self) -> Option<Ruled> {
        let lines = || self.streams().filter_map(|stream| stream.last.as_ref());
        let Some(line) = lines().find(|line| !self.program.has_written(line)) else {
            let message = format!(
                "the program wrote {}, which cannot be told from the judge's score line",
                quote(&lines().next()?.text)
            );
            return Some(Ok(Outcome::new(Verdict::BadOutput, message)));
        };
        Some(match line.number.parse::<f64>() {
            Ok(score) if score.is_finite() => self.of_score(score),
            _ => Err(format!("wrote {}, whose score is not a finite number", quote(&line.text))),
        })
    }

    pub(crate) fn of_score(&self, score: f64) -> Ruled {
        if accepts_score(self.rules, score) {
            // `abs` makes -0 plain 0.
            let message = format!("the judge gave the score {}", score.abs());
            return Ok(Outcome::new(Verdict::Accepted, message).score(score.abs()));
        }
        let cure = if score == 0.0 { "; if that is a valid score, use --allow-zero" } else { "" };
        match self.words() {
            words if words.is_empty() => {
                let message = format!("the judge gave the score {score}, and no reason{cure}");
                outcome(Verdict::WrongAnswer, &message, None)
            }
            words => outcome(Verdict::WrongAnswer, &words, None),
        }
    }

    /// Says that the judge gave no `result`, to follow the words "the judge".
    pub(crate) fn lacks(&self, result: &str, exit: Exit) -> String {
        format!("{exit} and gave no {result}{}", self.quoted())
    }

    /// The judge's last line on the message's first, and the last few below.
    pub(crate) fn quoted(&self) -> String {
        let words = self.words();
        match words.rsplit_once('\n') {
            None if words.is_empty() => "; it wrote nothing".to_owned(),
            None => format!("; it wrote {}", quote(&words)),
            Some((_, last)) => {
                format!("; its last line was {}\n{}", quote(last), visible_lines(&words))
            }
        }
    }

    pub(crate) fn score_line(&self) -> String {
        let stream = if self.is_stdout_output { " on its stderr" } else { "" };
        match self.rules.text("score-pattern") {
            Some(pattern) => format!("line that matches {}{stream}", quote(pattern)),
            None => format!("line `Score = N`{stream}"),
        }
    }
}

/// A hint for a judge of another convention that has printed a score line.
pub(super) fn suggestion(rules: &Rules, streams: [&str; 2]) -> io::Result<&'static str> {
    let mut lines = ScoreLines::new(rules)?;
    lines.push(streams.join("\n").as_bytes());
    Ok(match lines.ended().has_score() {
        true => "\nhint: the judge printed a score line; to read it, use --convention score",
        false => "",
    })
}
