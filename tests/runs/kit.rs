//! A kit plays by the contest's rules, and gives nothing away.

use crate::rows;
use crate::support::archives::{tgz, zip};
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

/// The files of `kit` that hold a word.
fn holders(desk: &Desk, word: &str) -> String {
    Ran::of(desk.command_of("grep", "-RlF").arg(word).arg("kit")).stdout
}

fn kit_verdicts(desk: &Desk) -> Vec<String> {
    let graded = desk.json("grade kit");
    let tasks = crate::list(&graded["tasks"]).iter();
    tasks.flat_map(|task| rows(&task["standings"], &["cases", "verdict"])).collect()
}

#[test]
fn a_judges_folder_loses_each_secret_and_the_notes_say_why() {
    let desk = Desk::new();
    let (case, source) = ("SECRET case\nof two lines\n", "echo SECRET source");
    let judge = ". ./lib/say.sh; accept";
    desk.write(
        "referee.toml",
        "[[task]]\ngame = 'external'\njudge = 'judge'\nsubmissions = 'all.zip'\n\
         entries = ['class/{entry}/a.sh']\ncase-files = ['h/*.in']\nsample-files = ['board.txt']",
    );
    desk.write("h/1.in", case);
    desk.write("class/cy/a.sh", "");
    desk.write("class/cy/notes.txt", "SECRET notes");
    let packed = zip([("a.sh", source)]);
    desk.write("all.zip", zip([("ada/a.zip", &packed[..]), ("eve/main.sh", judge.as_bytes())]));
    desk.write("judge/main.sh", judge);
    desk.write("judge/lib/say.sh", "accept() { exit 42; }");
    desk.write("judge/lib/harmless.jar", zip([("A.class", "")]));
    let regular = tar::EntryType::Regular;
    let table: [(&str, Vec<u8>, &str); 9] = [
        (".env", "SECRET".into(), "it is a hidden file"),
        ("lib/.netrc", "SECRET".into(), "it is a hidden file"),
        ("cases.zip", zip([("1.in", case)]), "it is an archive"),
        ("cases.dat", tgz(&[(b"1.in", regular, case.as_bytes())]), "it is an archive"),
        ("cases.jar", zip([("1.in", case)]), "it is an archive"),
        ("crlf.txt", case.replace('\n', "\r\n").into(), "it is a hidden case"),
        ("all.txt", format!("first\n{case}last").into(), "it holds the text of a hidden case"),
        ("tests/a.sh", source.into(), "it is the same as a file of an entry"),
        ("tests/notes", "SECRET notes".into(), "it is the same as a file of an entry"),
    ];
    table.iter().for_each(|(name, bytes, _)| drop(desk.write(&format!("judge/{name}"), bytes)));
    let mut made = desk.run("kit kit").exits(0);
    for (name, _, reason) in table {
        made = made.says(&format!("left out judge/{name}: {reason}"));
    }
    let kept = Ran::of(&mut desk.command_of("find", "kit/judges -type f -printf '%f\n'")).stdout;
    let kept = std::collections::BTreeSet::from_iter(kept.lines());
    assert_eq!(Vec::from_iter(kept), ["harmless.jar", "main.sh", "say.sh"]);
    assert_eq!(kit_verdicts(&desk), ["1 accepted"]);
}

#[test]
fn a_generator_is_handed_out_only_if_no_hidden_seed_can_be_guessed() {
    let task = |name: &str, more: &str| {
        format!(
            "[[task]]\nname = '{name}'\ngame = 'external'\njudge = 'judge'\ngenerator = 'make.sh'\n{more}\n"
        )
    };
    let drawn = "seed = '5f1c09b7e2a84d63b0c7f91e4a2d8c35'\n";
    // The generator has only ten cases, so a few hidden ones leave few to show.
    for (contest, is_handed_out, most_cases) in [
        (task("a", "cases = 2"), true, 2),
        (drawn.to_owned() + &task("a", "cases = 2"), true, 2),
        (format!("seed = 2027\n{}", task("a", "cases = 1")), false, 9),
        (task("a", "seeds = '0-4'"), false, 5),
        (task("a", "seeds = '0-4'") + &task("b", "sample-files = ['board.txt']"), false, 5),
    ] {
        let desk = Desk::new();
        desk.write("referee.toml", &contest);
        desk.write("make.sh", "echo case $(($1 % 10)) # MAKER");
        desk.write("judge/main.sh", "exit 42");
        desk.write("judge/tests/make.sh", desk.read("make.sh"));
        let made = desk.run("kit kit").exits(0);
        assert_eq!(holders(&desk, "MAKER").is_empty(), !is_handed_out, "{contest}");
        assert_eq!(made.stderr.contains("left out the generator"), !is_handed_out, "{contest}");
        if contest.contains("0-4") {
            (0..5).for_each(|seed| assert_eq!(holders(&desk, &format!("case {seed}")), ""));
        }
        let (cases, verdict) = kit_verdicts(&desk)[0]
            .split_once(' ')
            .map(|(a, b)| (a.parse::<u32>().unwrap(), b.to_owned()))
            .unwrap();
        assert!((1..=most_cases).contains(&cases) && verdict == "accepted", "{contest}");
    }
}

#[test]
fn a_judge_that_makes_cases_of_listed_seeds_is_not_handed_out() {
    let desk = Desk::new();
    desk.write("judge.sh", "exit 42");
    desk.write(
        "referee.toml",
        "[[task]]\ngame = 'external'\njudge = 'judge.sh {seed}'\nseeds = '1-9'",
    );
    desk.run("kit kit").exits(2).says("its judge would make the hidden cases");
    desk.edit("referee.toml", "seeds = '1-9'", "cases = 2");
    desk.run("kit kit").exits(0);
    assert_eq!(kit_verdicts(&desk), ["2 accepted"]);
    // A judge of seats finds its seed in a variable.
    let task = "game = 'external'\njudge = 'judge.sh'\nconvention = 'seats'";
    desk.write("referee.toml", format!("seed = 'spring'\n[[task]]\n{task}"));
    desk.run("kit other").exits(2).says("its judge would make the hidden cases");
}

#[test]
fn a_kit_has_no_path_of_the_host_and_no_secret_value() {
    let desk = Desk::new();
    let here = desk.path("").canonicalize().unwrap().display().to_string();
    desk.write("bin/unused", "");
    std::os::unix::fs::symlink("/bin/sh", desk.path("bin/sh")).unwrap();
    desk.write("judge.sh", format!("# {here}/notes SECRET-seed SECRET-token\nexit 42"));
    desk.write(
        "referee.toml",
        format!(
            "seed = 'SECRET-seed'\n[limits]\njudge = '{here}/bin/sh {here}/judge.sh'\n\
             env = ['TOKEN=SECRET-token']\n\
             [language.own]\nextensions = ['own']\nrun = 'sh {here}/own.sh {{source}}'\n\
             [language.c]\nbuild = '{here}/bin/cc -o {{binary}} {{sources}}'\n\
             [[task]]\ngame = 'external'\nsample-files = ['{here}/board.txt']\n\
             judge-args = '--data={here}/data'\nbuild = 'make -I{here}/include'"
        ),
    );
    desk.run("kit kit").exits(0).says("left out judge-args").says("wrote over");
    assert_eq!(holders(&desk, &here) + &holders(&desk, "SECRET"), "");
    assert!(desk.read("kit/referee.toml").contains("\"cc -o {binary} {sources}\""));
    assert_eq!(kit_verdicts(&desk), ["1 accepted"]);
}

#[test]
fn a_judge_keeps_the_library_that_it_shares_with_a_generator_that_is_left_out() {
    let desk = Desk::new();
    let task = "game = 'external'\njudge = 'judge'\ngenerator = 'make'\nseeds = 1";
    desk.write("referee.toml", format!("[[task]]\n{task}"));
    for (folder, main) in [("judge", "accept"), ("make", ". ./draw.sh")] {
        desk.write(&format!("{folder}/main.sh"), format!(". ./common.sh; {main}"));
        desk.write(&format!("{folder}/common.sh"), "accept() { exit 42; }");
        desk.write(&format!("{folder}/draw.sh"), "echo $1 # MAKER");
    }
    desk.run("kit kit").exits(0).says("left out judge/draw.sh");
    assert_eq!(holders(&desk, "MAKER"), "");
    assert_eq!(kit_verdicts(&desk), ["20 accepted"]);
}
