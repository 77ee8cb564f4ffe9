//! Lets a transcript be read while it is written, without ever holding up the match.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

/// Writes to two writers. A failure of the second one is ignored.
pub(crate) struct Tee<A, B>(pub A, pub B);

impl<A: Write, B: Write> Write for Tee<A, B> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes)?;
        let _ = self.1.write_all(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A pipe that is never full: what the reader has yet to take waits in a nameless file.
pub(crate) fn spool() -> io::Result<(impl Write, impl Read + Send + 'static)> {
    let file = tempfile::NamedTempFile::new()?;
    let (bell, rung) = sync_channel(1);
    let outlet = Outlet { file: file.reopen()?, rung };
    Ok((Inlet { file: file.into_file(), bell: Some(bell) }, outlet))
}

struct Inlet {
    file: File,
    /// Wakes the reader. It is dropped after a failed write, so that the reader finds an end and never
    /// a gap.
    bell: Option<SyncSender<()>>,
}

impl Write for Inlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bell = self.bell.take().ok_or(io::ErrorKind::BrokenPipe)?;
        self.file.write_all(bytes)?;
        let _already_rung = bell.try_send(());
        self.bell = Some(bell);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Outlet {
    file: File,
    rung: Receiver<()>,
}

impl Read for Outlet {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.file.read(buffer)? {
                0 if !buffer.is_empty() && self.rung.recv().is_ok() => {}
                length => return Ok(length),
            }
        }
    }
}
