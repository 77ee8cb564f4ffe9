//! One task of a report.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use serde::Serialize;

use super::{Audience, lists_absentee};
use crate::contest::Scoring;
use crate::contest::groups::Group;
use crate::game::Objective;
use crate::run::{Filter, Place, Run};
use crate::score::{Benchmark, Interval, Mark, Performance, ScoreTable, Standing, class};

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct TaskReport {
    /// The task's place in the run.
    pub index: usize,
    pub name: String,
    pub game: String,
    pub scoring: Scoring,
    pub objective: Objective,
    pub weight: f64,
    /// Whether the filter has left anything of the task.
    pub is_shown: bool,
    /// How many cases count. A benchmark that is decided early has planned more.
    pub case_count: usize,
    pub planned_cases: usize,
    pub has_hidden_cases: bool,
    /// The sum of all the golf bonuses, if the game has any.
    pub full_bonus: Option<u64>,
    /// Each group that has a column, if the task has groups.
    pub groups: Option<Vec<GroupColumn>>,
    /// This and the next three describe all the entries, whatever the filter.
    pub entry_count: usize,
    pub best_score: Option<f64>,
    pub has_authors: bool,
    pub is_any_held: bool,
    /// The roster's people who have no entry.
    pub missing: Vec<Absentee>,
    /// What a marked task is out of, or what the teacher must settle before anyone gets a mark.
    #[serde(skip)]
    pub out_of: Option<Result<f64, String>>,
    /// The marks of people who have no entry, by their row: the teacher's, or the need for a look.
    #[serde(skip)]
    pub absentees_marks: BTreeMap<usize, Mark>,
    /// Best first.
    #[serde(skip)]
    pub entries: Vec<Standing>,
    #[serde(skip)]
    pub tournament: Option<Arc<Field>>,
    #[serde(skip)]
    pub benchmark: Option<Benchmark>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct GroupColumn {
    pub name: String,
    pub heading: String,
    /// The most points that the group gives, if there is a limit.
    pub full: Option<f64>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Absentee {
    #[serde(skip)]
    pub row: usize,
    pub name: String,
    pub id: Option<String>,
}

/// What holds for all the entries of a tournament, whatever the filter.
pub(crate) struct Field {
    pub seats: usize,
    /// The names, best first.
    pub ranking: Vec<String>,
    /// The places in `ranking` that are not a baseline's.
    pub contenders: Vec<usize>,
    pub is_anyone_rated: bool,
    /// The first seat's mean score, where 0.5 is no advantage, and its 95% interval.
    pub first_seat: Option<(f64, Interval)>,
    /// The names in each group that no match links with another. Empty if all are linked.
    pub groups: Vec<BTreeSet<String>>,
}

impl TaskReport {
    pub(super) fn new(
        run: &Run,
        index: usize,
        table: &ScoreTable,
        mut entries: Vec<Standing>,
        audience: Audience,
    ) -> io::Result<Self> {
        let (plan, bench) = (&run.plan.tasks[index], run.plan.bench.as_ref());
        let mut benchmark = bench.map(|bench| Benchmark::of(run, bench, table)).transpose()?;
        benchmark.iter_mut().for_each(|benchmark| audience.cut_benchmark(benchmark));
        entries.iter_mut().for_each(|row| audience.cut_standing(row));
        if audience == Audience::Host && bench.is_none() {
            let mut identical = class::identical(plan);
            entries.iter_mut().for_each(|row| row.notes.extend(identical[row.entry].take()));
        }
        let missing = class::missing(&run.plan, plan).into_iter();
        let missing =
            missing.map(|person| Absentee { row: person.row, name: person.name, id: person.id });
        let columns = |root: &Group| {
            let full =
                BTreeMap::from_iter(root.all().into_iter().map(|one| (&*one.name, one.range()[1])));
            let column = |(name, heading): (&str, &str)| GroupColumn {
                name: name.to_owned(),
                heading: heading.to_owned(),
                full: full[name],
            };
            root.columns().map(column).collect()
        };
        let names = |group: &Vec<usize>| {
            group.iter().map(|&entry| plan.entries[entry].name.clone()).collect()
        };
        let field = plan.tournament.zip(table.tournament.as_ref()).map(|(rules, results)| Field {
            seats: rules.seats,
            ranking: entries.iter().map(|row| row.name.clone()).collect(),
            contenders: (0..entries.len()).filter(|&place| !entries[place].is_baseline).collect(),
            is_anyone_rated: entries.iter().flat_map(|row| &row.rated).any(|one| one.elo.is_some()),
            first_seat: results.first_seat,
            groups: results.groups.iter().map(names).collect(),
        });
        Ok(Self {
            index,
            name: plan.name.clone(),
            game: plan.game.clone(),
            scoring: plan.scoring,
            objective: plan.objective,
            weight: plan.weight,
            is_shown: true,
            case_count: table.cases(),
            planned_cases: plan.cases(),
            has_hidden_cases: (0..plan.cases()).any(|case| !plan.is_sample(case)),
            full_bonus: plan.bonuses.iter().copied().reduce(|sum, bonus| sum + bonus),
            groups: plan.groups.as_ref().map(columns),
            entry_count: entries.len(),
            best_score: entries.first().and_then(|row| row.score),
            has_authors: entries.iter().any(|row| row.author.is_some()),
            is_any_held: run.holds(index).is_any_held(),
            missing: missing.filter(|_| audience != Audience::Public).collect(),
            out_of: None,
            absentees_marks: BTreeMap::new(),
            entries,
            tournament: field.map(Arc::new),
            benchmark,
        })
    }

    pub(super) fn narrow(&mut self, filter: &Filter) {
        let has_task = filter.has_task(&self.name);
        let has_verdict = |row: &Standing| {
            filter.verdicts.is_empty() || filter.verdicts.iter().any(|one| row.count(*one) > 0)
        };
        self.entries.retain(|row| has_task && filter.has_entry(&row.name) && has_verdict(row));
        self.missing.retain(|person| lists_absentee(filter, &person.name));
        // A task that has no entry yet shows as an empty table.
        let lists_everyone = has_task && filter.entries.is_empty() && filter.verdicts.is_empty();
        self.is_shown = lists_everyone || !self.entries.is_empty();
        let Some(benchmark) = &mut self.benchmark else { return };
        let is_shown = |entry| self.entries.iter().any(|row| row.entry == entry);
        benchmark.comparisons.retain(|pair| is_shown(pair.a) && is_shown(pair.b));
        benchmark.changes.retain(|change| filter.has_entry(&change.current.version.name));
        benchmark.rated_edits.retain(|row| filter.has_entry(&row.version.name));
        benchmark.versions.retain(|row| filter.has_entry(&row.version.name));
        for kind in benchmark.breakdowns.iter_mut().flat_map(|breakdown| &mut breakdown.kinds) {
            kind.programs.retain(|program| self.entries.iter().any(|row| row.name == program.name));
        }
    }

    /// The name of an entry that the report shows, by its place in the plan.
    pub(crate) fn name_of(&self, entry: usize) -> &str {
        self.entries.iter().find(|row| row.entry == entry).map_or("", |row| &row.name)
    }

    /// In a run of `bench`, each program's standing with its figures.
    pub(crate) fn performances(&self) -> impl Iterator<Item = (&Standing, &Performance)> {
        self.entries.iter().filter_map(|row| Some((row, row.performance.as_ref()?)))
    }

    /// Where the entry of `row` plays a case.
    pub(crate) fn place(&self, row: &Standing, case: usize) -> Place {
        Place { task: self.index, entry: row.entry, case }
    }

    /// How many entries meet in one match, at most.
    pub(crate) fn seats(&self) -> usize {
        self.tournament.as_ref().map_or(1, |field| field.seats)
    }
}
