//! Cuts an event's run down to the one submission that counts for each entrant in each task.
//!
//! The freeze is applied here, before anything is scored. So no rank, relative score or rating that the
//! public sees can depend on a submission that came during the freeze.

use std::collections::{BTreeMap, HashMap};
use std::io;

use super::{Judgement, Judgements, Progress};
use crate::contest::{Class, Scoring};
use crate::event::{Counts, Ranking, Submission};
use crate::game::Verdict;
use crate::run::event::{Count, EventPlan, Part, Tries};
use crate::run::{Pairing, Run};
use crate::score::ScoreTable;
use crate::score::statistics::mean;

/// Which submissions' results are seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sight {
    All,
    /// All but those behind the freeze.
    Public,
}

/// A submission, or an entry of the contest file, which counts as submitted at the start.
#[derive(Clone, Copy)]
struct Try<'a> {
    submission: Option<&'a Submission>,
    /// Its position in the task and its judgement, if it is in the plan and may be seen.
    seen: Option<(usize, &'a Judgement)>,
}

impl<'a> Try<'a> {
    fn judged(&self) -> Option<(usize, &'a Judgement)> {
        self.seen.filter(|(_, judgement)| judgement.progress == Progress::Judged)
    }

    fn is_accepted(&self) -> bool {
        self.judged().is_some_and(|(_, judgement)| judgement.verdict == Some(Verdict::Accepted))
    }

    fn builds(&self) -> bool {
        self.judged().is_some_and(|(_, judgement)| judgement.builds())
    }

    fn is_held(&self) -> bool {
        self.seen.is_some_and(|(_, judgement)| judgement.progress == Progress::Held)
    }
}

/// The run whose standings are those of `run`. That is `run` itself, unless it is an event's whole run.
pub(crate) fn counted(run: &Run, sight: Sight) -> io::Result<&Run> {
    if run.plan.event.as_ref().is_none_or(|event| event.count.is_some()) {
        return Ok(run);
    }
    run.remembered_cut(sight as usize, || counted_anew(run, sight))
}

/// Like [`counted`], for a caller that will change the result. The run must be an event's.
pub(crate) fn counted_anew(run: &Run, sight: Sight) -> io::Result<Run> {
    let mut judgements = Judgements::default();
    judgements.update(run)?;
    count(run, &judgements, sight)
}

/// `judgements` must be up to date with the run, which must be an event's.
pub(crate) fn count(run: &Run, judgements: &Judgements, sight: Sight) -> io::Result<Run> {
    let mut event = run.plan.event.clone().ok_or(io::ErrorKind::InvalidInput)?;
    let mut numbers = HashMap::<String, usize>::from_iter(event.entrants.iter().cloned().zip(0..));
    for entry in run.plan.tasks.iter().flat_map(|task| &task.entries) {
        numbers.entry(entry.name.clone()).or_insert_with(|| {
            event.entrants.push(entry.name.clone());
            event.entrants.len() - 1
        });
    }
    let tries = vec![vec![Tries::default(); run.plan.tasks.len()]; event.entrants.len()];
    let mut counter = Counter {
        run,
        event: &event,
        judgements,
        sight,
        numbers: &numbers,
        count: Count { tries, ..Count::default() },
    };
    let parts =
        (0..run.plan.tasks.len()).map(|task| counter.part(task)).collect::<io::Result<Vec<_>>>()?;
    event.count = Some(counter.count);
    let authors = run.plan.class.authors(event.entrants.iter());
    let mut counted = run.cut(&parts, Some(event), run.plan.class.clone())?;
    for entry in counted
        .plan
        .tasks
        .iter_mut()
        .flat_map(|task| &mut task.entries)
        .filter(|one| one.submission.is_some())
    {
        entry.author.clone_from(&authors[numbers[&entry.name]]);
    }
    Ok(counted)
}

struct Counter<'a> {
    run: &'a Run,
    event: &'a EventPlan,
    judgements: &'a Judgements,
    sight: Sight,
    /// Each entrant's position, by name.
    numbers: &'a HashMap<String, usize>,
    count: Count,
}

impl<'a> Counter<'a> {
    fn sees(&self, submission: &Submission) -> bool {
        self.sight == Sight::All || !self.event.rules.hides(submission, self.event.freeze)
    }

    /// Each entrant's tries at a task, oldest first.
    fn tries(&mut self, task: usize) -> BTreeMap<usize, Vec<Try<'a>>> {
        let (plan, judgements) = (&self.run.plan.tasks[task], self.judgements);
        let (mut all, mut positions) = (BTreeMap::<usize, Vec<Try<'a>>>::new(), HashMap::new());
        let seen = |position: usize| (position, judgements.of(task, position));
        for (position, entry) in plan.entries.iter().enumerate() {
            match entry.submission {
                Some(id) => drop(positions.insert(id, position)),
                None => all
                    .entry(self.numbers[&entry.name])
                    .or_default()
                    .push(Try { submission: None, seen: Some(seen(position)) }),
            }
        }
        for submission in self
            .event
            .submissions
            .iter()
            .filter(|one| one.task == plan.name && self.event.rules.takes(one))
        {
            let is_seen = self.sees(submission);
            let one = Try {
                submission: Some(submission),
                seen: positions.get(&submission.id).copied().filter(|_| is_seen).map(seen),
            };
            self.count.is_frozen |= !is_seen;
            self.count.waiting += usize::from(is_seen && one.judged().is_none() && !one.is_held());
            self.count.held.extend(one.is_held().then_some(submission.id));
            all.entry(submission.entrant).or_default().push(one);
        }
        all.values_mut()
            .for_each(|own| own.sort_by_key(|one| one.submission.map(|one| (one.time, one.id))));
        all
    }

    fn part(&mut self, task: usize) -> io::Result<Part> {
        let (plan, all) = (&self.run.plan.tasks[task], self.tries(task));
        let (is_icpc, start) = (
            self.event.rules.ranking == Ranking::Icpc,
            self.event.rules.start_of(self.event.created, &self.event.submissions),
        );
        let merits = self.merits(
            task,
            all.values().flatten().filter_map(|one| Some(one.judged()?.0)).collect(),
        )?;
        let mut part = Part { task, ..Part::default() };
        for (entrant, mut own) in all {
            if let Some(first) = own.iter().position(Try::is_accepted).filter(|_| is_icpc) {
                own.truncate(first + 1);
            }
            let merit = |one: &Try<'_>| merits.get(&one.judged()?.0).copied();
            let best = own.iter().filter(|one| {
                one.builds()
                    && merit(one).is_some_and(|_| !is_icpc && plan.counts == Some(Counts::Best))
            });
            let best =
                best.reduce(|best, next| if merit(next) > merit(best) { next } else { best });
            let last = |is_wanted: fn(&Try<'a>) -> bool| own.iter().rfind(|one| is_wanted(one));
            // Work that only fails to build, or is held, still gets a row that says so. It meets no rival.
            let unbuilt = last(|one| one.judged().is_some()).or(last(Try::is_held));
            let chosen =
                best.or(last(Try::builds)).or(unbuilt.filter(|_| plan.tournament.is_none()));
            part.entries.extend(chosen.and_then(|one| Some(one.seen?.0)));
            let counting = chosen.filter(|one| one.judged().is_some());
            self.count.tries[entrant][task] = Tries {
                judged: own
                    .iter()
                    .filter(|one| if is_icpc { one.builds() } else { one.judged().is_some() })
                    .count(),
                pending: own.iter().filter(|one| one.judged().is_none()).count(),
                submission: counting.and_then(|one| Some(one.submission?.id)),
                minute: counting
                    .map(|one| one.submission.map_or(0, |one| one.time.since(start) / 60_000)),
                solved: plan.tournament.is_none() && counting.is_some_and(Try::is_accepted),
            };
        }
        part.entries.sort_unstable();
        if plan.tournament.is_some() {
            self.add_meetings(&mut part);
        }
        Ok(part)
    }

    /// A number for each of these entries that has a score, which is higher for a better one.
    fn merits(&self, task: usize, entries: Vec<usize>) -> io::Result<HashMap<usize, f64>> {
        let plan = &self.run.plan.tasks[task];
        if plan.scoring != Scoring::Relative || plan.tournament.is_some() {
            let merit = |entry| Some((entry, self.judgements.of(task, entry).merit?));
            return Ok(entries.into_iter().filter_map(merit).collect());
        }
        let part = [Part { task, entries, ..Part::default() }];
        let table = ScoreTable::of(&self.run.cut(&part, None, Class::default())?, 0, plan.cases());
        Ok(part[0]
            .entries
            .iter()
            .zip(0..)
            .map(|(&entry, row)| (entry, mean(&table.values(row))))
            .collect())
    }

    /// Lists the matches of the lineup that have a result, so that a new bot leaves its rivals their ranks.
    fn add_meetings(&mut self, part: &mut Part) {
        let (run, task) = (self.run, part.task);
        let (plan, lineup, lineups) =
            (&run.plan.tasks[task], run.lineup(task, |one| self.sees(one)), run.lineups(task));
        // Halfway through a thaw, revealed bots stand beside frozen ones, whom they have met as challengers.
        let is_mixed = lineup != lineups.present && lineup != lineups.frozen;
        for case in 0..plan.cases() {
            let mut seatings = plan.draw(case, lineup.clone());
            if is_mixed {
                seatings.extend(plan.challenges(case, &lineups));
                seatings.retain(|seating| {
                    seating.iter().all(|entry| lineup.binary_search(entry).is_ok())
                });
            }
            for entries in seatings {
                let pairing = Pairing { task, case, number: 0, entries };
                match run.result_of(&pairing) {
                    Some(_) => part.meetings.push((case, pairing.entries)),
                    None => self.count.unplayed += usize::from(!is_mixed),
                }
            }
        }
    }
}
