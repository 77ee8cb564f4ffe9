//! Finds the program among a folder's files: its main file, and the sources that go with it.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{jars, notebook};
use crate::process::show_bytes;
use crate::program::files::{self, listed};
use crate::program::toolchains::language::{Language, Languages};
use crate::text::quote;

/// Folders of installed or generated code. Hidden folders are taken for such too.
const NOT_WRITTEN_BY_HAND: [&str; 5] =
    ["node_modules", "venv", "site-packages", "obj", "CMakeFiles"];
const NEVER_MAIN: [&str; 2] = ["__init__.py", "setup.py"];
/// The most source that is searched for `main` functions and imports.
const MOST_SEARCHED: u64 = 16 << 20;
/// The end of a message that asks for `main`, `build` or `run`.
pub(crate) const WHERE_KEYS_GO: &str = "in the task, in its [task.entry.NAME] or in an entry.toml";
/// The end of a message that asks for `main` among the included files.
pub(super) const AS_TASKS_MAIN: &str = "as the task's main";
pub(crate) const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// Leaves of a message only what was found, without the keys that would settle it.
pub(crate) fn remove_advice_on_keys(text: &mut String) {
    for ending in [WHERE_KEYS_GO, AS_TASKS_MAIN] {
        if let Some(end) = text.find(ending)
            && let Some(start) = text[..end].rfind("; ")
        {
            text.replace_range(start..end + ending.len(), "");
        }
    }
}

/// A plain file of an entry.
pub(crate) struct File {
    /// The file's relative path in the copy that runs.
    pub name: PathBuf,
    pub path: PathBuf,
    pub language: Option<Arc<Language>>,
    pub size: u64,
}

impl File {
    pub(crate) fn new(name: PathBuf, path: PathBuf, language: Option<Arc<Language>>) -> Self {
        let size = path.metadata().map_or(0, |found| found.len());
        Self { name, path, language, size }
    }

    pub(super) fn text(&self) -> String {
        files::text_of(&self.path).unwrap_or_default()
    }

    fn stem(&self) -> String {
        self.name.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn is_on_top(&self) -> bool {
        self.name.components().count() == 1
    }

    pub(super) fn is_named_main(&self) -> bool {
        ["main", "__main__"].contains(&self.stem().as_str())
    }

    /// Whether the file has its language's `main`, if the language has such a thing.
    fn has_entry_point(&self) -> Option<bool> {
        Some(self.language.as_ref()?.entry_point.as_ref()?.is_match(&self.text()))
    }

    /// The words by which the file refers to other files, in lower case.
    pub(super) fn imports(&self) -> HashSet<String> {
        let pattern = self.language.as_ref().and_then(|language| language.imports.as_ref());
        let text = pattern.map(|_| self.text()).unwrap_or_default();
        let found = pattern.into_iter().flat_map(|pattern| pattern.find_iter(&text));
        let words = found.flat_map(|found| {
            found.as_str().split(|next: char| !next.is_alphanumeric() && !"_-".contains(next))
        });
        let own = self.stem();
        words.map(str::to_lowercase).filter(|word| *word != own).collect()
    }
}

/// Whether a path is in a folder of tests, or is named like a test.
pub(crate) fn is_test(path: &Path) -> bool {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(?i:(^|[/_. -])(unit|conf|__)?(tests?|specs?)(__|er|ing|\d+)?($|[/_. -]))";
        Regex::new(&format!(r"{words}|(^|/)Test[A-Z]|[A-Za-z0-9]Test(s|er)?($|[./])"))
            .expect("the pattern is valid")
    });
    TEST.is_match(&path.to_string_lossy())
}

/// Whether a person may have written a file at this relative path.
pub(crate) fn may_be_source(path: &Path) -> bool {
    !path.parent().into_iter().flatten().any(|folder| {
        NOT_WRITTEN_BY_HAND.iter().any(|name| folder == *name)
            || folder.as_encoded_bytes().starts_with(b".")
    })
}

/// Whether a file shows that its folder is the program, and not only the wrapping of an archive.
pub(crate) fn is_program_file(path: &Path, languages: &Languages) -> bool {
    let is_project = |name: &&str| path.ends_with(name);
    may_be_source(path)
        && (MAKEFILES.iter().chain(&["entry.toml", "Cargo.toml"]).any(is_project)
            || languages.of_file(path).is_some() && !is_test(path))
}

/// Whether a name is that of a program which is no source: a jar or a notebook.
pub(crate) fn is_wrapped_program(name: &Path) -> bool {
    jars::is_jar(name) || notebook::is_notebook(name)
}

/// The program in a folder.
pub(crate) struct Choice<'a> {
    pub main: &'a File,
    /// All the files that the compiler is given, if it takes several.
    pub sources: Vec<PathBuf>,
    pub notes: Vec<String>,
}

/// Chooses the main file, or says why none stands out.
pub(crate) fn choose<'a>(
    files: &'a [File],
    pattern: Option<&glob::Pattern>,
) -> Result<Choice<'a>, String> {
    let sources: Vec<&File> = files.iter().filter(|file| file.language.is_some()).collect();
    let is_searchable = sources.iter().map(|file| file.size).sum::<u64>() <= MOST_SEARCHED;
    let imported: LazyCell<HashSet<String>, _> = LazyCell::new(|| {
        let stems: HashSet<String> = files.iter().map(File::stem).collect();
        let importers = sources.iter().filter(|file| is_searchable && !is_test(&file.name));
        importers.flat_map(|file| file.imports()).filter(|word| stems.contains(word)).collect()
    });
    let too_much = |cure: &str| {
        format!("its sources hold over {}, too much to search; {cure}", show_bytes(MOST_SEARCHED))
    };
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
    } else if let notebooks @ [_, ..] = &notebooks_to_run(files, &sources)[..] {
        candidates = notebooks.to_vec();
    } else if sources.is_empty() {
        // A script with a `#!` line, or a program that was built elsewhere.
        let runs = |file: &&File| {
            files.len() == 1 && !files::is_document(&file.name)
                || file.is_named_main() && file.is_on_top()
                || jars::is_runnable(file)
                || files::start_of(&file.path).is_ok_and(|start| files::is_program(&start))
        };
        candidates = files.iter().filter(runs).collect();
    }

    let is_shell = |file: &File| {
        file.language.as_ref().is_some_and(|known| ["shell", "bash"].contains(&&*known.name))
    };
    // Each preference narrows the candidates, unless it would leave none.
    let preferences: [&dyn Fn(&File) -> bool; 9] = [
        &|file| file.language.is_some(),
        &|file| !is_test(&file.name),
        &File::is_named_main,
        &|file| !NEVER_MAIN.iter().any(|name| file.name.ends_with(name)),
        &|file| file.has_entry_point() != Some(false),
        &|file| !is_shell(file),
        &|file| !is_imported(file),
        &File::is_on_top,
        &|file| file.stem() == "__main__",
    ];
    let had_choice = candidates.len() > 1;
    /// The preferences from this one on read the sources.
    const FIRST_TO_SEARCH: usize = 4;
    for (step, is_preferred) in preferences.into_iter().enumerate() {
        if candidates.len() > 1 && step == FIRST_TO_SEARCH && !is_searchable {
            return Err(too_much(&format!("name one as main {WHERE_KEYS_GO}")));
        } else if candidates.len() > 1 && candidates.iter().any(|file| is_preferred(file)) {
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
                 name one as main {WHERE_KEYS_GO}",
                names(candidates.into_iter())
            ));
        }
    };
    notes.extend(had_choice.then(|| format!("took {} as the main file", main.name.display())));

    let Some(language) = main.language.as_ref().filter(|language| language.takes_all_sources())
    else {
        return Ok(Choice { main, sources: Vec::new(), notes });
    };
    let is_other = |file: &&File| file.name != main.name && language.owns(&file.name);
    let others = Vec::from_iter(sources.iter().copied().filter(is_other));
    if !is_searchable && !others.is_empty() {
        return Err(too_much(&format!("give build and run {WHERE_KEYS_GO}")));
    }
    // A source that the main one takes in by `#include` would otherwise be linked twice.
    let main_text = LazyCell::new(|| main.text());
    let is_pasted_in = |file: &File| {
        let name = format!("\"{}\"", file.name.display());
        main_text
            .lines()
            .any(|line| line.trim_start().starts_with("#include") && line.contains(&name))
    };
    let (mut kept, left_out): (Vec<&File>, Vec<&File>) = others.into_iter().partition(|file| {
        let is_other_program = file.has_entry_point() == Some(true) && !language.allows_many_mains;
        !is_other_program && !is_pasted_in(file) && (!is_test(&file.name) || is_imported(file))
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

/// The notebooks that could be the program. Beside a source that is a program, a notebook is a report.
fn notebooks_to_run<'a>(files: &'a [File], sources: &[&File]) -> Vec<&'a File> {
    /// Each notebook and each source is read to decide this.
    const MOST_READ: usize = 20;
    static RUNS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)\binput\(|stdin|__main__|^print\(").expect("the pattern is valid")
    });
    let is_notebook = |file: &&File| file.language.is_none() && notebook::is_notebook(&file.name);
    let mut notebooks = Vec::from_iter(files.iter().filter(is_notebook).take(MOST_READ));
    let others = Vec::from_iter(
        sources.iter().filter(|file| !is_test(&file.name) && !file.name.ends_with(NEVER_MAIN[0])),
    );
    let is_library = |file: &&&File| {
        file.language.as_ref().is_some_and(|known| known.is_python())
            && !RUNS.is_match(&file.text())
    };
    if notebooks.is_empty() || others.len() > MOST_READ || !others.iter().all(is_library) {
        return Vec::new();
    }
    let uses_a_library = |notebook: &&File| {
        let code = notebook::read(&notebook.path).unwrap_or_default();
        let mut imports =
            code.lines().filter(|line| line.contains("import ")).map(str::to_lowercase);
        imports.any(|line| others.iter().any(|library| line.contains(&library.stem())))
    };
    notebooks.retain(|notebook| others.is_empty() || uses_a_library(notebook));
    notebooks
}

/// The first source and all that it uses, each after its header and after what it uses itself.
fn in_order_of_use(sources: &[&File], files: &[File], language: &Language) -> Vec<PathBuf> {
    let (mut order, mut seen, mut due) = (Vec::new(), HashSet::new(), vec![(sources[0], false)]);
    let names: HashSet<&PathBuf> = files.iter().map(|file| &file.name).collect();
    let mut by_stem: HashMap<String, Vec<usize>> = HashMap::new();
    for (position, source) in sources.iter().enumerate() {
        // Only one source of a name can be linked, so a few are enough to fail the build.
        const MOST_NAMESAKES: usize = 4;
        let namesakes = by_stem.entry(source.stem()).or_default();
        namesakes.extend((namesakes.len() < MOST_NAMESAKES).then_some(position));
    }
    while let Some((file, is_ready)) = due.pop() {
        if is_ready {
            let headers = language.headers.iter().map(|end| file.name.with_extension(end));
            order.extend(headers.filter(|header| names.contains(header)));
            order.push(file.name.clone());
        } else if seen.insert(&file.name) {
            due.push((file, true));
            let imports = file.imports();
            let mut used =
                Vec::from_iter(imports.iter().flat_map(|word| by_stem.get(word)).flatten());
            used.sort();
            due.extend(used.into_iter().map(|&position| (sources[position], false)));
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
