use serde_json::json;

use super::Source;
use crate::cli::output::{say, say_json};
use crate::cli::{CommandResult, Context, Status};
use crate::report::style::{self, BAD, GOOD, paint};
use crate::text::visible;
use crate::transcript::verify;

pub(super) fn run(wants_json: bool, context: &Context, source: &Source) -> CommandResult {
    // A log's fault was found while the log was read, and names a line of the log itself.
    let checked = match source.log.as_ref().and_then(|log| log.fault.as_ref()) {
        Some(fault) => Err(fault.to_string()),
        None => verify(&mut source.open()?, &context.games).map_err(|error| source.blame(error))?,
    };
    match (&checked, wants_json) {
        (Ok(verified), false) => say(format!(
            "{}: {}\n{}",
            paint(GOOD.bold(), "verified"),
            verified.note,
            style::outcome(verified.record.outcome())
        ))?,
        (Ok(verified), true) => {
            let verdict = verified.record.outcome().verdict;
            say_json(&json!({ "verified": true, "message": verified.note, "verdict": verdict }))?
        }
        (Err(fault), false) => say(format!(
            "{}: {}",
            paint(BAD.bold(), "does not verify"),
            visible(format!("{}: {fault}", source.path.display()))
        ))?,
        (Err(fault), true) => say_json(&json!({ "verified": false, "message": fault }))?,
    }
    Ok(if checked.is_ok() { Status::Done } else { Status::Wanting })
}
