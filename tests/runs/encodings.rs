//! Nothing guesses a code page: the `encoding` key names it, and messages name the key.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::RUN;
use crate::class::homework;
use crate::support::Desk;
use crate::support::archives::{zip, zip_with_raw_names};

const TASK: &str = "submissions = 'class.zip'\nmarks = 2";

fn gradebook(desk: &Desk) -> String {
    desk.run("grade").exits(0);
    desk.run(&format!("report {RUN} --format gradebook")).exits(0).stdout
}

#[test]
fn a_roster_in_a_code_page_needs_the_key_and_leaves_utf8_names_alone() {
    let utf16 = Vec::from_iter("id,name\n1,Ян\n".encode_utf16().flat_map(u16::to_le_bytes));
    for (roster, key, line) in
        [(&b"id,name\n1,\xdf\xed\n"[..], "cp1251", 2), (&utf16, "utf-16le", 1)]
    {
        let class = |keys: &str| {
            let desk = homework(&format!("roster = 'roster.csv'\n{keys}"), TASK);
            desk.write("roster.csv", roster);
            desk.write("class.zip", zip([("Ян/solve.sh", "echo ok")]));
            desk
        };
        class("")
            .run("grade")
            .exits(2)
            .says(&format!("roster.csv: line {line}"))
            .says("encoding key");
        class("encoding = 'klingon'").run("grade").exits(2).says("\"klingon\" is no encoding");
        assert_eq!(gradebook(&class(&format!("encoding = '{key}'"))), "id,name,hw1\n1,Ян,2\n");
    }
}

#[test]
fn a_folder_whose_last_letter_ends_in_the_byte_of_a_tilde_is_no_backup() {
    let top = "roster = 'roster.csv'\nencoding = 'shift_jis'";
    let desk = homework(top, "submissions = 'class'\nmarks = 2");
    desk.write("roster.csv", "id,name\n1,アミ\n2,Bo\n");
    desk.write("class/Bo/a.sh", "echo no");
    desk.write("class/ami/a.sh", "echo ok");
    let in_shift_jis = desk.path(OsStr::from_bytes(b"class/\x83A\x83~"));
    std::fs::rename(desk.path("class/ami"), in_shift_jis).unwrap();
    assert_eq!(gradebook(&desk), "id,name,hw1\n1,アミ,2\n2,Bo,0\n");
}

#[test]
fn names_in_a_code_page_need_the_key_and_leave_a_utf8_roster_alone() {
    let modules =
        zip_with_raw_names(&[(b"main.sh", ". ./工具.sh"), (b"\xb9\xa4\xbe\xdf.sh", "echo ok")]);
    let class = |keys: &str| {
        let desk = homework(&format!("roster = 'roster.csv'\n{keys}"), TASK);
        desk.write("roster.csv", "id,name\n1,王\n2,李\n");
        let work: [(&[u8], _); 2] = [(b"\xcd\xf5/a.sh", "echo ok"), (b"\xc0\xee/a.sh", "echo no")];
        desk.write("class.zip", zip_with_raw_names(&work));
        desk.write("modules.zip", &modules);
        desk.write("one.in", "");
        desk.write("one.ans", "ok");
        desk
    };
    let play = "play external modules.zip --case one.in";
    let desk = class("");
    desk.run("grade").exits(0).says("is not UTF-8; the contest's encoding key");
    desk.run(play).exits(1).says("is not UTF-8; the contest's encoding key");
    let desk = class("encoding = 'gbk'");
    assert_eq!(gradebook(&desk), "id,name,hw1\n1,王,2\n2,李,0\n");
    desk.run(play).exits(0);
}

#[test]
fn a_zip_s_own_code_page_needs_no_key() {
    let desk = Desk::new();
    desk.write("a.zip", zip_with_raw_names(&[(b"a.sh", "cat réponse"), (b"r\x82ponse", "ok")]));
    desk.write("1.in", "");
    desk.write("1.ans", "ok");
    desk.run("play external a.zip --case 1.in").exits(0);
}

#[test]
fn an_entry_s_key_gives_its_sources_their_letters() {
    let desk = Desk::new();
    desk.write("1.in", "");
    desk.write("1.ans", "да");
    desk.write("class/ada.py", b"print('\xe4\xe0')");
    desk.write("class/bo.c", b"#include <stdio.h>\nint main() { puts(\"\xe4\xe0\"); }");
    let grade = |[ada, bo]: [&str; 2]| {
        let task = "[[task]]\ngame = 'external'\nentries = ['class/*']\ncase-files = ['1.in']";
        desk.write(
            "referee.toml",
            format!("{task}\nentry.ada = {{ {ada} }}\nentry.bo = {{ {bo} }}"),
        );
        desk.run("grade").exits(0)
    };
    grade(["expect = 'wrong-answer'"; 2]).says("the entry's encoding key");
    grade(["expect = 'accepted', encoding = 'cp1251'"; 2]).says("ada.py was saved in windows-1251");
}

#[test]
fn work_that_cannot_be_found_for_its_names_is_told_of_the_key() {
    let desk = Desk::new();
    // The second byte of each character is a backslash.
    desk.write("a.zip", zip_with_raw_names(&[(b"\xdf\\\xd6\\.sh", "echo ok")]));
    desk.write("1.in", "");
    desk.write("1.ans", "ok");
    desk.run("play external a.zip --case 1.in").exits(2).says("the contest's encoding key");
    desk.write("referee.toml", "encoding = 'gbk'");
    desk.run("play external a.zip --case 1.in").exits(0);
}
