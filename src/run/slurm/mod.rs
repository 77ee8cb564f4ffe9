//! Plays a run's shards as one Slurm job array on a shared folder.
//!
//! Each task writes a run folder of its own under `shards/`, so no two machines write one file.

mod array;

use std::collections::BTreeSet;
use std::io;

use array::{LOGS, last_words};
pub(crate) use array::{News, Size, Submission};

use super::Session;
use crate::Error;
use crate::process::Interrupt;
use crate::text::plural;

/// How often an array is submitted before lost work is left to the next command.
const ROUNDS: usize = 3;

impl Submission {
    /// Plays what a session has left. An event's bots meet in a second array, after their trials.
    pub(crate) fn play(
        &self,
        mut session: Session,
        interrupt: &Interrupt,
        mut tell: impl FnMut(News),
    ) -> Result<Session, Error> {
        loop {
            session = self.play_left(session, interrupt, &mut tell)?;
            if !session.schedule_next_event_round()? {
                return Ok(session);
            }
        }
    }

    /// Submits again what lost tasks have left undone.
    fn play_left(
        &self,
        mut session: Session,
        interrupt: &Interrupt,
        mut tell: impl FnMut(News),
    ) -> Result<Session, Error> {
        for round in 0..ROUNDS {
            let plan = &session.run.plan;
            let shards =
                session.left().map(|pairing| plan.shard_of(pairing, self.size.tasks).index);
            let shards: BTreeSet<u32> = shards.collect();
            let purpose = match round {
                _ if shards.is_empty() => break,
                0 => String::new(),
                _ => format!(", for the {} left unplayed", plural(session.left().len(), "match")),
            };
            let ended = self.run((&shards, &purpose), &session.run.path, interrupt, &mut tell);
            // What a cancelled array has played counts too.
            let collected = session.collect_shards();
            ended?;
            collected?;
        }
        if session.left().len() == 0 {
            return Ok(session);
        }
        let (undone, logs) = (plural(session.left().len(), "match"), session.run.path.join(LOGS));
        let words = last_words(&logs).map(|words| format!("\nthe newest log ends: {words}"));
        Err(io::Error::other(format!(
            "Slurm's tasks left {undone} unplayed; see {}, then run the same command again{}",
            logs.display(),
            words.unwrap_or_default()
        ))
        .into())
    }
}
