//! Works out how a file or a folder is built and run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::installation::{Reach, family};
use super::language::Language;
use super::{Builder, command, files};
use crate::process::is_executable;
use crate::text::{InputError, parse_toml, read_file, tidy};

/// The file in which a folder says how it is built and run.
pub(super) const MANIFEST: &str = "entry.toml";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub(super) struct Recipe {
    pub build: Option<Vec<String>>,
    pub run: Vec<String>,
    /// The source that the program starts in.
    pub main: Option<PathBuf>,
    pub origin: Origin,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub(super) enum Origin {
    /// The commands are the user's or the built-in ones.
    #[default]
    Language,
    /// The entry's own commands, which expect its files in the working folder.
    Manifest,
    Cargo,
    /// Nothing says how to run it, for this reason. That fails the entry, not the whole contest.
    Unusable(String),
}

type Found = (Recipe, Option<Arc<Language>>);

pub(super) fn of_file(
    root: &Path,
    file: &Path,
    chosen: Option<Arc<Language>>,
    builder: &Builder,
) -> Result<Found, InputError> {
    let languages = &builder.languages;
    let path = root.join(file);
    let start = files::start_of(&path).map_err(InputError::unreadable)?;
    let plain = |run: Vec<String>| Recipe { run, main: Some(file.to_owned()), ..Recipe::default() };
    let source = || "{source}".to_owned();
    if chosen.is_none() && files::is_native(&start) {
        return Ok((plain(vec![source()]), None));
    }
    let shebang = command::shebang(&start).filter(|_| chosen.is_none());
    let language = chosen
        .or_else(|| languages.of_file(file))
        .or_else(|| languages.of_interpreter(&shebang.as_ref()?[0]));
    let may_choose =
        language.as_ref().is_none_or(|known| known.build.is_none() && !known.is_custom);
    if let Some(mut words) = shebang.filter(|_| may_choose) {
        // Its author's machine may keep the interpreter elsewhere.
        if !(words[0].starts_with('/') && is_executable(Path::new(&words[0]))) {
            words[0] = words[0].rsplit('/').next().unwrap_or_default().to_owned();
        }
        let is_plain_python = family(&words[0]) == "python" && !words[0].contains("python2");
        if !is_plain_python || builder.toolchains.find(&words[0], Reach::Parts).is_some() {
            words.push(source());
            return Ok((plain(words), language));
        }
    }
    let Some(language) = language else {
        if is_executable(&path) {
            return Ok((plain(vec!["sh".to_owned(), source()]), None));
        }
        return Ok(unusable(
            "it is not executable, and neither its extension nor a #! line names a known language",
        ));
    };
    let build = language.build.as_deref().map(command::split).transpose()?;
    let run = command::split(language.run.as_deref().unwrap_or("{binary}"))?;
    Ok((Recipe { build, ..plain(run) }, Some(language)))
}

pub(super) fn of_folder(
    root: &Path,
    files: &[PathBuf],
    chosen: Option<Arc<Language>>,
    builder: &Builder,
) -> Result<Found, InputError> {
    let languages = &builder.languages;
    let is_plain_file =
        |file: &Path| root.join(file).symlink_metadata().is_ok_and(|found| found.is_file());
    let files: Vec<&PathBuf> = files
        .iter()
        .filter(|file| is_plain_file(file) && !file.starts_with("node_modules"))
        .collect();
    if is_plain_file(MANIFEST.as_ref()) {
        let language = chosen.or_else(|| files.iter().find_map(|file| languages.of_file(file)));
        return Ok(match read_manifest(&root.join(MANIFEST)) {
            Ok(recipe) => (recipe, language),
            Err(error) => unusable(error.in_file(MANIFEST)),
        });
    }
    if is_plain_file("Cargo.toml".as_ref()) {
        let build = Some(command::split("cargo build --release --offline --quiet")?);
        let recipe =
            Recipe { build, run: vec!["{binary}".into()], main: None, origin: Origin::Cargo };
        return Ok((recipe, Some(languages.named("rust")?)));
    }
    let is_source = |file: &Path| match &chosen {
        Some(language) => language.owns(file),
        None => languages.of_file(file).is_some(),
    };
    let is_main = |file: &Path| {
        let stem = file.file_stem().unwrap_or_default();
        stem.eq_ignore_ascii_case("main") || stem == "__main__"
    };
    let is_on_top = |file: &Path| file.components().count() == 1;
    let tests: [&dyn Fn(&Path) -> bool; 5] = [
        &is_source,
        &|file| is_source(file) && is_main(file) && is_on_top(file),
        &|file| is_source(file) && is_main(file),
        &|file| is_main(file) && is_on_top(file),
        &|_| true,
    ];
    let only = tests.iter().find_map(|test| {
        let mut passing = files.iter().filter(|file| test(file));
        passing.next().filter(|_| passing.next().is_none())
    });
    // Compilers that take all the sources at once find `main` by themselves.
    let compiled_together = files.iter().filter(|file| {
        languages.of_file(file).is_some_and(|language| {
            language.build.as_ref().is_some_and(|build| build.contains("{sources}"))
                && files.iter().all(|other| language.owns(other) || !is_source(other))
        })
    });
    let Some(main) = only.or_else(|| compiled_together.min_by_key(|file| !is_on_top(file))) else {
        return Ok(unusable(
            "it has no entry.toml, no Cargo.toml, and no single source file or main.*",
        ));
    };
    let (mut recipe, language) = of_file(root, main, chosen, builder)?;
    let is_usual_go =
        language.as_ref().is_some_and(|language| language.name == "go" && !language.is_custom);
    if is_usual_go && is_plain_file("go.mod".as_ref()) {
        // A module's sources are in several packages, and Go finds them from the main one.
        let package = Path::new(".").join(main.parent().unwrap_or(Path::new("")));
        let words = ["go", "build", "-o", "{binary}", &package.to_string_lossy()];
        recipe.build = Some(words.map(Into::into).into());
    }
    Ok((recipe, language))
}

/// Whether the folder's `target` is made anew by its build, rather than run as it is.
pub(super) fn builds_with_cargo(root: &Path) -> bool {
    let manifest = root.join(MANIFEST);
    let has_own_commands = manifest.symlink_metadata().is_ok_and(|found| found.is_file());
    root.join("Cargo.toml").is_file()
        && (!has_own_commands
            || read_manifest(&manifest).is_ok_and(|recipe| recipe.build.is_some()))
}

pub(super) fn unusable(reason: impl ToString) -> Found {
    (Recipe { origin: Origin::Unusable(reason.to_string()), ..Recipe::default() }, None)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    build: Option<Words>,
    run: Words,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command line, or a list of its words")]
enum Words {
    Line(String),
    List(Vec<String>),
}

impl Words {
    fn split(self) -> Result<Vec<String>, InputError> {
        match self {
            Self::Line(line) => command::split_or_shell(&line),
            Self::List(words) => command::split(&shell_words::join(words)),
        }
    }
}

fn read_manifest(path: &Path) -> Result<Recipe, InputError> {
    let Manifest { build, run } = parse_toml(&tidy(&read_file(path)?)?)?;
    let build = build.map(Words::split).transpose()?;
    Ok(Recipe { build, run: run.split()?, main: None, origin: Origin::Manifest })
}
