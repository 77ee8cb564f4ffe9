//! What must not reach a kit, under its own name or as a copy.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::cases::TaskCases;
use crate::contest::class::{Directory, read_submissions};
use crate::contest::file::node::Node;
use crate::contest::patterns::{entrant_folders, expand_entries};
use crate::contest::{CaseFile, RUNS_FOLDER, TRANSCRIPTS_FOLDER};
use crate::program::archive::{Bounds, for_each_member};
use crate::program::{Builder, Entry, SourceOptions};

/// The sizes of the hidden cases that are looked for inside other files. A shorter one is there by
/// chance too often.
const QUOTABLE: std::ops::RangeInclusive<usize> = 12..=64 << 10;

/// Why a file is secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Secret {
    /// A hidden case, an entry, or one of the contest's own records.
    Itself,
    CopyOfHidden,
    CopyOfEntry,
    /// A program that makes hidden cases of seeds that can be guessed, or a copy of one.
    Maker,
    /// A copy of another file from such a program's folder, which may be a library that judges use.
    CopyOfMakersPart,
}

impl Secret {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::Itself => "it is a hidden case or an entry, or one of the contest's records",
            Self::CopyOfHidden => "it is a hidden case or an entry under another name",
            Self::CopyOfEntry => "it is the same as a file of an entry",
            Self::Maker => "it makes hidden cases of seeds that can be guessed",
            Self::CopyOfMakersPart => "it is the same as a file of a generator that is left out",
        }
    }
}

#[derive(Default)]
pub(super) struct Secrets {
    /// Canonical.
    paths: HashMap<PathBuf, Secret>,
    hashes: HashMap<blake3::Hash, Secret>,
    hidden_inputs: HashSet<Vec<u8>>,
}

impl Secrets {
    pub(super) fn of<'a>(
        contest: &Path,
        root: Node<'_>,
        tasks: impl Iterator<Item = &'a TaskCases> + Clone,
        builder: &Builder,
    ) -> Self {
        let base = contest.parent().unwrap_or(Path::new(""));
        let mut secrets = Self::default();
        for task in root.get("task").iter().flat_map(Node::items) {
            secrets.add_entries(task, base, builder);
        }
        for package in tasks.clone().filter_map(|task| task.package.as_ref()) {
            for (part, copy) in
                [("submissions", Secret::CopyOfEntry), ("data/secret", Secret::CopyOfHidden)]
            {
                secrets.add_program(&package.join(part), (Secret::Itself, copy), builder);
            }
        }
        for (_, spelling) in tasks.clone().filter_map(|task| task.exposed_maker.as_ref()) {
            for path in paths_in(spelling, base) {
                secrets.add_program(&path, (Secret::Maker, Secret::CopyOfMakersPart), builder);
                let maker = Entry::from_path(&path, &SourceOptions::of_organiser(), builder);
                let starts = maker.iter().flat_map(Entry::starting_files).chain([path]);
                let starts = starts.filter(|file| !file.ends_with("entry.toml"));
                secrets
                    .hashes
                    .extend(starts.filter_map(|file| Some((hash_of(&file)?, Secret::Maker))));
            }
        }
        let books = Vec::from_iter(tasks.clone().filter_map(|task| task.book.clone()));
        let (samples, hidden): (Vec<_>, Vec<_>) =
            tasks.flat_map(|task| &task.files).partition(|file| file.is_sample);
        let roster = root.get("roster").and_then(|roster| Some(base.join(roster.string().ok()?)));
        let records = [contest.to_owned(), base.join(RUNS_FOLDER), base.join(TRANSCRIPTS_FOLDER)];
        for path in hidden
            .iter()
            .copied()
            .flat_map(CaseFile::paths)
            .chain(books)
            .chain(records)
            .chain(roster)
        {
            secrets.hashes.extend(hash_of(&path).map(|hash| (hash, Secret::CopyOfHidden)));
            secrets.paths.extend(path.canonicalize().map(|real| (real, Secret::Itself)));
        }
        secrets.hidden_inputs.extend(hidden.iter().filter_map(|file| quotable(&file.path)));
        for shown in samples.into_iter().flat_map(CaseFile::paths) {
            hash_of(&shown).map(|hash| secrets.hashes.remove(&hash));
            quotable(&shown).map(|input| secrets.hidden_inputs.remove(&input));
        }
        secrets
    }

    fn add_entries(&mut self, task: Node<'_>, base: &Path, builder: &Builder) {
        let of_entry = (Secret::Itself, Secret::CopyOfEntry);
        let own = task.get("entry").and_then(|own| own.table().ok()).unwrap_or_default();
        let named = own.iter().filter_map(|entry| entry.get("program")).chain(task.get("entries"));
        for text in named.flat_map(|node| node.words().unwrap_or_default()) {
            let folders = entrant_folders(&text, base).into_iter().map(|found| found.path);
            // A folder that `{entry}` matches may be the judge's, if no entry is in it.
            let paths = paths_in(&text, base);
            let folders =
                folders.filter(|folder| paths.iter().any(|path| path.starts_with(folder)));
            for path in folders.chain(paths.clone()) {
                self.add_program(&path, of_entry, builder);
            }
        }
        let collection = task.get("submissions").and_then(|node| node.string().ok());
        if let Some(path) = collection.map(|name| base.join(name)) {
            let everyone =
                read_submissions(&path, &builder.languages, builder.encoding, &Directory::of(None));
            for submission in everyone.into_iter().flat_map(|(everyone, _)| everyone) {
                submission.work.iter().for_each(|work| self.add_program(work, of_entry, builder));
            }
            self.paths.extend(path.canonicalize().map(|real| (real, Secret::Itself)));
        }
    }

    /// Adds a file, a folder or an archive with all that it holds, as far as that can be read.
    fn add_program(&mut self, path: &Path, (itself, copy): (Secret, Secret), builder: &Builder) {
        self.paths.extend(path.canonicalize().map(|real| (real, itself)));
        if path.is_dir() {
            // A folder that is past the limits of an entry is not read.
            let _ = for_each_member(path, Bounds::ENTRY, &mut |member| {
                self.hashes
                    .extend(member.contents.ok().and_then(hash_all).map(|hash| (hash, copy)));
                Ok(())
            });
        }
        // This unpacks its archives.
        let entry = Entry::from_path(path, &SourceOptions::default(), builder);
        let files = entry.iter().flat_map(Entry::files).filter(|file| !file.is_symlink());
        self.hashes.extend(files.filter_map(|file| Some((hash_of(&file)?, copy))));
    }

    /// Why the file or folder at a canonical path is secret, if it is.
    pub(super) fn of_path(&self, real: &Path) -> Option<Secret> {
        let itself = real.ancestors().find_map(|above| self.paths.get(above));
        itself.or_else(|| self.hashes.get(&hash_of(real)?)).copied()
    }

    pub(super) fn of_contents(&self, contents: &mut dyn Read) -> Option<Secret> {
        self.hashes.get(&hash_all(contents)?).copied()
    }

    /// Whether a hidden case stands whole in some longer text.
    pub(super) fn is_quoted_in(&self, text: &[u8]) -> bool {
        self.hidden_inputs.iter().any(|input| memchr::memmem::find(text, input).is_some())
    }
}

/// What a path or a glob finds, or the paths in a command line.
fn paths_in(text: &str, base: &Path) -> Vec<PathBuf> {
    let words = shell_words::split(text).unwrap_or_default();
    let befores = [""].into_iter().chain(words.iter().map(String::as_str));
    let parts =
        befores.zip(&words).flat_map(|(before, word)| crate::program::path_parts(before, word).1);
    let words = parts.map(|(part, _)| part).chain([text]);
    let found = words.flat_map(|word| expand_entries(word, base).unwrap_or_default());
    // An entrant's link must not make a secret of the judge that it leads to.
    let mut paths = Vec::from_iter(found.filter(|one| one.escape().is_none()).map(|one| one.path));
    paths.retain(|path| !super::programs::is_installed(path, base));
    paths.dedup();
    paths
}

fn quotable(path: &Path) -> Option<Vec<u8>> {
    path.metadata().ok().filter(|found| found.len() <= *QUOTABLE.end() as u64)?;
    let input = std::fs::read(path).ok()?.trim_ascii().to_vec();
    QUOTABLE.contains(&input.len()).then_some(input)
}

/// The [hash](hash_all) of a plain file that is not too large to be anyone's.
pub(super) fn hash_of(path: &Path) -> Option<blake3::Hash> {
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= 1 << 30)?;
    hash_all(&mut File::open(path).ok()?)
}

/// A hash that a copy keeps when its spaces or line ends change. `None` if nothing else is there.
fn hash_all(contents: &mut dyn Read) -> Option<blake3::Hash> {
    let (mut hasher, mut piece) = (blake3::Hasher::new(), Vec::new());
    while contents.take(64 << 10).read_to_end(&mut piece).ok()? > 0 {
        piece.retain(|byte| !byte.is_ascii_whitespace());
        hasher.update(&piece);
        piece.clear();
    }
    (hasher.count() > 0).then(|| hasher.finalize())
}
