//! A whole problem package, graded by referee and by BAPCtools with the same number of jobs.
//!
//! BAPCtools is measured where `bt` is on the `PATH` or in `BT`.

use std::cell::Cell;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::{Bench, floor, medians};

const ROUNDS: usize = 3;
const CASES: usize = 60;
const PROBLEM: &str = "problem_format_version: 2025-09\nname: Sum\n\
                       uuid: 0b6f4a52-52c1-4c0e-8a43-7a2f9d6e1c35\nlimits:\n  time_limit: 10\n";

const IN_C: &str = "#include <stdio.h>
int main(void) {
    long long sum = 0, next;
    while (scanf(\"%lld\", &next) == 1) sum += next;
    printf(\"%lld\\n\", sum);
}
";
const IN_CPP: &str = "#include <iostream>
int main() {
    long long sum = 0;
    for (long long next; std::cin >> next;) sum += next;
    std::cout << sum << '\\n';
}
";
const IN_PYTHON: &str = "print(sum(map(int, input().split())))\n";
const EDITED: &str = "accepted/sum.c";

/// Each submission's path, its source, and BAPCtools's word for its verdict. None is too slow, since
/// that would mostly measure how long each tool lets it run on.
fn submissions() -> [(&'static str, String, &'static str); 5] {
    [
        (EDITED, IN_C.to_owned(), "AC"),
        ("accepted/sum.cpp", IN_CPP.to_owned(), "AC"),
        ("accepted/sum.py", IN_PYTHON.to_owned(), "AC"),
        ("wrong_answer/overflow.c", IN_C.replace("\", sum)", "\", sum & 0xffffffff)"), "WA"),
        (
            "run_time_error/short.c",
            IN_C.replace("sum);", "sum);\n    return sum > 1LL << 40;"),
            "RTE",
        ),
    ]
}

/// Grades the package in a folder. It is also told which submission has just been edited, if any.
type Tool<'a> = &'a dyn Fn(&str, Option<&str>) -> Duration;

pub fn whole(bench: &Bench) {
    let bt = std::env::var("BT").unwrap_or_else(|_| "bt".to_owned());
    let has_bapctools = bench.command(&bt, "--help").status().is_ok();
    let own: Tool<'_> = &|folder, _| referee(bench, folder);
    let peer: Tool<'_> = &|folder, edited| match has_bapctools {
        true => bapctools(bench, &bt, folder, edited),
        false => Duration::ZERO,
    };
    // Each first grading gets a new copy of the package, with empty caches.
    let copies = Cell::new(0);
    let folder = || format!("copy{}", copies.get());
    let first = |tool: Tool<'_>| {
        copies.set(copies.get() + 1);
        write_package(bench, &folder());
        tool(&folder(), None)
    };
    let edit = |tool: Tool<'_>| {
        let source = IN_C.replace("sum += next", "sum = next + sum");
        bench.write(&format!("{}/sum/submissions/{EDITED}", folder()), &source);
        tool(&folder(), Some(EDITED))
    };
    let [own_first, own_edit, peer_first, peer_edit] =
        medians(ROUNDS, [&|| first(own), &|| edit(own), &|| first(peer), &|| edit(peer)]);
    println!("a whole package takes {own_first:.2} s, and {own_edit:.2} s after an edit");
    match has_bapctools {
        true => println!("  BAPCtools: {peer_first:.2} s, and {peer_edit:.2} s after an edit"),
        false => println!("  BAPCtools is not installed, so it is left out"),
    }
}

/// The cases grow evenly in their logarithm, from one number to 100,000.
fn write_package(bench: &Bench, folder: &str) {
    let write = |name: &str, contents: &str| bench.write(&format!("{folder}/sum/{name}"), contents);
    write("problem.yaml", PROBLEM);
    write("statement/problem.en.tex", "\\problemname{Sum}\n");
    for (name, source, _) in submissions() {
        write(&format!("submissions/{name}"), &source);
    }
    for case in 0..CASES {
        let count = 1e5f64.powf(case as f64 / (CASES - 1) as f64) as u64;
        let numbers = (0..count).map(|index| (index + case as u64) * 2_654_435_761 % 1_000_000_000);
        let line = Vec::from_iter(numbers.clone().map(|number| number.to_string())).join(" ");
        let name = format!("data/{}/{case:02}", if case < 2 { "sample" } else { "secret" });
        write(&format!("{name}.in"), &format!("{line}\n"));
        write(&format!("{name}.ans"), &format!("{}\n", numbers.sum::<u64>()));
    }
}

/// It exits 0 only if every submission does as its folder says.
fn referee(bench: &Bench, folder: &str) -> Duration {
    let mut command = bench.referee(&format!("grade sum --jobs {}", floor::cores().len()));
    let folder = bench.folder.path().join(folder);
    crate::time(command.env("REFEREE_CACHE_DIR", folder.join("cache")).current_dir(folder), 0)
}

/// `--all` makes it play every case, as referee does. After an edit it is told what to play.
fn bapctools(bench: &Bench, bt: &str, folder: &str, edited: Option<&str>) -> Duration {
    let jobs = floor::cores().len();
    let only = edited.map(|name| format!("submissions/{name}")).unwrap_or_default();
    let words = format!(
        "run --no-generate --no-bar --all --no-test-case-sanity-checks --jobs {jobs} {only}"
    );
    let mut command = bench.command(bt, &words);
    let folder = bench.folder.path().join(folder);
    command.env("TMPDIR", &folder).current_dir(folder.join("sum"));
    let began = Instant::now();
    let ran = command.stdout(Stdio::piped()).stderr(Stdio::piped()).output();
    let (time, ran) = (began.elapsed(), ran.expect("BAPCtools starts"));
    // It exits 1 on any warning, so its verdicts are read instead.
    let printed = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    for (name, _, verdict) in submissions() {
        let says_it = |line: &str| line.contains(name) && line.contains(&format!(" {verdict} "));
        let is_left_out = edited.is_some_and(|edited| edited != name);
        assert!(is_left_out || printed.lines().any(says_it), "{printed}");
    }
    time
}
