//! The organiser's own programs may be spread over several folders.

use std::os::unix::fs::symlink;

use crate::support::{Desk, Ran, has_tool};

/// The judge `check` is only a link to a shared source, and one to a folder of shared headers.
fn linked_judge() -> Desk {
    let desk = Desk::new();
    for (name, text) in [
        ("1.in", "ok"),
        ("1.ans", "ok"),
        ("bot.sh", "cat"),
        ("check/own.h", "#include \"lib/codes.h\""),
        ("shared/checker.c", "#include \"own.h\"\nint main(void) { return ACCEPTED; }"),
        ("shared/headers/codes.h", "#define ACCEPTED 42"),
        ("shared/headers/private.txt", "no source"),
    ] {
        desk.write(name, text);
    }
    symlink("../shared/checker.c", desk.path("check/checker.c")).unwrap();
    symlink("../shared/headers", desk.path("check/lib")).unwrap();
    desk
}

#[test]
fn a_judge_s_links_to_sources_are_followed_and_an_entry_s_are_not() {
    let desk = linked_judge();
    let play = |words: &str| desk.run(&format!("play external {words} --case 1.in"));
    play("bot.sh --judge check").exits(0);
    play("check").exits(2);
    desk.write("shared/headers/codes.h", "#define ACCEPTED 43");
    play("bot.sh --judge check").exits(1).says("wrong-answer");
}

#[test]
fn a_judge_s_shared_source_is_closed_to_entries_and_goes_into_a_kit() {
    let desk = linked_judge();
    desk.write("spy.sh", format!("cat {} >&2", desk.path("shared/checker.c").display()));
    desk.run("play external spy.sh --judge check --case 1.in --allow-read .")
        .says("Permission denied");
    let task = "game = 'external'\nentries = ['bot.sh']\nsample-files = ['1.in']\njudge = 'check'";
    desk.write("referee.toml", format!("[[task]]\n{task}"));
    desk.run("kit handout").exits(0);
    let copies =
        glob::glob(&format!("{}/**/check/**/*.*", desk.path("handout").display())).unwrap();
    let names = copies
        .flatten()
        .filter(|path| !path.is_symlink())
        .map(|path| path.file_name().unwrap().to_owned());
    assert_eq!(
        std::collections::BTreeSet::from_iter(names),
        ["checker.c", "codes.h", "own.h"].map(Into::into).into()
    );
}

#[test]
fn a_judge_s_class_path_may_have_several_parts() {
    if !has_tool("javac") {
        return;
    }
    let desk = linked_judge();
    desk.write("J.java", "class J { public static void main(String[] a) { System.exit(Code.of()); } }\nclass Code { static int of() { return 42; } }");
    let build = "javac -d classes J.java; mkdir lib; cd classes; jar cf ../j.jar J.class; jar cf ../code.jar Code.class; cp ../code.jar ../lib; rm Code.class";
    Ran::of(desk.command_of("sh", "-ec").arg(build)).exits(0);
    for path in ["-cp classes:lib/*:missing", "--class-path=j.jar:code.jar"] {
        let bench = format!("bench external bot.sh --case 1.in --judge 'java {path} J' --json");
        assert_eq!(desk.run(&bench).exits(0).json()["programs"][0]["accepted"], 1, "{path}");
    }
}
