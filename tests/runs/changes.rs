//! Each change plays again exactly the matches that it touches.

use crate::support::{BOARD, Desk};
use crate::{ONE_BOARD, RUN, WRONG, contest, right, rows};

const TWO_TASKS: &str = r#"seed = 1
[limits]
move-time = "1m"
[[task]]
name = "t"
game = "takuzu"
entries = ["bots/*"]
cases = 1
case-files = ["boards/*"]
[[task]]
name = "m"
game = "maze"
entries = ["north.sh"]
cases = 1
rules = { size = "2x2", max-moves = 5 }
"#;

/// The task, entry and case of each match that a command plays, in order of their names.
#[track_caller]
fn played(desk: &Desk, line: &str) -> String {
    let before = desk.journal().len();
    let [count, _] = desk.counts(line);
    let mut new = rows(&desk.journal()[before..].into(), &["task", "entry", "case"]);
    assert_eq!(new.len() as u64, count);
    new.sort();
    new.join(", ")
}

fn graded() -> Desk {
    let desk = contest(TWO_TASKS);
    desk.write("boards/b", BOARD);
    desk.write("north.sh", "yes north\n");
    assert_eq!(desk.counts("grade"), [5, 0]);
    desk
}

#[test]
fn a_changed_entry_or_case_file_replays_its_own_matches() {
    let desk = graded();
    let after = |name, contents: &str| {
        desk.write(name, contents);
        played(&desk, "grade")
    };
    assert_eq!(after("bots/right.sh", &right()), "");
    assert_eq!(after("bots/wrong.sh", &right()), "t wrong 1, t wrong boards/b");
    assert_eq!(after("bots/wrong.sh", WRONG), "", "its first results still stand");
    assert_eq!(after("boards/a", BOARD), "t right boards/a, t wrong boards/a");
    assert_eq!(after("boards/a", "0000000000000000"), "t right boards/a, t wrong boards/a");
    let late = "t late 1, t late boards/a, t late boards/b";
    assert_eq!(after("bots/late/main.sh", WRONG), late);
    assert_eq!(after("bots/late/notes.txt", "a folder is all its files"), late);
    assert_eq!(desk.read_all("runs/referee/sources/t/wrong-*/wrong.sh").len(), 2);
    assert_eq!(desk.read_all("runs/referee/transcripts/t/wrong/1-*").len(), 2);
}

#[test]
fn a_changed_setting_replays_the_matches_that_it_bears_on() {
    let desk = graded();
    let after = |old, new| {
        desk.edit("referee.toml", old, new);
        played(&desk, "grade")
    };
    assert_eq!(after("name = \"t\"", "name = \"t\"\nweight = 3\nscoring = 'golf'"), "");
    assert_eq!(after("\"1m\"", "\"60s\""), "");
    assert_eq!(after("\"60s\"", "\"2m\""), "m north 1", "a puzzle has no moves");
    assert_eq!(after("max-moves = 5", "max-moves = 6"), "m north 1");
    assert_eq!(after("2x2", "3x3"), "m north 1");
    assert_eq!(after("seed = 1", "seed = 2"), "m north 1, t right 1, t wrong 1");
    assert_eq!(after("cases = 1", "cases = 2"), "t right 2, t wrong 2");
    assert_eq!(after("cases = 2", "cases = 1"), "");
    assert_eq!(after("case-files", "sample-files"), "");
    let own = "cases = 1\nentry.wrong.memory = '1GiB'";
    assert_eq!(after("cases = 1", own), "t wrong 1, t wrong boards/b");
    assert_eq!(played(&desk, "grade --start-time 1m"), "m north 1");
}

#[test]
fn a_changed_toolchain_or_command_replays_its_language() {
    let desk = contest("");
    let version = desk.write("version", "1.0");
    let language = format!(
        "extensions = ['own']\nrun = 'sh {{source}}'\nversion = 'cat {}'",
        version.display()
    );
    desk.write("referee.toml", format!("{ONE_BOARD}[language.own]\n{language}"));
    desk.write("bots/mine.own", right());
    assert_eq!(desk.counts("grade"), [3, 0]);
    desk.write("version", "1.1");
    assert_eq!(played(&desk, "grade"), "takuzu mine board.txt");
    desk.edit("referee.toml", "sh {source}", "sh -e {source}");
    assert_eq!(played(&desk, "grade"), "takuzu mine board.txt");
}

#[test]
fn a_command_line_is_reused_only_with_resume_and_only_if_unchanged() {
    let desk = contest(&ONE_BOARD.replace("bots/*", "sh bots/right.sh\", \"bots/wrong.sh"));
    assert_eq!(desk.counts("grade"), [2, 0]);
    assert_eq!(played(&desk, "grade"), "takuzu right board.txt");
    assert_eq!(played(&desk, "grade --resume"), "");
    desk.write("bots/right.sh", WRONG);
    assert_eq!(played(&desk, "grade --resume"), "takuzu right board.txt");
}

#[test]
fn fresh_plays_again_what_the_filters_choose_and_keeps_the_old_transcripts() {
    let desk = graded();
    assert_eq!(played(&desk, "grade --fresh --entry wrong"), "t wrong 1, t wrong boards/b");
    assert_eq!(played(&desk, "grade --fresh --task m"), "m north 1");
    assert_eq!(played(&desk, "grade --fresh --verdict accepted"), "t right 1, t right boards/b");
    assert_eq!(desk.counts("grade --fresh"), [5, 0]);
    assert_eq!(desk.json(&format!("replay --verify {RUN}"))["checked"], 15);
    assert_eq!(played(&desk, "grade --run-dir runs/referee --memory 1GiB --task m"), "m north 1");
    desk.run("grade --fresh --entry rigth").exits(2).says("did you mean right?");
    desk.run("grade --verdict crashed").exits(2).says("add --fresh");
}

#[test]
fn a_drawn_seed_outlasts_a_command_with_another() {
    let desk = contest("[[task]]\ngame = 'takuzu'\nentries = ['bots/*']\ncases = 2");
    let drawn = desk.json("grade")["seed"].clone();
    desk.run("grade --seed 1 --entry right")
        .says("provisional: the run has 2 matches left to play");
    let again = desk.json("grade");
    assert_eq!((&again["seed"], &again["played"]), (&drawn, &0.into()));
}
