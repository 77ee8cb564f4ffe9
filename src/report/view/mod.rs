//! A run as one report shows it: scored, narrowed, and cut for its audience.
//!
//! Every format reads matches through [`View::shown`], so that none can leak what another hides.

mod audience;
mod host_paths;
mod scores;
mod shown;

use std::io;
use std::sync::Arc;

pub(crate) use self::audience::Audience;
use self::scores::Scores;
pub(crate) use self::shown::Shown;
use crate::contest::Person;
use crate::game::Seed;
use crate::run::plan::TaskPlan;
use crate::run::{Filter, Pairing, Place, Run};
use crate::score::{Benchmark, Overall, ScoreTable, Standing};

#[derive(Clone)]
pub(crate) struct View<'a> {
    pub run: &'a Run,
    pub filter: Filter,
    pub audience: Audience,
    /// It lists every version of each program.
    pub shows_history: bool,
    /// For each task, what its matches count for.
    pub tables: Arc<[ScoreTable]>,
    /// For a run of `bench`. Its programs are not narrowed: ask [`shows_entry`](Self::shows_entry).
    pub benchmark: Option<Benchmark>,
    scores: Arc<Scores>,
}

impl<'a> View<'a> {
    /// For the host, or else for the public. A run with aliases is never for the host.
    pub(crate) fn new(run: &'a Run, filter: Filter, is_public: bool) -> io::Result<Self> {
        let is_public = is_public || run.is_anonymous();
        Self::of(run, filter, if is_public { Audience::Public } else { Audience::Host })
    }

    pub(crate) fn of(run: &'a Run, filter: Filter, audience: Audience) -> io::Result<Self> {
        let bench = run.plan.bench.as_ref();
        let tables = run.plan.tasks.iter().enumerate().map(|(task, plan)| {
            let cases = bench.map_or(plan.cases(), |bench| Benchmark::cases(run, bench));
            ScoreTable::of(run, task, cases)
        });
        let tables: Arc<[ScoreTable]> = tables.collect();
        let mut benchmark = bench.map(|bench| Benchmark::of(run, bench, &tables[0])).transpose()?;
        if let Some(benchmark) = benchmark.as_mut().filter(|_| !audience.sees_hidden()) {
            // These speak of the cases' sizes and kinds.
            benchmark.breakdowns.clear();
            benchmark.changes.clear();
            for program in &mut benchmark.programs {
                (program.steps, program.peak_memory_bytes) = (None, None);
            }
        }
        let scores = Arc::new(Scores::of(run, &tables, audience)?);
        let shows_history = false;
        Ok(Self { run, filter, audience, shows_history, tables, benchmark, scores })
    }

    /// A view that was made for entrants, narrowed to one of them. This costs the same in any class.
    pub(crate) fn for_entrant(&self, name: &str) -> Self {
        let filter = Filter { entries: vec![name.to_owned()], ..self.filter.clone() };
        Self { filter, ..self.clone() }
    }

    pub(crate) fn is_for_host(&self) -> bool {
        self.audience == Audience::Host
    }

    /// Whether it is one entrant's own feedback, which lists every match.
    pub(crate) fn is_feedback(&self) -> bool {
        matches!(self.audience, Audience::Entrant { .. })
    }

    /// In feedback, what anonymous reports call this entrant.
    pub(crate) fn alias(&self) -> Option<&str> {
        let own = self.filter.entries.first().filter(|_| self.is_feedback());
        own.filter(|_| self.run.is_anonymous()).map(String::as_str)
    }

    pub(crate) fn alias_notice(&self) -> Option<String> {
        self.alias().map(|alias| format!("In anonymous results you are {alias}."))
    }

    pub(crate) fn seed(&self) -> Option<&Seed> {
        self.is_for_host().then_some(&self.run.plan.seed)
    }

    /// Whether any entry of the run has cautions, so that exports need a column for them.
    pub(crate) fn has_cautions(&self) -> bool {
        self.scores.has_cautions
    }

    /// How many matches of the whole run have no result.
    pub(crate) fn unplayed(&self) -> usize {
        *self.scores.unplayed.get_or_init(|| self.run.unplayed())
    }

    /// How many of a task's cases count.
    pub(crate) fn cases(&self, task: usize) -> usize {
        self.tables[task].cases()
    }

    /// The tasks that it shows, with their places in the plan.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = (usize, &'a TaskPlan)> {
        let lists_everyone = self.filter.entries.is_empty() && self.filter.verdicts.is_empty();
        let is_shown = move |&(task, plan): &(usize, &TaskPlan)| {
            let is_empty = plan.entries.is_empty() && self.filter.has_task(&plan.name);
            is_empty && lists_everyone || self.standings(task).next().is_some()
        };
        self.run.plan.tasks.iter().enumerate().filter(is_shown)
    }

    /// The entries of a task that it shows, best first.
    pub(crate) fn standings(&self, task: usize) -> impl Iterator<Item = &Standing> {
        let is_shown = self.filter.has_task(&self.run.plan.tasks[task].name);
        self.scores.tasks[task].standings.named(&self.filter.entries).filter(move |row| {
            let verdicts = &self.filter.verdicts;
            is_shown && (verdicts.is_empty() || verdicts.iter().any(|one| row.count(*one) > 0))
        })
    }

    /// An entry's standing, whatever the filter.
    pub(crate) fn standing_of(&self, task: usize, entry: usize) -> &Standing {
        self.scores.tasks[task].of_entry(entry)
    }

    /// All the entries of a task, best first, whatever the filter.
    pub(crate) fn ranked(&self, task: usize) -> impl Iterator<Item = usize> {
        self.scores.tasks[task].standings.named(&[]).map(|row| row.entry)
    }

    /// The score of a task's winner, whatever the filter.
    pub(crate) fn best_score(&self, task: usize) -> Option<f64> {
        self.scores.tasks[task].standings.named(&[]).next()?.score
    }

    pub(crate) fn shows_entry(&self, task: usize, entry: usize) -> bool {
        self.standings(task).any(|row| row.entry == entry)
    }

    /// The entrants that it shows, best first.
    pub(crate) fn overall(&self) -> impl Iterator<Item = &Overall> {
        let shown = self
            .tasks()
            .flat_map(|(task, plan)| self.standings(task).map(|row| &plan.entries[row.entry].name));
        let shown: std::collections::HashSet<&String> = shown.collect();
        let is_shown_absentee =
            |row: &Overall| row.tasks() == 0 && self.shows_from_roster(&row.entry);
        let rows = self.scores.overall.named(&self.filter.entries);
        rows.filter(move |row| shown.contains(&row.entry) || is_shown_absentee(row))
    }

    /// Whether the overall table says anything that the tasks' own tables do not.
    pub(crate) fn needs_overall(&self) -> bool {
        self.filter.tasks.is_empty() && self.scores.is_anyone_in_two_tasks
    }

    /// The roster's people who have no entry in a task.
    pub(crate) fn missing(&self, task: usize) -> impl Iterator<Item = &Person> {
        let people = self.scores.tasks[task].missing.named(&self.filter.entries);
        people.filter(|person| self.shows_from_roster(&person.name))
    }

    /// Without a roster, those whose folder holds no entry for any task.
    pub(crate) fn empty_handed(&self) -> impl Iterator<Item = &String> {
        let class = &self.run.plan.class;
        let is_told = class.roster.is_none() && !self.is_feedback();
        class
            .empty_handed
            .iter()
            .take_while(move |_| is_told)
            .filter(|name| self.shows_absentee(name))
    }

    /// The roster is private, so the public is not told who is on it and handed in nothing.
    fn shows_from_roster(&self, name: &str) -> bool {
        self.audience != Audience::Public && self.shows_absentee(name)
    }

    fn shows_absentee(&self, name: &str) -> bool {
        self.filter.verdicts.is_empty() && self.filter.has_entry(name)
    }

    /// A standing's notes. Only the host is told which entries are identical.
    pub(crate) fn notes(&self, task: usize, row: &Standing) -> Vec<String> {
        let is_told = self.is_for_host() && self.benchmark.is_none();
        let identical = self.scores.tasks[task].identical[row.entry].iter().filter(|_| is_told);
        row.notes.iter().chain(identical).cloned().collect()
    }

    /// The matches of one entry that it shows, in case order.
    pub(crate) fn places_of(&self, task: usize, entry: usize) -> impl Iterator<Item = Place> {
        let places = (0..self.cases(task)).map(move |case| Place { task, entry, case });
        places.filter(|&place| self.filter.admits(self.run, place))
    }

    /// The matches of a tournament that it shows, case by case.
    pub(crate) fn pairings(&self, task: usize) -> impl Iterator<Item = Pairing> {
        let (plan, own) = (&self.run.plan, self.own_entry(task));
        let cases = 0..plan.tasks[task].tournament.map_or(0, |_| self.cases(task));
        let all = cases.flat_map(move |case| {
            let mut pairings = match own {
                Some(entry) => self.scores.pairings_of(self.run, Place { task, entry, case }),
                None => Vec::from_iter(plan.pairings_on(task, case)),
            };
            // By name, since the plan's own order would give anonymous entrants away.
            pairings.sort_by_cached_key(|pairing| plan.tasks[task].names(&pairing.entries));
            pairings
        });
        all.filter(|pairing| self.filter.admits_match(self.run, pairing))
    }

    /// In feedback, the entrant's entry in a task.
    fn own_entry(&self, task: usize) -> Option<usize> {
        self.standings(task).next().map(|row| row.entry).filter(|_| self.is_feedback())
    }

    /// All the matches that it shows: by task, entry and case, or in a tournament by case.
    pub(crate) fn matches(&self) -> impl Iterator<Item = io::Result<Shown<'a>>> {
        self.tasks().flat_map(move |(task, plan)| {
            let rows = self.standings(task).filter(|_| plan.tournament.is_none());
            let mut alone = Vec::from_iter(rows.map(|row| row.entry));
            // The plan's order is that of the real names.
            let alias = |entry: usize| self.run.is_anonymous().then(|| &plan.entries[entry].name);
            alone.sort_by_key(|&entry| (alias(entry), entry));
            let places = alone.into_iter().flat_map(move |entry| self.places_of(task, entry));
            let with_rivals = self.pairings(task).map(|pairing| self.shown_match(&pairing));
            places.map(|place| self.shown(place)).chain(with_rivals)
        })
    }

    /// Whether it shows no more of a case's matches than their verdicts, scores and times.
    pub(crate) fn hides(&self, task: usize, case: usize) -> bool {
        // Any message or replay can name its author.
        let is_nameless = self.run.is_anonymous() && !self.is_feedback();
        is_nameless || !self.audience.sees_hidden() && !self.run.plan.tasks[task].is_sample(case)
    }

    /// A hidden file's name can give its case away, so the public sees only its number.
    pub(crate) fn case_name(&self, task: usize, case: usize) -> String {
        let plan = &self.run.plan.tasks[task];
        if let Some(file) = plan.files.get(case).filter(|_| self.hides(task, case)) {
            return format!("{}{}", if file.seed.is_some() { "" } else { "file " }, case + 1);
        }
        let mut name = plan.case_name(case);
        self.audience.cut_text(&mut name);
        name
    }

    /// What a link calls a case. Unlike its number, this stays when other cases are added.
    pub(crate) fn case_id(&self, task: usize, case: usize) -> String {
        let plan = &self.run.plan.tasks[task];
        let (name, shown) = (plan.case_name(case), self.case_name(task, case));
        if name == shown {
            return name;
        }
        let secret = self.run.plan.seed.derive(&format!("link to {name}")).to_string();
        format!("hidden-{:.10}", blake3::hash(secret.as_bytes()).to_hex())
    }
}
