//! A failure or a doubt stays with its owner, and says what it is.

use serde_json::Value;

use crate::support::load::Load;
use crate::support::{Desk, REFEREE, Ran};
use crate::{FORMATS, RUN, list, rows};

/// A task whose validator gives the number that an entry writes as its score, and dies of any other word.
fn scored(contest: &str, task: &str) -> Desk {
    let desk = Desk::new();
    desk.write("1.in", "");
    desk.write(
        "judge.sh",
        "read -r n; [ \"$n\" -gt 0 ] || exit 9; echo $n > $3/score.txt; exit 42",
    );
    let rules = "rules = { judge = 'judge.sh' }\ncase-files = ['1.in']";
    desk.write(
        "referee.toml",
        format!("{contest}\n[[task]]\nname = 'hw'\ngame = 'external'\n{rules}\n{task}"),
    );
    desk
}

#[test]
fn large_scores_that_differ_by_one_have_different_ranks() {
    let desk = scored("", "entries = ['e/*']");
    desk.write("e/less.sh", "echo 1000000000000");
    desk.write("e/more.sh", "echo 1000000000001");
    let graded = desk.json("grade");
    assert_eq!(rows(&graded["tasks"][0]["standings"], &["rank", "entry"]), ["1 more", "2 less"]);
    assert_eq!(rows(&graded["overall"], &["rank", "entry"]), ["1 more", "2 less"]);
}

#[test]
fn work_that_breaks_the_validator_keeps_no_mark_and_is_listed_for_a_look() {
    let desk = scored("roster = 'roster.csv'", "submissions = 'class'\nmarks = 10");
    desk.write("roster.csv", "name\nada\neve\n");
    desk.write("class/ada/a.sh", "echo 1");
    desk.write("class/eve/a.sh", "echo 1");
    desk.run("grade").exits(0);
    desk.run(&format!("report {RUN} --format gradebook -o roster.csv")).exits(0);
    desk.write("class/eve/a.sh", "echo one");
    desk.run("grade").exits(3).says("held: the judge broke").says("needs a look");
    let book = desk.run(&format!("report {RUN} --format gradebook")).exits(0);
    assert_eq!(book.stdout, "name,hw\nada,10\neve,\n");
    book.says("eve needs a look").says("earlier mark of eve, 10");
}

#[test]
fn a_held_entrys_best_score_sets_no_mark_for_the_others() {
    let desk = scored("", "entries = ['e/*']\nscoring = 'relative'");
    desk.edit("referee.toml", "['1.in']", "['*.in']");
    desk.write("2.in", "two");
    desk.write("e/ada.sh", "echo 5");
    desk.write("e/eve.sh", "[ -z \"$(cat)\" ] && echo 50 || echo junk");
    let graded = desk.run("grade --json").exits(3).json();
    assert_eq!(
        rows(&graded["tasks"][0]["standings"], &["rank", "entry", "score"]),
        ["1 ada 1.0", "null eve null"]
    );
}

#[test]
fn a_program_that_breaks_the_judge_does_not_stop_the_others_comparison() {
    let desk = scored("", "");
    desk.write("judge.sh", r####"read start; for seat in 0 1; do echo "###Output $seat 1"; read -r n; all="$all $n"; done
        echo "###Scores$all""####);
    for (name, says) in [("weak", "1"), ("strong", "2"), ("vandal", "junk")] {
        desk.write(&format!("{name}.sh"), format!("echo {says}"));
    }
    let line = "bench external weak.sh strong.sh vandal.sh --judge judge.sh --convention seats";
    let benched = desk.run(&format!("{line} --until-decided --json")).exits(3).json();
    assert_eq!(rows(&benched["comparisons"], &["b", "outcome"])[0], "strong b-better");
    let held = list(&benched["programs"]).iter().map(|program| program["held"].is_string());
    assert_eq!(Vec::from_iter(held), [false, false, true]);
    assert!(benched["played"].as_u64() < Some(1000), "{}", benched["played"]);
}

#[test]
fn a_starved_solver_is_marked_in_every_format_and_played_again() {
    let desk = scored("", "entries = ['e/*']\ntime = '1s'");
    let solver = "#include <stdio.h>\n#include <time.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(void) { for (double until = now() + 0.7; now() < until;); printf(\"%ld\\n\", (long)clock()); }";
    desk.write("e/timed.c", solver);
    desk.write("e/quick.sh", "echo 2");
    let (_load, core) = Load::on_one_core(3);
    let under_load = |words: &str| {
        Ran::of(&mut desk.command_of("taskset", &format!("-c {core} {REFEREE} {words} --json")))
            .exits(0)
            .json()
    };
    let graded = under_load("grade");
    assert_eq!(
        rows(&graded["tasks"][0]["standings"], &["entry", "starved"]),
        ["timed 1", "quick 0"]
    );
    for format in FORMATS {
        desk.run(&format!("report {RUN} --public --format {format}")).exits(0).says("starved");
    }
    let counts = |summary: Value| ["played", "reused"].map(|key| summary[key].as_u64().unwrap());
    assert_eq!(counts(under_load("grade")), [1, 1]);
    desk.run(&format!("replay --verify {RUN}")).exits(0);
    let benched =
        under_load("bench external e/timed.c e/quick.sh --case 1.in --judge judge.sh --time 1s");
    let words = benched["comparisons"][0]["summary"].to_string();
    assert!(words.contains("1 match starved"), "{words}");
}

#[test]
fn a_move_that_crashes_has_its_own_time() {
    let desk = Desk::new();
    desk.write("bot.sh", "read -r view; sleep 2; echo north; exit 1");
    desk.run("play maze bot.sh --case maze.txt --time 1m --transcript t.jsonl")
        .exits(1)
        .says("crashed");
    let transcript = desk.read("t.jsonl");
    let lines =
        Vec::from_iter(transcript.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let first = lines.iter().find_map(|line| line["us"].as_u64()).unwrap();
    let failed = lines[lines.len() - 1]["result"]["usage"]["failed_move_us"].as_u64().unwrap();
    assert!(failed < first, "the failing move took {failed} µs, and the one before it {first}");
}

#[test]
fn a_packages_match_is_played_again_under_its_own_validator_or_not_at_all() {
    let desk = Desk::new();
    for (name, text) in [
        ("problem.yaml", "name: any\nvalidation: custom"),
        ("data/secret/1.in", "4"),
        ("data/secret/1.ans", "1 3"),
        (
            "output_validators/sum/sum.sh",
            "read -r a b; [ $((a + b)) = $(cat $1) ] && exit 42; exit 43",
        ),
        ("submissions/accepted/even.sh", "echo 2 2"),
    ] {
        desk.write(&format!("any/{name}"), text);
    }
    desk.write("wrong.sh", "echo 1 2");
    desk.run("grade any --time 10s").exits(0);
    let transcript = desk.json("report runs/any")["matches"][0]["transcript"].take();
    let with = |from: &str, program: &str| desk.run(&format!("replay {from} --with {program}"));
    with(&transcript.to_string(), "any/submissions/accepted/even.sh")
        .exits(0)
        .says("the judge accepted");
    with(&transcript.to_string(), "wrong.sh").exits(1).says("the judge rejected");
    desk.run(&format!("replay {transcript} --export alone.jsonl")).exits(0);
    with("alone.jsonl", "wrong.sh").exits(2).says("name it with --judge");
    with("alone.jsonl", "any/submissions/accepted/even.sh --judge any/output_validators/sum")
        .exits(0);
}

#[test]
fn an_entry_that_keeps_changing_as_it_is_read_stops_nobody() {
    let desk = scored("", "entries = ['e/*']");
    desk.write("e/ada.sh", "echo 1");
    desk.write("e/eve/main.sh", "echo 1");
    let is_done = std::sync::atomic::AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let counts =
                (0..1_000_000).take_while(|_| !is_done.load(std::sync::atomic::Ordering::Relaxed));
            counts.for_each(|count| drop(desk.write("e/eve/count.txt", count.to_string())));
        });
        let graded = Vec::from_iter((0..5).map(|_| desk.run("grade --json")));
        is_done.store(true, std::sync::atomic::Ordering::Relaxed);
        for graded in graded {
            assert_eq!(
                rows(&graded.json()["tasks"][0]["standings"], &["rank", "entry"])[0],
                "1 ada"
            );
        }
    });
    assert_eq!(rows(&desk.json("grade")["overall"], &["rank", "entry"]), ["1 ada", "1 eve"]);
    desk.run(&format!("replay --verify {RUN}")).exits(0);
}

#[test]
fn a_broken_judge_is_named_to_the_host_and_quoted_to_no_entrant() {
    let desk = Desk::new();
    let judge = "read s; for seat in 0 1; do echo \"###Output $seat 1\"; read -r word
        [ $word = fine ] || { echo PRIVATE-$word >&2; exit 9; }; done; echo '###End 01'";
    desk.write("judge.sh", judge);
    for (name, word) in [("ada", "fine"), ("bo", "fine"), ("eve", "junk")] {
        desk.write(&format!("e/{name}.sh"), format!("echo {word}; cat"));
    }
    let task = "game = 'external'\njudge = 'judge.sh'\nconvention = 'seats'\ncases = 1";
    desk.write("referee.toml", format!("[[task]]\n{task}\nentries = ['e/*']"));
    desk.run("grade").exits(3).says("PRIVATE-junk").says("each needs a look");
    desk.run("grade --entry ada").exits(3).says("a held rival");
    for format in ["markdown", "csv", "json", "junit", "html"] {
        desk.run(&format!("report {RUN} --per-entry {format} --show-hidden --format {format}"))
            .exits(0);
        assert!(!desk.read_all(&format!("{format}/*")).concat().contains("PRIVATE"), "{format}");
    }
    let own = desk.read_all("markdown/ada.md").concat();
    assert!(own.contains("| ada v eve | 1 | referee-error | 0 | 0 | left out |"), "{own}");
    desk.write("judge.sh", "exit 9");
    desk.run("grade").exits(3).says("the judge broke in every match");
}
