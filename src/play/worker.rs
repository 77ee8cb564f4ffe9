//! Where matches are played.

use std::io;
use std::sync::Arc;

use crate::process::{Core, Interrupt, Launcher, Sandbox};
use crate::program::{Builder, LazyProgram, Program, Settings, Unready};

/// A launcher's sandbox, and whether its programs have the network.
type Confinement = (Sandbox, bool);

/// How much of the machine a match has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Room {
    /// The match keeps to its worker's core. If load may have decided it, it is to be played again.
    Shared,
    /// No other match is being played, so a host's seats get a core each. The match is not tried again.
    Whole,
}

/// One core, and a launcher for each program that runs on it at once. It must stay on the thread
/// that made it.
pub(crate) struct Worker {
    builder: Arc<Builder>,
    pub(super) interrupt: Interrupt,
    pub room: Room,
    launchers: Vec<(Confinement, Launcher)>,
    _core: Option<Core>,
}

impl Worker {
    pub(crate) fn new(builder: Arc<Builder>, interrupt: Interrupt) -> Self {
        Self { builder, interrupt, room: Room::Shared, launchers: Vec::new(), _core: Core::claim() }
    }

    /// A launcher without the network, as for a build or a judge.
    pub(crate) fn launcher(&mut self, sandbox: Sandbox) -> io::Result<&mut Launcher> {
        let found = self.find_or_start(0, (sandbox, false))?;
        Ok(&mut self.launchers[found].1)
    }

    /// A launcher for each player, and one for the judge if there is one. Separate launchers keep the
    /// programs from seeing each other.
    pub(super) fn launchers<'s>(
        &mut self,
        players: impl Iterator<Item = &'s Settings>,
        judge: Option<Sandbox>,
    ) -> io::Result<(Vec<&mut Launcher>, Option<&mut Launcher>)> {
        let players = players.map(|settings| (settings.sandbox, settings.limits.allow_network));
        let mut count = 0;
        for wanted in players.chain(judge.map(|sandbox| (sandbox, false))) {
            let found = self.find_or_start(count, wanted)?;
            self.launchers.swap(count, found);
            count += 1;
        }
        let mut taken: Vec<_> = self.launchers[..count].iter_mut().map(|one| &mut one.1).collect();
        let judge = judge.and_then(|_| taken.pop());
        Ok((taken, judge))
    }

    /// The position of a launcher with this confinement, from `first` on. One is started if there is
    /// none.
    fn find_or_start(&mut self, first: usize, wanted: Confinement) -> io::Result<usize> {
        if let Some(offset) = self.launchers[first..].iter().position(|one| one.0 == wanted) {
            return Ok(first + offset);
        }
        let (sandbox, network) = wanted;
        let started =
            Launcher::with_network(&self.builder.helper, sandbox, network, &self.interrupt)?;
        self.launchers.push((wanted, started));
        Ok(self.launchers.len() - 1)
    }

    /// Drops the launchers whose programs were moved to other cores for one match.
    pub(super) fn gather(&mut self) {
        self.launchers.retain(|(_, launcher)| !launcher.is_apart);
    }

    /// Drops all launchers after a failure, so that the next match gets new ones.
    pub(crate) fn reset(&mut self) {
        self.launchers.clear();
    }

    pub(crate) fn build<'p>(
        &mut self,
        program: &'p LazyProgram,
        sandbox: Sandbox,
    ) -> Result<&'p Program, Unready> {
        let builder = self.builder.clone();
        program.build(&builder, || self.launcher(sandbox))
    }
}
