//! What a served page fetches in place of the data that a file holds. `live.js` is the other side.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::matches::{Case, Match, Messages, Selection};
use super::replays::ReplaySource;
use super::summary::Contest;
use super::task::Task;
use crate::game::Games;
use crate::report::View;
use crate::report::html::replay::Replay;
use crate::text::{visible, visible_lines};

/// Every viewer fetches this many with each update. The others are a click away.
const MATCHES_AT_ONCE: usize = 4000;

/// Which cases the grids hold: the first of each task, but for one task those around `from`.
#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Window {
    task: Option<String>,
    /// Counted from 0.
    from: Option<usize>,
}

/// What the server is doing.
#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LiveStatus {
    pub is_grading: bool,
    /// Why the page may be out of date.
    pub problem: Option<String>,
}

impl LiveStatus {
    /// An error can quote any line of the contest file, and any path.
    pub(crate) fn for_public(self) -> Self {
        let words = "the server has a problem, which its terminal shows";
        Self { problem: self.problem.map(|_| words.to_owned()), ..self }
    }
}

/// The standings and a window of the matches, as JSON. There is no view before the run begins.
pub(crate) fn live_results(
    view: Option<&View<'_>>,
    window: &Window,
    status: &LiveStatus,
) -> io::Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Results {
        status: LiveStatus,
        contest: Option<Contest>,
        tasks: Vec<Task>,
    }
    let status = LiveStatus { problem: status.problem.as_ref().map(visible_lines), ..*status };
    let mut results = Results { status, contest: None, tasks: Vec::new() };
    if let Some(view) = view {
        let tasks: Vec<usize> = view.tasks().map(|(task, _)| task).collect();
        results.contest = Some(Contest::new(view, &tasks));
        for (task, plan) in view.tasks() {
            let size = (MATCHES_AT_ONCE / tasks.len() / plan.entries.len()).max(1);
            let from = window.from.filter(|_| window.task == Some(visible(&plan.name)));
            let first = from.unwrap_or(0).min(view.cases(task).saturating_sub(1)) / size * size;
            let selection = Selection::of_cases(view, task, first..first + size);
            results.tasks.push(Task::new(view, &selection)?);
        }
    }
    Ok(serde_json::to_vec(&results)?)
}

/// A match as the page's links name it. Without `entry`, no replay is read.
#[derive(Deserialize)]
pub(crate) struct MatchQuery {
    task: String,
    on: Option<String>,
    /// The case's number, in a link from an earlier release.
    case: Option<usize>,
    entry: Option<String>,
    with: Option<String>,
    /// In a tournament, which of the entry's matches on the case. By default it is the worst.
    seating: Option<String>,
}

/// Every entry's result on a case, with the cases before and after it.
#[derive(Serialize)]
pub(crate) struct FoundMatch {
    cases: Vec<Case>,
    column: usize,
    messages: Vec<String>,
    matches: BTreeMap<String, Option<Match>>,
    /// In a tournament, the names by which links tell the entry's matches on the case apart.
    seatings: Vec<String>,
    #[serde(skip)]
    sources: Vec<(String, ReplaySource)>,
}

impl FoundMatch {
    pub(crate) fn find(view: &View<'_>, query: &MatchQuery) -> io::Result<Option<Self>> {
        let named = view.tasks().find(|(_, plan)| visible(&plan.name) == query.task);
        let Some((task, plan)) = named else { return Ok(None) };
        let is_linked = |&case: &usize| match &query.on {
            Some(id) => visible(view.case_id(task, case)) == *id,
            None => query.case == Some(case + 1),
        };
        let Some(case) = (0..view.cases(task)).find(is_linked) else { return Ok(None) };
        let around = Selection::of_cases(view, task, case.saturating_sub(1)..case + 2);
        let (mut messages, mut matches, mut sources) = (Messages::new(), BTreeMap::new(), vec![]);
        for &entry in &around.entries {
            let (name, place) = (visible(&plan.entries[entry].name), around.place(entry, case));
            if [&query.entry, &query.with].iter().any(|wanted| wanted.as_ref() == Some(&name)) {
                sources.extend(ReplaySource::of(view, place)?.map(|found| (name.clone(), found)));
            }
            matches.insert(name, Match::new(view, place, &mut messages)?);
        }
        let mut seatings = Vec::new();
        for pairing in plan.tournament.iter().flat_map(|_| view.run.plan.pairings_on(task, case)) {
            let mut names = pairing.entries.iter().map(|&entry| visible(&plan.entries[entry].name));
            let Some(name) = names.find(|name| query.entry.as_ref() == Some(name)) else {
                continue;
            };
            if view.hides(task, case) || view.run.result_of(&pairing).is_none() {
                continue;
            }
            let seating = visible(plan.names(&pairing.entries));
            if query.seating.as_ref() == Some(&seating) {
                let source =
                    ReplaySource::of_match(view, name.clone(), view.shown_match(&pairing)?);
                sources = Vec::from_iter(source.map(|source| (name, source)));
            }
            seatings.push(seating);
        }
        let cases = around.cases.iter().map(|&case| Case::new(view, task, case)).collect();
        Ok(Some(Self {
            cases,
            column: case.min(1),
            messages: messages.into_list(),
            matches,
            seatings,
            sources,
        }))
    }

    /// Reads its replays, which may take a while.
    pub(crate) fn to_json(&self, games: &Games) -> serde_json::Result<Vec<u8>> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Read {
            Replay(Box<Replay>),
            Fault(&'static str),
        }
        #[derive(Serialize)]
        struct WithReplays<'a> {
            #[serde(flatten)]
            found: &'a FoundMatch,
            replays: BTreeMap<&'a str, Read>,
        }
        let replays = self.sources.iter().map(|(name, source)| {
            let read = source.read_whole(games).map(Box::new);
            (name.as_str(), read.map_or_else(Read::Fault, Read::Replay))
        });
        serde_json::to_vec(&WithReplays { found: self, replays: replays.collect() })
    }
}
