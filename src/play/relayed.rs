//! The bytes between a player and a judge that takes no turns: an interactive judge, or a host.

use std::io;

use super::blame::MoveTimes;
use crate::judge::relay::OutputCount;
use crate::process::{Breach, Limits, Process};
use crate::transcript::Writer;

/// A judge is never made to wait for its player, so this bounds what piles up on the disk.
const MOST_FROM_JUDGE: u64 = 1 << 30;

/// Counts, times and records what passes to and from one seat.
pub(super) struct Relayed<'a> {
    seat: usize,
    limits: &'a Limits,
    count: OutputCount,
    /// How many bytes the judge has written to it.
    pub from_judge: u64,
    /// What the player has written, for the caller to pass on and clear.
    pub to_judge: Vec<u8>,
}

impl<'a> Relayed<'a> {
    pub(super) fn new(seat: usize, limits: &'a Limits) -> Self {
        Self { seat, limits, count: OutputCount::default(), from_judge: 0, to_judge: Vec::new() }
    }

    /// Records the judge's words. The caller passes them on.
    pub(super) fn note_sent(&mut self, said: &[u8], writer: &mut Writer<'_>) -> io::Result<()> {
        self.from_judge += said.len() as u64;
        if self.from_judge > MOST_FROM_JUDGE {
            return Err(io::Error::other("the judge wrote over 1GiB to the player"));
        }
        writer.sent(self.seat, said)
    }

    /// Takes what the player has written, up to the first limit that it breaks. Each line is a move.
    pub(super) fn take_output(
        &mut self,
        player: &mut Process<'_>,
        moves: &mut MoveTimes,
        writer: &mut Writer<'_>,
    ) -> io::Result<Option<Breach>> {
        if player.stdout.pending().is_empty() {
            return Ok(None);
        }
        let mut untaken_time = match player.time_of_move() {
            Ok(time) => time,
            Err(breach) => return Ok(Some(breach)),
        };
        while !player.stdout.pending().is_empty() {
            // Of the pieces that came together, only the first took any time.
            let time = std::mem::take(&mut untaken_time);
            let (length, breach) = self.count.next_piece(player.stdout.pending(), self.limits);
            let piece = player.stdout.take(length);
            if !piece.is_empty() {
                writer.received(self.seat, piece, time)?;
            }
            self.to_judge.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                moves.add(time);
                player.begin_move();
            }
            if breach.is_some() {
                return Ok(breach);
            }
        }
        Ok(None)
    }
}
