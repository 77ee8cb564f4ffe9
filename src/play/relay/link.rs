//! The bytes between one seat and a judge that takes no turns: counted, timed and recorded.

use std::io;

use crate::judge::relay::{OutputCount, Used};
use crate::play::seat::Seat;
use crate::process::{Breach, Process, Stub};
use crate::transcript::Writer;

/// The most that a judge may send to a seat. A judge is never made to wait for its player, so this is
/// all that bounds what piles up on the disk.
const MOST_FROM_JUDGE: u64 = 1 << 30;

pub(in crate::play) struct Link<'a> {
    pub seat: Seat<'a>,
    /// What a host starts in the seat's place. An interactor needs no stub, since its own pipes lead to
    /// the seat.
    pub stub: Option<Stub>,
    /// What the seat has written, for the relay to pass on and clear.
    pub(super) to_judge: Vec<u8>,
    /// What the seat has written since its last newline.
    pub(super) partial_line: Vec<u8>,
    /// These four say what the relay has already been told.
    pub(super) is_started: bool,
    pub(super) is_clogged: bool,
    pub(super) is_input_closed: bool,
    pub(super) is_released: bool,
    /// The seat has broken a limit in the middle of its output, so the rest does not count.
    is_cut: bool,
    count: OutputCount,
    from_judge: u64,
}

impl<'a> Link<'a> {
    pub(in crate::play) fn new(seat: Seat<'a>, stub: Option<Stub>) -> Self {
        Self {
            seat,
            stub,
            to_judge: Vec::new(),
            partial_line: Vec::new(),
            is_started: false,
            is_clogged: false,
            is_input_closed: false,
            is_released: false,
            is_cut: false,
            count: OutputCount::default(),
            from_judge: 0,
        }
    }

    pub(super) fn used(&self) -> Used {
        let Some(watch) = self.seat.process.as_ref().map(Process::watch) else {
            return Used::default();
        };
        Used { own: self.seat.finish.moves.total() + watch.move_time(), waited: watch.waited() }
    }

    /// Records the judge's words and hands them to the program, and says whether there were any.
    pub(super) fn take_input(
        &mut self,
        judge: &mut Process<'_>,
        writer: &mut Writer<'_>,
    ) -> io::Result<bool> {
        let said = self.stub.as_mut().map_or(&mut judge.stdout, |stub| &mut stub.input).take_all();
        if said.is_empty() {
            return Ok(false);
        }
        self.from_judge += said.len() as u64;
        if self.from_judge > MOST_FROM_JUDGE {
            return Err(io::Error::other("the judge wrote over 1GiB to the player"));
        }
        writer.sent(self.seat.number, said)?;
        self.seat.process.iter_mut().try_for_each(|process| process.send(said))?;
        Ok(true)
    }

    /// Takes what the program has written, up to the first limit that it breaks. Each line is a move.
    pub(super) fn take_output(&mut self, writer: &mut Writer<'_>) -> io::Result<Option<Breach>> {
        let number = self.seat.number;
        let Some(player) = &mut self.seat.process else { return Ok(None) };
        writer.stderr(number, player.stderr.take_all())?;
        if self.is_cut || player.stdout.pending().is_empty() {
            return Ok(None);
        }
        let (mut untaken_time, mut breach) = match player.time_of_move() {
            Ok(time) => (time, None),
            Err(breach) => (Default::default(), Some(breach)),
        };
        while breach.is_none() && !player.stdout.pending().is_empty() {
            // Of the pieces that came together, only the first took any time.
            let time = std::mem::take(&mut untaken_time);
            let length;
            (length, breach) =
                self.count.next_piece(player.stdout.pending(), &player.watch().limits);
            let piece = player.stdout.take(length);
            if !piece.is_empty() {
                writer.received(number, piece, time)?;
            }
            self.to_judge.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.partial_line.clear();
                self.seat.finish.moves.add(time);
                player.begin_move_at_once();
            } else {
                self.partial_line.extend_from_slice(piece);
            }
        }
        self.is_cut = breach.is_some();
        Ok(breach)
    }
}
