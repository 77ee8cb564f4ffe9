//! Who decides a task's matches, and how each convention's judge is called and understood.
//!
//! The conventions' protocols are pure state machines. `play/` moves the bytes between them and
//! the processes.

mod call;
mod case;
mod drawing;
pub(crate) mod host;
mod icpc;
pub(crate) mod relay;
mod ruling;
pub(crate) mod score;
pub(crate) mod seats;
mod testlib;

use std::path::Path;

pub(crate) use call::{Call, Role};
pub(crate) use case::LoadedCase;
pub(crate) use drawing::Drawings;
pub(crate) use icpc::{MULTIPLIER_FILE, SCORE_FILE, SCORE_FILES_DETAIL, ValidatorTerms, next_pass};

use crate::game::external::{Comparison, Convention, judge_arguments, named_seats, placeholders};
use crate::game::{Game, InputError, Judging, MOST_SEATS, Rules};
use crate::process::{Limits, Sandbox};
use crate::program::{Builder, Entry, LazyProgram, Settings, SourceOptions};

/// The one judge of a task.
pub(crate) enum Judge {
    /// The game's own state.
    Rules,
    /// The output is compared with the expected answer.
    Comparison,
    Program(Box<JudgeProgram>),
}

pub(crate) struct JudgeProgram {
    pub program: LazyProgram,
    /// A testlib checker that judges what the interactor wrote.
    pub checker: Option<LazyProgram>,
    pub convention: Convention,
    pub is_dialogue: bool,
    pub limits: Limits,
    pub sandbox: Sandbox,
    pub terms: ValidatorTerms,
}

impl Judge {
    /// Finds the programs that the rules name, relative to `base`, and hides them. It must come
    /// before the players are listed, since a judge may lie in a player's folder.
    pub(crate) fn resolve(
        game: &dyn Game,
        rules: &Rules,
        settings: &Settings,
        base: &Path,
        builder: &mut Builder,
    ) -> Result<Self, InputError> {
        if game.judging(rules) == Judging::Rules {
            return Ok(Self::Rules);
        }
        let resolve = |rule: &str| {
            let options = SourceOptions::default();
            let entry = |given| Entry::resolve(given, base, game, &options, builder);
            rules.text(rule).map(entry).transpose()
        };
        let judge = Self::outside(game, resolve("judge")?, resolve("checker")?, rules, settings)?;
        builder.hide(judge.entries().flat_map(Entry::paths));
        Ok(judge)
    }

    /// The judge of a game without rules of its own: these programs, or else the comparison.
    pub(crate) fn outside(
        game: &dyn Game,
        judge: Option<Entry>,
        checker: Option<Entry>,
        rules: &Rules,
        settings: &Settings,
    ) -> Result<Self, InputError> {
        for entry in judge.iter().chain(&checker) {
            if let Some(reason) = entry.why_unusable() {
                return Err(InputError::new(reason).in_file(&entry.spelling));
            }
        }
        let convention = Convention::of(rules);
        let is_dialogue = matches!(game.judging(rules), Judging::Program { is_dialogue: true, .. });
        if is_dialogue && judge.is_none() {
            return Err(InputError::new("an interactive game needs a judge"));
        } else if checker.is_some() && !(is_dialogue && convention == Convention::Testlib) {
            return Err(InputError::new(
                "a checker follows a testlib interactor only; name any other one as the judge",
            ));
        }
        check_placeholders(convention, rules)?;
        if convention == Convention::Score && judge.is_none() {
            return Err(InputError::new("--convention score needs a judge; name it with --judge"));
        }
        let Some(judge) = judge else { return comparison(rules).map(|_| Self::Comparison) };
        Ok(Self::Program(Box::new(JudgeProgram {
            program: LazyProgram::judge(judge, settings),
            checker: checker.map(|checker| LazyProgram::judge(checker, settings)),
            convention,
            is_dialogue,
            limits: Limits {
                time: settings.judge_time,
                no_time_limits: settings.limits.no_time_limits,
                memory: 2 << 30,
                stack: 1 << 30,
                output: 2 << 30,
                processes: 256,
                ..Limits::default()
            },
            sandbox: settings.sandbox,
            terms: ValidatorTerms::default(),
        })))
    }

    /// What a package asks of its validator, if that is anything.
    pub(crate) fn terms(&self) -> Option<ValidatorTerms> {
        let Self::Program(judge) = self else { return None };
        Some(judge.terms).filter(|terms| *terms != ValidatorTerms::default())
    }

    pub(crate) fn most_passes(&self) -> Option<u32> {
        self.terms()?.passes
    }

    /// The judge program, then its checker.
    pub(crate) fn programs(&self) -> impl Iterator<Item = &LazyProgram> {
        let judge = if let Self::Program(judge) = self { Some(judge) } else { None };
        judge.into_iter().flat_map(|judge| [&judge.program].into_iter().chain(&judge.checker))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.programs().map(|program| &program.entry)
    }

    /// Refuses a case that has nothing to be judged by.
    pub(crate) fn can_judge(&self, case: &LoadedCase) -> Result<(), InputError> {
        if matches!(self, Self::Comparison) && case.expected.is_none() {
            let cause = "there is no judge and no expected answer; put a .ans file beside the case, or name a judge with --judge or in the task's rules; play also takes --expected";
            return Err(InputError::new(cause).in_file(&case.name));
        }
        Ok(())
    }
}

/// The flags are read for each match, since a package sets them group by group.
pub(crate) fn comparison(rules: &Rules) -> Result<Comparison, InputError> {
    Comparison::new(&judge_arguments(rules))
}

/// Refuses a placeholder for a player that the judge will not get.
fn check_placeholders(convention: Convention, rules: &Rules) -> Result<(), InputError> {
    let named: Vec<usize> = named_seats(rules).collect();
    let has_players = !named.is_empty() || placeholders(rules).any(|name| name == "players");
    let most = if convention == Convention::Host { MOST_SEATS } else { 1 };
    let last = named.iter().copied().max().unwrap_or(0);
    let fault = if has_players && !convention.starts_players(rules) {
        "a judge that starts the players needs --convention host".to_owned()
    } else if let Some(seat) = named.iter().find(|seat| !(1..=most).contains(*seat)) {
        format!("the judge names {{player{seat}}}, but the seats are 1 to {most}")
    } else if let Some(seat) = (1..last).find(|seat| !named.contains(seat)) {
        format!("the judge names {{player{last}}}, but not {{player{seat}}}")
    } else {
        return Ok(());
    };
    Err(InputError::new(fault))
}
