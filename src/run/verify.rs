//! Checks a run's journal against its transcripts, each transcript against the rules, and the kept
//! inputs against their hashes.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;

use serde::Serialize;

use super::folder::JOURNAL;
use super::recorder::transcript_path;
use super::versions::program_of;
use super::{MatchResult, Run};
use crate::game::{Games, Verdict};
use crate::program::hash_of;
use crate::text::{InputError, plural};
use crate::transcript::{Reader, Record, verify};

/// What checking a run found.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Audit {
    /// Transcripts that agree with the journal and with the rules, superseded ones included.
    pub checked: u64,
    /// Matches whose transcripts were not kept.
    pub without_transcript: u64,
    /// Matches of the plan that have no result.
    pub unplayed: u64,
    pub faults: Vec<String>,
}

pub(crate) fn verify_run(run: &Run, games: &Games) -> io::Result<Audit> {
    let journal = run.path.join(JOURNAL);
    let mut audit = Audit::default();
    let fault = |line: usize, cause: &str| format!("{}: line {line}: {cause}", journal.display());
    audit
        .faults
        .extend(run.journal.damaged.iter().map(|&line| fault(line, "this line is damaged")));
    let planned: HashMap<_, _> =
        run.plan.pairings().map(|pairing| (run.plan.key_of(&pairing), pairing)).collect();
    audit.unplayed = run.unplayed() as u64;
    let results =
        planned.values().filter(|pairing| run.result_of(pairing).is_some()).count() as u64;
    let expected = run.plan.played.saturating_add(run.plan.reused);
    if results < expected {
        audit.faults.push(format!(
            "{}: the last command left {}, and only {results} are here",
            journal.display(),
            plural(expected, "result")
        ));
    }
    // Release 0.1.0 named the copy of a command line after its words too, so those cannot be checked.
    let old_entries =
        run.plan.tasks.iter().filter(|task| task.sources.is_empty()).flat_map(|task| &task.entries);
    let mut command_lines: HashSet<String> = old_entries
        .filter(|entry| entry.given.contains(' '))
        .map(|entry| entry.hash.clone())
        .collect();
    let (mut seen, mut attempts) = (HashSet::new(), HashMap::new());
    run.journal.history(|line, played| {
        let attempt = *attempts.entry(played.key).and_modify(|count| *count += 1).or_insert(0);
        let entry =
            planned.get(&played.key).map(|pairing| (&run.plan.tasks[pairing.task], pairing));
        let is_misplaced = entry.is_some_and(|(task, pairing)| {
            // A version plays as `bot` while it is the present one, and later as `bot@3`.
            let names = task.names(&pairing.entries);
            (&task.name, &task.case_name(pairing.case)) != (&played.task, &played.case)
                || !names.split(" v ").map(program_of).eq(played.entry.split(" v ").map(program_of))
                || !played.seat_keys.is_empty()
                    && !pairing
                        .entries
                        .iter()
                        .map(|&one| &task.entries[one].key)
                        .eq(&played.seat_keys)
        });
        let hashes = entry.map(|(task, pairing)| {
            pairing.entries.iter().map(|&entry| task.entries[entry].hash.as_str()).collect()
        });
        match &played.transcript {
            _ if is_misplaced => {
                audit.faults.push(fault(line, "its key is that of another match of the plan"))
            }
            Some(stored) if !seen.insert(stored.path.clone()) => {
                audit.faults.push(fault(line, "it repeats an earlier line"))
            }
            _ if run.journal.usurping.binary_search(&line).is_ok() => {
                audit.faults.push(fault(line, "it replaces a result that was never set aside"))
            }
            None => {
                let path = entry.map(|(_, pairing)| transcript_path(&run.plan, pairing, attempt));
                match path.filter(|path| contradicts(&run.path.join(path), &played, games)) {
                    Some(path) => audit.faults.push(fault(
                        line,
                        &format!("it names no transcript, but {path} has another result"),
                    )),
                    None => audit.without_transcript += 1,
                }
            }
            Some(stored) => match check(run, &played, hashes, games) {
                Ok(programs) => {
                    audit.checked += 1;
                    command_lines.extend(programs);
                }
                Err(cause) => audit.faults.push(fault(line, &format!("{}: {cause}", stored.path))),
            },
        }
    })?;
    let is_exempt = |copy: &Path| {
        command_lines.iter().any(|hash| copy.to_string_lossy().ends_with(&format!("-{hash:.12}")))
    };
    audit.faults.extend(run.store().faults(&run.plan, is_exempt));
    if audit.checked == 0 && audit.faults.is_empty() {
        audit.faults.push(format!("{}: there is no transcript to check it by", journal.display()));
    }
    Ok(audit)
}

/// Whether there is a whole transcript here with another outcome. A part of one, which a killed run can
/// leave, contradicts nothing.
fn contradicts(path: &Path, played: &MatchResult, games: &Games) -> bool {
    let read = || {
        let mut reader = Reader::open(path).ok()?;
        let verified = verify(&mut reader, games).ok()?.ok()?;
        Some(verified.record)
    };
    let gist = |record: &Record| {
        let ranks = Vec::from_iter(record.ranked().iter().map(|seat| seat.rank));
        (record.outcome().verdict, record.outcome().score, ranks)
    };
    played.result.outcome().verdict != Verdict::RefereeError
        && read().is_some_and(|found| gist(&found) != gist(&played.result))
}

fn check(
    run: &Run,
    played: &MatchResult,
    program_hashes: Option<Vec<&str>>,
    games: &Games,
) -> Result<Vec<String>, String> {
    let path = run.transcript(played).ok_or("this path leaves the run's folder")?;
    let unreadable = |error| InputError::unreadable(error).to_string();
    let hash = hash_of(&path).map_err(unreadable)?.to_string();
    if played.transcript.as_ref().is_none_or(|stored| stored.hash != hash) {
        return Err("the transcript has changed: its hash is not the journal's".to_owned());
    }
    let mut reader = Reader::open(&path).map_err(|error| error.to_string())?;
    let header = &reader.header;
    let programs = || header.seats.iter().map(|seat| &seat.program);
    let names = Vec::from_iter(programs().map(|program| &*program.name)).join(" v ");
    if (&names, &header.case_name) != (&played.entry, &played.case)
        || program_hashes.is_some_and(|hashes| !programs().map(|program| &*program.hash).eq(hashes))
    {
        return Err(format!(
            "the transcript is of another match: {} on case {}",
            names, header.case_name
        ));
    }
    if header.host != played.host {
        return Err(format!(
            "the journal has host {}, but the transcript has {}",
            played.host, header.host
        ));
    }
    let programs = header.judges.iter().chain(programs()).filter(|_| header.referee == "0.1.0");
    let command_lines =
        programs.filter(|one| one.given.contains(' ')).map(|one| one.hash.clone()).collect();
    let record = verify(&mut reader, games).map_err(|error| error.to_string())??.record;
    let [journal, transcript] =
        [&played.result, &record].map(|record| (record.outcome().verdict, record.outcome().score));
    match *record == played.result {
        true => Ok(command_lines),
        false if journal == transcript => {
            Err("the journal's details of the result are not the transcript's".to_owned())
        }
        false => Err(format!(
            "the journal has {} with score {}, but the transcript has {} with score {}",
            journal.0, journal.1, transcript.0, transcript.1
        )),
    }
}
