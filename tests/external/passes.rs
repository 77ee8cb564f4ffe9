//! Multi-pass problems.

use crate::packages::package;
use crate::support::{Desk, project};
use crate::{assert_ends, matches, text};

/// Wants the sum and then its double. It remembers the sum in its feedback folder.
const VALIDATOR: &str = r#"
cat $1; read reply
if [ -e $3/state/sum ]; then
    [ ! -e $3/nextpass.in ] && [ "$reply" = $((2 * $(cat $3/state/sum))) ] && exit 42
    echo "not twice the sum" >>$3/judgemessage.txt; exit 43
fi
[ "$reply" = $(cat $2) ] || exit 43
mkdir $3/state; echo $reply >$3/state/sum; echo $reply $reply >$3/nextpass.in; exit 42
"#;
/// It answers wrongly if it finds a trace of an earlier pass.
const FORGETS: &str = "read a b; for f in note ${TMPDIR:-/tmp}/note; do [ -e $f ] && a=0; done\n\
    touch note ${TMPDIR:-/tmp}/note; echo $((a + b))\n";

fn problem(kinds: &str) -> String {
    format!("problem_format_version: 2025-09\ntype: [{kinds}]\nlimits:\n  time_limit: 5\n")
}

#[test]
fn each_pass_has_a_fresh_program_and_all_are_in_one_transcript() {
    let files = [
        ("output_validator/a.sh", VALIDATOR),
        ("submissions/accepted/sum.sh", FORGETS),
        ("submissions/run_time_error/late.sh", "read a b; echo $((a + b)); [ $a != $b ]\n"),
        ("submissions/wrong_answer/early.sh", "read a; echo 0\n"),
        ("submissions/wrong_answer/late.sh", "read a b; [ $a = $b ] && a=0; echo $((a + b))\n"),
    ];
    for kinds in ["multi-pass", "multi-pass, interactive"] {
        let desk = package(&problem(kinds), &files);
        desk.run("grade sum").exits(0);
        desk.run("replay --verify runs/sum").exits(0);
        let played = matches(&desk, "runs/sum");
        let of = |entry: &str| played.iter().find(|one| one["entry"] == entry).unwrap();
        assert_ends(of("run_time_error/late.sh"), "crashed", "in pass 2, ");
        assert_ends(of("wrong_answer/early.sh"), "wrong-answer", "in pass 1, ");
        assert_ends(of("wrong_answer/late.sh"), "wrong-answer", "in pass 2, not twice the sum");
        let transcript = text(&of("accepted/sum.sh")["transcript"]);
        desk.run(&format!("replay {transcript}")).exits(0).says("* pass 2 of 2\n");
        assert_eq!(desk.run(&format!("replay {transcript} --sent")).stdout, "2 3\n5 5\n");
    }
}

#[test]
fn a_validator_that_breaks_the_rules_of_passes_is_a_referee_error() {
    for (kinds, exit, cause) in [
        ("multi-pass", 42, "validation_passes is 2"),
        ("multi-pass", 43, "rejected the output, yet wrote nextpass.in"),
        ("pass-fail", 42, "`type: multi-pass`"),
    ] {
        let validator = format!("echo 1 1 >$3/nextpass.in; exit {exit}\n");
        let desk = package(&problem(kinds), &[("output_validator/a.sh", &validator)]);
        desk.run("grade sum").exits(3).says(cause);
    }
}

#[test]
fn the_last_pass_gives_the_score() {
    let validator = "echo >>$3/count; [ $(wc -l <$3/count) = 3 ] || cp $1 $3/nextpass.in\n\
        [ -e $3/nextpass.in ] || echo 0.5 >$3/score_multiplier.txt; exit 42\n";
    let problem = problem("multi-pass, scoring") + "  validation_passes: 3\n";
    let desk = package(&problem, &[("output_validator/a.sh", validator)]);
    let graded = desk.run("grade sum --json").exits(0).json();
    assert_eq!(graded["tasks"][0]["standings"][0]["score"], 50.0);
}

#[test]
fn a_stored_transcript_verifies_unless_its_passes_are_changed() {
    let desk = Desk::new();
    let stored = desk.read(project("tests/formats/v2/passes.jsonl"));
    for (old, new, status) in [
        ("", "", 0),
        ("{\"pass\":2}", "{\"pass\":3}", 1),
        ("\"passes\":2", "\"passes\":1", 1),
        ("{\"pass\":2}\n", "", 1),
    ] {
        desk.write("t.jsonl", stored.replacen(old, new, 1));
        desk.run("replay --verify t.jsonl").exits(status);
    }
}
