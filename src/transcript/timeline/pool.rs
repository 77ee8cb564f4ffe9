//! Stores each distinct value once. A player sees the same few views again and again.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

pub(super) struct Pool<T> {
    values: Vec<Arc<T>>,
    numbers: HashMap<Arc<T>, u32>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T: Eq + Hash> Pool<T> {
    /// The value's number, and whether it is new.
    pub(super) fn add(&mut self, value: T) -> (u32, bool) {
        if let Some(&number) = self.numbers.get(&value) {
            return (number, false);
        }
        let (number, value) = (self.values.len() as u32, Arc::new(value));
        self.values.push(value.clone());
        self.numbers.insert(value, number);
        (number, true)
    }

    pub(super) fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}

/// Bytes, compressed if they are many: a view at a large radius is megabytes of little.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Packed {
    Plain(Vec<u8>),
    Compressed(Box<[u8]>),
}

impl Packed {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        match (bytes.len() > 4096).then(|| zstd::bulk::compress(&bytes, 1)) {
            Some(Ok(compressed)) => Self::Compressed(compressed.as_slice().into()),
            _ => Self::Plain(bytes),
        }
    }

    pub(super) fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Plain(bytes) => bytes.into(),
            Self::Compressed(bytes) => zstd::decode_all(&bytes[..]).unwrap_or_default().into(),
        }
    }
}
