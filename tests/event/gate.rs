//! Who is let in, and what a submitted program can reach.

use serde_json::json;

use crate::hall::{API, Hall, Party, RIGHT, SUM, event, id_of, invite, task};
use crate::lines;
use crate::support::{REFEREE, Ran, project};

#[test]
fn a_new_invitation_withdraws_the_old_link_password_and_stream_and_none_is_stored() {
    let desk = event("", &task("sum", SUM));
    let ([old], hall) = (invite(&desk, ["Ada Lovelace"]), Hall::open(&desk));
    let signed_in = hall.post(
        &Party::default(),
        "/sign-in",
        json!({ "username": "ada-lovelace", "password": old.password }),
    );
    assert_eq!(format!("/{}", signed_in.json(200)["key"].as_str().unwrap()), old.by_link.prefix);
    let mut stream = hall.server.connect_as(&old.by_link.prefix);
    assert!(stream.get("/news", "Connection: close\r\n").status == 200 && stream.next_event());
    let [new] = invite(&desk, ["Ada Lovelace"]);
    assert_eq!(hall.get(&old.by_link, "/own").status, 403);
    assert_eq!(hall.get(&Party::with_password(&old.username, &old.password), "/own").status, 401);
    assert!((0..10).any(|_| !stream.next_event()));
    assert_eq!(
        hall.json(&Party::with_password(&new.username, &new.password), "/own")["name"],
        "Ada Lovelace"
    );
    assert_eq!(
        hall.json(&Party::with_password("admin", &hall.host.prefix[1..]), "/own")["role"],
        "host"
    );
    let stored = desk.read("event.db");
    assert!(
        [&new.password, &new.by_link.prefix[1..], &hall.host.prefix[1..]]
            .iter()
            .all(|secret| !stored.contains(secret))
    );
}

#[test]
fn guesses_are_kept_waiting_and_lock_nobody_out() {
    let desk = event("", &task("sum", SUM));
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    let wrong = Party::with_password("ada", "guess");
    // All are sent before any is read, and only a few may wait at once.
    let request = format!("GET /own HTTP/1.1\r\nHost: localhost\r\n{}\r\n", wrong.headers);
    let mut guesses = Vec::from_iter((0..200).map(|_| hall.server.connect()));
    guesses.iter_mut().for_each(|one| {
        std::io::Write::write_all(one.stream.get_mut(), request.as_bytes()).unwrap()
    });
    assert_eq!(hall.json(&Party::with_password("ada", &ada.password), "/own")["name"], "ada");
    let statuses =
        std::collections::BTreeSet::from_iter(guesses.iter_mut().map(|one| one.send("").status));
    assert_eq!(Vec::from_iter(statuses), [401, 429]);
}

#[test]
fn a_form_from_another_site_and_another_host_name_are_refused() {
    let desk = event("", &task("sum", SUM));
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    for (header, status) in [
        ("Origin: https://other.example", 403),
        ("Origin: http://localhost:1", 403),
        ("Origin: null", 403),
        ("Sec-Fetch-Site: cross-site", 403),
        ("Sec-Fetch-Site: same-site", 403),
        ("Origin: http://localhost\r\nSec-Fetch-Site: same-origin", 201),
    ] {
        let mut party = Party::with_password("ada", &ada.password);
        party.headers += &format!("{header}\r\n");
        assert_eq!(
            hall.post_form(&party, &[("problem", "sum")], &[("a.sh", RIGHT)]).status,
            status,
            "{header}"
        );
        assert_eq!(
            hall.post(&party, &format!("{API}/clarifications"), json!({ "text": "why?" })).status,
            status,
            "{header}"
        );
    }
    assert_eq!(
        hall.server.connect().send("GET /table HTTP/1.1\r\nHost: other.example\r\n\r\n").status,
        403
    );
}

#[test]
fn strangers_who_take_every_connection_keep_no_entrant_out() {
    let desk = event("", &task("sum", SUM));
    let [ada] = invite(&desk, ["ada"]);
    let mut command = desk.command_of(
        "sh",
        &format!("-c 'ulimit -n 400; exec \"$0\" \"$@\"' {REFEREE} serve --grade --jobs 1"),
    );
    let hall = Hall {
        server: crate::client::Server::start(command.stderr(std::process::Stdio::null())),
        host: Party::default(),
    };
    let mut stream = hall.server.connect_as(&ada.by_link.prefix);
    assert!(stream.get("/news", "").status == 200 && stream.next_event());
    let mut strangers = Vec::from_iter((0..150).map(|_| hall.server.connect_as("")));
    strangers.iter_mut().for_each(|one| drop(one.get("/news", "")));
    hall.submit(&ada, "sum", RIGHT);
    assert!(stream.next_event());
    while strangers[0].next_event() {}
}

#[test]
fn passwords_cross_no_network_in_the_clear_unless_the_host_says_so() {
    let desk = event("", &task("sum", SUM));
    desk.run("serve --grade --port 0 --listen 0.0.0.0").exits(2).says("--plain-http");
    desk.run("serve --grade --port 0 --url http://contest.example").exits(2).says("--plain-http");
    desk.run("serve --grade --port 0 --url contest.example").exits(2).says("https://");
    desk.run("serve --port 0").exits(2).says("add --grade");
    desk.run("event invite ada --url https://contest.example/spring")
        .exits(0)
        .says("https://contest.example/spring/");
}

#[test]
fn no_program_reads_the_database_or_a_rival_or_reaches_the_server() {
    let desk = event("", &task("sum", &format!("{SUM}allow-read = ['.']")));
    desk.write("open.txt", "open-text");
    let ([ada, bob], hall) = (invite(&desk, ["ada", "bob"]), Hall::open(&desk));
    hall.submit(&ada, "sum", &format!("# rival-text\n{RIGHT}"));
    hall.settle();
    let (top, port) = (desk.path(""), hall.server.address.rsplit(':').next().unwrap());
    let probe = format!(
        "exec >&2; cd {}; cat open.txt; grep -rhao 'rival-tex[t]\\|SQLite forma[t]\\|20 2[2]' .\n\
         exec 3<>/dev/tcp/127.0.0.1/{port} && echo conn''ected\n",
        top.display()
    );
    let id = id_of(&hall.post_form(&bob.by_link, &[("problem", "sum")], &[("probe.bash", &probe)]));
    hall.settle();
    let first = lines(&hall.json(&hall.host, &format!("/submission?id={id}"))["matches"], &["id"])
        .remove(0);
    let seen = hall.get(&hall.host, &format!("/replay?id={id}&match={first}")).text();
    assert!(seen.contains("open-text"), "{seen}");
    assert!(
        ["rival-text", "SQLite format", "20 22", "connected"]
            .iter()
            .all(|word| !seen.contains(word)),
        "{seen}"
    );
}

#[test]
fn an_event_refuses_a_weaker_sandbox() {
    for key in [
        "sandbox = 'off'",
        "allow-network = true",
        "allow-shared-tmp = true",
        "allow-read = ['event.db']",
        "allow-read = ['runs']",
    ] {
        let desk = event("", &task("sum", SUM));
        desk.run("grade").exits(0);
        crate::hall::set_event(&desk, "", &task("sum", &format!("{SUM}{key}")));
        for command in ["grade", "serve --grade --port 0"] {
            desk.run(command).exits(2).says(key.split(' ').next().unwrap());
        }
    }
    let desk = event("", &task("sum", SUM));
    invite(&desk, ["ada"]);
    desk.write("a.sh", RIGHT);
    Ran::of(
        &mut desk.command_of("cc", &format!("-o without {}", project("tests/fixtures/without.c"))),
    )
    .exits(0);
    for command in ["grade", "serve --grade --port 0", "event submit ada sum a.sh"] {
        Ran::of(
            &mut desk.command_of(desk.path("without"), &format!("landlock {REFEREE} {command}")),
        )
        .exits(3)
        .says("Landlock");
    }
}
