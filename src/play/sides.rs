//! Who plays, and where.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::process::{Core, Interrupt, Isolation, Launcher, Sandbox};
use crate::program::{Entry, Program, Unready, Workshop};
use crate::transcript::Identity;

/// An entry that is built once, by the first worker that needs it.
pub(crate) struct Contestant {
    pub entry: Entry,
    allowed: Vec<PathBuf>,
    program: OnceLock<Result<Program, Unready>>,
}

impl Contestant {
    /// `allowed` is what `--allow-read` opens to it.
    pub(crate) fn new(entry: Entry, allowed: &[PathBuf]) -> Self {
        Self { entry, allowed: allowed.to_vec(), program: OnceLock::new() }
    }

    /// An entry that this referee cannot run, through no fault of its own.
    pub(crate) fn unsupported(entry: Entry, reason: String) -> Self {
        Self { entry, allowed: Vec::new(), program: Err(Unready::Referee(reason)).into() }
    }

    pub(super) fn identity(&self) -> Identity {
        let program = self.program.get().and_then(|program| program.as_ref().ok());
        let words = program.iter().flat_map(|program| &program.launch.arguments);
        Identity {
            name: self.entry.name.clone(),
            given: self.entry.spelling.clone(),
            command: words.map(|word| word.to_string_lossy().into()).collect(),
            hash: self.entry.hash.clone(),
        }
    }
}

/// One worker's core and launchers. It must stay on the thread that made it.
pub(crate) struct Arena {
    workshop: Arc<Workshop>,
    sandbox: Sandbox,
    pub(super) interrupt: Interrupt,
    player: Option<Launcher>,
    judge: Option<Launcher>,
    _core: Option<Core>,
}

impl Arena {
    pub(crate) fn new(workshop: Arc<Workshop>, sandbox: Sandbox, interrupt: Interrupt) -> Self {
        Self { workshop, sandbox, interrupt, player: None, judge: None, _core: Core::claim() }
    }

    /// Changes the sandbox for the matches that follow.
    pub(crate) fn set_sandbox(&mut self, sandbox: Sandbox) {
        if std::mem::replace(&mut self.sandbox, sandbox) != sandbox {
            self.reset();
        }
    }

    pub(crate) fn launcher(&mut self) -> io::Result<&mut Launcher> {
        started(&mut self.player, &self.workshop, self.sandbox, &self.interrupt)
    }

    /// The player's launcher and the judge's, which keep the two apart.
    pub(super) fn both_launchers(&mut self) -> io::Result<[&mut Launcher; 2]> {
        let start = |slot| started(slot, &self.workshop, self.sandbox, &self.interrupt);
        Ok([start(&mut self.player)?, start(&mut self.judge)?])
    }

    pub(crate) fn isolation(&self) -> Isolation {
        self.player.as_ref().map(Launcher::isolation).unwrap_or_default()
    }

    /// After a failure, the next match gets new launchers.
    pub(super) fn reset(&mut self) {
        (self.player, self.judge) = (None, None);
    }

    /// The built program. An error holds the [`Unready`] that says whose fault it is.
    pub(crate) fn prepare<'c>(&mut self, contestant: &'c Contestant) -> io::Result<&'c Program> {
        let launcher = started(&mut self.player, &self.workshop, self.sandbox, &self.interrupt)?;
        let build = || self.workshop.prepare(&contestant.entry, &contestant.allowed, launcher);
        contestant
            .program
            .get_or_init(build)
            .as_ref()
            .map_err(|unready| io::Error::other(unready.clone()))
    }
}

fn started<'a>(
    slot: &'a mut Option<Launcher>,
    workshop: &Workshop,
    sandbox: Sandbox,
    interrupt: &Interrupt,
) -> io::Result<&'a mut Launcher> {
    match slot {
        Some(launcher) => Ok(launcher),
        None => Ok(slot.insert(Launcher::start(&workshop.helper, sandbox, interrupt)?)),
    }
}
