//! Where matches are played.

use std::io;
use std::sync::Arc;

use super::Contestant;
use crate::process::{Core, Interrupt, Isolation, Launcher, Sandbox};
use crate::program::{Builder, Program};

/// One worker's core and launchers. It must stay on the thread that made it.
pub(crate) struct Worker {
    builder: Arc<Builder>,
    sandbox: Sandbox,
    pub(super) interrupt: Interrupt,
    player: Option<Launcher>,
    judge: Option<Launcher>,
    _core: Option<Core>,
}

impl Worker {
    pub(crate) fn new(builder: Arc<Builder>, sandbox: Sandbox, interrupt: Interrupt) -> Self {
        Self { builder, sandbox, interrupt, player: None, judge: None, _core: Core::claim() }
    }

    /// Changes the sandbox for the matches that follow.
    pub(crate) fn set_sandbox(&mut self, sandbox: Sandbox) {
        if std::mem::replace(&mut self.sandbox, sandbox) != sandbox {
            self.reset();
        }
    }

    pub(crate) fn launcher(&mut self) -> io::Result<&mut Launcher> {
        started(&mut self.player, &self.builder, self.sandbox, &self.interrupt)
    }

    /// The player's launcher and the judge's, which keep the two apart.
    pub(super) fn both_launchers(&mut self) -> io::Result<[&mut Launcher; 2]> {
        let start = |slot| started(slot, &self.builder, self.sandbox, &self.interrupt);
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
        let launcher = started(&mut self.player, &self.builder, self.sandbox, &self.interrupt)?;
        let build = || self.builder.prepare(&contestant.entry, &contestant.allowed, launcher);
        contestant
            .program
            .get_or_init(build)
            .as_ref()
            .map_err(|unready| io::Error::other(unready.clone()))
    }
}

fn started<'a>(
    slot: &'a mut Option<Launcher>,
    builder: &Builder,
    sandbox: Sandbox,
    interrupt: &Interrupt,
) -> io::Result<&'a mut Launcher> {
    match slot {
        Some(launcher) => Ok(launcher),
        None => Ok(slot.insert(Launcher::start(&builder.helper, sandbox, interrupt)?)),
    }
}
