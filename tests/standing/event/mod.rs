//! The four promises, for every route of an event's server.

mod field;
mod sameness;
mod secrets;

use serde_json::Value;

use crate::hall::{API, Hall, Party};
use crate::support::Desk;
use crate::{list, word};

/// Each entrant's rank, points and tries, from a party's page.
fn from_page(hall: &Hall, party: &Party) -> Vec<String> {
    let row = |row: &Value| {
        let tries = list(&row["cells"])
            .iter()
            .map(|cell| format!("{}+{}", cell["tries"]["judged"], cell["tries"]["pending"]));
        format!(
            "{} {} {} {}",
            row["rank"],
            word(&row["name"]),
            word(&row["points"]),
            Vec::from_iter(tries).join(" ")
        )
    };
    sorted(list(&hall.json(party, "/table")["rows"]).iter().map(row))
}

/// Like `from_page`, from a command's JSON.
fn from_command(desk: &Desk, command: &str) -> Vec<String> {
    let row = |row: &Value| {
        let tries = row["tries"]
            .as_object()
            .unwrap()
            .values()
            .map(|tries| format!("{}+{}", tries["judged"], tries["pending"]));
        format!(
            "{} {} {} {}",
            row["rank"],
            word(&row["entry"]),
            word(&row["points"]),
            Vec::from_iter(tries).join(" ")
        )
    };
    sorted(list(&desk.run(&format!("{command} --json")).json()["overall"]).iter().map(row))
}

fn sorted(rows: impl Iterator<Item = String>) -> Vec<String> {
    let mut rows = Vec::from_iter(rows);
    rows.sort();
    rows
}

/// Asserts that a party's page, the API, the feed and `report` with these flags give the same standings.
fn assert_agreement(desk: &Desk, hall: &Hall, party: &Party, flags: &str) {
    let page = from_page(hall, party);
    let row = |row: &Value| {
        let tries = list(&row["problems"])
            .iter()
            .map(|one| format!("{}+{}", one["num_judged"], one["num_pending"]));
        format!(
            "{} {} {} {}",
            row["rank"],
            word(&row["team_id"]),
            word(&row["score"]["score"]),
            Vec::from_iter(tries).join(" ")
        )
    };
    assert_eq!(
        sorted(list(&hall.json(party, &format!("{API}/scoreboard"))["rows"]).iter().map(row)),
        page
    );
    assert_eq!(from_command(desk, &format!("report runs/referee {flags}")), page);
    let csv = desk.report(&format!("--format overall-csv {flags}"));
    let totals = |cells: Vec<&str>| {
        format!("{} {} {}", cells[0], cells[1], cells[2].parse::<f64>().unwrap())
    };
    assert_eq!(
        sorted(csv.lines().skip(1).map(|line| totals(line.split(',').collect()))),
        sorted(page.iter().map(|line| totals(line.split(' ').collect())))
    );
    let feed = hall.get(party, &format!("{API}/event-feed?stream=false")).text();
    let events =
        Vec::from_iter(feed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    for kind in ["problems", "teams", "submissions", "judgements", "clarifications"] {
        let objects =
            events.iter().filter(|one| one["type"] == kind).map(|one| one["data"].clone());
        assert_eq!(Value::from_iter(objects), hall.json(party, &format!("{API}/{kind}")));
    }
    let judgements = hall.json(party, &format!("{API}/judgements"));
    for own in list(&hall.json(party, "/own")["submissions"]) {
        let judgement = list(&judgements).iter().find(|one| one["id"] == word(&own["id"])).unwrap();
        assert_eq!(judgement["judgement_type_id"] == "AC", own["verdict"] == "accepted");
    }
}
