//! A program of a problem package, whose links are followed and whose scripts are its commands.

use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::MANIFEST;
use crate::game::InputError;
use crate::process::{Interrupt, make_executable};
use crate::program::toolchains::installation::Reach;
use crate::program::{Builder, Entry, Language, SourceOptions, Unready, cache, command, files};

/// The script is started through the shell, which also runs one that has no `#!` line.
const RUN: &str = "run = ['sh', '-c', 'exec ./run \"$@\"', 'run']\n";
const BUILD: &str = "build = ['sh', '-c', 'exec ./build']\n";
const SCRIPTS: [&str; 2] = ["build", "run"];
const NO_LANGUAGE: &str = "neither its extension nor a #! line names a known language";
const NO_MAIN: &str = "it has no main.* or __main__.py in a known language to start from";

/// One file of a packaged program, or one that a task includes.
#[derive(Debug)]
pub(crate) struct PackagedFile {
    /// Relative to the program's folder.
    pub name: PathBuf,
    pub text: Vec<u8>,
    pub is_executable: bool,
}

impl PackagedFile {
    pub(super) fn add_to(&self, key: &mut blake3::Hasher) {
        key.update(b"\0").update(self.name.as_os_str().as_encoded_bytes()).update(b"\0");
        key.update(blake3::hash(&self.text).as_bytes()).update(&[u8::from(self.is_executable)]);
    }

    pub(super) fn write_into(&self, folder: &Path) -> std::io::Result<()> {
        let path = folder.join(&self.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, &self.text)?;
        let runs = self.is_executable || files::is_program(&self.text);
        if runs { make_executable(&path) } else { Ok(()) }
    }
}

impl Builder {
    /// Whether the command that runs a language's programs is installed.
    pub(crate) fn can_run(&self, language: &Language) -> bool {
        let words = language.run.as_deref().and_then(|line| command::split(line).ok());
        words.is_some_and(|words| self.toolchains.find(&words[0], Reach::Whole).is_some())
    }

    /// The compiler or interpreter that an entry's language needs, if it is not installed.
    pub(crate) fn missing_tool<'e>(&self, entry: &'e Entry) -> Option<&'e str> {
        let (recipe, language) = (&entry.source()?.recipe, entry.language.as_ref()?);
        let tools = recipe.build.iter().chain([&recipe.run]).filter_map(|words| words.first());
        let mut tools = tools.filter(|tool| !tool.contains(['{', '/']) && language.uses_tool(tool));
        tools.find(|tool| self.toolchains.find(tool, Reach::Whole).is_none()).map(String::as_str)
    }
}

impl Entry {
    /// An entry that is a folder of these files.
    ///
    /// The sandbox would not follow a package's links, so the files are copied into the cache.
    pub(crate) fn from_packaged_files(
        contents: &[PackagedFile],
        may_have_scripts: bool,
        options: &SourceOptions,
        builder: &Builder,
    ) -> Result<Self, InputError> {
        let has = |script: &str| contents.iter().any(|file| file.name == Path::new(script));
        let manifest = match SCRIPTS.map(|script| may_have_scripts && has(script)) {
            [true, _] => Some(format!("{BUILD}{RUN}")),
            [false, true] => Some(RUN.to_owned()),
            [false, false] => None,
        };
        let mut key = blake3::Hasher::new_derive_key("referee 1 packaged program");
        key.update(manifest.as_deref().unwrap_or_default().as_bytes());
        contents.iter().for_each(|file| file.add_to(&mut key));
        let fill = |folder: &Path| {
            contents.iter().try_for_each(|file| file.write_into(folder))?;
            if let Some(manifest) = &manifest {
                fs::write(folder.join(MANIFEST), manifest)?;
                let mut scripts = SCRIPTS.into_iter().filter(|script| has(script));
                scripts.try_for_each(|script| make_executable(&folder.join(script)))?;
            }
            Ok::<_, Unready>(())
        };
        let copy = cache::get_or_build(key.finalize(), &Interrupt::default(), fill);
        let copy = copy.map_err(|error| InputError::new(error.to_string()))?;
        Self::from_path(&copy, options, builder)
    }

    /// Copies the entry's files into a judge's working folder, except under names that are taken
    /// there.
    pub(crate) fn add_sources_to(&self, folder: &Path) -> std::io::Result<()> {
        let Some(source) = self.source() else { return Ok(()) };
        let root = self.copy.get().unwrap_or(&source.root);
        let is_free = |name: &&PathBuf| {
            name.iter().next().is_some_and(|top| folder.join(top).symlink_metadata().is_err())
        };
        let names: Vec<&PathBuf> = source.files.iter().filter(is_free).collect();
        names
            .into_iter()
            .try_for_each(|name| files::copy_file(&root.join(name), &folder.join(name)))
    }

    /// Why no known language fits the entry, if none does. In a package, a file is not taken for a
    /// shell script merely because it is executable.
    pub(crate) fn why_language_is_unknown(&self) -> Option<String> {
        let source = self.source()?;
        let Some(main) = &source.recipe.main else {
            let reason = if source.is_folder() { NO_MAIN } else { NO_LANGUAGE };
            return self.why_unusable().map(|_| reason.to_owned());
        };
        let start = files::start_of(&source.root.join(main)).unwrap_or_default();
        let says_how_it_runs = files::is_program(&start);
        // The format gives `.pl` to Prolog.
        let is_known = self.language.as_ref().is_some_and(|language| {
            language.is_custom || language.name != "perl" || !language.owns(main)
        });
        (!is_known && !says_how_it_runs).then(|| NO_LANGUAGE.to_owned())
    }
}
