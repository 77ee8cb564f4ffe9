//! What a report says of an event, and the matches of one submission.

use std::io;

use super::{Audience, Report, Shown};
use crate::contest::Class;
use crate::event::Ranking;
use crate::run::event::Part;
use crate::run::{Filter, Pairing, Place, Run};
use crate::score::event::Sight;
use crate::text::plural;

#[derive(Clone, serde::Serialize)]
pub(crate) struct EventReport {
    pub ranking: Ranking,
    /// Whether the freeze keeps any result out of this report.
    #[serde(rename = "frozen")]
    pub is_frozen: bool,
    /// How many submissions await a result.
    pub waiting: usize,
    /// How many matches of rivals are yet to be played.
    #[serde(skip)]
    pub unplayed: usize,
    /// The ids of the submissions that are held.
    pub held: Vec<u32>,
}

impl EventReport {
    pub(super) fn of(run: &Run) -> Option<Self> {
        let event = run.plan.event.as_ref()?;
        let count = event.count.as_ref()?;
        Some(Self {
            ranking: event.rules.ranking,
            is_frozen: count.is_frozen,
            waiting: count.waiting,
            unplayed: count.unplayed,
            held: count.held.clone(),
        })
    }

    /// Why its standings are not the last word, a sentence for each reason.
    pub(crate) fn notices(&self) -> impl Iterator<Item = String> + use<> {
        let frozen =
            "These standings are frozen: later submissions count once the host has thawed them.";
        let uncounted = |count: usize, why: &str| {
            (count > 0).then(|| format!("Not counted yet: {} {why}.", plural(count, "submission")))
        };
        let reasons = [
            self.is_frozen.then(|| frozen.to_owned()),
            uncounted(self.waiting, "still to be graded"),
            uncounted(self.held.len(), "held for the host to look at"),
        ];
        reasons.into_iter().flatten()
    }
}

impl Audience {
    pub(crate) fn sight(self) -> Sight {
        if self == Self::Host { Sight::All } else { Sight::Public }
    }
}

/// Calls `visit` with each match of one submission that has a result, as its owner or the host may see
/// it. `run` is the event's whole run. A bot's trial comes first.
pub(crate) fn visit_submission(
    run: &Run,
    (task, entry): (usize, usize),
    audience: Audience,
    mut visit: impl FnMut(Shown<'_>),
) -> io::Result<()> {
    let extras = meetings_of(run, task, entry, audience);
    let mut entries =
        Vec::from_iter(extras.iter().flat_map(|(_, seating)| seating).copied().chain([entry]));
    entries.sort_unstable();
    entries.dedup();
    let part = [Part { task, entries, meetings: Vec::new(), extras }];
    let position = |entry: &usize| part[0].entries.partition_point(|other| other < entry);
    let (own, name) =
        (run.cut(&part, None, Class::default())?, &run.plan.tasks[task].entries[entry].name);
    let filter = Filter { entries: vec![name.clone()], ..Filter::default() };
    let report = Report::new(&own, audience)?.narrowed(filter);
    if run.plan.tasks[task].tournament.is_none() {
        let places = (0..own.plan.tasks[0].cases()).map(|case| Place { task: 0, entry: 0, case });
        return places
            .filter(|place| own.result(*place).is_some())
            .try_for_each(|place| report.shown(place).map(&mut visit));
    }
    for (case, seating) in &part[0].extras {
        let pairing = Pairing {
            task: 0,
            case: *case,
            number: 0,
            entries: seating.iter().map(position).collect(),
        };
        if own.result_of(&pairing).is_some() {
            let shown = report.shown_match(&pairing)?;
            visit(Shown { replay: shown.replay.map(|replay| replay.seen_by(name)), ..shown });
        }
    }
    Ok(())
}

/// A bot's trial and its matches. Its owner sees only those against the frozen lineup, which is the
/// present one while there is no freeze.
fn meetings_of(
    run: &Run,
    task: usize,
    entry: usize,
    audience: Audience,
) -> Vec<(usize, Vec<usize>)> {
    let plan = &run.plan.tasks[task];
    if plan.tournament.is_none() {
        // A submission that is left out has no case due, but its results can still be looked at.
        let cases = if run.cases_due(task, entry) == 0 { plan.cases() } else { 0 };
        return (0..cases).map(|case| (case, vec![entry])).collect();
    }
    let (lineups, mut meetings) = (run.lineups(task), vec![(0, plan.trial(task, entry).entries)]);
    for case in 0..plan.cases() {
        let seatings = match (lineups.present.contains(&entry), lineups.frozen.contains(&entry)) {
            (true, _) if audience == Audience::Host => plan.draw(case, lineups.present.clone()),
            (_, true) => plan.draw(case, lineups.frozen.clone()),
            (true, false) => plan.challenges(case, &lineups),
            (false, false) => break,
        };
        meetings.extend(
            seatings
                .into_iter()
                .filter(|seating| seating.contains(&entry))
                .map(|seating| (case, seating)),
        );
    }
    meetings
}
