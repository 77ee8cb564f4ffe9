//! Ordinary projects build without being told how.

use crate::play;
use crate::support::{BOARD_ANSWER, Desk, Ran, has_tool};

/// Plays a folder of these files, in which `ANSWER` stands for the answer.
fn play_folder(files: &[(&str, &str)]) -> Ran {
    let desk = Desk::new();
    for (name, text) in files {
        desk.write(&format!("bot/{name}"), text.replace("ANSWER", BOARD_ANSWER));
    }
    play(&desk, "bot")
}

const C_MAIN: &str = "#include <stdio.h>\nint main(void) { puts(WORD); }";
const C_WHOLE: &str = "#include <stdio.h>\nint main(void) { puts(\"ANSWER\"); }";

#[test]
fn a_makefile_builds_the_program_whatever_it_calls_it() {
    if has_tool("make") {
        let make = "all: out/solver run_tests\r\nout/solver run_tests: src/a.c\r\n\
                    \tmkdir -p out && $(CC) -DWORD='\"ANSWER\"' -o $@ $^\r\n";
        let stale = ("out/solver", "built on another machine");
        play_folder(&[("Makefile", make), ("src/a.c", C_MAIN), stale]).exits(0);
        play_folder(&[("hw/Makefile", make), ("hw/src/a.c", C_MAIN), ("report.pdf", "")]).exits(0);
        let foreign = ("makefile", "solver: a.c\n\tno-such-compiler a.c");
        play_folder(&[foreign, ("a.c", C_WHOLE)]).exits(0);
        play_folder(&[foreign, ("a.c", C_MAIN)]).exits(1).says("no-such-compiler");
        play_folder(&[("Makefile", "all: a b"), ("a.c", C_WHOLE), ("b.c", C_WHOLE)])
            .exits(1)
            .says("the programs a, b; start one with run");
    }
}

#[test]
fn tests_and_leftovers_are_not_compiled() {
    let broken = "#include <no-such-framework.h>\n";
    play_folder(&[
        ("src/solve.c", &format!("#include \"word.h\"\n{C_MAIN}")),
        ("include/word.h", "#define WORD \"ANSWER\""),
        ("test/check.c", broken),
        ("solve_test.c", broken),
        ("__MACOSX/._solve.c", broken),
        ("src/._solve.c", broken),
        (".vscode/a.c", broken),
        ("build.sh", "exit 1"),
    ])
    .exits(0);
}

#[test]
fn a_java_project_runs_the_class_that_uses_the_others() {
    if has_tool("javac") {
        let class = |name: &str, body: &str| {
            format!(
                "package edu; public class {name} {{ public static void main(String[] a) {{ {body} }} static String word = \"ANSWER\"; }}"
            )
        };
        play_folder(&[
            ("src/edu/Board.java", &class("Board", "")),
            ("src/edu/Solver (1).java", &class("Solver", "System.out.println(Board.word);")),
            ("test/edu/SolverTest.java", "import org.junit.Test; class SolverTest {}"),
        ])
        .exits(0);
    }
}

#[test]
fn a_script_is_told_from_its_helpers_tests_and_earlier_copies() {
    if has_tool("python3") {
        play_folder(&[
            ("solve.py", "print('first try')"),
            ("solve (2).py", "print('second try')"),
            ("solve (10).py", "from brain import word\nprint(word)"),
            ("brain.py", "word = 'old'"),
            ("brain (1).py", "word = 'ANSWER'"),
            ("test_solve.py", "import solve"),
            (".ipynb_checkpoints/solve-checkpoint.py", ""),
            ("venv/lib/main.py", ""),
            ("report.pdf", ""),
        ])
        .exits(0);
    }
}

#[test]
fn a_real_ambiguity_lists_the_candidates_and_main_settles_it() {
    let files = [("plot.sh", "exit 1"), ("solve.sh", "echo ANSWER")];
    play_folder(&files)
        .exits(2)
        .says("any of plot.sh, solve.sh could be the program; name one as main");
    play_folder(&[files[0], files[1], ("entry.toml", "main = 's*.sh'")]).exits(0);
    play_folder(&[files[0], files[1], ("entry.toml", "main = 'x.sh'")]).says("no file matches");
}

#[test]
fn a_match_and_a_benchmark_say_what_was_chosen() {
    let desk = Desk::new();
    desk.write("bot/solve.sh", format!("echo {BOARD_ANSWER}"));
    desk.write("bot/test_solve.sh", "");
    let note = "bot: took solve.sh as the main file";
    assert_eq!(play(&desk, "bot --json").says(&format!("note: {note}")).json()["notes"][0], note);
    desk.run("bench takuzu bot --case board.txt").exits(0).says(note);
}
