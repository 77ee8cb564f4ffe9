//! Follows the event's run and its database. It scores them once for each change, however many are watching.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use super::Event;
use super::reply::Packed;
use super::setup::Setup;
use crate::event::{Moment, Phase, Records, identifier};
use crate::process::Interrupt;
use crate::report::html::event::{Table, TableRow};
use crate::report::{Audience, Report};
use crate::run::event::{EventPlan, Stage};
use crate::run::{Run, RunStamp};
use crate::score::event::{Judgement, Judgements, count};
use crate::score::points_for;
use crate::serve::scoreboard::TICK;
use crate::text::visible;

/// The pause after scoring is this many times as long as the scoring took.
const PAUSE_PER_WORK: u32 = 4;

/// All that changes while the event is judged.
#[derive(Default)]
pub(super) struct Live {
    pub scored: Arc<Scored>,
    pub stages: HashMap<u32, Stage>,
    /// Why judging or scoring may be behind.
    pub problem: Option<String>,
}

#[derive(Default)]
pub(super) struct Scored {
    /// The records that it was scored with.
    pub records: Arc<Records>,
    /// By the submission's id, for each that is in the run's plan.
    pub results: HashMap<u32, Outcome>,
    pub public: Arc<Standings>,
    pub whole: Arc<Standings>,
}

pub(super) struct Outcome {
    /// Its task and its position in the run's plan.
    pub place: (usize, usize),
    pub judgement: Judgement,
}

/// The standings for one audience.
#[derive(Default)]
pub(super) struct Standings {
    pub table: Table,
    pub packed: Packed,
    /// The submissions that count.
    pub counting: HashSet<u32>,
    /// The points that each submission gets or would get, where those are known.
    pub points: HashMap<u32, f64>,
}

/// What the standings depend on.
struct Inputs {
    stamp: RunStamp,
    records: Arc<Records>,
    setup: Arc<Setup>,
    phase: Phase,
}

impl PartialEq for Inputs {
    fn eq(&self, other: &Self) -> bool {
        (self.stamp, self.phase) == (other.stamp, other.phase)
            && Arc::ptr_eq(&self.records, &other.records)
            && Arc::ptr_eq(&self.setup, &other.setup)
    }
}

pub(in crate::serve) struct Board<'a> {
    event: &'a Event,
    judgements: Judgements,
    last: Option<Inputs>,
    scored: Arc<Scored>,
    /// Why the last scoring failed.
    fault: Option<String>,
    next_scoring: Instant,
    /// What the open pages were last told of, besides `Live`.
    announced: Option<(Arc<Records>, bool)>,
}

impl Event {
    /// A board that has scored the results so far, so that a restarted server never shows an empty table.
    pub(in crate::serve) fn board(&self) -> Board<'_> {
        let mut board = Board {
            event: self,
            judgements: Judgements::default(),
            last: None,
            scored: Arc::default(),
            fault: None,
            next_scoring: Instant::now(),
            announced: None,
        };
        board.update();
        board
    }
}

impl Board<'_> {
    pub(in crate::serve) fn run(mut self, stop: &Interrupt, notify: &dyn Fn(String)) {
        let mut told = None;
        while !stop.is_raised() {
            std::thread::sleep(TICK);
            self.update();
            let fault = self.fault.clone().or(self
                .event
                .failure
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .clone());
            fault.iter().filter(|_| fault != told).cloned().for_each(notify);
            told = fault;
        }
    }

    fn update(&mut self) {
        let (event, began) = (self.event, Instant::now());
        let (setup, records) = (event.setup(), event.intake.database.records());
        let news =
            records.as_ref().ok().map(|records| (records.clone(), setup.is_any_time_unknown()));
        if began >= self.next_scoring {
            let phase = setup.rules.phase_at(Moment::now());
            let inputs = records.map(|records| Inputs {
                stamp: RunStamp::of(&event.folder),
                records,
                setup,
                phase,
            });
            if inputs.as_ref().ok() != self.last.as_ref() {
                self.fault = inputs
                    .and_then(|inputs| self.score(inputs))
                    .err()
                    .map(|error| error.to_string());
                let pause = if self.fault.is_some() {
                    Duration::from_secs(1)
                } else {
                    began.elapsed() * PAUSE_PER_WORK
                };
                self.next_scoring = Instant::now() + pause;
            }
        }
        let status = event.status.lock().unwrap_or_else(PoisonError::into_inner).problem.clone();
        let failure = event.failure.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let live = Live {
            scored: self.scored.clone(),
            stages: event.intake.stages().into_iter().collect(),
            problem: status.or(self.fault.clone()).or(failure),
        };
        let is_known = (news.as_ref().zip(self.announced.as_ref()))
            .is_some_and(|(new, old)| Arc::ptr_eq(&new.0, &old.0) && new.1 == old.1);
        self.announced = news;
        event.live.send_if_modified(|old| {
            let is_same = Arc::ptr_eq(&old.scored, &live.scored)
                && (&old.stages, &old.problem) == (&live.stages, &live.problem);
            *old = live.into();
            !is_same || !is_known
        });
    }

    fn score(&mut self, inputs: Inputs) -> io::Result<()> {
        let earlier = self.last.take().map(|last| last.stamp);
        self.follow_run(&inputs, earlier)?;
        let run = self.event.run.read().unwrap_or_else(PoisonError::into_inner);
        let mut scored = Scored { records: inputs.records.clone(), ..Scored::default() };
        scored.public = Standings::of(unranked(&inputs.records))?.into();
        scored.whole = scored.public.clone();
        if let Some(run) = &*run {
            self.judgements.update(run)?;
            for (task, plan) in run.plan.tasks.iter().enumerate() {
                let entries = plan.entries.iter().enumerate();
                scored.results.extend(entries.filter_map(|(entry, planned)| {
                    let judgement = self.judgements.of(task, entry).clone();
                    Some((planned.submission?, Outcome { place: (task, entry), judgement }))
                }));
            }
            scored.whole = self.standings(run, Audience::Host, &scored)?.into();
            let rules = &inputs.setup.rules;
            if inputs.records.submissions.iter().any(|one| rules.hides(one, inputs.records.freeze))
                && inputs.phase != Phase::Before
            {
                scored.public = self.standings(run, Audience::Public, &scored)?.into();
            } else if inputs.phase != Phase::Before {
                scored.public = scored.whole.clone();
            }
        }
        (self.scored, self.last) = (scored.into(), Some(inputs));
        Ok(())
    }

    /// Brings the run up to date. The plan on the disk may lag, so the newest rules and records replace its own.
    fn follow_run(&mut self, inputs: &Inputs, earlier: Option<RunStamp>) -> io::Result<()> {
        let (folder, stamp) = (&self.event.folder, inputs.stamp);
        let mut run = self.event.run.write().unwrap_or_else(PoisonError::into_inner);
        let followed =
            run.as_mut().zip(earlier).filter(|(_, earlier)| stamp.extends_journal_of(*earlier));
        let is_followed = followed.is_some_and(|(run, earlier)| {
            (stamp.continues(earlier) || run.reread_plan().is_ok()) && run.catch_up().is_ok()
        });
        if !is_followed {
            (*run, self.judgements) = (None, Judgements::default());
            *run = Run::is_at(folder)
                .then(|| Run::open(folder))
                .transpose()
                .map_err(io::Error::other)?;
        }
        // The folder may still hold the run of another event, whose submissions have the same ids.
        run.take_if(|run| {
            run.plan.event.as_ref().is_none_or(|event| event.id != inputs.records.id)
        });
        if let Some(run) = &mut *run {
            run.plan.event = Some(EventPlan::new(
                inputs.setup.rules.clone(),
                &self.event.intake.database,
                &inputs.records,
            ));
        }
        Ok(())
    }

    fn standings(&self, run: &Run, audience: Audience, scored: &Scored) -> io::Result<Standings> {
        let counted = count(run, &self.judgements, audience.sight())?;
        // The table holds nothing of a hidden case, so the host's can be everyone's while nothing is frozen.
        let report = Report::new(&counted, Audience::Public)?;
        let teams = HashMap::<_, _>::from_iter(
            scored.records.entrants.iter().map(|one| (&*one.name, &one.username)),
        );
        let team_of = |name: &str| {
            teams.get(name).map_or_else(|| house_team(name), |&username| username.clone())
        };
        let mut standings = Standings::of(Table::new(&report, team_of))?;
        for (id, Outcome { place: (task, _), judgement }) in &scored.results {
            let points =
                |score| points_for(&run.plan.tasks[*task], score, report.tasks[*task].best_score);
            standings.points.extend(judgement.score.and_then(points).map(|points| (*id, points)));
        }
        for cell in standings.table.rows.iter().flat_map(|row| &row.cells) {
            standings.counting.extend(cell.tries.submission);
            standings.points.extend(cell.tries.submission.map(|id| (id, cell.points)));
        }
        Ok(standings)
    }
}

impl Standings {
    fn of(table: Table) -> io::Result<Self> {
        Ok(Self { packed: Packed::json(&table)?, table, ..Self::default() })
    }
}

/// The table before the start, which names no task.
fn unranked(records: &Records) -> Table {
    let rows = records.entrants.iter().filter(|one| !one.is_removed).map(|entrant| TableRow {
        rank: 1,
        name: visible(&entrant.name),
        team: entrant.username.clone(),
        ..TableRow::default()
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by(|a, b| a.team.cmp(&b.team));
    Table { rows, ..Table::default() }
}

/// The API's id for one of the contest file's own entries. No username has a dot.
fn house_team(name: &str) -> String {
    format!("{}.{:.5}", identifier(name, "entry"), blake3::hash(name.as_bytes()).to_hex())
}
