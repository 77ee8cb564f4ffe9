use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::output::{self, notice, say};
use super::{CommandResult, Context, Status, Verb};
use crate::contest::{Template, TemplateKind, schema_text};
use crate::text::{create, visible};

#[derive(Args)]
pub(super) struct Init {
    /// The folder [default: the current one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The kind of project
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    template: TemplateKind,
}

impl Verb for Init {
    const NAME: &str = "init";
    const ABOUT: &str = "Write a small working contest, or a project around the files in a folder";
    const EXAMPLES: &[&str] =
        &["init spring && referee grade spring", "init --template atcoder && referee bench"];

    fn run(self, context: &Context) -> CommandResult {
        let folder = self.folder.as_deref().unwrap_or(Path::new("."));
        let template = Template::of(self.template, folder, &context.games)?;
        for (name, contents) in &template.files {
            let path = folder.join(name);
            create(&path)?.write_all(contents.as_bytes())?;
            say(format!("wrote {}", visible(path.to_string_lossy().trim_start_matches("./"))))?;
        }
        template.notices.into_iter().for_each(notice);
        let (name, command) = (&context.name, self.template.command());
        let next =
            match self.folder.map(|one| shell_words::quote(&one.to_string_lossy()).into_owned()) {
                None => format!("{name} {command}"),
                Some(folder) if command == "grade" => format!("{name} {command} {folder}"),
                Some(folder) => format!("cd {folder} && {name} {command}"),
            };
        say(format!("\nNext: {}", visible(next)))?;
        Ok(Status::Done)
    }
}

#[derive(Args)]
pub(super) struct Schema {}

impl Verb for Schema {
    const NAME: &str = "schema";
    const ABOUT: &str = "Print the JSON Schema of referee.toml, for editors";
    const EXAMPLES: &[&str] = &["schema > referee.schema.json"];

    fn run(self, context: &Context) -> CommandResult {
        output::write_raw(schema_text(&context.games).as_bytes())?;
        Ok(Status::Done)
    }
}
