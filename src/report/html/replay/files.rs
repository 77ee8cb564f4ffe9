//! The judge's files, as a page offers them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;

use crate::process::show_bytes;
use crate::text::visible;
use crate::transcript::{Contents, KeptFiles};

/// A file that the page holds has its `text`, or if it is not UTF-8, its `base64`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct OfferedFile {
    name: String,
    text: Option<String>,
    base64: Option<String>,
    /// The file's size, or why the page does not hold it.
    note: String,
}

/// The judge's picture of the whole match, as an index into the files.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Drawing {
    file: usize,
    is_too_large: bool,
}

impl Drawing {
    pub(super) fn of(files: &KeptFiles) -> Option<Self> {
        let picture = files.picture()?;
        let file = files.by_name.keys().position(|name| name == picture)?;
        Some(Self { file, is_too_large: files.drawing.is_none() })
    }
}

/// Holds the drawing, and up to `room` bytes of other files.
pub(super) fn offered_files(files: &KeptFiles, mut room: usize) -> Vec<OfferedFile> {
    let offer = |(name, contents): (&String, &Contents)| {
        let is_drawing = files.drawing.as_ref() == Some(name);
        let (name, mut text, mut base64) = (visible(name), None, None);
        let note = match contents {
            Contents::Whole(bytes) if is_drawing || bytes.len() <= room => {
                room -= if is_drawing { 0 } else { bytes.len() };
                match str::from_utf8(bytes) {
                    Ok(whole) => text = Some(whole.to_owned()),
                    Err(_) => base64 = Some(BASE64_STANDARD.encode(bytes)),
                }
                show_bytes(bytes.len() as u64)
            }
            Contents::TooLarge(size) => format!("{}, too large to keep", show_bytes(*size)),
            _ => "not in this page; referee replay --files writes it".to_owned(),
        };
        OfferedFile { name, text, base64, note }
    };
    files.by_name.iter().map(offer).collect()
}
