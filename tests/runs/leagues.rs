//! Leagues, gauntlets that count stored matches, and tables of several sizes.

use std::collections::BTreeSet;

use crate::support::Desk;
use crate::tournaments::{contest, rider, tallies};
use crate::{FORMATS, list, rows};

fn matches(desk: &Desk, run: &str) -> Vec<String> {
    rows(&desk.json(&format!("report {run}"))["matches"], &["case", "entry"])
}

#[test]
fn a_league_is_the_same_whatever_the_jobs_and_a_newcomer_brings_its_share() {
    let desk = contest(5, 8, "");
    let json = desk.json("bench --league 8 --jobs 1");
    assert_eq!(json["played"], 40);
    let elos =
        Vec::from_iter(list(&json["programs"]).iter().map(|row| row["elo"].as_f64().unwrap()));
    assert!(elos.is_sorted_by(|a, b| a > b), "{elos:?}");
    desk.json("bench --league 8 --jobs 3 --run-dir other");
    assert_eq!(matches(&desk, "other"), matches(&desk, "runs/bench-light-cycles"));
    assert_eq!(desk.counts("bench --league 8"), [0, 40]);

    desk.write("new.sh", rider(1));
    assert_eq!(desk.counts("bench --league 8"), [8, 40]);
    assert!(matches(&desk, "").iter().any(|one| one.contains("new")));
    desk.run("replay --verify runs/bench-light-cycles").exits(0);
    for format in FORMATS {
        desk.run(&format!("report --format {format}")).exits(0).says("new");
    }
    desk.run("bench --baseline other").exits(2).says("cannot be a baseline");
}

#[test]
fn a_league_that_was_cut_off_in_a_round_ends_as_a_whole_one_does() {
    let desk = contest(5, 8, "");
    desk.json("bench --league 6 --run-dir run");
    let whole = matches(&desk, "run");
    let journal = desk.read("run/journal.jsonl");
    desk.write("run/journal.jsonl", String::from_iter(journal.split_inclusive('\n').take(21)));
    assert_eq!(desk.counts("bench --league 6 --run-dir run"), [9, 21]);
    assert_eq!(matches(&desk, "run"), whole);
}

#[test]
fn leagues_and_gauntlets_count_the_matches_that_are_stored() {
    let desk = contest(3, 2, "");
    assert_eq!(desk.counts("bench b c"), [4, 0]);
    let json = desk.json("bench --gauntlet");
    assert_eq!((&json["played"], &json["reused"]), (&8.into(), &4.into()));
    assert_eq!(tallies(&json["programs"], "name"), ["a 8 0 0", "b 4 0 4", "c 0 0 8"]);
    assert_eq!(desk.counts("bench --league 4"), [0, 12]);
    desk.run("bench --league 5").exits(0).says("3 matches short");
    assert_eq!(desk.counts("bench --gauntlet --fresh"), [8, 0]);
}

#[test]
fn a_held_entry_is_left_out_of_a_leagues_later_rounds() {
    let desk =
        contest(3, 20, "[language.rare]\nextensions = ['rare']\nrun = 'no-such-tool {source}'");
    desk.write("lost.rare", "");
    let json = desk.run("bench a b c lost.rare --league 12 --json").exits(3).json();
    let errors = json["programs"][3]["verdicts"]["referee-error"].as_u64().unwrap();
    assert!(json["played"] == 48 && errors <= 16, "{json:#}");
    assert_eq!(rows(&json["programs"], &["held"])[..3], ["null"; 3]);
}

#[test]
fn tables_of_several_sizes_take_turns() {
    let desk = contest(4, 2, "");
    let sizes = |line: &str| {
        let run = desk.json(line)["run"].take();
        desk.run(&format!("replay --verify {run}")).exits(0);
        let all = desk.json(&format!("report {run}"))["matches"].take();
        Vec::from_iter(list(&all).iter().map(|one| list(&one["seats"]).len()))
    };
    assert_eq!(sizes("grade --seats 2,3"), [[2; 12], [3; 12]].concat());
    assert_eq!(BTreeSet::from_iter(sizes("bench --seats 2,3 --league 4")), [2, 3].into());
    desk.write("tie", "#!/bin/sh\nread start seats; echo '###Scores' $(yes 0 | head -n $seats)");
    desk.chmod("tie", 0o755);
    let line = "bench external a.sh b.sh c.sh --convention seats --judge tie --seats 2,3 --cases 2";
    assert_eq!(sizes(line), [vec![2; 6], vec![3; 3]].concat());
}

#[test]
fn a_tolerance_in_elo_is_the_lead_of_a_bot_that_is_so_much_stronger() {
    let desk = contest(1, 12, "");
    // A lead of 400 Elo wins 10 games in 11, which is 9 in 11 more than its rival does.
    desk.run("bench a a --tolerance 400elo").exits(0).says("within 0.818182");
}
