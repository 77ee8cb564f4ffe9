use std::io::Write;
use std::path::Path;

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments};
use super::output::{self, notice, say};
use super::{CommandResult, Context, Status, Subcommand, status};
use crate::contest::{CONTEST_FILE, Kit, KitFile};
use crate::text::visible;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "kit",
    define,
    run,
    examples: &["kit handout", "kit handout --contest spring/referee.toml"],
};

fn define(command: Command, _: &Context) -> Command {
    command.about("Write a contest without secrets, for entrants to check their work").args([
        flags::operand("DIR", "A new or empty folder").required(true),
        flags::path("contest", "FILE", "The contest's file or folder [default: referee.toml]"),
    ])
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let folder = arguments.path("DIR").unwrap_or(Path::new(""));
    let named = arguments.path("contest").unwrap_or(Path::new(CONTEST_FILE));
    let contest = if named.is_dir() { named.join(CONTEST_FILE) } else { named.to_owned() };
    output::refuse_filled_folder(folder, "a kit")?;
    let mut kit = Kit::of(&contest, &context.games, &status::interruptible()?)?;
    kit.files.insert("README.md".into(), KitFile::Text(readme(&context.name)));
    for (name, file) in &kit.files {
        let path = folder.join(name);
        match file {
            KitFile::Text(text) => output::create(&path)?.write_all(text.as_bytes())?,
            KitFile::CopyOf(original) => crate::program::copy_file(original, &path)?,
            KitFile::Masked { bytes, is_executable } => {
                output::create(&path)?.write_all(bytes)?;
                is_executable.then(|| crate::process::make_executable(&path)).transpose()?;
            }
        }
        say(format!("wrote {}", visible(path.as_os_str().as_encoded_bytes())))?;
    }
    kit.notices.into_iter().for_each(notice);
    Ok(Status::Done)
}

fn readme(command: &str) -> String {
    format!(
        "# Check your work\n\n\
         Put your file, folder or archive into the task's folder under `entries/`, in place of the\n\
         starter. Then run this here:\n\n    {command} grade\n\n\
         The rules and limits are those of the real contest. Its cases are others, so passing these\n\
         does not prove that you will pass those.\n"
    )
}
