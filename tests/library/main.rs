//! The crate as a library: its examples, its four types, and what every game must do.

mod conformance;
mod contests;
mod examples;
#[allow(dead_code, reason = "its `main` is run as a binary")]
#[path = "../../examples/guess.rs"]
mod guess;
#[allow(dead_code, reason = "its `main` is run as a binary")]
#[path = "../../examples/nim.rs"]
mod nim;
mod one_match;
mod ratings;
mod rivals;
#[path = "../support/mod.rs"]
mod support;
mod transcripts;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use support::Ran;

/// An example's binary. `cargo test --test library` does not build the examples, so this does.
fn example(name: &str) -> &'static Path {
    static BUILT: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--examples", "--offline", "--message-format", "json"]);
        cargo.args((!cfg!(debug_assertions)).then_some("--release"));
        cargo.arg("--target-dir").arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
        let built = Ran::of(cargo.current_dir(support::project(""))).exits(0);
        let messages = built.stdout.lines().filter_map(|line| serde_json::from_str(line).ok());
        messages.filter_map(|message: Value| Some(message["executable"].as_str()?.into())).collect()
    });
    BUILT.iter().find(|path| path.ends_with(name)).unwrap()
}
