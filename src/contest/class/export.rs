//! Whose each file is, from the names that Moodle, Canvas or a teacher gave them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::program::archive::{archive_stem, is_archive};
use crate::program::{is_document, is_leftover, original_of};

/// `NAME_ID_assignsubmission_PLUGIN`, which is a folder or the start of a file's name.
static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(.*?)(?:_(\d+))?_assignsubmission_[a-z]+(?:_(.*))?$").expect("it is valid")
});
/// `name[_LATE]_USER_FILEID_file`. Anonymous grading leaves out the name, and text that was typed
/// in has no file id.
static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    let person = r"(?:(.*?)_)??(LATE_|late_)?(\d+|anon_[[:alnum:]]+)";
    Regex::new(&format!(r"(?s)^{person}_(?:\d+_(.+)|((?:text|link)\.html))$")).expect("it is valid")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Moodle,
    Canvas,
    /// One folder, archive or source for each entrant.
    Plain,
}

/// How a collection of submissions is arranged.
pub(super) struct Export {
    pub naming: Naming,
    /// How many folders wrap it all.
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
    /// Each name is the parts of one file's path.
    pub(super) fn of(names: &[Vec<String>]) -> Self {
        let names: Vec<&[String]> = (names.iter().map(Vec::as_slice))
            .filter(|name| !is_clutter(name) && !name.contains(&"..".to_owned()) && name[0] != "/")
            .collect();
        let moodle =
            names.iter().filter_map(|name| name.iter().position(|part| MOODLE.is_match(part)));
        if let Some(depth) = moodle.min() {
            return Self { naming: Naming::Moodle, depth };
        }
        // A note or a list beside the work says nothing about its arrangement.
        let is_aside = |name: &[String], depth: usize| {
            let is_list = [".txt", ".csv"].iter().any(|end| name[name.len() - 1].ends_with(end));
            name.len() <= depth + 1 && (is_list || is_document(name[name.len() - 1].as_ref()))
        };
        for depth in 0.. {
            let is_canvas =
                |name: &&&[String]| name.len() == depth + 1 && CANVAS.is_match(&name[depth]);
            let work: Vec<&[String]> = (names.iter())
                .filter(|name| is_canvas(name) || !is_aside(name, depth) && name.len() > depth)
                .copied()
                .collect();
            let tops: BTreeSet<&String> = work.iter().map(|name| &name[depth]).collect();
            let is_packed =
                |name: &&[String]| name.len() > depth + 1 || is_archive(name[depth].as_ref());
            if work.iter().filter(is_canvas).count() * 2 > tops.len() {
                return Self { naming: Naming::Canvas, depth };
            } else if tops.len() > 1
                && work.iter().all(is_packed)
                && !tops.contains(&"src".to_owned())
            {
                return Self { naming: Naming::Plain, depth };
            } else if tops.len() != 1 {
                break;
            }
        }
        Self { naming: Naming::Plain, depth: 0 }
    }

    pub(super) fn owner(&self, name: &[String]) -> Option<Owned> {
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
                let file = text(found.get(4).or(found.get(5)));
                (text(found.get(1)), text(found.get(3)), found.get(2).is_some(), path(file))
            }
            Naming::Plain if top.starts_with(['.', '/']) => return None,
            Naming::Plain if rest.is_empty() => {
                let original = original_of(top.as_ref()).0;
                let whole = original.to_string_lossy();
                let stem = original.file_stem()?.to_string_lossy();
                let name = archive_stem(&whole).unwrap_or(&stem).to_owned();
                (Some(name), None, false, path(Some(top.clone())))
            }
            Naming::Plain => (Some(top.clone()), None, false, path(None)),
        };
        let name = name.filter(|name| !name.trim().is_empty()).or(id.clone())?;
        Some(Owned { name, id, is_late, path })
    }
}

/// Whether a path is or lies in a leftover such as `__MACOSX`.
pub(super) fn is_clutter(name: &[String]) -> bool {
    name.is_empty() || name.iter().any(|part| is_leftover(Path::new(part)))
}

/// The name and the number of a file that Canvas renamed because it was handed in again:
/// `solve-2.py` or `work.tar-2.gz`.
pub(super) fn canvas_copy(name: &str) -> Option<(String, String, u32)> {
    static COPY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.+?)((?:\.tar)?)-([1-9]\d?)((?:\.\w+)?)$").expect("it is valid")
    });
    let [stem, tar, number, extension] = COPY.captures(name)?.extract().1;
    Some((stem.to_owned(), format!("{tar}{extension}"), number.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners(names: &[&str]) -> Vec<String> {
        let parts = |name: &&str| name.split('/').map(str::to_owned).collect();
        let names: Vec<Vec<String>> = names.iter().map(parts).collect();
        let export = Export::of(&names);
        let show = |Owned { name, id, is_late, path }| {
            let late = if is_late { " late" } else { "" };
            format!("{name}|{}{late}|{}", id.unwrap_or_default(), path.join("/"))
        };
        names.iter().map(|name| export.owner(name).map(show).unwrap_or_default()).collect()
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
    fn a_wrapping_folder_is_told_from_the_folder_of_a_lone_entrant() {
        assert_eq!(owners(&["w/a/x.py", "w/b (1).tar.gz"]), ["a||x.py", "b||b (1).tar.gz"]);
        assert_eq!(owners(&["a/x.py", "a/y.py"]), ["a||x.py", "a||y.py"]);
        assert_eq!(owners(&["a/src/x.c", "a/test/y.c"]), ["a||src/x.c", "a||test/y.c"]);
    }
}
