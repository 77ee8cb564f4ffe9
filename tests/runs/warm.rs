//! `bench --warm` gives the results of a cold run, or runs cold and says why.

use crate::rows;
use crate::support::{Desk, Ran, has_tool, project, skip};

/// Debian's, which has Debian's numpy.
const PYTHON: &str = "/usr/bin/python3";

/// A desk with three cases for a program that must print `ok`, and with `lib/` for its libraries.
fn desk() -> Desk {
    let desk = Desk::new();
    for case in 1..=3 {
        desk.write(&format!("cases/{case}.in"), case.to_string());
        desk.write(&format!("cases/{case}.ans"), "ok");
    }
    desk.write("lib/plain.py", "loads = []");
    desk
}

fn line(desk: &Desk, words: &str) -> String {
    let library = format!("--allow-read lib --env PYTHONPATH={:?}", desk.path("lib"));
    format!("bench external {words} --case cases --jobs 1 --run-dir run --json {library}")
}

fn bench(desk: &Desk, words: &str) -> Ran {
    desk.run(&line(desk, words)).exits(0)
}

fn messages(desk: &Desk) -> Vec<String> {
    rows(&desk.json("report run")["matches"], &["entry", "verdict", "message"])
}

#[test]
fn a_warm_run_has_the_moves_and_verdicts_of_a_cold_one() {
    if has_tool("python3") {
        let desk = desk();
        let starter = project("bots/starters/maze.py");
        let maze = |flags: &str| {
            let run = desk.json(&format!(
                "bench maze {starter:?} --cases 3 --size 4x4 --seed 1 --run-dir maze {flags}"
            ));
            let matches = rows(&desk.json("report maze")["matches"], &["verdict", "message"]);
            (rows(&run["programs"], &["warm", "accepted"]), run["played"].clone(), matches)
        };
        let (cold, warm) = (maze(""), maze("--warm"));
        assert_eq!([&cold.0[0], &warm.0[0]], ["false 3", "true 3"]);
        let history = desk.run("report maze --history").says("(warm)").stdout;
        assert!(!history.contains("the previous version"), "{history}");
        assert_eq!((cold.1, cold.2), (warm.1, warm.2));
        desk.run("report maze").says("warm");
        desk.run("replay --verify maze").exits(0);
        desk.run("grade --warm").exits(2);

        let sees = "import os, sys\nprint(repr((__name__, os.listdir(), sys.argv[1:], sys.stdin.seekable(), input(), \
                    os.environ['REFEREE_SEED'], hash('a'), sys.flags.optimize)).replace(' ', ''))";
        for (name, source) in [
            ("sees", sees),
            ("raises", "def f(): 1 / 0\nf()"),
            ("exits", "import sys\nsys.exit(3)"),
            (
                "late",
                "import atexit, threading\natexit.register(print, 'k')\nthreading.Timer(0.01, print, 'o', {'end': ''}).start()",
            ),
            ("unclosed", "out = open(1, 'w')\nout.write('ok')"),
            ("deleted", "class Last:\n    def __del__(self): print('ok')\nkept = Last()"),
            ("greedy", "import time\nkept = b'x' * (200 << 20)\ntime.sleep(9)"),
        ] {
            desk.write(&format!("{name}.py"), source);
        }
        let programs =
            "'python3 -O sees.py word' raises.py exits.py late.py unclosed.py deleted.py";
        bench(&desk, programs);
        let cold = messages(&desk);
        assert_eq!(
            rows(&bench(&desk, &format!("{programs} --warm")).json()["programs"], &["warm"]),
            ["true"; 6]
        );
        assert_eq!(messages(&desk), cold);
        let greedy = bench(&desk, "greedy.py --warm --memory 64MiB").json();
        assert_eq!(greedy["programs"][0]["verdicts"]["memory-limit"], 3);
    }
}

#[test]
fn nothing_that_a_match_does_reaches_the_next_and_the_sandbox_holds() {
    if has_tool("python3") {
        let desk = desk();
        let secret = desk.write("secret", "");
        let reads = format!(
            "try: open({secret:?}); is_confined = False\nexcept OSError: is_confined = True"
        );
        desk.write("lib/curious.py", &reads);
        desk.write("bot/own.py", "import curious\nwords = [input()]");
        let source = format!(
            "import os, plain, tempfile, time, own\n{reads}
assert is_confined and own.curious.is_confined and not plain.loads and 'LEFT' not in os.environ
plain.loads.append(1); os.environ['LEFT'] = ''
open('left', 'x'); open(tempfile.gettempdir() + '/left too', 'x')
try: os.mkdir('../left')
except PermissionError: pass
if os.fork() == 0:
    os.close(1); os.close(2); os.setsid(); time.sleep(60)
print('ok')"
        );
        desk.write("bot/main.py", source);
        let without = format!("-pthread -o without {:?}", project("tests/fixtures/without.c"));
        Ran::of(&mut desk.command_of("cc", &without)).exits(0);
        for lack in ["nothing", "namespaces"] {
            let words = format!(
                "{lack} {:?} {}",
                crate::support::REFEREE,
                line(&desk, "bot --warm --fresh")
            );
            let run = Ran::of(&mut desk.command_of(desk.path("without"), &words)).exits(0).json();
            assert_eq!(
                rows(&run["programs"], &["warm", "accepted"]),
                ["true 3"],
                "{:?}",
                messages(&desk)
            );
        }
    }
}

#[test]
fn the_generators_of_random_and_numpy_are_fresh_in_each_match() {
    let desk = desk();
    if !desk.command_of(PYTHON, "-c 'import numpy'").output().is_ok_and(|run| run.status.success())
    {
        return skip("python3-numpy");
    }
    for (name, draw) in [("plain", "random.random()"), ("array", "numpy.random.random()")] {
        desk.write(
            &format!("{name}_bot.py"),
            format!("#!{PYTHON}\nimport numpy, random\nprint({draw})"),
        );
    }
    let run = bench(&desk, "plain_bot.py array_bot.py --warm").json();
    assert_eq!(rows(&run["programs"], &["warm"]), ["true"; 2]);
    assert_eq!(std::collections::HashSet::<String>::from_iter(messages(&desk)).len(), 6);
}

#[test]
fn a_program_that_a_fork_would_change_runs_cold_with_the_reason() {
    if has_tool("python3") {
        let desk = desk();
        let table = [
            (
                "import threading, time\nthreading.Thread(target=time.sleep, args=[9], daemon=True).start()",
                "starts threads",
            ),
            ("import sys\nprint('Hello', file=sys.stderr)", "loading it prints"),
            ("import random\nrandom.seed(1)", "sets up a random generator"),
            ("import random\ndice = random.Random()", "sets up a random generator"),
            ("log = open('log', 'w')", "opens or writes files"),
        ];
        for (library, reason) in table {
            desk.write("lib/odd.py", library);
            desk.write("bot.py", "import odd\nprint('ok')");
            let run = bench(&desk, "bot.py --warm").says("bot runs cold").says(reason).json();
            assert_eq!(rows(&run["programs"], &["warm", "accepted"]), ["false 3"]);
        }
        desk.write("shadow/main.py", "import json\nprint(json.word)");
        desk.write("shadow/json.py", "word = 'ok'");
        bench(&desk, "shadow 'echo ok' --warm")
            .says("its own module json")
            .says("not a Python script");

        desk.write("lib/odd.py", "import os\nword = os.environ.get('WORD')");
        desk.write("bot.py", "import os\nos.environ['WORD'] = 'ok'\nimport odd\nprint(odd.word)");
        assert_eq!(
            rows(&bench(&desk, "bot.py --warm").json()["programs"], &["warm", "accepted"]),
            ["true 3"]
        );
    }
}

#[test]
fn a_benchmark_that_is_mostly_start_up_suggests_the_flag() {
    if has_tool("python3") {
        let desk = desk();
        desk.write("lib/heavy.py", "import time\nwhile time.process_time() < 0.08: pass");
        desk.write("bot.py", "import heavy");
        let flags = format!("--allow-read lib --env PYTHONPATH={:?}", desk.path("lib"));
        let line = format!("bench takuzu bot.py --cases 20 --seed 1 {flags}");
        desk.run(&line).exits(0).says("--warm does that only once");
        assert!(!desk.run(&format!("{line} --warm")).exits(0).stderr.contains("--warm"));
    }
}
