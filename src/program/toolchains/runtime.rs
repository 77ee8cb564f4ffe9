//! Tells runtimes that collect garbage how much memory and stack they have.
//!
//! Left alone, each sizes its heap by the machine, and garbage that it has not yet bothered to
//! collect would count against the program's memory limit.

use std::fs;
use std::path::{Path, PathBuf};

use super::installation::family;
use crate::process::{Interrupt, Launch, Limits, make_executable};
use crate::program::{Entry, Program, Unready, cache};

const MIB: u64 = 1 << 20;

/// What runtimes print when they die of a full heap.
const OUT_OF_HEAP: [&str; 7] = [
    "java.lang.OutOfMemoryError: Java heap space",
    "java.lang.OutOfMemoryError: GC overhead limit exceeded",
    "java.lang.OutOfMemoryError thrown from the UncaughtExceptionHandler",
    "JavaScript heap out of memory",
    "Fatal JavaScript out of memory",
    "Fatal javascript OOM",
    "fatal error: runtime: out of memory",
];

impl Program {
    /// The program's command for a match under these limits.
    pub(crate) fn launch_for(&self, limits: &Limits) -> Launch {
        let mut launch = self.launch.clone();
        self.runtimes.tell(limits, &mut launch);
        launch
    }
}

impl Entry {
    /// Whether the end of a crashed program's stderr says that its runtime's heap was full.
    ///
    /// Any entry can start a runtime, so its language is no guide.
    pub(crate) fn ran_out_of_heap(&self, stderr: &str) -> bool {
        OUT_OF_HEAP.iter().any(|words| stderr.contains(words))
    }
}

/// A runtime that is told its limits only when a command starts it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Runtime {
    Java,
    Node,
    Mono,
    PyPy,
}

/// How a command comes to start a runtime.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    /// The runtime is the command, so the flags follow its name.
    Direct,
    /// A script names the runtime, and finds a [`wrapper`] on the `PATH` that adds the flags.
    ByName,
    /// A script gives the runtime's path, so only the runtime's own variable reaches it. That is
    /// the last resort: Java announces the variable on stderr, and Node takes no stack size from
    /// it.
    ByPath,
}

/// The runtimes that a command starts.
#[derive(Debug, Clone, Default)]
pub(crate) struct Runtimes {
    pub started: Vec<(Runtime, Start)>,
    /// The command gives Java a first heap size, which Java refuses if it is above the largest.
    pub sizes_java_heap: bool,
    /// Java is given a source, and so holds its compiler in memory beside the heap.
    pub runs_java_source: bool,
}

impl Runtime {
    pub(crate) fn of(command: &str) -> Option<Self> {
        match family(command) {
            "java" => Some(Self::Java),
            "node" | "nodejs" => Some(Self::Node),
            "mono" => Some(Self::Mono),
            "pypy" => Some(Self::PyPy),
            _ => None,
        }
    }

    /// The variable that the runtime's [`wrapper`] takes the flags from, if it needs flags.
    fn wrapper_variable(self) -> Option<&'static str> {
        match self {
            Self::Java => Some("REFEREE_JAVA_FLAGS"),
            Self::Node => Some("REFEREE_NODE_FLAGS"),
            Self::Mono | Self::PyPy => None,
        }
    }
}

impl Runtimes {
    /// Adds the flags and variables. The command's own come later, and so outrank them.
    fn tell(&self, limits: &Limits, launch: &mut Launch) {
        let memory = limits.memory / MIB;
        // A Go program is a plain executable that anything may start, so all programs get this.
        let mut variables = vec![("GOMEMLIMIT", format!("{}MiB", heap(memory, 8, 8)))];
        for &(runtime, start) in &self.started {
            let (flags, own_variable) = match runtime {
                Runtime::Java => (self.java_flags(memory, limits.stack), "JDK_JAVA_OPTIONS"),
                Runtime::Node => (node_flags(memory, limits.stack), "NODE_OPTIONS"),
                // Mono and PyPy are only told to collect sooner. The limit itself is left to the
                // sandbox.
                Runtime::Mono => {
                    (vec![format!("soft-heap-limit={}m", heap(memory, 0, 2))], "MONO_GC_PARAMS")
                }
                Runtime::PyPy => (vec![format!("{}MB", (memory / 16).max(4))], "PYPY_GC_MAX_DELTA"),
            };
            match (start, runtime.wrapper_variable()) {
                (Start::Direct, Some(_)) => {
                    launch.arguments.splice(1..1, flags.into_iter().map(Into::into));
                }
                (Start::ByName, Some(variable)) => variables.push((variable, flags.join(" "))),
                _ => {
                    let allowed =
                        flags.into_iter().filter(|flag| !flag.starts_with("--stack-size"));
                    variables.push((own_variable, Vec::from_iter(allowed).join(" ")));
                }
            }
        }
        let variables = variables.into_iter().map(|(name, value)| (name.to_owned(), value.into()));
        launch.environment.splice(0..0, variables);
    }

    fn java_flags(&self, memory: u64, stack: u64) -> Vec<String> {
        // Java's frames are large, so it never gets less than 64 MiB. It refuses over 1 GiB.
        let mut flags = vec![format!("-Xss{}m", (stack / MIB).clamp(64, 1024))];
        // Without namespaces, the machine's `/tmp` is closed.
        flags.extend(["-XX:-UsePerfData", "-Djava.io.tmpdir=."].map(String::from));
        if !self.sizes_java_heap {
            let heap = heap(memory, if self.runs_java_source { 76 } else { 44 }, 16);
            // A small young generation leaves nearly all of the heap for one large array.
            let young = (heap / 16).max(2);
            flags.push(format!("-Xmx{heap}m"));
            flags.extend([format!("-Xms{}m", (young * 2).min(heap)), format!("-Xmn{young}m")]);
        }
        flags
    }
}

fn node_flags(memory: u64, stack: u64) -> Vec<String> {
    // Beside the old generation, V8 keeps three spaces of this size for young objects.
    let young = (memory / 64).clamp(1, 16);
    vec![
        format!("--max-old-space-size={}", heap(memory, 44 + 3 * young, 16)),
        format!("--max-semi-space-size={young}"),
        // In KiB. The rest of the real stack is for native code.
        format!("--stack-size={}", (stack - stack / 8).min(1 << 30) >> 10),
    ]
}

/// The MiB left for a heap beside the runtime's own, and one part in `share` for its bookkeeping.
fn heap(memory: u64, runtime: u64, share: u64) -> u64 {
    memory.saturating_sub(runtime + memory / share).max(memory / 4).max(8)
}

/// A folder for the `PATH`, with a script called `name` that starts `real` with its limits.
pub(crate) fn wrapper(
    runtime: Runtime,
    name: &str,
    real: &Path,
) -> Option<Result<PathBuf, Unready>> {
    let real = shell_words::quote(&real.to_string_lossy()).into_owned();
    let script = format!("#!/bin/sh\nexec {real} ${} \"$@\"\n", runtime.wrapper_variable()?);
    let key = blake3::hash(format!("{name} {script}").as_bytes());
    Some(cache::get_or_build(key, &Interrupt::default(), |folder| {
        fs::write(folder.join(name), &script)?;
        Ok(make_executable(&folder.join(name))?)
    }))
}
