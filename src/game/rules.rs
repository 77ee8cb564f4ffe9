use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Game, InputError, check_seats};
use crate::text::{did_you_mean, quote};

/// What a rule bears on, and so which commands take it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Making cases: `gen`, and every command that plays made cases.
    Generate,
    /// Which cases a suite holds: `grade`, `bench` and `hunt`.
    Suite,
    /// What a case means: every command.
    Case,
    /// Playing a match. A contest may set it for one entry.
    Play,
    /// What `solve` prints.
    Solve,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Switch,
    Integer(RangeInclusive<u64>),
    Choice(&'static [&'static str]),
    Text { placeholder: &'static str, check: fn(&str) -> Result<(), String> },
}

/// One setting of a game: a flag, and a `referee.toml` key of the same name.
#[derive(Debug, Clone)]
pub struct Rule {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    pub(crate) kind: Kind,
    pub(crate) default: Option<String>,
    pub(crate) scope: Scope,
    pub(crate) is_fixed: bool,
    /// How matches were played before the rule existed, if not as by its default.
    formerly: Option<&'static str>,
}

impl Rule {
    fn new(name: &'static str, help: &'static str, kind: Kind) -> Self {
        Self {
            name,
            help,
            kind,
            default: None,
            scope: Scope::Play,
            formerly: None,
            is_fixed: false,
        }
    }

    /// A rule that is off unless it is named.
    pub fn switch(name: &'static str, help: &'static str) -> Self {
        Self::new(name, help, Kind::Switch).default(false)
    }

    /// A whole number in a range.
    pub fn integer(name: &'static str, range: RangeInclusive<u64>, help: &'static str) -> Self {
        Self::new(name, help, Kind::Integer(range))
    }

    /// One of some words.
    pub fn choice(name: &'static str, words: &'static [&'static str], help: &'static str) -> Self {
        Self::new(name, help, Kind::Choice(words))
    }

    /// Any text that `check` passes. `placeholder` stands for it in `--help`, as in `WxH`.
    pub fn text(
        name: &'static str,
        placeholder: &'static str,
        check: fn(&str) -> Result<(), String>,
        help: &'static str,
    ) -> Self {
        Self::new(name, help, Kind::Text { placeholder, check })
    }

    /// Sets the value that holds when none is given.
    #[must_use]
    pub fn default(mut self, value: impl ToString) -> Self {
        self.default = Some(value.to_string());
        self
    }

    /// Sets what the rule bears on, which is [`Scope::Play`] otherwise.
    #[must_use]
    pub fn scope(mut self, scope: Scope) -> Self {
        self.scope = scope;
        self
    }

    /// Sets the value that holds in a transcript from before the rule existed.
    pub(super) fn formerly(self, value: &'static str) -> Self {
        Self { formerly: Some(value), ..self }
    }

    /// Makes all the cases and entries of a task share one value of it.
    pub(super) fn fixed(self) -> Self {
        Self { is_fixed: true, ..self }
    }

    /// Says what is wrong with a value.
    pub(crate) fn check(&self, value: &str) -> Result<(), InputError> {
        let cause = match &self.kind {
            Kind::Switch if value.parse::<bool>().is_err() => "use true or false".to_owned(),
            Kind::Integer(range) if !value.parse().is_ok_and(|n| range.contains(&n)) => {
                format!("use a whole number from {} to {}", range.start(), range.end())
            }
            Kind::Choice(words) if !words.contains(&value) => {
                format!("use one of {}", words.join(", "))
            }
            Kind::Text { check, .. } => match check(value) {
                Ok(()) => return Ok(()),
                Err(cause) => cause,
            },
            _ => return Ok(()),
        };
        Err(InputError::new(format!("{} cannot be {}: {cause}", self.name, quote(value))))
    }

    /// The rule of this name, or an error that suggests the nearest or lists them all.
    pub(crate) fn find(game: &dyn Game, name: &str) -> Result<Self, InputError> {
        Self::find_among(&game.rules(), game, name).cloned()
    }

    fn find_among<'a>(
        rules: &'a [Self],
        game: &dyn Game,
        name: &str,
    ) -> Result<&'a Self, InputError> {
        rules.iter().find(|rule| rule.name == name).ok_or_else(|| {
            let names = Vec::from_iter(rules.iter().map(|rule| rule.name));
            let hint = did_you_mean(name, names.iter().copied())
                .or_else(|| (!names.is_empty()).then(|| format!("; it has {}", names.join(", "))));
            let (game, name) = (game.name(), quote(name));
            InputError::new(format!("{game} has no rule {name}{}", hint.unwrap_or_default()))
        })
    }
}

/// Whether stored transcripts and plans have a rule of this name that the game no longer has.
///
/// Such a rule only chose a suite's cases, and each transcript holds its own case.
pub(crate) fn is_retired(game: &dyn Game, name: &str) -> bool {
    name == "edition" && Rule::find(game, name).is_err()
}

/// The values of a game's rules, each already checked against its [`Rule`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rules(BTreeMap<String, String>);

impl Rules {
    /// A game's defaults, overridden by `values`.
    pub fn new<'a>(
        game: &dyn Game,
        values: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, InputError> {
        let mut known = game.rules();
        let default = |rule: &mut Rule| Some((rule.name.to_owned(), rule.default.take()?));
        let mut rules = Self(known.iter_mut().filter_map(default).collect());
        for (name, value) in values {
            Rule::find_among(&known, game, name)?.check(value)?;
            rules.0.insert(name.to_owned(), value.to_owned());
        }
        Ok(rules)
    }

    /// The rules that a transcript was played under, given the `values` in its header.
    pub(crate) fn recorded<'a>(
        game: &dyn Game,
        values: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, InputError> {
        let former = game.rules().into_iter().filter_map(|rule| Some((rule.name, rule.formerly?)));
        let mut all: Vec<(&str, &str)> = former.collect();
        all.extend(values.into_iter().filter(|(name, _)| !is_retired(game, name)));
        Self::new(game, all)
    }

    /// These rules for a match of this many programs, unless that is too few or too many.
    pub(crate) fn seating(mut self, game: &dyn Game, programs: usize) -> Result<Self, InputError> {
        // Most judges that call the turns need rivals, so one seat has to be asked for.
        let is_implied = programs > 1 || !matches!(game.judging(&self), super::Judge::Seats { .. });
        if is_implied && *game.seats(&self).end() > 1 && Rule::find(game, "seats").is_ok() {
            self.0.insert("seats".to_owned(), programs.to_string());
        }
        check_seats(game, &self, programs)?;
        Ok(self)
    }

    /// A rule's value, unless it has no default and was not given.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// A rule's value as a number or another parsed type.
    pub fn get<T: FromStr>(&self, name: &str) -> Option<T> {
        self.text(name)?.parse().ok()
    }

    /// Whether a switch is on.
    pub fn is_on(&self, name: &str) -> bool {
        self.text(name) == Some("true")
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}
