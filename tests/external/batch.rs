//! Judges that read a whole output.

use crate::support::has_tool;
use crate::{assert_ends, desk, matches, play, text};

#[test]
fn a_validator_is_called_and_understood_by_the_icpc_convention() {
    let desk = desk();
    let shows_all = r#"echo $(cat "$1") / $(cat "$2") / $(cat) / "$4" / $5 >"$3"judgemessage.txt"#;
    for (judge, verdict, words, score) in [
        (&*format!("{shows_all}; exit 42"), "accepted", "2 3 / 5 / 5 / a b / c", 1.0),
        ("exit 43", "wrong-answer", "gave no reason", 0.0),
        (": >$3/judgemessage.txt; echo no >&2; exit 43", "wrong-answer", "no", 0.0),
        ("printf '\\033[2J' >$3/judgemessage.txt; exit 43", "wrong-answer", "[2J", 0.0),
        ("echo 12.5 >$3/score.txt; exit 42", "accepted", "", 12.5),
        ("echo 0.25 >$3/score_multiplier.txt; exit 42", "accepted", "", 0.25),
        ("echo 12.5 >$3/score.txt; exit 43", "wrong-answer", "", 0.0),
        ("echo nan >$3/score.txt; exit 42", "referee-error", "no number", 0.0),
        ("echo 1 >$3/nextpass.in; exit 42", "referee-error", "multi-pass", 0.0),
        ("exit 0", "referee-error", "42 accepts", 0.0),
        ("echo oops >&2; exit 1", "referee-error", "oops", 0.0),
        ("kill -SEGV $$", "referee-error", "SIGSEGV", 0.0),
    ] {
        desk.write("judge.sh", judge);
        let result = play(&desk, r#"sum.sh --judge judge.sh --judge-args "'a b' c""#);
        assert_ends(&result, verdict, words);
        assert_eq!(result["score"], score, "{judge}");
        assert!(!text(&result["message"]).contains('\x1b'));
    }
}

#[test]
fn a_checker_is_called_and_understood_by_the_testlib_convention() {
    let desk = desk();
    desk.write("1.ans", "five\n");
    for (judge, verdict, words, score) in [
        ("echo ok $(cat $1) / $(cat $2) / $(cat $3) >&2", "accepted", "2 3 / 5 / five", 1.0),
        ("echo wrong answer 1st differs >&2; exit 1", "wrong-answer", "1st differs", 0.0),
        ("echo wrong output format >&2; exit 2", "bad-output", "format", 0.0),
        ("echo FAIL the jury is wrong >&2; exit 3", "referee-error", "the jury is wrong", 0.0),
        ("echo points 0.5 half >&2; exit 7", "accepted", "half", 0.5),
        ("echo debug >&2; echo points 40 >&2; exit 7", "accepted", "", 40.0),
        ("echo points points_info=12.5 close >&2; exit 7", "accepted", "close", 12.5),
        ("echo points points_info=gold >&2; exit 7", "referee-error", "\"gold\"", 0.0),
        ("exit 7", "referee-error", "no number", 0.0),
        ("echo 'partially correct (0) ' >&2", "referee-error", "quitp", 0.0),
        ("exit 42", "referee-error", "0 and 7 accept", 0.0),
    ] {
        desk.write("judge.sh", judge);
        let result = play(&desk, "sum.sh --judge judge.sh --convention testlib");
        assert_ends(&result, verdict, words);
        assert_eq!(result["score"], score, "{judge}");
    }
}

#[test]
fn no_judge_argument_is_taken_for_a_testlib_file() {
    let desk = desk();
    desk.write("lone.in", "2 3\n");
    let judged = |words: &str| {
        play(&desk, &format!("sum.sh --judge judge.sh --convention testlib --judge-args {words}"))
    };
    let to_report = "echo See file to check exit message >&2; exec >$4; shift 4";
    desk.write("judge.sh", format!("cat $1; {to_report}; echo 0.5 given $*; exit 7"));
    for mode in ["", "--interactive"] {
        let result = judged(&format!("'a b' {mode}"));
        assert_ends(&result, "accepted", "given a b");
        assert_eq!(result["score"], 0.5);
    }
    let without_answer = "play external sum.sh --case lone.in --judge judge.sh --interactive";
    desk.run(&format!("{without_answer} --convention testlib --judge-args a")).says("given a");
    desk.write("judge.sh", format!("{to_report}; echo the jury is wrong; exit 3"));
    assert_ends(&judged("a"), "referee-error", "the jury is wrong");
    desk.write("judge.sh", "shift 3; echo ok given $* >&2");
    assert_ends(&judged("' --group 2'"), "accepted", "given --group 2");
    desk.write(
        "judge.sh",
        "echo FAIL Program must be run with the following arguments >&2; exit 3",
    );
    assert_ends(&judged("a"), "referee-error", "argv[5]");
}

#[test]
fn a_program_that_fails_is_not_judged() {
    let desk = desk();
    desk.write("judge.sh", "exit 42\n");
    desk.write("crash.sh", "echo 5; exit 1\n");
    desk.write("slow.sh", "echo 5; sleep 60\n");
    assert_ends(&play(&desk, "crash.sh --judge judge.sh"), "crashed", "code 1");
    assert_ends(&play(&desk, "crash.sh --judge judge.sh --ignore-exit-code"), "accepted", "");
    assert_ends(&play(&desk, "slow.sh --judge judge.sh --time 100ms"), "time-limit", "--time");
}

#[test]
fn a_judge_has_its_own_time() {
    let desk = desk();
    desk.write("judge.sh", "sleep 0.6; exit 42\n");
    assert_ends(&play(&desk, "sum.sh --judge judge.sh --time 300ms"), "accepted", "");
    let result = play(&desk, "sum.sh --judge judge.sh --judge-time 100ms");
    assert_ends(&result, "referee-error", "--judge-time");
}

#[test]
fn a_judge_that_does_not_build_is_not_the_programs_fault() {
    if !has_tool("cc") {
        return;
    }
    let desk = desk();
    desk.write("judge.c", "int main(void) { return missing; }\n");
    assert_ends(&play(&desk, "sum.sh --judge judge.c"), "referee-error", "missing");
    desk.run("check external 1.in 1.ans --judge judge.c").exits(3).says("missing");
}

#[test]
fn a_large_binary_case_arrives_untouched() {
    let desk = desk();
    let bytes = b"\xff\xfe\r\n".iter().copied().chain((0..=255).cycle().take(300_000));
    desk.write("1.in", bytes.collect::<Vec<u8>>());
    desk.write("echo.sh", "exec cat\n");
    desk.write("judge.sh", "[ $(wc -c <$1) = 300004 ] && cmp $1 - && exit 42; exit 43\n");
    desk.write("deaf.sh", "exit 42\n");
    assert_ends(&play(&desk, "echo.sh --judge judge.sh"), "accepted", "");
    assert_ends(&play(&desk, "echo.sh --judge deaf.sh"), "accepted", "");
}

#[test]
fn stdin_is_a_file_that_cannot_be_changed() {
    if !has_tool("cc") {
        return;
    }
    let desk = desk();
    let source = r#"#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
int main(void) {
    struct stat file;
    if (fstat(0, &file) || write(0, "9", 1) != -1 || ftruncate(0, 1 << 20) != -1) return 1;
    return write(1, mmap(0, file.st_size, PROT_READ, MAP_PRIVATE, 0, 0), file.st_size) < 0;
}"#;
    desk.write("maps.c", source);
    assert_ends(&play(&desk, "maps.c --expected 1.in"), "accepted", "2 tokens");
}

#[test]
fn a_program_cannot_read_the_case_the_answer_or_the_judge() {
    let desk = desk();
    desk.write("open.txt", "open\n");
    desk.write("judge.sh", "echo $(cat) >$3/judgemessage.txt; exit 42\n");
    let reads = ["open.txt", "1.in", "1.ans", "judge.sh"]
        .map(|name| format!("cat '{}' >/dev/null && echo {name}\n", desk.path(name).display()));
    desk.write("spy.sh", reads.concat() + "ls -A; exit 0\n");
    for mode in ["", "--interactive"] {
        let words = format!("spy.sh --judge judge.sh --allow-read . {mode}");
        let result = play(&desk, &words);
        if result["isolation"]["landlock"] != true {
            return crate::support::skip("Landlock");
        }
        assert_eq!(result["message"], "open.txt");
        desk.run(&format!("bench external {words} --case 1.in --run-dir run")).exits(0);
        assert_eq!(matches(&desk, "run")[0]["message"], "open.txt");
    }
}

#[test]
fn a_contest_takes_the_mean_of_a_python_judges_scores() {
    if !has_tool("python3") {
        return;
    }
    let desk = desk();
    desk.write("contest/cases/1.in", "2 3\n");
    desk.write("contest/cases/2.in", "10 5\n");
    desk.write("contest/entries/sum.sh", crate::SUM);
    desk.write("contest/entries/first.sh", "read a b; echo $a\n");
    desk.write(
        "contest/judge.py",
        "import sys\nopen(sys.argv[3] + 'score.txt', 'w').write(input())\nsys.exit(42)\n",
    );
    let task = "[[task]]\ngame = 'external'\nentries = ['entries/*']\ncase-files = ['cases/*']\n";
    desk.write("contest/referee.toml", format!("{task}rules = {{ judge = 'judge.py' }}\n"));
    let graded = desk.run("grade contest --json --run-dir run").exits(0).json();
    let rows = graded["tasks"][0]["standings"].as_array().unwrap();
    let scores: Vec<_> =
        rows.iter().map(|row| (text(&row["entry"]), row["score"].as_f64())).collect();
    assert_eq!(scores, [("sum", Some(10.0)), ("first", Some(6.0))]);
    for played in matches(&desk, "run") {
        desk.run(&format!("replay --verify {}", played["transcript"])).exits(0);
    }
    let checked = desk.run_with_input("check external 1.in - --judge contest/judge.py --json", "7");
    assert_eq!(checked.exits(0).json()["score"], 7.0);

    desk.write("contest/judge.py", "raise SystemExit(0)\n");
    assert_eq!(desk.run("grade contest --json --run-dir run").exits(3).json()["played"], 4);
    desk.write("contest/referee.toml", format!("{task}judge-args = ['float_tolerance', '1']\n"));
    desk.run("grade contest").exits(2).says("line 5").says("judge-args takes one value");
}

#[test]
fn a_judge_finds_nothing_of_the_case_before() {
    let desk = desk();
    let traces = [
        ":",
        "echo more >>case.in",
        "chmod 0 case.ans",
        "chmod 500 feedback",
        "echo old >feedback/judgemessage.txt",
        "rm case.ans; mkfifo case.ans",
        "rm case.ans; ln case.in case.ans",
        "rm case.ans; ln -s case.in case.ans",
        "mkdir -p a/b; : >a/b/c",
        "seq 100 | xargs touch",
        "chmod 500 .",
        ": >\"$TMPDIR/note\"",
        ":",
    ];
    for (number, trace) in traces.iter().enumerate() {
        desk.write(&format!("cases/{number:02}.in"), format!("{trace}\n"));
        desk.write(&format!("cases/{number:02}.ans"), "answer\n");
    }
    desk.write(
        "judge.sh",
        r#"[ "$(find . -mindepth 1 | sort | xargs)" = "./case.ans ./case.in ./feedback" ] || exit 43
        [ "$(wc -l <case.in) $(cat case.ans)" = "1 answer" ] && [ ! -e "$TMPDIR/note" ] || exit 43
        [ -w case.ans ] && [ -w feedback ] && [ -w . ] || exit 43
        sh -c "$(cat case.in)"; exit 42"#,
    );
    desk.write("quiet.sh", ":");
    desk.run("bench external quiet.sh --judge judge.sh --case cases --jobs 1 --run-dir run");
    let verdicts: Vec<_> = matches(&desk, "run").iter().map(|one| one["verdict"].clone()).collect();
    assert_eq!(verdicts, ["accepted"; 13]);
}
