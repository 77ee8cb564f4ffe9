use std::sync::Arc;

use clap::{ArgMatches, Command};
use serde_json::json;

use super::output::{self, say};
use super::{CommandResult, Context, Status, Subcommand, flags, setup, status};
use crate::game::Style;
use crate::program::Settings;
use crate::report::style::{BAD, BOLD, GOOD, paint};
use crate::run::doctor::{self, Finding};
use crate::text::visible;

pub(super) const SUBCOMMAND: Subcommand =
    Subcommand { name: "doctor", define, run, examples: &["doctor", "doctor --json"] };

fn define(command: Command, _: &Context) -> Command {
    command
        .about("Try the sandbox and each language on this machine, and say what to mend")
        .arg(flags::path(
            "config",
            "FILE",
            "Also look for this file's own languages [default: referee.toml, if present]",
        ))
        .arg(flags::json())
}

fn run(arguments: &ArgMatches, _: &Context) -> CommandResult {
    let builder = Arc::new(setup::builder(arguments, &Settings::new(Style::Puzzle), [])?);
    let interrupt = status::interruptible()?;
    let sandbox = doctor::sandbox(&builder, &interrupt)?;
    let languages = doctor::languages(&builder, &interrupt)?;
    if arguments.get_flag("json") {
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
