//! The compilers and interpreters that one of an entry's commands starts.

use std::path::{Path, PathBuf};

use super::installation::{self, Reach, Tool, family};
use super::runtime::{Runtime, Runtimes, Start};
use crate::program::entry::{Entry, Kind, Source};
use crate::program::find::recipe::Origin;
use crate::program::{Builder, Unready, command, files};
use crate::text::{doctor_command, visible};

/// Tools that an entry's scripts often run in turn.
pub(crate) const INDIRECT_TOOLS: [&str; 14] = [
    "python3", "python", "pypy3", "node", "nodejs", "ruby", "perl", "php", "lua", "java", "mono",
    "go", "rustc", "cargo",
];

/// How much of an entry's scripts is searched for tools, and how many tools are taken from them.
const MOST_SCRIPT: usize = 2 << 20;
const MOST_NAMED: usize = 64;
/// What builds a project, in place of its language's own command.
const BUILD_TOOLS: [&str; 2] = ["cargo", "make"];

/// All that a command starts, as far as its words and scripts show.
pub(crate) struct Tools {
    pub first: Tool,
    /// The canonical path of the first tool, unless it has yet to be built.
    pub first_file: Option<PathBuf>,
    /// The organiser named the first tool, and so has opened it whatever it is.
    pub is_first_opened: bool,
    /// What the first tool may start, in the order in which the program's `PATH` should find them.
    pub helpers: Vec<Tool>,
    pub runtimes: Runtimes,
}

impl Tools {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Tool> {
        self.helpers.iter().chain([&self.first])
    }
}

impl Builder {
    /// `folder` holds the entry's files: its own folder, or the copy that its build left.
    pub(in crate::program) fn tools(
        &self,
        entry: &Entry,
        words: &[String],
        folder: &Path,
    ) -> Result<Tools, Unready> {
        let own_folder = entry.source().filter(|source| source.is_folder());
        let venv = own_folder.and_then(|source| self.virtual_environment(&source.root));
        let own_file = Some(folder.join(&words[0]))
            .filter(|file| words[0].contains('/') && file.starts_with(folder))
            .filter(|_| entry.source().is_some());
        let is_python = |word: &str| family(word) == "python";
        let first = match (&venv, &own_file) {
            (Some(venv), _) if is_python(&words[0]) => venv.clone(),
            (_, Some(file)) => Tool {
                executable: words[0].clone().into(),
                ..self.toolchains.chosen_by_entry(file, &self.languages).unwrap_or_default()
            },
            _ => self.named_tool(entry, &words[0])?,
        };

        let first_file = own_file.as_ref().unwrap_or(&first.executable);
        let first_file = first_file.canonicalize().ok().filter(|_| first_file.is_absolute());
        // A Python may be that of an entrant's virtual environment, and so a link to anything.
        let is_first_opened = own_file.is_none()
            && !is_python(&words[0])
            && self.is_organisers_word(entry, &words[0]);

        let own_script = own_file.and_then(|file| file.canonicalize().ok());
        let own_script = own_script.filter(|file| file.starts_with(folder));
        let text = words[1..].join(" ") + &scripts(entry, own_script);
        let is_separator = |next: char| next.is_whitespace() || ";|&()`\"'=!".contains(next);
        let mut named: Vec<&str> = text.split(is_separator).collect();
        // Cargo starts the compiler.
        named.extend((words[0].contains("cargo") || named.contains(&"cargo")).then_some("rustc"));
        named.sort_unstable();
        named.dedup();

        let mut runtimes = Runtimes {
            started: Vec::from_iter(Runtime::of(&words[0]).map(|known| (known, Start::Direct))),
            sizes_java_heap: text.contains("-Xms") || text.contains("-Xmn"),
            runs_java_source: words
                .iter()
                .any(|word| word == "--source" || word.ends_with(".java")),
        };
        // A `.venv` that is closed or broken harms no entry that runs no Python.
        let runs_python = named.iter().any(|word| is_python(word));
        let mut helpers = Vec::from_iter(venv.filter(|_| runs_python || !is_python(&words[0])));
        helpers.iter_mut().filter(|_| !runs_python).for_each(|venv| venv.needs.clear());
        let is_tool = |word: &&str| INDIRECT_TOOLS.iter().any(|tool| family(tool) == family(word));
        for word in named.into_iter().filter(is_tool).take(MOST_NAMED) {
            let (tool, start) = match word.starts_with('/') {
                true => {
                    (self.toolchains.chosen_by_entry(word.as_ref(), &self.languages), Start::ByPath)
                }
                _ if INDIRECT_TOOLS.contains(&word) => {
                    (self.toolchains.find(word, Reach::Whole), Start::ByName)
                }
                _ => continue,
            };
            // A script may never reach the line that names the tool, so a tool that stays closed is
            // no failure yet.
            helpers.extend(tool.map(|tool| Tool { needs: Vec::new(), ..tool }));
            runtimes.started.extend(Runtime::of(word).map(|runtime| (runtime, start)));
        }
        Ok(Tools { first, first_file, is_first_opened, helpers, runtimes })
    }

    /// The interpreter of a folder's `.venv`, if it has one that leads anywhere.
    fn virtual_environment(&self, folder: &Path) -> Option<Tool> {
        self.toolchains.chosen_by_entry(&folder.join(files::VENV_PYTHON), &self.languages)
    }

    /// Whether a command's first word is one that the organiser wrote, or a language's own.
    fn is_organisers_word(&self, entry: &Entry, word: &str) -> bool {
        let Some(Source { recipe, .. }) = entry.source() else { return true };
        let is_from_shebang = recipe.runs_by_shebang && recipe.run[0] == word;
        recipe.origin == Origin::Task && !is_from_shebang || self.languages.uses_tool(word)
    }

    /// The tool that a command's first word names.
    fn named_tool(&self, entry: &Entry, word: &str) -> Result<Tool, Unready> {
        let path = Path::new(word);
        let is_organisers = self.is_organisers_word(entry, word);
        let has_own_commands =
            entry.source().is_some_and(|source| source.recipe.has_written_commands());
        let tool = match &entry.kind {
            Kind::Builtin { .. } => Some(Tool::bare(path)),
            Kind::Tool(_) => self.typed_tool(word),
            // The entry could have got any of these tools by its file's extension, so naming one
            // opens nothing more.
            _ if is_organisers || INDIRECT_TOOLS.contains(&word) => {
                self.toolchains.find(word, Reach::Whole)
            }
            _ if entry.is_trusted && is_on_path(word) => self.toolchains.find(word, Reach::Parts),
            _ if !word.contains('/') => self.toolchains.named_by_entry(word, &self.languages),
            _ => self
                .toolchains
                .chosen_by_entry(path, &self.languages)
                .or_else(|| has_own_commands.then(|| Tool::bare(path))),
        };
        tool.ok_or_else(|| {
            let (name, doctor) = (visible(word), doctor_command());
            if is_organisers || entry.is_trusted || self.is_of_known_language(word) {
                Unready::Referee(format!(
                    "{name} is not installed, or not on the PATH; see {doctor}"
                ))
            } else {
                Unready::BuildFailed(format!(
                    "it asks for {name}, and there is no such command; {doctor} lists the languages"
                ))
            }
        })
    }

    /// Why the interpreter that an entry's `#!` line names cannot be found, if it cannot.
    pub(crate) fn missing_interpreter(&self, entry: &Entry) -> Option<String> {
        let recipe = Some(&entry.source()?.recipe).filter(|recipe| recipe.runs_by_shebang)?;
        let name = &recipe.run[0];
        installation::on_path(name).is_none().then(|| format!("{} is not installed", visible(name)))
    }

    /// Whether a command runs or builds a known language, so that the machine is at fault if the
    /// command is missing.
    fn is_of_known_language(&self, command: &str) -> bool {
        BUILD_TOOLS.contains(&command) || self.languages.of_interpreter(command).is_some()
    }

    /// The first word of a command line. Typing a virtual environment's Python opens that
    /// environment, but not what its links and settings point at, since an entrant may have made it.
    fn typed_tool(&self, word: &str) -> Option<Tool> {
        let path = installation::on_path(word)?;
        match installation::virtual_environment(&path).filter(|_| word.contains('/')) {
            Some(venv) => {
                let mut tool = self.toolchains.chosen_by_entry(&path, &self.languages)?;
                tool.readable.push(venv);
                Some(tool)
            }
            None => self.toolchains.find(word, Reach::Whole),
        }
    }
}

/// Whether a name or a path is that of a command on the organiser's `PATH`.
fn is_on_path(word: &str) -> bool {
    let found = installation::on_path(word.rsplit('/').next().unwrap_or(word));
    found.is_some_and(|found| !word.contains('/') || found == Path::new(word))
}

/// The text of an entry's shell scripts and makefiles, and the `#!` lines of its other scripts.
fn scripts(entry: &Entry, own_script: Option<PathBuf>) -> String {
    let source = entry.source();
    let is_shell = matches!(entry.language_name(), Some("shell" | "bash"));
    let has_own_commands = source.is_some_and(|source| source.recipe.has_written_commands());
    let mut text = String::new();
    for file in own_script.into_iter().chain(entry.starting_files()).chain(entry.files()) {
        if text.len() > MOST_SCRIPT {
            break;
        } else if !file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            continue;
        }
        let shebang = (has_own_commands || is_shell)
            .then(|| command::shebang(&files::start_of(&file).ok()?))
            .flatten();
        let is_script = is_shell
            || shebang.as_ref().is_some_and(|words| words[0].ends_with("sh"))
            || file.extension().is_some_and(|end| end == "sh")
            || ["Makefile", "makefile", "build", "run"].iter().any(|name| file.ends_with(name));
        let found =
            if is_script { files::text_of(&file) } else { shebang.map(|all| all.join(" ")) };
        text.extend(found.map(|found| format!(" {found}")));
    }
    text
}
