//! A CSV of the class, as Moodle or Canvas wrote it or as a spreadsheet saved it again.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::read_number;
use crate::text::{Encoding, InputError, quote, read_file};

pub(super) const MOODLE_ID: &str = "identifier";
/// The headings of the columns that say who a row is, as [`heading`] gives them, the best first.
const IDS: [&str; 5] = [MOODLE_ID, "id", "studentid", "userid", "idnumber"];
const NAMES: [&str; 4] = ["fullname", "name", "student", "studentname"];
const FIRST_NAMES: [&str; 2] = ["firstname", "givenname"];
const LAST_NAMES: [&str; 3] = ["lastname", "surname", "familyname"];
const LOGINS: [&str; 6] = ["sisloginid", "sisuserid", "username", "login", "email", "emailaddress"];
const GROUPS: [&str; 3] = ["group", "groupname", "team"];
const OTHER_FACTS: [&str; 4] = ["status", "section", "integrationid", "rootaccount"];
/// How Canvas labels the row that holds each assignment's maximum.
const MAXIMUMS: &str = "pointspossible";

/// The table, without blank rows and without any title above it. All rows are equally long.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    #[serde(default)]
    pub headings: Headings,
}

/// The contest's `roster-columns`: the headings that referee cannot know, as in another language.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Headings {
    pub id: Option<String>,
    pub name: Option<String>,
    pub mark: Option<String>,
    pub group: Option<String>,
    pub status: Option<String>,
    pub comments: Option<String>,
}

impl Headings {
    fn given(&self) -> impl Iterator<Item = &String> {
        let Self { id, name, mark, group, status, comments } = self;
        [id, name, mark, group, status, comments].into_iter().flatten()
    }

    /// How many cells of a line are headings that say who a row is, or how the work came in.
    fn count_in(&self, cells: &[String]) -> usize {
        let known = [&IDS[..], &NAMES, &FIRST_NAMES, &LAST_NAMES, &LOGINS, &OTHER_FACTS].concat();
        let is_known = |cell: &&String| {
            let cell = heading(cell);
            known.contains(&&*cell) || self.given().any(|given| heading(given) == cell)
        };
        cells.iter().filter(is_known).count()
    }

    fn are_in(&self, cells: &[String]) -> bool {
        let given = [&self.id, &self.name].into_iter().flatten().map(|given| heading(given));
        let known = [&IDS[..], &NAMES, &LAST_NAMES].concat().into_iter().map(str::to_owned);
        let known = Vec::from_iter(given.chain(known));
        cells.iter().any(|cell| known.contains(&heading(cell)))
    }
}

/// A row that stands for someone.
#[derive(Debug, Clone)]
pub(crate) struct Person {
    pub row: usize,
    /// The id, if the roster has no names.
    pub name: String,
    pub id: Option<String>,
    /// Other words that a folder may be named by, such as a login.
    pub logins: Vec<String>,
    pub group: Option<String>,
}

impl Roster {
    pub(crate) fn read(
        path: &Path,
        encoding: Encoding,
        headings: Headings,
    ) -> Result<Self, InputError> {
        Self::parse(&read_file(path)?, encoding, headings)
            .map_err(|error| error.in_file(path.display()))
    }

    fn parse(bytes: &[u8], encoding: Encoding, headings: Headings) -> Result<Self, InputError> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(InputError::new("this is a spreadsheet's own file; save it as CSV"));
        }
        let advice = "save it as UTF-8, or name its code page with the contest's encoding key";
        let text = encoding.decode_valid(bytes).map_err(|error| error.advising(advice))?;
        // UTF-16 without a byte-order mark is valid UTF-8, and would be half read.
        if let Some(offset) = text.find('\0') {
            return Err(
                InputError::at_offset(&text, offset, "byte 0x00 is not text").advising(advice)
            );
        }
        if text.trim().is_empty() {
            return Err(InputError::new("it is empty"));
        }
        let (separator, lines) = find_table(&text, &headings)?;
        let mut lines = lines.into_iter();
        let mut header = lines.next().map(|line| line.cells).unwrap_or_default();
        header.iter_mut().for_each(|cell| *cell = cell.trim().to_owned());
        while header.pop_if(|cell| cell.is_empty()).is_some() {}
        let mut roster = Self { header, rows: Vec::new(), headings };
        if let Some(given) =
            roster.headings.given().find(|given| roster.column_headed(given).is_none())
        {
            let cause = format!(
                "roster-columns names {}, but {}",
                quote(given),
                list_headings(&roster.header)
            );
            return Err(InputError::new(cause));
        }
        let (width, identities) = (roster.header.len(), [roster.id_column(), roster.name_column()]);
        for Line { number, mut cells, has_stray_quote } in lines {
            // Two stray quotes can pair up, but no name or id holds whole rows.
            let holds_rows = |cell: &String| {
                cell.matches('\n').count() > 1
                    || cell
                        .split_once('\n')
                        .is_some_and(|(_, rest)| rest.contains(char::from(separator)))
            };
            if has_stray_quote
                || identities.iter().filter_map(|&column| cells.get(column?)).any(holds_rows)
            {
                return Err(InputError::at_line(
                    number,
                    "a quote that opens here swallows other rows",
                ));
            } else if cells.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
                let cause = "this row has more cells than the header; is a name's comma unquoted?";
                return Err(InputError::at_line(number, cause));
            }
            cells.resize(width, String::new());
            if separator != b',' {
                cells.iter_mut().for_each(use_decimal_point);
            }
            let is_header_again = cells.iter().map(|cell| cell.trim()).eq(&roster.header);
            roster.rows.extend((!is_header_again).then_some(cells));
        }
        match roster.people().is_empty() {
            true => Err(InputError::new("it lists nobody")),
            false => Ok(roster),
        }
    }

    fn column_headed(&self, title: &str) -> Option<usize> {
        self.header.iter().position(|cell| heading(cell) == heading(title))
    }

    /// The column with the heading that the contest gave, or else with the first of the `known` ones.
    pub(super) fn column(&self, given: &Option<String>, known: &[&str]) -> Option<usize> {
        match given {
            Some(given) => self.column_headed(given),
            None => known.iter().find_map(|known| self.column_headed(known)),
        }
    }

    pub(super) fn id_column(&self) -> Option<usize> {
        self.column(&self.headings.id, &IDS)
    }

    fn name_column(&self) -> Option<usize> {
        self.column(&self.headings.name, &NAMES).or_else(|| self.column(&None, &LAST_NAMES))
    }

    pub(crate) fn group_column(&self) -> Option<usize> {
        self.column(&self.headings.group, &GROUPS)
    }

    pub(crate) fn has_names(&self) -> bool {
        self.name_column().is_some()
    }

    /// Whether a column says who someone is, so that no mark may go into it.
    pub(super) fn describes_people(&self, column: usize) -> bool {
        let title = std::slice::from_ref(&self.header[column]);
        Some(column) != self.column(&self.headings.mark, &[])
            && (self.headings.count_in(title) > 0 || Some(column) == self.group_column())
    }

    pub(crate) fn people(&self) -> Vec<Person> {
        let [first, last] = [&FIRST_NAMES[..], &LAST_NAMES].map(|known| self.column(&None, known));
        let (id, name) = (self.id_column(), self.column(&self.headings.name, &NAMES));
        let (logins, group) =
            (LOGINS.map(|known| self.column(&None, &[known])), self.group_column());
        let (is_moodle, maximums) = (self.has_participants(), self.row_of_maximums());
        let person = |(row, cells): (usize, &Vec<String>)| {
            let cell = |column: Option<usize>| {
                let words = Vec::from_iter(cells[column?].split_whitespace());
                Some(words.join(" ")).filter(|text| !text.is_empty())
            };
            let id = cell(id).map(|id| match participant(&id) {
                Some((_, number)) if is_moodle => number.to_owned(),
                _ => plain_id(&id),
            });
            let parts = Vec::from_iter([cell(first), cell(last)].into_iter().flatten()).join(" ");
            let name = cell(name).or(Some(parts).filter(|name| !name.is_empty())).or(id.clone())?;
            let logins = logins.into_iter().filter_map(cell).collect();
            (Some(row) != maximums).then(|| Person { row, name, id, logins, group: cell(group) })
        };
        self.rows.iter().enumerate().filter_map(person).collect()
    }

    /// Its real people, of whom namesakes have their ids added to their names.
    pub(crate) fn distinct_people(&self) -> Vec<Person> {
        let (mut people, mut counts) =
            (self.people(), std::collections::HashMap::<String, usize>::new());
        people.iter().for_each(|person| *counts.entry(person.name.clone()).or_default() += 1);
        for person in people.iter_mut().filter(|person| counts[&person.name] > 1) {
            person.name.extend(person.id.as_ref().map(|id| format!(" ({id})")));
        }
        // Canvas adds this row once a teacher has tried the student's view.
        let is_test = |person: &Person| ["Student, Test", "Test Student"].contains(&&*person.name);
        people.retain(|person| !(self.is_canvas() && is_test(person)));
        people
    }

    /// In a Canvas gradebook, the row that says what each assignment is out of.
    pub(super) fn row_of_maximums(&self) -> Option<usize> {
        let name = self.name_column().unwrap_or(0);
        let labelled = self.rows.iter().take(3).position(|row| heading(&row[name]) == MAXIMUMS);
        // If its label was changed, the row is still known by having numbers but no id.
        let id = self.id_column().filter(|_| self.has_canvas_headings());
        let has_only_numbers = |row: &Vec<String>| {
            id.is_some_and(|id| row[id].trim().is_empty())
                && row.iter().any(|cell| read_number(cell).is_some())
        };
        labelled.or_else(|| self.rows.iter().take(3).position(has_only_numbers))
    }

    /// The error for a roster in which none of those who handed in work was found.
    pub(crate) fn fits_nobody(&self) -> String {
        let headings = list_headings(&self.header);
        format!("nobody who handed in work is in the roster; {headings}. {ADVICE}")
    }
}

pub(super) const ADVICE: &str = r#"Say which column is which with roster-columns = { id = "…", name = "…", mark = "…" }, then grade again"#;

pub(super) fn list_headings(header: &[String]) -> String {
    format!("its headings are {}", Vec::from_iter(header.iter().take(40).map(quote)).join(", "))
}

/// Splits Moodle's `Participant 4100` or `Teilnehmer/in4100` into its word and its number.
pub(super) fn participant(id: &str) -> Option<(&str, &str)> {
    let id = id.trim();
    let (word, number) = id.split_at(id.trim_end_matches(|last: char| last.is_ascii_digit()).len());
    (word.contains(char::is_alphabetic) && !number.is_empty()).then_some((word, number))
}

/// A row of the file that is not blank.
struct Line {
    number: usize,
    cells: Vec<String>,
    /// Whether a cell runs over several lines because its quote was never closed.
    has_stray_quote: bool,
}

/// The separator, and the lines from the header on.
fn find_table(text: &str, headings: &Headings) -> Result<(u8, Vec<Line>), InputError> {
    let width = |line: &Line| line.cells.iter().filter(|cell| !cell.is_empty()).count();
    // The first line with several known headings is the header, whatever students wrote in the rows
    // below it. Failing that, the widest line with one known heading is.
    let rank = |line: &Line| {
        let is_sure = headings.count_in(&line.cells) > 1;
        (if is_sure { line.number } else { usize::MAX }, Reverse(width(line)))
    };
    let all = b",;\t|".map(|separator| (separator, lines(text, separator)));
    let headers = all.iter().enumerate().flat_map(|(table, (_, lines))| {
        let near_top = lines.iter().take(20).enumerate();
        near_top
            .filter(|(_, line)| headings.are_in(&line.cells))
            .map(move |(at, line)| (table, at, line))
    });
    let Some((table, start, _)) = headers.min_by_key(|(.., line)| rank(line)) else {
        let tops = all.iter().flat_map(|(_, lines)| lines.iter().take(3));
        let likely =
            tops.min_by_key(|line| Reverse(width(line))).map_or(&[][..], |line| &line.cells);
        let cause = "no column is headed id, Identifier, name or Student";
        return Err(InputError::new(format!("{cause}; {}. {ADVICE}", list_headings(likely))));
    };
    let (separator, mut lines) = Vec::from(all).swap_remove(table);
    Ok((separator, lines.split_off(start)))
}

fn lines(text: &str, separator: u8) -> Vec<Line> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(separator).has_headers(false).flexible(true);
    let mut reader = reader.from_reader(text.as_bytes());
    let (mut lines, mut record) = (Vec::new(), csv::StringRecord::new());
    while reader.read_record(&mut record).unwrap_or(false) {
        let Some(start) = record.position() else { continue };
        let raw = text.get(start.byte() as usize..reader.position().byte() as usize).unwrap_or("");
        let is_quoted = |cell: &str| raw.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            lines.push(Line {
                number: start.line() as usize,
                cells: record.iter().map(str::to_owned).collect(),
                has_stray_quote: record
                    .iter()
                    .any(|cell| cell.contains(['\n', '\r']) && !is_quoted(cell)),
            });
        }
    }
    lines
}

/// A heading without its case, spaces and punctuation.
fn heading(cell: &str) -> String {
    cell.to_lowercase().chars().filter(|next| next.is_alphanumeric()).collect()
}

/// The gradebook is written with commas between cells, where `7,5` would be misread.
fn use_decimal_point(cell: &mut String) {
    static DECIMAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\s*-?\d+,\d\d?\s*$").expect("it is valid"));
    if DECIMAL.is_match(cell) {
        *cell = cell.replace(',', ".");
    }
}

/// An id without what a spreadsheet adds to a number: `="042"`, `42.0` and `4,200`.
pub(super) fn plain_id(id: &str) -> String {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\d+|\d{1,3}(?:[.,'’ ]\d{3})+)(?:[.,]00?)?$").expect("it is valid")
    });
    let bare = id.trim_start_matches(['=', '\'']).trim_matches('"');
    match NUMBER.captures(bare) {
        Some(found) => found[1].chars().filter(char::is_ascii_digit).collect(),
        None => bare.to_owned(),
    }
}
