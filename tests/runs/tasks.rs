//! A task says all that a package can: groups, included files, or the package itself.

use serde_json::{Value, json};

use crate::support::{Desk, has_tool};

/// Each row of a task's standings as its entry and one more value.
fn rows(graded: &Value, task: usize, key: &str) -> Vec<String> {
    let standings = graded["tasks"][task]["standings"].as_array().unwrap().iter();
    let text = |value: &Value| {
        value
            .as_f64()
            .map_or_else(|| value.to_string().replace('"', ""), |number| number.to_string())
    };
    standings.map(|row| format!("{} {}", text(&row["entry"]), text(&row[key]))).collect()
}

/// Cases that ask for the double of a number, and three entries that can double more and more.
fn doubling() -> Desk {
    let desk = Desk::new();
    for (name, number) in
        [("samples/1", 1), ("small/a/1", 2), ("small/b/1", 3), ("large/1", 10), ("large/2", 1000)]
    {
        desk.write(&format!("tests/{name}.in"), format!("{number}\n"));
        desk.write(&format!("tests/{name}.ans"), format!("{}\n", 2 * number));
    }
    for most in [2, 10, 1000] {
        desk.write(
            &format!("class/upto{most}.sh"),
            format!("read n; [ $n -le {most} ] && echo $((2 * n)); true\n"),
        );
    }
    desk
}

const TASK: &str = "[[task]]\ngame = 'external'\nentries = 'class/*'\n";
const GROUPS: &str = "sample-files = 'tests/samples'
[[task.group]]
name = 'small ones'
case-files = 'tests/small'
points = 3
[[task.group]]
name = 'large'
case-files = 'tests/large'
points = 7
scoring = 'solved'
";

#[test]
fn groups_give_their_points_by_share_or_all_at_once() {
    let desk = doubling();
    desk.write("roster.csv", "name\nupto2\nupto10\nupto1000\n");
    desk.write("referee.toml", format!("roster = 'roster.csv'\n{TASK}marks = 20\n{GROUPS}"));
    let graded = desk.run("grade --json").exits(0).json();
    assert_eq!(rows(&graded, 0, "score"), ["upto1000 10", "upto10 3", "upto2 1.5"]);
    assert_eq!(rows(&graded, 0, "points"), ["upto1000 1000", "upto10 300", "upto2 150"]);
    desk.run("report runs/referee --public").exits(0).says("small ones").says("large");
    desk.run("report runs/referee --format gradebook").exits(0).says("upto10,6").says("upto2,3");
    desk.run("report runs/referee --per-entry feedback").exits(0);
    assert!(desk.read("feedback/upto2.md").contains("small ones"));

    // Points are no part of a match, so a change to them plays nothing.
    desk.write("referee.toml", format!("{TASK}{}", GROUPS.replace("scoring = 'solved'", "")));
    let graded = desk.run("grade --json").exits(0).json();
    assert_eq!((&graded["played"], &*rows(&graded, 0, "score")[1]), (&json!(0), "upto10 6.5"));
}

#[test]
fn a_score_above_one_needs_max_score() {
    let desk = doubling();
    desk.write("judge.sh", "echo Score = 40\n");
    let task = format!("roster = 'roster.csv'\n{TASK}judge = 'judge.sh'\nconvention = 'score'\n");
    desk.write("roster.csv", "name\nupto2\n");
    desk.write("referee.toml", format!("{task}{GROUPS}"));
    desk.run("grade").says("gave 40, which is over 1").says("max-score");
    desk.write("referee.toml", format!("{task}max-score = 80\n{GROUPS}"));
    assert_eq!(rows(&desk.run("grade --json").exits(0).json(), 0, "score")[0], "upto10 8.5");
    desk.run("report runs/referee --format gradebook").exits(0).says("upto2,85");
}

#[test]
fn a_group_that_cannot_be_meant_is_refused_with_its_line() {
    let desk = doubling();
    for (tasks, cause) in [
        (GROUPS.replace("points = 3", ""), "line 5, column 1: this group has no points"),
        (GROUPS.replace("points = 3", "points = -3"), "line 8, column 1: points must be a number"),
        (GROUPS.replace("'small ones'", "'large'"), "line 9, column 1: two groups are named"),
        (
            GROUPS.replace("'tests/large'", "'tests/none'"),
            "line 11, column 1: \"tests/none\" matches no file",
        ),
        (GROUPS.replace("'solved'", "'golf'"), "line 13, column 1: scoring cannot be"),
        (GROUPS.replace("sample-files", "case-files"), "\"tests/samples/1.in\" is in no group"),
        (
            format!("objective = 'min'\n{GROUPS}"),
            "line 4, column 1: a task with groups gives points",
        ),
        (
            format!("generator = 'echo'\n{GROUPS}"),
            "line 4, column 1: a task with groups plays only",
        ),
        ("points = 3".to_owned(), "it belongs in a [[task.group]]"),
    ] {
        desk.write("referee.toml", format!("{TASK}{tasks}"));
        desk.run("grade").exits(2).says(cause);
    }
}

#[test]
fn solved_is_all_or_nothing_and_a_folder_includes_its_subfolders() {
    let desk = doubling();
    desk.write("referee.toml", format!("{TASK}case-files = 'tests'\nscoring = 'solved'"));
    let graded = desk.run("grade --json").exits(0).json();
    assert_eq!(rows(&graded, 0, "points"), ["upto1000 1000", "upto10 0", "upto2 0"]);
    assert_eq!(rows(&graded, 0, "accepted"), ["upto1000 5", "upto10 4", "upto2 2"]);
    desk.write("tests/7/output.txt", "14");
    desk.run("grade").exits(2).says("\"tests/7/output.txt\" is named like an answer");
}

const DRIVER: &str = "from work import double\nprint(double(int(input())))\n";

fn driven(include: &str) -> Desk {
    let desk = doubling();
    let cases = "sample-files = 'tests/samples'\ncase-files = 'tests/large'";
    desk.write("referee.toml", format!("[[task]]\ngame = 'external'\nentries = 'work/{{entry}}/*'\n{cases}\ninclude = {include}\n"));
    desk
}

#[test]
fn a_driver_starts_every_entry_whatever_it_hands_in() {
    if !has_tool("python3") {
        return;
    }
    let desk = driven("['drivers']");
    desk.write("drivers/test_work.py", DRIVER);
    desk.write("drivers/driver.c", "#include <stdio.h>\nint twice(int);\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }");
    let (right, wrong) = ("def double(n): return 2 * n\n", "def double(n): return n\n");
    let cheat = "print(2 * int(input()))\n";
    for (name, text) in [
        ("lone/work.py", &*format!("{right}if __name__ == '__main__': print('my own test')\n")),
        ("copy/work (1).py", right),
        (
            "with-main/any.c",
            "int twice(int n) { return 2 * n; }\nint main(void) { return twice(4); }",
        ),
        ("in-c/any.c", "int twice(int n) { return 2 * n; }"),
        ("namesake/all/work.py", wrong),
        ("namesake/all/Test_Work.py", cheat),
        ("namesake/all/test_work (2).py", cheat),
        ("own-main/all/work.py", wrong),
        ("own-main/all/main.py", cheat),
        ("own-main/all/entry.toml", "run = 'python3 main.py'"),
    ] {
        desk.write(&format!("work/{name}"), text);
    }
    desk.write("work/packed/all.zip", crate::support::archives::zip([("hw/work.py", right)]));
    let graded = desk.run("grade --json").exits(0).json();
    let expected =
        ["copy 3", "in-c 3", "lone 3", "packed 3", "with-main 3", "namesake 0", "own-main 0"];
    assert_eq!(rows(&graded, 0, "accepted"), expected);
    desk.run("report runs/referee").says("the task's own files take the place of entry.toml");
    desk.run("report runs/referee --sources handed").exits(0);
    assert!(
        desk.path("handed/lone/work.py").exists()
            && !desk.path("handed/lone/test_work.py").exists()
    );

    // Another program meets the same driver, from the run's copy.
    let matches = desk.run("report runs/referee --entry namesake --json").json();
    desk.write("mended/work.py", right);
    std::fs::remove_file(desk.path("drivers/test_work.py")).unwrap();
    let line = format!("replay {} --with mended/work.py", matches["matches"][0]["transcript"]);
    desk.run(&line).exits(0);
    desk.run(&format!("{line} --sandbox off")).exits(1).says("only in the sandbox");

    desk.write("drivers/test_work.py", format!("{DRIVER}# edited\n"));
    assert_eq!(desk.run("grade --json").exits(0).json()["played"], 5 * 3);

    desk.write(
        "drivers/driver.c",
        desk.read("drivers/driver.c").replace("int twice(int);", "#include \"any.c\""),
    );
    desk.write("work/misnamed/other.py", right);
    desk.write("work/shell/work.sh", "read n; echo $((2 * n))");
    let graded = desk.run("grade").exits(0).says("test_work.py names none of its files, other.py");
    graded.says("it must be in the language of one of the task's drivers");
    let graded = desk.run("grade --entry in-c --entry with-main --json").json();
    assert_eq!(rows(&graded, 0, "accepted"), ["in-c 3", "with-main 3"]);
}

#[test]
fn an_included_library_is_not_the_program_and_no_link_leads_an_included_file_astray() {
    let desk = driven("['support']");
    desk.write("support/helper.sh", "echo I am only a library\n");
    desk.write("support/data/factor", "2\n");
    desk.write("work/ada/solve.sh", "read n; echo $(($(cat \"$(dirname $0)/data/factor\") * n))\n");
    desk.write("work/eve/all/solve.sh", "read n; echo $((2 * n))\n");
    desk.write("elsewhere/factor", "untouched");
    std::os::unix::fs::symlink(desk.path("elsewhere"), desk.path("work/eve/all/data")).unwrap();
    assert_eq!(rows(&desk.run("grade --json").exits(0).json(), 0, "accepted"), ["ada 3", "eve 3"]);
    assert_eq!(desk.read("elsewhere/factor"), "untouched");

    let golfed = desk.run("grade --scoring golf --json").exits(0).json();
    let size = desk.read("work/ada/solve.sh").len() - 1;
    assert!(rows(&golfed, 0, "score").contains(&format!("ada {size}")), "{golfed}");
}

#[test]
fn two_drivers_need_main_and_a_kit_has_the_included_files() {
    let desk = driven("['test_a.sh', 'test_b.sh']");
    desk.write("test_a.sh", ". \"$(dirname $0)/starter.sh\"; read n; echo $((2 * n))\n");
    desk.write("test_b.sh", "exit 1\n");
    desk.write("work/ada/starter.sh", ":\n");
    desk.run("grade").exits(0).says("name one as the task's main");
    desk.run("report --per-entry told").exits(0);
    let told = desk.read_all("told/*").concat();
    assert!(told.contains("could start the program") && !told.contains("task's main"), "{told}");
    desk.write("referee.toml", desk.read("referee.toml") + "main = 'test_a.sh'\n");
    desk.run("kit kit").exits(0);
    assert!(desk.read("kit/README.md").contains("test_a.sh"));
    desk.write("kit/entries/external/starter.sh", ". \"$(dirname $0)/second.sh\"\n");
    desk.write("kit/entries/external/second.sh", ":\n");
    assert_eq!(rows(&desk.run("grade kit --json").exits(0).json(), 0, "accepted"), ["mine 1"]);
    desk.write("tests/large/3.in", "a case that is long enough to be known\n");
    desk.write("tests/large/3.ans", "");
    desk.write("test_b.sh", format!("# {}", desk.read("tests/large/3.in")));
    desk.run("kit other").exits(2).says("test_b.sh: it holds a hidden case");
}

/// `halve` has a tolerance and no time limit. `double` has a validator, a time limit and groups.
fn packages() -> Desk {
    let desk = Desk::new();
    for (name, text) in [
        ("halve/problem.yaml", "validator_flags: float_tolerance 0.1"),
        ("halve/data/sample/1.in", "1"),
        ("halve/data/sample/1.ans", "0.51"),
        ("halve/data/secret/1.in", "3 HIDDEN-WORD-OF-HALVE"),
        ("halve/data/secret/1.ans", "1.51"),
        ("halve/data/secret/1.desc", "No case."),
        ("halve/submissions/accepted/jury.sh", "read n rest; echo $((n / 2)).5 # JURY-WORD"),
        (
            "double/problem.yaml",
            "problem_format_version: 2025-09\ntype: scoring\nlimits: {time_limit: 3}",
        ),
        ("double/output_validator/check.sh", "[ \"$(cat)\" = \"$(cat $2)\" ] && exit 42; exit 43"),
        ("double/data/sample/1.in", "1"),
        ("double/data/sample/1.ans", "2"),
        ("double/data/secret/easy/test_group.yaml", "max_score: 30"),
        ("double/data/secret/easy/1.in", "2 HIDDEN-WORD-OF-DOUBLE"),
        ("double/data/secret/easy/1.ans", "4"),
        ("double/data/secret/hard/test_group.yaml", "max_score: 70"),
        ("double/data/secret/hard/1.in", "500"),
        ("double/data/secret/hard/1.ans", "1000"),
        ("double/include/default/factor", "2"),
    ] {
        desk.write(&format!("problems/{name}"), format!("{text}\n"));
    }
    let double =
        "read n rest; [ $n -le $MOST ] && echo $(($(cat \"$(dirname $0)/factor\") * n)); true\n";
    desk.write("teams/ada/halve.sh", "read n rest; echo $((n / 2)).5\n");
    desk.write("teams/ada/double.sh", double.replace("$MOST", "9"));
    desk.write("teams/bob/halve.sh", "echo 0.5\n");
    desk.write("teams/bob/double.sh", double.replace("$MOST", "999"));
    write_contest(&desk, "", "");
    desk
}

fn write_contest(desk: &Desk, halve: &str, double: &str) {
    let task = |name: &str| {
        format!("[[task]]\npackage = 'problems/{name}'\nentries = 'teams/{{entry}}/{name}.*'\n")
    };
    desk.write(
        "referee.toml",
        format!(
            "[limits]\nmemory = '1GiB'\n{}{halve}\n{}{double}\n",
            task("halve"),
            task("double")
        ),
    );
}

/// The limits that each match of an entry was played under.
fn limits(desk: &Desk, task: &str, entry: &str) -> Value {
    let report =
        desk.run(&format!("report runs/referee --task {task} --entry {entry} --json")).json();
    desk.run(&format!("replay {} --export t.jsonl", report["matches"][0]["transcript"])).exits(0);
    serde_json::from_str::<Value>(desk.read("t.jsonl").lines().next().unwrap()).unwrap()["limits"]
        .take()
}

#[test]
fn packages_are_one_contest_with_one_table() {
    let desk = packages();
    let graded =
        desk.run("grade --json").exits(0).says("halve: the package sets no time limit").json();
    assert_eq!(rows(&graded, 0, "score"), ["ada 1", "bob 0.5"]);
    assert_eq!(rows(&graded, 1, "score"), ["bob 100", "ada 30"]);
    let overall = graded["overall"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["entry"], row["points"]]));
    assert_eq!(Vec::from_iter(overall), [json!(["bob", 1500.0]), json!(["ada", 1300.0])]);
    assert_eq!(desk.run("grade --json").exits(0).json()["played"], 0);
    desk.run("replay --verify runs/referee").exits(0);
    desk.run("play --entry ada --task halve").exits(0);
    desk.run("play --entry ada --task halve --case problems/halve/data/secret/1.in").exits(0);
    desk.run("grade --shard 1/2").exits(2).says("halve: it sets no time limit");
}

#[test]
fn a_tasks_own_keys_outrank_its_package() {
    let desk = packages();
    desk.run("grade").exits(0);
    let (inferred, stated) = (limits(&desk, "halve", "ada"), limits(&desk, "double", "ada"));
    assert_eq!((&inferred["time_us"], &stated["time_us"]), (&json!(1_000_000), &json!(3_000_000)));
    assert_eq!(inferred["memory_bytes"], 1 << 30);

    let group =
        "[[task.group]]\nname = 'all'\ncase-files = 'problems/halve/data/secret'\npoints = 4";
    write_contest(
        &desk,
        &format!("entry.bob.time = '7s'\n{group}"),
        "time = '5s'\nscoring = 'solved'",
    );
    let graded = desk.run("grade --json").exits(0).json();
    assert_eq!(rows(&graded, 0, "score"), ["ada 4", "bob 0"]);
    assert_eq!(rows(&graded, 1, "score"), ["bob 1", "ada 0"]);
    let times = [("halve", "ada"), ("halve", "bob"), ("double", "ada")]
        .map(|(task, entry)| limits(&desk, task, entry)["time_us"].take());
    assert_eq!(times, [1_000_000, 7_000_000, 5_000_000]);

    desk.write("lenient.sh", "exit 42\n");
    write_contest(&desk, "judge-args = 'float_tolerance 0.001'", "judge = 'lenient.sh'");
    let graded = desk.run("grade --json").exits(0).json();
    assert_eq!(rows(&graded, 0, "score"), ["ada 0", "bob 0"]);
    assert_eq!(rows(&graded, 1, "score"), ["ada 100", "bob 100"]);
}

#[test]
fn an_entry_reads_nothing_of_its_package_even_beside_an_open_folder() {
    let desk = packages();
    for (team, file) in [("ada", "data/sample/1.ans"), ("bob", "submissions/accepted/jury.sh")] {
        let spy = format!(
            "cat {} > /dev/null || exit 1; echo 0.5",
            desk.path(format!("problems/halve/{file}")).display()
        );
        desk.write(&format!("teams/{team}/halve.sh"), spy);
    }
    write_contest(&desk, "allow-read = '.'", "");
    assert_eq!(rows(&desk.run("grade --json").exits(0).json(), 0, "accepted"), ["ada 0", "bob 0"]);
    assert_eq!(
        rows(&desk.run("grade --sandbox off --json").exits(0).json(), 0, "accepted"),
        ["ada 1", "bob 1"]
    );
}

#[test]
fn a_kit_has_a_packages_samples_and_judge_and_none_of_its_secrets() {
    let desk = packages();
    desk.run("kit kit").exits(0);
    assert!(desk.read("kit/referee.toml").contains("time = \"1000ms\""));
    desk.run("grade").exits(0);
    for file in glob::glob(&format!("{}/**/*", desk.path("kit").display()))
        .unwrap()
        .flatten()
        .filter(|file| file.is_file())
    {
        assert!(!desk.read(&file).contains("-WORD"), "{}", file.display());
    }
    for task in ["halve", "double"] {
        desk.write(
            &format!("kit/entries/{task}/starter.sh"),
            desk.read(format!("teams/ada/{task}.sh")),
        );
    }
    let graded = desk.run("grade kit --json").exits(0).json();
    assert_eq!([0, 1].map(|task| rows(&graded, task, "score")), [["starter 1"], ["mine 1"]]);
}

#[test]
fn an_entry_in_python_runs_as_its_packages_submissions_do() {
    if !has_tool("pypy3") {
        return;
    }
    let desk = packages();
    desk.write("teams/cy/halve.py", "import __pypy__\nprint(int(input().split()[0]) / 2)\n");
    let graded = desk.run("grade --task halve --entry cy --json").exits(0).json();
    assert_eq!(rows(&graded, 0, "accepted"), ["cy 2"]);
}

#[test]
fn a_match_is_played_again_as_its_programs_were_read() {
    let desk = doubling();
    desk.write("project/main.sh", "exit 1\n");
    desk.write("project/good.sh", "read n; echo $((2 * n))\n");
    desk.write("referee.toml", "[[task]]\ngame = 'external'\nentries = 'project'\ncase-files = 'tests/samples'\nmain = 'good.sh'");
    desk.run("grade").exits(0);
    let transcript =
        desk.run("report runs/referee --json").json()["matches"][0]["transcript"].take();
    desk.run(&format!("replay {transcript} --with project")).exits(0);
    desk.run(&format!("replay {transcript} --with project --main main.sh")).exits(1);
    desk.run(&format!("replay {transcript} --with class/upto2.sh")).exits(0);
}

#[test]
fn the_seats_of_one_match_are_its_programs() {
    let desk = Desk::new();
    desk.write(
        "referee.toml",
        "[[task]]\ngame = 'light-cycles'\nentries = ['builtin:random', 'builtin:reference']",
    );
    desk.run("play light-cycles builtin:random builtin:random --seats 3")
        .exits(2)
        .says("seats must be the number");
    for command in ["play", "hunt"] {
        desk.run(&format!("{command} --entry random"))
            .exits(2)
            .says("repeat --entry for each seat");
    }
    desk.write("quits.sh", "exit 0\n");
    desk.run("hunt light-cycles builtin:reference quits.sh").says("quits in seat 2, quit");
    let found = desk.run("hunt light-cycles builtin:reference quits.sh --json").exits(1).json();
    desk.run(found["repeat"].as_str().unwrap().strip_prefix("referee ").unwrap())
        .exits(1)
        .says("quit");
}
