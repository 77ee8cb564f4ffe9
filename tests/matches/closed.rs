//! An entry starts neither referee's own solvers nor the organiser's private programs.

use std::os::unix::fs::symlink;

use crate::support::{BOARD_ANSWER, Desk, REFEREE, Ran, has_tool, skip};

/// Runs as an organiser whose `PATH` starts with `tools/bin`.
fn run(desk: &Desk, line: &str) -> Ran {
    let path = format!("{}:/usr/bin:/bin", desk.path("tools/bin").display());
    Ran::of(desk.command(line).env("PATH", path).env("HOME", desk.path("home")))
}

fn play(desk: &Desk, words: &str) -> Ran {
    run(desk, &format!("play takuzu {words} --case board.txt --time 1m --output-limit 1GiB"))
}

fn executable(desk: &Desk, name: &str, text: &str) -> String {
    let path = desk.write(name, text);
    desk.chmod(name, 0o755);
    path.display().to_string()
}

/// An installation on the `PATH` that is opened whole for its `lua`, which is really a shell.
fn desk_with_tools() -> Desk {
    let desk = Desk::new();
    desk.write("tools/lib/library", "");
    std::fs::create_dir(desk.path("tools/bin")).unwrap();
    std::fs::copy("/bin/sh", desk.path("tools/bin/lua")).unwrap();
    desk
}

/// Each way for an entry to start `program`, as a `PROGRAM` argument and the verdict when it cannot.
fn routes(desk: &Desk, program: &str, arguments: &str) -> Vec<(&'static str, &'static str)> {
    let name = program.rsplit('/').next().unwrap();
    desk.write("named/entry.toml", format!("run = '{name} {arguments}'"));
    desk.write("absolute/entry.toml", format!("run = '{program} {arguments}'"));
    desk.write("linked/entry.toml", format!("run = './lua {arguments}'"));
    symlink(program, desk.path("linked/lua")).unwrap();
    desk.write("named.sh", format!("{name} {arguments}"));
    desk.write("beside.lua", format!("{program} {arguments}"));
    desk.write("copies.lua", format!("cp {program} own && ./own {arguments}"));
    let build = format!("build = 'lua -c \"cp {program} own\"'\nrun = './own {arguments}'");
    desk.write("built/entry.toml", build);
    let unbuilt = ["named", "absolute", "linked", "built"].map(|entry| (entry, "build-failed"));
    let crashed = ["named.sh", "beside.lua", "copies.lua"].map(|entry| (entry, "crashed"));
    [&unbuilt[..], &crashed].concat()
}

#[track_caller]
fn assert_closed_until_the_flag_in_the_message(desk: &Desk, entry: &str, verdict: &str) {
    let result = play(desk, &format!("{entry} --json")).exits(1).json();
    assert_eq!(result["verdict"], verdict, "{entry}: {result:#}");
    let cure = result["message"].as_str().unwrap().split_once("if you trust it, ");
    let flag = cure.and_then(|(_, cure)| cure.split_once(" opens it"));
    play(desk, &format!("{entry} {}", flag.unwrap_or_else(|| panic!("{result:#}")).0)).exits(0);
}

#[test]
fn a_private_program_beside_a_tool_is_closed_by_every_route() {
    let desk = desk_with_tools();
    let solver = executable(&desk, "tools/bin/solver", &format!("#!/bin/sh\necho {BOARD_ANSWER}"));
    let mut entries = routes(&desk, &solver, "");
    desk.write("shebang.py", "#!/usr/bin/env solver\n");
    entries.push(("shebang.py", "build-failed"));
    for (entry, verdict) in entries {
        assert_closed_until_the_flag_in_the_message(&desk, entry, verdict);
    }
    // The organiser opens it by typing it.
    play(&desk, "solver").exits(0);
}

#[test]
fn referee_is_closed_by_every_route() {
    let desk = desk_with_tools();
    let installed = desk.path("tools/bin/referee");
    let copy = || std::fs::copy(REFEREE, &installed).map(drop);
    std::fs::hard_link(REFEREE, &installed).or_else(|_| copy()).unwrap();
    let installed = installed.to_str().unwrap();
    let mut entries = routes(&desk, installed, "solve takuzu -");
    let loader = std::fs::read_to_string("/proc/self/maps").unwrap();
    let loader = loader.split_whitespace().find(|word| word.contains("/ld-")).unwrap();
    desk.write("loaded.lua", format!("{loader} {installed} solve takuzu -"));
    entries.push(("loaded.lua", "crashed"));
    for (entry, verdict) in entries {
        assert_closed_until_the_flag_in_the_message(&desk, entry, verdict);
    }
    desk.write("parent.sh", "/proc/$PPID/exe solve takuzu -");
    play(&desk, "parent.sh").exits(1);
    play(&desk, "parent.sh --sandbox off").exits(0);
    for typed in ["builtin:reference", "'referee solve takuzu -'"] {
        play(&desk, typed).exits(0);
    }
}

#[test]
fn referee_is_closed_in_a_system_folder_too() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("system")).unwrap();
    std::fs::copy(REFEREE, desk.path("system/referee")).unwrap();
    executable(&desk, "system/neighbour", &format!("#!/bin/sh\necho {BOARD_ANSWER}"));
    // Only this command sees the folder in its place.
    let in_system = |line: &str| {
        let script = format!("mount --bind system /usr/local/bin && {line}");
        let mut command = desk.command_of("unshare", "--map-root-user --mount sh -c");
        Ran::of(command.arg(script).env("PATH", "/usr/local/bin:/usr/bin:/bin"))
    };
    if !has_tool("unshare") || in_system("true").code != Some(0) {
        return skip("a mount namespace");
    }
    desk.write("neighbour.sh", "neighbour");
    desk.write("named.sh", "referee solve takuzu -");
    desk.write("named/entry.toml", "run = 'referee solve takuzu -'");
    desk.write("venv/entry.toml", "run = 'python3 solve takuzu -'");
    std::fs::create_dir_all(desk.path("venv/.venv/bin")).unwrap();
    symlink("/usr/local/bin/referee", desk.path("venv/.venv/bin/python")).unwrap();
    let flag = "--allow-read /usr/local/bin/referee";
    for referee in ["referee", &shell_words::quote(REFEREE)] {
        let play =
            |words: &str| in_system(&format!("{referee} play takuzu {words} --case board.txt"));
        for entry in ["named.sh", "named", "venv"] {
            play(entry).exits(1).says(&format!("{flag} opens it"));
            play(&format!("{entry} {flag}")).exits(0);
        }
        for entry in ["neighbour.sh", "builtin:reference"] {
            play(entry).exits(0);
        }
    }
}

#[test]
fn a_judge_may_start_a_private_program_and_a_tasks_build_lets_no_entry_do_so() {
    let desk = desk_with_tools();
    executable(&desk, "tools/bin/solver", "#!/bin/sh\necho ok; exit 0");
    executable(&desk, "tools/bin/checker", "#!/bin/sh\ngrep -q ok && exit 42 || exit 43");
    desk.write("judge/entry.toml", "run = 'checker'");
    desk.write("1.in", "");
    desk.write("1.ans", "");
    desk.write("entries/ada.sh", "echo ok");
    desk.write("entries/eve.sh", "#!/usr/bin/env solver\n");
    let task = "game = 'external'\nentries = ['entries/*']\ncase-files = ['1.in']\nbuild = 'true'";
    desk.write("referee.toml", format!("[[task]]\n{task}\nrules = {{ judge = 'judge' }}"));
    let graded = run(&desk, "grade --json").exits(0).json();
    let rows = graded["tasks"][0]["standings"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["verdict"])),
        ["accepted", "build-failed"]
    );
}

#[test]
fn a_missing_command_is_the_entrys_fault_unless_it_is_a_known_languages() {
    let desk = Desk::new();
    // With only a shell on the PATH, every other language is missing.
    std::fs::create_dir(desk.path("only")).unwrap();
    symlink("/bin/sh", desk.path("only/sh")).unwrap();
    for (file, text, verdict) in [
        ("run/entry.toml", "run = 'nosuchprogram x'", "build-failed"),
        ("build/entry.toml", "build = 'nosuchprogram'\nrun = 'sh'", "build-failed"),
        ("path/entry.toml", "run = '/no/such/program'", "build-failed"),
        ("plain", "#!/usr/bin/nosuch\n", "build-failed"),
        ("env.sh", "#!/usr/bin/env nosuch\n", "build-failed"),
        ("known.hs", "main = return ()", "referee-error"),
        ("known.js", "#!/usr/bin/env nodejs\n", "referee-error"),
        ("known/entry.toml", "run = 'ruby a.rb'", "referee-error"),
    ] {
        executable(&desk, file, text);
        let entry = file.split('/').next().unwrap();
        let mut command = desk.command(&format!("play takuzu {entry} --case board.txt --json"));
        let result = Ran::of(command.env("PATH", desk.path("only"))).json();
        assert_eq!(result["verdict"], verdict, "{file}: {result:#}");
    }
}
