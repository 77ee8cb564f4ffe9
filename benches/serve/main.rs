//! How quickly `serve` shows a large run, in how much memory, and what its viewers cost a run;
//! and how soon `serve --grade` shows a change.
//!
//! `cargo bench --bench serve [-- MATCHES]`

#[path = "../../tests/serve/client.rs"]
mod client;
mod following;

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use client::Server;

const MATCHES: usize = 100_000;
const VIEWERS: usize = 200;
const REPLAYS: usize = 50;
const ROUNDS: usize = 3;

fn main() -> ExitCode {
    let matches = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(MATCHES);
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    play(folder, "large", matches);

    let began = Instant::now();
    let server = Server::start(referee(folder).args(["serve", "large"]));
    assert_eq!(server.get("/").status, 200);
    assert_eq!(server.json("/results")["tasks"][0]["caseCount"], matches / 2);
    let first_page = began.elapsed().as_secs_f64();
    let replays = (1..=REPLAYS).map(|turn| {
        let (began, case) = (Instant::now(), (matches / 2 * turn).div_ceil(REPLAYS));
        let found = server.json(&format!("/match?task=maze&on={case}&entry=explorer"));
        assert!(found["replays"]["explorer"].is_object());
        began.elapsed().as_secs_f64()
    });
    let slowest_replay = replays.fold(0.0, f64::max);
    let memory = server.peak_mebibytes();
    drop(server);

    let (mut alone, mut watched) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        alone.push(play(folder, &format!("alone-{round}"), matches / 5));
        watched.push(play_watched(folder, &format!("watched-{round}"), matches / 5));
    }
    let slowdown = 100.0 * (median(watched) / median(alone) - 1.0);

    let slowest_change = following::slowest_change(&folder.join("followed"));

    let rows = [
        (
            "slowest change to its new result, with a slow shim, ms".to_owned(),
            1e3 * slowest_change,
            2e3,
        ),
        (format!("first page of {matches} matches, from the start, ms"), 1e3 * first_page, 1e3),
        (format!("slowest of {REPLAYS} replays, ms"), 1e3 * slowest_replay, 200.0),
        ("peak memory, MiB".to_owned(), memory, 200.0),
        (format!("a run with {VIEWERS} viewers, % slower"), slowdown, 10.0),
    ];
    for (what, measured, target) in &rows {
        println!("{what:56}{measured:8.1}   target {target}");
    }
    ExitCode::from(u8::from(rows.iter().any(|(_, measured, target)| measured >= target)))
}

fn referee(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_referee"));
    command.current_dir(folder).env("REFEREE_CACHE_DIR", folder.join("cache"));
    command
}

/// Plays a run on every core, and returns the seconds that it took.
fn play(folder: &Path, run: &str, matches: usize) -> f64 {
    let mut command = referee(folder);
    command
        .args("bench maze builtin:explorer builtin:wall-follower --size 4x4 --seed 1".split(' '));
    command.args(["--run-dir", run, "--cases", &(matches / 2).to_string()]);
    let began = Instant::now();
    assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
    began.elapsed().as_secs_f64()
}

/// Each viewer does as the page does: it fetches the results whenever it hears of new ones.
/// They run on this machine, so their own work counts against the server.
fn play_watched(folder: &Path, run: &str, matches: usize) -> f64 {
    play(folder, run, 2);
    let server = Server::start(referee(folder).args(["serve", run]));
    let (address, fetches) = (server.address.clone(), AtomicUsize::new(0));
    std::thread::scope(|scope| {
        for _ in 0..VIEWERS {
            let (mut events, mut requests) = (server.connect(), server.connect());
            assert_eq!(events.get("/events", "").status, 200);
            let (address, fetches) = (&address, &fetches);
            scope.spawn(move || {
                while events.next_event() {
                    // The server closes a connection that has lain idle.
                    while requests.get("/results", "Accept-Encoding: gzip\r\n").status == 0 {
                        let Ok(stream) = std::net::TcpStream::connect(address) else { return };
                        requests.stream = std::io::BufReader::new(stream);
                    }
                    fetches.fetch_add(1, Ordering::Relaxed);
                }
            });
        }
        let seconds = play(folder, run, matches);
        drop(server);
        let updates = fetches.load(Ordering::Relaxed) / VIEWERS;
        println!("{run}: {seconds:.1} s, with {updates} updates for each viewer");
        seconds
    })
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
