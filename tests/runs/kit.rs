//! A kit plays by the contest's rules, and gives nothing away.

use crate::rows;
use crate::support::{Desk, Ran};

/// Each secret has the word `SECRET` in its name or its contents.
const CONTEST: &str = r#"# The answer to the last case is SECRET.
seed = "SECRET-seed"
roster = "SECRET-roster.csv"

[limits]
env = { TOKEN = "SECRET-token" }
allow-read = ["SECRET-data"]
output-limit = "1KiB"

[[task]]
name = "echo"
game = "external"
submissions = "SECRET-export.zip"
sample-files = ["samples/*/*.in"]
case-files = ["check/data/*.in"]
rules = { judge = "check" }
main = "solve.*"

[task.entry.SECRET-name]
program = "check/model.sh"

[[task]]
name = "count"
game = "external"
entries = ["class/*"]
generator = "sh ../tools/make.sh"
judge = "../tools/accept.sh"
seeds = "987650-987659"

[[task]]
name = "unseen"
game = "external"
entries = ["class/*"]
case-files = ["check/data/*.in"]

[[task]]
game = "takuzu"
entries = ["class/*"]
cases = 1
"#;

fn contest() -> Desk {
    let desk = Desk::new();
    for (name, text) in [
        ("referee.toml", CONTEST),
        ("SECRET-roster.csv", "name\nSECRET"),
        ("SECRET-data/words", "SECRET"),
        ("class/ada.sh", "echo SECRET"),
        ("samples/a/1.in", "one"),
        ("samples/a/1.ans", "one"),
        ("samples/b/1.in", "two"),
        ("samples/b/1.ans", "two"),
        ("check/entry.toml", "run = 'sh judge.sh'"),
        ("check/judge.sh", "cmp -s - $2 && exit 42; exit 43"),
        ("check/model.sh", "cat # SECRET"),
        ("check/data/SECRET.in", "SECRET input"),
        ("check/data/SECRET.ans", "SECRET answer"),
        ("check/backup.txt", "SECRET answer"),
        ("check/.git/history", "SECRET"),
        ("../tools/make.sh", "echo $1"),
        ("../tools/accept.sh", "exit 42"),
    ] {
        desk.write(&format!("contest/{name}"), text);
    }
    let [target, link] =
        ["contest/SECRET-data/words", "contest/check/link"].map(|name| desk.path(name));
    std::os::unix::fs::symlink(target, link).unwrap();
    desk
}

#[test]
fn nothing_in_a_kit_gives_away_a_hidden_case_a_seed_or_an_entry() {
    let desk = contest();
    desk.run("kit kit --contest contest")
        .exits(0)
        .says("unseen has no sample-files")
        .says("each env");
    let found = |tool, line| Ran::of(&mut desk.command_of(tool, line)).stdout;
    assert_ne!(found("grep", "-Rl -e SECRET -e 98765 contest"), "");
    assert_eq!(found("grep", "-Rl -e SECRET -e 98765 kit"), "");
    assert_eq!(found("find", "kit -name '*SECRET*' -o -type l"), "");
    desk.run("kit kit --contest contest").exits(2).says("needs an empty folder");
    desk.edit("contest/referee.toml", "accept.sh", "accept.sh check/data/SECRET.ans");
    desk.run("kit other --contest contest").exits(2).says("is a hidden case or an entry");
    assert!(!desk.path("other").exists());
}

#[test]
fn a_kit_grades_on_its_own_with_the_same_judges_and_limits() {
    let desk = contest();
    desk.run("kit kit --contest contest/referee.toml").exits(0);
    for folder in ["contest", "tools"] {
        std::fs::remove_dir_all(desk.path(folder)).unwrap();
    }
    desk.write("kit/entries/echo/mine/solve.sh", "cat");
    desk.write("kit/entries/echo/mine/plot.sh", "exit 1");
    desk.write("kit/entries/echo/flood.sh", "head -c 2000 /dev/zero");
    let graded = desk.json("grade kit --task echo --task count");
    let standings =
        |task: usize| rows(&graded["tasks"][task]["standings"], &["entry", "cases", "verdict"]);
    assert_eq!(standings(0), ["mine 2 accepted", "flood 2 output-limit", "starter 2 wrong-answer"]);
    assert_eq!(standings(1), ["starter 20 accepted"]);
    assert!(desk.read("kit/entries/takuzu/starter.py").contains("def "));
}
