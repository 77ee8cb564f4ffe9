//! Reading maze files, in the challenge's format and in those of other tools.

mod complete;
mod draft;
mod moving_ai;

pub(super) use draft::Draft;

use super::grid::TREASURE;
use super::settings;
use crate::game::{Case, InputError, Rng, Rules};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Challenge,
    HashWalls,
    MovingAi,
}

impl Format {
    pub(super) const NAMES: [&str; 4] = ["auto", "challenge", "hash-walls", "movingai"];

    fn chosen(rules: &Rules) -> Option<Self> {
        match rules.text("maze-format")? {
            "challenge" => Some(Self::Challenge),
            "hash-walls" => Some(Self::HashWalls),
            "movingai" => Some(Self::MovingAi),
            _ => None,
        }
    }

    /// The format that a text seems to have, and a notice if that is a guess.
    fn recognise(text: &str) -> (Self, Option<&'static str>) {
        /// The walls around a single cell.
        const FEWEST_WALLS: usize = 8;
        if text.trim_start().starts_with("type ") {
            return (Self::MovingAi, None);
        }
        let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
        let (hashes, walls) = (count(TREASURE), count(b'+') + count(b'-') + count(b'|'));
        let has_letters = || memchr::memchr3(b'S', b'E', b'G', text.as_bytes()).is_some();
        if walls == 0 && has_letters() {
            (Self::HashWalls, None)
        } else if hashes < FEWEST_WALLS || hashes <= walls {
            (Self::Challenge, None)
        } else if walls == 0 {
            let notice = "# is read as wall; if it is treasure, use --maze-format challenge";
            (Self::HashWalls, Some(notice))
        } else {
            let notice = "# is read as treasure; if it is wall, use --maze-format hash-walls";
            (Self::Challenge, Some(notice))
        }
    }
}

/// A file's map as it is drawn, with its start moved to the one that the rules name.
pub(super) fn draft(text: &str, rules: &Rules) -> Result<Draft, InputError> {
    let (format, notice) = match Format::chosen(rules) {
        Some(_) if as_written(text).is_some_and(|case| case.start.is_some()) => {
            (Format::Challenge, None)
        }
        Some(format) => (format, None),
        None => Format::recognise(text),
    };
    let mut draft = match format {
        Format::MovingAi => moving_ai::parse(text)?,
        _ => Draft::parse(text, format)?,
    };
    draft.notices.extend(notice.map(str::to_owned));
    if let Some(position) = settings::start(rules) {
        draft.move_start(position)?;
    }
    draft.check_edges()?;
    Ok(draft)
}

/// The map of a text that is exactly as this game writes one. Such a text needs no format guessed.
pub(super) fn as_written(text: &str) -> Option<Draft> {
    let draft = Draft::parse(text, Format::Challenge).ok()?;
    let is_plain = text.contains('#') && Format::recognise(text) == (Format::Challenge, None);
    (is_plain && draft.grid.text(draft.start) == text).then_some(draft)
}

/// A file as a case, with whatever it lacks drawn from `rng`.
pub(super) fn case(text: &str, rules: &Rules, rng: &mut Rng) -> Result<Case, InputError> {
    let mut draft = draft(text, rules)?;
    complete::complete(&mut draft, rng)?;
    Ok(draft.into_case())
}
