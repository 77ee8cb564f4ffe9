//! BAPCtools on the same work, where its `bt` command is on the `PATH` or in `BT`.

use std::process::Stdio;
use std::time::Instant;

use crate::{Bench, MOVES, floor, medians};

const MATCHES: usize = 200;

/// Sends as many views as its input file says, and takes a line for each.
const VALIDATOR: &str = r#"#include <stdio.h>
#include <unistd.h>
int main(int count, char **words) {
    int moves;
    char line[64];
    if (count < 2 || fscanf(fopen(words[1], "r"), "%d", &moves) != 1) return 1;
    while (moves--)
        if (write(1, "continue\n |#\n @ \n---\n.\n", 23) < 0 || read(0, line, sizeof line) <= 0) return 43;
    return write(1, "finished\n7\n", 11) < 0 || read(0, line, sizeof line) != 0 ? 43 : 42;
}
"#;

const PROBLEM: &str = "problem_format_version: 2025-09\ntype: interactive\nname: Views\n\
                       uuid: 6c1c5a0e-7d3b-4b0a-9d55-0e5f3b1f7a11\nlimits:\n  time_limit: 60\n";

pub fn compare(bench: &Bench) {
    let bt = std::env::var("BT").unwrap_or_else(|_| "bt".to_owned());
    if bench.command(&bt, "--help").status().is_err() {
        return println!("BAPCtools is not installed, so it is left out");
    }
    for (name, cases, moves) in [("one", 1, 7), ("long", 1, MOVES), ("many", MATCHES + 1, 7)] {
        bench.write(&format!("{name}/problem.yaml"), PROBLEM);
        bench.write(&format!("{name}/statement/problem.en.tex"), "\\problemname{Views}\n");
        bench.write(&format!("{name}/output_validator/validator.c"), VALIDATOR);
        bench.write(&format!("{name}/submissions/accepted/bot.c"), include_str!("bot.c"));
        for case in 0..cases {
            bench.write(&format!("{name}/data/secret/{case}.in"), &format!("{moves} {case}\n"));
            bench.write(&format!("{name}/data/secret/{case}.ans"), "");
        }
    }
    let run = |name: &str| {
        let mut command = bench.command(&bt, "run --no-generate --no-bar --jobs 1");
        command.current_dir(bench.folder.path().join(name)).stderr(Stdio::piped());
        let began = Instant::now();
        let printed = command.stdout(Stdio::piped()).output().expect("BAPCtools starts");
        let time = began.elapsed();
        // It exits 1 on any warning, such as for a missing PyPy, so its verdict is read instead.
        let printed =
            String::from_utf8_lossy(&[printed.stdout, printed.stderr].concat()).into_owned();
        assert!(printed.contains(" AC "), "{printed}");
        time
    };
    // A package of one short match gives its start-up time, which is not held against it.
    let [start_up, long, many, floor_long, floor_many] = medians(
        3,
        [
            &|| run("one"),
            &|| run("long"),
            &|| run("many"),
            &|| floor::time(&bench.bot, 1, 1, MOVES),
            &|| floor::time(&bench.bot, 1, MATCHES, 7),
        ],
    );
    println!(
        "{:<44} {:>8.2}",
        "BAPCtools: a move, times the floor",
        (long - start_up) / floor_long
    );
    println!(
        "{:<44} {:>8.2}",
        "BAPCtools: a match, times the floor",
        (many - start_up) / floor_many
    );
}
