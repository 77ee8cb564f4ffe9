//! Projects run as their authors run them, however they are laid out.

use serde_json::json;

use crate::support::{Desk, Ran, has_tool};

fn desk(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    for (name, text) in files.iter().chain(&[("1.in", "ok"), ("1.ans", "ok")]) {
        desk.write(name, text);
    }
    desk
}

fn play(desk: &Desk, program: &str) -> Ran {
    desk.run(&format!("play external {program} --case 1.in"))
}

fn shell(desk: &Desk, script: &str) {
    Ran::of(desk.command_of("sh", "-ec").arg(script)).exits(0);
}

const CORE: &str = "def echo():\n    print(input())\n";

#[test]
fn a_python_package_finds_its_own_modules() {
    let relative = "from .core import echo\necho()";
    let absolute = "from adder.core import echo\necho()";
    let scripts = "[project]\nname = 'adder'\nscripts = { add = 'adder.cli:run' }";
    let function = "from .core import echo\ndef run():\n    echo()";
    let layouts: [(&str, &[(&str, &str)]); 9] = [
        ("hw/adder", &[("hw/adder/__main__.py", relative)]),
        ("hw/adder", &[("hw/adder/__main__.py", absolute)]),
        ("hw/adder", &[("hw/adder/main.py", relative), ("hw/notes.txt", "")]),
        ("hw/adder", &[("hw/adder/main.py", "import core\ncore.echo()"), ("hw/notes.txt", "")]),
        ("hw", &[("hw/app/main.py", "from ..core import echo\necho()")]),
        ("hw/src/adder", &[("hw/src/adder/__main__.py", absolute), ("hw/tests/test_it.py", "")]),
        ("hw/src/adder", &[("hw/main.py", absolute)]),
        ("hw/adder", &[("hw/scripts/main.py", absolute)]),
        (
            "hw/src/adder",
            &[
                ("hw/src/adder/cli.py", function),
                ("hw/pyproject.toml", scripts),
                ("hw/plot.py", ""),
            ],
        ),
    ];
    for (package, files) in layouts.into_iter().filter(|_| has_tool("python3")) {
        let desk = desk(files);
        desk.write(&format!("{package}/__init__.py"), "");
        desk.write(&format!("{package}/core.py"), CORE);
        assert_eq!(play(&desk, "hw").code, Some(0), "{files:?}: {:?}", play(&desk, "hw"));
        // A run plays from a copy, whose folder has another name.
        let bench = desk.run("bench external hw --case 1.in --warm --json").exits(0).json();
        assert_eq!(bench["programs"][0]["accepted"], 1, "{files:?}: {bench}");
    }
}

#[test]
fn a_script_s_packages_come_before_the_organiser_s_and_hide_none() {
    let main = "import shared\nfrom adder.core import echo\necho()";
    let desk = desk(&[("hw/main.py", main), ("hw/src/adder/core.py", CORE), ("lib/shared.py", "")]);
    if has_tool("python3") {
        play(
            &desk,
            &format!("hw --allow-read lib --env PYTHONPATH={}", desk.path("lib").display()),
        )
        .exits(0);
    }
}

fn notebook(cells: &[&str]) -> String {
    let code = cells.iter().map(|cell| json!({ "cell_type": "code", "source": Vec::from_iter(cell.split_inclusive('\n')), "outputs": [] }));
    let text = json!({ "cell_type": "markdown", "source": "# print('no')\nWords." });
    json!({ "cells": Vec::from_iter([text].into_iter().chain(code)), "nbformat": 4 }).to_string()
}

#[test]
fn a_notebook_s_code_cells_run_unless_it_only_accompanies_a_program() {
    let cells =
        ["%matplotlib inline\n!pip install it", "%%bash\necho no", "word = input()", "print(word)"];
    let foreign = json!({ "cells": [], "metadata": { "kernelspec": { "language": "R" } } });
    let desk = desk(&[
        ("alone.ipynb", &notebook(&cells)),
        ("helped/hw.ipynb", &notebook(&["from words import WORD", "print(WORD)"])),
        ("helped/words.py", "WORD = 'ok'"),
        ("helped/.ipynb_checkpoints/hw-checkpoint.ipynb", "{}"),
        ("report/main.ipynb", &notebook(&["import solve", "print('no')"])),
        ("report/solve.py", "print(input())"),
        ("broken.ipynb", "{\"cells\": ["),
        ("foreign.ipynb", &foreign.to_string()),
    ]);
    for program in ["alone.ipynb", "helped", "report"].into_iter().filter(|_| has_tool("python3")) {
        play(&desk, program).exits(0);
    }
    play(&desk, "broken.ipynb").exits(2).says("no notebook of Jupyter's format 4").says("line 1");
    play(&desk, "foreign.ipynb").exits(2).says("a notebook in \"R\"");
}

#[test]
fn java_finds_its_resources_and_jars_and_a_jar_runs() {
    if !has_tool("javac") {
        return;
    }
    let app = r#"package edu; public class App { public static void main(String[] a) throws Exception {
        System.out.println(Words.of(App.class, "/first.txt") + Words.of(App.class, "second.txt")); } }"#;
    let words = r#"package edu; public class Words {
        public static String of(Class<?> near, String name) { return new java.util.Scanner(near.getResourceAsStream(name)).next(); }
        public static void main(String[] a) { System.out.println("ok"); } }"#;
    let desk = desk(&[
        ("Words.java", words),
        ("hw/pom.xml", "<project/>"),
        ("hw/src/main/java/edu/App.java", app),
        ("hw/src/main/java/edu/second.txt", "k"),
        ("hw/src/main/resources/first.txt", "o"),
        ("hw/src/test/resources/first.txt", "only for tests"),
        ("hw/lib/broken.jar", "no jar"),
        ("packed/README.md", ""),
    ]);
    shell(
        &desk,
        "javac -d . Words.java; jar cf hw/lib/words.jar edu; jar cfe bot.jar edu.Words edu; cp bot.jar hw/lib/words.jar packed",
    );
    for program in ["hw", "bot.jar", "packed"] {
        play(&desk, program).exits(0);
    }
}

#[test]
fn a_failure_says_that_a_found_contest_file_opened_nothing() {
    let desk = desk(&[("lib/word.sh", "echo ok")]);
    desk.write("a.sh", format!(". {}", desk.path("lib/word.sh").display()));
    desk.write("referee.toml", "[language.shell]\nallow-read = ['lib']");
    play(&desk, "a.sh").exits(1).says("[language.shell]").says("add --config referee.toml");
    play(&desk, "a.sh --config referee.toml").exits(0);
}

#[test]
fn an_entry_s_own_commands_outrank_the_task_s_and_its_entry_toml() {
    let desk = desk(&[
        ("class/two/first.sh", "echo no"),
        ("class/two/second.sh", "cat"),
        ("class/broken/entry.toml", "run = ["),
        ("class/broken/word", "ok"),
        ("class/usual/first.sh", "cat"),
        ("class/usual/second.sh", "echo no"),
    ]);
    let grade = |own: &str| {
        let task =
            "game = 'external'\nentries = ['class/*']\ncase-files = ['1.in']\nmain = 'first.sh'";
        desk.write("referee.toml", format!("[[task]]\n{task}\n{own}"));
        let graded = desk.run("grade --json").exits(0).json();
        let rows = graded["tasks"][0]["standings"].as_array().unwrap().iter();
        Vec::from_iter(
            rows.filter(|row| row["verdict"] == "accepted").map(|row| row["entry"].clone()),
        )
    };
    assert_eq!(grade(""), ["usual"]);
    let own =
        "entry.two.main = 'second.sh'\nentry.broken = { build = 'cp word made', run = 'cat made' }";
    assert_eq!(grade(own), ["broken", "two", "usual"]);
}

#[test]
fn a_notebook_and_a_rar_in_a_collection_each_have_their_owner() {
    let contest = "[[task]]\ngame = 'external'\nsubmissions = 'class'\ncase-files = ['1.in']";
    let cells = notebook(&["print(input())"]);
    let desk =
        desk(&[("referee.toml", contest), ("class/ada.ipynb", &cells), ("class/bo.rar", "Rar!")]);
    if has_tool("python3") {
        let rows = desk.run("grade --json").exits(0).json()["tasks"][0]["standings"].take();
        assert_eq!(
            [&rows[0]["entry"], &rows[0]["verdict"], &rows[1]["entry"]],
            ["ada", "accepted", "bo"]
        );
        assert!(rows[1]["first_failure"].to_string().contains("it is a RAR archive"), "{rows}");
    }
}
