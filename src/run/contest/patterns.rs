//! Paths and globs in a contest file.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::process::is_executable;
use crate::text::{InputError, quote};

const CAPTURE: &str = "{entry}";
const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// A path that a pattern found.
pub(super) struct Found {
    /// As the pattern spells it.
    pub name: String,
    pub path: PathBuf,
    /// What `{entry}` stood for.
    pub captured: Option<String>,
}

/// Whether the text can only be meant as a path or a glob, not as a command line.
pub(super) fn is_pattern(text: &str, base: &Path) -> bool {
    let has_wildcard = text.contains(['*', '?', '[']);
    text.contains(CAPTURE)
        || match text.split_once(' ') {
            None => has_wildcard,
            // Such as `spring entries/*`, where the space is part of a name.
            Some((first, _)) => has_wildcard && !base.join(first).is_file() && !is_installed(first),
        }
}

/// Whether a command is on the `PATH`.
pub(crate) fn is_installed(command: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| is_executable(&folder.join(command)))
}

/// What a path or a glob finds under `base`, in order.
pub(super) fn expand(pattern: &str, base: &Path) -> Result<Vec<Found>, InputError> {
    if !pattern.is_empty() && base.join(pattern).exists() {
        return Ok(vec![Found {
            name: pattern.to_owned(),
            path: base.join(pattern),
            captured: None,
        }]);
    }
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let root = if pattern.starts_with('/') {
        PathBuf::new()
    } else {
        base.join(".").canonicalize().unwrap_or_default()
    };
    let whole =
        Path::new(&Pattern::escape(&root.to_string_lossy())).join(pattern.replace(CAPTURE, "*"));
    let paths = glob::glob_with(&whole.to_string_lossy(), OPTIONS).map_err(|error| {
        InputError::new(format!("{} is not a valid glob: {}", quote(pattern), error.msg))
    })?;
    let mut found = Vec::new();
    for path in paths {
        let path = path.map_err(|error| InputError::new(error.to_string()))?;
        let relative = path.strip_prefix(&root).unwrap_or(&path);
        let name = relative.to_string_lossy().into_owned();
        if !name
            .split('/')
            .any(|part| is_clutter(part) && !pattern.split('/').any(|named| named == part))
        {
            found.push(Found {
                captured: capture(pattern, &name),
                path: base.join(relative),
                name,
            });
        }
    }
    Ok(found)
}

/// What editors, archivers and interpreters leave beside people's files.
fn is_clutter(name: &str) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || matches!(name, "__pycache__" | "__MACOSX" | "Thumbs.db")
}

/// The longest part of one name in `path` that `{entry}` can stand for.
fn capture(pattern: &str, path: &str) -> Option<String> {
    let (before, after) = pattern.split_once(CAPTURE)?;
    let (before, after) =
        (Pattern::new(before).ok()?, Pattern::new(&after.replace(CAPTURE, "*")).ok()?);
    let cuts = || (0..=path.len()).filter(|&cut| path.is_char_boundary(cut));
    cuts().filter(|&start| before.matches_with(&path[..start], OPTIONS)).find_map(|start| {
        let mut ends = cuts().filter(|&end| end > start && !path[start..end].contains('/'));
        ends.rfind(|&end| after.matches_with(&path[end..], OPTIONS))
            .map(|end| path[start..end].to_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_is_the_captured_part() {
        assert_eq!(capture("class/{entry}/takuzu.*", "class/zoë/takuzu.py").unwrap(), "zoë");
        assert_eq!(capture("in/maze-{entry}.*", "in/maze-a.b.py").unwrap(), "a.b");
        assert_eq!(capture("*/{entry}", "week1/bo").unwrap(), "bo");
        assert_eq!(capture("bots/*", "bots/x"), None);
    }
}
