//! Every setting has the same effect as a flag of each command and as a key of `referee.toml`.

use serde_json::{Value, json};

use crate::support::{Desk, Ran};

/// A game, a program, what else it is played under, and the setting to try. Each setting is `NAME=VALUE`.
type Row = (&'static str, &'static str, &'static str, &'static str);

/// Each of these changes the verdict of its match.
#[rustfmt::skip]
const DECISIVE: &[Row] = &[
    ("maze", "slow-start.sh", "", "start-time=20ms"),
    ("maze", "slow-move.sh", "", "move-time=20ms"),
    ("maze", "slow-move.sh", "time=300ms", "increment=1m"),
    ("maze", "wins.sh", "", "line-limit=2B"),
    ("maze", "wins.sh", "", "max-moves=2"),
    ("external", "slow.sh", "", "time=20ms"),
    ("external", "slow.sh", "time=20ms", "no-time-limits=true"),
    ("external", "large.sh", "", "memory=8MiB"),
    ("external", "stack.sh", "", "stack=4MiB"),
    ("external", "forks.sh", "", "processes=2"),
    ("external", "long.sh", "", "output-limit=64KiB"),
    ("external", "fails.sh", "", "ignore-exit-code=true"),
    ("external", "reads.sh", "", "sandbox=off"),
    ("external", "reads.sh", "", "allow-read=open"),
    ("external", "variable.sh", "", "env=WORD=ok"),
    ("external", "seed.sh", "", "player-seed=7"),
    ("external", "ok.c", "", "build-time=1us"),
    ("external", "ok.c", "", "build-memory=1MiB"),
    ("external", "project", "", "main=other.sh"),
    ("external", "project", "", "run=./other.sh"),
    ("external", "project", "run=./main.sh", "build=false"),
    ("external", "ok.sh", "judge=accepts.sh", "generator=generator.sh"),
];

/// Each of these changes the verdict of `check` too, on the answer that `ok.sh` gives.
#[rustfmt::skip]
const OF_A_JUDGE: &[Row] = &[
    ("external", "ok.sh", "", "judge=rejects.sh"),
    ("external", "ok.sh", "judge=slow-judge.sh", "judge-time=20ms"),
    ("external", "ok.sh", "judge=slow-judge.sh judge-time=20ms", "no-time-limits=true"),
    ("external", "ok.sh", "judge=reading-judge.sh", "allow-read=open"),
    ("external", "ok.sh", "judge=reading-judge.sh", "sandbox=off"),
    ("external", "ok.sh", "judge=judge.c", "build-time=1us"),
    ("external", "ok.sh", "judge=judge.c", "build-memory=1MiB"),
];

/// What these change depends on the machine, but the transcript records them.
const RECORDED: &[Row] = &[
    ("external", "ok.sh", "", "cores=2"),
    ("external", "ok.sh", "", "allow-network=true"),
    ("external", "ok.sh", "", "allow-shared-tmp=true"),
];

/// These change which matches are played, or how they are scored.
const OF_A_RUN: [&str; 7] = [
    "cases=2",
    "seeds=4-6",
    "case-lines=book.txt",
    "objective=min",
    "scoring=mean",
    "gauntlet=true",
    "opponents=2",
];

fn desk() -> Desk {
    let desk = Desk::new();
    let reads = format!("cat {}", desk.path("open/word").display());
    for (name, text) in [
        ("1.in", "1"),
        ("1.ans", "ok"),
        ("open/word", "ok"),
        ("ok.sh", "echo ok"),
        ("wins.sh", &format!("printf '{}'", crate::support::WINNING_MOVES)),
        ("slow-start.sh", "sleep 0.2"),
        ("slow-move.sh", "read view; echo east; sleep 0.5"),
        ("slow.sh", "sleep 0.2; echo ok"),
        ("large.sh", "held=$(head -c 20000000 /dev/zero | tr '\\0' a); sleep 0.2; echo ok"),
        ("stack.sh", "[ $(ulimit -s) = 4096 ] && echo ok"),
        ("forks.sh", "sleep 0.3 & sleep 0.3 & sleep 0.3 & wait; echo ok"),
        ("long.sh", "echo ok; head -c 100000 /dev/zero | tr '\\0' ' '"),
        ("fails.sh", "echo ok; exit 1"),
        ("reads.sh", &reads),
        ("variable.sh", "echo $WORD"),
        ("seed.sh", "[ $REFEREE_SEED = 7 ] && echo ok"),
        ("project/main.sh", "#!/bin/sh\necho ok"),
        ("project/other.sh", "#!/bin/sh\necho other"),
        ("generator.sh", "echo made"),
        ("accepts.sh", "grep -q made $1 && exit 43; exit 42"),
        ("rejects.sh", "exit 43"),
        ("slow-judge.sh", "sleep 0.2; exit 42"),
        ("reading-judge.sh", &format!("{reads} && exit 42; exit 43")),
        ("ok.c", "#include <stdio.h>\nint main(void) { puts(\"ok\"); }"),
        ("judge.c", "int main(void) { return 42; }"),
    ] {
        desk.write(name, format!("{text}\n"));
    }
    desk.chmod("project/main.sh", 0o755);
    desk.chmod("project/other.sh", 0o755);
    desk
}

fn pairs(settings: &str) -> impl Iterator<Item = (&str, &str)> {
    settings.split_whitespace().map(|setting| setting.split_once('=').unwrap())
}

fn flags(settings: &str) -> String {
    let flag = |(name, value)| {
        if value == "true" { format!(" --{name}") } else { format!(" --{name} {value}") }
    };
    pairs(settings).map(flag).collect()
}

fn keys(settings: &str) -> String {
    // The limits on building are for a whole contest. They come last in every row.
    let table = |name: &str| if name.starts_with("build-") { "[limits]\n" } else { "" };
    pairs(settings).map(|(name, value)| format!("{}{name} = '{value}'\n", table(name))).collect()
}

/// Runs a command with an empty cache, since a stored build is not held to the limits on building.
fn run(desk: &Desk, line: &str) -> Ran {
    let cache = tempfile::tempdir().unwrap();
    let ran = Ran::of(desk.command(line).env("REFEREE_CACHE_DIR", cache.path()));
    assert_ne!(ran.code, Some(2), "{line}: {}", ran.stderr);
    ran
}

/// The verdict of a match, and the limits and rules that its transcript records.
fn recorded(desk: &Desk, played: &Value) -> Value {
    // A run keeps no transcript of such a match.
    if played["verdict"] == "referee-error" {
        return json!({ "verdict": played["verdict"] });
    }
    desk.run(&format!("replay {} --export plain.jsonl", played["transcript"])).exits(0);
    let header: Value =
        serde_json::from_str(desk.read("plain.jsonl").lines().next().unwrap()).unwrap();
    json!({ "verdict": played["verdict"], "limits": header["limits"], "rules": header["rules"] })
}

/// Tries a setting through every door, and returns the match without it and with it.
fn walk(desk: &Desk, (game, program, others, setting): Row) -> [Value; 2] {
    let (all, file) =
        (format!("{others} {setting}"), if game == "maze" { "maze.txt" } else { "1.in" });
    let case = format!("--case {file}");
    let (one_case, many_cases) =
        if setting.starts_with("generator") { ("", "--cases 1") } else { (&*case, &*case) };
    let play = |line: String| recorded(desk, &run(desk, &format!("{line} --json")).json());
    let in_run = |line: String| {
        run(desk, &format!("{line} --run-dir run"));
        let report = desk.run("report run --json").json();
        let last = recorded(desk, &report["matches"][0]);
        std::fs::remove_dir_all(desk.path("run")).unwrap();
        last
    };
    let write_task = |settings: &str| {
        let cases = if one_case.is_empty() {
            "cases = 1".to_owned()
        } else {
            format!("case-files = '{file}'")
        };
        let entry = format!("entry.bot.program = '{program}'");
        desk.write(
            "task.toml",
            format!("[[task]]\ngame = '{game}'\n{cases}\n{entry}\n{}", keys(settings)),
        );
    };
    let without = play(format!("play {game} {program} {case}{}", flags(others)));
    let with = play(format!("play {game} {program} {one_case}{}", flags(&all)));

    assert_eq!(
        in_run(format!("bench {game} {program} {many_cases}{}", flags(&all))),
        with,
        "bench {setting}"
    );
    write_task(&all);
    assert_eq!(in_run("grade task.toml".to_owned()), with, "the key {setting}");
    if !one_case.is_empty() {
        write_task(others);
    }
    assert_eq!(in_run(format!("grade task.toml{}", flags(setting))), with, "grade {setting}");
    assert_eq!(
        play(format!("play --entry bot --config task.toml{}", flags(setting))),
        with,
        "--entry {setting}"
    );

    let hunt = run(desk, &format!("hunt {game} {program} {many_cases}{} --json", flags(&all)));
    let found = match hunt.code {
        Some(0) => json!("accepted"),
        Some(3) => json!("referee-error"),
        _ => hunt.json()["verdict"].take(),
    };
    assert_eq!(found, with["verdict"], "hunt {setting}");
    [without, with]
}

#[test]
fn a_setting_that_decides_a_match_does_so_in_every_command() {
    let desk = desk();
    for &row in DECISIVE {
        let [without, with] = walk(&desk, row);
        assert_ne!(without["verdict"], with["verdict"], "{row:?}");
    }
}

#[test]
fn a_setting_of_the_judge_holds_in_check_too() {
    let desk = desk();
    for &row @ (_, _, others, setting) in OF_A_JUDGE {
        let [without, with] = walk(&desk, row);
        assert_ne!(without["verdict"], with["verdict"], "{row:?}");
        let checked = run(
            &desk,
            &format!("check external 1.in 1.ans --json{}{}", flags(others), flags(setting)),
        );
        let verdict = if checked.code == Some(3) {
            json!("referee-error")
        } else {
            checked.json()["verdict"].take()
        };
        assert_eq!(verdict, with["verdict"], "check {setting}");
    }
}

#[test]
fn the_other_limits_are_recorded_alike_by_every_command() {
    let desk = desk();
    for &row in RECORDED {
        let [without, with] = walk(&desk, row);
        assert_ne!(without["limits"], with["limits"], "{row:?}");
    }
}

/// A host that gives each seat the number that its program prints.
const HOST: &str = r#"sh -c "$1" < /dev/null; sh -c "$2" < /dev/null"#;
const HOSTED: &str = "convention=host judge=host.sh";

fn hosted_desk() -> Desk {
    let desk = Desk::new();
    desk.write("book.txt", "a\nb\nc\n");
    desk.write("host.sh", HOST);
    (1..=4)
        .for_each(|number| drop(desk.write(&format!("{number}.sh"), format!("echo {number}\n"))));
    desk
}

#[test]
fn a_setting_of_a_whole_run_is_the_same_for_bench_grade_and_the_file() {
    let desk = hosted_desk();
    let standings = |line: String| {
        let folder = tempfile::tempdir().unwrap();
        desk.run(&format!("{line} --seed 1 --run-dir {}", folder.path().display())).exits(0);
        let run = referee::Run::open(folder.path()).unwrap();
        let rows =
            run.tasks()[0].standings.iter().map(|row| (&row.name, row.rank, row.cases, row.points));
        format!("{} {:?}", run.matches().count(), Vec::from_iter(rows))
    };
    let write_task = |settings: &str| {
        desk.write(
            "task.toml",
            format!(
                "[[task]]\ngame = 'external'\nentries = '?.sh'\n{}{}",
                keys(HOSTED),
                keys(settings)
            ),
        )
    };
    write_task("cases=1");
    let without = standings("grade task.toml".to_owned());
    for setting in OF_A_RUN {
        write_task("cases=1");
        let with = standings(format!("grade task.toml{}", flags(setting)));
        assert_ne!(with, without, "{setting}");
        let counts_cases = setting.starts_with("case") || setting.starts_with("seeds");
        let all = if counts_cases { setting.to_owned() } else { format!("cases=1 {setting}") };
        write_task(&all);
        assert_eq!(standings("grade task.toml".to_owned()), with, "the key {setting}");
        let bench = format!("bench external 1.sh 2.sh 3.sh 4.sh{}{}", flags(HOSTED), flags(&all));
        assert_eq!(standings(bench), with, "bench {setting}");
    }
}

#[test]
fn play_takes_the_objective_and_hunt_the_cases() {
    let desk = hosted_desk();
    for (setting, winner) in [("", "2 wins"), ("objective=min", "1 wins")] {
        desk.run(&format!("play external 1.sh 2.sh{}{}", flags(HOSTED), flags(setting)))
            .exits(0)
            .says(winner);
    }
    desk.write(
        "referee.toml",
        "[[task]]\ngame = 'maze'\nentries = 'builtin:explorer'\nseeds = '1-9'",
    );
    for hunt in ["hunt maze builtin:explorer", "hunt --entry explorer"] {
        for (setting, tried) in [("cases=2", 2), ("seeds=4-6", 3)] {
            let found = desk.run(&format!("{hunt}{} --json", flags(setting))).exits(0).json();
            assert_eq!(found["tried"], tried, "{hunt} {setting}");
        }
    }
}

#[test]
fn a_flag_of_grade_goes_to_the_tasks_in_which_it_has_a_meaning() {
    let desk = Desk::new();
    let task = |game: &str, entry: &str| {
        format!("[[task]]\ngame = '{game}'\nentries = 'builtin:{entry}'\ncases = 1\n")
    };
    desk.write("referee.toml", task("maze", "explorer") + &task("takuzu", "reference"));
    let played =
        |flags: &str| desk.run(&format!("grade --json {flags}")).exits(0).json()["played"].take();
    assert_eq!([played(""), played("--radius 2"), played("--task maze --size 9x7")], [2, 1, 1]);
    desk.run("grade --gauntlet").exits(2).says("--gauntlet has no meaning in any task");
    desk.run("grade --task takuzu --radius 2").exits(2).says("--radius has no meaning");
}

#[test]
fn the_tables_have_every_limit_and_every_setting_of_a_task() {
    let desk = Desk::new();
    let rows = [DECISIVE, OF_A_JUDGE, RECORDED].concat();
    let tried = rows.iter().map(|row| row.3).chain(OF_A_RUN).flat_map(pairs);
    let tried = Vec::from_iter(tried.map(|(name, _)| name));
    // The games' rules all take one path, which `max-moves` and `judge` stand for.
    let help = desk.run("grade --help").exits(0).stdout;
    let sections = help
        .split("\n\n")
        .filter(|part| part.starts_with("The task:") || part.starts_with("Limits"));
    let listed = sections
        .flat_map(str::lines)
        .filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
    let listed = Vec::from_iter(listed);
    assert!(listed.contains(&"cases") && listed.contains(&"judge-time"), "{help}");
    assert_eq!(
        Vec::from_iter(listed.iter().filter(|name| !tried.contains(name))),
        [] as [&&str; 0]
    );
}
