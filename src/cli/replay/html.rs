use std::path::Path;

use serde_json::json;

use super::Source;
use crate::cli::{CommandResult, Context, output};
use crate::report::html::write_replay;
use crate::report::save;
use crate::text::{refuse_to_overwrite, visible};
use crate::transcript::Timeline;

pub(super) fn run(
    wants_json: bool,
    context: &Context,
    source: &Source,
    page: &Path,
) -> CommandResult {
    let cause = "the page would overwrite what it replays; name another file";
    refuse_to_overwrite(page, source.files.iter().cloned(), cause)?;
    let timeline =
        Timeline::read(source.open()?, &context.games).map_err(|error| source.blame(error))?;
    save(page, |file| write_replay(file, &timeline, source.seat))?;
    let page = page.to_string_lossy();
    if wants_json {
        let cut = timeline.cut.as_ref().map(ToString::to_string);
        output::say_json(&json!({ "page": page, "cut": cut }))?;
    } else {
        output::say(visible(&*page))?;
    }
    source.conclude(timeline.cut.as_ref())
}
