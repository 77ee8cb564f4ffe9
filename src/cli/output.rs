//! Results go to stdout, and notices to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;

use crate::Error;
use crate::game::{InputError, Outcome};
use crate::process::{Isolation, Sandbox, is_same_file};
use crate::report::export;
use crate::report::style::{self, DIM, WARNING, paint};
use crate::text::{visible, visible_lines};

/// A stream whose reader may leave early, as `head` does. What is written after that is dropped, so
/// the command goes on to its own exit status.
pub(super) struct Closable<W>(pub W);

impl<W: Write> Write for Closable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

fn unless_closed<T>(written: io::Result<T>, dropped: T) -> io::Result<T> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(dropped),
        other => other,
    }
}

/// Stdout for exact bytes. It is buffered, so flush it.
pub(super) fn stdout() -> impl Write {
    io::BufWriter::new(Closable(io::stdout().lock()))
}

/// Stdout for text that may have colours.
pub(super) fn coloured_stdout() -> impl Write {
    Closable(anstream::stdout())
}

/// Prints text that may have colours, with a line end.
pub(super) fn say(text: impl Display) -> io::Result<()> {
    writeln!(coloured_stdout(), "{text}")
}

pub(super) fn say_json(value: &impl serde::Serialize) -> io::Result<()> {
    let mut stdout = stdout();
    crate::report::write_json(&mut stdout, value)?;
    stdout.flush()
}

pub(super) fn write_raw(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = Closable(io::stdout().lock());
    stdout.write_all(bytes)?;
    stdout.flush()
}

/// Prints one labelled fact under a verdict.
pub(super) fn fact(label: &str, text: impl Display) -> io::Result<()> {
    say(format!("{} {}", paint(DIM, format!("{label:<10}")), visible(text.to_string())))
}

pub(super) fn say_outcome(outcome: &Outcome) -> io::Result<()> {
    say(style::outcome(outcome))?;
    let details =
        outcome.details.iter().map(|(name, value)| format!("{} {value}", name.replace('_', " ")));
    let details = details.collect::<Vec<_>>().join(", ");
    let details = if details.is_empty() { details } else { format!(" ({details})") };
    fact("score", format!("{}{details}", style::score(outcome.score)))
}

pub(super) fn notice(text: impl Display) {
    let _ = writeln!(
        anstream::stderr(),
        "{} {}",
        paint(WARNING, "note:"),
        visible_lines(text.to_string())
    );
}

/// Says, once, what `--sandbox auto` could not enforce.
pub(super) fn notice_isolation(sandbox: Sandbox, isolation: Isolation) {
    static SAID: Once = Once::new();
    if let Some(shortfall) = isolation.shortfall().filter(|_| sandbox == Sandbox::Auto) {
        SAID.call_once(|| {
            notice(format!("{shortfall}. {} says what to do", crate::text::doctor_command()))
        });
    }
}

/// Fails with `cause` if a file that is to be written is one of the `inputs`.
pub(super) fn refuse_to_overwrite(
    path: &Path,
    mut inputs: impl Iterator<Item = PathBuf>,
    cause: &str,
) -> Result<(), InputError> {
    match inputs.any(|input| is_same_file(&input, path)) {
        true => Err(InputError::new(cause).in_file(path.display())),
        false => Ok(()),
    }
}

/// Writes a file that the user named. The old one stays until the new one is whole.
pub(super) fn save<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T, Error> {
    let mut has_begun = false;
    let saved = export(path, |file| {
        has_begun = true;
        write(&mut Closable(file))
    });
    match saved {
        Err(error) if has_begun => {
            Err(io::Error::other(format!("cannot write {}: {error}", path.display())).into())
        }
        other => Ok(other.map_err(|error| unwritable(path, &error))?),
    }
}

fn unwritable(path: &Path, error: &io::Error) -> InputError {
    InputError::new(format!("cannot be written: {error}")).in_file(path.display())
}

/// Creates a file that the user named, to be written bit by bit.
pub(super) fn create(path: &Path) -> Result<std::fs::File, InputError> {
    let parent = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let created = parent.and_then(|()| std::fs::File::create(path));
    created.map_err(|error| unwritable(path, &error))
}

/// Creates `STEM.EXTENSION` in a folder, or `STEM-2.EXTENSION` and so on, never over another file.
pub(super) fn create_numbered(
    folder: &Path,
    stem: &str,
    extension: &str,
) -> io::Result<(PathBuf, std::fs::File)> {
    std::fs::create_dir_all(folder)?;
    let stem = crate::text::file_name(stem);
    for number in 1u64.. {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let path = folder.join(format!("{stem}{suffix}.{extension}"));
        match std::fs::File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            other => return Ok((path, other?)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// `what` is about to fill the folder. Hidden files such as `.git` may be there.
pub(super) fn refuse_filled_folder(folder: &Path, what: &str) -> Result<(), InputError> {
    let names = folder.read_dir().into_iter().flatten().flatten().map(|item| item.file_name());
    match names.into_iter().find(|name| !name.as_encoded_bytes().starts_with(b".")) {
        Some(name) => {
            let cause = format!(
                "{what} needs an empty folder, and this holds {}; name a new one",
                name.display()
            );
            Err(InputError::new(cause).in_file(folder.display()))
        }
        None => Ok(()),
    }
}
