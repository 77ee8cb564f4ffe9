//! What a `PROGRAM` argument or a contest's entry names, before anything is built.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use super::find::archive::{Bounds, archive_stem};
use super::find::manifest::{Commands, MANIFEST};
use super::find::recipe::{Found, Origin, Recipe};
use super::toolchains::installation;
use super::toolchains::language::{Golf, Language, Languages};
use super::{Builder, Environment, command, files};
use super::{Included, Reading};
use crate::game::Game;
use crate::text::{Encoding, InputError, quote};

/// A contest's settings for how one entry's source is read.
#[derive(Debug, Clone, Default)]
pub(crate) struct SourceOptions {
    pub language: Option<String>,
    pub golf: Golf,
    /// Flags for the entry's interpreter, or else for its compiler.
    pub flags: Vec<String>,
    /// The task's commands, for an entry without an `entry.toml`.
    pub commands: Commands,
    pub included: Option<Arc<Included>>,
    /// The code page of its sources, and of the names in its archives.
    pub encoding: Encoding,
    /// The commands were written for this one entry, so its `entry.toml` is not read.
    pub outranks_manifest: bool,
    /// The program is the organiser's own, so its links to sources outside its folder are followed.
    pub follows_links: bool,
    /// The most bytes that its archives may hold, if that is less than for other entries.
    pub most_unpacked: Option<u64>,
}

impl SourceOptions {
    pub(super) fn archive_bounds(&self) -> Bounds {
        let bytes = self.most_unpacked.unwrap_or(u64::MAX).min(Bounds::ENTRY.bytes);
        Bounds { bytes, ..Bounds::ENTRY }
    }

    /// The options for a judge or a generator.
    pub(crate) fn of_organiser() -> Self {
        Self { follows_links: true, ..Self::default() }
    }
}

/// A program as the user named it.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub name: String,
    /// The entry as it was typed.
    pub spelling: String,
    /// A hash of the entry's contents, or of a command line's words and the files that they name.
    pub hash: String,
    /// A command line can depend on anything, so its hash is no proof that it is unchanged.
    pub is_command_line: bool,
    pub(super) kind: Kind,
    pub(super) language: Option<Arc<Language>>,
    /// A command line's further words, with its paths made absolute.
    pub(super) arguments: Vec<OsString>,
    pub(super) named_paths: Vec<PathBuf>,
    /// The copy that a run plays the entry from.
    pub(super) copy: OnceLock<PathBuf>,
    /// What `--env` gives the entry when it plays.
    pub environment: Environment,
    /// The entry's matches are forked from an interpreter that has loaded its libraries.
    pub is_warm: bool,
    /// The entry is the organiser's own, as a judge or a generator is, and may start any of the
    /// organiser's tools.
    pub(super) is_trusted: bool,
    /// Each choice that was made in reading the entry, such as which file is the main one.
    pub notes: Vec<String>,
    pub reading: Reading,
    /// What to add to the message if the entry is too slow.
    pub slowness_hint: Option<&'static str>,
    /// What else the entry's author handed in, such as the archive that the source came from.
    pub(super) owned: Vec<PathBuf>,
    /// Each source that its folder links to: the name in the folder, and the real path.
    pub linked_sources: Vec<(PathBuf, PathBuf)>,
    /// The entry is an entrant's link to a file that is open to all. Being an entry must not close
    /// that file to the others.
    pub is_borrowed: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    Builtin {
        game: &'static str,
        name: &'static str,
    },
    /// A command on the `PATH`, or an interpreter by its path.
    Tool(String),
    Source(Box<Source>),
}

/// A file or a folder.
#[derive(Debug, Clone)]
pub(super) struct Source {
    /// The canonical path of the file or the folder.
    pub path: PathBuf,
    /// The folder itself, or the one that the lone file is in.
    pub root: PathBuf,
    /// Relative to `root`.
    pub files: Vec<PathBuf>,
    /// What lies in the folder but is neither hashed nor counted, and so may not be read.
    pub leftovers: Vec<PathBuf>,
    pub recipe: Recipe,
    pub golf: Golf,
}

impl Source {
    pub(super) fn is_folder(&self) -> bool {
        self.path == self.root
    }

    /// The full path of each of its files.
    pub(super) fn full_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|file| self.root.join(file))
    }
}

impl Entry {
    /// Reads a `PROGRAM` argument. Its paths are relative to `base`.
    pub(crate) fn resolve(
        spelling: &str,
        base: &Path,
        game: &dyn Game,
        options: &SourceOptions,
        builder: &Builder,
    ) -> Result<Self, InputError> {
        let path = base.join(spelling);
        let entry = if !spelling.is_empty() && path.exists() {
            Self::from_path(&path, options, builder)?
        } else if let Some(name) = spelling.strip_prefix("builtin:") {
            Self::builtin(game, name)?
        } else {
            Self::command_line(spelling, base, options, builder)?
        };
        Ok(Self { spelling: spelling.to_owned(), ..entry })
    }

    pub(super) fn new(name: &str, hash: blake3::Hash, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            spelling: name.to_owned(),
            hash: hash.to_hex().to_string(),
            is_command_line: false,
            kind,
            language: None,
            arguments: Vec::new(),
            named_paths: Vec::new(),
            copy: OnceLock::new(),
            environment: Environment::default(),
            is_warm: false,
            is_trusted: false,
            notes: Vec::new(),
            reading: Reading::default(),
            slowness_hint: None,
            owned: Vec::new(),
            linked_sources: Vec::new(),
            is_borrowed: false,
        }
    }

    fn builtin(game: &dyn Game, name: &str) -> Result<Self, InputError> {
        let names: Vec<&str> = game.builtins().iter().map(|builtin| builtin.name).collect();
        let Some(&name) = names.iter().find(|known| **known == name) else {
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            let (game, name) = (game.name(), quote(name));
            return Err(InputError::new(format!("{game} has no built-in {name}; it has {known}")));
        };
        let identity = format!("{} {} {name}", env!("CARGO_PKG_VERSION"), game.name());
        Ok(Self::new(
            name,
            blake3::hash(identity.as_bytes()),
            Kind::Builtin { game: game.name(), name },
        ))
    }

    /// An entry that fails every match for this reason, and of which nothing is read.
    pub(crate) fn refused(path: &Path, reason: &str) -> Self {
        let (path, recipe) = (path.to_owned(), Found::unusable(reason).recipe);
        let source = Source {
            root: path.clone(),
            path,
            files: Vec::new(),
            leftovers: Vec::new(),
            recipe,
            golf: Golf::default(),
        };
        Self::new("", blake3::hash(reason.as_bytes()), Kind::Source(source.into()))
    }

    /// The same entry with more of its author's files, which are then closed to its rivals.
    pub(crate) fn owning(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.owned.extend(paths);
        self
    }

    /// The same entry under the name and the spelling that a contest gives it.
    pub(crate) fn named(self, name: String, spelling: &str) -> Self {
        Self { name, spelling: spelling.to_owned(), ..self }
    }

    /// A file's stem, or a folder's name.
    pub(crate) fn name_of(path: &Path) -> String {
        let full =
            if path.file_name().is_some() { Ok(path.to_owned()) } else { path.canonicalize() };
        let full = full.unwrap_or_default();
        let [name, stem] = [full.file_name(), full.file_stem()]
            .map(|name| name.unwrap_or_default().to_string_lossy());
        (if full.is_dir() { &name } else { archive_stem(&name).unwrap_or(&stem) }).to_owned()
    }

    fn command_line(
        line: &str,
        base: &Path,
        options: &SourceOptions,
        builder: &Builder,
    ) -> Result<Self, InputError> {
        let words = command::split_without_shell(line)?;
        let first = base.join(&words[0]);
        let is_missing = |word: &String| {
            let looks_like_source = builder.languages.of_file(Path::new(word)).is_some()
                && !word.contains([' ', '=', '(', ';']);
            looks_like_source && !base.join(word).exists()
        };
        let is_own =
            first.is_file() && !first.parent().is_some_and(|folder| folder.ends_with("bin"));
        let tool =
            if words[0].contains('/') { first.to_string_lossy().into() } else { words[0].clone() };
        let may_be_path = words.len() == 1 || words[0].contains('/');
        if let Some(missing) = words.iter().find(|word| is_missing(word)) {
            return Err(InputError::new("there is no such file").in_file(missing));
        } else if may_be_path && !is_own && installation::on_path(&tool).is_none() {
            return Err(
                InputError::new("there is no such file, folder or command").in_file(&words[0])
            );
        }
        let mut entry = if is_own {
            // A command line says how it runs, so the task's commands do not apply.
            let options = SourceOptions { commands: Commands::default(), ..options.clone() };
            Self::from_path(&first, &options, builder)?
        } else {
            let language = builder.languages.of_interpreter(&tool);
            Self {
                language,
                ..Self::new(&Self::name_of(Path::new(&tool)), blake3::hash(b""), Kind::Tool(tool))
            }
        };
        let mut hash = blake3::Hasher::new();
        hash.update(entry.hash.as_bytes()).update(line.as_bytes());
        for (before, word) in words.iter().zip(&words[1..]) {
            let (argument, paths) = resolve_word(before, word, base);
            entry.arguments.push(argument);
            for file in paths.iter().filter(|path| path.is_file()) {
                let contents =
                    fs::File::open(file).and_then(|file| hash.update_reader(file).map(drop));
                contents.map_err(|error| InputError::unreadable(error).in_file(word))?;
                if !is_own
                    && paths.len() == 1
                    && !entry.named_paths.iter().any(|path| path.is_file())
                {
                    entry.name = Self::name_of(Path::new(word));
                }
            }
            entry.named_paths.extend(paths);
        }
        Ok(Self { hash: hash.finalize().to_hex().to_string(), is_command_line: true, ..entry })
    }

    pub(super) fn source(&self) -> Option<&Source> {
        match &self.kind {
            Kind::Source(source) => Some(source),
            _ => None,
        }
    }

    /// The entry's file or folder, and the files that its command line names.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.named_paths.iter().filter(|path| path.is_file());
        self.source()
            .map(|source| &source.path)
            .into_iter()
            .chain(&self.owned)
            .chain(named)
            .cloned()
    }

    /// Like [`paths`](Self::paths), with each file of its folder too.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.paths().chain(self.source().into_iter().flat_map(Source::full_paths))
    }

    /// The bytes in the entry's own files, once its archives are unpacked.
    pub(crate) fn source_size(&self) -> u64 {
        let Some(Source { root, files, .. }) = self.source() else { return 0 };
        files::size(
            root,
            &Vec::from_iter(files.iter().filter(|file| !self.reading.includes(file)).cloned()),
        )
    }

    /// The files that say what the entry runs: its main file, and its `entry.toml`.
    pub(crate) fn starting_files(&self) -> Vec<PathBuf> {
        let Some(Source { root, recipe, .. }) = self.source() else { return Vec::new() };
        let named = recipe.build.iter().flatten().chain(&recipe.run).map(Path::new);
        let names = named.chain(recipe.main.as_deref()).chain([Path::new(MANIFEST)]);
        let paths: HashSet<PathBuf> = names.map(|name| root.join(name)).collect();
        self.files().filter(|file| paths.contains(file)).collect()
    }

    /// A hash of the entry's code, if it has any. Renaming a file, or changing a report or data,
    /// leaves the hash the same.
    pub(crate) fn code_hash(&self, languages: &Languages) -> Option<String> {
        let source =
            self.source().filter(|_| !self.is_command_line && self.why_unusable().is_none())?;
        let is_code = |path: &PathBuf| {
            !path.is_symlink()
                && (source.files.len() == 1
                    || path.ends_with(MANIFEST)
                    || languages.of_file(path).or_else(|| languages.of_header(path)).is_some())
        };
        let hash = |path: PathBuf| Some(*files::hash_of(&path).ok()?.as_bytes());
        let mut hashes: Vec<_> =
            source.full_paths().filter(is_code).map(hash).collect::<Option<_>>()?;
        hashes.sort();
        hashes.first().map(|_| format!("{:.32}", blake3::hash(hashes.as_flattened()).to_hex()))
    }

    pub(crate) fn is_builtin(&self) -> bool {
        matches!(self.kind, Kind::Builtin { .. })
    }

    /// Whether the entry has a build, so that the limits on builds bear on it.
    pub(crate) fn is_built(&self) -> bool {
        self.source().is_some_and(|source| source.recipe.build.is_some())
    }

    /// How the entry's language's programs take a puzzle's case, if the language says.
    pub(crate) fn language_input(&self) -> Option<&str> {
        self.language.as_ref()?.input.as_deref()
    }

    pub(crate) fn language_name(&self) -> Option<&str> {
        self.language.as_ref().map(|language| language.name.as_str())
    }

    /// The size of the entry's source for golf, unless the entry has none or runs on code that is
    /// not counted.
    pub(crate) fn golf_size(&self) -> io::Result<Option<u64>> {
        let source = self.source().filter(|source| !source.path.join(files::VENV).exists());
        let Some(Source { root, files, recipe, golf, .. }) = source else { return Ok(None) };
        let size_of = |file: &PathBuf| match fs::read_link(root.join(file)) {
            Ok(target) => Ok(target.as_os_str().len() as u64),
            Err(_) if file == Path::new(MANIFEST) && recipe.origin == Origin::Manifest => {
                let commands = recipe.build.iter().chain([&recipe.run]);
                Ok(commands.map(|words| golf.size(words.join(" ").as_bytes())).sum())
            }
            Err(_) => match files::read_at_most(&root.join(file), files::LARGEST_SOURCE) {
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                    Ok(root.join(file).metadata()?.len())
                }
                bytes => Ok(golf.size(&bytes?)),
            },
        };
        Ok(Some(
            files
                .iter()
                .filter(|file| !self.reading.includes(file))
                .map(size_of)
                .sum::<io::Result<u64>>()?
                + golf.extra_bytes.unwrap_or(0),
        ))
    }
}

/// A word as the program gets it, and the paths that it names.
fn resolve_word(before: &str, word: &str, base: &Path) -> (OsString, Vec<PathBuf>) {
    let (option, parts) = command::path_parts(before, word);
    let (mut resolved, mut paths) = (Vec::new(), Vec::new());
    for (part, wildcard) in parts {
        let may_be_path = !part.is_empty() && !part.starts_with("/dev/");
        let path = may_be_path.then(|| base.join(part).canonicalize().ok()).flatten();
        let part = path.as_deref().unwrap_or(Path::new(part));
        resolved.push(OsString::from_iter([part.as_os_str(), wildcard.as_ref()]));
        paths.extend(path);
    }
    (OsString::from_iter([option.into(), resolved.join(":".as_ref())]), paths)
}
