//! Whether verdicts hold on a busy machine: `cargo bench --bench fairness`.

use std::path::Path;
use std::process::{Child, Command, ExitCode};

const BUSY_PER_CORE: usize = 8;
const MATCHES: u64 = 200;
const LIMIT_MS: u64 = 50;

/// Two simultaneous rounds.
const JUDGE: &str = "read start; for round in 1 2; do
    printf '###Input 0\\n.\\n###Input 1\\n.\\n###Output 0 1\\n###Output 1 1\\n'; read a; read b
done; echo '###End 01'";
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

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("thinker.c"), include_str!("thinker.c"))?;
    std::fs::write(
        folder.path().join("sleeper.sh"),
        "while read -r line; do [ \"$line\" = . ] && sleep \"$1\" && echo wait; done",
    )?;
    let seconds = |ms: u64| ms as f64 / 1000.0;
    let bots = [
        ("computes for half its limit", format!("thinker.c {}", LIMIT_MS / 2), 0),
        ("computes for twice its limit", format!("thinker.c {}", LIMIT_MS * 2), MATCHES),
        (
            "sleeps in a child for a quarter of its limit",
            format!("sleeper.sh {}", seconds(LIMIT_MS / 4)),
            0,
        ),
        (
            "sleeps in a child for four times its limit",
            format!("sleeper.sh {}", seconds(LIMIT_MS * 4)),
            MATCHES,
        ),
    ];
    let _load = Load::start()?;
    let mut is_fair = true;
    for (what, program, expected) in bots {
        let flags = format!(
            "--cases {MATCHES} --seed 1 --max-moves 2 --start-time {LIMIT_MS}ms --move-time {LIMIT_MS}ms --json"
        );
        let mut bench = Command::new(env!("CARGO_BIN_EXE_referee"));
        let output = bench
            .args(["bench", "maze", &program])
            .args(flags.split(' '))
            .current_dir(folder.path())
            .output()?;
        let result: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let count =
            |verdict: &str| result["programs"][0]["verdicts"][verdict].as_u64().unwrap_or(0);
        println!(
            "a bot that {what}: {} timeouts in {MATCHES} matches (fair: {expected})",
            count("time-limit")
        );
        if expected == 0 && count("time-limit") > 0 {
            let mut report = Command::new(env!("CARGO_BIN_EXE_referee"));
            let run = result["run"].as_str().unwrap_or_default();
            report
                .args(["report", run, "--verdict", "time-limit"])
                .current_dir(folder.path())
                .status()?;
        }
        is_fair &= count("time-limit") == expected && count("move-limit") == MATCHES - expected;
    }
    std::fs::write(folder.path().join("judge.sh"), JUDGE)?;
    std::fs::write(folder.path().join("hog.sh"), HOG)?;
    for (beside, rival) in
        [("one like itself", "thinker.c 24"), ("one that always computes", "hog.sh")]
    {
        let timeouts = timeouts_beside(rival, folder.path())?;
        println!(
            "a seat that computes for half its limit, beside {beside}: {timeouts} timeouts in {MATCHES} matches (fair: 0)"
        );
        is_fair &= timeouts == 0;
    }
    Ok(if is_fair { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// How often an honest bot times out in matches of two seats, half of them in each seat.
fn timeouts_beside(rival: &str, folder: &Path) -> Result<usize, Box<dyn std::error::Error>> {
    let (honest, limit) = (format!("thinker.c {}", LIMIT_MS / 2), format!("{LIMIT_MS}ms"));
    let mut timeouts = 0;
    for seat in [0, 1].into_iter().cycle().take(MATCHES as usize) {
        let mut programs = [rival; 2];
        programs[seat] = &honest;
        let mut play = Command::new(env!("CARGO_BIN_EXE_referee"));
        play.args(["play", "external"]).args(programs).current_dir(folder);
        play.args("--judge judge.sh --convention seats --transcript t.jsonl --json".split(' '));
        let output = play.args(["--start-time", &limit, "--move-time", &limit]).output()?;
        let result: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        timeouts += usize::from(result["seats"][seat]["verdict"] != "accepted");
    }
    Ok(timeouts)
}
