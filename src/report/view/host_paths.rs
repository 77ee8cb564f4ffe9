//! Keeps the folders of the host's machine out of text that others read.
//!
//! Tracebacks and compilers name files by their whole paths, which can hold the host's user name.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

use crate::run::Run;

/// These are the same on every machine.
const SYSTEM: [&str; 10] =
    ["bin", "dev", "etc", "lib", "lib32", "lib64", "proc", "sbin", "sys", "usr"];
/// A run may have been graded on another machine, which had one of these.
const USUAL: [&str; 9] = ["data", "home", "media", "mnt", "opt", "root", "scratch", "srv", "tmp"];

pub(super) struct HostPaths(Regex);

impl HostPaths {
    pub(super) fn around(run: &Run) -> Self {
        let here = Path::new("/").read_dir().into_iter().flatten().flatten();
        let tops = here.map(|top| top.file_name().to_string_lossy().into_owned());
        let tops = tops.chain(USUAL.map(str::to_owned)).filter(|top| !SYSTEM.contains(&&**top));
        // These are spelt out, since a space would end a path that is known only by its top folder.
        let own =
            [std::path::absolute(&run.path), run.path.canonicalize(), std::env::current_dir()];
        let own = own.iter().flatten().flat_map(|path| path.ancestors()).filter_map(Path::to_str);
        let own = own.filter(|folder| *folder != "/").map(str::to_owned);
        let starts = BTreeSet::from_iter(tops.map(|top| format!("/{top}")).chain(own));
        // In this order a folder comes after those inside it, so the longest that fits is taken.
        let starts =
            Vec::from_iter(starts.iter().rev().map(|start| regex::escape(start))).join("|");
        let pattern = format!(r#"(^|[^\w./~-])(?:{starts})(?:(?:/[^/\s"'`:]+)*/|\b)"#);
        Self(Regex::new(&pattern).expect("the folders' names are escaped"))
    }

    /// Leaves the name of each file, without its folders.
    pub(super) fn remove_from(&self, text: &mut String) {
        if let Cow::Owned(shorter) = self.0.replace_all(text, "$1") {
            *text = shorter;
        }
    }
}
