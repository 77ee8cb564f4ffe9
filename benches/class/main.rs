//! Whether grading a class, and writing its feedback, costs time in proportion to its size, and how much memory it takes.
//!
//! `cargo bench --bench class [-- ENTRANTS]`

#[path = "../../tests/support/archives.rs"]
#[allow(dead_code)]
mod archives;

use std::fs;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use archives::zip;

const ENTRANTS: usize = 1000;
const ROUNDS: usize = 3;
const CONTEST: &str = "roster = 'roster.csv'\n[[task]]\ngame = 'external'\n\
                       submissions = 'export.zip'\ncase-files = ['1.in']\n";

fn main() -> ExitCode {
    let large = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(ENTRANTS);
    let (mut rounds, mut memory) = ([Vec::new(), Vec::new()], 0.0f64);
    for _ in 0..ROUNDS {
        for (entrants, rounds) in [large / 10, large].into_iter().zip(&mut rounds) {
            let (seconds, peak) = mark(entrants);
            rounds.push(seconds);
            memory = memory.max(peak);
        }
    }
    let [marking, feedback] = [(0, "marks"), (1, "feedback")].map(|(part, what)| {
        let [few, many] = rounds.each_ref().map(|rounds| {
            let mut times = Vec::from_iter(rounds.iter().map(|seconds| seconds[part]));
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        println!("{what} for {} entrants took {few:.3} s, and for {large} {many:.3} s", large / 10);
        many / few
    });
    let rows = [
        ("marks, as a multiple", marking, 11.0),
        ("feedback, as a multiple", feedback, 11.0),
        ("peak memory, MiB", memory, 200.0),
    ];
    for (what, measured, target) in rows {
        println!("{what:24}{measured:8.1}   target {target}");
    }
    ExitCode::from(u8::from(rows.iter().any(|(_, measured, target)| measured > target)))
}

/// Grades a Moodle export of zipped projects with an empty cache, and writes the gradebook.
/// Returns the seconds that both took and those that the feedback then takes, and the most MiB that
/// referee held.
fn mark(entrants: usize) -> ([f64; 2], f64) {
    let folder = tempfile::tempdir().unwrap();
    let work = (0..entrants).map(|id| {
        let project =
            [("hw/solve.sh", format!("echo ok # {id}")), ("hw/report.pdf", String::new())];
        (format!("Sample {id}_{id}_assignsubmission_file_/hw.zip"), zip(project))
    });
    let rows =
        String::from_iter((0..entrants).map(|id| format!("Participant {id},Sample {id},\n")));
    for (name, contents) in [
        ("export.zip", zip(work)),
        ("roster.csv", format!("Identifier,Full name,Grade\n{rows}").into()),
        ("referee.toml", CONTEST.into()),
        ("1.in", Vec::new()),
        ("1.ans", "ok".into()),
    ] {
        fs::write(folder.path().join(name), contents).unwrap();
    }
    let mut peak = 0.0f64;
    let lines = [
        "grade",
        "report runs/referee --format gradebook --output marks.csv",
        "report runs/referee --per-entry feedback",
    ];
    let [grading, gradebook, feedback] = lines.map(|line| {
        let began = Instant::now();
        let mut command = Command::new(env!("CARGO_BIN_EXE_referee"));
        command.current_dir(&folder).env("REFEREE_CACHE_DIR", folder.path().join("cache"));
        let command = command.args(line.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
        let mut referee = command.spawn().unwrap();
        while referee.try_wait().unwrap().is_none() {
            peak = peak.max(peak_mebibytes(referee.id()).unwrap_or(0.0));
            std::thread::sleep(Duration::from_millis(2));
        }
        assert!(referee.wait().unwrap().success());
        began.elapsed().as_secs_f64()
    });
    let marks = fs::read_to_string(folder.path().join("marks.csv")).unwrap();
    assert_eq!(marks.matches(",100\n").count(), entrants);
    ([grading + gradebook, feedback], peak)
}

fn peak_mebibytes(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().trim_end_matches(" kB").parse::<f64>().ok()? / 1024.0)
}
