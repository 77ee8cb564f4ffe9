//! The real binary in a real pseudo-terminal, whose screen an emulator reads.

use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZero;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use crate::support::{Desk, REFEREE, wait_until};

pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const HOME: &str = "\x1b[H";
pub const END: &str = "\x1b[F";

pub struct Window {
    master: Option<File>,
    /// Kept open, so that the terminal's modes can be read after the command has ended.
    slave: File,
    modes: LocalModes,
    child: Child,
    parser: vt100::Parser,
    /// All that the command wrote.
    pub raw: Vec<u8>,
}

impl Window {
    pub fn open(desk: &Desk, line: &str) -> Self {
        Self::of(Self::command(desk, line), (100, 30))
    }

    /// In a session of its own with the terminal as its controlling one, as under a login.
    pub fn command(desk: &Desk, line: &str) -> Command {
        let referee = shell_words::quote(REFEREE);
        let mut command = desk.command_of("setsid", &format!("--ctty {referee} {line}"));
        command.env("TERM", "xterm-256color");
        command
    }

    pub fn of(mut command: Command, (columns, rows): (u16, u16)) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = File::from(openpt(flags).unwrap());
        unlockpt(&master).unwrap();
        let slave = File::from(ioctl_tiocgptpeer(&master, flags).unwrap());
        set_size(&master, columns, rows);
        let modes = tcgetattr(&slave).unwrap().local_modes;
        let end = || slave.try_clone().unwrap();
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let parser = vt100::Parser::new(side(rows), side(columns), 0);
        Self { master: Some(master), slave, modes, child, parser, raw: Vec::new() }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, u16::MAX).collect::<Vec<_>>().join("\n")
    }

    /// Takes what the command has written, and says whether there was any.
    fn take_output(&mut self, patience: Duration) -> bool {
        let Some(master) = &mut self.master else { return false };
        let patience = Timespec::try_from(patience).unwrap();
        if poll(&mut [PollFd::new(master, PollFlags::IN)], Some(&patience)) != Ok(1) {
            return false;
        }
        let mut bytes = [0; 1 << 16];
        let length = master.read(&mut bytes).unwrap();
        self.parser.process(&bytes[..length]);
        self.raw.extend(&bytes[..length]);
        true
    }

    /// The deadline only turns a hang into a failure.
    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        let began = Instant::now();
        while !holds(self) {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let has_news = self.take_output(Duration::from_millis(20));
            let is_hopeless = (has_ended && !has_news) || began.elapsed() > Duration::from_secs(60);
            assert!(!is_hopeless, "{what} never came:\n{}", self.text());
        }
        self
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.until(text, |window| window.text().contains(text))
    }

    #[track_caller]
    pub fn loses(&mut self, text: &str) -> &mut Self {
        self.until(&format!("a screen without {text}"), |window| !window.text().contains(text))
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.master.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Resizes, and waits until the command has cleared the screen for the new size.
    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        let before = self.raw.len();
        set_size(self.master.as_ref().unwrap(), columns, rows);
        self.parser.screen_mut().set_size(side(rows), side(columns));
        self.until("a redraw", |window| window.raw[before..].windows(4).any(|it| it == b"\x1b[2J"))
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    pub fn hang_up(&mut self) -> &mut Self {
        self.master = None;
        self
    }

    /// Waits for the command's end, and checks that it left the terminal as it found it.
    #[track_caller]
    pub fn exits(&mut self, code: i32) -> &mut Self {
        wait_until("the command ends", || {
            while self.take_output(Duration::ZERO) {}
            self.child.try_wait().unwrap().is_some()
        });
        while self.take_output(Duration::ZERO) {}
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{}", self.text());
        if self.master.is_some() {
            assert_eq!(tcgetattr(&self.slave).unwrap().local_modes, self.modes);
            assert!(!self.screen().alternate_screen() && !self.screen().hide_cursor());
        }
        self
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn set_size(terminal: &File, ws_col: u16, ws_row: u16) {
    tcsetwinsize(terminal, Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
}

fn side(cells: u16) -> NonZero<u16> {
    NonZero::new(cells).unwrap()
}
