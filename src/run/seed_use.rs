//! Notices a judge that ignores its seed, from what it sent in a run's first matches.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Pairing, Run};
use crate::game::{Verdict, external};
use crate::text::visible;
use crate::transcript::{Event, Reader};

/// Only a task's first few cases are looked at, and only the start of a long match.
const CASES: usize = 4;
const MOST_BYTES: u64 = 2 << 20;

/// What a judge sent in one match.
struct Sent {
    /// What the first seat got before any seat had written or failed, which no program can have changed.
    opening: Vec<u8>,
    /// All that each seat got, unless the match is long or its case is more than a seed.
    whole: Option<Vec<Vec<u8>>>,
}

impl Sent {
    /// `None` unless the judge is one that is given a seed.
    fn read(transcript: &Path) -> Option<Self> {
        let start = zstd::Decoder::new(File::open(transcript).ok()?).ok()?.take(MOST_BYTES);
        let mut reader = Reader::without_store(start).ok()?;
        let header = &reader.header;
        header.seed.as_ref().filter(|_| header.judge.always_takes_seeds())?;
        let is_only_seed = header.case.is_empty() && header.stored.is_none();
        let (mut opening, mut all) = (None, vec![Vec::new(); header.seats.len()]);
        let mut has_ended = false;
        while let Ok(Some(event)) = reader.next_event() {
            match event {
                Event::Sent(bytes) => all[reader.seat()].extend(bytes.0),
                Event::Received { .. } | Event::Failed(_) => {
                    opening.get_or_insert_with(|| all[0].clone());
                }
                Event::Result(_) => has_ended = true,
                _ => {}
            }
        }
        Some(Self { opening: opening?, whole: Some(all).filter(|_| has_ended && is_only_seed) })
    }

    /// A program that answers early may have cut one opening short.
    fn opens_like(&self, other: &Self) -> bool {
        self.opening.iter().zip(&other.opening).all(|(own, theirs)| own == theirs)
    }
}

impl Run {
    /// A notice for each task whose judge seems to ignore its seed.
    pub(crate) fn seed_notices(&self) -> impl Iterator<Item = String> {
        let tasks = self.plan.tasks.iter().enumerate();
        tasks.filter(|(_, task)| task.game == external::NAME).filter_map(|(index, task)| {
            let how = self.how_seed_is_ignored(index)?;
            let cure = "check that it is given {seed} as it expects, or --send-seed";
            Some(format!(
                "the judge of {} seems to ignore its seed: {how}; {cure}",
                visible(&task.name)
            ))
        })
    }

    fn how_seed_is_ignored(&self, task: usize) -> Option<String> {
        let plan = &self.plan.tasks[task];
        let mut firsts: Vec<(Pairing, Sent)> = Vec::new();
        for case in 0..plan.cases().min(CASES) {
            let pairings = self.plan.pairings_on(task, case).take(CASES);
            let mut matches =
                pairings.filter_map(|pairing| Some((pairing.clone(), self.sent_in(&pairing)?)));
            let Some(first) = matches.next() else { continue };
            if matches.any(|(_, sent)| !sent.opens_like(&first.1)) {
                return Some(format!(
                    "two matches of case {} began differently, so none can be repeated",
                    visible(plan.case_name(case))
                ));
            }
            firsts.push(first);
        }
        let ((pairing, sent), rest) = firsts.split_first()?;
        let is_same = |(other, its): &(Pairing, Sent)| {
            other.entries == pairing.entries && its.whole == sent.whole
        };
        (sent.whole.is_some() && firsts.len() == CASES && rest.iter().all(is_same)).then(|| {
            format!("the first {CASES} cases were the same match, so the intervals are too narrow")
        })
    }

    fn sent_in(&self, pairing: &Pairing) -> Option<Sent> {
        let summary = self.result_of(pairing).filter(|one| one.verdict == Verdict::Accepted)?;
        Sent::read(&self.transcript(&self.played(summary).ok()?)?)
    }
}
