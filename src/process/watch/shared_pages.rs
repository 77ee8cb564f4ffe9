//! Counts shared memory that a program holds but no longer has in its page tables.
//!
//! The pages of a shared anonymous mapping stay in memory while any part of it is mapped. They
//! leave the resident size when the program unmaps or drops them, or when the child that touched
//! them ends. Only root can ask how many there are, so this takes the least of three upper bounds.

use std::collections::HashMap;

use super::procfs;
use super::tree::{Member, Tree};

/// How many new page faults make the mappings worth reading again.
const FAULTS_BETWEEN_LOOKS: u64 = 512;

#[derive(Default)]
pub(super) struct SharedPages {
    /// The largest size seen of each mapping that still exists, by its inode.
    sizes: HashMap<u64, u64>,
    faults_at_last_look: u64,
}

impl SharedPages {
    /// All the memory that the program holds, if its shared mappings could put that over `limit`.
    pub(super) fn held(&mut self, tree: &Tree, limit: u64) -> Option<u64> {
        let touched = tree.faults * rustix::param::page_size() as u64;
        if touched < limit / 4 || tree.faults < self.faults_at_last_look + FAULTS_BETWEEN_LOOKS {
            return None;
        }
        self.faults_at_last_look = tree.faults;
        let earlier = std::mem::take(&mut self.sizes);
        for (inode, size) in tree.members.iter().flat_map(shared_mappings) {
            let known = self.sizes.entry(inode).or_insert(earlier.get(&inode).map_or(0, |n| *n));
            *known = size.max(*known);
        }
        let mapped: u64 = self.sizes.values().fold(0, |sum, size| sum.saturating_add(*size));
        if mapped == 0 || touched.min(mapped.saturating_add(tree.resident())) <= limit {
            return None;
        }
        let share = |member: &Member, label| member.size("smaps_rollup", label).unwrap_or(0);
        let private = |member| share(member, "Pss:").saturating_sub(share(member, "Pss_Shmem:"));
        let private: u64 = tree.members.iter().map(private).sum();
        let on_machine = procfs::number_in::<u64>("/proc/meminfo", "Shmem:")? * 1024;
        Some(touched.min(private + mapped.min(on_machine)))
    }
}

/// The inode of each shared anonymous mapping, and how far into it the mapping reaches.
fn shared_mappings(member: &Member) -> Vec<(u64, u64)> {
    let maps = procfs::read(format!("/proc/{}/task/{}/maps", member.pid, member.threads[0]));
    let is_anonymous =
        |line: &&str| line.ends_with(" /dev/zero (deleted)") || line.contains(" [anon_shmem:");
    let read = |line: &str| {
        let number = |text| u64::from_str_radix(text, 16).ok();
        let mut columns = line.split(' ');
        let (start, end) = columns.next()?.split_once('-')?;
        let (offset, inode) = (number(columns.nth(1)?)?, columns.nth(1)?.parse().ok()?);
        Some((inode, offset + number(end)? - number(start)?))
    };
    maps.unwrap_or_default().lines().filter(is_anonymous).filter_map(read).collect()
}
