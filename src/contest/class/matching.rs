//! Tells people apart, and finds each in the roster. What is in doubt is left unmatched.

use std::collections::{BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::roster::{Person, plain_id};
use super::{Author, Naming, Roster, Submission};
use crate::text::visible;

/// The people of a roster, who are found by any word that may stand for them.
pub(crate) struct Directory {
    people: HashMap<usize, Person>,
    has_names: bool,
    by_id: Index,
    by_name: Index,
    by_login: Index,
    by_folded_login: Index,
    by_group: Index,
    /// By the name that Moodle gives to a group's folder.
    by_group_folder: Index,
    by_folded_group: Index,
}

/// The rows that an entry's marks go to.
struct Placing {
    rows: Vec<usize>,
    is_group: bool,
}

const NOBODY: &str = "nobody in the roster fits";

impl Directory {
    pub(crate) fn of(roster: Option<&Roster>) -> Self {
        let people = roster.map(Roster::people).unwrap_or_default();
        let users = |person: &Person, key: fn(&str) -> String| {
            Vec::from_iter(person.logins.iter().flat_map(|login| login.split('@').next()).map(key))
        };
        let by_group = |key: fn(&str) -> String| {
            Index::of(&people, |person| Vec::from_iter(person.group.as_deref().map(key)))
        };
        Self {
            has_names: roster.is_some_and(Roster::has_names),
            by_id: Index::of(&people, |person| Vec::from_iter(person.id.as_deref().map(id_key))),
            by_name: Index::of(&people, |person| spellings(&person.name)),
            by_login: Index::of(&people, |person| {
                let whole = person.logins.iter().map(|login| login.to_lowercase());
                whole.chain(users(person, str::to_lowercase)).collect()
            }),
            by_folded_login: Index::of(&people, |person| users(person, folded)),
            by_group: by_group(str::to_owned),
            by_group_folder: by_group(moodle_folder),
            by_folded_group: by_group(folded),
            people: people.into_iter().map(|person| (person.row, person)).collect(),
        }
    }

    /// Whether a file or a folder of this name is named after someone in the roster.
    pub(super) fn has_name(&self, name: &str) -> bool {
        [&self.by_name, &self.by_folded_login]
            .iter()
            .any(|index| !index.rows(&folded(name)).is_empty())
    }

    pub(super) fn has_id(&self, id: &str) -> bool {
        !self.by_id.rows(&id_key(id)).is_empty()
    }

    /// The one person whom a name, an id, a login or an email address stands for.
    pub(crate) fn person(&self, word: &str) -> Result<usize, &'static str> {
        let by_name = self.by_name.rows(&folded(word));
        only_row(
            [by_name, self.by_id.rows(&id_key(word)), self.by_login.rows(&word.to_lowercase())]
                .concat(),
        )
    }

    fn with_id(&self, author: &Author) -> &[usize] {
        author.id.as_ref().map_or(&[], |id| self.by_id.rows(&id_key(id)))
    }

    fn with_name(&self, author: &Author) -> &[usize] {
        self.by_name.rows(&folded(&author.name))
    }

    /// Whether an author's id and name lead to the same person.
    fn agrees(&self, author: &Author) -> bool {
        self.with_id(author).iter().any(|row| self.with_name(author).contains(row))
    }

    /// The members of the group that some work is named after. Empty if there is no such group.
    fn members(&self, author: &Author) -> Result<&[usize], &'static str> {
        let name = &author.name;
        let rows = match author.naming {
            // Punctuation counts here, since it is all that tells `Lab 1.11` from `Lab 11.1`.
            Naming::Moodle => self.by_group_folder.rows(&single_spaced(name)),
            // Canvas drops a name's punctuation, but gives the id of one of the members.
            Naming::Canvas => {
                let own =
                    self.with_id(author).first().and_then(|row| self.people[row].group.as_ref());
                own.filter(|group| folded(group) == folded(name))
                    .map_or(&[][..], |own| self.by_group.rows(own))
            }
            Naming::Plain => match self.by_group.rows(name) {
                [] => self.by_folded_group.rows(&folded(name)),
                rows => rows,
            },
        };
        match rows.iter().all(|row| self.people[row].group == self.people[&rows[0]].group) {
            true => Ok(rows),
            false => Err("several groups in the roster fit"),
        }
    }

    fn place(&self, author: &Author, export: &Evidence) -> Result<Placing, &'static str> {
        let person = |row| Placing { rows: vec![row], is_group: false };
        if self.agrees(author) && export.shares_ids {
            return only_row(self.with_id(author).to_vec()).map(person);
        }
        if let rows @ [_, ..] = self.members(author)? {
            return Ok(Placing { rows: rows.to_vec(), is_group: true });
        } else if author.id.is_none() {
            return self.person(&author.name).map(person);
        } else if !export.shares_ids {
            return only_row(self.with_name(author).to_vec()).map(person);
        } else if !self.with_name(author).is_empty() {
            return Err("the roster has that name under another id");
        }
        // Only the id is left to go by, and in a Moodle team assignment that is a group's.
        let row = only_row(self.with_id(author).to_vec())?;
        let Person { name, group, .. } = &self.people[&row];
        // Before version 4.1, Moodle wrote `GROUP-NAME` with each member's own id.
        let ends_in_name = spellings(name).iter().any(|name| folded(&author.name).ends_with(name));
        let is_individual =
            group.is_none() && (!self.has_names || export.is_mostly_named || export.is_blind);
        match author.naming {
            Naming::Moodle if !ends_in_name && !is_individual => Err(NOBODY),
            Naming::Canvas => {
                // One export can hold the work of groups and of people who worked alone.
                let is_own_name = export.is_mostly_named && is_variant(&author.name, name);
                let is_group = self.has_names && !is_own_name && !author.name.starts_with("anon_");
                Ok(Placing {
                    rows: vec![row],
                    is_group: is_group && author.id.as_ref() != Some(&author.name),
                })
            }
            _ => Ok(person(row)),
        }
    }
}

/// What all the authors of a task together say about how to read each one.
struct Evidence {
    /// The roster may number people otherwise than the export does. Its ids are the export's if
    /// they lead to the right names, or if there are no names to go by.
    shares_ids: bool,
    /// Whether most work is named after a person of the roster, as it is unless groups hand it in.
    is_mostly_named: bool,
    /// Whether Moodle has put `Participant`, in some language, in place of every name.
    is_blind: bool,
}

impl Evidence {
    fn of(authors: &[&Author], directory: &Directory) -> Self {
        let numbered = Vec::from_iter(authors.iter().filter(|author| author.id.is_some()));
        let named =
            numbered.iter().filter(|author| !directory.with_name(author).is_empty()).count();
        let agreeing = numbered.iter().filter(|author| directory.agrees(author)).count();
        let names = BTreeSet::from_iter(numbered.iter().map(|author| &*author.name));
        Self {
            shares_ids: agreeing * 2 >= named,
            is_mostly_named: named * 2 > numbered.len(),
            is_blind: names.len() == 1 && (numbered.len() > 1 || names.contains("Participant")),
        }
    }
}

fn only_row(rows: Vec<usize>) -> Result<usize, &'static str> {
    match rows[..] {
        [] => Err(NOBODY),
        [first, ..] if rows.iter().all(|row| *row == first) => Ok(first),
        _ => Err("several people in the roster fit"),
    }
}

/// Adds the id to each name that several people have, in the same way in every task.
pub(crate) fn name_entrants(tasks: &mut [Vec<Submission>], directory: &Directory) {
    // The ids of each name. Canvas's last from task to task, but Moodle draws new ones for each.
    let mut ids: HashMap<(&str, Option<usize>), BTreeSet<&Option<String>>> = HashMap::new();
    for (task, submissions) in tasks.iter().enumerate() {
        for Submission { author, .. } in submissions {
            let scope = (author.naming != Naming::Canvas).then_some(task);
            ids.entry((&author.name, scope)).or_default().insert(&author.id);
        }
    }
    let shared = ids.into_iter().filter(|(_, ids)| ids.len() > 1);
    let shared: BTreeSet<String> = shared.map(|((name, _), _)| name.to_owned()).collect();
    for Submission { name, author, .. } in tasks.iter_mut().flatten() {
        let is_shared = shared.contains(name) || directory.by_name.rows(&folded(name)).len() > 1;
        if let Some(id) = author.id.as_ref().filter(|_| is_shared) {
            *name = format!("{name} ({id})");
        }
    }
}

/// Finds the roster's rows for each author of one task. Returns a notice for each author without any.
pub(crate) fn place_in_roster(
    directory: &Directory,
    authors: &mut [(String, &mut Author)],
) -> Vec<String> {
    let all = Vec::from_iter(authors.iter().map(|(_, author)| &**author));
    let export = Evidence::of(&all, directory);
    let found = Vec::from_iter(all.iter().map(|author| directory.place(author, &export)));
    let mut claims: HashMap<usize, usize> = HashMap::new();
    found
        .iter()
        .flatten()
        .flat_map(|one| &one.rows)
        .for_each(|&row| *claims.entry(row).or_default() += 1);
    let mut notices = Vec::new();
    for ((name, author), placing) in authors.iter_mut().zip(found) {
        let cause = match placing {
            Ok(Placing { rows, is_group }) if rows.iter().all(|row| claims[row] == 1) => {
                (author.rows, author.is_group) = (rows, is_group);
                continue;
            }
            Ok(_) => "another entry fits the same person",
            Err(cause) => cause,
        };
        notices.push(format!("{} gets no marks: {cause}", visible(&*name)));
    }
    notices
}

/// What Moodle makes of a group's name in an export. It escapes the name for HTML, and then drops
/// the characters that no file's name may have, so `Ada & Bo` becomes `Ada amp; Bo`.
fn moodle_folder(group: &str) -> String {
    let escaped =
        group.replace("&amp;", "&").replace('&', "amp;").replace('<', "lt;").replace('>', "gt;");
    single_spaced(&escaped.replace('_', " ").replace(['"', '`', '|', '\'', ':', '\\', '/'], ""))
}

fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").nfc().collect()
}

/// The roster's rows, looked up by a key such as an id or a name.
struct Index(HashMap<String, Vec<usize>>);

impl Index {
    fn of(people: &[Person], keys: impl Fn(&Person) -> Vec<String>) -> Self {
        let mut index: HashMap<String, Vec<usize>> = HashMap::new();
        for person in people {
            for key in BTreeSet::from_iter(keys(person)).into_iter().filter(|key| !key.is_empty()) {
                index.entry(key).or_default().push(person.row);
            }
        }
        Self(index)
    }

    fn rows(&self, key: &str) -> &[usize] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}

/// A spreadsheet drops a number's first zeros.
fn id_key(id: &str) -> String {
    let id = plain_id(id).to_lowercase();
    Some(id.trim_start_matches('0')).filter(|rest| !rest.is_empty()).unwrap_or("0").to_owned()
}

/// A name without case, accents, spaces and punctuation, which exports drop in their own ways.
fn folded(name: &str) -> String {
    let is_accent = |next: &char| ('\u{300}'..='\u{36f}').contains(next);
    let letters = name.nfkd().filter(|next| next.is_alphanumeric() && !is_accent(next));
    letters.flat_map(char::to_lowercase).collect()
}

/// Whether Canvas may have made `exported` of a person's name, with another given name or only its ASCII letters.
fn is_variant(exported: &str, name: &str) -> bool {
    let (exported, ascii) = (folded(exported), name.replace(|next: char| !next.is_ascii(), ""));
    let mut parts = name.split([',', ' ']).map(folded).filter(|part| part.len() > 2);
    parts.any(|part| exported.starts_with(&part)) || spellings(&ascii).contains(&exported)
}

/// The [`folded`] name, with its family name first or last.
fn spellings(name: &str) -> Vec<String> {
    let parts = name.split(if name.contains(',') { ',' } else { ' ' });
    let parts: Vec<String> = parts.take(12).map(folded).collect();
    (0..parts.len()).map(|first| [&parts[first..], &parts[..first]].concat().concat()).collect()
}
