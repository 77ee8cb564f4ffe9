//! Shows that ten times the cells cost the solver and the checker at most fifteen times the time.
//!
//! `cargo bench --bench centrosymmetric`. The times are CPU time, and include reading and writing the text.

use std::error::Error;
use std::process::ExitCode;

use referee::game::{Game, Games, Rules, Solution, Verdict};
use rustix::time::{ClockId, clock_gettime};

/// Each side has ten times the cells of the one before, as nearly as it can.
const SIDES: [usize; 3] = [200, 632, 2000];
const LARGEST_RATIO: f64 = 15.0;
/// Each time is the best of this many runs.
const RUNS: usize = 3;

/// The value of a cell, given its row, its column and the matrix's side.
type Pattern = fn(usize, usize, usize) -> usize;

const PATTERNS: [(&str, Pattern); 5] = [
    ("constant", |_, _, _| 1),
    ("one odd cell, off centre", |row, column, side| {
        1 + usize::from(row == side / 2 && column == side / 2)
    }),
    ("two odd corners", |row, column, side| {
        1 + usize::from(row == side - 1 && column % (side - 1) == 0)
    }),
    ("stripes", |row, column, _| 1 + (row + column) % 2),
    ("irregular", |row, column, _| {
        1 + (row * row * 31 + column * column * column + row * column) % 1009 % 9
    }),
];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let game = &*Games::builtin().get("centrosymmetric")?;
    let mut is_linear = true;
    println!("{:34}{:>10}{:>10}{:>10}  ratios", "ms at side", SIDES[0], SIDES[1], SIDES[2]);
    for (name, pattern) in PATTERNS {
        let cases = SIDES.map(|side| matrix(side, pattern));
        let mut best = [[f64::INFINITY; SIDES.len()]; 2];
        for _ in 0..RUNS {
            for (size, case) in cases.iter().enumerate() {
                // Runs of one length meet the same noise from other processes.
                let repeats = SIDES[2].pow(2) / SIDES[size].pow(2);
                let times: Vec<_> =
                    (0..repeats).map(|_| solve_and_check(game, case)).collect::<Result<_, _>>()?;
                for job in 0..2 {
                    let seconds = times.iter().map(|both| both[job]).sum::<f64>() / repeats as f64;
                    best[job][size] = best[job][size].min(1000.0 * seconds);
                }
            }
        }
        for (job, [small, middle, large]) in ["solve", "check"].into_iter().zip(best) {
            let (first, second) = (middle / small, large / middle);
            println!(
                "{job} {name:28}{small:10.1}{middle:10.1}{large:10.1}  {first:4.1} {second:4.1}"
            );
            is_linear &= first.max(second) <= LARGEST_RATIO;
        }
    }
    Ok(if is_linear { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn matrix(side: usize, pattern: Pattern) -> String {
    let row = |row| (0..side).map(|column| pattern(row, column, side)).collect::<Vec<_>>();
    format!("{:?}", (0..side).map(row).collect::<Vec<_>>())
}

/// The seconds that each took.
fn solve_and_check(game: &dyn Game, case: &str) -> Result<[f64; 2], Box<dyn Error>> {
    let rules = Rules::new(game, [])?;
    let start = cpu_seconds();
    let Solution::Answer(answer) = game.solve(case, &rules)? else {
        return Err("the matrix has no answer".into());
    };
    let solved = cpu_seconds();
    let outcome = game.start(case, &rules)?.receive(&answer, &mut Vec::new());
    if outcome.is_none_or(|outcome| outcome.verdict != Verdict::Accepted) {
        return Err("the solver's answer is not accepted".into());
    }
    Ok([solved - start, cpu_seconds() - solved])
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
