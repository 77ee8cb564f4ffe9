//! A person who plays with the arrow keys, alone or against programs.
//!
//! The seat is an ordinary one. Its program is `cat` on a named pipe, into which the person's keys
//! are written as moves, so the match loop, the transcript and the rivals see no difference.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use rustix::fs::{CWD, Mode, mkfifoat};
use tempfile::TempDir;

use crate::Error;
use crate::contest::{Assignment, TaskDescription, Work};
use crate::game::{Game, InputError};
use crate::process::Terminal;
use crate::report::terminal::PersonScreen;
use crate::text::command_name;
use crate::transcript::Loading;

/// What stands for a person in place of a program.
pub(super) const NAME: &str = "human";

pub(super) struct HumanSeat {
    seat: usize,
    keys: [&'static str; 4],
    folder: TempDir,
}

impl HumanSeat {
    /// The person's seat, if one of the programs is [`NAME`]. That one becomes the seat's command.
    pub(super) fn among(spellings: &mut [String], game: &dyn Game) -> Result<Option<Self>, Error> {
        let refuse = |cause: &str| {
            InputError::new(format!("{cause}. For a program of that name, write ./{NAME}"))
        };
        let mut seats = (0..spellings.len()).filter(|&seat| spellings[seat] == NAME);
        let Some(seat) = seats.next() else { return Ok(None) };
        if seats.next().is_some() {
            return Err(refuse("only one seat can be a person's").into());
        }
        let keys = game.arrow_keys().ok_or_else(|| {
            refuse(&format!("{} cannot be played with the arrow keys", game.name()))
        })?;
        Terminal::find().ok_or_else(|| {
            let engine = format!("`{} engine` takes moves on stdin", command_name());
            refuse(&format!("a person needs a terminal to play in; {engine}"))
        })?;
        let seat = Self { seat, keys, folder: TempDir::new()? };
        mkfifoat(CWD, seat.pipe(), Mode::RUSR | Mode::WUSR).map_err(io::Error::from)?;
        spellings[seat.seat] = shell_words::join(["cat", &seat.pipe().to_string_lossy()]);
        Ok(Some(seat))
    }

    fn pipe(&self) -> PathBuf {
        self.folder.path().join("moves")
    }

    /// Gives the seat's entry the person's name, and all the time that it wants.
    pub(super) fn take_over(&self, task: &mut TaskDescription) {
        let entry = &mut task.entries[self.seat];
        (entry.name, entry.work) = (NAME.to_owned(), Work::Person);
        entry.written.push(Assignment::typed("allow-read", self.folder.path().display()));
    }

    /// Takes the person's moves until the match is over or they leave.
    pub(super) fn play(&self, terminal: Terminal, timeline: &Loading) -> io::Result<()> {
        // Opened for reading too, so that it need not wait for the seat's program to start.
        let mut moves = File::options().read(true).write(true).open(self.pipe())?;
        let mut screen = PersonScreen::take(terminal, self.seat)?;
        while let Some(arrow) = screen.next_arrow(timeline) {
            writeln!(moves, "{}", self.keys[arrow])?;
        }
        let timeline = timeline.lock();
        drop(moves);
        if timeline.has_ended() {
            screen.review(&timeline);
        }
        Ok(())
    }

    /// Ends the seat's program, even one that has only now opened the pipe, so that the seat quits.
    pub(super) fn leave(&self) {
        let _ = File::options().write(true).custom_flags(libc::O_NONBLOCK).open(self.pipe());
    }
}
