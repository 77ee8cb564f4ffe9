use std::io;
use std::path::PathBuf;

use clap::{Args, Command, ValueHint};
use serde_json::{Value, json};

use super::flags::{self, ConfigFlag, EntryFlags, Given, JobsFlag, PROGRAM_HELP, SeedFlag};
use super::output::{fact, notice, say, say_json};
use super::play::say_record;
use super::progress::Progress;
use super::{CommandResult, Context, Status, Verb, status};
use crate::contest::{Extent, TypedTask};
use crate::game::{Seed, Verdict};
use crate::report::style;
use crate::run::{self, Failure, Found, HuntRequest};
use crate::text::{plural, visible_lines};

#[derive(Args)]
pub(super) struct Hunt {
    /// The game
    #[arg(required_unless_present = "entry")]
    game: Option<String>,
    #[arg(value_name = "PROGRAM", required_unless_present = "entry")]
    #[arg(value_hint = ValueHint::AnyPath, help = format!("{PROGRAM_HELP}. Give one for each seat"))]
    programs: Vec<String>,
    /// Play this file, folder or quoted glob; repeatable
    #[arg(long, value_name = "PATH")]
    case: Vec<PathBuf>,
    /// Where to save the case [default: a new file here]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedFlag,
    #[command(flatten)]
    jobs: JobsFlag,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    entry: EntryFlags,
    #[command(flatten)]
    config: ConfigFlag,
    #[command(flatten)]
    given: Given,
}

impl Verb for Hunt {
    const NAME: &str = "hunt";
    const ABOUT: &str = "Search for a case that a program fails, and shrink it";
    const EXAMPLES: &[&str] = &[
        "hunt takuzu solver.py",
        "hunt --entry ada --task takuzu",
        "hunt maze builtin:wall-follower --seed 1 --output trap.txt",
    ];

    fn add_flags(command: Command, context: &Context) -> Command {
        let cases = "Give up after this many cases [default: 1000, or all of a suite that ends]";
        context
            .with_task_flags(command, Extent::ManyCases)
            .mut_arg("cases", |flag| flag.help(cases))
    }

    fn run(self, context: &Context) -> CommandResult {
        let typed = TypedTask {
            game: self.game,
            programs: self.programs,
            entries: self.entry.entry,
            task: self.entry.task,
            config: self.config.config,
            cases: self.case,
            assignments: self.given.0,
            parameters: Vec::new(),
        };
        let (seed, jobs) = (self.seed.given(), self.jobs.count());
        let request = HuntRequest { typed: typed.clone(), seed, jobs, output: self.output };
        let hunt = request.open(&context.games, status::interruptible()?, &notice)?;
        let mut progress = Progress::new(hunt.task().cases.count() as u64);
        let Found { failure, worst } = hunt.search(|has_passed| {
            progress.add(has_passed.into(), 0);
            progress.draw();
        })?;
        drop(progress);
        let Some(failure) = failure else {
            say_no_failure(&hunt, worst, self.json)?;
            return Ok(Status::Done);
        };
        let (tried, outcome) = (failure.index + 1, failure.record.outcome());
        if outcome.verdict == Verdict::BuildFailed {
            // No case is to blame, so none is saved.
            match self.json {
                true => say_json(&found_json(&failure, &hunt.seed))?,
                false => say(style::outcome(outcome))?,
            }
            return Ok(Status::Wanting);
        }
        notice(format!("case {tried} fails ({}); shrinking it", outcome.verdict));
        let failure = hunt.shrink(failure, &notice)?;
        let path = hunt.save(&failure.case.loaded, &notice)?;
        let repeat = flags::play_command(
            context,
            &*hunt.task().game,
            &typed,
            &hunt.repetition(&failure, &path),
        );
        if self.json {
            let mut found = found_json(&failure, &hunt.seed);
            found["shrink_steps"] = failure.steps.into();
            found["file"] = path.to_string_lossy().into();
            found["repeat"] = repeat.into();
            say_json(&found)?;
        } else {
            let steps = plural(failure.steps, "step");
            let case = visible_lines(beginning(&failure.case.loaded.as_text()));
            say(format!("case {tried} fails, and shrinks in {steps} to\n\n{case}\n"))?;
            match failure.record.has_rivals() {
                true => say_record(&failure.record)?,
                false => say(style::outcome(failure.record.outcome()))?,
            }
            fact("saved", path.display())?;
            fact("repeat", repeat)?;
        }
        Ok(Status::Wanting)
    }
}

fn say_no_failure(hunt: &run::Hunt, worst: Option<(String, f64)>, is_json: bool) -> io::Result<()> {
    let tried = hunt.task().cases.count();
    if is_json {
        let worst = worst.map(|(case, score)| json!({ "case": case, "score": score }));
        return say_json(
            &json!({ "found": false, "tried": tried, "seed": hunt.seed, "worst": worst }),
        );
    }
    say(format!("no failure in {}", plural(tried, "case")))?;
    worst.map_or(Ok(()), |(case, score)| {
        fact("worst", format!("case {case}, score {}", style::score(score)))
    })
}

fn found_json(Failure { index, case, record, .. }: &Failure, seed: &Seed) -> Value {
    json!({
        "found": true, "tried": index + 1, "seed": seed, "case": case.loaded.as_text(),
        "verdict": record.outcome().verdict, "message": record.outcome().message,
    })
}

/// As much of a case as is worth printing.
fn beginning(case: &str) -> String {
    const SHOWN: usize = 4000;
    let (case, more) =
        (case.trim_end_matches('\n'), if case.chars().nth(SHOWN).is_some() { "…" } else { "" });
    format!("{case:.SHOWN$}{more}")
}
