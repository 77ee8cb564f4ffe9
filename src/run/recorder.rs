//! Writes a run's transcripts, compressed and hashed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use zstd::zstd_safe::{CCtx, CParameter, ResetDirective};

use super::folder::TRANSCRIPTS;
use super::journal::Stored;
use super::{Pairing, Plan};
use crate::game::Verdict;
use crate::play::referee_error;
use crate::text::file_name;
use crate::transcript::Record;

/// Which transcripts a run keeps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Keep {
    #[default]
    All,
    Failed,
    None,
}

/// Where a match's transcript goes, relative to the run. No result ever takes another's place.
pub(super) fn transcript_path(plan: &Plan, pairing: &Pairing, earlier_attempts: u32) -> String {
    let task = &plan.tasks[pairing.task];
    let case = task.case_name(pairing.case);
    let case = file_name(case.rsplit('/').next().unwrap_or_default());
    let [task, entry] = [&task.name, &task.names(&pairing.entries)].map(|name| file_name(name));
    let again =
        if earlier_attempts == 0 { String::new() } else { format!("-{}", earlier_attempts + 1) };
    format!("{TRANSCRIPTS}/{task}/{entry}/{case}-{:.12}{again}.jsonl.zst", plan.key_of(pairing))
}

/// Where a transcript goes, if it is one to keep.
pub(crate) struct Destination {
    pub folder: PathBuf,
    /// Inside the folder.
    pub relative: String,
    pub keep: Keep,
}

/// One worker's compressor, which is costly to make anew for each match.
pub(super) struct Recorder {
    context: CCtx<'static>,
}

impl Recorder {
    pub(super) fn new() -> Self {
        let mut context = CCtx::create();
        let _ = context.set_parameter(CParameter::CompressionLevel(1));
        Self { context }
    }

    /// Lets `play` write a transcript, and keeps it if it should.
    pub(super) fn record(
        &mut self,
        destination: Option<&Destination>,
        play: impl FnOnce(&mut dyn Write) -> io::Result<Record>,
    ) -> io::Result<(Record, Option<Stored>)> {
        let Some(&Destination { ref folder, ref relative, keep }) = destination else {
            return Ok((play(&mut io::sink())?, None));
        };
        if keep != Keep::All {
            // A killed run may have left one here, which this result would not replace.
            let _ = fs::remove_file(folder.join(relative));
        }
        if keep == Keep::None {
            return Ok((play(&mut io::sink())?, None));
        }
        let _ = self.context.reset(ResetDirective::SessionOnly);
        let mut file =
            LateFile { path: folder.join(relative), file: None, hasher: blake3::Hasher::new() };
        let mut encoder = zstd::Encoder::with_context(&mut file, &mut self.context);
        let played = play(&mut encoder);
        let is_kept = |record: &Record| match record.outcome.verdict {
            Verdict::Accepted => keep == Keep::All,
            // The transcript itself may be what failed.
            Verdict::RefereeError => record.exit.is_some(),
            _ => true,
        };
        let result = match played {
            Ok(record) if is_kept(&record) => match encoder.finish() {
                Ok(file) => {
                    return Ok((
                        record,
                        Some(Stored {
                            path: relative.clone(),
                            hash: file.hasher.finalize().to_string(),
                        }),
                    ));
                }
                Err(error) => Ok(referee_error(&format!("cannot write the transcript: {error}"))),
            },
            other => other,
        };
        if file.file.is_some() {
            let _ = fs::remove_file(&file.path);
        }
        Ok((result?, None))
    }
}

/// A file that is created by its first byte, so that a short transcript that is not kept costs none.
struct LateFile {
    path: PathBuf,
    file: Option<File>,
    hasher: blake3::Hasher,
}

impl Write for LateFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(File::create(&self.path).or_else(|_| {
                fs::create_dir_all(self.path.parent().unwrap_or(Path::new("")))?;
                File::create(&self.path)
            })?),
        };
        let written = file.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
