use std::io::{BufWriter, Write};
use std::path::Path;

use clap::ArgMatches;
use serde_json::json;

use super::Source;
use crate::cli::{Context, Outcome, output};
use crate::text::visible;
use crate::transcript::Reel;

pub(super) fn run(
    arguments: &ArgMatches,
    context: &Context,
    source: &Source,
    page: &Path,
) -> Outcome {
    let cause = "the page would overwrite what it replays; name another file";
    output::refuse_to_overwrite(page, source.files.iter().cloned(), cause)?;
    let reel = Reel::read(source.open()?, &context.games).map_err(|error| source.blame(error))?;
    let mut file = BufWriter::new(output::create(page)?);
    crate::report::html::write_replay(&mut file, &reel)?;
    file.flush()?;
    let page = page.to_string_lossy();
    if arguments.get_flag("json") {
        let cut = reel.cut.as_ref().map(ToString::to_string);
        output::say_json(&json!({ "page": page, "cut": cut }))?;
    } else {
        output::say(visible(&*page))?;
    }
    source.conclude(reel.cut.as_ref())
}
