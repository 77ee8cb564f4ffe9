//! Reads one of a run's matches from its transcript, as a report may show it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use zstd::zstd_safe::{DCtx, ResetDirective};

use super::Audience;
use crate::Error;
use crate::game::{Games, InputError};
use crate::report::html::replay::{Replay, TEXT_BYTES};
use crate::report::{export, save_judge_files};
use crate::text::visible;
use crate::transcript::{Event, KeptFiles, Reader, Timeline};

pub(crate) const TOO_LARGE: &str = "the match is too large";
const MISSING: &str = "its transcript is missing";
const DAMAGED: &str = "its transcript cannot be read";

/// How much of the judge's files goes with each of the many replays in a contest's page.
const EMBEDDED_FILE_BYTES: usize = 16 << 10;

/// The rules of an outside judge that give away neither its name nor its arguments.
const PUBLIC_JUDGE_RULES: [&str; 2] = ["convention", "interactive"];

thread_local! {
    /// Making a decompressor costs more than reading a short transcript, so each thread keeps one.
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// A transcript that can be read without its run, and is cut for the audience as it is read.
#[derive(Clone)]
pub(crate) struct ReplaySource {
    pub(super) path: PathBuf,
    /// The journal's hash of the file. A baseline's transcript has none.
    pub(super) hash: Option<String>,
    /// The entry whose seat the replay opens on.
    pub(super) entry: String,
    /// What the report calls each recorded name.
    pub(super) names: BTreeMap<String, String>,
    pub(super) audience: Audience,
}

impl ReplaySource {
    /// A number that tells this transcript from any other, also from an earlier play of the same
    /// match. Its key is drawn anew by each process, so it gives nothing away.
    pub(crate) fn stamp(&self) -> u64 {
        static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        KEY.hash_one((self.path.as_os_str(), &self.hash))
    }

    /// Opens the replay on another entry's seat. An entrant's replay stays on its own seat, since
    /// that seat's stderr is shown.
    pub(crate) fn seen_by(self, entry: &str) -> Self {
        if self.audience.is_entrant() { self } else { Self { entry: entry.to_owned(), ..self } }
    }

    /// Writes all that the entry answered into a file.
    pub(crate) fn save_answers(&self, to: &Path) -> Result<(), Error> {
        let blame = |error: InputError| error.in_file(self.path.display());
        let source = File::open(&self.path).map_err(InputError::unreadable);
        let mut reader = source.and_then(Reader::without_store).map_err(blame)?;
        let mut names = reader.header.seats.iter().map(|seat| &seat.program.name);
        let seat = names.position(|name| *self.names.get(name).unwrap_or(name) == self.entry);
        let cut = export(to, |file| {
            loop {
                match reader.next_event() {
                    Ok(Some(Event::Received { bytes, .. }))
                        if reader.seat() == seat.unwrap_or(0) =>
                    {
                        file.write_all(&bytes)?
                    }
                    Ok(Some(_)) => {}
                    ending => return io::Result::Ok(ending.err()),
                }
            }
        })?;
        cut.map_or(Ok(()), |cut| Err(blame(InputError::new(cut.to_string())).into()))
    }

    /// Writes the files that the judge left into a folder, and says how many they are.
    pub(crate) fn save_judge_files(
        &self,
        to: &Path,
        notify: &dyn Fn(String),
    ) -> Result<usize, Error> {
        let blame = |error: InputError| error.in_file(self.path.display());
        let source = File::open(&self.path).map_err(InputError::unreadable);
        let reader = source.and_then(Reader::without_store).map_err(blame)?;
        let (count, cut) = save_judge_files(reader, to, notify)?;
        cut.map_or(Ok(count), |cut| Err(blame(InputError::new(cut.to_string())).into()))
    }

    /// Gives up on a transcript of over `most` bytes. Also returns how many bytes were parsed.
    pub(crate) fn read(&self, games: &Games, most: usize) -> Result<(Replay, usize), &'static str> {
        self.read_up_to(games, most, most)
    }

    /// Like [`read`](Self::read), but gives up already on a transcript of over `longest` bytes.
    pub(crate) fn read_up_to(
        &self,
        games: &Games,
        longest: usize,
        most: usize,
    ) -> Result<(Replay, usize), &'static str> {
        let file = File::open(&self.path).map_err(|_| MISSING)?;
        let (mut bytes, mut files) = (Vec::new(), KeptFiles::default());
        let room = if self.audience == Audience::Host { EMBEDDED_FILE_BYTES } else { 0 };
        DECOMPRESSOR.with_borrow_mut(|context| {
            let _ = context.reset(ResetDirective::SessionOnly);
            let decoder = zstd::Decoder::with_context(io::BufReader::new(file), context);
            // Whatever comes before a fault is a transcript that is cut short, and plays as one.
            let _ = files.read_apart(io::BufReader::new(decoder), &mut bytes, (longest, room));
        });
        if bytes.len() > longest {
            return Err(TOO_LARGE);
        }
        let reader = Reader::without_store(&bytes[..]).map_err(|_| DAMAGED)?;
        if reader.header.stored.is_some() || padded_size(&reader.header.case) > most {
            return Err(TOO_LARGE);
        }
        let parsed = bytes.len() + files.bytes_held();
        Ok((self.replay(reader, files, games, most.min(TEXT_BYTES))?, parsed))
    }

    /// Reads a transcript of any length.
    pub(crate) fn read_whole(&self, games: &Games) -> Result<Replay, &'static str> {
        let fault = if self.path.exists() { DAMAGED } else { MISSING };
        let reader = Reader::open(&self.path).map_err(|_| fault)?;
        self.replay(reader, KeptFiles::default(), games, TEXT_BYTES)
    }

    fn replay(
        &self,
        reader: Reader<'_>,
        files_apart: KeptFiles,
        games: &Games,
        text_bytes: usize,
    ) -> Result<Replay, &'static str> {
        let mut timeline = Timeline::read(reader, games).map_err(|_| DAMAGED)?;
        timeline.files.rejoin(files_apart);
        // A judge's log can quote a rival's stderr, so only the host may choose to hand it out.
        if self.audience != Audience::Host {
            timeline.files.keep_only_picture();
        }
        let is_alone = timeline.seats.len() == 1;
        for track in &mut timeline.seats {
            self.names.get(&track.name).into_iter().for_each(|name| track.name.clone_from(name));
            let is_own = is_alone || track.name == self.entry;
            track.record.iter_mut().for_each(|record| self.audience.cut_record(record, is_own));
            if !self.audience.shows_private_words(is_own) {
                track.drop_private_words();
            }
        }
        let seat = timeline.seats.iter().position(|track| track.name == self.entry);
        let mut replay = Replay::new(&timeline, text_bytes, seat);
        replay.programs_words().for_each(|text| self.audience.cut_text(text));
        if self.audience != Audience::Host && !timeline.knows_rules {
            replay.rules.retain(|(name, _)| PUBLIC_JUDGE_RULES.contains(&name.as_str()));
        }
        // The recorded names of the case and the program can be paths, so the page uses its own.
        replay.case_name.clear();
        if let [only] = &mut replay.seats[..] {
            only.program = visible(&self.entry);
        }
        Ok(replay)
    }
}

/// A map's short lines are padded, so a small case can be a huge map.
fn padded_size(case: &[u8]) -> usize {
    let lines = || case.split(|&byte| byte == b'\n');
    lines().count() * lines().map(<[u8]>::len).max().unwrap_or(0)
}
