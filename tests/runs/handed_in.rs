//! Whatever one entrant hands in, the command goes on and the others keep their results.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;

use serde_json::Value;

use crate::class::homework;
use crate::support::archives::zip;
use crate::support::{Desk, REFEREE, Ran};
use crate::{FORMATS, RUN, list, rows};

const RIGHT: &str = "echo ok\n";

/// What an entrant does in their folder, and the reason that it then fails with.
type Mishap = (fn(&Path), &'static str);

fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// A file that takes no room on the disk.
fn sparse(path: impl AsRef<Path>, bytes: u64) {
    fs::File::create(path).unwrap().set_len(bytes).unwrap();
}

fn pipe(path: impl AsRef<Path>) {
    rustix::fs::mkfifoat(rustix::fs::CWD, path.as_ref(), 0o644.into()).unwrap();
}

/// The verdict and the message of an entry's first match.
#[track_caller]
fn outcome(report: &Value, entry: &str) -> String {
    let own = list(&report["matches"]).iter().find(|played| played["entry"] == entry);
    let own = own.unwrap_or_else(|| panic!("{entry} is not in {}", report["matches"]));
    format!("{} {}", own["verdict"].as_str().unwrap(), own["message"].as_str().unwrap())
}

#[track_caller]
fn assert_fails(report: &Value, entry: &str, reason: &str) {
    let outcome = outcome(report, entry);
    assert!(outcome.starts_with("build-failed") && outcome.contains(reason), "{entry}: {outcome}");
}

fn graded(desk: &Desk) -> Value {
    desk.json("grade");
    desk.json(&format!("report {RUN}"))
}

#[test]
fn a_folder_that_is_unreadable_or_past_a_limit_fails_alone_with_its_reason() {
    let table: [Mishap; 15] = [
        (|own| pipe(own.join("solve.sh")), "\"solve.sh\" is a pipe"),
        (|own| pipe(own.join("entry.toml")), "\"entry.toml\" is a pipe"),
        (|own| symlink("solve.sh", own.join("solve.sh")).unwrap(), "it holds no files"),
        (|own| write(own.join("entry.toml"), "run = '/'"), "cannot start /"),
        (|own| sparse(own.join("data"), 1 << 40), "it holds over 1GiB"),
        (|own| sparse(own.join("A.java"), 65 << 20), "is a source of over 64MiB"),
        (|own| write(own.join("a/".repeat(40)).join("x"), ""), "over 32 folders deep"),
        (
            |own| write(own.join(("a".repeat(250) + "/").repeat(15)).join("x"), ""),
            "over 1024 bytes",
        ),
        (
            |own| {
                (0..2002).for_each(|at| {
                    write(own.join(format!("src/{at}{}", if at < 2001 { "~" } else { ".sh" })), "")
                })
            },
            "2000 leftovers",
        ),
        (|own| write(own.join("entry.toml"), "#".repeat(70_000)), "it is over 64KiB"),
        (|own| write(own.join("entry.toml"), b"run = '\xff'"), "is not UTF-8"),
        (|own| write(own.join("entry.toml"), "x = ".to_owned() + &"[".repeat(9000)), "entry.toml"),
        (
            |own| write(own.join("entry.toml"), format!("run = '{}'", "{sources} ".repeat(9))),
            "{sources} over 8 times",
        ),
        (
            |own| ["a.py", "b.py"].iter().for_each(|name| sparse(own.join(name), 9 << 20)),
            "too much to search",
        ),
        (
            |own| {
                let many = || zip((0..6000).map(|number| (format!("{number}/"), "")));
                write(own.join("work.zip"), zip([("a.zip", many()), ("b.zip", many())]));
            },
            "over 10000 files and folders",
        ),
    ];
    let desk = homework("", "submissions = 'class'");
    desk.write("class/ada/solve.sh", RIGHT);
    for (number, (make, _)) in table.iter().enumerate() {
        let own = desk.path(format!("class/eve{number}"));
        fs::create_dir(&own).unwrap();
        make(&own);
    }
    for source in ["submissions = 'class'", "entries = ['class/{entry}']"] {
        desk.edit("referee.toml", "submissions = 'class'", source);
        let report = graded(&desk);
        assert!(outcome(&report, "ada").starts_with("accepted"));
        for (number, (_, reason)) in table.iter().enumerate() {
            assert_fails(&report, &format!("eve{number}"), reason);
        }
    }
}

#[test]
fn what_a_glob_finds_in_one_entrants_folder_fails_only_that_entrant() {
    let table: [Mishap; 8] = [
        (
            |own| ["solve.sh", "solve.py"].iter().for_each(|name| write(own.join(name), "")),
            "any of",
        ),
        (|own| pipe(own.join("solve.sh")), "it is a pipe"),
        (|own| symlink("gone", own.join("solve.sh")).unwrap(), "leads nowhere"),
        (|own| symlink("solve.sh", own.join("solve.sh")).unwrap(), "leads nowhere"),
        (|own| symlink("../ada/solve.sh", own.join("solve.sh")).unwrap(), "link to another entry"),
        (|own| sparse(own.join("solve.sh"), 1 << 40), "it holds over 1GiB"),
        (|own| fs::create_dir_all(own.join("a/".repeat(40))).unwrap(), "over 32 folders deep"),
        (
            // Each folder has eight links to the next, which makes millions of paths.
            |own| {
                for (level, link) in (0..8).flat_map(|level| (0..8).map(move |link| (level, link)))
                {
                    fs::create_dir_all(own.join(format!("{level}"))).unwrap();
                    symlink(format!("../{}", level + 1), own.join(format!("{level}/{link}")))
                        .unwrap();
                }
            },
            "past 50000 files and folders",
        ),
    ];
    let desk = homework("", "entries = ['class/{entry}/**/solve.*']\nallow-read = '.'");
    let shared = desk.write("shared.sh", RIGHT);
    desk.write("class/ada/solve.sh", format!(". {shared:?}"));
    // A link to a file that is open to all leaves it open.
    fs::create_dir(desk.path("class/bob")).unwrap();
    symlink(shared, desk.path("class/bob/solve.sh")).unwrap();
    for (number, (make, _)) in table.iter().enumerate() {
        let own = desk.path(format!("class/eve{number}"));
        fs::create_dir(&own).unwrap();
        make(&own);
    }
    let report = graded(&desk);
    assert!(["ada", "bob"].iter().all(|name| outcome(&report, name).starts_with("accepted")));
    for (number, (_, reason)) in table.iter().enumerate() {
        assert_fails(&report, &format!("eve{number}"), reason);
    }
}

#[test]
fn modes_that_close_an_entrants_files_fail_only_that_entrant() {
    for source in ["submissions = 'class'", "entries = ['class/{entry}/solve.sh']"] {
        let desk = homework("", source);
        for name in ["ada", "eve", "fay"] {
            desk.write(&format!("class/{name}/solve.sh"), RIGHT);
        }
        // Root reads everything, so another user grades, with a binary that it can reach.
        let binary = desk.path("referee");
        fs::hard_link(REFEREE, &binary).or_else(|_| fs::copy(REFEREE, &binary).map(drop)).unwrap();
        desk.chmod("", 0o777);
        desk.chmod("class/eve", 0);
        desk.chmod("class/fay/solve.sh", 0);
        let mut grade = desk.command_of(binary, "grade");
        if rustix::process::geteuid().is_root() {
            grade.uid(65534).gid(65534);
        }
        let graded = Ran::of(grade.env("REFEREE_CACHE_DIR", desk.path("cache")));
        desk.chmod("class/eve", 0o755);
        graded.exits(0);
        let report = desk.json(&format!("report {RUN}"));
        assert!(outcome(&report, "ada").starts_with("accepted"));
        ["eve", "fay"].iter().for_each(|name| assert_fails(&report, name, "cannot be read"));
    }
}

#[test]
fn nobody_takes_anothers_name() {
    let desk = homework("", "entries = ['class/**/{entry}/a.sh', 'late/*/*', 'model.sh']");
    for honest in ["class/ada/a.sh", "model.sh", "late/bob/twin.sh", "late/cy/twin.sh"] {
        desk.write(honest, RIGHT);
    }
    let impostors = ["class/aaa/ada/a.sh", "class/model/a.sh", "late/eve/ada.sh"];
    impostors.iter().for_each(|name| drop(desk.write(name, "echo no")));
    for latin_1 in [b"late/dee/J\xfcrgen.sh", b"late/dee/J\xf6rgen.sh"] {
        write(desk.path(std::ffi::OsStr::from_bytes(latin_1)), RIGHT);
    }
    let report = graded(&desk);
    let garbled = ["late/dee/J\u{fffd}rgen.sh", "late/dee/J\u{fffd}rgen.sh (2)"];
    assert!(garbled.iter().all(|name| outcome(&report, name).starts_with("accepted")));
    for name in ["ada", "model", "late/bob/twin.sh", "late/cy/twin.sh"] {
        assert!(outcome(&report, name).starts_with("accepted"), "{name}");
    }
    impostors.iter().for_each(|name| assert_fails(&report, name, "rename it"));
}

#[test]
fn no_file_name_in_an_export_stands_in_for_a_classmate() {
    let (ada, hijack) = ("Ada Lovelace_assignsubmission_file/solve.sh", "echo no");
    for files in [
        [
            ("lovelaceada_11_901_solve.sh", RIGHT),
            ("maleve_13_904_assignsubmission_file_a.sh", hijack),
        ],
        [("Ada Lovelace/solve.sh", RIGHT), (&format!("Eve Mal/{ada}"), hijack)],
        [("w/Ada Lovelace/solve.sh", RIGHT), ("w/Eve Mal.sh", hijack)],
    ] {
        for is_packed in [true, false] {
            let desk = homework("roster = 'r.csv'", "submissions = 'export'");
            desk.write("r.csv", "name,id\nAda Lovelace,11\nEve Mal,13\n");
            match is_packed {
                true => drop(desk.write("export", zip(files))),
                false => files
                    .iter()
                    .for_each(|(name, text)| write(desk.path("export").join(name), text)),
            }
            desk.json("grade");
            let marks = desk.run(&format!("report {RUN} --format gradebook")).exits(0).stdout;
            assert_eq!(marks, "name,id,hw1\nAda Lovelace,11,100\nEve Mal,13,0\n", "{files:?}");
        }
    }
}

#[test]
fn sources_that_are_costly_to_scan_still_run_within_little_memory() {
    let desk = homework("", "entries = ['class/*']");
    desk.write("class/scripts/main.sh", RIGHT);
    for number in 0..100 {
        desk.write(&format!("class/scripts/{number}.sh"), ";".repeat(900 << 10));
    }
    desk.write("class/mended/main.sh", RIGHT);
    desk.write("class/mended/a.rb", [b"\"", &[b'#'; 1 << 20][..], b"\xff"].concat());
    desk.write("class/venv/main.sh", "echo ok # python3");
    desk.write("class/venv/.venv/lib/python3/site-packages/empty", "");
    sparse(desk.path("class/venv/.venv/lib/python3/site-packages/huge"), 1 << 40);
    desk.write("class/venv/.venv/bin/python", "");
    desk.chmod("class/venv/.venv/bin/python", 0o755);
    let limited = format!("-c 'ulimit -d 600000; exec \"$0\" grade --jobs 1 --json' {REFEREE:?}");
    let graded = Ran::of(&mut desk.command_of("sh", &limited)).exits(0).json();
    assert_eq!(rows(&graded["tasks"][0]["standings"], &["verdict"]), ["accepted"; 3]);
}

#[test]
fn a_task_with_no_entry_yet_is_an_empty_table_in_every_format() {
    let tasks = "entries = ['class/{entry}/a.*']\nentry.ada.memory = '1GiB'\n\
        [[task]]\nname = 'golf'\ngame = 'takuzu'\nscoring = 'golf'\nsubmissions = 'none'\n\
        [[task]]\nname = 'race'\ngame = 'light-cycles'\nentries = ['none/*']\ncases = 2";
    let desk = homework("roster = 'r.csv'", tasks);
    desk.write("r.csv", "name\nada");
    fs::create_dir(desk.path("none")).unwrap();
    let graded = desk.run("grade --json").exits(0).says("golf has no entry yet").json();
    assert_eq!(rows(&graded["tasks"], &["name", "standings"]), ["hw1 []", "golf []", "race []"]);
    for flags in ["", "--public", "--anonymous"] {
        for format in FORMATS {
            let text = desk.run(&format!("report {RUN} --format {format} {flags}")).exits(0).stdout;
            match format {
                "csv" | "standings-csv" | "overall-csv" => {
                    let mut rows = text.lines().skip(1);
                    assert!(
                        text.contains("entry") && rows.all(|row| row.contains("ada")),
                        "{text}"
                    );
                }
                "table" | "markdown" => assert_eq!(text.matches("rank").count(), 3, "{text}"),
                _ => assert!(["hw1", "golf", "race"].iter().all(|task| text.contains(task))),
            }
        }
    }
    desk.run(&format!("report {RUN} --format gradebook")).exits(0).says("ada,,,");
    desk.run(&format!("report {RUN} --per-entry out")).exits(0);

    desk.edit("referee.toml", "'none/*'", "'builtin:random'");
    desk.write("class/ada/a.sh", RIGHT);
    let graded = desk.run("grade --json").exits(0).says("race has no match yet").json();
    assert_eq!(rows(&graded["tasks"][0]["standings"], &["entry", "rank"]), ["ada 1"]);
    desk.run(&format!("replay --verify {RUN}")).exits(0);
    assert_eq!(rows(&graded["tasks"][2]["standings"], &["entry", "rank"]), ["random null"]);
    for format in FORMATS {
        desk.run(&format!("report {RUN} --format {format}")).exits(0);
    }
}
