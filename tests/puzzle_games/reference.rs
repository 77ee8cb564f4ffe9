//! `builtin:reference` as a real process, on every form of the wire.

use std::fs;
use std::process::Command;

fn assert_wins(game: &str, case: &str, flags: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("case.txt"), case).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_referee"))
        .args([
            "play",
            game,
            "builtin:reference",
            "--case",
            "case.txt",
            "--transcript",
            "match.jsonl",
        ])
        .args(flags.split_whitespace())
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{case} {flags}: {output:?}");
}

#[test]
fn the_references_win_however_the_case_arrives() {
    for wire in ["", "--input arg --answer-file answer.txt"] {
        for form in ["line", "array"] {
            for case in ["0001100002001200", "1.....\n......\n...0..\n......"] {
                assert_wins("takuzu", case, &format!("{wire} --input-form {form}"));
            }
        }
        for form in ["json", "grid"] {
            assert_wins("centrosymmetric", "[[2,2],[1,2]]", &format!("{wire} --input-form {form}"));
        }
    }
}

#[test]
fn the_takuzu_reference_repeats_a_line_when_it_must() {
    assert_wins("takuzu", "1122112200000000", "--allow-repeats");
}
