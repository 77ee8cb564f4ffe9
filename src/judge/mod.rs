//! A task's judge with its programs, and how each kind of judge is called and understood.
//!
//! The protocols are pure state machines. `play/` moves the bytes between them and the processes.

mod call;
mod case;
mod exit_code;
pub(crate) mod host;
mod icpc;
mod left_files;
pub(crate) mod relay;
mod ruling;
pub(crate) mod score;
pub(crate) mod seats;
mod testlib;

use std::path::Path;

pub(crate) use call::{Call, Role};
pub(crate) use case::LoadedCase;
pub(crate) use exit_code::RulesByExitCode;
pub(crate) use icpc::{MULTIPLIER_FILE, SCORE_FILE, SCORE_FILES_DETAIL, next_pass};
pub(crate) use left_files::Listing;
pub(crate) use ruling::{Checked, PLAYED_TO_THE_END};

pub(crate) use crate::game::external::ValidatorTerms;
use crate::game::external::{DefaultValidator, Testlib, check_named_files, check_placeholders};
use crate::game::{Game, InputError, Judge, Rules};
use crate::process::{Limits, Sandbox};
use crate::program::{Builder, Entry, LazyProgram, Settings, SourceOptions};

/// The rules that name a judge's programs, in the order in which the programs are listed.
pub(crate) const PROGRAM_RULES: [&str; 2] = ["judge", "checker"];

/// The one judge of a task, with the programs that it needs.
pub(crate) struct TaskJudge {
    pub kind: Judge,
    /// The judge's program, if it has one, and then the checker that follows a testlib interactor.
    pub programs: Vec<LazyProgram>,
    pub limits: Limits,
    pub sandbox: Sandbox,
}

impl TaskJudge {
    /// Makes the judge that the rules describe. `folder_of` gives the folder from which a rule's
    /// paths start.
    pub(crate) fn resolve<'a>(
        game: &dyn Game,
        rules: &Rules,
        settings: &Settings,
        folder_of: &dyn Fn(&str) -> &'a Path,
        builder: &Builder,
    ) -> Result<Self, InputError> {
        let kind = game.judging(rules);
        if kind == Judge::Rules {
            return Self::new(kind, [None, None], settings);
        }
        let [program, checker] = PROGRAM_RULES.map(|rule| {
            let options = SourceOptions::of_organiser();
            let entry = |given| Entry::resolve(given, folder_of(rule), game, &options, builder);
            rules.text(rule).map(entry).transpose()
        });
        let judge = Self::new(kind, [program?, checker?], settings)?;
        check_placeholders(&judge.kind, rules)?;
        check_named_files(&judge.kind, rules)?;
        if judge.kind == Judge::Comparison {
            DefaultValidator::of(rules)?;
        }
        Ok(judge)
    }

    /// Refuses a program or a checker that does not fit the kind of judge.
    pub(crate) fn new(
        kind: Judge,
        entries: [Option<Entry>; 2],
        settings: &Settings,
    ) -> Result<Self, InputError> {
        for entry in entries.iter().flatten() {
            if let Some(reason) = entry.why_unusable() {
                return Err(InputError::new(reason).in_file(&entry.spelling));
            }
        }
        let [has_program, has_checker] = entries.each_ref().map(Option::is_some);
        if kind.is_interactive() && !has_program {
            return Err(InputError::new("an interactive game needs a judge"));
        } else if has_checker && kind != Judge::Testlib(Testlib { interactive: true }) {
            return Err(InputError::new(
                "a checker follows a testlib interactor only; name any other one as the judge",
            ));
        } else if matches!(kind, Judge::Score { .. }) && !has_program {
            return Err(InputError::new("--convention score needs a judge; name it with --judge"));
        }
        let programs = entries.into_iter().flatten();
        Ok(Self {
            kind,
            programs: programs.map(|entry| LazyProgram::judge(entry, settings)).collect(),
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
        })
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.programs.iter().map(|program| &program.entry)
    }

    /// Refuses a case that has nothing to be judged by.
    pub(crate) fn can_judge(&self, case: &LoadedCase) -> Result<(), InputError> {
        if self.kind == Judge::Comparison && case.expected.is_none() {
            let cause = "there is no judge and no expected answer; put a .ans file beside the case, or name a judge with --judge or in the task's rules; play also takes --expected";
            return Err(InputError::new(cause).in_file(&case.name));
        }
        Ok(())
    }
}
