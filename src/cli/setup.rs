//! What several commands do before a match: find the case, and get the program ready.

use std::path::{Path, PathBuf};

use clap::ArgMatches;

use super::Context;
use super::flags::{Arguments, Given};
use super::output::notice;
use crate::Error;
use crate::contest::{Contest, builder_here};
use crate::game::{Game, InputError, Rules, Seed, has_own_rules};
use crate::judge::LoadedCase;
use crate::program::{Builder, Settings};
use crate::run::Grade;

/// The given seed, or a drawn one and the word that it was.
pub(super) fn seed(arguments: &ArgMatches) -> (Seed, bool) {
    arguments.seed().map_or_else(|| (Seed::draw(), true), |seed| (seed, false))
}

/// Reads a case's file, or without one makes a case, and passes on what reading it has to say.
pub(super) fn problem(
    game: &dyn Game,
    rules: &Rules,
    seed: &Seed,
    file: Option<&Path>,
) -> Result<LoadedCase, InputError> {
    let problem = match file {
        Some(file) => LoadedCase::read(game, rules, seed, file)?,
        None => LoadedCase::generate(game, rules, seed)?,
    };
    for text in &problem.notices {
        notice(format!("{}: {text}", problem.name));
    }
    Ok(problem)
}

/// Like [`problem`], and says which seed was drawn if it had a say.
pub(super) fn case(
    game: &dyn Game,
    rules: &Rules,
    seed: Option<Seed>,
    file: Option<&Path>,
) -> Result<LoadedCase, InputError> {
    let (is_drawn, seed) = (seed.is_none(), seed.unwrap_or_else(Seed::draw));
    let problem = problem(game, rules, &seed, file)?;
    if is_drawn && problem.is_seeded {
        notice(format!("drew --seed {seed}"));
    }
    Ok(problem)
}

/// The file of `--expected`, which only a judge program has a use for.
pub(super) fn expected<'a>(
    arguments: &'a ArgMatches,
    game: &dyn Game,
) -> Result<Option<&'a Path>, InputError> {
    match arguments.path("expected") {
        Some(_) if has_own_rules(game) => Err(InputError::new(format!(
            "{} judges by its rules, and takes no --expected",
            game.name()
        ))),
        file => Ok(file),
    }
}

/// A builder with the user's own languages, which hides `secrets` and the usual places of others.
pub(super) fn builder(
    arguments: &ArgMatches,
    settings: &Settings,
    secrets: impl IntoIterator<Item = PathBuf>,
) -> Result<Builder, Error> {
    builder_here(arguments.path("config"), settings, secrets)
}

/// The contest that `--entry` points into, narrowed to that entry. No program may read `secrets`.
pub(super) fn named_entry(
    arguments: &ArgMatches,
    context: &Context,
    secrets: Vec<PathBuf>,
) -> Result<Option<Contest>, Error> {
    if !arguments.contains_id("entry") {
        return Ok(None);
    }
    let given = Given::of(arguments);
    let contest = arguments.path("config").map(Path::to_owned);
    let file = Grade { contest, settings: given.settings.clone(), ..Grade::default() };
    let contest = file.read_file(&context.games, secrets)?;
    let place = (arguments.text("task"), arguments.text("GAME"));
    Ok(Some(contest.narrowed(&arguments.texts("entry"), place, |game| given.rule_grid(game))?))
}

/// The flags that name the same entry and contest again.
pub(super) fn entry_flags(arguments: &ArgMatches) -> Vec<(&'static str, String)> {
    let names = ["entry", "task"].into_iter();
    let named =
        names.flat_map(|name| arguments.texts(name).into_iter().map(move |text| (name, text)));
    named
        .chain(arguments.path("config").map(|file| ("config", file.display().to_string())))
        .collect()
}
