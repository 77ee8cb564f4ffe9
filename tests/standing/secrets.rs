//! Marked words in every hidden place appear in nothing that is made for an entrant or the public.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::client::Server;
use crate::support::{Desk, Ran, wait_until};
use crate::{FORMATS, RUN, list, word};

const CONTEST: &str = r#"
seed = "MARK-seed"
roster = "roster.csv"
[limits]
time = "2m"
env = ["TOKEN=MARK-variable"]
[[task]]
name = "sums"
game = "external"
submissions = "class"
sample-files = ["open.in"]
case-files = ["hidden/*.in"]
rules = { judge = "judge", judge-args = "MARK-argument" }
[[task]]
name = "made"
game = "external"
submissions = "class"
generator = "generate.sh"
seeds = "1-2"
rules = { judge = "judge", input-file = "case.txt" }
[[task]]
name = "duel"
game = "external"
submissions = "class"
sample-files = ["open.in"]
case-files = ["hidden/*.in"]
rules = { judge = "duel.sh", convention = "seats" }
[[task]]
package = "packaged"
submissions = "class"
include = ["support.txt"]
group = [{ name = "all", case-files = "packaged/data/secret", points = 5 }]
"#;

/// It quotes all that it knows, and breaks on one entrant's answer.
const JUDGE: &str = r#"read -r said
[ "$said" = boom ] && { echo "MARK-breakdown $(cat "$1")" >&2; exit 9; }
echo "MARK-jury $(cat "$1" "$2")" > "$3/judgemessage.txt"; echo "try again" > "$3/teammessage.txt"
exit 43"#;

const DUEL: &str = r####"read start; case=$(cat "$1"); echo "$case" > replay.txt
echo JUDGES-log > log.txt; echo "<svg>drawn from $case</svg>" > map.svg
for seat in 0 1; do printf '###Frame\n%s\n###Input %s\n%s\n###Output %s 1\n' "$case" $seat "$case" $seat; read -r said; done
echo "###Label 0 $case"; echo "###Result $case"; echo "###Error 0 $case"; echo '###End 0 1'"####;

const ENTRANTS: [&str; 4] = ["Alphonse", "Brunhilde", "Casimir", "Dorothea"];

fn graded() -> Desk {
    let desk = Desk::new();
    for (name, text) in [
        ("referee.toml", CONTEST),
        ("judge/main.sh", JUDGE),
        ("judge/.env", "MARK-dotfile"),
        ("duel.sh", DUEL),
        ("generate.sh", "[ $1 -le 2 ] && echo MARK-generated $1 || echo for anyone"),
        ("open.in", "a sample\n"),
        ("open.ans", "its answer\n"),
        ("hidden/MARK-name.in", "MARK-input\n"),
        ("hidden/MARK-name.ans", "MARK-answer\n"),
        ("support.txt", "for every entry"),
        ("packaged/problem.yaml", "name: Packaged"),
        ("packaged/data/sample/1.in", "a sample\n"),
        ("packaged/data/sample/1.ans", "its answer\n"),
        ("packaged/data/secret/MARK-name.in", "MARK-input\n"),
        ("packaged/data/secret/MARK-name.ans", "MARK-answer\n"),
        ("packaged/submissions/accepted/a.sh", "echo MARK-solution"),
        // Each gives away its case, its own place, and something that only its author may read.
        (
            "class/Alphonse/a.sh",
            "read -r case; echo \"$case\"; echo \"OWN-Alphonse $case $0\" >&2; exit 1",
        ),
        (
            "class/Brunhilde/b.sh",
            "while read -r case; do echo \"[DATA] x = OWN-Brunhilde\" >&2; echo \"$case $0\"; done",
        ),
        ("class/Casimir/c.c", "int main(void) { return 0 } /* OWN-Casimir */"),
        ("class/Dorothea/d.sh", "while read -r case; do echo OWN-Dorothea >&2; echo boom; done"),
    ] {
        desk.write(name, text);
    }
    let people =
        ENTRANTS.iter().chain(&["Eusebius"]).map(|name| format!("{name},ID-{name},MARK-mail\n"));
    desk.write("roster.csv", format!("name,id,email\n{}", String::from_iter(people)));
    Ran::of(desk.command("grade").env("REFEREE_CACHE_DIR", desk.path("cache"))).exits(3);
    desk
}

/// The marked words in a text, with `PATH` for one of the host's folders.
fn marks(desk: &Desk, text: &str) -> BTreeSet<String> {
    let marks = regex::Regex::new(r"(MARK|OWN|ID|JUDGES)-[A-Za-z]+").unwrap();
    let folder = desk.path("").file_name().unwrap().to_string_lossy().into_owned();
    let path = (text.contains(&folder) || text.contains(RUN)).then(|| "PATH".to_owned());
    marks.find_iter(text).map(|found| found.as_str().to_owned()).chain(path).collect()
}

#[track_caller]
fn assert_public(desk: &Desk, what: &str, text: &str) {
    assert_eq!(marks(desk, text), BTreeSet::new(), "{what}");
    let names = ENTRANTS.iter().chain(&["Eusebius"]);
    let named =
        Vec::from_iter(names.filter(|name| what.contains("--anonymous") && text.contains(**name)));
    assert!(named.is_empty(), "{what} names {named:?}");
    assert!(!text.contains("Eusebius"), "{what} names someone who is only on the roster");
}

/// The name and the contents of each file under a folder.
fn files_in(desk: &Desk, folder: &str) -> Vec<(String, String)> {
    let paths = glob::glob(&format!("{}/**/*", desk.path(folder).display())).unwrap().flatten();
    let name = |path: &Path| path.strip_prefix(desk.path(folder)).unwrap().display().to_string();
    paths.filter(|path| path.is_file()).map(|path| (name(&path), desk.read(&path))).collect()
}

#[test]
fn the_host_sees_the_marks_and_its_page_says_so() {
    let desk = graded();
    let all = String::from_iter(
        FORMATS
            .iter()
            .chain(&["gradebook"])
            .map(|format| desk.report(&format!("--format {format}"))),
    );
    let found = marks(&desk, &all);
    for mark in
        ["seed", "argument", "name", "input", "answer", "generated", "jury", "breakdown", "mail"]
    {
        assert!(found.contains(&format!("MARK-{mark}")), "{mark} is not among {found:?}");
    }
    assert!(ENTRANTS.iter().all(|name| found.contains(&format!("OWN-{name}"))), "{found:?}");
    assert!(found.contains("PATH") && found.contains("ID-Alphonse"), "{found:?}");
    assert!(desk.report("--format table").contains("Eusebius"));
    let says_so = |flags| {
        desk.report(&format!("--format html {flags}")).contains(r#""holdsHiddenCases":true"#)
    };
    assert_eq!(["", "--public"].map(says_so), [true, false]);
}

#[test]
fn no_report_for_the_public_has_one() {
    let desk = graded();
    for audience in ["--public", "--anonymous", "--anonymous --public"] {
        for format in FORMATS {
            for filter in ["", "--verdict crashed,build-failed,referee-error --task sums"] {
                let flags = format!("{audience} --format {format} {filter}");
                assert_public(&desk, &flags, &desk.report(&flags));
            }
        }
        for flags in ["--format gradebook", "--history", "--by-case", "--by x"] {
            desk.run(&format!("report {RUN} {audience} {flags}")).exits(2);
        }
    }
    assert!(desk.report("--public --format html").contains("try again"));
}

#[test]
fn a_judges_files_are_as_secret_as_their_case() {
    let desk = graded();
    let taken = |folder: &str, audience: &str| {
        desk.report(&format!("--task duel {audience} --files {folder}"));
        String::from_iter(files_in(&desk, folder).into_iter().map(|(name, text)| name + &text))
    };
    assert!(taken("host", "").contains("MARK-input"));
    let public = taken("public", "--public");
    assert!(public.contains("a sample"), "{public}");
    assert_public(&desk, "--public --files", &public.replace("JUDGES-log", ""));
    // Unasked, a page hands out only the judge's picture. Its other files can quote a rival.
    assert!(desk.report("--format html").contains("JUDGES-log"));
    let page = desk.report("--public --format html");
    assert!(page.contains("drawn from a sample") && !page.contains("log.txt"));
    assert_eq!(taken("nameless", "--anonymous"), "");
}

#[test]
fn no_public_report_of_a_league_with_earlier_versions_has_one() {
    let desk = graded();
    let bench = "bench --task duel Brunhilde Dorothea --note MARK-note --run-dir league";
    desk.run(bench).exits(0);
    desk.write("class/Dorothea/d.sh", "while read -r case; do echo again; done");
    desk.run(&format!("{bench} --versions 1 --league 4")).exits(0).says("MARK-note");
    for audience in ["--public", "--anonymous"] {
        for format in FORMATS {
            let words = format!("report league {audience} --format {format}");
            assert_public(&desk, &words, &desk.run(&words).exits(0).stdout);
        }
    }
}

#[test]
fn feedback_has_only_its_own_entrants_words() {
    let desk = graded();
    let audiences = ["", "--public", "--anonymous", "--anonymous --show-hidden"];
    for (number, audience) in audiences.into_iter().enumerate() {
        for format in FORMATS {
            let folder = format!("{format}-{number}");
            desk.report(&format!("{audience} --format {format} --per-entry {folder}"));
            let mut files = files_in(&desk, &folder);
            let (file, absentees) = files.pop().unwrap();
            assert!(file.starts_with("Eusebius"));
            let others = absentees.replace("ID-Eusebius", "").replace("Eusebius", "");
            assert_public(&desk, &format!("{folder}/{file} with {audience}"), &others);
            assert_eq!(files.len(), ENTRANTS.len());
            for ((file, text), name) in files.iter().zip(ENTRANTS) {
                assert!(file.starts_with(name));
                assert!(
                    format != "html" || text.contains(&format!("OWN-{name}")),
                    "{folder}/{file}"
                );
                let others =
                    text.replace(&format!("OWN-{name}"), "").replace(&format!("ID-{name}"), "");
                assert_public(
                    &desk,
                    &format!("{folder}/{file} with {audience}"),
                    &others.replace(name, ""),
                );
            }
        }
    }
    desk.report("--show-hidden --format html --per-entry shown");
    let shown = marks(&desk, &desk.read("shown/Alphonse.html"));
    assert!(shown.contains("MARK-input"), "{shown:?}");
    let closed = [
        "PATH",
        "MARK-seed",
        "MARK-argument",
        "MARK-mail",
        "OWN-Brunhilde",
        "OWN-Casimir",
        "JUDGES-log",
    ];
    assert!(closed.iter().all(|mark| !shown.contains(*mark)), "{shown:?}");
}

#[test]
fn moodles_comments_and_zip_have_only_their_own_students_words() {
    let desk = graded();
    let people = ENTRANTS.iter().chain(&["Eusebius"]).zip(1..);
    let rows = people.map(|(name, id)| format!("Participant {id},{name},,300,\n"));
    let header = "Identifier,Full name,Grade,Maximum grade,Feedback comments";
    desk.write("roster.csv", format!("{header}\n{}", String::from_iter(rows)));
    Ran::of(desk.command("grade").env("REFEREE_CACHE_DIR", desk.path("cache"))).exits(3);
    let assert_own = |name: &str, text: &str| {
        assert!(text.contains("sums: "), "{text}");
        assert_public(&desk, name, &text.replace(&format!("OWN-{name}"), ""));
    };
    let book = desk.report("--format gradebook");
    assert!(book.contains("OWN-Alphonse"), "{book}");
    book.lines().skip(1).zip(ENTRANTS).for_each(|(row, name)| assert_own(name, row));
    desk.report("--per-entry feedback.zip");
    let mut zip = zip::ZipArchive::new(fs::File::open(desk.path("feedback.zip")).unwrap()).unwrap();
    for (name, id) in ENTRANTS.into_iter().zip(1..) {
        let file = zip.by_name(&format!("{name}_{id}_assignsubmission_file_feedback.md")).unwrap();
        assert_own(name, &std::io::read_to_string(file).unwrap());
    }
}

#[test]
fn no_route_of_a_public_server_has_one() {
    let desk = graded();
    for audience in ["--public", "--anonymous"] {
        let server = Server::start(&mut desk.command(&format!("serve {RUN} {audience}")));
        wait_until("the run is scored", || server.json("/results")["contest"].is_object());
        let mut paths = vec!["/".to_owned(), "/results".to_owned(), "/nothing".to_owned()];
        for task in list(&server.json("/results")["tasks"]) {
            for (case, entry) in list(&task["cases"])
                .iter()
                .flat_map(|case| list(&task["entries"]).iter().map(move |entry| (case, entry)))
            {
                let [task, on, entry] = [&task["name"], &case["id"], &entry["name"]].map(word);
                let path = format!("/match?task={task}&on={}&entry={entry}", on.replace(' ', "+"));
                let seatings = server.json(&path)["seatings"].clone();
                for seating in list(&seatings) {
                    let name = word(&seating["name"]).replace(' ', "+");
                    let [a, b] =
                        [0, 1].map(|seat| word(&seating["seats"][seat][0]).replace(' ', "+"));
                    paths.push(format!("{path}&seating={name}"));
                    paths.push(format!("{path}&seating={name}&peek=true"));
                    paths.push(format!("/pair?task={task}&entry={a}&against={b}"));
                }
                paths.push(path);
            }
        }
        let pair = paths.iter().find(|path| path.starts_with("/pair")).unwrap();
        assert_eq!(list(&server.json(pair)["matches"]).len(), 4);
        for path in paths {
            assert_public(&desk, &format!("{path} with {audience}"), &server.get(&path).text());
        }
    }
}

#[test]
fn a_kit_has_none_but_the_judges_own() {
    let desk = graded();
    desk.run("kit handout").exits(0);
    // A kit hands out the judge as it is, so that entrants can run it.
    let judges_own =
        ["MARK-argument", "MARK-breakdown", "MARK-jury", "JUDGES-log"].map(str::to_owned);
    let files = files_in(&desk, "handout");
    let found = marks(
        &desk,
        &String::from_iter(files.iter().map(|(name, text)| format!("{name}\n{text}"))),
    );
    assert_eq!(found, BTreeSet::from(judges_own));
}

#[test]
fn only_its_owner_can_read_a_file_for_the_host() {
    let desk = graded();
    let run = |line: &str| {
        let script = format!("-c 'umask 022; exec \"$0\" {line}' {}", crate::support::REFEREE);
        Ran::of(&mut desk.command_of("sh", &script))
    };
    desk.chmod(RUN, 0o755);
    run("grade").exits(3);
    desk.write("old.csv", "");
    for flags in [
        "-o old.csv",
        "--per-entry each",
        "--per-entry each.zip",
        "--format gradebook",
        "--outputs outputs",
        "--sources sources",
        "--public -o site/index.html",
    ] {
        run(&format!("report {RUN} {flags}")).exits(0);
    }
    run("play takuzu builtin:reference --transcript match.jsonl").exits(0);
    run("replay match.jsonl --html match.html").exits(0);
    let others = |path: &str| fs::metadata(desk.path(path)).unwrap().permissions().mode() & 0o077;
    let journal = format!("{RUN}/journal.jsonl");
    for path in [
        RUN,
        &journal,
        "cache",
        "old.csv",
        "each/Alphonse.md",
        "each.zip",
        &format!("{RUN}/written-marks.json"),
        "outputs",
        "sources",
        "match.jsonl",
        "match.html",
    ] {
        assert_eq!(others(path), 0, "{path}");
    }
    assert_eq!(["site", "site/index.html"].map(others), [0o055, 0o044]);
}

#[test]
fn a_program_that_plays_a_match_again_cannot_read_the_run() {
    let desk = graded();
    let results = desk.results();
    let sample = list(&results["matches"]).iter().find(|one| one["case"] == "open.in").unwrap();
    let run = desk.path(RUN).display().to_string();
    let open = desk.write("open.txt", "OWN-open").display().to_string();
    desk.write(
        "spy.sh",
        format!("cat {open} {run}/plan.json {run}/store/* {run}/sources/*/*/* 2> /dev/null; true"),
    );
    let flags = "--with spy.sh --allow-read . --transcript spy.jsonl";
    desk.run(&format!("replay {} {flags}", sample["transcript"])).exits(1);
    assert_eq!(desk.run("replay spy.jsonl --received").stdout, "OWN-open");
}
