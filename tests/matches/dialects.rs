//! New and old sources both build, and know that they are on a judge.

use crate::support::{Desk, Ran, has_tool};

fn play(name: &str, source: &str) -> Ran {
    let desk = Desk::new();
    desk.write(name, source);
    desk.write("1.in", "");
    desk.write("1.ans", "ok");
    desk.run(&format!("play external {name} --case 1.in"))
}

fn cpp(body: &str) -> Ran {
    play("a.cpp", &format!("#include <cstdio>\nint main() {{ {body} std::puts(\"ok\"); }}"))
}

#[test]
fn cpp_is_the_newest_that_builds() {
    if has_tool("c++") {
        cpp("static_assert(__cplusplus > 202002); (void)1uz;").exits(0);
        cpp("int concept = 0; (void)concept;").exits(0);
        let broken = cpp("int concept = 0; return missing + concept;").exits(1);
        let first = broken.stdout.lines().next().unwrap();
        assert!(first.contains("missing") && !broken.stdout.contains("-std="), "{broken:?}");
    }
}

#[test]
fn rust_is_the_newest_that_builds() {
    if has_tool("rustc") {
        for body in ["if let Some(a) = Some(1) && a > 0 {}", "let gen = 1;", "let async = 1;"] {
            play("a.rs", &format!("fn main() {{ {body} println!(\"ok\"); }}")).exits(0);
        }
    }
}

#[test]
fn an_entry_s_flags_choose_its_dialect() {
    let desk = Desk::new();
    desk.write("1.in", "");
    desk.write("1.ans", "201402");
    desk.write("a.cpp", "#include <cstdio>\nint main() { std::printf(\"%ld\", __cplusplus); }");
    let entry = "entry.a = { program = 'a.cpp', flags = '-std=c++14', expect = 'accepted' }";
    desk.write(
        "referee.toml",
        format!("[[task]]\ngame = 'external'\ncase-files = ['1.in']\n{entry}"),
    );
    if has_tool("c++") {
        desk.run("grade").exits(0);
    }
}

#[test]
fn online_judge_is_defined() {
    let c = "#include <stdio.h>\n#ifndef ONLINE_JUDGE\n#include \"mine.h\"\n#endif\nint main() { puts(\"ok\"); }";
    let java = "class A { public static void main(String[] a) { if (System.getProperty(\"ONLINE_JUDGE\") != null) System.out.println(\"ok\"); } }";
    let csharp = "class A { static void Main() {\n#if ONLINE_JUDGE\nSystem.Console.WriteLine(\"ok\");\n#endif\n} }";
    for (tool, name, source) in [
        ("cc", "a.c", c),
        ("c++", "a.cpp", c),
        ("rustc", "a.rs", "fn main() { if cfg!(ONLINE_JUDGE) { println!(\"ok\") } }"),
        ("javac", "A.java", java),
        ("mcs", "a.cs", csharp),
        ("fpc", "a.pas", "begin {$ifdef ONLINE_JUDGE} writeln('ok') {$endif} end."),
    ] {
        if has_tool(tool) {
            play(name, source).exits(0);
        }
    }
}
