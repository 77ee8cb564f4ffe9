//! What a `PROGRAM` argument or a contest's entry names, before anything is built.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::language::{Golf, Language};
use super::recipe::{self, Recipe};
use super::{Builder, Environment, command, files, installation};
use crate::game::Game;
use crate::text::{InputError, quote};

/// A contest's settings for how one entry's source is read.
#[derive(Debug, Clone, Default)]
pub(crate) struct SourceOptions {
    pub language: Option<String>,
    pub golf: Golf,
}

/// A program as the user named it.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub name: String,
    /// As it was typed.
    pub spelling: String,
    /// Of its contents, or for a command line of its words and the files that it names.
    pub hash: String,
    /// A command line can depend on anything, so its hash is no proof that it is unchanged.
    pub is_command_line: bool,
    pub(super) kind: Kind,
    pub(super) language: Option<Arc<Language>>,
    /// A command line's further words, with its paths made absolute.
    pub(super) arguments: Vec<OsString>,
    pub(super) named_paths: Vec<PathBuf>,
    /// What `--env` gives it when it plays.
    pub environment: Environment,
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
    /// Canonical.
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

    fn new(name: &str, hash: blake3::Hash, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            spelling: name.to_owned(),
            hash: hash.to_hex().to_string(),
            is_command_line: false,
            kind,
            language: None,
            arguments: Vec::new(),
            named_paths: Vec::new(),
            environment: Environment::default(),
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

    pub(crate) fn from_path(
        given: &Path,
        options: &SourceOptions,
        builder: &Builder,
    ) -> Result<Self, InputError> {
        let read = || -> Result<Self, InputError> {
            let path = given.canonicalize().map_err(InputError::unreadable)?;
            let (root, (files, leftovers)) = match (path.parent(), path.file_name()) {
                (Some(parent), Some(name)) if path.is_file() => {
                    (parent.to_owned(), (vec![name.into()], Vec::new()))
                }
                _ => (
                    path.clone(),
                    files::of_entry(&path, &builder.hidden, recipe::builds_with_cargo(&path))
                        .map_err(InputError::unreadable)?,
                ),
            };
            let hash = files::hash(&root, &files).map_err(InputError::unreadable)?;
            let chosen =
                options.language.as_ref().map(|name| builder.languages.named(name)).transpose()?;
            let (recipe, language) = if path == root {
                recipe::of_folder(&root, &files, chosen, builder)?
            } else {
                recipe::of_file(&root, &files[0], chosen, builder)?
            };
            let golf = options
                .golf
                .clone()
                .or(&language.as_ref().map(|l| l.golf.clone()).unwrap_or_default());
            let source = Source { path, root, files, leftovers, recipe, golf };
            Ok(Self {
                language,
                ..Self::new(&Self::name_of(given), hash, Kind::Source(source.into()))
            })
        };
        let entry = read().map_err(|error| error.in_file(given.display()))?;
        Ok(Self { spelling: given.display().to_string(), ..entry })
    }

    /// An entry that fails every match for this reason, and of which nothing is read.
    pub(crate) fn refused(path: &Path, reason: &str) -> Self {
        let (path, (recipe, _)) = (path.to_owned(), recipe::unusable(reason));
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

    /// The same entry under the name and the spelling that a contest gives it.
    pub(crate) fn named(self, name: String, spelling: &str) -> Self {
        Self { name, spelling: spelling.to_owned(), ..self }
    }

    /// A file's stem, or a folder's name.
    pub(crate) fn name_of(path: &Path) -> String {
        let full =
            if path.file_name().is_some() { Ok(path.to_owned()) } else { path.canonicalize() };
        let full = full.unwrap_or_default();
        let name = if full.is_dir() { full.file_name() } else { full.file_stem() };
        name.unwrap_or_default().to_string_lossy().into_owned()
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
            Self::from_path(&first, options, builder)?
        } else {
            let language = builder.languages.of_interpreter(&tool);
            Self {
                language,
                ..Self::new(&Self::name_of(Path::new(&tool)), blake3::hash(b""), Kind::Tool(tool))
            }
        };
        let mut hash = blake3::Hasher::new();
        hash.update(entry.hash.as_bytes()).update(line.as_bytes());
        for word in &words[1..] {
            let (argument, path) = resolve_word(word, base);
            entry.arguments.push(argument);
            if let Some(file) = path.as_ref().filter(|path| path.is_file()) {
                let contents =
                    fs::File::open(file).and_then(|file| hash.update_reader(file).map(drop));
                contents.map_err(|error| InputError::unreadable(error).in_file(word))?;
                if !is_own && !entry.named_paths.iter().any(|path| path.is_file()) {
                    entry.name = Self::name_of(Path::new(word));
                }
            }
            entry.named_paths.extend(path);
        }
        Ok(Self { hash: hash.finalize().to_hex().to_string(), is_command_line: true, ..entry })
    }

    pub(super) fn source(&self) -> Option<&Source> {
        match &self.kind {
            Kind::Source(source) => Some(source),
            _ => None,
        }
    }

    /// Its file or folder, and the files that its command line names.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.named_paths.iter().filter(|path| path.is_file());
        self.source().map(|source| &source.path).into_iter().chain(named).cloned()
    }

    /// Like [`paths`](Self::paths), with each file of its folder too.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.paths().chain(self.source().into_iter().flat_map(Source::full_paths))
    }

    /// Whether the limits on builds bear on it.
    pub(crate) fn is_built(&self) -> bool {
        self.source().is_some_and(|source| source.recipe.build.is_some())
    }

    pub(crate) fn language_name(&self) -> Option<&str> {
        self.language.as_ref().map(|language| language.name.as_str())
    }

    /// The size of its source for golf, unless it has none or runs on code that is not counted.
    pub(crate) fn golf_size(&self) -> io::Result<Option<u64>> {
        let source = self.source().filter(|source| !source.path.join(files::VENV).exists());
        let Some(Source { root, files, recipe, golf, .. }) = source else { return Ok(None) };
        let size_of = |file: &PathBuf| match fs::read_link(root.join(file)) {
            Ok(target) => Ok(target.as_os_str().len() as u64),
            Err(_) if file == Path::new(recipe::MANIFEST) => {
                let commands = recipe.build.iter().chain([&recipe.run]);
                Ok(commands.map(|words| golf.size(words.join(" ").as_bytes())).sum())
            }
            Err(_) => Ok(golf.size(&fs::read(root.join(file))?)),
        };
        files.iter().map(size_of).sum::<io::Result<u64>>().map(Some)
    }

    /// Copies its source, or the files that its command line names, into a folder.
    pub(crate) fn copy_sources(&self, to: &Path) -> io::Result<()> {
        if let Some(source) = self.source() {
            files::copy(&source.root, &source.files, to)?;
        }
        for path in self.named_paths.iter().filter(|path| path.is_file()) {
            if let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
                files::copy(folder, &[name.into()], to)?;
            }
        }
        Ok(())
    }
}

/// A word as the program gets it, and the path that it names, alone or after `--option=`.
fn resolve_word(word: &str, base: &Path) -> (OsString, Option<PathBuf>) {
    let start = if word.starts_with('-') { word.find('=').map(|at| at + 1) } else { Some(0) };
    let start = start.filter(|&start| start < word.len() && !word[start..].starts_with("/dev/"));
    match start.and_then(|start| Some((start, base.join(&word[start..]).canonicalize().ok()?))) {
        Some((start, path)) => {
            ([word[..start].as_ref(), path.as_os_str()].into_iter().collect(), Some(path))
        }
        None => (word.into(), None),
    }
}
