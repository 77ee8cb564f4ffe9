//! What people see: tables, exports, pages and the replay viewers. None of them changes a result.

mod csv;
mod document;
mod export;
mod feedback;
mod gradebook;
pub(crate) mod html;
mod json;
mod judge_files;
mod junit;
mod markdown;
mod model;
mod options;
mod outputs;
mod per_entry;
mod sections;
mod sources;
pub(crate) mod style;
mod summary;
mod table;
pub(crate) mod terminal;
mod words;

use std::io::{self, Write};
use std::path::PathBuf;

pub(crate) use export::{Closable, export, save};
use gradebook::Gradebook;
pub(crate) use json::write_json;
pub(crate) use judge_files::save_judge_files;
pub(crate) use model::{
    Audience, Complaint, Report, Shown, TaskReport, complaint, visit_submission,
};
pub(crate) use options::{Destination, ReportOptions};
pub(crate) use summary::{match_line, summary};

use crate::game::Games;

/// The name of a run's own page, in its folder.
pub(crate) const PAGE: &str = "report.html";

/// Writes the host's page into the run's folder, or leaves none there. Returns the page's path.
pub(crate) fn save_page(report: &Report<'_>, games: &Games) -> io::Result<PathBuf> {
    let private = report.private.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
    let page = private.folder.join(PAGE);
    // The command may be cut off meanwhile, and then neither the old page nor half of this one stays.
    let _ = std::fs::remove_file(&page);
    export(&page, |out| Format::Html.write(out, report, games))
        .map_err(|error| io::Error::other(format!("cannot write {}: {error}", page.display())))?;
    Ok(page)
}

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
    /// Each format with its name and its usual extension.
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

    fn extension(self) -> &'static str {
        Self::ALL.iter().find(|(format, ..)| *format == self).map_or("", |(.., usual)| usual)
    }

    /// Writes without colours, as a file needs.
    fn write_plain(
        self,
        out: &mut dyn Write,
        report: &Report<'_>,
        games: &Games,
    ) -> io::Result<()> {
        if self != Self::Table {
            return self.write(out, report, games);
        }
        let mut plain = anstream::StripStream::new(Vec::new());
        self.write(&mut plain, report, games)?;
        out.write_all(&plain.into_inner())
    }

    /// A table has colours, which the stream that it goes to may strip.
    pub(crate) fn write(
        self,
        out: &mut dyn Write,
        report: &Report<'_>,
        games: &Games,
    ) -> io::Result<()> {
        match self {
            Self::Table => table::write(out, &sections::of(report)?),
            Self::Markdown => markdown::write(out, &sections::of(report)?),
            Self::Json => summary::write_with_matches(out, report),
            Self::Csv => csv::write_matches(out, report),
            Self::StandingsCsv => csv::write_standings(out, report),
            Self::OverallCsv => csv::write_overall(out, report),
            Self::Gradebook => {
                Err(io::Error::other("a gradebook is made from a run and its roster"))
            }
            Self::Junit => junit::write(out, report),
            Self::Html => html::write_contest(out, report, games),
        }
    }
}
