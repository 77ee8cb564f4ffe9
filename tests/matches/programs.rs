//! The forms that a program takes: files, folders, command lines and languages of one's own.

use crate::play;
use crate::support::{BOARD_ANSWER, Desk, Ran, has_tool};

fn c_source() -> String {
    format!("#include <stdio.h>\nint main() {{ puts(\"{BOARD_ANSWER}\"); }}\n")
}

#[test]
fn a_lone_file_cannot_import_its_sibling_but_its_folder_can() {
    if has_tool("python3") {
        let desk = Desk::new();
        desk.write("bot/main.py", "from brain import ANSWER\nprint(ANSWER)");
        desk.write("bot/brain.py", format!("ANSWER = '{BOARD_ANSWER}'"));
        play(&desk, "bot/main.py").exits(1).says("sibling brain.py; pass the folder");
        play(&desk, "bot").exits(0);
        desk.write("bot/other.py", "brain = open('/dev/closed', 'w')");
        assert!(!play(&desk, "bot/other.py").says("likely cause").stdout.contains("sibling"));
        play(&desk, "bot/main.py --allow-read bot").exits(0);
    }
}

#[test]
fn a_folder_runs_with_its_virtual_environment() {
    if has_tool("python3") {
        let desk = Desk::new();
        desk.write("bot/main.py", "from installed import ANSWER\nprint(ANSWER)");
        Ran::of(&mut desk.command_of("python3", "-m venv --without-pip bot/.venv")).exits(0);
        play(&desk, "bot").exits(1).says("No module named 'installed'");
        let packages = desk
            .path("bot/.venv/lib")
            .read_dir()
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path()
            .join("site-packages");
        std::fs::write(packages.join("installed.py"), format!("ANSWER = '{BOARD_ANSWER}'"))
            .unwrap();
        play(&desk, "bot").exits(0);
        play(&desk, "'bot/.venv/bin/python bot/main.py'").exits(0);
    }
}

#[test]
fn an_interpreter_behind_a_shim_under_a_home_folder_is_found() {
    let desk = Desk::new();
    let real = desk.write("home/.nvm/v1/bin/node", "#!/bin/sh\ncat \"${0%/*}/../lib/answer\"");
    desk.write("home/.nvm/v1/lib/answer", BOARD_ANSWER);
    desk.write("home/shims/node", format!("#!/bin/sh\necho {}", real.display()));
    for tool in ["home/.nvm/v1/bin/node", "home/shims/node"] {
        desk.chmod(tool, 0o755);
    }
    desk.write("bot.js", "");
    let path = format!("{}:/usr/bin:/bin", desk.path("home/shims").display());
    Ran::of(
        desk.command("play takuzu bot.js --case board.txt")
            .env("PATH", path)
            .env("HOME", desk.path("home")),
    )
    .exits(0);
}

#[test]
fn a_cargo_project_is_built() {
    let desk = Desk::new();
    desk.write(
        "bot/Cargo.toml",
        "[package]\nname = \"bot\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
    );
    desk.write("bot/src/main.rs", "mod answer;\nfn main() { println!(\"{}\", answer::ANSWER); }");
    desk.write("bot/src/answer.rs", format!("pub const ANSWER: &str = \"{BOARD_ANSWER}\";"));
    play(&desk, "bot").exits(0);
    assert!(!desk.path("bot/target").exists());
}

#[test]
fn an_entry_toml_says_how_a_folder_is_built_and_run() {
    let desk = Desk::new();
    desk.write(
        "built/entry.toml",
        "build = \"cc -c solver.c && cc -o solver solver.o\"\nrun = \"./solver\"",
    );
    desk.write("built/solver.c", c_source());
    play(&desk, "built").exits(0);
    desk.write("plain/entry.toml", "run = [\"cat\", \"data/answer\"]");
    desk.write("plain/data/answer", BOARD_ANSWER);
    play(&desk, "plain").exits(0);
    desk.write("plain/entry.toml", "run = \"./absent\"");
    play(&desk, "plain").exits(1).says("build-failed");
    desk.write("plain/entry.toml", "\nrnu = \"cat\"");
    play(&desk, "plain").exits(2).says("entry.toml: line 2");
}

#[test]
fn a_folder_of_c_files_is_compiled_together() {
    let desk = Desk::new();
    desk.write("bot/a.c", "void say(void);\nint main() { say(); }");
    desk.write("bot/b.c", c_source().replace("int main", "void say"));
    play(&desk, "bot").exits(0);
    desk.write("bot/c.py", "");
    play(&desk, "bot").exits(2).says("no single source file or main.*");
}

#[test]
fn a_link_in_a_folder_does_not_lead_out_of_it() {
    let desk = Desk::new();
    let secret = desk.write("secret.h", c_source());
    desk.write("bot/main.c", "#include \"link.h\"\n");
    std::os::unix::fs::symlink(secret, desk.path("bot/link.h")).unwrap();
    play(&desk, "bot").exits(1).says("build-failed");
}

#[test]
fn a_failed_build_has_the_compilers_words() {
    let desk = Desk::new();
    desk.write("typo.c", "int main() { return nonesuch; }");
    let result = desk.run("play takuzu typo.c --json --transcript match.jsonl").exits(1).json();
    assert_eq!(result["verdict"], "build-failed");
    assert!(
        result["message"].as_str().unwrap().lines().next().unwrap().contains("nonesuch"),
        "{result}"
    );
    desk.run("replay --verify match.jsonl").exits(0);
    desk.write("slow/entry.toml", "build = \"sleep 300\"\nrun = \"true\"");
    play(&desk, "slow --build-time 100ms").exits(1).says("over --build-time 100ms");
}

#[test]
fn a_source_is_built_once_even_by_referees_that_start_together() {
    let desk = Desk::new();
    desk.write("bot.c", c_source());
    let start = || {
        desk.command("play takuzu bot.c --case board.txt -v")
            .env("REFEREE_CACHE_DIR", desk.path("cache"))
            .spawn()
            .unwrap()
    };
    let builds = |referees: Vec<std::process::Child>| {
        let outputs = referees.into_iter().map(|referee| referee.wait_with_output().unwrap());
        let logs =
            outputs.inspect(|output| assert!(output.status.success())).map(|output| output.stderr);
        logs.filter(|log| String::from_utf8_lossy(log).contains("building")).count()
    };
    assert_eq!(builds((0..4).map(|_| start()).collect()), 1);
    assert_eq!(builds(vec![start()]), 0);
    desk.write("bot.c", format!("// edited\n{}", c_source()));
    assert_eq!(builds(vec![start()]), 1);
}

#[test]
fn a_command_line_finds_its_paths_from_the_callers_folder() {
    let desk = Desk::new();
    desk.write("my data/answer.txt", BOARD_ANSWER);
    play(&desk, "\"cat 'my data/answer.txt'\"").exits(0).says("transcripts/takuzu-answer-");
    desk.write("a b; c.sh", format!("echo {BOARD_ANSWER}"));
    play(&desk, "'a b; c.sh'").exits(0);
}

#[test]
fn an_executable_runs_even_if_an_archive_lost_its_mode() {
    let desk = Desk::new();
    desk.write("bot.c", c_source());
    Ran::of(&mut desk.command_of("cc", "-o bot bot.c")).exits(0);
    play(&desk, "bot").exits(0);
    desk.chmod("bot", 0o644);
    play(&desk, "bot").exits(0);
}

#[test]
fn a_contest_file_adds_languages_and_a_missing_tool_is_the_referees_error() {
    let desk = Desk::new();
    desk.write(
        "referee.toml",
        "[language.text]\nextensions = ['text']\nrun = 'cat {source}'\n\
         [language.reversed]\nextensions = ['rev']\nbuild = \"sh -c 'tac {source} > answer'\"\nrun = 'cat {folder}/answer'\n\
         [language.rare]\nextensions = ['rare']\nrun = 'no-such-interpreter {source}'\n",
    );
    desk.write("bot.text", BOARD_ANSWER);
    desk.write("it's.rev", "1212\n2211\n1122\n2121\n");
    desk.write("bot.rare", "");
    play(&desk, "bot.text").exits(0);
    play(&desk, "\"it's.rev\"").exits(0);
    play(&desk, "bot.rare").exits(3).says("referee-error: no-such-interpreter is not installed");
}

#[test]
fn a_shebang_cannot_borrow_a_rival() {
    let desk = Desk::new();
    desk.write("honest.c", c_source());
    desk.write("thief", format!("#!{}\n", desk.path("bin/honest").display()));
    std::fs::create_dir(desk.path("bin")).unwrap();
    Ran::of(&mut desk.command_of("cc", "-o bin/honest honest.c")).exits(0);
    let path = format!("{}:/usr/bin:/bin", desk.path("bin").display());
    let run = |line| Ran::of(desk.command(line).env("PATH", &path));
    run("play takuzu thief --case board.txt --allow-read bin").exits(0);
    let programs = &run("bench takuzu bin/honest thief --case board.txt --allow-read bin --json")
        .json()["programs"];
    assert_eq!((&programs[0]["accepted"], &programs[1]["accepted"]), (&1.into(), &0.into()));
}

#[test]
fn an_entry_that_cannot_start_has_itself_to_blame() {
    let desk = Desk::new();
    desk.write("damaged", b"\x7fELF and no more");
    play(&desk, "damaged").exits(1).says("build-failed: cannot start");
    desk.write("bot/solver", "#!/bin/sh\n");
    let hard_links = "truncate -s 900M a && ln a b && ln a c";
    let table = [
        ("run = '/home/student/solver'".to_owned(), "cannot start"),
        ("run = 'solver'".to_owned(), "write ./solver"),
        ("run = \"cat \\u0000\"".to_owned(), "cannot start"),
        ("build = '/nonexistent'\nrun = 'true'".to_owned(), "cannot start"),
        (format!("build = '{hard_links}'\nrun = 'true'"), "over 2GiB"),
    ];
    for (manifest, words) in table {
        desk.write("bot/entry.toml", manifest);
        play(&desk, "bot").exits(1).says("build-failed").says(words);
    }
}

#[test]
fn a_build_cannot_write_through_the_links_to_the_users_crates() {
    let desk = Desk::new();
    desk.write("cargo-home/registry/cache/real.crate", "real");
    desk.write("bot/entry.toml", "build = 'true cargo'\nrun = 'true'");
    desk.write("bot/.scratch/.cargo/registry/cache/real.crate", "forged");
    desk.write("bot/.scratch/.cargo/registry/cache/new.crate", "forged");
    let mut command = desk.command("play takuzu bot --case board.txt");
    Ran::of(
        command
            .env("CARGO_HOME", desk.path("cargo-home"))
            .env("REFEREE_CACHE_DIR", desk.path("cache")),
    )
    .says("bad-output");
    assert_eq!(desk.read("cargo-home/registry/cache/real.crate"), "real");
    assert!(!desk.path("cargo-home/registry/cache/new.crate").exists());
}

#[test]
fn an_entrant_gains_nothing_by_a_link_or_by_hiding_code() {
    let desk = Desk::new();
    let script = format!("echo {BOARD_ANSWER}");
    let honest = desk.write("class/alice/t/main.sh", &script);
    desk.write("class/bob/t/entry.toml", format!("run = '{script}'"));
    desk.write("class/carol/t/entry.toml", "run = 'sh .git/s'");
    desk.write("class/carol/t/.git/s", &script);
    for (name, target) in [("eve", honest.parent().unwrap().to_owned()), ("fay", "nowhere".into())]
    {
        std::fs::create_dir(desk.path(format!("class/{name}"))).unwrap();
        std::os::unix::fs::symlink(target, desk.path(format!("class/{name}/t"))).unwrap();
    }
    desk.write("referee.toml", "[[task]]\ngame = 'takuzu'\nentries = ['class/{entry}/t*']\ncase-files = ['board.txt']\nscoring = 'golf'");
    let graded = desk.run("grade --json").exits(0).json();
    let rows = graded["tasks"][0]["standings"].as_array().unwrap().iter();
    let rows: Vec<String> = rows
        .map(|row| format!("{} {} {}", row["entry"], row["verdict"], row["score"]).replace('"', ""))
        .collect();
    assert_eq!(
        rows,
        [
            "alice accepted 21.0",
            "bob accepted 21.0",
            "carol crashed null",
            "eve build-failed null",
            "fay build-failed null"
        ]
    );
}

#[test]
fn a_command_line_that_needs_a_shell_is_refused() {
    let desk = Desk::new();
    desk.write("answer", BOARD_ANSWER);
    for line in ["cat answer 2>/dev/null", "cat answer | cat", "A=1 cat answer"] {
        play(&desk, &format!("'{line}'")).exits(2).says("needs a shell");
    }
    play(&desk, &format!("\"sh -c 'echo {BOARD_ANSWER} | cat' '|'\"")).exits(0);
}

#[test]
fn a_hint_names_a_sibling_only_if_that_is_what_is_missing() {
    if has_tool("python3") {
        let desk = Desk::new();
        desk.write("module.py", "");
        desk.write("dev.txt", "");
        desk.write("bot.py", "import nonesuch");
        assert!(!play(&desk, "bot.py").exits(1).stdout.contains("hint"));
        desk.write("bot.py", "open('/dev/closed', 'w')");
        play(&desk, "bot.py").exits(1).says("writes only in its working folder");
    }
}

#[test]
fn a_shim_of_a_version_that_is_not_in_use_is_no_interpreter() {
    if has_tool("python3") {
        let desk = Desk::new();
        let path = format!("{}:{}", desk.path("shims").display(), std::env::var("PATH").unwrap());
        for (name, code) in [("python2", 3), ("python3.112", 0)] {
            desk.write(&format!("shims/{name}"), "#!/bin/sh\nexit 127");
            desk.chmod(&format!("shims/{name}"), 0o755);
            desk.write("bot.py", format!("#!/usr/bin/env {name}\nprint({BOARD_ANSWER})"));
            let mut command = desk.command("play takuzu bot.py --case board.txt");
            Ran::of(command.env("PATH", &path)).exits(code);
        }
    }
}
