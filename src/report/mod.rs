//! What people see: tables, exports, pages and the replay viewers. All only read.

mod conclusion;
mod csv;
mod document;
mod gradebook;
mod host_paths;
pub(crate) mod html;
mod json;
mod junit;
mod markdown;
mod outputs;
mod sections;
mod sources;
pub(crate) mod style;
mod summary;
mod table;
pub(crate) mod terminal;
mod view;

use std::io::{self, Write};

pub(crate) use conclusion::{Complaint, PAGE, complaint, save_page};
pub(crate) use gradebook::Gradebook;
pub(crate) use json::write_json;
pub(crate) use outputs::write_outputs;
pub(crate) use sources::{file_stems, write_sources};
pub(crate) use summary::{match_line, summary};
pub(crate) use view::View;

use crate::game::Games;

/// The forms of a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Table,
    Json,
    /// A row for each match.
    Csv,
    /// A row for each entry.
    StandingsCsv,
    /// A row for each entrant.
    OverallCsv,
    /// The roster with the marks.
    Gradebook,
    Markdown,
    Junit,
    Html,
}

impl Format {
    /// Each with its name and its usual extension.
    pub(crate) const ALL: [(Self, &str, &str); 9] = [
        (Self::Table, "table", "txt"),
        (Self::Json, "json", "json"),
        (Self::Csv, "csv", "csv"),
        (Self::StandingsCsv, "standings-csv", "csv"),
        (Self::OverallCsv, "overall-csv", "csv"),
        (Self::Gradebook, "gradebook", "csv"),
        (Self::Markdown, "markdown", "md"),
        (Self::Junit, "junit", "xml"),
        (Self::Html, "html", "html"),
    ];

    /// A table has colours, which the stream that it goes to may strip.
    pub(crate) fn write(
        self,
        out: &mut dyn Write,
        view: &View<'_>,
        games: &Games,
    ) -> io::Result<()> {
        match self {
            Self::Table => table::write(out, &sections::of(view)?),
            Self::Markdown => markdown::write(out, &sections::of(view)?),
            Self::Json => summary::write_with_matches(out, view),
            Self::Csv => csv::write_matches(out, view),
            Self::StandingsCsv => csv::write_standings(out, view),
            Self::OverallCsv => csv::write_overall(out, view),
            Self::Gradebook => Gradebook::of(view).map_or(Ok(()), |book| book.write(out)),
            Self::Junit => junit::write(out, view),
            Self::Html => html::write_contest(out, view, games),
        }
    }
}
