//! `--convention seats`: a judge program's lines, as the state of a match. It has no I/O.
//!
//! On this wire, seats count from 0.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;

use super::LoadedCase;
use super::ruling::{INPUT, PLAYED_TO_THE_END, gave_points};
use crate::game::external::{LABEL_DETAIL, RESULT_DETAIL};
use crate::game::{Opening, Outcome, SeatedState, Verdict};
use crate::text::{plural, quote, visible};

const MOST_LINES_ASKED: u64 = 1_000_000;
/// The most that a judge may pile up for one seat or one picture before it asks for a line.
pub(crate) const MOST_PENDING: usize = 64 << 20;
/// The most lines that `until` passes on from one seat: in a move, and in the whole match. The
/// judge pays for each with its own time.
const MOST_LINES_OF_MOVE: u64 = 20_000;
const MOST_LINES_OF_MATCH: u64 = 1_000_000;
const LONGEST_ERRORS: usize = 2000;
/// The most characters of a label, or of the words for how the game ended.
const LONGEST_NAME: usize = 80;

/// The files whose paths are the judge's first arguments.
pub(crate) fn files(case: &LoadedCase) -> &'static [&'static str] {
    if case.text.is_empty() && case.seed.is_some() { &[] } else { &[INPUT] }
}

#[derive(Clone, Copy)]
enum Command {
    Input,
    Output,
    Frame,
    Error,
    Seat,
    Fail,
    Label,
    Result,
    End,
    Scores,
    /// One that only the referee may send.
    OfReferee,
}

/// A line's command and the rest of the line. Any other line, such as `#####`, is plain text.
fn command(line: &[u8]) -> Option<(Command, &[u8])> {
    let rest = line.strip_prefix(b"###")?;
    let word = rest.split(u8::is_ascii_whitespace).next()?;
    let command = match word {
        b"Input" => Command::Input,
        b"Output" => Command::Output,
        b"Frame" => Command::Frame,
        b"Error" => Command::Error,
        b"Seat" => Command::Seat,
        b"Fail" => Command::Fail,
        b"Label" => Command::Label,
        b"Result" => Command::Result,
        b"End" => Command::End,
        b"Scores" => Command::Scores,
        b"Seed" | b"Start" | b"Failed" => Command::OfReferee,
        _ => return None,
    };
    Some((command, rest[word.len()..].trim_ascii()))
}

/// The length of the first whole line of a judge's output. Lines that cannot be commands count as
/// one if they are `taken_together`, which spares the referee a step for each line of an input.
pub(crate) fn next_piece(output: &[u8], taken_together: bool) -> Option<usize> {
    let mut ends = memchr::memchr_iter(b'\n', output).map(|at| at + 1);
    let is_plain = |start: usize| output.get(start).is_some_and(|&byte| byte != b'#');
    let mut length = ends.next()?;
    while taken_together
        && is_plain(0)
        && is_plain(length)
        && let Some(end) = ends.next()
    {
        length = end;
    }
    Some(length)
}

/// The start of a judge's text, safe to show.
fn shown(text: &str, characters: usize) -> String {
    visible(String::from_iter(text.trim().chars().take(characters)))
}

/// A command that the wire cannot carry out by itself.
pub(crate) enum Request {
    /// The judge is to be told this seat's [`SeatFacts`].
    Facts(usize),
    Fail(usize, Outcome),
}

/// The answer to `###Seat`. A time is `None` where it has no limit.
#[derive(Serialize)]
pub(crate) struct SeatFacts<'a> {
    pub name: &'a str,
    pub time_ms: Option<u128>,
    pub increment_ms: u128,
    pub move_time_ms: Option<u128>,
    pub params: &'a BTreeMap<String, String>,
}

/// What the judge has asked a seat for.
enum Wanted {
    Lines(u64),
    /// Lines up to one whose first word is this, or up to a blank one if this is empty.
    Until(Vec<u8>),
}

/// Where the judge's plain lines go.
enum Target {
    Nowhere,
    Seat(usize),
    Picture(Vec<u8>),
}

/// How the judge ranked the seats.
struct Ranking {
    /// Higher is better.
    merits: Vec<f64>,
    points: Option<Vec<f64>>,
}

pub(crate) struct SeatsWire {
    /// What the judge is to be sent, for the caller to take.
    pub to_judge: Vec<u8>,
    /// What the judge's last line asks of the referee, for the caller to take.
    pub request: Option<Request>,
    lower_wins: bool,
    target: Target,
    asked: Option<(usize, Wanted)>,
    pictures: VecDeque<String>,
    /// The judge's words about each seat.
    errors: Vec<String>,
    labels: Vec<String>,
    /// How the game ended, in the judge's words.
    result: String,
    ranking: Option<Ranking>,
    last_heard: Option<usize>,
    /// The lines that `until` has passed on: in this move, and from each seat in all.
    lines_of_move: u64,
    lines_of_match: Vec<u64>,
}

impl SeatsWire {
    /// Starts the wire with `###Start`, after `###Seed` if there is a `seed`.
    pub(crate) fn new(seats: usize, seed: Option<u32>, lower_wins: bool) -> Self {
        let seed = seed.map(|seed| format!("###Seed {seed}\n")).unwrap_or_default();
        Self {
            to_judge: format!("{seed}###Start {seats}\n").into(),
            // The score of a seat that plays alone is its points, whichever way they are better.
            lower_wins: lower_wins && seats > 1,
            labels: vec![String::new(); seats],
            request: None,
            result: String::new(),
            target: Target::Nowhere,
            asked: None,
            pictures: VecDeque::new(),
            errors: vec![String::new(); seats],
            ranking: None,
            last_heard: None,
            lines_of_move: 0,
            lines_of_match: vec![0; seats],
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.ranking.is_some()
    }

    /// The seat whose line the judge was given last.
    pub(crate) fn last_heard(&self) -> Option<usize> {
        self.last_heard
    }

    /// The judge's own points for a seat, if it gave any.
    pub(crate) fn points(&self, seat: usize) -> Option<f64> {
        Some(self.ranking.as_ref()?.points.as_ref()?[seat])
    }

    /// Adds what the judge has said of a seat, and of the game's end, to that seat's outcome.
    pub(crate) fn annotate(&self, seat: usize, outcome: &mut Outcome) {
        let first_line = outcome.message.find('\n').unwrap_or(outcome.message.len());
        outcome.message.insert_str(first_line, &self.errors[seat]);
        for (name, text) in [(LABEL_DETAIL, &self.labels[seat]), (RESULT_DETAIL, &self.result)] {
            if !text.is_empty() {
                outcome.details.insert(name.to_owned(), text.as_str().into());
            }
        }
    }

    pub(crate) fn tell(&mut self, facts: &SeatFacts<'_>) {
        self.to_judge.extend(format!("{}\n", serde_json::json!(facts)).bytes());
    }

    /// Takes the judge's [`next_piece`], without its last `\n`. An error is worded to follow "the judge".
    pub(crate) fn hear(&mut self, line: &[u8], send: &mut [Vec<u8>]) -> Result<(), String> {
        let Some((command, rest)) = command(line) else {
            self.pass_on(line, send);
            return Ok(());
        };
        if !matches!(command, Command::Error)
            && let Target::Picture(text) = std::mem::replace(&mut self.target, Target::Nowhere)
        {
            self.pictures.push_back(String::from_utf8_lossy(&text).into());
        }
        let digit = |byte: u8| usize::from(byte.wrapping_sub(b'0'));
        let is_seat = |byte: u8| digit(byte) < self.errors.len().min(10);
        // Nearly all commands have one of the first two forms, which are quicker to read as bytes.
        match (command, rest) {
            (Command::Input, &[seat]) if is_seat(seat) => self.target = Target::Seat(digit(seat)),
            (Command::Output, &[seat, b' ', b'1']) if is_seat(seat) => {
                (self.asked, self.lines_of_move) = (Some((digit(seat), Wanted::Lines(1))), 0);
            }
            _ => self
                .obey(command, &String::from_utf8_lossy(rest))
                .map_err(|fault| format!("wrote {}, but {fault}", quote(line)))?,
        }
        Ok(())
    }

    /// Takes a line of the judge's stderr, where only `###Error` means anything.
    pub(crate) fn overhear(&mut self, line: &[u8]) {
        if let Some((Command::Error, rest)) = command(line) {
            let _only_a_log = self.note_error(&String::from_utf8_lossy(rest));
        }
    }

    fn pass_on(&mut self, line: &[u8], send: &mut [Vec<u8>]) {
        let text = match &mut self.target {
            Target::Nowhere => return,
            Target::Seat(seat) => &mut send[*seat],
            Target::Picture(text) => text,
        };
        text.extend_from_slice(line);
        text.push(b'\n');
    }

    fn note_error(&mut self, rest: &str) -> Result<(), String> {
        let (seat, text) = self.seat_and_text(rest)?;
        let room = LONGEST_ERRORS.saturating_sub(self.errors[seat].len());
        if room > 0 && !text.is_empty() {
            self.errors[seat] += &format!("; the judge says: {}", shown(text, room));
        }
        Ok(())
    }

    #[inline(never)]
    fn obey(&mut self, command: Command, rest: &str) -> Result<(), String> {
        let mut words = rest.split_whitespace();
        match command {
            Command::Input => self.target = Target::Seat(self.seat(rest)?),
            Command::Frame => self.target = Target::Picture(Vec::new()),
            Command::Output => {
                let seat = self.seat(words.next().unwrap_or_default())?;
                let count = |text: &str| text.parse().ok().filter(|n| *n <= MOST_LINES_ASKED);
                let wanted = match (words.next(), words.next(), words.next()) {
                    (Some("until"), word, None) => {
                        Some(Wanted::Until(word.unwrap_or_default().into()))
                    }
                    (Some(text), None, _) => count(text).map(Wanted::Lines),
                    _ => None,
                };
                let fault = || {
                    format!(
                        "after the seat comes `until`, or a number of lines up to {MOST_LINES_ASKED}"
                    )
                };
                (self.asked, self.lines_of_move) = (Some((seat, wanted.ok_or_else(fault)?)), 0);
                self.asked.take_if(|(_, wanted)| matches!(wanted, Wanted::Lines(0)));
            }
            Command::Error => self.note_error(rest)?,
            Command::Seat => self.request = Some(Request::Facts(self.seat(rest)?)),
            Command::Fail => {
                let (seat, message) = match self.seat_and_text(rest)? {
                    (seat, "") => (seat, "the judge says that it failed".to_owned()),
                    (seat, text) => (seat, shown(text, LONGEST_ERRORS)),
                };
                let ruling = Outcome::new(Verdict::WrongAnswer, message);
                self.request = Some(Request::Fail(seat, ruling));
            }
            Command::Label => {
                let (seat, text) = self.seat_and_text(rest)?;
                self.labels[seat] = shown(text, LONGEST_NAME);
            }
            Command::Result => self.result = shown(rest, LONGEST_NAME),
            Command::End => self.ranking = Some(self.ranking_by_order(rest)?),
            Command::Scores => self.ranking = Some(self.ranking_by_points(rest)?),
            Command::OfReferee => return Err("only the referee sends that".to_owned()),
        }
        Ok(())
    }

    /// Counts a line that the seat, and not the judge, has chosen to add to a move.
    fn count_line(&mut self, seat: usize) -> Result<(), Outcome> {
        self.lines_of_move += 1;
        self.lines_of_match[seat] += 1;
        let excess = match self.lines_of_move > MOST_LINES_OF_MOVE {
            true => format!("{MOST_LINES_OF_MOVE} lines in one move"),
            false if self.lines_of_match[seat] > MOST_LINES_OF_MATCH => {
                format!("{MOST_LINES_OF_MATCH} lines in the match")
            }
            false => return Ok(()),
        };
        Err(Outcome::new(Verdict::OutputLimit, format!("the program wrote over {excess}")))
    }

    fn seat(&self, text: &str) -> Result<usize, String> {
        let last = self.errors.len() - 1;
        let seat = text.parse().ok().filter(|seat| *seat <= last);
        seat.ok_or_else(|| format!("the seats are 0 to {last}"))
    }

    fn seat_and_text<'t>(&self, rest: &'t str) -> Result<(usize, &'t str), String> {
        let (seat, text) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        Ok((self.seat(seat)?, text))
    }

    fn ranking_by_order(&self, groups: &str) -> Result<Ranking, String> {
        let mut merits = vec![None; self.errors.len()];
        for (place, group) in groups.split_whitespace().enumerate() {
            for digit in group.chars() {
                let seat = self.seat(&digit.to_string())?;
                if merits[seat].replace(0.0 - place as f64).is_some() {
                    return Err(format!("it names seat {seat} twice"));
                }
            }
        }
        match merits.iter().position(Option::is_none) {
            Some(seat) => Err(format!("it leaves out seat {seat}")),
            None => Ok(Ranking { merits: merits.into_iter().flatten().collect(), points: None }),
        }
    }

    fn ranking_by_points(&self, numbers: &str) -> Result<Ranking, String> {
        let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
        let points: Option<Vec<f64>> = numbers.split_whitespace().map(number).collect();
        let points =
            points.filter(|points| points.len() == self.errors.len()).ok_or_else(|| {
                format!("it must give {}, one for each seat", plural(self.errors.len(), "number"))
            })?;
        // A failure scores 0, and must never be better than a score that was played for.
        if matches!(points[..], [only] if only < 0.0) {
            return Err("the score of a seat that plays alone is a number from 0 up".to_owned());
        }
        let merit = |points: &f64| if self.lower_wins { 0.0 - points } else { *points };
        Ok(Ranking { merits: points.iter().map(merit).collect(), points: Some(points) })
    }
}

impl SeatedState for SeatsWire {
    fn open(&mut self) -> Vec<Opening> {
        Vec::new()
    }

    /// The turn is also `None` while the judge has yet to say what comes next.
    fn turn(&self) -> Option<usize> {
        Some(self.asked.as_ref()?.0)
    }

    fn receive(&mut self, seat: usize, line: &[u8], _: &mut [Vec<u8>]) -> Result<(), Outcome> {
        // Many judges end a line at a carriage return too, and trim what they read.
        if line.split(|&byte| byte == b'\r').any(|part| command(part.trim_ascii()).is_some()) {
            let message =
                format!("the program wrote {}, which is a command of the judge's", quote(line));
            return Err(Outcome::new(Verdict::BadOutput, message));
        }
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        if line.contains(&b'\r') {
            let message = format!(
                "the program wrote {}, which the judge might read as two lines",
                quote(line)
            );
            return Err(Outcome::new(Verdict::BadOutput, message));
        }
        if matches!(self.asked, Some((_, Wanted::Until(_)))) {
            self.count_line(seat)?;
        }
        self.last_heard = Some(seat);
        self.to_judge.extend_from_slice(line);
        self.to_judge.push(b'\n');
        self.asked.take_if(|(_, wanted)| match wanted {
            Wanted::Lines(left) => {
                *left -= 1;
                *left == 0
            }
            Wanted::Until(word) => {
                line.trim_ascii().split(u8::is_ascii_whitespace).next() == Some(word)
            }
        });
        Ok(())
    }

    fn fail(&mut self, _: usize, verdict: Verdict, _: &mut [Vec<u8>]) {
        let owed = match self.asked.take() {
            Some((_, Wanted::Lines(left))) => left as usize,
            _ => 1,
        };
        self.to_judge.extend(format!("###Failed {verdict}\n").repeat(owed).bytes());
    }

    fn outcome(&self, seat: usize) -> Outcome {
        let Some(ranking) = &self.ranking else {
            return Outcome::new(Verdict::RefereeError, "the judge gave no result");
        };
        let message = self.points(seat).map_or(PLAYED_TO_THE_END.to_owned(), gave_points);
        let outcome = Outcome::new(Verdict::Accepted, message);
        match ranking {
            Ranking { merits, points: None } if merits.len() == 1 => outcome,
            _ => outcome.score(ranking.merits[seat]),
        }
    }

    fn next_picture(&mut self) -> Option<String> {
        self.pictures.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(lines: &str) -> Result<(SeatsWire, Vec<Vec<u8>>), String> {
        let (mut wire, mut send) = (SeatsWire::new(3, None, false), vec![Vec::new(); 3]);
        wire.to_judge.clear();
        lines.lines().try_for_each(|line| wire.hear(line.as_bytes(), &mut send))?;
        Ok((wire, send))
    }

    #[test]
    fn plain_lines_go_to_the_seat_or_the_picture_that_was_named() {
        let lines = "warning\n###Frame\n#.#\n###Input 1\n#####\n###Inputs\n###Output 1 2";
        let (mut wire, send) = after(lines).unwrap();
        assert_eq!(send, [&b""[..], b"#####\n###Inputs\n", b""]);
        assert_eq!((wire.next_picture().unwrap().as_str(), wire.turn()), ("#.#\n", Some(1)));
    }

    #[test]
    fn a_command_means_the_same_with_any_spaces() {
        for space in [" ", "  ", "\t", "\u{a0}", "\u{3000}"] {
            let (mut wire, mut send) =
                after(&format!("###Input 2\na\n###Output 1{space}1")).unwrap();
            assert_eq!((wire.turn(), &send[2][..]), (Some(1), &b"a\n"[..]), "{space:?}");
            wire.receive(1, b"b", &mut send).unwrap();
            assert_eq!(wire.turn(), None, "{space:?}");
            let refusal = after(&format!("###Output 3{space}1")).err().unwrap();
            assert!(refusal.ends_with("the seats are 0 to 2"), "{refusal}");
        }
    }

    #[test]
    fn only_whole_lines_that_cannot_be_commands_are_taken_together() {
        for (output, piece) in [
            ("a\n\nb\n###Output 0 1\nc\n", "a\n\nb\n"),
            ("a\nb", "a\n"),
            ("a\n", "a\n"),
            ("###Input 0\na\n", "###Input 0\n"),
        ] {
            assert_eq!(next_piece(output.as_bytes(), true), Some(piece.len()), "{output}");
        }
        assert_eq!((next_piece(b"a\nb\n", false), next_piece(b"a", true)), (Some(2), None));
    }

    #[test]
    fn a_seat_is_asked_until_its_last_line_and_a_failed_one_owes_the_rest() {
        for (asked, lines, told) in [
            ("3", &["a"][..], "a\n###Failed quit\n###Failed quit\n"),
            ("until best", &["info best"], "info best\n###Failed quit\n"),
            ("until best", &["a", " best e2e4\r"], "a\n best e2e4\n"),
            ("until", &["a", ""], "a\n\n"),
        ] {
            let (mut wire, _) = after(&format!("###Output 0 {asked}")).unwrap();
            lines.iter().for_each(|line| wire.receive(0, line.as_bytes(), &mut []).unwrap());
            if wire.turn().is_some() {
                wire.fail(0, Verdict::Quit, &mut []);
            }
            assert_eq!(String::from_utf8_lossy(&wire.to_judge), told);
        }
    }

    #[test]
    fn a_seat_cannot_speak_for_the_judge_or_for_a_rival() {
        for line in ["###End 0 1 2", " ###Failed quit", "up\r###Scores 9 0 0", "up\rdown"] {
            let (mut wire, _) = after("###Output 0 1").unwrap();
            let refusal = wire.receive(0, line.as_bytes(), &mut []).unwrap_err();
            assert_eq!((refusal.verdict, wire.to_judge.len()), (Verdict::BadOutput, 0));
        }
    }

    #[test]
    fn a_result_must_place_each_seat_once() {
        let merits = |line| after(line).map(|(wire, _)| wire.ranking.unwrap().merits);
        assert_eq!(merits("###End 2 01"), Ok(vec![-1.0, -1.0, 0.0]));
        assert_eq!(merits("###Scores 1 2.5 -3"), Ok(vec![1.0, 2.5, -3.0]));
        for line in
            ["###End 0 1", "###End 0 1 1 2", "###End 0 1 3", "###Scores 1 2", "###Scores 1 2 nan"]
        {
            assert!(merits(line).unwrap_err().contains(line));
        }
    }
}
