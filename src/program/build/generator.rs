//! Runs a program that makes a case from a seed, and keeps the case in the cache.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::process::{Exit, Launcher, Limits, Workdir, capture_into};
use crate::program::{Builder, Entry, Program, Unready, cache, files};
use crate::text::{MAX_FILE_BYTES, visible_lines};

const SEED: &str = "{seed}";
/// It stands for a file of seeds. Such a generator leaves each case in a file, as AtCoder's `gen` does.
const SEEDS_FILE: &str = "{seeds-file}";
const SEEDS_FILE_NAME: &str = "referee-seeds.txt";
const CASE: &str = "case";

/// A generator that is ready to run.
pub(crate) struct Generator {
    program: Program,
    fingerprint: String,
    limits: Limits,
}

impl Builder {
    /// `time` limits the making of each case.
    pub(crate) fn generator(
        &self,
        entry: &Entry,
        (allowed, time): (&[PathBuf], std::time::Duration),
        launcher: &mut Launcher,
    ) -> Result<Generator, Unready> {
        let limits = Limits { time, memory: 2 << 30, output: MAX_FILE_BYTES, ..Limits::default() };
        let entry = &Entry { is_trusted: true, ..entry.clone() };
        let program = self.prepare(entry, allowed, launcher)?;
        let fingerprint = self.fingerprint(entry) + &self.opened_hashes(allowed).concat();
        Ok(Generator { program, fingerprint, limits })
    }
}

impl Generator {
    /// The file of a seed's case. `BuildFailed` says how the generator itself failed.
    pub(crate) fn case(&self, seed: u64, launcher: &mut Launcher) -> Result<PathBuf, Unready> {
        let key = blake3::hash(format!("case {} {seed}", self.fingerprint).as_bytes());
        let interrupt = launcher.interrupt().clone();
        let fill = |folder: &Path| self.run(&seed.to_string(), launcher, &folder.join(CASE));
        Ok(cache::get_or_build(key, &interrupt, fill)?.join(CASE))
    }

    fn run(&self, seed: &str, launcher: &mut Launcher, to: &Path) -> Result<(), Unready> {
        let workdir = launcher.fresh_workdir(self.limits.output)?;
        self.program.workdir_files.place(&workdir.path(), self.limits.output, None)?;
        let mut launch = self.program.launch_for(&self.limits);
        let mut fill = |placeholder: &str, value: &str| {
            let filled = launch.arguments.iter_mut().filter_map(|word| {
                *word = word
                    .to_str()
                    .filter(|word| word.contains(placeholder))?
                    .replace(placeholder, value)
                    .into();
                Some(())
            });
            filled.count() > 0
        };
        let (leaves_file, names_seed) = (fill(SEEDS_FILE, SEEDS_FILE_NAME), fill(SEED, seed));
        let mut files_before = Vec::new();
        if leaves_file {
            // Each seed is run by itself, so that its case is cached whatever other seeds are played.
            workdir.write(SEEDS_FILE_NAME, format!("{seed}\n").as_bytes())?;
            files_before = files::list(&workdir.path(), &|_| false)?;
        } else if !names_seed {
            launch.arguments.push(seed.into());
        }
        let (mut file, mut length) = (File::create(to)?, 0);
        let run = capture_into(launcher, &launch, &self.limits, b"", &mut |bytes| {
            length += bytes.len() as u64;
            if length > MAX_FILE_BYTES {
                return Err(io::Error::other(format!(
                    "it wrote over {} MiB",
                    MAX_FILE_BYTES >> 20
                )));
            }
            file.write_all(bytes)
        });
        let run = run.map_err(|error| match length > MAX_FILE_BYTES {
            true => Unready::BuildFailed(error.to_string()),
            false => error.into(),
        })?;
        let how = match run.breach {
            Some(breach) => breach.describe(&self.limits).replace("--time", "--judge-time"),
            None if run.exit != Exit::SUCCESS => run.exit.to_string(),
            None if leaves_file => match case_left_in(launcher.workdir()?, &files_before)? {
                Ok(case) => return Ok(fs::write(to, case)?),
                Err(how) => how,
            },
            None if length == 0 => "wrote no case to its stdout".to_owned(),
            None => return Ok(()),
        };
        let stderr = run.stderr.text();
        let last: Vec<&str> = stderr.trim().lines().rev().take(5).collect();
        let words: String = last.iter().rev().map(|line| format!("\n{line:.200}")).collect();
        let hint = match leaves_file || names_seed {
            true => String::new(),
            false => format!(
                "\nhint: if it takes a file of seeds and leaves a file for each, give it {SEEDS_FILE}"
            ),
        };
        Err(Unready::BuildFailed(visible_lines(format!("it {how}{words}{hint}"))))
    }
}

/// The contents of the one file that a generator has left for its one seed, or what it did instead.
fn case_left_in(
    workdir: &Workdir,
    files_before: &[PathBuf],
) -> io::Result<Result<Vec<u8>, String>> {
    let mut left =
        files::list(&workdir.path(), &|name| files::is_leftover(&workdir.path().join(name)))?;
    left.retain(|name| !files_before.contains(name));
    // Some also leave a list or a picture beside the folder of cases.
    if left.iter().any(|name| name.starts_with("in")) {
        left.retain(|name| name.starts_with("in"));
    }
    Ok(match &left[..] {
        [] => Err("left no file".to_owned()),
        [case] => workdir
            .read(&case.to_string_lossy(), MAX_FILE_BYTES)?
            .ok_or("left no plain file".to_owned()),
        _ => Err(format!("left several files for one seed: {}", files::listed(&left))),
    })
}
