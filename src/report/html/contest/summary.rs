//! What the page says of a run as a whole: its heading, its notices and the overall table.

use std::io;
use std::time::SystemTime;

use serde::Serialize;

use crate::report::html::page::with_visible_text;
use crate::report::{Report, feedback};
use crate::score::Overall;
use crate::text::{plural, visible};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Overview {
    title: String,
    is_bench: bool,
    is_public: bool,
    /// Whether the page shows cases that are not samples, and so must not be published.
    holds_hidden_cases: bool,
    /// Whether matches are left to play, which may change any rank.
    is_provisional: bool,
    /// When this was written, in UTC.
    date: String,
    /// The run's folder, where the transcripts' paths begin. Only the host is told.
    folder: Option<String>,
    notices: Vec<String>,
    /// Empty if the tasks' own tables say everything.
    #[serde(serialize_with = "with_visible_text")]
    overall: Vec<Overall>,
    /// The entrants whose folder holds no entry for any task.
    empty_handed: Vec<String>,
    task_count: usize,
}

impl Overview {
    pub(super) fn new(report: &Report<'_>) -> io::Result<Self> {
        let empty_handed = report.empty_handed.iter().map(|name| Overall {
            name: name.clone(),
            by_task: vec![None; report.tasks.len()],
            ..Overall::default()
        });
        let overall = report.overall.iter().cloned().chain(empty_handed);
        let unplayed = report.benchmark().map_or(report.unplayed, |(task, _)| {
            let unplayed = task.entries.iter().map(|row| row.matches - row.played());
            unplayed.sum::<usize>().div_ceil(task.seats())
        });
        let folder = report
            .private
            .as_ref()
            .map(|run| std::path::absolute(run.folder).unwrap_or(run.folder.into()));
        let sees_hidden = report.audience.sees_hidden();
        let feedback = feedback::paragraphs(report)?.into_iter().map(visible);
        Ok(Self {
            title: visible(&report.name),
            is_bench: report.benchmark().is_some(),
            is_public: !sees_hidden,
            holds_hidden_cases: sees_hidden
                && report.shown_tasks().any(|task| task.has_hidden_cases),
            is_provisional: unplayed > 0,
            date: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            folder: folder.map(|folder| visible(folder.as_os_str().as_encoded_bytes())),
            notices: feedback.chain(notices(report, unplayed)).collect(),
            overall: if report.needs_overall { overall.collect() } else { Vec::new() },
            empty_handed: report.empty_handed.iter().map(visible).collect(),
            task_count: report.shown_tasks().count(),
        })
    }
}

fn notices(report: &Report<'_>, unplayed: usize) -> Vec<String> {
    let (mut notices, filter) = (Vec::from_iter(report.alias_notice()), &report.filter);
    let verdicts = filter.verdicts.iter().map(|verdict| verdict.name());
    let words: Vec<_> =
        filter.tasks.iter().chain(&filter.entries).map(String::as_str).chain(verdicts).collect();
    if report.shown_tasks().next().is_none() && !report.audience.is_entrant() {
        notices.push("No match fits the filters.".to_owned());
    } else if !words.is_empty() {
        notices.push(format!("This report is narrowed to {}.", visible(words.join(", "))));
    }
    notices.extend(report.event.iter().flat_map(|event| event.notices()));
    if unplayed > 0 {
        let matches = plural(unplayed, "match");
        notices.push(format!(
            "The run is not finished: {matches} to play. Its ranks are provisional."
        ));
    }
    notices
}
