//! The cases that a kit gives a task, and the programs that could make its hidden ones.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use toml::Table;

use super::secrets::hash_of;
use super::{Kit, KitFile};
use crate::Error;
use crate::contest::cases::Made;
use crate::contest::seeds::{Seeds, generate};
use crate::contest::{CaseFile, Description, Place, Purpose, TaskDescription};
use crate::game::{Game, InputError, Seed, has_own_rules, judge_takes_seeds, seat_count};
use crate::process::{Interrupt, usable_cores};
use crate::program::Included;

const DEFAULT_CASES: u64 = Purpose::Contest.default_cases();
/// The letters and digits in a seed that cannot be found by trying.
const SAFE_SEED_LENGTH: usize = 24;

/// What a task's cases are made from, as far as a kit must know.
pub(super) struct TaskCases {
    /// The task's name.
    pub task: String,
    pub game: Arc<dyn Game>,
    pub place: Place,
    pub files: Vec<CaseFile>,
    /// The file of `case-lines`, all of whose cases are hidden.
    pub book: Option<PathBuf>,
    pub package: Option<PathBuf>,
    /// The time limit that its package's submissions have given it.
    pub measured_time: Option<Duration>,
    pub seats: usize,
    pub included: Option<Arc<Included>>,
    /// Why anyone could guess the seeds of its hidden cases, if that is so.
    pub(super) exposure: Option<&'static str>,
    /// The key and the spelling of the program that makes a hidden case of a seed that can be guessed.
    pub exposed_maker: Option<(&'static str, String)>,
    /// What its generator made of other seeds than the hidden ones, or why it made nothing.
    pub(super) stand_ins: Result<Vec<PathBuf>, String>,
}

impl TaskCases {
    /// `contest` gives the seed and the languages.
    pub(super) fn of(
        task: TaskDescription,
        contest: &Description,
        interrupt: &Interrupt,
    ) -> Result<Self, InputError> {
        let exposure = match &contest.seed {
            _ if task.assignment("seeds").is_some() => Some("seeds lists the hidden seeds"),
            Some(seed) if can_be_guessed(seed) => Some("the contest's seed can be guessed"),
            _ => None,
        };
        let rules = task.first_rules()?;
        let maker = match task.assignment("generator") {
            Some(generator) => Some(("generator", generator.word()?)),
            None if !judge_takes_seeds(&*task.game, &rules) => None,
            None => rules.text("judge").map(|judge| ("judge", judge)),
        };
        let makes_cases = task.files.is_empty()
            || ["cases", "seeds", "generator"].iter().any(|key| task.assignment(key).is_some());
        let exposure = exposure.filter(|_| makes_cases);
        let mut cases = Self {
            task: task.name.clone(),
            game: task.game.clone(),
            place: task.place.clone(),
            files: task.files.clone(),
            book: task.case_lines_file(),
            package: task.package.clone(),
            measured_time: None,
            seats: seat_count(&*task.game, &rules),
            included: task.included.clone(),
            exposure,
            exposed_maker: exposure.and(maker).map(|(key, program)| (key, program.to_owned())),
            stand_ins: Ok(Vec::new()),
        };
        if let Some(("generator", _)) = cases.exposed_maker {
            let alone = Description {
                tasks: vec![TaskDescription { files: Vec::new(), groups: None, ..task }],
                languages: contest.languages.clone(),
                ..Description::new(&contest.name, contest.helper.clone())
            };
            let made = cases.run_generator(alone, contest.seed.as_ref(), interrupt);
            cases.stand_ins = made.map_err(|error| error.to_string());
        }
        Ok(cases)
    }

    fn is_of_package(&self, file: &CaseFile) -> bool {
        let folder = file.path.parent().and_then(|folder| folder.canonicalize().ok());
        self.package
            .as_ref()
            .zip(folder)
            .is_some_and(|(root, folder)| folder.starts_with(root.join("data/sample")))
    }

    /// For a generator that the kit cannot have, returns the samples that it makes if the task has none.
    fn run_generator(
        &mut self,
        description: Description,
        seed: Option<&Seed>,
        interrupt: &Interrupt,
    ) -> Result<Vec<PathBuf>, Error> {
        let (mut contest, mut made) = (description.seal()?, Vec::new());
        if let Made::Seeded { generator: Some(generator), .. } = &contest.tasks[0].cases.made
            && !self.files.iter().any(|file| file.is_sample)
        {
            let seeds = Seeds::Drawn(DEFAULT_CASES).named(&Seed::new("kit"));
            let seeds = Vec::from_iter(seeds.into_iter().map(|(_, seed)| seed));
            made = generate(generator, &seeds, &contest.builder, usable_cores(), interrupt)?;
        }
        // The hidden cases are made too, so that nothing in the kit is the same as one.
        contest.make_cases(seed.unwrap_or(&Seed::new("")), usable_cores(), interrupt)?;
        self.files.append(&mut contest.tasks[0].cases.files);
        let hidden = self.files.iter().filter(|file| !file.is_sample);
        let mut seen: HashSet<_> = hidden.map(|file| hash_of(&file.path)).collect();
        made.retain(|path| seen.insert(hash_of(path)));
        Ok(made)
    }
}

/// Whether a seed looks chosen by a person, and not drawn.
fn can_be_guessed(seed: &Seed) -> bool {
    let is_drawn = |word: &str| {
        word.len() >= SAFE_SEED_LENGTH && word.chars().collect::<HashSet<_>>().len() >= 10
    };
    !seed.to_string().split(|next: char| !next.is_alphanumeric()).any(is_drawn)
}

impl Kit {
    /// Leaves a task its samples, and the cases that a new seed makes. Returns whether it has any.
    pub(super) fn add_cases(
        &mut self,
        task: &mut Table,
        cases: &TaskCases,
        game: &dyn Game,
        folder: &str,
    ) -> bool {
        let name = &cases.task;
        // A package's own samples are copied with it.
        let is_own = |file: &&CaseFile| !cases.is_of_package(file);
        let mut samples = self.add_samples(cases.files.iter().filter(is_own), folder);
        for (number, made) in (1..).zip(cases.stand_ins.iter().flatten()) {
            let place = format!("samples/{folder}/made-{number:02}.in");
            self.files.insert(place.clone().into(), KitFile::CopyOf(made.clone()));
            samples.push(place);
        }
        let exposure = cases.exposure.unwrap_or_default();
        match &cases.exposed_maker {
            Some(("generator", _)) => {
                self.note(format!(
                    "{name}: left out the generator: {exposure}, so it would make the hidden cases"
                ));
                if let Err(cause) = &cases.stand_ins {
                    self.note(format!("{name}: the generator made no samples: {cause}"));
                }
                self.drop_keys(task, &["seeds"], "it is secret");
                task.retain(|key, _| !["generator", "cases"].contains(&key));
            }
            Some(_) => {
                self.note(format!(
                    "{name} is left out: {exposure}, so its judge would make the hidden cases; \
                     without seed and seeds, they are drawn and stay secret"
                ));
                return false;
            }
            None if cases.exposure.is_some() && has_own_rules(game) => self.note(format!(
                "{name}: {exposure}, so anyone who has this program can make the hidden cases; \
                 without seed and seeds, they are drawn and stay secret"
            )),
            None => {}
        }
        let had_seeds = task.contains_key("seeds");
        let asks_for_cases = task.get("cases").is_some_and(|count| count.as_integer() != Some(0));
        let makes_cases = has_own_rules(game) && cases.exposed_maker.is_none()
            || had_seeds
            || asks_for_cases
            || task.contains_key("generator");
        self.drop_keys(task, &["case-files", "case-lines", "seeds"], "it is secret");
        self.drop_keys(task, &["group"], "its cases are secret");
        task.remove("sample-files");
        if makes_cases && !asks_for_cases && (had_seeds || samples.is_empty()) {
            task.insert("cases".into(), (DEFAULT_CASES as i64).into());
        }
        let has_cases = makes_cases || !samples.is_empty() || cases.package.is_some();
        task.extend((!samples.is_empty()).then(|| ("sample-files".to_owned(), samples.into())));
        if !has_cases {
            self.note(format!("{name} has no sample-files, so it is left out"));
        }
        has_cases
    }

    /// Copies the samples with their answers, and returns the path of each.
    fn add_samples<'a>(
        &mut self,
        files: impl Iterator<Item = &'a CaseFile>,
        folder: &str,
    ) -> Vec<String> {
        let mut samples = Vec::new();
        for (number, file) in files.filter(|file| file.is_sample).enumerate() {
            let place = |folder: &str, path: &Path| {
                Path::new("samples").join(folder).join(path.file_name().unwrap_or_default())
            };
            let is_taken = file.paths().any(|path| self.files.contains_key(&place(folder, &path)));
            let folder =
                if is_taken { format!("{folder}/more-{}", number + 1) } else { folder.into() };
            samples.push(place(&folder, &file.path).to_string_lossy().into_owned());
            self.files
                .extend(file.paths().map(|path| (place(&folder, &path), KitFile::CopyOf(path))));
        }
        samples
    }
}
