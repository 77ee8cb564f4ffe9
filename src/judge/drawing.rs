//! The picture that a judge leaves in its working folder.

use std::io;

use crate::process::Launcher;
use crate::transcript::{Bytes, Drawing};

/// A picture of more bytes than this is not kept.
const LARGEST: u64 = 2 << 20;
const MOST_CANDIDATES: usize = 16;

/// The pictures in a working folder before the judge has run, which are its own files.
pub(crate) struct Drawings(Vec<Drawing>);

impl Drawings {
    pub(crate) fn in_folder(launcher: &Launcher) -> io::Result<Self> {
        let workdir = launcher.workdir()?;
        let entries = workdir.path().read_dir().into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        let names = files.filter_map(|file| file.file_name().into_string().ok());
        let mut names =
            Vec::from_iter(names.filter(|name| name == "vis.html" || name.ends_with(".svg")));
        names.sort_by_key(|name| (name != "vis.html", name.clone()));
        let mut drawings = Vec::new();
        for name in names.into_iter().take(MOST_CANDIDATES) {
            let bytes = workdir.read(&name, LARGEST + 1)?;
            let bytes = bytes.filter(|bytes| (1..=LARGEST).contains(&(bytes.len() as u64)));
            drawings.extend(bytes.map(|bytes| Drawing { name, bytes: Bytes(bytes) }));
        }
        Ok(Self(drawings))
    }

    /// The first picture that the judge has drawn since these were listed.
    pub(crate) fn first_new(&self, launcher: &Launcher) -> io::Result<Option<Drawing>> {
        Ok(Self::in_folder(launcher)?.0.into_iter().find(|drawing| !self.0.contains(drawing)))
    }
}
