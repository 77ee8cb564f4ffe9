//! Copies a task's judges and its generator into a kit, without the secrets that lie among them.

use std::io::Read;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::host::Host;
use super::secrets::{Secret, Secrets};
use super::{Kit, KitFile, PROGRAMS};
use crate::game::InputError;
use crate::process::{Access, is_executable};
use crate::program::archive::{Bounds, for_each_member, is_archive};
use crate::program::{
    Builder, Entry, SourceOptions, is_leftover, is_run_folder, list_files, path_parts,
};
use crate::text::{quote, read_file};

const IS_PACKED: &str = "it is an archive, which could hold anything";
const IS_DOT_FILE: &str = "it is a hidden file";
/// How each format of archive or compression starts. A tar has its mark further on.
const PACKED_STARTS: [&[u8]; 8] = [
    b"PK\x03\x04",
    b"\x1f\x8b",
    b"BZh",
    b"\xfd7zXZ",
    b"\x28\xb5\x2f\xfd",
    b"7z\xbc\xaf",
    b"Rar!",
    b"\x04\x22\x4d\x18",
];

pub(super) struct Copier<'a> {
    pub base: &'a Path,
    pub secrets: &'a Secrets,
    pub host: &'a Host,
    pub builder: &'a Builder,
}

/// Why a program cannot be copied.
enum Refusal {
    /// It makes some task's hidden cases.
    Maker,
    Error(InputError),
}

impl From<InputError> for Refusal {
    fn from(error: InputError) -> Self {
        Self::Error(error)
    }
}

impl Copier<'_> {
    /// Points a task at copies of its programs. Returns whether it can be played with them.
    pub(super) fn add_programs(
        &self,
        kit: &mut Kit,
        task: &mut Table,
        name: &str,
        folder: &str,
    ) -> Result<bool, InputError> {
        for key in PROGRAMS {
            let Some(Value::String(spelling)) = task.get_mut(key) else { continue };
            let (into, mut own) = (Path::new("judges").join(folder).join(key), Kit::default());
            match self.copy_program(&mut own, spelling, &into) {
                Ok(copy) => *spelling = copy,
                Err(Refusal::Error(error)) => return Err(error),
                Err(Refusal::Maker) => {
                    let reason = Secret::Maker.reason();
                    let is_kept = key == "generator" && task.contains_key("sample-files");
                    task.retain(|other, _| ![key, "cases"].contains(&other));
                    let what = if is_kept { "" } else { ", and so the task" };
                    kit.note(format!("{name}: left out the {key}{what}: {reason}"));
                    return Ok(is_kept);
                }
            }
            kit.files.append(&mut own.files);
            kit.notices.append(&mut own.notices);
        }
        Ok(true)
    }

    /// Copies a file or a folder of a package to this place in the kit.
    pub(super) fn add_part(
        &self,
        kit: &mut Kit,
        path: &Path,
        place: &Path,
    ) -> Result<(), InputError> {
        let named = path.display().to_string();
        let refusal = match path.is_dir() {
            true => self.copy_folder(kit, path, &named, place).err().map(|refusal| match refusal {
                Refusal::Maker => Secret::Maker.reason().to_owned(),
                Refusal::Error(error) => error.to_string(),
            }),
            false => self.add_file(kit, path, place.to_owned(), true).map(str::to_owned),
        };
        refusal.map_or(Ok(()), |reason| {
            Err(InputError::new(format!("no kit can hold {named}: {reason}")))
        })
    }

    /// Copies what a path or a command line names, and returns the spelling for the copy.
    fn copy_program(&self, kit: &mut Kit, spelling: &str, into: &Path) -> Result<String, Refusal> {
        match shell_words::split(spelling) {
            Ok(words) if !self.base.join(spelling).exists() => {
                let mut copied = Vec::new();
                for (at, word) in words.iter().enumerate() {
                    let before = words[..at].last().map_or("", String::as_str);
                    let (option, parts) = path_parts(before, word);
                    let parts = parts.into_iter().map(|(part, wildcard)| {
                        Ok(self.copy_named(kit, part, false, into)? + wildcard)
                    });
                    let parts: Result<Vec<_>, Refusal> = parts.collect();
                    copied.push(format!("{option}{}", parts?.join(":")));
                }
                Ok(shell_words::join(copied))
            }
            _ => self.copy_named(kit, spelling, true, into),
        }
    }

    /// Copies what a word names, if that is a path, and returns the word for the copy.
    fn copy_named(
        &self,
        kit: &mut Kit,
        named: &str,
        is_whole_program: bool,
        into: &Path,
    ) -> Result<String, Refusal> {
        let path = self.base.join(named);
        let is_own = !named.is_empty() && !is_installed(&path, self.base);
        let Some(real) = path.canonicalize().ok().filter(|_| is_own) else {
            return Ok(named.to_owned());
        };
        let refuse = |reason: &str| {
            InputError::new(format!("no kit can hold {}: {reason}", quote(named))).into()
        };
        let is_first = kit.files.is_empty();
        match self.secrets.of_path(&real) {
            Some(Secret::Maker) => return Err(Refusal::Maker),
            // An entrant can hand in the judge of an earlier kit.
            Some(Secret::CopyOfEntry) if is_first => {}
            Some(secret) => return Err(refuse(secret.reason())),
            None => {}
        }
        let is_packed = is_whole_program && real.is_file() && is_archive(&real);
        let name = match is_packed {
            true => Entry::name_of(&real).into(),
            false => real.file_name().unwrap_or_default().to_owned(),
        };
        let mut places = (1..).map(|number| match number {
            1 => into.join(&name),
            _ => into.join(number.to_string()).join(&name),
        });
        let is_free = |place: &PathBuf| kit.files.keys().all(|known| !known.starts_with(place));
        let place = places.find(is_free).unwrap_or_default();
        if is_dot_file(name.as_ref()) {
            return Err(refuse(IS_DOT_FILE));
        } else if real.is_dir() || is_packed {
            self.copy_folder(kit, &real, named, &place)?;
        } else if let Some(reason) = self.add_file(kit, &real, place.clone(), is_first) {
            return Err(refuse(reason));
        }
        Ok(place.display().to_string())
    }

    /// Copies a folder, or what an archive holds, less all that is or may be secret.
    fn copy_folder(
        &self,
        kit: &mut Kit,
        real: &Path,
        named: &str,
        place: &Path,
    ) -> Result<(), Refusal> {
        let entry = Entry::from_path(real, &SourceOptions::of_organiser(), self.builder)?;
        let root = entry.paths().next().filter(|_| real.is_file()).unwrap_or(real.to_owned());
        let starting_files = entry.starting_files();
        let start_text =
            Vec::from_iter(starting_files.iter().flat_map(|file| read_file(file))).concat();
        let is_used = |name: &Path| {
            let stem = name.file_stem().unwrap_or_default();
            memchr::memmem::find(&start_text, stem.as_encoded_bytes()).is_some()
        };
        let why_passed_over = |name: &Path| match root.join(name) {
            _ if is_dot_file(name) => Some(IS_DOT_FILE),
            path if path.is_symlink() => Some("it is a link"),
            path if is_run_folder(&path) => Some("it is a run's folder"),
            path if path.is_dir() => self.secrets.of_path(&path).map(Secret::reason),
            _ => None,
        };
        let left_out = std::cell::RefCell::new(Vec::new());
        let files = list_files(&root, &|name| {
            let reason = why_passed_over(name);
            left_out.borrow_mut().extend(reason.map(|reason| (name.to_owned(), reason)));
            reason.is_some() || is_leftover(&root.join(name))
        });
        let files = files.map_err(|error| InputError::unreadable(error).in_file(named))?;
        let mut files = Vec::from_iter(files.into_iter().map(|name| (root.join(&name), name)));
        let mut left_out = left_out.into_inner();
        // A shared source takes the place of the link to it.
        for (name, target) in &entry.linked_sources {
            left_out.retain(|(link, _)| !name.starts_with(link));
            match name.ancestors().any(is_dot_file) {
                true => left_out.push((name.clone(), IS_DOT_FILE)),
                false => files.push((target.clone(), name.clone())),
            }
        }
        let copy = entry.paths().next().unwrap_or_default();
        for (path, name) in files {
            let is_start =
                starting_files.contains(&path) || starting_files.contains(&copy.join(&name));
            let mut add = || self.add_file(kit, &path, place.join(&name), is_start);
            let reason = match self.secrets.of_path(&path) {
                Some(Secret::Maker) if is_start => return Err(Refusal::Maker),
                Some(Secret::CopyOfEntry) if is_start => add(),
                Some(Secret::CopyOfMakersPart) if is_start || is_used(&name) => add(),
                Some(secret) => Some(secret.reason()),
                None => add(),
            };
            left_out.extend(reason.map(|reason| (name, reason)));
        }
        for (name, reason) in left_out {
            kit.note(format!("left out {}: {reason}", Path::new(named).join(name).display()));
        }
        Ok(())
    }

    /// Adds a file that is no secret itself, or says why not. The program cannot do without its start.
    fn add_file(
        &self,
        kit: &mut Kit,
        path: &Path,
        place: PathBuf,
        is_start: bool,
    ) -> Option<&'static str> {
        let Ok(mut bytes) = read_file(path) else {
            return Some("it cannot be read, or is too large to check");
        };
        let is_jar = path.extension().is_some_and(|end| end == "jar");
        if (is_packed(&bytes) || is_archive(path)) && !(is_jar && self.is_harmless_jar(path)) {
            return Some(IS_PACKED);
        } else if !is_start && self.secrets.is_quoted_in(&bytes) {
            return Some("it holds the text of a hidden case");
        }
        let file = if !is_jar && self.host.mask(&mut bytes) {
            let name = place.display();
            kit.note(format!("wrote over a seed, a secret or a path of this machine in {name}"));
            KitFile::Masked { bytes, is_executable: is_executable(path) }
        } else {
            KitFile::CopyOf(path.to_owned())
        };
        kit.files.insert(place, file);
        None
    }

    /// A jar is an archive, but a judge in Java cannot do without its own.
    fn is_harmless_jar(&self, jar: &Path) -> bool {
        let mut is_harmless = true;
        let read = for_each_member(jar, Bounds::COLLECTION, &mut |member| {
            let mut bytes = Vec::new();
            let contents = member.contents.map(|all| all.take(Bounds::ENTRY.bytes));
            is_harmless &= contents.is_ok_and(|mut all| all.read_to_end(&mut bytes).is_ok())
                && !matches!(
                    self.secrets.of_contents(&mut &bytes[..]),
                    Some(Secret::CopyOfHidden | Secret::CopyOfEntry)
                )
                && !self.secrets.is_quoted_in(&bytes);
            Ok(())
        });
        read.is_ok() && is_harmless
    }
}

/// Whether a path names a tool or a file of the machine, and not one of the contest's own.
pub(super) fn is_installed(path: &Path, base: &Path) -> bool {
    let contest = Path::new(".").join(base).canonicalize().unwrap_or_default();
    // A virtual environment in the contest's folder has links to its interpreter.
    let is_in_bin = path.parent().is_some_and(|folder| folder.ends_with("bin"));
    path.is_absolute() && is_in_bin && (!path.starts_with(contest) || path.is_symlink())
        || path.starts_with("/dev")
        || Access::system().iter().any(|system| path.starts_with(system))
}

fn is_dot_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_packed(bytes: &[u8]) -> bool {
    const TAR_MARK: std::ops::Range<usize> = 257..262;
    PACKED_STARTS.iter().any(|start| bytes.starts_with(start))
        || bytes.get(TAR_MARK) == Some(b"ustar")
}
