//! What a tournament's matches say about its entries: ratings, tallies and the first seat's advantage.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Interval;
use super::league::{League, Meeting};
use super::rating::{self, Duel, Rating};
use super::statistics::{mean, score_interval};
use crate::game::Verdict;
use crate::run::{Holds, Run, Summary};

/// An entry's results against single rivals. A larger table counts as its pairs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(as = "[usize; 3]"))]
#[serde(into = "[usize; 3]")]
pub(crate) struct Tally {
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
}

impl Tally {
    pub(super) fn add(&mut self, halves: u8) {
        *match halves {
            2 => &mut self.wins,
            1 => &mut self.draws,
            _ => &mut self.losses,
        } += 1;
    }
}

impl From<Tally> for [usize; 3] {
    fn from(tally: Tally) -> Self {
        [tally.wins, tally.draws, tally.losses]
    }
}

/// An entry's rating, and the results that it comes from.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Rated {
    /// Absent until the entry has played.
    pub elo: Option<f64>,
    pub interval: Option<Interval>,
    /// The number from 1 of the entry's group, if no match links all the entries.
    pub group: Option<usize>,
    pub tally: Tally,
    /// The results against each rival that the entry met, by that rival's place in the standings.
    #[serde(skip)]
    pub against: BTreeMap<usize, Tally>,
}

/// The results on one case of a tournament.
#[derive(Default)]
pub(super) struct CaseResults {
    /// Each pair of seats in each match, with the earlier seat first.
    duels: Vec<Duel>,
    /// The first seat's score in each match.
    first_seat: Vec<f64>,
    /// Whether every match has a score.
    pub is_complete: bool,
}

/// Each pair of seats in one match, with the earlier seat first.
pub(super) fn duels(
    case: usize,
    entries: &[usize],
    seats: &[Summary],
) -> impl Iterator<Item = Duel> {
    (0..seats.len()).flat_map(|b| (0..b).map(move |a| [a, b])).map(move |[a, b]| {
        let halves = match seats[a].rank.cmp(&seats[b].rank) {
            Ordering::Less => 2,
            Ordering::Equal => 1,
            Ordering::Greater => 0,
        };
        Duel { case: case as u32, entries: [a, b].map(|seat| entries[seat] as u32), halves }
    })
}

/// The case and the entries of each table of a league's next round. Any other run has none.
pub(crate) fn next_round(run: &Run) -> Vec<(usize, Vec<usize>)> {
    let Some(task) = run.plan.tasks.first().filter(|task| task.unchosen_matches() > 0) else {
        return Vec::new();
    };
    let meetings = run.plan.pairings().map(|mut pairing| {
        pairing.entries.sort_unstable();
        Meeting { case: pairing.case, entries: pairing.entries }
    });
    let results = task.listed.keys().map(|&case| CaseResults::of(run, 0, case, run.holds(0)));
    let league = League {
        can_play: (0..task.entries.len()).map(|entry| run.holds(0).of(entry).is_none()).collect(),
        seats: (0..task.cases()).map(|case| task.seats_on(case)).collect(),
        meetings: meetings.collect(),
        duels: results.flat_map(|results| results.duels).collect(),
    };
    let round = league.next_round(task.unchosen_matches());
    round.into_iter().map(|meeting| (meeting.case, meeting.entries)).collect()
}

impl CaseResults {
    pub(super) fn of(run: &Run, task: usize, case: usize, holds: &Holds) -> Self {
        let mut results = Self { is_complete: true, ..Self::default() };
        for pairing in run.plan.pairings_on(task, case).filter(|one| !holds.leaves_out(one)) {
            let seats = Vec::from_iter(run.seats_of(&pairing));
            if seats.first().is_none_or(|seat| seat.verdict == Verdict::RefereeError) {
                results.is_complete = false;
                continue;
            }
            results.first_seat.push(seats[0].score);
            results.duels.extend(duels(case, &pairing.entries, &seats));
        }
        results
    }

    /// For each two entries that met, with the lower position first: the first one's mean result
    /// less the other's, from -1 to 1. A case that is not complete has none, since its seatings
    /// would be uneven.
    pub(super) fn leads(&self) -> BTreeMap<(usize, usize), f64> {
        let mut leads = BTreeMap::<_, Vec<f64>>::new();
        for duel in self.duels.iter().filter(|_| self.is_complete) {
            let ([a, b], lead) =
                (duel.entries.map(|entry| entry as usize), f64::from(duel.halves) - 1.0);
            leads.entry((a.min(b), a.max(b))).or_default().push(if a < b { lead } else { -lead });
        }
        leads.into_iter().map(|(pair, leads)| (pair, mean(&leads))).collect()
    }
}

#[derive(Debug)]
pub(crate) struct TournamentResults {
    /// For each entry, once it has played.
    ratings: Vec<Option<Rating>>,
    /// For each entry, against all rivals.
    tallies: Vec<Tally>,
    /// For each two entries that met, in both orders.
    against: BTreeMap<(usize, usize), Tally>,
    /// For each two entries that met, their [lead](CaseResults::leads) on each case that has one.
    leads: BTreeMap<(usize, usize), Vec<f64>>,
    /// The first seat's mean score, where 0.5 is no advantage, and its 95% interval.
    pub first_seat: Option<(f64, Interval)>,
    /// The entries of each group that cannot be compared with another. Empty if all can be.
    pub groups: Vec<Vec<usize>>,
    /// How many entries come before the baseline's.
    programs: usize,
}

impl TournamentResults {
    /// Over the first `cases` cases.
    pub(super) fn of(run: &Run, task: usize, cases: usize) -> Self {
        let entries = &run.plan.tasks[task].entries;
        let (mut duels, mut first_seat, mut leads) =
            (Vec::new(), Vec::new(), BTreeMap::<_, Vec<f64>>::new());
        for results in (0..cases).map(|case| CaseResults::of(run, task, case, run.holds(task))) {
            results
                .leads()
                .into_iter()
                .for_each(|(pair, lead)| leads.entry(pair).or_default().push(lead));
            let has_all = results.is_complete && !results.first_seat.is_empty();
            first_seat.extend(has_all.then(|| mean(&results.first_seat)));
            duels.extend(results.duels);
        }
        let (mut tallies, mut against) =
            (vec![Tally::default(); entries.len()], BTreeMap::<_, Tally>::new());
        for duel in &duels {
            let [a, b] = duel.entries.map(|entry| entry as usize);
            for (own, rival, halves) in [(a, b, duel.halves), (b, a, 2 - duel.halves)] {
                tallies[own].add(halves);
                against.entry((own, rival)).or_default().add(halves);
            }
        }
        let ratings = match run.plan.tasks[task].league_matches() {
            Some(_) => rating::fit_chosen(entries.len(), duels),
            None => rating::fit(entries.len(), duels),
        };
        // A baseline's programs never meet the others, so their group is not worth reporting.
        let group_of = |entry: usize| {
            ratings[entry].filter(|_| !entries[entry].is_baseline).map(|rating| rating.group)
        };
        let numbers: BTreeSet<usize> = (0..entries.len()).filter_map(group_of).collect();
        let members =
            |&number| (0..entries.len()).filter(|&entry| group_of(entry) == Some(number)).collect();
        Self {
            groups: numbers.iter().filter(|_| numbers.len() > 1).map(members).collect(),
            first_seat: (!first_seat.is_empty())
                .then(|| (mean(&first_seat), score_interval(&first_seat, [0.0, 1.0]))),
            programs: entries.iter().filter(|entry| !entry.is_baseline).count(),
            ratings,
            tallies,
            against,
            leads,
        }
    }

    pub(super) fn elo(&self, entry: usize) -> Option<f64> {
        self.ratings[entry].map(|rating| rating.elo)
    }

    /// The rating of each entry of `ranking`, which lists all the entries from best to worst.
    pub(super) fn rated(&self, ranking: &[usize]) -> Vec<Rated> {
        let places = BTreeMap::from_iter(ranking.iter().copied().zip(0..));
        let rated = ranking.iter().map(|&entry| {
            let against = self.against.range((entry, 0)..(entry + 1, 0));
            Rated {
                elo: self.elo(entry),
                interval: self.ratings[entry].and_then(|rating| rating.interval),
                group: self.groups.iter().position(|group| group.contains(&entry)).map(|at| at + 1),
                tally: self.tallies[entry],
                against: against.map(|((_, rival), tally)| (places[rival], *tally)).collect(),
            }
        });
        rated.collect()
    }

    /// Whether two entries are of one run, and not one of it and one of its baseline.
    pub(super) fn are_rivals(&self, a: usize, b: usize) -> bool {
        (a < self.programs) == (b < self.programs)
    }

    pub(super) fn leads(&self, pair: (usize, usize)) -> Vec<f64> {
        self.leads.get(&pair).cloned().unwrap_or_default()
    }
}

/// The chance that an entry beats one that is rated so many Elo points higher.
pub(super) fn chance_against(gap: f64) -> f64 {
    1.0 / (1.0 + (gap / rating::ELO).exp())
}

/// The [lead](CaseResults::leads) of an entry that is so many Elo points stronger, rounded for reading.
pub(crate) fn lead_of_elo(elo: f64) -> f64 {
    ((1.0 - 2.0 * chance_against(elo)) * 1e6).round() / 1e6
}
