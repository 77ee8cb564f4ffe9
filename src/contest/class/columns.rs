//! Where a roster takes its marks, and what they are out of.

use unicode_normalization::UnicodeNormalization;

use super::roster::{ADVICE, MOODLE_ID, Roster, list_headings, participant};
use crate::text::{quote, visible};

/// The column for a task's marks.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MarkColumn {
    At(usize),
    /// A column with this heading is added.
    New(String),
}

impl Roster {
    /// Whether the ids are Moodle's, such as `Participant 4100`.
    ///
    /// In another language, a worksheet is known by its shape. The first column has one word before
    /// each number, and the column after the marks repeats the maximum or the scale in every row.
    pub(crate) fn has_participants(&self) -> bool {
        let mark = self.column(&self.headings.mark, &[]);
        self.id_column() == self.column(&None, &[MOODLE_ID]) && self.id_column().is_some()
            || self.has_numbered_ids()
                && mark.is_some_and(|mark| self.usual_value(mark + 1).is_some())
    }

    /// A few rows may be no participant's, such as a total that a teacher has added.
    fn has_numbered_ids(&self) -> bool {
        let words =
            Vec::from_iter(self.participants().filter_map(|row| Some(participant(&row[0])?.0)));
        self.id_column() == Some(0)
            && words.len() * 2 > self.rows.len()
            && words.iter().all(|word| *word == words[0])
    }

    /// The rows of a worksheet whose id has a number.
    fn participants(&self) -> impl Iterator<Item = &Vec<String>> {
        let column = self.id_column().unwrap_or(0);
        self.rows.iter().filter(move |row| row[column].contains(char::is_numeric))
    }

    /// Whether this seems to be Moodle's worksheet in a language whose headings were not named.
    /// `number` is one that Moodle's export gave to the person in `row`.
    pub(crate) fn is_unread_worksheet(&self, row: usize, number: &str) -> bool {
        let is_own = participant(&self.rows[row][0]).is_some_and(|(_, own)| own == number);
        is_own && self.headings.mark.is_none() && !self.has_participants()
    }

    /// What to tell the teacher of such a worksheet.
    pub(crate) fn unread_worksheet(&self) -> String {
        let cause = "the roster is Moodle's worksheet, but its column for the marks is not known";
        format!("{cause}; {}. {ADVICE}", list_headings(&self.header))
    }

    /// The text that most participants have in a column, unless it is empty.
    fn usual_value(&self, column: usize) -> Option<&str> {
        let mut cells =
            Vec::from_iter(self.participants().filter_map(|row| Some(row.get(column)?.trim())));
        cells.sort_unstable();
        let middle = *cells.get(cells.len() / 2)?;
        let count = cells.iter().filter(|cell| **cell == middle).count();
        Some(middle).filter(|_| !middle.is_empty() && count * 2 > cells.len())
    }

    /// The column for the marks, if this is Moodle's grading worksheet.
    pub(crate) fn moodle_grade(&self) -> Option<usize> {
        self.column(&self.headings.mark, &["grade"]).filter(|_| self.has_participants())
    }

    pub(crate) fn is_canvas(&self) -> bool {
        self.row_of_maximums().is_some() || self.has_canvas_headings()
    }

    pub(super) fn has_canvas_headings(&self) -> bool {
        let has = |title: &str| self.column(&None, &[title]).is_some();
        ["student", "lastname", "sisloginid"].into_iter().any(has)
            && has("id")
            && has("section")
            && self.header.iter().any(|title| unnumbered(title).is_some())
    }

    /// The column that Moodle shows to the student beside the mark.
    pub(crate) fn comments_column(&self) -> Option<usize> {
        self.column(&self.headings.comments, &["feedbackcomments"])
    }

    /// The rows whose mark Moodle will refuse to change.
    pub(crate) fn locked_rows(&self) -> impl Iterator<Item = usize> {
        let column = self.column(&None, &["gradecanbechanged"]);
        (0..self.rows.len())
            .filter(move |&row| column.is_some_and(|at| self.rows[row][at].trim() == "No"))
    }

    /// The column for a task's marks. `column` is the task's key of that name.
    pub(crate) fn column_for(
        &self,
        task: &str,
        column: Option<&str>,
    ) -> Result<MarkColumn, String> {
        let shared = self.moodle_grade().or(self.column(&self.headings.mark, &[]));
        let title = column.unwrap_or(task);
        let position = match (shared.filter(|_| column.is_none()), &self.columns_titled(title)[..])
        {
            (Some(position), _) | (_, &[position]) => position,
            (_, []) if self.is_canvas() || self.moodle_grade().is_some() => {
                return Err(
                    self.ask_for_column(task, format!("no column is headed {}", quote(title)))
                );
            }
            (_, []) => return Ok(MarkColumn::New(title.to_owned())),
            _ => {
                return Err(self
                    .ask_for_column(task, format!("several columns are headed {}", quote(title))));
            }
        };
        match self.scale().filter(|_| Some(position) == self.moodle_grade()) {
            Some(steps) => Err(format!(
                "the worksheet is marked on a scale ({}), and Moodle would ignore numbers in it; \
                 set the assignment's grade type to Point, and download the worksheet again",
                visible(Vec::from_iter(steps.lines().map(str::trim)).join(", "))
            )),
            None => Ok(MarkColumn::At(position)),
        }
    }

    /// The columns that can take marks and fit a title best. Canvas adds a number, as in `Essay (77)`.
    fn columns_titled(&self, title: &str) -> Vec<usize> {
        let loose = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|cell| cell == title, &|cell| unnumbered(cell) == Some(title), &|cell| {
                [cell, unnumbered(cell).unwrap_or(cell)].map(loose).contains(&loose(title))
            }];
        let fitting = tests.into_iter().map(|fits| {
            Vec::from_iter(self.mark_columns().filter(|&column| fits(&self.header[column])))
        });
        { fitting }.find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    /// The columns that neither describe a person nor are worked out by Canvas.
    fn mark_columns(&self) -> impl Iterator<Item = usize> {
        let maximums = self.row_of_maximums().map(|row| &self.rows[row]);
        (0..self.header.len()).filter(move |&column| {
            !self.describes_people(column)
                && maximums.is_none_or(|row| !row[column].contains("read only"))
        })
    }

    fn ask_for_column(&self, task: &str, cause: String) -> String {
        let titles = Vec::from_iter(self.mark_columns().map(|column| quote(&self.header[column])));
        let kind = if self.is_canvas() { "assignments" } else { "columns" };
        format!(
            "in the roster, {cause}; its {kind} are {}. Name one with column = \"…\" in the task {}, and grade again",
            titles.join(", "),
            visible(task)
        )
    }

    /// The steps of a worksheet's scale, one on each line. Moodle puts them in place of the maximum.
    fn scale(&self) -> Option<&str> {
        let after_marks =
            self.usual_value(self.moodle_grade()? + 1).filter(|text| text.contains('\n'));
        after_marks.or_else(|| self.usual_value(self.column(&None, &["scale"])?))
    }

    /// What the roster says that a column of marks is out of. It is an error if the roster has a
    /// place for that, but no clear number in it.
    pub(crate) fn maximum_of(&self, column: usize) -> Result<Option<f64>, String> {
        let cell = if self.moodle_grade() == Some(column) {
            let in_other_language = self.headings.mark.as_ref().map(|_| column + 1);
            let Some(most) = self.column(&None, &["maximumgrade"]).or(in_other_language) else {
                return Ok(None);
            };
            self.usual_value(most)
        } else if self.is_canvas() {
            self.row_of_maximums().map(|row| self.rows[row][column].trim())
        } else {
            return Ok(None);
        };
        let cell = cell.unwrap_or_default();
        // `1,000` could be one or a thousand.
        let is_clear = cell.rsplit_once(['.', ',']).is_none_or(|(_, decimals)| decimals.len() != 3);
        read_number(cell).filter(|most| *most > 0.0 && is_clear).map(Some).ok_or_else(|| {
            format!(
                "the roster does not say clearly what {} is out of (it has {}); set marks in the task, and grade again",
                quote(&self.header[column]),
                quote(cell)
            )
        })
    }

    /// Adds an empty column, and returns its position.
    pub(crate) fn add_column(&mut self, title: &str) -> usize {
        self.header.push(title.to_owned());
        self.rows.iter_mut().for_each(|row| row.push(String::new()));
        self.header.len() - 1
    }
}

fn unnumbered(title: &str) -> Option<&str> {
    let (name, number) = title.strip_suffix(')')?.rsplit_once(" (")?;
    number.parse::<u64>().is_ok().then_some(name)
}

/// Reads `7.5`, `7,5` or `1,000.00` as Canvas does: the last point or comma is the decimal one.
pub(crate) fn read_number(cell: &str) -> Option<f64> {
    let bare = String::from_iter(cell.nfkc())
        .replace(|next: char| next.is_whitespace() || "'’".contains(next), "");
    let (whole, decimals) = bare.rsplit_once(['.', ',']).unwrap_or((&bare, ""));
    format!("{}.{decimals}", whole.replace(['.', ','], ""))
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}
