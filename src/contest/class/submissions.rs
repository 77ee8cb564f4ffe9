//! Splits a folder or an archive that holds everyone's work into each entrant's own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::collection::{Collection, Item, on_disk};
use super::export::{Export, MOST_WRAPPERS, Naming, Owned, canvas_copy, is_clutter, plain_name};
use super::{Author, Directory};
use crate::program::archive::{
    Bounds, Member, Reading, Unpacking, for_each_member, is_archive, name_note, visit_file,
};
use crate::program::{Languages, Unready, is_wrapped_program};
use crate::text::{Encoding, InputError, visible};

/// How many of the files that nobody owns are named.
const MOST_STRAYS: usize = 20;

/// One entrant's work.
pub(crate) struct Submission {
    /// Unique in its task.
    pub name: String,
    pub author: Author,
    /// The work's file or folder in the collection, for messages.
    pub given: String,
    /// Where the work can be read, or why it cannot be.
    pub work: Result<PathBuf, String>,
}

/// Everyone's work while the collection is being read.
struct Sorting<'a> {
    export: Export,
    directory: &'a Directory,
    languages: &'a Languages,
    encoding: Encoding,
    /// About the first name that was not valid in the encoding.
    note: Option<String>,
    /// By name and id.
    everyone: BTreeMap<(String, Option<String>), Gathered>,
    strays: BTreeSet<String>,
}

/// One entrant's work while the collection is being read.
struct Gathered {
    is_late: bool,
    /// The first of the entrant's files and folders at the top of the collection.
    given: String,
    work: Work,
}

enum Work {
    Nothing,
    /// The entrant's only folder, which is read where it is.
    InPlace(PathBuf),
    Copied(Unpacking),
    Refused(String),
}

/// Everyone's work in order of their names, and notices, such as of what is nobody's.
pub(crate) fn read_submissions(
    path: &Path,
    languages: &Languages,
    encoding: Encoding,
    directory: &Directory,
) -> Result<(Vec<Submission>, Vec<String>), InputError> {
    let is_person = &|name: &str| directory.has_name(name);
    let read = || {
        let outer = Collection::open(path, encoding)?;
        let inner = inner_export(path, &outer, encoding, is_person)?;
        let (path, export) = match &inner {
            Some((_kept, inner)) => {
                (&**inner, Export::of(&Collection::open(inner, encoding)?, is_person))
            }
            None => (path, Export::of(&outer, is_person)),
        };
        let (note, everyone, strays) = Default::default();
        let mut sorting =
            Sorting { export, directory, languages, encoding, note, everyone, strays };
        if path.is_dir() {
            sorting.add_folder(path, &[])?;
        } else {
            let mut reading = Reading::new(Bounds::EXPORT, encoding);
            reading.visit(path, &mut |member| sorting.add(member))?;
            sorting.note = reading.note;
        }
        sorting.finish()
    };
    read().map_err(|error: Unready| InputError::new(error.to_string()).in_file(path.display()))
}

/// The collection's only file, if that is an archive of several people's work.
fn inner_export(
    path: &Path,
    outer: &Collection<'_>,
    encoding: Encoding,
    is_person: &dyn Fn(&str) -> bool,
) -> Result<Option<(Unpacking, PathBuf)>, Unready> {
    let mut name = Vec::new();
    loop {
        let Ok([Item { name: only, is_folder }]) = <[Item; 1]>::try_from(outer.items(&name)) else {
            return Ok(None);
        };
        if name.len() > MOST_WRAPPERS || plain_name(&only, is_folder).is_some_and(|n| is_person(&n))
        {
            return Ok(None);
        }
        name.push(only);
        if !is_folder {
            break;
        }
    }
    let relative: PathBuf = name.iter().collect();
    if !is_archive(&relative) || Export::of(outer, is_person).naming != Naming::Plain {
        return Ok(None);
    }
    let mut unpacking = Unpacking::new(Bounds::COLLECTION, encoding)?;
    match unpacking.add_all(path, Path::new("")) {
        // The archive is then read as one entrant's work, and that entrant is told the reason.
        Err(Unready::BuildFailed(_)) => return Ok(None),
        added => added?,
    }
    let inner = unpacking.path().join(relative);
    let Ok(collection) = Collection::open(&inner, encoding) else { return Ok(None) };
    let export = Export::of(&collection, is_person);
    let mut wrappers = Vec::new();
    while let [Item { name, is_folder: true }] = &collection.items(&wrappers)[..] {
        wrappers.push(name.clone());
    }
    let packed = collection.items(&wrappers).into_iter();
    let is_export = export.naming != Naming::Plain
        || packed.filter(|item| is_archive(item.name.as_ref())).count() > 1;
    Ok(is_export.then_some((unpacking, inner)))
}

impl Sorting<'_> {
    fn is_code(&self, name: &Path) -> bool {
        is_archive(name) || self.languages.of_file(name).is_some()
    }

    /// The work that a file belongs to, and the file's path in that work. `None` if nobody owns the file.
    fn work_of(&mut self, name: &[String]) -> Option<(&mut Work, Vec<String>)> {
        let Export { naming, depth } = self.export;
        let is_stray = naming == Naming::Plain
            && name.len() == depth + 1
            && !self.is_code(name[depth].as_ref())
            && !is_wrapped_program(name[depth].as_ref());
        let top = name[..name.len().min(depth + 1)].join("/");
        let owner = self.export.owner(name, &|id| self.directory.has_id(id));
        let Some(Owned { name, id, is_late, path }) = owner.filter(|_| !is_stray) else {
            self.strays.insert(format!("{:.200}", visible(top)));
            if self.strays.len() > MOST_STRAYS + 1 {
                self.strays.pop_last();
            }
            return None;
        };
        let new = || Gathered { is_late, given: top.clone(), work: Work::Nothing };
        let gathered = self.everyone.entry((name, id)).or_insert_with(new);
        gathered.is_late |= is_late;
        gathered.given = top.min(std::mem::take(&mut gathered.given));
        Some((&mut gathered.work, path))
    }

    fn add(&mut self, member: Member<'_>) -> Result<(), Unready> {
        let encoding = self.encoding;
        let found = Some(&member.name).filter(|name| !is_clutter(name));
        let Some((work, name)) = found.and_then(|name| self.work_of(name)) else { return Ok(()) };
        work.copy_in(encoding, |copy| copy.add(Member { name, ..member }, Path::new("")))
    }

    /// Adds a folder on the disk, which lies `inside` these wrappers.
    fn add_folder(&mut self, folder: &Path, inside: &[String]) -> Result<(), Unready> {
        let encoding = self.encoding;
        for (Item { name, is_folder }, path) in on_disk(folder, encoding) {
            let raw = path.file_name().unwrap_or_default().as_encoded_bytes();
            self.note = self.note.take().or_else(|| name_note(raw, encoding));
            let name = [inside, &[name]].concat();
            if !is_folder {
                visit_file(&path, name, &mut |member| self.add(member))?;
            } else if inside.len() < self.export.depth {
                self.add_folder(&path, &name)?;
            } else if is_empty(&path) {
                continue;
            } else if let Some((work, mut into)) =
                self.work_of(&[name, vec![String::new()]].concat())
            {
                into.pop();
                match work {
                    Work::Nothing => *work = Work::InPlace(path),
                    _ => work
                        .copy_in(encoding, |copy| copy.add_all(&path, &PathBuf::from_iter(into)))?,
                }
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<(Vec<Submission>, Vec<String>), Unready> {
        let (mut submissions, naming) = (Vec::new(), self.export.naming);
        for ((name, id), Gathered { is_late, given, work }) in std::mem::take(&mut self.everyone) {
            let work = match work {
                Work::Nothing => continue,
                Work::InPlace(folder) => Ok(folder),
                Work::Refused(reason) => Err(format!("it was not unpacked: {reason}")),
                Work::Copied(copy) => {
                    if naming == Naming::Canvas {
                        restore_names(copy.path(), &|name| self.is_code(name))?;
                    }
                    Ok(copy.keep()?)
                }
            };
            let author =
                Author { name: name.clone(), id, late: is_late, naming, ..Author::default() };
            submissions.push(Submission { name, author, given, work });
        }
        let mut strays = Vec::from_iter(self.strays);
        strays.iter_mut().skip(MOST_STRAYS).for_each(|last| *last = "and more".to_owned());
        let notice = (!strays.is_empty()).then(|| format!("no entrant owns {}", strays.join(", ")));
        Ok((submissions, self.note.into_iter().chain(notice).collect()))
    }
}

impl Work {
    /// Adds to the copy of the work. A fault in what is added refuses the work, and stops nothing.
    fn copy_in(
        &mut self,
        encoding: Encoding,
        add: impl FnOnce(&mut Unpacking) -> Result<(), Unready>,
    ) -> Result<(), Unready> {
        let copy = || {
            let mut copy = match std::mem::replace(self, Self::Nothing) {
                Self::Refused(reason) => return Err(Unready::BuildFailed(reason)),
                Self::Copied(copy) => copy,
                Self::Nothing => Unpacking::new(Bounds::ENTRY, encoding)?,
                Self::InPlace(folder) => {
                    let mut copy = Unpacking::new(Bounds::ENTRY, encoding)?;
                    copy.add_all(&folder, Path::new(""))?;
                    copy
                }
            };
            add(&mut copy).map(|()| copy)
        };
        *self = match copy() {
            Ok(copy) => Self::Copied(copy),
            Err(Unready::BuildFailed(reason)) => Self::Refused(reason),
            Err(error) => return Err(error),
        };
        Ok(())
    }
}

/// Whether a folder is known to hold no file, so that its owner has handed in nothing.
fn is_empty(folder: &Path) -> bool {
    let stop = &mut |_: Member<'_>| Err(Unready::BuildFailed(String::new()));
    let inside = folder.read_dir().into_iter().flatten().flatten();
    let mut kept = inside.filter(|item| !crate::program::is_leftover(&item.path()));
    kept.all(|item| item.file_type().is_ok_and(|kind| kind.is_dir()))
        && for_each_member(folder, Bounds::ENTRY, stop).is_ok()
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
            let copy = folder.join(format!("{stem} ({number}){extension}"));
            if !copy.exists() {
                let _ = fs::rename(path, copy);
            }
        } else if !plain.exists() {
            let _ = fs::copy(path, plain);
        }
    }
    Ok(())
}
