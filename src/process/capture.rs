//! Runs a tool, such as a compiler or a checker, to its end.

use std::io;

use super::{Breach, Exit, Launch, Launcher, Limits, Process};

/// The start and the end of a stream of any length.
#[derive(Debug, Default)]
pub(crate) struct Excerpt {
    head: Vec<u8>,
    tail: Vec<u8>,
}

impl Excerpt {
    const PART: usize = 16 << 10;

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(Self::PART - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend_from_slice(rest);
        self.tail.drain(..self.tail.len().saturating_sub(Self::PART));
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&[&self.head[..], &self.tail].concat()).into_owned()
    }
}

/// What a tool printed, and how it ended.
#[derive(Debug)]
pub(crate) struct Captured {
    pub exit: Exit,
    pub breach: Option<Breach>,
    pub stdout: Excerpt,
    pub stderr: Excerpt,
}

pub(crate) fn capture(
    launcher: &mut Launcher,
    launch: &Launch,
    limits: &Limits,
    input: &[u8],
) -> io::Result<Captured> {
    capture_into(launcher, launch, limits, input, &mut |_| Ok(()))
}

/// Like [`capture`], and hands all of the tool's stdout to `take` as it comes.
pub(crate) fn capture_into(
    launcher: &mut Launcher,
    launch: &Launch,
    limits: &Limits,
    input: &[u8],
    take: &mut dyn FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<Captured> {
    let mut process = Process::start(launcher, launch, limits, input)?;
    process.close_stdin()?;
    let (mut stdout, mut stderr) = (Excerpt::default(), Excerpt::default());
    let breach = process.run_to_end(|out, err| {
        stdout.push(out);
        stderr.push(err);
        take(out)
    })?;
    Ok(Captured { exit: process.finish()?.exit, breach, stdout, stderr })
}

impl Process<'_> {
    /// Hands the program's stdout and stderr to `take` as they come, until the program ends or
    /// breaks a limit.
    pub(crate) fn run_to_end(
        &mut self,
        mut take: impl FnMut(&[u8], &[u8]) -> io::Result<()>,
    ) -> io::Result<Option<Breach>> {
        let mut breach = None;
        while breach.is_none() && self.exit().is_none() {
            if self.wait()? {
                breach = self.check()?;
            }
            take(self.stdout.take_all(), self.stderr.take_all())?;
        }
        breach.map_or_else(|| self.check_resources(), |breach| Ok(Some(breach)))
    }
}
