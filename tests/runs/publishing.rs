//! `--public` and `--per-entry` give nothing away.

use crate::support::{BOARD, Desk};
use crate::{FORMATS, RUN, contest, list};

const SEED: &str = "a-secret-seed";
const HIDDEN_BOARD: &str = "1200000000000021";
const HIDDEN_NAME: &str = "nasty-corner";
/// It puts its case into its message.
const PARROT: &str = "read board; echo \"saw-$board\"\n";

fn graded() -> Desk {
    let desk = contest(&format!(
        "seed = '{SEED}'\n[[task]]\ngame = 'takuzu'\nentries = ['class/*']\ncases = 2
case-files = ['*.txt']\nsample-files = ['board.txt']"
    ));
    std::fs::remove_file(desk.path("maze.txt")).unwrap();
    desk.write(&format!("{HIDDEN_NAME}.txt"), HIDDEN_BOARD);
    desk.write("class/polly.sh", PARROT);
    // Its first failure is on a hidden case.
    desk.write(
        "class/quentin.sh",
        format!(
            "read board; [ $board = {BOARD} ] && {}echo saw-$board >&2; [ $board = {BOARD} ]",
            crate::right()
        ),
    );
    desk.json("grade");
    desk
}

#[track_caller]
fn assert_public(text: &str) {
    let text = text.replace(&format!("saw-{BOARD}"), "");
    for secret in [SEED, HIDDEN_BOARD, HIDDEN_NAME, "saw-0", "saw-1", "saw-2"] {
        assert!(!text.contains(secret), "{secret} is in\n{text}");
    }
}

#[test]
fn no_format_leaks_the_seed_or_a_hidden_case() {
    let desk = graded();
    let private = desk.run(&format!("report {RUN} --json")).stdout;
    assert!([SEED, HIDDEN_BOARD, HIDDEN_NAME].iter().all(|secret| private.contains(secret)));
    for format in FORMATS {
        for flags in ["", "--verdict bad-output,crashed"] {
            assert_public(
                &desk
                    .run(&format!("report {RUN} --public --format {format} {flags}"))
                    .exits(0)
                    .stdout,
            );
        }
        desk.run(&format!("report {RUN} --public --format {format} --per-entry {format}")).exits(0);
        let files = desk.read_all(&format!("{format}/*"));
        assert_eq!(files.len(), 2);
        for (file, other) in files.iter().zip(["quentin", "polly"]) {
            assert_public(file);
            assert!(!file.contains(other), "{other} is in\n{file}");
        }
    }
    assert!(desk.read("markdown/polly.md").contains(&format!("saw-{BOARD}")));
}

#[test]
fn a_hidden_match_has_only_its_verdict_score_and_time() {
    let report = graded().json(&format!("report {RUN} --public"));
    assert_eq!(list(&report["matches"]).len(), 8);
    for played in list(&report["matches"]) {
        let keys: Vec<_> = played.as_object().unwrap().keys().collect();
        let is_bare = keys == ["task", "entry", "case", "verdict", "score", "cpu_ms", "wall_ms"];
        assert_eq!(is_bare, played["case"] != "board.txt", "{played}");
    }
}

#[test]
fn a_public_bench_leaks_nothing_either() {
    let desk = graded();
    let cases = format!("--case {HIDDEN_NAME}.txt --cases 2 --seed {SEED} --by givens");
    desk.json(&format!("bench takuzu class/polly.sh {cases} --run-dir bench"));
    for format in FORMATS {
        assert_public(
            &desk.run(&format!("report bench --public --format {format}")).exits(0).stdout,
        );
    }
    assert_eq!(desk.json("report bench --public")["by"], serde_json::json!({}));
}

#[test]
fn feedback_with_hidden_cases_warns_and_still_has_no_seed() {
    let desk = graded();
    let ran = desk.run(&format!("report {RUN} --per-entry each --show-hidden --json")).exits(0);
    ran.says("can quote hidden cases");
    let feedback = desk.read("each/polly.json");
    assert!(feedback.contains(HIDDEN_BOARD) && !feedback.contains(SEED));
}

#[test]
fn a_file_from_before_in_a_public_folder_is_pointed_out() {
    let desk = contest(crate::ONE_BOARD);
    desk.json("grade");
    desk.write("feedback/gone.md", "hidden");
    desk.run(&format!("report {RUN} --public --per-entry feedback"))
        .says("1 file from before, such as feedback/gone.md");
}
