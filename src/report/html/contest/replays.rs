//! Reads one of a run's matches as the page may show it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use zstd::zstd_safe::{DCtx, ResetDirective};

use crate::game::Games;
use crate::report::Audience;
use crate::report::html::replay::{Replay, TEXT_BYTES};
use crate::report::view::{Shown, View};
use crate::run::Place;
use crate::text::visible;
use crate::transcript::{Reader, Timeline};

pub(super) const TOO_LARGE: &str = "the match is too large";
const MISSING: &str = "its transcript is missing";
const DAMAGED: &str = "its transcript cannot be read";

/// The rules of an outside judge that give away neither its name nor its arguments.
const PUBLIC_JUDGE_RULES: [&str; 2] = ["convention", "interactive"];

thread_local! {
    /// A new one costs more than a short transcript does.
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// All that it takes to read a match without its run.
pub(super) struct ReplaySource {
    path: PathBuf,
    entry: String,
    /// What the page calls each recorded name.
    names: BTreeMap<String, String>,
    audience: Audience,
}

impl ReplaySource {
    /// `None` if the view hides the match, or the run has no transcript of it.
    pub(super) fn of(view: &View<'_>, place: Place) -> io::Result<Option<Self>> {
        if !view.filter.admits(view.run, place) {
            return Ok(None);
        }
        let shown = view.shown(place)?;
        Ok(Self::of_match(view, visible(&shown.entry), shown))
    }

    /// A match as one of its entries played it.
    pub(super) fn of_match(view: &View<'_>, entry: String, shown: Shown<'_>) -> Option<Self> {
        let details = shown.details?;
        Some(Self { path: details.replay?, entry, names: details.names, audience: view.audience })
    }

    /// Gives up on a transcript of over `most` bytes. Also returns how many bytes were parsed.
    pub(super) fn read(&self, games: &Games, most: usize) -> Result<(Replay, usize), &'static str> {
        self.read_up_to(games, most, most)
    }

    /// Like [`read`](Self::read), but gives up already on a transcript of over `longest` bytes.
    pub(super) fn read_up_to(
        &self,
        games: &Games,
        longest: usize,
        most: usize,
    ) -> Result<(Replay, usize), &'static str> {
        let file = File::open(&self.path).map_err(|_| MISSING)?;
        let mut bytes = Vec::new();
        DECOMPRESSOR.with_borrow_mut(|context| {
            let _ = context.reset(ResetDirective::SessionOnly);
            let decoder = zstd::Decoder::with_context(io::BufReader::new(file), context);
            // Whatever comes before a fault is a transcript that is cut short, and plays as one.
            let _ = decoder.take(longest as u64 + 1).read_to_end(&mut bytes);
        });
        if bytes.len() > longest {
            return Err(TOO_LARGE);
        }
        let reader = Reader::without_store(&bytes[..]).map_err(|_| DAMAGED)?;
        if reader.header.stored.is_some() || padded_size(&reader.header.case) > most {
            return Err(TOO_LARGE);
        }
        Ok((self.replay(reader, games, most.min(TEXT_BYTES))?, bytes.len()))
    }

    /// Reads a transcript of any length.
    pub(super) fn read_whole(&self, games: &Games) -> Result<Replay, &'static str> {
        let fault = if self.path.exists() { DAMAGED } else { MISSING };
        self.replay(Reader::open(&self.path).map_err(|_| fault)?, games, TEXT_BYTES)
    }

    fn replay(
        &self,
        reader: Reader<'_>,
        games: &Games,
        text_bytes: usize,
    ) -> Result<Replay, &'static str> {
        let mut timeline = Timeline::read(reader, games).map_err(|_| DAMAGED)?;
        let is_alone = timeline.seats.len() == 1;
        for track in &mut timeline.seats {
            self.names.get(&track.name).into_iter().for_each(|name| track.name.clone_from(name));
            let is_own = is_alone || visible(&track.name) == self.entry;
            track.record.iter_mut().for_each(|record| self.audience.cut_record(record, is_own));
            if !self.audience.shows_private_words(is_own) {
                track.drop_private_words();
            }
        }
        let mut replay = Replay::new(&timeline, text_bytes);
        replay.programs_words().for_each(|text| self.audience.cut_text(text));
        if self.audience != Audience::Host && !timeline.knows_rules {
            replay.rules.retain(|(name, _)| PUBLIC_JUDGE_RULES.contains(&name.as_str()));
        }
        // The page has its own names for both.
        replay.case_name.clear();
        match &mut replay.seats[..] {
            [only] => only.program.clone_from(&self.entry),
            seats => {
                replay.seat = seats.iter().position(|seat| seat.program == self.entry).unwrap_or(0)
            }
        }
        Ok(replay)
    }
}

/// A map's short lines are padded, so a small case can be a huge map.
fn padded_size(case: &[u8]) -> usize {
    let lines = || case.split(|&byte| byte == b'\n');
    lines().count() * lines().map(<[u8]>::len).max().unwrap_or(0)
}
