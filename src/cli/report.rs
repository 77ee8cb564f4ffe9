use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output::{self, notice};
use super::run_flags::FilterFlags;
use super::{CommandResult, Context, Status, Verb};
use crate::report::{Destination, Format, ReportOptions};

#[derive(Args)]
pub(super) struct Report {
    /// The run's folder [default: the one that was last written in runs/]
    #[arg(value_name = "RUN")]
    run: Option<PathBuf>,
    /// The form [default: by the extension of --output, else table, or markdown for --per-entry]
    #[arg(long, value_parser = formats())]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out the seed and, for hidden cases, all but verdict, score and time
    #[arg(long)]
    public: bool,
    /// Like --public, with aliases; --per-entry tells each theirs
    #[arg(long)]
    anonymous: bool,
    /// Write each entrant's sources here, for JPlag or Dolos
    #[arg(long, value_name = "DIR", conflicts_with_all = OF_A_REPORT)]
    sources: Option<PathBuf>,
    /// List every version of each program, scored together
    #[arg(long, conflicts_with_all = ["public", "anonymous", "per_entry"])]
    history: bool,
    /// List each case's score beside the best so far
    #[arg(long, conflicts_with_all = NOT_BESIDE_CASES, conflicts_with_all = ["history", "by"])]
    by_case: bool,
    /// Break a benchmark's scores down by a property or a [DATA] figure; with --history, each version's
    #[arg(long, value_name = "PROPERTY", value_delimiter = ',', conflicts_with_all = NOT_BESIDE_CASES)]
    by: Vec<String>,
    /// Write what each program answered on each case into this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = OF_A_REPORT, conflicts_with = "sources")]
    outputs: Option<PathBuf>,
    /// Write the files that the judge left in each match, such as its replays, into this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = OF_A_REPORT)]
    #[arg(conflicts_with_all = ["sources", "outputs"])]
    files: Option<PathBuf>,
    /// Write each entrant's own feedback into this folder, or into a .zip that Moodle takes
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    per_entry: Option<PathBuf>,
    /// Let each entrant's feedback quote the hidden cases too
    #[arg(long, requires = "per_entry")]
    show_hidden: bool,
    /// Let a gradebook, and feedback, replace marks that this run did not write
    #[arg(long)]
    overwrite: bool,
    /// Hand back the marks of the last grading, though it had flags or a file has changed since
    #[arg(long)]
    as_graded: bool,
    #[command(flatten)]
    filter: FilterFlags,
}

/// The flags that mean nothing when files are copied out in place of a report.
const OF_A_REPORT: [&str; 5] = ["format", "json", "output", "per_entry", "history"];

/// The flags whose outputs are for others than the host, or are no report.
const NOT_BESIDE_CASES: [&str; 6] =
    ["public", "anonymous", "per_entry", "sources", "outputs", "files"];

fn formats() -> impl TypedValueParser<Value = Format> {
    let named = |name: String| Format::ALL.into_iter().find(|one| one.1 == name).map(|one| one.0);
    PossibleValuesParser::new(Format::ALL.map(|(_, name, _)| name))
        .try_map(move |name| named(name).ok_or("unknown"))
}

impl Verb for Report {
    const NAME: &str = "report";
    const ABOUT: &str = "Report on a run, without playing anything";
    const EXAMPLES: &[&str] = &[
        "report runs/referee --verdict time-limit",
        "report runs/referee --public --output results.html",
        "report runs/referee --per-entry feedback",
        "report runs/referee --format gradebook --output marks.csv",
    ];

    fn run(self, context: &Context) -> CommandResult {
        let destinations = [
            self.output.filter(|file| file.as_os_str() != "-").map(Destination::File),
            self.per_entry.map(Destination::PerEntry),
            self.sources.map(Destination::Sources),
            self.outputs.map(Destination::Outputs),
            self.files.map(Destination::JudgeFiles),
        ];
        let options = ReportOptions {
            run: self.run,
            filter: self.filter.filter(),
            format: self.format.or(self.json.then_some(Format::Json)),
            destination: destinations.into_iter().flatten().next().unwrap_or(Destination::Stream),
            is_public: self.public,
            is_anonymous: self.anonymous,
            shows_hidden: self.show_hidden,
            shows_history: self.history,
            shows_cases: self.by_case,
            by: self.by,
            overwrites: self.overwrite,
            is_as_graded: self.as_graded,
        };
        match options.format() {
            Format::Table => {
                options.write(&context.games, &mut output::coloured_stdout(), &notice)?
            }
            _ => options.write(&context.games, &mut output::stdout(), &notice)?,
        }
        Ok(Status::Done)
    }
}
