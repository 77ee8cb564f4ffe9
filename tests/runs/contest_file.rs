//! A mistake in `referee.toml` is named with its place, before anything is played.

use crate::{ONE_BOARD, contest, right, rows};

#[test]
fn each_mistake_has_its_line_and_its_cause() {
    // A line that is added to the task becomes line 6.
    let added = [
        ("wieght = 2", "line 6, column 1: unknown key \"wieght\"; did you mean weight?"),
        (
            "move_time = '1s'",
            "line 6, column 1: unknown key \"move_time\"; did you mean move-time?",
        ),
        (
            "rules = { inptu = 'arg' }",
            "line 6, column 11: unknown key \"inptu\"; did you mean input?",
        ),
        ("[limit]", "line 6, column 2: unknown key \"limit\"; did you mean limits?"),
        (
            "[limits]\nmemroy = '1GiB'",
            "line 7, column 1: unknown key \"memroy\"; did you mean memory?",
        ),
        (
            "[language.c]\nbiuld = 'cc'",
            "line 7, column 1: unknown key \"biuld\"; did you mean build?",
        ),
        (
            "[task.entry.rihgt]",
            "line 6, column 13: this task has no entry \"rihgt\"; did you mean right?",
        ),
        ("[task.entry.right]\nexpect = 'ok'", "line 7, column 1: \"ok\" is no verdict"),
        (
            "[task.entry.right]\ninput = ['arg', 'stdin']",
            "line 7, column 1: for one entry, input takes one value",
        ),
        ("time = 5", "line 6, column 1: time cannot be \"5\": use a number with a unit"),
        ("name = ''", "line 6, column 1: name must be more than empty text"),
        ("cases = -1", "line 6, column 1: cases must be a whole number"),
        (
            "opponents = 18446744073709551615",
            "line 6, column 1: opponents must be a whole number from 1 to 100000",
        ),
        ("cases = 1000001", "line 6, column 1: cases must be a whole number from 0 to 1000000"),
        ("seeds = '0-2000000000'", "line 6, column 1: seeds is not valid: use at most 100000"),
        ("weight = nan", "line 6, column 1: weight must be a number"),
        (
            "scoring = 'best'",
            "line 6, column 1: scoring cannot be \"best\": use one of mean, accepted, golf",
        ),
        ("build-time = '1s'", "line 6, column 1: build-time is for the whole contest"),
        ("sample-files = ['x/*']", "line 6, column 17: \"x/*\" matches no file"),
        ("name = ", "line 6, column 8: this is not valid TOML"),
        (ONE_BOARD, "line 7, column 1: two tasks are named \"takuzu\""),
    ];
    let replaced = [
        ("takuzu", "takuzo", "line 3, column 1: there is no game \"takuzo\"; did you mean takuzu?"),
        ("game = \"takuzu\"", "", "line 2, column 1: this task names no game"),
        ("bots/*", "bost/*", "line 4, column 12: \"bost/*\" matches nothing"),
        ("bots/*", "our bots/*", "line 4, column 12: \"our bots/*\" matches nothing"),
        ("bots/*", "bots/rihgt.sh", "line 4, column 12: bots/rihgt.sh: there is no such file"),
        ("bots/*", "builtin:best", "line 4, column 12: takuzu has no built-in \"best\""),
        (
            "bots/*",
            "bots/right.sh\", \"more/right.py",
            "line 4, column 29: two entries of this task are named \"right\": bots/right.sh and more/right.py",
        ),
        (ONE_BOARD, "", "there is no [[task]]"),
    ];
    let desk = contest("");
    desk.write("more/right.py", "");
    let added = added.map(|(line, error)| (format!("{ONE_BOARD}{line}"), error));
    let replaced = replaced.map(|(old, new, error)| (ONE_BOARD.replace(old, new), error));
    for (text, error) in added.into_iter().chain(replaced) {
        desk.write("referee.toml", text);
        desk.run("grade").exits(2).says(&format!("error: referee.toml: {error}"));
    }
    desk.write("referee.toml", ONE_BOARD);
    desk.write("board.txt", "12");
    desk.run("grade").exits(2).says("error: board.txt: ");
    assert!(!desk.path("runs").exists());
}

#[test]
fn more_matches_than_a_run_can_hold_are_refused_before_any_is_listed() {
    let desk = contest("[[task]]\ngame = 'light-cycles'\nentries = ['bots/*']\ncases = 1000000");
    (0..98).for_each(|number| drop(desk.write(&format!("bots/{number}.sh"), "")));
    let refusal = "task light-cycles: 100 entries on 1000000 cases take the run past 10000000";
    desk.run("grade").exits(2).says(refusal);
    desk.run("grade --opponents 100001").exits(2).says("--opponents").says("100000");
    assert!(!desk.path("runs").exists());
}

#[test]
fn paths_are_relative_to_the_file_however_it_was_saved() {
    let desk = contest("");
    let text = ONE_BOARD.replace("bots/", "../bots/").replace("board", "../board");
    desk.write("spring/a.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(desk.json("grade spring/a.toml")["run"], "spring/runs/a");
    let again =
        crate::support::Ran::of(desk.command("grade a.toml").current_dir(desk.path("spring")));
    again.exits(0).says("0 played, 2 reused");
}

#[test]
fn no_entrant_is_dropped_without_a_word() {
    use std::os::unix::ffi::OsStrExt;
    let desk = contest(&ONE_BOARD.replace("bots/*", "class/{entry}/**/takuzu.*"));
    desk.write("class/ada/src/takuzu.sh", right());
    desk.write("class/bob/Takuzu.sh", right());
    let latin_1 = desk.path(std::ffi::OsStr::from_bytes(b"class/J\xfcrgen"));
    std::fs::create_dir(&latin_1).unwrap();
    std::fs::write(latin_1.join("takuzu.sh"), right()).unwrap();
    let graded = desk.run("grade --json").exits(0).says("no entry was found in class/bob").json();
    let standings = rows(&graded["tasks"][0]["standings"], &["entry", "accepted"]);
    assert_eq!(standings, ["J\u{fffd}rgen 1", "ada 1"]);
}
