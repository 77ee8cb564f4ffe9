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

#[test]
fn the_interpreted_languages_of_golfers() {
    assert_runs("pypy3", "bot.py", "#!/usr/bin/env pypy3\nimport __pypy__\nprint(input())");
    assert_runs("php", "bot.php", "<?php echo $undefined, fgets(STDIN);");
    assert_runs("lua", "bot.lua", "print(io.read())");
    assert_runs("awk", "bot.awk", "1");
}

#[test]
fn csharp() {
    let source =
        "class Bot { static void Main() { System.Console.WriteLine(System.Console.ReadLine()); } }";
    assert_runs("mcs", "my bot.cs", source);
}

#[test]
fn kotlin() {
    assert_runs("kotlinc", "my bot.kt", "fun main() { println(readLine()) }");
}

#[test]
fn haskell() {
    assert_runs("ghc", "my bot.hs", "import qualified Data.Map\nmain = interact id");
}

#[test]
fn pascal() {
    assert_runs("fpc", "my bot.pas", "var s: string; begin readln(s); writeln(s) end.");
}

#[test]
fn ocaml_with_each_module_after_those_that_it_uses() {
    assert_runs("ocamlopt", "my bot.ml", "print_string (read_line ())");
    if has_tool("ocamlopt") {
        let desk = Desk::new();
        desk.write("bot/a.ml", "print_string B.word");
        desk.write("bot/b.mli", "val word : string");
        desk.write("bot/b.ml", "let word = C.word");
        desk.write("bot/c.ml", format!("let word = \"{}\"", crate::support::BOARD_ANSWER));
        crate::play(&desk, "bot").exits(0);
    }
}
