//! Where a task's cases come from: files, and then the game's suite or a list of seeds.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::patterns::{expand, is_pattern};
use super::seeds::{MOST_SEEDS, Seeds, generate};
use super::{LentCase, Purpose, RuleGrid, TaskSettings};
use crate::Error;
use crate::game::{Case, Game, InputError, Rng, Rules, Seed, has_own_rules, judge_takes_seeds};
use crate::judge::LoadedCase;
use crate::process::Interrupt;
use crate::program::{Builder, Entry, Settings};
use crate::text::{quote, read_file};

const MOST_SEEDS_BY_DEFAULT: u64 = 1000;

pub(crate) struct Cases {
    pub files: Vec<CaseFile>,
    /// Those that follow the files.
    pub made: Made,
    /// By their turns, the cases that a baseline played, which stand in for those of the suite.
    pub lent: Vec<Option<LentCase>>,
}

pub(crate) enum Made {
    /// This many of the game's suite, each made when it is played.
    Suite(u64),
    /// One for each seed. [`Cases::make`] turns them into files before the first match.
    Seeded { seeds: Seeds, generator: Option<Box<(Entry, Settings)>> },
}

impl Default for Made {
    fn default() -> Self {
        Self::Suite(0)
    }
}

impl Cases {
    /// Settles which cases are made, besides the files.
    pub(super) fn settle(
        files: Vec<CaseFile>,
        generator: Option<Box<(Entry, Settings)>>,
        (chosen, purpose): (&TaskSettings, Purpose),
        (game, rules): (&dyn Game, &Rules),
    ) -> Result<Self, InputError> {
        let default =
            if files.is_empty() || generator.is_some() { purpose.default_cases() } else { 0 };
        let made = match (&chosen.seeds, game.suite_size(rules)) {
            (Some(_), _)
                if generator.is_none()
                    && !has_own_rules(game)
                    && !judge_takes_seeds(game, rules) =>
            {
                return Err(InputError::new(
                    "nothing here takes a seed; name a generator, or give the judge {seed}",
                ));
            }
            (Some(seeds), _) => Made::Seeded { seeds: Seeds::Listed(seeds.clone()), generator },
            _ if generator.is_some() || files.is_empty() && judge_takes_seeds(game, rules) => {
                let count = chosen.cases.unwrap_or(default.min(MOST_SEEDS_BY_DEFAULT));
                if count > MOST_SEEDS {
                    return Err(InputError::new(format!(
                        "at most {MOST_SEEDS} cases can be made from seeds"
                    )));
                }
                Made::Seeded { seeds: Seeds::Drawn(count), generator }
            }
            (None, size) => {
                Made::Suite(chosen.cases.or(size).unwrap_or(default).min(size.unwrap_or(u64::MAX)))
            }
        };
        Ok(Self { files, made, lent: Vec::new() })
    }

    pub(crate) fn count(&self) -> usize {
        self.files.len().saturating_add(match &self.made {
            Made::Suite(count) => *count as usize,
            Made::Seeded { seeds, .. } => seeds.count(),
        })
    }

    /// The program that makes them from seeds, if one does.
    pub(crate) fn generator(&self) -> Option<&Entry> {
        let Made::Seeded { generator, .. } = &self.made else { return None };
        generator.as_ref().map(|generator| &generator.0)
    }

    /// How many come from the game's suite.
    pub(crate) fn of_suite(&self) -> u64 {
        if let Made::Suite(count) = self.made { count } else { 0 }
    }

    /// The case of the suite that takes this turn.
    pub(super) fn suite_case(
        &self,
        turn: u64,
        (game, rules): (&dyn Game, &Rules),
        rng: &mut Rng,
    ) -> Result<Case, InputError> {
        match self.lent.get(turn as usize) {
            Some(Some(lent)) => lent.read(),
            _ => game.suite_case(turn, rules, rng),
        }
    }

    /// Keeps only the case that its generator makes of this seed, and says whether it has one.
    pub(crate) fn keep_one_seed(&mut self, seed: &Seed) -> bool {
        let Made::Seeded { seeds, generator: Some(_) } = &mut self.made else { return false };
        (*seeds, self.files) = (Seeds::one(seed), Vec::new());
        true
    }

    /// Whether [`make`](Self::make) will derive seeds from the run's.
    pub(crate) fn draws_seeds(&self) -> bool {
        matches!(self.made, Made::Seeded { seeds: Seeds::Drawn(1..), .. })
    }

    /// A case's position among those of its own kind, which picks the values of mixed rules.
    pub(super) fn turn(&self, case: usize) -> u64 {
        case.checked_sub(self.files.len()).unwrap_or(case) as u64
    }

    /// Adds the case of each seed to the files, running the generator on `jobs` threads.
    pub(super) fn make(
        &mut self,
        task_seed: &Seed,
        builder: &Builder,
        jobs: usize,
        interrupt: &Interrupt,
    ) -> Result<(), Error> {
        let Made::Seeded { seeds, generator } = &self.made else { return Ok(()) };
        let named = seeds.named(task_seed);
        let seeds: Vec<u64> = named.iter().map(|(_, seed)| *seed).collect();
        let paths = generator
            .as_deref()
            .map(|generator| generate(generator, &seeds, builder, jobs, interrupt));
        let mut paths = paths.transpose()?.unwrap_or_default().into_iter();
        self.files.extend(named.into_iter().map(|(name, seed)| CaseFile {
            name: name.to_string(),
            path: paths.next().unwrap_or_default(),
            seed: Some(seed),
            ..CaseFile::default()
        }));
        self.made = Made::default();
        Ok(())
    }
}

/// A case that is known before the first match: a file, a seed, or a file made from a seed.
#[derive(Debug, Clone, Default)]
pub(crate) struct CaseFile {
    /// Its path as the user wrote it, or its number.
    pub name: String,
    /// Empty for a case that is only a seed.
    pub path: PathBuf,
    /// The case's own text, if that is only a part of its file.
    pub part: Option<String>,
    /// The bytes of the case and of its answer, as far as a run keeps its copies of them in memory.
    pub cached: [Option<Arc<[u8]>>; 2],
    /// An external game's expected answer. Without one, it is looked for beside the file.
    pub answer: Option<PathBuf>,
    pub seed: Option<u64>,
    pub is_sample: bool,
    /// Rules that hold for this case alone.
    pub rules: RuleGrid,
}

impl CaseFile {
    pub(super) fn answer_path(&self) -> Option<PathBuf> {
        let beside = || LoadedCase::expected_beside(&self.path);
        self.part.is_none().then(|| self.answer.clone().or_else(beside)).flatten()
    }

    /// It, and an external game's answer.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> + use<> {
        [self.path.clone()].into_iter().chain(self.answer_path())
    }

    /// `inspect` sees the bytes of each file that is read.
    pub(crate) fn load(
        &self,
        (game, rules): (&dyn Game, &Rules),
        task_seed: &Seed,
        inspect: &mut dyn FnMut(&[u8]),
    ) -> Result<LoadedCase, InputError> {
        let (own_seed, has_judge) =
            (self.seed.map(|seed| Seed::new(seed.to_string())), !has_own_rules(game));
        let seed =
            own_seed.clone().unwrap_or_else(|| task_seed.derive(&format!("file {}", self.name)));
        let [text, answer] = self.cached.each_ref().map(Option::as_deref);
        let text = text.or(self.part.as_deref().map(str::as_bytes));
        let mut read = |path: &Path, cached: Option<&[u8]>| {
            let bytes = cached.map_or_else(|| read_file(path), |bytes| Ok(bytes.to_vec()));
            bytes.inspect(|bytes| inspect(bytes))
        };
        let mut case = match self.path == Path::new("") {
            true if has_judge => LoadedCase::default(),
            true => LoadedCase::generate(game, rules, &seed)?,
            false => LoadedCase::parse(
                game,
                rules,
                &seed,
                match self.seed {
                    Some(seed) => format!("the generator's case for seed {seed}"),
                    None if self.part.is_some() => self.name.clone(),
                    None => self.path.display().to_string(),
                },
                read(&self.path, text)?,
            )?,
        };
        if has_judge {
            case.expected = self.answer_path().map(|path| read(&path, answer)).transpose()?;
        }
        if own_seed.is_some() {
            (case.seed, case.is_seeded) = (own_seed, false);
        }
        Ok(LoadedCase { name: self.name.clone(), ..case })
    }

    /// The cases that a file, a folder or a glob under `base` stands for, in order. A folder's
    /// subfolders count too.
    pub(super) fn find(
        pattern: &str,
        base: &Path,
        game: &dyn Game,
    ) -> Result<Vec<Self>, InputError> {
        let inside = format!("{}/**/*", glob::Pattern::escape(pattern.trim_end_matches('/')));
        let is_folder = !pattern.is_empty() && base.join(pattern).is_dir();
        let found = expand(if is_folder { &inside } else { pattern }, base)?.into_iter();
        let files = found.filter(|found| found.path.is_file());
        let files = Vec::from_iter(files.map(|file| Self {
            name: file.name,
            path: file.path,
            ..Self::default()
        }));
        if is_folder && !has_own_rules(game) {
            files.iter().try_for_each(|file| file.refuse_answer_in(&base.join(pattern)))?;
        }
        match files.is_empty() {
            true if is_folder => {
                Err(InputError::new(format!("the folder {} holds no file", quote(pattern))))
            }
            true => Err(InputError::new(format!("{} matches no file", quote(pattern)))),
            false => Ok(files),
        }
    }

    /// In layouts such as `1/input.txt` with `1/output.txt`, or `in/1.txt` with `out/1.txt`, a judge
    /// would be given each answer as a case.
    fn refuse_answer_in(&self, folder: &Path) -> Result<(), InputError> {
        const ANSWERS: [&str; 7] =
            ["out", "output", "outputs", "ans", "answer", "answers", "expected"];
        let inner = self.path.strip_prefix(folder).unwrap_or(Path::new("")).with_extension("");
        let is_answer = |part: &OsStr| ANSWERS.iter().any(|word| part.eq_ignore_ascii_case(word));
        match inner.iter().count() > 1 && inner.iter().any(is_answer) {
            true => Err(InputError::new(format!(
                "{} is named like an answer, and would be played as a case; put each answer beside \
                 its case, as 1.ans for 1.in, or name only the cases with a glob",
                quote(&self.name)
            ))),
            false => Ok(()),
        }
    }

    /// Finds each file's expected answer, and drops the files that are another's.
    pub(super) fn drop_answers(files: &mut Vec<Self>) {
        let listed: HashSet<PathBuf> = files.iter().map(|file| file.path.clone()).collect();
        // Asking the disk is slow, and can wait for a file whose answer cannot be in the list.
        for file in files.iter_mut() {
            if LoadedCase::answer_paths(&file.path).any(|path| listed.contains(&path)) {
                file.answer = file.answer_path();
            }
        }
        let answers: HashSet<PathBuf> =
            files.iter().filter_map(|file| file.answer.clone()).collect();
        files.retain(|file| !answers.contains(&file.path));
    }

    /// The cases that `--case` names.
    pub(crate) fn typed(paths: &[PathBuf], game: &dyn Game) -> Result<Vec<Self>, InputError> {
        let mut files = Vec::new();
        for path in paths {
            let name = path.display().to_string();
            if path.is_dir() || !path.exists() && is_pattern(&name, Path::new("")) {
                let mut found = Self::find(&name, Path::new(""), game)?;
                if !has_own_rules(game) {
                    Self::drop_answers(&mut found);
                }
                files.extend(found);
            } else if path == Path::new("-") || path.exists() && !path.is_file() {
                let cause = "a run reads its cases more than once, so each must be a plain file";
                return Err(InputError::new(cause).in_file(name));
            } else {
                files.push(Self { name, path: path.clone(), ..Self::default() });
            }
        }
        // A file that is named again is a case of its own, with its own seeds.
        let mut times_named = HashMap::new();
        for file in &mut files {
            let times =
                times_named.entry(file.path.clone()).and_modify(|times| *times += 1).or_insert(1);
            if *times > 1 {
                file.name += &format!(" ({times})");
            }
        }
        Ok(files)
    }
}

/// A case that is ready for any entry of its task.
#[derive(Clone)]
pub(crate) struct TaskCase {
    pub loaded: LoadedCase,
    /// The rules that were given, each with its one value in this case.
    pub rules: RuleGrid,
    /// Those values with the game's defaults.
    pub all_rules: Rules,
    /// What the players' own seeds are derived from.
    pub label: String,
}

impl TaskCase {
    /// A case that is played by itself, as the first of a suite would be.
    pub(crate) fn alone(loaded: LoadedCase, all_rules: Rules) -> Self {
        Self { loaded, rules: all_rules.iter().collect(), all_rules, label: "1".to_owned() }
    }
}
