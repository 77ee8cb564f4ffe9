//! A problem package in an archive.

use std::path::{Path, PathBuf};

use super::{PROBLEM, refuse_other_formats};
use crate::program::archive::{Bounds, Unpacking, is_archive};
use crate::program::{Entry, Unready, is_document};
use crate::text::{Encoding, InputError};

/// How many folders and archives may wrap a package.
const MOST_WRAPPINGS: usize = 8;

/// `.kpp` is the format's own name for a zip.
pub(crate) fn is_packed(path: &Path) -> bool {
    path.is_file() && (is_archive(path) || path.extension().is_some_and(|end| end == "kpp"))
}

/// Unpacks it into the cache, and returns the package's folder there.
pub(crate) fn unpack(archive: &Path) -> Result<PathBuf, InputError> {
    let unpack = || {
        let mut unpacking = Unpacking::new(Bounds::COLLECTION, Encoding::default())?;
        // A package is named after its folder.
        let mut root = PathBuf::from(Entry::name_of(archive));
        if root.file_name().is_none() {
            root = "package".into();
        }
        unpacking.add_all(archive, &root)?;
        for _ in 0..MOST_WRAPPINGS {
            let folder = unpacking.path().join(&root);
            if folder.join(PROBLEM).is_file() {
                return Ok(unpacking.keep()?.join(root));
            }
            refuse_other_formats(&folder)
                .map_err(|error| Unready::BuildFailed(error.to_string()))?;
            let inside = folder.read_dir().into_iter().flatten().flatten();
            let inside = inside.map(|item| root.join(item.file_name()));
            match &Vec::from_iter(inside.filter(|name| !is_document(name)))[..] {
                [only] if is_packed(&unpacking.path().join(only)) => unpacking.open_inner(only)?,
                [only] => root = only.clone(),
                _ => break,
            }
        }
        Err(Unready::BuildFailed(format!("it holds no problem package with a {PROBLEM}")))
    };
    unpack().map_err(|error| InputError::new(error.to_string()).in_file(archive.display()))
}
