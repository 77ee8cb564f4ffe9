//! Polynomial hashes of blocks of cells, modulo the prime 2⁶¹ − 1.
//!
//! Every hash match is then compared cell by cell. So the keys affect only the time that is taken,
//! and they are random so that no input can be built to collide.

const PRIME: u64 = (1 << 61) - 1;

/// What a hash is multiplied by for each step down, and for each step across.
#[derive(Debug, Clone, Copy)]
pub(super) struct Keys {
    pub(super) down: u64,
    pub(super) across: u64,
}

impl Keys {
    pub(super) fn random() -> Self {
        Self { down: rand::random_range(2..PRIME), across: rand::random_range(2..PRIME) }
    }

    /// Keys under which a hash is a plain sum, so that many blocks collide.
    #[cfg(test)]
    pub(super) const COLLIDING: Self = Self { down: 1, across: 1 };
}

/// `a × b + c`, where all three are below the prime.
pub(super) fn multiply_add(a: u64, b: u64, c: u64) -> u64 {
    let wide = u128::from(a) * u128::from(b) + u128::from(c);
    let folded = (wide as u64 & PRIME) + (wide >> 61) as u64;
    folded.min(folded.wrapping_sub(PRIME))
}

/// 1, `key`, `key`², ...
pub(super) fn powers(key: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(1), move |&power| Some(multiply_add(power, key, 0)))
}

/// The hash of a window of fixed length that slides along a sequence.
#[derive(Clone, Copy)]
pub(super) struct Window {
    key: u64,
    /// The negated weight of the oldest item, which takes it out of the hash.
    leaving: u64,
}

impl Window {
    pub(super) fn new(key: u64, length: usize) -> Self {
        Self { key, leaving: PRIME - (0..length).fold(1, |power, _| multiply_add(power, key, 0)) }
    }

    pub(super) fn slide(self, hash: u64, entering: u64, leaving: u64) -> u64 {
        multiply_add(hash, self.key, multiply_add(leaving, self.leaving, entering))
    }
}
