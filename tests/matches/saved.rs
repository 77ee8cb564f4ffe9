//! Sources, answers and cases as editors save them.

use crate::support::{Desk, Ran, has_tool};

const MARK: &[u8] = b"\xef\xbb\xbf";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn play(desk: &Desk, program: &str, answer: &[u8]) -> Ran {
    desk.write("1.in", "");
    desk.write("1.ans", answer);
    desk.run(&format!("play external '{program}' --case 1.in --transcript match.jsonl"))
}

#[test]
fn what_a_language_would_refuse_or_misread_is_mended_in_a_copy() {
    let java = b"public class A { public static void main(String[] a) { // \xe9\r\n System.out.println(\"ok\"); } }";
    let table: [(&str, &str, Vec<u8>); 10] = [
        ("javac", "A.JAVA", [MARK, java].concat()),
        ("python3", "latin1.py", b"# \xf3\nprint('ok' * ('\xe9' == '\\ufffd'))".to_vec()),
        ("python3", "wide.py", utf16("#!/usr/bin/env python3\r\nprint('ok')\r\n")),
        ("python3", "UPPER.PY", b"print('ok')".to_vec()),
        ("node", "latin1.js", b"console.log('\xe9' == '\\ufffd' ? 'ok' : 'no')".to_vec()),
        ("cc", "wide.c", utf16("#include <stdio.h>\r\nint main() { puts(\"ok\"); }")),
        ("sh", "crlf.sh", b"word=o\r\necho \"${word}k\"\r\n".to_vec()),
        (
            "bash",
            "marked",
            [MARK, b"#!/bin/bash\r\nwords=(o k)\r\necho $words${words[1]}\r\n"].concat(),
        ),
        ("php", "marked.php", [MARK, b"<?php echo 'ok';"].concat()),
        ("perl", "wide.pl", utf16("print 'ok';\r\n")),
    ];
    let desk = Desk::new();
    for (_, name, source) in table.iter().filter(|row| has_tool(row.0)) {
        let path = desk.write(name, source);
        play(&desk, name, b"ok").exits(0);
        assert_eq!(&std::fs::read(path).unwrap(), source);
    }
    desk.write("own/entry.toml", "run = './start'");
    desk.write("own/start", "#!/bin/sh\r\n. ./word.sh\r\necho ${word}k\r\n");
    desk.write("own/word.sh", "word=o\r\n");
    play(&desk, "own", b"ok").exits(0);
}

#[test]
fn a_source_that_means_its_bytes_is_left_alone() {
    let table: [(&str, &str, &[u8], &[u8]); 6] = [
        ("python3", "a.py", b"#coding:cp437\nprint(ord('\x82'))", b"233"),
        ("perl", "a.pl", b"print length '\xe9'", b"1"),
        (
            "cc",
            "a.c",
            b"#include <stdio.h>\nint main() { printf(\"%zu\", sizeof \"\xe9\"); }",
            b"2",
        ),
        ("ruby", "a.rb", b"p File.size($0) # \xe9", b"19"),
        ("sh", "a.sh", b"printf '\r\n' | wc -c\nexit\n", b"2"),
        ("sh", "b.sh", b"printf '\xe9' | wc -c", b"1"),
    ];
    let desk = Desk::new();
    for (_, name, source, answer) in table.iter().filter(|row| has_tool(row.0)) {
        desk.write(name, source);
        play(&desk, name, answer).exits(0);
    }
}

#[test]
fn an_answer_file_is_read_as_it_was_saved_and_such_an_input_gets_a_note() {
    let desk = Desk::new();
    desk.write("bot.sh", "echo ok é");
    desk.write("copy.sh", "cat");
    for answer in [[MARK, "ok é\r\n".as_bytes()].concat(), utf16("ok é\r\n")] {
        play(&desk, "bot.sh", &answer).exits(0);
        desk.run("replay --verify match.jsonl").exits(0);
        play(&desk, "copy.sh", &answer).exits(1).says("\"ok\" is expected");
        desk.write("1.in", &answer);
        desk.run("play external copy.sh --case 1.in").exits(0).says("programs get it as it is");
    }
}

#[test]
fn blank_rows_in_a_matrix_file_do_no_harm() {
    let desk = Desk::new();
    let solve = |text: &str| desk.run_with_input("solve centrosymmetric -", text).exits(0).stdout;
    for text in ["1,2,5\n\n2,1,6\n", "\n1,2,5\n,,\n2,1,6\n,,\n", "2 3\n\n1 2 5\n \n2 1 6"] {
        assert_eq!(solve(text), solve("1,2,5\n2,1,6"), "{text}");
    }
}
