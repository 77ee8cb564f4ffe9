//! Works out how a file or a folder is built and run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::manifest::{Commands, MANIFEST};
use super::mend::Flaw;
use super::project::{self, File, MAKEFILES};
use super::{jars, notebook, python};
use crate::process::is_executable;
use crate::program::toolchains::installation::{Reach, family};
use crate::program::toolchains::language::Language;
use crate::program::{Builder, SourceOptions, command, files};
use crate::text::{Encoding, InputError};

const BINARY: &str = "{binary}";
pub(super) const SOURCE: &str = "{source}";

/// How an entry is built and run. Paths are relative, and name files as they are called in the copy
/// that runs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Recipe {
    pub build: Option<Vec<String>>,
    /// The build that is tried when a Makefile fails, as one for another machine may.
    pub second_build: Option<Vec<String>>,
    /// Flags, newest first. A build that has the first is tried with each of the others if it fails.
    pub dialects: Vec<String>,
    /// The folders and jars in which Java looks for classes and resources, besides the top folder.
    pub class_path: Vec<PathBuf>,
    /// The folders in which Python looks for the entry's own modules.
    pub module_path: Vec<PathBuf>,
    /// The build chooses its program's name, so the program has to be looked for.
    pub finds_program: bool,
    pub run: Vec<String>,
    /// `run` comes from a `#!` line, and so is the entrant's choice whatever the origin.
    pub runs_by_shebang: bool,
    /// The source that the program starts in.
    pub main: Option<PathBuf>,
    /// What `{sources}` stands for, if that is more than the main file.
    pub sources: Vec<PathBuf>,
    /// Each file that has another name in the copy, and that name.
    pub renamed: Vec<(PathBuf, PathBuf)>,
    pub mended: Vec<(PathBuf, Vec<Flaw>)>,
    /// The code page of the sources that are mended for their stray bytes.
    pub encoding: Encoding,
    pub origin: Origin,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub(crate) enum Origin {
    /// The commands are the user's or the built-in ones.
    #[default]
    Language,
    /// The entry's own commands.
    Manifest,
    /// The task's commands.
    Task,
    Cargo,
    /// Nothing says how to run the entry, for this reason. That fails the entry, not the whole
    /// contest.
    Unusable(String),
}

impl Recipe {
    /// Whether the commands were written for the entry, and expect its files in the working folder.
    pub(crate) fn has_written_commands(&self) -> bool {
        matches!(self.origin, Origin::Manifest | Origin::Task)
    }
}

/// A recipe, with the language and the choices that led to it.
#[derive(Default)]
pub(crate) struct Found {
    pub recipe: Recipe,
    pub language: Option<Arc<Language>>,
    pub notes: Vec<String>,
}

impl Found {
    fn new(recipe: Recipe, language: Option<Arc<Language>>) -> Self {
        Self { recipe, language, notes: Vec::new() }
    }

    pub(crate) fn unusable(reason: impl ToString) -> Self {
        Self::new(
            Recipe { origin: Origin::Unusable(reason.to_string()), ..Recipe::default() },
            None,
        )
    }
}

/// Finds an entry's recipe. `chosen` is the language that the contest gives the entry.
pub(crate) fn find(
    files: &[File],
    is_folder: bool,
    chosen: Option<Arc<Language>>,
    options: &SourceOptions,
    builder: &Builder,
) -> Result<Found, InputError> {
    let mut found = commands_for(files, is_folder, chosen, options, builder)?;
    let mut words = found.recipe.build.iter().flatten().chain(&found.recipe.run);
    if is_folder && words.any(|word| word.contains("{class-path}")) {
        found.recipe.class_path = jars::class_path(files, found.recipe.main.as_deref());
    }
    Ok(found)
}

fn commands_for(
    files: &[File],
    is_folder: bool,
    chosen: Option<Arc<Language>>,
    options: &SourceOptions,
    builder: &Builder,
) -> Result<Found, InputError> {
    let named = |name: &str| files.iter().find(|file| is_folder && file.name == Path::new(name));
    let (commands, origin) = match named(MANIFEST)
        .filter(|_| !options.outranks_manifest)
        .map(|file| Commands::read(&file.path))
    {
        Some(Ok(own)) => (own, Origin::Manifest),
        Some(Err(error)) => return Ok(Found::unusable(error.in_file(MANIFEST))),
        None => (options.commands.clone(), Origin::Task),
    };
    let Commands { build, run, main } = commands;
    if named("Cargo.toml").is_some() && build.is_none() && run.is_none() {
        let build = Some(command::split("cargo build --release --offline --quiet")?);
        let recipe =
            Recipe { build, run: vec![BINARY.into()], origin: Origin::Cargo, ..Recipe::default() };
        return Ok(Found::new(recipe, Some(builder.languages.named("rust")?)));
    }
    let script =
        named("pyproject.toml").filter(|_| main.is_none() && build.is_none() && run.is_none());
    let script = script.and_then(|settings| python::Script::declared_in(settings, files));
    let main = main.or_else(|| script.as_ref().and_then(python::Script::main_pattern));
    let usual = match project::choose(files, main.as_ref()) {
        _ if !is_folder => of_file(&files[0], chosen.clone(), builder)?,
        Ok(choice) => {
            let mut found = of_file(choice.main, chosen.clone(), builder)?;
            if let Origin::Unusable(reason) = &mut found.recipe.origin {
                *reason = format!("{}: {reason}", choice.main.name.display());
            }
            (found.recipe.sources, found.notes) = (choice.sources, choice.notes);
            found
        }
        Err(reason) => Found::unusable(reason),
    };
    let is_usable = !matches!(usual.recipe.origin, Origin::Unusable(_));
    let language = (usual.language.clone().or(chosen))
        .or_else(|| files.iter().find_map(|file| file.language.clone()));
    let is_native = |language: &Arc<Language>| language.run.is_none();
    let found_by_build = |build, origin| Recipe {
        build,
        finds_program: true,
        run: vec![BINARY.into()],
        origin,
        ..Recipe::default()
    };

    if build.is_some() || run.is_some() {
        let words = || build.iter().chain(&run).flatten();
        let needs_main = words().any(|word| word.contains("{source") || word.contains("{class}"));
        let is_interpreted = is_usable && !language.as_ref().is_none_or(is_native);
        let mut found =
            if needs_main || run.is_none() && is_interpreted { usual } else { Found::default() };
        if needs_main && found.recipe.main.is_none() {
            return Ok(found);
        }
        let Recipe { main, sources, run: usual_run, runs_by_shebang, .. } = found.recipe;
        let runs_by_shebang = runs_by_shebang && run.is_none();
        let recipe = match run.or(Some(usual_run).filter(|_| is_interpreted)) {
            Some(run) => Recipe { build, run, runs_by_shebang, origin, ..Recipe::default() },
            None => found_by_build(build, origin),
        };
        (found.recipe, found.language) = (Recipe { main, sources, ..recipe }, language);
        return Ok(found);
    }

    let mut found = usual;
    if is_folder && found.language.as_ref().is_some_and(|known| known.is_python()) {
        python::run_in_its_package(&mut found.recipe, files, script);
    }
    let is_usual_go = language.as_ref().is_some_and(|known| known.name == "go" && !known.is_custom);
    if let Some(main) =
        found.recipe.main.as_ref().filter(|_| is_usual_go && named("go.mod").is_some())
    {
        // A module's sources are in several packages, and Go finds them from the main one.
        let package = Path::new(".").join(main.parent().unwrap_or(Path::new("")));
        let words = ["go", "build", "-o", BINARY, &package.to_string_lossy()];
        found.recipe.build = Some(words.map(Into::into).into());
    }
    let makefile = MAKEFILES.into_iter().find(|name| named(name).is_some());
    let may_make = language.as_ref().is_none_or(|known| is_native(known) && !known.is_custom);
    if let Some(makefile) = makefile.filter(|_| may_make) {
        // Everything is made anew, since what the folder holds of an earlier build is for another
        // machine.
        let make =
            found_by_build(Some(vec!["make".into(), "--always-make".into()]), Origin::Language);
        let Recipe { build: second_build, main, sources, dialects, .. } = found.recipe;
        let otherwise = second_build.as_ref().map_or("", |_| ", or else by compiling its sources");
        found = Found {
            notes: vec![format!("built by its {makefile}{otherwise}")],
            recipe: Recipe { second_build, main, sources, dialects, ..make },
            language,
        };
    }
    Ok(found)
}

fn of_file(
    file: &File,
    chosen: Option<Arc<Language>>,
    builder: &Builder,
) -> Result<Found, InputError> {
    let languages = &builder.languages;
    let start = files::start_of(&file.path).map_err(InputError::unreadable)?;
    let plain =
        |run: Vec<String>| Recipe { run, main: Some(file.name.clone()), ..Recipe::default() };
    if chosen.is_none() && files::is_native(&start) {
        return Ok(Found::new(plain(vec![SOURCE.into()]), None));
    }
    if jars::is_jar(&file.name) && chosen.is_none() && languages.of_file(&file.name).is_none() {
        return Ok(Found::new(plain(command::split(jars::RUN)?), None));
    }
    if notebook::is_notebook(&file.name) && languages.of_file(&file.name).is_none() {
        let language = chosen.map_or_else(|| languages.named("python"), Ok)?;
        let run = command::split(language.run.as_deref().unwrap_or(BINARY))?;
        return Ok(match notebook::check(&file.path) {
            Ok(()) => Found::new(plain(run), Some(language)),
            Err(reason) => Found::unusable(reason),
        });
    }
    let shebang = command::shebang(&start).filter(|_| chosen.is_none());
    let of_shebang = shebang.as_ref().and_then(|words| languages.of_interpreter(&words[0]));
    // A `#!` line tells apart the languages that share an extension, such as Python and PyPy.
    let language = chosen
        .or_else(|| of_shebang.clone().filter(|language| language.owns(&file.name)))
        .or_else(|| languages.of_file(&file.name))
        .or(of_shebang);
    let may_choose =
        language.as_ref().is_none_or(|known| known.build.is_none() && !known.is_custom);
    if let Some(mut words) = shebang.filter(|_| may_choose) {
        // The script's author may keep the interpreter elsewhere, so a missing one is looked for by
        // its name.
        if !(words[0].starts_with('/') && is_executable(Path::new(&words[0]))) {
            words[0] = words[0].rsplit('/').next().unwrap_or_default().to_owned();
        }
        let is_plain_python = family(&words[0]) == "python" && !words[0].contains("python2");
        if !is_plain_python || builder.toolchains.find(&words[0], Reach::Parts).is_some() {
            words.push(SOURCE.into());
            return Ok(Found::new(Recipe { runs_by_shebang: true, ..plain(words) }, language));
        }
    }
    let Some(language) = language else {
        // Archives and shared disks mark every file as executable.
        if is_executable(&file.path) && !files::is_document(&file.name) {
            return Ok(Found::new(plain(vec!["sh".into(), SOURCE.into()]), None));
        }
        let mut found = Found::unusable(
            "it is not executable, and neither its extension nor a #! line names a known language",
        );
        // A `run` command may yet know what to do with it.
        found.recipe.main = Some(file.name.clone());
        return Ok(found);
    };
    let build = language.build.as_deref().map(command::split).transpose()?;
    let run = command::split(language.run.as_deref().unwrap_or(BINARY))?;
    let dialects = language.dialects.clone();
    Ok(Found::new(Recipe { build, dialects, ..plain(run) }, Some(language)))
}
