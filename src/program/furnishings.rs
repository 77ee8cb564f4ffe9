//! A folder entry's files in its working folder, so that relative paths work as they do at home.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::entry::Source;
use super::recipe::{MANIFEST, Origin};
use super::{Languages, Unready, files, toolchain};
use crate::process::{is_executable, link};
use crate::text::visible;

/// Well within the files that a working folder may hold.
const MOST_FILES: usize = 2000;
/// Each match pays for the copies.
const MOST_COPIED: u64 = 1 << 20;

/// What lies at the top of an entry's folder.
#[derive(Debug, Clone, Default)]
pub(crate) struct Furnishings {
    /// Each with its contents if it is a small data file, which the program may want to rewrite.
    items: Vec<(PathBuf, Option<Vec<u8>>)>,
}

impl Furnishings {
    /// `folder` is the entry's own, or the copy that its build left.
    pub(super) fn of(
        source: &Source,
        folder: &Path,
        languages: &Languages,
    ) -> Result<Self, Unready> {
        let listed = folder.read_dir()?.map(|entry| Ok(entry?.path()));
        let mut paths = listed.collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| !source.leftovers.contains(path));
        paths.sort();
        let venv = source.root.join(files::VENV);
        paths.extend((venv.is_dir() && !paths.contains(&folder.join(files::VENV))).then_some(venv));
        if source.recipe.origin == Origin::Manifest {
            check_own_commands(source, folder, paths.len())?;
        } else if paths.len() > MOST_FILES {
            return Ok(Self::default());
        }
        // Only what was hashed is copied: the folder can also hold a hidden case.
        let own: HashSet<PathBuf> = source.files.iter().map(|file| folder.join(file)).collect();
        let mut room = MOST_COPIED;
        let mut contents = |path: &PathBuf| {
            let is_data = own.contains(path)
                && !is_executable(path)
                && languages.of_file(path).is_none()
                && !path.ends_with(MANIFEST);
            let file = path.symlink_metadata().ok().filter(|file| is_data && file.is_file())?;
            room = room.checked_sub(file.len())?;
            fs::read(path).ok()
        };
        Ok(Self { items: paths.iter().map(|path| (path.clone(), contents(path))).collect() })
    }

    /// Puts them in a working folder of `limit` bytes, under the names that are free there.
    pub(crate) fn place(
        &self,
        workdir: &Path,
        limit: u64,
        reserved: Option<&str>,
    ) -> io::Result<()> {
        // Most of the limit is left for the program's own use.
        let mut room = limit / 16;
        for (path, contents) in &self.items {
            let name = path.file_name().unwrap_or_default();
            let place = workdir.join(name);
            let placed = match contents.as_ref().filter(|bytes| bytes.len() as u64 <= room) {
                _ if Some(name) == reserved.map(OsStr::new) => continue,
                Some(bytes) => {
                    room -= bytes.len() as u64;
                    fs::File::create_new(place).and_then(|mut file| file.write_all(bytes))
                }
                None => link(path, &place),
            };
            match placed {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                other => other?,
            }
        }
        Ok(())
    }
}

fn check_own_commands(source: &Source, folder: &Path, files: usize) -> Result<(), Unready> {
    let command = &source.recipe.run[0];
    let is_own_file = !command.contains('/') && folder.join(command).is_file();
    if is_own_file && toolchain::on_path(command).is_none() {
        let command = visible(command);
        Err(Unready::BuildFailed(format!(
            "there is no command {command}; write ./{command} in entry.toml"
        )))
    } else if files > MOST_FILES {
        Err(Unready::BuildFailed(format!(
            "it has over {MOST_FILES} files at its top level; put them in a folder"
        )))
    } else {
        Ok(())
    }
}
