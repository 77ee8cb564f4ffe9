//! What `-v` and `-vv` say.

use crate::support::{Desk, Ran};

/// Asserts that these come in this order, each on a line of its own that holds all of its words.
#[track_caller]
fn assert_story(log: &str, story: &[&[&str]]) {
    let mut lines = log.lines();
    for words in story {
        let is_told = lines.any(|line| words.iter().all(|word| line.contains(word)));
        assert!(is_told, "{words:?} is not in its place in\n{log}");
    }
}

#[test]
fn one_v_says_what_was_built_reused_or_held_and_why() {
    let desk = Desk::new();
    desk.write("1.in", "");
    desk.write("judge.sh", "read -r word; [ $word = fine ] && exit 42; exit 9");
    desk.write("e/built.c", "#include <stdio.h>\nint main(void) { puts(\"fine\"); }");
    desk.write("e/edited.sh", "echo fine");
    desk.write("e/odd.sh", "echo odd");
    let task = "game = 'external'\ncase-files = ['1.in']\nentries = ['e/*']";
    desk.write("referee.toml", format!("[[task]]\n{task}\nrules = {{ judge = 'judge.sh' }}"));
    let grade = |flags: &str| {
        let mut command = desk.command(&format!("grade -j 1 {flags}"));
        Ran::of(command.env("REFEREE_CACHE_DIR", desk.path("cache"))).stderr
    };
    let (run, seat) = ("run{folder=runs/referee}", "seat{number=1 entry=\"built\"}");
    let first = grade("-v");
    assert_story(
        &first,
        &[
            &[run, "due: it has no result", "\"built\""],
            &[run, "match{entries=\"built\" case=\"1.in\"}", seat, "built: the cache had nothing"],
            &[run, "match{entries=\"built\"", "played", "verdict=accepted"],
            &[run, "held: the judge broke", "\"odd\""],
        ],
    );
    assert!(!first.contains("received"), "{first}");

    desk.write("e/edited.sh", "echo fine # again");
    assert_story(
        &grade("-v"),
        &[
            &["the entry's source has changed", "\"edited\""],
            &["reused: nothing", "\"built\""],
            &["due again: it ended in referee-error", "\"odd\""],
            &["played=2 reused=1"],
        ],
    );
    let fresh: [&[&str]; 2] = [&["set aside", "\"built\""], &[seat, "reused from the build cache"]];
    assert_story(&grade("-v --fresh"), &fresh);
    assert!(!grade("").contains("DEBUG"));
}

#[test]
fn two_vs_follow_each_line_under_every_kind_of_judge() {
    let desk = Desk::new();
    desk.write("1.in", "ping\n");
    desk.write("1.ans", "pong\n");
    desk.write("bot.sh", "read -r word; echo thinking >&2; echo pong");
    let talk = "echo ping; read -r word; echo remark >&2";
    let host = "echo ping | $1 > /dev/null; echo remark >&2; echo 'Score = 3' >&2";
    let seats = "read -r start; for seat in 0 1; do
        printf '###Input %s\\nping\\n###Output %s 1\\n' $seat $seat; read -r word; done
        echo remark >&2; echo '###End 0 1'";
    for (kind, flags, judge) in [
        ("comparison", "", String::new()),
        ("icpc", "", "echo remark >&2; exit 42".into()),
        ("icpc", "--interactive", format!("{talk}; exit 42")),
        ("testlib", "--convention testlib", "echo remark >&2".into()),
        ("testlib", "--convention testlib --interactive", talk.into()),
        ("score", "--convention score", "echo remark >&2; echo 'Score = 3'".into()),
        ("score", "--convention score --interactive", host.into()),
        ("host", "--convention host --seats 1", host.into()),
        ("seats", "bot.sh --convention seats", seats.into()),
    ] {
        desk.write("judge.sh", &judge);
        let named = if judge.is_empty() { "" } else { "--judge judge.sh" };
        let line = format!("play external bot.sh {flags} {named} --case 1.in -vv");
        let log = desk.run(&line).exits(0).stderr;
        let seat = "seat{number=1 entry=\"bot\"}";
        let (sent, received) = ([seat, r#"sent "ping\n""#], [seat, r#"received "pong\n""#]);
        assert_story(&log, &[&["begins", kind], &sent, &received, &["played"]]);
        assert_story(&log, &[&[seat, r#"stderr "thinking\n""#]]);
        if !judge.is_empty() {
            assert_story(&log, &[&["the judge is called"], &[r#"the judge's stderr "remark"#]]);
        }
        if kind == "seats" {
            let asked = [r####"the judge wrote "###Output 0 1\n""####];
            assert_story(
                &log,
                &[&asked, &[r#"sent to the judge "pong\n""#], &["number=2", "pong"]],
            );
        }
    }
    let log = desk.run("play maze builtin:reference --case maze.txt -vv").exits(0).stderr;
    assert_story(
        &log,
        &[&["begins", "rules"], &["seat{", "sent"], &["seat{", "received"], &["played"]],
    );
}

#[test]
fn a_strangers_bytes_stay_text_in_the_log() {
    let desk = Desk::new();
    let bytes = r"printf 'a\033[2J\r\233\342\200\256b\n'";
    desk.write("e\x1b[1m\n.sh", format!("{bytes}; {bytes} >&2"));
    desk.write("judge.sh", "cat >&2; exit 43");
    desk.write("1\x1b[2J.in", "\x07\n");
    let line = "bench external 'e\x1b[1m\n.sh' --case '1\x1b[2J.in' --judge judge.sh -vv";
    let log = desk.run(line).stderr;
    assert_story(&log, &[&[r#"received "a\x1b[2J\r\x9b\u{202e}b\n""#], &["played"]]);
    let is_obeyed = |one: char| one.is_control() && one != '\n' || one == '\u{202e}';
    assert!(!log.contains(is_obeyed), "{log:?}");
}
