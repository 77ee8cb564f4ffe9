//! Entries that are folders, as people really hand them in.

use std::os::unix::fs::{chown, symlink};

use crate::play;
use crate::support::{BOARD_ANSWER, Desk, has_tool, skip_without_root};

#[test]
fn a_folder_reads_and_rewrites_its_files_by_relative_paths() {
    let desk = Desk::new();
    desk.write(
        "bot/main.sh",
        "set -e; . ./lib/say.sh; test ! -s log; echo x >> log; : > logs/old; : > logs/new; say",
    );
    desk.write("bot/lib/say.sh", "say() { cat answer.txt; }");
    desk.write("bot/answer.txt", BOARD_ANSWER);
    desk.write("bot/log", "");
    desk.write("bot/logs/old", "kept");
    desk.chmod("bot/log", 0o755);
    desk.write("twin.txt", desk.read("board.txt"));
    let bench = desk.run("bench takuzu bot --case board.txt --case twin.txt --jobs 1 --json");
    assert_eq!(bench.json()["programs"][0]["accepted"], 2);
    play(&desk, "bot --sandbox off").exits(0);
    assert_eq!(desk.read("bot/log") + &desk.read("bot/logs/old"), "kept");
    desk.write("bot/big.txt", "x".repeat(5000));
    play(&desk, "bot --output-limit 1KiB").exits(0);
}

#[test]
fn a_hidden_case_in_a_folder_is_not_put_in_its_working_folder() {
    let desk = Desk::new();
    desk.write("bot/main.sh", "cat full.txt");
    desk.write("bot/full.txt", BOARD_ANSWER);
    play(&desk, "bot").exits(0);
    desk.run("play takuzu bot --case bot/full.txt").exits(1).says("Permission denied");
    let task = |name, case| {
        format!(
            "[[task]]\nname = '{name}'\ngame = 'takuzu'\nentries = ['bot']\ncase-files = ['{case}']\n"
        )
    };
    desk.write("referee.toml", task("one", "board.txt") + &task("two", "bot/full.txt"));
    assert_eq!(desk.run("grade --json").json()["tasks"][0]["standings"][0]["verdict"], "crashed");
}

#[test]
fn a_go_module_is_built_with_its_packages() {
    if has_tool("go") {
        let desk = Desk::new();
        desk.write("bot/go.mod", "module bot\ngo 1.18\n");
        desk.write("bot/brain/a.go", format!("package brain\nconst Answer = \"{BOARD_ANSWER}\""));
        let main = "package main\nimport (\"bot/brain\"; \"fmt\")\nfunc main() { fmt.Println(brain.Answer) }";
        desk.write("bot/solver.go", main);
        play(&desk, "bot").exits(0);
    }
}

#[test]
fn installed_node_modules_are_not_taken_for_the_program() {
    if has_tool("node") {
        let desk = Desk::new();
        desk.write("bot/bot.js", "console.log(require('brain'))");
        desk.write("bot/node_modules/brain/index.js", format!("module.exports = '{BOARD_ANSWER}'"));
        play(&desk, "bot").exits(0);
    }
}

#[test]
fn a_virtual_environment_from_another_machine_is_named_as_the_cause() {
    if has_tool("python3") {
        let desk = Desk::new();
        desk.write("bot/main.py", "import installed");
        desk.write("bot/.venv/bin/activate", "");
        symlink("/nonexistent/python3", desk.path("bot/.venv/bin/python")).unwrap();
        play(&desk, "bot").exits(1).says(".venv was not used");
    }
}

#[test]
fn root_grades_an_entry_that_only_its_owner_may_read() {
    let desk = Desk::new();
    desk.write("home/bot/main.sh", "cat data/answer");
    desk.write("home/bot/data/answer", BOARD_ANSWER);
    desk.chmod("home", 0o700);
    if chown(desk.path("home"), Some(12345), Some(12345)).is_err() {
        return skip_without_root("to give a folder away");
    }
    play(&desk, "home/bot").exits(0);
    play(&desk, "'cat home/bot/data/answer'").exits(3).says("only root's privileges can read");
}
