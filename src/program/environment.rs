//! The variables that the organiser gives a program.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fmt};

use serde::Deserialize;

use super::toolchains::packages;

/// Variables by name. A value may be a secret, so only the program ever sees it.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
pub(crate) struct Environment(BTreeMap<String, String>);

impl Environment {
    /// Adds `NAME=VALUE`, or for a bare `NAME` the value that this process has.
    pub(crate) fn set(&mut self, given: &str) -> Result<(), String> {
        let (name, value) = given.split_once('=').map_or((given, None), |(a, b)| (a, Some(b)));
        let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
        if !is_name {
            return Err("use NAME or NAME=VALUE, with letters, digits and _ in the name".to_owned());
        }
        let value = match value.map_or_else(|| env::var(name), |value| Ok(value.to_owned())) {
            Ok(value) if value.contains('\0') => return Err("a value holds no NUL".to_owned()),
            Ok(value) => value,
            Err(env::VarError::NotPresent) => return Err("no such variable is set".to_owned()),
            Err(env::VarError::NotUnicode(_)) => return Err("its value is not UTF-8".to_owned()),
        };
        self.0.insert(name.to_owned(), value);
        Ok(())
    }

    /// These variables and those of `more`, which outrank them.
    pub(super) fn with(&self, more: &Self) -> Self {
        Self(self.0.iter().chain(&more.0).map(|(a, b)| (a.clone(), b.clone())).collect())
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (String, OsString)> {
        self.0.iter().map(|(name, value)| (name.clone(), value.into()))
    }

    /// Each name with a hash of its value, which is all that is ever stored.
    pub(crate) fn hashes(&self) -> BTreeMap<String, String> {
        let hash = |value: &String| {
            let hash = blake3::derive_key("referee 1 variable", value.as_bytes());
            blake3::Hash::from(hash).to_string()
        };
        self.0.iter().map(|(name, value)| (name.clone(), hash(value))).collect()
    }

    /// The folders of packages that variables such as `PYTHONPATH` add.
    pub(super) fn package_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().flat_map(|(name, value)| packages::folders_named_by(name, value))
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hashes().fmt(f)
    }
}
