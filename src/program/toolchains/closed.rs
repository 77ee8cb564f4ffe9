//! The programs that an entry may neither start nor read, though they lie beside its tools.
//!
//! They are referee itself, which holds a solver for each game, and whatever in a private folder of
//! the organiser's `PATH` is no language's tool.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::installation::{family, in_system, on_path, path_folders};
use super::tools::{INDIRECT_TOOLS, Tools};
use crate::process::{Access, is_executable};
use crate::program::{Builder, Entry, Languages};

const OWN_NAME: &str = env!("CARGO_PKG_NAME");

/// What compilers start, and the tools of languages that an entry's own commands can bring in.
const OTHER_TOOLS: &str = "
    gcc g++ cpp clang clang++ gfortran gdc gnatmake tcc nasm yasm as ld lld mold ar ranlib nm strip
    objcopy llvm opt llc ccache pkg make gmake cmake ninja meson m4 flex bison
    rustdoc gofmt jar kotlin scala scalac groovy clojure mvn gradle dotnet csc fsharpc
    runghc runhaskell cabal stack ocaml ocamlc ocamlfind ocamlrun ocamllex ocamlyacc dune ppcx ppca
    npm npx tsc tsx deno bun cython luac bundle raku tclsh R Rscript julia octave
    swift swiftc zig nim dmd ldc crystal dart erl erlc escript elixir racket guile sbcl swipl";

impl Languages {
    /// Whether a command is a compiler, an interpreter or a build tool, as far as its name shows.
    /// A version or a target may be part of the name, as in `x86_64-linux-gnu-gcc-13`.
    pub(in crate::program) fn is_tool(&self, command: &str) -> bool {
        let is_known = |name: &str| {
            let is_ours = |line: &String| {
                let first = line.split_whitespace().next().unwrap_or_default();
                family(first) == name
            };
            let is_of_language = self.iter().any(|language| {
                language.interpreters.iter().any(|known| known == name)
                    || [&language.build, &language.run].into_iter().flatten().any(is_ours)
            });
            is_of_language
                || OTHER_TOOLS.split_whitespace().chain(INDIRECT_TOOLS).any(|known| known == name)
        };
        let name = family(command).trim_end_matches('-');
        let after_target = name.rsplit_once('-').filter(|(target, _)| target.contains("-linux"));
        let name = after_target.map_or(name, |(_, tool)| tool);
        // These are the endings of a tool's own variants and helpers, as in `ld.gold` and `ghc-pkg`.
        let stem = name.rsplit_once(['.', '-']).filter(|(_, ending)| {
            ["opt", "byte", "bfd", "gold", "lld", "jvm", "pkg", "config", "ar", "sgen"]
                .contains(ending)
        });
        is_known(name) || stem.is_some_and(|(stem, _)| is_known(family(stem)))
    }
}

impl Builder {
    /// The canonical paths of the programs that stay closed to an entry with these tools. `opened`
    /// is the entry's own files and what the organiser has opened.
    pub(in crate::program) fn closed_programs(
        &self,
        entry: &Entry,
        tools: &Tools,
        opened: &[PathBuf],
    ) -> BTreeSet<PathBuf> {
        if entry.is_trusted || entry.is_builtin() {
            return BTreeSet::new();
        }
        let real = |path: &Path| path.canonicalize().ok();
        let of_tools = Vec::from_iter(tools.iter().flat_map(|tool| &tool.readable));
        let mut folders = BTreeSet::from_iter(path_folders().iter().filter_map(|path| real(path)));
        folders.extend(Access::system().iter().filter(|path| path.ends_with("bin")).cloned());
        // A shim on the `PATH` stands for a program of its name in an installation's own folder.
        folders.extend(
            of_tools
                .iter()
                .flat_map(|path| [path.join("bin"), path.to_path_buf()])
                .filter(|path| path.ends_with("bin")),
        );

        let mut closed = BTreeSet::from([self.helper.path().to_owned()]);
        let names = [Some(OsStr::new(OWN_NAME)), self.helper.path().file_name()];
        for folder in folders {
            let copies = names.iter().flatten().filter_map(|name| real(&folder.join(name)));
            closed.extend(copies.filter(|copy| copy.is_file()));
            if is_private(&folder) && of_tools.iter().any(|open| folder.starts_with(open)) {
                let list = || private_programs(&folder, &self.languages);
                closed.extend(self.toolchains.closed.get(folder.clone(), list));
            }
        }
        if let Some(first) = tools.first_file.as_ref().filter(|_| tools.is_first_opened) {
            closed.remove(first);
        }
        closed.retain(|program| !opened.iter().any(|open| program.starts_with(open)));
        closed
    }
}

/// Whether a folder is outside those that every program may read.
pub(crate) fn is_private(folder: &Path) -> bool {
    let real = folder.canonicalize().unwrap_or_default();
    !Access::system().iter().any(|open| real.starts_with(open))
}

/// Where the commands in a folder lead that the `PATH` offers and that are no language's tools.
fn private_programs(folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let on_path = Vec::from_iter(path_folders().into_iter().filter(|folder| is_private(folder)));
    let (mut tools, mut others) = (BTreeSet::new(), Vec::new());
    for item in folder.read_dir().into_iter().flatten().flatten() {
        let Ok(real) = item.path().canonicalize() else { continue };
        let name = item.file_name();
        // An installation's own `sed` comes first on a program's `PATH`, and has to work.
        if languages.is_tool(&name.to_string_lossy()) || in_system(&name).is_some() {
            tools.insert(real);
        } else if on_path.iter().any(|folder| is_executable(&folder.join(&name))) {
            others.push(real);
        }
    }
    // A tool can have a second name, and so can one of the system's programs.
    others.retain(|real| !tools.contains(real) && is_private(real));
    others
}

/// The private folders of the `PATH` in which the organiser has opened a command, so that a script
/// finds that command by its name.
pub(crate) fn folders_of_opened_commands(opened: &[PathBuf]) -> Vec<PathBuf> {
    let holds = |folder: &Path, open: &Path| {
        let command = open.file_name().map(|name| folder.join(name));
        let is_inside = |path: &Path| path.canonicalize().is_ok_and(|real| real.starts_with(open));
        is_inside(folder) || command.is_some_and(|command| is_inside(&command))
    };
    let mut folders = path_folders();
    folders.retain(|folder| opened.iter().any(|open| holds(folder, open)) && is_private(folder));
    folders
}

/// The closed program that a shell or a runtime could not find or start, going by its complaint.
pub(crate) fn named_in(complaint: &str) -> Option<PathBuf> {
    const MOST_WORDS: usize = 200;
    let own = env::current_exe().ok();
    let is_closed = |real: &PathBuf| {
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        own.as_ref() == Some(real)
            || name == OWN_NAME
            || is_private(real) && !Languages::default().is_tool(&name)
    };
    // A command ends its line, or stands before a colon or a quote.
    let parts = complaint.split(|c: char| "\n:'\"`‘’".contains(c));
    let words = parts.filter_map(|part| part.split_whitespace().last()).take(MOST_WORDS);
    let command = |word: &str| {
        let found = on_path(word.rsplit('/').next()?).and_then(|path| path.canonicalize().ok());
        if !word.contains('/') {
            return found;
        }
        let real = Path::new(word).canonicalize().ok().filter(|_| word.starts_with('/'));
        real.filter(|real| [&found, &own].iter().any(|known| known.as_ref() == Some(real)))
    };
    words.filter_map(command).find(is_closed)
}

pub(crate) fn flag_that_opens(path: &Path) -> String {
    format!("--allow-read {}", shell_words::quote(&path.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_known_under_its_versions_and_targets_and_a_look_alike_is_not() {
        let tools = "python3.13 /opt/bin/pypy3 gcc-13 x86_64-conda-linux-gnu-ld.gold ghc-pkg-9.4.7 \
                     ocamlopt.opt kotlinc-jvm c++ luajit-2.1 python3-config";
        let others = "referee solver python-solver solve-go go.sh stockfish 7 cargo-solve";
        let languages = Languages::default();
        for (names, are_tools) in [(tools, true), (others, false)] {
            for name in names.split_whitespace() {
                assert_eq!(languages.is_tool(name), are_tools, "{name}");
            }
        }
    }
}
