//! A Cargo project's edit builds only what changed, and its surroundings are no part of it.

use crate::support::{Desk, Ran, has_tool};

/// Each run of the dependency's build script draws another number, which the program prints.
const SCRIPT: &str = r#"fn main() {
    let drawn = std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos();
    println!("cargo:rustc-env=DRAWN={drawn}");
    println!("cargo:rerun-if-changed=build.rs");
}"#;

fn project(desk: &Desk, folder: &str) {
    for (name, text) in [
        (
            "Cargo.toml",
            "[package]\nname = 'bot'\nedition = '2021'\n[dependencies]\ndep.path = 'dep'",
        ),
        ("dep/Cargo.toml", "[package]\nname = 'dep'"),
        ("dep/build.rs", SCRIPT),
        ("dep/src/lib.rs", "pub const DRAWN: &str = env!(\"DRAWN\");"),
    ] {
        desk.write(&format!("{folder}/{name}"), text);
    }
    edit(desk, folder, "first");
}

fn edit(desk: &Desk, folder: &str, word: &str) {
    desk.write(
        &format!("{folder}/src/main.rs"),
        format!("fn main() {{ println!(\"{word}-{{}}\", dep::DRAWN); }}"),
    );
}

fn referee(desk: &Desk, line: &str) -> Ran {
    Ran::of(desk.command(line).env("REFEREE_CACHE_DIR", desk.path("cache")))
}

/// The word and the number in a message that quotes the program's output.
fn printed(message: &serde_json::Value) -> (String, String) {
    let output = message.as_str().unwrap().split('"').nth(1).and_then(|all| all.split_once('-'));
    let (word, number) = output.unwrap_or_else(|| panic!("{message}"));
    (word.to_owned(), number.to_owned())
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("1.in", "");
    desk.write("1.ans", "never");
    desk
}

#[test]
fn an_edit_builds_only_what_changed_and_only_for_its_own_project() {
    if !has_tool("cargo") {
        return;
    }
    let desk = desk();
    let run =
        |folder: &str| referee(&desk, &format!("play external {folder} --case 1.in --json")).json();
    let play = |folder: &str| printed(&run(folder)["message"]);
    project(&desk, "ada");
    let (_, drawn) = play("ada");
    edit(&desk, "ada", "\"");
    assert_eq!(run("ada")["verdict"], "build-failed");
    edit(&desk, "ada", "second");
    assert_eq!(play("ada"), ("second".into(), drawn.clone()));

    // Neither a rival with the very same files nor a contest gets what Ada's builds have left.
    project(&desk, "rival/ada");
    edit(&desk, "rival/ada", "second");
    assert_ne!(play("rival/ada").1, drawn);
    desk.write(
        "referee.toml",
        "[[task]]\ngame = 'external'\nentries = ['ada']\ncase-files = ['1.in']",
    );
    referee(&desk, "grade").exits(0);
    assert_ne!(
        printed(&desk.run("report runs/referee --json").json()["matches"][0]["message"]).1,
        drawn
    );

    desk.write("ada/dep/build.rs", format!("{SCRIPT}\n"));
    let (_, again) = play("ada");
    assert_ne!(again, drawn);

    let kept =
        glob::glob(&format!("{}/*/target/release/deps/*.rlib", desk.path("cache").display()));
    assert_eq!(kept.unwrap().flatten().map(|file| std::fs::remove_file(file).unwrap()).count(), 2);
    edit(&desk, "ada", "third");
    assert_eq!(play("ada").0, "third");
}

#[test]
fn a_contest_s_tools_their_outputs_and_runs_are_no_part_of_a_solver() {
    let desk = desk();
    desk.write("1.ans", "ok");
    for name in ["tools/Cargo.toml", "tools/src/bin/gen.rs", "tools/src/main.rs", "in/0000.txt"] {
        desk.write(&format!("ahc/{name}"), "fn main() {}");
    }
    desk.write("ahc/solve.sh", "cat in/0000.txt tools/Cargo.toml 2>/dev/null; cat data/word");
    desk.write("ahc/data/word", "ok");
    let played = |run: &str| {
        let bench = desk
            .run(&format!("bench external ahc --case 1.in --run-dir {run} --json"))
            .exits(0)
            .json();
        assert_eq!(bench["programs"][0]["accepted"], 1, "{bench}");
        bench["played"].clone()
    };
    assert_eq!(played("elsewhere"), 1);
    played("ahc/runs/other");
    for name in ["tools/src/bin/gen.rs", "tools/target/release/vis", "in/0001.txt", "out/0000.txt"]
    {
        desk.write(&format!("ahc/{name}"), "changed");
    }
    assert_eq!(played("elsewhere"), 0);
    desk.write("ahc/data/word", "ok\n");
    assert_eq!(played("elsewhere"), 1);
}

#[test]
fn tools_that_the_solver_depends_on_are_built_with_it() {
    let desk = desk();
    desk.write(
        "ahc/Cargo.toml",
        "[package]\nname = 'bot'\nedition = '2021'\n[dependencies]\ntools.path = './tools'",
    );
    desk.write("ahc/src/main.rs", "fn main() { println!(\"{}\", tools::WORD); }");
    desk.write("ahc/tools/Cargo.toml", "[package]\nname = 'tools'");
    desk.write("ahc/tools/src/lib.rs", "pub const WORD: &str = \"never\";");
    desk.write("ahc/tools/src/bin/vis.rs", "fn main() {}");
    if has_tool("cargo") {
        referee(&desk, "play external ahc --case 1.in").exits(0);
    }
}
