//! Runs the real binary in a folder of its own.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod archives;
pub mod games;
pub mod load;

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const REFEREE: &str = env!("CARGO_BIN_EXE_referee");

/// The challenge's example maze, with its start. `WINNING_MOVES` win it.
pub const MAZE: &str = "+-+-+\n  |#|\n| @ |\n+---+\n";
pub const WINNING_MOVES: &str = "east\nnorth\nsouth\nwest\nwest\nnorth\nwest\n";
/// A published board, and its only answer.
pub const BOARD: &str = "0001100002001200";
pub const BOARD_ANSWER: &str = "2121112222111212";

/// A file of the project, by its path from the top.
pub fn project(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Whether a tool is installed. Under CI all must be; elsewhere a missing one is reported.
pub fn has_tool(name: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_found = std::env::split_paths(&path).any(|folder| folder.join(name).is_file());
    if !is_found {
        skip(name);
    }
    is_found
}

/// Reports that a test, or part of it, cannot run here. Under CI that fails the test.
pub fn skip(need: &str) {
    assert!(std::env::var_os("REFEREE_TEST_ALL").is_none(), "this test needs {need}");
    report_skipped(need);
}

/// Reports that part of a test needs root, which even CI may lack.
pub fn skip_without_root(purpose: &str) {
    report_skipped(&format!("root, {purpose}"));
}

fn report_skipped(need: &str) {
    // Written directly, since the test harness hides what `eprintln!` prints.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    std::io::stderr().write_all(format!("skipped: {test} needs {need}\n").as_bytes()).unwrap();
}

/// Polls until something has happened. The deadline only turns a hang into a failure.
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(120), "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A temporary folder that commands run in. It starts with `maze.txt` and `board.txt`.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::Builder::new().prefix("desk-").tempdir().unwrap());
        desk.write("maze.txt", MAZE);
        desk.write("board.txt", format!("{BOARD}\n"));
        desk
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into()
    }

    pub fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// `program` with the words of a command line, in this folder, with the tests' own build cache.
    pub fn command_of(&self, program: impl AsRef<Path>, line: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(shell_words::split(line).unwrap()).current_dir(self.0.path());
        command.env("REFEREE_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("builds"));
        for name in ["RUST_LOG", "NO_COLOR", "CLICOLOR_FORCE", "REFEREE_SEED"] {
            command.env_remove(name);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        self.command_of(REFEREE, line)
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(file.path(), input).unwrap();
        Ran::of(self.command(line).stdin(file.reopen().unwrap()))
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr holds this.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let is_said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(is_said, "{text:?} is not in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}
