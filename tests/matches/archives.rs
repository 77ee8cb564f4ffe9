//! An archive is an entry, and a hostile one harms nothing.

use tar::EntryType::{Char, GNULongName, Link, Regular, Symlink};

use crate::play;
use crate::support::archives::{bzip2, patched, seven_zip, tar, tgz, xz, zip};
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
fn each_way_of_packing_is_read() {
    let (desk, script) = (Desk::new(), format!("echo {BOARD_ANSWER}"));
    let plain = tar(&[(b"hw/solve.sh", Regular, script.as_bytes())]);
    let mut bzipped = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    bzipped
        .start_file("solve.sh", options.compression_method(zip::CompressionMethod::Bzip2))
        .unwrap();
    std::io::Write::write_all(&mut bzipped, script.as_bytes()).unwrap();
    let seven = seven_zip(&[
        ("hw/solve.sh", "cat réponse"),
        ("hw/réponse", BOARD_ANSWER),
        ("hw/empty", ""),
    ]);
    for (name, archive) in [
        // A Deflate stream without long repeats is a Deflate64 stream too.
        ("deflate64.zip", patched(zip([("solve.sh", &script)]), [10, 8], &[9])),
        ("bzip2.zip", bzipped.finish().unwrap().into_inner()),
        ("a.tar.bz2", bzip2(&plain)),
        ("a.tar (1).xz", xz(&plain)),
        ("a.7z", seven.clone()),
        ("both.zip", zip([("work.7z", seven), ("data.rar", b"Rar!".into())])),
    ] {
        desk.write(name, archive);
        play(&desk, &format!("'{name}'")).exits(0);
    }
}

#[test]
fn a_7z_is_held_to_the_limits_and_no_damage_to_it_stops_the_grading() {
    let desk = Desk::new();
    let names = Vec::from_iter((0..10_001).map(|number| number.to_string()));
    desk.write("many.7z", seven_zip(&Vec::from_iter(names.iter().map(|name| (&**name, "")))));
    play(&desk, "many.7z").exits(2).says("over 10000 files and folders");
    let long = Vec::from_iter((0..3000).map(|number| format!("{number:0>400}")));
    desk.write("wordy.7z", seven_zip(&Vec::from_iter(long.iter().map(|name| (&**name, "")))));
    play(&desk, "wordy.7z").exits(2).says("its index or its dictionary is too large");
    let whole = seven_zip(&[("solve.sh", "echo no"), ("data", "more")]);
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0xff;
        desk.write(&format!("in/{at}.7z"), damaged);
    }
    desk.write(
        "referee.toml",
        "[[task]]\ngame = 'takuzu'\nentries = ['in/*']\nsample-files = ['board.txt']",
    );
    let graded = desk.run("grade --json").exits(0).json();
    assert_eq!(graded["tasks"][0]["standings"].as_array().unwrap().len(), whole.len());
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
        (b"Rar!".to_vec(), "it is a RAR archive; referee reads zip, 7z and tar"),
        (zip([("report.pdf", ""), ("work.rar", "")]), "work.rar was not unpacked: it is a .rar"),
        (b"plain text".to_vec(), "it is no archive"),
        (bzip2(b"echo"), "one packed file, and no tar archive"),
        (seven_zip(&[("../escaped", "x")]), "leads out of the archive"),
        (seven_zip(&[("solve.sh", "echo")])[..50].to_vec(), "it is damaged"),
        (xz(&tar(&[(b"solve.sh", Symlink, b"")])), "is a link"),
        (bzip2(&tar(&[(b"../escaped", Regular, b"")])), "leads out of the archive"),
        (patched(one(), [10, 8], &[14]), "not packed with Deflate, Deflate64 or bzip2"),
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
