//! How each language is recognised, built and run.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use crate::program::find::mend::Flaw;
use crate::program::{Environment, command};
use crate::text::{InputError, did_you_mean, quote};

/// A `[language.NAME]` table. For a built-in name, keys left out keep their built-in values.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Language {
    #[serde(skip)]
    pub name: String,
    pub extensions: Vec<String>,
    /// The commands that a shebang can name, without a version.
    pub interpreters: Vec<String>,
    pub build: Option<String>,
    pub run: Option<String>,
    /// A command whose output changes with the toolchain.
    pub version: Option<String>,
    /// The call that flushes stdout, for the `stalled` message.
    pub flush: Option<String>,
    /// Variables for the language's builds and programs.
    pub env: Environment,
    /// Paths that the language's builds and programs may read.
    pub allow_read: Vec<PathBuf>,
    /// How the language's programs take a puzzle's case, unless their entry says otherwise.
    pub input: Option<String>,
    // `languages.toml` explains the keys from here to `sample`.
    pub mend: Vec<Flaw>,
    pub comment: Option<String>,
    pub dialects: Vec<String>,
    pub headers: Vec<String>,
    pub entry_point: Option<Pattern>,
    pub imports: Option<Pattern>,
    pub allows_many_mains: bool,
    pub needs_order: bool,
    pub is_replaced_whole: bool,
    pub sample: Option<String>,
    #[serde(skip)]
    pub golf: Golf,
    /// The user chose the language's commands, so a shebang does not override them.
    #[serde(skip)]
    pub is_custom: bool,
    /// The user's table opens paths or passes on variables, but its file was only found and not
    /// named, so those were ignored.
    #[serde(skip)]
    pub has_ignored_grants: bool,
}

/// A regular expression that is compiled on first use, since most commands need none.
#[derive(Debug, Clone, Deserialize)]
#[serde(transparent)]
pub(crate) struct Pattern {
    text: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled
            .get_or_init(|| Regex::new(&self.text).expect("the built-in patterns are valid"))
    }
}

/// How a golfed source is counted, and wrapped into a program.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Golf {
    pub count: Option<Count>,
    pub header: Option<String>,
    pub footer: Option<String>,
    /// Added to the size, as for an interpreter's flags.
    pub extra_bytes: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Count {
    Bytes,
    Characters,
}

impl Golf {
    pub(crate) fn or(self, fallback: &Self) -> Self {
        Self {
            count: self.count.or(fallback.count),
            header: self.header.or_else(|| fallback.header.clone()),
            footer: self.footer.or_else(|| fallback.footer.clone()),
            extra_bytes: self.extra_bytes.or(fallback.extra_bytes),
        }
    }

    pub(in crate::program) fn wraps(&self) -> bool {
        self.header.is_some() || self.footer.is_some()
    }

    /// The header, then the source, then the footer from the start of a line.
    pub(in crate::program) fn wrap(&self, source: &[u8]) -> Vec<u8> {
        let [header, footer] =
            [&self.header, &self.footer].map(|part| part.as_deref().unwrap_or(""));
        let ends_line = source.ends_with(b"\n") || footer.is_empty();
        [header.as_bytes(), source, if ends_line { b"" } else { b"\n" }, footer.as_bytes()].concat()
    }

    pub(in crate::program) fn size(&self, source: &[u8]) -> u64 {
        let source = without_final_newline(source);
        match (self.count, str::from_utf8(source)) {
            (Some(Count::Characters), Ok(text)) => text.chars().count() as u64,
            // A file that is not UTF-8 is in its code page already, at a byte a character.
            _ => source.len() as u64,
        }
    }
}

fn without_final_newline(source: &[u8]) -> &[u8] {
    source.strip_suffix(b"\r\n").or(source.strip_suffix(b"\n")).unwrap_or(source)
}

/// The known languages. The user's own come first, so they can claim a built-in extension.
#[derive(Debug, Clone)]
pub(crate) struct Languages(Vec<Arc<Language>>);

impl Default for Languages {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Vec<Arc<Language>>> = LazyLock::new(|| {
            let table: BTreeMap<String, Language> = toml::from_str(include_str!("languages.toml"))
                .expect("the built-in table is valid");
            table
                .into_iter()
                .map(|(name, language)| Arc::new(Language { name, ..language }))
                .collect()
        });
        Self(BUILT_IN.clone())
    }
}

impl Languages {
    /// Adds a language, or changes the one of that name.
    pub(crate) fn define(&mut self, new: Language) -> Result<(), InputError> {
        let position = self.0.iter().position(|known| known.name == new.name);
        let old = position.map(|position| self.0.remove(position)).unwrap_or_default();
        let or_old =
            |new: Vec<String>, old: &Vec<String>| if new.is_empty() { old.clone() } else { new };
        let is_custom = new.build.is_some() || new.run.is_some();
        let inherited = |command: &Option<String>| {
            command.clone().filter(|_| !(is_custom && old.is_replaced_whole))
        };
        let extensions = new.extensions.iter().map(|text| text.trim_start_matches('.').to_owned());
        let language = Language {
            extensions: or_old(extensions.collect(), &old.extensions),
            interpreters: or_old(new.interpreters, &old.interpreters),
            dialects: if new.build.is_some() { Vec::new() } else { old.dialects.clone() },
            has_ignored_grants: new.has_ignored_grants,
            build: new.build.or_else(|| inherited(&old.build)),
            run: new.run.or_else(|| inherited(&old.run)),
            version: new.version.or_else(|| old.version.clone().filter(|_| !is_custom)),
            flush: new.flush.or_else(|| old.flush.clone()),
            env: old.env.with(&new.env),
            allow_read: [&old.allow_read[..], &new.allow_read].concat(),
            golf: new.golf,
            name: new.name,
            input: new.input,
            is_custom,
            ..Language::clone(&old)
        };
        if language.build.is_none() && language.run.is_none() {
            return Err(InputError::new("a language needs `run`, `build` or both"));
        }
        for command in [&language.build, &language.run, &language.version].into_iter().flatten() {
            command::split(command)?;
        }
        self.0.insert(0, Arc::new(language));
        Ok(())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0.iter()
    }

    pub(crate) fn named(&self, name: &str) -> Result<Arc<Language>, InputError> {
        self.iter().find(|language| language.name == name).cloned().ok_or_else(|| {
            let hint = did_you_mean(name, self.iter().map(|language| language.name.as_str()))
                .unwrap_or_else(|| "; define it in a [language.NAME] table".to_owned());
            InputError::new(format!("there is no language {}{hint}", quote(name)))
        })
    }

    pub(crate) fn of_file(&self, path: &Path) -> Option<Arc<Language>> {
        // The user's languages come first, then the language whose usual extension the file has.
        let rank = |language: &&Arc<Language>| {
            let is_usual =
                language.extensions.first().is_some_and(|usual| has_extension(path, usual));
            (!language.is_custom, !is_usual)
        };
        let exact = self.iter().filter(|language| language.knows_extension(path)).min_by_key(rank);
        exact
            .or_else(|| self.iter().filter(|language| language.owns(path)).min_by_key(rank))
            .cloned()
    }

    pub(in crate::program) fn of_header(&self, path: &Path) -> Option<Arc<Language>> {
        self.iter()
            .find(|language| language.headers.iter().any(|end| has_extension(path, end)))
            .cloned()
    }

    pub(in crate::program) fn uses_tool(&self, command: &str) -> bool {
        self.iter().any(|language| language.uses_tool(command))
    }

    /// The language of a command such as `/usr/bin/python3.12`.
    pub(in crate::program) fn of_interpreter(&self, command: &str) -> Option<Arc<Language>> {
        let name = super::installation::family(command);
        self.iter()
            .find(|language| language.interpreters.iter().any(|known| known == name))
            .cloned()
    }
}

impl Language {
    /// Whether one of the language's commands starts with this word.
    pub(in crate::program) fn uses_tool(&self, command: &str) -> bool {
        let mut commands = [&self.build, &self.run].into_iter().flatten();
        commands.any(|line| command::split(line).is_ok_and(|words| words[0] == command))
    }

    /// Whether the language's compiler is given all of an entry's sources, and not only the main
    /// one.
    pub(in crate::program) fn takes_all_sources(&self) -> bool {
        [&self.build, &self.run].into_iter().flatten().any(|command| command.contains("{sources}"))
    }

    pub(crate) fn is_python(&self) -> bool {
        ["python", "pypy"].contains(&&*self.name)
    }

    /// Whether the user has changed how its programs are run.
    pub(crate) fn is_configured(&self) -> bool {
        self.is_custom || !self.allow_read.is_empty() || self.env != Environment::default()
    }

    pub(in crate::program) fn owns(&self, path: &Path) -> bool {
        self.extensions.iter().any(|known| has_extension(path, known))
    }

    /// Whether a file has one of its extensions, in the very case that its tools expect.
    pub(in crate::program) fn knows_extension(&self, path: &Path) -> bool {
        path.extension().is_some_and(|found| self.extensions.iter().any(|known| found == &**known))
    }
}

/// Case is ignored, except that `.C` is C++ and `.c` is C.
fn has_extension(path: &Path, known: &str) -> bool {
    path.extension().is_some_and(|found| match known {
        "c" | "C" => found == known,
        _ => found.eq_ignore_ascii_case(known),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_sample_has_its_languages_entry_point_and_imports_nothing_of_its_own() {
        for language in Languages::default().iter() {
            let sample = language.sample.as_deref().unwrap();
            assert!(language.entry_point.iter().all(|main| main.is_match(sample)), "{sample}");
            assert!(language.imports.iter().all(|imports| !imports.is_match("ok")), "{sample}");
        }
    }
}
