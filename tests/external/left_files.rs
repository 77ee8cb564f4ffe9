//! The files that a judge leaves, and `--files`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::{Desk, desk, play};

/// Leaves a file of any bytes, one in a folder, a picture, and a link to a file that it may not show.
const LEAVES: &str = r"printf 'a\377\0' > game.bin; mkdir -p logs/deep; cat case.in > logs/deep/case.txt
echo '<svg/>' > map.svg; ln -s /etc/passwd link; ln -s /etc linked";

fn names_in(desk: &Desk, folder: &str) -> Vec<String> {
    let paths = glob::glob(&format!("{}/**/*", desk.path(folder).display())).unwrap().flatten();
    let files = paths.filter(|path| path.is_file());
    files.map(|path| path.strip_prefix(desk.path(folder)).unwrap().display().to_string()).collect()
}

#[test]
fn every_kind_of_judge_has_its_new_files_kept_and_not_its_own() {
    let desk = desk();
    desk.write("judge/data.txt", "the judge's own");
    let kinds = [
        ("sum.sh", "exit 42"),
        ("sum.sh --interactive", "echo 2 3; read sum; exit 42"),
        ("sum.sh --convention testlib", "exit 0"),
        ("sum.sh --convention score", "echo Score = 1"),
        ("sum.sh sum.sh --convention seats", "echo '###End 0 1'"),
        ("sum.sh sum.sh --convention seats", "exit 1"),
        (
            "sum.sh sum.sh --convention host --judge-args {case}",
            "for p in $2 $3; do echo 1 1 | $p; done",
        ),
    ];
    for (number, (words, end)) in kinds.into_iter().enumerate() {
        desk.write("judge/main.sh", format!("{LEAVES}\n{end}"));
        play(&desk, &format!("{words} --judge judge"));
        let out = format!("out{number}");
        desk.run(&format!("replay t.jsonl --files {out}")).exits(0).says("wrote 3 files");
        assert_eq!(names_in(&desk, &out), ["game.bin", "logs/deep/case.txt", "map.svg"], "{words}");
        assert_eq!(fs::read(desk.path(&out).join("game.bin")).unwrap(), b"a\xff\0");
        assert_eq!(desk.path(&out).metadata().unwrap().permissions().mode() & 0o77, 0);
    }
    desk.run("replay t.jsonl --files out0").exits(2).says("needs an empty folder");
}

#[test]
fn a_judge_writes_its_files_even_when_a_failure_has_ended_the_match() {
    let desk = desk();
    desk.write("crash.sh", "exit 1");
    desk.write(
        "judge.sh",
        "read start; echo '###Output 0 1'; read a; sleep 0.2; echo $a > log; echo '###Scores 9 0'",
    );
    let result = play(&desk, "crash.sh sum.sh --convention seats --judge judge.sh");
    assert_eq!(result["seats"][1]["rank"], 1);
    desk.run("replay t.jsonl --files out").exits(0);
    assert_eq!(desk.read("out/log"), "###Failed crashed\n");
}

#[test]
fn a_file_past_the_limit_is_named_and_a_large_one_costs_the_page_no_replay() {
    let desk = desk();
    let large = "truncate -s 33M huge; yes replay | head -c 9000000 > large";
    desk.write("judge.sh", format!("{large}; echo Score = 1"));
    desk.run("bench external sum.sh --case 1.in --convention score --judge judge.sh --run-dir run")
        .exits(0);
    desk.run("report run --files out").exits(0).says("huge\" was too large to keep: 33MiB");
    assert_eq!(names_in(&desk, "out"), ["sum/1.in/large"]);
    assert_eq!(desk.path("out/sum/1.in/large").metadata().unwrap().len(), 9_000_000);
    let page = desk.read("run/report.html");
    assert!(page.len() < 1 << 20 && page.contains(r#""caseText":"2 3"#));
    desk.run("replay run --verify").exits(0);
}

#[test]
fn a_forged_transcript_writes_nothing_outside_the_folder_and_replaces_nothing() {
    let desk = desk();
    desk.write("judge.sh", "echo new > NAME; echo Score = 1");
    play(&desk, "sum.sh --convention score --judge judge.sh");
    desk.write("out/.kept", "old");
    for name in ["../escaped", &desk.path("escaped").display().to_string(), "", ".kept"] {
        desk.write("forged.jsonl", desk.read("t.jsonl").replace("\"NAME\"", &format!("{name:?}")));
        desk.run("replay forged.jsonl --files out").exits(2).says("the judge's file");
    }
    assert!(!desk.path("escaped").exists() && desk.read("out/.kept") == "old");
}
