//! The working projects that `init` writes.

mod atcoder;
mod bots;
mod class;
mod contest;
mod event;

use std::path::{Path, PathBuf};

use super::{CONTEST_FILE, schema_text};
use crate::game::{Games, InputError, external};
use crate::text::{command_name, refuse_filled_folder, visible};

const SCHEMA_FILE: &str = "referee.schema.json";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub(crate) enum TemplateKind {
    /// A contest of the built-in games
    #[default]
    Contest,
    /// An assignment, with a roster and submissions
    Class,
    /// An event, to which entrants submit in the browser
    Event,
    /// A solver for an AtCoder heuristic contest, beside its tools/
    AtCoder,
    /// Bots for a CodinGame referee
    CodinGame,
    /// Chess engines on a clock
    Chess,
    /// Bots for a game of OpenSpiel
    OpenSpiel,
}

#[derive(Default)]
pub(crate) struct Template {
    /// The text of the contest file, which [`Template::of`] adds to the files.
    contest: String,
    /// Each file's relative path and its text. None of them exists yet.
    pub files: Vec<(String, String)>,
    /// What the user must add or check, a line each.
    pub notices: Vec<String>,
}

impl TemplateKind {
    /// The command that plays its project.
    pub(crate) fn command(self) -> &'static str {
        match self {
            Self::Contest | Self::Class => "grade",
            Self::Event => "event invite NAME...",
            _ => "bench",
        }
    }
}

impl Template {
    /// A contest needs an empty folder. The other kinds are fitted to the files that are there.
    pub(crate) fn of(kind: TemplateKind, folder: &Path, games: &Games) -> Result<Self, InputError> {
        let file = folder.join(CONTEST_FILE);
        if kind == TemplateKind::Contest {
            refuse_filled_folder(folder, "init")?;
        } else if file.symlink_metadata().is_ok() {
            return Err(
                InputError::new("it is there already; move it away first").in_file(file.display())
            );
        } else {
            games.get(external::NAME)?;
        }
        let mut template = match kind {
            TemplateKind::Contest => contest::of(games)?,
            TemplateKind::Class => class::of(folder),
            TemplateKind::Event => event::of(games),
            TemplateKind::AtCoder => atcoder::of(folder),
            TemplateKind::CodinGame => bots::codingame(folder),
            TemplateKind::Chess => bots::chess(),
            TemplateKind::OpenSpiel => bots::openspiel(),
        };
        let contest =
            template.contest.replace("`referee ", &format!("`{} ", visible(command_name())));
        let contest = (CONTEST_FILE.to_owned(), format!("#:schema ./{SCHEMA_FILE}\n{contest}"));
        template.files.splice(0..0, [contest, (SCHEMA_FILE.to_owned(), schema_text(games))]);
        template.files.retain(|(name, _)| folder.join(name).symlink_metadata().is_err());
        Ok(template)
    }

    fn add(&mut self, name: &str, text: &str) {
        self.files.push((name.to_owned(), text.to_owned()));
    }
}

/// The names at the top of a folder that `is_wanted`, in order.
fn names_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<String> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|item| item.path());
    let name = |path: PathBuf| path.file_name()?.to_str().map(str::to_owned);
    let mut names = Vec::from_iter(paths.filter(|path| is_wanted(path)).filter_map(name));
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Text as a TOML string.
fn quoted(text: &str) -> toml::Value {
    text.into()
}
