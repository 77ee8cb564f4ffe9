//! Puts together what the sandbox needs to start one of an entry's commands.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use super::workdir_files::WorkdirFiles;
use crate::process::{Access, Isolation, Launch};
use crate::program::entry::{Entry, Kind};
use crate::program::toolchains::installation::{SYSTEM_PATH, Tool};
use crate::program::toolchains::runtime::{self, Runtime, Start};
use crate::program::toolchains::tools::Tools;
use crate::program::toolchains::{closed, installation};
use crate::program::{Builder, Program, Unready, files};
use crate::text::visible;

/// Fixed hash seeds make a match repeat.
const VARIABLES: [(&str, &str); 3] =
    [("PYTHONDONTWRITEBYTECODE", "1"), ("PYTHONHASHSEED", "0"), ("PERL_HASH_SEED", "0")];

impl Builder {
    /// Finds the command's tools, and gathers what they must read besides `readable`.
    ///
    /// `folder` holds the entry's files: its own folder, or the copy that its build left.
    pub(in crate::program) fn launch(
        &self,
        entry: &Entry,
        mut words: Vec<OsString>,
        folder: &Path,
        mut readable: Vec<PathBuf>,
        isolation: Isolation,
    ) -> Result<Program, Unready> {
        let text: Vec<String> = words.iter().map(|word| word.to_string_lossy().into()).collect();
        let tools = self.tools(entry, &text, folder)?;
        // The name of an entry's own file need not be UTF-8.
        if tools.first.executable != Path::new(&text[0]) {
            words[0] = tools.first.executable.clone().into();
        }
        let of_language = entry.language.iter().flat_map(|language| &language.allow_read);
        readable.extend(of_language.filter_map(|path| path.canonicalize().ok()));
        let own_folder = entry.source().filter(|source| source.is_folder());
        readable.extend(own_folder.map(|source| source.path.clone()));
        let closed = match isolation.is_on() {
            true => self.closed_programs(entry, &tools, &readable),
            false => BTreeSet::new(),
        };
        let opened_commands = closed::folders_of_opened_commands(&readable);
        // A rival or a case stays closed even where the organiser keeps tools.
        let is_open = |path: &&PathBuf| {
            matches!(entry.kind, Kind::Tool(_))
                || !(self.hidden.iter().any(|secret| path.starts_with(secret))
                    || path.ancestors().any(|above| self.entries.contains(above)))
        };
        let of_tools = tools.iter().flat_map(|tool| &tool.readable).filter(is_open);
        readable.extend(of_tools.filter(|path| !closed.contains(*path)).cloned());
        if isolation.is_on() {
            refuse_closed_tools(&tools, &readable, &closed)?;
        }
        let wrappers = wrappers(&tools)?;
        let path = search_path(&wrappers, &tools, &opened_commands);
        readable.extend(wrappers);
        readable.sort();
        readable.dedup();
        let variables = VARIABLES.iter().map(|&(name, value)| (name.to_owned(), value.into()));
        let variables = variables.chain(path.map(|path| ("PATH".to_owned(), path)));
        let of_language = entry.language.iter().flat_map(|language| language.env.pairs());
        let launch = Launch {
            executable: words[0].clone().into(),
            arguments: words,
            environment: variables.chain(of_language).collect(),
            access: Arc::new(self.access(entry, readable, &closed)),
            always_catches_alarm: matches!(entry.language_name(), Some("ruby" | "go")),
            ..Launch::default()
        };
        Ok(Program { launch, workdir_files: WorkdirFiles::default(), runtimes: tools.runtimes })
    }

    fn access(&self, entry: &Entry, readable: Vec<PathBuf>, closed: &BTreeSet<PathBuf>) -> Access {
        let own: Vec<PathBuf> = entry.paths().collect();
        // Only the rivals that lie in an open folder need closing, and a large class has too many
        // to go through all.
        let exposed = Access::system().iter().chain(&readable).flat_map(|open| {
            self.entries.range(open.clone()..).take_while(move |path| path.starts_with(open))
        });
        let rivals =
            Vec::from_iter(exposed.filter(|path| !own.iter().any(|own| path.starts_with(own))));
        let leftovers = entry.source().into_iter().flat_map(|source| &source.leftovers);
        let leftovers = leftovers.filter(|path| {
            !path.ends_with(files::VENV)
                || path.parent().is_none_or(|folder| !own.iter().any(|own| own == folder))
        });
        Access::new(readable, self.hidden.iter().chain(rivals).chain(leftovers).chain(closed))
    }
}

/// Fails with the flag that would open a tool, where the sandbox would only say "permission denied".
fn refuse_closed_tools(
    tools: &Tools,
    readable: &[PathBuf],
    closed_programs: &BTreeSet<PathBuf>,
) -> Result<(), Unready> {
    let refuse = |tool: &Tool, closed: &[PathBuf]| {
        let flags = Vec::from_iter(closed.iter().map(|path| closed::flag_that_opens(path)));
        Err(Unready::BuildFailed(visible(format!(
            "it asks for {}, which is closed to entries; if you trust it, {} opens it",
            tool.executable.display(),
            flags.join(" ")
        ))))
    };
    let is_closed = |path: &&PathBuf| {
        !Access::system().iter().chain(readable).any(|open| path.starts_with(open))
    };
    for tool in tools.iter() {
        let mut closed: Vec<PathBuf> = (tool.needs.iter().filter(is_closed))
            .map(|path| {
                let prefix = installation::prefix(path);
                prefix.filter(|prefix| prefix.join("lib").is_dir()).unwrap_or_else(|| path.clone())
            })
            .collect();
        closed.dedup();
        if !closed.is_empty() {
            return refuse(tool, &closed);
        }
    }
    match &tools.first_file {
        Some(file) if closed_programs.contains(file) => refuse(&tools.first, slice::from_ref(file)),
        _ => Ok(()),
    }
}

fn wrappers(tools: &Tools) -> Result<Vec<PathBuf>, Unready> {
    let wanted = tools.helpers.iter().filter_map(|tool| {
        let name = tool.executable.file_name()?.to_str()?;
        let runtime = Runtime::of(name)?;
        let is_named = tools.runtimes.started.contains(&(runtime, Start::ByName));
        is_named.then(|| runtime::wrapper(runtime, name, &tool.executable))?
    });
    wanted.collect()
}

fn search_path(wrappers: &[PathBuf], tools: &Tools, last: &[PathBuf]) -> Option<OsString> {
    let system = SYSTEM_PATH.map(Path::new);
    let folders = [&tools.first].into_iter().chain(&tools.helpers);
    let folders = folders.filter_map(|tool| tool.executable.parent());
    let folders = folders.filter(|folder| folder.ends_with("bin") && !system.contains(folder));
    let folders = wrappers.iter().map(PathBuf::as_path).chain(folders).chain(system);
    std::env::join_paths(folders.chain(last.iter().map(PathBuf::as_path))).ok()
}
