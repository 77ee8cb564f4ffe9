//! `replay --verify` on a run.

use std::fs;

use crate::support::Desk;
use crate::{JOURNAL, ONE_BOARD, RUN, contest};

/// A graded contest, with the path and the hash of the failing entry's transcript.
fn graded() -> (Desk, String, String) {
    let desk = contest(ONE_BOARD);
    desk.json("grade --jobs 1");
    desk.run(&format!("replay --verify {RUN}")).exits(0).says("agree with 2 transcripts");
    let stored = |key: &str| desk.journal()[1]["transcript"][key].as_str().unwrap().to_owned();
    let (path, hash) = (format!("{RUN}/{}", stored("path")), stored("hash"));
    (desk, path, hash)
}

#[track_caller]
fn assert_fault(desk: &Desk, fault: &str) {
    desk.run(&format!("replay --verify {RUN}")).exits(1).says("does not verify").says(fault);
}

#[test]
fn an_edited_journal_is_caught() {
    let (desk, ..) = graded();
    let journal = desk.read(JOURNAL);
    let last = journal.split_inclusive('\n').next_back().unwrap();
    for (old, new, fault) in [
        (
            "\"wrong-answer\"",
            "\"accepted\"",
            "the journal has accepted with score 0, but the transcript has wrong-answer",
        ),
        ("\"score\":0.0", "\"score\":1.0", "with score 1, but"),
        ("\"cpu_us\":", "\"cpu_us\":1", "details of the result"),
        ("\"host\":\"", "\"host\":\"x", "the journal has host x"),
        ("\"entry\":\"wrong\"", "\"entry\":\"right\"", "line 2: its key is that of another match"),
        ("transcripts/", "../", "leaves the run's folder"),
        ("{", "[", "line 2: this line is damaged"),
        (last, "", "the last command left 2 results, and only 1"),
        (last, &last.repeat(2), "line 3: it repeats an earlier line"),
    ] {
        desk.write(JOURNAL, journal.replace(last, &last.replacen(old, new, 1)));
        assert_fault(&desk, fault);
    }
}

#[test]
fn an_edited_transcript_is_caught_even_with_a_matching_hash() {
    let (desk, path, hash) = graded();
    let text = zstd::decode_all(&fs::read(desk.path(&path)).unwrap()[..]).unwrap();
    let text = String::from_utf8(text).unwrap();
    let edited = text.replace("1111111111111111", crate::support::BOARD_ANSWER);
    desk.write(&path, &edited);
    assert_fault(&desk, "the transcript has changed");
    desk.edit(JOURNAL, &hash, &blake3::hash(edited.as_bytes()).to_hex());
    assert_fault(&desk, "accepted");
}

#[test]
fn a_missing_transcript_is_caught() {
    let (desk, path, _) = graded();
    fs::remove_file(desk.path(path)).unwrap();
    assert_fault(&desk, "cannot be read");
    let json = desk.run(&format!("replay --verify {RUN} --json")).exits(1).json();
    assert_eq!((&json["verified"], &json["checked"]), (&false.into(), &1.into()));
}

#[test]
fn what_has_no_transcript_is_not_called_checked() {
    let desk = contest(ONE_BOARD);
    desk.json("grade --transcripts none");
    assert_fault(&desk, "there is no transcript to check it by");
    desk.json("grade --transcripts failed --run-dir some");
    desk.run("replay --verify some").exits(0).says("without a transcript, so not checked: 1");
}

#[test]
fn a_forged_result_cannot_hide_behind_a_missing_transcript() {
    let (desk, ..) = graded();
    let journal = desk.read(JOURNAL);
    let mut forged = desk.journal()[1].clone();
    forged["transcript"].take();
    forged["result"] = desk.journal()[0]["result"].clone();
    let forged = serde_json::json!({ "match": forged });
    desk.write(JOURNAL, format!("{journal}{forged}\n"));
    assert_fault(&desk, "line 3: it replaces a result that was never set aside");
    desk.write(JOURNAL, format!("{}\n{forged}\n", journal.lines().next().unwrap()));
    assert_fault(&desk, "line 2: it names no transcript, but transcripts/");
}

#[test]
fn a_transcript_that_a_kill_left_behind_is_no_fault_after_a_resume() {
    let desk = contest(&format!("{ONE_BOARD}allow-read = ['answer']"));
    desk.write("bots/right.sh", format!("cat {}", desk.write("answer", "").display()));
    desk.json("grade --transcripts failed");
    desk.write(JOURNAL, "");
    desk.write("answer", crate::support::BOARD_ANSWER);
    desk.json("grade --transcripts failed");
    desk.json(&format!("replay --verify {RUN}"));
}
