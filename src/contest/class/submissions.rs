//! Splits a folder or an archive that holds everyone's work into each entrant's own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Author;
use super::export::{Export, Naming, Owned, canvas_copy, is_clutter};
use crate::program::archive::{Bounds, Member, Unpacking, for_each_member, is_archive};
use crate::program::{Languages, Unready};
use crate::text::{InputError, visible};

/// One entrant's work.
pub(crate) struct Submission {
    /// Unique in its task.
    pub name: String,
    pub author: Author,
    /// Whether its id is the person's in every task. Moodle draws new ones for each assignment.
    pub has_lasting_id: bool,
    /// Its file or folder in the collection, for messages.
    pub given: String,
    /// Where it can be read, or why it cannot.
    pub work: Result<PathBuf, String>,
}

/// An entrant's work while the collection is being read.
struct Gathered {
    author: Author,
    /// The entrant's files and folders at the top of the collection.
    tops: BTreeSet<String>,
    /// `None` for a folder that is read where it is.
    copy: Option<Result<Unpacking, String>>,
}

/// Everyone's work in order of their names, and a notice of what is nobody's.
pub(crate) fn read_submissions(
    path: &Path,
    languages: &Languages,
) -> Result<(Vec<Submission>, Option<String>), InputError> {
    let read = || {
        let names = names_in(path)?;
        match inner_export(path, &names)? {
            Some((_kept, inner)) => split(&inner, &names_in(&inner)?, languages),
            None => split(path, &names, languages),
        }
    };
    read().map_err(|error: Unready| InputError::new(error.to_string()).in_file(path.display()))
}

fn names_in(path: &Path) -> Result<Vec<Vec<String>>, Unready> {
    let mut names = Vec::new();
    for_each_member(path, Bounds::COLLECTION, &mut |member| {
        names.extend(Some(member.name).filter(|name| !is_clutter(name)));
        Ok(())
    })?;
    Ok(names)
}

/// The collection's only file, if that is an archive of several people's work.
fn inner_export(
    path: &Path,
    names: &[Vec<String>],
) -> Result<Option<(Unpacking, PathBuf)>, Unready> {
    let [name] = names else { return Ok(None) };
    let relative: PathBuf = name.iter().collect();
    if !is_archive(&relative) || Export::of(names).naming != Naming::Plain {
        return Ok(None);
    }
    let mut outer = Unpacking::new(Bounds::COLLECTION)?;
    outer.add_all(path, Path::new(""))?;
    let inner = outer.path().join(relative);
    let Ok(names) = names_in(&inner) else { return Ok(None) };
    let is_packed = |name: &Vec<String>| name.last().is_some_and(|last| is_archive(last.as_ref()));
    let is_export = Export::of(&names).naming != Naming::Plain
        || names.len() > 1 && names.iter().all(is_packed);
    Ok(is_export.then_some((outer, inner)))
}

fn split(
    path: &Path,
    names: &[Vec<String>],
    languages: &Languages,
) -> Result<(Vec<Submission>, Option<String>), Unready> {
    let export = Export::of(names);
    let is_code = |name: &Path| is_archive(name) || languages.of_file(name).is_some();
    let owner = |name: &[String]| {
        let is_stray = export.naming == Naming::Plain
            && name.len() == export.depth + 1
            && !is_code(name[export.depth].as_ref());
        export.owner(name).filter(|_| !is_stray && !is_clutter(name))
    };
    let (mut everyone, mut strays) = (BTreeMap::new(), BTreeSet::new());
    for name in names {
        let Some(Owned { name: person, id, is_late, .. }) = owner(name) else {
            strays.insert(visible(name[..name.len().min(export.depth + 1)].join("/")));
            continue;
        };
        let gathered = everyone.entry((person.clone(), id.clone())).or_insert_with(|| Gathered {
            author: Author { name: person, id, ..Author::default() },
            tops: BTreeSet::new(),
            copy: None,
        });
        gathered.author.late |= is_late;
        gathered.tops.insert(name[..=export.depth].join("/"));
    }
    for gathered in everyone.values_mut() {
        let is_folder =
            |top: &String| path.join(top).symlink_metadata().is_ok_and(|top| top.is_dir());
        if gathered.tops.len() > 1 || !gathered.tops.iter().all(is_folder) {
            gathered.copy = Some(Ok(Unpacking::new(Bounds::ENTRY)?));
        }
    }
    for_each_member(path, Bounds::COLLECTION, &mut |member| {
        let Some(Owned { name, id, path, .. }) = owner(&member.name) else { return Ok(()) };
        let copy = everyone.get_mut(&(name, id)).and_then(|gathered| gathered.copy.as_mut());
        let Some(copy) = copy else { return Ok(()) };
        match copy.as_mut().map(|copy| copy.add(Member { name: path, ..member }, Path::new(""))) {
            Ok(Err(Unready::BuildFailed(reason))) => *copy = Err(reason),
            Ok(Err(error)) => return Err(error),
            _ => {}
        }
        Ok(())
    })?;

    let mut submissions = Vec::new();
    for Gathered { author, mut tops, copy } in everyone.into_values() {
        let given = tops.pop_first().unwrap_or_default();
        let work = match copy {
            None => Ok(path.join(&given)),
            Some(Err(reason)) => Err(format!("it was not unpacked: {reason}")),
            Some(Ok(copy)) => {
                if export.naming == Naming::Canvas {
                    restore_names(copy.path(), &is_code)?;
                }
                Ok(copy.keep()?)
            }
        };
        let has_lasting_id = export.naming == Naming::Canvas;
        submissions.push(Submission {
            name: author.name.clone(),
            author,
            has_lasting_id,
            given,
            work,
        });
    }
    let strays = Vec::from_iter(strays);
    let notice = (!strays.is_empty()).then(|| format!("no entrant owns {}", strays.join(", ")));
    Ok((submissions, notice))
}

/// Undoes Canvas's numbering, which would break a program that names its own files.
///
/// Code becomes a later copy such as `solve (2).py`. Data may really be called `level-2.txt`, so
/// it keeps its name, and is found under the plain one too if that is free.
fn restore_names(folder: &Path, is_code: &dyn Fn(&Path) -> bool) -> io::Result<()> {
    let mut copies = Vec::new();
    for item in folder.read_dir()? {
        let item = item?;
        copies.extend(
            item.file_name().to_str().and_then(canvas_copy).map(|copy| (copy, item.path())),
        );
    }
    copies.sort_by_key(|((_, _, number), _)| std::cmp::Reverse(*number));
    for ((stem, extension, number), path) in copies {
        let plain = folder.join(format!("{stem}{extension}"));
        // The name may grow too long, and the file is then left as it is.
        if is_code(&plain) {
            let _ = fs::rename(path, folder.join(format!("{stem} ({number}){extension}")));
        } else if !plain.exists() {
            let _ = fs::copy(path, plain);
        }
    }
    Ok(())
}
