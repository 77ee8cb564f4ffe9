//! Stand-ins for entrants' names, which only the holder of the run's folder can tell.

use std::io::{self, Write};
use std::{fs, mem};

use super::Run;
use crate::game::Seed;

/// The file of the secret that aliases derive from. The contest's seed may be public or short.
const KEY: &str = "alias-key";

pub(crate) struct Aliases([u8; 32]);

impl Aliases {
    pub(crate) fn of(&self, name: &str) -> String {
        format!("entrant-{:.10}", blake3::keyed_hash(&self.0, name.as_bytes()).to_hex())
    }
}

impl Run {
    /// The same for every report of this folder.
    pub(crate) fn aliases(&self) -> io::Result<Aliases> {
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
        let aliases = self.aliases()?;
        let plan = &mut self.plan;
        (plan.class, plan.history, self.is_anonymous) = (Default::default(), Vec::new(), true);
        for entry in plan.tasks.iter_mut().flat_map(|task| &mut task.entries) {
            if !mem::take(&mut entry.given).starts_with("builtin:") {
                entry.name = aliases.of(&entry.name);
            }
            (entry.author, entry.notes) = (None, Vec::new());
        }
        Ok(())
    }
}
