//! Runs a Python program that is laid out in packages as its author does.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::manifest::Commands;
use super::project::File;
use super::recipe::{Recipe, SOURCE};
use crate::program::files;
use crate::program::toolchains::installation::family;

const SOURCE_FOLDER: &str = "src";
/// Reading TOML takes about a hundred times its size in memory.
const LARGEST_SETTINGS: u64 = 256 << 10;

/// The one command that a `pyproject.toml` declares: a function in one of the entry's files.
pub(super) struct Script {
    file: PathBuf,
    module: String,
    function: String,
}

impl Script {
    /// A project with a `main` or `__main__` file starts there, whatever it declares.
    pub(super) fn declared_in(settings: &File, files: &[File]) -> Option<Self> {
        let settings: toml::Table =
            files::own_text(&settings.path, LARGEST_SETTINGS)?.parse().ok()?;
        let poetry = || settings.get("tool")?.get("poetry")?.get("scripts");
        let scripts =
            settings.get("project").and_then(|project| project.get("scripts")).or_else(poetry);
        let only = scripts?.as_table().filter(|scripts| scripts.len() == 1)?.values().next()?;
        let (module, function) = only.as_str()?.split_once(':')?;
        let is_name =
            |name: &str| name.chars().all(|next| next.is_alphanumeric() || "_.".contains(next));
        let path = module.replace('.', "/");
        let is_module = |file: &&File| {
            let name = file.name.strip_prefix(SOURCE_FOLDER).unwrap_or(&file.name);
            [".py", "/__init__.py"].iter().any(|end| name == Path::new(&format!("{path}{end}")))
        };
        let file = files.iter().find(is_module)?.name.clone();
        let has_other_main = files.iter().any(|other| other.is_named_main() && other.name != file);
        (is_name(module) && is_name(function) && !has_other_main).then(|| Self {
            file,
            module: module.to_owned(),
            function: function.to_owned(),
        })
    }

    pub(super) fn main_pattern(&self) -> Option<glob::Pattern> {
        Commands::main_pattern(&glob::Pattern::escape(self.file.to_str()?)).ok()
    }
}

/// Lets the main file import the entry's packages, and runs it with `-m` if it imports relatively.
pub(super) fn run_in_its_package(recipe: &mut Recipe, files: &[File], script: Option<Script>) {
    let Some(main) = main_file(recipe, files) else { return };
    let has = |name: PathBuf| files.iter().any(|file| file.name == name);
    let (levels, folder) = (relative_levels(main), main.name.parent().unwrap_or(Path::new("")));
    let mut above = folder.ancestors().skip(levels);
    let root = above.find(|folder| !has(folder.join("__init__.py"))).unwrap_or(Path::new(""));
    // Python itself puts a script's own folder on the path. The others are added only if they hold
    // a package or a module that the script names.
    let imports = main.imports();
    let is_needed = |candidate: &&Path| {
        let mut inside =
            files.iter().filter(|file| file.language.is_some() && file.name != main.name);
        inside.any(|file| {
            let top = file.name.strip_prefix(candidate).ok().and_then(|name| name.iter().next());
            let top = top.and_then(|top| Path::new(top).file_stem());
            top.is_some_and(|top| imports.contains(&top.to_string_lossy().to_lowercase()))
        })
    };
    let others = [Path::new(SOURCE_FOLDER), Path::new("")].into_iter().filter(is_needed);
    let mut path = Vec::from_iter([root].into_iter().chain(others).map(Path::to_owned));
    if let Some(Script { file, module, function }) = script {
        let root = if file.starts_with(SOURCE_FOLDER) { SOURCE_FOLDER } else { "" };
        path.insert(0, root.into());
        let code = format!("import sys, {module}; sys.exit({module}.{function}())");
        start_with(recipe, ["-c".to_owned(), code]);
    } else if levels > 0 && root != folder {
        let module = main.name.strip_prefix(root).unwrap_or(&main.name).with_extension("");
        start_with(recipe, ["-m".to_owned(), module.to_string_lossy().replace('/', ".")]);
        // A module may also import its neighbours as a script would.
        path.push(folder.to_owned());
    } else {
        path.retain(|other| other != folder);
    }
    path.dedup();
    recipe.module_path = path;
}

/// Moves all of an entry's files into a folder, if its top folder is itself the main file's package.
///
/// `names` are what that package may be called, the likeliest first.
pub(super) fn enclose_package(
    recipe: &mut Recipe,
    files: &[File],
    given: &[PathBuf],
    names: [String; 2],
) {
    let Some(main) = main_file(recipe, files) else { return };
    let imported_as = |name: &&String| {
        let import = format!(r"(?m)^(from|import)\s+{}\b", regex::escape(name));
        let is_inner = |file: &File| {
            file.name
                .iter()
                .any(|part| Path::new(part).file_stem().is_some_and(|stem| stem == name.as_str()))
        };
        files.iter().any(|file| file.name == Path::new("__init__.py"))
            && !files.iter().any(is_inner)
            && Regex::new(&import).is_ok_and(|import| import.is_match(&main.text()))
    };
    let leaves_top = relative_levels(main) >= main.name.components().count();
    let Some(name) = names.iter().find(imported_as).or(leaves_top.then_some(&names[0])) else {
        return;
    };
    let package = PathBuf::from(name.replace(['.', '{'], "_"));
    let module = package.join(&main.name).with_extension("").to_string_lossy().replace('/', ".");
    // The file's own package may have been found already.
    if let [.., flag, _] = &recipe.run[..]
        && flag == "-m"
    {
        recipe.run.splice(recipe.run.len() - 2.., [SOURCE.to_owned()]);
    }
    start_with(recipe, ["-m".to_owned(), module]);
    recipe.module_path = vec![PathBuf::new(), package.clone()];
    let renamed = std::collections::HashMap::<_, _>::from_iter(std::mem::take(&mut recipe.renamed));
    let moved = |name: &PathBuf| (name.clone(), package.join(renamed.get(name).unwrap_or(name)));
    recipe.renamed = given.iter().map(moved).collect();
    let mended = recipe.mended.iter_mut().map(|(name, _)| name);
    mended.chain(&mut recipe.main).for_each(|name| *name = package.join(&name));
}

/// The main file, if Python itself is started on it by a command that nobody wrote for this entry.
fn main_file<'a>(recipe: &Recipe, files: &'a [File]) -> Option<&'a File> {
    let is_python = ["python", "pypy"].contains(&family(recipe.run.first()?));
    let is_usual = is_python && !recipe.has_written_commands() && recipe.build.is_none();
    let is_main = |file: &&File| recipe.main.as_ref() == Some(&file.name);
    files
        .iter()
        .find(is_main)
        .filter(|main| is_usual && main.name.extension().is_some_and(|end| end == "py"))
}

/// Puts these words in place of the script, if that ends the command.
fn start_with(recipe: &mut Recipe, words: [String; 2]) {
    if recipe.run.pop_if(|last| last == SOURCE).is_some() {
        recipe.run.extend(words);
    }
}

/// The most dots in a file's relative imports. An indented import may be one that is only tried.
fn relative_levels(file: &File) -> usize {
    static RELATIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^from\s*(\.+)[\w. ]*\bimport\b").expect("the pattern is valid")
    });
    RELATIVE.captures_iter(&file.text()).map(|found| found[1].len()).max().unwrap_or(0)
}
