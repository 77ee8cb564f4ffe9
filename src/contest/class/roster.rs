//! A CSV of the class, as Moodle or Canvas wrote it or as a spreadsheet saved it again.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::text::{Encoding, InputError, read_file};

const MOODLE_ID: &str = "identifier";
/// The headings of the columns that say who a row is, as [`heading`] gives them, the best first.
const IDS: [&str; 5] = [MOODLE_ID, "id", "studentid", "userid", "idnumber"];
const NAMES: [&str; 4] = ["fullname", "name", "student", "studentname"];
const FIRST_NAMES: [&str; 2] = ["firstname", "givenname"];
const LAST_NAMES: [&str; 3] = ["lastname", "surname", "familyname"];
const LOGINS: [&str; 6] = ["sisloginid", "sisuserid", "username", "login", "email", "emailaddress"];
/// How Canvas labels the row that holds each assignment's maximum.
const MAXIMUMS: &str = "pointspossible";

/// The table, without blank rows and without any title above it. All rows are equally long.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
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
    pub(crate) fn read(path: &Path, encoding: Encoding) -> Result<Self, InputError> {
        Self::parse(&read_file(path)?, encoding).map_err(|error| error.in_file(path.display()))
    }

    fn parse(bytes: &[u8], encoding: Encoding) -> Result<Self, InputError> {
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
        // The right separator is the one under which a line near the top reads as the widest header.
        let tables = b",;\t|".iter().filter_map(|&separator| {
            let lines = lines(&text, separator);
            let width = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
            let headers = lines.iter().take(20).enumerate().filter(|line| is_header(&line.1.1));
            let (start, _) = headers.min_by_key(|(_, line)| std::cmp::Reverse(width(&line.1)))?;
            Some((width(&lines[start].1), separator, start, lines))
        });
        let Some((_, separator, start, mut lines)) =
            tables.min_by_key(|table| std::cmp::Reverse(table.0))
        else {
            return Err(InputError::new("no column is headed id, Identifier, name or Student"));
        };
        let mut lines = lines.split_off(start).into_iter();
        let mut header = lines.next().unwrap_or_default().1;
        header.iter_mut().for_each(|cell| *cell = cell.trim().to_owned());
        while header.pop_if(|cell| cell.is_empty()).is_some() {}
        let mut rows = Vec::new();
        for (line, mut row) in lines {
            if row.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
                let cause = "this row has more cells than the header; is a name's comma unquoted?";
                return Err(InputError::at_line(line, cause));
            } else if row.iter().any(|cell| {
                cell.matches('\n').count() > 1
                    && cell.matches(char::from(separator)).count() >= 2 * header.len().max(2) - 2
            }) {
                return Err(InputError::at_line(
                    line,
                    "a quote that opens here swallows other rows",
                ));
            }
            row.resize(header.len(), String::new());
            if separator != b',' {
                row.iter_mut().for_each(use_decimal_point);
            }
            let is_header_again = row.iter().map(|cell| cell.trim()).eq(&header);
            rows.extend((!is_header_again).then_some(row));
        }
        let roster = Self { header, rows };
        match roster.people().is_empty() {
            true => Err(InputError::new("it lists nobody")),
            false => Ok(roster),
        }
    }

    /// The first column that has one of these [`heading`]s.
    fn column(&self, headings: &[&str]) -> Option<usize> {
        headings
            .iter()
            .find_map(|known| self.header.iter().position(|cell| heading(cell) == *known))
    }

    pub(crate) fn people(&self) -> Vec<Person> {
        let [id, name, first, last, group] =
            [&IDS[..], &NAMES, &FIRST_NAMES, &LAST_NAMES, &["group"]]
                .map(|known| self.column(known));
        let logins = LOGINS.map(|known| self.column(&[known]));
        let (is_moodle, maximums) = (self.column(&[MOODLE_ID]).is_some(), self.row_of_maximums());
        let person = |(row, cells): (usize, &Vec<String>)| {
            let cell = |column: Option<usize>| {
                let words = Vec::from_iter(cells[column?].split_whitespace());
                Some(words.join(" ")).filter(|text| !text.is_empty())
            };
            let id = cell(id).map(|id| match id.rsplit_once(' ') {
                // As in `Participant 4100`.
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

    /// In a Canvas gradebook, the row that says what each assignment is out of.
    fn row_of_maximums(&self) -> Option<usize> {
        let name = self.column(&NAMES)?;
        self.rows.iter().take(3).position(|row| heading(&row[name]) == MAXIMUMS)
    }

    /// The column for the marks, if this is Moodle's grading worksheet.
    pub(crate) fn moodle_grade(&self) -> Option<usize> {
        self.column(&[MOODLE_ID]).and(self.column(&["grade"]))
    }

    /// The column that is named after a task. Canvas adds a number, as in `Essay (77)`.
    pub(crate) fn column_of_task(&self, task: &str) -> Option<usize> {
        let unnumbered = |cell: &str| {
            let (name, number) = cell.strip_suffix(')')?.rsplit_once(" (")?;
            number.parse::<u64>().is_ok().then(|| name.to_owned())
        };
        let identities = [&IDS[..], &NAMES].map(|known| self.column(known));
        let find = |is_same: &dyn Fn(&str) -> bool| {
            self.header.iter().enumerate().position(|(column, cell)| {
                !identities.contains(&Some(column))
                    && (is_same(cell) || unnumbered(cell).is_some_and(|name| is_same(&name)))
            })
        };
        let loose = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
        find(&|cell| cell == task).or_else(|| find(&|cell| loose(cell) == loose(task)))
    }

    /// Adds a column for a task's marks, and returns its position.
    pub(crate) fn add_column(&mut self, title: &str, maximum: String) -> usize {
        self.header.push(title.to_owned());
        self.rows.iter_mut().for_each(|row| row.push(String::new()));
        let column = self.header.len() - 1;
        if let Some(row) = self.row_of_maximums() {
            self.rows[row][column] = maximum;
        }
        column
    }

    /// What the roster says that a column of marks is out of.
    pub(crate) fn maximum_of(&self, column: usize) -> Option<f64> {
        let cell = match self.moodle_grade() {
            Some(_) => &self.rows.first()?[self.column(&["maximumgrade"])?],
            None => &self.rows[self.row_of_maximums()?][column],
        };
        cell.trim().replace(',', ".").parse().ok()
    }
}

/// The rows that are not blank, each with its line.
fn lines(text: &str, separator: u8) -> Vec<(usize, Vec<String>)> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(separator).has_headers(false).flexible(true);
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let is_filled = |record: &csv::StringRecord| record.iter().any(|cell| !cell.trim().is_empty());
    let numbered = |record: csv::StringRecord| {
        let line = record.position().map_or(0, |position| position.line() as usize);
        (line, record.iter().map(str::to_owned).collect())
    };
    records.filter(is_filled).map(numbered).collect()
}

fn is_header(cells: &[String]) -> bool {
    let known = || IDS.iter().chain(&NAMES).chain(&LAST_NAMES);
    cells.iter().any(|cell| known().any(|known| heading(cell) == *known))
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
