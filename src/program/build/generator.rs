//! Runs a program that makes a case from a seed, and keeps the case in the cache.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::process::{Exit, Launcher, Limits, capture_into};
use crate::program::{Builder, Entry, Program, Unready, cache};
use crate::text::{MAX_FILE_BYTES, visible_lines};

const SEED: &str = "{seed}";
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
        let words = launch.arguments.iter_mut();
        let filled = words.filter_map(|word| {
            *word = word.to_str().filter(|word| word.contains(SEED))?.replace(SEED, seed).into();
            Some(())
        });
        if filled.count() == 0 {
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
            None if length == 0 => "wrote no case to its stdout".to_owned(),
            None => return Ok(()),
        };
        let stderr = run.stderr.text();
        let last: Vec<&str> = stderr.trim().lines().rev().take(5).collect();
        let words: String = last.iter().rev().map(|line| format!("\n{line:.200}")).collect();
        Err(Unready::BuildFailed(visible_lines(format!("it {how}{words}"))))
    }
}
