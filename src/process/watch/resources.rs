//! Holds a program to its limits on memory and processes.

use std::time::{Duration, Instant};

use super::Watch;
use crate::process::Breach;

impl Watch {
    pub(in crate::process) fn resource_breach(&mut self) -> Option<Breach> {
        if self.tree.tasks > self.limits.processes {
            return Some(Breach::Processes { count: self.tree.tasks });
        }
        let shared = self.shared_pages.held(&self.tree, self.limits.memory);
        if let Some(bytes) = shared.filter(|bytes| *bytes > self.limits.memory) {
            return self.note_memory(bytes);
        }
        let resident = self.tree.resident();
        if self.tree.members.len() == 1 {
            return self.note_memory(resident);
        }
        let began = Instant::now();
        if resident <= self.peak_memory
            || resident <= self.limits.memory && began < self.next_share_count
        {
            return None;
        }
        let mut shares = self.tree.proportional();
        self.next_share_count = began + began.elapsed() * 20;
        // Between `vfork` and `exec`, and while they fork, two processes can report the same pages.
        if shares > self.limits.memory {
            std::thread::sleep(Duration::from_millis(2));
            shares = shares.min(self.tree.proportional());
        }
        self.note_memory(shares)
    }

    /// The peak of the program's largest living process, which catches an excess between two looks.
    pub(in crate::process) fn living_peak(&self) -> Option<u64> {
        self.tree.largest_peak()
    }

    pub(in crate::process) fn note_memory(&mut self, bytes: u64) -> Option<Breach> {
        self.peak_memory = self.peak_memory.max(bytes);
        (bytes > self.limits.memory).then_some(Breach::Memory { bytes })
    }

    /// A number that grows when the program takes more memory or more processes than ever before.
    pub(in crate::process) fn size(&self) -> u64 {
        (self.peak_memory >> 20) + self.tree.tasks
    }

    pub(in crate::process) fn peak_memory(&self) -> u64 {
        self.peak_memory
    }
}
