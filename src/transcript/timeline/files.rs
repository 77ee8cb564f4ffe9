//! The files that a judge has left, one of which may be its picture of the whole match.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read};

use serde::Deserialize;

use crate::transcript::JudgeFile;

pub(crate) enum Contents {
    Whole(Vec<u8>),
    /// The transcript has only the size of this file.
    TooLarge(u64),
    /// The transcript has the file, but it was not read or may not be shown.
    LeftOut,
}

#[derive(Default)]
pub(crate) struct KeptFiles {
    pub by_name: BTreeMap<String, Contents>,
    /// The name of the file that pages show as the match's picture.
    pub drawing: Option<String>,
}

impl KeptFiles {
    /// A later pass's file replaces an earlier one of the same name.
    pub(super) fn push(&mut self, JudgeFile { name, bytes, dropped }: JudgeFile, is_drawing: bool) {
        self.drawing.take_if(|drawing| *drawing == name);
        if is_drawing {
            self.drawing = Some(name.clone());
        }
        self.by_name.insert(name, dropped.map_or(Contents::Whole(bytes.0), Contents::TooLarge));
    }

    /// The name of the match's picture, also if it is too large to be shown.
    pub(crate) fn picture(&self) -> Option<&String> {
        let is_empty = |file: &Contents| matches!(file, Contents::Whole(bytes) if bytes.is_empty());
        let mut files = self.by_name.iter();
        let unshown = files.find(|(name, file)| JudgeFile::is_picture(name) && !is_empty(file));
        self.drawing.as_ref().or(unshown.map(|(name, _)| name))
    }

    /// Leaves the picture, which everyone who has the replay may see. Of a picture that pages do
    /// not show, it leaves only the name.
    pub(crate) fn keep_only_picture(&mut self) {
        let picture = self.picture().cloned();
        self.by_name.retain(|name, _| picture.as_ref() == Some(name));
        if self.drawing.is_none() {
            self.by_name.values_mut().for_each(|file| *file = Contents::LeftOut);
        }
    }

    /// Adds the files that [`read_apart`](Self::read_apart) has taken out of the same transcript.
    pub(crate) fn rejoin(&mut self, apart: Self) {
        for (name, file) in apart.by_name {
            self.by_name.entry(name).or_insert(file);
        }
    }

    pub(crate) fn bytes_held(&self) -> usize {
        let held =
            |file: &Contents| if let Contents::Whole(bytes) = file { bytes.len() } else { 0 };
        self.by_name.iter().map(|(name, file)| name.len() + held(file)).sum()
    }

    /// Reads up to a little over `most` bytes of a transcript into `events`, but for the judge's
    /// files, so that those never make a match too large for a page. This takes the first `room`
    /// bytes of files, and the names of the others.
    pub(crate) fn read_apart(
        &mut self,
        mut source: impl BufRead,
        events: &mut Vec<u8>,
        (most, mut room): (usize, usize),
    ) -> io::Result<()> {
        /// Enough for any path, with the keys around it.
        const LONGEST_START: usize = 8 << 10;
        while events.len() <= most {
            let start = events.len();
            let longest = (most - start + JudgeFile::LINE_START.len()) as u64;
            if source.by_ref().take(longest).read_until(b'\n', events)? == 0 {
                break;
            } else if !events[start..].starts_with(JudgeFile::LINE_START) {
                continue;
            }
            let mut line = events.split_off(start);
            if !line.ends_with(b"\n") {
                source.by_ref().take((room + LONGEST_START) as u64).read_until(b'\n', &mut line)?;
            }
            if !line.ends_with(b"\n") {
                source.skip_until(b'\n')?;
            }
            let file = &line[JudgeFile::LINE_START.len()..];
            match (line.len() <= room).then(|| first_value(file)).flatten() {
                Some(file) => {
                    room -= line.len();
                    self.push(file, false);
                }
                None => {
                    let name = file.strip_prefix(b"{\"name\":").and_then(first_value);
                    self.by_name.extend(name.map(|name| (name, Contents::LeftOut)));
                }
            }
        }
        Ok(())
    }
}

/// The JSON value with which some bytes start.
fn first_value<T: for<'de> Deserialize<'de>>(bytes: &[u8]) -> Option<T> {
    T::deserialize(&mut serde_json::Deserializer::from_slice(bytes)).ok()
}
