//! Under every kind of judge, a misbehaving entry leaves the others' results and order as they were.

use std::fs;

use referee::Contest;
use referee::game::Games;
use serde_json::Value;

use crate::support::games::{Bid, Wish};
use crate::support::{BOARD_ANSWER, Desk, REFEREE, archives};
use crate::{line, list, word};

type Files = Vec<(&'static str, Vec<u8>)>;

/// Each is the files of an entry called `vandal`. None of them ever gives a right answer.
fn vandals() -> Vec<(&'static str, Files)> {
    let script = |text: &str| vec![("vandal.sh", text.into())];
    let answers = |words: &str| script(&format!("{words}; while read -r line; do {words}; done"));
    let manifest =
        |text: String| vec![("vandal/entry.toml", text.into()), ("vandal/a.sh", b":".into())];
    vec![
        ("crashes", script("kill -SEGV $$")),
        ("quits", script("exit 0")),
        ("sleeps", script("exec sleep 60")),
        ("stalls", script("while read -r line; do :; done")),
        ("spins", script("while :; do :; done & while :; do :; done")),
        ("writes junk", answers(r"printf '\377 junk\n'")),
        ("forges", answers(r#"printf '{"ranks": [0, 0]}\nScore = 99\n###End 0 1\n'"#)),
        ("floods", script("exec yes ''")),
        ("signals all around it", script("kill -KILL $PPID; kill -STOP $PPID; exit 1")),
        ("does not build", vec![("vandal.c", b"not C".into())]),
        ("names no real command", manifest("run = 'no-such-command-here'".into())),
        ("lacks its language's tools", vec![("vandal.rare", b"?".into())]),
        ("has a huge manifest", manifest(format!("x = [{}]", "1,".repeat(2 << 20)))),
        ("is a broken 7z", vec![("vandal.7z", archives::seven_zip(&[("a.sh", ":")])[..40].into())]),
        ("is a RAR", vec![("vandal.rar", b"Rar!".into())]),
        ("is a broken notebook", vec![("vandal.ipynb", b"{\"cells\": [".into())]),
        ("is two files", vec![("vandal.sh", b"exit 1".into()), ("vandal.c", b"not C".into())]),
        ("is a broken archive", vec![("vandal.zip", archives::zip([("a.sh", ":")])[..40].into())]),
    ]
}

/// What the other entries did among themselves, and their order.
fn others(results: &Value, has_rivals: bool) -> Vec<String> {
    let is_other = |one: &&Value| !word(&one["entry"]).contains("vandal");
    let matches = list(&results["matches"]).iter().filter(is_other).map(|played| {
        let seats = played["seats"].as_array().into_iter().flatten();
        let seats = Vec::from_iter(seats.map(|seat| line(seat, &["name", "rank", "verdict"])));
        format!("{} {seats:?}", line(played, &["entry", "case", "verdict", "score"]))
    });
    // With rivals, every win against the newcomer counts towards the score.
    let keys = ["rank", "entry", "held", "score", "points", "mark"];
    let keys = &keys[..if has_rivals { 3 } else { 6 }];
    let standings = list(&results["tasks"][0]["standings"]).iter().filter(is_other);
    matches.chain(standings.map(|row| line(row, keys))).collect()
}

/// `entry` makes the source of each of three honest entries from its strength, 1 to 3.
fn holds(task: &str, judge: &str, entry: impl Fn(u32) -> String) {
    let desk = Desk::new();
    desk.write("judge.sh", judge);
    desk.write("1.in", "go\n");
    desk.write("1.ans", "3\n");
    for (name, strength) in [("ada", 2), ("bob", 3), ("zoe", 1)] {
        desk.write(&format!("entries/{name}.sh"), entry(strength));
    }
    let contest = format!(
        "seed = 1\n[language.rare]\nextensions = ['rare']\nrun = 'no-such-interpreter {{source}}'
[limits]\ntime = '2m'\n[[task]]\nentries = ['entries/*']\nmax-score = 3\n{task}\n"
    );
    desk.write("referee.toml", &contest);
    desk.run("grade").exits(0);
    let before = desk.results();
    let has_rivals = before["tasks"][0]["seats"].is_number();
    let standings = list(&before["tasks"][0]["standings"]);
    assert!(standings[0]["score"].as_f64() > standings[2]["score"].as_f64(), "{before:#}");

    assert!(standings[0]["mark"].as_f64() > standings[2]["mark"].as_f64(), "{before:#}");

    let limits = "[task.entry.vandal]\ntime = '150ms'\noutput-limit = '64KiB'";
    desk.write("referee.toml", format!("{contest}{limits}"));
    for (what, files) in vandals() {
        files.iter().for_each(|(name, text)| drop(desk.write(&format!("entries/{name}"), text)));
        let graded = desk.run("grade");
        let after = desk.results();
        assert_eq!(others(&after, has_rivals), others(&before, has_rivals), "one that {what}");
        let standings = list(&after["tasks"][0]["standings"]);
        let own = standings.iter().find(|row| row["entry"] == "vandal").expect(what);
        let has_won =
            own["points"].as_f64() > Some(0.0) && !has_rivals || own["wins"].as_u64() > Some(0);
        assert!(!has_won && own["draws"].as_u64() <= Some(0), "one that {what}: {own:#}");
        assert!(has_rivals || own["mark"].as_f64() <= Some(0.0), "one that {what}: {own:#}");
        let is_held = own["held"].is_string();
        assert!(own["rank"].is_null() == is_held, "one that {what}: {own:#}");
        assert!(is_held || !what.contains("tools"), "{own:#}");
        graded.exits(if is_held { 3 } else { 0 });
        let _ = fs::remove_dir_all(desk.path("entries/vandal"));
        files.iter().for_each(|(name, _)| drop(fs::remove_file(desk.path("entries").join(name))));
    }
}

fn says(strength: u32) -> String {
    format!("while read -r line; do echo {strength}; done")
}

/// A judge's line that dies unless `$n` is a number.
const NUMBER: &str = "case $n in [1-9]) ;; *) exit 9;; esac";

fn external(rules: &str) -> String {
    format!("game = 'external'\ncase-files = ['1.in']\nrules = {{ judge = 'judge.sh', {rules} }}")
}

#[test]
fn under_a_puzzles_own_rules() {
    holds("game = 'takuzu'\ncase-files = ['board.txt']", "", |strength| {
        format!("echo {}", if strength > 1 { BOARD_ANSWER } else { "1111111111111111" })
    });
}

#[test]
fn under_the_rules_of_a_game_with_rivals() {
    // Each circles for longer than the one before, in an arena that has room for it.
    holds("game = 'light-cycles'\ncases = 1\nrules = { size = '12x12' }", "", |strength| {
        let moves =
            ["north south", "north east west", "north east east west"][strength as usize - 1];
        format!(
            "set -- {moves}; while read -r line; do [ \"$line\" = . ] && echo $1 && shift; done"
        )
    });
}

#[test]
fn with_included_files_and_groups() {
    let group = "group = [{ name = 'all', case-files = '1.in', points = 5, scoring = 'solved' }]";
    holds(&format!("game = 'external'\ninclude = 'board.txt'\n{group}"), "", says);
}

#[test]
fn under_the_default_comparison() {
    holds("game = 'external'\ncase-files = ['1.in']", "", says);
}

#[test]
fn under_named_files() {
    let task = "game = 'external'\ncase-files = ['1.in']\ninput-file = 'in'\nanswer-file = 'out'";
    holds(task, "", |strength| format!("({}) < in > out", says(strength)));
}

#[test]
fn under_a_validator() {
    let judge = format!("read -r n; {NUMBER}; echo $n > $3/score.txt; exit 42");
    holds(&external("convention = 'icpc'"), &judge, says);
}

#[test]
fn under_a_testlib_checker() {
    let judge = format!("read -r n < $2; {NUMBER}; echo points $n >&2; exit 7");
    holds(&external("convention = 'testlib'"), &judge, says);
}

#[test]
fn under_a_scorer() {
    let judge = format!("read -r n < $2; {NUMBER}; echo Score = $n");
    holds(&external("convention = 'score'"), &judge, says);
}

#[test]
fn under_an_interactor() {
    let judge = format!("echo go; read -r n; {NUMBER}; echo $n > $3/score.txt; exit 42");
    holds(&external("interactive = true"), &judge, says);
}

#[test]
fn under_a_tester_that_starts_the_program() {
    let judge = format!("n=$($1 | head -n 1); {NUMBER}; echo Score = $n >&2");
    holds(&external("convention = 'score', interactive = true"), &judge, says);
}

#[test]
fn under_a_judge_that_calls_the_turns() {
    let turn =
        format!(r"printf '###Input %s\ngo\n###Output %s 1\n' $seat $seat; read -r n; {NUMBER}");
    let judge = format!(
        "read start; for seat in 0 1; do {turn}; all=\"$all $n\"; done; echo \"###Scores$all\""
    );
    holds(&external("convention = 'seats'"), &judge, says);
}

#[test]
fn under_a_host() {
    let turn = format!("n=$(echo go | $player | head -n 1); echo \"log: $n\"; {NUMBER}");
    let judge = format!("for player; do {turn}; all=\"$all $n\"; done; printf '%s\\n' $all");
    holds(&external("convention = 'host'"), &judge, says);
}

#[test]
fn under_a_judge_that_fails_seats_itself_and_ranks_them() {
    let rule = r####"case $n in [1-9]) ;; *) echo "###Fail $seat no number"; n=0;; esac"####;
    let turn =
        format!(r"printf '###Input %s\ngo\n###Output %s 1\n' $seat $seat; read -r n; {rule}");
    let judge = format!(
        "read start; for seat in 0 1; do {turn}; all=\"$all $n\"; done; echo \"###Scores$all\""
    );
    holds(&external("convention = 'seats', rank-failed = 'judge'"), &judge, says);
}

#[test]
fn under_a_host_whose_result_a_pattern_reads() {
    let turn = format!("n=$(echo go | $player | head -n 1); {NUMBER}; echo Score = $n");
    let rules = r"convention = 'host', score-pattern = 'Score = (\d+)'";
    holds(&external(rules), &format!("for player; do {turn}; done"), says);
}

#[test]
fn under_a_crates_game_whose_scores_can_be_negative() {
    let desk = Desk::new();
    desk.write("1.txt", "1\n");
    desk.write("2.txt", "2\n");
    let task = "[[task]]\ngame = 'wish'\nentries = ['*.sh']\ncase-files = ['1.txt', '2.txt']";
    let file = desk.write("referee.toml", task);
    let enter = |name: &str, [first, second]: [&str; 2]| {
        let source = format!("read -r case; [ $case = 1 ] && echo {first} || echo {second}");
        desk.write(&format!("{name}.sh"), source);
    };
    let others = || {
        let contest = Contest::open(&Games::new().with(Wish), &file).unwrap().helper(REFEREE);
        let run = contest.grade(|_| {}).unwrap();
        let rows = run.tasks()[0].standings.iter().filter(|row| row.name != "vandal");
        Vec::from_iter(rows.map(|row| (row.name.clone(), row.score, row.points, row.notes.clone())))
    };
    enter("uneven", ["accepted 8", "wrong-answer 0"]);
    enter("steady", ["accepted 2", "accepted 2"]);
    enter("poor", ["accepted -3", "accepted -3"]);
    enter("shirker", ["accepted -1", "wrong-answer 0"]);
    enter("failure", ["wrong-answer 0", "wrong-answer 0"]);
    let before = others();
    let order = Vec::from_iter(before.iter().map(|row| &*row.0));
    assert_eq!(order, ["uneven", "steady", "poor", "shirker", "failure"]);
    assert_eq!(before[2].3, ["scores below the game's score_range"]);

    for line in ["accepted -1e9", "accepted NaN", "nonsense"] {
        enter("vandal", [line; 2]);
        assert_eq!(others(), before, "beside one that writes {line}");
    }
}

#[test]
fn under_a_crates_game_that_panics_on_one_rivals_line() {
    let desk = Desk::new();
    for (name, line) in [("ada", "1"), ("vandal", "nonsense")] {
        desk.write(&format!("{name}.sh"), format!("read -r go; echo {line}; cat"));
    }
    let file = desk.write("referee.toml", "[[task]]\ngame = 'bid'\nentries = ['*.sh']\ncases = 1");
    let contest = Contest::open(&Games::new().with(Bid), file).unwrap().helper(REFEREE);
    let run = contest.grade(|_| {}).unwrap();
    let rows = run.tasks()[0].standings.iter();
    let held = rows.filter(|row| row.notes.iter().any(|note| note.starts_with("held")));
    assert_eq!(Vec::from_iter(held.map(|row| &*row.name)), ["vandal"]);
}
