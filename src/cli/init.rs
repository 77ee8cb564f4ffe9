use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::output::{self, notice, say};
use super::{CommandResult, Context, Status, Verb};
use crate::contest::{Template, schema_text};
use crate::text::{create, refuse_filled_folder, visible};

#[derive(Args)]
pub(super) struct Init {
    /// The folder [default: the current one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Verb for Init {
    const NAME: &str = "init";
    const ABOUT: &str = "Write a small working contest into an empty folder";
    const EXAMPLES: &[&str] = &["init spring && referee grade spring"];

    fn run(self, context: &Context) -> CommandResult {
        let folder = self.folder.as_deref().unwrap_or(Path::new("."));
        refuse_filled_folder(folder, "init")?;
        let template = Template::of(&context.games)?;
        for (name, contents) in &template.files {
            let path = folder.join(name);
            create(&path)?.write_all(contents.as_bytes())?;
            say(format!("wrote {}", visible(path.to_string_lossy().trim_start_matches("./"))))?;
        }
        template.notices.into_iter().for_each(notice);
        let place =
            self.folder.map(|one| format!(" {}", shell_words::quote(&one.to_string_lossy())));
        say(format!("\nNext: {} grade{}", context.name, visible(place.unwrap_or_default())))?;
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
