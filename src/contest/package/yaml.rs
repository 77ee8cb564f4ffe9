//! The YAML files of a package, as maps whose errors name the file, the line and the key.

use std::marker::PhantomData;
use std::path::Path;
use std::rc::Rc;

use serde::Deserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::Spanned;

use super::constants::Constants;
use super::unsupported;
use crate::game::InputError;
use crate::text::{did_you_mean, quote, read_file, tidy, visible};

/// A file's top-level map, or one inside it. A key without a value counts as absent.
#[derive(Clone, Default)]
pub(super) struct Yaml {
    file: String,
    text: Rc<str>,
    /// The keys that lead from the top of the file to this map.
    path: Vec<String>,
    map: Map<String, Value>,
}

impl Yaml {
    /// A file that is not there is an empty map.
    pub(super) fn read(path: &Path) -> Result<Self, InputError> {
        Self::read_filled(path, &Constants::default())
    }

    pub(super) fn read_filled(path: &Path, constants: &Constants) -> Result<Self, InputError> {
        let file = path.display().to_string();
        if path.symlink_metadata().is_err() {
            return Ok(Self { file, ..Self::default() });
        }
        let text =
            tidy(&constants.fill(&read_file(path)?)).map_err(|error| error.in_file(&file))?.into();
        let mut yaml = Self { file, text, ..Self::default() };
        yaml.map = yaml.parse::<Option<_>>()?.unwrap_or_default();
        Ok(yaml)
    }

    /// The whole file as a type, in which a string keeps the spelling of a number.
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        serde_saphyr::from_str(&self.text).map_err(|error| {
            InputError::new(visible(error.without_snippet().to_string())).in_file(&self.file)
        })
    }

    /// The text of the single value under these keys. `1.50` and `010` keep their spelling.
    pub(super) fn spelling(&self, keys: &[&str]) -> Option<String> {
        self.seek(keys)?.1
    }

    /// The line of the last of these keys, and the value under it.
    fn seek<T: DeserializeOwned>(&self, keys: &[&str]) -> Option<(u64, T)> {
        let keys = Vec::from_iter(self.path.iter().map(String::as_str).chain(keys.iter().copied()));
        let seek = Seek(&keys, PhantomData);
        serde_saphyr::with_deserializer_from_str(&self.text, |from| seek.deserialize(from)).ok()?
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.map.keys().map(String::as_str)
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.map.get(key).filter(|value| !value.is_null())
    }

    pub(super) fn error(&self, key: &str, cause: impl Into<String>) -> InputError {
        match self.seek(&[key]) {
            Some((line, IgnoredAny)) => InputError::at_line(line as usize, cause),
            None => InputError::new(cause),
        }
        .in_file(&self.file)
    }

    /// Refuses a feature that this key asks for.
    pub(super) fn refuse(&self, key: &str, feature: &str) -> InputError {
        self.error(key, unsupported(feature))
    }

    /// A key that is not known may be a feature, or a slip for one that matters.
    pub(super) fn allow_only(&self, known: &[&str]) -> Result<(), InputError> {
        let Some(key) = self.keys().find(|key| !known.contains(key)) else { return Ok(()) };
        let hint = did_you_mean(key, known.iter().copied());
        Err(self.error(
            key,
            unsupported(&format!("the key {}", quote(key))) + &hint.unwrap_or_default(),
        ))
    }

    pub(super) fn map(&self, key: &str) -> Result<Self, InputError> {
        let map = match self.get(key) {
            None => Map::new(),
            Some(Value::Object(map)) => map.clone(),
            Some(_) => return Err(self.error(key, format!("{} must be a map", visible(key)))),
        };
        let path = [&self.path[..], &[key.to_owned()]].concat();
        Ok(Self { file: self.file.clone(), text: self.text.clone(), path, map })
    }

    /// The words of a string, or the items of a list.
    pub(super) fn words(&self, key: &str) -> Result<Option<Vec<String>>, InputError> {
        let word = |value: &Value| match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            _ => Err(self.error(key, format!("{key} must be a string or a list of strings"))),
        };
        let words = |value: &Value| match value {
            Value::Array(items) => items.iter().map(word).collect(),
            _ => Ok(word(value)?.split_whitespace().map(str::to_owned).collect()),
        };
        self.get(key).map(words).transpose()
    }

    pub(super) fn word(&self, key: &str) -> Result<Option<String>, InputError> {
        Ok(self.words(key)?.map(|words| words.join(" ")))
    }

    pub(super) fn score(&self, key: &str) -> Result<Option<f64>, InputError> {
        let score = |word: String| {
            let score = word.parse().ok().filter(|score: &f64| score.is_finite());
            score.ok_or_else(|| self.error(key, format!("{key} must be a number")))
        };
        self.word(key)?.map(score).transpose()
    }

    /// Two numbers that do not fall, or one that is both ends. They may be infinite.
    pub(super) fn range(&self, key: &str) -> Result<Option<[f64; 2]>, InputError> {
        let Some(words) = self.words(key)? else { return Ok(None) };
        let ends: Option<Vec<f64>> = words.iter().map(|word| word.parse().ok()).collect();
        match ends.as_deref() {
            Some(&[only]) if only.is_finite() => Ok(Some([only; 2])),
            Some(&[low, high]) if low <= high => Ok(Some([low, high])),
            _ => {
                Err(self
                    .error(key, format!("{key} must be a number, or the lowest and the highest")))
            }
        }
    }

    pub(super) fn number(&self, key: &str) -> Result<Option<f64>, InputError> {
        let number = |value: &Value| {
            let number = value.as_str().map_or(value.to_string(), str::to_owned);
            positive(&number).ok_or_else(|| self.error(key, format!("{key} {NUMBER_RANGE}")))
        };
        self.get(key).map(number).transpose()
    }
}

/// Follows keys into maps, and gives the line of the last key with the value under it.
struct Seek<'a, T>(&'a [&'a str], PhantomData<T>);

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for Seek<'_, T> {
    type Value = Option<(u64, T)>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_map(self)
    }
}

impl<'de, T: DeserializeOwned> Visitor<'de> for Seek<'_, T> {
    type Value = Option<(u64, T)>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut found = None;
        while let Some(key) = map.next_key::<Spanned<String>>()? {
            match self.0.strip_prefix(&[key.value.as_str()]) {
                Some([]) => found = Some((key.referenced.line(), map.next_value()?)),
                Some(rest) => found = map.next_value_seed(Seek(rest, PhantomData))?,
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(found)
    }
}

pub(super) const NUMBER_RANGE: &str = "must be a number from 0.001 to 1000000";

pub(super) fn positive(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number| (1e-3..=1e6).contains(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_has_the_line_of_its_own_key() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "name: 'memory: a tale'\nother: {memory: 1}\nlimits:\n  max_memory: 1\n  memory:\n    - 2\nmemory: 3";
        std::fs::write(&file, text).unwrap();
        let yaml = Yaml::read(file.path()).unwrap();
        for (map, line) in [(yaml.map("limits").unwrap(), 5), (yaml, 7)] {
            assert!(map.error("memory", "no").to_string().ends_with(&format!("line {line}: no")));
        }
    }
}
