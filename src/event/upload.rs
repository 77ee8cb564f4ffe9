//! The files of one submission, whose names are safe to write under a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Refusal;
use crate::text::quote;

const MOST_FILES: usize = 1000;
const LONGEST_NAME: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Upload {
    files: BTreeMap<String, Vec<u8>>,
    /// The name of the file that was added first.
    title: String,
}

impl Upload {
    /// A name may have folders. If it is absolute or leads upwards, only its last part is kept.
    pub(crate) fn add(&mut self, name: &str, contents: Vec<u8>) -> Result<(), Refusal> {
        let mut parts = Vec::from_iter(name.split(['/', '\\']).filter(|part| *part != "."));
        if parts.iter().any(|part| part.is_empty() || *part == ".." || part.ends_with(':')) {
            parts.drain(..parts.len() - 1);
        }
        let kept = parts.join("/");
        let overlaps = |other: &String| {
            Path::new(other).starts_with(&kept) || Path::new(&kept).starts_with(other)
        };
        let cause = if ["", ".."].contains(&&*kept) || kept.contains(char::is_control) {
            format!("{} cannot be a file's name", quote(name))
        } else if kept.len() > LONGEST_NAME {
            format!("the name {} is over {LONGEST_NAME} bytes long", quote(name))
        } else if self.files.len() == MOST_FILES {
            format!("there are over {MOST_FILES} files; send an archive of them")
        } else if self.files.keys().any(overlaps) {
            format!("two files are named {}", quote(&kept))
        } else {
            if self.files.is_empty() {
                self.title.clone_from(&kept);
            }
            self.files.insert(kept, contents);
            return Ok(());
        };
        Err(Refusal::Invalid(cause))
    }

    pub(crate) fn files(&self) -> impl ExactSizeIterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(name, contents)| (&**name, &**contents))
    }

    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    pub(crate) fn size(&self) -> u64 {
        self.files.values().map(|contents| contents.len() as u64).sum()
    }

    pub(super) fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (name, contents) in self.files() {
            hasher.update(blake3::hash(name.as_bytes()).as_bytes());
            hasher.update(blake3::hash(contents).as_bytes());
        }
        hasher.finalize().to_string()
    }

    /// Makes a folder hold these files, and returns the path of the entry: a lone file, or the folder.
    /// Files that are there already are left alone, since another process may be reading them.
    pub(crate) fn write_into(&self, folder: &Path) -> io::Result<PathBuf> {
        for (name, contents) in self.files() {
            let path = folder.join(name);
            if !fs::read(&path).is_ok_and(|found| found == contents) {
                fs::create_dir_all(path.parent().unwrap_or(folder))?;
                fs::write(path, contents)?;
            }
        }
        Ok(match self.files.keys().next().filter(|_| self.files.len() == 1) {
            Some(only) => folder.join(only),
            None => folder.to_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_the_folder() {
        for (name, kept) in [
            ("src/main.rs", Some("src/main.rs")),
            ("./a.c", Some("a.c")),
            ("../../a.c", Some("a.c")),
            ("/etc/a.c", Some("a.c")),
            (r"C:\work\a.c", Some("a.c")),
            ("..", None),
            ("a/..", None),
            (".", None),
            ("a/", None),
            ("a\0.c", None),
        ] {
            let mut upload = Upload::default();
            let added = upload.add(name, Vec::new());
            assert_eq!(added.ok().map(|()| upload.title()), kept, "{name}");
        }
    }

    #[test]
    fn a_file_cannot_also_be_a_folder() {
        let mut upload = Upload::default();
        upload.add("a/b", Vec::new()).unwrap();
        assert!(["a", "a/b", "a/b/c"].iter().all(|name| upload.add(name, Vec::new()).is_err()));
    }
}
