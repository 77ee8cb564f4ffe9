//! Gives each entry of a task a name of its own, whatever the entrants have called their files.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::contest::description::{EntryDescription, Work};
use crate::game::InputError;
use crate::program::original_of;
use crate::text::quote;

impl EntryDescription {
    /// The folder that a glob found it in. Files of one name and one home are one entrant's.
    fn home(&self) -> Option<&Path> {
        if let Work::Found(found) = &self.work { found.home() } else { None }
    }

    /// Whether the organiser named this very entry, and so chose its name.
    fn is_named_in_full(&self) -> bool {
        matches!(self.work, Work::Spelled | Work::Found(_)) && self.home().is_none()
    }

    fn refuse(&mut self, reason: String) {
        self.work = match self.path() {
            Some(path) => Work::Refused(path, reason),
            None => Work::HandedIn(Err(reason)),
        };
    }
}

/// How strong an entry's claim to its name is. The least is the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    is_entrants_choice: bool,
    is_submission: bool,
    /// Of its glob in the file.
    position: usize,
    /// An entrant can only add folders below their own.
    depth: usize,
    is_in_anothers_folder: bool,
}

impl Claim {
    fn of(entry: &EntryDescription) -> Self {
        let is_entrants_choice = !entry.is_named_in_full();
        let is_submission = matches!(entry.work, Work::HandedIn(_));
        let home = entry.home().unwrap_or(Path::new(""));
        Self {
            is_entrants_choice,
            is_submission,
            position: if is_entrants_choice { entry.place.offset } else { 0 },
            depth: home.iter().count(),
            is_in_anothers_folder: !home.ends_with(&entry.name),
        }
    }
}

/// Leaves one entry for each entrant. Only two that the organiser gave one name are an error.
pub(super) fn one_of_each_name(
    listed: Vec<EntryDescription>,
) -> Result<Vec<EntryDescription>, InputError> {
    let mut taken: HashSet<String> = listed.iter().map(|entry| entry.name.clone()).collect();
    let mut kept = Vec::new();
    for namesakes in grouped(listed, |_, entry| entry.name.clone()) {
        let by_author = |position: usize, entry: &EntryDescription| {
            // Two people's names that are not UTF-8 can read the same.
            let is_garbled = entry.name.contains(char::REPLACEMENT_CHARACTER);
            let bytes = entry.path().filter(|_| is_garbled).map(|path| path.with_extension(""));
            entry.home().map(|home| (home.to_owned(), bytes)).ok_or(position)
        };
        let claimed = |files: Vec<_>| Some((files.iter().map(Claim::of).min()?, one_entry(files)?));
        let mut rivals =
            Vec::from_iter(grouped(namesakes, by_author).into_iter().filter_map(claimed));
        rivals.sort_by_key(|(claim, _)| *claim);
        // A glob may find what is also named in full.
        let named = rivals.first().filter(|(claim, _)| !claim.is_entrants_choice);
        let named = named.and_then(|(_, entry)| entry.path());
        rivals.retain(|(claim, entry)| {
            !claim.is_entrants_choice || named.is_none() || entry.path() != named
        });
        settle(&mut rivals, &mut taken)?;
        kept.extend(rivals.into_iter().map(|(_, entry)| entry));
    }
    Ok(kept)
}

/// Renames all but the strongest of several entrants' entries that want one name.
fn settle(
    rivals: &mut [(Claim, EntryDescription)],
    taken: &mut HashSet<String>,
) -> Result<(), InputError> {
    let [(best, first), (next, second), ..] = &*rivals else { return Ok(()) };
    let (name, holder, best) = (quote(&first.name), first.spelling.clone(), *best);
    if !next.is_entrants_choice {
        let other = &second.spelling;
        let cause = format!("two entries of this task are named {name}: {holder} and {other}");
        return Err(second.place.error(cause));
    }
    // On a tie nothing shows who took whose name, so neither may lose by it.
    let is_tie = *next == best;
    for (claim, entry) in &mut rivals[usize::from(!is_tie)..] {
        match *claim == best {
            true => entry.notes.push(format!("goes by its path, as several are named {name}")),
            false => entry.refuse(format!("its name, {name}, is that of {holder}; rename it")),
        }
        entry.name.clone_from(&entry.spelling);
        for number in 2.. {
            if taken.insert(entry.name.clone()) {
                break;
            }
            entry.name = format!("{} ({number})", entry.spelling);
        }
    }
    Ok(())
}

/// The entry that one entrant's files of one name make: the latest copy, such as `solve (1).py`.
fn one_entry(mut files: Vec<EntryDescription>) -> Option<EntryDescription> {
    const SHOWN: usize = 8;
    if files.len() == 1 {
        return files.pop();
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.path()));
    let version = |file: &EntryDescription| original_of(&file.path().unwrap_or_default());
    files.sort_by_cached_key(version);
    let shown = |files: &[EntryDescription]| {
        let names = files.iter().take(SHOWN).map(|file| &*file.spelling);
        Vec::from_iter(names.chain((files.len() > SHOWN).then_some("…"))).join(", ")
    };
    let (all, mut entry) = (shown(&files), files.pop()?);
    let (original, number) = version(&entry);
    if files.iter().map(version).any(|other| other.0 != original || other.1 == number) {
        entry.refuse(format!("any of {all} could be the program; keep only one"));
    } else if !files.is_empty() {
        entry.notes.push(format!("took {} as the later copy of {}", entry.spelling, shown(&files)));
    }
    entry.passed_over = files.iter().filter_map(EntryDescription::path).collect();
    Some(entry)
}

/// The items of each key, in the order of their first ones. `key` also gets an item's position.
fn grouped<T, K: Eq + std::hash::Hash>(items: Vec<T>, key: impl Fn(usize, &T) -> K) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), HashMap::new());
    for (position, item) in items.into_iter().enumerate() {
        let place = *places.entry(key(position, &item)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
