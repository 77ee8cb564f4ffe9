//! A run that is killed, edited or robbed of its cache at random moments ends as a clean one does.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use referee::game::Rng;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Desk, Ran, archives, wait_until};
use crate::{RUN, line, list};

const CONTEST: &str = r#"
seed = 1
[limits]
time = "2m"
[[task]]
name = "alone"
game = "external"
entries = ["entries/*"]
generator = "generator"
cases = 5
rules = { judge = "score.c", convention = "score" }
allow-read = ["shared"]
max-score = 50
[[task]]
name = "duel"
game = "external"
entries = ["entries/compiled.c", "entries/folder", "entries/built"]
case-lines = "book.txt"
include = ["shared"]
rules = { judge = "duel.sh", convention = "seats" }
"#;

const SCORER: &str = r#"#include <stdio.h>
int main(int count, char **words) { int score = 0; FILE *output = fopen(words[count - 1], "r");
    return fscanf(output, "%d", &score), printf("Score = %d\n", score) < 0; }"#;

const DUEL: &str = r####"read start
for seat in 0 1; do printf '###Input %s\n1\n###Output %s 1\n' $seat $seat; read -r n; all="$all $n"; done
echo "###Scores$all""####;

/// Each entry depends on another kind of file that the referee keeps for it.
fn desk() -> Desk {
    let desk = Desk::new();
    for (name, text) in [
        ("referee.toml", CONTEST),
        ("score.c", SCORER),
        ("duel.sh", DUEL),
        ("book.txt", "first\nsecond"),
        ("generate.sh", "echo $(($1 % 7))"),
        ("shared/bonus", "40"),
        ("entries/compiled.c", "#include <stdio.h>\nint main(void) { return puts(\"3\") < 0; }"),
        ("entries/folder/main.sh", "read -r n; echo $((n + $(cat data/more || echo 0)))"),
        ("entries/folder/data/more", "10"),
        (
            "entries/built/entry.toml",
            "build = 'cp twenty made'\nrun = \"sh -c 'read -r n; cat made'\"",
        ),
        ("entries/built/twenty", "20\n"),
    ] {
        desk.write(name, text);
    }
    desk.write("entries/reads.sh", format!("cat {}", desk.path("shared/bonus").display()));
    desk.write("entries/seven.7z", archives::seven_zip(&[("main.sh", "cat six"), ("six", "6")]));
    // The generator is a folder that links to a shared source.
    fs::create_dir(desk.path("generator")).unwrap();
    std::os::unix::fs::symlink("../generate.sh", desk.path("generator/main.sh")).unwrap();
    desk.write("entries/packed.zip", archives::zip([("main.sh", "cat five"), ("five", "5")]));
    desk
}

fn referee(desk: &Desk, words: &str) -> Command {
    let mut command = desk.command(words);
    command.env("REFEREE_CACHE_DIR", desk.path("cache"));
    command
}

fn outcome(desk: &Desk) -> Vec<String> {
    let results = desk.results();
    let matches = list(&results["matches"]).iter();
    let matches =
        matches.map(|one| line(one, &["task", "entry", "case", "verdict", "score", "message"]));
    let marks =
        list(&results["tasks"][0]["standings"]).iter().map(|row| row["mark"].as_f64().unwrap());
    matches.chain([format!("{} {:?}", results["overall"], Vec::from_iter(marks))]).collect()
}

/// One of the files under a folder.
fn any_file(desk: &Desk, folder: &str, rng: &mut Rng) -> Option<PathBuf> {
    let paths = glob::glob(&format!("{}/*/**/*", desk.path(folder).display())).unwrap().flatten();
    rng.pick(&Vec::from_iter(paths.filter(|path| path.is_file()))).cloned()
}

/// Starts `grade`, and waits until it has played some matches or has ended.
fn start(desk: &Desk, matches: usize) -> Child {
    let mut grade = referee(desk, "grade --jobs 2");
    let mut grade = grade.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let played = || {
        fs::read(desk.path(RUN).join("journal.jsonl"))
            .map_or(0, |journal| memchr::memchr_iter(b'\n', &journal).count())
    };
    wait_until("some matches are played", || {
        played() >= matches || grade.try_wait().unwrap().is_some()
    });
    grade
}

/// `before` spoils the contest for the disturbed run, and `disturb` must put that right.
fn ends_the_same(seed: &str, before: fn(&Desk), disturb: fn(&Desk, &Child, &mut Rng)) {
    let (desk, mut rng) = (desk(), Rng::new(seed));
    Ran::of(&mut referee(&desk, "grade")).exits(0);
    let clean = outcome(&desk);
    assert!(clean[..clean.len() - 1].iter().all(|one| one.contains(" accepted ")), "{clean:#?}");
    for round in 0..4 {
        fs::remove_dir_all(desk.path(RUN)).unwrap();
        before(&desk);
        let mut grade = start(&desk, 1 + rng.below(clean.len() / 2));
        disturb(&desk, &grade, &mut rng);
        grade.wait().unwrap();
        Ran::of(&mut referee(&desk, "grade")).exits(0);
        assert_eq!(outcome(&desk), clean, "round {round}");
        desk.run(&format!("replay --verify {RUN}")).exits(0);
    }
}

#[test]
fn when_it_is_killed_or_interrupted() {
    ends_the_same(
        "signals",
        |_| {},
        |_, grade, rng| {
            let signal = *rng.pick(&[Signal::KILL, Signal::INT, Signal::TERM]).unwrap();
            // It may have ended just now.
            let _ = kill_process(Pid::from_child(grade), signal);
        },
    );
}

#[test]
fn when_an_entry_a_judge_or_an_opened_file_is_edited() {
    let spoil = |desk: &Desk| {
        desk.write("entries/folder/data/more", "99");
        desk.write("shared/bonus", "1");
        desk.write("duel.sh", "read start; echo '###End 01'");
    };
    ends_the_same("edits", spoil, |desk, _, _| {
        desk.write("entries/folder/data/more", "10");
        desk.write("shared/bonus", "40");
        desk.write("duel.sh", DUEL);
    });
}

#[test]
fn when_its_cache_or_its_copies_are_deleted() {
    ends_the_same(
        "folders",
        |_| {},
        |desk, _, rng| {
            let folders = ["cache".to_owned(), format!("{RUN}/sources"), format!("{RUN}/store")];
            let kept = rng.below(2 * folders.len());
            for (_, folder) in folders.iter().enumerate().filter(|(at, _)| *at != kept) {
                // The referee may be adding to it just now.
                let _ = fs::remove_dir_all(desk.path(folder));
            }
        },
    );
}

#[test]
fn when_single_files_of_them_are_deleted() {
    ends_the_same(
        "files",
        |_| {},
        |desk, _, rng| {
            for folder in ["cache".to_owned(), format!("{RUN}/sources")].iter().cycle().take(8) {
                any_file(desk, folder, rng)
                    .into_iter()
                    .for_each(|file| drop(fs::remove_file(file)));
            }
        },
    );
}

#[test]
fn a_league_that_is_killed_chooses_the_same_matches() {
    let desk = desk();
    let league = |folder: &str| {
        referee(
            &desk,
            &format!("bench --task duel --league 14 --jobs 2 --cases 9 --run-dir {folder}"),
        )
    };
    let matches = |folder: &str| {
        Ran::of(&mut league(folder)).exits(0);
        let all = desk.run(&format!("report {folder} --json")).exits(0).json();
        Vec::from_iter(
            list(&all["matches"]).iter().map(|one| line(one, &["case", "entry", "score"])),
        )
    };
    let mut bench = league(RUN).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("a second round has begun", || {
        let journal = fs::read(desk.path(RUN).join("journal.jsonl")).unwrap_or_default();
        memchr::memchr_iter(b'\n', &journal).count() > 18 || bench.try_wait().unwrap().is_some()
    });
    bench.kill().and_then(|()| bench.wait()).unwrap();
    let resumed = matches(RUN);
    assert_eq!((resumed.len(), &resumed), (42, &matches("clean")));
}

#[test]
fn pruning_spares_what_a_run_is_using() {
    let desk = desk();
    let mut grade = start(&desk, 1);
    while grade.try_wait().unwrap().is_none() {
        Ran::of(&mut referee(&desk, "cache --prune --older-than 0s")).exits(0);
    }
    assert!(grade.wait().unwrap().success(), "{:#?}", outcome(&desk));
    let pruned = Ran::of(&mut referee(&desk, "cache --prune --older-than 0s --json")).json();
    assert_eq!(pruned["items"], 0);
}

#[test]
fn a_match_that_is_logged_and_played_again_from_the_runs_copies_ends_the_same() {
    let desk = desk();
    Ran::of(&mut referee(&desk, "grade")).exits(0);
    let results = desk.results();
    for file in ["score.c", "duel.sh"] {
        fs::remove_file(desk.path(file)).unwrap();
    }
    fs::rename(desk.path("entries"), desk.path("moved")).unwrap();
    let of_compiled =
        |one: &&serde_json::Value| one["entry"].as_str().unwrap().starts_with("compiled");
    let matches = Vec::from_iter(list(&results["matches"]).iter().filter(of_compiled));
    assert_eq!(matches.len(), 5 + 2 * 2);
    for then in matches {
        let words =
            format!("replay {} --seat 1 --with moved/compiled.c -vv --json", then["transcript"]);
        let ran = Ran::of(&mut referee(&desk, &words)).exits(0);
        assert!(!ran.stderr.contains("not the recorded one"), "{}", ran.stderr);
        let keys = ["verdict", "score", "message"];
        assert_eq!(line(&ran.json(), &keys), line(then, &keys));
    }
}
