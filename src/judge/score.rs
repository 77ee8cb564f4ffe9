//! `--convention score`: a judge that prints a line such as `Score = 120`.

use std::collections::HashSet;
use std::io;

use regex::bytes::{Captures, Regex};

use super::ruling::{Checked, INPUT, OUTPUT, Ruled, or_broken, outcome};
use super::{Call, Listing, Role};
use crate::game::external::ScoreLine;
use crate::game::{Outcome, Verdict};
use crate::process::{Excerpt, Exit, Launcher, Process};
use crate::text::{quote, visible_lines};
use crate::transcript::{Ruling, trace_lines};

/// The rest of a longer line is not searched.
const LONGEST_LINE: usize = 4 << 10;
/// How many of the judge's last lines a message shows.
const SHOWN_LINES: usize = 12;

/// A score line's text as the pattern matched it, and its number.
#[derive(Clone, PartialEq, Eq, Hash)]
struct FoundLine {
    text: Vec<u8>,
    number: String,
}

/// Finds the score lines in a stream of any length.
pub(crate) struct ScoreLines {
    pattern: Regex,
    line: Vec<u8>,
    /// The hash of each score line so far.
    seen: HashSet<blake3::Hash>,
    last: Option<FoundLine>,
    /// The lines that are no score lines.
    words: Excerpt,
}

impl ScoreLines {
    pub(crate) fn new(form: &ScoreLine) -> io::Result<Self> {
        let pattern = ScoreLine::regex(form.pattern.as_deref()).map_err(io::Error::other)?;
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
            // A bare number does not count as written, since an honest answer can hold it.
            let all = self.pattern.find_iter(line).map(|found| found.as_bytes());
            let worded = all.filter(|text| text.iter().any(u8::is_ascii_alphabetic));
            self.seen.extend(worded.map(blake3::hash));
            self.last = Some(FoundLine { text: found[0].to_vec(), number });
        } else if !line.is_empty() {
            words.extend_from_slice(&self.line);
            words.push(b'\n');
        }
        self.line.clear();
    }

    /// Whether this stream has a match of the pattern with this text too.
    pub(super) fn has_written(&self, text: &[u8]) -> bool {
        self.seen.contains(&blake3::hash(text))
    }

    /// Each match of the pattern in a whole text, from the end backwards.
    pub(super) fn matches_in<'t>(&'t self, text: &'t [u8]) -> impl Iterator<Item = Captures<'t>> {
        let lines = text.rsplit(|byte| b"\r\n".contains(byte));
        let lines = lines.map(|line| line[..line.len().min(LONGEST_LINE)].trim_ascii());
        lines.flat_map(|line| Vec::from_iter(self.pattern.captures_iter(line)).into_iter().rev())
    }
}

/// What a judge has written, and the score lines that the judged program has written.
pub(crate) struct JudgeOutput<'a> {
    form: &'a ScoreLine,
    stdout: ScoreLines,
    stderr: ScoreLines,
    /// Known once the match has ended.
    program: Option<ScoreLines>,
    /// An interactive tester's stdout is the program's output, so it is not searched for the score.
    pub is_stdout_output: bool,
}

impl<'a> JudgeOutput<'a> {
    pub(crate) fn new(form: &'a ScoreLine, is_stdout_output: bool) -> io::Result<Self> {
        let (stdout, stderr) = (ScoreLines::new(form)?, ScoreLines::new(form)?);
        Ok(Self { form, stdout, stderr, program: None, is_stdout_output })
    }

    /// Takes in more of what the judge writes.
    pub(crate) fn hear(&mut self, stdout: &[u8], stderr: &[u8]) {
        trace_lines(None, "the judge wrote", stdout);
        trace_lines(None, "the judge's stderr", stderr);
        self.stdout.push(stdout);
        self.stderr.push(stderr);
    }

    /// Takes in the judged program's lines, and the last line of each stream, which may lack its newline.
    pub(crate) fn end(&mut self, program: Option<ScoreLines>) {
        self.program = program;
        let streams = [&mut self.stdout, &mut self.stderr];
        streams.into_iter().chain(&mut self.program).for_each(|stream| stream.push(b"\n"));
    }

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

    /// The ruling of the judge's score line, if it wrote one. A line that the program wrote too may be an
    /// echo, so it is never believed.
    pub(crate) fn ruling(&self) -> Option<Ruled> {
        let lines = || self.streams().filter_map(|stream| stream.last.as_ref());
        let Some(line) =
            lines().find(|line| !self.program.iter().any(|own| own.has_written(&line.text)))
        else {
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
        if self.form.accepts(score) {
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

    /// Ends a message with the judge's last line, and then shows its last few lines below.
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

    pub(crate) fn has_pattern(&self) -> bool {
        self.form.pattern.is_some()
    }

    pub(crate) fn score_line(&self) -> String {
        let stream = if self.is_stdout_output { " on its stderr" } else { "" };
        match &self.form.pattern {
            Some(pattern) => format!("line that matches {}{stream}", quote(pattern)),
            None => format!("line `Score = N`{stream}"),
        }
    }
}

/// Runs a scorer on a whole output, to its end.
pub(crate) fn check(
    form: &ScoreLine,
    call: Call<'_>,
    launcher: &mut Launcher,
    output: &[u8],
) -> io::Result<Checked> {
    let files = Vec::from_iter([INPUT, OUTPUT].into_iter().filter(|file| !call.places(file)));
    let launch = call.set_up(launcher, &files, Role::Checker(output))?;
    let listing = Listing::of(launcher)?;
    let mut written = JudgeOutput::new(form, false)?;
    let mut program = ScoreLines::new(form)?;
    program.push(output);
    let mut judge = Process::start(launcher, &launch, &call.judge.limits, b"")?;
    let breach = judge.run_to_end(|stdout, stderr| {
        written.hear(stdout, stderr);
        Ok(())
    })?;
    let exit = judge.finish()?.exit;
    written.end(Some(program));
    let ruled = match breach {
        Some(breach) => Err(call.describe(&breach) + &written.quoted()),
        None => written.ruling().unwrap_or_else(|| Err(written.lacks(&written.score_line(), exit))),
    };
    Ok(Checked {
        outcome: or_broken(ruled),
        ruling: Some(Ruling::of_exit(exit)),
        files: listing.files_left(judge.launcher())?,
    })
}

/// A hint for a judge of another convention that has printed a score line.
pub(super) fn suggestion(pattern: Option<&str>, printed: &str) -> io::Result<&'static str> {
    let mut lines =
        ScoreLines::new(&ScoreLine { pattern: pattern.map(str::to_owned), allow_zero: false })?;
    lines.push(format!("{printed}\n").as_bytes());
    Ok(match lines.last.is_some() {
        true => "\nhint: the judge printed a score line; to read it, use --convention score",
        false => "",
    })
}
