//! The Contest API's own ways: filters, clarifications and the event feed.

use std::io::BufRead;

use serde_json::{Value, json};

use crate::hall::{API, Hall, Party, RIGHT, SUM, WRONG, event, id_of, invite, task};
use crate::lines;

#[test]
fn a_question_is_private_and_an_answer_reaches_one_or_all() {
    let desk = event("", &task("sum", SUM));
    let ([ada, bob], hall, path) =
        (invite(&desk, ["ada", "bob"]), Hall::open(&desk), format!("{API}/clarifications"));
    let (ada, bob) = (&ada.by_link, &bob.by_link);
    assert_eq!(id_of(&hall.post(ada, &path, json!({ "text": "why?", "problem_id": "sum" }))), 1);
    id_of(&hall.post(
        &hall.host,
        &path,
        json!({ "text": "so", "reply_to_id": "1", "to_team_ids": ["ada"] }),
    ));
    id_of(&hall.post(&hall.host, &path, json!({ "text": "for all", "reply_to_id": "1" })));
    desk.run("event announce lunch").exits(0);
    let read = |party: &Party, filter: &str| {
        lines(&hall.json(party, &format!("{path}{filter}")), &["text", "reply_to_id"])
    };
    assert_eq!(read(ada, ""), ["why? null", "so 1", "for all 1", "lunch null"]);
    assert_eq!([read(bob, ""), read(&Party::default(), "")], [["for all null", "lunch null"]; 2]);
    assert_eq!(read(&hall.host, "?from_team_id=&problem_id=sum"), ["so 1", "for all 1"]);
    for (body, status) in [
        (json!({ "text": "hi", "to_team_ids": ["ada"] }), 403),
        (json!({ "text": "hi", "from_team_id": "ada" }), 403),
        (json!({ "text": "hi", "reply_to_id": "1" }), 400),
        (json!({ "text": " " }), 400),
        (json!({ "text": "x".repeat(4001) }), 413),
        (json!([]), 400),
    ] {
        assert_eq!(hall.post(bob, &path, body).json(status)["code"], status);
    }
    let statuses =
        Vec::from_iter((0..21).map(|_| hall.post(bob, &path, json!({ "text": "again" })).status));
    assert_eq!(statuses, [&[201; 20][..], &[429]].concat());
}

#[test]
fn the_feed_gives_each_object_after_those_it_refers_to_and_then_each_change() {
    let desk = event("ranking = 'icpc'", &task("Two sums!", SUM));
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    hall.submit(&ada, "Two sums!", WRONG);
    hall.settle();
    let mut feed = hall.server.connect_as("");
    assert_eq!(feed.get(&format!("{API}/event-feed"), "").status, 200);
    let mut events = feed
        .stream
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(&line.unwrap()).ok())
        .filter(Value::is_object);
    let mut kinds =
        lines(&events.by_ref().take_while(|one| one["type"] != "state").collect(), &["type"]);
    kinds.dedup();
    assert_eq!(
        kinds,
        [
            "contest",
            "judgement-types",
            "languages",
            "problems",
            "teams",
            "submissions",
            "judgements"
        ]
    );
    hall.submit(&ada, "A", RIGHT);
    let [submission, judgement] = [(); 2].map(|()| events.next().unwrap());
    assert_eq!(submission["data"], hall.json(&Party::default(), &format!("{API}/submissions/2")));
    assert_eq!(
        submission["data"]["problem_id"],
        hall.json(&Party::default(), &format!("{API}/problems"))[0]["id"]
    );
    assert_eq!(judgement["data"]["judgement_type_id"], "AC");
    hall.order("leave-out", json!({ "submission": 1, "left_out": true }));
    assert_eq!(
        lines(&events.take(2).collect(), &["type", "id", "data"]),
        ["judgements 1 null", "submissions 1 null"]
    );
    assert_eq!(hall.get(&hall.host, &format!("{API}/event-feed?since_token=1")).status, 400);
}

#[test]
fn access_names_exactly_the_properties_that_the_objects_have() {
    for ranking in ["icpc", "points"] {
        let desk = event(&format!("ranking = '{ranking}'"), &task("sum", SUM));
        let ([ada, _], hall) = (invite(&desk, ["ada", "bob"]), Hall::open(&desk));
        hall.submit(&ada, "sum", RIGHT);
        desk.run("event announce lunch").exits(0);
        hall.settle();
        for endpoint in
            hall.json(&ada.by_link, &format!("{API}/access"))["endpoints"].as_array().unwrap()
        {
            let path = match endpoint["type"].as_str().unwrap() {
                "event-feed" => continue,
                "contest" => API.to_owned(),
                kind => format!("{API}/{kind}"),
            };
            let answer = hall.json(&ada.by_link, &path);
            let object = answer.get(0).unwrap_or(&answer);
            if answer.is_array() {
                assert_eq!(
                    &hall.json(&ada.by_link, &format!("{path}/{}", object["id"].as_str().unwrap())),
                    object
                );
            }
            let mut keys = Vec::from_iter(object.as_object().unwrap().keys().map(|key| json!(key)));
            keys.sort_by_key(|key| {
                endpoint["properties"].as_array().unwrap().iter().position(|one| one == key)
            });
            assert_eq!(json!(keys), endpoint["properties"]);
        }
    }
}

#[test]
fn an_extension_is_listed_only_by_the_language_that_referee_would_take() {
    let desk = event("", &task("sum", SUM));
    let languages = Hall::open(&desk).json(&Party::default(), &format!("{API}/languages"));
    let listing = |extension: &str| {
        let has_it = |one: &&Value| {
            one["extensions"].to_string().to_lowercase().contains(&format!("\"{extension}\""))
        };
        lines(&languages.as_array().unwrap().iter().filter(has_it).cloned().collect(), &["id"])
    };
    assert_eq!(["py", "c", "pypy"].map(listing), [["python"], ["c"], ["pypy"]]);
}
