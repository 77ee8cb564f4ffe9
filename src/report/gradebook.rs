//! The roster with the marks filled in, ready to upload.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::{Report, csv};
use crate::contest::Roster;
use crate::text::{plural, visible};

pub(crate) struct Gradebook {
    table: Roster,
    /// What a teacher should know before uploading it.
    pub notices: Vec<String>,
}

/// The marks that go into one column.
#[derive(Default)]
struct Column {
    out_of: f64,
    /// By the roster's row. `None` is a mark that is not settled.
    marks: BTreeMap<usize, Option<f64>>,
    /// The rows of those whose work is held.
    held: BTreeSet<usize>,
}

impl Gradebook {
    /// `None` unless the contest has a roster.
    pub(crate) fn of(report: &Report<'_>) -> Option<Self> {
        let class = report.private.as_ref()?.class;
        let (mut table, mut notices) = (class.roster.clone()?, Vec::new());
        let mut columns: BTreeMap<usize, Column> = BTreeMap::new();
        for task in report.shown_tasks() {
            let out_of = class.marks_of(&task.name);
            let position = table.moodle_grade().or_else(|| table.column_of_task(&task.name));
            let position = position.unwrap_or_else(|| table.add_column(&task.name, shown(out_of)));
            let column = columns.entry(position).or_default();
            column.out_of += out_of;
            let task_name = visible(&task.name);
            for row in &task.entries {
                let (Some(author), name) = (&row.author, visible(&row.name)) else { continue };
                if author.rows.is_empty() {
                    notices
                        .push(format!("{task_name}: {name} fits no single person of the roster"));
                } else if row.mark.is_none() {
                    let why =
                        row.hold.map_or("unranked".to_owned(), |hold| format!("held ({hold})"));
                    notices.push(format!(
                        "{task_name}: {name} needs a look: it is {why}, and has no mark yet"
                    ));
                } else if row.starved > 0 {
                    notices
                        .push(format!("{task_name}: {name} was starved of the core; grade again"));
                }
                column.held.extend(row.hold.iter().flat_map(|_| &author.rows));
                for &person in &author.rows {
                    let sum = column.marks.entry(person).or_insert(Some(0.0));
                    *sum = sum.zip(row.mark).map(|(sum, share)| sum + share * out_of);
                }
            }
            if let missing @ 1.. = task.missing.len() {
                let rows = plural(missing, "row");
                notices.push(format!("{task_name}: left {rows} without a submission unmarked"));
            }
        }
        let names = BTreeMap::from_iter(table.people().into_iter().map(|one| (one.row, one.name)));
        for (position, Column { out_of, marks, held }) in columns {
            if let Some(most) =
                table.maximum_of(position).filter(|most| shown(*most) != shown(out_of))
            {
                let (title, out_of) = (visible(&table.header[position]), shown(out_of));
                notices.push(format!(
                    "the roster's {title} is out of {most}, but these marks are out of {out_of}; \
                     set marks in the task, and grade again"
                ));
            }
            // Work that breaks the judge must not keep an earlier mark that a wrong answer would lose.
            for person in held {
                let old = table.rows.get_mut(person).map(|row| std::mem::take(&mut row[position]));
                if let Some(old) = old.filter(|old| !old.is_empty()) {
                    let name = names.get(&person).map(visible).unwrap_or_default();
                    notices.push(format!(
                        "left out the roster's earlier mark of {name}, {}",
                        visible(old)
                    ));
                }
            }
            for (person, mark) in marks.into_iter().filter_map(|(row, mark)| Some((row, mark?))) {
                if let Some(row) = table.rows.get_mut(person) {
                    row[position] = shown(mark);
                }
            }
        }
        Some(Self { table, notices })
    }

    /// In UTF-8 with commas and decimal points, however the roster was saved, as importers expect.
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        csv::write_rows(out, self.table.header.clone(), self.table.rows.iter().cloned().map(Ok))
    }
}

/// To two decimals, without zeros at the end.
fn shown(mark: f64) -> String {
    ((mark * 100.0).round() / 100.0).to_string()
}
