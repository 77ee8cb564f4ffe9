//! What `bench` and `report` say of an edit.

use crate::one_word::project;
use crate::optimising::solver;
use crate::rows;
use crate::support::{Desk, Ran};

/// The first version scores 10, 100 and 1000. The second fails, halves and doubles those.
fn edited() -> (Desk, String) {
    let desk = project(3);
    let figures = "echo \"[DATA] big = $((n > 10))\" >&2; echo '[DATA] way = =1+1' >&2";
    desk.write("sol.sh", format!("read n; {figures}; echo $n"));
    let first = desk.run("bench --time 90s --note first").exits(0).stdout;
    assert!(first.contains("370.000") && !first.contains(" 1.000"), "{first}");
    let scores = "case $n in 10) exit 1;; 100) echo 50;; *) echo 2000;; esac";
    desk.write("sol.sh", format!("read n; {figures}; {scores}"));
    let screen = desk.run("bench --time 90s").exits(0).stdout;
    (desk, screen)
}

fn has_row(table: &str, cells: &str) -> bool {
    table.lines().any(|row| row.split_whitespace().eq(cells.split(' ')))
}

#[test]
fn a_lone_solver_is_scored_against_its_history_and_told_what_got_worse() {
    let (desk, screen) = edited();
    assert!(screen.contains("Since v1, sol got better on 1 case and worse on 2"), "{screen}");
    assert!(has_row(&screen, "in/1.txt 10 failed"), "{screen}");
    assert!(has_row(&screen, "in/2.txt 100 50 -50.0%"), "{screen}");
    assert!(screen.contains("% of --time)") && screen.lines().count() <= 32, "{screen}");
    let json = desk.json("report");
    assert_eq!(
        rows(&json["changes"][0]["worse"], &["case", "now"]),
        ["in/1.txt null", "in/2.txt 50.0"]
    );
    let slowest = ["cpu_ms", "share_of_limit"]
        .map(|key| json["programs"][0]["slowest"][key].as_f64().unwrap());
    assert!((slowest[0] / slowest[1] - 90_000.0).abs() < 1.0, "{slowest:?}");
    for audience in ["", "--public", "--anonymous"] {
        let json = desk.json(&format!("report {audience}"));
        assert_eq!(rows(&json["programs"], &["score", "bests"]), ["0.5 1"], "{audience}");
        let page = desk.run(&format!("report {audience} --format html")).exits(0).stdout;
        assert_eq!(page.contains(r#""note":"first""#), audience.is_empty());
    }
}

#[test]
fn each_case_is_listed_beside_its_best_and_any_version_is_broken_down() {
    let (desk, _) = edited();
    assert_eq!(
        rows(&desk.json("report --by-case")["by_case"], &["case", "best", "best_by", "relative"]),
        ["in/1.txt 10.0 sol@1 0.0", "in/2.txt 100.0 sol@1 0.5", "in/3.txt 2000.0 sol@2 1.0"]
    );
    let table = desk.run("report --by-case").exits(0).stdout;
    assert!(has_row(&table, "in/1.txt sol crashed 10 0.000 sol@1"), "{table}");

    assert_eq!(
        rows(&desk.json("report --by big")["by"]["big"], &["value", "cases"]),
        ["0 1", "1 2"]
    );
    let big = |flags: &str| {
        let json = desk.json(&format!("report --history --by big {flags}"));
        rows(&json["history_by"]["big"][0]["programs"], &["name", "score"])
    };
    assert_eq!(big(""), ["sol@1 1.0", "sol@2 0.0"]);
    assert_eq!(big("--entry sol@1"), ["sol@1 1.0"]);
    assert!(has_row(&desk.run("report --history --by big").stdout, "sol@2 0.000 0.750"));
    desk.run("report --by-case --format csv").exits(2).says("a table, markdown or json");
    desk.run("grade").exits(0);
    desk.run("report --by big").exits(2).says("a run of bench");
}

#[test]
fn figures_are_columns_of_the_csv_and_stay_text() {
    let (desk, _) = edited();
    let csv = desk.run("report --format csv").exits(0).stdout;
    let ends =
        Vec::from_iter(csv.lines().map(|row| row.rsplitn(3, ',').take(2).collect::<Vec<_>>()));
    assert_eq!(ends, [["data_way", "data_big"], ["'=1+1", "0"], ["'=1+1", "1"], ["'=1+1", "1"]]);
    assert!(!desk.run("report --format csv --public").exits(0).stdout.contains("data_"));
}

#[test]
fn a_mean_that_leaves_out_a_failure_is_not_the_lowest() {
    let (desk, bench) = (project(3), "bench --scoring mean --objective min");
    desk.run(bench).exits(0);
    desk.write("sol.sh", "read n; [ $n != 1000 ] && echo $n");
    desk.run(bench).exits(0).says("55.000 (without its failures)");
    solver(&desk, "sol.sh", "2");
    assert_eq!(desk.json(bench)["changes"][0]["best"]["version"], 1);
    let history = desk.json("report --history")["history"].take();
    assert_eq!(
        rows(&history, &["score", "raw_score"]),
        ["370.0 370.0", "null 55.0", "740.0 740.0"]
    );
    desk.run("report --history").says("A version that failed a case has no mean");
}

#[test]
fn a_version_with_uncommitted_changes_is_dirty_and_one_that_returns_keeps_its_note() {
    let desk = project(1);
    let git = |line: &str| Ran::of(&mut desk.command_of("git", line)).exits(0).stdout;
    git("init --quiet");
    git("add sol.sh");
    git("-c user.name=test -c user.email=test@example.org commit --quiet --message first");
    let commit = git("rev-parse --short HEAD").trim().to_owned();
    for (factor, note) in
        [("1", "first"), ("2", "typo"), ("2", "second"), ("1", "revert"), ("1", "revert")]
    {
        solver(&desk, "sol.sh", factor);
        desk.run(&format!("bench --note {note}")).exits(0);
    }
    assert_eq!(
        rows(&desk.json("report --history")["history"], &["commit", "note"]),
        [format!("{commit} first; revert"), format!("{commit}-dirty second")]
    );

    // No command of the repository's own is run.
    desk.write(".gitattributes", "* filter=own\n");
    git("config core.fsmonitor 'touch ran'");
    solver(&desk, "sol.sh", "3");
    desk.run("bench").exits(0);
    git("config filter.own.clean 'touch ran'");
    solver(&desk, "sol.sh", "4");
    desk.run("bench").exits(0);
    assert!(!desk.path("ran").exists());

    // Nor is one run by a git that cannot say whose its filters are, as none before 2.26 can.
    let path = std::env::var("PATH").unwrap();
    let old_git = format!(
        "#!/bin/sh\ncase \"$*\" in *--show-scope*) touch refused; exit 129;; esac\nPATH='{path}' exec git \"$@\"\n"
    );
    desk.write("bin/git", old_git);
    desk.chmod("bin/git", 0o755);
    solver(&desk, "sol.sh", "5");
    let path = format!("{}:{path}", desk.path("bin").display());
    Ran::of(desk.command("bench").env("PATH", path)).exits(0);
    assert!(desk.path("refused").exists() && !desk.path("ran").exists());
}

#[test]
fn a_version_that_does_not_build_is_called_so() {
    let desk = project(3);
    let bench = |source: &str| {
        desk.write("fast.c", source);
        desk.run("bench fast.c").stdout
    };
    let sound =
        |score: u32| format!("#include <stdio.h>\nint main(void) {{ puts(\"{score}\"); }}\n");
    bench(&sound(1));
    let screen = bench("#error no\n");
    assert!(
        screen.contains("the new version did not build") && !screen.contains("worse"),
        "{screen}"
    );
    let screen = bench(&sound(2));
    assert!(screen.contains("the previous version: v2 did not build"), "{screen}");
    assert_eq!(desk.run("report --history").stdout.matches("did not build").count(), 1);
}

#[test]
fn other_cases_hide_the_earlier_scores_until_those_cases_are_run_again() {
    let (desk, line) = (project(2), "This shows only the last run's cases");
    desk.run("bench --case in/1.txt").exits(0);
    let first = desk.read("sol.sh");
    solver(&desk, "sol.sh", "2");
    desk.run("bench --case in/2.txt").exits(0);
    desk.run("report --history").says(line);
    desk.run("bench sol@best").exits(2).says("too few versions have played");
    desk.run("bench --case in/1.txt").exits(0);
    assert!(!desk.run("report --history").exits(0).stdout.contains(line));

    desk.run("bench sol@best --cases 1").exits(0);
    desk.run("report --sources old").exits(0);
    assert_eq!(desk.read("old/sol_1/sol.sh"), first);
}

#[test]
fn a_version_that_alone_has_played_its_cases_is_neither_the_best_nor_passed_off_as_another() {
    let desk = project(2);
    desk.run("bench --case in/1.txt").exits(0);
    solver(&desk, "sol.sh", "2");
    desk.run("bench --case in/2.txt").exits(0);
    solver(&desk, "sol.sh", "3");
    desk.run("bench sol sol@best").exits(2).says("too few versions have played");
    desk.run("bench --case in/1.txt").exits(0).says("against v1, the last version on these cases");
}

#[test]
fn a_note_is_not_given_to_a_built_in() {
    let desk = Desk::new();
    desk.write("mine.sh", "exit 0");
    desk.run("bench maze mine.sh builtin:explorer --cases 1 --note buggy --run-dir run").exits(0);
    let history = desk.run("report run --history").exits(0).stdout;
    let noted = Vec::from_iter(history.lines().filter(|row| row.ends_with("buggy")));
    assert!(noted.len() == 1 && noted[0].contains("mine"), "{history}");
}
