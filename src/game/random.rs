use std::fmt;

use rand::{Rng as _, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

/// A number or any text. It is always written as a string, since JSON and TOML lose large integers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Seed(String);

impl Seed {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// 128 bits from the operating system.
    pub(crate) fn draw() -> Self {
        Self(format!("{:032x}", rand::random::<u128>()))
    }

    /// A seed for one purpose, from which this one cannot be worked out.
    pub(crate) fn derive(&self, purpose: &str) -> Self {
        let key = blake3::derive_key("referee 1 derived seed", self.0.as_bytes());
        Self(blake3::keyed_hash(&key, purpose.as_bytes()).to_hex()[..32].to_owned())
    }

    pub(crate) fn rng(&self) -> Rng {
        Rng::new(&self.0)
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Random numbers that are the same for a seed on every machine and in every release.
///
/// It takes only raw words from ChaCha8, because the ranges and shuffles of libraries change.
#[derive(Debug, Clone)]
pub struct Rng {
    words: ChaCha8Rng,
    /// The seed of the streams that this one [shares](Self::shared) with the other cases of a suite.
    suite: String,
}

impl Rng {
    /// The stream of a seed.
    pub fn new(seed: &str) -> Self {
        let key = blake3::derive_key("referee 1 random stream", seed.as_bytes());
        Self { words: ChaCha8Rng::from_seed(key), suite: String::new() }
    }

    /// Makes this the stream of one case of the suite that has this seed.
    #[must_use]
    pub fn in_suite(self, seed: &str) -> Self {
        Self { suite: seed.to_owned(), ..self }
    }

    /// A stream that every case of a suite gets for this name, so that cases can be made to match.
    pub fn shared(&self, name: &str) -> Self {
        Seed::new(&*self.suite).derive(name).rng()
    }

    /// A number from 0 up to but not including `bound`, all equally likely.
    ///
    /// # Panics
    ///
    /// If `bound` is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u64;
        // Words past the last whole multiple of the bound would favour small numbers.
        let fair_words = u64::MAX - u64::MAX % bound;
        loop {
            let word = self.words.next_u64();
            if word < fair_words {
                return (word % bound) as usize;
            }
        }
    }

    /// Whether any number has been drawn from this stream.
    pub(crate) fn was_used(&self) -> bool {
        self.words.get_word_pos() > 0
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.words.next_u64() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// One of the items, or `None` if there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        (!items.is_empty()).then(|| &items[self.below(items.len())])
    }
}
