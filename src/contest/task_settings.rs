//! What can be set for a task besides its game's rules and its limits. Each setting is one flag and
//! one `referee.toml` key.

use super::file::Form;
use super::seeds::MOST_SEEDS;
use super::{Assignment, Rivals, Scoring, SeedList};
use crate::game::{InputError, Objective};
use crate::program::{Commands, Words};
use crate::text::quote;

/// How much must be played for a setting to have a meaning. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    OneMatch,
    ManyCases,
    Standings,
}

pub(crate) struct TaskSetting {
    pub name: &'static str,
    /// What stands for its value in `--help`. A switch has none.
    pub placeholder: Option<&'static str>,
    pub(super) form: Form,
    pub extent: Extent,
    pub help: &'static str,
}

const fn setting(
    (name, placeholder): (&'static str, &'static str),
    form: Form,
    extent: Extent,
    help: &'static str,
) -> TaskSetting {
    let placeholder = if placeholder.is_empty() { None } else { Some(placeholder) };
    TaskSetting { name, placeholder, form, extent, help }
}

#[rustfmt::skip]
pub(crate) const TASK_SETTINGS: &[TaskSetting] = {
    use Extent::{ManyCases, OneMatch, Standings};
    &[
        setting(("cases", "N"), Form::Count, ManyCases,
            "How many cases to make from the seed"),
        setting(("seeds", "RANGES"), Form::Seed, ManyCases,
            "Exactly these seeds, such as 0-99, in place of cases"),
        setting(("case-lines", "FILE"), Form::Text, ManyCases,
            "Each line that is not blank is a case, as in an opening book; or each game of a .pgn file"),
        setting(("generator", "PROGRAM"), Form::Text, OneMatch,
            "A program that writes a case, given a seed as its last argument, as {seed} or in a {seeds-file}"),
        setting(("objective", "max|min"), Form::Text, OneMatch,
            "Which way a score is better: max, the default, or min"),
        setting(("scoring", "HOW"), Form::Choice(&Scoring::NAMES), Standings,
            "One of mean, accepted (the share of cases), solved (all or nothing), golf, relative or rating"),
        setting(("gauntlet", ""), Form::Switch, Standings,
            "In a game with rivals, only the first entry meets the others"),
        setting(("opponents", "N"), Form::Count, Standings,
            "In a game with rivals, each entry meets only this many"),
        setting(("build", "COMMAND"), Form::Texts, OneMatch,
            "The build command of each entry that has no entry.toml"),
        setting(("run", "COMMAND"), Form::Texts, OneMatch,
            "The run command of each entry that has no entry.toml"),
        setting(("main", "GLOB"), Form::Text, OneMatch,
            "A glob for the main file of each entry that has no entry.toml"),
    ]
};

/// The values of the [`TASK_SETTINGS`], as far as they are given.
#[derive(Clone, Default)]
pub(crate) struct TaskSettings {
    pub cases: Option<u64>,
    pub seeds: Option<SeedList>,
    pub generator: Option<Assignment>,
    pub objective: Option<Objective>,
    pub scoring: Option<Scoring>,
    pub rivals: Option<Rivals>,
    pub commands: Commands,
}

impl TaskSettings {
    pub(crate) fn knows(name: &str) -> bool {
        TASK_SETTINGS.iter().any(|setting| setting.name == name)
    }

    /// Reads the settings among assignments that were all given in one place.
    pub(super) fn read(assignments: &[Assignment], most_cases: u64) -> Result<Self, InputError> {
        let (mut settings, mut is_gauntlet, mut opponents) = (Self::default(), false, None);
        for given in assignments {
            let blame = |error| given.place.blame(error);
            let count = |least: u64, most: u64| {
                let range = format!("a whole number from {least} to {most}");
                given.parse(&range, |count| (least..=most).contains(count))
            };
            match &*given.name {
                "cases" => settings.cases = Some(count(0, most_cases)?),
                "seeds" => settings.seeds = Some(seeds(given)?),
                "generator" => settings.generator = Some(given.clone()),
                "objective" => {
                    settings.objective =
                        Some(given.word()?.parse().map_err(|advice| refusal(given, advice))?)
                }
                "scoring" => settings.scoring = Some(scoring(given)?),
                "gauntlet" => is_gauntlet = given.parse("true or false", |_| true)?,
                "opponents" => opponents = Some(count(1, Rivals::MOST_OPPONENTS)?),
                "build" => settings.commands.build = Some(command(given)?),
                "run" => settings.commands.run = Some(command(given)?),
                "main" => {
                    settings.commands.main =
                        Some(Commands::main_pattern(given.word()?).map_err(blame)?)
                }
                _ => continue,
            }
            settings.rivals = Rivals::chosen(is_gauntlet, opponents).map_err(blame)?;
            if settings.cases.is_some() && settings.seeds.is_some() {
                return Err(given
                    .place
                    .error("seeds takes the place of cases; give only one of them"));
            }
        }
        Ok(settings)
    }

    /// These settings, with those of `below` where they say nothing.
    pub(super) fn over(self, below: Self) -> Self {
        let (cases, seeds) = match (self.cases, self.seeds, below.seeds) {
            (None, None, seeds) => (below.cases, seeds),
            // More or fewer of the listed seeds keep the results that those already have.
            (Some(count), _, Some(listed)) if count <= MOST_SEEDS => {
                (None, Some(listed.resized(count)))
            }
            (cases, seeds, _) => (cases, seeds),
        };
        // The mean and the relative score were chosen to suit the objective that is now replaced.
        let is_turned =
            self.objective.is_some_and(|own| own != below.objective.unwrap_or_default());
        let still_fits =
            |old: &Scoring| !(is_turned && matches!(old, Scoring::Mean | Scoring::Relative));
        Self {
            cases,
            seeds,
            generator: self.generator.or(below.generator),
            objective: self.objective.or(below.objective),
            scoring: self.scoring.or(below.scoring.filter(still_fits)),
            rivals: self.rivals.or(below.rivals),
            commands: self.commands.over(below.commands),
        }
    }
}

fn seeds(given: &Assignment) -> Result<SeedList, InputError> {
    let seeds = given.words.join(",").parse();
    seeds.map_err(|cause| given.place.error(format!("seeds is not valid: {cause}")))
}

fn scoring(given: &Assignment) -> Result<Scoring, InputError> {
    let word = given.word()?;
    let position = Scoring::NAMES.iter().position(|name| *name == word);
    let advice = || format!("use one of {}", Scoring::NAMES.join(", "));
    position.map(|position| Scoring::ALL[position]).ok_or_else(|| refusal(given, &advice()))
}

fn refusal(given: &Assignment, advice: &str) -> InputError {
    given.place.error(format!("{} cannot be {}: {advice}", given.name, quote(given.words.concat())))
}

/// The words of a command, which is given as one line or as a list.
pub(super) fn command(given: &Assignment) -> Result<Vec<String>, InputError> {
    let words = match given.word() {
        Ok(line) => Words::Line(line.to_owned()),
        Err(_) => Words::List(given.words.clone()),
    };
    words.split().map_err(|error| given.place.blame(error))
}
