//! Where matches are played.

use std::io;
use std::sync::Arc;

use super::Contestant;
use crate::process::{Core, Interrupt, Isolation, Launcher, Limits, Sandbox};
use crate::program::{Builder, Program};

/// One worker's core and launchers. It must stay on the thread that made it.
pub(crate) struct Worker {
    builder: Arc<Builder>,
    sandbox: Sandbox,
    /// Whether the player has the network. Its build and its judge never do.
    network: bool,
    pub(super) interrupt: Interrupt,
    player: Option<Launcher>,
    judge: Option<Launcher>,
    _core: Option<Core>,
}

impl Worker {
    pub(crate) fn new(builder: Arc<Builder>, sandbox: Sandbox, interrupt: Interrupt) -> Self {
        Self {
            builder,
            sandbox,
            network: false,
            interrupt,
            player: None,
            judge: None,
            _core: Core::claim(),
        }
    }

    /// Changes the sandbox for the matches that follow.
    pub(crate) fn set_sandbox(&mut self, sandbox: Sandbox) {
        if std::mem::replace(&mut self.sandbox, sandbox) != sandbox {
            self.reset();
        }
    }

    pub(crate) fn launcher(&mut self) -> io::Result<&mut Launcher> {
        started(&mut self.player, &self.builder, (self.sandbox, self.network), &self.interrupt)
    }

    /// The player's launcher and the judge's, which keep the two apart.
    pub(super) fn both_launchers(&mut self) -> io::Result<[&mut Launcher; 2]> {
        let start =
            |slot, network| started(slot, &self.builder, (self.sandbox, network), &self.interrupt);
        Ok([start(&mut self.player, self.network)?, start(&mut self.judge, false)?])
    }

    pub(super) fn set_network(&mut self, network: bool) {
        if std::mem::replace(&mut self.network, network) != network {
            self.player = None;
        }
    }

    pub(crate) fn isolation(&self, limits: &Limits) -> Isolation {
        self.player.as_ref().map(|launcher| launcher.isolation_under(limits)).unwrap_or_default()
    }

    /// After a failure, the next match gets new launchers.
    pub(super) fn reset(&mut self) {
        (self.player, self.judge) = (None, None);
    }

    /// The built program. An error holds the [`Unready`] that says whose fault it is.
    pub(crate) fn prepare<'c>(&mut self, contestant: &'c Contestant) -> io::Result<&'c Program> {
        let slot = if self.network { &mut self.judge } else { &mut self.player };
        let launcher = started(slot, &self.builder, (self.sandbox, false), &self.interrupt)?;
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
    (sandbox, network): (Sandbox, bool),
    interrupt: &Interrupt,
) -> io::Result<&'a mut Launcher> {
    match slot {
        Some(launcher) => Ok(launcher),
        None => {
            Ok(slot.insert(Launcher::with_network(&builder.helper, sandbox, network, interrupt)?))
        }
    }
}
