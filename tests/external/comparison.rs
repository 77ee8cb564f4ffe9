//! The default comparison, as the problem package format defines it.

use crate::{assert_ends, desk, play};

#[test]
fn tokens_agree_as_the_flags_say() {
    let table: &[(&str, &[u8], &[u8], bool)] = &[
        ("", b"a b\n", b" \t A\r\n\x0b\x0cB", true),
        ("", b"", b"\n", true),
        ("", b"a b", b"ab", false),
        ("", b"a b", b"a", false),
        ("", b"a", b"a b", false),
        ("", b"1.0", b"1", false),
        ("", "é".as_bytes(), "É".as_bytes(), false),
        ("", b"a b", "a\u{a0}b".as_bytes(), false),
        ("", b"a\0b\xff", b"A\0B\xff", true),
        ("", b"a\0b", b"a\0c", false),
        ("case_sensitive", b"Yes", b"yes", false),
        ("space_change_sensitive", b" a b\n", b" A B\n", true),
        ("space_change_sensitive", b"a b\n", b"a b", false),
        ("space_change_sensitive", b"a b", b"a\tb", false),
        ("space_change_sensitive", b"a", b" a", false),
        ("float_tolerance 0", b"0.0314 5 .5 -0", b"3.14e-2 +5. 5E-1 0", true),
        ("float_absolute_tolerance 0.5", b"100", b"100.5", true),
        ("float_absolute_tolerance 0.5", b"100", b"101", false),
        ("float_relative_tolerance 0.5", b"-100", b"-150", true),
        ("float_relative_tolerance 0.5", b"100", b"200", false),
        ("float_relative_tolerance 0.5", b"0", b"0.001", false),
        ("float_tolerance 0.01", b"0 1000", b"0.005 1005", true),
        ("float_relative_tolerance 0.1 float_absolute_tolerance 1", b"0 100", b"1 109", true),
        ("float_tolerance 1", b"1", b"nan", false),
        ("float_tolerance 1", b"1", b"inf", false),
        ("float_tolerance 1", b"1", b"0x1", false),
        ("float_tolerance 1", b"1", b"1x", false),
        ("float_tolerance 1", b"nan inf x", b"NaN INF X", true),
    ];
    let desk = desk();
    for &(flags, expected, output, agree) in table {
        desk.write("1.ans", expected);
        let line = format!("check external 1.in - --judge-args '{flags}'");
        let ran = desk.run_with_input(&line, output);
        assert_eq!(ran.code, Some(i32::from(!agree)), "{flags} {expected:?} {output:?}: {ran:?}");
    }
}

#[test]
fn a_difference_is_named_by_its_place() {
    let desk = desk();
    desk.write("other.txt", "5\n6 7\n");
    desk.write("three.sh", "echo 5; echo 6 8\n");
    assert_ends(&play(&desk, "sum.sh"), "accepted", "1 token");
    let result = play(&desk, "three.sh --expected other.txt");
    assert_ends(&result, "wrong-answer", r#"line 2, token 3: "8", but "7" is expected"#);
}

#[test]
fn what_cannot_be_judged_is_bad_usage() {
    let desk = desk();
    desk.write("lone.in", "1 1\n");
    desk.write("notes.txt", "no program\n");
    for (words, cause) in [
        ("--case lone.in", "no judge and no expected answer"),
        ("--case 1.in --judge-args float_tolerance", "needs a number"),
        ("--case 1.in --judge-args 'float_tolerance -1'", "needs a number"),
        ("--case 1.in --judge-args exact", "has no flag \"exact\""),
        ("--case 1.in --interactive", "needs a judge"),
        ("--case 1.in --judge sum.sh --checker sum.sh", "follows a testlib interactor"),
        ("--case 1.in --judge missing.py", "no such file"),
        ("--case 1.in --judge notes.txt", "notes.txt"),
        ("", "cannot make cases"),
    ] {
        desk.run(&format!("play external sum.sh {words}")).exits(2).says(cause);
    }
    desk.run("check external 1.in 1.ans --judge sum.sh --interactive").exits(2).says("use play");
    let mixed = "bench external sum.sh --case 1.in --judge sum.sh --convention icpc,testlib";
    desk.run(mixed).exits(2).says("takes one value");
}

#[test]
fn verify_compares_again() {
    let desk = desk();
    desk.write("near.sh", "echo 5.1\n");
    assert_ends(&play(&desk, "near.sh --judge-args 'float_tolerance 0.5'"), "accepted", "");
    let transcript = desk.read("t.jsonl");
    let answer = transcript.lines().find(|line| line.contains("received")).unwrap();
    for (old, new, fault) in [
        (r#""received":"5.1"#, r#""received":"51"#, "the rules give \"wrong-answer\""),
        (r#""expected":"5"#, r#""expected":"50"#, "the rules give \"wrong-answer\""),
        ("tolerance 0.5", "tolerance 0.001", "the rules give \"wrong-answer\""),
        (r#""expected":"5\n","#, "", "the expected answer is missing"),
        (r#""sent":"2 3"#, r#""sent":"1 4"#, "line 2"),
        (r#""score":1.0"#, r#""score":2.0"#, "the score"),
        (answer, "", "not over"),
    ] {
        assert!(transcript.contains(old), "{old}");
        desk.write("edited.jsonl", transcript.replacen(old, new, 1));
        desk.run("replay --verify edited.jsonl").exits(1).says(fault);
    }
}
