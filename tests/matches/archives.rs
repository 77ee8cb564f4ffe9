//! An archive is an entry, and a hostile one harms nothing.

use tar::EntryType::{Char, GNULongName, Link, Regular, Symlink};

use crate::play;
use crate::support::archives::{patched, tgz, zip};
use crate::support::{BOARD_ANSWER, Desk, Ran};

fn nested(depth: usize, inner: Vec<u8>) -> Vec<u8> {
    (1..depth).fold(inner, |inner, _| zip([("inner.zip", inner)]))
}

#[test]
fn an_archive_runs_however_it_is_wrapped() {
    let desk = Desk::new();
    let project = [("hw1/solve.sh", "cat réponse"), ("hw1/re\u{301}ponse", BOARD_ANSWER)];
    let answer = BOARD_ANSWER.as_bytes();
    desk.write("referee.toml", "encoding = 'latin1'");
    for (name, archive) in [
        ("flat.zip", zip([("solve.sh", "cat réponse"), ("réponse", BOARD_ANSWER)])),
        (
            "wrapped.ZIP",
            zip(project.into_iter().chain([("report.pdf", ""), ("__MACOSX/._a.sh", "")])),
        ),
        ("windows.zip", zip(project.map(|(name, text)| (name.replace('/', "\\"), text)))),
        ("nested.zip", nested(4, zip(project))),
        ("renamed.tar.gz", zip(project)),
        (
            "latin1.tgz",
            tgz(&[
                (b"./a/solve.sh", Regular, "cat réponse".as_bytes()),
                (b"./a/r\xe9ponse", Regular, answer),
                (b"./a/.venv/bin/python", Symlink, b""),
            ]),
        ),
        ("folder/hw (2).zip", zip(project)),
    ] {
        desk.write("folder/hw.zip", zip([("solve.sh", "echo no")]));
        desk.write(name, archive);
        play(&desk, name.split('/').next().unwrap()).exits(0);
    }
    play(&desk, "latin1.tgz").says("transcripts/takuzu-latin1-");
}

#[test]
fn an_archive_beside_a_source_is_its_data() {
    let desk = Desk::new();
    desk.write("bot/solve.sh", format!("test -f data.zip && echo {BOARD_ANSWER}"));
    desk.write("bot/data.zip", zip([("other.sh", "")]));
    play(&desk, "bot").exits(0);
}

#[test]
fn a_hostile_archive_fails_alone_with_its_reason_and_leaves_nothing() {
    let desk = Desk::new();
    let one = || zip([("solve.sh", format!("echo {BOARD_ANSWER}"))]);
    let outside = desk.path("escaped").display().to_string();
    let many = |count: usize| zip((0..count).map(|number| (format!("{number}/"), "")));
    let table = [
        (zip([("a/../../../escaped", "")]), "leads out of the archive"),
        (zip([("..\\..\\escaped", "")]), "leads out of the archive"),
        (tgz(&[(outside.as_bytes(), Regular, b"")]), "leads out of the archive"),
        (tgz(&[(b"solve.sh", Symlink, b"")]), "\"solve.sh\" is a link"),
        (tgz(&[(b"solve.sh", Link, b"")]), "is a link"),
        (patched(one(), [40, 10], &0o120_777u16.to_le_bytes()), "is a link"),
        (tgz(&[(b"null", Char, b"")]), "is a device"),
        (patched(one(), [8, 6], &[1]), "needs a password"),
        (patched(one(), [24, 22], &(1u32 << 30).to_le_bytes()), "unpacks to over 256MiB"),
        (patched(one(), [16, 14], b"crc!"), "is damaged"),
        (tgz(&[(b"././@LongLink", GNULongName, &[b'a'; 2 << 20])]), "a header is too long"),
        (many(10_001), "over 10000 files and folders"),
        (zip([("a/".repeat(40) + "solve.sh", "")]), "over 32 folders deep"),
        (zip([("a".repeat(300), "")]), "is no usable name"),
        (zip([("a", ""), ("a/b", "")]), "both a file and a folder"),
        (nested(5, one()), "nested over 4 deep"),
        (one()[..60].to_vec(), "it is damaged"),
        (b"Rar!".to_vec(), "neither a zip nor a tar"),
        (zip([("report.pdf", ""), ("work.rar", "")]), "only report.pdf, work.rar"),
    ];
    for (number, (archive, _)) in table.iter().enumerate() {
        desk.write(&format!("in/{number:02}.zip"), archive);
    }
    desk.write("in/honest.zip", one());
    desk.write(
        "referee.toml",
        "[[task]]\ngame = 'takuzu'\nentries = ['in/*']\nsample-files = ['board.txt']",
    );
    let mut grade = desk.command("grade --json");
    let graded = Ran::of(grade.env("REFEREE_CACHE_DIR", desk.path("cache"))).exits(0).json();
    assert_eq!(graded["tasks"][0]["standings"][0]["entry"], "honest");
    let report = desk.run("report runs/referee --format json").json();
    for (played, (_, reason)) in report["matches"].as_array().unwrap().iter().zip(table) {
        assert_eq!(played["verdict"], "build-failed");
        assert!(played["message"].as_str().unwrap().contains(reason), "{reason}: {played}");
    }
    let left = Ran::of(&mut desk.command_of("find", ". -name escaped -o -name 'partial-*'"));
    assert_eq!(left.stdout, "");
}
