//! Tournaments in `bench` and `grade`, between riders whose results are known beforehand.

use serde_json::Value;

use crate::support::{Desk, project};
use crate::{FORMATS, RUN, list, rows};

/// Each seat has a lane of its own, so a rider lasts exactly as long as it means to.
const LANES: &str = "+----------+\n|1         |\n+----------+\n|2         |\n+----------+\n\
    |3         |\n+----------+\n";
const BENCH: &str = "bench light-cycles --run-dir run --start-time 2m --move-time 2m";

pub fn rider(moves: usize) -> String {
    format!("printf '{}north\\n'; cat >/dev/null\n", "east\\n".repeat(moves))
}

/// `a.sh` outlasts `b.sh`, and so on. `cases/` has this many maps.
fn field(entries: usize, cases: usize) -> Desk {
    let desk = Desk::new();
    for (place, name) in ('a'..).take(entries).enumerate() {
        desk.write(&format!("{name}.sh"), rider(8 - place));
    }
    (0..cases).for_each(|case| drop(desk.write(&format!("cases/{case}.txt"), LANES)));
    desk
}

pub fn contest(entries: usize, cases: usize, more: &str) -> Desk {
    let desk = field(entries, cases);
    let task = "game = 'light-cycles'\nentries = ['*.sh']\ncase-files = ['cases/*']";
    desk.write(
        "referee.toml",
        format!("[limits]\nstart-time = '2m'\nmove-time = '2m'\n[[task]]\n{task}\n{more}\n"),
    );
    desk
}

pub fn tallies(programs: &Value, name: &str) -> Vec<String> {
    rows(programs, &[name, "wins", "draws", "losses"])
}

#[test]
fn every_pair_meets_in_both_seatings_and_is_rated() {
    let desk = field(3, 6);
    desk.write("twin.sh", rider(7));
    let json = desk.json(&format!("{BENCH} a.sh b.sh twin.sh c.sh --case cases"));
    assert_eq!(
        (&json["played"], &json["scoring"], &json["seats"]),
        (&72.into(), &"rating".into(), &2.into())
    );
    assert_eq!(
        tallies(&json["programs"], "name"),
        ["a 36 0 0", "b 12 12 12", "twin 12 12 12", "c 0 0 36"]
    );
    let elos =
        Vec::from_iter(list(&json["programs"]).iter().map(|row| row["elo"].as_f64().unwrap()));
    assert!(
        elos[0] > 400.0 && elos[1].abs() < 0.01 && (elos[0] + elos[3]).abs() < 0.01,
        "{elos:?}"
    );
    assert_eq!(json["programs"][1]["against"]["twin"]["draws"], 12);
    assert_eq!(rows(&json["programs"], &["matches", "accepted"])[0], "36 36");
    assert_eq!(json["first_seat"]["score"], 0.5);
    let pairs = rows(&json["comparisons"], &["a", "b", "difference", "cases"]);
    assert_eq!((&*pairs[0], &*pairs[3]), ("a b 1.0 6", "b twin 0.0 6"));
    desk.run("report run")
        .says("Ratings")
        .says("12-0-0")
        .says("rank 2 in a v b")
        .says("no clear advantage");
    assert_eq!(desk.json("replay --verify run")["checked"], 72);
}

#[test]
fn a_seat_that_always_wins_shows_as_an_advantage_and_in_no_rating() {
    let desk = field(1, 0);
    (0..8).for_each(|case| {
        drop(desk.write(&format!("cases/{case}.txt"), "+----+\n|1   |\n+--+-+\n|2 |\n+--+\n"))
    });
    let json = desk.json(&format!("{BENCH} a.sh a.sh --case cases"));
    assert_eq!(
        rows(&json["programs"], &["name", "wins", "losses", "elo"]),
        ["a 8 8 0.0", "a-2 8 8 0.0"]
    );
    assert_eq!(json["comparisons"][0]["outcome"], "undecided");
    desk.run("report run").says("The first seat has an advantage: it scores 1.000");
}

#[test]
fn a_new_or_changed_entry_plays_only_its_own_matches() {
    for (more, first, added, changed) in [
        ("", 20, 10, 10),
        ("gauntlet = true", 8, 2, 2),
        ("opponents = 2", 10, 4, 4),
        ("seats = 3", 15, 9, 9),
    ] {
        let desk = contest(5, 1, more);
        assert_eq!(desk.counts("grade"), [first, 0], "{more}");
        desk.write("f.sh", rider(0));
        assert_eq!(desk.counts("grade")[0], added, "{more}");
        desk.write("f.sh", rider(9));
        let graded = desk.json("grade");
        assert_eq!(graded["played"], changed, "{more}");
        assert!(
            rows(&graded["tasks"][0]["standings"], &["entry", "losses"])
                .contains(&"f 0".to_owned())
        );
        assert_eq!(desk.counts("grade")[0], 0, "{more}");
        let anonymous = desk.json(&format!("report {RUN} --anonymous"));
        let ranks = |json: &Value| rows(&json["tasks"][0]["standings"], &["rank", "wins"]);
        assert_eq!(ranks(&anonymous), ranks(&graded), "{more}");
        desk.run(&format!("replay --verify {RUN}")).exits(0);
    }
}

#[test]
fn a_larger_table_is_rotated_and_counts_as_its_pairs() {
    let desk = contest(3, 2, "");
    let graded = desk.json("grade --seats 3");
    let standings = &graded["tasks"][0]["standings"];
    assert_eq!(tallies(standings, "entry"), ["a 12 0 0", "b 6 0 6", "c 0 0 12"]);
    assert_eq!(
        rows(standings, &["rank", "score", "matches", "cases"]),
        ["1 1.0 6 2", "2 0.5 6 2", "3 0.0 6 2"]
    );
    assert_eq!(standings[0]["points"], 1000.0);
    let report = desk.json(&format!("report {RUN}"));
    let mut seats_of_a =
        Vec::from_iter(list(&report["matches"]).iter().map(|one| {
            rows(&one["seats"], &["name"]).iter().position(|name| name == "a").unwrap()
        }));
    seats_of_a.sort_unstable();
    assert_eq!(seats_of_a, [0, 0, 1, 1, 2, 2]);
}

#[test]
fn a_failure_counts_against_its_own_seat_alone_and_stays_out_of_public_reports() {
    let desk = contest(2, 2, "entry.crash.expect = 'crashed'");
    desk.write("crash.sh", "echo east; echo secret words >&2; exit 3\n");
    let graded = desk.json("grade");
    let standings = &graded["tasks"][0]["standings"];
    assert_eq!(
        rows(standings, &["entry", "verdict", "accepted"]),
        ["a accepted 2", "b accepted 2", "crash crashed 0"]
    );
    assert_eq!(standings[2]["verdicts"]["crashed"], 8);
    assert_eq!(list(&desk.json(&format!("report {RUN} --verdict crashed"))["matches"]).len(), 8);
    assert_eq!(list(&desk.json(&format!("report {RUN} --entry a"))["matches"]).len(), 8);
    desk.run(&format!("report {RUN} --format json")).says("secret words");
    for format in FORMATS {
        let public = desk
            .run(&format!("report {RUN} --format {format} --public"))
            .exits(0)
            .says("crash")
            .stdout;
        assert!(!public.contains("secret words") && !public.contains("|1   "), "{format}");
    }
    let public = desk.json(&format!("report {RUN} --public"));
    assert_eq!(
        rows(&public["matches"][1]["seats"], &["name", "rank", "verdict"]),
        ["a 1 accepted", "crash 2 crashed"]
    );
    let csv = desk
        .run(&format!("report {RUN} --format csv"))
        .says("entry_2,rank_2,verdict_2,score_2")
        .stdout;
    assert_eq!(csv.lines().count(), 1 + 12);
    desk.run(&format!("report {RUN} --format standings-csv"))
        .says("elo,elo_low,elo_high,wins,draws,losses");

    desk.edit("referee.toml", "case-files", "sample-files");
    desk.run("grade").exits(0);
    desk.run(&format!("report {RUN} --per-entry own --format json")).exits(0);
    assert!(
        desk.read("own/crash.json").contains("secret words")
            && !desk.read("own/a.json").contains("secret words")
    );
}

#[test]
fn shards_merge_into_the_whole_tournament() {
    let desk = contest(4, 2, "");
    let whole = desk.json("grade");
    let played = [1, 2, 3]
        .map(|shard| desk.counts(&format!("grade --shard {shard}/3 --run-dir part{shard}"))[0]);
    assert_eq!(played, [8; 3]);
    desk.run("merge merged part1 part2").exits(2).says("shard 3/3 is missing");
    desk.run("merge merged part1 part2 part3").exits(0);
    let keys = ["entry", "rank", "elo", "elo_interval", "wins"];
    let merged = desk.json("report merged");
    assert_eq!(
        rows(&merged["tasks"][0]["standings"], &keys),
        rows(&whole["tasks"][0]["standings"], &keys)
    );
    desk.run("replay --verify merged").exits(0);
}

#[test]
fn groups_that_no_match_links_are_said_to_be_so() {
    let desk = contest(4, 2, "opponents = 1");
    assert_eq!(list(&desk.json("grade")["tasks"][0]["groups"]).len(), 2);
    desk.run(&format!("report {RUN}")).says("their ratings cannot be compared");
    assert_eq!(list(&desk.json("grade --opponents 2")["tasks"][0]["groups"]).len(), 0);
}

#[test]
fn verify_notices_an_edited_rank() {
    let desk = contest(2, 1, "");
    desk.run("grade").exits(0);
    desk.edit(crate::JOURNAL, r#""rank":2"#, r#""rank":1"#);
    desk.run(&format!("replay --verify {RUN}")).exits(1);
}

#[test]
fn a_stronger_version_is_found_early_and_a_weaker_one_fails_its_baseline() {
    let desk = field(3, 40);
    let raced = desk.json(&format!("{BENCH} b.sh a.sh --case cases --until-decided --jobs 1"));
    assert_eq!(raced["comparisons"][0]["outcome"], "b-better");
    assert!(raced["comparisons"][0]["cases"].as_u64().unwrap() < 15, "{raced}");

    let against = |program: &str| {
        desk.run(&format!(
            "bench light-cycles {program} b.sh --baseline run --start-time 2m --move-time 2m --json"
        ))
    };
    desk.run(&format!("{BENCH} a.sh b.sh --case 'cases/1*'")).exits(0);
    let findings =
        |json: Value| rows(&json["comparisons"], &["a", "b", "difference"])[1..].join(", ");
    assert_eq!(findings(against("a.sh").exits(0).json()), "baseline:a a 0.0");
    assert_eq!(findings(against("c.sh").exits(1).json()), "baseline:a c 1.0");
    against("a.sh c.sh").exits(2).says("the same rivals");
    // A rival that loses to a better version has not become worse itself.
    desk.run(&format!("{BENCH} c.sh b.sh --case 'cases/1*'")).exits(0);
    desk.write("c.sh", rider(9));
    assert_eq!(findings(against("c.sh").exits(0).json()), "baseline:c c -1.0");
}

#[test]
fn what_cannot_be_a_tournament_is_bad_usage() {
    let desk = contest(3, 1, "entry.a.rules = { radius = 3 }");
    desk.run("grade").exits(2).says("a has rules of its own");
    for (words, cause) in [
        ("light-cycles a.sh", "only 1 program"),
        ("light-cycles a.sh b.sh --seats 3", "a match has 3 seats"),
        ("light-cycles a.sh b.sh --seats 9", "from 2 to 8"),
        ("light-cycles a.sh b.sh c.sh --seats 2,4", "a match has 4 seats"),
        ("light-cycles a.sh b.sh --league 4 --gauntlet", "cannot be used with"),
        ("light-cycles a.sh b.sh --tolerance=-5elo", "such as 5elo"),
        ("maze a.sh b.sh --league 4", "a game with rivals"),
        ("maze a.sh b.sh --tolerance 5elo", "a game with rivals"),
        ("light-cycles a.sh b.sh c.sh --seats 3 --opponents 2", "for two seats"),
        ("light-cycles a.sh b.sh --gauntlet --opponents 1", "choose one"),
        ("maze a.sh b.sh --gauntlet", "a game with rivals"),
        ("maze a.sh b.sh --scoring rating", "a game with rivals"),
    ] {
        desk.run(&format!("bench {words}")).exits(2).says(cause);
    }
}

#[test]
fn a_stored_tournament_verifies_and_keeps_its_matches() {
    let (desk, sample) = (Desk::new(), project("tests/formats/v2/tournament"));
    let run = shell_words::quote(&sample);
    assert_eq!(desk.json(&format!("replay --verify {run}"))["checked"], 20);
    let matches = desk.run(&format!("report {run} --format csv --public")).stdout;
    assert_eq!(matches, desk.read(format!("{sample}.csv")));
    for format in FORMATS {
        desk.run(&format!("report {run} --format {format}")).exits(0).says("stays");
    }
}
