//! Builds a copy of an entry in the sandbox, and takes the products out.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::blame::blame_copy;
use super::kept_target::KeptTarget;
use super::layout::Layout;
use super::{hint, products};
use crate::process::{Breach, Exit, Launcher, Limits, capture, link, show_bytes, show_duration};
use crate::program::entry::{Entry, Source};
use crate::program::files::{BINARY, SCRATCH};
use crate::program::find::recipe::Origin;
use crate::program::{Builder, Unready, command};
use crate::text::visible_lines;

pub(crate) struct Build<'a> {
    pub builder: &'a Builder,
    pub entry: &'a Entry,
    pub source: &'a Source,
    pub layout: &'a Layout,
    /// What `--allow-read` opens.
    pub allowed: &'a [PathBuf],
    /// The key of the `target` folder that is kept for this Cargo project, if one is.
    pub project: Option<blake3::Hash>,
}

/// A build command that did not succeed.
struct Failure {
    message: String,
    /// How many errors the compiler reported, or `None` if it broke a limit.
    errors: Option<usize>,
}

impl Build<'_> {
    /// Fills `products` with the copy that runs.
    pub(crate) fn run(&self, launcher: &mut Launcher, products: &Path) -> Result<(), Unready> {
        let recipe = &self.source.recipe;
        let Some(words) = &recipe.build else {
            return self.layout.lay_out(self.source, products).map_err(blame_copy);
        };
        tracing::info!(entry = self.entry.name, "building");
        match (self.attempt(words, launcher, products), &recipe.second_build) {
            (Err(first @ Unready::BuildFailed(_)), Some(words)) => {
                self.attempt(words, launcher, products).map_err(|second| match second {
                    Unready::BuildFailed(_) => first,
                    Unready::Referee(_) => second,
                })
            }
            (result, _) => result,
        }
    }

    fn attempt(
        &self,
        words: &[String],
        launcher: &mut Launcher,
        products: &Path,
    ) -> Result<(), Unready> {
        let (recipe, most) = (&self.source.recipe, self.builder.build_limits.output);
        let folder = launcher.fresh_workdir(most)?.path();
        // The sources are copied before any link to the user's files is made, so that no copy can
        // be written through such a link.
        (self.layout.lay_out(self.source, &folder))
            .and_then(|()| fs::create_dir(folder.join(SCRATCH)))
            .map_err(blame_copy)?;
        if recipe.origin == Origin::Cargo {
            self.compile_cargo_project(words, launcher, &folder)?;
            let program = folder.join(products::cargo_program(&folder)?);
            return products::keep_as_binary(&program, products);
        }
        let before = products::times(&folder)?;
        self.compile_in_any_dialect(words, launcher, &folder)?;
        let find = || products::new_program(&folder, &before, recipe.main.as_deref());
        let program = recipe.finds_program.then(find).transpose()?;
        products::keep_all(&folder, most, products)?;
        if let Some(program) = program {
            products::keep_as_binary(&folder.join(program), products)?;
        }
        let has_binary =
            products.join(BINARY).symlink_metadata().is_ok_and(|found| found.is_file());
        if recipe.run[0] == "{binary}" && !has_binary {
            return Err(Unready::BuildFailed("the build made no program".to_owned()));
        }
        Ok(())
    }

    fn compile_cargo_project(
        &self,
        words: &[String],
        launcher: &mut Launcher,
        folder: &Path,
    ) -> Result<(), Unready> {
        let has_own_target = folder.join("target").symlink_metadata().is_ok();
        let mut kept = self.project.filter(|_| !has_own_target).and_then(KeptTarget::open);
        kept.iter_mut().try_for_each(|kept| kept.restore(folder))?;
        let home = kept.as_ref().map(KeptTarget::cargo_home);
        let failure = self.compile(words, launcher, folder, home.as_deref())?;
        // Even a build that failed has built dependencies. Without them the next is only slower.
        if let Some(Err(error)) = kept.map(|kept| kept.save(folder)) {
            tracing::debug!(%error, "the target folder was not kept");
        }
        failure.map_or(Ok(()), |failure| Err(Unready::BuildFailed(failure.message)))
    }

    /// Tries each dialect, newest first. If all fail, the failure with the fewest errors is the one
    /// that comes nearest to the dialect that the source was written in.
    fn compile_in_any_dialect(
        &self,
        words: &[String],
        launcher: &mut Launcher,
        folder: &Path,
    ) -> Result<(), Unready> {
        let dialects = &self.source.recipe.dialects;
        let Some(place) = words.iter().position(|word| dialects.first() == Some(word)) else {
            let failure = self.compile(words, launcher, folder, None)?;
            return failure.map_or(Ok(()), |failure| Err(Unready::BuildFailed(failure.message)));
        };
        let (mut words, mut failures) = (words.to_vec(), Vec::new());
        for dialect in dialects {
            words[place].clone_from(dialect);
            let Some(Failure { message, errors }) = self.compile(&words, launcher, folder, None)?
            else {
                return Ok(());
            };
            // A compiler that lacks a dialect names it in its first complaint.
            let value = dialect.rsplit('=').next().unwrap_or(dialect);
            let is_unknown = message.lines().next().is_some_and(|first| first.contains(value));
            failures.push(((is_unknown, errors), message));
            // Another dialect would break the same limit, and take as long again.
            if errors.is_none() {
                break;
            }
        }
        let nearest = failures
            .into_iter()
            .min_by_key(|((is_unknown, errors), _)| (*is_unknown, errors.unwrap_or(usize::MAX)));
        Err(Unready::BuildFailed(nearest.map(|(_, message)| message).unwrap_or_default()))
    }

    /// Runs a build command, and says how it failed if it did.
    fn compile(
        &self,
        words: &[String],
        launcher: &mut Launcher,
        folder: &Path,
        cargo_home: Option<&Path>,
    ) -> Result<Option<Failure>, Unready> {
        let Self { builder, entry, source, .. } = *self;
        let limits = &builder.build_limits;
        let scratch = launcher.inner_path().join(SCRATCH);
        let mut readable = self.allowed.to_vec();
        if words.iter().any(|word| word.contains("cargo")) {
            let usual = folder.join(SCRATCH).join(".cargo");
            readable.extend(share_downloaded_crates(cargo_home.unwrap_or(&usual))?);
            readable.extend(cargo_home.map(Path::to_owned));
        }
        let words = command::fill(words, &self.layout.placeholders(Path::new(".")));
        let program = builder.launch(entry, words, &source.root, readable, launcher.isolation())?;
        let mut launch = program.launch_for(limits);
        launch.is_build = true;
        let homes = ["HOME", "TMPDIR"].map(|name| (name.to_owned(), scratch.clone().into()));
        launch.environment.extend(homes);
        launch
            .environment
            .splice(0..0, cargo_home.map(|home| ("CARGO_HOME".to_owned(), home.into())));
        let run = capture(launcher, &launch, limits, b"")
            .map_err(|error| entry.blame_start(&launch.executable, &error))?;
        if run.breach.is_none() && run.exit == Exit::SUCCESS {
            return Ok(None);
        }
        let printed = format!("{}{}", run.stderr.text(), run.stdout.text());
        let errors =
            run.breach.is_none().then(|| printed.lines().filter(|line| is_error(line)).count());
        let how = run.breach.map_or(run.exit.to_string(), |breach| describe(&breach, limits));
        let printed = printed.replace(&*launcher.inner_path().to_string_lossy(), ".");
        let hint = hint::for_failure(entry, launcher.isolation(), &printed);
        Ok(Some(Failure { message: failure_message(&how, &printed, hint), errors }))
    }
}

/// Says how a build broke a limit. A build has flags of its own for time and memory, and none for
/// its other limits.
fn describe(breach: &Breach, limits: &Limits) -> String {
    let (memory, output) = (show_bytes(limits.memory), show_bytes(limits.output));
    match *breach {
        Breach::Time { used, .. } => {
            format!(
                "took {}, over --build-time {}",
                show_duration(used),
                show_duration(limits.time)
            )
        }
        Breach::Memory { bytes } => {
            format!("held {}, over --build-memory {memory}", show_bytes(bytes))
        }
        Breach::Processes { .. } => format!("had over {} processes and threads", limits.processes),
        Breach::Answer { .. } => format!("printed over {output}"),
        Breach::Folder { .. } => format!("made over {output} of files"),
        _ => breach.describe(limits),
    }
}

fn is_error(line: &str) -> bool {
    line.to_lowercase().contains("error") || line.contains("undefined reference")
}

/// A message with the first error on its first line, and the start of the compiler's output below.
fn failure_message(how: &str, printed: &str, hint: Option<String>) -> String {
    const LINES: usize = 30;
    let lines: Vec<&str> = printed.trim().lines().collect();
    let first_error = lines.iter().find(|line| is_error(line)).or(lines.first());
    let clip = |line: &str| line.chars().take(200).collect::<String>();
    let mut message = vec![match first_error {
        Some(line) => format!("the build {how}: {}", clip(line)),
        None => format!("the build {how}"),
    }];
    if lines.len() > 1 {
        message.extend(lines.iter().take(LINES).map(|line| clip(line)));
        message.extend((lines.len() > LINES).then(|| "…".to_owned()));
    }
    message.extend(hint);
    visible_lines(message.join("\n"))
}

/// A build has no network, but may use the crates that the user has fetched.
fn share_downloaded_crates(own_home: &Path) -> io::Result<Vec<PathBuf>> {
    let cargo_home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")));
    fs::create_dir_all(own_home.join("registry"))?;
    let mut shared = Vec::new();
    // Unpacking a crate sets modes and times, which needs namespaces, so the unpacked ones are shared.
    for part in ["registry/index", "registry/cache", "registry/src"] {
        if let Some(folder) =
            cargo_home.as_ref().and_then(|home| home.join(part).canonicalize().ok())
        {
            // A home that is kept has the link of an earlier build.
            let _ = fs::remove_file(own_home.join(part));
            link(&folder, &own_home.join(part))?;
            shared.push(folder);
        }
    }
    Ok(shared)
}
