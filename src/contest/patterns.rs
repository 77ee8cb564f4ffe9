//! Paths and globs in a contest file.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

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
    /// The start of `path` that is one entrant's own: up to `{entry}`, or else the first wildcard.
    own: Option<PathBuf>,
}

impl Found {
    /// Where it leads, if an entrant can have made it a link to something that is not theirs.
    ///
    /// A folder on the way that is itself a link is the organiser's, who made the folders.
    pub(super) fn escape(&self) -> Option<PathBuf> {
        let own = self.own.as_ref()?;
        let real = self.path.canonicalize();
        let is_inside = match *own == self.path {
            true => !own.is_symlink(),
            false => own
                .canonicalize()
                .is_ok_and(|own| real.as_ref().is_ok_and(|real| real.starts_with(own))),
        };
        (!is_inside).then(|| real.unwrap_or_default())
    }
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
    crate::program::on_path(command).is_some()
}

/// What a path or a glob finds under `base`, in order.
pub(super) fn expand(pattern: &str, base: &Path) -> Result<Vec<Found>, InputError> {
    if !pattern.is_empty() && base.join(pattern).exists() {
        return Ok(vec![Found {
            name: pattern.to_owned(),
            path: base.join(pattern),
            captured: None,
            own: None,
        }]);
    }
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let mut parts: Vec<&str> = pattern.split('/').filter(|part| !part.is_empty()).collect();
    parts.dedup_by(|part, before| [*part, *before] == ["**"; 2]);
    let own_part = parts.iter().position(|part| part.contains(CAPTURE));
    let own_part =
        own_part.or_else(|| parts.iter().position(|part| part.contains(['*', '?', '['])));
    let own_length = own_part.map(|index| index + 1 + usize::from(pattern.starts_with('/')));
    let last = parts.len().saturating_sub(1);
    let mut paths = vec![PathBuf::from(if pattern.starts_with('/') { "/" } else { "" })];
    for (index, part) in parts.into_iter().enumerate() {
        let glob = Pattern::new(&part.replace(CAPTURE, "*")).map_err(|error| {
            InputError::new(format!("{} is not a valid glob: {}", quote(pattern), error.msg))
        })?;
        let mut next = Vec::new();
        for folder in paths.iter().filter(|path| base.join(".").join(path).is_dir()) {
            descend(base, folder, &glob, &mut next)?;
        }
        // At the end, `**` is the folders inside, and not the one that it starts from.
        next.retain(|path| index < last || part != "**" || !paths.contains(path));
        paths = next;
    }
    let found = paths.into_iter().filter(|path| !path.as_os_str().is_empty()).map(|relative| {
        let name = relative.to_string_lossy().into_owned();
        let captured = capture(pattern, &name);
        // After `**`, the entrant's folder can be at any depth.
        let is_own = |part: &OsStr| {
            captured.as_ref().is_some_and(|own| part.to_string_lossy().contains(own))
        };
        let own = own_length.map(|length| {
            let skipped = relative.iter().skip(length - 1).position(is_own).unwrap_or(0);
            base.join(relative.iter().take(length + skipped).collect::<PathBuf>())
        });
        Found { captured, own, path: base.join(relative), name }
    });
    Ok(found.collect())
}

/// The paths that a path or a glob finds under `base`. One that is not valid finds none.
pub(crate) fn matching_paths(pattern: &str, base: &Path) -> Vec<PathBuf> {
    let found = expand(&pattern.replace(CAPTURE, "*"), base).unwrap_or_default();
    Vec::from_iter(found.into_iter().map(|found| found.path))
}

/// Adds what one part of a glob finds in a folder. The `glob` crate's own walk would silently drop
/// a name that is not UTF-8, as one from a Windows archive can be.
fn descend(
    base: &Path,
    folder: &Path,
    glob: &Pattern,
    found: &mut Vec<PathBuf>,
) -> Result<(), InputError> {
    let (part, real) = (glob.as_str(), base.join(".").join(folder));
    if !part.contains(['*', '?', '[']) {
        found.extend(real.join(part).symlink_metadata().is_ok().then(|| folder.join(part)));
        return Ok(());
    }
    let names = real.read_dir().and_then(|list| list.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> = names
        .map_err(|error| InputError::unreadable(error).in_file(base.join(folder).display()))?;
    names.retain(|name| !is_clutter(&name.to_string_lossy()));
    names.sort();
    if part != "**" {
        let matching =
            names.iter().filter(|name| glob.matches_with(&name.to_string_lossy(), OPTIONS));
        found.extend(matching.map(|name| folder.join(name)));
        return Ok(());
    }
    found.push(folder.to_owned());
    // A link is followed unless it leads back to a folder on the way to it.
    let above: Vec<PathBuf> =
        real.ancestors().filter_map(|path| path.canonicalize().ok()).collect();
    let is_folder = |name: &&OsString| {
        real.join(name).canonicalize().is_ok_and(|inner| inner.is_dir() && !above.contains(&inner))
    };
    names
        .iter()
        .filter(is_folder)
        .try_for_each(|name| descend(base, &folder.join(name), glob, found))
}

/// The entrants' folders that a pattern such as `class/{entry}/maze.*` looks into.
pub(super) fn entrant_folders(pattern: &str, base: &Path) -> Vec<Found> {
    let end = pattern.find(CAPTURE).and_then(|at| Some(at + pattern[at..].find('/')?));
    let mut folders = end.and_then(|end| expand(&pattern[..end], base).ok()).unwrap_or_default();
    folders.retain(|folder| folder.path.is_dir());
    folders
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
    fn two_stars_follow_links_once_and_leave_out_their_own_folder() {
        let base = tempfile::tempdir().unwrap();
        let at = |path| base.path().join(path);
        for folder in ["cases/a", "real"] {
            std::fs::create_dir_all(at(folder)).unwrap();
            std::fs::write(at(folder).join("1.txt"), "").unwrap();
        }
        crate::process::link(&at("real"), &at("cases/b")).unwrap();
        crate::process::link(&at("cases"), &at("real/back")).unwrap();
        let names = |pattern| {
            expand(pattern, base.path())
                .unwrap()
                .into_iter()
                .map(|found| found.name)
                .collect::<Vec<_>>()
        };
        assert_eq!(names("cases/**/**/*.txt"), ["cases/a/1.txt", "cases/b/1.txt"]);
        assert_eq!(names("cases/**"), ["cases/a", "cases/b"]);
    }

    #[test]
    fn the_entry_is_the_captured_part() {
        assert_eq!(capture("class/{entry}/takuzu.*", "class/zoë/takuzu.py").unwrap(), "zoë");
        assert_eq!(capture("in/maze-{entry}.*", "in/maze-a.b.py").unwrap(), "a.b");
        assert_eq!(capture("*/{entry}", "week1/bo").unwrap(), "bo");
        assert_eq!(capture("bots/*", "bots/x"), None);
    }
}
