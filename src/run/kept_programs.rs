//! Finds the copy that a run keeps of a program that one of its transcripts records.
//!
//! The run may be a stranger's, so a copy counts only if it has the recorded hash and reads nothing
//! from outside its own folder.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use super::Run;
use super::folder::SOURCES;
use crate::game::Game;
use crate::program::{Builder, Entry, SourceOptions};
use crate::text::file_name;
use crate::transcript::Identity;

pub(super) struct KeptPrograms<'a> {
    /// The canonical folder of the run that the transcript lies in, if it lies in one.
    pub run: Option<PathBuf>,
    game: &'a dyn Game,
    builder: Builder,
}

impl<'a> KeptPrograms<'a> {
    pub(super) fn around(transcript: &Path, game: &'a dyn Game, builder: Builder) -> Self {
        let real = transcript.canonicalize().unwrap_or_default();
        let mut folders = real.ancestors().filter(|folder| folder.is_absolute());
        Self { run: folders.find(|folder| Run::is_at(folder)).map(Path::to_owned), game, builder }
    }

    pub(super) fn find(&self, recorded: &Identity) -> Option<Entry> {
        self.find_by(&recorded.name, &recorded.given, &recorded.hash)
    }

    /// A built-in program needs no run.
    pub(super) fn find_by(&self, name: &str, given: &str, hash: &str) -> Option<Entry> {
        let entry = match given.starts_with("builtin:") {
            true => self.read(given, Path::new("/")).filter(Entry::is_builtin)?,
            false => self.copies_of(name)?.find_map(|copy| {
                let is_it = |entry: &Entry| {
                    entry.hash == hash && entry.paths().all(|path| path.starts_with(&copy))
                };
                let source = self.read_source(given, &copy).filter(is_it);
                source.or_else(|| self.read_command_line(given, &copy).filter(is_it))
            })?,
        };
        Some(entry.named(name.to_owned(), given))
    }

    /// The folder of each version of each program with this name, in any task.
    fn copies_of(&self, name: &str) -> Option<impl Iterator<Item = PathBuf>> {
        let children = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
        let (run, start) = (self.run.as_ref()?, format!("{}-", file_name(name)));
        let copies = children(run.join(SOURCES)).flat_map(move |task| children(task.path()));
        let named =
            copies.filter(move |copy| copy.file_name().to_string_lossy().starts_with(&start));
        Some(
            named
                .filter_map(|copy| copy.path().canonicalize().ok())
                .filter(move |copy| copy.starts_with(run)),
        )
    }

    fn read(&self, spelling: &str, base: &Path) -> Option<Entry> {
        Entry::resolve(spelling, base, self.game, &SourceOptions::default(), &self.builder).ok()
    }

    /// A lone file's copy is a folder that holds only that file.
    fn read_source(&self, given: &str, copy: &Path) -> Option<Entry> {
        let file = copy.join(Path::new(given).file_name().unwrap_or_default());
        let is_lone = file.is_file() && copy.read_dir().ok()?.count() == 1;
        let path = if is_lone { &file } else { copy };
        Entry::from_path(path, &SourceOptions::default(), &self.builder).ok()
    }

    /// A copy holds a command line's files side by side. Links put each back at the path by which
    /// the line names it, for as long as it takes to read the line.
    fn read_command_line(&self, line: &str, copy: &Path) -> Option<Entry> {
        let base = tempfile::tempdir().ok()?;
        for (position, word) in shell_words::split(line).ok()?.iter().enumerate() {
            let value = word.split_once('=').filter(|_| word.starts_with('-'));
            let named = Path::new(value.map_or(&**word, |(_, value)| value));
            let (link, kept) =
                (base.path().join(named), copy.join(named.file_name().unwrap_or_default()));
            let stays_inside = named
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            let is_tool = position == 0 && named.is_absolute() && named.parent()?.ends_with("bin");
            if stays_inside && kept.is_file() && !link.exists() {
                fs::create_dir_all(link.parent()?).and_then(|()| symlink(&kept, &link)).ok()?;
            } else if !is_tool
                && !named.as_os_str().is_empty()
                && link.canonicalize().is_ok_and(|real| !real.starts_with(copy))
            {
                return None;
            }
        }
        self.read(line, base.path())
    }
}
