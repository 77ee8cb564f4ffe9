//! The fit of ratings, on simulated tournaments whose truth is known.

#[path = "../../src/score/rating.rs"]
mod rating;

use std::io::Write;
use std::process::{Command, Stdio};

use rating::{Duel, ELO, Rating, fit};
use referee::game::Rng;
use serde_json::json;

use crate::support::{project, skip};

/// Each duel has a case of its own. A record is two entries, and the wins of each.
fn duels(records: &[([u32; 2], [usize; 2])]) -> Vec<Duel> {
    let each = records.iter().flat_map(|&(entries, [wins, losses])| {
        [vec![2; wins], vec![0; losses]].concat().into_iter().map(move |halves| (entries, halves))
    });
    each.zip(0..).map(|((entries, halves), case)| Duel { case, entries, halves }).collect()
}

fn rated(entries: usize, duels: Vec<Duel>) -> Vec<Rating> {
    fit(entries, duels).into_iter().map(Option::unwrap).collect()
}

/// A round robin in both seatings. With the chance `alike`, the second goes as the first did, and
/// with the chance `opposed`, the same luck favours the other entry.
fn tournament(elos: &[f64], cases: u32, [alike, opposed]: [f64; 2], rng: &mut Rng) -> Vec<Duel> {
    let luck = |rng: &mut Rng| (rng.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30);
    let mut duels = Vec::new();
    for case in 0..cases {
        for (a, b) in (0..elos.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let chance = 1.0 / (1.0 + ((elos[b] - elos[a]) / ELO).exp());
            let first = luck(rng);
            let second = match luck(rng) {
                drawn if drawn < alike => first,
                drawn if drawn < alike + opposed => 1.0 - first,
                _ => luck(rng),
            };
            let [a, b] = [a as u32, b as u32];
            duels.push(Duel { case, entries: [a, b], halves: 2 * u8::from(first < chance) });
            duels.push(Duel { case, entries: [b, a], halves: 2 * u8::from(second >= chance) });
        }
    }
    duels
}

#[test]
fn a_small_table_has_its_known_ratings() {
    let table = duels(&[([0, 1], [60, 40]), ([0, 2], [70, 30]), ([1, 2], [55, 45])]);
    for (rating, known) in rated(3, table).iter().zip([72.0, -12.0, -60.0]) {
        assert!((rating.elo - known).abs() < 0.1, "{rating:?}");
    }
}

#[test]
fn the_order_of_play_changes_nothing() {
    let mut rng = Rng::new("order");
    let mut duels = tournament(&[90.0, 0.0, 10.0, -100.0], 15, [0.3, 0.0], &mut rng);
    let first = fit(4, duels.clone());
    for _ in 0..200 {
        rng.shuffle(&mut duels);
        assert_eq!(fit(4, duels.clone()), first);
    }
}

#[test]
fn intervals_cover_the_truth_however_the_seatings_of_a_case_are_related() {
    let mut rng = Rng::new("coverage");
    for (elos, cases) in
        [(&[50.0, -50.0][..], 20), (&[0.0, 0.0], 100), (&[200.0, 20.0, 0.0, -70.0, -150.0], 20)]
    {
        for relation in [[0.0, 0.0], [0.8, 0.0], [1.0, 0.0], [0.0, 0.3]] {
            let (mut covered, runs) = (0, 2000 / elos.len() * 2);
            for _ in 0..runs {
                let ratings = rated(elos.len(), tournament(elos, cases, relation, &mut rng));
                let intervals = ratings.iter().map(|rating| rating.interval.unwrap());
                covered += intervals
                    .zip(elos)
                    .filter(|([low, high], elo)| (low..=high).contains(elo))
                    .count();
            }
            let share = covered as f64 / (runs * elos.len()) as f64;
            println!("{elos:?}, {cases} cases, {relation:?}: {share:.3}");
            assert!((0.93..=0.98).contains(&share), "{elos:?} {relation:?}: {share}");
        }
    }
}

#[test]
fn one_sided_results_give_finite_ratings_and_no_false_certainty() {
    let winner = rated(2, duels(&[([0, 1], [20, 0])]))[0];
    let [low, high] = winner.interval.unwrap();
    // The exact bound for 20 wins of 20 is 83%, a lead of 277 Elo and so a rating of 138.
    assert!((300.0..700.0).contains(&winner.elo) && low < 138.0 && high < 2000.0, "{winner:?}");
    let draws = (0..10).map(|case| Duel { case, entries: [0, 1], halves: 1 }).collect();
    assert!(rated(2, draws)[0].interval.unwrap()[1] > 50.0);
    let ladder: Vec<_> = (0..30).map(|rung| ([rung, rung + 1], [1000, 0])).collect();
    let ladder = rated(31, duels(&ladder));
    assert!(ladder.is_sorted_by(|a, b| a.elo > b.elo) && ladder[15].elo.abs() < 0.01);
}

#[test]
fn entries_that_no_chain_of_matches_links_are_in_separate_groups() {
    let ratings = fit(6, duels(&[([0, 4], [3, 1]), ([1, 3], [1, 0]), ([5, 4], [2, 2])]));
    let groups = Vec::from_iter(ratings.iter().map(|rating| rating.map(|rating| rating.group)));
    assert_eq!(groups, [Some(0), Some(1), None, Some(1), Some(0), Some(0)]);
    let [winner, loser] = [1, 3].map(|entry| ratings[entry].unwrap());
    assert!((winner.elo + loser.elo).abs() < 1e-6 && winner.interval.is_none());
    assert_eq!(fit(0, Vec::new()), []);
}

#[test]
fn ratings_agree_with_choix() {
    let Some(python) = std::env::var_os("REFEREE_TEST_PYTHON") else {
        return skip("REFEREE_TEST_PYTHON, a Python that has choix");
    };
    let mut rng = Rng::new("oracle");
    let tables = Vec::from_iter([2, 3, 3, 5, 8, 12].map(|entries| {
        let elos = Vec::from_iter((0..entries).map(|_| rng.below(900) as f64));
        let mut duels = tournament(&elos, 2 + rng.below(8) as u32, [0.5, 0.0], &mut rng);
        duels.retain(|duel| duel.case == 0 || rng.chance(0.7));
        duels.iter_mut().filter(|_| rng.chance(0.15)).for_each(|duel| duel.halves = 1);
        (entries, duels)
    }));
    let as_json = |(entries, duels): &(usize, Vec<Duel>)| {
        json!([entries, Vec::from_iter(duels.iter().map(|duel| (duel.entries, duel.halves)))])
    };
    let mut oracle = Command::new(python);
    oracle
        .arg(project("tests/fixtures/choix_ratings.py"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut oracle = oracle.spawn().unwrap();
    write!(oracle.stdin.take().unwrap(), "{}", json!(Vec::from_iter(tables.iter().map(as_json))))
        .unwrap();
    let theirs: Vec<Vec<f64>> =
        serde_json::from_slice(&oracle.wait_with_output().unwrap().stdout).unwrap();
    let ours = tables.into_iter().flat_map(|(entries, duels)| rated(entries, duels));
    let gaps =
        Vec::from_iter(ours.zip(theirs.concat()).map(|(ours, theirs)| (ours.elo - theirs).abs()));
    println!("the widest gap is {} Elo", gaps.iter().copied().fold(0.0, f64::max));
    assert!(gaps.len() == 33 && gaps.iter().all(|gap| *gap < 0.5), "{gaps:?}");
}

#[test]
fn a_leagues_quick_estimate_is_the_fit_and_its_own_prior_only_narrows_the_scale() {
    let mut rng = referee::game::Rng::new("estimates");
    let duel = |case: u32| {
        let (first, ahead) = (rng.below(9) as u32, 1 + rng.below(3) as u32);
        let halves = 2 * u8::from(rng.chance(0.5 - 0.1 * f64::from(ahead)));
        rating::Duel { case, entries: [first, first + ahead], halves }
    };
    let duels = Vec::from_iter((0..600).map(duel));
    let elos = |ratings: Vec<Option<rating::Rating>>| {
        Vec::from_iter(ratings.into_iter().map(|rating| rating.unwrap().elo))
    };
    let (fitted, chosen) =
        (elos(rating::fit(12, duels.clone())), elos(rating::fit_chosen(12, duels.clone())));
    for (strength, elo) in rating::estimate(12, &duels).iter().zip(&fitted) {
        assert!((strength * rating::ELO - elo).abs() < 3.0, "{strength} {elo}");
    }
    let narrowing = (chosen[11] - chosen[0]) / (fitted[11] - fitted[0]);
    assert!((0.7..0.99).contains(&narrowing), "{narrowing}");
}
