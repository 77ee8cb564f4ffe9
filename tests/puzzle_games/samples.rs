//! The sample entries and starters, run on the default suites.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use referee::game::{Detail, Outcome, Verdict};

use crate::puzzle::Puzzle;

/// The outcome of each of the first 20 cases.
fn play(game: &str, entry: &str) -> Vec<Outcome> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("bots").join(entry);
    let folder = tempfile::tempdir().unwrap();
    let built = folder.path().join("entry");
    let mut command = if entry.ends_with(".py") {
        let mut python = Command::new("python3");
        python.arg(&source);
        python
    } else {
        let compiler: &[&str] =
            if entry.ends_with(".c") { &["cc"] } else { &["rustc", "--edition=2021"] };
        let status = Command::new(compiler[0])
            .args(&compiler[1..])
            .arg(&source)
            .arg("-o")
            .arg(&built)
            .status();
        assert!(status.unwrap().success());
        Command::new(&built)
    };
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let puzzle = Puzzle::new(game, &[]);
    let outcomes = puzzle.suite("samples", 20).into_iter().map(|case| {
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(&puzzle.open(&case.text).input).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{entry} on {}", case.text);
        puzzle.check(&case.text, output.stdout)
    });
    outcomes.collect()
}

#[test]
fn the_working_takuzu_entries_pass_with_their_bonuses() {
    for (entry, bonus) in
        [("takuzu/masks.rs", 75), ("takuzu/backtrack.c", 0), ("starters/takuzu.py", 0)]
    {
        for outcome in play("takuzu", entry) {
            assert_eq!(outcome.verdict, Verdict::Accepted, "{entry}: {}", outcome.message);
            assert_eq!(outcome.details["bonus"], Detail::Count(bonus));
        }
    }
}

#[test]
fn the_working_centrosymmetric_entries_pass() {
    for entry in
        ["centrosymmetric/placements.rs", "centrosymmetric/lookup.c", "starters/centrosymmetric.py"]
    {
        for outcome in play("centrosymmetric", entry) {
            assert_eq!(outcome.verdict, Verdict::Accepted, "{entry}: {}", outcome.message);
        }
    }
}

#[test]
fn the_faulty_entries_fail_some_cases_for_the_fault_in_their_name() {
    for (game, entry, ending) in [
        ("takuzu", "takuzu/ignores_repeats.c", "are the same"),
        ("centrosymmetric", "centrosymmetric/corners_only.c", "is enough"),
    ] {
        let mut failures = play(game, entry);
        failures.retain(|outcome| outcome.verdict != Verdict::Accepted);
        assert!((1..10).contains(&failures.len()), "{entry}");
        assert!(failures.iter().all(|outcome| outcome.message.ends_with(ending)), "{failures:?}");
    }
}
