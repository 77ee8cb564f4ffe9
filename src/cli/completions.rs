//! What is generated from the command line's own definition.

use std::path::PathBuf;

use clap::{Args, Command};
use clap_complete::Shell;

use super::{CommandResult, Context, SUBCOMMANDS, Status, Verb, output};

#[derive(Args)]
pub(super) struct Completions {
    /// The shell [default: the one in $SHELL]
    shell: Option<Shell>,
}

#[derive(Args)]
pub(super) struct Manual {
    /// Write a page for each command into this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

fn whole(context: &Context) -> Command {
    let context =
        Context { games: context.games.clone(), name: context.name.clone(), named_game: None };
    super::command(&context, SUBCOMMANDS)
}

impl Verb for Completions {
    const NAME: &str = "completions";
    const ABOUT: &str = "Print a shell's completions";
    const EXAMPLES: &[&str] =
        &["completions bash > ~/.local/share/bash-completion/completions/referee"];

    fn run(self, context: &Context) -> CommandResult {
        let shell = self.shell.or_else(Shell::from_env).unwrap_or(Shell::Bash);
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut whole(context), &context.name, &mut script);
        output::write_raw(&script)?;
        Ok(Status::Done)
    }
}

impl Verb for Manual {
    const NAME: &str = "man";
    const ABOUT: &str = "Print the manual page";
    const EXAMPLES: &[&str] = &["man | man -l -", "man --output ~/.local/share/man/man1"];

    fn run(self, context: &Context) -> CommandResult {
        let command = whole(context).disable_help_subcommand(true);
        match self.output {
            Some(folder) => {
                std::fs::create_dir_all(&folder)?;
                clap_mangen::generate_to(command, folder)?;
            }
            None => output::write_raw(&one_page(command, context)?)?,
        }
        Ok(Status::Done)
    }
}

fn one_page(mut command: Command, context: &Context) -> std::io::Result<Vec<u8>> {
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
    Ok(page)
}
