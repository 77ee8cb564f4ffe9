//! Takes over the user's terminal, and gives it back however the command ends.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};

/// The alternate screen, with no cursor.
const ENTER: &[u8] = b"\x1b[?1049h\x1b[?25l";
const LEAVE: &[u8] = b"\x1b[0m\x1b[?25h\x1b[?1049l";
const ENDING_SIGNALS: [libc::c_int; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];

/// The keyboard and its modes as they were, while the terminal is taken. It is a static so that a
/// panic can restore them too.
static TAKEN: Mutex<Option<(File, Termios)>> = Mutex::new(None);
/// The signal that came while the terminal was taken, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Stdout as a screen, and the keyboard that goes with it.
pub(crate) struct Terminal {
    keyboard: File,
    earlier_actions: Vec<(libc::c_int, libc::sigaction)>,
}

impl Terminal {
    /// The terminal, if there is one that can be drawn on. Nothing changes until [`take`](Self::take).
    pub(crate) fn find() -> Option<Self> {
        if !io::stdout().is_terminal() || std::env::var_os("TERM").is_some_and(|it| it == "dumb") {
            return None;
        }
        let keyboard = match io::stdin().is_terminal() {
            true => io::stdin().as_fd().try_clone_to_owned().map(File::from),
            false => File::open("/dev/tty"),
        };
        Some(Self { keyboard: keyboard.ok()?, earlier_actions: Vec::new() })
    }

    /// Takes over the terminal. Until this is dropped, keys arrive raw and signals only end
    /// [`read`](Self::read).
    pub(crate) fn take(&mut self) -> io::Result<()> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                give_back();
                report(panic);
            }));
        });
        if self.earlier_actions.is_empty() {
            self.earlier_actions = ENDING_SIGNALS.map(|signal| (signal, catch(signal))).into();
        }
        let modes = tcgetattr(&self.keyboard)?;
        let mut raw = modes.clone();
        raw.make_raw();
        *taken() = Some((self.keyboard.try_clone()?, modes));
        tcsetattr(&self.keyboard, OptionalActions::Now, &raw)?;
        self.write(ENTER);
        Ok(())
    }

    /// The signal that ended the last use of the terminal. A typed Ctrl-C counts as SIGINT, and a
    /// closed terminal as SIGHUP.
    pub(crate) fn ending_signal() -> Option<i32> {
        Some(SIGNAL.load(Ordering::SeqCst)).filter(|&signal| signal != 0)
    }

    /// Columns and rows. A serial line or a new pseudo-terminal has none, and gets the usual ones.
    pub(crate) fn size(&self) -> (u16, u16) {
        let size = tcgetwinsize(io::stdout()).map(|size| (size.ws_col, size.ws_row));
        size.ok().filter(|&(columns, rows)| columns > 0 && rows > 0).unwrap_or((80, 24))
    }

    pub(crate) fn write(&self, bytes: &[u8]) {
        // The lock is held, so that nothing is drawn once a panic has given the terminal back.
        if taken().as_ref().is_some_and(|_| write_out(bytes).is_err()) {
            note(libc::SIGHUP);
        }
    }

    /// What is typed within `patience`, or `None` once it is time to leave.
    pub(crate) fn read(&mut self, patience: Duration) -> Option<Vec<u8>> {
        let patience = Timespec::try_from(patience).ok()?;
        let mut typed = vec![0; 1024];
        let ready = poll(&mut [PollFd::new(&self.keyboard, PollFlags::IN)], Some(&patience));
        let length =
            match ready.is_ok_and(|ready| ready > 0).then(|| self.keyboard.read(&mut typed)) {
                None => 0,
                Some(Ok(length @ 1..)) => length,
                Some(_) => {
                    note(libc::SIGHUP);
                    0
                }
            };
        typed.truncate(length);
        if typed.contains(&0x03) {
            note(libc::SIGINT);
        }
        (Self::ending_signal().is_none() && taken().is_some()).then_some(typed)
    }

    /// Does what Ctrl-Z does elsewhere, and returns when the shell continues the command.
    pub(crate) fn suspend(&mut self) -> io::Result<()> {
        give_back();
        // SAFETY: `raise` touches no memory. It stops this thread before it returns, which `kill`
        // need not.
        unsafe { libc::raise(libc::SIGTSTP) };
        self.take()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
        // A hang-up can be read before its signal comes, which must not cut the ending short.
        let is_awaited = |signal| signal == libc::SIGHUP && Self::ending_signal() == Some(signal);
        for (signal, action) in self.earlier_actions.iter().filter(|it| !is_awaited(it.0)) {
            // SAFETY: the action is one that `sigaction` returned for this signal.
            unsafe { libc::sigaction(*signal, action, std::ptr::null_mut()) };
        }
    }
}

fn taken() -> MutexGuard<'static, Option<(File, Termios)>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn give_back() {
    // After a hang-up both steps fail, and there is nothing left to restore.
    if let Some((keyboard, modes)) = taken().take() {
        let _ = write_out(LEAVE);
        let _ = tcsetattr(keyboard, OptionalActions::Now, &modes);
    }
}

fn write_out(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    stdout.flush()
}

extern "C" fn note(signal: libc::c_int) {
    let _ = SIGNAL.compare_exchange(0, signal, Ordering::SeqCst, Ordering::SeqCst);
}

/// Makes a signal set [`SIGNAL`], and returns the signal's earlier action.
fn catch(signal: libc::c_int) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and the handler only writes to an atomic.
    unsafe {
        let [mut action, mut earlier]: [libc::sigaction; 2] = std::mem::zeroed();
        action.sa_sigaction = note as extern "C" fn(libc::c_int) as usize;
        action.sa_flags = libc::SA_RESTART;
        libc::sigaction(signal, &action, &mut earlier);
        earlier
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

    use super::*;

    /// The test runs itself again in a pseudo-terminal, to panic there.
    #[test]
    fn a_panic_is_reported_on_a_terminal_that_is_as_it_was() {
        const INSIDE: &str = "REFEREE_TEST_PANIC";
        if std::env::var_os(INSIDE).is_some() {
            let mut terminal = Terminal::find().unwrap();
            terminal.take().unwrap();
            // The terminal is not dropped, as when another thread owns it.
            std::mem::forget(terminal);
            panic!("on purpose");
        }
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let mut master = File::from(openpt(flags).unwrap());
        unlockpt(&master).unwrap();
        let modes = tcgetattr(&master).unwrap().local_modes;
        let slave = || ioctl_tiocgptpeer(&master, flags).unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
            .envs([(INSIDE, "1"), ("TERM", "xterm")])
            .stdin(slave())
            .stdout(slave())
            .stderr(slave())
            .spawn()
            .unwrap();
        let mut output = Vec::new();
        let _ends_in_an_error = master.read_to_end(&mut output);
        assert!(!child.wait().unwrap().success());
        let place = |text: &[u8]| memchr::memmem::find(&output, text).unwrap();
        assert!(place(ENTER) < place(LEAVE) && place(LEAVE) < place(b"on purpose"));
        assert_eq!(tcgetattr(&master).unwrap().local_modes, modes);
    }
}
