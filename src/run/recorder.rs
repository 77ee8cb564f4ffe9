//! Writes a run's transcripts, compressed and hashed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use zstd::zstd_safe::{self, CCtx, CParameter, ResetDirective};

use super::folder::TRANSCRIPTS;
use super::journal::Stored;
use super::{Pairing, Plan};
use crate::game::Verdict;
use crate::play::referee_error;
use crate::text::file_name;
use crate::transcript::{Fault, Record};

/// Which transcripts a run keeps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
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

impl Destination {
    /// Removes the transcript of a try that does not count, or that a killed run has left.
    pub(super) fn clear(&self) {
        let _ = fs::remove_file(self.folder.join(&self.relative));
    }
}

/// What has become of a match's transcript.
pub(super) enum Transcript {
    /// The transcript is in its file, or was not one to keep.
    Done(Option<Stored>),
    /// The transcript is to be kept, and is so short that it is still in memory.
    Short(Vec<u8>),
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

    /// Lets `play` write a transcript. [`store`](Self::store) must follow.
    pub(super) fn record(
        &mut self,
        destination: Option<&Destination>,
        play: impl FnOnce(&mut dyn Write) -> io::Result<Record>,
    ) -> io::Result<(Record, Transcript)> {
        let none = Transcript::Done(None);
        destination.filter(|one| one.keep != Keep::All).into_iter().for_each(Destination::clear);
        let Some(destination) = destination.filter(|one| one.keep != Keep::None) else {
            return Ok((play(&mut io::sink())?, none));
        };
        let mut file = LateFile::at(destination);
        let _ = self.context.reset(ResetDirective::SessionOnly);
        let encoder = zstd::Encoder::with_context(&mut file, &mut self.context);
        let mut draft = Draft { short: Some(Vec::new()), encoder };
        let is_kept = |record: &Record| match record.outcome().verdict {
            Verdict::Accepted => destination.keep == Keep::All,
            // A `referee-error` with no program or judge to look into may be a failure to write this
            // very transcript.
            Verdict::RefereeError => {
                record.deciding().exit.is_some()
                    || matches!(
                        record.deciding().fault,
                        Some(Fault::Judge { .. } | Fault::Load { .. })
                    )
            }
            _ => true,
        };
        let result = match (play(&mut draft), draft.short) {
            (Ok(record), Some(bytes)) if is_kept(&record) => {
                return Ok((record, Transcript::Short(bytes)));
            }
            (Ok(record), None) if is_kept(&record) => match draft.encoder.finish() {
                Ok(file) => return Ok((record, Transcript::Done(Some(file.stored(destination))))),
                Err(error) => Ok(unwritable(&error)),
            },
            (other, _) => other,
        };
        file.discard();
        Ok((result?, none))
    }

    /// Writes a transcript that is still in memory. If that fails, the match becomes a `referee-error`.
    pub(super) fn store(
        &mut self,
        destination: Option<&Destination>,
        (record, transcript): (Record, Transcript),
    ) -> (Record, Option<Stored>) {
        let (destination, bytes) = match (destination, transcript) {
            (Some(destination), Transcript::Short(bytes)) => (destination, bytes),
            (_, Transcript::Done(stored)) => return (record, stored),
            (None, _) => return (record, None),
        };
        let mut file = LateFile::at(destination);
        let mut packed = Vec::with_capacity(zstd_safe::compress_bound(bytes.len()));
        let compressed = self.context.compress2(&mut packed, &bytes);
        let compressed =
            compressed.map_err(|code| io::Error::other(zstd_safe::get_error_name(code)));
        match compressed.and_then(|_| file.write_all(&packed)) {
            Ok(()) => (record, Some(file.stored(destination))),
            Err(error) => {
                file.discard();
                (unwritable(&error), None)
            }
        }
    }
}

fn unwritable(error: &io::Error) -> Record {
    referee_error(&format!("cannot write the transcript: {error}"))
}

/// Keeps a transcript in memory until it is flushed or grows long, and from then on compresses it.
struct Draft<E> {
    short: Option<Vec<u8>>,
    encoder: E,
}

impl<E: Write> Draft<E> {
    const LONGEST: usize = 16 << 10;

    fn encoder(&mut self) -> io::Result<&mut E> {
        self.encoder.write_all(&self.short.take().unwrap_or_default())?;
        Ok(&mut self.encoder)
    }
}

impl<E: Write> Write for Draft<E> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.short {
            Some(short) if short.len() + bytes.len() <= Self::LONGEST => short.write(bytes),
            _ => self.encoder()?.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.encoder()?.flush()
    }
}

/// A file that is created only when its first byte is written, so that a short transcript that is not
/// kept never makes one.
struct LateFile {
    path: PathBuf,
    file: Option<File>,
    hasher: blake3::Hasher,
}

impl LateFile {
    fn at(destination: &Destination) -> Self {
        let path = destination.folder.join(&destination.relative);
        Self { path, file: None, hasher: blake3::Hasher::new() }
    }

    fn stored(&self, destination: &Destination) -> Stored {
        Stored { path: destination.relative.clone(), hash: self.hasher.finalize().to_string() }
    }

    fn discard(self) {
        if self.file.is_some() {
            let _ = fs::remove_file(&self.path);
        }
    }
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
