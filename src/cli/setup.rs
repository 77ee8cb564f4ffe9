//! What several commands do before a match: find the case, and get the program ready.

use std::path::{Path, PathBuf};

use clap::ArgMatches;

use super::flags::Arguments;
use super::output::notice;
use crate::Error;
use crate::game::{Game, InputError, Rules, Seed, external};
use crate::play::{Contestant, LoadedCase, Settings};
use crate::process::Helper;
use crate::program::{Builder, Entry, SourceOptions};

/// The default contest file.
pub(super) const CONTEST: &str = "referee.toml";
/// Where `play` leaves its transcripts.
pub(super) const TRANSCRIPTS: &str = "transcripts";
/// Where `grade` and `bench` make their run folders.
pub(super) const RUNS: &str = "runs";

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
pub(super) fn problem_and_seed_notice(
    arguments: &ArgMatches,
    game: &dyn Game,
    rules: &Rules,
    file: Option<&Path>,
) -> Result<LoadedCase, InputError> {
    let (seed, is_drawn) = seed(arguments);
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
        Some(_) if !external::has_judge(game.name()) => Err(InputError::new(format!(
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
    let mut builder = settings.builder(Helper::this_binary()?);
    let named = arguments.path("config");
    if let Some(file) = named.or(Some(Path::new(CONTEST)).filter(|file| file.is_file())) {
        // A file that merely lies here may be a stranger's, and `version` runs outside the sandbox.
        builder.languages = crate::contest::read_languages(file, named.is_some())?;
    }
    builder.hide(
        [CONTEST, TRANSCRIPTS, RUNS]
            .map(PathBuf::from)
            .into_iter()
            .chain(named.map(Path::to_owned))
            .chain(secrets),
    );
    Ok(builder)
}

/// The program that a `PROGRAM` argument names.
pub(super) fn contestant(
    spelling: &str,
    game: &dyn Game,
    settings: &Settings,
    builder: &Builder,
) -> Result<Contestant, InputError> {
    let entry = Entry::resolve(spelling, Path::new(""), game, &SourceOptions::default(), builder)?;
    match entry.why_unusable() {
        Some(reason) => Err(InputError::new(reason).in_file(spelling)),
        None => Ok(Contestant::new(entry, settings)),
    }
}
