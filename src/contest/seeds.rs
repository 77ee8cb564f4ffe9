//! Seeds of cases, and the cases that a generator makes of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Mutex;

use crate::Error;
use crate::game::{InputError, Seed};
use crate::process::{Interrupt, Launcher};
use crate::program::{Builder, Entry, Settings, Unready};

/// Cases from seeds are each made before the first match, and listed in the plan.
pub(super) const MOST_SEEDS: u64 = 100_000;
/// Every language has an integer that holds 31 bits.
const SEED_LIMIT: u64 = 1 << 31;

pub(crate) enum Seeds {
    /// This many, derived from the run's seed.
    Drawn(u64),
    Listed(SeedList),
}

/// Seeds as they are typed: `0-99`, `7` or `1,5-9`.
#[derive(Debug, Clone)]
pub(crate) struct SeedList(Vec<u64>);

impl FromStr for SeedList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut seeds, mut seen) = (Vec::new(), BTreeSet::new());
        for part in text.split(',') {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let number =
                |text: &str| text.trim().parse::<u64>().ok().filter(|seed| *seed < SEED_LIMIT);
            let Some((first, last)) = number(first).zip(number(last)).filter(|(a, b)| a <= b)
            else {
                return Err(format!(
                    "use numbers and rising ranges below {SEED_LIMIT}, such as 0-99 or 1,5-9"
                ));
            };
            if seeds.len() as u64 + (last - first) >= MOST_SEEDS {
                return Err(format!("use at most {MOST_SEEDS} seeds"));
            }
            seeds.extend((first..=last).filter(|seed| seen.insert(*seed)));
        }
        Ok(Self(seeds))
    }
}

impl SeedList {
    /// The first `count` seeds. A list that is too short goes on from its largest seed.
    pub(super) fn resized(self, count: u64) -> Self {
        let next = self.0.iter().max().map_or(0, |largest| largest + 1);
        Self(self.0.into_iter().chain(next..SEED_LIMIT).take(count as usize).collect())
    }
}

impl Seeds {
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Drawn(count) => *count as usize,
            Self::Listed(seeds) => seeds.0.len(),
        }
    }

    /// The number that names each case, and its seed. A drawn seed is no part of the name, since
    /// programs get their own seeds from that.
    pub(super) fn named(&self, task_seed: &Seed) -> Vec<(u64, u64)> {
        let draw =
            |name: u64| task_seed.derive(&name.to_string()).rng().below(SEED_LIMIT as usize) as u64;
        match self {
            Self::Listed(seeds) => seeds.0.iter().map(|&seed| (seed, seed)).collect(),
            Self::Drawn(count) => (1..=*count).map(|name| (name, draw(name))).collect(),
        }
    }

    /// The one seed that `--seed` stands for: itself, if it is a number that a generator can take.
    pub(super) fn one(seed: &Seed) -> Self {
        seed.to_string()
            .parse()
            .ok()
            .filter(|seeds: &SeedList| seeds.0.len() == 1)
            .map_or(Self::Drawn(1), Self::Listed)
    }
}

/// The file of each seed's case, or the failure of the first seed that has none.
pub(super) fn generate(
    (entry, settings): &(Entry, Settings),
    seeds: &[u64],
    builder: &Builder,
    jobs: usize,
    interrupt: &Interrupt,
) -> Result<Vec<PathBuf>, Error> {
    let blame = |what: String, error: Unready| match (interrupt.check(), error) {
        (Err(interrupted), _) => Error::from(interrupted),
        (_, Unready::BuildFailed(how)) => {
            InputError::new(format!("{what}: {how}")).in_file(&entry.spelling).into()
        }
        (_, error) => std::io::Error::other(error).into(),
    };
    let start = || Launcher::start(&builder.helper, settings.sandbox, interrupt);
    let generator =
        builder.generator(entry, (&settings.allow_read, settings.judge_time), &mut start()?);
    let generator =
        generator.map_err(|error| blame("the generator is not ready".to_owned(), error))?;
    let left = Mutex::new(Some(seeds.iter().enumerate()));
    let work = || {
        let (mut launcher, mut made) = (start()?, Vec::new());
        while let Some((at, &seed)) = left.lock().ok().and_then(|mut left| left.as_mut()?.next()) {
            let case = generator.case(seed, &mut launcher);
            if case.is_err() || interrupt.is_raised() {
                left.lock().into_iter().for_each(|mut left| *left = None);
            }
            made.push((
                at,
                case.map_err(|error| blame(format!("the generator failed on seed {seed}"), error)),
            ));
        }
        interrupt.check().map(|()| made)
    };
    let mut made = BTreeMap::new();
    std::thread::scope(|scope| {
        let threads = (0..jobs.min(seeds.len()))
            .map(|_| std::thread::Builder::new().spawn_scoped(scope, work));
        for thread in threads.collect::<Result<Vec<_>, _>>()? {
            made.extend(thread.join().map_err(|_| std::io::Error::other("a worker has failed"))??);
        }
        std::io::Result::Ok(())
    })?;
    made.into_values().collect()
}
