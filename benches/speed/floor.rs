//! The least that any referee must do: start a bot, and trade a view for a line.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

const VIEW: &[u8] = b"continue\n |#\n @ \n---\n.\n";

pub fn cores() -> Vec<usize> {
    let allowed = sched_getaffinity(None).expect("the cores are known");
    (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect()
}

/// The time for `loops` bare loops, each on a core of its own, to share `matches` matches.
pub fn time(bot: &Path, loops: usize, matches: usize, moves: usize) -> Duration {
    let began = Instant::now();
    std::thread::scope(|scope| {
        for core in cores().into_iter().take(loops) {
            scope.spawn(move || {
                keep_to(core);
                (0..matches / loops).for_each(|_| play(bot, moves).expect("the bot answers"));
            });
        }
    });
    began.elapsed()
}

/// The time of some work, which with the programs that it starts has one core.
pub fn on_one_core(work: impl FnOnce() + Send) -> Duration {
    let began = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            keep_to(cores()[0]);
            work();
        });
    });
    began.elapsed()
}

fn keep_to(core: usize) {
    let mut only = CpuSet::new();
    only.set(core);
    sched_setaffinity(None, &only).expect("the core is allowed");
}

/// `Command` starts the bot with `posix_spawn`, and its pipes are blocking and unbuffered.
fn play(bot: &Path, moves: usize) -> std::io::Result<()> {
    let mut child =
        Command::new(bot).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    if let (Some(mut stdin), Some(mut stdout)) = (child.stdin.take(), child.stdout.take()) {
        for _ in 0..moves {
            stdin.write_all(VIEW)?;
            if stdout.read(&mut [0; 64])? == 0 {
                return Err(std::io::ErrorKind::UnexpectedEof.into());
            }
        }
    }
    child.wait().map(drop)
}
