//! Turns scores into marks. A mark does not depend on the rest of the class, unless the teacher asks for that.

use std::collections::HashMap;

use serde::Serialize;

use super::groups::full_score;
use super::statistics::mean;
use super::{ScoreTable, Standing};
use crate::contest::groups::Group;
use crate::contest::{Author, Class, Delivery, MarkColumn, Marking, Naming, Scoring, TeachersWord};
use crate::game::{Objective, Verdict};
use crate::run::plan::TaskPlan;
use crate::text::{quote, visible};

/// What a task is out of if neither it nor the roster says.
const USUAL_MARKS: f64 = 100.0;

/// One entry's or one person's mark in one task.
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Mark {
    /// Absent while the work needs a look.
    pub earned: Option<f64>,
    pub out_of: f64,
    /// Why the work needs a look, if it does.
    pub look: Option<String>,
    pub late_days: u32,
    /// What lateness has cost.
    pub deducted: f64,
    /// Whether the teacher gave this mark.
    pub is_teachers: bool,
    /// In feedback, the words for a mark that the roster already has, and that a gradebook keeps.
    #[serde(skip)]
    pub kept: Option<String>,
}

/// What each of some tasks is out of. Tasks without `marks` share what is left of their column's maximum.
pub(crate) fn out_of(class: &Class, tasks: &[&str]) -> Vec<Result<f64, String>> {
    let columns = Vec::from_iter(tasks.iter().map(|task| column_of(class, task)));
    let each = tasks.iter().zip(&columns).map(|(&task, column)| {
        if let Some(&marks) = class.marks.get(task) {
            return Ok(marks);
        }
        let Some((roster, MarkColumn::At(position))) = class.roster.as_ref().zip(column.clone()?) else {
            return Ok(USUAL_MARKS);
        };
        let Some(most) = roster.maximum_of(position)? else { return Ok(USUAL_MARKS) };
        let sharing = tasks.iter().zip(&columns).filter(|(_, other)| *other == column);
        let given = Vec::from_iter(sharing.map(|(&task, _)| class.marks.get(task)));
        let left = most - given.iter().copied().flatten().sum::<f64>();
        match left > 0.0 {
            true => Ok(left / given.iter().filter(|marks| marks.is_none()).count() as f64),
            false => Err(format!(
                "the other tasks take all {most} marks of the roster's {}; choose tasks with --task, or set marks in the task {}, then grade again",
                quote(&roster.header[position]),
                visible(task)
            )),
        }
    });
    each.collect()
}

/// The roster's column for a task's marks, if there is a roster.
pub(crate) fn column_of(class: &Class, task: &str) -> Result<Option<MarkColumn>, String> {
    let column = class.marking.get(task).and_then(|marking| marking.column.as_deref());
    class.roster.as_ref().map(|roster| roster.column_for(task, column)).transpose()
}

/// Gives the marks of one task.
pub(crate) struct Marker<'a> {
    task: &'a TaskPlan,
    table: &'a ScoreTable,
    marking: Marking,
    /// The scoring that the marks follow.
    scoring: Scoring,
    out_of: f64,
    /// The score that earns full marks, under a scoring that has one.
    full: f64,
    deliveries: HashMap<usize, Delivery>,
}

impl<'a> Marker<'a> {
    /// An error says what the teacher must settle before anyone gets a mark.
    pub(crate) fn new(
        class: &Class,
        task: &'a TaskPlan,
        table: &'a ScoreTable,
        out_of: f64,
    ) -> Result<Self, String> {
        let marking = class.marking.get(&task.name).cloned().unwrap_or_default();
        let is_curve_unasked = marking.has_default_scoring || marking.max_score.is_some();
        let scoring = match task.scoring {
            Scoring::Relative if is_curve_unasked => Scoring::Mean,
            scoring => scoring,
        };
        // A task's own groups have applied `max-score` to each match already.
        let has_own_groups =
            scoring == Scoring::Points && task.groups.as_ref().is_some_and(Group::is_weighted);
        let full = marking.max_score.filter(|_| !has_own_groups).map_or_else(|| full_marks_score(task, scoring, table), Ok).map_err(|cause| {
            format!("{}: {cause}; say which score earns full marks with max-score in the task, and grade again", visible(&task.name))
        })?;
        let authors = Vec::from_iter(task.entries.iter().filter_map(|entry| entry.author.as_ref()));
        let rows = Vec::from_iter(authors.iter().flat_map(|author| author.rows.clone()));
        let deliveries = class.roster.as_ref().and_then(|roster| roster.deliveries(&rows));
        let is_from_moodle = authors.iter().any(|author| author.naming == Naming::Moodle);
        let has_own_days = authors.iter().any(|author| author.word.late_days.is_some())
            || !marking.words.is_empty();
        if marking.late_penalty > 0.0 && is_from_moodle && deliveries.is_none() && !has_own_days {
            return Err(format!(
                "{}: late-penalty needs the Status column of Moodle's worksheet; make that the roster, \
                 and if the column has another heading, name it as status in roster-columns; then grade again",
                visible(&task.name)
            ));
        }
        Ok(Self {
            task,
            table,
            marking,
            scoring,
            out_of,
            full,
            deliveries: deliveries.unwrap_or_default(),
        })
    }

    /// The marks that the teacher gave to people of the roster, by their row.
    pub(crate) fn teachers_marks(&self) -> impl Iterator<Item = (usize, Mark)> {
        self.marking.words.iter().filter_map(|(&row, word)| Some((row, self.teachers(word.mark?))))
    }

    fn teachers(&self, mark: f64) -> Mark {
        Mark { earned: Some(mark), out_of: self.out_of, is_teachers: true, ..Mark::default() }
    }

    /// Gives an entry its mark, and each of its rows in the roster theirs.
    pub(crate) fn mark(&self, row: &mut Standing) {
        let (share, author) = (self.share(row), row.author.clone().unwrap_or_default());
        let members = author.rows.iter().map(|person| {
            let word = self.marking.words.get(person).copied().unwrap_or_default().or(author.word);
            (*person, self.settle(&share, &author, word, self.deliveries.get(person)))
        });
        row.members = members.collect();
        row.mark = Some(match author.rows[..] {
            [only] if !author.is_group => row.members[&only].clone(),
            // What the teacher says of one member is not for the whole group to read.
            _ => self.settle(
                &share,
                &author,
                author.word,
                author.rows.first().and_then(|first| self.deliveries.get(first)),
            ),
        });
    }

    fn settle(
        &self,
        share: &Result<f64, String>,
        author: &Author,
        word: TeachersWord,
        delivery: Option<&Delivery>,
    ) -> Mark {
        if let Some(mark) = word.mark {
            return self.teachers(mark);
        }
        let late_days = match (delivery, word.late_days) {
            (Some(Delivery::Draft), _) => Err("it is a draft that was never submitted".to_owned()),
            (_, Some(days)) => Ok(days),
            (Some(Delivery::MaybeDraft(status)), _) => Err(format!(
                "its status, {}, is unlike most and may mean a draft; late-days says that it was submitted",
                quote(status)
            )),
            (Some(Delivery::MaybeLate(status)), _) if self.marking.late_penalty > 0.0 => {
                Err(format!(
                    "its status, {}, does not tell referee how late it was; late-days does",
                    quote(status)
                ))
            }
            (Some(Delivery::Submitted(days)), _) => Ok(*days),
            // Canvas says only that work was late.
            _ => Ok(author.late.into()),
        };
        let unmarked = Mark { out_of: self.out_of, ..Mark::default() };
        match share.clone().and_then(|share| Ok((share, late_days?))) {
            Err(look) => Mark { look: Some(look), ..unmarked },
            Ok((share, late_days)) => {
                let lost = share.min(self.marking.late_penalty * f64::from(late_days));
                let (earned, deducted) = ((share - lost) * self.out_of, lost * self.out_of);
                Mark { earned: Some(earned), late_days, deducted, ..unmarked }
            }
        }
    }

    /// The share of the marks that some work earns, or why it needs a look.
    fn share(&self, row: &Standing) -> Result<f64, String> {
        if let Some(hold) = row.hold {
            return Err(format!("it is held ({hold})"));
        } else if let Some(reason) = &self.task.entries[row.entry].unusable {
            return Err(reason.lines().next().unwrap_or_default().to_owned());
        } else if !row.is_complete || row.count(Verdict::RefereeError) > 0 {
            return Err("not all of its matches have a result yet".to_owned());
        } else if row.judge_error.is_some() {
            return Err("its score could not be worked out".to_owned());
        }
        let of_full = |score: f64, objective| match objective {
            Objective::Max => (score / self.full).clamp(0.0, 1.0),
            Objective::Min if score <= self.full => 1.0,
            Objective::Min => (self.full / score).max(0.0),
        };
        match (self.scoring, row.score) {
            (Scoring::Mean, _) if row.matches > 0 => {
                // A match that beats the full score does not make up for another.
                let shares = (0..self.table.cases()).map(|case| {
                    self.table
                        .raw_value(row.entry, case)
                        .map_or(0.0, |score| of_full(score, self.task.objective))
                });
                Ok(mean(&Vec::from_iter(shares)))
            }
            (_, None) if row.failure.is_some() => Ok(0.0),
            (_, None) => Err("it has no score".to_owned()),
            (Scoring::Golf, Some(size)) => Ok(of_full(size, Objective::Min)),
            (Scoring::Points, Some(points)) => Ok(of_full(points, self.task.objective)),
            _ => Ok(row.share.unwrap_or(0.0).clamp(0.0, 1.0)),
        }
    }
}

/// The score that earns full marks in a task without `max-score`, or why there is none.
fn full_marks_score(task: &TaskPlan, scoring: Scoring, table: &ScoreTable) -> Result<f64, String> {
    let scores = (0..task.entries.len())
        .flat_map(|entry| (0..table.cases()).filter_map(move |case| table.raw_value(entry, case)));
    match (scoring, task.objective) {
        _ if task.entries.is_empty() => Ok(1.0),
        (Scoring::Mean, Objective::Max) => {
            let declared = task.range[1].filter(|top| *top > 0.0).unwrap_or(1.0);
            match scores.fold(declared, f64::max) {
                highest if highest > declared => {
                    Err(format!("its judge gave a score of {highest}"))
                }
                _ => Ok(declared),
            }
        }
        (Scoring::Points, _) => full_score(task)
            .filter(|full| *full > 0.0)
            .ok_or("its points have no upper limit".to_owned()),
        (Scoring::Mean | Scoring::Golf, _) => Err("its lowest score wins".to_owned()),
        _ => Ok(1.0),
    }
}
