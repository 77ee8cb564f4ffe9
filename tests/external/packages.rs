//! `grade` on problem packages.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;

use crate::support::{Desk, Ran, has_tool};
use crate::{SUM, matches, text};

pub const MODERN: &str = "problem_format_version: 2025-09\nlimits:\n  time_limit: 5\n";
const LEGACY: &str = "name: Sum\n";
/// Gives a wrong answer on the sample, and crashes on the secret case.
const WRONG_THEN_CRASH: &str = "read a b; echo 0; [ $a = 2 ]\n";
const ACCEPTS_FIVE: &str = "read a; [ \"$a\" = 5 ] && exit 42; exit 43\n";

/// The package `sum`, with a sample, a secret case and an accepted submission.
pub fn package(problem: &str, more: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    let usual = [
        ("problem.yaml", problem),
        ("data/sample/1.in", "2 3\n"),
        ("data/sample/1.ans", "5\n"),
        ("data/secret/1.in", "10 20\n"),
        ("data/secret/1.ans", "30\n"),
        ("submissions/accepted/sum.sh", SUM),
    ];
    for (name, contents) in usual.iter().chain(more) {
        desk.write(&format!("sum/{name}"), contents);
    }
    desk
}

pub fn link(desk: &Desk, name: &str, target: &str) {
    let path = desk.path("sum").join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

/// The verdicts of each submission in the last run, in the order of the cases.
fn verdicts(desk: &Desk) -> BTreeMap<String, String> {
    let mut verdicts = BTreeMap::<String, Vec<String>>::new();
    for played in matches(desk, "runs/sum") {
        let list = verdicts.entry(text(&played["entry"]).into()).or_default();
        list.push(text(&played["verdict"]).into());
    }
    verdicts.into_iter().map(|(entry, list)| (entry, list.join(" "))).collect()
}

/// The limits in the transcript of the first match.
fn limits(desk: &Desk) -> serde_json::Value {
    let path = desk.path(text(&matches(desk, "runs/sum")[0]["transcript"]));
    let bytes = std::fs::read(path).unwrap();
    let bytes = zstd::decode_all(&bytes[..]).unwrap_or(bytes);
    let header = bytes.split(|&byte| byte == b'\n').next().unwrap();
    serde_json::from_slice::<serde_json::Value>(header).unwrap()["limits"].take()
}

#[test]
fn each_submission_is_held_to_its_folder() {
    let desk = package(
        MODERN,
        &[
            ("submissions/accepted/.gitkeep", ""),
            ("submissions/accepted/parts/main.sh", SUM),
            ("submissions/wrong_answer/five.sh", "echo 5\n"),
            ("submissions/run_time_error/fails.sh", "exit 3\n"),
            ("submissions/time_limit_exceeded/slow.sh", "sleep 60\n"),
            ("submissions/brute_force/slow.sh", "sleep 60\n"),
            ("submissions/rejected/both.sh", WRONG_THEN_CRASH),
            ("data/invalid_input/1.in", "x\n"),
        ],
    );
    let grade = || desk.run("grade sum --time 200ms --jobs 4 --json");
    assert_eq!(grade().exits(0).json()["played"], 14);
    assert_eq!(verdicts(&desk)["wrong_answer/five.sh"], "accepted wrong-answer");
    assert_eq!(matches(&desk, "runs/sum")[0]["case"], "sample/1");
    assert!(!desk.path("sum/runs").exists());

    desk.write("sum/submissions/wrong_answer/five.sh", SUM);
    let graded = grade().exits(1).says("expected wrong-answer, but got accepted");
    assert_eq!(graded.json()["played"], 2);
}

#[test]
fn the_legacy_format_permits_more_in_a_folder() {
    for (problem, folder, status) in [
        (LEGACY, "run_time_error", 0),
        (MODERN, "run_time_error", 1),
        (LEGACY, "wrong_answer", 1),
        (MODERN, "accepted", 1),
        (MODERN, "other", 0),
    ] {
        let desk = package(problem, &[(&format!("submissions/{folder}/a.sh"), WRONG_THEN_CRASH)]);
        desk.run("grade sum --time 5s").exits(status);
    }
}

#[test]
fn submissions_yaml_and_notes_change_what_is_expected() {
    let noted = |verdicts| format!("# @EXPECTED_RESULTS@: {verdicts}\n{WRONG_THEN_CRASH}");
    for (yaml, source, status) in [
        ("wrong_answer:\n  permitted: [AC, WA, RTE]\n", WRONG_THEN_CRASH, 0),
        ("wrong_answer/*:\n  permitted: [AC, WA, RTE]\n", WRONG_THEN_CRASH, 1),
        ("'*/{a,b}.sh':\n  permitted: [WA]\n  authors: A\n", "echo 0\n", 0),
        ("'*/{a,b}.sh':\n  permitted: [WA]\n", "echo 5\n", 1),
        ("", &noted("WRONG-ANSWER, RUN-ERROR"), 0),
        ("", &noted("CORRECT, TIMELIMIT"), 1),
    ] {
        let files =
            [("submissions/submissions.yaml", yaml), ("submissions/wrong_answer/a.sh", source)];
        package(MODERN, &files).run("grade sum").exits(status);
    }
}

#[test]
fn validator_arguments_come_from_the_problem_the_groups_and_the_case() {
    let shows = "d=$3; shift 3; printf '<%s>' \"$@\" >$d/judgemessage.txt; exit 42\n";
    let desk = package(
        "validation: custom\nvalidator_flags: all 1\n",
        &[
            ("output_validators/shows.sh", shows),
            ("data/testdata.yaml", "output_validator_flags: top\n"),
            ("data/secret/test_group.yaml", "output_validator_args: ['a b', 1.50, no]\n"),
            ("data/secret/a/testdata.yaml", "# nothing\n"),
            ("data/secret/b/1.yaml", "output_validator_args: []\n"),
        ],
    );
    for name in ["a/1.in", "a/1.ans", "b/1.in", "b/1.ans"] {
        link(&desk, &format!("data/secret/{name}"), &format!("../{}", &name[2..]));
    }
    link(&desk, "data/secret/c", "../sample");
    desk.run("grade sum --time 5s").exits(0);
    let played = matches(&desk, "runs/sum");
    let said: Vec<_> =
        played.iter().map(|one| (text(&one["case"]), text(&one["message"]))).collect();
    let secret = "<all><1><a b><1.50><no>";
    let expected = [
        ("sample/1", "<all><1><top>"),
        ("secret/1", secret),
        ("secret/a/1", secret),
        ("secret/b/1", "<all><1>"),
        ("secret/c/1", secret),
    ];
    assert_eq!(said, expected);
}

#[test]
fn the_default_comparison_takes_each_groups_flags() {
    let files = [
        ("data/secret/test_group.yaml", "output_validator_args: [float_tolerance, 1e-6]\n"),
        ("submissions/wrong_answer/float.sh", "read a b; echo $((a + b)).0\n"),
    ];
    let desk = package(MODERN, &files);
    desk.run("grade sum").exits(0);
    assert_eq!(verdicts(&desk)["wrong_answer/float.sh"], "wrong-answer accepted");
}

#[test]
fn the_validator_is_found_in_every_layout() {
    let custom = "validation: custom\n";
    let build = "echo \"#!/bin/sh\" >run; cat body >>run\n";
    type Files<'a> = &'a [(&'a str, &'a str)];
    let layouts: &[(&str, Files<'_>, bool)] = &[
        (custom, &[("output_validators/five/five.sh", ACCEPTS_FIVE)], true),
        (custom, &[("output_validator/five.sh", ACCEPTS_FIVE)], true),
        (LEGACY, &[("output_validator/five/five.sh", ACCEPTS_FIVE)], true),
        (MODERN, &[("output_validators/five.sh", ACCEPTS_FIVE)], true),
        (MODERN, &[("output_validator/run", ACCEPTS_FIVE)], true),
        (
            MODERN,
            &[("output_validator/build", build), ("output_validator/body", ACCEPTS_FIVE)],
            true,
        ),
        (LEGACY, &[("output_validators/five.sh", ACCEPTS_FIVE)], false),
    ];
    for &(problem, files, is_used) in layouts {
        let desk = package(problem, files);
        let graded = desk.run("grade sum --time 5s");
        let on_secret = if is_used { "wrong-answer" } else { "accepted" };
        assert_eq!(
            verdicts(&desk)["accepted/sum.sh"],
            format!("accepted {on_secret}"),
            "{files:?}"
        );
        assert_eq!(graded.stderr.contains("not used"), !is_used);
    }
}

#[test]
fn an_interactive_validator_is_built_with_a_linked_header_and_limits_no_move() {
    if !has_tool("cc") {
        return;
    }
    let validator = r#"#include "codes.h"
int sum(const char *path);
int main(int count, char **words) {
    int wanted = sum(words[1]), reply;
    return scanf("%d", &reply) == 1 && reply == wanted ? RIGHT : WRONG;
}"#;
    let part = r#"#include "codes.h"
int sum(const char *path) {
    int a, b;
    if (fscanf(fopen(path, "r"), "%d %d", &a, &b) != 2) return 0;
    printf("%d %d\n", a, b);
    fflush(stdout);
    return a + b;
}"#;
    let desk = package(
        "problem_format_version: 2023-07-draft\ntype: [pass-fail, interactive]\n",
        &[
            (".timelimit", "20\n"),
            ("output_validator/validator.c", validator),
            ("output_validator/part.c", part),
            ("shared/codes.h", "#include <stdio.h>\nenum { RIGHT = 42, WRONG };\n"),
            ("submissions/accepted/long.sh", &format!("printf '%70000s\\n'; sleep 1.1; {SUM}")),
            ("submissions/wrong_answer/leaves.sh", "echo 0; exit 1\n"),
            ("submissions/time_limit_exceeded/waits.sh", "read a; read b\n"),
            ("submissions/run_time_error/fails.sh", "exit 1\n"),
        ],
    );
    link(&desk, "output_validator/codes.h", "../shared/codes.h");
    link(&desk, "submissions/accepted/twin.sh", "sum.sh");
    desk.run("grade sum --jobs 4").exits(0);
    assert_eq!(verdicts(&desk).len(), 6);
    desk.write("sum/shared/codes.h", "#include <stdio.h>\nenum { RIGHT, WRONG };\n");
    desk.run("grade sum --entry accepted/sum.sh").exits(3);
}

#[test]
fn limits_come_from_the_package_unless_they_are_typed() {
    let desk = package(LEGACY, &[("domjudge-problem.ini", "name = Sum\ntimelimit='7'\n")]);
    let graded = |flags: &str| {
        desk.run(&format!("grade sum {flags}")).exits(0);
        let limits = limits(&desk);
        ["time_us", "memory_bytes", "stack_bytes", "output_bytes"]
            .map(|key| limits[key].as_u64().unwrap())
    };
    assert_eq!(graded(""), [7_000_000, 2 << 30, 2 << 30, 64 << 20]);
    desk.write("sum/.timelimit", "6.5\n");
    assert_eq!(graded("")[0], 6_500_000);
    desk.write("sum/problem.yaml", "limits: { time_limit: 4, memory: 256, output: 2 }\n");
    assert_eq!(graded(""), [4_000_000, 256 << 20, 256 << 20, 2 << 20]);
    assert_eq!(graded("--time 3s --memory 100MiB")[..2], [3_000_000, 100 << 20]);
}

#[test]
fn a_missing_time_limit_is_inferred_once_from_the_accepted_submissions() {
    let problem = "limits:\n  time_multiplier: 3\n";
    let desk = package(problem, &[("submissions/accepted/slow.sh", &format!("sleep 0.8; {SUM}"))]);
    let first = desk.run("grade sum").exits(0).says("3 times the").says("accepted/slow.sh on");
    let limit = limits(&desk)["time_us"].as_u64().unwrap();
    assert!(limit >= 2_000_000 && limit.is_multiple_of(1_000_000), "{limit}");
    let note =
        |ran: &Ran| ran.stderr.lines().find(|line| line.contains("times")).map(str::to_owned);
    assert_eq!(note(&desk.run("grade sum").says("0 played")), note(&first));
    desk.run("grade sum --shard 1/2").exits(2).says("give --time");
}

#[test]
fn a_language_that_is_not_known_is_not_the_submissions_fault() {
    let files = [
        ("submissions/accepted/Sum.scala", SUM),
        ("submissions/run_time_error/prolog.pl", "main :- fail.\n"),
        ("submissions/run_time_error/absent", "#!/usr/bin/env no-such-interpreter\n"),
    ];
    let desk = package(MODERN, &files);
    desk.chmod("sum/submissions/accepted/Sum.scala", 0o755);
    desk.run("grade sum").exits(3).says("[language.NAME]");
    let mut others = verdicts(&desk);
    assert_eq!(others.remove("accepted/sum.sh").unwrap(), "accepted accepted");
    assert_eq!(Vec::from_iter(others.values()), ["referee-error referee-error"; 3]);

    desk.write("own.toml", "[language.kotlin]\nextensions = ['scala']\nrun = 'sh {source}'\n");
    desk.run("grade sum --config own.toml").exits(3);
    assert_eq!(verdicts(&desk)["accepted/Sum.scala"], "accepted accepted");
}

#[test]
fn a_run_from_inside_the_package_is_kept_beside_it() {
    let desk = package(MODERN, &[]);
    for (folder, line) in
        [("sum", "grade"), ("sum", "grade problem.yaml"), ("sum/data", "grade ..")]
    {
        Ran::of(desk.command(line).current_dir(desk.path(folder))).exits(0);
        assert!(!desk.path(folder).join("runs").exists());
    }
    assert_eq!(verdicts(&desk).len(), 1);
}

#[test]
fn names_that_the_format_forbids_are_passed_over_with_a_note() {
    let strays = [
        ("data/secret/1 (copy).in", "0 0\n"),
        ("submissions/accepted/-old.sh", "exit 1"),
        ("submissions/accepted/#sum.sh#", "exit 1"),
    ];
    let desk = package(MODERN, &strays);
    desk.run("grade sum").exits(0).says("1 (copy).in: passed over").says("-old.sh: passed over");
    assert_eq!(verdicts(&desk).into_values().collect::<Vec<_>>(), ["accepted accepted"]);
}

#[test]
fn a_constant_that_only_input_validators_use_is_no_obstacle() {
    let settings = [("data/secret/test_group.yaml", "input_validator_args: ['{{n}}']\n")];
    package(&format!("{MODERN}constants:\n  n: 5\n"), &settings).run("grade sum").exits(0);
}

#[test]
fn a_package_is_graded_from_its_archive() {
    use crate::support::archives::zip;
    let desk = Desk::new();
    let files = [
        ("problem.yaml", "name: Echo"),
        ("data/secret/1.in", "ok"),
        ("data/secret/1.ans", "ok"),
        ("submissions/accepted/copy.sh", "cat"),
    ];
    let wrapped = zip(files.map(|(name, text)| (format!("echo/{name}"), text)));
    let nested = zip([("inner/echo.zip", zip(files))]);
    for (name, archive) in [("echo.kpp", zip(files)), ("a.zip", wrapped), ("b.zip", nested)] {
        desk.write(name, archive);
        let graded = desk.run(&format!("grade {name} --time 5s --json")).exits(0).json();
        assert_eq!(graded["tasks"][0]["standings"][0]["verdict"], "accepted");
        assert_eq!(graded["run"], "runs/echo");
    }
    desk.write("other.zip", zip([("notes.txt", "")]));
    desk.run("grade other.zip").exits(2).says("no problem package");
}

#[test]
fn time_is_cpu_time_and_sleep_has_a_cap() {
    let files = [
        ("submissions/accepted/naps.sh", &*format!("sleep 0.5; {SUM}")),
        ("submissions/time_limit_exceeded/sleeps.sh", "sleep 60\n"),
        ("submissions/time_limit_exceeded/spins.sh", "while :; do :; done\n"),
    ];
    let desk = package(MODERN, &files);
    desk.run("grade sum --time 200ms --jobs 4").exits(0);
    for played in matches(&desk, "runs/sum") {
        let words = match text(&played["entry"]) {
            "time_limit_exceeded/sleeps.sh" => "over the cap of 1.4s",
            "time_limit_exceeded/spins.sh" => "of CPU time, ",
            _ => "",
        };
        assert!(text(&played["message"]).contains(words), "{played}");
        desk.run(&format!("replay {} --verify", text(&played["transcript"]))).exits(0);
    }
}

#[test]
fn an_inferred_limit_leaves_room_for_sleep_in_a_dialogue() {
    let problem =
        "problem_format_version: 2025-09\ntype: interactive\nlimits:\n  time_resolution: 0.1\n";
    let files = [
        ("output_validator/run", "read reply; exit 42\n"),
        ("submissions/accepted/sum.sh", "echo a; sleep 1.4\n"),
    ];
    package(problem, &files).run("grade sum --jobs 2").exits(0);
}

#[test]
fn shell_is_bash_and_what_is_no_program_is_passed_over() {
    let bash = "read -a v; echo $((v[0] + v[1]))\n";
    let files = [
        ("submissions/accepted/plain.sh", bash),
        ("submissions/accepted/marked.sh", &format!("#!/bin/sh\n{bash}")),
        ("submissions/accepted/folder/main.sh", bash),
        ("submissions/accepted/old.py.disabled", "#!/usr/bin/python3\n"),
        ("submissions/accepted/notes/a.pdf", ""),
    ];
    let desk = package(MODERN, &files);
    std::fs::remove_dir_all(desk.path("sum/data/secret")).unwrap();
    desk.run("grade sum").exits(0).says("disabled: passed over").says("notes: passed over");
    assert_eq!(Vec::from_iter(verdicts(&desk).values()), ["accepted"; 4]);
}

#[test]
fn a_language_that_is_not_installed_is_named_once() {
    let desk =
        package(MODERN, &[("submissions/accepted/a.rb", ""), ("submissions/other/b.rb", "")]);
    desk.write("own.toml", "[language.ruby]\nrun = 'no-such-ruby {source}'\n");
    let graded = desk.run("grade sum --config own.toml").exits(3);
    let graded = graded.says("2 submissions in ruby cannot be judged here: install no-such-ruby");
    assert_eq!(graded.stderr.matches("no-such-ruby").count(), 1, "{}", graded.stderr);
}

#[test]
fn newer_versions_count_stderr_and_show_the_validator_the_submission() {
    let noisy = format!("head -c 1100000 /dev/zero >&2; {SUM}");
    let files = [
        ("output_validator/run", "grep -q echo *.sh && [ ! -e $3/a ] && exit 42; exit 43\n"),
        ("submissions/other/noisy.sh", &noisy),
        ("submissions/other/sly/main.sh", SUM),
        ("submissions/other/sly/feedback/a", ""),
    ];
    for (version, expected) in
        [("2025-09", ["accepted", "output-limit", "accepted"]), ("legacy", ["wrong-answer"; 3])]
    {
        let problem = format!("problem_format_version: {version}\nlimits:\n  output: 1\n");
        let desk = package(&problem, &files);
        desk.run("grade sum --time 5s");
        let expected = expected.map(|verdict| format!("{verdict} {verdict}"));
        assert_eq!(Vec::from_iter(verdicts(&desk).into_values()), expected);
    }
}

#[test]
fn constants_are_filled_in_as_they_are_spelled() {
    let problem = format!("{MODERN}constants:\n  a: 1.50\n  b:\n    value: 010\n    word: ten\n");
    let validator = "read a; echo \"$a $4 {{b.word}} {{c}}\" >$3/judgemessage.txt; exit 42\n";
    let files = [
        ("output_validator/shows.sh", validator),
        ("data/sample/test_group.yaml", "output_validator_args: [{{b}}]\n"),
        ("submissions/accepted/sum.sh", "echo {{a}}\n"),
    ];
    let desk = package(&problem, &files);
    desk.run("grade sum").exits(0);
    assert_eq!(matches(&desk, "runs/sum")[0]["message"], "1.50 010 ten {{c}}");
}

#[test]
fn included_files_and_entry_points_decide_where_a_submission_starts() {
    if !has_tool("cc") || !has_tool("python3") {
        return;
    }
    let driver = "#include <stdio.h>\nint add(int, int);\n\
        int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
    let files = [
        ("include/c/driver.c", driver),
        ("submissions/accepted/add.c", "int add(int a, int b) { return a + b; }\n"),
        ("include/python3/main.py", "import add\nprint(add.add(*map(int, input().split())))\n"),
        ("submissions/accepted/add.py", "def add(a, b): return a + b\n"),
        ("include/default/tools.sh", SUM),
        ("submissions/accepted/uses.sh", ". ./tools.sh\n"),
        ("submissions/accepted/two/main.sh", "echo 0\n"),
        ("submissions/accepted/two/start.sh", ". ./tools.sh\n"),
        ("submissions/accepted/two/tools.sh", "echo 0\n"),
        ("submissions/submissions.yaml", "accepted/two:\n  entrypoint: start.sh\n"),
    ];
    let desk = package(MODERN, &files);
    desk.run("grade sum").exits(0);
    assert_eq!(verdicts(&desk).len(), 5);
}
