//! Java's jars: one that is the program, and those that lie beside a project's sources.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::archive::{Bounds, for_each_member};
use super::project::{File, is_test};
use crate::program::files;

pub(super) const RUN: &str = "java -XX:+UseSerialGC -DONLINE_JUDGE=true -jar {source}";
/// The whole class path is one argument, whose length the system limits.
const MOST_PARTS: usize = 100;
/// Where Maven, Gradle and the editors keep a project's resources.
const RESOURCE_FOLDERS: [&str; 2] = ["resources", "res"];
/// Where they leave the jars of an earlier build, and their own.
const OUTPUT_FOLDERS: [&str; 5] = ["target", "build", "out", "dist", "gradle"];

pub(super) fn is_jar(name: &Path) -> bool {
    name.extension().is_some_and(|end| end.eq_ignore_ascii_case("jar"))
}

/// Whether a file is a jar whose manifest names a class to start.
pub(super) fn is_runnable(file: &File) -> bool {
    let mut manifest = Vec::new();
    let mut read = || {
        for_each_member(&file.path, Bounds::COLLECTION, &mut |member| {
            if let (true, Ok(contents)) =
                (member.name == ["META-INF", "MANIFEST.MF"], member.contents)
            {
                manifest.clear();
                contents.take(64 << 10).read_to_end(&mut manifest)?;
            }
            Ok(())
        })
    };
    is_jar(&file.name)
        && is_zip(file)
        && read().is_ok()
        && memchr::memmem::find(&manifest, b"Main-Class:").is_some()
}

fn is_zip(file: &File) -> bool {
    files::start_of(&file.path).is_ok_and(|start| start.starts_with(b"PK"))
}

/// The folders of resources, then the folders above the main file, then the jars.
///
/// One of the folders above the main file is the root of the sources, whose other files an editor
/// would copy beside the classes.
pub(super) fn class_path(files: &[File], main: Option<&Path>) -> Vec<PathBuf> {
    let is_output = |name: &Path| OUTPUT_FOLDERS.iter().any(|folder| name.starts_with(folder));
    let own = || {
        files
            .iter()
            .filter(|file| !is_output(&file.name) && !file.name.parent().is_some_and(is_test))
    };
    let is_resources = |folder: &&Path| RESOURCE_FOLDERS.iter().any(|name| folder.ends_with(name));
    let resources = own().flat_map(|file| file.name.ancestors().skip(1).filter(is_resources));
    let above_main = main.into_iter().flat_map(|main| main.ancestors().skip(1));
    let jars = own().filter(|file| is_jar(&file.name) && is_zip(file)).map(|file| &*file.name);
    let parts = BTreeSet::from_iter(resources).into_iter().chain(above_main).chain(jars);
    let can_be_part = |part: &&Path| {
        *part != Path::new("") && !part.as_os_str().as_encoded_bytes().contains(&b':')
    };
    parts.filter(can_be_part).take(MOST_PARTS).map(Path::to_owned).collect()
}
