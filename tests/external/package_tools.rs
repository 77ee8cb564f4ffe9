//! A package is judged as the format's own tools judge it.

use std::path::Path;

use crate::SUM;
use crate::packages::{MODERN, package};
use crate::support::{Ran, has_tool, skip};

const SUM_IN_PYTHON: &str = "print(sum(map(int, input().split())))\n";
const SECTIONS: &str = "submissions/submissions.yaml";

#[test]
fn python_is_pypy_unless_the_submission_or_the_user_needs_cpython() {
    if !has_tool("pypy3") || !has_tool("python3") {
        return;
    }
    let under = |name: &str| {
        format!("import sys\nassert sys.implementation.name == '{name}'\n{SUM_IN_PYTHON}")
    };
    let (pypy, cpython) = (under("pypy"), under("cpython"));
    let desk = package(
        MODERN,
        &[
            ("submissions/accepted/lone.py", &format!("#!/usr/bin/env python3\n{pypy}")),
            ("submissions/accepted/folder/main.py", "import other"),
            ("submissions/accepted/folder/other.py", &pypy),
            ("submissions/accepted/named.py", &cpython),
            ("submissions/accepted/arrays.py", &format!("if False: import numpy\n{cpython}")),
            (SECTIONS, "accepted/named.py:\n  language: python3numpy\n"),
        ],
    );
    desk.run("grade sum").exits(0);
    desk.write("own.toml", "[language.python]\nrun = 'python3 {source}'");
    desk.run("grade sum --config own.toml").exits(1).says("AssertionError");
}

#[test]
fn the_version_of_the_format_says_where_python_starts() {
    for (problem, right, wrong) in
        [(MODERN, "__main__", "main"), ("name: Sum\n", "main", "__main__")]
    {
        let [right, wrong] =
            [right, wrong].map(|name| format!("submissions/accepted/two/{name}.py"));
        if has_tool("python3") {
            package(problem, &[(&right, SUM_IN_PYTHON), (&wrong, "print(0)")])
                .run("grade sum --time 20s")
                .exits(0);
        }
    }
}

#[test]
fn a_submission_may_be_in_cpp23() {
    let source = "#include <cstdio>\nint main() { auto a = 0uz, b = a; std::scanf(\"%zu %zu\", &a, &b); if consteval {} std::printf(\"%zu\", a + b); static_assert(__cplusplus > 202002); }";
    if has_tool("c++") {
        package(MODERN, &[("submissions/accepted/new.cpp", source)]).run("grade sum").exits(0);
    }
}

#[test]
fn a_pattern_may_name_a_submission_s_file_and_have_spaces_in_its_braces() {
    let sections = "'*/folder/main.sh':\n  '{ sample, secret }/{ 1 }':\n    required: [WA]\n";
    let desk =
        package(MODERN, &[("submissions/accepted/folder/main.sh", SUM), (SECTIONS, sections)]);
    let graded = desk.run("grade sum").exits(1).says("not as expected: \"accepted/folder\" in");
    assert!(!graded.stderr.contains("matches no"), "{}", graded.stderr);
}

#[test]
fn a_rule_for_some_cases_has_a_say_in_the_inferred_limit() {
    // Half of its sleep counts, so it is slower than any other submission, however busy the machine is.
    let slow = "read a b; [ $a = 2 ] && sleep 1.2 || while :; do :; done; echo $((a + b))";
    for (more, sets_limit) in [("", true), ("    use_for_time_limit: false\n", false)] {
        let sections =
            format!("time_limit_exceeded/slow.sh:\n  sample:\n    permitted: [AC]\n{more}");
        let files = [("submissions/time_limit_exceeded/slow.sh", slow), (SECTIONS, &sections)];
        let graded = package("problem_format_version: 2025-09\n", &files).run("grade sum").exits(0);
        let is_named = graded.stderr.contains("of time_limit_exceeded/slow.sh on sample/1");
        assert_eq!(is_named, sets_limit, "{}", graded.stderr);
    }
}

#[test]
fn a_lack_of_secret_cases_and_a_disabled_folder_are_only_noted() {
    let desk = package(MODERN, &[("submissions/accepted/old.disabled/a.pl", "sum.")]);
    let whole = desk.run("grade sum").exits(0).says("old.disabled: passed over");
    assert!(!whole.stderr.contains("no secret case"), "{}", whole.stderr);
    std::fs::remove_dir_all(desk.path("sum/data/secret")).unwrap();
    desk.run("grade sum").exits(0).says("there is no secret case");
}

#[test]
fn without_pypy_a_python_submission_that_is_too_slow_says_how_to_install_it() {
    let files = [
        ("submissions/time_limit_exceeded/slow.py", "while True: pass"),
        ("submissions/wrong_answer/wrong.py", "print(0)"),
    ];
    let desk = package(MODERN, &files);
    let path = std::env::var_os("PATH").unwrap();
    std::fs::create_dir(desk.path("few")).unwrap();
    for tool in ["python3", "bash"] {
        let found = ["/usr/bin", "/bin"].map(|folder| Path::new(folder).join(tool));
        let Some(found) = found.iter().find(|path| path.exists()) else { return skip(tool) };
        std::os::unix::fs::symlink(found, desk.path("few").join(tool)).unwrap();
    }
    if has_tool("pypy3") {
        for (path, hinted) in
            [(desk.path("few").into(), &["time_limit_exceeded/slow.py"][..]), (path, &[])]
        {
            Ran::of(desk.command("grade sum --time 1s").env("PATH", path)).exits(0);
            let mut played = crate::matches(&desk, "runs/sum");
            played.retain(|one| crate::text(&one["message"]).contains("apt install pypy3"));
            let mut names = Vec::from_iter(played.iter().map(|one| crate::text(&one["entry"])));
            names.dedup();
            assert_eq!(names, hinted);
            desk.run("replay --verify runs/sum").exits(0);
        }
    }
}
