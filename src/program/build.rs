//! Builds a copy of an entry in the sandbox, and takes the products out.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::blame::blame_copy;
use super::entry::{Entry, Source};
use super::files::SCRATCH;
use super::recipe::Origin;
use super::{Builder, Unready, command, files, hint, java};
use crate::process::{Breach, Exit, Launcher, Limits, capture, link, show_bytes, show_duration};
use crate::text::visible_lines;

/// What `{binary}` is called in a build's folder.
pub(super) const BINARY: &str = "entry.bin";

/// The names of the sources in a build's folder.
pub(super) struct Layout {
    pub main: PathBuf,
    /// Java's main class.
    pub class: String,
    sources: Vec<PathBuf>,
}

impl Layout {
    pub(super) fn of(entry: &Entry, source: &Source) -> io::Result<Self> {
        let given = source.recipe.main.clone().unwrap_or_default();
        let class = given.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut layout = Self { main: given.clone(), class, sources: Vec::new() };
        let Some(language) = entry.language.as_ref().filter(|_| source.recipe.build.is_some())
        else {
            return Ok(layout);
        };
        // Compilers go by the extension, which an entry's `language` overrides.
        if let Some(extension) = language.extensions.first().filter(|_| !language.owns(&given)) {
            layout.main.set_extension(extension);
        }
        // Go passes over files with such names.
        if language.name == "go"
            && !source.is_folder()
            && (layout.class.starts_with('_') || layout.class.ends_with("_test"))
        {
            layout.main = "main.go".into();
        }
        let others = source.files.iter().filter(|file| language.owns(file) && **file != given);
        layout.sources = others.cloned().collect();
        if source.recipe.run.iter().any(|word| word.contains("{class}")) {
            let names = |text: Vec<u8>| java::names(&String::from_utf8_lossy(&text), &layout.class);
            let own = names(main_text(source)?);
            let others = layout.sources.iter().map(|file| source.root.join(file));
            let mut others =
                others.filter(|path| !path.is_symlink()).filter_map(|path| fs::read(path).ok());
            layout.class = own
                .main
                .or_else(|| others.find_map(|text| names(text).main))
                .unwrap_or(layout.class);
            if let Some(name) = own.file {
                layout.main.set_file_name(name);
            }
        }
        layout.sources.insert(0, layout.main.clone());
        Ok(layout)
    }

    /// The values of the placeholders, for a program whose files are in `folder`.
    pub(super) fn placeholders(&self, folder: &Path) -> [(&'static str, Vec<OsString>); 5] {
        let inside = |file: &Path| folder.join(file).into_os_string();
        [
            ("source", vec![inside(&self.main)]),
            ("sources", self.sources.iter().map(|file| inside(file)).collect()),
            ("binary", vec![inside(BINARY.as_ref())]),
            ("folder", vec![folder.into()]),
            ("class", vec![self.class.clone().into()]),
        ]
    }
}

fn main_text(source: &Source) -> io::Result<Vec<u8>> {
    let text = fs::read(source.root.join(source.recipe.main.as_deref().unwrap_or(Path::new(""))))?;
    Ok(if source.golf.wraps() { source.golf.wrap(&text) } else { text })
}

/// Puts the entry's sources into `folder`, wrapped and named as its tools expect.
pub(super) fn lay_out(source: &Source, layout: &Layout, folder: &Path) -> io::Result<()> {
    files::copy(&source.root, &source.files, folder)?;
    if let Some(given) =
        source.recipe.main.as_ref().filter(|given| source.golf.wraps() || **given != layout.main)
    {
        fs::remove_file(folder.join(given))?;
        // A new file, so that a link of that name cannot steer the write.
        io::Write::write_all(
            &mut fs::File::create_new(folder.join(&layout.main))?,
            &main_text(source)?,
        )?;
    }
    Ok(())
}

pub(super) fn build(
    builder: &Builder,
    launcher: &mut Launcher,
    entry: &Entry,
    layout: &Layout,
    allowed: &[PathBuf],
    products: &Path,
) -> Result<(), Unready> {
    let Some(source) = entry.source() else { return Ok(()) };
    let Some(words) = &source.recipe.build else { return Ok(lay_out(source, layout, products)?) };
    tracing::info!(entry = entry.name, "building");
    let limits = &builder.build_limits;
    let scratch = launcher.inner_path().join(SCRATCH);
    let folder = launcher.fresh_workdir(limits.output)?.path();
    // Before any link to the user's files is made, so that no copy can pass through one.
    lay_out(source, layout, &folder)
        .and_then(|()| fs::create_dir(folder.join(SCRATCH)))
        .map_err(blame_copy)?;
    let mut readable = allowed.to_vec();
    if words.iter().any(|word| word.contains("cargo")) {
        readable.extend(share_downloaded_crates(&folder.join(SCRATCH))?);
    }
    let words = command::fill(words, &layout.placeholders(Path::new(".")));
    let program = builder.launch(entry, words, &source.root, readable, launcher.isolation())?;
    let mut launch = program.launch_for(limits);
    launch.is_build = true;
    launch
        .environment
        .extend(["HOME", "TMPDIR"].map(|name| (name.to_owned(), scratch.clone().into())));
    let run = capture(launcher, &launch, limits, b"")
        .map_err(|error| entry.blame_start(&launch.executable, &error))?;
    if run.breach.is_some() || run.exit != Exit::SUCCESS {
        let printed = format!("{}{}", run.stderr.text(), run.stdout.text());
        let how = run.breach.map_or(run.exit.to_string(), |breach| describe(&breach, limits));
        let printed = printed.replace(&*launcher.inner_path().to_string_lossy(), ".");
        let hint = hint::for_failure(entry, launcher.isolation(), &printed);
        return Err(Unready::BuildFailed(failure_message(&how, &printed, hint)));
    }
    if source.recipe.origin == Origin::Cargo {
        return keep_cargo_binary(&folder, products);
    }
    let made = files::list(&folder, &|path| path == Path::new(SCRATCH)).map_err(blame_copy)?;
    // Hard links take their room once in the build's folder, but each in the cache.
    let sizes = made.iter().filter_map(|file| folder.join(file).symlink_metadata().ok());
    if sizes.map(|found| found.len()).sum::<u64>() > limits.output {
        return Err(Unready::BuildFailed(format!(
            "the build made over {} of files",
            show_bytes(limits.output)
        )));
    }
    files::copy(&folder, &made, products).map_err(blame_copy)?;
    if source.recipe.run[0] == "{binary}"
        && !products.join(BINARY).symlink_metadata().is_ok_and(|found| found.is_file())
    {
        return Err(Unready::BuildFailed("the build made no program".to_owned()));
    }
    Ok(())
}

/// A build has flags of its own for time and memory, and none for its other limits.
fn describe(breach: &Breach, limits: &Limits) -> String {
    let (memory, output) = (show_bytes(limits.memory), show_bytes(limits.output));
    match *breach {
        Breach::Time { used, .. } => {
            format!(
                "took {}, over --build-time {}",
                show_duration(used),
                show_duration(limits.time)
            )
        }
        Breach::Memory { bytes } => {
            format!("held {}, over --build-memory {memory}", show_bytes(bytes))
        }
        Breach::Processes { .. } => format!("had over {} processes and threads", limits.processes),
        Breach::Answer { .. } => format!("printed over {output}"),
        Breach::Folder { .. } => format!("made over {output} of files"),
        _ => breach.describe(limits),
    }
}

/// The first error on the first line, then the compiler's first words.
fn failure_message(how: &str, printed: &str, hint: Option<String>) -> String {
    const LINES: usize = 30;
    let lines: Vec<&str> = printed.trim().lines().collect();
    let is_error = |line: &&&str| line.contains("error") || line.contains("undefined reference");
    let first_error = lines.iter().find(is_error).or(lines.first());
    let clip = |line: &str| line.chars().take(200).collect::<String>();
    let mut message = vec![match first_error {
        Some(line) => format!("the build {how}: {}", clip(line)),
        None => format!("the build {how}"),
    }];
    if lines.len() > 1 {
        message.extend(lines.iter().take(LINES).map(|line| clip(line)));
        message.extend((lines.len() > LINES).then(|| "…".to_owned()));
    }
    message.extend(hint);
    visible_lines(message.join("\n"))
}

/// A build has no network, but may use the crates that the user has fetched.
fn share_downloaded_crates(home: &Path) -> io::Result<Vec<PathBuf>> {
    let cargo_home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")));
    fs::create_dir_all(home.join(".cargo/registry"))?;
    let mut shared = Vec::new();
    // Unpacking a crate sets modes and times, which needs namespaces, so the unpacked ones are shared.
    for part in ["registry/index", "registry/cache", "registry/src"] {
        if let Some(folder) =
            cargo_home.as_ref().and_then(|home| home.join(part).canonicalize().ok())
        {
            link(&folder, &home.join(".cargo").join(part))?;
            shared.push(folder);
        }
    }
    Ok(shared)
}

fn keep_cargo_binary(folder: &Path, products: &Path) -> Result<(), Unready> {
    let release = Path::new("target/release");
    let found =
        files::list(folder, &|path| !release.starts_with(path) && path.parent() != Some(release))?;
    let is_program = |file: &&PathBuf| {
        let path = folder.join(file);
        file.extension().is_none()
            && !path.is_symlink()
            && files::start_of(&path).is_ok_and(|start| files::is_native(&start))
    };
    let programs: Vec<&PathBuf> = found.iter().filter(is_program).collect();
    let manifest = cargo_manifest(folder);
    let preferred = ["default-run", "name"].iter().find_map(|key| {
        let name = manifest.as_ref()?.get("package")?.get(key)?.as_str()?;
        programs.iter().find(|file| file.ends_with(name))
    });
    let Some(program) = preferred.or(programs.first().filter(|_| programs.len() == 1)) else {
        let count = programs.len();
        return Err(Unready::BuildFailed(format!(
            "the Cargo project makes {count} programs; name one as default-run"
        )));
    };
    fs::copy(folder.join(program), products.join(BINARY))?;
    Ok(crate::process::make_executable(&products.join(BINARY))?)
}

fn cargo_manifest(folder: &Path) -> Option<toml::Table> {
    let path = Some(folder.join("Cargo.toml"))
        .filter(|path| path.symlink_metadata().is_ok_and(|found| found.is_file()))?;
    fs::read_to_string(path).ok()?.parse().ok()
}
