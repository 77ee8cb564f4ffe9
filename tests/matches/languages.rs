//! An entry in each language, under the default limits and sandbox.

use crate::support::{Desk, has_tool};

/// Each source echoes the board that it reads, which is full and so its own answer.
fn assert_runs(tool: &str, file: &str, source: &str) {
    if has_tool(tool) {
        let desk = Desk::new();
        desk.write("full.txt", crate::support::BOARD_ANSWER);
        desk.write(file, source);
        desk.run(&format!("play takuzu '{file}' --case full.txt")).exits(0);
    }
}

#[test]
fn c() {
    assert_runs(
        "cc",
        "my bot.c",
        "#include <stdio.h>\nint main() { char board[20]; puts(fgets(board, 20, stdin)); }",
    );
}

#[test]
fn cpp() {
    assert_runs(
        "c++",
        "bot.cpp",
        "#include <iostream>\nint main() { std::cout << std::cin.rdbuf(); }",
    );
}

#[test]
fn rust() {
    assert_runs(
        "rustc",
        "my-bot.v2.rs",
        "use std::io::*;\nfn main() { copy(&mut stdin(), &mut stdout()).unwrap(); }",
    );
}

#[test]
fn go() {
    let source =
        "package main\nimport (\"io\"; \"os\")\nfunc main() { io.Copy(os.Stdout, os.Stdin) }";
    for file in ["bot.go", "bot_test.go"] {
        assert_runs("go", file, source);
    }
}

#[test]
fn java_whatever_the_file_is_called() {
    let source = "public class Main { public static void main(String[] words) throws Exception {
        System.in.transferTo(System.out); System.out.flush(); } }";
    assert_runs("javac", "alice.java", source);
}

#[test]
fn python() {
    assert_runs(
        "python3",
        "bot.py",
        "import json, random, ssl, tempfile\ntempfile.TemporaryFile()\nprint(input())",
    );
}

#[test]
fn javascript() {
    assert_runs("node", "bot.js", "console.log(require('fs').readFileSync('/dev/stdin', 'utf8'))");
}

#[test]
fn ruby() {
    assert_runs("ruby", "bot.rb", "require 'set'\nputs gets");
}

#[test]
fn perl() {
    assert_runs("perl", "bot.pl", "use strict; print <STDIN>;");
}

#[test]
fn shell() {
    assert_runs("sh", "bot.sh", "cat");
}

#[test]
fn a_shebang_names_the_language() {
    assert_runs("python3", "bot", "#!/usr/bin/env python3\r\nprint(input())\r\n");
    assert_runs("python3", "bot.py", "#!/opt/elsewhere/bin/python3\nprint(input())");
    assert_runs("bash", "bot.sh", "#!/bin/bash\nread -r board; cat <<< \"${board:0:16}\"");
}
