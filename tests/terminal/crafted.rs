//! Anyone can write a transcript. What it holds is shown, never obeyed, and breaks nothing.

use serde_json::{Value, json};

use crate::desk_with_a_win;
use crate::pty::Window;
use crate::support::Desk;

/// Sets the window's title, rings the bell, and starts a control sequence in its 8-bit form.
const ESCAPES: &str = "\x1b]0;owned\x07\u{9b}31m";
const SHOWN: &str = r"\x1b]0;owned\x07\u{9b}31m";

/// Writes `crafted.jsonl`: `won.jsonl` with these values, each set on every line that has its place.
fn craft(desk: &Desk, changes: &[(&str, Value)]) {
    let change = |line: &str| {
        let mut line: Value = serde_json::from_str(line).unwrap();
        for (pointer, value) in changes {
            line.pointer_mut(pointer).into_iter().for_each(|place| *place = value.clone());
        }
        format!("{line}\n")
    };
    desk.write("crafted.jsonl", desk.read("won.jsonl").lines().map(change).collect::<String>());
}

#[track_caller]
fn assert_inert(output: &[u8]) {
    let output = String::from_utf8_lossy(output);
    assert!(!output.contains(['\x07', '\u{9b}']) && !output.contains("\x1b]"), "{output:?}");
}

#[test]
fn escapes_are_shown_and_never_obeyed() {
    let desk = desk_with_a_win();
    let places = [
        "/program/name",
        "/program/hash",
        "/case_name",
        "/sent",
        "/received",
        "/stderr",
        "/result/message",
    ];
    for more in ["/host", "/game"] {
        craft(
            &desk,
            &Vec::from_iter(places.into_iter().chain([more]).map(|at| (at, json!(ESCAPES)))),
        );
        let mut window =
            Window::of(Window::command(&desk, "replay crafted.jsonl --step 7"), (160, 30));
        for before in ["accepted: ", "7 > ", "< ", "│", "· "] {
            window.shows(&format!("{before}{SHOWN}"));
        }
        assert_inert(&window.press("q").exits(0).raw);
        assert_inert(&Window::open(&desk, "replay crafted.jsonl --sent").exits(0).shows(SHOWN).raw);
        for mode in ["", "--json", "--verify", "--with bot.sh", "--with bot.sh --json"] {
            let mut command = desk.command(&format!("replay crafted.jsonl {mode}"));
            let output = command.env("CLICOLOR_FORCE", "1").output().unwrap();
            assert_inert(&[output.stdout, output.stderr].concat());
        }
    }
}

#[test]
fn no_value_causes_a_panic() {
    let desk = desk_with_a_win();
    for change in [
        ("/after", json!(u64::MAX)),
        ("/us", json!(u64::MAX)),
        ("/style", json!("puzzle")),
        ("/case", json!("")),
        ("/case", json!({ "base64": "/w==" })),
        ("/rules/radius", json!("0")),
        ("/received", json!("")),
        ("/received", json!("a\n\n界\u{301}\t".repeat(300))),
        ("/sent", json!(7)),
        ("/result/message", json!("")),
        ("/result/score", json!(1e308)),
        ("/limits/move_time_us", json!(0)),
        ("/limits/time_us", json!(u64::MAX)),
        ("/limits/memory_bytes", json!(u64::MAX)),
    ] {
        craft(&desk, std::slice::from_ref(&change));
        let plain = desk.run("replay crafted.jsonl").code.unwrap();
        assert!(matches!(plain, 0 | 2), "{change:?}");
        for mode in ["--sent", "--verify", "--with bot.sh"] {
            let ran = desk.run(&format!("replay crafted.jsonl {mode}"));
            assert!(matches!(ran.code, Some(0..=2)), "{change:?} {mode}: {ran:?}");
        }
        let mut window = Window::open(&desk, "replay crafted.jsonl --step 99");
        if change.0 != "/case" && change.0 != "/rules/radius" {
            window.shows(" end ").press("q");
        }
        window.exits(plain);
    }
}
