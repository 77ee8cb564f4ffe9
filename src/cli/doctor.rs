use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::output::{self, say};
use super::{CommandResult, Context, Status, Verb, status};
use crate::contest::Description;
use crate::process::Helper;
use crate::report::style::{BAD, BOLD, GOOD, paint};
use crate::run::doctor::{self, Finding};
use crate::text::visible;

#[derive(Args)]
pub(super) struct Doctor {
    /// Also look for this file's own languages [default: referee.toml, if present]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Verb for Doctor {
    const NAME: &str = "doctor";
    const ABOUT: &str = "Try the sandbox and each language on this machine, and say what to mend";
    const EXAMPLES: &[&str] = &["doctor", "doctor --json"];

    fn run(self, _: &Context) -> CommandResult {
        let description =
            Description::here("doctor", self.config.as_deref(), Helper::this_binary()?)?;
        let builder = description.seal()?.builder;
        let interrupt = status::interruptible()?;
        let sandbox = doctor::sandbox(&builder, &interrupt)?;
        let languages = doctor::languages(&builder, &interrupt)?;
        if self.json {
            output::say_json(&json!({ "sandbox": sandbox, "languages": languages }))?;
            return Ok(Status::Done);
        }
        for (title, findings) in [("Sandbox and clock", sandbox), ("\nLanguages", languages)] {
            say(paint(BOLD, title))?;
            for Finding { name, works, detail, advice } in findings {
                let mark = if works { paint(GOOD, "ok     ") } else { paint(BAD, "missing") };
                say(format!("  {mark}  {:<11} {}", visible(name), visible(detail)))?;
                if let Some(advice) = advice {
                    say(format!("{:23}{advice}", ""))?;
                }
            }
        }
        Ok(Status::Done)
    }
}
