//! Stand-ins for entrants' names, which only the holder of the run's folder can tell.

use std::collections::HashMap;
use std::io::{self, Write};
use std::{fs, mem};

use super::Run;
use crate::game::Seed;

/// The file of the secret that aliases derive from. The contest's seed may be public or short.
const KEY: &str = "alias-key";

struct Aliases([u8; 32]);

impl Aliases {
    fn of(&self, name: &str) -> String {
        format!("entrant-{:.10}", blake3::keyed_hash(&self.0, name.as_bytes()).to_hex())
    }
}

impl Run {
    /// The aliases, which are the same for every report of this folder.
    fn aliases(&self) -> io::Result<Aliases> {
        let path = self.path.join(KEY);
        let read = || {
            if !path.exists() {
                let mut new = tempfile::NamedTempFile::new_in(&self.path)?;
                new.write_all(Seed::draw().to_string().as_bytes())?;
                // Another report may have been first, and its key then stands.
                let _ = new.persist_noclobber(&path);
            }
            fs::read(&path)
        };
        let secret = read().map_err(|error| {
            io::Error::other(format!("cannot keep the aliases' key in {}: {error}", path.display()))
        })?;
        Ok(Aliases(blake3::derive_key("referee 1 aliases", &secret)))
    }

    /// Takes all that names an entrant out of the plan, in memory only. Built-in programs keep
    /// their names.
    pub(crate) fn anonymize(&mut self) -> io::Result<()> {
        self.rename_entrants()?;
        self.plan.class = Default::default();
        for entry in self.plan.tasks.iter_mut().flat_map(|task| &mut task.entries) {
            (entry.author, entry.notes, entry.unusable) = (None, Vec::new(), None);
        }
        Ok(())
    }

    /// Like [`anonymize`](Self::anonymize), but leaves each entry what only its own feedback shows.
    pub(crate) fn rename_entrants(&mut self) -> io::Result<()> {
        let (aliases, mut given) = (self.aliases()?, HashMap::new());
        let (plan, mut builtins) = (&mut self.plan, Vec::new());
        // Only the keys stay, since a lone program is scored against its earlier versions.
        for version in &mut plan.history {
            (version.name, version.note, version.commit) = (String::new(), None, None);
            version.given.clear();
        }
        for entry in plan.tasks.iter_mut().flat_map(|task| &mut task.entries) {
            if !mem::take(&mut entry.given).starts_with("builtin:") || entry.submission.is_some() {
                let alias = aliases.of(&entry.name);
                given.insert(mem::replace(&mut entry.name, alias.clone()), alias);
            } else {
                builtins.push(entry.name.clone());
            }
        }
        for name in plan.event.iter_mut().flat_map(|event| &mut event.entrants) {
            if !builtins.contains(name) {
                *name = given.entry(name.clone()).or_insert_with(|| aliases.of(name)).clone();
            }
        }
        self.aliases = Some(given);
        Ok(())
    }

    pub(crate) fn is_anonymous(&self) -> bool {
        self.aliases.is_some()
    }

    /// What the plan now calls the entrant who has this real name.
    pub(crate) fn published_name<'n>(&'n self, name: &'n str) -> &'n str {
        self.aliases.as_ref().and_then(|aliases| aliases.get(name)).map_or(name, String::as_str)
    }
}
