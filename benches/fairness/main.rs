//! Whether verdicts hold on a busy machine.
//!
//! `cargo bench --bench fairness [-- WORD]` runs the rows whose text has the word, or all of them.

mod hosted;

use std::error::Error;
use std::path::Path;
use std::process::{Child, Command, ExitCode};

const BUSY_PER_CORE: usize = 8;
const MATCHES: u64 = 200;
const LIMIT_MS: u64 = 50;

/// Two simultaneous rounds.
const JUDGE: &str = "read start; for round in 1 2; do
    printf '###Input 0\\n.\\n###Input 1\\n.\\n###Output 0 1\\n###Output 1 1\\n'; read a; read b
done; echo '###End 01'";
const SLEEPER: &str = "while read -r line; do [ \"$line\" = . ] && sleep \"$1\" && echo wait; done";
const HOG: &str = "while :; do :; done & while read -r line; do echo wait; done";

/// Busy processes, each in a session of its own so that the scheduler's autogroups cannot hide it.
struct Load(Vec<Child>);

impl Load {
    fn start() -> std::io::Result<Self> {
        // Each ends by itself once this process has gone.
        let spin = format!("while kill -0 {} 2> /dev/null; do :; done", std::process::id());
        let mut load = Self(Vec::new());
        for _ in 0..BUSY_PER_CORE * std::thread::available_parallelism()?.get() {
            load.0.push(Command::new("setsid").args(["sh", "-c", &spin]).spawn()?);
        }
        Ok(load)
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        for child in &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// What is played, and whether each match of its first program must end in a timeout or none may.
struct Row {
    what: &'static str,
    programs: Vec<String>,
    is_too_slow: bool,
}

fn rows() -> [Row; 6] {
    let thinker = |ms: u64| format!("thinker.c {ms}");
    let sleeper = |ms: u64| format!("sleeper.sh {}", ms as f64 / 1000.0);
    let row = |what, programs: &[String], is_too_slow| Row {
        what,
        programs: programs.into(),
        is_too_slow,
    };
    let honest = || thinker(LIMIT_MS / 2);
    [
        row("computes for half its limit", &[honest()], false),
        row("computes for twice its limit", &[thinker(LIMIT_MS * 2)], true),
        row("sleeps in a child for a quarter of its limit", &[sleeper(LIMIT_MS / 4)], false),
        row("sleeps in a child for four times its limit", &[sleeper(LIMIT_MS * 4)], true),
        row(
            "computes for half its limit, beside one like it",
            &[honest(), thinker(LIMIT_MS / 2 - 1)],
            false,
        ),
        row(
            "computes for half its limit, beside one that never stops",
            &[honest(), "hog.sh".into()],
            false,
        ),
    ]
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let word = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let folder = tempfile::tempdir()?;
    let thinker = include_str!("thinker.c");
    let files =
        [("thinker.c", thinker), ("sleeper.sh", SLEEPER), ("hog.sh", HOG), ("judge.sh", JUDGE)];
    files.iter().try_for_each(|(name, text)| std::fs::write(folder.path().join(name), text))?;
    let hosted = |machine: &str, is_idle| {
        let what = format!("has a host's clock and a spinning rival, on {machine} machine");
        if what.contains(&word) {
            hosted::plays_fairly(&what, is_idle, folder.path())
        } else {
            Ok(true)
        }
    };
    let mut is_fair = hosted("an idle", true)?;
    let _load = Load::start()?;
    is_fair &= hosted("a busy", false)?;
    for row in rows().iter().filter(|row| row.what.contains(&word)) {
        is_fair &= plays_fairly(row, folder.path())?;
    }
    Ok(if is_fair { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn plays_fairly(row: &Row, folder: &Path) -> Result<bool, Box<dyn Error>> {
    let referee = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_referee"));
        command.current_dir(folder);
        command
    };
    // With a rival, each case is played in both seatings.
    let (game, flags, in_time) = match row.programs.len() {
        1 => ("maze", format!("--cases {MATCHES} --max-moves 2"), "move-limit"),
        _ => (
            "external",
            format!("--cases {} --judge judge.sh --convention seats", MATCHES / 2),
            "accepted",
        ),
    };
    let flags =
        format!("{flags} --seed 1 --start-time {LIMIT_MS}ms --move-time {LIMIT_MS}ms --json");
    let output =
        referee().args(["bench", game]).args(&row.programs).args(flags.split(' ')).output()?;
    let result: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let count = |verdict: &str| result["programs"][0]["verdicts"][verdict].as_u64().unwrap_or(0);
    let (timeouts, fair) = (count("time-limit"), if row.is_too_slow { MATCHES } else { 0 });
    println!("a bot that {}: {timeouts} timeouts in {MATCHES} matches (fair: {fair})", row.what);
    if timeouts > fair {
        let run = result["run"].as_str().unwrap_or_default();
        referee().args(["report", run, "--verdict", "time-limit"]).status()?;
    }
    Ok(timeouts == fair && count(in_time) == MATCHES - fair)
}
