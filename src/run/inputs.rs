//! The files that a contest's results depend on, and a quick way to tell that one has changed.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::{Grade, RunOptions};
use crate::Error;
use crate::contest::{
    CONTEST_FILE, CaseFile, Contest, Event, RUNS_FOLDER, TRANSCRIPTS_FOLDER, matching_paths,
};
use crate::event::DATABASE;
use crate::game::Games;
use crate::process::Stamp;
use crate::program::{cache_folder, is_leftover};
use crate::text::{read_file, tidy};

/// The keys of a contest file that name paths or globs. They are followed besides the programs and the
/// cases, since a glob may yet find more, and some paths are neither a program nor a case.
const PATH_KEYS: [&str; 9] = [
    "statement",
    "entries",
    "submissions",
    "case-files",
    "sample-files",
    "roster",
    "allow-read",
    "package",
    "include",
];
/// The most files that are followed under one path that the contest names.
const MOST_FILES: usize = 50_000;
/// The kernel makes up these folders' files at each reading, so they always seem to have changed.
const KERNEL_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];

/// The state of a contest's files, by their names, sizes and times.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Look {
    /// A hash that changes with any change to what is graded.
    pub contents: u64,
    /// A hash of the folders that hold the cases, where a new file may or may not matter.
    surroundings: u64,
    /// No folder had too many files to look at.
    pub is_whole: bool,
}

pub(crate) struct Inputs<'a> {
    grade: &'a Grade,
    run_folder: &'a Path,
    /// The paths and globs of the contest file, as it spells them.
    patterns: BTreeSet<String>,
    /// The files and folders of the programs and the cases, as of the last sound reading.
    paths: BTreeSet<PathBuf>,
    /// The folders that hold the cases, where a case's answer may yet appear.
    case_folders: BTreeSet<PathBuf>,
    /// The build cache's canonical path. It is not followed, since grading itself changes it.
    cache: Option<PathBuf>,
}

impl<'a> Inputs<'a> {
    pub(crate) fn new(grade: &'a Grade, run_folder: &'a Path) -> Self {
        let (patterns, paths, case_folders) = Default::default();
        Self { grade, run_folder, patterns, paths, case_folders, cache: cache_folder().ok() }
    }

    /// Reads the contest anew to learn its files, which is slow.
    pub(crate) fn read(&mut self, games: &Games) -> Result<(), Error> {
        if self.grade.location().package_root().is_none()
            && let Some(patterns) = patterns_in(&self.grade.location().file())
        {
            self.patterns = patterns;
        }
        self.learn(&self.grade.read(games, self.run_folder, &RunOptions::default())?);
        Ok(())
    }

    fn learn(&mut self, contest: &Contest) {
        // The archive's own file is followed, and not the files that were unpacked from it.
        let is_original =
            |path: &PathBuf| self.cache.as_ref().is_none_or(|cache| !path.starts_with(cache));
        let cases = contest.tasks.iter().flat_map(|task| &task.cases.files);
        let cases = Vec::from_iter(cases.flat_map(CaseFile::paths).filter(is_original));
        let folders = cases.iter().map(|case| case.with_file_name("."));
        self.case_folders = folders.collect();
        let tasks = contest.tasks.iter();
        let programs = tasks.flat_map(|task| task.programs().chain(task.cases.generator()));
        let programs = programs.flat_map(|program| program.paths()).filter(is_original);
        self.paths = programs.chain(cases).collect();
    }

    pub(crate) fn look(&self) -> Look {
        let file = self.grade.location().file();
        let base = file.parent().unwrap_or(Path::new(""));
        let mut roots = self.paths.clone();
        match self.grade.location().package_root() {
            // A package takes its languages from the contest file of the current folder.
            Some(root) => roots.extend([root, CONTEST_FILE.into()]),
            None => roots.extend([file.clone()]),
        }
        let mut walk = Walk::new(self.outputs(&file));
        for pattern in &self.patterns {
            let named = base.join(pattern);
            if named.exists() {
                roots.insert(named);
                continue;
            }
            // A glob can find an entrant's link to any folder, so no such link is followed.
            let found = matching_paths(pattern, base).into_iter();
            found.filter(|path| !roots.contains(path)).for_each(|path| walk.add(&path, false));
        }
        roots.iter().for_each(|root| walk.add(root, true));
        let mut surroundings = DefaultHasher::new();
        for folder in &self.case_folders {
            Stamp::at(folder).hash(&mut surroundings);
        }
        Look { contents: walk.sum, surroundings: surroundings.finish(), is_whole: walk.is_whole }
    }

    /// The folders and files that referee itself writes, including a file that the server's output goes
    /// to. They are passed over, since they may lie in a folder that is followed.
    fn outputs(&self, contest_file: &Path) -> Vec<Identity> {
        let usual = [RUNS_FOLDER, TRANSCRIPTS_FOLDER].map(|name| contest_file.with_file_name(name));
        let streams = ["/proc/self/fd/1", "/proc/self/fd/2"].map(PathBuf::from);
        let own = [self.run_folder.to_owned()].into_iter().chain(self.cache.clone());
        let own = own.chain(Event::files(&contest_file.with_file_name(DATABASE)));
        let paths = own.chain(usual).chain(streams).chain(KERNEL_FOLDERS.map(PathBuf::from));
        paths.filter_map(|path| Some(Stamp::at(path)?.identity)).collect()
    }
}

/// The values of [`PATH_KEYS`] in a contest file, if it is valid TOML.
fn patterns_in(file: &Path) -> Option<BTreeSet<String>> {
    let table: toml::Table = toml::from_str(&tidy(&read_file(file).ok()?).ok()?).ok()?;
    let (mut patterns, mut pending) = (BTreeSet::new(), vec![(false, table.into())]);
    while let Some((is_path, value)) = pending.pop() {
        match value {
            toml::Value::String(text) if is_path && !text.is_empty() => drop(patterns.insert(text)),
            toml::Value::Array(items) => {
                pending.extend(items.into_iter().map(|item| (is_path, item)))
            }
            toml::Value::Table(table) => pending
                .extend(table.into_iter().map(|(key, value)| (PATH_KEYS.contains(&&*key), value))),
            _ => {}
        }
    }
    Some(patterns)
}

/// A file's device and inode.
type Identity = (u64, u64);

/// Adds up the stamps of files, in whatever order they come.
struct Walk {
    passed_over: Vec<Identity>,
    /// A folder that has several names is entered once.
    entered: BTreeSet<Identity>,
    sum: u64,
    is_whole: bool,
}

impl Walk {
    fn new(passed_over: Vec<Identity>) -> Self {
        Self { passed_over, entered: BTreeSet::new(), sum: 0, is_whole: true }
    }

    /// Adds a file, or all that is in a folder. A link to a folder is entered only if it is `root`
    /// and `is_trusted`. A folder with too many files adds nothing, so a folder inside it can still
    /// be added by itself.
    fn add(&mut self, root: &Path, is_trusted: bool) {
        let (mut pending, mut room, mut sum) = (vec![root.to_owned()], MOST_FILES, 0_u64);
        let mut entered = Vec::new();
        while let Some(path) = pending.pop() {
            let Ok(own) = path.symlink_metadata() else { continue };
            let target = own.is_symlink().then(|| path.metadata().ok()).flatten();
            let file = target.as_ref().unwrap_or(&own);
            let stamp = Stamp::of(file);
            if self.passed_over.contains(&stamp.identity) {
                continue;
            }
            let mut hasher = DefaultHasher::new();
            // A folder's own time is left out, since it also changes for a file that is passed over.
            (&path, own.is_symlink().then(|| Stamp::of(&own)), file.is_file().then_some(stamp))
                .hash(&mut hasher);
            sum = sum.wrapping_add(hasher.finish());
            let may_enter = own.is_dir() || file.is_dir() && is_trusted && path == root;
            if may_enter && !self.entered.contains(&stamp.identity) {
                entered.push(stamp.identity);
                let inside = fs::read_dir(&path).into_iter().flatten().flatten();
                for inner in inside.map(|item| item.path()).filter(|path| !is_leftover(path)) {
                    let Some(left) = room.checked_sub(1) else {
                        self.is_whole = false;
                        return;
                    };
                    room = left;
                    pending.push(inner);
                }
            }
        }
        self.entered.extend(entered);
        self.sum = self.sum.wrapping_add(sum);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_sees_a_file_behind_allow_read_but_nothing_that_grading_or_an_editor_leaves() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        write("referee.toml", "[language.python]\nallow-read = ['.']");
        write("lib/deep/tests.py", "1");
        let grade = Grade { contest: Some(folder.path().to_owned()), ..Grade::default() };
        let run_folder = folder.path().join("elsewhere");
        let mut inputs = Inputs::new(&grade, &run_folder);
        inputs.patterns = patterns_in(&grade.location().file()).unwrap();
        for (name, matters) in [
            ("lib/deep/tests.py", true),
            ("lib/.data", true),
            ("lib/deep/.tests.py.swp", false),
            ("lib/__pycache__/tests.pyc", false),
            ("runs/other/journal.jsonl", false),
            ("elsewhere/journal.jsonl", false),
        ] {
            let before = inputs.look();
            write(name, "changed");
            assert_eq!(inputs.look() != before, matters, "{name}");
        }
    }
}
