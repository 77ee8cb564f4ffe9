//! Turns an entry into a command that the sandbox can run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::compile::Build;
use super::layout::Layout;
use super::warm;
use super::workdir_files::WorkdirFiles;
use crate::process::{BUILTIN_ROLE, Launch, Launcher, is_executable, needs_privilege};
use crate::program::entry::{Entry, Kind, Source};
use crate::program::find::recipe::Origin;
use crate::program::{Builder, Program, Unready, cache, command};
use crate::text::visible;

/// Puts the entry's own folders on Python's path, before any that the organiser gave.
fn add_module_path(launch: &mut Launch, folder: &Path, own: &[PathBuf]) {
    const VARIABLE: &str = "PYTHONPATH";
    if !own.is_empty() {
        let given = launch.environment.iter().rfind(|(name, _)| name == VARIABLE);
        let own = own.iter().map(|inner| folder.join(inner).into_os_string());
        let parts = Vec::from_iter(own.chain(given.map(|(_, value)| value.clone())));
        launch.environment.push((VARIABLE.to_owned(), parts.join(":".as_ref())));
    }
}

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
        let project = self.project_of(entry);
        let entry = &*entry.as_played();
        let mut readable = [allowed, &entry.named_paths].concat();
        let is_confined = launcher.isolation().is_on();
        if let Some(path) = readable.iter().find(|path| is_confined && needs_privilege(path)) {
            return Err(Unready::Referee(format!(
                "only root's privileges can read {}, and programs have none; let other users read it and enter its folders",
                visible(path.as_os_str().as_encoded_bytes())
            )));
        }
        let mut workdir_files = WorkdirFiles::default();
        let mut folder = PathBuf::new();
        let mut words: Vec<OsString> = match &entry.kind {
            Kind::Builtin { game, name } => {
                readable.push(self.helper.path().to_owned());
                vec![self.helper.path().into(), BUILTIN_ROLE.into(), game.into(), name.into()]
            }
            Kind::Tool(tool) => vec![tool.into()],
            Kind::Source(source) => {
                let layout = Layout::of(entry, source)?;
                let built = self.built((entry, project), source, &layout, allowed, launcher)?;
                folder.clone_from(built.as_ref().unwrap_or(&source.root));
                if source.is_folder() || source.recipe.has_written_commands() {
                    // Cargo's build leaves only the program.
                    let is_cargo = source.recipe.origin == Origin::Cargo;
                    let files = if is_cargo { &source.root } else { &folder };
                    workdir_files = WorkdirFiles::of(source, files, self)?;
                }
                readable.extend(built.iter().chain([&source.path]).cloned());
                command::fill(&source.recipe.run, &layout.placeholders(&folder))
            }
        };
        words.extend(entry.arguments.iter().cloned());
        let mut program = self.launch(entry, words, &folder, readable, launcher.isolation())?;
        program.launch.environment.extend(entry.environment.pairs());
        if let Some(source) = entry.source() {
            add_module_path(&mut program.launch, &folder, &source.recipe.module_path);
        }
        program.launch.warm = entry.is_warm.then(|| warm::of(&program.launch)).flatten();
        Ok(Program { workdir_files, ..program })
    }

    /// The cached folder that the entry runs from, unless it can run where it is.
    fn built(
        &self,
        (entry, project): (&Entry, Option<String>),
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
        let recipe = &source.recipe;
        let is_changed =
            source.golf.wraps() || !recipe.mended.is_empty() || !recipe.renamed.is_empty();
        // The task's commands expect a folder.
        let lacks_folder = recipe.has_written_commands() && !source.is_folder();
        if recipe.build.is_none() && !(is_changed || lacks_mode || lacks_folder || is_closed()) {
            tracing::debug!(entry = entry.name, "needs no build");
            return Ok(None);
        }
        let interrupt = launcher.interrupt().clone();
        // What a build could read bears on what it made.
        let opened = recipe.build.is_some().then(|| self.opened_hashes(allowed));
        let setting =
            format!("{} {allowed:?} {opened:?} {project:?}", launcher.isolation().landlock);
        let key = blake3::hash(format!("{} {setting}", self.build_fingerprint(entry)).as_bytes());
        let project = project.map(|_| blake3::hash(format!("target {setting}").as_bytes()));
        let build = Build { builder: self, entry, source, layout, allowed, project };
        let mut origin =
            "reused from the build cache: its source, toolchain and flags are the same";
        let fill = |products: &Path| {
            origin = "built: the cache had nothing for this source, toolchain and flags";
            build.run(launcher, products)
        };
        let folder = cache::get_or_build(key, &interrupt, fill)?;
        tracing::debug!(entry = entry.name, folder = %folder.display(), "{origin}");
        Ok(Some(folder))
    }
}
