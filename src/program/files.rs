//! The files of an entry. Links are kept as links, so none can lead the referee to a secret.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::process::{link, make_executable, show_bytes};
use crate::text::as_saved;

/// What tools, editors and archivers leave in a folder, and is no part of the entry.
const LEFTOVERS: [&str; 16] = [
    ".git",
    VENV,
    "__pycache__",
    ".mypy_cache",
    ".ruff_cache",
    ".pytest_cache",
    ".ipynb_checkpoints",
    ".idea",
    ".vscode",
    ".vs",
    ".history",
    "__MACOSX",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    SCRATCH,
];
/// The extensions of reports and pictures.
const DOCUMENTS: [&str; 14] = [
    "pdf", "doc", "docx", "odt", "rtf", "pages", "pptx", "md", "tex", "html", "htm", "png", "jpg",
    "jpeg",
];
/// No source is larger, so one can be held in memory to be mended, wrapped or searched.
pub(super) const LARGEST_SOURCE: u64 = 64 << 20;
/// What `{binary}` is called in a build's folder.
pub(super) const BINARY: &str = "entry.bin";
pub(super) const VENV: &str = ".venv";
pub(super) const VENV_PYTHON: &str = ".venv/bin/python";
/// A build's home and temporary folder, which is thrown away.
pub(super) const SCRATCH: &str = ".scratch";

/// Whether what lies at a path on the disk is a leftover.
pub(crate) fn is_leftover(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    names_leftover(&name) || names_backup(&name) && !path.is_dir()
}

/// Whether a file with these parts to its path, as an archive has them, is or lies in a leftover.
pub(crate) fn is_leftover_member(parts: &[String]) -> bool {
    parts.iter().any(|part| names_leftover(part))
        || parts.last().is_some_and(|file| names_backup(file))
}

/// Whether an editor gives this name to a copy of a file. A folder such as `anna.m.bak` is a person's.
fn names_backup(name: &str) -> bool {
    name.strip_suffix(".bak").is_some_and(|original| original.contains('.'))
        || name.starts_with('#') && name.ends_with('#')
}

fn names_leftover(name: &str) -> bool {
    LEFTOVERS.contains(&name)
        || name.starts_with("._")
        || name.starts_with(".#")
        || name.starts_with('.') && name.ends_with(".swp")
        || name.ends_with('~')
}

/// Whether a name is that of something to read, and not to run.
pub(crate) fn is_document(path: &Path) -> bool {
    let has_extension =
        |known: &&str| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(known));
    DOCUMENTS.iter().any(has_extension)
        || path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
}

/// The first few of some names, for a message.
pub(super) fn listed(names: &[PathBuf]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| name.to_string_lossy()).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Opens a plain file, to be read up to the length that it has now.
///
/// An entrant who can still write may have swapped a listed file for a pipe, or may keep adding to
/// it.
pub(super) fn open_plain(path: &Path) -> io::Result<io::Take<File>> {
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
    match file.metadata()? {
        found if found.is_file() => Ok(file.take(found.len())),
        _ => Err(io::Error::new(io::ErrorKind::InvalidInput, "it is no plain file")),
    }
}

/// All of a plain file, unless it has over `most` bytes.
pub(super) fn read_at_most(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (open_plain(path)?, Vec::new());
    if file.limit() > most {
        let cause = format!("it is over {}", show_bytes(most));
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Enough of a file to tell what it is.
pub(super) fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    open_plain(path)?.take(256).read_to_end(&mut start)?;
    Ok(start)
}

/// The text of a script or a settings file, up to a length that no handwritten file exceeds.
pub(super) fn text_of(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    open_plain(path).ok()?.take(1 << 20).read_to_end(&mut bytes).ok()?;
    Some(as_saved(&bytes).into())
}

/// The text of a file that is no link, unless it has over `most` bytes.
pub(super) fn own_text(path: &Path, most: u64) -> Option<String> {
    let bytes = (!path.is_symlink()).then(|| read_at_most(path, most))?.ok()?;
    Some(as_saved(&bytes).into())
}

pub(super) fn is_native(start: &[u8]) -> bool {
    start.starts_with(b"\x7fELF")
}

/// Whether a file that starts with these bytes is a native program or a script with a `#!` line.
pub(super) fn is_program(start: &[u8]) -> bool {
    is_native(start) || start.starts_with(b"#!")
}

/// The plain files and links under `folder`, relative to it and in order.
pub(crate) fn list(folder: &Path, skip: &dyn Fn(&Path) -> bool) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(relative) = folders.pop() {
        for entry in folder.join(&relative).read_dir()? {
            let entry = entry?;
            let (kind, path) = (entry.file_type()?, relative.join(entry.file_name()));
            if skip(&path) {
                continue;
            } else if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() || kind.is_symlink() {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

/// The bytes in some files of a folder, following no link.
pub(super) fn size(folder: &Path, files: &[PathBuf]) -> u64 {
    let found = files.iter().filter_map(|file| folder.join(file).symlink_metadata().ok());
    found.map(|file| file.len()).sum()
}

pub(crate) fn hash_of(file: &Path) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(open_plain(file)?)?.finalize())
}

pub(super) fn hash(folder: &Path, files: &[PathBuf]) -> io::Result<blake3::Hash> {
    hash_named(files.iter().map(|file| (file.clone(), folder.join(file))))
}

/// Hashes files, each given as its name and its path.
pub(super) fn hash_named(
    files: impl Iterator<Item = (PathBuf, PathBuf)>,
) -> io::Result<blake3::Hash> {
    let mut all = blake3::Hasher::new();
    for (file, path) in files {
        let one = match fs::read_link(&path) {
            Ok(target) => blake3::hash(target.as_os_str().as_encoded_bytes()),
            Err(_) => hash_of(&path)?,
        };
        all.update(file.as_os_str().as_encoded_bytes()).update(b"\0");
        all.update(one.as_bytes());
    }
    Ok(all.finalize())
}

pub(crate) fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    copy(from, &list(from, &|_| false)?, to)
}

pub(super) fn copy(from: &Path, files: &[PathBuf], to: &Path) -> io::Result<()> {
    files.iter().try_for_each(|file| copy_file_or_link(&from.join(file), &to.join(file)))
}

pub(super) fn copy_file_or_link(source: &Path, copy: &Path) -> io::Result<()> {
    let Ok(target) = fs::read_link(source) else { return copy_file(source, copy) };
    copy.parent().map_or(Ok(()), fs::create_dir_all)?;
    link(&target, copy)
}

pub(crate) fn copy_file(source: &Path, copy: &Path) -> io::Result<()> {
    copy.parent().map_or(Ok(()), fs::create_dir_all)?;
    io::copy(&mut open_plain(source)?, &mut File::create_new(copy)?)?;
    // Archives lose modes, and without namespaces the sandbox keeps a linker from setting one. So a
    // copy that looks like a program is made executable.
    if is_program(&start_of(copy)?) || crate::process::is_executable(source) {
        make_executable(copy)?;
    }
    Ok(())
}
