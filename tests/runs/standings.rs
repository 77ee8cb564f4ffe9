//! Scorings, ranks and the overall table.

use serde_json::json;

use crate::support::{BOARD_ANSWER, Desk, WINNING_MOVES};
use crate::{ONE_BOARD, WRONG, contest, right, rows};

#[track_caller]
fn standings(desk: &Desk, keys: &[&str]) -> Vec<String> {
    rows(&desk.json("grade")["tasks"][0]["standings"], keys)
}

#[test]
fn golf_counts_bytes_less_bonuses_and_ranks_only_the_faultless() {
    let desk = contest(&format!(
        "{ONE_BOARD}scoring = 'golf'
[task.entry.function]
header = 'solve() {{ echo '
footer = '}}; solve'
[task.entry.odd]
language = 'page'
[task.entry.grid]
header = '''printf '2|1|2|1\\n-+-+-+-\\n1|1|2|2\\n-+-+-+-\\n2|2|1|1\\n-+-+-+-\\n'''
[language.page]
run = 'sh {{source}}'
count = 'characters'"
    ));
    desk.write("bots/twin.sh", right().trim_end());
    desk.write("bots/function.sh", BOARD_ANSWER);
    desk.write("bots/bytes.sh", format!("echo {BOARD_ANSWER} #é"));
    desk.write("bots/odd.txt", format!("echo {BOARD_ANSWER} #é"));
    desk.write("bots/grid.sh", "1|2|1|2'");
    assert_eq!(
        standings(&desk, &["rank", "entry", "score"]),
        [
            "1 grid -17.0",
            "2 function 16.0",
            "3 right 21.0",
            "3 twin 21.0",
            "5 odd 24.0",
            "6 bytes 25.0",
            "null wrong null"
        ]
    );
    let overall = &desk.json("grade")["overall"];
    assert_eq!(overall[1]["points"], 1000.0 * ((-17.0 + 75.0) / (16.0 + 75.0)));
    assert_eq!(overall[6]["points"], 0.0);
}

#[test]
fn a_folder_for_each_entrant_adds_up_to_a_weighted_table() {
    let desk = contest(
        r#"[[task]]
game = "maze"
entries = ["class/{entry}/maze.*"]
case-files = ["maze.txt"]
weight = 2
[[task]]
game = "takuzu"
entries = ["class/{entry}/takuzu.*"]
case-files = ["board.txt", "other.txt"]
scoring = "accepted""#,
    );
    desk.write("other.txt", "1000000000000000");
    desk.write("class/ann/maze.sh", format!("printf '{}{WINNING_MOVES}'", "wait\n".repeat(7)));
    desk.write("class/bo b/maze.sh", format!("printf '{}{WINNING_MOVES}'", "wait\n".repeat(21)));
    desk.write("class/bo b/takuzu.sh", right());
    desk.write("class/bo b/takuzu.sh~", WRONG);
    desk.write("class/cy/takuzu.sh", right());
    assert_eq!(standings(&desk, &["entry", "score"]), ["ann 0.5", "bo b 0.25"]);
    assert_eq!(
        rows(&desk.json("grade")["overall"], &["rank", "entry", "points", "missing"]),
        [r#"1 ann 2000.0 ["takuzu"]"#, "2 bo b 1500.0 []", r#"3 cy 500.0 ["maze"]"#]
    );
    desk.run("grade").says("   1  ann    2000.0   2000.0  missing");
    assert_eq!(
        desk.run("report runs/referee --format overall-csv").stdout,
        "rank,entry,points,maze,takuzu\n1,ann,2000,2000,\n2,bo b,1500,1000,500\n3,cy,500,,500\n"
    );
}

#[test]
fn a_failing_entry_shows_its_first_failure_in_case_order() {
    let desk = contest(&ONE_BOARD.replace("\"board.txt\"", "\"board.txt\", \"b.txt\", \"a.txt\""));
    desk.write("b.txt", "1000000000000000");
    desk.write("a.txt", "0200000000000000");
    let row = desk.json("grade")["tasks"][0]["standings"][0].take();
    assert_eq!(row["verdicts"], json!({ "accepted": 1, "wrong-answer": 2 }));
    let text = |key: &str| row["first_failure"][key].as_str().unwrap();
    let line = text("message").lines().next().unwrap();
    desk.run("grade")
        .says(&format!("right: case b.txt, wrong-answer: {line}\n    {}", text("transcript")));
    desk.run(&format!("replay --verify {}", text("transcript"))).exits(0);
}

#[test]
fn an_entry_has_its_own_settings_and_expectation() {
    let own = "[task.entry.tiny]\ninput = 'arg'\nignore-exit-code = true\nexpect = 'accepted'";
    let desk = contest(&format!("{ONE_BOARD}{own}\n[task.entry.wrong]\nexpect = 'wrong-answer'"));
    desk.write("bots/tiny.sh", format!("[ -n \"$1\" ] && {}exit 1", right()));
    assert_eq!(standings(&desk, &["rank", "entry"]), ["1 right", "1 tiny", "3 wrong"]);
    desk.edit("referee.toml", "ignore-exit-code = true", "");
    desk.run("grade")
        .exits(1)
        .says("tiny: expected accepted, but got crashed")
        .says("note: not as expected: \"tiny\" in takuzu");
}

#[test]
fn a_referee_error_leaves_its_entry_unranked_and_is_played_again() {
    let desk = contest(&format!(
        "{ONE_BOARD}[language.rare]\nextensions = ['rare']\nrun = 'no-such-tool {{source}}'"
    ));
    desk.write("bots/lost.rare", "");
    for played in [3, 1] {
        let json = desk.run("grade --json").exits(3).json();
        assert_eq!(json["played"], played);
        assert_eq!(rows(&json["tasks"][0]["standings"], &["rank", "entry"])[2], "null lost");
    }
}

#[test]
fn a_broken_entry_fails_alone() {
    let desk = contest(ONE_BOARD);
    desk.write("bots/notes.pdf", "%PDF");
    desk.write("bots/manifest/entry.toml", "run = ");
    desk.write("bots/.DS_Store", "");
    assert_eq!(
        standings(&desk, &["entry", "verdict"]),
        ["right accepted", "manifest build-failed", "notes build-failed", "wrong wrong-answer"]
    );
}

#[test]
fn an_engine_whose_start_depends_only_on_the_map_is_flagged() {
    let desk = contest(&format!(
        r#"seed = 1
[[task]]
game = "maze-engine"
entries = ["builtin:reference"]
cases = 8
entry.fixed.program = "'{}' engine --seed 5"
entry.seeded = {{ program = "builtin:reference", player-seed = 5 }}"#,
        crate::support::REFEREE
    ));
    let notes = [r#"fixed ["its start never varies"]"#, "reference []", "seeded []"];
    assert_eq!(standings(&desk, &["entry", "notes"]), notes);
}
