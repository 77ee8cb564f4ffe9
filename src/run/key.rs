use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A hash of all that a result depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key([u8; 16]);

impl Key {
    pub(super) fn of(parts: &impl Serialize) -> Self {
        let mut hasher = blake3::Hasher::new();
        serde_json::to_writer(&mut hasher, parts).expect("keys are made of strings and numbers");
        Self::from(hasher)
    }

    /// Hashes more bytes into the key. Stored runs find their matches by this, so it can never change.
    pub(super) fn and(self, more: &[u8]) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.0).update(more);
        Self::from(hasher)
    }

    pub(super) fn with(self, other: Self) -> Self {
        self.and(&other.0)
    }

    fn from(hasher: blake3::Hasher) -> Self {
        let mut key = [0; 16];
        key.copy_from_slice(&hasher.finalize().as_bytes()[..16]);
        Self(key)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:032x}", u128::from_be_bytes(self.0)))
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let number =
            u128::from_str_radix(&String::deserialize(from)?, 16).map_err(D::Error::custom)?;
        Ok(Self(number.to_be_bytes()))
    }
}
