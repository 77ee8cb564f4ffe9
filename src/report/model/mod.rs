//! The report: a run that has been scored, and cut once for its audience.
//!
//! Every format renders a [`Report`]. The run is private to this folder, so a format can print only
//! what the audience may see. The standings are plain data. The matches may be too many to hold, so
//! the methods in `matches.rs` and `shown.rs` read and cut them on demand.

mod audience;
mod by_case;
mod complaint;
mod event;
mod host_paths;
mod marks;
mod matches;
mod meetings;
mod replays;
mod shown;
mod task;

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

pub(crate) use self::audience::Audience;
pub(super) use self::by_case::CaseRow;
pub(crate) use self::complaint::{Complaint, complaint};
pub(crate) use self::event::{EventReport, visit_submission};
use self::matches::Lookups;
pub(super) use self::replays::{ReplaySource, TOO_LARGE};
pub(crate) use self::shown::Shown;
pub(crate) use self::task::TaskReport;
use crate::game::Seed;
use crate::run::{Filter, Run, Shard};
use crate::score::event::counted;
use crate::score::{Benchmark, Breakdown, History, HistoryRow, Overall, ScoreTable, standings};

#[derive(Clone)]
pub(crate) struct Report<'a> {
    pub name: String,
    pub audience: Audience,
    pub filter: Filter,
    /// What only the host is told.
    pub private: Option<Private<'a>>,
    pub shard: Option<Shard>,
    pub event: Option<EventReport>,
    /// How many matches the last command on the run played, and how many it reused.
    pub played: u64,
    pub reused: u64,
    /// Every task of the run. Formats list only the [`shown_tasks`](Self::shown_tasks).
    pub tasks: Vec<TaskReport>,
    /// The entrants, best first.
    pub overall: Vec<Overall>,
    /// Whether the overall table says anything that the tasks' own tables do not.
    pub needs_overall: bool,
    /// Whether any entry of the run has cautions, so that exports need a column for them.
    pub has_cautions: bool,
    /// How many matches of a whole contest have no result. A benchmark counts by program instead.
    pub unplayed: usize,
    /// Without a roster, the entrants whose folder holds no entry for any task.
    pub empty_handed: Vec<String>,
    /// Every version of each program, oldest first, if the history was asked for.
    pub history: Option<Vec<HistoryRow>>,
    /// The scores of those versions by kind of case.
    pub history_breakdowns: Vec<Breakdown>,
    /// Each entry's score on each case, if that was asked for.
    pub(super) by_case: Option<Vec<CaseRow>>,
    run: &'a Run,
    lookups: Arc<Lookups>,
}

#[derive(Clone)]
pub(crate) struct Private<'a> {
    pub folder: &'a Path,
    pub seed: &'a Seed,
}

impl<'a> Report<'a> {
    /// The whole run. A run whose entrants have aliases is public, even if the host asks for it.
    pub(crate) fn new(run: &'a Run, audience: Audience) -> io::Result<Self> {
        let is_demoted = run.is_anonymous() && audience == Audience::Host;
        let audience = if is_demoted { Audience::Public } else { audience };
        let run = counted(run, audience.sight())?;
        let (plan, event) = (&run.plan, EventReport::of(run));
        let (mut tables, mut rows) = (Vec::new(), Vec::new());
        for (task, own) in plan.tasks.iter().enumerate() {
            let cases = plan.bench.as_ref().map(|bench| Benchmark::cases(run, bench));
            tables.push(ScoreTable::of(run, task, cases.unwrap_or(own.cases())));
            rows.push(standings(run, task, &tables[task])?);
        }
        let mut overall = Overall::of(plan, &rows);
        // The roster is private, so the public is not told who is on it and handed in nothing.
        overall.retain(|entrant| {
            audience != Audience::Public || entrant.tasks() > 0 || !entrant.tries.is_empty()
        });
        let tasks = rows.into_iter().zip(&tables).enumerate();
        let tasks =
            tasks.map(|(task, (rows, table))| TaskReport::new(run, task, table, rows, audience));
        let tasks = tasks.collect::<io::Result<Vec<_>>>()?;
        let lists_folders = plan.class.roster.is_none();
        let private = Private { folder: &run.path, seed: &plan.seed };
        let mut report = Self {
            name: plan.name.clone(),
            audience,
            filter: Filter::default(),
            private: (audience == Audience::Host).then_some(private),
            shard: plan.shard,
            played: plan.played,
            reused: plan.reused,
            needs_overall: event.is_some() || overall.iter().any(|entrant| entrant.tasks() > 1),
            has_cautions: tasks
                .iter()
                .flat_map(|task| &task.entries)
                .any(|row| !row.cautions.is_empty()),
            unplayed: if plan.bench.is_some() { 0 } else { run.unplayed() }
                + event.as_ref().map_or(0, |event| event.unplayed),
            event,
            empty_handed: if lists_folders { plan.class.empty_handed.clone() } else { Vec::new() },
            history: None,
            history_breakdowns: Vec::new(),
            by_case: None,
            lookups: Arc::new(Lookups::new(tables, &tasks)),
            tasks,
            overall,
            run,
        };
        report.give_marks(&Filter::default());
        Ok(report)
    }

    /// Drops the rows that a filter leaves out. Ranks and points stay those of the whole run.
    pub(crate) fn narrowed(mut self, filter: Filter) -> Self {
        if !filter.tasks.is_empty() {
            self.give_marks(&filter);
        }
        self.narrow(filter);
        self
    }

    fn narrow(&mut self, filter: Filter) {
        self.tasks.iter_mut().for_each(|task| task.narrow(&filter));
        let entries = self.tasks.iter().flat_map(|task| &task.entries);
        let shown: HashSet<&String> = entries.map(|row| &row.name).collect();
        self.overall.retain(|row| match row.tasks() {
            0 => lists_absentee(&filter, &row.name),
            _ => shown.contains(&row.name),
        });
        self.empty_handed.retain(|name| lists_absentee(&filter, name));
        self.needs_overall &= filter.tasks.is_empty();
        self.filter = filter;
    }

    /// Adds the versions that the filter admits, and breaks their scores down by some properties.
    pub(super) fn with_history(mut self, properties: &[String]) -> io::Result<Self> {
        let mut all = Vec::new();
        for task in self.tasks.iter().filter(|task| self.filter.has_task(&task.name)) {
            let mut history = History::of(self.run, task.index)?;
            for property in properties {
                self.history_breakdowns.push(history.breakdown(self.run, property)?);
            }
            history.rows.retain(|row| {
                self.filter.has_entry(&row.version.name) || self.filter.has_entry(&row.label())
            });
            all.extend(history.rows);
        }
        let shown = HashSet::<String>::from_iter(all.iter().map(HistoryRow::label));
        for kind in self.history_breakdowns.iter_mut().flat_map(|breakdown| &mut breakdown.kinds) {
            kind.programs.retain(|version| shown.contains(&version.name));
        }
        Ok(Self { history: Some(all), ..self })
    }

    pub(crate) fn shown_tasks(&self) -> impl Iterator<Item = &TaskReport> + Clone {
        self.tasks.iter().filter(|task| task.is_shown)
    }

    /// In a run of `bench`, the only task and its statistics.
    pub(super) fn benchmark(&self) -> Option<(&TaskReport, &Benchmark)> {
        self.tasks.first().and_then(|task| Some((task, task.benchmark.as_ref()?)))
    }

    /// In feedback, what anonymous reports call the entrant.
    pub(super) fn alias(&self) -> Option<&String> {
        let has_entry = self.tasks.iter().any(|task| !task.entries.is_empty());
        let has_alias = has_entry && self.audience.is_entrant() && self.run.is_anonymous();
        self.filter.entries.first().filter(|_| has_alias)
    }

    pub(super) fn alias_notice(&self) -> Option<String> {
        self.alias().map(|alias| format!("In anonymous results you are {alias}."))
    }
}

/// Someone who handed in nothing has no verdict, so any filter by verdict leaves them out.
fn lists_absentee(filter: &Filter, name: &str) -> bool {
    filter.verdicts.is_empty() && filter.has_entry(name)
}
