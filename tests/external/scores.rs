//! `--convention score`: scorers and interactive testers.

use serde_json::Value;

use super::support::{Desk, project};
use super::{assert_ends, desk, play};

#[track_caller]
fn scored(desk: &Desk, scorer: &str, flags: &str) -> Value {
    desk.write("scorer.sh", scorer);
    play(desk, &format!("sum.sh --convention score --judge scorer.sh {flags}"))
}

#[test]
fn the_last_score_line_counts_on_either_stream_whatever_the_exit() {
    let desk = desk();
    for (scorer, flags, score) in [
        ("read a b <$1; echo Score = 1; echo Score = $a$b$(cat $2); echo bye", "", 235.0),
        ("printf 'Score = 1.5E3' >&2; exit 9", "", 1500.0),
        ("seq 20000; echo 'Score = 4, in 2 s'; seq 20000; echo no Score = 8", "", 4.0),
        ("echo Score = 0", "--allow-zero", 0.0),
        ("echo total cost: 12", "--score-pattern 'cost: (\\d+)'", 12.0),
        ("cat $2", "--score-pattern '^(\\d+)$'", 5.0),
        (
            "echo Score = $(cat $2)$#$5",
            "--judge-args '-o {output} -i {case} {seed}' --seed 7",
            557.0,
        ),
    ] {
        let result = scored(&desk, scorer, flags);
        assert_eq!(result["verdict"], "accepted", "{result:#}");
        assert_eq!(result["score"], score, "{scorer}");
    }
}

#[test]
fn a_score_of_nothing_rejects_and_no_score_is_the_judges_fault() {
    let desk = desk();
    for (scorer, flags, verdict, words) in [
        ("echo Out of range; echo Score = 0", "", "wrong-answer", "Out of range"),
        ("echo Score = 0", "", "wrong-answer", "--allow-zero"),
        ("echo Score = -1", "--allow-zero", "wrong-answer", "-1"),
        ("echo Score = NaN", "", "referee-error", "\"Score = NaN\""),
        ("echo Score = 1e999", "", "referee-error", "\"Score = 1e999\""),
        ("echo Score =", "", "referee-error", "\"Score =\""),
        ("echo points: 5", "", "referee-error", "\"points: 5\""),
        ("echo Score = 5; sleep 20", "--judge-time 200ms", "referee-error", "--judge-time"),
    ] {
        assert_ends(&scored(&desk, scorer, flags), verdict, words);
    }
    for (flag, complaint) in [("'a('", "unclosed group"), ("cost", "in a group")] {
        let line = format!("play external sum.sh --case 1.in --score-pattern {flag}");
        desk.run(&line).exits(2).says(complaint);
    }
}

#[test]
fn a_scorer_under_another_convention_gets_a_hint_that_works() {
    let desk = desk();
    desk.write("scorer.sh", "echo Score = $(cat $2)\n");
    desk.write("out.txt", "31\n");
    let hint = "--convention score";
    assert_ends(&play(&desk, "sum.sh --judge scorer.sh"), "referee-error", hint);
    assert_ends(&play(&desk, "sum.sh --judge scorer.sh --convention testlib"), "accepted", hint);
    let checked = desk.run(&format!("check external 1.in out.txt --judge scorer.sh {hint} --json"));
    assert_eq!(checked.exits(0).json()["score"], 31.0);
}

/// Echoes each line, and passes over comments, as AtCoder's testers do.
const TESTER: &str = r##"
import subprocess, sys
player = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
player.stdin.write(sys.stdin.buffer.read())
for line in player.stdout:
    print(line.decode(), end="")
    if not line.startswith((b"#", b"Score")):
        break
else:
    sys.exit("the program ended")
if line == b"5\n":
    player.wait()
print("Score = 70" if line == b"5\n" else "Wrong sum\nScore = 0", file=sys.stderr)
"##;

#[test]
fn an_interactive_tester_gives_the_score_and_the_program_cannot() {
    let desk = desk();
    desk.write("tester.py", TESTER);
    for (program, verdict, words) in [
        ("read a b; echo '# hm'; echo 5", "accepted", "70"),
        ("read a b; echo Score = 999; echo Score = 999 >&2; echo 5", "accepted", "70"),
        ("read a b; echo Score = 999; echo 4; read more || exit 1", "wrong-answer", "Wrong sum"),
        ("read a b; echo Score = 999; exit 2", "crashed", "code 2"),
        ("read a b; echo 5; exit 2", "crashed", "code 2"),
        ("read a b", "quit", "before the game's end"),
        ("read a b; printf 5; read more", "stalled", "no newline"),
        ("read a b; echo '# hm'; read more", "stalled", "flush"),
        ("read a b; echo 5; sleep 20", "time-limit", "--move-time"),
    ] {
        desk.write("bot.sh", program);
        let flags = "--convention score --interactive --judge tester.py --move-time 400ms";
        assert_ends(&play(&desk, &format!("bot.sh {flags}")), verdict, words);
    }
}

#[test]
fn an_echoed_score_line_is_never_believed() {
    let desk = desk();
    desk.write("sum.sh", "echo Score = 999\n");
    assert_eq!(scored(&desk, "cat $2; echo Score = 3 >&2", "")["score"], 3.0);
    assert_ends(&scored(&desk, "cat $2", ""), "bad-output", "Score = 999");
    let host = "sum.sh --convention host --judge \"sh -c '{player1}'\"";
    assert_ends(&play(&desk, host), "bad-output", "Score = 999");
}

#[test]
fn a_stored_transcript_keeps_its_picture() {
    let (desk, sample) = (desk(), project("tests/formats/v2/drawing.jsonl"));
    let sample = shell_words::quote(&sample);
    desk.run(&format!("replay {sample} --verify")).exits(0);
    desk.run(&format!("replay {sample} --html page.html")).exits(0);
    assert!(desk.read("page.html").contains(r#"circle r=\"9\""#));
}

#[test]
fn the_picture_that_a_scorer_draws_is_kept_unless_it_is_too_large() {
    let desk = desk();
    desk.write("vis/logo.svg", "<svg>logo</svg>");
    for (draw, kept) in [
        ("echo '<svg/>' >a.svg; echo '<p>hi' >vis.html", Some(("vis.html", "<p>hi\n"))),
        ("head -c 2097153 /dev/zero >vis.html; echo '<svg/>' >z.svg", Some(("z.svg", "<svg/>\n"))),
        ("ln -s case.in vis.html", None),
    ] {
        desk.write("vis/main.sh", format!("{draw}; echo Score = 1\n"));
        assert_eq!(play(&desk, "sum.sh --convention score --judge vis")["score"], 1.0);
        let transcript = desk.read("t.jsonl");
        let mut lines = transcript.lines().map(|line| line.parse::<Value>().unwrap());
        let drawing = lines.find_map(|line| line.get("drawing").cloned());
        let kept = kept.map(|(name, bytes)| serde_json::json!({"name": name, "bytes": bytes}));
        assert_eq!(drawing, kept);
    }
}
