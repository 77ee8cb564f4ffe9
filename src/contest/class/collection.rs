//! The top levels of a folder or an archive that holds everyone's work.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::export::{MOST_WRAPPERS, is_clutter};
use crate::program::archive::{Bounds, Reading, name_parts};
use crate::program::{Unready, is_leftover};
use crate::text::Encoding;

/// A file or a folder in a collection.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Item {
    pub name: String,
    pub is_folder: bool,
}

/// A collection is listed level by level, so what lies deep in an entrant's folder is never listed.
pub(super) enum Collection<'a> {
    Folder(&'a Path, Encoding),
    /// The start of each member's path.
    Archive(BTreeSet<Vec<String>>),
}

impl<'a> Collection<'a> {
    pub(super) fn open(path: &'a Path, encoding: Encoding) -> Result<Self, Unready> {
        /// No file system takes a longer name.
        const LONGEST_NAME: usize = 512;
        if path.is_dir() {
            path.read_dir()
                .map_err(|error| Unready::Referee(format!("cannot be read: {error}")))?;
            return Ok(Self::Folder(path, encoding));
        }
        let mut names = BTreeSet::new();
        Reading::new(Bounds::EXPORT, encoding).visit(path, &mut |member| {
            // Two parts past the wrappers show who an entrant is, and whether that is a folder.
            let start = member.name.iter().take(MOST_WRAPPERS + 2);
            let start = start.map(|part| part.chars().take(LONGEST_NAME).collect());
            let is_inside = member.name.first().is_some_and(|top| top != "/" && top != "..");
            names.extend((is_inside && !is_clutter(&member.name)).then(|| start.collect()));
            Ok(())
        })?;
        Ok(Self::Archive(names))
    }

    /// What one of the collection's folders holds, in order and without leftovers.
    pub(super) fn items(&self, inside: &[String]) -> Vec<Item> {
        let items: BTreeSet<Item> = match self {
            Self::Archive(names) => {
                let names = names.range(inside.to_vec()..);
                let names = names.map_while(|name| name.strip_prefix(inside));
                let item = |rest: &[String]| {
                    Some(Item { name: rest.first()?.clone(), is_folder: rest.len() > 1 })
                };
                names.filter_map(item).collect()
            }
            Self::Folder(top, encoding) => {
                let step = |folder: PathBuf, name: &String| {
                    Some(
                        on_disk(&folder, *encoding)
                            .into_iter()
                            .find(|(item, _)| item.name == *name)?
                            .1,
                    )
                };
                let folder = inside.iter().try_fold(top.to_path_buf(), step);
                folder
                    .iter()
                    .flat_map(|folder| on_disk(folder, *encoding))
                    .map(|(item, _)| item)
                    .collect()
            }
        };
        Vec::from_iter(items)
    }
}

/// What a folder on the disk holds, without leftovers, each with its path.
pub(super) fn on_disk(folder: &Path, encoding: Encoding) -> Vec<(Item, PathBuf)> {
    let list = folder.read_dir().into_iter().flatten().flatten();
    let items = list.take(Bounds::EXPORT.members as usize).map(|item| {
        // A backslash parts the names in an archive, but is a plain character here.
        let name =
            name_parts(item.file_name().as_encoded_bytes(), encoding).join("\\").replace('/', "");
        let is_folder = item.file_type().is_ok_and(|kind| kind.is_dir());
        (Item { name, is_folder }, item.path())
    });
    // The decoded name counts, since a letter of Shift JIS can end in the byte of `~`.
    let mut items =
        Vec::from_iter(items.filter(|(item, _)| !is_leftover(&folder.join(&item.name))));
    items.sort();
    items
}
