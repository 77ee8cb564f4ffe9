//! A run as one report shows it: scored, narrowed, and for the public stripped of hidden cases.
//!
//! Every format reads matches through [`View::shown`], so that none can leak what another hides.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use crate::contest::Person;
use crate::game::{Seed, Verdict};
use crate::run::plan::TaskPlan;
use crate::run::{Filter, MatchResult, Pairing, Place, Run};
use crate::score::{Benchmark, Overall, ScoreTable, Standing, class, standings};
use crate::transcript::{Cause, Record};

#[derive(Clone)]
pub(crate) struct View<'a> {
    pub run: &'a Run,
    pub filter: Filter,
    pub is_public: bool,
    /// It is one entrant's own feedback, so it lists every match and has no seed.
    pub is_feedback: bool,
    /// In feedback, what anonymous reports call this entrant.
    pub alias: Option<String>,
    /// It lists every version of each program.
    pub shows_history: bool,
    /// For each task, what its matches count for.
    pub tables: Arc<[ScoreTable]>,
    /// For each task of the plan, ranked among all entries whatever the filter.
    standings: Arc<[Vec<Standing>]>,
    overall: Arc<[Overall]>,
    /// For each task, the roster's people who have no entry in it.
    missing: Arc<[Vec<Person>]>,
    /// By task and entry.
    identical: Arc<[Vec<Option<String>>]>,
    /// By task and entry.
    weaker_sandboxes: Vec<Vec<Option<String>>>,
    /// For a run of `bench`. Its programs are not narrowed: ask [`shows_entry`](Self::shows_entry).
    pub benchmark: Option<Benchmark>,
}

/// A match as this view may show it.
pub(crate) struct Shown<'a> {
    pub task: &'a str,
    /// For a whole match of several seats, all their names.
    pub entry: String,
    /// Empty unless it is a whole match of several seats.
    pub seats: Vec<ShownSeat<'a>>,
    pub case: String,
    pub verdict: Verdict,
    pub score: f64,
    pub cpu_ms: u64,
    pub wall_ms: u64,
    /// The mark of its entry, if that had less of a sandbox than another.
    pub weaker_sandbox: Option<String>,
    /// `None` for a hidden case in a public view.
    pub details: Option<Details>,
    /// In an entrant's feedback, why the build failed. That says nothing of any case.
    build_message: Option<String>,
}

/// What even the public sees of one seat.
#[derive(serde::Serialize)]
pub(crate) struct ShownSeat<'a> {
    pub seat: usize,
    pub name: &'a str,
    /// `None` after a `referee-error`.
    pub rank: Option<u8>,
    pub verdict: Verdict,
    pub score: f64,
}

pub(crate) struct Details {
    pub record: Record,
    pub host: String,
    pub properties: BTreeMap<String, String>,
    pub transcript: Option<PathBuf>,
}

impl Shown<'_> {
    pub(crate) fn message(&self) -> Option<&str> {
        let message = self.details.as_ref().map(|details| &details.record.outcome.message);
        message.or(self.build_message.as_ref()).map(String::as_str)
    }

    pub(crate) fn transcript(&self) -> Option<String> {
        Some(self.details.as_ref()?.transcript.as_ref()?.display().to_string())
    }
}

impl<'a> View<'a> {
    pub(crate) fn new(run: &'a Run, filter: Filter, is_public: bool) -> io::Result<Self> {
        let (bench, is_public) = (run.plan.bench.as_ref(), is_public || run.is_anonymous);
        let tables = run.plan.tasks.iter().enumerate().map(|(task, plan)| {
            ScoreTable::of(
                run,
                task,
                bench.map_or(plan.cases(), |bench| Benchmark::cases(run, bench)),
            )
        });
        let tables: Arc<[ScoreTable]> = tables.collect();
        let mut benchmark = bench.map(|bench| Benchmark::of(run, bench, &tables[0])).transpose()?;
        if let Some(benchmark) = benchmark.as_mut().filter(|_| is_public) {
            // These speak of the cases' sizes and kinds.
            benchmark.breakdowns.clear();
            benchmark.changes.clear();
            for program in &mut benchmark.programs {
                (program.steps, program.peak_memory_bytes) = (None, None);
            }
        }
        let mut view = Self {
            run,
            filter,
            is_public,
            is_feedback: false,
            alias: None,
            shows_history: false,
            tables,
            standings: Arc::default(),
            overall: Arc::default(),
            missing: run.plan.tasks.iter().map(|task| class::missing(&run.plan, task)).collect(),
            identical: run.plan.tasks.iter().map(class::identical).collect(),
            weaker_sandboxes: Vec::new(),
            benchmark,
        };
        view.standings = (0..run.plan.tasks.len())
            .map(|task| standings(run, task, &view.tables[task]))
            .collect::<io::Result<_>>()?;
        view.overall = Overall::of(&run.plan, &view.standings).into();
        for rows in view.standings.iter() {
            let mut marks = vec![None; rows.len()];
            rows.iter().for_each(|row| marks[row.entry].clone_from(&row.weaker_sandbox));
            view.weaker_sandboxes.push(marks);
        }
        Ok(view)
    }

    /// Whether any entry of the run is marked, so that exports need a column for that.
    pub(crate) fn has_weaker_sandbox(&self) -> bool {
        self.overall.iter().any(|row| row.weaker_sandbox.is_some())
    }

    /// The same run as one entrant's feedback.
    pub(crate) fn for_entrant(&self, name: &str) -> Self {
        Self {
            filter: Filter { entries: vec![name.to_owned()], ..self.filter.clone() },
            is_feedback: true,
            ..self.clone()
        }
    }

    pub(crate) fn alias_notice(&self) -> Option<String> {
        self.alias.as_ref().map(|alias| format!("In anonymous results you are {alias}."))
    }

    pub(crate) fn seed(&self) -> Option<&Seed> {
        (!self.is_public && !self.is_feedback).then_some(&self.run.plan.seed)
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
        let plan = &self.run.plan.tasks[task];
        self.standings[task].iter().filter(move |row| {
            let has_verdict = self.filter.verdicts.is_empty()
                || self.filter.verdicts.iter().any(|verdict| row.count(*verdict) > 0);
            self.filter.has_task(&plan.name)
                && self.filter.has_entry(&plan.entries[row.entry].name)
                && has_verdict
        })
    }

    /// The score of a task's winner, whatever the filter.
    pub(crate) fn best_score(&self, task: usize) -> Option<f64> {
        self.standings[task].first()?.score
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
        let is_shown_absentee = |row: &Overall| row.tasks() == 0 && self.shows_absentee(&row.entry);
        self.overall.iter().filter(move |row| shown.contains(&row.entry) || is_shown_absentee(row))
    }

    /// Whether the overall table says anything that the tasks' own tables do not.
    pub(crate) fn needs_overall(&self) -> bool {
        self.filter.tasks.is_empty() && self.overall.iter().any(|row| row.tasks() > 1)
    }

    /// The roster's people who have no entry in a task.
    pub(crate) fn missing(&self, task: usize) -> impl Iterator<Item = &Person> {
        self.missing[task].iter().filter(|person| self.shows_absentee(&person.name))
    }

    /// Without a roster, those whose folder holds no entry for any task.
    pub(crate) fn empty_handed(&self) -> impl Iterator<Item = &String> {
        let class = &self.run.plan.class;
        class.empty_handed.iter().filter(|name| class.roster.is_none() && self.shows_absentee(name))
    }

    fn shows_absentee(&self, name: &str) -> bool {
        self.filter.verdicts.is_empty() && self.filter.has_entry(name)
    }

    /// A standing's notes. Only the organiser is told which entries are identical.
    pub(crate) fn notes(&self, task: usize, row: &Standing) -> Vec<String> {
        let is_told = !self.is_public && !self.is_feedback && self.benchmark.is_none();
        let identical = self.identical[task][row.entry].iter().filter(|_| is_told);
        row.notes.iter().chain(identical).cloned().collect()
    }

    /// The matches of one entry that it shows, in case order.
    pub(crate) fn places_of(&self, task: usize, entry: usize) -> impl Iterator<Item = Place> {
        let places = (0..self.cases(task)).map(move |case| Place { task, entry, case });
        places.filter(|&place| self.filter.admits(self.run, place))
    }

    /// The matches of a tournament that it shows, case by case.
    pub(crate) fn pairings(&self, task: usize) -> impl Iterator<Item = Pairing> {
        let cases = 0..self.run.plan.tasks[task].tournament.map_or(0, |_| self.cases(task));
        // By name, since the plan's own order would give anonymous entrants away.
        let all = cases.flat_map(move |case| {
            let mut pairings = Vec::from_iter(self.run.plan.pairings_on(task, case));
            pairings
                .sort_by_cached_key(|pairing| self.run.plan.tasks[task].names(&pairing.entries));
            pairings
        });
        all.filter(|pairing| self.filter.admits_match(self.run, pairing))
    }

    /// All the matches that it shows: by task, entry and case, or in a tournament by case.
    pub(crate) fn matches(&self) -> impl Iterator<Item = io::Result<Shown<'a>>> {
        self.tasks().flat_map(move |(task, plan)| {
            let mut alone =
                Vec::from_iter((0..plan.entries.len()).filter(|_| plan.tournament.is_none()));
            // The plan's order is that of the real names.
            if self.run.is_anonymous {
                alone.sort_by_key(|&entry| &plan.entries[entry].name);
            }
            let places = alone.into_iter().flat_map(move |entry| self.places_of(task, entry));
            let with_rivals = self.pairings(task).map(|pairing| self.shown_match(&pairing));
            places.map(|place| self.shown(place)).chain(with_rivals)
        })
    }

    /// All the entries of a task, best first, whatever the filter.
    pub(crate) fn ranked(&self, task: usize) -> Vec<usize> {
        self.standings[task].iter().map(|row| row.entry).collect()
    }

    pub(crate) fn hides(&self, task: usize, case: usize) -> bool {
        self.run.is_anonymous || self.is_public && !self.run.plan.tasks[task].is_sample(case)
    }

    /// A hidden file's name can give its case away, so the public sees only its number.
    pub(crate) fn case_name(&self, task: usize, case: usize) -> String {
        let plan = &self.run.plan.tasks[task];
        if self.hides(task, case) && case < plan.files.len() {
            format!("file {}", case + 1)
        } else {
            plan.case_name(case)
        }
    }

    /// What a link calls a case. Unlike its number, this stays when other cases are added.
    pub(crate) fn case_id(&self, task: usize, case: usize) -> String {
        let plan = &self.run.plan.tasks[task];
        let name = plan.case_name(case);
        if self.hides(task, case) && case < plan.files.len() {
            let secret = self.run.plan.seed.derive(&format!("link to {name}")).to_string();
            return format!("hidden-{:.10}", blake3::hash(secret.as_bytes()).to_hex());
        }
        name
    }

    /// An entry's result on a case. In a tournament, that is its worst match with its mean score.
    pub(crate) fn shown(&self, place: Place) -> io::Result<Shown<'a>> {
        let summary = self.run.result(place).ok_or(io::ErrorKind::NotFound)?;
        let mut played = self.run.played(summary)?;
        let outcome = &mut played.result.outcome;
        if self.run.plan.tasks[place.task].tournament.is_some() {
            let is_ranked = summary.verdict == Verdict::Accepted;
            let rank = if is_ranked { format!("rank {} ", summary.rank) } else { String::new() };
            outcome.message =
                format!("{rank}in {}: {}", crate::text::visible(&played.entry), outcome.message);
            outcome.score = summary.score;
        }
        Ok(self.show(place, played))
    }

    /// A match of several seats that has a result.
    pub(crate) fn shown_match(&self, pairing: &Pairing) -> io::Result<Shown<'a>> {
        let (&Pairing { task, case, .. }, entries) = (pairing, &pairing.entries);
        let plan = &self.run.plan.tasks[task];
        let mut played =
            self.run.played(self.run.result_of(pairing).ok_or(io::ErrorKind::NotFound)?)?;
        for (seat, &entry) in played.result.seats.iter_mut().zip(entries) {
            seat.name.clone_from(&plan.entries[entry].name);
            // A rival's message may quote its stderr or its source.
            if self.is_feedback && !self.filter.has_entry(&seat.name) {
                seat.result.outcome.message.clear();
            } else if self.is_public {
                seat.result.outcome.make_public();
            }
        }
        let seats =
            entries.iter().zip(self.run.seats_of(pairing)).zip(1..).map(|((&entry, own), seat)| {
                ShownSeat {
                    seat,
                    name: &plan.entries[entry].name,
                    rank: (own.verdict != Verdict::RefereeError).then_some(own.rank),
                    verdict: own.verdict,
                    score: own.score,
                }
            });
        Ok(Shown {
            entry: plan.names(entries),
            seats: seats.collect(),
            weaker_sandbox: entries
                .iter()
                .find_map(|&entry| self.weaker_sandboxes[task][entry].clone()),
            ..self.show(Place { task, entry: entries[0], case }, played)
        })
    }

    fn show(&self, place: Place, mut played: MatchResult) -> Shown<'a> {
        let task = &self.run.plan.tasks[place.task];
        if self.is_public {
            played.result.outcome.make_public();
        }
        let (outcome, usage) = (&played.result.outcome, played.result.usage);
        Shown {
            task: &task.name,
            entry: task.entries[place.entry].name.clone(),
            seats: Vec::new(),
            case: self.case_name(place.task, place.case),
            verdict: outcome.verdict,
            score: outcome.score,
            cpu_ms: usage.cpu_us.div_ceil(1000),
            wall_ms: usage.wall_us.div_ceil(1000),
            weaker_sandbox: self.weaker_sandboxes[place.task][place.entry].clone(),
            build_message: (self.is_feedback && played.result.cause == Cause::Build)
                .then(|| outcome.message.clone()),
            details: (!self.hides(place.task, place.case)).then(|| Details {
                transcript: self.run.transcript(&played),
                record: played.result,
                host: played.host,
                properties: played.properties,
            }),
        }
    }
}
