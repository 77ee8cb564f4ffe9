//! What the page says of a run as a whole: its heading, its notices and the overall table.

use std::time::SystemTime;

use serde::Serialize;

use crate::report::View;
use crate::text::{plural, visible};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Contest {
    title: String,
    is_bench: bool,
    is_public: bool,
    /// It shows cases that are no samples, so it is not to be published.
    holds_hidden_cases: bool,
    /// Whether matches are left to play, which may change any rank.
    is_provisional: bool,
    /// When this was written, in UTC.
    date: String,
    /// Where the transcripts' paths begin, if the reader has them.
    folder: Option<String>,
    notices: Vec<String>,
    overall: Vec<Entrant>,
    task_count: usize,
}

#[derive(Serialize)]
struct Entrant {
    rank: Option<usize>,
    name: String,
    points: f64,
    tasks: Vec<Option<f64>>,
    notes: Vec<String>,
}

impl Contest {
    pub(super) fn new(view: &View<'_>, tasks: &[usize]) -> Self {
        let run = view.run;
        let overall = view.needs_overall().then(|| view.overall()).into_iter().flatten();
        let overall = overall.map(|row| Entrant {
            rank: Some(row.rank),
            name: visible(&row.entry),
            points: row.points,
            tasks: tasks.iter().map(|&task| row.by_task[task]).collect(),
            notes: row.cautions.iter().map(visible).collect(),
        });
        let empty_handed =
            view.empty_handed().filter(|_| view.needs_overall()).map(|name| Entrant {
                rank: None,
                name: visible(name),
                points: 0.0,
                tasks: vec![None; tasks.len()],
                notes: Vec::new(),
            });
        // A filter can hide the rivals who are unranked for now, so all of the run counts.
        let unplayed = match &view.benchmark {
            Some(_) => {
                let rows = tasks.iter().flat_map(|&task| view.standings(task));
                let seats = run.plan.tasks[0].tournament.map_or(1, |tournament| tournament.seats);
                rows.map(|row| row.matches - row.verdicts.values().sum::<usize>())
                    .sum::<usize>()
                    .div_ceil(seats)
            }
            None => view.unplayed(),
        };
        let folder = std::path::absolute(&run.path).unwrap_or_else(|_| run.path.clone());
        Self {
            title: visible(&run.plan.name),
            is_bench: view.benchmark.is_some(),
            is_public: !view.audience.sees_hidden(),
            holds_hidden_cases: view.audience.sees_hidden()
                && view
                    .tasks()
                    .any(|(_, task)| (0..task.cases()).any(|case| !task.is_sample(case))),
            is_provisional: unplayed > 0,
            date: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            folder: view.is_for_host().then(|| visible(folder.as_os_str().as_encoded_bytes())),
            notices: view
                .alias_notice()
                .into_iter()
                .chain(notices(view, tasks, unplayed))
                .collect(),
            overall: overall.chain(empty_handed).collect(),
            task_count: tasks.len(),
        }
    }
}

fn notices(view: &View<'_>, tasks: &[usize], unplayed: usize) -> Vec<String> {
    let mut notices = Vec::new();
    let filter = &view.filter;
    let verdicts = filter.verdicts.iter().map(|verdict| verdict.name());
    let words: Vec<_> =
        filter.tasks.iter().chain(&filter.entries).map(String::as_str).chain(verdicts).collect();
    if tasks.is_empty() {
        notices.push("No match fits the filters.".to_owned());
    } else if !words.is_empty() {
        notices.push(format!("This report is narrowed to {}.", visible(words.join(", "))));
    }
    if unplayed > 0 {
        let matches = plural(unplayed, "match");
        notices.push(format!(
            "The run is not finished: {matches} to play. Its ranks are provisional."
        ));
    }
    notices
}
