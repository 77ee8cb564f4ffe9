//! A Jupyter notebook, whose code cells are run as one script.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::mend::LARGEST_MENDED;
use crate::program::files;
use crate::text::{as_saved, quote};

/// The magics that only time or watch the Python which follows them.
const WATCHING: [&str; 3] = ["time", "capture", "prun"];

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    kernelspec: Option<Kernel>,
}

#[derive(Deserialize)]
struct Kernel {
    language: Option<String>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Lines,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a text, or a list of its lines")]
enum Lines {
    Joined(String),
    Apart(Vec<String>),
}

pub(super) fn is_notebook(name: &Path) -> bool {
    name.extension().is_some_and(|end| end.eq_ignore_ascii_case("ipynb"))
}

/// Says why a file cannot be run as a notebook, if it cannot.
pub(super) fn check(path: &Path) -> Result<(), String> {
    read(path).map(drop)
}

/// The code of the notebook at a path.
pub(super) fn read(path: &Path) -> Result<String, String> {
    let bytes = files::read_at_most(path, LARGEST_MENDED);
    code(
        &bytes
            .map_err(|error| format!("the notebook cannot be read: {error}; clear its outputs"))?,
    )
}

/// The code cells in order, without the lines that only Jupyter understands.
pub(super) fn code(bytes: &[u8]) -> Result<String, String> {
    let notebook: Notebook = serde_json::from_str(&as_saved(bytes))
        .map_err(|error| format!("it is no notebook of Jupyter's format 4: {error}"))?;
    let language = notebook.metadata.kernelspec.and_then(|kernel| kernel.language);
    if let Some(other) = language.filter(|name| !name.to_lowercase().starts_with("python")) {
        return Err(format!("it is a notebook in {}, and only those in Python run", quote(other)));
    }
    let cells = notebook.cells.into_iter().filter(|cell| cell.cell_type == "code");
    let sources = cells.map(|cell| match cell.source {
        Lines::Joined(text) => text,
        Lines::Apart(lines) => lines.concat(),
    });
    Ok(sources.filter_map(|source| python_of(&source)).map(|code| code + "\n\n").collect())
}

/// A cell's Python, unless a magic such as `%%bash` hands the cell to another program.
fn python_of(mut cell: &str) -> Option<String> {
    // A line that continues an expression, such as `% 5` or `!= x`, has no letter after its sign.
    static MAGIC: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^([ \t]*)(?:%time +(.*)|%[a-z][a-z_]+(?: .*)?|! ?[A-Za-z./].*)\r?$")
            .expect("the pattern is valid")
    });
    if let Some(magic) = cell.trim_start().strip_prefix("%%") {
        let (line, rest) = magic.split_once('\n')?;
        cell = WATCHING.contains(&line.split_whitespace().next()?).then_some(rest)?;
    }
    let plain = |found: &regex::Captures<'_>| {
        format!("{}{}", &found[1], found.get(2).map_or("pass", |timed| timed.as_str()))
    };
    Some(MAGIC.replace_all(cell, plain).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn magics_go_and_what_only_looks_like_one_stays() {
        let cell = "%matplotlib inline\nif a:\n  !pip install b\n%time c = (d\n  % 5\n  != 1)";
        assert_eq!(python_of(cell).unwrap(), "pass\nif a:\n  pass\nc = (d\n  % 5\n  != 1)");
        assert_eq!(python_of("%%time\na = 1").unwrap(), "a = 1");
        assert_eq!(python_of("%%bash\nls"), None);
    }
}
