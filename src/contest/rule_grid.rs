//! A rule that is given several values takes them in turn, from case to case.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Assignment;
use crate::game::{Game, InputError, Rng, Rule, Rules, Scope, is_retired};

/// The rules that the user gave, each with one or more values.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct RuleGrid(BTreeMap<String, Vec<String>>);

impl RuleGrid {
    /// The rules among some assignments, which are all but the limits and a task's settings.
    pub(crate) fn of<'a>(
        game: &dyn Game,
        assignments: impl IntoIterator<Item = &'a Assignment>,
    ) -> Result<Self, InputError> {
        let mut grid = Self::default();
        for given in assignments.into_iter().filter(|given| given.is_rule()) {
            grid.set(game, &given.name, &given.words).map_err(|error| given.place.blame(error))?;
        }
        Ok(grid)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The values that a rule was given, if any.
    pub(super) fn values_of(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// Sets a rule. A value that is not valid as a whole is read as a list with commas.
    pub(crate) fn set(
        &mut self,
        game: &dyn Game,
        name: &str,
        values: &[String],
    ) -> Result<(), InputError> {
        let rule = Rule::find(game, name)?;
        let mut list = Vec::new();
        for value in values {
            match rule.check(value) {
                Ok(()) => list.push(value.clone()),
                Err(error) if !value.contains(',') => return Err(error),
                Err(error) => {
                    let parts: Vec<&str> = value.split(',').map(str::trim).collect();
                    let faults: Vec<InputError> =
                        parts.iter().filter_map(|part| rule.check(part).err()).collect();
                    match faults.first() {
                        None => list.extend(parts.into_iter().map(str::to_owned)),
                        Some(_) if faults.len() == parts.len() => return Err(error),
                        Some(fault) => return Err(fault.clone()),
                    }
                }
            }
        }
        // A task has one judge, and a list of its arguments must not be taken for turns.
        let is_fixed = rule.scope == Scope::Suite || rule.is_fixed;
        if list.is_empty() || list.len() > 1 && is_fixed {
            return Err(InputError::new(format!("{name} takes one value")));
        }
        self.0.insert(name.to_owned(), list);
        Ok(())
    }

    /// These rules, with `overrides` in place of those that it names.
    pub(crate) fn with(&self, overrides: &Self) -> Self {
        let mut both = self.clone();
        both.0.extend(overrides.0.clone());
        both
    }

    fn only(&self, is_kept: impl Fn(&str, &[String]) -> bool) -> Self {
        let kept = self.0.iter().filter(|(name, values)| is_kept(name, values));
        Self(kept.map(|(name, values)| (name.clone(), values.clone())).collect())
    }

    /// These rules, less those that `others` names.
    pub(crate) fn without(&self, others: &Self) -> Self {
        self.only(|name, _| !others.has(name))
    }

    /// The rules of a stored run, less those that the game no longer has.
    pub(crate) fn without_retired(&self, game: &dyn Game) -> Self {
        self.only(|name, _| !is_retired(game, name))
    }

    /// Only the rules of some scopes.
    pub(crate) fn within(&self, game: &dyn Game, scopes: &[Scope]) -> Self {
        let rules = game.rules();
        self.only(|name, _| {
            rules.iter().any(|rule| rule.name == name && scopes.contains(&rule.scope))
        })
    }

    /// The rules that have several values.
    pub(crate) fn mixed(&self) -> Self {
        self.only(|_, values| values.len() > 1)
    }

    /// Each rule's value in one case. Each round of consecutive cases holds every combination once.
    ///
    /// A round starts at a combination that looks random, and is fixed for ever. In strict turns,
    /// two sizes would each meet only half of the six algorithms that a suite takes in turn.
    pub(crate) fn values(&self, case: u64) -> impl Iterator<Item = (&str, &str)> {
        let counts = self.0.values().map(|values| values.len().max(1) as u64);
        let combinations = counts.fold(1, u64::saturating_mul);
        let mut index = case % combinations;
        if combinations > 1 && case >= combinations {
            let mut rng = Rng::new(&format!("mix round {}", case / combinations));
            index += rng.below(combinations as usize) as u64;
        }
        self.0.iter().filter(|(_, values)| !values.is_empty()).map(move |(name, values)| {
            let value = &values[(index % values.len() as u64) as usize];
            index /= values.len() as u64;
            (name.as_str(), value.as_str())
        })
    }

    /// Only the values of one case.
    pub(crate) fn in_turn(&self, case: u64) -> Self {
        self.values(case).collect()
    }

    /// The rules of one case, with the game's defaults.
    pub(crate) fn rules(&self, game: &dyn Game, case: u64) -> Result<Rules, InputError> {
        Rules::new(game, self.values(case))
    }
}

/// Each rule with exactly one value.
impl<'a> FromIterator<(&'a str, &'a str)> for RuleGrid {
    fn from_iter<T: IntoIterator<Item = (&'a str, &'a str)>>(values: T) -> Self {
        Self(values.into_iter().map(|(name, value)| (name.into(), vec![value.into()])).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_round_holds_every_value_in_an_order_that_never_changes() {
        let rule_grid =
            RuleGrid([("size".to_owned(), ["a", "b", "c"].map(str::to_owned).into())].into());
        let order: String =
            (0..18).flat_map(|case| rule_grid.values(case)).map(|rule| rule.1).collect();
        assert_eq!(order, "abccabbcaabccabbca");
    }
}
