//! A solver for an AtCoder heuristic contest, with the contest's `tools/` and ac-library if they are there.

use std::path::{Path, PathBuf};

use super::{Template, names_in, quoted};
use crate::program::Languages;

const TOOLS: &str = "tools";
const STARTER: &str = "\
#include <iostream>

int main() {
    // Read the case from std::cin, and write the answer to std::cout.
}
";

pub(super) fn of(folder: &Path) -> Template {
    let mut template = Template::default();
    let tools = Tools::in_folder(folder);
    template.notices.extend(tools.lack());
    template.notices.push(
        r#"in referee.toml, set the problem's time, and objective = "min" if lower is better"#
            .to_owned(),
    );
    let solver = solver_in(folder).unwrap_or_else(|| {
        template.add("solver.cpp", STARTER);
        "solver.cpp".to_owned()
    });
    let judge = match tools.is_interactive() {
        true => format!("judge = {}\ninteractive = true", quoted(&tools.program("tester"))),
        false => format!("judge = {}", quoted(&tools.program("vis"))),
    };
    let cases = match tools.has("gen") || !tools.folder.join("in").is_dir() {
        true => format!(
            "generator = {}\nseeds = \"0-99\"",
            quoted(&format!("{} {{seeds-file}}", tools.program("gen")))
        ),
        false => format!("case-files = [\"{TOOLS}/in\"]"),
    };
    let library = ac_library(folder).map(|library| {
        let library = quoted(&library.to_string_lossy());
        format!("\n[language.cpp]  # ac-library\nallow-read = [{library}]\nenv = {{ CPLUS_INCLUDE_PATH = {library} }}\n")
    });
    template.contest = format!(
        r#"# `referee bench` plays the solver, and says what your last edit did.

[[task]]
name = "atcoder"
game = "external"
convention = "score"
{judge}
{cases}
objective = "max"  # or "min", if a lower score is better
time = "2s"
memory = "1GiB"

[task.entry.solver]
program = {solver}
{library}"#,
        solver = quoted(&solver),
        library = library.unwrap_or_default(),
    );
    template
}

/// The contest's local tools, as sources for Cargo or as programs that are built already.
struct Tools {
    folder: PathBuf,
}

impl Tools {
    fn in_folder(project: &Path) -> Self {
        Self { folder: project.join(TOOLS) }
    }

    /// Where a program is or will be, from the project's folder.
    fn program(&self, name: &str) -> String {
        match self.folder.join(name).is_file() {
            true => format!("{TOOLS}/{name}"),
            false => format!("{TOOLS}/target/release/{name}"),
        }
    }

    fn is_built(&self, name: &str) -> bool {
        self.folder.with_file_name(self.program(name)).is_file()
    }

    fn has(&self, name: &str) -> bool {
        self.is_built(name) || self.folder.join(format!("src/bin/{name}.rs")).is_file()
    }

    /// People add a `tester` of their own to the tools of other problems, but the README does not name it.
    fn is_interactive(&self) -> bool {
        let readme = std::fs::read(self.folder.join("README.md")).ok();
        self.has("tester")
            && readme.is_none_or(|text| memchr::memmem::find(&text, b"tester").is_some())
    }

    /// What is left to do before they run.
    fn lack(&self) -> Option<String> {
        let build = format!("cargo build --release --manifest-path {TOOLS}/Cargo.toml");
        match self.folder.is_dir() {
            _ if self.is_built(if self.is_interactive() { "tester" } else { "vis" }) => None,
            true => Some(format!("build the contest's tools first: {build}")),
            false => Some(format!(
                "add the contest's local tools as {TOOLS}/, remove referee.toml, and run this again"
            )),
        }
    }
}

/// A Cargo project is the folder itself. Among sources, one with a usual name comes first.
fn solver_in(folder: &Path) -> Option<String> {
    if folder.join("Cargo.toml").is_file() && folder.join("src").is_dir() {
        return Some(".".to_owned());
    }
    let languages = Languages::default();
    let sources = names_in(folder, |path| {
        languages
            .of_file(path)
            .is_some_and(|language| !["shell", "bash"].contains(&&*language.name))
    });
    let is_usual = |name: &&String| {
        ["main.", "sol", "a."].iter().any(|start| name.to_lowercase().starts_with(start))
    };
    sources.iter().find(is_usual).or(sources.first()).cloned()
}

/// The canonical folder from which `#include <atcoder/all>` is found.
fn ac_library(project: &Path) -> Option<PathBuf> {
    let around = [Some(project.to_owned()), Some(project.join("..")), std::env::home_dir()];
    let mut places = around.into_iter().flatten().map(|folder| folder.join("ac-library"));
    places.find(|place| place.join("atcoder").is_dir())?.canonicalize().ok()
}
