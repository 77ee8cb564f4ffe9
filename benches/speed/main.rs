//! The referee's own cost, as ratios to a bare loop measured in the same run.
//!
//! `cargo bench --bench speed [-- PART...]` runs the parts that are named, or all of them.

mod floor;
mod judged;
mod package;
mod warm;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const MOVES: usize = 100_000;
const MATCHES: usize = 2000;
const ROUNDS: usize = 11;
/// The bot walks about in it for ever, as the treasure is never in its way.
const ENDLESS_MAZE: &str = "+-------+\n|  |   #|\n|@       \n+-------+\n";

type Part = (&'static str, fn(&Bench));

const PARTS: &[Part] = &[
    ("move", one_move),
    ("match", one_match),
    ("judged", judged::interactive),
    ("seats", judged::seats),
    ("package", package::whole),
    ("warm", warm::python),
    ("jobs", second_job),
    ("million", million_moves),
    ("solve", solve),
    ("scale", scale),
    ("large", large_case),
    ("crowd", two_referees),
];

fn main() {
    let named: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let bench = Bench::new();
    println!("A figure with no unit is a multiple of the floor's time.");
    for (_, part) in
        PARTS.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|word| word == name))
    {
        part(&bench);
    }
}

struct Bench {
    folder: tempfile::TempDir,
    bot: PathBuf,
}

impl Bench {
    fn new() -> Self {
        let folder =
            tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("there is a temporary folder");
        let bench = Self { bot: folder.path().join("bot"), folder };
        bench.compile("bot", include_str!("bot.c"));
        bench.write("maze.txt", ENDLESS_MAZE);
        bench.write("board.txt", "0001100002001200\n");
        bench
    }

    fn compile(&self, name: &str, source: &str) {
        self.write(&format!("{name}.c"), source);
        time(&mut self.command("cc", &format!("-O2 -o {name} {name}.c")), 0);
    }

    fn write(&self, name: &str, contents: &str) {
        let path = self.folder.path().join(name);
        let written = path
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(&path, contents));
        written.expect("the folder is writable");
    }

    fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(words.split(' ').filter(|word| !word.is_empty()))
            .current_dir(self.folder.path());
        // Cargo's list of library folders would slow the start of every program.
        command.env_remove("LD_LIBRARY_PATH").stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn referee(&self, words: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_referee"), words)
    }

    /// A match that ends at its move limit.
    fn long_match(&self, moves: usize, transcript: &str) -> Command {
        self.referee(&format!(
            "play maze ./bot --case maze.txt --max-moves {moves} --transcript {transcript}"
        ))
    }

    /// Matches of 7 moves, each on a maze of its own.
    fn short_matches(&self, matches: usize, jobs: usize) -> Command {
        self.with_new_run(&format!(
            "bench maze ./bot --seed 1 --size 5x5 --max-moves 7 --cases {matches} --jobs {jobs}"
        ))
    }

    fn with_new_run(&self, words: &str) -> Command {
        let run = tempfile::tempdir_in(self.folder.path()).expect("the folder is writable").keep();
        let mut command = self.referee(words);
        command.arg("--run-dir").arg(run);
        command
    }
}

/// The wall-clock time of a whole command, which must exit with `code`.
fn time(command: &mut Command, code: i32) -> Duration {
    let began = Instant::now();
    assert_eq!(command.status().expect("the command starts").code(), Some(code), "{command:?}");
    began.elapsed()
}

/// Like [`time`], on the floor's core. The cores of a virtual machine differ in speed at any moment.
fn time_on_one_core(command: &mut Command, code: i32) -> Duration {
    floor::on_one_core(|| _ = time(command, code))
}

/// A command's time, and its own peak of resident memory in MiB.
fn time_and_memory(command: &mut Command, code: i32) -> (Duration, f64) {
    let (began, mut peak) = (Instant::now(), 0.0);
    let mut child = command.spawn().expect("the command starts");
    while child.try_wait().expect("the command is a child").is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kib = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok()
        });
        peak = kib.map_or(peak, |kib| kib / 1024.0);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!(child.wait().expect("the command is a child").code(), Some(code), "{command:?}");
    (began.elapsed(), peak)
}

/// The median seconds of each measurement, taken in turns so that a slow spell hits all alike.
fn medians<const N: usize>(rounds: usize, measurements: [&dyn Fn() -> Duration; N]) -> [f64; N] {
    let rounds: Vec<[Duration; N]> =
        (0..rounds).map(|_| measurements.map(|measure| measure())).collect();
    std::array::from_fn(|which| {
        let mut times: Vec<Duration> = rounds.iter().map(|round| round[which]).collect();
        times.sort();
        times[times.len() / 2].as_secs_f64()
    })
}

fn report(what: &str, figure: f64, target: &str, is_met: bool, detail: String) {
    println!(
        "{what:<44} {figure:>8.2}  {target:<14} {:<7} {detail}",
        if is_met { "met" } else { "MISSED" }
    );
}

fn one_move(bench: &Bench) {
    let [floor, own] = medians(
        ROUNDS,
        [&|| floor::time(&bench.bot, 1, 1, MOVES), &|| {
            time_on_one_core(&mut bench.long_match(MOVES, "long.jsonl"), 1)
        }],
    );
    let detail =
        format!("{:.2} µs against {:.2} µs", own * 1e6 / MOVES as f64, floor * 1e6 / MOVES as f64);
    report("a move in the maze", own / floor, "at most 1.25", own <= 1.25 * floor, detail);
}

fn one_match(bench: &Bench) {
    let [floor, own] = medians(
        ROUNDS,
        [&|| floor::time(&bench.bot, 1, MATCHES, 7), &|| {
            time(&mut bench.short_matches(MATCHES, 1), 0)
        }],
    );
    let detail = format!(
        "{:.2} ms against {:.2} ms",
        own * 1e3 / MATCHES as f64,
        floor * 1e3 / MATCHES as f64
    );
    report("a match in the maze", own / floor, "at most 1.8", own <= 1.8 * floor, detail);
}

fn second_job(bench: &Bench) {
    if floor::cores().len() < 2 {
        return println!("a second job needs a second core");
    }
    let matches = 2 * MATCHES;
    let [floor_one, floor_two, one, two] = medians(
        ROUNDS,
        [
            &|| floor::time(&bench.bot, 1, matches, 7),
            &|| floor::time(&bench.bot, 2, matches, 7),
            &|| time(&mut bench.short_matches(matches, 1), 0),
            &|| time(&mut bench.short_matches(matches, 2), 0),
        ],
    );
    let (own, floor) = (one / two, floor_one / floor_two);
    let detail = format!("{own:.2} times as fast against {floor:.2}");
    report(
        "a second job's speed-up, share of the floor's",
        own / floor,
        "at least 0.9",
        own >= 0.9 * floor,
        detail,
    );
}

fn two_referees(bench: &Bench) {
    let play = |transcript: &str| time(&mut bench.long_match(MOVES, transcript), 1);
    let together = || {
        let began = Instant::now();
        std::thread::scope(|scope| {
            drop(["a.jsonl", "b.jsonl"].map(|name| scope.spawn(move || play(name))))
        });
        began.elapsed()
    };
    let [alone, both] = medians(ROUNDS, [&|| play("a.jsonl"), &together]);
    report(
        "two referees at once, times one",
        both / alone,
        "2 on one core",
        both < 1.5 * alone,
        String::new(),
    );
}

fn million_moves(bench: &Bench) {
    let (_, memory) = time_and_memory(&mut bench.long_match(1_000_000, "million.jsonl"), 1);
    report("MiB for a match of a million moves", memory, "under 30", memory < 30.0, String::new());
    let [verify] =
        medians(ROUNDS, [&|| time(&mut bench.referee("replay --verify million.jsonl"), 0)]);
    report(
        "million moves verified a second",
        1.0 / verify,
        "at least 1",
        verify <= 1.0,
        String::new(),
    );
}

/// It times a copy, as installing makes one. The file that the linker left takes half as long again to start.
fn solve(bench: &Bench) {
    let installed = bench.folder.path().join("referee");
    std::fs::copy(env!("CARGO_BIN_EXE_referee"), &installed).expect("the folder is writable");
    let installed = installed.to_string_lossy();
    let [floor, own] = medians(
        1001,
        [&|| time(&mut bench.command("/bin/true", ""), 0), &|| {
            time(&mut bench.command(&installed, "solve takuzu board.txt"), 0)
        }],
    );
    let detail = format!("{:.2} ms against {:.2} ms", own * 1e3, floor * 1e3);
    report("solve takuzu, times /bin/true", own / floor, "at most 2", own <= 2.0 * floor, detail);
}

fn scale(bench: &Bench) {
    let run = |matches| time_and_memory(&mut bench.short_matches(matches, floor::cores().len()), 0);
    let ((before, _), (large, memory), (after, _)) = (run(10_000), run(100_000), run(10_000));
    let (small, large) = ((before + after).as_secs_f64() / 2.0, large.as_secs_f64());
    report(
        "100,000 matches, times 10,000",
        large / small,
        "at most 11",
        large <= 11.0 * small,
        format!("{large:.1} s against {small:.1} s"),
    );
    report("MiB for 100,000 matches", memory, "under 100", memory < 100.0, String::new());
}

/// Three entries on one case of 100 MB that does not compress.
fn large_case(bench: &Bench) {
    let (mut case, folder) = (vec![0; 100_000_000], bench.folder.path());
    blake3::Hasher::new().finalize_xof().fill(&mut case);
    std::fs::write(folder.join("large.in"), &case).expect("the folder is writable");
    bench.write("large.ans", &case.len().to_string());
    ["a.sh", "b.sh", "c.sh"].iter().for_each(|name| bench.write(name, "wc -c"));
    let mut command =
        bench.referee("bench external a.sh b.sh c.sh --case large.in --jobs 1 --run-dir large");
    let (_, memory) = time_and_memory(&mut command, 0);
    let files =
        glob::glob(&format!("{}/large/**/*", folder.display())).expect("the pattern is valid");
    let bytes: u64 =
        files.flatten().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
    let (disk, most) =
        (bytes as f64 / case.len() as f64, 100.0 + case.len() as f64 / f64::from(1 << 20));
    report("a run on disk, times its large case", disk, "at most 1.5", disk <= 1.5, String::new());
    report(
        "MiB for a case of 100 MB on one job",
        memory,
        "100 and one copy",
        memory <= most,
        String::new(),
    );
}
