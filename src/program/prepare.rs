//! Turns an entry into a command that the sandbox can run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::{self, Layout};
use super::entry::{Entry, Kind, Source};
use super::recipe::Origin;
use super::toolchain::{self, Tool};
use super::workdir_files::WorkdirFiles;
use super::{Builder, Language, Program, Unready, cache, command, files};
use crate::process::{Access, BUILTIN_ROLE, Launch, Launcher, is_executable, needs_privilege};
use crate::text::visible;

/// Tools that an entry's own commands often run in turn.
const INDIRECT_TOOLS: [&str; 9] =
    ["python3", "python", "node", "ruby", "perl", "java", "go", "rustc", "cargo"];

impl Builder {
    /// Builds the entry if it needs that. `allowed` is what `--allow-read` opens.
    pub(crate) fn prepare(
        &self,
        entry: &Entry,
        allowed: &[PathBuf],
        launcher: &mut Launcher,
    ) -> Result<Program, Unready> {
        if let Some(reason) = entry.why_unusable() {
            return Err(Unready::BuildFailed(visible(reason)));
        }
        let mut readable = [allowed, &entry.named_paths].concat();
        let is_confined = launcher.isolation().is_on();
        if let Some(path) = readable.iter().find(|path| is_confined && needs_privilege(path)) {
            return Err(Unready::Referee(format!(
                "only root's privileges can read {}, and programs have none; let other users read it and enter its folders",
                visible(path.as_os_str().as_encoded_bytes())
            )));
        }
        let mut workdir_files = WorkdirFiles::default();
        let mut words: Vec<OsString> = match &entry.kind {
            Kind::Builtin { game, name } => {
                readable.push(self.helper.path().to_owned());
                vec![self.helper.path().into(), BUILTIN_ROLE.into(), game.into(), name.into()]
            }
            Kind::Tool(tool) => vec![tool.into()],
            Kind::Source(source) => {
                let layout = Layout::of(entry, source)?;
                let built = self.built(entry, source, &layout, allowed, launcher)?;
                let folder = built.as_ref().unwrap_or(&source.root);
                if source.is_folder() {
                    // Cargo's build leaves only the program.
                    let is_cargo = source.recipe.origin == Origin::Cargo;
                    let files = if is_cargo { &source.root } else { folder };
                    workdir_files = WorkdirFiles::of(source, files, self)?;
                }
                readable.extend(built.iter().chain([&source.path]).cloned());
                command::fill(&source.recipe.run, &layout.placeholders(folder))
            }
        };
        words.extend(entry.arguments.iter().cloned());
        Ok(Program { launch: self.launch(entry, words, readable)?, workdir_files })
    }

    /// The cached folder that the entry runs from, unless it can run where it is.
    fn built(
        &self,
        entry: &Entry,
        source: &Source,
        layout: &Layout,
        allowed: &[PathBuf],
        launcher: &mut Launcher,
    ) -> Result<Option<PathBuf>, Unready> {
        let first = &source.recipe.run[0];
        let own_file = if first == "{source}" { layout.main.as_path() } else { Path::new(first) };
        let lacks_mode = (first == "{source}" || first.starts_with("./"))
            && !is_executable(&source.root.join(own_file));
        let is_closed = || source.full_paths().any(|path| needs_privilege(&path));
        if source.recipe.build.is_none() && !source.golf.wraps() && !lacks_mode && !is_closed() {
            return Ok(None);
        }
        let interrupt = launcher.interrupt().clone();
        // What a build could read bears on what it made.
        let inputs =
            format!("{} {} {allowed:?}", self.fingerprint(entry), launcher.isolation().landlock);
        let key = &blake3::hash(inputs.as_bytes()).to_hex()[..32];
        let fill = |products: &Path| build::build(self, launcher, entry, layout, allowed, products);
        cache::get_or_build(key, &interrupt, fill).map(Some)
    }

    /// A hash of the entry's contents, its commands and the version of its toolchain.
    pub(crate) fn fingerprint(&self, entry: &Entry) -> String {
        let mut tools = Vec::new();
        let source = entry.source();
        if let Some(source) = source {
            let commands = source.recipe.build.iter().chain([&source.recipe.run]);
            tools.extend(
                commands.filter_map(|words| words.first()).map(|tool| self.version_of(entry, tool)),
            );
            tools.extend(installed_packages(source));
        }
        let parts = (
            &entry.hash,
            source.map(|source| (&source.recipe, &source.golf.header, &source.golf.footer)),
            tools,
        );
        blake3::hash(&serde_json::to_vec(&parts).unwrap_or_else(|_| format!("{parts:?}").into()))
            .to_hex()
            .to_string()
    }

    /// What the language's version command prints, or for another tool the hash of its file.
    fn version_of(&self, entry: &Entry, tool: &str) -> String {
        let language = entry.language.as_deref();
        let usual =
            language.into_iter().flat_map(|language| [&language.build, &language.run]).flatten();
        let is_usual =
            usual.filter_map(|command| command.split(' ').next()).any(|usual| usual == tool);
        let asked = language
            .filter(|_| is_usual || tool == "cargo")
            .and_then(|language| self.version(language));
        asked.unwrap_or_else(|| {
            let tool = Some(tool)
                .filter(|tool| !tool.starts_with(['.', '{']))
                .and_then(|tool| self.toolchains.find(tool));
            let real = tool.and_then(|tool| tool.executable.canonicalize().ok());
            let hash =
                real.and_then(|real| files::hash(real.parent()?, &[real.file_name()?.into()]).ok());
            hash.map(|hash| hash.to_string()).unwrap_or_default()
        })
    }

    pub(crate) fn version(&self, language: &Language) -> Option<String> {
        Some(self.toolchains.version(&command::split(language.version.as_ref()?).ok()?))
    }

    /// Finds the command's tool, and gathers what it and its helpers must read.
    pub(super) fn launch(
        &self,
        entry: &Entry,
        mut words: Vec<OsString>,
        mut readable: Vec<PathBuf>,
    ) -> Result<Launch, Unready> {
        let first = PathBuf::from(&words[0]);
        let folder = entry.source().filter(|source| source.is_folder());
        let has_own_commands =
            folder.is_some_and(|source| source.recipe.origin == Origin::Manifest);
        let venv = folder.and_then(|source| toolchain::virtual_environment(&source.root));
        let name = first.to_string_lossy();
        let is_own = readable.iter().any(|path| first.starts_with(path))
            && !matches!(entry.kind, Kind::Tool(_))
            || name.contains('/')
                && (first.is_relative() && !matches!(entry.kind, Kind::Tool(_))
                    || has_own_commands);
        let tool = match &venv {
            Some(venv) if toolchain::family(&name) == "python" => venv.clone(),
            _ if is_own => Tool { executable: first.clone(), readable: Vec::new() },
            _ => self.toolchains.find(&name).ok_or_else(|| {
                let name = visible(&*name);
                Unready::Referee(format!(
                    "{name} is not installed, or not on the PATH; see {}",
                    crate::text::doctor_command()
                ))
            })?,
        };
        words[0] = tool.executable.clone().into();
        let executable = tool.executable.clone();
        let mut tools: Vec<Tool> = venv.into_iter().chain([tool]).collect();
        let needs_rustc = words.iter().any(|word| word.to_string_lossy().contains("cargo"));
        let mentioned = self.mentioned_tools(entry, &words).chain(needs_rustc.then_some("rustc"));
        tools.extend(mentioned.filter_map(|name| self.toolchains.find(name)));

        let system = ["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new);
        let folders = tools.iter().filter_map(|tool| tool.executable.parent());
        let folders = folders.filter(|folder| folder.ends_with("bin") && !system.contains(folder));
        let path = std::env::join_paths(folders.chain(system)).ok();
        // An entry's shebang or `.venv` chooses its tool, and must not choose a secret.
        let is_open = |path: &PathBuf| {
            !self.hidden.iter().chain(&self.entries).any(|secret| path.starts_with(secret))
        };
        let is_users_choice = matches!(entry.kind, Kind::Tool(_));
        readable.extend(
            tools
                .into_iter()
                .flat_map(|tool| tool.readable)
                .filter(|path| is_users_choice || is_open(path)),
        );
        readable.extend(folder.map(|source| source.path.clone()));
        readable.sort();
        readable.dedup();
        let environment =
            [("PYTHONDONTWRITEBYTECODE", "1"), ("PYTHONHASHSEED", "0"), ("PERL_HASH_SEED", "0")];
        let environment = environment.iter().map(|&(name, value)| (name.to_owned(), value.into()));
        Ok(Launch {
            executable,
            arguments: words,
            environment: environment.chain(path.map(|path| ("PATH".to_owned(), path))).collect(),
            access: Arc::new(self.access(entry, readable)),
            always_catches_alarm: matches!(entry.language_name(), Some("ruby" | "go")),
            stdin_is_file: false,
        })
    }

    fn access(&self, entry: &Entry, readable: Vec<PathBuf>) -> Access {
        let own: Vec<PathBuf> = entry.paths().collect();
        let rivals =
            self.entries.iter().filter(|path| !own.iter().any(|own| path.starts_with(own)));
        let leftovers = entry.source().into_iter().flat_map(|source| &source.leftovers);
        let leftovers = leftovers.filter(|path| {
            !path.ends_with(files::VENV)
                || path.parent().is_none_or(|folder| !own.iter().any(|own| own == folder))
        });
        Access::new(readable, self.hidden.iter().chain(rivals).chain(leftovers))
    }

    /// Tools that a shell command or a shell script names, which the sandbox must open too.
    fn mentioned_tools(
        &self,
        entry: &Entry,
        words: &[OsString],
    ) -> impl Iterator<Item = &'static str> {
        let mut text = words[1..].join(" ".as_ref()).to_string_lossy().into_owned();
        let scripts = entry.source().into_iter().flat_map(Source::full_paths);
        let is_shell = matches!(entry.language_name(), Some("shell" | "bash"));
        for script in scripts.filter(|file| !file.is_symlink()) {
            if is_shell
                || script.extension().is_some_and(|end| end == "sh")
                || ["Makefile", "build", "run"].iter().any(|name| script.ends_with(name))
            {
                text.extend(std::fs::read_to_string(script).map(|script| format!(" {script}")));
            }
        }
        let is_separator =
            |character: char| character.is_whitespace() || ";|&(`\"'".contains(character);
        INDIRECT_TOOLS
            .into_iter()
            .filter(move |tool| text.split(is_separator).any(|word| word == *tool))
    }
}

/// The names, with their versions, of what is installed in a folder's `.venv`.
fn installed_packages(source: &Source) -> Vec<String> {
    let pattern = format!(
        "{}/.venv/lib/*/site-packages/*",
        glob::Pattern::escape(&source.path.to_string_lossy())
    );
    let found = glob::glob(&pattern)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|path| !path.ends_with("__pycache__"));
    found
        .filter_map(|path| Some(path.strip_prefix(&source.path).ok()?.display().to_string()))
        .collect()
}
