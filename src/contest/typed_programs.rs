//! Turns the `PROGRAM` words of a command into entries, each with a name of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::description::{EntryDescription, Work};
use super::{CaseFile, Place, TaskDescription};
use crate::game::InputError;
use crate::program::{Builder, Entry, SourceOptions};
use crate::text::quote;

/// A word that names one of the task's own entries, or its file, stands for that entry.
pub(super) fn describe_all(
    words: &[String],
    task: &TaskDescription,
    builder: &Builder,
) -> Result<Vec<EntryDescription>, InputError> {
    let (mut entries, mut chosen_names) = (Vec::new(), BTreeSet::new());
    for (name, spelling) in words.iter().map(|word| split_name(word)) {
        let mut entry = describe(spelling, task, builder)?;
        if let Some(name) = name {
            if !chosen_names.insert(name.to_owned()) {
                return Err(InputError::new(format!("two programs are named {}", quote(name))));
            }
            name.clone_into(&mut entry.name);
        }
        entries.push((entry, name.is_some()));
    }
    tell_apart(&mut entries, chosen_names);
    Ok(entries.into_iter().map(|(entry, _)| entry).collect())
}

fn describe(
    spelling: &str,
    task: &TaskDescription,
    builder: &Builder,
) -> Result<EntryDescription, InputError> {
    let real = Path::new(spelling).canonicalize().ok();
    let is_meant = |own: &&EntryDescription| match &real {
        Some(real) => real_path(own).as_ref() == Some(real),
        None => own.name == spelling,
    };
    if let Some(own) = task.entries.iter().find(is_meant) {
        return Ok(own.clone());
    }
    refuse_case_as_program(spelling, &task.files, builder)?;
    let entry = EntryDescription::spelled(spelling, Place::default(), &*task.game, builder)?;
    Ok(EntryDescription { work: Work::Typed, ..entry })
}

fn real_path(entry: &EntryDescription) -> Option<PathBuf> {
    entry.path().unwrap_or_else(|| entry.place.folder().join(&entry.spelling)).canonicalize().ok()
}

/// Splits `NAME=PROGRAM`. A path that exists is never split, and nor is `VARIABLE=VALUE COMMAND`.
fn split_name(word: &str) -> (Option<&str>, &str) {
    let is_name = |name: &str| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|letter| letter.is_alphanumeric() || "_-.+".contains(letter))
    };
    let is_command = |first: &str| {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let mut folders = std::env::split_paths(&folders).chain([PathBuf::new()]);
        folders.any(|folder| folder.join(first).is_file())
    };
    let is_program = |rest: &str| match shell_words::split(rest).as_deref() {
        Ok([first, _, ..]) => Path::new(rest).exists() || is_command(first),
        _ => !rest.is_empty(),
    };
    match word.split_once('=') {
        Some((name, rest)) if !Path::new(word).exists() && is_name(name) && is_program(rest) => {
            (Some(name), rest)
        }
        _ => (None, word),
    }
}

/// The shell turns `--case in/*.txt` into one case and many programs.
fn refuse_case_as_program(
    spelling: &str,
    cases: &[CaseFile],
    builder: &Builder,
) -> Result<(), InputError> {
    let path = Path::new(spelling);
    let is_twin = |case: &CaseFile| {
        case.path.parent() == path.parent() && case.path.extension() == path.extension()
    };
    let is_data = || match path.extension() {
        Some(_) => builder.languages.of_file(path).is_none(),
        None => Entry::from_path(path, &SourceOptions::default(), builder)
            .is_ok_and(|entry| entry.why_unusable().is_some()),
    };
    if !(path.is_file() && cases.iter().any(is_twin) && is_data()) {
        return Ok(());
    }
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    let cure = folder.map_or("put the glob in quotes".to_owned(), |folder| {
        format!("name the folder: --case {}", folder.display())
    });
    let cause = format!(
        "this is a case, not a program; if the shell has expanded a glob after --case, {cure}"
    );
    Err(InputError::new(cause).in_file(spelling))
}

/// Programs with one stem go by what was typed, and then by a number. Each entry comes with whether
/// the user chose its name, which then stays and is among those `taken`.
fn tell_apart(entries: &mut [(EntryDescription, bool)], mut taken: BTreeSet<String>) {
    let before =
        Vec::from_iter(entries.iter().map(|(one, _)| (one.name.clone(), one.spelling.clone())));
    for (entry, _) in entries.iter_mut().filter(|(_, is_chosen)| !is_chosen) {
        if before.iter().any(|(name, spelling)| *name == entry.name && *spelling != entry.spelling)
        {
            entry.name = entry.spelling.clone();
        }
        let stem = entry.name.clone();
        for number in 2.. {
            if taken.insert(entry.name.clone()) {
                break;
            }
            entry.name = format!("{stem}-{number}");
        }
    }
}
