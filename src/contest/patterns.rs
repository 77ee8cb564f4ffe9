//! Paths and globs in a contest file.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs::{DirEntry, FileType};
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::program::is_leftover;
use crate::text::{InputError, quote};

const CAPTURE: &str = "{entry}";
/// How many names a glob of entries looks at in one entrant's folder, and how many it may match.
const MOST_NAMES: usize = 50_000;
const MOST_MATCHES: usize = 1000;
/// How far `**` goes down in one entrant's folder.
const DEEPEST: usize = 32;
const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// A path that a pattern found.
#[derive(Clone)]
pub(crate) struct Found {
    /// As the pattern spells it.
    pub name: String,
    pub path: PathBuf,
    /// What `{entry}` stood for.
    pub captured: Option<String>,
    /// The start of `path` that is one entrant's own: up to `{entry}`, or else the first wildcard.
    own: Option<PathBuf>,
    /// Why an entrant's folder could not be searched. `path` is then that folder.
    pub fault: Option<String>,
}

impl Found {
    /// The entrant's own folder, or the shared one that the entrant's file lies in. `None` for a
    /// path that was named in full.
    pub(super) fn home(&self) -> Option<&Path> {
        self.own.as_deref().and_then(|own| if own == self.path { own.parent() } else { Some(own) })
    }

    /// Its path, resolved only as far as the organiser made it. An entrant's link may lead anywhere.
    pub(super) fn place(&self) -> PathBuf {
        let resolve = |home: &Path| {
            let real = Path::new(".").join(home).canonicalize().ok()?;
            Some(real.join(self.path.strip_prefix(home).ok()?))
        };
        let place = self.home().map_or_else(|| self.path.canonicalize().ok(), resolve);
        place.unwrap_or_else(|| self.path.clone())
    }

    /// Whether it lies in a folder that is its entrant's alone.
    pub(super) fn is_in_own_folder(&self) -> bool {
        self.own.as_ref().is_some_and(|own| *own != self.path)
    }

    /// Where it leads, if an entrant can have made it a link to something that is not theirs.
    ///
    /// A folder on the way that is itself a link is the organiser's, who made the folders.
    pub(super) fn escape(&self) -> Option<PathBuf> {
        let own = self.own.as_ref()?;
        let real = self.path.canonicalize().ok()?;
        let is_inside = match *own == self.path {
            true => !own.is_symlink(),
            false => own.canonicalize().is_ok_and(|own| real.starts_with(own)),
        };
        (!is_inside).then_some(real)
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

/// Whether it is no mistake that a glob of entries finds nothing: nobody has handed anything in yet.
pub(super) fn awaits_entries(pattern: &str, base: &Path) -> bool {
    let parts = Path::new(pattern).iter();
    let folder = parts.take_while(|part| !has_wildcard(&part.to_string_lossy()));
    let is_empty =
        |mut list: std::fs::ReadDir| list.all(|item| item.is_ok_and(|item| is_clutter(&item)));
    names_entrants(pattern) || base.join(PathBuf::from_iter(folder)).read_dir().is_ok_and(is_empty)
}

pub(super) fn names_entrants(pattern: &str) -> bool {
    pattern.contains(CAPTURE)
}

fn has_wildcard(part: &str) -> bool {
    part.contains(['*', '?', '[']) || part.contains(CAPTURE)
}

/// What a path or a glob finds among the organiser's own files under `base`, in order.
pub(super) fn expand(pattern: &str, base: &Path) -> Result<Vec<Found>, InputError> {
    find(pattern, base, false)
}

/// Like [`expand`], among files that entrants made. The search of each entrant's folder is bounded,
/// and one that fails is found with its [`fault`](Found::fault).
pub(super) fn expand_entries(pattern: &str, base: &Path) -> Result<Vec<Found>, InputError> {
    find(pattern, base, true)
}

fn find(pattern: &str, base: &Path, has_entrants: bool) -> Result<Vec<Found>, InputError> {
    if !pattern.is_empty() && base.join(pattern).exists() {
        let (name, path) = (pattern.to_owned(), base.join(pattern));
        return Ok(vec![Found { name, path, captured: None, own: None, fault: None }]);
    }
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let mut parts: Vec<&str> = pattern.split('/').filter(|part| !part.is_empty()).collect();
    parts.dedup_by(|part, before| [*part, *before] == ["**"; 2]);
    let own_part = parts.iter().position(|part| part.contains(CAPTURE));
    let own_part = own_part.or_else(|| parts.iter().position(|part| has_wildcard(part)));
    let length_with = |index: usize| index + 1 + usize::from(pattern.starts_with('/'));
    let own_length = own_part.map(length_with);
    // Under an earlier `**`, any folder may be an entrant's.
    let first_own = parts.iter().position(|part| *part == "**").into_iter().chain(own_part).min();
    let mut search = Search {
        base,
        own_length: first_own.filter(|_| has_entrants).map(length_with),
        names_seen: HashMap::new(),
        faults: BTreeMap::new(),
    };
    let last = parts.len().saturating_sub(1);
    let mut paths = vec![PathBuf::from(if pattern.starts_with('/') { "/" } else { "" })];
    for (index, part) in parts.iter().enumerate() {
        let glob = Pattern::new(&part.replace(CAPTURE, "*")).map_err(|error| {
            InputError::new(format!("{} is not a valid glob: {}", quote(pattern), error.msg))
        })?;
        let mut next = Vec::new();
        for folder in paths.iter().filter(|path| base.join(".").join(path).is_dir()) {
            search.descend(folder, &glob, &mut next)?;
        }
        // At the end, `**` is the folders inside, and not the one that it starts from.
        next.retain(|path| index < last || *part != "**" || !paths.contains(path));
        paths = next;
    }
    search.drop_faulty(&mut paths);
    let own_name = |path: &Path| {
        let part = path.iter().nth(own_length? - 1).filter(|_| first_own == own_part)?;
        capture(parts[own_part?], &part.to_string_lossy())
    };
    let found = paths.into_iter().filter(|path| !path.as_os_str().is_empty()).map(|relative| {
        let name = relative.to_string_lossy().into_owned();
        let captured = own_name(&relative).or_else(|| capture(pattern, &name));
        // After `**`, the entrant's folder can be at any depth.
        let is_own = |part: &OsStr| {
            captured.as_ref().is_some_and(|own| part.to_string_lossy().contains(own))
        };
        let own = own_length.map(|length| {
            let skipped = relative.iter().skip(length - 1).position(is_own).unwrap_or(0);
            base.join(relative.iter().take(length + skipped).collect::<PathBuf>())
        });
        Found { captured, own, path: base.join(relative), name, fault: None }
    });
    let failed = search.faults.into_iter().map(|(folder, fault)| Found {
        name: folder.to_string_lossy().into_owned(),
        captured: own_name(&folder),
        own: Some(base.join(&folder)),
        path: base.join(folder),
        fault: Some(fault),
    });
    Ok(found.chain(failed).collect())
}

/// The paths that a path or a glob finds under `base`. One that is not valid finds none.
pub(crate) fn matching_paths(pattern: &str, base: &Path) -> Vec<PathBuf> {
    let found = expand(&pattern.replace(CAPTURE, "*"), base).unwrap_or_default();
    Vec::from_iter(found.into_iter().map(|found| found.path))
}

/// The walk of one glob. The `glob` crate's own would silently drop a name that is not UTF-8, as one
/// from a Windows archive can be.
struct Search<'a> {
    base: &'a Path,
    /// How many parts of a path name an entrant's folder, if entrants made the files.
    own_length: Option<usize>,
    /// By entrant's folder.
    names_seen: HashMap<PathBuf, usize>,
    faults: BTreeMap<PathBuf, String>,
}

impl Search<'_> {
    /// The entrant's folder that a path is or lies in.
    fn owner(&self, path: &Path) -> Option<PathBuf> {
        let length = self.own_length.filter(|length| path.iter().count() >= *length)?;
        Some(path.iter().take(length).collect())
    }

    /// A fault in an entrant's folder is that entrant's. Any other ends the search.
    fn fail(&mut self, folder: &Path, cause: String) -> Result<(), InputError> {
        let shown = self.base.join(folder);
        let owner = self.owner(folder);
        let owner = owner.ok_or_else(|| InputError::new(&cause).in_file(shown.display()))?;
        let name = quote(folder.as_os_str().as_encoded_bytes());
        self.faults.entry(owner).or_insert_with(|| format!("{name} {cause}"));
        Ok(())
    }

    /// Adds what one part of a glob finds in a folder.
    fn descend(
        &mut self,
        folder: &Path,
        glob: &Pattern,
        found: &mut Vec<PathBuf>,
    ) -> Result<(), InputError> {
        let (part, real) = (glob.as_str(), self.base.join(".").join(folder));
        if part == "**" {
            let itself = real.canonicalize().ok();
            let above = real.ancestors().filter_map(|path| path.canonicalize().ok());
            let above = above.filter(|path| Some(path) != itself.as_ref());
            return self.add_tree(folder, &mut above.collect(), found);
        } else if has_wildcard(part) {
            let names = self.list(folder, |_| true)?.into_iter();
            let matches = |path: &PathBuf| {
                glob.matches_with(&path.file_name().unwrap_or_default().to_string_lossy(), OPTIONS)
            };
            found.extend(names.filter(matches));
            return Ok(());
        }
        match real.join(part).symlink_metadata() {
            Ok(_) => found.push(folder.join(part)),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                self.fail(folder, format!("cannot be read: {error}"))?;
            }
            Err(_) => {}
        }
        Ok(())
    }

    /// Adds a folder and all folders in it. A link is followed unless it leads back to one `above`.
    fn add_tree(
        &mut self,
        folder: &Path,
        above: &mut Vec<PathBuf>,
        found: &mut Vec<PathBuf>,
    ) -> Result<(), InputError> {
        let path = self.base.join(".").join(folder);
        let real =
            Some(path).filter(|path| path.is_dir()).and_then(|path| path.canonicalize().ok());
        let Some(real) = real.filter(|real| !above.contains(real)) else { return Ok(()) };
        if self.own_length.is_some_and(|length| folder.iter().count() > length + DEEPEST) {
            return self.fail(folder, format!("lies over {DEEPEST} folders deep"));
        }
        found.push(folder.to_owned());
        above.push(real);
        for inner in self.list(folder, |kind| !kind.is_file())? {
            self.add_tree(&inner, above, found)?;
        }
        above.pop();
        Ok(())
    }

    /// The paths of the wanted kinds in a folder, in order and without clutter.
    fn list(
        &mut self,
        folder: &Path,
        is_wanted: fn(FileType) -> bool,
    ) -> Result<Vec<PathBuf>, InputError> {
        let owner = self.owner(folder);
        if owner.as_ref().is_some_and(|owner| self.faults.contains_key(owner)) {
            return Ok(Vec::new());
        }
        let seen = owner.map(|owner| self.names_seen.entry(owner).or_default());
        let room = seen.as_ref().map_or(usize::MAX - 1, |seen| MOST_NAMES - **seen);
        let list = self.base.join(".").join(folder).read_dir();
        let items: Result<Vec<_>, _> = list.and_then(|list| list.take(room + 1).collect());
        let cause = match items {
            Err(error) => format!("cannot be read: {error}"),
            Ok(items) if items.len() > room => {
                format!("takes the search past {MOST_NAMES} files and folders")
            }
            Ok(items) => {
                seen.into_iter().for_each(|seen| *seen += items.len());
                let items = items.iter().filter(|item| item.file_type().map_or(true, is_wanted));
                let items = items.filter(|item| !is_clutter(item));
                let mut names = Vec::from_iter(items.map(DirEntry::file_name));
                names.sort();
                return Ok(names.into_iter().map(|name| folder.join(name)).collect());
            }
        };
        self.fail(folder, cause).map(|()| Vec::new())
    }

    /// Drops what was found in the folders of entrants who have a fault, or too many matches.
    fn drop_faulty(&mut self, paths: &mut Vec<PathBuf>) {
        let mut counts: HashMap<PathBuf, usize> = HashMap::new();
        for owner in paths.iter().filter_map(|path| self.owner(path)) {
            *counts.entry(owner).or_default() += 1;
        }
        for (owner, _) in counts.into_iter().filter(|(_, count)| *count > MOST_MATCHES) {
            let cause = || format!("the glob matches over {MOST_MATCHES} of its files");
            self.faults.entry(owner).or_insert_with(cause);
        }
        paths.retain(|path| self.owner(path).is_none_or(|owner| !self.faults.contains_key(&owner)));
    }
}

/// The entrants' folders that a pattern such as `class/{entry}/maze.*` looks into.
pub(super) fn entrant_folders(pattern: &str, base: &Path) -> Vec<Found> {
    let end = pattern.find(CAPTURE).and_then(|at| Some(at + pattern[at..].find('/')?));
    let mut folders =
        end.and_then(|end| expand_entries(&pattern[..end], base).ok()).unwrap_or_default();
    folders.retain(|folder| folder.path.is_dir());
    folders
}

/// What editors, archivers and interpreters leave beside people's files.
fn is_clutter(item: &DirEntry) -> bool {
    item.file_name().as_encoded_bytes().starts_with(b".") || is_leftover(&item.path())
}

/// The longest part of one name in `path` that `{entry}` can stand for.
fn capture(pattern: &str, path: &str) -> Option<String> {
    let (before, after) = pattern.split_once(CAPTURE)?;
    let (before, after) =
        (Pattern::new(before).ok()?, Pattern::new(&after.replace(CAPTURE, "*")).ok()?);
    let is_cut = |cut: &usize| path.is_char_boundary(*cut);
    let starts = (0..=path.len()).filter(is_cut);
    starts.filter(|&start| before.matches_with(&path[..start], OPTIONS)).find_map(|start| {
        let last = path[start..].find('/').map_or(path.len(), |length| start + length);
        let mut ends = (start + 1..=last).filter(is_cut);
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
