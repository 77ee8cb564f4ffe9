//! The roster with the marks filled in, ready to upload.

mod cells;
mod kept;
mod ledger;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;

use self::cells::{as_html, inert, inert_html};
pub(super) use self::kept::adopt_kept_marks;
use self::kept::kept_mark;
use self::ledger::{Ledger, essence, is_same};
use super::feedback::{self, fraction, rounded};
use super::{Audience, Report, TaskReport, csv};
use crate::Error;
use crate::contest::{MarkColumn, Naming, Person, Roster};
use crate::game::InputError;
use crate::run::{Filter, Run};
use crate::score::marks::column_of;
use crate::score::{Mark, class};
use crate::text::{plural, quote, visible};

pub(super) struct Gradebook {
    roster: Roster,
    people: BTreeMap<usize, Person>,
    ledger: Ledger,
    /// Whether the teacher's own marks and comments are replaced.
    overwrites: bool,
    /// What a teacher should know before uploading. The work that needs a look comes first.
    pub notices: Vec<String>,
    /// How many cells differ from what an earlier gradebook of this run had in them.
    revised: usize,
    /// How many of the teacher's own comments were kept.
    kept_comments: usize,
}

/// What the tasks of one column give to one person.
#[derive(Default)]
struct Total {
    earned: f64,
    needs_look: bool,
    /// The paragraph of each task that has marked the person, by the task's place.
    reasons: BTreeMap<usize, String>,
}

impl Total {
    fn cell(&self) -> String {
        if self.needs_look { String::new() } else { rounded(self.earned).to_string() }
    }
}

fn is_blank(cell: &str) -> bool {
    ["", "-"].contains(&cell.trim())
}

/// Canvas takes a mark above its column's maximum as extra credit, but Moodle drops it without a word.
fn refuse_excess(
    roster: &Roster,
    column: usize,
    totals: &BTreeMap<usize, Total>,
) -> Result<(), String> {
    let most = roster.maximum_of(column).ok().flatten().filter(|_| !roster.is_canvas());
    let Some(most) = most.map(rounded) else { return Ok(()) };
    roster.people().iter().try_for_each(|person| match totals.get(&person.row) {
        Some(total) if rounded(total.earned) > most => Err(format!(
            "{} would get {}, but the roster's {} is out of {most}; lower that entry's mark, then grade again",
            visible(&person.name),
            rounded(total.earned),
            visible(&roster.header[column])
        )),
        _ => Ok(()),
    })
}

impl Gradebook {
    pub(super) fn of(run: &Run, filter: &Filter, overwrites: bool) -> Result<Self, Error> {
        let cause = "a gradebook needs a roster; name one in the contest, and grade again";
        let roster = run.plan.class.roster.clone().ok_or(InputError::new(cause))?;
        // Students read the comments, so those come from a report that is cut for entrants. A sum
        // needs all of a person's tasks, so only the filter's tasks narrow this report.
        let report = Report::new(run, Audience::Entrant { sees_hidden: false })?;
        let report = report.narrowed(Filter { tasks: filter.tasks.clone(), ..Filter::default() });
        check_roster(&roster, &report).map_err(InputError::new)?;
        let mut columns: BTreeMap<MarkColumn, Vec<&TaskReport>> = BTreeMap::new();
        let mut order = Vec::new();
        for task in report.shown_tasks() {
            let column = column_of(&run.plan.class, &task.name).map_err(InputError::new)?;
            task.out_of.clone().transpose().map_err(InputError::new)?;
            order.extend(column.clone().filter(|column| !columns.contains_key(column)));
            column.into_iter().for_each(|column| columns.entry(column).or_default().push(task));
        }
        let chosen = report.clone().narrowed(filter.clone());
        let is_whole = filter.entries.is_empty() && filter.verdicts.is_empty();
        let chosen_rows = (!is_whole).then(|| chosen.recipients());
        let mut book = Self {
            people: roster.people().into_iter().map(|person| (person.row, person)).collect(),
            roster,
            ledger: Ledger::read(&run.path)?,
            overwrites,
            notices: chosen.shown_tasks().flat_map(|task| looks(run, task)).collect(),
            revised: 0,
            kept_comments: 0,
        };
        for column in order {
            let totals = totals(&report, &columns[&column])?;
            book.fill(&column, &columns[&column], totals, chosen_rows.as_ref())
                .map_err(InputError::new)?;
        }
        chosen.shown_tasks().for_each(|task| book.add_remarks(run, task));
        book.add_advice();
        Ok(book)
    }

    fn fill(
        &mut self,
        column: &MarkColumn,
        tasks: &[&TaskReport],
        mut totals: BTreeMap<usize, Total>,
        chosen_rows: Option<&BTreeSet<usize>>,
    ) -> Result<(), String> {
        let marked = BTreeSet::from_iter(totals.keys().copied());
        totals.retain(|row, _| chosen_rows.is_none_or(|rows| rows.contains(row)));
        let column = match column {
            MarkColumn::At(column) => *column,
            MarkColumn::New(title) => self.roster.add_column(title),
        };
        let out_of = rounded(tasks.iter().flat_map(|task| task.out_of.iter().flatten()).sum());
        self.check_maximum(column, out_of, &totals)?;
        let locked = BTreeSet::from_iter(self.roster.locked_rows());
        // With several columns of marks, a comment could not say which one it explains.
        let comments =
            self.roster.comments_column().filter(|_| self.roster.moodle_grade() == Some(column));
        let absent = tasks.iter().flat_map(|task| &task.missing).map(|person| person.row);
        for row in BTreeSet::from_iter(absent.filter(|row| !marked.contains(row))) {
            let (person, old) = (&self.people[&row], self.roster.rows[row][column].trim());
            if self.ledger.has(&self.roster.header[column], person, old) {
                let (name, old) = (visible(&person.name), visible(old));
                self.notices
                    .push(format!("kept the earlier {old} for {name}, who now has no work"));
            }
        }
        for (row, mut total) in totals {
            let (name, old) =
                (visible(&self.people[&row].name), visible(self.roster.rows[row][column].trim()));
            let mark = total.cell();
            if !self.put(row, column, &mark) {
                let own = if total.needs_look { "none".to_owned() } else { mark };
                self.notices.push(format!(
                    "kept {old} for {name}, which this run did not write (it gives {own}); --overwrite replaces it"
                ));
                comments.into_iter().for_each(|at| self.correct_comment(row, [column, at], tasks));
                continue;
            } else if total.needs_look && !old.is_empty() {
                let fate = if self.roster.moodle_grade().is_some() {
                    "; Moodle keeps it until you change it there"
                } else {
                    ""
                };
                self.notices
                    .push(format!("left out the roster's earlier mark of {name}, {old}{fate}"));
            } else if locked.contains(&row) && essence(&old) != essence(&mark) {
                self.notices.push(format!("Moodle will not take {name}'s mark, which is locked or overridden in its gradebook"));
            }
            let Some(comments) = comments else { continue };
            for task in tasks {
                total.reasons.entry(task.index).or_insert_with(|| feedback::of_absentee(task, row));
            }
            let sum = (tasks.len() > 1 && !total.needs_look)
                .then(|| format!("In all: {}.", fraction(total.earned, out_of)));
            let comment =
                Vec::from_iter(sum.into_iter().chain(total.reasons.into_values())).join(" ");
            self.kept_comments += usize::from(!self.put(row, comments, &as_html(&comment)));
        }
        Ok(())
    }

    /// Replaces this run's earlier comment beside a teacher's mark, since the comment gives another mark.
    fn correct_comment(
        &mut self,
        row: usize,
        [marks, comments]: [usize; 2],
        tasks: &[&TaskReport],
    ) {
        let cells = &self.roster.rows[row];
        if self.ledger.has(&self.roster.header[comments], &self.people[&row], &cells[comments]) {
            let most = self.roster.maximum_of(marks).ok().flatten();
            let mark = kept_mark(cells[marks].trim(), most, tasks, true);
            self.put(row, comments, &as_html(&feedback::headline(tasks[0], &mark)));
        }
    }

    /// Writes into a cell, unless that holds something else which this run did not write.
    fn put(&mut self, row: usize, column: usize, new: &str) -> bool {
        let (title, person) = (&self.roster.header[column], &self.people[&row]);
        let old = &mut self.roster.rows[row][column];
        // A teacher's mark that happens to equal this one stays the teacher's.
        if is_same(old, new) {
            return true;
        } else if !self.overwrites && self.ledger.is_teachers(title, person, old, new) {
            return false;
        }
        new.clone_into(old);
        if !new.is_empty() {
            self.revised += usize::from(self.ledger.has_other(title, person, new));
            self.ledger.add(title, person, new);
        }
        true
    }

    fn check_maximum(
        &mut self,
        column: usize,
        out_of: f64,
        totals: &BTreeMap<usize, Total>,
    ) -> Result<(), String> {
        let Some(most) = self.roster.maximum_of(column).ok().flatten().map(rounded) else {
            return Ok(());
        };
        let title = visible(&self.roster.header[column]);
        let mismatch = format!(
            "the roster's {title} is out of {most}, but these marks are out of {out_of}; \
             change or remove marks in the task, and grade again"
        );
        if out_of > most {
            return Err(mismatch);
        }
        self.notices.extend((out_of < most).then_some(mismatch));
        refuse_excess(&self.roster, column, totals)
    }

    fn add_remarks(&mut self, run: &Run, task: &TaskReport) {
        let name = visible(&task.name);
        for row in task.entries.iter().filter(|row| row.starved > 0) {
            self.notices.push(format!(
                "{name}: {} was starved of the core; grade again",
                visible(&row.name)
            ));
        }
        let unmarked =
            task.missing.iter().filter(|person| !task.absentees_marks.contains_key(&person.row));
        if let missing @ 1.. = unmarked.count() {
            self.notices.push(format!(
                "{name}: left {} without a submission unmarked",
                plural(missing, "row")
            ));
        }
        if let Some(group) = class::unlisted_group(&run.plan, &run.plan.tasks[task.index]) {
            self.notices.push(format!(
                "{name}: the mark of each group, such as {}, is in the row of the one member whom the export names. \
                 Canvas gives it to the others, unless the assignment grades each student individually; in that \
                 case, add a Group column to the roster, and grade again",
                visible(group)
            ));
        }
    }

    fn add_advice(&mut self) {
        if self.kept_comments > 0 {
            let comments = plural(self.kept_comments, "comment");
            self.notices.push(format!(
                "kept {comments} that this run did not write; --overwrite replaces them"
            ));
        }
        if self.roster.moodle_grade().is_some() {
            let earlier = match self.revised {
                0 => String::new(),
                _ => "this gradebook differs from an earlier one of this run. ".to_owned(),
            };
            self.notices.push(format!(
                "{earlier}Moodle skips each row that got a mark or feedback after this worksheet was downloaded. \
                 For a second upload, download the worksheet again and grade again, or tick \"Allow updating \
                 records that have been modified more recently in Moodle than in the spreadsheet\""
            ));
        }
    }

    /// Writes UTF-8 with commas and decimal points, however the roster was saved, as importers expect.
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        // Canvas would take a column of groups for a new assignment.
        let left_out = self.roster.group_column().filter(|_| self.roster.is_canvas());
        let html = self.roster.moodle_grade().and(self.roster.comments_column());
        let cells = |row: &Vec<String>| {
            let kept = row.iter().enumerate().filter(|(column, _)| Some(*column) != left_out);
            kept.map(
                |(column, cell)| if Some(column) == html { inert_html(cell) } else { inert(cell) },
            )
            .collect()
        };
        csv::write_rows(out, cells(&self.roster.header), self.roster.rows.iter().map(cells).map(Ok))
    }

    /// Records in the run's folder what this gradebook wrote.
    pub(super) fn remember(&self, run: &Path) -> Result<(), String> {
        self.ledger.save(run).map_err(|error| {
            format!("cannot record these marks in {}: {error}; a later gradebook will take them for yours", run.display())
        })
    }
}

/// Refuses a roster that would leave everyone without a mark, or whose marks no system would read.
fn check_roster(roster: &Roster, report: &Report<'_>) -> Result<(), String> {
    let entries = report.tasks.iter().flat_map(|task| &task.entries);
    let authors = Vec::from_iter(entries.flat_map(|row| &row.author));
    if !authors.is_empty() && authors.iter().all(|author| author.rows.is_empty()) {
        return Err(roster.fits_nobody());
    }
    let is_unread = authors.iter().filter(|author| author.naming == Naming::Moodle).any(|author| {
        author
            .rows
            .first()
            .zip(author.id.as_ref())
            .is_some_and(|(&row, id)| roster.is_unread_worksheet(row, id))
    });
    if is_unread { Err(roster.unread_worksheet()) } else { Ok(()) }
}

/// A notice for each entry or absent person of a task that gets no mark.
fn looks(run: &Run, task: &TaskReport) -> Vec<String> {
    let title = visible(&task.name);
    let rowless = Vec::from_iter(task.entries.iter().filter(|row| row.members.is_empty()));
    let unplaced = rowless.iter().filter(|row| row.author.is_some());
    let unplaced = unplaced
        .map(|row| format!("{title}: {} fits no single person of the roster", visible(&row.name)));
    let looks = task.looks().filter(|(name, _)| rowless.iter().all(|row| row.name != **name));
    let looks = looks.map(|(name, look)| {
        // The report is cut for students, so only the plan still says how to name a program.
        let entry = run.plan.tasks[task.index].entries.iter().find(|entry| entry.name == *name);
        let whole = entry.and_then(|entry| entry.unusable.as_ref()?.lines().next());
        let look = whole.filter(|whole| whole.starts_with(look)).unwrap_or(look);
        format!(
            "{title}: {} needs a look, and has no mark: {}. To give one, set mark in [task.entry.{}], then grade again",
            visible(name),
            visible(look),
            quote(name)
        )
    });
    looks.chain(unplaced).collect()
}

/// The total of each person who has a mark, or work, in any of the tasks of one column.
fn totals(report: &Report<'_>, tasks: &[&TaskReport]) -> io::Result<BTreeMap<usize, Total>> {
    let mut totals: BTreeMap<usize, Total> = BTreeMap::new();
    for task in tasks {
        let mut add = |person: usize, mark: &Mark, reason: String| {
            let total = totals.entry(person).or_default();
            total.earned += mark.earned.unwrap_or(0.0);
            total.needs_look |= mark.earned.is_none();
            total.reasons.insert(task.index, reason);
        };
        for row in &task.entries {
            for (&person, mark) in &row.members {
                add(person, mark, feedback::of_entry(report, task, row, mark)?);
            }
        }
        for (&person, mark) in &task.absentees_marks {
            add(person, mark, feedback::of_absentee(task, person));
        }
    }
    Ok(totals)
}
