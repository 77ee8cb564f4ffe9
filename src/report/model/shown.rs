//! One match, as a report may show it.

use std::collections::BTreeMap;
use std::io;

use super::{ReplaySource, Report};
use crate::game::Verdict;
use crate::run::{MatchResult, Pairing, Place, repeat_command};
use crate::text::visible;
use crate::transcript::{Cause, Record, SeatResult};

pub(crate) struct Shown<'a> {
    pub task: &'a str,
    /// For a whole match of several seats, all their names.
    pub entry: String,
    /// Empty unless it is a whole match of several seats.
    pub seats: Vec<ShownSeat<'a>>,
    pub case: String,
    pub verdict: Verdict,
    pub score: f64,
    pub cpu_ms: u64,
    pub wall_ms: u64,
    pub is_starved: bool,
    /// The match counts for nobody, since one of its entries is held.
    pub is_left_out: bool,
    /// The mark of its entry, if that had less of a sandbox than another.
    pub weaker_sandbox: Option<String>,
    /// Of a hidden case, only an entrant's own failed build has a message, since it quotes no case.
    pub message: Option<String>,
    /// The path of the transcript, which only the host is told.
    pub transcript: Option<String>,
    /// The case's seed, which only the host is told.
    pub seed: Option<String>,
    /// `None` where the report hides the case, or the run has no transcript to show.
    pub replay: Option<ReplaySource>,
    /// `None` where the report hides the case.
    pub details: Option<Details>,
}

/// What even the public sees of one seat.
#[derive(serde::Serialize)]
pub(crate) struct ShownSeat<'a> {
    pub seat: usize,
    pub name: &'a str,
    /// `None` after a `referee-error`.
    pub rank: Option<u8>,
    pub verdict: Verdict,
    pub score: f64,
}

pub(crate) struct Details {
    pub record: Record,
    pub properties: BTreeMap<String, String>,
    /// The machine that played the match, which only the host is told.
    pub host: Option<String>,
}

impl Shown<'_> {
    /// The first line of the message, or nothing.
    pub(crate) fn first_line(&self) -> &str {
        self.message.as_deref().and_then(|message| message.lines().next()).unwrap_or_default()
    }

    /// The command that plays the match again, which only the host is told.
    pub(crate) fn repeat(&self) -> Option<String> {
        self.transcript.as_deref().map(repeat_command)
    }

    /// A line with the seed and the command that repeats the match, as far as it has them.
    pub(crate) fn how_to_repeat(&self) -> Option<String> {
        let seed = self.seed.as_ref().map(|seed| format!("seed {seed}"));
        let parts =
            seed.into_iter().chain(self.repeat().map(|command| format!("repeat: {command}")));
        parts.reduce(|seed, command| format!("{seed}; {command}"))
    }

    /// What makes the match's figures less than comparable.
    pub(crate) fn cautions(&self) -> Vec<&str> {
        let marks = [(self.is_left_out, "left out"), (self.is_starved, "starved")];
        let marks = marks.into_iter().filter_map(|(is_so, mark)| is_so.then_some(mark));
        marks.chain(self.weaker_sandbox.as_deref()).collect()
    }
}

impl<'a> Report<'a> {
    /// An entry's result on a case. In a tournament, that is its worst match with its mean score.
    pub(crate) fn shown(&self, place: Place) -> io::Result<Shown<'a>> {
        let summary = self.run.result(place).ok_or(io::ErrorKind::NotFound)?;
        let mut played = self.run.played(&summary.of_whole_match())?;
        let names = self.names_in(&played, place.task, place.case);
        if self.run.plan.tasks[place.task].tournament.is_none() {
            self.audience.cut_record(played.result.deciding_mut(), true);
            return Ok(self.show(place, played, names));
        }
        let seats = played.result.ranked().to_vec();
        let table = match seats.is_empty() {
            true if self.run.is_anonymous() => "a match".to_owned(),
            true => played.entry.clone(),
            false => Vec::from_iter(seats.iter().map(|seat| &*names[&seat.name])).join(" v "),
        };
        let own = summary.seat().and_then(|seat| seats.get(seat));
        played.result =
            Record::alone(own.map_or(played.result.deciding(), |own| &own.result).clone());
        self.audience.cut_record(played.result.deciding_mut(), true);
        let is_ranked = summary.verdict == Verdict::Accepted;
        let rank = if is_ranked { format!("rank {} ", summary.rank) } else { String::new() };
        let outcome = &mut played.result.deciding_mut().outcome;
        outcome.message = format!("{rank}in {}: {}", visible(table), outcome.message);
        outcome.score = summary.score;
        Ok(self.show(place, played, names))
    }

    /// A match of several seats that has a result. In feedback it has the entrant's own figures.
    pub(super) fn shown_match(&self, pairing: &Pairing) -> io::Result<Shown<'a>> {
        let (&Pairing { task, case, .. }, entries) = (pairing, &pairing.entries);
        let plan = &self.run.plan.tasks[task];
        let mut played =
            self.run.played(self.run.result_of(pairing).ok_or(io::ErrorKind::NotFound)?)?;
        let names = self.names_in(&played, task, case);
        let own = entries.iter().position(|&entry| self.own_entry(task) == Some(entry));
        let mut seats = played.result.ranked().to_vec();
        for (at, (seat, &entry)) in seats.iter_mut().zip(entries).enumerate() {
            seat.name.clone_from(&plan.entries[entry].name);
            self.audience.cut_record(&mut seat.result, own == Some(at));
        }
        match own {
            _ if seats.is_empty() => self.audience.cut_record(played.result.deciding_mut(), true),
            Some(own) => played.result = Record::of_seats(seats).seen_from(own),
            None => played.result = Record::of_seats(seats),
        }
        let seats = entries.iter().zip(self.run.seats_of(pairing)).zip(1..);
        let seats = seats.map(|((&entry, own), seat)| ShownSeat {
            seat,
            name: &plan.entries[entry].name,
            rank: (own.verdict != Verdict::RefereeError).then_some(own.rank),
            verdict: own.verdict,
            score: own.score,
        });
        let weaker_sandbox = |&entry: &usize| self.lookups.weaker_sandboxes.get(&(task, entry));
        Ok(Shown {
            entry: plan.names(entries),
            seats: seats.collect(),
            is_left_out: self.run.holds(task).leaves_out(pairing),
            weaker_sandbox: entries.iter().find_map(weaker_sandbox).cloned(),
            // A replay shows the stderr of the seat that it opens on, which must be the entrant's own.
            ..self.show(Place { task, entry: entries[own.unwrap_or(0)], case }, played, names)
        })
    }

    /// What the report calls each name that the match recorded.
    fn names_in(&self, played: &MatchResult, task: usize, case: usize) -> BTreeMap<String, String> {
        let recorded = || played.result.ranked().iter().map(|seat| seat.name.clone());
        let entries = &self.run.plan.tasks[task].entries;
        // A version plays as `bot` while it is the present one, and later as `bot@3`.
        let may_be_renamed = self.run.plan.bench.is_some()
            && recorded()
                .any(|name| name.contains('@') || entries.iter().any(|one| one.is_earlier_version));
        match may_be_renamed.then(|| self.run.pairing_of(played, task, case)).flatten() {
            Some(pairing) => recorded()
                .zip(pairing.entries.iter().map(|&one| entries[one].name.clone()))
                .collect(),
            None => recorded()
                .map(|name| (name.clone(), self.run.published_name(&name).to_owned()))
                .collect(),
        }
    }

    /// Builds what is shown of a match whose record has already been cut for the audience.
    fn show(
        &self,
        place: Place,
        played: MatchResult,
        names: BTreeMap<String, String>,
    ) -> Shown<'a> {
        let task = &self.run.plan.tasks[place.task];
        let SeatResult { usage, cause, starved, .. } = played.result.deciding();
        let outcome = played.result.outcome();
        // The transcript of a match without a result can hold what the judge said as it broke.
        let (is_for_host, is_open) = (self.private.is_some(), !self.hides(place.task, place.case));
        let has_replay = is_open && (is_for_host || outcome.verdict != Verdict::RefereeError);
        let path = has_replay.then(|| self.run.transcript(&played)).flatten();
        let has_message = is_open || self.audience.is_entrant() && *cause == Cause::Build;
        let entry = &task.entries[place.entry].name;
        Shown {
            task: &task.name,
            entry: entry.clone(),
            seats: Vec::new(),
            case: self.case_name(place.task, place.case),
            verdict: outcome.verdict,
            score: outcome.score,
            cpu_ms: usage.cpu_us.div_ceil(1000),
            wall_ms: usage.wall_us.div_ceil(1000),
            is_starved: *starved,
            is_left_out: false,
            weaker_sandbox: self.lookups.weaker_sandboxes.get(&(place.task, place.entry)).cloned(),
            message: has_message.then(|| outcome.message.clone()),
            transcript: path
                .as_ref()
                .filter(|_| is_for_host)
                .map(|path| path.display().to_string()),
            seed: played.seed.filter(|_| is_for_host),
            replay: path.map(|path| ReplaySource {
                path,
                hash: played.transcript.map(|stored| stored.hash),
                entry: entry.clone(),
                names,
                audience: self.audience,
            }),
            details: is_open.then(|| Details {
                host: is_for_host.then_some(played.host),
                record: played.result,
                properties: played.properties,
            }),
        }
    }
}
