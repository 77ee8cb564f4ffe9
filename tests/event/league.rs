//! Events whose bots meet each other.

use serde_json::{Value, json};

use crate::hall::{Hall, event, id_of, invite, journal, rider, task};
use crate::lines;
use crate::support::Ran;

const CYCLES: &str = "game = 'light-cycles'\ncases = 2\npublic-cases = true\n";

/// Each bot's name, rating and results, from a report.
fn ratings(report: &Value) -> Vec<String> {
    lines(&report["tasks"][0]["standings"], &["entry", "elo", "wins", "draws", "losses"])
}

#[test]
fn each_entrants_last_bot_that_builds_plays_and_grade_gives_the_same_table() {
    let desk = event("", &task("cycles", &format!("{CYCLES}entries = ['builtin:reference']")));
    desk.write("referee.toml", desk.read("referee.toml").replace("seed = 1", ""));
    let ([ada, bob], hall) = (invite(&desk, ["ada", "bob"]), Hall::open(&desk));
    for (entrant, direction) in [(&ada, "north"), (&bob, "east"), (&ada, "west")] {
        hall.submit(entrant, "cycles", &rider(direction, "-"));
        hall.settle();
    }
    let played = journal(&desk).len();
    id_of(&hall.post_form(&ada.by_link, &[("problem", "cycles")], &[("a.c", "#error oops\n")]));
    assert_eq!(
        lines(&hall.settle().into(), &["verdict", "counts"]),
        ["accepted false", "accepted true", "accepted true", "build-failed false"]
    );
    assert_eq!(journal(&desk).len(), played + 1);
    assert!(
        hall.json(&ada.by_link, "/submission?id=4")["matches"][0]["message"]
            .as_str()
            .unwrap()
            .contains("oops")
    );
    // The trial, and both seats against two rivals on two maps.
    assert_eq!(
        hall.json(&ada.by_link, "/submission?id=3")["matches"].as_array().unwrap().len(),
        1 + 8
    );

    let graded = desk.run("grade --run-dir fresh --json").exits(0).json();
    assert_eq!(graded["seed"], desk.run("report runs/referee --json").json()["seed"]);
    let shown = hall.json(&ada.by_link, "/table")["rows"].as_array().unwrap().clone();
    let shown = shown.iter().map(|row| (&row["name"], &row["cells"][0])).map(|(name, cell)| {
        format!(
            "{} {} {} {} {}",
            name.as_str().unwrap(),
            cell["elo"],
            cell["tally"][0],
            cell["tally"][1],
            cell["tally"][2]
        )
    });
    assert_eq!(Vec::from_iter(shown), ratings(&graded));
    drop(hall);
    desk.run("replay runs/referee --verify").exits(0);
    assert_eq!(desk.run("grade --json").exits(0).json()["played"], 0);
}

#[test]
fn in_a_large_field_a_bot_meets_only_a_few_rivals_on_each_map() {
    let desk = event("", &task("cycles", "game = 'light-cycles'\ncases = 1"));
    let (entrants, hall) = (
        invite(&desk, ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"]),
        Hall::open(&desk),
    );
    entrants.iter().for_each(|entrant| _ = hall.submit(entrant, "cycles", &rider("north", "-")));
    hall.settle();
    let report = desk.run("report --json").exits(0).json();
    assert_eq!(lines(&report["tasks"][0]["standings"], &["matches"]), ["16"; 12]);
    // Without public-cases, the maps stay secret.
    assert!(
        lines(&hall.json(&entrants[0].by_link, "/submission?id=1")["matches"], &["hasReplay"])
            .iter()
            .all(|one| one == "false")
    );
}

#[test]
fn slurm_gives_the_same_table_in_an_array_of_trials_and_one_of_matches() {
    let desk = event(
        "",
        &(task("cycles", CYCLES)
            + &task("sum", &format!("{}scoring = 'solved'", crate::hall::SUM))),
    );
    invite(&desk, ["ada", "bob"]);
    for (entrant, task, source) in [
        ("ada", "cycles", rider("north", "-")),
        ("bob", "cycles", rider("east", "-")),
        ("bob", "sum", "echo 3".into()),
    ] {
        desk.write("a.sh", source);
        desk.run(&format!("event submit {entrant} {task} a.sh")).exits(0);
    }
    let sbatch = "for word; do case $word in --wrap=*) script=${word#--wrap=};; esac; done; echo array >> calls\n\
                  for task in 0 1; do SLURM_ARRAY_TASK_ID=$task sh -c \"$script\" >&2; done; echo 41";
    for (name, script) in [("sbatch", sbatch), ("squeue", "")] {
        // Written by a child, since a file that this process has open for writing cannot be run.
        desk.write(name, format!("#!/bin/sh\n{script}\n"));
        Ran::of(&mut desk.command_of("install", &format!("-D {name} bin/{name}"))).exits(0);
    }
    let path = format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap());
    let spread = Ran::of(desk.command("grade --slurm 2 --json").env("PATH", path)).exits(0).json();
    let local = desk.run("grade --run-dir local --json").exits(0).json();
    assert_eq!((ratings(&spread), &spread["overall"]), (ratings(&local), &local["overall"]));
    assert_eq!(
        (desk.read("calls"), &spread["tasks"][0]["standings"][0]["matches"]),
        ("array\narray\n".into(), &json!(4))
    );
    desk.run("grade --shard 1/2").exits(2).says("--slurm");
}
