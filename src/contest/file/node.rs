//! A value of a TOML file that knows its place, so that every error can point at it.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::contest::assignment::{Assignment, FileText, Place};
use crate::text::{InputError, did_you_mean, quote};

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    file: &'a Arc<FileText>,
    pub key: &'a str,
    offset: usize,
    value: &'a DeValue<'a>,
}

/// Parses a file into the value that [`Node::root`] takes.
pub(super) fn parse(text: &str) -> Result<DeValue<'_>, InputError> {
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        InputError::at_offset(text, offset, format!("this is not valid TOML: {}", error.message()))
    })?;
    Ok(DeValue::Table(table.into_inner()))
}

impl<'a> Node<'a> {
    pub(super) fn root(file: &'a Arc<FileText>, value: &'a DeValue<'a>) -> Self {
        Self { file, key: "the file", offset: 0, value }
    }

    pub(super) fn error(&self, cause: impl ToString) -> InputError {
        self.place().error(cause.to_string())
    }

    pub(super) fn place(&self) -> Place {
        Place::new(self.file.clone(), self.offset)
    }

    /// It, as the flag of its name would be typed. An `env` table gives a list of `NAME=VALUE`.
    pub(super) fn assignment(&self) -> Result<Assignment, InputError> {
        let words = match self.value {
            DeValue::Table(_) if self.key == "env" => self.variables()?,
            _ => self.words()?,
        };
        let is_list = matches!(self.value, DeValue::Array(_) | DeValue::Table(_));
        Ok(Assignment { name: self.key.to_owned(), words, is_list, place: self.place() })
    }

    /// A table's values, each as `NAME=VALUE`.
    pub(super) fn variables(&self) -> Result<Vec<String>, InputError> {
        let variable = |value: &Node<'_>| match value.key.contains('=') {
            true => Err(value.error("a variable's name holds no =")),
            false => Ok(format!("{}={}", value.key, value.word()?)),
        };
        self.table()?.iter().map(variable).collect()
    }

    fn expected(&self, what: &str) -> InputError {
        self.error(format!("{} must be {what}", self.key))
    }

    /// A table's values, in the order of the file.
    pub(super) fn table(&self) -> Result<Vec<Self>, InputError> {
        let DeValue::Table(table) = self.value else { return Err(self.expected("a table")) };
        let nodes = table.iter().map(|(key, value)| Self {
            key: key.get_ref(),
            offset: key.span().start,
            value: value.get_ref(),
            ..*self
        });
        let mut nodes: Vec<Self> = nodes.collect();
        nodes.sort_by_key(|node| node.offset);
        Ok(nodes)
    }

    /// Refuses any key of a table that is not `known`.
    pub(super) fn allow_only(
        &self,
        known: impl Iterator<Item = &'static str>,
    ) -> Result<(), InputError> {
        let known: Vec<&str> = known.collect();
        let Some(unknown) = self.table()?.into_iter().find(|node| !known.contains(&node.key))
        else {
            return Ok(());
        };
        let hint = (super::keys::place_of(unknown.key)
            .map(|place| format!("; it belongs {place}")))
        .or_else(|| did_you_mean(unknown.key, known.iter().copied()))
        .unwrap_or_else(|| format!("; the keys here are {}", known.join(", ")));
        Err(unknown.error(format!("unknown key {}{hint}", quote(unknown.key))))
    }

    pub(super) fn get(&self, key: &str) -> Option<Self> {
        self.table().ok()?.into_iter().find(|node| node.key == key)
    }

    /// A list's items. Any other value is a list of one.
    pub(super) fn items(&self) -> Vec<Self> {
        let item = |item: &'a Spanned<DeValue<'a>>| Self {
            offset: item.span().start,
            value: item.get_ref(),
            ..*self
        };
        match self.value {
            DeValue::Array(items) => items.iter().map(item).collect(),
            _ => vec![*self],
        }
    }

    pub(super) fn string(&self) -> Result<&'a str, InputError> {
        self.value.as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    /// A string, number or boolean, as it would be typed after a flag.
    pub(super) fn word(&self) -> Result<String, InputError> {
        match self.value {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Boolean(on) => Ok(on.to_string()),
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            DeValue::Integer(number) if number.radix() == 10 => {
                Ok(number.as_str().trim_start_matches('+').to_owned())
            }
            DeValue::Integer(number) => u128::from_str_radix(number.as_str(), number.radix())
                .map(|number| number.to_string())
                .map_err(|error| self.error(error)),
            _ => Err(self.expected("text, a number, true or false")),
        }
    }

    /// The text of a date and time, which may be in quotes.
    pub(super) fn time_or_word(&self) -> Result<String, InputError> {
        match self.value {
            DeValue::Datetime(time) => Ok(time.to_string()),
            _ => self.word(),
        }
    }

    /// A [`word`](Self::word) that names something.
    pub(super) fn label(&self) -> Result<String, InputError> {
        self.parse("more than empty text", |word: &String| !word.trim().is_empty())
    }

    pub(super) fn words(&self) -> Result<Vec<String>, InputError> {
        self.items().iter().map(Self::word).collect()
    }

    /// The value, if it is one that `is_allowed`, which `what` describes.
    pub(super) fn parse<T: std::str::FromStr>(
        &self,
        what: &str,
        is_allowed: impl Fn(&T) -> bool,
    ) -> Result<T, InputError> {
        self.word()?.parse().ok().filter(is_allowed).ok_or_else(|| self.expected(what))
    }

    /// The position of the value among some words.
    pub(super) fn choice(&self, words: &[&str]) -> Result<usize, InputError> {
        let given = self.string()?;
        let position = words.iter().position(|word| *word == given);
        position.ok_or_else(|| {
            self.error(format!(
                "{} cannot be {}: use one of {}",
                self.key,
                quote(given),
                words.join(", ")
            ))
        })
    }

    /// Reads the value under `key`, if there is one.
    pub(super) fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Self) -> Result<T, InputError>,
    ) -> Result<Option<T>, InputError> {
        self.get(key).as_ref().map(read).transpose()
    }
}
