use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments};
use super::output::{self, notice, say};
use super::{CommandResult, Context, Status, Subcommand};
use crate::contest::{is_installed, schema};
use crate::game::{InputError, Rules, seat_count};
use crate::program::Languages;
use crate::text::visible;

pub(super) const SUBCOMMAND: Subcommand =
    Subcommand { name: "init", define, run, examples: &["init spring && referee grade spring"] };

pub(super) const SCHEMA: Subcommand = Subcommand {
    name: "schema",
    define: |command, _| command.about("Print the JSON Schema of referee.toml, for editors"),
    run: |_, context| Ok(output::write_raw(schema_text(context).as_bytes()).map(|()| Status::Done)?),
    examples: &["schema > referee.schema.json"],
};

const CONTEST: &str = include_str!("init.toml");

fn define(command: Command, _: &Context) -> Command {
    command
        .about("Write a small working contest into an empty folder")
        .arg(flags::operand("DIR", "The folder [default: the current one]"))
}

fn schema_text(context: &Context) -> String {
    format!("{:#}\n", schema(&context.games))
}

/// The compiler or interpreter that a source needs, if it is not installed.
fn missing_tool(extension: &str) -> Option<String> {
    let language = Languages::default().of_file(&Path::new("starter").with_extension(extension))?;
    let tool = language.build.as_ref().or(language.run.as_ref())?.split(' ').next()?;
    (!is_installed(tool)).then(|| tool.to_owned())
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let folder = arguments.path("DIR").unwrap_or(Path::new("."));
    output::refuse_filled_folder(folder, "init")?;
    let (mut contest, mut missing) = (CONTEST.to_owned(), BTreeSet::new());
    let mut files = vec![("referee.schema.json".to_owned(), schema_text(context))];
    for game in context.games.iter() {
        let (name, Some((extension, source))) = (game.name(), game.starter()) else { continue };
        let builtins = game.builtins();
        let builtin =
            builtins.iter().find(|builtin| builtin.name == "reference").or(builtins.first());
        let builtin = Vec::from_iter(builtin.map(|builtin| format!("builtin:{}", builtin.name)));
        let all = [&[format!("entries/{{entry}}/{name}.*")], &builtin[..]].concat();
        let task = |entries: &str| {
            let about = game.about();
            format!(
                "[[task]]  # {about}\nname = {name:?}\ngame = {name:?}\nentries = {entries}\ncases = 20\n"
            )
        };
        // The contest must work as it is written, with nothing but this binary.
        let tool = missing_tool(extension).filter(|_| !builtin.is_empty());
        let entries = if tool.is_some() { &builtin } else { &all };
        contest += &match &tool {
            _ if entries.len() < seat_count(&**game, &Rules::new(&**game, [])?) => {
                let lines = task(&format!("{all:?}")).trim_end().replace('\n', "\n# ");
                format!("\n# Once there are enough entries to fill a match:\n# {lines}\n")
            }
            Some(tool) => format!(
                "\n{}",
                task(&format!(
                    "{builtin:?}\n# With {tool} installed, or entries in another language:\n# entries = {all:?}"
                ))
            ),
            None => format!("\n{}", task(&format!("{all:?}"))),
        };
        missing.extend(tool);
        files.push((format!("entries/starter/{name}.{extension}"), source.to_owned()));
    }
    if contest == CONTEST {
        return Err(InputError::new("none of the games has a starter entry").into());
    }
    let contest = contest.replace("`referee ", &format!("`{} ", visible(&context.name)));
    files.insert(0, (crate::contest::CONTEST_FILE.to_owned(), contest));
    for (name, contents) in &files {
        output::create(&folder.join(name))?.write_all(contents.as_bytes())?;
        say(format!(
            "wrote {}",
            visible(folder.join(name).to_string_lossy().trim_start_matches("./"))
        ))?;
    }
    for tool in missing {
        notice(format!(
            "{tool} is not installed, so only built-in programs play; {} says how to add the starters",
            crate::contest::CONTEST_FILE
        ));
    }
    let place = arguments
        .path("DIR")
        .map(|folder| format!(" {}", shell_words::quote(&folder.to_string_lossy())));
    say(format!("\nNext: {} grade{}", context.name, visible(place.unwrap_or_default())))?;
    Ok(Status::Done)
}
