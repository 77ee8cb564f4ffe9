//! An entry chooses among the organiser's interpreters, and opens nothing else by its choice.

use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::{BOARD_ANSWER, Desk, Ran, has_tool};

/// An installation at `prefix`, whose `bin/NAME` prints the answer that it keeps in `lib`.
fn install(desk: &Desk, prefix: &str, name: &str) -> String {
    let answer = desk.write(&format!("{prefix}/lib/python3.9/os.py"), BOARD_ANSWER);
    let tool = format!("{prefix}/bin/{name}");
    desk.write(&tool, format!("#!/bin/sh\ncat {}", answer.display()));
    desk.chmod(&tool, 0o755);
    desk.path(tool).display().to_string()
}

fn link(desk: &Desk, target: impl AsRef<Path>, name: &str) {
    std::fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
    symlink(target, desk.path(name)).unwrap();
}

/// Runs as an organiser with a home and a `PATH` in the desk.
fn run(desk: &Desk, line: &str) -> Ran {
    let path = format!("{}:/usr/bin:/bin", desk.path("tools/bin").display());
    Ran::of(desk.command(line).env("PATH", path).env("HOME", desk.path("home")))
}

fn play(desk: &Desk, program: &str) -> Ran {
    run(desk, &format!("play takuzu {program} --case board.txt"))
}

/// Each way in which an entry can name an interpreter, as a `PROGRAM` argument.
fn entries_that_name(desk: &Desk, tool: &str) -> [&'static str; 7] {
    desk.write("shebang.py", format!("#!{tool}\n"));
    desk.write("env.py", format!("#!/usr/bin/env {tool}\n"));
    desk.write("manifest/entry.toml", format!("run = '{tool}'"));
    desk.write("built/entry.toml", format!("build = '{tool}'\nrun = '{tool}'"));
    desk.write("linked/entry.toml", "run = './tool'");
    link(desk, tool, "linked/tool");
    desk.write("venv/main.py", "");
    desk.write("venv/.venv/pyvenv.cfg", "");
    link(desk, tool, "venv/.venv/bin/python");
    let typed = "'venv/.venv/bin/python venv/main.py'";
    ["shebang.py", "env.py", "manifest", "built", "linked", "venv", typed]
}

#[test]
fn a_private_interpreter_stays_closed_until_the_flag_in_the_message_opens_it() {
    // The last two only look like a version manager's.
    for prefix in ["private", "elsewhere/.pyenv/versions/3.9", "home/conda-like"] {
        let desk = Desk::new();
        desk.write(&format!("{prefix}/conda-meta/history"), "");
        for entry in entries_that_name(&desk, &install(&desk, prefix, "python3")) {
            let flag = format!("--allow-read {}", desk.path(prefix).display());
            play(&desk, entry).exits(1).says("build-failed").says(&format!("{flag} opens it"));
            play(&desk, &format!("{entry} {flag}")).exits(0);
        }
    }
}

#[test]
fn an_interpreter_on_the_path_or_from_a_version_manager_runs() {
    for prefix in [
        "tools",
        "home/.pyenv/versions/3.9.1",
        "home/.local/share/uv/python/cpython-3.9",
        "home/miniforge3/envs/class",
        "home/.nvm/versions/node/v20",
        "listed",
    ] {
        let desk = Desk::new();
        desk.write("home/.conda/environments.txt", desk.path("listed").to_str().unwrap());
        for entry in entries_that_name(&desk, &install(&desk, prefix, "python3.9")) {
            play(&desk, entry).exits(0);
        }
    }
}

#[test]
fn naming_a_tool_opens_no_other_file_beside_it() {
    let desk = Desk::new();
    for prefix in ["tools", "private"] {
        install(&desk, prefix, "unused");
        let answer = desk.write(&format!("{prefix}/answers.txt"), BOARD_ANSWER);
        let [copy, linked] = ["mysh", "linksh"].map(|name| format!("{prefix}/bin/{name}"));
        std::fs::copy("/bin/sh", desk.path(&copy)).unwrap();
        link(&desk, "/bin/sh", &linked);
        for shell in [copy, linked] {
            let first = format!("#!{}", desk.path(shell).display());
            desk.write("bot.sh", format!("{first}\ncat {}", answer.display()));
            play(&desk, "bot.sh").exits(1);
            play(&desk, &format!("bot.sh --allow-read {prefix}")).exits(0);
        }
    }
}

#[test]
fn a_virtual_environment_or_a_script_opens_no_private_folder() {
    let desk = Desk::new();
    let tool = install(&desk, "private", "python3");
    let read = format!("cat {}/lib/python3.9/os.py", desk.path("private").display());
    desk.write("settings/main.py", &read);
    desk.write(
        "settings/.venv/pyvenv.cfg",
        format!("home = {}", desk.path("private/bin").display()),
    );
    link(&desk, "/bin/sh", "settings/.venv/bin/python");
    link(&desk, desk.path("private/lib"), "settings/.venv/lib");
    desk.write("script.sh", format!("{tool} || {read}"));
    for entry in ["settings", "'settings/.venv/bin/python settings/main.py'", "script.sh"] {
        play(&desk, entry).exits(1).says("Permission denied");
        play(&desk, &format!("{entry} --allow-read private")).exits(0);
    }
}

#[test]
fn a_shim_is_asked_with_the_folders_versions_but_not_its_paths() {
    let desk = Desk::new();
    let seen = desk.path("seen");
    let real = install(&desk, "home/.asdf/installs/python/3.9", "python3");
    let shim =
        format!("#!/bin/sh\ncat .tool-versions .python-version mise.toml > {seen:?}\necho {real}");
    desk.write("tools/bin/python3", shim);
    desk.chmod("tools/bin/python3", 0o755);
    desk.write(".tool-versions", "python path:./own\nnodejs 20.1.0\n");
    desk.write(".python-version", "../../own\n3.9\n");
    desk.write("mise.toml", "[tools]");
    desk.write("bot.py", "");
    play(&desk, "bot.py").exits(0);
    assert_eq!(desk.read("seen"), "nodejs 20.1.0\n3.9\n");
}

#[test]
fn a_link_that_a_glob_finds_is_followed_only_to_what_the_organiser_opens() {
    let desk = Desk::new();
    let solver = desk.write("private/solve.sh", format!("echo {BOARD_ANSWER}"));
    link(&desk, &solver, "flat/eve.sh");
    link(&desk, &solver, "deep/fay/fay.sh");
    link(&desk, desk.path("private"), "folders/gil");
    let task = "[[task]]\ngame = 'takuzu'\nentries = ['flat/*', 'deep/*/*.sh', 'folders/{entry}']\ncase-files = ['board.txt']";
    desk.write("referee.toml", task);
    for (flags, verdict) in [("", "build-failed"), ("--allow-read private", "accepted")] {
        let graded = desk.run(&format!("grade --json {flags}")).json();
        let rows = graded["tasks"][0]["standings"].as_array().unwrap();
        assert_eq!(rows.iter().map(|row| &row["verdict"]).collect::<Vec<_>>(), [verdict; 3]);
    }
}

#[test]
fn a_changed_interpreter_or_package_plays_its_entries_again() {
    let desk = Desk::new();
    let prefix = "home/.pyenv/versions/3.9";
    let python = install(&desk, prefix, "python3");
    entries_that_name(&desk, &python);
    install(&desk, "tools", "node");
    desk.write("script.sh", "node");
    desk.write("other.sh", "true");
    let entries =
        format!("'shebang.py', 'manifest', 'venv', '{python} env.py', 'script.sh', 'other.sh'");
    let task =
        format!("[[task]]\ngame = 'takuzu'\nentries = [{entries}]\ncase-files = ['board.txt']");
    desk.write("referee.toml", task);
    let played = || run(&desk, "grade --resume --json").exits(0).json()["played"].clone();
    assert_eq!([played(), played()], [6, 0]);
    let site = "lib/python3.9/site-packages";
    for (file, text, count) in [
        (format!("{prefix}/{site}/brain/deep/__init__.py"), "no", 4),
        (format!("{prefix}/{site}/brain/deep/__init__.py"), "ok", 4),
        (format!("{prefix}/{site}/brain/__pycache__/cached.pyc"), "", 0),
        (format!("venv/.venv/{site}/own.py"), "", 1),
        (format!("{prefix}/bin/python3"), "#!/bin/sh\n", 4),
        ("tools/lib/node_modules/brain/index.js".to_owned(), "", 1),
    ] {
        desk.write(&file, text);
        assert_eq!(played(), count, "{file}");
    }
}

#[test]
fn a_package_in_a_user_site_plays_the_entry_again() {
    if has_tool("python3") {
        let desk = Desk::new();
        let ask = "-c \"import sys; print('python%d.%d' % sys.version_info[:2], end='')\"";
        let python = Ran::of(&mut desk.command_of("python3", ask)).stdout;
        let module = format!("user/lib/{python}/site-packages/brain.py");
        desk.write("bot.py", "import brain");
        for (answer, accepted) in [("1".repeat(16), 0), (BOARD_ANSWER.to_owned(), 1)] {
            desk.write(&module, format!("print({answer})"));
            let flags = format!("--allow-read user --env PYTHONUSERBASE={:?}", desk.path("user"));
            let line = format!("bench takuzu bot.py --case board.txt --run-dir run --json {flags}");
            assert_eq!(desk.run(&line).json()["programs"][0]["accepted"], accepted);
        }
    }
}
