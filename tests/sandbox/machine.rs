//! The kinds of machine and user that the sandbox must hold on.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::Value;

use crate::support::{Desk, REFEREE, Ran, project, skip_without_root};

const NOBODY: u32 = 65534;

pub struct Machine {
    pub desk: Desk,
    /// The layer that it lacks, or `nothing`.
    pub lacks: &'static str,
    /// Words for the shell to put before the referee's command.
    pub prefix: &'static str,
    as_nobody: bool,
}

impl Machine {
    /// Each user on a machine with all layers, and on one without namespaces.
    pub fn all(fixture: &str) -> Vec<Self> {
        let users: &[bool] = if is_root() { &[false, true] } else { &[false] };
        if !is_root() {
            skip_without_root("to run as root and as nobody too");
        }
        let kinds = users
            .iter()
            .flat_map(|&as_nobody| ["nothing", "namespaces"].map(|lacks| (lacks, as_nobody)));
        kinds.map(|(lacks, as_nobody)| Self::new(lacks, as_nobody, fixture)).collect()
    }

    pub fn new(lacks: &'static str, as_nobody: bool, fixture: &str) -> Self {
        let machine = Self { desk: Desk::new(), lacks, prefix: "", as_nobody };
        let tool = |name, line: String| Ran::of(&mut machine.desk.command_of(name, &line)).exits(0);
        for name in ["without", fixture] {
            tool(
                "cc",
                shell_words::join([
                    "-pthread",
                    "-o",
                    name,
                    &project(&format!("tests/fixtures/{name}.c")),
                ]),
            );
        }
        // The build's own folder may be closed to other users.
        if std::fs::hard_link(REFEREE, machine.desk.path("referee")).is_err() {
            tool("cp", shell_words::join([REFEREE, "referee"]));
        }
        std::fs::create_dir(machine.desk.path("tmp")).unwrap();
        machine.hand_over();
        machine
    }

    /// Gives the desk's files to the user, so that only the sandbox stands in the way.
    pub fn hand_over(&self) {
        if self.as_nobody {
            let line = format!(". ! -name referee -exec chown -h {NOBODY}:{NOBODY} {{}} +");
            Ran::of(&mut self.desk.command_of("find", &line)).exits(0);
        }
    }

    pub fn is_root(&self) -> bool {
        is_root() && !self.as_nobody
    }

    pub fn as_user(&self, program: &str, line: &str) -> Command {
        let mut command = self.desk.command_of(program, line);
        command.env("TMPDIR", self.desk.path("tmp"));
        if self.as_nobody {
            command
                .uid(NOBODY)
                .gid(NOBODY)
                .env("HOME", "/nonexistent")
                .env("PATH", "/usr/local/bin:/usr/bin:/bin");
            command.env_remove("REFEREE_CACHE_DIR").env_remove("XDG_CACHE_HOME");
        }
        command
    }

    /// The referee with these arguments, in which `$$` is its own process id.
    pub fn referee(&self, line: &str) -> Command {
        let mut command = self.as_user("sh", "-c");
        command.arg(format!("exec {} ./without {} ./referee {line}", self.prefix, self.lacks));
        command
    }

    /// Plays a program that is right if it prints `ok`.
    pub fn play_ok(&self, line: &str) -> Value {
        self.desk.write("ok.in", "1\n");
        self.desk.write("ok.ans", "ok\n");
        self.play(&format!("external --case ok.in --time 1m {line}"))
    }

    pub fn play(&self, line: &str) -> Value {
        Ran::of(&mut self.referee(&format!("play {line} --json"))).json()
    }
}

impl std::fmt::Display for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "as {}, lacking {}",
            if self.as_nobody { "nobody" } else { "this user" },
            self.lacks
        )
    }
}

fn is_root() -> bool {
    std::fs::metadata("/proc/self").unwrap().uid() == 0
}
