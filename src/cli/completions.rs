//! What is generated from the command line's own definition.

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::{CommandResult, Context, SUBCOMMANDS, Status, Subcommand, flags, output};

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "completions",
    define: |command, _| {
        let shell = Arg::new("SHELL")
            .value_parser(value_parser!(Shell))
            .help("The shell [default: the one in $SHELL]");
        command.about("Print a shell's completions").arg(shell)
    },
    run: completions,
    examples: &["completions bash > ~/.local/share/bash-completion/completions/referee"],
};

pub(super) const MANUAL: Subcommand = Subcommand {
    name: "man",
    define: |command: Command, _| {
        command.about("Print the manual page").arg(
            flags::path("output", "DIR", "Write a page for each command into this folder")
                .short('o'),
        )
    },
    run: manual,
    examples: &["man | man -l -", "man --output ~/.local/share/man/man1"],
};

fn whole(context: &Context) -> Command {
    let context =
        Context { games: context.games.clone(), name: context.name.clone(), named_game: None };
    super::command(&context, SUBCOMMANDS)
}

fn completions(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let shell = arguments.get_one("SHELL").copied().or_else(Shell::from_env).unwrap_or(Shell::Bash);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole(context), &context.name, &mut script);
    output::write_raw(&script)?;
    Ok(Status::Done)
}

fn manual(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let mut command = whole(context).disable_help_subcommand(true);
    if let Some(folder) = arguments.get_one::<std::path::PathBuf>("output") {
        std::fs::create_dir_all(folder)?;
        clap_mangen::generate_to(command, folder)?;
        return Ok(Status::Done);
    }
    command.build();
    let mut page = Vec::new();
    let top = clap_mangen::Man::new(command.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_description_section(&mut page)?;
    for subcommand in command.get_subcommands() {
        // Each command's own sections become parts of one section named after it.
        let (own, mut parts) = (clap_mangen::Man::new(subcommand.clone()), Vec::new());
        own.render_description_section(&mut parts)?;
        own.render_synopsis_section(&mut parts)?;
        own.render_options_section(&mut parts)?;
        own.render_extra_section(&mut parts)?;
        let parts = String::from_utf8_lossy(&parts)
            .replace(".SH EXTRA", ".PP")
            .replace(".SH DESCRIPTION\n", "")
            .replace(".SH ", ".SS ");
        page.extend(format!(".SH \"{} {}\"\n{parts}", context.name, subcommand.get_name()).bytes());
    }
    page.extend(
        b".SH \"EXIT STATUS\"\n.TP\n0\nDone, accepted or verified.\n.TP\n1\nJudged and found wanting.\n\
          .TP\n2\nBad usage or bad input.\n.TP\n3\nThe referee itself failed.\n",
    );
    output::write_raw(&page)?;
    Ok(Status::Done)
}
