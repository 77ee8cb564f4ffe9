//! Reads a file, a folder or an archive as its author handed it in, and notes each choice it makes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{self, Bounds, Unpacking, is_archive, is_readable_archive};
use super::copies::{Copies, original_of};
use super::manifest::{self, MANIFEST};
use super::mend::{self, Flaw, LARGEST_MENDED};
use super::project::{self, File, MAKEFILES};
use super::reading::Reading;
use super::recipe::{self, Found, Origin, Recipe};
use super::survey::{self, Survey};
use super::{linked, notebook, python, surroundings};
use crate::process::show_bytes;
use crate::program::entry::{Entry, Kind, Source, SourceOptions};
use crate::program::toolchains::language::{Language, Languages};
use crate::program::{Builder, Unready, command, files};
use crate::text::{Encoding, InputError, quote};

const DEEPEST_ARCHIVE: usize = 4;
/// The most bytes that are mended in all of an entry's sources together, besides its main one.
const MOST_MENDED: u64 = 64 << 20;
/// The sandbox needs a rule for each leftover at each start of the program, so their number is
/// limited.
const MOST_LEFTOVERS: usize = 2000;
const MOST_NOTES: usize = 20;

impl Entry {
    /// Reads an entry. Whatever is wrong with the files gives a [refused](Self::refused) entry. An
    /// error is the organiser's or the machine's.
    pub(crate) fn from_path(
        given: &Path,
        options: &SourceOptions,
        builder: &Builder,
    ) -> Result<Self, InputError> {
        let read = || {
            let path = real_path(given)?;
            let mut notes = Vec::new();
            let encoding = options.encoding.name().map_or(builder.encoding, |_| options.encoding);
            let followed =
                options.follows_links.then(|| linked::follow(&path, builder)).transpose()?;
            let (copy, linked) = followed.flatten().unwrap_or_else(|| (path.clone(), Vec::new()));
            let inner =
                program_in(&copy, (encoding, options.archive_bounds()), builder, &mut notes)?;
            let entry = Self::read_with_included(inner, given, options, builder, notes)?;
            let is_wrapped = entry.source().is_some_and(|source| source.path != path);
            let entry = entry.owning(is_wrapped.then_some(path));
            let entry = entry.owning(linked.iter().map(|(_, target)| target.clone()));
            Ok(Self { linked_sources: linked, ..entry })
        };
        let entry = match read() {
            Ok(entry) => entry,
            Err(Unready::BuildFailed(reason)) => {
                Self::refused(&given.canonicalize().unwrap_or(given.to_owned()), &reason)
            }
            Err(error) => return Err(InputError::new(format!("{error}")).in_file(given.display())),
        };
        Ok(entry.named(Self::name_of(given), &given.display().to_string()))
    }

    fn read_with_included(
        path: PathBuf,
        given: &Path,
        options: &SourceOptions,
        builder: &Builder,
        mut notes: Vec<String>,
    ) -> Result<Self, Unready> {
        if let Some(included) = &options.included {
            let (root, (names, _)) = contents(&path, builder)?;
            if let Some(merged) =
                included.lay_over((&root, &names), options, builder, &mut notes)?
            {
                let entry = Self::read(merged.folder, given, &merged.options, builder, notes)?;
                return Ok(Self {
                    reading: Reading::of(&merged.options, &merged.included),
                    ..entry
                });
            }
        }
        let entry = Self::read(path, given, options, builder, notes)?;
        Ok(Self { reading: Reading::of(options, &[]), ..entry })
    }

    fn read(
        path: PathBuf,
        given: &Path,
        options: &SourceOptions,
        builder: &Builder,
        mut notes: Vec<String>,
    ) -> Result<Self, Unready> {
        let (root, (mut names, mut leftovers)) = contents(&path, builder)?;
        let (is_folder, languages) = (path == root, &builder.languages);
        let chosen = options.language.as_ref().map(|name| languages.named(name)).transpose();
        let chosen = chosen.map_err(|error| Unready::Referee(error.to_string()))?;
        let language_of = |name: &Path| match &chosen {
            Some(language) => Some(language.clone()).filter(|language| language.owns(name)),
            None => languages.of_file(name),
        };
        let is_plain =
            |name: &&PathBuf| project::may_be_source(name) && !root.join(name).is_symlink();
        let (mut renamed, mut superseded) = (Vec::new(), HashSet::new());
        // A folder with an `entry.toml` keeps all its copies, since its commands may name any of
        // them.
        if is_folder && (options.outranks_manifest || !names.contains(&MANIFEST.into())) {
            let is_code = |name: &&PathBuf| flaws_minded(&original_of(name).0, languages).is_some();
            for copies in Copies::among(names.iter().filter(is_plain).filter(is_code)) {
                notes.extend(copies.note());
                leftovers.extend(copies.earlier.iter().map(|name| root.join(name)));
                superseded.extend(copies.earlier);
                renamed.extend(
                    (copies.latest != copies.original).then_some((copies.latest, copies.original)),
                );
            }
            names.retain(|name| !superseded.contains(name));
        }
        if leftovers.len() > MOST_LEFTOVERS {
            return Err(Unready::BuildFailed(format!(
                "it holds over {MOST_LEFTOVERS} leftovers, such as backups and earlier copies"
            )));
        }
        let hash = files::hash(&root, &names);
        let hash = hash.map_err(|error| first_unreadable(&root, &names, &error))?;
        let new_names: HashMap<_, _> = renamed.iter().map(|(old, new)| (old, new)).collect();
        let files: Vec<File> = (names.iter().filter(is_plain))
            .map(|given| {
                let name = new_names.get(given).copied().unwrap_or(given);
                File::new(name.clone(), root.join(given), language_of(name))
            })
            .collect();
        let Found { mut recipe, language, notes: choices } =
            recipe::find(&files, is_folder, chosen.clone(), options, builder)
                .map_err(|error| Unready::BuildFailed(error.to_string()))?;
        notes.extend(choices);
        let of_language = language.as_ref().map(|language| language.golf.clone());
        let golf = options.golf.clone().or(&of_language.unwrap_or_default());
        let is_main = |file: &File| recipe.main.as_ref() == Some(&file.name);
        let is_source = |file: &&File| file.language.is_some() || golf.wraps() && is_main(file);
        if let Some(file) =
            files.iter().filter(is_source).find(|file| file.size > files::LARGEST_SOURCE)
        {
            let name = quote(file.name.as_os_str().as_encoded_bytes());
            let most = show_bytes(files::LARGEST_SOURCE);
            return Err(Unready::BuildFailed(format!("{name} is a source of over {most}")));
        }
        (recipe.renamed, recipe.encoding) = (renamed, options.encoding);
        recipe.mended = flawed(&files, &recipe, language.as_ref(), golf.wraps(), languages);
        let mended = recipe.mended.iter();
        notes.extend(mended.map(|(name, flaws)| mend::note(name, flaws, recipe.encoding)));
        if is_folder {
            python::enclose_package(&mut recipe, &files, &names, [&root, given].map(Self::name_of));
        }
        add_flags(&mut recipe, &options.flags);
        // Names in the wrong code page may be why no program was found.
        if let Origin::Unusable(reason) = &mut recipe.origin {
            let about_names = notes.iter().filter(|note| note.ends_with(archive::ENCODING_ADVICE));
            reason.extend(about_names.map(|note| format!("; {note}")));
        }
        if notes.len() > MOST_NOTES {
            let more = notes.split_off(MOST_NOTES - 1).len();
            notes.push(format!("and {more} more notes"));
        }
        let source = Source { path, root, files: names, leftovers, recipe, golf };
        Ok(Self { language, notes, ..Self::new("", hash, Kind::Source(source.into())) })
    }
}

/// The canonical path of a folder, or of a plain file that is not too large.
fn real_path(given: &Path) -> Result<PathBuf, Unready> {
    let itself = Path::new("");
    let path = given.canonicalize().map_err(|error| match given.is_symlink() {
        true => Unready::BuildFailed(format!("it is a link that leads nowhere: {error}")),
        false => survey::unreadable(itself, &error),
    })?;
    match path.metadata().map_err(|error| survey::unreadable(itself, &error))? {
        found if found.is_dir() => Ok(path),
        found if found.is_file() => {
            files::open_plain(&path).map_err(|error| survey::unreadable(itself, &error))?;
            survey::check_size(found.len()).map(|()| path)
        }
        _ => Err(survey::not_plain(itself)),
    }
}

/// The folder that an entry's files are in, with what [`list`] gives. A lone file is its only one.
fn contents(path: &Path, builder: &Builder) -> Result<(PathBuf, Listing), Unready> {
    Ok(match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if path.is_file() => {
            (parent.to_owned(), (vec![name.into()], Vec::new()))
        }
        _ => (path.to_owned(), list(path, builder)?),
    })
}

type Listing = (Vec<PathBuf>, Vec<PathBuf>);

/// The files that make up a folder entry, and the full paths of the leftovers among them.
fn list(folder: &Path, builder: &Builder) -> Result<Listing, Unready> {
    let hidden = builder.hidden.iter().filter_map(|secret| secret.strip_prefix(folder).ok());
    let hidden: HashSet<&Path> = hidden.collect();
    let (is_built_by_cargo, mut leftovers) = (manifest::builds_with_cargo(folder), Vec::new());
    let around = surroundings::of(folder);
    let Survey { files, special } = Survey::of(folder, &mut |path| {
        let is_leftover = files::is_leftover(&folder.join(path))
            || is_built_by_cargo && path == Path::new("target")
            || around.iter().any(|other| other == path);
        leftovers.extend(is_leftover.then(|| folder.join(path)));
        is_leftover || hidden.contains(path)
    })?;
    // A socket that some tool left beside the program does no harm.
    let is_needed =
        |name: &&PathBuf| files.is_empty() || project::is_program_file(name, &builder.languages);
    match special.iter().find(is_needed) {
        Some(name) => Err(survey::not_plain(name)),
        None => Ok((files, leftovers)),
    }
}

/// The failure of reading some files, with the name of the one that does not open.
fn first_unreadable(root: &Path, names: &[PathBuf], error: &std::io::Error) -> Unready {
    let is_closed = |name: &&PathBuf| {
        let path = root.join(name);
        !path.is_symlink() && files::open_plain(&path).is_err()
    };
    survey::unreadable(names.iter().find(is_closed).map_or(Path::new(""), |name| name), error)
}

/// The file or folder that is the program, inside any archives and folders that wrap it.
fn program_in(
    path: &Path,
    archives: (Encoding, Bounds),
    builder: &Builder,
    notes: &mut Vec<String>,
) -> Result<PathBuf, Unready> {
    let is_packed = path.is_file() && is_archive(path) && builder.languages.of_file(path).is_none();
    let mut folder = path.to_owned();
    if is_packed || path.is_dir() && !archives_to_open(path, builder)?.is_empty() {
        folder = unpack(path, archives, builder, notes)?;
    }
    while let Some(inner) = only_folder(&folder, builder) {
        folder = inner;
    }
    Ok(folder)
}

fn unpack(
    path: &Path,
    (encoding, bounds): (Encoding, Bounds),
    builder: &Builder,
    notes: &mut Vec<String>,
) -> Result<PathBuf, Unready> {
    let in_archive = |archive: &Path, error| match error {
        Unready::BuildFailed(cause) => {
            let name = archive.file_name().unwrap_or_default().display();
            Unready::BuildFailed(format!("{name} was not unpacked: {cause}"))
        }
        other => other,
    };
    let mut unpacking = Unpacking::new(bounds, encoding)?;
    unpacking.add_all(path, Path::new("")).map_err(|error| in_archive(path, error))?;
    for depth in usize::from(path.is_file()).. {
        let archives = archives_to_open(unpacking.path(), builder)?;
        if archives.is_empty() {
            break;
        } else if depth == DEEPEST_ARCHIVE {
            let cause = format!("its archives are nested over {DEEPEST_ARCHIVE} deep");
            return Err(Unready::BuildFailed(cause));
        }
        for copies in Copies::among(archives.iter()) {
            notes.extend(copies.note());
            notes.push(format!("unpacked {}", copies.latest.display()));
            for earlier in &copies.earlier {
                std::fs::remove_file(unpacking.path().join(earlier))?;
            }
            unpacking
                .open_inner(&copies.latest)
                .map_err(|error| in_archive(&copies.latest, error))?;
        }
    }
    notes.extend(unpacking.note());
    Ok(unpacking.keep()?)
}

/// A folder's archives, unless it holds a program already: then they are that program's data.
fn archives_to_open(folder: &Path, builder: &Builder) -> Result<Vec<PathBuf>, Unready> {
    let mut names = list(folder, builder)?.0;
    let is_program = |name: &PathBuf| {
        project::is_program_file(name, &builder.languages) || name == Path::new("main")
    };
    let has_program = names.iter().any(is_program);
    names.retain(|name| !has_program && is_archive(name) && !folder.join(name).is_symlink());
    // An archive of another kind only spoils an entry that has nothing else.
    if names.iter().any(|name| is_readable_archive(name)) {
        names.retain(|name| is_readable_archive(name));
    }
    Ok(names)
}

/// The one folder in a folder that otherwise holds only documents, such as a report.
fn only_folder(folder: &Path, builder: &Builder) -> Option<PathBuf> {
    let inside = folder.read_dir().ok()?.flatten().map(|item| item.path());
    let mut inside = inside.filter(|path| {
        let is_unread = is_archive(path) && !is_readable_archive(path);
        path.ends_with(files::VENV)
            || !(files::is_leftover(path) || files::is_document(path) || is_unread)
    });
    let only = inside.next().filter(|_| inside.next().is_none())?;
    let is_wrapped = only.symlink_metadata().ok()?.is_dir()
        && !only.ends_with("src")
        && project::may_be_source(&Path::new(only.file_name()?).join("file"))
        && !builder.hidden.contains(&only);
    is_wrapped.then_some(only)
}

/// The flaws that the tool for a file of this name cannot bear, and how its comments start. A file
/// that is not code has none.
fn flaws_minded(name: &Path, languages: &Languages) -> Option<(Vec<Flaw>, Option<String>)> {
    if MAKEFILES.iter().any(|makefile| name.ends_with(makefile)) {
        return Some((vec![Flaw::Utf16, Flaw::ByteOrderMark, Flaw::Crlf], None));
    }
    let language = languages.of_file(name).or_else(|| languages.of_header(name))?;
    Some((language.mend.clone(), language.comment.clone()))
}

/// The files that need mending, each with its flaws.
fn flawed(
    files: &[File],
    recipe: &Recipe,
    language: Option<&Arc<Language>>,
    is_wrapped: bool,
    languages: &Languages,
) -> Vec<(PathBuf, Vec<Flaw>)> {
    let mut room = MOST_MENDED;
    let flaws_of = |file: &File| {
        let is_main = recipe.main.as_ref() == Some(&file.name);
        if is_main && file.language.is_none() && notebook::is_notebook(&file.name) {
            return Some((file.name.clone(), vec![Flaw::Notebook]));
        }
        let of_language =
            |language: &Arc<Language>| (language.mend.clone(), language.comment.clone());
        let of_script = || {
            let is_run = is_main || recipe.has_written_commands();
            let start = is_run.then(|| files::start_of(&file.path).ok())??;
            let shebang = command::shebang(&start);
            let interpreter = shebang.as_ref().or(is_main.then_some(&recipe.run))?.first()?;
            languages.of_interpreter(interpreter).as_ref().map(of_language)
        };
        let (mut minds, mut comment) = (language.filter(|_| is_main).map(of_language))
            .or_else(|| flaws_minded(&file.name, languages))
            .or_else(of_script)?;
        // Sources whose code page is known become UTF-8 in each built-in language.
        if recipe.encoding.name().is_some() && !minds.is_empty() {
            comment = None;
            minds.extend((!minds.contains(&Flaw::UndeclaredBytes)).then_some(Flaw::StrayBytes));
        }
        minds.extend(recipe.has_written_commands().then_some(Flaw::Shebang));
        // After a golf header, a byte-order mark would be in the middle of the file.
        minds.extend((is_main && is_wrapped && !minds.is_empty()).then_some(Flaw::ByteOrderMark));
        if minds.is_empty() || file.size > LARGEST_MENDED {
            return None;
        } else if !is_main {
            room = room.checked_sub(file.size)?;
        }
        let source = files::read_at_most(&file.path, LARGEST_MENDED).ok()?;
        let flaws = mend::flaws(&source, &minds, comment.as_deref());
        (!flaws.is_empty() && !files::is_native(&source)).then(|| (file.name.clone(), flaws))
    };
    files.iter().filter_map(flaws_of).collect()
}

/// An entry's flags go to its interpreter, or if it has none to its compiler.
fn add_flags(recipe: &mut Recipe, flags: &[String]) {
    let is_native = recipe.run.first().is_some_and(|first| first.starts_with('{'));
    let words = if is_native { recipe.build.as_mut() } else { Some(&mut recipe.run) };
    if let Some(words) = words.filter(|words| !words.is_empty()) {
        // A dialect that the flags choose takes the place of the usual ones.
        let option = |word: &str| word.split('=').next().map(str::to_owned);
        if let Some(usual) = recipe.dialects.first()
            && flags.iter().any(|flag| option(flag) == option(usual))
        {
            words.retain(|word| word != usual);
        }
        words.splice(1..1, flags.iter().cloned());
    }
}
