//! How much faster `bench --warm` plays the Python starter when it imports numpy.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::{Bench, medians, report};

const MATCHES: usize = 200;
const ROUNDS: usize = 3;
const PYTHON: &str = "/usr/bin/python3";
const STARTER: &str = include_str!("../../bots/starters/maze.py");

pub fn python(bench: &Bench) {
    let found = bench.command(PYTHON, "-c").arg("import numpy").status();
    if !found.is_ok_and(|status| status.success()) {
        return println!("{PYTHON} has no numpy, so --warm is left out");
    }
    let bot = STARTER.replacen("import sys\n", "import sys\nimport numpy\n", 1);
    assert_ne!(bot, STARTER);
    bench.write("bot.py", &format!("#!{PYTHON}\n{bot}"));
    let [cold, warm] = medians(ROUNDS, [&|| time(bench, false), &|| time(bench, true)]);
    let [cold_ms, warm_ms] = [cold, warm].map(|seconds| seconds * 1e3 / MATCHES as f64);
    let detail = format!("{warm_ms:.1} ms a match against {cold_ms:.1} ms");
    let gain = cold / warm;
    report("Python with numpy, times faster with --warm", gain, "at least 8", gain >= 8.0, detail);
}

/// The whole command's time on one worker, the warming included.
fn time(bench: &Bench, is_warm: bool) -> Duration {
    let words = format!("bench maze bot.py --size 4x4 --seed 1 --jobs 1 --json --cases {MATCHES}");
    let mut command = bench.with_new_run(&words);
    command.args(is_warm.then_some("--warm")).stdout(Stdio::piped());
    command.env("REFEREE_CACHE_DIR", bench.folder.path().join("cache"));
    let began = Instant::now();
    let printed = command.output().expect("the referee starts").stdout;
    let time = began.elapsed();
    let run: serde_json::Value = serde_json::from_slice(&printed).expect("it prints JSON");
    assert!(run["programs"][0]["accepted"] == MATCHES && run["programs"][0]["warm"] == is_warm);
    time
}
