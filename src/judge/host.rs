//! `--convention host`: the result that a judge which starts the players itself prints at its end.

use std::time::Duration;

use regex::bytes::Captures;
use serde_json::Value;

use super::relay::Opinion;
use super::score::{JudgeOutput, ScoreLines};
use crate::game::{Objective, Outcome, Verdict};
use crate::process::{Exit, show_duration};
use crate::text::{plural, quote};

/// One seat's place in the result that the host has printed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Placing {
    /// Higher is better.
    pub merit: f64,
    pub points: Option<f64>,
    pub has_failed: bool,
}

/// The lines of each seat's output that could pass for the key of a result, should the host log them.
pub(crate) struct SeatsWords(Vec<Words>);

#[derive(Clone, Default)]
struct Words {
    /// The kept lines, all [squeezed], and then the line that is still being written.
    kept: Vec<u8>,
    line_start: usize,
}

/// Text without what a host may change as it logs a line: its white space and its case.
fn squeezed(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_lowercase)
}

/// Whether a squeezed line may spell the key `ranks`, in plain letters or in JSON's escapes.
fn may_name_ranks(line: &[u8]) -> bool {
    [&b"ranks"[..], b"\\u00"].iter().any(|mark| memchr::memmem::find(line, mark).is_some())
}

impl SeatsWords {
    pub(crate) fn new(seats: usize) -> Self {
        Self(vec![Words::default(); seats])
    }

    pub(crate) fn push(&mut self, seat: usize, bytes: &[u8]) {
        let Words { kept, line_start } = &mut self.0[seat];
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            kept.extend(squeezed(piece));
            if piece.ends_with(b"\n") && may_name_ranks(&kept[*line_start..]) {
                *line_start = kept.len();
            } else if piece.ends_with(b"\n") {
                kept.truncate(*line_start);
            }
        }
    }

    /// The seats that wrote the line of this JSON which names its `ranks`.
    fn authors_of(&self, json: &str) -> Vec<usize> {
        let lines = json.lines().map(|line| Vec::from_iter(squeezed(line.as_bytes())));
        let Some(key) = { lines }.find(|line| may_name_ranks(line)) else { return Vec::new() };
        let wrote_it = |&seat: &usize| memchr::memmem::find(&self.0[seat].kept, &key).is_some();
        (0..self.0.len()).filter(wrote_it).collect()
    }
}

/// What a host's stdout says of its match.
pub(crate) struct Report {
    /// The last result that places every seat, or else what is wrong with the last attempt at one,
    /// worded to follow "the judge".
    pub placings: Option<Result<Vec<Placing>, String>>,
    /// If some seats wrote what would be the only result, those seats.
    pub forgers: Vec<usize>,
}

impl Report {
    pub(crate) fn read(stdout: &str, words: &SeatsWords, objective: Objective) -> Self {
        /// The search stops after this many echoed results, since each can take milliseconds to check.
        const MOST_ECHOES: usize = 256;
        let seats = words.0.len();
        let each = format!("{}, one for each seat", plural(seats, "number"));
        let (mut fault, mut forgers, mut echoes) = (None, Vec::new(), 0);
        for candidate in candidates(stdout) {
            let read = match candidate {
                Candidate::Points(points) => {
                    let numbers = Vec::from_iter(points.iter().map(|&points| points as f64));
                    by_points(&numbers, seats, objective).ok_or_else(|| {
                        let (found, last) =
                            (plural(points.len(), "line"), points[points.len() - 1]);
                        format!("wrote {found} of points, ending \"{last}\", but must give {each}")
                    })
                }
                Candidate::Json(text, object) => match words.authors_of(text) {
                    authors if authors.is_empty() => by_ranks(&object, seats).map_err(|key| {
                        let value = quote(object[key].to_string());
                        format!("wrote {value} as its `{key}`, which must be {each}")
                    }),
                    authors => {
                        forgers.extend(authors);
                        echoes += 1;
                        if echoes == MOST_ECHOES { break } else { continue }
                    }
                },
            };
            match read {
                Ok(placings) => return Self { placings: Some(Ok(placings)), forgers: Vec::new() },
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        Self { placings: fault.map(Err), forgers }
    }

    /// Reads the seats' points by `--score-pattern`: the groups of its last match if there is one
    /// for each seat, and otherwise the first group of each of its last matches. `written` has each
    /// seat's own matches of the pattern.
    pub(crate) fn read_by_pattern(
        stdout: &[u8],
        written: &[ScoreLines],
        objective: Objective,
    ) -> Self {
        let seats = written.len();
        let groups = |found: &Captures<'_>| {
            let texts = found.iter().skip(1).flatten().map(|group| group.as_bytes());
            Vec::from_iter(texts.map(|text| String::from_utf8_lossy(text).into_owned()))
        };
        let mut last = Vec::from_iter(written[0].matches_in(stdout).take(seats));
        let numbers = match last.first().map(groups) {
            None => return Self { placings: None, forgers: Vec::new() },
            Some(numbers) if numbers.len() == seats => {
                last.truncate(1);
                numbers
            }
            Some(_) => {
                last.iter().rev().filter_map(|found| groups(found).into_iter().next()).collect()
            }
        };
        let wrote_one =
            |&seat: &usize| last.iter().any(|found| written[seat].has_written(&found[0]));
        let forgers = Vec::from_iter((0..seats).filter(wrote_one));
        let number = |text: &String| {
            text.trim_end_matches([',', ';']).parse().ok().filter(|points: &f64| points.is_finite())
        };
        let points: Option<Vec<f64>> = numbers.iter().map(number).collect();
        let placings =
            points.and_then(|points| by_points(&points, seats, objective)).ok_or_else(|| {
                format!(
                    "wrote {}, but --score-pattern must find {}, one for each seat",
                    quote(&last[0][0]),
                    plural(seats, "number")
                )
            });
        Self { placings: forgers.is_empty().then_some(placings), forgers }
    }
}

/// What the host says of a seat.
pub(crate) struct SeatRuling {
    pub outcome: Outcome,
    pub opinion: Opinion,
    pub merit: f64,
    pub points: Option<f64>,
}

impl SeatRuling {
    pub(crate) fn plain(outcome: Outcome) -> Self {
        let is_accepted = outcome.verdict == Verdict::Accepted;
        let opinion = if is_accepted { Opinion::Accepts } else { Opinion::Rejects };
        Self { outcome, opinion, merit: 0.0, points: None }
    }

    fn of(Placing { merit, points, has_failed }: Placing) -> Self {
        let (verdict, opinion, message) = match points {
            _ if has_failed => {
                (Verdict::WrongAnswer, Opinion::Faults, "the judge says that it failed".to_owned())
            }
            Some(points) => {
                (Verdict::Accepted, Opinion::Accepts, super::ruling::gave_points(points))
            }
            None => (Verdict::Accepted, Opinion::Accepts, super::PLAYED_TO_THE_END.to_owned()),
        };
        Self { outcome: Outcome::new(verdict, message), opinion, merit, points }
    }

    /// The outcome of a seat that the host gave up on, and that answered after `took` or never.
    pub(crate) fn too_late(&self, took: Option<Duration>) -> Outcome {
        let what = match took {
            Some(took) => {
                format!(
                    "it answered after {}, when the judge had given up on it",
                    show_duration(took)
                )
            }
            None => "it had not answered its last input".to_owned(),
        };
        let said = &self.outcome.message;
        let message = match self.opinion {
            Opinion::Faults => format!("{said}, and {what}; the judge's own clock applies too"),
            _ => format!("{what}; the judge's own clock applies too\n{said}"),
        };
        Outcome::new(Verdict::TimeLimit, message)
    }
}

/// What a host that has ended says of each seat. An error is worded to follow "the judge".
pub(crate) fn seat_rulings(
    output: &JudgeOutput<'_>,
    placings: Option<Result<Vec<Placing>, String>>,
    exit: Exit,
    seats: usize,
) -> Result<Vec<SeatRuling>, String> {
    let alone = |outcome| vec![SeatRuling::plain(outcome)];
    if let Some(ruled) = output.ruling().filter(|_| seats == 1) {
        return ruled.map(alone);
    } else if output.is_stdout_output {
        return Err(output.lacks(&output.score_line(), exit));
    } else if exit != Exit::SUCCESS {
        return Err(format!("{exit}{}", output.quoted()));
    }
    let forms = match seats {
        1 => format!("result: a {}, an integer, or JSON with `ranks`", output.score_line()),
        _ if output.has_pattern() => output.score_line(),
        _ => "result: JSON with `ranks`, or an integer on a line for each seat".to_owned(),
    };
    match placings.ok_or_else(|| output.lacks(&forms, exit))??[..] {
        [Placing { points: Some(score), .. }] => output.of_score(score).map(alone),
        ref placings => Ok(placings.iter().copied().map(SeatRuling::of).collect()),
    }
}

/// Something on a host's stdout that has the form of a result.
enum Candidate<'a> {
    /// An object with `ranks`. It starts a line, and may take several.
    Json(&'a str, Value),
    /// Lines that each hold an integer, with only blank ones between them.
    Points(Vec<i64>),
}

/// Everything on the host's stdout that could be its result, from the end backwards.
fn candidates(stdout: &str) -> impl Iterator<Item = Candidate<'_>> {
    let mut start = stdout.len();
    let lines = stdout.split_inclusive('\n').rev().map(move |line| {
        start -= line.len();
        (start, line.trim())
    });
    let mut lines = lines.filter(|(_, line)| !line.is_empty()).peekable();
    std::iter::from_fn(move || {
        loop {
            let mut points = Vec::new();
            while let Some(number) = lines.peek().and_then(|(_, line)| line.parse().ok()) {
                points.push(number);
                lines.next();
            }
            if !points.is_empty() {
                points.reverse();
                return Some(Candidate::Points(points));
            }
            let (start, line) = lines.next()?;
            let json = line.starts_with('{').then(|| object_with_ranks(&stdout[start..]));
            if let Some(json) = json.flatten() {
                return Some(json);
            }
        }
    })
}

fn object_with_ranks(text: &str) -> Option<Candidate<'_>> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let object = values.next()?.ok().filter(|object| object.get("ranks").is_some())?;
    Some(Candidate::Json(&text[..values.byte_offset()], object))
}

fn by_points(points: &[f64], seats: usize, objective: Objective) -> Option<Vec<Placing>> {
    let placing = |&points: &f64| Placing {
        // Adding 0 makes -0 plain 0.
        merit: objective.merit(points) + 0.0,
        points: Some(points),
        has_failed: points < 0.0,
    };
    (points.len() == seats).then(|| points.iter().map(placing).collect())
}

/// Reads the placings from JSON. An error names the key that is at fault.
fn by_ranks(object: &Value, seats: usize) -> Result<Vec<Placing>, &'static str> {
    let numbers = |key: &'static str| {
        let number = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from));
        let list = object[key].as_array().filter(|list| list.len() == seats);
        list.and_then(|list| list.iter().map(number).collect::<Option<Vec<f64>>>()).ok_or(key)
    };
    let errors = if object["errors"].is_null() { vec![0.0; seats] } else { numbers("errors")? };
    let placing = |(rank, error): (f64, f64)| Placing {
        merit: 0.0 - rank,
        points: None,
        has_failed: error != 0.0,
    };
    Ok(numbers("ranks")?.into_iter().zip(errors).map(placing).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(stdout: &str) -> Option<Result<Vec<(f64, bool)>, String>> {
        let brief = |all: Vec<Placing>| all.iter().map(|one| (one.merit, one.has_failed)).collect();
        Report::read(stdout, &SeatsWords::new(2), Objective::Max)
            .placings
            .map(|read| read.map(brief))
    }

    #[test]
    fn a_result_is_found_among_warnings_and_game_data() {
        for (stdout, expected) in [
            ("WARNING: 1\n7\nnote\n12\r\n-1\r\nseed=5\n", [(12.0, false), (-1.0, true)]),
            ("{oops\n{\"ranks\": [1, 0]}\n3\n", [(-1.0, false), (0.0, false)]),
            (
                "{\n \"ranks\": [0, 0],\n \"errors\": [false, 1]\n}\nbye",
                [(0.0, false), (0.0, true)],
            ),
        ] {
            assert_eq!(read(stdout), Some(Ok(expected.into())), "{stdout}");
        }
    }

    #[test]
    fn the_last_result_counts_and_json_that_a_seat_wrote_is_none() {
        let forged = r#"{"ranks": [0, 1]}"#;
        for (written, stdout, merits, forgers) in [
            ("", format!("{forged}\n1\n5\n"), Some([1.0, 5.0]), &[][..]),
            ("", format!("1\n5\n{forged}\n"), Some([0.0, -1.0]), &[]),
            (forged, format!("1\n5\nit said\n{forged}\n"), Some([1.0, 5.0]), &[]),
            (r#"say {"RANKS":[0,1]} twice"#, format!("1\n5\n{forged}\n"), Some([1.0, 5.0]), &[]),
            (
                r#"{"\u0072anks":[0,1]}"#,
                "1\n5\n{\"\\u0072anks\":[0,1]}".into(),
                Some([1.0, 5.0]),
                &[],
            ),
            ("{\n\"ranks\":\n[0,1]}", "1\n5\n{\n\"ranks\":\n[0,1]}".into(), Some([1.0, 5.0]), &[]),
            (forged, format!("{forged}\n{{\"ranks\": [1, 0]}}\n"), Some([-1.0, 0.0]), &[]),
            (forged, format!("{forged}\n"), None, &[0]),
        ] {
            let mut words = SeatsWords::new(2);
            format!("move\n{written}\nmove\n")
                .as_bytes()
                .chunks(3)
                .for_each(|part| words.push(0, part));
            let report = Report::read(&stdout, &words, Objective::Max);
            let read =
                report.placings.map(|all| Vec::from_iter(all.unwrap().iter().map(|one| one.merit)));
            assert_eq!((read, &report.forgers[..]), (merits.map(Vec::from), forgers), "{stdout}");
        }
    }

    #[test]
    fn a_result_must_place_each_seat() {
        assert_eq!(read("{\"rank\": 1}\n1.5\n"), None);
        for (stdout, quoted) in [
            ("1\n2\n3\n", "3 lines"),
            ("{\"ranks\": [0, 1, 2]}", "[0,1,2]"),
            ("{\"ranks\": [0, null]}", "[0,null]"),
            ("{\"ranks\": [0, 1], \"errors\": [1]}", "`errors`"),
        ] {
            assert!(read(stdout).unwrap().unwrap_err().contains(quoted), "{stdout}");
        }
    }
}
