//! Each template's project works as it is written, or says what to add.

use std::path::Path;

use crate::support::{Desk, Ran, archives, has_tool, skip};

/// Like AtCoder's `gen`: a file under `in/` for each line of a file of seeds.
const GEN: &str = "#!/bin/sh\nmkdir -p in; n=0\nwhile read seed; do echo $((seed + 1)) > in/000$n.txt; n=$((n + 1)); done < $1 || exit\necho made\n";
const VIS: &str = "#!/bin/sh\necho Score = $(($(cat $1) * $(cat $2)))\n";
const TESTER: &str = "#!/bin/sh\necho Score = $(\"$@\") >&2\n";

fn add_tool(desk: &Desk, name: &str, text: &str) {
    desk.write(&format!("tools/src/bin/{name}.rs"), "");
    let program = format!("tools/target/release/{name}");
    desk.write(&program, text);
    desk.chmod(&program, 0o755);
}

fn scores(desk: &Desk) -> Vec<f64> {
    desk.run("bench --seeds 0-2").exits(0);
    let report = desk.run("report --json").exits(0).json();
    report["matches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|played| played["score"].as_f64().unwrap())
        .collect()
}

#[test]
fn atcoder_finds_the_tools_the_solver_and_the_library() {
    if !has_tool("c++") {
        return;
    }
    let desk = Desk::new();
    add_tool(&desk, "gen", GEN);
    add_tool(&desk, "vis", VIS);
    // A competitor's own script of this name does not make the problem interactive.
    add_tool(&desk, "tester", "#!/bin/sh\nexit 1\n");
    desk.write("tools/README.md", "Run gen, and then vis.");
    desk.write("ac-library/atcoder/all", "const int FACTOR = 7;\n");
    desk.write("experiment.py", "exit(1)\n");
    desk.write("main.cpp", "#include <atcoder/all>\n#include <cstdio>\nint main() { std::printf(\"%d\\n\", FACTOR); }\n");
    desk.run("init --template atcoder").exits(0).says("Next: referee bench");
    assert_eq!(scores(&desk), [7.0, 14.0, 21.0]);
    assert!(!desk.path("solver.cpp").exists());
    desk.write("referee.toml", desk.read("referee.toml").replace("0-99", "0-2"));
    for (cases, played) in [(2, 0), (5, 2)] {
        assert_eq!(
            desk.run(&format!("bench --cases {cases} --json")).exits(0).json()["played"],
            played
        );
    }
    desk.run("init --template atcoder").exits(2).says("referee.toml: it is there already");
}

#[test]
fn atcoder_plays_an_interactive_problem_through_its_tester() {
    if !has_tool("python3") {
        return;
    }
    let desk = Desk::new();
    add_tool(&desk, "gen", GEN);
    add_tool(&desk, "tester", TESTER);
    desk.write("solve.py", "print(2 * int(input()))\n");
    desk.run("init --template atcoder").exits(0);
    assert_eq!(scores(&desk), [2.0, 4.0, 6.0]);
}

#[test]
fn a_template_says_what_is_missing() {
    for (template, file, lack) in [
        ("atcoder", "notes.txt", "add the contest's local tools"),
        (
            "atcoder",
            "tools/src/bin/vis.rs",
            "cargo build --release --manifest-path tools/Cargo.toml",
        ),
        ("codingame", "notes.txt", "as referee.jar"),
        ("class", "grades.csv", "as submissions.zip"),
        ("chess", "notes.txt", "pip install chess"),
        ("openspiel", "notes.txt", "pip install open_spiel"),
    ] {
        let desk = Desk::new();
        desk.write(file, "mine");
        Ran::of(desk.command(&format!("init --template {template}")).env("PATH", ""))
            .exits(0)
            .says(lack);
        assert_eq!(desk.read(file), "mine");
    }
}

#[test]
fn a_generator_of_files_must_leave_one_for_each_seed() {
    let desk = Desk::new();
    add_tool(&desk, "gen", GEN);
    desk.write("judge.sh", "exit 42\n");
    desk.write("two.sh", "touch a b\n");
    for (generator, cause) in [
        ("tools/target/release/gen", "give it {seeds-file}"),
        ("true {seeds-file}", "it left no file"),
        ("sh two.sh {seeds-file}", "left several files for one seed: a, b"),
    ] {
        let line =
            format!("play external true --judge judge.sh --seed 1 --generator '{generator}'");
        desk.run(&line).exits(2).says(cause);
    }
}

#[test]
fn class_works_by_itself_and_takes_an_export_that_is_there() {
    let desk = Desk::new();
    desk.run("init try --template class").exits(0).says("Next: referee grade try");
    desk.run("grade try").exits(0);
    desk.run("report try/runs/referee --format gradebook")
        .exits(0)
        .says("right,100")
        .says("wrong,50");

    desk.write(
        "hw/the \"first\" one.zip",
        archives::zip([("ada/sum.sh", "read a b; echo $((a + b))")]),
    );
    desk.write("hw/grades.csv", "name\nada\n");
    desk.run("init hw --template class").exits(0);
    desk.run("grade hw").exits(0);
    desk.run("report hw/runs/referee --format gradebook").exits(0).says("ada,100");
}

#[test]
fn chess_and_openspiel_play_as_they_are_written() {
    let Some(python) = std::env::var_os("REFEREE_TEST_PYTHON") else {
        return skip("REFEREE_TEST_PYTHON, a Python with chess and open_spiel");
    };
    let path = std::env::var_os("PATH").unwrap();
    let folders = Path::new(&python)
        .parent()
        .map(Path::to_owned)
        .into_iter()
        .chain(std::env::split_paths(&path));
    let path = std::env::join_paths(folders).unwrap();
    for (template, flags) in [
        ("chess", "--time 1m --judge-args \"--plies 4 --go 'nodes 50'\""),
        ("openspiel", "--time 1m"),
    ] {
        let desk = Desk::new();
        let run = |line: &str| Ran::of(desk.command(line).env("PATH", &path)).exits(0);
        assert_eq!(run(&format!("init --template {template}")).stderr, "");
        let played = run(&format!("bench --cases 1 {flags} --json")).json();
        assert_eq!(
            played["programs"][0]["verdicts"],
            serde_json::json!({ "accepted": 2 }),
            "{played:#}"
        );
    }
}
