//! A case that an earlier run played, read from one of that run's transcripts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::game::{Case, InputError};
use crate::transcript::Reader;

/// The text stays on disk until the case is played, since all the cases may not fit in memory.
pub(crate) struct LentCase {
    pub transcript: PathBuf,
    pub properties: BTreeMap<String, String>,
}

impl LentCase {
    pub(crate) fn read(&self) -> Result<Case, InputError> {
        let text = Reader::open(&self.transcript)?.header.case.0;
        let text = String::from_utf8(text).map_err(|_| {
            InputError::new("its case is not text").in_file(self.transcript.display())
        })?;
        Ok(Case { properties: self.properties.clone(), ..Case::new(text) })
    }
}
