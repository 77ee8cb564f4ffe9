//! A file that was downloaded or handed in again, and so became `solve (1).py`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::program::files::listed;

/// The name that a copy had at first, and its number, which is 0 for a file that is no copy.
pub(crate) fn original_of(path: &Path) -> (PathBuf, u64) {
    static COPY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.+?) ?\((\d{1,6})\)((?:\.\w+)*)$").expect("the pattern is valid")
    });
    let found = path.file_name().and_then(|name| COPY.captures(name.to_str()?));
    match found.map(|found| found.extract().1) {
        Some([stem, number, extension]) => {
            (path.with_file_name(format!("{stem}{extension}")), number.parse().unwrap_or(0))
        }
        None => (path.to_owned(), 0),
    }
}

/// The copies of one file.
pub(crate) struct Copies {
    pub original: PathBuf,
    pub latest: PathBuf,
    pub earlier: Vec<PathBuf>,
}

impl Copies {
    pub(crate) fn among<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Vec<Self> {
        let mut groups: BTreeMap<PathBuf, Vec<(u64, &PathBuf)>> = BTreeMap::new();
        for file in files {
            let (original, number) = original_of(file);
            groups.entry(original).or_default().push((number, file));
        }
        let of_group = |(original, mut group): (PathBuf, Vec<(u64, &PathBuf)>)| {
            group.sort();
            let mut earlier: Vec<PathBuf> = group.into_iter().map(|copy| copy.1.clone()).collect();
            Some(Self { original, latest: earlier.pop()?, earlier })
        };
        groups.into_iter().filter_map(of_group).collect()
    }

    /// What was chosen, if there was a choice.
    pub(crate) fn note(&self) -> Option<String> {
        let (latest, earlier) = (self.latest.display(), listed(&self.earlier));
        (!self.earlier.is_empty()).then(|| format!("took {latest} as the later copy of {earlier}"))
    }
}
