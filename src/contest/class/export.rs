//! Finds each file's owner from the names that Moodle, Canvas or a teacher gave them.
//!
//! An entrant chooses what lies in their own folder, and how their files' names end. Neither has a
//! say in how the export is read.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::collection::{Collection, Item};
use crate::program::archive::{archive_stem, is_archive};
use crate::program::{is_document, is_leftover_member, original_of};

/// How many folders may wrap an export.
pub(super) const MOST_WRAPPERS: usize = 8;
/// Folders that one person's project has, and that nobody is called.
const PROJECT_FOLDERS: [&str; 14] = [
    "src",
    "source",
    "test",
    "tests",
    "lib",
    "include",
    "bin",
    "build",
    "target",
    "data",
    "doc",
    "docs",
    "assets",
    "resources",
];

/// `NAME_ID_assignsubmission_PLUGIN`, which is a folder or the start of a file's name.
static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(.*?)(?:_(\d+))?_assignsubmission_[a-z]+(?:_(.*))?$").expect("it is valid")
});
/// `name[_LATE]_USER_FILEID_file`. Anonymous grading leaves out the name, and text that was typed
/// in has no file id.
static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    let person = r"(?:(.*?)_)??(LATE_|late_)?(\d+|anon_[[:alnum:]]+)";
    Regex::new(&format!(r"(?s)^{person}_(?:(\d+)_(.+)|((?:text|link)\.html))$"))
        .expect("it is valid")
});
/// `FILEID_file`, or the name of text that was typed in.
static CANVAS_FILE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)^(?:\d+_(.+)|((?:text|link)\.html))$").expect("it is valid"));

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Naming {
    Moodle,
    Canvas,
    /// One folder, archive or source for each entrant.
    #[default]
    Plain,
}

/// How a collection of submissions is arranged.
pub(super) struct Export {
    pub naming: Naming,
    /// How many folders wrap the entrants' work.
    pub depth: usize,
}

/// One file's owner.
pub(super) struct Owned {
    pub name: String,
    pub id: Option<String>,
    pub is_late: bool,
    /// The file's path within the owner's work.
    pub path: Vec<String>,
}

impl Export {
    /// `is_person` says whether the roster has a name.
    pub(super) fn of(collection: &Collection<'_>, is_person: &dyn Fn(&str) -> bool) -> Self {
        let mut wrappers = Vec::new();
        for depth in 0..=MOST_WRAPPERS {
            let work = work_among(collection.items(&wrappers));
            if let Some(naming) = naming_of(&work) {
                return Self { naming, depth };
            }
            let entrant = |item: &Item| plain_name(&item.name, item.is_folder);
            let has_person = work.iter().filter_map(entrant).any(|name| is_person(&name));
            let holds_moodle = |item: &Item| {
                let inside =
                    collection.items(&[&wrappers[..], std::slice::from_ref(&item.name)].concat());
                let inside = work_among(inside);
                !inside.is_empty() && inside.iter().all(|item| MOODLE.is_match(&item.name))
            };
            match &work[..] {
                _ if has_person => return Self { naming: Naming::Plain, depth },
                [only] if only.is_folder => wrappers.push(only.name.clone()),
                // Several exports lie side by side, as for the groups of one class.
                [_, _, ..] if work.iter().all(holds_moodle) => {
                    return Self { naming: Naming::Moodle, depth: depth + 1 };
                }
                _ if are_people(&work) => return Self { naming: Naming::Plain, depth },
                _ => break,
            }
        }
        Self { naming: Naming::Plain, depth: 0 }
    }

    /// `is_id` says whether the roster has an id.
    pub(super) fn owner(&self, name: &[String], is_id: &dyn Fn(&str) -> bool) -> Option<Owned> {
        let (top, rest) = name.get(self.depth..)?.split_first()?;
        let text = |found: Option<regex::Match<'_>>| found.map(|found| found.as_str().to_owned());
        let path = |first: Option<String>| {
            first.filter(|first| !first.is_empty()).into_iter().chain(rest.to_vec()).collect()
        };
        let (name, id, is_late, path) = match self.naming {
            Naming::Moodle => {
                let found = MOODLE.captures(top)?;
                (text(found.get(1)), text(found.get(2)), false, path(text(found.get(3))))
            }
            Naming::Canvas => {
                let found = CANVAS.captures(top)?;
                let (first, is_late) = (found.get(3)?, found.get(2).is_some());
                let file = found.get(5).or(found.get(6))?;
                // A group may be called `1` or `team_1`. Its name then reads as a user's id, and the
                // user's id as the file's. The roster tells which number is a user's.
                let second = found.get(4).filter(|second| {
                    // Canvas leaves the name out only before an `anon_` id, or in very old exports.
                    let is_nameless =
                        found.get(1).is_none() && first.as_str().parse::<u64>().is_ok();
                    let is_users = is_id(second.as_str());
                    !is_late
                        && if is_id(first.as_str()) {
                            is_nameless && is_users
                        } else {
                            is_nameless || is_users
                        }
                });
                match second.zip(CANVAS_FILE.captures(file.as_str())) {
                    Some((id, own)) => {
                        let file = text(own.get(1).or(own.get(2)));
                        (Some(top[..first.end()].to_owned()), text(Some(id)), false, path(file))
                    }
                    None => {
                        (text(found.get(1)), text(Some(first)), is_late, path(text(Some(file))))
                    }
                }
            }
            Naming::Plain => {
                let file = rest.is_empty().then(|| top.clone());
                (plain_name(top, !rest.is_empty()), None, false, path(file))
            }
        };
        let name = name.filter(|name| !name.trim().is_empty()).or(id.clone())?;
        Some(Owned { name, id, is_late, path })
    }
}

/// Drops notes, lists and hidden files from the items, since they say nothing of the arrangement.
fn work_among(mut items: Vec<Item>) -> Vec<Item> {
    items.retain(|Item { name, is_folder }| {
        let is_list = [".txt", ".csv"].iter().any(|end| name.ends_with(end));
        let is_note = !is_folder && (is_list || is_document(name.as_ref()));
        !is_note && !name.starts_with('.') || MOODLE.is_match(name) || CANVAS.is_match(name)
    });
    items
}

/// The system whose naming fits the items of most entrants, if there is one.
fn naming_of(work: &[Item]) -> Option<Naming> {
    let fitting = |pattern: &Regex| work.iter().filter(|item| pattern.is_match(&item.name)).count();
    // The end of a name can be made to fit the other system too, but its start still fits the
    // true one. So the true system fits every name, and fits earlier in a name that both fit.
    let fits_canvas_first = |item: &Item| {
        let own_name = CANVAS.captures(&item.name).and_then(|found| found.get(5));
        own_name
            .zip(item.name.find("_assignsubmission_"))
            .is_some_and(|(own, at)| own.start() <= at)
    };
    let naming = match fitting(&CANVAS).cmp(&fitting(&MOODLE)) {
        std::cmp::Ordering::Greater => Naming::Canvas,
        std::cmp::Ordering::Equal if work.iter().any(fits_canvas_first) => Naming::Canvas,
        _ => Naming::Moodle,
    };
    // Each entrant has one vote, however many files they have.
    let (export, mut owners, mut others) = (Export { naming, depth: 0 }, BTreeSet::new(), 0);
    for item in work {
        match export.owner(std::slice::from_ref(&item.name), &|_| false) {
            // Canvas makes no folders, and one called `2027_01_15_work` fits by chance.
            Some(_) if naming == Naming::Canvas && item.is_folder => {}
            Some(owner) => drop(owners.insert((owner.name, owner.id))),
            None => others += 1,
        }
    }
    (owners.len() > others).then_some(naming)
}

/// Whether the items are several people's work, and not the parts of one person's project.
fn are_people(work: &[Item]) -> bool {
    let (packed, loose): (Vec<_>, Vec<_>) =
        work.iter().partition(|item| item.is_folder || is_archive(item.name.as_ref()));
    let people = packed.iter().filter(|item| !PROJECT_FOLDERS.contains(&&*item.name)).count();
    let loose = BTreeSet::from_iter(loose.iter().map(|item| plain_name(&item.name, false)));
    people > loose.len().max(1)
}

/// The entrant that a file or a folder is named after.
pub(super) fn plain_name(name: &str, is_folder: bool) -> Option<String> {
    if name.starts_with(['.', '/']) {
        return None;
    } else if is_folder {
        return Some(name.to_owned());
    }
    let original = original_of(name.as_ref()).0;
    let (whole, stem) = (original.to_string_lossy(), original.file_stem()?.to_string_lossy());
    Some(archive_stem(&whole).unwrap_or(&stem).to_owned())
}

/// Whether a file's path is or lies in a leftover such as `__MACOSX`.
pub(super) fn is_clutter(name: &[String]) -> bool {
    name.is_empty() || is_leftover_member(name)
}

/// The stem, the extension and the number of a file that Canvas renamed because it was handed in
/// again: `solve-2.py`, `add-1.inl.h` or `work.tar-2.gz`. From the eighth time on, Canvas adds a UUID.
pub(super) fn canvas_copy(name: &str) -> Option<(String, String, u32)> {
    const AFTER_ALL_NUMBERS: u32 = 100;
    static COPY: LazyLock<Regex> = LazyLock::new(|| {
        let uuid = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
        let extension = r"(?:\.[A-Za-z][A-Za-z0-9]*)*(?:\.\w+)?";
        Regex::new(&format!(r"^(.+?)((?:\.tar)?)-({uuid}|[1-9]\d?)({extension})$"))
            .expect("it is valid")
    });
    let [stem, tar, number, extension] = COPY.captures(name)?.extract().1;
    Some((
        stem.to_owned(),
        format!("{tar}{extension}"),
        number.parse().unwrap_or(AFTER_ALL_NUMBERS),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners(names: &[&str]) -> Vec<String> {
        let parts = |name: &&str| name.split('/').map(str::to_owned).collect();
        let names: Vec<Vec<String>> = names.iter().map(parts).collect();
        let collection = Collection::Archive(names.iter().cloned().collect());
        let export = Export::of(&collection, &|name| name == "enrolled");
        let show = |Owned { name, id, is_late, path }| {
            let late = if is_late { " late" } else { "" };
            format!("{name}|{}{late}|{}", id.unwrap_or_default(), path.join("/"))
        };
        names
            .iter()
            .map(|name| export.owner(name, &|id| id == "101").map(show).unwrap_or_default())
            .collect()
    }

    #[test]
    fn each_form_of_an_exports_names_is_read() {
        assert_eq!(
            owners(&[
                "w/A B_12_assignsubmission_file_/a/b.c",
                "w/A B_12_assignsubmission_file/c.c",
                "w/C_3_assignsubmission_file_my_2_3.py",
                "w/Default group_assignsubmission_onlinetext/onlinetext.html",
                "w/notes.txt"
            ]),
            ["A B|12|a/b.c", "A B|12|c.c", "C|3|my_2_3.py", "Default group||onlinetext.html", ""]
        );
        assert_eq!(
            owners(&["w/a_b_LATE_12_7_1_2_c.py", "w/LATE_anon_x1Y2z_8_c.py", "w/d_13_text.html"]),
            ["a_b|12 late|1_2_c.py", "anon_x1Y2z|anon_x1Y2z late|c.py", "d|13|text.html"]
        );
    }

    #[test]
    fn a_canvas_group_whose_name_ends_in_a_number_is_not_taken_for_a_user() {
        assert_eq!(
            owners(&[
                "1_7_9001_a.py",
                "team_2_101_9002_a.py",
                "3_LATE_8_9003_a.py",
                "4_101_text.html",
                "ada_101_9004_5_a.py"
            ]),
            ["1|7|a.py", "team_2|101|a.py", "3|8 late|a.py", "4|101|text.html", "ada|101|5_a.py"]
        );
    }

    #[test]
    fn nothing_that_one_entrant_names_changes_whose_the_others_files_are() {
        let endings = [
            "x_assignsubmission_file_a.py",
            "assignsubmission_file_a.py",
            "ada_1_assignsubmission_file/a.py",
            "ada_11_901_a.py",
            "a/b/c.py",
            "../../ada/a.py",
            "text.html",
        ];
        for (honest, own) in [
            (&["ada_11_901_a.py"][..], "eve_13_903_"),
            (&["Ada_1_assignsubmission_file_a.py"], "Eve_3_assignsubmission_file_"),
            (&["w/Ada_1_assignsubmission_file/a.py"], "w/Eve_3_assignsubmission_file/"),
            (&["ada/a.py"], "eve/"),
            (&["w/ada/a.py", "w/bob.zip"], "w/eve/"),
        ] {
            for (ending, count) in endings.iter().flat_map(|ending| [(ending, 1), (ending, 9)]) {
                let named = |number: usize| format!("{own}{}{ending}", "x".repeat(number));
                let hostile = Vec::from_iter((0..count).map(named));
                let all = honest.iter().copied().chain(hostile.iter().map(String::as_str));
                let found = owners(&Vec::from_iter(all));
                assert_eq!(found[..honest.len()], owners(honest), "{hostile:?}");
                let is_eves = |owner: &String| owner.to_lowercase().starts_with("eve|");
                assert!(found[honest.len()..].iter().all(is_eves), "{found:?}");
            }
        }
        for own in ["eve.py", "src/a.py", "e_1_2_a.py", "E_1_assignsubmission_file/a.py"] {
            let found = owners(&["w/ada/a.py", "w/bob/a.py", &format!("w/{own}")]);
            assert_eq!(found[..2], ["ada||a.py", "bob||a.py"], "{own}");
        }
    }

    #[test]
    fn the_folder_of_someone_in_the_roster_wraps_nobody() {
        let name = "Ada_1_assignsubmission_file/a.py";
        assert_eq!(owners(&[&format!("enrolled/{name}")]), [format!("enrolled||{name}")]);
        assert_eq!(owners(&[&format!("w/{name}")]), ["Ada|1|a.py"]);
    }

    #[test]
    fn a_wrapping_folder_is_told_from_the_folder_of_a_lone_entrant() {
        assert_eq!(owners(&["w/a/x.py", "w/b (1).tar.gz"]), ["a||x.py", "b||b (1).tar.gz"]);
        assert_eq!(owners(&["a/x.py", "a/y.py"]), ["a||x.py", "a||y.py"]);
        assert_eq!(owners(&["a/src/x.c", "a/test/y.c"]), ["a||src/x.c", "a||test/y.c"]);
    }
}
