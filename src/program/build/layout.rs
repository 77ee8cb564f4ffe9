//! The copy of an entry that is built or run: its files mended, wrapped, and named as its tools expect.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::java;
use crate::process::{is_executable, make_executable};
use crate::program::entry::{Entry, Source};
use crate::program::files::{self, BINARY};
use crate::program::find::mend::{self, Flaw};

/// The names of the sources in the copy.
pub(crate) struct Layout {
    pub main: PathBuf,
    /// Java's main class.
    class: String,
    sources: Vec<PathBuf>,
    /// Where Java looks besides the top folder. The parts that the language's `CLASSPATH` adds are absolute.
    class_path: Vec<PathBuf>,
    /// Each source that its compiler wants under another name than the recipe's, and that name.
    renamed: HashMap<PathBuf, PathBuf>,
}

/// What the files hold in the copy, by the names that the recipe calls them.
struct Texts<'a> {
    source: &'a Source,
    given_names: HashMap<&'a Path, &'a Path>,
    flaws: HashMap<&'a Path, &'a [Flaw]>,
}

impl Layout {
    pub(crate) fn of(entry: &Entry, source: &Source) -> io::Result<Self> {
        let recipe = &source.recipe;
        let main = recipe.main.clone().unwrap_or_default();
        let mut class = main.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let sources =
            if recipe.sources.is_empty() { vec![main.clone()] } else { recipe.sources.clone() };
        let mut renamed = HashMap::new();
        let is_compiled = recipe.build.is_some() && recipe.main.is_some() && !recipe.finds_program;
        if let Some(language) = entry.language.as_ref().filter(|_| is_compiled) {
            let has_classes = recipe.run.iter().any(|word| word.contains("{class}"));
            let (mut main_class, texts) = (None, Texts::of(source));
            let taken: HashSet<&PathBuf> = sources.iter().collect();
            for given in sources.iter().filter(|given| **given == main || language.owns(given)) {
                let mut name = given.clone();
                // Compilers go by the extension, whose case may differ or which `language` overrides.
                if let Some(usual) =
                    language.extensions.first().filter(|_| !language.knows_extension(given))
                {
                    name.set_extension(usual);
                }
                // Go passes over files with such names.
                if language.name == "go"
                    && sources.len() == 1
                    && (class.starts_with('_') || class.ends_with("_test"))
                {
                    name.set_file_name("main.go");
                }
                if has_classes {
                    let names = java::names(&String::from_utf8_lossy(&texts.text(given)?), &class);
                    main_class = main_class.or(names.main);
                    if let Some(public) =
                        names.file.filter(|public| !taken.contains(&given.with_file_name(public)))
                    {
                        name.set_file_name(public);
                    }
                }
                renamed.extend((name != *given).then(|| (given.clone(), name)));
            }
            class = main_class.unwrap_or(class);
        }
        let main = follow(&renamed, &main).to_owned();
        let sources = sources.iter().map(|name| follow(&renamed, name).to_owned()).collect();
        let added = entry.language.as_ref().and_then(|language| language.env.get("CLASSPATH"));
        let added = added.into_iter().flat_map(std::env::split_paths);
        let class_path = recipe.class_path.iter().cloned().chain(added).collect();
        Ok(Self { main, class, sources, class_path, renamed })
    }

    /// The values of the placeholders, for a program whose files are in `folder`.
    pub(crate) fn placeholders(&self, folder: &Path) -> [(&'static str, Vec<OsString>); 7] {
        let inside = |file: &Path| folder.join(file).into_os_string();
        let class_path = self.class_path.iter().map(|part| inside(part));
        let class_path = Vec::from_iter([folder.into()].into_iter().chain(class_path));
        [
            ("source", vec![inside(&self.main)]),
            ("sources", self.sources.iter().map(|file| inside(file)).collect()),
            ("binary", vec![inside(BINARY.as_ref())]),
            ("folder", vec![folder.into()]),
            ("source-folder", vec![inside(self.main.parent().unwrap_or(Path::new("")))]),
            ("class-path", vec![class_path.join(":".as_ref())]),
            ("class", vec![self.class.clone().into()]),
        ]
    }

    /// Makes the copy in `folder`.
    pub(crate) fn lay_out(&self, source: &Source, folder: &Path) -> io::Result<()> {
        let (new_names, texts) =
            (source.recipe.renamed.iter().cloned().collect(), Texts::of(source));
        for given in &source.files {
            let name = follow(&new_names, given);
            let (original, copy) =
                (source.root.join(given), folder.join(follow(&self.renamed, name)));
            if !texts.flaws.contains_key(name) && !texts.is_wrapped(name) {
                files::copy_file_or_link(&original, &copy)?;
                continue;
            }
            let text = texts.text(name)?;
            fs::create_dir_all(copy.parent().unwrap_or(folder))?;
            // A new file, so that a link of that name cannot steer the write.
            fs::File::create_new(&copy)?.write_all(&text)?;
            if files::is_program(&text) || is_executable(&original) {
                make_executable(&copy)?;
            }
        }
        Ok(())
    }
}

fn follow<'a>(renamed: &'a HashMap<PathBuf, PathBuf>, name: &'a Path) -> &'a Path {
    renamed.get(name).map_or(name, |new| new)
}

impl<'a> Texts<'a> {
    fn of(source: &'a Source) -> Self {
        let recipe = &source.recipe;
        Self {
            source,
            given_names: recipe.renamed.iter().map(|(given, name)| (&**name, &**given)).collect(),
            flaws: recipe.mended.iter().map(|(name, flaws)| (&**name, &**flaws)).collect(),
        }
    }

    fn is_wrapped(&self, name: &Path) -> bool {
        self.source.golf.wraps() && self.source.recipe.main.as_deref() == Some(name)
    }

    fn text(&self, name: &Path) -> io::Result<Vec<u8>> {
        let given = self.source.root.join(self.given_names.get(name).copied().unwrap_or(name));
        let flaws = self.flaws.get(name).copied().unwrap_or_default();
        let given = files::read_at_most(&given, files::LARGEST_SOURCE)?;
        let text = mend::mended(&given, flaws, self.source.recipe.encoding);
        Ok(if self.is_wrapped(name) { self.source.golf.wrap(&text) } else { text })
    }
}
