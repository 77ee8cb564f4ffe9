//! The kinds of archive, by their names and by their first bytes.

use std::path::Path;

/// The extensions of the archives that are read.
#[rustfmt::skip]
const READ: [&str; 10] =
    [".zip", ".7z", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tbz", ".tar.xz", ".txz"];
/// These are known to be archives, so that their authors can be told what to hand in instead.
#[rustfmt::skip]
const OTHERS: [&str; 18] = [
    ".rar", ".tar.zst", ".tzst", ".tar.lz", ".tar.lz4", ".tar.lzma", ".tar.Z", ".zipx", ".ace",
    ".arj", ".cab", ".lzh", ".sitx", ".dmg", ".gz", ".bz2", ".xz", ".zst",
];
/// How each kind that is not read starts, and what it is called.
const OTHER_STARTS: [(&[u8], &str); 8] = [
    (b"Rar!", "a RAR archive"),
    (b"\x28\xb5\x2f\xfd", "packed with Zstandard"),
    (b"LZIP", "packed with lzip"),
    (b"\x04\x22\x4d\x18", "packed with LZ4"),
    (b"\x1f\x9d", "packed with compress"),
    (b"MSCF", "a Windows cabinet"),
    (b"StuffIt", "a StuffIt archive"),
    (b"\x60\xea", "an ARJ archive"),
];
pub(super) const KINDS_READ: &str =
    "referee reads zip, 7z and tar, which may be packed with gzip, bzip2 or xz";

#[derive(Clone, Copy)]
pub(super) enum Format {
    Zip,
    SevenZip,
    Tar,
    Gzip,
    Bzip2,
    Xz,
}

impl Format {
    /// People rename archives, so the first bytes decide. An error says what the file is instead.
    pub(super) fn of(start: &[u8], path: &Path) -> Result<Self, String> {
        let other = OTHER_STARTS.iter().find(|(mark, _)| start.starts_with(mark));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let what = match (start, other) {
            ([b'P', b'K', ..], _) => return Ok(Self::Zip),
            ([b'7', b'z', 0xbc, 0xaf, ..], _) => return Ok(Self::SevenZip),
            ([0x1f, 0x8b, ..], _) => return Ok(Self::Gzip),
            ([b'B', b'Z', b'h', b'1'..=b'9', ..], _) => return Ok(Self::Bzip2),
            ([0xfd, b'7', b'z', b'X', b'Z', ..], _) => return Ok(Self::Xz),
            (_, Some((_, what))) => (*what).to_owned(),
            _ => match stem(&name, &OTHERS) {
                Some(stem) => format!("a {} archive", &name[stem.len()..]),
                None if may_be_tar(start) => return Ok(Self::Tar),
                None => "no archive".to_owned(),
            },
        };
        Err(format!("it is {what}; {KINDS_READ}"))
    }
}

/// The oldest tars have no mark, but they start with a name that is padded with zeros to 100 bytes.
pub(super) fn may_be_tar(start: &[u8]) -> bool {
    start.len() > 100 && start[99] == 0 || start.get(257..262) == Some(b"ustar")
}

fn stem<'a>(name: &'a str, extensions: &[&str]) -> Option<&'a str> {
    extensions.iter().find_map(|extension| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        (end.eq_ignore_ascii_case(extension) && !stem.is_empty()).then_some(stem)
    })
}

/// An archive's name without its extension, or `None` for any other name.
pub(crate) fn archive_stem(name: &str) -> Option<&str> {
    stem(name, &READ).or_else(|| stem(name, &OTHERS))
}

/// Whether a name is that of any archive, even of a kind that is not read.
pub(crate) fn is_archive(path: &Path) -> bool {
    archive_stem(&path.file_name().unwrap_or_default().to_string_lossy()).is_some()
}

pub(crate) fn is_readable_archive(path: &Path) -> bool {
    stem(&path.file_name().unwrap_or_default().to_string_lossy(), &READ).is_some()
}
