//! Solvers with one plausible mistake each. The default suites must reject them all.

mod centrosymmetric;
mod takuzu;

use std::fmt::Debug;

use crate::puzzle::Puzzle;

/// Asserts that on each of 20 seeds, 20 cases accept the `right` solvers and reject each `wrong` one.
fn assert_only_the_right_pass<Solver: Copy + Debug>(
    puzzle: &Puzzle,
    right: &[Solver],
    wrong: &[Solver],
    solve: impl Fn(&str, Solver) -> String,
) {
    let mut survivors = Vec::new();
    for seed in 0..20 {
        let suite = puzzle.suite(&seed.to_string(), 20);
        let passes = |&solver: &Solver| {
            suite.iter().all(|case| puzzle.accepts(&case.text, solve(&case.text, solver)))
        };
        assert!(right.iter().all(passes), "seed {seed}");
        survivors.extend(wrong.iter().filter(|solver| passes(solver)).map(|one| (one, seed)));
    }
    assert!(survivors.is_empty(), "these pass on these seeds: {survivors:?}");
}
