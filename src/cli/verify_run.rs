//! `replay --verify` on a whole run.

use std::path::Path;

use serde_json::json;

use super::output::{self, say};
use super::{CommandResult, Context, Status};
use crate::report::style::{BAD, GOOD, paint};
use crate::run::{Run, verify_run};
use crate::text::{plural, visible};

const FAULTS_SHOWN: usize = 20;

pub(super) fn run(folder: &Path, is_json: bool, context: &Context) -> CommandResult {
    let audit = verify_run(&Run::open(folder)?, &context.games)?;
    let is_verified = audit.faults.is_empty();
    let status = if is_verified { Status::Done } else { Status::Wanting };
    if is_json {
        let mut object = json!(audit);
        object["verified"] = is_verified.into();
        output::say_json(&object)?;
        return Ok(status);
    }
    let checked =
        format!("the journal and the rules agree with {}", plural(audit.checked, "transcript"));
    match is_verified {
        true => say(format!("{}: {checked}", paint(GOOD.bold(), "verified")))?,
        false => say(format!(
            "{}: {}; {checked}",
            paint(BAD.bold(), "does not verify"),
            plural(audit.faults.len(), "fault")
        ))?,
    }
    audit
        .faults
        .iter()
        .take(FAULTS_SHOWN)
        .try_for_each(|fault| say(format!("  {}", visible(fault))))?;
    let gaps = [
        (audit.faults.len().saturating_sub(FAULTS_SHOWN) as u64, "more faults, which --json lists"),
        (audit.without_transcript, "matches without a transcript, so not checked"),
        (audit.unplayed, "matches of the plan without a result"),
    ];
    gaps.iter()
        .filter(|(count, _)| *count > 0)
        .try_for_each(|(count, what)| say(format!("{what}: {count}")))?;
    say("Times, memory and exits were held to their limits, not measured again.")?;
    Ok(status)
}
