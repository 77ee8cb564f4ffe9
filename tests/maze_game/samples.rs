//! The sample entries in `bots/`, built and run as real processes against the games.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use referee::game::Verdict;

use crate::{Settings, setup};

/// The verdicts of an entry on the example and on one round of the suite.
fn verdicts(game: &str, settings: Settings, entry: &str) -> Vec<Verdict> {
    let (setup, folder) = (setup(game, settings), tempfile::tempdir().unwrap());
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("bots").join(entry);
    let binary = folder.path().join("entry");
    let build = |compiler: &mut Command| {
        let built = compiler.arg(&source).arg("-o").arg(&binary).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        vec![binary.as_path()]
    };
    let command = match entry.rsplit_once('.').unwrap().1 {
        "c" => build(&mut Command::new("cc")),
        "rs" => build(Command::new("rustc").arg("--edition=2021")),
        "py" => vec![Path::new("python3"), &source],
        _ => vec![Path::new("sh"), &source],
    };

    let play = |(index, case): (usize, &referee::game::Case)| {
        let mut state = setup.game.start(&case.text, &setup.rules).unwrap();
        let opening = state.open();
        for (name, contents) in &opening.files {
            fs::write(folder.path().join(name), contents).unwrap();
        }
        let mut child = Command::new(command[0])
            .args(&command[1..])
            .args(&opening.arguments)
            .current_dir(&folder)
            .env("REFEREE_SEED", index.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, mut send) = (child.stdin.take().unwrap(), opening.input);
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let verdict = loop {
            stdin.write_all(&std::mem::take(&mut send)).unwrap();
            let Some(line) = lines.next() else { break Verdict::Quit };
            if let Some(outcome) = state.receive(line.unwrap().as_bytes(), &mut send) {
                break outcome.verdict;
            }
        };
        drop(stdin);
        child.wait().unwrap();
        verdict
    };
    setup.suite(12).iter().enumerate().map(play).collect()
}

#[test]
fn the_sample_players_win() {
    for (entry, settings) in [
        ("maze/depth_first.rs", &[("radius", "2"), ("sight", "line")][..]),
        ("maze/breadcrumbs.c", &[]),
        ("maze/breadcrumbs.c", &[("radius", "3"), ("dialect", "example")]),
        ("starters/maze.py", &[]),
    ] {
        assert_eq!(verdicts("maze", settings, entry), [Verdict::Accepted; 12], "{entry}");
    }
}

#[test]
fn the_sample_engines_pass() {
    for (entry, settings) in [
        ("maze-engine/readable.c", &[][..]),
        ("maze-engine/readable.c", &[("input", "stdin"), ("short-commands", "true")]),
        ("maze-engine/golfed.c", &[]),
    ] {
        assert_eq!(verdicts("maze-engine", settings, entry), [Verdict::Accepted; 12], "{entry}");
    }
}

#[test]
fn the_faulty_samples_fail() {
    let short = [("max-moves", "50")];
    assert_eq!(verdicts("maze", &short, "maze/always_north.sh"), [Verdict::MoveLimit; 12]);
    let engine = verdicts("maze-engine", &[], "maze-engine/ignores_moves.sh");
    assert_eq!(engine, [Verdict::WrongAnswer; 12]);
}
