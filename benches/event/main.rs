//! An event of 300 entrants and 3,000 submissions, with 500 pages open: how soon a submission is
//! acknowledged, how soon an idle server shows a verdict, and in how much memory.
//!
//! `cargo bench --bench event`

#[path = "../../tests/serve/client.rs"]
mod client;

use std::fs;
use std::io::{BufRead, Read, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use client::{Server, form};
use serde_json::Value;

const ENTRANTS: usize = 300;
const PAGES: usize = 500;
const SUBMISSIONS: usize = 3000;
const TASKS: usize = 8;
const CASES: usize = 10;
/// All the submissions of a long contest come within 100 s.
const GAP: Duration = Duration::from_micros(33_333);
const SENDERS: usize = 20;
const IDLE_SUBMISSIONS: usize = 20;
const RIGHT: &str = "read a; echo $a\n";

fn main() -> ExitCode {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let folder = folder.path();
    let links = write_event(folder);
    let server = Server::start(referee(folder).args(["serve", "--grade"]).stderr(Stdio::null()));
    let (sender, verdicts) = mpsc::channel();
    let (acknowledged, slowest_verdict, memory) = std::thread::scope(|scope| {
        for page in 0..PAGES {
            let (server, link) = (&server, links.get(page).map_or("", String::as_str));
            let sender = (page == 0).then(|| sender.clone());
            scope.spawn(move || keep_page_open(server, link, sender));
        }
        let (began, server, links) = (Instant::now(), &server, &links);
        let send = move |first: usize| {
            Vec::from_iter((first..SUBMISSIONS).step_by(SENDERS).map(|number| {
                // The time counts from when the submission was due, so a slow answer hides no later wait.
                let due = began + GAP * number as u32;
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                submit(server, &links[number % ENTRANTS], number);
                due.elapsed()
            }))
        };
        let senders = Vec::from_iter((0..SENDERS).map(|first| scope.spawn(move || send(first))));
        let mut acknowledged =
            Vec::from_iter(senders.into_iter().flat_map(|one| one.join().unwrap()));
        acknowledged.sort();
        while server.json("/table")["isProvisional"] == true {
            std::thread::sleep(Duration::from_millis(200));
        }
        println!(
            "{SUBMISSIONS} submissions were sent and judged in {:.0} s",
            began.elapsed().as_secs_f64()
        );
        let verdict_times = (0..IDLE_SUBMISSIONS).map(|turn| {
            std::thread::sleep(Duration::from_secs(2));
            let (began, id) = (Instant::now(), submit(server, &links[0], 3 * turn));
            while verdicts.recv().unwrap() < id {}
            began.elapsed()
        });
        let measured = (acknowledged, verdict_times.max().unwrap(), server.peak_mebibytes());
        let child = rustix::process::Pid::from_child(&server.child);
        rustix::process::kill_process(child, rustix::process::Signal::TERM).unwrap();
        measured
    });
    let (median, sync) = (acknowledged[SUBMISSIONS / 2], time_to_sync(folder));
    println!(
        "the median acknowledgement took {median:.1?}, {:.1} times a bare write and sync",
        median.div_duration_f64(sync)
    );
    let rows = [
        (
            "acknowledgement at the 99th percentile, ms",
            1e3 * acknowledged[SUBMISSIONS * 99 / 100].as_secs_f64(),
            200.0,
        ),
        (
            "slowest verdict on an idle server, with its own play, ms",
            1e3 * slowest_verdict.as_secs_f64(),
            1e3,
        ),
        ("peak memory, MiB", memory, 300.0),
    ];
    for (what, measured, target) in rows {
        println!("{what:58}{measured:8.1}   target {target}");
    }
    ExitCode::from(u8::from(rows.iter().any(|(_, measured, target)| measured >= target)))
}

fn referee(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_referee"));
    command.current_dir(folder).env("REFEREE_CACHE_DIR", folder.join("cache"));
    command
}

/// Returns what the paths of each entrant start with.
fn write_event(folder: &Path) -> Vec<String> {
    fs::create_dir(folder.join("cases")).unwrap();
    for (case, extension) in (0..CASES).flat_map(|case| [(case, "in"), (case, "ans")]) {
        fs::write(folder.join(format!("cases/{case}.{extension}")), format!("{case}\n")).unwrap();
    }
    let tasks = (0..TASKS).map(|task| {
        format!("[[task]]\nname = 't{task}'\ngame = 'external'\ncase-files = ['cases']\n")
    });
    fs::write(
        folder.join("referee.toml"),
        format!("[event]\nranking = 'icpc'\ninterval = '0s'\n{}", String::from_iter(tasks)),
    )
    .unwrap();
    let names = (0..ENTRANTS).map(|number| format!("team {number}"));
    let invited = referee(folder).args(["event", "invite", "--json"]).args(names).output().unwrap();
    let invited: Value = serde_json::from_slice(&invited.stdout).unwrap();
    let key = |entrant: &Value| {
        format!("/{}", entrant["link"].as_str().unwrap().rsplit('/').nth(1).unwrap())
    };
    invited["entrants"].as_array().unwrap().iter().map(key).collect()
}

/// Every third submission is right, and the others fail at the second case. Returns its id.
fn submit(server: &Server, link: &str, number: usize) -> u64 {
    let source = format!(
        "# {number} {}\n{}",
        "-".repeat(2000),
        if number.is_multiple_of(3) { RIGHT } else { "echo 0\n" }
    );
    let (kind, body) =
        form(&[("problem", &format!("t{}", number / 7 % TASKS))], &[("main.sh", &source)]);
    let reply = server.connect_as(link).post("/api/contests/contest/submissions", "", kind, &body);
    reply.json(201)["id"].as_str().unwrap().parse().unwrap()
}

/// Does as the page does: it fetches each part whose tag has changed. `verdicts` hears of the last
/// submission once that is judged.
fn keep_page_open(server: &Server, link: &str, verdicts: Option<mpsc::Sender<u64>>) {
    let (mut news, mut requests, mut known) =
        (server.connect_as(link), server.connect_as(link), Value::Null);
    assert_eq!(news.get("/news", "").status, 200);
    for line in news.stream.by_ref().lines().map_while(Result::ok) {
        let Some(Ok(tags)) = line.strip_prefix("data:").map(serde_json::from_str::<Value>) else {
            continue;
        };
        for part in ["own", "table"].into_iter().filter(|part| tags[part] != known[part]) {
            let reply = loop {
                match requests.get(&format!("/{part}"), "Accept-Encoding: gzip\r\n") {
                    // The server closes a connection that has lain idle.
                    reply if reply.status == 0 => {
                        match std::net::TcpStream::connect(&server.address) {
                            Ok(stream) => requests.stream = std::io::BufReader::new(stream),
                            Err(_) => return,
                        }
                    }
                    reply => break reply,
                }
            };
            assert_eq!(reply.status, 200);
            if let Some(verdicts) = verdicts.as_ref().filter(|_| part == "own") {
                let own = reply.json(200);
                let last = own["submissions"]
                    .as_array()
                    .unwrap()
                    .last()
                    .filter(|last| last["state"] == "judged");
                last.into_iter()
                    .for_each(|last| verdicts.send(last["id"].as_u64().unwrap()).unwrap());
            }
        }
        known = tags;
    }
}

/// The median time that this disk takes to write and sync a small file.
fn time_to_sync(folder: &Path) -> Duration {
    let mut times = Vec::from_iter((0..51).map(|number| {
        let (began, mut file) =
            (Instant::now(), fs::File::create(folder.join(format!("sync-{number}"))).unwrap());
        file.write_all(&[0; 4096]).and_then(|()| file.sync_all()).unwrap();
        began.elapsed()
    }));
    times.sort();
    times[25]
}
