//! A large case that a run keeps once, in its store, and that its transcripts name by hash.

use std::path::Path;

use super::{Bytes, Header, StoredParts};
use crate::text::{InputError, read_file};

/// The folder of a run that holds files under their hashes.
pub(crate) const STORE: &str = "store";

impl Header {
    /// Adds the case and its answer. A part that is in a run's store is named by its hash instead.
    pub(crate) fn with_case(
        self,
        case: &[u8],
        expected: Option<&[u8]>,
        stored: Option<&StoredParts>,
    ) -> Self {
        let parts = stored.cloned().unwrap_or_default();
        Self {
            case: Bytes(if parts.case.is_some() { Vec::new() } else { case.into() }),
            expected: expected
                .filter(|_| parts.expected.is_none())
                .map(|bytes| Bytes(bytes.into())),
            stored: stored.cloned(),
            ..self
        }
    }

    /// Reads the stored parts back from the store of the run that the `transcript` lies in.
    pub(super) fn make_whole(&mut self, transcript: Option<&Path>) -> Result<(), InputError> {
        let Some(stored) = self.stored.take() else { return Ok(()) };
        let real = transcript.and_then(|path| path.canonicalize().ok()).unwrap_or_default();
        let read = |hash: &String| {
            let hash = blake3::Hash::from_hex(hash)
                .or(Err(InputError::at_line(1, "the header is damaged: `stored` has no hash")))?;
            let mut places =
                real.ancestors().skip(1).map(|folder| folder.join(STORE).join(&*hash.to_hex()));
            let path = places.find(|path| path.is_file()).ok_or(InputError::new(
                "its large case is kept in its run's store, which is not here; name the transcript inside its run, where `replay --export FILE` makes a whole one",
            ))?;
            match read_file(&path)? {
                bytes if blake3::hash(&bytes) == hash => Ok(Bytes(bytes)),
                _ => Err(InputError::new("this stored case has changed").in_file(path.display())),
            }
        };
        if let Some(hash) = &stored.case {
            self.case = read(hash)?;
        }
        self.expected = stored.expected.as_ref().map(read).transpose()?.or(self.expected.take());
        Ok(())
    }
}
