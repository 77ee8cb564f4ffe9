//! What a student reads first: the mark, and its reason.

use std::io;

use super::{Report, TaskReport, style};
use crate::game::Verdict;
use crate::score::{Mark, Standing};
use crate::text::plural;

/// A message is cut to this many characters. The student's own file has all of it.
const LONGEST_MESSAGE: usize = 300;

const NOTHING: &str = "Nothing was handed in under your name.";

/// A mark to two decimals, without zeros at the end.
pub(super) fn rounded(mark: f64) -> f64 {
    // Binary fractions can leave an exact half, such as 1.005, just below its true value.
    (mark * 100.0 + 1e-7).round() / 100.0
}

/// As in `7 of 10`.
pub(super) fn fraction(earned: f64, out_of: f64) -> String {
    format!("{} of {}", rounded(earned), rounded(out_of))
}

/// In an entrant's feedback, a paragraph for each task that is marked or that has no work.
pub(super) fn paragraphs(report: &Report<'_>) -> io::Result<Vec<String>> {
    let mut paragraphs = Vec::new();
    if !report.audience.is_entrant() {
        return Ok(paragraphs);
    }
    for task in report.shown_tasks() {
        for row in &task.entries {
            let words = row.mark.as_ref().map(|mark| of_entry(report, task, row, mark));
            paragraphs.extend(words.transpose()?);
        }
    }
    paragraphs.extend(absences(report).into_iter().map(|absence| absence.words));
    Ok(paragraphs)
}

/// Work that the reader of some feedback has not handed in.
pub(super) struct Absence<'a> {
    /// `None` if the absence is from the whole contest.
    pub task: Option<&'a str>,
    pub name: &'a str,
    pub words: String,
}

/// What every format must tell the reader of this feedback about missing work. Other reports have none.
pub(super) fn absences<'a>(report: &'a Report<'_>) -> Vec<Absence<'a>> {
    if !report.audience.is_entrant() {
        return Vec::new();
    }
    let of_tasks = report.shown_tasks().filter_map(|task| {
        let person = task.missing.first()?;
        let words = of_absentee(task, person.row);
        Some(Absence { task: Some(&task.name), name: &person.name, words })
    });
    let of_all = report.empty_handed.first();
    let of_all = of_all.map(|name| Absence { task: None, name, words: NOTHING.to_owned() });
    of_tasks.chain(of_all).collect()
}

/// What someone without an entry in a task is told. `person` is their row in the roster.
pub(super) fn of_absentee(task: &TaskReport, person: usize) -> String {
    match task.absentees_marks.get(&person) {
        Some(mark) if mark.look.is_some() => headline(task, mark),
        Some(mark) if mark.kept.is_some() => {
            format!(
                "{} This marking found nothing handed in under your name.",
                headline(task, mark)
            )
        }
        Some(mark) => format!("{} {NOTHING}", headline(task, mark)),
        None => format!("{}: nothing was handed in under your name.", task.name),
    }
}

pub(super) fn headline(task: &TaskReport, mark: &Mark) -> String {
    if let Some(words) = &mark.kept {
        return format!("{}: {words}.", task.name);
    }
    match (mark.earned, &mark.look) {
        (Some(earned), _) if mark.is_teachers => {
            format!("{}: {}, as given by your teacher.", task.name, fraction(earned, mark.out_of))
        }
        (Some(earned), _) => format!("{}: {}.", task.name, fraction(earned, mark.out_of)),
        (None, look) => {
            let reason = look.as_deref().unwrap_or_default();
            format!("{}: no mark yet, as the work needs a look: {reason}.", task.name)
        }
    }
}

/// A mark and its reason. The report must be one for entrants, since a student reads this.
pub(super) fn of_entry(
    report: &Report<'_>,
    task: &TaskReport,
    row: &Standing,
    mark: &Mark,
) -> io::Result<String> {
    let mut sentences = vec![headline(task, mark)];
    if mark.earned.is_none() || mark.is_teachers || mark.kept.is_some() {
        return Ok(sentences.remove(0));
    }
    sentences.push(format!("Cases accepted: {} of {}.", row.accepted_cases, row.cases));
    let groups = task.groups.iter().flatten().map(|group| {
        let earned = row.groups.of(&group.name).map_or(0.0, |points| points.score);
        let full = group.full.map(|full| format!(" of {}", style::points(full)));
        format!("{} {}{}", group.heading, style::points(earned), full.unwrap_or_default())
    });
    if let groups @ [_, ..] = &Vec::from_iter(groups)[..] {
        sentences.push(format!("Points: {}.", groups.join(", ")));
    }
    if rounded(mark.deducted) > 0.0 {
        let days = plural(mark.late_days, "day");
        sentences.push(format!("It was {days} late, which cost {}.", rounded(mark.deducted)));
    }
    sentences.extend(first_failure(report, task, row)?);
    Ok(sentences.join(" "))
}

/// Why an entry needs a look, if this is feedback that opens with that reason.
pub(super) fn opening_look<'r>(report: &Report<'_>, row: &'r Standing) -> Option<&'r String> {
    let mark = row.mark.as_ref().filter(|mark| report.audience.is_entrant() && mark.kept.is_none());
    mark?.look.as_ref()
}

/// Whether this is feedback whose opening has said all that the entry's first failure would.
pub(super) fn opens_with_failure(
    report: &Report<'_>,
    task: &TaskReport,
    row: &Standing,
) -> io::Result<bool> {
    let Some((look, (case, _))) = opening_look(report, row).zip(row.failure) else {
        return Ok(false);
    };
    Ok(report.shown(task.place(row, case))?.message.as_ref() == Some(look))
}

/// Why the build failed, or else the first case that the student may see, or else any case.
fn first_failure(
    report: &Report<'_>,
    task: &TaskReport,
    row: &Standing,
) -> io::Result<Option<String>> {
    let Some((first, _)) = row.failure else { return Ok(None) };
    let is_open_failure = |&case: &usize| {
        let verdict = report.verdict(task.place(row, case));
        !report.hides(task.index, case)
            && verdict.is_some_and(|verdict| verdict != Verdict::Accepted)
    };
    let case = (first..task.case_count).find(is_open_failure).unwrap_or(first);
    let shown = report.shown(task.place(row, case))?;
    // The first line sums the message up. The others repeat it, in columns that a paragraph would lose.
    let words = Vec::from_iter(shown.first_line().split_whitespace()).join(" ");
    let message = match words.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words,
    };
    Ok(Some(match shown.verdict {
        Verdict::BuildFailed => format!("It could not be built: {message}"),
        verdict if shown.message.is_some() => {
            format!("Case {} failed ({verdict}): {message}", shown.case)
        }
        verdict => format!("A hidden case failed ({verdict})."),
    }))
}
