//! Simulated leagues, against round robins of the same bots.

use std::time::Instant;

use referee::game::Rng;

use crate::league::{League, Meeting};
use crate::rating::{Duel, ELO, Rating, fit, fit_chosen};

const BOTS: usize = 40;
const FIELDS: usize = 200;
/// Five cases, on which each pair plays both seatings, make 7,800 matches.
const ROUND_ROBIN_CASES: usize = 5;
const LEAGUE_CASES: usize = 100;

/// Bots whose true ratings are known.
struct Field {
    elos: Vec<f64>,
    rng: Rng,
}

impl Field {
    /// The ratings are normal with the deviation `spread`, less their mean.
    fn new(bots: usize, spread: f64, seed: &str) -> Self {
        let mut rng = Rng::new(seed);
        let mut uniform = || rng.below(1 << 30) as f64 / f64::from(1 << 30) - 0.5;
        let elos =
            Vec::from_iter((0..bots).map(|_| spread * (0..12).map(|_| uniform()).sum::<f64>()));
        let mean = elos.iter().sum::<f64>() / bots as f64;
        Self { elos: elos.iter().map(|elo| elo - mean).collect(), rng }
    }

    fn play(&mut self, Meeting { case, entries }: &Meeting) -> [Duel; 2] {
        [[entries[0], entries[1]], [entries[1], entries[0]]].map(|[first, second]| {
            let chance = 1.0 / (1.0 + ((self.elos[second] - self.elos[first]) / ELO).exp());
            let halves = 2 * u8::from(self.rng.chance(chance));
            Duel { case: *case as u32, entries: [first as u32, second as u32], halves }
        })
    }

    fn round_robin(&mut self) -> Vec<Duel> {
        let pairs = (0..BOTS).flat_map(|b| (0..b).map(move |a| vec![a, b]));
        let meetings = pairs.flat_map(|entries| {
            (0..ROUND_ROBIN_CASES).map(move |case| Meeting { case, entries: entries.clone() })
        });
        meetings.flat_map(|meeting| self.play(&meeting)).collect()
    }

    /// Also gives the seconds that the slowest choice of a round took.
    fn league(&mut self, matches: usize) -> (Vec<Duel>, f64) {
        let (mut meetings, mut duels, mut slowest) = (Vec::new(), Vec::new(), 0.0);
        while duels.len() < matches {
            let began = Instant::now();
            let league = League {
                can_play: vec![true; self.elos.len()],
                seats: vec![2; LEAGUE_CASES],
                meetings: meetings.iter().cloned().collect(),
                duels: duels.clone(),
            };
            let round = league.next_round(matches - duels.len());
            slowest = began.elapsed().as_secs_f64().max(slowest);
            duels.extend(round.iter().flat_map(|meeting| self.play(meeting)));
            meetings.extend(round);
        }
        (duels, slowest)
    }

    /// The mean distance of a bot's rank from its true one, and the share of intervals that hold the truth.
    fn errors(&self, ratings: Vec<Option<Rating>>) -> [f64; 2] {
        let ratings = Vec::from_iter(ratings.into_iter().flatten());
        let elos = Vec::from_iter(ratings.iter().map(|rating| rating.elo));
        let rank = |elos: &[f64], bot: usize| elos.iter().filter(|elo| **elo > elos[bot]).count();
        let distance = |bot| rank(&elos, bot).abs_diff(rank(&self.elos, bot));
        let is_covered = |bot: &usize| {
            ratings[*bot]
                .interval
                .is_some_and(|[low, high]| (low..=high).contains(&self.elos[*bot]))
        };
        [(0..BOTS).map(distance).sum::<usize>(), (0..BOTS).filter(is_covered).count()]
            .map(|sum| sum as f64 / BOTS as f64)
    }
}

/// Prints the figures, and says whether they meet the targets.
pub(crate) fn meet_targets() -> bool {
    let mut is_met = true;
    for (spread, matches) in [(400.0, 3900), (200.0, 5850)] {
        let (mut of_all_pairs, mut of_league, mut covered) = (0.0, 0.0, 0.0);
        for number in 0..FIELDS {
            let mut field = Field::new(BOTS, spread, &format!("field {number} of {spread}"));
            let (all_pairs, (league, _)) = (field.round_robin(), field.league(matches));
            let [error, share] = field.errors(fit_chosen(BOTS, league));
            of_all_pairs += field.errors(fit(BOTS, all_pairs))[0] / FIELDS as f64;
            of_league += error / FIELDS as f64;
            covered += 100.0 * share / FIELDS as f64;
        }
        println!(
            "spread {spread}: ranks are off by {of_league:.3} after a league of {matches}, and by \
             {of_all_pairs:.3} after a round robin of 7800; {covered:.1}% of the league's intervals hold the truth"
        );
        is_met &= of_league <= of_all_pairs && (93.0..=98.0).contains(&covered);
    }
    let (_, seconds) = Field::new(1000, 400.0, "large field").league(50_000);
    println!("1000 entries, up to 50000 matches: the slowest round took {seconds:.2} s to choose");
    is_met && seconds < 1.0
}
