//! Finds a package's validator, and turns it or a submission into an entry.

use std::path::{Path, PathBuf};

use glob::Pattern;

use super::tree::{list, name_of};
use super::{Notify, PROBLEM, Package, Python, unsupported};
use crate::game::InputError;
use crate::process::is_executable;
use crate::program::{Builder, Commands, Entry, Included, PackagedFile, SourceOptions};
use crate::text::{quote, read_file};

const ONE_VALIDATOR: &str = "output_validator";
const GRADERS: &str = "graders";
const VALIDATORS: &str = "output_validators";

/// The extensions of the format's languages, whether or not referee knows them.
#[rustfmt::skip]
const SOURCE_EXTENSIONS: [&str; 52] = [
    "adb", "ads", "a68", "apl", "bas", "bf", "c", "cc", "cpp", "cxx", "c++", "C", "cs", "cob", "cr",
    "d", "dart", "ex", "erl", "forth", "fth", "f90", "fs", "ss", "go", "hs", "java", "jl", "js",
    "kt", "lisp", "cl", "lua", "mod", "m", "ml", "nim", "odin", "pas", "php", "pl", "py2", "py3",
    "r", "rkt", "rb", "scala", "sim", "swift", "ts", "vb", "zig",
];

/// What `submissions.yaml` says of how a submission runs.
#[derive(Clone, Copy, Default)]
pub(super) struct Choices<'a> {
    /// The format's code for it.
    pub language: Option<&'a str>,
    pub entrypoint: Option<&'a str>,
}

impl Package {
    /// The package's own validator, unless the default comparison applies.
    pub(super) fn validator(
        &self,
        builder: &Builder,
        notify: Notify<'_>,
    ) -> Result<Option<Entry>, InputError> {
        let problem = &self.problem;
        let names = if problem.is_legacy {
            [VALIDATORS, ONE_VALIDATOR]
        } else {
            [ONE_VALIDATOR, VALIDATORS]
        };
        let mut folders = names.iter().map(|name| self.folder.join(name));
        let folder = folders.find(|folder| list(folder).map_or(true, |inside| !inside.is_empty()));
        let is_needed =
            problem.is_interactive || problem.is_multi_pass || problem.is_custom == Some(true);
        let Some(folder) = folder else {
            let cause = format!("it asks for a validator, but there is none in {ONE_VALIDATOR}/");
            let missing = InputError::new(cause).in_file(self.folder.join(PROBLEM).display());
            return if is_needed { Err(missing) } else { Ok(None) };
        };
        let is_implied = !problem.is_legacy || self.folder.join(ONE_VALIDATOR).is_dir();
        if !is_needed && !problem.is_custom.unwrap_or(is_implied) {
            notify(format!(
                "{}: not used, since {PROBLEM} lacks `validation: custom`",
                folder.display()
            ));
            return Ok(None);
        }
        self.judging_program(&folder, "validator", builder).map(Some)
    }

    /// The package's own grader, if it has one.
    pub(super) fn grader(&self, builder: &Builder) -> Result<Option<Entry>, InputError> {
        let folder = self.folder.join(GRADERS);
        let has_one = !list(&folder)?.is_empty();
        has_one.then(|| self.judging_program(&folder, "grader", builder)).transpose()
    }

    fn judging_program(
        &self,
        folder: &Path,
        role: &str,
        builder: &Builder,
    ) -> Result<Entry, InputError> {
        let path = program_in(folder, builder)?;
        let read = || match self.program(&path, self.program_files(&path)?, None, builder)? {
            (_, Some(reason)) => {
                Err(InputError::new(format!("the {role} cannot be run here: {reason}")))
            }
            (entry, None) => Ok(entry.named(name_of(&path), &path.display().to_string())),
        };
        read().map_err(|error| error.in_file(path.display()))
    }

    /// The files of a program, with the constants filled in.
    pub(super) fn program_files(&self, program: &Path) -> Result<Vec<PackagedFile>, InputError> {
        let (paths, root) = match program.is_dir() {
            true => (self.walk(program)?, program),
            false => (vec![program.to_owned()], program.parent().unwrap_or(program)),
        };
        let read = |path: &PathBuf| {
            let real = self.follow(path)?;
            Ok(PackagedFile {
                name: path.strip_prefix(root).unwrap_or(path).to_owned(),
                text: self.problem.constants.fill(&read_file(&real)?),
                is_executable: is_executable(&real),
            })
        };
        paths.iter().filter(|path| !path.is_dir()).map(read).collect()
    }

    /// The entry, and why no known language fits it, if none does. Only a submission has `choices`.
    pub(super) fn program(
        &self,
        path: &Path,
        mut files: Vec<PackagedFile>,
        choices: Option<Choices<'_>>,
        builder: &Builder,
    ) -> Result<(Entry, Option<String>), InputError> {
        let Choices { language: code, entrypoint } = choices.unwrap_or_default();
        let of_files: Vec<_> = files.iter().filter_map(|file| language_of(file, builder)).collect();
        let language = match code {
            Some("python3" | "python3numpy") => Some("python".to_owned()),
            Some(code) => Some(code.to_owned()),
            None if path.is_dir() && of_files.iter().any(|name| name != "bash") => {
                let is_python = of_files.iter().all(|name| name == "python" || name == "bash");
                is_python.then(|| "python".to_owned())
            }
            None => of_files.first().cloned(),
        };
        let included = match choices {
            Some(_) => self.included(code, language.iter().chain(&of_files))?,
            None => Vec::new(),
        };
        let is_as_it_lies =
            !path.is_dir() && included.is_empty() && files[0].text == read_file(path)?;
        let driver = included.iter().find(|file| is_driver(file, builder));
        // Beside a `main.py`, only the newer versions of the format start in `__main__.py`.
        let entry_point = if self.problem.is_legacy { "main.py" } else { "__main__.py" };
        let of_folder = files.iter().find(|file| file.name == Path::new(entry_point));
        let usual_main = driver.or(if path.is_dir() { of_folder } else { files.first() });
        // Where sources are linked, the program starts in whichever has the main function.
        let is_linked = |file: &PackagedFile| {
            builder.languages.of_file(&file.name).is_some_and(|language| language.run.is_none())
        };
        let usual_main = usual_main.filter(|file| !is_linked(file)).map(|file| file.name.clone());
        files.retain(|own| included.iter().all(|file| file.name != own.name));
        files.extend(included);
        let main = entrypoint.map(|name| file_of_entrypoint(name, &files)).transpose()?;

        let python = match choices.is_some()
            && language.as_deref() == Some("python")
            && code != Some("python3numpy")
        {
            true => Python::for_sources(files.iter().map(|file| &file.text), builder)?,
            false => Python::Usual,
        };
        let language =
            if python == Python::PyPy { Some(Python::PYPY.to_owned()) } else { language };
        let known = language.clone().filter(|name| builder.languages.named(name).is_ok());
        let mut options = SourceOptions { language: known.clone(), ..SourceOptions::default() };
        let mut entry = if is_as_it_lies {
            Entry::from_path(path, &options, builder)?
        } else {
            let main = main.or(usual_main).map(|name| Pattern::escape(&name.to_string_lossy()));
            options.commands.main = main.as_deref().map(Commands::main_pattern).transpose()?;
            Entry::from_packaged_files(&files, choices.is_none(), &options, builder)?
        };
        entry.slowness_hint = python.slowness_hint();
        let unknown = match language.filter(|_| known.is_none()) {
            Some(name) => Some(format!("the language {} is not known", quote(name))),
            None if code.is_some() => entry.why_unusable().map(str::to_owned),
            None => entry.why_language_is_unknown(),
        };
        let advice = "a [language.NAME] table in the file that --config names can add a language";
        Ok((entry, unknown.map(|reason| format!("{reason}; {advice}"))))
    }

    /// All that is under `include/`, for entries that are not its own submissions.
    pub(super) fn all_included(&self) -> Result<Option<Included>, InputError> {
        let (mut included, folders) =
            (Included::default(), self.list(&self.folder.join("include"))?);
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            let files = self.program_files(folder)?;
            match &*name_of(folder) {
                "default" => included.common = files,
                "python3" => drop(included.by_language.insert("python".to_owned(), files)),
                language => drop(included.by_language.insert(language.to_owned(), files)),
            }
        }
        Ok(Some(included).filter(|_| !folders.is_empty()))
    }

    /// The files under `include/` for a submission's language, or else the default ones.
    fn included<'a>(
        &self,
        code: Option<&'a str>,
        mut languages: impl Iterator<Item = &'a String>,
    ) -> Result<Vec<PackagedFile>, InputError> {
        let of_language =
            languages.next().map(|name| if name == "python" { "python3" } else { name });
        let folders = self.list(&self.folder.join("include"))?;
        let named = |name: &str| folders.iter().find(|one| one.ends_with(name) && one.is_dir());
        let folder = code.or(of_language).and_then(named).or_else(|| named("default"));
        folder.map_or(Ok(Vec::new()), |folder| self.program_files(folder))
    }
}

/// Whether a file is a source in any language, or says itself how it runs.
pub(super) fn is_program(file: &PackagedFile, builder: &Builder) -> bool {
    let is_source = |end: &std::ffi::OsStr| SOURCE_EXTENSIONS.iter().any(|known| end == *known);
    // `old.py.disabled` keeps its `#!` line.
    let says_how = file.text.starts_with(b"#!") || file.text.starts_with(b"\x7fELF");
    let is_renamed = Path::new(file.name.file_stem().unwrap_or_default()).extension().is_some();
    builder.languages.of_file(&file.name).is_some()
        || file.name.extension().is_some_and(is_source)
        || says_how && !is_renamed
}

/// Whether an included file has the name of its language's main file.
fn is_driver(file: &PackagedFile, builder: &Builder) -> bool {
    let is_main = |stem: &std::ffi::OsStr| stem.eq_ignore_ascii_case("main") || stem == "__main__";
    file.name.file_stem().is_some_and(is_main) && is_program(file, builder)
}

/// An entry point is a file's name, or that of a module or a class, such as `app.MainKt`.
fn file_of_entrypoint(entrypoint: &str, files: &[PackagedFile]) -> Result<PathBuf, InputError> {
    let class = entrypoint.rsplit('.').next().unwrap_or_default();
    let has_stem = |file: &&PackagedFile| {
        let stem = file.name.file_stem().unwrap_or_default();
        stem == class || class.strip_suffix("Kt").is_some_and(|own| stem.eq_ignore_ascii_case(own))
    };
    let named = files.iter().find(|file| file.name == Path::new(entrypoint));
    let cause = || format!("its entrypoint {} names none of its files", quote(entrypoint));
    let file = named.or_else(|| files.iter().find(has_stem));
    file.map(|file| file.name.clone()).ok_or_else(|| InputError::new(cause()))
}

/// The format goes by a file's own name, where a link's target or a `#!` line might differ.
fn language_of(file: &PackagedFile, builder: &Builder) -> Option<String> {
    let first_line = file.text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let shebang = String::from_utf8_lossy(first_line.strip_prefix(b"#!").unwrap_or_default());
    let is_python_2 = ["python2", "pypy2"].iter().any(|name| shebang.contains(name));
    let is_other_shell = ["zsh", "ksh"].iter().any(|name| shebang.contains(name));
    match builder.languages.of_file(&file.name) {
        _ if is_python_2 => Some("python2".to_owned()),
        Some(language) if language.name == "shell" && !language.is_custom && !is_other_shell => {
            Some("bash".to_owned())
        }
        // A `#!` line tells Perl from Prolog.
        Some(language) if ["shell", "perl"].contains(&&*language.name) => None,
        Some(language) => Some(language.name.clone()),
        None => file.name.extension().filter(|end| *end == "py3").map(|_| "python".to_owned()),
    }
}

/// The one program in a folder of validators or graders, which may be the folder itself.
fn program_in(folder: &Path, builder: &Builder) -> Result<PathBuf, InputError> {
    let inside = list(folder)?;
    let is_program = |path: &&PathBuf| path.is_dir() || builder.languages.of_file(path).is_some();
    let has_scripts = ["build", "run"].iter().any(|name| folder.join(name).is_file());
    match (&inside[..], &inside.iter().filter(is_program).collect::<Vec<_>>()[..]) {
        _ if has_scripts => Ok(folder.to_owned()),
        ([only], _) => Ok(only.clone()),
        (_, [only]) if only.is_dir() => Ok((*only).clone()),
        (_, [_, _, ..]) if folder.ends_with(VALIDATORS) => {
            let cause = unsupported("more than one output validator");
            Err(InputError::new(cause).in_file(folder.display()))
        }
        (_, [_, _, ..]) if folder.ends_with(GRADERS) => {
            Err(InputError::new(unsupported("more than one grader")).in_file(folder.display()))
        }
        _ => Ok(folder.to_owned()),
    }
}
