//! Matches with an outside judge or with rivals, beside other runners with the same judge and bot.
//!
//! referee stands between the two programs, so a move is four context switches and eight system calls,
//! twice the floor's. About half of a short match is the two programs' own start and end. There the
//! programs share one core, while referee uses another to copy cases and write transcripts.
//!
//! BAPCtools is measured where `bt` is on the `PATH` or in `BT`. Kattis's runner is measured where
//! `python3`, or the interpreter in `PYTHON`, has problemtools.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::{Bench, MATCHES, MOVES, ROUNDS, floor, medians, report, time, time_on_one_core};

const PROBLEM: &str = "problem_format_version: 2025-09\ntype: interactive\nname: Views\n\
                       uuid: 6c1c5a0e-7d3b-4b0a-9d55-0e5f3b1f7a11\nlimits:\n  time_limit: 60\n";

/// A way to play the package of this name.
type Runner<'a> = &'a dyn Fn(&str) -> Duration;

pub fn interactive(bench: &Bench) {
    bench.compile("judge", include_str!("judge.c"));
    let packages = [("one", 1, 7), ("long", 1, MOVES), ("many", MATCHES + 1, 7)];
    for (name, cases, moves) in packages {
        bench.write(&format!("{name}/problem.yaml"), PROBLEM);
        bench.write(&format!("{name}/statement/problem.en.tex"), "\\problemname{Views}\n");
        bench.write(&format!("{name}/output_validator/validator.c"), include_str!("judge.c"));
        bench.write(&format!("{name}/submissions/accepted/bot.c"), include_str!("bot.c"));
        for case in 0..cases {
            bench.write(&format!("{name}/data/secret/{case}.in"), &format!("{moves} {case}\n"));
            bench.write(&format!("{name}/data/secret/{case}.ans"), "");
        }
    }
    let [a_move, a_match] = ratios(bench, ROUNDS, &|name| referee(bench, name));
    report("a move with an interactive judge", a_move, "at most 2.4", a_move <= 2.4, String::new());
    report("a short match with that judge", a_match, "at most 3.0", a_match <= 3.0, String::new());
    let peer = |name: &str, runner: Option<Runner<'_>>| match runner {
        Some(runner) => {
            let [a_move, a_match] = ratios(bench, 3, runner);
            println!("  {name}: {a_move:.2} times the floor a move, and {a_match:.2} a match");
        }
        None => println!("  {name} is not installed, so it is left out"),
    };
    let runner = kattis_runner(bench);
    let kattis = |name: &str| kattis(bench, runner.as_deref().unwrap_or_default(), name);
    peer("Kattis's runner", runner.is_some().then_some(&kattis));
    let bt = std::env::var("BT").unwrap_or_else(|_| "bt".to_owned());
    let bapctools = |name: &str| bapctools(bench, &bt, name);
    peer("BAPCtools", bench.command(&bt, "--help").status().is_ok().then_some(&bapctools));
}

/// A move's and a match's time over the floor's. Start-up, the time of one short match, is left out.
fn ratios(bench: &Bench, rounds: usize, run: Runner<'_>) -> [f64; 2] {
    let [start_up, long, many, floor_long, floor_many] = medians(
        rounds,
        [
            &|| run("one"),
            &|| run("long"),
            &|| run("many"),
            &|| floor::time(&bench.bot, 1, 1, MOVES),
            &|| floor::time(&bench.bot, 1, MATCHES, 7),
        ],
    );
    [(long - start_up) / floor_long, (many - start_up) / floor_many]
}

fn referee(bench: &Bench, name: &str) -> Duration {
    let words = "bench external ./bot --judge ./judge --interactive --jobs 1";
    let mut command = bench.with_new_run(&format!("{words} --case {name}/data/secret"));
    if name == "long" { time_on_one_core(&mut command, 0) } else { time(&mut command, 0) }
}

fn kattis_runner(bench: &Bench) -> Option<String> {
    let python = std::env::var("PYTHON").unwrap_or_else(|_| "python3".to_owned());
    let script = "from problemtools.run import get_tool_path; print(get_tool_path('interactive'))";
    let found = bench.command(&python, "-c").arg(script).stdout(Stdio::piped()).output().ok()?;
    found.status.success().then(|| String::from_utf8_lossy(&found.stdout).trim().to_owned())
}

/// It joins the two programs' pipes and logs nothing. It gets one core, as the floor does.
fn kattis(bench: &Bench, runner: &str, name: &str) -> Duration {
    let cases = bench.folder.path().join(name).join("data/secret").read_dir();
    let cases = cases.expect("the package was written").count() / 2;
    floor::on_one_core(|| {
        for case in 0..cases {
            let words = format!("1 60 ./judge {name}/data/secret/{case}.in ; ./bot");
            let ran = bench.command(runner, &words).stdout(Stdio::piped()).output();
            let printed = ran.expect("the runner starts").stdout;
            // It prints the judge's wait status first.
            assert!(printed.starts_with(format!("{} ", 42 << 8).as_bytes()), "{printed:?}");
        }
    })
}

fn bapctools(bench: &Bench, bt: &str, name: &str) -> Duration {
    let mut command = bench.command(bt, "run --no-generate --no-bar --jobs 1");
    command.current_dir(bench.folder.path().join(name)).stderr(Stdio::piped());
    let began = Instant::now();
    let printed = command.stdout(Stdio::piped()).output().expect("BAPCtools starts");
    let time = began.elapsed();
    // It exits 1 on any warning, such as for a missing PyPy, so its verdict is read instead.
    let printed = String::from_utf8_lossy(&[printed.stdout, printed.stderr].concat()).into_owned();
    assert!(printed.contains(" AC "), "{printed}");
    time
}

pub fn seats(bench: &Bench) {
    const WIDTH: usize = 500;
    bench.compile("seats_judge", include_str!("seats_judge.c"));
    bench.compile("mower", &format!("#define WIDTH {WIDTH}\n{}", include_str!("mower.c")));
    bench.write("moves.txt", &MOVES.to_string());
    // Each seat has a half of its own, and fills it.
    let row = |first: char| format!("|{first}{}|\n", " ".repeat(WIDTH - 1));
    let half = |seat| row(seat) + &row(' ').repeat(MOVES / 2 / WIDTH - 1);
    let edge = format!("+{}+\n", "-".repeat(WIDTH));
    bench.write("field.txt", &format!("{edge}{}{}{edge}", half('1'), half('2')));
    let play = |words: &str| {
        time_on_one_core(&mut bench.referee(&format!("play {words} --transcript t.jsonl")), 0)
    };
    let [floor, judged, cycles] = medians(
        ROUNDS,
        [
            &|| floor::time(&bench.bot, 1, 1, MOVES),
            &|| {
                play(
                    "external ./bot ./bot --judge ./seats_judge --convention seats --case moves.txt",
                )
            },
            &|| play("light-cycles ./mower ./mower --case field.txt --radius 1"),
        ],
    );
    let [judged, cycles] = [judged / floor, cycles / floor];
    report("a move through a seats judge", judged, "at most 2.6", judged <= 2.6, String::new());
    report(
        "a move in light-cycles, at radius 1",
        cycles,
        "at most 1.5",
        cycles <= 1.5,
        String::new(),
    );
}
