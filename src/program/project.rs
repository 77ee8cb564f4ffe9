//! Finds the program among a folder's files: its main file, and the sources that go with it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::files::{self, listed};
use super::language::{Language, Languages};
use crate::text::quote;

/// Folders of installed or generated code. So are hidden ones.
const NOT_WRITTEN_BY_HAND: [&str; 5] =
    ["node_modules", "venv", "site-packages", "obj", "CMakeFiles"];
const NEVER_MAIN: [&str; 2] = ["__init__.py", "setup.py"];
pub(super) const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// A plain file of an entry.
pub(super) struct File {
    /// Its relative path in the copy that runs.
    pub name: PathBuf,
    pub path: PathBuf,
    pub language: Option<Arc<Language>>,
    text: OnceCell<String>,
}

impl File {
    pub(super) fn new(name: PathBuf, path: PathBuf, language: Option<Arc<Language>>) -> Self {
        Self { name, path, language, text: OnceCell::new() }
    }

    fn text(&self) -> &str {
        self.text.get_or_init(|| files::text_of(&self.path).unwrap_or_default())
    }

    fn stem(&self) -> String {
        self.name.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn is_on_top(&self) -> bool {
        self.name.components().count() == 1
    }

    fn is_named_main(&self) -> bool {
        ["main", "__main__"].contains(&self.stem().as_str())
    }

    /// Whether it has its language's `main`, if the language has such a thing.
    fn has_entry_point(&self) -> Option<bool> {
        Some(self.language.as_ref()?.entry_point.as_ref()?.is_match(self.text()))
    }

    /// The words by which it refers to other files, in lower case.
    fn imports(&self) -> HashSet<String> {
        let pattern = self.language.as_ref().and_then(|language| language.imports.as_ref());
        let found = pattern.into_iter().flat_map(|pattern| pattern.find_iter(self.text()));
        let words = found.flat_map(|found| {
            found.as_str().split(|next: char| !next.is_alphanumeric() && !"_-".contains(next))
        });
        let own = self.stem();
        words.map(str::to_lowercase).filter(|word| *word != own).collect()
    }
}

/// Whether a path is in a folder of tests, or is named like a test.
pub(super) fn is_test(path: &Path) -> bool {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(?i:(^|[/_. -])(unit|conf|__)?(tests?|specs?)(__|er|ing|\d+)?($|[/_. -]))";
        Regex::new(&format!(r"{words}|(^|/)Test[A-Z]|[A-Za-z0-9]Test(s|er)?($|[./])"))
            .expect("the pattern is valid")
    });
    TEST.is_match(&path.to_string_lossy())
}

/// Whether a person may have written a file at this relative path.
pub(super) fn may_be_source(path: &Path) -> bool {
    !path.parent().into_iter().flatten().any(|folder| {
        NOT_WRITTEN_BY_HAND.iter().any(|name| folder == *name)
            || folder.as_encoded_bytes().starts_with(b".")
    })
}

/// Whether a file shows that its folder is the program, and not only the wrapping of an archive.
pub(super) fn is_program_file(path: &Path, languages: &Languages) -> bool {
    let is_project = |name: &&str| path.ends_with(name);
    may_be_source(path)
        && (MAKEFILES.iter().chain(&["entry.toml", "Cargo.toml"]).any(is_project)
            || languages.of_file(path).is_some() && !is_test(path))
}

/// The program in a folder.
pub(super) struct Choice<'a> {
    pub main: &'a File,
    /// All that its compiler is given, if that takes several files.
    pub sources: Vec<PathBuf>,
    pub notes: Vec<String>,
}

/// Chooses the main file, or says why none stands out.
pub(super) fn choose<'a>(
    files: &'a [File],
    pattern: Option<&glob::Pattern>,
) -> Result<Choice<'a>, String> {
    let sources: Vec<&File> = files.iter().filter(|file| file.language.is_some()).collect();
    let imported: HashSet<String> = sources
        .iter()
        .filter(|file| !is_test(&file.name))
        .flat_map(|file| file.imports())
        .collect();
    let is_imported = |file: &File| imported.contains(&file.stem());
    let mut notes = Vec::new();
    let mut candidates = sources.clone();
    if let Some(pattern) = pattern {
        let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
        let is_match = |file: &&File| {
            let mut ends = std::iter::successors(Some(file.name.iter()), |parts| {
                let mut parts = parts.clone();
                parts.next().map(|_| parts)
            });
            ends.any(|end| pattern.matches_path_with(end.as_path(), options))
        };
        candidates = files.iter().filter(is_match).collect();
        let missing = format!("no file matches main = {}", quote(pattern.as_str()));
        match (&candidates[..], &sources[..]) {
            ([], [only]) => {
                notes.push(format!("{missing}, so its only source ran"));
                candidates.push(only);
            }
            ([], _) => return Err(format!("{missing}; it holds {}", names(files.iter()))),
            _ => {}
        }
    } else if sources.is_empty() {
        // A script with a `#!` line, or a program that was built elsewhere.
        let runs = |file: &&File| {
            files.len() == 1 && !files::is_document(&file.name)
                || file.is_named_main() && file.is_on_top()
                || files::start_of(&file.path).is_ok_and(|start| files::is_program(&start))
        };
        candidates = files.iter().filter(runs).collect();
    }

    let is_shell = |file: &File| {
        file.language.as_ref().is_some_and(|known| ["shell", "bash"].contains(&&*known.name))
    };
    // Each narrows the candidates, unless it would leave none.
    let preferences: [&dyn Fn(&File) -> bool; 8] = [
        &|file| file.language.is_some(),
        &|file| !is_test(&file.name),
        &File::is_named_main,
        &|file| !NEVER_MAIN.iter().any(|name| file.name.ends_with(name)),
        &|file| file.has_entry_point() != Some(false),
        &|file| !is_shell(file),
        &|file| !is_imported(file),
        &File::is_on_top,
    ];
    let had_choice = candidates.len() > 1;
    for is_preferred in preferences {
        if candidates.len() > 1 && candidates.iter().any(|file| is_preferred(file)) {
            candidates.retain(|file| is_preferred(file));
        }
    }
    let main = match candidates[..] {
        [main] => main,
        [] if files.is_empty() => return Err("it holds no files".to_owned()),
        [] => {
            return Err(format!(
                "it holds no source in a known language, only {}",
                names(files.iter())
            ));
        }
        _ => {
            return Err(format!(
                "it has no single source file or main.*: any of {} could be the program; \
                 name one as main in the task or in an entry.toml",
                names(candidates.into_iter())
            ));
        }
    };
    notes.extend(had_choice.then(|| format!("took {} as the main file", main.name.display())));

    let Some(language) = main.language.as_ref().filter(|language| language.takes_all_sources())
    else {
        return Ok(Choice { main, sources: Vec::new(), notes });
    };
    let others = sources.into_iter().filter(|file| file.name != main.name);
    let (mut kept, left_out): (Vec<&File>, Vec<&File>) =
        others.filter(|file| language.owns(&file.name)).partition(|file| {
            let is_other_program =
                file.has_entry_point() == Some(true) && !language.allows_many_mains;
            !is_other_program && (!is_test(&file.name) || is_imported(file))
        });
    if !left_out.is_empty() {
        notes.push(format!("left {} out of the build", names(left_out.into_iter())));
    }
    kept.insert(0, main);
    let sources = match language.needs_order {
        true => in_order_of_use(&kept, files, language),
        false => kept.iter().map(|file| file.name.clone()).collect(),
    };
    Ok(Choice { main, sources, notes })
}

/// The first source and all that it uses, each after its header and after what it uses itself.
fn in_order_of_use(sources: &[&File], files: &[File], language: &Language) -> Vec<PathBuf> {
    let (mut order, mut seen, mut due) = (Vec::new(), HashSet::new(), vec![(sources[0], false)]);
    while let Some((file, is_ready)) = due.pop() {
        if is_ready {
            let headers = language.headers.iter().map(|end| file.name.with_extension(end));
            order.extend(headers.filter(|header| files.iter().any(|file| file.name == *header)));
            order.push(file.name.clone());
        } else if seen.insert(&file.name) {
            due.push((file, true));
            let imports = file.imports();
            let used = sources.iter().filter(|other| imports.contains(&other.stem()));
            due.extend(used.map(|other| (*other, false)));
        }
    }
    order
}

fn names<'a>(files: impl Iterator<Item = &'a File>) -> String {
    listed(&files.map(|file| file.name.clone()).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_told_from_names_that_only_hold_the_word() {
        for name in
            ["test_a.py", "a_test.go", "test/A.java", "src/ATest.java", "a.spec.js", "TestA.cs"]
        {
            assert!(is_test(name.as_ref()), "{name}");
        }
        for name in ["contest.py", "Fastest.java", "latest/a.c", "special.rb", "Testament.java"] {
            assert!(!is_test(name.as_ref()), "{name}");
        }
    }
}
