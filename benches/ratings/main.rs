//! Shows that fitting 500 entries and a million results takes under 5 s and 200 MiB, and that a
//! league orders its entries with fewer matches than a round robin.
//!
//! `cargo bench --bench ratings`

#[path = "../../src/score/league.rs"]
mod league;
mod leagues;
#[path = "../../src/score/rating.rs"]
mod rating;

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use rating::{Duel, ELO, fit};
use referee::game::Rng;

const ENTRIES: usize = 500;
const RESULTS: usize = 1_000_000;
const MOST_SECONDS: f64 = 5.0;
const MOST_MEBIBYTES: u64 = 200;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut rng = Rng::new("ratings");
    let elos: Vec<f64> =
        (0..ENTRIES).map(|entry| 2.0 * entry as f64 - (ENTRIES - 1) as f64).collect();
    let mut is_met = true;
    // From a few round robins to a case for each pair of matches.
    for cases in [4, 2000, RESULTS / 2] {
        let duel = |index: usize| {
            let first = rng.below(ENTRIES);
            let second = (first + 1 + rng.below(ENTRIES - 1)) % ENTRIES;
            let wins = rng.chance(1.0 / (1.0 + ((elos[second] - elos[first]) / ELO).exp()));
            Duel {
                case: (index % cases) as u32,
                entries: [first as u32, second as u32],
                halves: 2 * u8::from(wins),
            }
        };
        let duels = (0..RESULTS).map(duel).collect();
        let began = Instant::now();
        let ratings = fit(ENTRIES, duels);
        let seconds = began.elapsed().as_secs_f64();
        let intervals = ratings.iter().flatten().filter_map(|rating| rating.interval).zip(&elos);
        let covered = intervals.filter(|([low, high], elo)| (low..=high).contains(elo)).count();
        println!(
            "{cases:>7} cases: {seconds:.2} s; {covered} of {ENTRIES} intervals hold the truth"
        );
        is_met &= seconds < MOST_SECONDS;
    }
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    let mebibytes = peak.trim_end_matches("kB").trim().parse::<u64>()? / 1024;
    println!("peak memory: {mebibytes} MiB");
    is_met &= leagues::meet_targets();
    Ok(if is_met && mebibytes < MOST_MEBIBYTES { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
