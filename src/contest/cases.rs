//! The cases of a task: its files, then those made from its seed.

use std::path::PathBuf;

use super::{RuleGrid, Task};
use crate::game::{Game, InputError, Rules, Seed};
use crate::play::LoadedCase;

/// A case that is a file.
#[derive(Debug, Clone, Default)]
pub(crate) struct CaseFile {
    /// Its path as the user wrote it.
    pub name: String,
    pub path: PathBuf,
    pub is_sample: bool,
    /// Rules that hold for this case alone.
    pub rules: RuleGrid,
}

impl CaseFile {
    /// It, and an external game's answer beside it.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> + use<> {
        [self.path.clone()].into_iter().chain(LoadedCase::expected_beside(&self.path))
    }
}

/// Case `index` of a game's suite. Its name is its number, from 1.
pub(crate) fn generated(
    game: &dyn Game,
    rules: &Rules,
    task_seed: &Seed,
    index: u64,
) -> Result<LoadedCase, InputError> {
    let name = (index + 1).to_string();
    let seed = task_seed.derive(&name);
    Ok(LoadedCase::new(name, game.suite_case(index, rules, &mut seed.rng())?, &seed))
}

impl Task {
    /// Which turn of the mixed rules a case takes.
    fn turn(&self, case: usize) -> u64 {
        case.checked_sub(self.files.len()).unwrap_or(case) as u64
    }

    pub(crate) fn rules_of(&self, case: usize, overrides: &RuleGrid) -> Result<Rules, InputError> {
        match self.files.get(case) {
            Some(file) => {
                self.rules.rules(&*self.game, self.turn(case), &file.rules.with(overrides))
            }
            None => self.rules.rules(&*self.game, self.turn(case), overrides),
        }
    }

    /// The values that the mixed rules have in a case.
    pub(crate) fn mixed_values(&self, case: usize) -> Vec<(String, String)> {
        self.rules
            .mixed()
            .values(self.turn(case))
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }

    pub(crate) fn problem(&self, run_seed: &Seed, case: usize) -> Result<LoadedCase, InputError> {
        let (game, seed) = (&*self.game, run_seed.derive(&self.name));
        let rules = self.rules_of(case, &RuleGrid::default())?;
        let mut problem = match self.files.get(case) {
            Some(file) => {
                let seed = seed.derive(&format!("file {}", file.name));
                LoadedCase {
                    name: file.name.clone(),
                    ..LoadedCase::read(game, &rules, &seed, &file.path)?
                }
            }
            None => generated(game, &rules, &seed, self.turn(case))?,
        };
        problem.properties.extend(self.mixed_values(case));
        Ok(problem)
    }
}
