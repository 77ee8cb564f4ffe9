//! The cases of a task: its files, then those made from its seed.

use std::path::PathBuf;

use crate::game::{Game, InputError, Rules, Seed};
use crate::play::Problem;

/// Case `index` of a game's suite. Its name is its number, from 1.
pub(super) fn generated(
    game: &dyn Game,
    rules: &Rules,
    task_seed: &Seed,
    index: u64,
) -> Result<Problem, InputError> {
    let name = (index + 1).to_string();
    let seed = task_seed.derive(&name);
    Ok(Problem::new(name, game.suite_case(index, rules, &mut seed.rng())?, &seed))
}
