//! Keeps the host's paths, its variables and its seed out of a kit's files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use toml::{Table, Value};

use crate::text::visible;

/// A shorter seed or value stands in other files by chance.
const SHORTEST_SECRET: usize = 8;
/// A variable whose name holds one of these words is a secret, whatever its value looks like.
const SECRET_NAMES: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASS", "SEED"];
/// The folders that every machine has.
const COMMON_FOLDERS: [&str; 8] =
    ["/bin", "/usr/bin", "/lib", "/usr/lib", "/usr/include", "/usr/share", "/dev", "/proc"];
/// These keys mean nothing on another machine, and their values may be secrets.
const GRANTS: [&str; 3] = ["env", "allow-read", "player-seed"];

pub(super) struct Host {
    /// The words to write over, the longest first.
    secrets: Vec<String>,
}

impl Host {
    pub(super) fn of(base: &Path, contest: &Table) -> Self {
        let base = Path::new(".").join(base);
        let folders =
            [base.canonicalize().ok(), std::path::absolute(base).ok(), std::env::home_dir()];
        let folders = folders.into_iter().flatten().filter(|folder| folder.parent().is_some());
        let folders = folders.map(|folder| PathBuf::from_iter(&folder).display().to_string());
        let mut words = Vec::from_iter(contest.get("seed").map(text_of));
        add_secret_values(contest, &mut words);
        words.retain(|word| word.len() >= SHORTEST_SECRET);
        // A short folder such as `/root` is only known for one by the slash after it.
        let folders =
            folders.map(|name| if name.len() < SHORTEST_SECRET { name + "/" } else { name });
        let mut secrets = Vec::from_iter(folders.chain(words));
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self { secrets }
    }

    /// Writes over each secret, and says whether there was any. A compiled program still runs,
    /// since nothing in it moves.
    pub(super) fn mask(&self, bytes: &mut [u8]) -> bool {
        let mut is_changed = false;
        for secret in &self.secrets {
            let goes_on_from_word = |&start: &usize| {
                let is_short_folder = secret.len() <= SHORTEST_SECRET && secret.ends_with('/');
                is_short_folder && start > 0 && bytes[start - 1].is_ascii_alphanumeric()
            };
            let starts = memchr::memmem::find_iter(bytes, secret);
            for start in Vec::from_iter(starts.filter(|start| !goes_on_from_word(start))) {
                let found = bytes[start..start + secret.len()].iter_mut();
                found.filter(|byte| **byte != b'/').for_each(|byte| *byte = b'x');
                is_changed = true;
            }
        }
        is_changed
    }

    /// Drops what is the host's own from the kit's contest.
    pub(super) fn clean(&self, contest: &mut Table, notices: &mut BTreeSet<String>) {
        let mut clean = |table: &mut Table| self.clean_table(table, notices);
        for (key, value) in contest.iter_mut() {
            match (&**key, value) {
                ("limits", Value::Table(limits)) => drop(clean(limits)),
                ("task", Value::Array(tasks)) => {
                    tasks
                        .iter_mut()
                        .filter_map(Value::as_table_mut)
                        .for_each(|task| drop(clean(task)));
                }
                // Half of a language's commands would be no language.
                ("language", Value::Table(languages)) => languages.retain(|_, language| {
                    let dropped = language.as_table_mut().map(&mut clean).unwrap_or_default();
                    !dropped.iter().any(|key| key == "build" || key == "run")
                }),
                _ => {}
            }
        }
    }

    /// Returns the keys that it dropped for a path or a secret in their values.
    fn clean_table(&self, table: &mut Table, notices: &mut BTreeSet<String>) -> Vec<String> {
        for key in GRANTS.into_iter().filter(|key| table.remove(*key).is_some()) {
            notices.insert(format!(
                "left out each {key}: it may be secret; add what entrants need and may see"
            ));
        }
        let mut dropped = Vec::new();
        table.retain(|key, value| {
            let is_kept = match value {
                _ if ["name", "game", "entries", "sample-files"].contains(&key) => true,
                Value::Table(inner) => {
                    self.clean_table(inner, notices);
                    true
                }
                Value::Array(items) => items.iter_mut().all(|item| self.clean_text(item)),
                one => self.clean_text(one),
            };
            dropped.extend((!is_kept).then(|| key.to_owned()));
            is_kept
        });
        notices.extend(dropped.iter().map(|key| {
            visible(format!(
                "left out {key}: it holds a secret or a path of this machine; \
                 add what entrants need to the kit's file"
            ))
        }));
        dropped
    }

    /// Leaves the tools in a text their bare names. Returns whether it is then fit for a kit.
    fn clean_text(&self, value: &mut Value) -> bool {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(^|[\s=:,;'"(<>@]|(?:^|\s)-[A-Za-z]+)(/[^\s:,;'")]+)"#)
                .expect("it is valid")
        });
        let Value::String(text) = value else { return true };
        let mut is_clean = true;
        let cleaned = PATH.replace_all(text, |found: &Captures<'_>| {
            let path = Path::new(&found[2]);
            let is_common = COMMON_FOLDERS.iter().any(|folder| path.starts_with(folder));
            // Not every slash starts a path, as in a pattern.
            let is_real =
                PathBuf::from_iter(path.iter().take(2)).exists() && path.iter().count() > 2;
            let is_tool = path.parent().is_some_and(|folder| folder.ends_with("bin"));
            if is_real && !is_common && is_tool {
                return format!("{}{}", &found[1], path.file_name().unwrap_or_default().display());
            }
            is_clean &= is_common || !is_real;
            found[0].to_owned()
        });
        *text = cleaned.into_owned();
        is_clean && !self.mask(&mut text.clone().into_bytes())
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Adds the values in every `env` that are named like secrets, or look like them.
fn add_secret_values(table: &Table, values: &mut Vec<String>) {
    for (key, value) in table {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        if key != "env" {
            items
                .iter()
                .filter_map(Value::as_table)
                .for_each(|inner| add_secret_values(inner, values));
            continue;
        }
        let listed = items.iter().filter_map(Value::as_str).filter_map(|given| {
            let own = || Some((given.to_owned(), std::env::var(given).ok()?));
            given.split_once('=').map(|(name, value)| (name.into(), value.into())).or_else(own)
        });
        let tabled = value.as_table().into_iter().flatten();
        let all = tabled.map(|(name, value)| (name.clone(), text_of(value))).chain(listed);
        values.extend(all.filter(|(name, value)| is_secret(name, value)).map(|(_, value)| value));
    }
}

fn is_secret(name: &str, value: &str) -> bool {
    let is_mixed = value.contains(char::is_numeric) && value.contains(char::is_alphabetic);
    SECRET_NAMES.iter().any(|word| name.to_uppercase().contains(word))
        || is_mixed && !value.contains(['/', ' ', '.', '='])
}
