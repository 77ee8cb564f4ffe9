//! A folder entry's files in its working folder, so that relative paths work as they do at home.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::blame::blame_copy;
use crate::process::{is_executable, link, make_executable};
use crate::program::entry::Source;
use crate::program::toolchains::installation;
use crate::program::{Builder, Unready, files};
use crate::text::visible;

/// The most names at the top of an entry that are placed. It is well within what a working folder
/// may hold.
const MOST_FILES: usize = 2000;
/// Each match spends time on making folders and copies anew, so both are limited.
const MOST_NESTED_FILES: usize = 200;
const MOST_COPIED: u64 = 1 << 20;

/// What an entry's folder holds, each folder before its contents.
#[derive(Debug, Clone, Default)]
pub(crate) struct WorkdirFiles {
    folder: PathBuf,
    /// With paths relative to `folder`.
    items: Vec<(PathBuf, Item)>,
}

#[derive(Debug, Clone)]
enum Item {
    Link(PathBuf),
    /// A real folder, in which the program can write.
    Folder,
    /// A small data file, which the program may want to rewrite.
    Copy {
        bytes: Vec<u8>,
        is_executable: bool,
    },
}

impl WorkdirFiles {
    /// `folder` is the entry's own, or the copy that its build left.
    pub(super) fn of(source: &Source, folder: &Path, builder: &Builder) -> Result<Self, Unready> {
        let mut names = names_in(folder, Path::new("")).map_err(blame_copy)?;
        let leftovers: HashSet<&PathBuf> = source.leftovers.iter().collect();
        names.retain(|name| !leftovers.contains(&folder.join(name)));
        if source.recipe.has_written_commands() {
            check_own_commands(source, folder, names.len())?;
        } else if names.len() > MOST_FILES {
            return Ok(Self::default());
        }
        // The referee reads the files that it copies outside the sandbox, so they must be the
        // entry's own.
        let own: HashSet<&PathBuf> = source.files.iter().collect();
        let secrets: Vec<_> =
            builder.hidden.iter().filter(|secret| secret.starts_with(&source.root)).collect();
        let mut room = MOST_COPIED;
        let mut copy = |name: &PathBuf| {
            let (path, original) = (folder.join(name), source.root.join(name));
            let is_data = own.contains(name) && builder.languages.of_file(name).is_none();
            let size = path.symlink_metadata().ok().filter(|file| is_data && file.is_file())?.len();
            let is_secret = secrets.iter().any(|secret| original.starts_with(secret));
            // A program stays a link, since it finds its libraries from where it really is.
            if size > room || is_secret || files::is_program(&files::start_of(&path).ok()?) {
                return None;
            }
            let bytes = files::read_at_most(&path, size).ok()?;
            room -= size;
            Some(Item::Copy { bytes, is_executable: is_executable(&path) })
        };
        let (mut items, mut nested_room) = (Vec::new(), MOST_NESTED_FILES);
        for name in names {
            let Some(tree) = tree(folder, &name, nested_room) else {
                items.push((name.clone(), Item::Link(folder.join(name))));
                continue;
            };
            nested_room -= tree.len() - 1;
            for (name, is_folder) in tree {
                let item = if is_folder { Some(Item::Folder) } else { copy(&name) };
                items.push((name.clone(), item.unwrap_or_else(|| Item::Link(folder.join(name)))));
            }
        }
        let venv = source.root.join(files::VENV);
        items.extend(
            (source.is_folder() && venv.is_dir()).then(|| (files::VENV.into(), Item::Link(venv))),
        );
        Ok(Self { folder: folder.to_owned(), items })
    }

    /// Puts the files in a working folder of `limit` bytes, under the names that are free there.
    pub(crate) fn place(
        &self,
        workdir: &Path,
        limit: u64,
        reserved: Option<&str>,
    ) -> io::Result<()> {
        // Most of the limit is left for the program's own use.
        let mut room = limit / 16;
        let mut taken: Vec<&Path> = reserved.map(Path::new).into_iter().collect();
        for (name, item) in &self.items {
            let place = workdir.join(name);
            let placed = match item {
                _ if taken.iter().any(|taken| name.starts_with(taken)) => continue,
                Item::Folder => fs::create_dir(place),
                Item::Link(target) => link(target, &place),
                Item::Copy { bytes, .. } if bytes.len() as u64 > room => {
                    link(&self.folder.join(name), &place)
                }
                Item::Copy { bytes, is_executable } => {
                    room -= bytes.len() as u64;
                    let written =
                        fs::File::create_new(&place).and_then(|mut file| file.write_all(bytes));
                    written.and_then(
                        |()| if *is_executable { make_executable(&place) } else { Ok(()) },
                    )
                }
            };
            match placed {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => taken.push(name),
                other => other?,
            }
        }
        Ok(())
    }
}

fn names_in(root: &Path, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listed = root.join(folder).read_dir()?.map(|entry| Ok(folder.join(entry?.file_name())));
    let mut names = listed.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// `top` and all under it, each with whether it is a folder, or `None` if over `most` items lie
/// under it.
fn tree(root: &Path, top: &Path, most: usize) -> Option<Vec<(PathBuf, bool)>> {
    /// Well within the depth that a working folder may have.
    const DEEPEST: usize = 8;
    let (mut tree, mut due) = (Vec::new(), vec![top.to_owned()]);
    while let Some(name) = due.pop() {
        let is_folder = name.components().count() < DEEPEST
            && root.join(&name).symlink_metadata().ok()?.is_dir();
        if is_folder {
            due.extend(names_in(root, &name).ok()?.into_iter().rev());
        }
        tree.push((name, is_folder));
        if tree.len() + due.len() > most + 1 {
            return None;
        }
    }
    Some(tree)
}

fn check_own_commands(source: &Source, folder: &Path, files: usize) -> Result<(), Unready> {
    let command = &source.recipe.run[0];
    let is_own_file = !command.contains('/') && folder.join(command).is_file();
    if is_own_file && installation::on_path(command).is_none() {
        let command = visible(command);
        Err(Unready::BuildFailed(format!(
            "there is no command {command}; write ./{command} as the run command"
        )))
    } else if files > MOST_FILES {
        Err(Unready::BuildFailed(format!(
            "it has over {MOST_FILES} files at its top level; put them in a folder"
        )))
    } else {
        Ok(())
    }
}
