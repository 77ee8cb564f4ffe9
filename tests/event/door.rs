//! What is taken in, and what is refused.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::json;

use crate::hall::{
    API, Hall, RIGHT, SUM, WRONG, event, id_of, invite, minutes_from_now, set_event, task,
};
use crate::lines;
use crate::support::archives::zip;

#[test]
fn each_refusal_has_its_status_and_its_reason_and_the_earlier_submission_still_counts() {
    let tasks = task("sum", &format!("{SUM}counts = 'last'"));
    let desk = event("max-size = '1KiB'", &tasks);
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    hall.submit(&ada, "sum", RIGHT);
    let refuse = |fields: &[(&str, &str)], files: &[(&str, &str)], status: u16, reason: &str| {
        let refusal = hall.post_form(&ada.by_link, fields, files).json(status);
        assert!(refusal["message"].as_str().unwrap().contains(reason), "{refusal}");
    };
    let (sum, wrong) = ([("problem", "sum")], [("a.sh", WRONG)]);
    refuse(&sum, &[("a.sh", &"#".repeat(1025))], 413, "at most 1KiB");
    refuse(&sum, &[("a.sh", &"#".repeat(3 << 20))], 413, "at most 1KiB");
    refuse(&sum, &[("a.sh", "")], 400, "empty");
    refuse(&sum, &[], 400, "empty");
    refuse(&sum, &[("notes.txt", "hello")], 400, "cannot be read as a program");
    refuse(&sum, &[("a.zip", "PK\x03\x04 and no more")], 400, "cannot be read as a program");
    refuse(&sum, &[("a.sh", WRONG), ("a.sh", WRONG)], 400, "two files");
    refuse(&[("problem", "summ")], &wrong, 400, "did you mean sum");
    refuse(&[], &wrong, 400, "names no problem");
    refuse(&[sum[0], ("language", "cobol")], &wrong, 400, "cobol");
    refuse(&[sum[0], ("time", &minutes_from_now(-5))], &wrong, 403, "only the host");
    for (keys, status, reason) in [
        ("interval = '1h'".to_owned(), 429, "too soon"),
        (format!("start = {}", minutes_from_now(60)), 403, "too early"),
        // The end lies in the past, but after the first submission.
        (
            format!("end = {}", humantime::format_rfc3339_millis(std::time::SystemTime::now())),
            403,
            "too late",
        ),
    ] {
        let before = hall.json(&ada.by_link, "/own");
        set_event(&desk, &keys, &tasks);
        hall.wait_for(&ada.by_link, "/own", |own| {
            (&own["clock"], &own["maxSize"]) != (&before["clock"], &before["maxSize"])
        });
        refuse(&sum, &wrong, status, reason);
    }
    assert_eq!(lines(&hall.settle().into(), &["id", "verdict"]), ["1 accepted"]);
    hall.wait_for(&ada.by_link, "/table", |table| table["rows"][0]["points"] == 1000.0);
}

#[test]
fn files_an_archive_and_text_in_a_chosen_language_are_judged_as_entries_are() {
    let desk = event("", &task("sum", SUM));
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    let python = [
        ("main.py", "import add\nadd.run()\n"),
        ("add.py", "def run(): print(sum(map(int, input().split())))\n"),
    ];
    let archive = zip(python);
    let standard = json!({ "problem_id": "sum", "language_id": "python", "files": [{ "data": BASE64_STANDARD.encode(&archive) }] });
    let reply = hall.post(&ada.by_link, &format!("{API}/submissions"), standard);
    assert!(
        reply
            .head
            .iter()
            .any(|line| line.starts_with("location: ") && line.ends_with("/submissions/1"))
    );
    let bash = "#!/bin/bash\nread -a n; echo $((n[0] + n[1]))\n";
    for (fields, files) in [
        (&[][..], &python[..]),
        (&[("language", "shell")], &[("sum.txt", RIGHT)]),
        (&[("language", "shell")], &[("sum.sh", bash)]),
        (&[("entry_point", "b.sh")], &[("a.sh", WRONG), ("b.sh", RIGHT)]),
        (&[], &[("../../../escape.sh", RIGHT)]),
    ] {
        id_of(&hall.post_form(&ada.by_link, &[&[("problem", "A")], fields].concat(), files));
    }
    assert_eq!(lines(&hall.settle().into(), &["verdict"]), ["accepted"; 6]);
    assert_eq!(hall.get(&ada.by_link, &format!("{API}/submissions/1/files")).body, archive);
    assert_eq!(
        lines(&hall.json(&ada.by_link, "/submission?id=6")["files"], &["name"]),
        ["escape.sh"]
    );
}

#[test]
fn a_full_disk_refuses_what_it_cannot_store_and_loses_nothing() {
    let desk = event("", &task("sum", SUM));
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    let limit_files = |current| {
        prlimit(
            Some(Pid::from_child(&hall.server.child)),
            Resource::Fsize,
            Rlimit { current, maximum: None },
        )
        .unwrap()
    };
    hall.submit(&ada, "sum", WRONG);
    hall.settle();
    hall.submit(&ada, "sum", &format!("sleep 0.2; {RIGHT}"));
    limit_files(Some(100));
    let refusal = hall.post_form(&ada.by_link, &[("problem", "sum")], &[("a.sh", RIGHT)]).json(503);
    assert!(!refusal.to_string().contains("event.db"), "{refusal}");
    hall.wait_for(&hall.host, "/own", |own| own["problem"].is_string());
    limit_files(None);
    hall.submit(&ada, "sum", RIGHT);
    let own = hall.wait_for(&hall.host, "/own", |own| {
        lines(&own["submissions"], &["state"]) == ["judged"; 3] && own["problem"].is_null()
    });
    assert_eq!(
        lines(&own["submissions"], &["id", "verdict"]),
        ["1 wrong-answer", "2 accepted", "3 accepted"]
    );
}

#[test]
fn archives_cannot_fill_the_disk() {
    let desk = event("max-size = '64KiB'", &task("sum", SUM));
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    let send = |name: &str, text: String| {
        let file = json!({ "data": BASE64_STANDARD.encode(zip([(name, text)])) });
        hall.post(
            &ada.by_link,
            &format!("{API}/submissions"),
            json!({ "problem_id": "sum", "files": [file] }),
        )
    };
    assert!(
        send("a.sh", "#".repeat(257 << 10))
            .json(400)
            .to_string()
            .contains("unpacks to over 256KiB")
    );
    id_of(&send("a.sh", "#".repeat(255 << 10)));
    let statuses =
        Vec::from_iter((0..30).map(|number| send("notes.txt", number.to_string()).status));
    assert_eq!(statuses, [&[400; 29][..], &[403]].concat());
    hall.submit(&ada, "sum", RIGHT);
}
