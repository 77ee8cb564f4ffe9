use std::path::Path;

use clap::ArgMatches;
use serde_json::json;

use super::Source;
use crate::cli::{CommandResult, Context, output};
use crate::report::html::write_replay;
use crate::text::visible;
use crate::transcript::Timeline;

pub(super) fn run(
    arguments: &ArgMatches,
    context: &Context,
    source: &Source,
    page: &Path,
) -> CommandResult {
    let cause = "the page would overwrite what it replays; name another file";
    output::refuse_to_overwrite(page, source.files.iter().cloned(), cause)?;
    let timeline =
        Timeline::read(source.open()?, &context.games).map_err(|error| source.blame(error))?;
    output::save(page, |file| write_replay(file, &timeline, source.seat.unwrap_or(0)))?;
    let page = page.to_string_lossy();
    if arguments.get_flag("json") {
        let cut = timeline.cut.as_ref().map(ToString::to_string);
        output::say_json(&json!({ "page": page, "cut": cut }))?;
    } else {
        output::say(visible(&*page))?;
    }
    source.conclude(timeline.cut.as_ref())
}
