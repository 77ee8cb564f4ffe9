//! A case that is ready to be played.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::game::{
    Case, Game, InputError, Judge, Rules, Seed, check_seats, has_own_rules, judge_takes_seeds,
    seat_count,
};
use crate::text::{BYTE_ORDER_MARK, has_utf16_mark, read_file, tidy};
use crate::transcript::{Bytes, StoredParts};

/// A case with its name and origin. The text of an external game's case can be any bytes.
#[derive(Debug, Clone, Default)]
pub(crate) struct LoadedCase {
    pub name: String,
    pub text: Bytes,
    pub expected: Option<Vec<u8>>,
    /// The parts that lie in a run's store, and that transcripts name by hash.
    pub stored: Option<StoredParts>,
    /// In a later pass, the files that the validator has left in its feedback folder.
    pub feedback: Vec<(PathBuf, Vec<u8>)>,
    pub seed: Option<Seed>,
    pub properties: BTreeMap<String, String>,
    pub notices: Vec<String>,
    /// Whether the case depends on the seed.
    pub is_seeded: bool,
}

impl LoadedCase {
    pub(crate) fn new(name: String, case: Case, seed: &Seed) -> Self {
        let Case { text, properties, notices } = case;
        let (text, seed) = (Bytes(text.into_bytes()), Some(seed.clone()));
        Self { name, text, seed, properties, notices, is_seeded: true, ..Self::default() }
    }

    pub(crate) fn generate(
        game: &dyn Game,
        rules: &Rules,
        seed: &Seed,
    ) -> Result<Self, InputError> {
        Ok(Self::new(format!("seed {seed}"), game.generate(rules, &mut seed.rng())?, seed))
    }

    /// Calls `load` with the seed, or with one that is drawn. `notify` gets what loading has to say, and
    /// a drawn seed that the case depends on.
    pub(crate) fn announced<E>(
        seed: Option<Seed>,
        notify: &dyn Fn(String),
        load: impl FnOnce(&Seed) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let (is_drawn, seed) = (seed.is_none(), seed.unwrap_or_else(Seed::draw));
        let case = load(&seed)?;
        case.notices.iter().for_each(|text| notify(format!("{}: {text}", case.name)));
        if is_drawn && case.is_seeded {
            notify(format!("drew --seed {seed}"));
        }
        Ok(case)
    }

    /// Reads a case's file, or stdin for `-`.
    pub(crate) fn read(
        game: &dyn Game,
        rules: &Rules,
        seed: &Seed,
        path: &Path,
    ) -> Result<Self, InputError> {
        let name =
            if path == Path::new("-") { "stdin".to_owned() } else { path.display().to_string() };
        let mut problem = Self::parse(game, rules, seed, name, read_file(path)?)?;
        if !has_own_rules(game) {
            problem.expected =
                Self::expected_beside(path).map(|path| read_file(&path)).transpose()?;
        }
        Ok(problem)
    }

    pub(crate) fn parse(
        game: &dyn Game,
        rules: &Rules,
        seed: &Seed,
        name: String,
        bytes: Vec<u8>,
    ) -> Result<Self, InputError> {
        if !has_own_rules(game) {
            let how = match has_utf16_mark(&bytes) {
                true => Some("is in UTF-16"),
                false => {
                    bytes.starts_with(BYTE_ORDER_MARK).then_some("starts with a byte-order mark")
                }
            };
            let advice = "programs get it as it is, so save it as plain UTF-8 unless that is meant";
            let notices = Vec::from_iter(how.map(|how| format!("it {how}; {advice}")));
            let is_seeded = judge_takes_seeds(game, rules);
            let seed = is_seeded.then(|| seed.clone());
            return Ok(Self {
                name,
                text: Bytes(bytes),
                seed,
                is_seeded,
                notices,
                ..Self::default()
            });
        }
        let mut rng = seed.rng();
        let case = tidy(&bytes)
            .and_then(|text| game.read(&text, rules, &mut rng))
            .map_err(|error| error.in_file(&name))?;
        Ok(Self { is_seeded: rng.was_used(), ..Self::new(name, case, seed) })
    }

    /// Refuses a case that can be read but not played, such as a board with no answer.
    pub(crate) fn playable(self, game: &dyn Game, rules: &Rules) -> Result<Self, InputError> {
        let seats = seat_count(game, rules);
        check_seats(game, rules, seats)?;
        if has_own_rules(game) {
            let started = game.start_seats(&self.as_text(), rules, seats);
            started.map_err(|error| error.in_file(&self.name))?;
        }
        Ok(self)
    }

    /// The case's seed as a number that every language's integers hold. A seed that is already such a
    /// number is kept.
    pub(crate) fn seed_for_judge(&self) -> u32 {
        let seed = self.seed.as_ref().map_or_else(|| self.name.clone(), ToString::to_string);
        seed.parse().ok().filter(|number| *number < 1 << 31).unwrap_or_else(|| {
            let [a, b, c, d, ..] = blake3::derive_key("referee 2 case seed", seed.as_bytes());
            u32::from_le_bytes([a, b, c, d]) >> 1
        })
    }

    /// The case's seed as this judge gets it.
    pub(crate) fn shown_seed(&self, judge: &Judge) -> Option<String> {
        let seed = self.seed.as_ref()?;
        Some(if *judge == Judge::Rules {
            seed.to_string()
        } else {
            self.seed_for_judge().to_string()
        })
    }

    pub(crate) fn as_text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.text)
    }

    /// The answer file that goes with an external game's case: `1.ans` or `1.out` for `1.in`, and
    /// `01.a` for `01`.
    pub(crate) fn expected_beside(case: &Path) -> Option<PathBuf> {
        Self::answer_paths(case).find(|path| path.is_file())
    }

    /// Where a case's answer may lie, best first.
    pub(crate) fn answer_paths(case: &Path) -> impl Iterator<Item = PathBuf> {
        let paths = ["ans", "out", "a"].into_iter().map(|extension| case.with_extension(extension));
        paths.filter(move |path| path != case)
    }
}
