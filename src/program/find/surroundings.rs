//! What lies in a solver's folder because its author works there, and is no part of the solver.

use std::path::{Path, PathBuf};

use crate::program::{files, is_run_folder};

const TOOLS: &str = "tools";
/// The programs by which a folder is known as the tools of an optimisation contest, such as AtCoder's.
const TOOL_PROGRAMS: [&str; 3] = ["gen", "vis", "tester"];
/// What those tools, and the runners that go with them, read and write.
const OUTPUTS: [&str; 6] = ["in", "out", "err", "out.txt", "vis.html", "pahcer"];
/// Reading TOML takes about a hundred times its size in memory.
const LARGEST_MANIFEST: u64 = 256 << 10;

/// The paths in a folder that belong to the contest's tools, to their outputs or to earlier runs.
pub(super) fn of(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut runs = folder.join("runs").read_dir().into_iter().flatten().flatten().take(100);
    found.extend(runs.any(|run| is_run_folder(&run.path())).then(|| "runs".into()));
    let tools = folder.join(TOOLS);
    let has_program = |name: &&str| tools.join(format!("src/bin/{name}.rs")).is_file();
    if tools.join("Cargo.toml").is_file() && TOOL_PROGRAMS.iter().any(has_program) {
        found.extend(OUTPUTS.map(PathBuf::from));
        let of_tools = OUTPUTS.iter().chain(&["target"]).map(|name| Path::new(TOOLS).join(name));
        found.extend(of_tools.chain((!is_built_with_tools(folder)).then(|| TOOLS.into())));
    }
    found
}

/// Whether the solver's `Cargo.toml` has the tools as a dependency or as a member of its workspace.
fn is_built_with_tools(folder: &Path) -> bool {
    let text = files::own_text(&folder.join("Cargo.toml"), LARGEST_MANIFEST).unwrap_or_default();
    let mut due =
        Vec::from_iter(text.parse::<toml::Table>().map(|all| (false, toml::Value::Table(all))));
    while let Some((is_path, value)) = due.pop() {
        match value {
            toml::Value::String(path)
                if is_path && Path::new(path.trim_start_matches("./")).starts_with(TOOLS) =>
            {
                return true;
            }
            toml::Value::Array(items) => due.extend(items.into_iter().map(|item| (is_path, item))),
            toml::Value::Table(table) => due.extend(
                table.into_iter().map(|(key, value)| (key == "path" || key == "members", value)),
            ),
            _ => {}
        }
    }
    false
}
