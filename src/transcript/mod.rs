//! A match as JSON lines: a header, the events in order, and the result.

mod bytes;
mod difference;
mod figures;
mod format;
mod log;
mod quick;
mod read;
mod record;
mod replayer;
mod spool;
mod stderr;
mod steps;
mod stored;
mod timeline;
mod trace;
mod unpack;
mod verify;
mod write;

pub(crate) use bytes::Bytes;
pub(crate) use difference::{Difference, Lines, RecordedMoves};
pub(crate) use format::{Event, Header, Identity, JudgeFile, SeatHeader, StoredParts};
pub(crate) use log::{Transcribed, transcribe};
pub(crate) use read::{Reader, Unreadable};
pub(crate) use record::{Cause, Fault, Record, Ruling, SeatRecord, SeatResult, Usage};
pub(crate) use replayer::Replayer;
pub(crate) use spool::{Tee, spool};
pub(crate) use stored::STORE;
pub(crate) use timeline::{Contents, KeptFiles, Loading, Timeline, Track, VisibleCells, Walk};
pub(crate) use trace::{seat_span, trace_lines};
pub(crate) use verify::verify;
pub(crate) use write::Writer;
