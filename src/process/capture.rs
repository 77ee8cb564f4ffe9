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

/// Like [`capture`], and hands all of its stdout to `take` as it comes.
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
    let mut breach = None;
    while breach.is_none() && process.exit().is_none() {
        if process.wait()? {
            breach = process.check()?;
        }
        take(process.stdout.pending())?;
        stdout.push(process.stdout.take_all());
        stderr.push(process.stderr.take_all());
    }
    if breach.is_none() {
        breach = process.check_resources()?;
    }
    Ok(Captured { exit: process.finish()?.exit, breach, stdout, stderr })
}
