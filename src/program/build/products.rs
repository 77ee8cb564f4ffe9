//! Takes what a build made out of its folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use super::blame::blame_copy;
use crate::process::{make_executable, show_bytes};
use crate::program::Unready;
use crate::program::files::{self, BINARY, SCRATCH, listed};
use crate::program::find::project;

/// Reading TOML takes about a hundred times its size in memory.
const LARGEST_CARGO_MANIFEST: u64 = 256 << 10;

/// When each file of a folder was last written.
pub(crate) type Times = HashMap<PathBuf, SystemTime>;

pub(crate) fn times(folder: &Path) -> io::Result<Times> {
    let names = files::list(folder, &|path| path == Path::new(SCRATCH))?;
    let timed =
        |name: PathBuf| Some((folder.join(&name).symlink_metadata().ok()?.modified().ok()?, name));
    Ok(names.into_iter().filter_map(timed).map(|(time, name)| (name, time)).collect())
}

/// Copies all the files, which may take `most` bytes.
pub(crate) fn keep_all(folder: &Path, most: u64, products: &Path) -> Result<(), Unready> {
    let made = files::list(folder, &|path| path == Path::new(SCRATCH)).map_err(blame_copy)?;
    // Hard links to one file share their room in the build's folder, but each becomes a full copy
    // in the cache.
    if files::size(folder, &made) > most {
        let most = show_bytes(most);
        return Err(Unready::BuildFailed(format!("the build made over {most} of files")));
    }
    files::copy(folder, &made, products).map_err(blame_copy)
}

/// The one program that was written since `before`, leaving aside tests.
pub(crate) fn new_program(
    folder: &Path,
    before: &Times,
    main: Option<&Path>,
) -> Result<PathBuf, Unready> {
    let written = times(folder).map_err(blame_copy)?.into_iter();
    let written = written.filter(|(name, time)| before.get(name) != Some(time));
    let mut programs: Vec<PathBuf> =
        written.map(|(name, _)| name).filter(|name| is_program(&folder.join(name))).collect();
    programs.sort();
    let preferences: [&dyn Fn(&Path) -> bool; 3] =
        [&|name| name == Path::new(BINARY), &|name| !project::is_test(name), &|name| {
            name.file_stem() == main.and_then(Path::file_stem)
        }];
    for is_preferred in preferences {
        if programs.iter().any(|name| is_preferred(name)) {
            programs.retain(|name| is_preferred(name));
        }
    }
    match &programs[..] {
        [only] => Ok(only.clone()),
        [] => Err(Unready::BuildFailed("the build made no program".to_owned())),
        several => Err(Unready::BuildFailed(crate::text::visible(format!(
            "the build made the programs {}; start one with run {}",
            listed(several),
            project::WHERE_KEYS_GO
        )))),
    }
}

/// Whether a file is a native program, and not an object file or a library.
fn is_program(path: &Path) -> bool {
    const RELOCATABLE: u8 = 1;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_linked =
        |start: Vec<u8>| files::is_native(&start) && start.get(16) != Some(&RELOCATABLE);
    !(name.ends_with(".so") || name.contains(".so.") || path.is_symlink())
        && files::start_of(path).is_ok_and(is_linked)
}

/// Keeps one of the build's files as `{binary}`.
pub(crate) fn keep_as_binary(program: &Path, products: &Path) -> Result<(), Unready> {
    let binary = products.join(BINARY);
    // The build may have left a link of that name.
    let _ = fs::remove_file(&binary);
    files::copy_file(program, &binary).map_err(blame_copy)?;
    Ok(make_executable(&binary)?)
}

pub(crate) fn cargo_program(folder: &Path) -> Result<PathBuf, Unready> {
    let release = Path::new("target/release");
    let mut programs =
        files::list(folder, &|path| !release.starts_with(path) && path.parent() != Some(release))
            .map_err(blame_copy)?;
    programs.retain(|file| file.extension().is_none() && is_program(&folder.join(file)));
    let manifest = files::own_text(&folder.join("Cargo.toml"), LARGEST_CARGO_MANIFEST);
    let manifest = manifest.and_then(|text| text.parse::<toml::Table>().ok());
    let preferred = ["default-run", "name"].iter().find_map(|key| {
        let name = manifest.as_ref()?.get("package")?.get(key)?.as_str()?;
        programs.iter().find(|file| file.ends_with(name))
    });
    preferred.or(programs.first().filter(|_| programs.len() == 1)).cloned().ok_or_else(|| {
        let count = programs.len();
        Unready::BuildFailed(format!(
            "the Cargo project makes {count} programs; name one as default-run"
        ))
    })
}
