//! Which programs can start from a warm interpreter.

use std::sync::Arc;
use std::time::Duration;

use crate::process::{Interrupt, Launch, Launcher, Warm};
use crate::program::toolchains::installation::family;
use crate::program::{Builder, Entry, Settings, Unready};

/// The flags of Python that take no value, and leave its search path alone.
const PLAIN_FLAGS: &str = "BEOSbdqsu";
const NO_SCRIPT: &str = "it is not a Python script that its interpreter starts directly";

/// The command in the form that a zygote takes, if it is Python with a script.
pub(crate) fn of(launch: &Launch) -> Option<Arc<Warm>> {
    let mut words = launch.arguments.iter().map(|word| word.to_string_lossy());
    let is_python = family(&words.next()?) == "python";
    let is_plain_flag = |word: &str| {
        word.len() > 1
            && word.starts_with('-')
            && word[1..].chars().all(|one| PLAIN_FLAGS.contains(one))
    };
    let (flags, script) = words.enumerate().find(|(_, word)| !is_plain_flag(word))?;
    (is_python && !script.starts_with('-'))
        .then(|| Arc::new(Warm { launch: launch.clone(), script: flags + 1 }))
}

impl Builder {
    /// Loads an entry's libraries once, as a trial. Returns the CPU time that its start takes, or
    /// why it must run cold.
    pub(crate) fn try_warm(
        &self,
        entry: &Entry,
        settings: &Settings,
        interrupt: &Interrupt,
    ) -> Result<Duration, String> {
        let trial = || -> Result<_, Unready> {
            let limits = &settings.limits;
            let mut launcher = Launcher::with_network(
                &self.helper,
                settings.sandbox,
                limits.allow_network,
                interrupt,
            )?;
            let program = self.prepare(entry, &settings.allow_read, &mut launcher)?;
            let Some(warm) = of(&program.launch) else { return Ok(Err(NO_SCRIPT.to_owned())) };
            let workdir = launcher.fresh_workdir(limits.output)?.path();
            program.workdir_files.place(&workdir, limits.output, None)?;
            Ok(launcher.warm_up(&warm, limits)?)
        };
        // A warm interpreter would load the entry's own packages in advance, as if they were libraries.
        let has_packages =
            entry.source().is_some_and(|source| !source.recipe.module_path.is_empty());
        match entry.language_name() {
            _ if has_packages => Err("it imports packages of its own".to_owned()),
            Some("python") => trial().unwrap_or_else(|_| Err("it does not start".to_owned())),
            _ => Err(NO_SCRIPT.to_owned()),
        }
    }
}
