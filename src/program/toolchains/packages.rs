//! Notices a change to the packages that are installed for an interpreter.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::installation::{base_python, family, prefix};

/// Where each family of interpreters keeps packages: under its prefix, and for the system's own
/// also elsewhere.
const FOLDERS: [(&str, &[&str], &[&str]); 7] = [
    ("python", &["lib*/py*/*-packages"], &["/usr/local/lib*/python*/*-packages"]),
    (
        "pypy",
        &["lib/pypy*/*-packages", "site-packages"],
        &["/usr/lib/python3/dist-packages", "/usr/local/lib/pypy*/*-packages"],
    ),
    ("node", &["lib/node", "lib/node_modules"], &["/usr/share/nodejs", "/usr/local/lib/node*"]),
    (
        "ruby",
        &["lib*/ruby/gems/*/gems", "lib*/ruby/*_ruby"],
        &["/var/lib/gems/*/gems", "/usr/share/rubygems-*/*/gems", "/usr/local/lib/site_ruby"],
    ),
    (
        "perl",
        &["lib*/perl5", "lib/site_perl", "share/perl5"],
        &["/usr/lib/*-linux-*/perl5", "/usr/local/lib/*-linux-*/perl", "/usr/local/share/perl*"],
    ),
    ("php", &["lib/php", "share/php"], &["/etc/php"]),
    ("lua", &["lib/lua", "share/lua"], &["/usr/lib/*-linux-*/lua", "/usr/local/*/lua"]),
];

/// The variables that point an interpreter at more packages, each with where they are under it.
const VARIABLES: [(&str, &str); 8] = [
    ("PYTHONPATH", ""),
    ("PYTHONUSERBASE", "lib/python*/site-packages"),
    ("NODE_PATH", ""),
    ("GEM_HOME", "gems"),
    ("GEM_PATH", "gems"),
    ("RUBYLIB", ""),
    ("PERL5LIB", ""),
    ("CLASSPATH", ""),
];

/// The folders of packages that an interpreter finds by itself.
pub(crate) fn folders_of(executable: &Path) -> Vec<PathBuf> {
    let name = executable.to_string_lossy();
    let name = if family(&name) == "nodejs" { "node" } else { family(&name) };
    let Some(&(_, own, system)) = FOLDERS.iter().find(|row| row.0 == name) else {
        return Vec::new();
    };
    let files =
        [Some(executable.to_owned()), executable.canonicalize().ok(), base_python(executable)];
    let mut prefixes: Vec<PathBuf> =
        files.iter().flatten().filter_map(|file| prefix(file)).collect();
    prefixes.dedup();
    let mut folders = Vec::new();
    for prefix in prefixes {
        let patterns = own.iter().chain(system.iter().filter(|_| prefix == Path::new("/usr")));
        // A link in an entrant's `.venv` must not send the referee through other folders.
        let is_inside = |folder: &PathBuf| {
            !folder.starts_with(&prefix)
                || folder.canonicalize().is_ok_and(|real| real.starts_with(&prefix))
        };
        let found = patterns.flat_map(|pattern| found_under(&prefix, pattern));
        folders.extend(found.filter(is_inside));
    }
    folders
}

/// The folders of packages that a variable adds.
pub(crate) fn folders_named_by(name: &str, value: &str) -> Vec<PathBuf> {
    let inside = VARIABLES.iter().filter(|row| row.0 == name).map(|row| row.1);
    let folders = || value.split(':').map(Path::new).filter(|folder| folder.is_absolute());
    inside.flat_map(|inside| folders().flat_map(|folder| found_under(folder, inside))).collect()
}

fn found_under(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    // An entrant's `.venv` may hold any number of folders that fit.
    const MOST: usize = 16;
    let mut whole = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
    whole.extend(Some(pattern).filter(|pattern| !pattern.is_empty()));
    glob::glob(&whole.to_string_lossy()).into_iter().flatten().flatten().take(MOST).collect()
}

/// What lies under a path, level by level.
///
/// In a large installation it stops after the second level, where each package has its record.
pub(crate) fn listing(path: &Path) -> Vec<(PathBuf, Metadata)> {
    const ENOUGH: usize = 3000;
    const MOST_IN_LEVEL: usize = 200_000;
    let (mut items, mut level) = (Vec::new(), vec![path.to_owned()]);
    for depth in 0.. {
        level.sort();
        let described = |item: PathBuf| Some((item.symlink_metadata().ok()?, item));
        let start = items.len();
        items.extend(level.drain(..).filter_map(described).map(|(found, item)| (item, found)));
        if items.len() == start || depth >= 2 && items.len() >= ENOUGH {
            break;
        }
        for (folder, _) in items[start..].iter().filter(|(_, found)| found.is_dir()) {
            let inside = folder.read_dir().into_iter().flatten().flatten().map(|item| item.path());
            let room = MOST_IN_LEVEL - level.len();
            level.extend(inside.filter(|item| !item.ends_with("__pycache__")).take(room));
        }
    }
    items
}
