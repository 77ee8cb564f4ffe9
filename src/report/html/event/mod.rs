//! The page of an event, for the public, an entrant or the host, and the data that it fetches.

mod data;
mod statement;
mod table;
mod tex;

use std::io::{self, Write};

pub(crate) use data::{
    Clock, Details, LanguageCard, MatchRow, MessageRow, Own, Role, SourceFile, State,
    SubmissionRow, TaskCard,
};
pub(crate) use statement::{Sample, Statement};
pub(crate) use table::{Table, TableCell, TableRow, label_of, problem_id};

use super::page::{Page, Part, Requests};
use super::replay::PLAYER;

const EVENT: Part = Part { markup: "", styles: &[include_str!("event.css")] };
const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/event.js"));

/// The page is the same for everyone, and holds no data.
pub(crate) fn write_event_page(out: &mut dyn Write) -> io::Result<()> {
    Page::begin(out, "referee", &[PLAYER, EVENT], Requests::ToItsServer)?.end(SCRIPT)
}
