//! The result of one submission by itself.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use crate::contest::{Class, Scoring};
use crate::event::Moment;
use crate::game::Verdict;
use crate::run::event::Part;
use crate::run::{AWAITS_GRADER, Place, Run, Summary};
use crate::score::standings::merit_of;
use crate::score::{ScoreTable, standings};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Progress {
    #[default]
    Waiting,
    Held,
    Judged,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Judgement {
    pub progress: Progress,
    /// How many of the cases that it must play have a result, and how many were accepted.
    pub played: usize,
    pub accepted: usize,
    /// Once it is judged, its first verdict that is not `accepted`, or else `accepted`.
    pub verdict: Option<Verdict>,
    /// Under relative scoring this is the mean raw score. A bot has a rating in place of it.
    pub score: Option<f64>,
    /// Higher for a better score.
    pub(super) merit: Option<f64>,
    /// Why it is held.
    pub hold: Option<String>,
    /// When its first and its last result came.
    pub span: Option<[Moment; 2]>,
}

/// The judgement of each entry of a run. Only those whose results have changed are worked out again.
#[derive(Default)]
pub(crate) struct Judgements(HashMap<(usize, usize), (u64, Judgement)>);

impl Judgement {
    pub(crate) fn builds(&self) -> bool {
        self.verdict.is_some_and(|verdict| verdict != Verdict::BuildFailed)
    }
}

impl Judgements {
    pub(crate) fn of(&self, task: usize, entry: usize) -> &Judgement {
        &self.0[&(task, entry)].1
    }

    pub(crate) fn update(&mut self, run: &Run) -> io::Result<()> {
        for (task, plan) in run.plan.tasks.iter().enumerate() {
            let terms =
                serde_json::to_string(&(plan.scoring, plan.objective, &plan.groups, plan.range))?;
            for entry in 0..plan.entries.len() {
                let (results, due) = results_of(run, task, entry);
                let mut hasher = DefaultHasher::new();
                (&terms, due, plan.entries[entry].key).hash(&mut hasher);
                results.iter().for_each(|result| result.line().hash(&mut hasher));
                let stamp = hasher.finish();
                // A grader's answer is no result of the journal, so it can come without changing the stamp.
                let is_known = |(known, old): &(u64, Judgement)| {
                    *known == stamp && (old.progress == Progress::Judged || plan.groups.is_none())
                };
                if !self.0.get(&(task, entry)).is_some_and(is_known) {
                    self.0
                        .insert((task, entry), (stamp, judge(run, (task, entry), &results, due)?));
                }
            }
        }
        Ok(())
    }
}

/// The results that an entry's verdict rests on, and how many it needs.
fn results_of(run: &Run, task: usize, entry: usize) -> (Vec<Summary>, usize) {
    let plan = &run.plan.tasks[task];
    if plan.tournament.is_some() {
        return (run.result_of(&plan.trial(task, entry)).copied().into_iter().collect(), 1);
    }
    let due = run.cases_due(task, entry);
    ((0..due).filter_map(|case| run.result(Place { task, entry, case }).copied()).collect(), due)
}

fn judge(
    run: &Run,
    (task, entry): (usize, usize),
    results: &[Summary],
    due: usize,
) -> io::Result<Judgement> {
    let accepted = results.iter().filter(|result| result.verdict == Verdict::Accepted).count();
    let waiting = Judgement { played: results.len(), accepted, ..Judgement::default() };
    let held =
        |why: String| Judgement { progress: Progress::Held, hold: Some(why), ..waiting.clone() };
    if let Some(broken) = results.iter().find(|result| result.verdict == Verdict::RefereeError) {
        return Ok(held(run.played(broken)?.result.outcome().message.clone()));
    } else if results.len() < due || due == 0 {
        return Ok(waiting);
    }
    let ends =
        [results.iter().min_by_key(|one| one.line()), results.iter().max_by_key(|one| one.line())];
    let [first, last] = ends.map(|result| run.played(result?).ok()?.ended);
    let judged = Judgement {
        progress: Progress::Judged,
        span: first.zip(last).map(Into::into),
        ..waiting.clone()
    };
    let plan = &run.plan.tasks[task];
    if plan.tournament.is_some() {
        return Ok(Judgement { verdict: run.trial_verdict(task, entry), ..judged });
    }
    let alone =
        run.cut(&[Part { task, entries: vec![entry], ..Part::default() }], None, Class::default())?;
    let table = ScoreTable::of(&alone, 0, plan.cases());
    let row = standings(&alone, 0, &table)?.remove(0);
    Ok(match row.judge_error {
        Some(error) if error.ends_with(AWAITS_GRADER) => waiting,
        Some(error) => held(error),
        None => Judgement {
            verdict: row.verdict(),
            score: if plan.scoring == Scoring::Relative { row.raw_score } else { row.score },
            merit: merit_of(plan, &table, &row),
            ..judged
        },
    })
}
