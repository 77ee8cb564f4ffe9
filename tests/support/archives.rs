//! Archives, made in memory.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

pub fn zip<N: AsRef<str>, C: AsRef<[u8]>>(files: impl IntoIterator<Item = (N, C)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        archive.start_file(name.as_ref(), SimpleFileOptions::default()).unwrap();
        archive.write_all(contents.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn seven_zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    for (name, text) in files {
        let contents = Some(text.as_bytes()).filter(|bytes| !bytes.is_empty());
        archive.push_archive_entry(sevenz_rust2::ArchiveEntry::new_file(name), contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut packer = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    let mut packer =
        lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(1)).unwrap();
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

pub fn tgz(members: &[(&[u8], tar::EntryType, &[u8])]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&tar(members)).unwrap();
    packer.finish().unwrap()
}

/// A tar of members whose names and kinds are not checked.
pub fn tar(members: &[(&[u8], tar::EntryType, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(name, kind, contents) in members {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name);
        header.set_entry_type(kind);
        header.set_mode(0o644);
        header.set_size(contents.len() as u64);
        header.set_cksum();
        archive.append(&header, contents).unwrap();
    }
    archive.into_inner().unwrap()
}

/// Changes a field of a zip's first member, given its offset in the index and in the member's header.
pub fn patched(mut zip: Vec<u8>, offsets: [usize; 2], value: &[u8]) -> Vec<u8> {
    let index = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    for at in [index + offsets[0], offsets[1]] {
        zip[at..at + value.len()].copy_from_slice(value);
    }
    zip
}

/// A zip whose names are these bytes, with no sign of their encoding, as Windows writes one.
pub fn zip_with_raw_names(files: &[(&[u8], &str)]) -> Vec<u8> {
    let stand_in = |index: usize| format!("{index:~>0$}", files[index].0.len());
    let mut archive = zip((0..files.len()).map(|index| (stand_in(index), files[index].1)));
    for (index, (name, _)) in files.iter().enumerate() {
        let places = Vec::from_iter(memchr::memmem::find_iter(&archive, &stand_in(index)));
        places.into_iter().for_each(|at| archive[at..at + name.len()].copy_from_slice(name));
    }
    archive
}
