//! The output validators of the ICPC and Kattis problem package format.

use std::io;

use super::ruling::{ANSWER, INPUT, Ruled, outcome, read_text};
use crate::game::Outcome;
use crate::game::external::Convention;
use crate::process::Launcher;

/// The folder in which the judge leaves its message and score.
pub(super) const FEEDBACK: &str = "feedback/";
/// Its arguments.
pub(super) const FILES: &[&str] = &[INPUT, ANSWER, FEEDBACK];
pub(super) const CODES: &str = "under --convention icpc, 42 accepts and 43 rejects";

/// What a problem package asks of its validator, beyond the convention.
#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub(crate) struct ValidatorTerms {
    /// The submitted files lie in its working folder.
    pub sees_submission: bool,
}

pub(super) fn ruling(code: i32, stderr: &str, launcher: &Launcher) -> io::Result<Ruled> {
    let read = |name: &str| read_text(launcher, &format!("{FEEDBACK}{name}"));
    if read("nextpass.in")?.is_some() {
        return Ok(Err("wrote nextpass.in, but multi-pass problems are not supported".to_owned()));
    }
    let messages = [read("judgemessage.txt")?, read("teammessage.txt")?];
    let message = messages.iter().flatten().find(|message| !message.is_empty());
    let points = read("score.txt")?.or(read("score_multiplier.txt")?);
    let verdict = Convention::Icpc.verdict(code);
    let ruled = outcome(verdict, message.map_or(stderr, String::as_str), points.as_deref());
    let for_team = messages[1].as_deref().and_then(|text| outcome(verdict, text, None).ok());
    Ok(ruled.map(|ruled| {
        let team_message = for_team.map(|team| team.message).filter(|text| *text != ruled.message);
        Outcome { team_message, ..ruled }
    }))
}
