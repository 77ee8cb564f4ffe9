//! A full disk is the referee's failure, and the next command finishes the run.

use crate::support::{Desk, REFEREE, Ran, has_tool, skip};
use crate::{RUN, contest, right, rows, varied_contest};

/// A shell script, with the referee as `$0`.
fn shell(desk: &Desk, program: &str, flags: &str, script: &str) -> Ran {
    Ran::of(desk.command_of(program, flags).args([script, REFEREE]))
}

/// `grade`, where a write beyond some blocks of 512 bytes fails.
fn grade_with_small_files(desk: &Desk, blocks: u32) -> Ran {
    shell(desk, "sh", "-c", &format!("ulimit -S -f {blocks}; exec \"$0\" grade --json"))
}

#[test]
fn a_journal_or_a_plan_that_cannot_grow_ends_the_run_whole() {
    let desk = varied_contest(10);
    grade_with_small_files(&desk, 1).exits(3).says("referee-error: cannot write the run's plan");
    let full = grade_with_small_files(&desk, 16).exits(3);
    let full = full.says("referee-error: cannot write the run's journal");
    assert!(!full.stderr.contains("interrupted"), "{}", full.stderr);
    let kept = desk.journal().len() as u64;
    assert!(kept > 0);
    assert_eq!(desk.counts("grade"), [40 - kept, kept]);
    desk.run("grade --run-dir roomy").exits(0);
    assert_eq!(desk.results(RUN), desk.results("roomy"));
}

#[test]
fn an_export_that_does_not_fit_leaves_the_old_file_and_no_part_of_the_new() {
    let desk = contest(crate::ONE_BOARD);
    let transcript =
        desk.json("grade")["tasks"][0]["standings"][1]["first_failure"]["transcript"].take();
    desk.write("out/old.html", "old");
    for words in [
        format!("report {RUN} -o"),
        format!("replay {transcript} --html"),
        format!("replay {transcript} --export"),
    ] {
        let script = format!("ulimit -S -f 1; exec \"$0\" {words} out/old.html");
        shell(&desk, "sh", "-c", &script).exits(3).says("cannot write out/old.html");
        assert_eq!(desk.read_all("out/*"), ["old"], "{words}");
    }
}

#[test]
fn a_transcript_that_does_not_fit_is_a_referee_error_and_is_played_again() {
    let desk = contest(crate::ONE_BOARD);
    desk.write("bots/noisy.sh", format!("head -c 60000 /dev/urandom >&2\n{}", right()));
    let standings =
        grade_with_small_files(&desk, 40).exits(3).json()["tasks"][0]["standings"].take();
    assert_eq!(
        rows(&standings, &["rank", "entry", "verdict"]),
        ["1 right accepted", "2 wrong wrong-answer", "null noisy referee-error"]
    );
    assert_eq!(desk.read_all("runs/referee/transcripts/takuzu/noisy/*").len(), 0);
    assert_eq!(desk.counts("grade"), [1, 2]);
    desk.run(&format!("replay --verify {RUN}")).exits(0);
}

#[test]
fn a_really_full_disk_blames_no_entry() {
    let desk = varied_contest(10);
    let namespace = "--map-root-user --mount sh -c";
    let mount = "mkdir -p runs && mount -t tmpfs -o size=4m none runs";
    if !has_tool("unshare") || shell(&desk, "unshare", namespace, mount).code != Some(0) {
        return skip("a mount namespace");
    }
    let script = format!(
        r#"{mount}; head -c 4000k /dev/zero >runs/filler
        "$0" grade >full.txt 2>&1; echo $? >status; "$0" report {RUN} -o full.json
        rm runs/filler && "$0" grade && cp -r {RUN} finished"#
    );
    shell(&desk, "unshare", namespace, &script).exits(0);
    assert_eq!(desk.read("status"), "3\n");
    assert!(desk.read("full.txt").contains("No space left on device"));
    desk.run("grade --run-dir roomy").exits(0);
    let results = desk.results("roomy");
    assert_eq!(desk.results("finished"), results);
    let full: serde_json::Value = serde_json::from_str(&desk.read("full.json")).unwrap();
    for result in rows(&full["matches"], &["task", "entry", "case", "verdict", "score", "message"])
    {
        assert!(results.contains(&result) || result.contains("referee-error"), "{result}");
    }
    desk.run("replay --verify finished").exits(0);
}
