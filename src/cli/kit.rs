use std::path::PathBuf;

use clap::Args;

use super::output::{notice, say};
use super::{CommandResult, Context, Status, Verb, status};
use crate::contest::{self, CONTEST_FILE, Location};
use crate::process::usable_cores;
use crate::run::RunOptions;
use crate::text::{refuse_filled_folder, visible};

#[derive(Args)]
pub(super) struct Kit {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The contest's file or folder
    #[arg(long, value_name = "FILE", default_value = CONTEST_FILE)]
    contest: PathBuf,
}

impl Verb for Kit {
    const NAME: &str = "kit";
    const ABOUT: &str = "Write a contest without secrets, for entrants to check their work";
    const EXAMPLES: &[&str] = &["kit handout", "kit handout --contest spring/referee.toml"];

    fn run(self, context: &Context) -> CommandResult {
        refuse_filled_folder(&self.folder, "a kit")?;
        let interrupt = status::interruptible()?;
        // The contest's own run keeps the timing, so that grading finds the same limits.
        let kit = contest::Kit::of(&self.contest, &context.games, &interrupt, |contest| {
            let options = RunOptions { jobs: usable_cores(), ..RunOptions::default() };
            let folder = Location(Some(&self.contest)).run_folder()?;
            contest.settle_time_limits(&folder, &options, &interrupt, &notice)
        })?;
        for (name, file) in &kit.files {
            let path = self.folder.join(name);
            file.write(&path)?;
            say(format!("wrote {}", visible(path.as_os_str().as_encoded_bytes())))?;
        }
        kit.notices.into_iter().for_each(notice);
        Ok(Status::Done)
    }
}
