//! What an edit to a Cargo project with dependencies costs, beside `cargo build --release`.
//!
//! `cargo bench --bench edit`

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

const EDITS: usize = 9;
const TARGET: f64 = 2.5;
/// Building referee has fetched these crates.
const MANIFEST: &str = "[package]\nname = 'solver'\nedition = '2021'\n[dependencies]\n\
                        itoa = '1'\nmemchr = '2'\nrand = '0.10'\nrand_chacha = '0.10'\n";

fn source(edit: usize) -> String {
    format!(
        "use rand::{{SeedableRng, seq::SliceRandom}};
        fn main() {{
            let mut order = Vec::from_iter(0..100u8);
            order.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64({edit}));
            let found = memchr::memchr_iter(7, &order).count();
            println!(\"{{}}\", itoa::Buffer::new().format(found));
        }}"
    )
}

fn seconds(command: &mut Command, folder: &Path) -> f64 {
    let began = Instant::now();
    let status = command.current_dir(folder).stdout(Stdio::null()).status().unwrap();
    assert!(status.success(), "{command:?} {status}");
    began.elapsed().as_secs_f64()
}

fn main() -> ExitCode {
    let top = tempfile::tempdir().unwrap();
    let (top, solver) = (top.path(), top.path().join("solver"));
    fs::create_dir_all(solver.join("src")).unwrap();
    for (name, text) in [("solver/Cargo.toml", MANIFEST), ("1.in", ""), ("1.ans", "1")] {
        fs::write(top.join(name), text).unwrap();
    }
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--offline", "--quiet", "--target-dir", "target"]);
    let mut referee = Command::new(env!("CARGO_BIN_EXE_referee"));
    referee.args(["play", "external", "solver", "--case", "1.in"]);
    referee.env("REFEREE_CACHE_DIR", top.join("cache"));
    let rounds = (0..=EDITS).map(|edit| {
        fs::write(solver.join("src/main.rs"), source(edit)).unwrap();
        [seconds(&mut cargo, &solver), seconds(&mut referee, top)]
    });
    let rounds = Vec::from_iter(rounds);
    let [cargo, referee] = [0, 1].map(|tool| {
        let mut times = Vec::from_iter(rounds[1..].iter().map(|round| round[tool]));
        times.sort_by(f64::total_cmp);
        times[EDITS / 2]
    });
    println!(
        "the first build took {:.2} s with Cargo, and {:.2} s with referee",
        rounds[0][0], rounds[0][1]
    );
    println!(
        "an edit took {cargo:.3} s with Cargo, and {referee:.3} s with referee, its match included"
    );
    println!("an edit, as a multiple {:8.2}   target {TARGET}", referee / cargo);
    ExitCode::from(u8::from(referee / cargo > TARGET))
}
