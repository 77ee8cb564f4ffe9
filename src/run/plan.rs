//! A run's `plan.json`. Stored runs must always open, so only add optional keys.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::event::{EventPlan, Lineups};
use super::key::Key;
use crate::contest::groups::Group;
use crate::contest::{Author, Class, Expectation, Rivals, RuleGrid, Scoring, Tournament};
use crate::event::Counts;
use crate::game::{Objective, Seed};
use crate::judge::ValidatorTerms;

pub(super) const FORMAT: &str = "referee-run";
/// The version that is written. Every earlier one is still read.
pub(super) const VERSION: u64 = 2;

/// Every match of a run, and how to score them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub format: String,
    pub version: u64,
    /// The version of the referee that wrote the plan.
    pub referee: String,
    pub name: String,
    pub seed: Seed,
    /// The seed that was drawn for this folder. It is remembered even after a command with another seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn_seed: Option<Seed>,
    pub tasks: Vec<TaskPlan>,
    #[serde(default, skip_serializing_if = "Class::is_empty")]
    pub class: Class,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<EventPlan>,
    /// Present in a run of `bench`, which has one task.
    pub bench: Option<BenchPlan>,
    /// The part that this folder last played, if not all.
    pub shard: Option<Shard>,
    /// What the last command on this folder did.
    pub played: u64,
    pub reused: u64,
    /// Each version of each entry that this folder has been given, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Version>,
}

/// An entry with one source and one set of settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Version {
    pub task: String,
    pub name: String,
    pub key: Key,
    /// The task's `terms` at the time.
    pub terms: Option<Key>,
    pub date: String,
    pub note: Option<String>,
    pub commit: Option<String>,
    /// A counter that rises whenever one version replaces another, so that a return to an old version
    /// makes it the latest.
    pub turn: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_warm: bool,
    /// As in the entry's plan. With these two, the version's copy is found again.
    #[serde(default)]
    pub given: String,
    #[serde(default)]
    pub hash: String,
    /// Each further key, with its terms, under which it has come back to play as `NAME@N`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub returns: Vec<(Key, Option<Key>)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TaskPlan {
    pub name: String,
    pub game: String,
    pub rules: RuleGrid,
    pub scoring: Scoring,
    #[serde(default)]
    pub objective: Objective,
    /// The lowest and the highest score that the game declares, each `None` if there is no such end.
    #[serde(default = "zero_to_one")]
    pub range: [Option<f64>; 2],
    /// A hash of its judge and its rules of play. Scores compare only under the same terms.
    #[serde(default)]
    pub terms: Option<Key>,
    pub weight: f64,
    /// Present if its matches have several seats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tournament: Option<Tournament>,
    /// By case, the seatings that no draw gives: a league's, and those among a gauntlet's rivals.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub listed: BTreeMap<usize, BTreeSet<Vec<usize>>>,
    /// In an event's tournament, the bots that meet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lineups: Option<Lineups>,
    /// In an event, which of an entrant's submissions counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    /// An entry plays no case after the first that it fails.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stops_at_failure: bool,
    /// Every case is as open as a sample.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_public_cases: bool,
    #[serde(skip)]
    pub(super) matches_per_case: OnceLock<usize>,
    pub bonuses: Vec<u64>,
    pub varying_detail: Option<String>,
    /// The cases from files, which come before the generated ones.
    pub files: Vec<FilePlan>,
    /// The root of a scoring problem's groups.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups: Option<Group>,
    /// How many cases follow, made from the seed.
    pub generated: u32,
    pub generated_key: Key,
    pub entries: Vec<EntryPlan>,
    /// The folder in `sources/` of each entry and then of each judge, if it has files.
    #[serde(default)]
    pub sources: Vec<Option<String>>,
    /// What a package asks of its validator, beyond the convention.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validator: Option<ValidatorTerms>,
}

fn zero_to_one() -> [Option<f64>; 2] {
    [Some(0.0), Some(1.0)]
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FilePlan {
    pub name: String,
    pub key: Key,
    /// Entrants may see the case.
    pub is_sample: bool,
    /// The names in `store/` of its file and then of its answer.
    #[serde(default)]
    pub hashes: Vec<String>,
    /// The seed that the case consists of, or was made from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct EntryPlan {
    pub name: String,
    /// As the user named it.
    pub given: String,
    pub key: Key,
    /// The hash of the entry's contents, as its transcripts record it.
    pub hash: String,
    pub language: Option<String>,
    /// The size of its source, under golf scoring.
    pub size: Option<u64>,
    pub expect: Option<Expectation>,
    /// For a package's own submission or a benchmark's program, the limit on its CPU time in a match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_limit_us: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    /// Why no program could be found or chosen in what was handed in, if none could.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unusable: Option<String>,
    /// Each choice that was made in reading the entry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The hash of the entry's code alone, which identical entries share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code_hash: Option<String>,
    /// The entry was forked from a warm interpreter.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_warm: bool,
    /// Its results were copied from the run that `--baseline` named.
    pub is_baseline: bool,
    /// The entry is an earlier version, named `NAME@N`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_earlier_version: bool,
    /// In a tournament, the hash of the entry's name that its rivals are drawn by. It is stored because
    /// reports may change the name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lot: Option<Key>,
    /// What `allow-read` opened to the entry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow_read: Vec<String>,
    /// The files in its source's copy that the task has included.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub included: Vec<String>,
    /// Its id, if it is a submission to an event. Its name is then its entrant's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submission: Option<u32>,
}

/// One of the equal parts of a plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Shard {
    /// From 1.
    pub index: u32,
    pub of: u32,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (index, of) = text.split_once('/')?;
            Some(Self { index: index.parse().ok()?, of: of.parse().ok()? })
        };
        let shard = parse().filter(|shard| (1..=shard.of).contains(&shard.index));
        shard.ok_or_else(|| "use I/N, with I from 1 to N".to_owned())
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.of)
    }
}

/// How `bench` compares its programs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct BenchPlan {
    pub tolerance: f64,
    pub until_decided: bool,
    /// The properties to break the scores down by.
    pub by: Vec<String>,
    /// The names of the entries that are earlier versions.
    #[serde(skip)]
    pub versions: Vec<String>,
}

/// One match of a plan: who meets on which case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Pairing {
    pub task: usize,
    pub case: usize,
    /// Its position among the matches on this case.
    pub number: usize,
    /// Positions among the task's entries, seat by seat.
    pub entries: Vec<usize>,
}

/// One entry on one case, as a cell of a task's table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub task: usize,
    pub entry: usize,
    pub case: usize,
}

impl TaskPlan {
    /// The entries of each match on one case.
    ///
    /// Stored runs find their matches by this, so the draw can never change.
    pub(crate) fn seatings(&self, case: usize) -> Vec<Vec<usize>> {
        let entries = 0..self.entries.len();
        if self.tournament.is_none() {
            return entries.map(|entry| vec![entry]).collect();
        } else if let Some(lineups) = &self.lineups {
            return self.event_seatings(case, lineups);
        }
        // A baseline's programs met only each other.
        let (baselines, programs) = entries.partition(|&entry| self.entries[entry].is_baseline);
        let listed = Vec::from_iter(self.listed.get(&case).into_iter().flatten().cloned());
        [self.draw(case, programs), self.draw(case, baselines), listed].concat()
    }

    /// The seatings in which some of a tournament's entries meet on one case.
    pub(crate) fn draw(&self, case: usize, mut ring: Vec<usize>) -> Vec<Vec<usize>> {
        let Some(tournament) = self.tournament else { return Vec::new() };
        let tournament = Tournament { seats: self.seats_on(case), ..tournament };
        let drawn_from = match tournament.rivals {
            Rivals::Listed => return Vec::new(),
            _ if tournament.varies_by_case() => Some(Some(self.case_key(case))),
            // A seed that no case needs is not kept from one command to the next, so the draw must not
            // use it.
            Rivals::Opponents(_) => Some((self.generated > 0).then_some(self.generated_key)),
            _ => None,
        };
        drawn_from.into_iter().for_each(|key| self.draw_order(key, &mut ring));
        if ring.len() < tournament.seats { Vec::new() } else { tournament.seatings(&ring) }
    }

    /// Sorts entries into an order that only `key` and their names decide.
    pub(super) fn draw_order(&self, key: Option<Key>, entries: &mut [usize]) {
        entries.sort_by_cached_key(|&entry| Key::of(&(key, self.entries[entry].lot)).to_string());
    }

    /// How many seats the matches on a case have.
    pub(crate) fn seats_on(&self, case: usize) -> usize {
        let Some(Tournament { seats, is_mixed, .. }) = self.tournament else { return 1 };
        let turn = case.checked_sub(self.files.len()).unwrap_or(case) as u64;
        let own = is_mixed.then(|| self.rules.values(turn).find(|(name, _)| *name == "seats"));
        let own = own.flatten().and_then(|(_, size)| size.parse().ok());
        own.filter(|size| (2..=seats).contains(size)).unwrap_or(seats)
    }

    /// Whether every listed seating is a table of this task's entries. A plan may be a stranger's.
    pub(super) fn has_sound_list(&self) -> bool {
        let mut lined_up =
            self.lineups.iter().flat_map(|one| one.present.iter().chain(&one.frozen));
        lined_up.all(|&entry| entry < self.entries.len())
            && self.listed.iter().all(|(&case, seatings)| {
                seatings.iter().all(|seating| {
                    seating.len() == self.seats_on(case)
                        && seating.iter().all(|&entry| entry < self.entries.len())
                })
            })
    }

    fn matches_per_case(&self) -> usize {
        *self.matches_per_case.get_or_init(|| self.seatings(0).len())
    }

    /// What the journal calls the entries of a match.
    pub(crate) fn names(&self, entries: &[usize]) -> String {
        Vec::from_iter(entries.iter().map(|&entry| &*self.entries[entry].name)).join(" v ")
    }

    pub(crate) fn cases(&self) -> usize {
        self.files.len() + self.generated as usize
    }

    /// A file's path, or a made case's number.
    pub(crate) fn case_name(&self, case: usize) -> String {
        self.files
            .get(case)
            .map_or_else(|| (case - self.files.len() + 1).to_string(), |file| file.name.clone())
    }

    pub(crate) fn is_sample(&self, case: usize) -> bool {
        self.has_public_cases || self.files.get(case).is_some_and(|file| file.is_sample)
    }

    pub(super) fn key(&self, entries: &[usize], case: usize) -> Key {
        let keys = entries.iter().map(|&entry| self.entries[entry].key);
        keys.rfold(self.case_key(case), |later, entry| entry.with(later))
    }

    pub(super) fn case_key(&self, case: usize) -> Key {
        match self.files.get(case) {
            Some(file) => file.key,
            None => self.generated_key.and(&((case - self.files.len()) as u64).to_le_bytes()),
        }
    }

    /// Whether it has the cases of `other`, in the same order, as far as both go.
    pub(crate) fn shares_cases_with(&self, other: &Self) -> bool {
        let last = self.cases().min(other.cases());
        (0..last.min(self.files.len().max(other.files.len()) + 1))
            .all(|case| self.case_key(case) == other.case_key(case))
    }
}

impl Plan {
    /// The key of the match that an entry plays alone.
    pub(super) fn key(&self, place: Place) -> Key {
        self.tasks[place.task].key(&[place.entry], place.case)
    }

    pub(super) fn key_of(&self, pairing: &Pairing) -> Key {
        self.tasks[pairing.task].key(&pairing.entries, pairing.case)
    }

    /// Every match, with all of those on one case before the next.
    pub(crate) fn pairings(&self) -> impl Iterator<Item = Pairing> {
        let cases =
            |(task, plan): (usize, &TaskPlan)| (0..plan.cases()).map(move |case| (task, case));
        self.tasks
            .iter()
            .enumerate()
            .flat_map(cases)
            .flat_map(|(task, case)| self.pairings_on(task, case))
    }

    /// The matches on one case.
    pub(crate) fn pairings_on(
        &self,
        task: usize,
        case: usize,
    ) -> impl Iterator<Item = Pairing> + use<> {
        let seatings = self.tasks[task].seatings(case).into_iter().enumerate();
        seatings.map(move |(number, entries)| Pairing { task, case, number, entries })
    }

    /// Deals each entry's cases round the shards, so that a slow entry slows all of them alike.
    pub(crate) fn shard_of(&self, pairing: &Pairing, of: u32) -> Shard {
        let earlier = self.tasks[..pairing.task].iter();
        let earlier: usize = earlier.map(|task| task.cases() * task.matches_per_case()).sum();
        let number = earlier + pairing.number * self.tasks[pairing.task].cases() + pairing.case;
        Shard { index: (number % of.max(1) as usize) as u32 + 1, of }
    }

    /// Whether a match is in the part that this folder plays.
    pub(super) fn is_in_shard(&self, pairing: &Pairing) -> bool {
        self.shard.is_none_or(|shard| self.shard_of(pairing, shard.of) == shard)
    }

    /// The first way in which another plan is not this one.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        // A seed that no case depends on makes no difference.
        let difference = self.difference_in_tasks(other)?;
        Some(if self.seed == other.seed { difference } else { "the seeds differ".to_owned() })
    }

    fn difference_in_tasks(&self, other: &Self) -> Option<String> {
        let names =
            |plan: &Self| plan.tasks.iter().map(|task| task.name.clone()).collect::<Vec<_>>();
        let comparing = |plan: &Self| {
            plan.bench.clone().map(|bench| BenchPlan { versions: Vec::new(), ..bench })
        };
        if names(self) != names(other) || comparing(self) != comparing(other) {
            return Some("the tasks differ".to_owned());
        }
        self.tasks.iter().zip(&other.tasks).find_map(|(ours, theirs)| {
            let mut pairs = ours.entries.iter().zip(&theirs.entries);
            let what = if ours.cases() != theirs.cases() || !ours.shares_cases_with(theirs) {
                "the cases differ".to_owned()
            } else if (0..ours.files.len())
                .any(|case| ours.is_sample(case) != theirs.is_sample(case))
            {
                "the sample-files differ".to_owned()
            } else if ours.groups != theirs.groups {
                "the groups differ".to_owned()
            } else if ours.tournament != theirs.tournament {
                "the seats or the rivals differ".to_owned()
            } else if (ours.scoring, ours.objective, ours.weight, ours.entries.len())
                != (theirs.scoring, theirs.objective, theirs.weight, theirs.entries.len())
            {
                "the entries or the scoring differ".to_owned()
            } else {
                let (entry, _) = pairs
                    .find(|(a, b)| (a.key, a.size, &a.expect) != (b.key, b.size, &b.expect))?;
                format!("entry {} differs in its source, toolchain, rules or limits", entry.name)
            };
            Some(format!("in task {}, {what}", ours.name))
        })
    }
}
