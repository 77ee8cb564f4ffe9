//! Closes files and folders to every program of a contest.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::program::Builder;

/// Closes paths that are there already. Those that do not exist are passed over.
pub(super) fn close(builder: &mut Builder, paths: impl IntoIterator<Item = PathBuf>) {
    // Thousands of cases may lie in one folder, which is then resolved only once.
    let mut folders = HashMap::new();
    let mut resolve = |path: PathBuf| match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.symlink_metadata().ok()?.is_symlink() => {
            let real = || Path::new(".").join(folder).canonicalize().ok();
            Some(folders.entry(folder.to_owned()).or_insert_with(real).as_ref()?.join(name))
        }
        _ => path.canonicalize().ok(),
    };
    builder.hidden.extend(paths.into_iter().filter_map(&mut resolve));
}

/// Closes paths that may be created only later.
pub(super) fn close_ahead(builder: &mut Builder, paths: &[PathBuf]) {
    builder.hidden.extend(paths.iter().filter_map(|path| future_path(path)));
}

/// The canonical path that a file will have once it and the folders above it are created.
fn future_path(path: &Path) -> Option<PathBuf> {
    let path = Path::new(".").join(path);
    if let Ok(real) = path.canonicalize() {
        return Some(real);
    }
    let folder = future_path(path.parent().filter(|folder| *folder != Path::new(""))?)?;
    match path.file_name() {
        Some(name) => Some(folder.join(name)),
        // The path ends in `..`.
        None => folder.parent().map(Path::to_owned),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_future_path_is_the_canonical_one_once_it_exists() {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir(top.path().join("real")).unwrap();
        std::os::unix::fs::symlink("real", top.path().join("link")).unwrap();
        for name in ["a", "b/c/d", "link/e/f", "g/../h", "link/i/./j/"] {
            let path = top.path().join(name);
            let foreseen = future_path(&path);
            std::fs::create_dir_all(&path).unwrap();
            assert_eq!(foreseen, Some(path.canonicalize().unwrap()), "{name}");
        }
    }
}
