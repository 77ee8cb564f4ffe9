//! Earlier versions as entries, and the ratings of a tournament's history.

use crate::one_word::project;
use crate::optimising::solver;
use crate::tournaments::{contest, rider, tallies};
use crate::{FORMATS, list, rows};

#[test]
fn a_version_plays_from_its_copy_and_keeps_its_results() {
    let desk = project(3);
    desk.run("bench sol@1").exits(2).says("runs/bench-tour has no version yet");
    desk.json("bench --cases 2");
    desk.run("bench sol sol@previous").exits(2).says("sol has no earlier version");
    for factor in ["5", "2"] {
        solver(&desk, "sol.sh", factor);
        desk.json("bench --cases 2");
    }
    solver(&desk, "sol.sh", "3");
    let played = |words: &str| {
        let json = desk.json(&format!("bench {words}"));
        (
            rows(&json["programs"], &["name", "raw_score"]).join(", "),
            json["played"].as_u64().unwrap(),
        )
    };
    let names = "sol@3 110.0, sol 165.0, sol@2 275.0";
    assert_eq!(played("sol@previous sol sol@best --cases 2"), (names.to_owned(), 2));
    assert_eq!(played("sol@1"), ("sol@1 370.0".to_owned(), 1));
    assert_eq!(played("--versions 2 --cases 1").0, "sol 30.0, sol@3 20.0, sol@2 50.0");
    assert_eq!(played("sol sol@4 --cases 1"), ("sol 30.0, sol@4 30.0".to_owned(), 1));
    desk.run("replay --verify runs/bench-tour").exits(0);
    for (word, advice) in [
        ("sol@9", "use sol@1 to sol@4"),
        ("sol@0", "use sol@1 to sol@4"),
        ("sol@latest", "sol@previous or sol@best"),
        ("slo@1", "it has sol"),
        ("--versions many", "or all"),
    ] {
        desk.run(&format!("bench {word}")).exits(2).says(advice);
    }

    // Under another judge the versions play again, and the history has their new scores.
    desk.edit("judge.sh", "read", " read");
    assert_eq!(played("--versions all --cases 1").1, 4);
    let history = desk.json("report --history")["history"].take();
    assert_eq!(rows(&history, &["raw_score"]), ["10.0", "50.0", "20.0", "null", "30.0"]);
    let copies = desk.path("runs/bench-tour/sources/tour/sol-*/sol.sh");
    glob::glob(copies.to_str().unwrap())
        .unwrap()
        .for_each(|copy| std::fs::remove_file(copy.unwrap()).unwrap());
    desk.run("bench sol@1").exits(2).says("no whole copy");
}

#[test]
fn a_version_of_a_folder_is_built_as_its_entry_is() {
    let desk = project(1);
    desk.edit("referee.toml", "['sol.sh']", "['made']\nbuild = 'cp text out'\nrun = 'cat out'");
    for number in ["7\n", "8\n"] {
        desk.write("made/text", number);
        desk.json("bench --param A=1");
    }
    let json = desk.json("bench --param A=1 --versions 1");
    assert_eq!(
        rows(&json["programs"], &["name", "raw_score"]),
        ["made[A=1] 8.0", "made[A=1]@1 7.0"]
    );
    assert_eq!(json["played"], 0);
    assert_eq!(desk.counts("bench 'made[A=1]@1'"), [0, 1]);
}

#[test]
fn a_version_that_lost_its_few_matches_is_not_the_best() {
    let desk = contest(2, 4, "");
    for (name, moves) in [("a.sh", 3), ("twin.sh", 3), ("strong.sh", 8)] {
        desk.write(name, rider(moves));
    }
    let bench = |words: &str| desk.json(&format!("bench a.sh {words}"));
    bench("strong.sh b.sh twin.sh");
    desk.write("a.sh", "exit 1");
    bench("strong.sh --cases 1");
    desk.write("a.sh", rider(4));
    assert_eq!(rows(&bench("a@best --cases 1")["programs"], &["name"]), ["a", "a@1"]);
}

#[test]
fn a_bot_meets_its_earlier_self_and_the_history_rates_every_version() {
    let desk = contest(2, 2, "");
    desk.json("bench");
    desk.write("a.sh", rider(3));
    desk.run("bench").exits(0).says("Present, previous and best versions");
    let json = desk.json("bench a b a@previous");
    assert_eq!((&json["played"], &json["reused"]), (&4.into(), &8.into()));
    assert_eq!(tallies(&json["programs"], "name"), ["a 0 0 8", "b 4 0 4", "a@1 8 0 0"]);
    desk.run("report").says("rank 2 in b v a@1").says("rank 2 in a v b");
    desk.run("replay --verify runs/bench-light-cycles").exits(0);
    for format in FORMATS {
        desk.run(&format!("report --format {format}")).exits(0).says("@1");
    }

    desk.write("a.sh", rider(5));
    desk.json("bench");
    let history = desk.json("report --history")["history"].take();
    assert_eq!(tallies(&history, "name"), ["a 8 0 0", "b 8 0 4", "a 0 0 8", "a 0 0 4"]);
    let elos = Vec::from_iter(list(&history).iter().map(|row| row["elo"].as_f64().unwrap()));
    assert!(elos[0] > elos[1] && elos[1] > elos[3], "{elos:?}");
    assert_eq!(rows(&desk.json("bench a a@best")["programs"], &["name"]), ["a", "a@1"]);
    assert!(!desk.run("report --public").exits(0).stdout.contains("best versions"));
}
