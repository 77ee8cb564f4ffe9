//! A folder of the organiser's own, such as a judge, that links to sources which several share.
//!
//! The sandbox follows no link out of a program's folder, so such a folder runs from a copy.

use std::fs;
use std::path::{Path, PathBuf};

use super::survey::{self, Survey};
use crate::process::{Access, link};
use crate::program::{Builder, Unready, cache, files};

type Linked = Vec<(PathBuf, PathBuf)>;

/// A copy of a folder with the sources that its links lead to, and each such source's name in the
/// copy with its real path.
/// It is `None` unless the folder links to a source outside itself.
pub(super) fn follow(
    folder: &Path,
    builder: &Builder,
) -> Result<Option<(PathBuf, Linked)>, Unready> {
    // A virtual environment works only where it was made.
    if !folder.is_dir() || folder.join(files::VENV).exists() {
        return Ok(None);
    }
    let is_source = |name: &Path| {
        builder.languages.of_file(name).or_else(|| builder.languages.of_header(name)).is_some()
    };
    let is_secret = |path: &Path| builder.hidden.iter().any(|secret| path.starts_with(secret));
    let list = |folder: &Path| {
        let skip = &mut |name: &Path| {
            let path = folder.join(name);
            files::is_leftover(&path) || is_secret(&path)
        };
        Ok::<_, Unready>(Survey::of(folder, skip)?.files)
    };
    // Each name in the copy, with the file that it is a copy of or the path that it links to.
    let (mut copies, mut links, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    for name in list(folder)? {
        let path = folder.join(&name);
        let Some(real) = path.canonicalize().ok().filter(|real| !real.starts_with(folder)) else {
            copies.push((name, path));
            continue;
        };
        let mut inside = match real.is_dir() && !folder.starts_with(&real) {
            true => Vec::from_iter(
                list(&real)
                    .unwrap_or_default()
                    .iter()
                    .map(|inner| (name.join(inner), real.join(inner))),
            ),
            false => vec![(name.clone(), real.clone())],
        };
        inside.retain(|(name, path)| is_source(name) && path.is_file());
        if inside.is_empty() || Access::system().iter().any(|open| real.starts_with(open)) {
            // Data stays where it is, and `allow-read` opens it.
            links.push((name, real));
        } else {
            targets.extend(inside.iter().cloned());
            copies.append(&mut inside);
        }
    }
    if targets.is_empty() {
        return Ok(None);
    }
    let contents = files::hash_named(copies.iter().cloned());
    let contents = contents.map_err(|error| survey::unreadable(Path::new(""), &error))?;
    let key = blake3::hash(format!("followed links {contents} {links:?}").as_bytes());
    let copy = cache::get_or_build(key, &Default::default(), |copy| {
        copies
            .iter()
            .try_for_each(|(name, path)| files::copy_file_or_link(path, &copy.join(name)))?;
        for (name, target) in &links {
            let place = copy.join(name);
            fs::create_dir_all(place.parent().unwrap_or(copy))?;
            link(target, &place)?;
        }
        Ok(())
    })?;
    Ok(Some((copy, targets)))
}
