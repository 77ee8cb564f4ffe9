//! A match as JSON lines: a header, the events in order, and the result.

mod bytes;
mod format;
mod read;
mod stderr;
mod timeline;
mod verify;
mod write;

pub(crate) use bytes::Bytes;
pub(crate) use format::{Cause, Event, Header, Identity, Record, Ruling, Usage};
pub(crate) use read::{Reader, Unreadable};
pub(crate) use timeline::{Step, Timeline};
pub(crate) use verify::verify;
pub(crate) use write::Writer;
