//! Tells people apart, and finds each in the roster. What is in doubt is left unmatched.

use std::collections::{BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::roster::{Person, plain_id};
use super::{Author, Roster, Submission};
use crate::text::visible;

/// Says whether a file or a folder of some name is named after someone in the roster.
pub(crate) fn names_in_roster(roster: Option<&Roster>) -> impl Fn(&str) -> bool + use<> {
    let index = Index::of(&roster.map(Roster::people).unwrap_or_default(), |person| {
        let logins = person.logins.iter().flat_map(|login| login.split('@').next());
        logins.map(folded).chain(spellings(&person.name)).collect()
    });
    move |name| !index.rows(&folded(name)).is_empty()
}

/// Adds the id to each name that several people have, in the same way in every task.
pub(crate) fn name_entrants(tasks: &mut [Vec<Submission>], roster: Option<&Roster>) {
    let people = roster.map(Roster::people).unwrap_or_default();
    let in_roster = Index::of(&people, |person| spellings(&person.name));
    // The ids of each name: within one task, and over all tasks where ids last.
    let mut ids: HashMap<(&str, Option<usize>), BTreeSet<&Option<String>>> = HashMap::new();
    for (task, submissions) in tasks.iter().enumerate() {
        for Submission { author, has_lasting_id, .. } in submissions {
            let scope = (!has_lasting_id).then_some(task);
            ids.entry((&author.name, scope)).or_default().insert(&author.id);
        }
    }
    let shared = ids.into_iter().filter(|(_, ids)| ids.len() > 1);
    let shared: BTreeSet<String> = shared.map(|((name, _), _)| name.to_owned()).collect();
    for Submission { name, author, .. } in tasks.iter_mut().flatten() {
        let is_shared = shared.contains(name) || in_roster.rows(&folded(name)).len() > 1;
        if let Some(id) = author.id.as_ref().filter(|_| is_shared) {
            *name = format!("{name} ({id})");
        }
    }
}

/// Finds the roster's rows for each author of one task. Returns a notice for each author without any.
pub(crate) fn place_in_roster(
    roster: &Roster,
    authors: &mut [(String, &mut Author)],
) -> Vec<String> {
    let people = roster.people();
    let by_id = Index::of(&people, |person| Vec::from_iter(person.id.as_deref().map(id_key)));
    let by_name = Index::of(&people, |person| spellings(&person.name));
    let by_group = Index::of(&people, |person| Vec::from_iter(person.group.as_deref().map(folded)));
    let by_login = Index::of(&people, |person| {
        let users = person.logins.iter().filter_map(|login| Some(login.split_once('@')?.0));
        person.logins.iter().map(String::as_str).chain(users).map(str::to_lowercase).collect()
    });
    let with_id =
        |author: &Author| author.id.as_ref().map_or(&[][..], |id| by_id.rows(&id_key(id)));
    let with_name = |author: &Author| by_name.rows(&folded(&author.name));
    let agrees =
        |author: &Author| with_id(author).iter().any(|row| with_name(author).contains(row));
    // The roster may number people otherwise than the export does. Its ids are the export's if
    // they lead to the right names, or if there are no names to go by.
    let named: Vec<&Author> = (authors.iter().map(|(_, author)| &**author))
        .filter(|author| author.id.is_some() && !with_name(author).is_empty())
        .collect();
    let shares_ids = named.iter().filter(|author| agrees(author)).count() * 2 >= named.len();

    let find = |author: &Author| -> Result<Vec<usize>, &'static str> {
        let group = by_group.rows(&folded(&author.name));
        let rows: BTreeSet<usize> = match &author.id {
            _ if !group.is_empty() && !agrees(author) => return Ok(group.to_vec()),
            Some(_) if shares_ids => {
                if !agrees(author) && !with_name(author).is_empty() {
                    return Err("the roster has that name under another id");
                }
                with_id(author).iter().copied().collect()
            }
            Some(_) => with_name(author).iter().copied().collect(),
            None => {
                let (id, login) = (id_key(&author.name), author.name.to_lowercase());
                let all = [with_name(author), by_id.rows(&id), by_login.rows(&login)];
                all.into_iter().flatten().copied().collect()
            }
        };
        match rows.len() {
            0 => Err("nobody in the roster fits"),
            1 => Ok(rows.into_iter().collect()),
            _ => Err("several people in the roster fit"),
        }
    };
    let found: Vec<_> = authors.iter().map(|(_, author)| find(author)).collect();
    let mut claims: HashMap<usize, usize> = HashMap::new();
    found.iter().flatten().flatten().for_each(|&row| *claims.entry(row).or_default() += 1);
    let mut notices = Vec::new();
    for ((name, author), rows) in authors.iter_mut().zip(found) {
        let is_sole = |rows: &Vec<usize>| rows.iter().all(|row| claims[row] == 1);
        match rows
            .and_then(|rows| Some(rows).filter(is_sole).ok_or("another entry fits the same person"))
        {
            Ok(rows) => author.rows = rows,
            Err(cause) => notices.push(format!("{} gets no marks: {cause}", visible(&*name))),
        }
    }
    notices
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

/// The [`folded`] name, with its family name first or last.
fn spellings(name: &str) -> Vec<String> {
    let parts = name.split(if name.contains(',') { ',' } else { ' ' });
    let parts: Vec<String> = parts.take(12).map(folded).collect();
    (0..parts.len()).map(|first| [&parts[first..], &parts[..first]].concat().concat()).collect()
}
