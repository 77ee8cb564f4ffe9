//! How much faster `bench --warm` plays the Python starter when it imports numpy.
//!
//! `cargo bench --bench warm [-- MATCHES]`, with Debian's `python3-numpy` installed.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

const MATCHES: usize = 200;
const ROUNDS: usize = 3;
const TARGET: f64 = 8.0;
const STARTER: &str = include_str!("../../bots/starters/maze.py");

fn main() -> ExitCode {
    let matches = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(MATCHES);
    let folder = tempfile::tempdir().unwrap();
    let bot = STARTER.replacen("import sys\n", "import sys\nimport numpy\n", 1);
    assert_ne!(bot, STARTER);
    fs::write(folder.path().join("bot.py"), format!("#!/usr/bin/python3\n{bot}")).unwrap();
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (is_warm, times) in [false, true].into_iter().zip(&mut times) {
            times.push(milliseconds_a_match(folder.path(), matches, is_warm));
        }
    }
    let [cold, warm] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    println!("the Python starter with numpy, a match: {cold:.1} ms cold, {warm:.1} ms warm");
    println!("times faster with --warm {:8.1}   target {TARGET}", cold / warm);
    ExitCode::from(u8::from(cold / warm < TARGET))
}

/// The whole command's time on one worker, the warming included.
fn milliseconds_a_match(folder: &Path, matches: usize, is_warm: bool) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_referee"));
    command.current_dir(folder).env("REFEREE_CACHE_DIR", folder.join("cache"));
    command.args("bench maze bot.py --size 4x4 --seed 1 --jobs 1 --fresh --json".split(' '));
    command.args(["--cases", &matches.to_string()]).args(is_warm.then_some("--warm"));
    let began = Instant::now();
    let printed = command.output().unwrap().stdout;
    let time = began.elapsed();
    let run: serde_json::Value = serde_json::from_slice(&printed).unwrap();
    assert!(run["programs"][0]["accepted"] == matches && run["programs"][0]["warm"] == is_warm);
    time.as_secs_f64() * 1e3 / matches as f64
}
