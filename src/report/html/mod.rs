//! The replay page and the contest page.

use std::io::{self, Write};

use crate::transcript::Timeline;

/// Writes one self-contained page that replays a match.
pub(crate) fn write_replay(_out: &mut dyn Write, _timeline: &Timeline) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
