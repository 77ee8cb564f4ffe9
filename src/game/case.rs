use std::collections::BTreeMap;

/// One maze, board or matrix, with nothing left to chance.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case {
    /// What `gen` prints, a transcript stores and [`Game::start`](super::Game::start) takes.
    pub text: String,
    /// What `bench --by` can group it by, such as `size`.
    pub properties: BTreeMap<String, String>,
    /// What the user should hear about how the file was read.
    pub notices: Vec<String>,
}

impl Case {
    /// The property that cases share when they are one case, played more than once.
    pub(crate) const REPEAT: &str = "repeat";

    /// A case with no properties.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), properties: BTreeMap::new(), notices: Vec::new() }
    }

    /// Adds a property.
    #[must_use]
    pub fn property(mut self, name: &str, value: impl ToString) -> Self {
        self.properties.insert(name.to_owned(), value.to_string());
        self
    }
}

/// What a reference solver found.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solution {
    /// The bytes that `solve` prints. Under the default rules, a player that writes them wins.
    Answer(Vec<u8>),
    /// There is no answer, for this reason. `solve` exits 1.
    Impossible(String),
    /// How many answers there are, where a rule asks for that. `solve` exits 1 if there is none.
    Count(u64),
}
