//! A run's own copy of each input, named by its hash. Matches are played from these copies, so an
//! edit during the run cannot put one thing's result under another's key.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::{CASES, SOURCES};
use super::plan::FilePlan;
use super::{Plan, Run};
use crate::Error;
use crate::contest::{CaseFile, Contest, Task};
use crate::game::InputError;
use crate::judge::LoadedCase;
use crate::process::{Sandbox, map_on_all_cores};
use crate::program::{Builder, Entry, copy_folder, hash_of, hash_of_copy};
use crate::text::file_name;
use crate::transcript::{STORE, StoredParts};

/// From this size on, a file that several programs hold takes its room once.
const SHARED_FROM: u64 = 64 << 10;
/// Above this size a case is not repeated in its transcripts, which name it by its hash.
const LARGE_CASE: usize = 1 << 20;
/// The bytes that a task's small cases share in memory, to spare each match reading them again.
const CACHED: usize = 1 << 20;
/// How much of a hash names a program's copy.
const DIGITS: usize = 12;

/// The inputs in one run folder: cases in `store/`, and programs in `sources/`.
#[derive(Clone)]
pub(super) struct Store(pub PathBuf);

/// Where a program's copy goes, inside `sources/`. The name ends in the hash of what it holds.
pub(super) fn place_of(task: &str, program: &Entry) -> io::Result<Option<String>> {
    let (task, name) = (file_name(task), file_name(&program.name));
    Ok(program.contents_hash()?.map(|hash| format!("{task}/{name}-{hash:.DIGITS$}")))
}

/// Whether a program's copy still has the hash that ends its name.
fn is_intact(copy: &Path) -> bool {
    hash_of_copy(copy)
        .is_ok_and(|hash| copy.to_string_lossy().ends_with(&format!("-{hash:.DIGITS$}")))
}

/// Deals with one of a task's programs that is no longer what was hashed. An entry is held, since
/// its author may still be saving it, but a judge stops the command.
pub(super) fn refuse_changed(task: &Task, program: usize) -> Result<(), Error> {
    let error = changed(task.programs().nth(program).map_or("", |program| &program.spelling));
    match task.entries.get(program) {
        Some(entry) => entry.program.withhold(error.to_string()),
        None => return Err(error),
    }
    Ok(())
}

fn changed(path: impl std::fmt::Display) -> Error {
    InputError::new("this changed while it was being read; run the command again")
        .in_file(path)
        .into()
}

fn unwritable(path: &Path, error: io::Error) -> io::Error {
    io::Error::other(format!("referee-error: cannot write {}: {error}", path.display()))
}

impl Store {
    /// Copies in what the plan has hashed, and points the contest at the copies.
    pub(super) fn take(&self, contest: &mut Contest, plan: &mut Plan) -> Result<(), Error> {
        let mut taken = HashSet::new();
        for (task, planned) in contest.tasks.iter_mut().zip(&mut plan.tasks) {
            let mut due = Vec::new();
            for (file, planned) in task.cases.files.iter_mut().zip(&planned.files) {
                let new = file.paths().zip(&planned.hashes).filter(|(_, hash)| taken.insert(*hash));
                let part = file.part.take();
                due.extend(new.map(|(path, hash)| (path, part.clone(), hash)));
                (file.path, file.answer) = self.paths_of(planned);
            }
            let results = map_on_all_cores(&due, |(path, part, hash)| match part {
                Some(text) => self.take_part(text, hash).map(|()| None),
                None => {
                    let bytes = self.take_file(path, hash)?;
                    Ok(bytes.filter(|bytes| bytes.len() <= CACHED / due.len()).map(Arc::from))
                }
            });
            let cached: Vec<Option<Arc<[u8]>>> = results.into_iter().collect::<Result<_, _>>()?;
            let cached: HashMap<_, _> = due.iter().map(|(.., hash)| *hash).zip(cached).collect();
            for (file, planned) in task.cases.files.iter_mut().zip(&planned.files) {
                file.cached = [0, 1].map(|at| cached.get(planned.hashes.get(at)?)?.clone());
            }
            let sees_around = Vec::from_iter(task.entries.iter().map(|entry| {
                !entry.settings.allow_read.is_empty() || entry.settings.sandbox == Sandbox::Off
            }));
            for (at, (program, place)) in task.programs().zip(&mut planned.sources).enumerate() {
                // The judges come after the entries, and may see around them if any entry of the task
                // may.
                let sees_around =
                    sees_around.get(at).copied().unwrap_or(sees_around.contains(&true));
                if !self.take_program(program, place.as_deref(), sees_around, &contest.builder)? {
                    *place = None;
                    refuse_changed(task, at)?;
                }
            }
        }
        Ok(())
    }

    /// Copies a program to its place, and has it play from there. Says whether it is still what was hashed.
    pub(super) fn take_program(
        &self,
        program: &Entry,
        place: Option<&str>,
        sees_around: bool,
        builder: &Builder,
    ) -> io::Result<bool> {
        let Some(copy) = place.map(|place| self.0.join(SOURCES).join(place)) else {
            return Ok(true);
        };
        match self.fill(&copy, |partial| program.copy_sources(partial)) {
            Ok(true) => program
                .play_from(&copy.canonicalize()?, sees_around, &builder.hidden)
                .map(|()| true),
            Err(error) if program.is_unchanged() => Err(error),
            _ => Ok(false),
        }
    }

    fn path_of(&self, hash: &str) -> PathBuf {
        // A plan may be a stranger's, and must name no file outside its folder.
        self.0.join(STORE).join(hash.replace(|digit: char| !digit.is_ascii_hexdigit(), "_"))
    }

    fn paths_of(&self, file: &FilePlan) -> (PathBuf, Option<PathBuf>) {
        let mut paths = file.hashes.iter().map(|hash| self.path_of(hash));
        (paths.next().unwrap_or_default(), paths.next())
    }

    fn has(&self, hash: &str) -> bool {
        hash_of(&self.path_of(hash)).is_ok_and(|found| *found.to_hex() == *hash)
    }

    /// Gives the file's bytes, if they had to be read into memory.
    fn take_file(&self, from: &Path, hash: &str) -> Result<Option<Vec<u8>>, Error> {
        if self.has(hash) {
            return Ok(None);
        }
        let bytes = self.put_if_small_and_new(from, hash).unwrap_or_default();
        let is_whole = bytes.is_some() || self.put(hash, |to| fs::copy(from, to).map(drop))?;
        if is_whole { Ok(bytes) } else { Err(changed(from.display())) }
    }

    /// Writes a small file straight to its place, at a third of the cost. One that a kill cuts short
    /// has the wrong hash, and is replaced by the next run.
    fn put_if_small_and_new(&self, from: &Path, hash: &str) -> io::Result<Option<Vec<u8>>> {
        let source = File::open(from)?;
        let found = source.metadata()?;
        if found.len() >= SHARED_FROM {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(found.len() as usize + 1);
        source.take(SHARED_FROM).read_to_end(&mut bytes)?;
        let is_whole = blake3::hash(&bytes).to_hex().as_str() == hash;
        if is_whole {
            let mut options = File::options();
            options.write(true).create_new(true).mode(found.mode());
            options.open(self.path_of(hash))?.write_all(&bytes)?;
        }
        Ok(is_whole.then_some(bytes))
    }

    /// Keeps a large case or answer here, so that its transcripts need not hold it.
    pub(super) fn keep_if_large(&self, case: &mut LoadedCase) -> io::Result<()> {
        let keep = |bytes: &[u8]| {
            let hash = (bytes.len() > LARGE_CASE).then(|| blake3::hash(bytes).to_string());
            let lacking = hash.as_ref().filter(|hash| !self.path_of(hash).exists());
            lacking.map(|hash| self.put(hash, |to| fs::write(to, bytes))).transpose()?;
            io::Result::Ok(hash)
        };
        let (text, expected) =
            (keep(&case.text)?, keep(case.expected.as_deref().unwrap_or_default())?);
        let is_large = text.is_some() || expected.is_some();
        case.stored = is_large.then_some(StoredParts { case: text, expected });
        Ok(())
    }

    /// Keeps a case that is only a part of its file.
    fn take_part(&self, text: &str, hash: &str) -> Result<(), Error> {
        if !fs::read(self.path_of(hash)).is_ok_and(|kept| kept == text.as_bytes()) {
            self.put(hash, |to| fs::write(to, text))?;
        }
        Ok(())
    }

    /// Keeps the file that `write` makes, if it has this hash.
    fn put(&self, hash: &str, write: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<bool> {
        let (folder, path) = (self.0.join(STORE), self.path_of(hash));
        let put = || {
            fs::create_dir_all(&folder)?;
            let partial = tempfile::Builder::new().prefix(".partial").tempfile_in(&folder)?;
            write(partial.path())?;
            let is_whole = *hash_of(partial.path())?.to_hex() == *hash;
            is_whole.then(|| partial.persist(&path)).transpose()?;
            Ok(is_whole)
        };
        put().map_err(|error| unwritable(&path, error))
    }

    /// Makes a program's copy whole or not at all, and says whether the copy has the hash that ends its
    /// name.
    fn fill(&self, copy: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<bool> {
        if is_intact(copy) {
            return Ok(true);
        }
        let fill = || {
            let _ = fs::remove_dir_all(copy);
            let parent = copy.parent().unwrap_or(&self.0);
            fs::create_dir_all(parent)?;
            let partial = tempfile::Builder::new().prefix(".partial").tempdir_in(parent)?;
            let inside = partial.path().join(copy.file_name().unwrap_or_default());
            fs::create_dir(&inside)?;
            fill(&inside)?;
            let is_whole = is_intact(&inside);
            if is_whole {
                self.share_large_files(&inside)?;
                fs::rename(&inside, copy)?;
            }
            Ok(is_whole)
        };
        fill().map_err(|error| unwritable(copy, error))
    }

    /// Makes each large file a hard link to the one in `store/`, where the file system has those.
    fn share_large_files(&self, folder: &Path) -> io::Result<()> {
        for child in folder.read_dir()?.flatten() {
            let (path, found) = (child.path(), child.metadata()?);
            if found.is_dir() {
                self.share_large_files(&path)?;
            } else if found.is_file() && found.len() >= SHARED_FROM {
                let hash = hash_of(&path)?.to_string();
                let (shared, link) = (self.path_of(&hash), self.0.join(STORE).join(".link"));
                fs::create_dir_all(self.0.join(STORE))?;
                if !shared.exists() {
                    let _ = fs::hard_link(&path, &shared);
                } else if self.has(&hash) && shared.metadata()?.mode() == found.mode() {
                    let _ = fs::remove_file(&link);
                    let _ = fs::hard_link(&shared, &link).and_then(|()| fs::rename(&link, &path));
                }
            }
        }
        Ok(())
    }

    /// The paths at some depth under one of its folders, less the partial ones that a kill left.
    fn list(&self, part: &str, depth: usize) -> Vec<PathBuf> {
        let mut paths = vec![self.0.join(part)];
        for _ in 0..depth {
            let children =
                paths.iter().flat_map(|path| path.read_dir().into_iter().flatten().flatten());
            let whole =
                children.filter(|child| !child.file_name().as_encoded_bytes().starts_with(b"."));
            paths = whole.map(|child| child.path()).collect();
        }
        paths.sort();
        paths
    }

    /// Adds what another run's store has.
    pub(super) fn take_all_of(&self, other: &Self) -> io::Result<()> {
        let own = |path: &Path| self.0.join(path.strip_prefix(&other.0).unwrap_or(path));
        for file in other.list(STORE, 1) {
            let hash = file.file_name().unwrap_or_default().to_string_lossy();
            if !self.has(&hash) {
                self.put(&hash, |to| fs::copy(&file, to).map(drop))?;
            }
        }
        // Runs of release 0.1.0 have folders of cases, and copies whose names are no hash of them.
        for folder in [other.list(SOURCES, 2), other.list(CASES, 1)].concat() {
            let copy = own(&folder);
            if !copy.exists() && !self.fill(&copy, |partial| copy_folder(&folder, partial))? {
                copy_folder(&folder, &copy)?;
            }
        }
        Ok(())
    }

    /// What is missing or has changed. `is_exempt` knows the copies whose names are no hash of them.
    pub(super) fn faults(&self, plan: &Plan, is_exempt: impl Fn(&Path) -> bool) -> Vec<String> {
        let files = plan.tasks.iter().flat_map(|task| &task.files).flat_map(|file| &file.hashes);
        let sources = plan.tasks.iter().flat_map(|task| &task.sources).flatten();
        let needed = files
            .map(|hash| self.path_of(hash))
            .chain(sources.map(|place| self.0.join(SOURCES).join(place)));
        let missing = needed.filter(|path| !path.exists()).map(|path| (path, "is missing"));
        let is_changed =
            |file: &PathBuf| !self.has(&file.file_name().unwrap_or_default().to_string_lossy());
        let files = self.list(STORE, 1).into_iter().filter(is_changed);
        let copies =
            self.list(SOURCES, 2).into_iter().filter(|copy| !is_intact(copy) && !is_exempt(copy));
        let changed = files
            .chain(copies)
            .map(|path| (path, "has changed: its hash is not the one in its name"));
        missing
            .chain(changed)
            .map(|(path, fault)| format!("{}: this kept input {fault}", path.display()))
            .collect()
    }
}

impl Run {
    /// The folder of an entry's files as they were graded, if it has files.
    pub(crate) fn kept_source(&self, task: usize, entry: usize) -> Option<PathBuf> {
        let task = &self.plan.tasks[task];
        let place = match task.sources.get(entry) {
            Some(place) => place.clone()?,
            // Release 0.1.0 named the copy after the entry's own hash.
            None => {
                let entry = &task.entries[entry];
                format!("{}/{}-{:.12}", file_name(&task.name), file_name(&entry.name), entry.hash)
            }
        };
        let sources = self.path.join(SOURCES).canonicalize().ok()?;
        // The plan may be a stranger's.
        sources.join(place).canonicalize().ok().filter(|kept| kept.starts_with(&sources))
    }

    pub(super) fn store(&self) -> Store {
        Store(self.path.clone())
    }

    /// A bench's own copies of its cases, for a later one that has it as its baseline.
    pub(super) fn kept_cases(&self) -> Vec<CaseFile> {
        let kept = self.plan.tasks[0].files.iter().map(|file| {
            let (path, answer) = match file.hashes.is_empty() && file.seed.is_none() {
                true => (self.path.join(CASES).join(file.key.to_string()).join("case.in"), None),
                false => self.store().paths_of(file),
            };
            CaseFile {
                name: file.name.clone(),
                path,
                answer,
                seed: file.seed,
                ..CaseFile::default()
            }
        });
        kept.collect()
    }
}
