//! A run plays from its own copies of its inputs.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::support::{Desk, Ran, wait_until};
use crate::{ONE_BOARD, RUN, contest, right, rows};

/// Grades with one job. `gate`, the first entry, holds the run up until `meddle` has had its turn.
fn grade_while(desk: &Desk, task: &str, meddle: impl FnOnce()) -> Option<i32> {
    let open = desk.write("gates/closed", "").with_file_name("open");
    desk.write("gate.sh", format!("until [ -e '{}' ]; do sleep 0.02; done", open.display()));
    let gate = "name = 'first'\ngame = 'takuzu'\ncase-files = ['board.txt']\nallow-read = 'gates'";
    let first =
        format!("[[task]]\n{gate}\ntime = '2m'\nentries = ['builtin:reference', 'gate.sh']");
    desk.write("referee.toml", format!("{first}\n[[task]]\ngame = 'external'\n{task}"));
    let grade = desk.command("grade --jobs 1").spawn().unwrap();
    wait_until("the run has begun", || !desk.journal().is_empty());
    meddle();
    // A new file behind `allow-read` would play the gate again.
    fs::create_dir(desk.path("gates/open")).unwrap();
    grade.wait_with_output().unwrap().status.code()
}

fn verdicts(desk: &Desk) -> Vec<String> {
    rows(&desk.json(&format!("report {RUN} --task external"))["matches"], &["verdict"])
}

#[test]
fn no_edit_during_a_run_reaches_its_matches() {
    let desk = Desk::new();
    let files = [
        ("1.in", "yes\n"),
        ("1.ans", "yes\n"),
        ("judge.sh", "cmp -s - $2 && exit 42; exit 43"),
        ("lone.sh", "cat"),
        ("named.sh", "cat"),
        ("built.c", "#include <stdio.h>\nint main(void) { puts(\"yes\"); }"),
        ("folder/main.sh", "cat data && echo > empty/log"),
        ("folder/data", "yes\n"),
    ];
    files.iter().for_each(|(name, text)| drop(desk.write(name, text)));
    fs::create_dir(desk.path("folder/empty")).unwrap();
    let task = "judge = 'judge.sh'\ncase-files = ['1.in']\nentries = ['lone.sh', 'sh named.sh', 'built.c', 'folder']";
    let spoil = || files.iter().for_each(|(name, _)| drop(desk.write(name, name)));
    assert_eq!(grade_while(&desk, task, spoil), Some(0));
    assert_eq!(verdicts(&desk), ["accepted"; 4]);
    desk.run(&format!("replay --verify {RUN}")).exits(0);
}

#[test]
fn an_entry_that_reads_beside_itself_plays_in_place_and_an_edit_voids_its_match() {
    let desk = Desk::new();
    let source = "cat \"$(dirname \"$0\")/data\"";
    for (name, text) in [("1.in", ""), ("1.ans", "yes"), ("data", "yes"), ("bot.sh", source)] {
        desk.write(name, text);
    }
    let task = "case-files = ['1.in']\nentries = ['bot.sh']\nallow-read = 'data'";
    let edit_and_undo = || ["", source].iter().for_each(|text| drop(desk.write("bot.sh", text)));
    assert_eq!(grade_while(&desk, task, edit_and_undo), Some(3));
    desk.run(&format!("report {RUN}")).says("bot.sh: this changed while it was being played");
    assert_eq!(desk.counts("grade"), [1, 2]);
    assert_eq!(verdicts(&desk), ["accepted"]);
}

#[test]
fn a_model_file_is_kept_once_for_all_entries_and_versions() {
    let desk = contest(ONE_BOARD);
    for version in 0..2 {
        for bot in ["a", "b"] {
            desk.write(&format!("bots/{bot}/main.sh"), format!("{}# {version}", right()));
            desk.write(&format!("bots/{bot}/model.bin"), vec![7; 100_000]);
        }
        desk.json("grade");
    }
    let models =
        glob::glob(desk.path("runs/referee/sources/*/*/model.bin").to_str().unwrap()).unwrap();
    let inodes: Vec<u64> = models.map(|path| path.unwrap().metadata().unwrap().ino()).collect();
    assert_eq!(inodes, [inodes[0]; 4]);
}

#[test]
fn verify_checks_the_kept_sources_and_cases() {
    let desk = contest(&ONE_BOARD.replace("bots/*", "sh bots/right.sh\", \"bots/wrong.sh"));
    for pattern in ["sources/*/right-*/*", "sources/*/wrong-*/*", "store/*"] {
        desk.json("grade");
        let verify = || desk.run(&format!("replay --verify {RUN}"));
        verify().exits(0);
        let mut found = glob::glob(desk.path(RUN).join(pattern).to_str().unwrap()).unwrap();
        let kept = found.next().unwrap().unwrap();
        fs::write(&kept, "forged").unwrap();
        verify().exits(1).says("this kept input has changed");
        fs::remove_dir_all(kept.parent().unwrap()).unwrap();
        verify().exits(1).says("this kept input is missing");
    }
}

#[test]
fn pruning_removes_only_what_has_gone_unused() {
    let desk = Desk::new();
    let run = |line: &str| Ran::of(desk.command(line).env("REFEREE_CACHE_DIR", desk.path("cache")));
    let generate =
        |seed| run(&format!("bench external true --judge false --generator echo --seeds {seed}"));
    desk.write("cache/notes.txt", "not referee's");
    generate("1-3");
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(40 * 86_400);
    for item in fs::read_dir(desk.path("cache")).unwrap() {
        fs::File::open(item.unwrap().path()).unwrap().set_modified(long_ago).unwrap();
    }
    generate("2");
    run("cache --prune").exits(0).says("removed");
    assert_eq!(desk.read_all("cache/*/case"), ["2\n"]);
    assert_eq!(run("cache --prune --older-than 0s --json").json()["items"], 0);
    assert_eq!(desk.read_all("cache/*"), ["not referee's"]);
}

#[test]
fn a_large_case_is_kept_once_and_its_transcript_can_be_exported_whole() {
    let desk = Desk::new();
    let mut noise = vec![0; 1_100_000];
    blake3::Hasher::new().finalize_xof().fill(&mut noise);
    desk.write("big.in", &noise);
    desk.write("big.ans", "1100000");
    desk.write("small.in", "x");
    desk.write("small.ans", "1");
    let bench = "bench external 'wc -c' 'wc --bytes' --case big.in --case small.in --seed 1";
    for shard in 1..=2 {
        desk.json(&format!("{bench} --shard {shard}/2 --run-dir {shard}"));
    }
    desk.json("merge run 1 2");
    let files = glob::glob(desk.path("run/**/*").to_str().unwrap()).unwrap();
    let size: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(size < 1_650_000, "{size}");
    assert_eq!(desk.json("replay --verify run")["checked"], 4);
    desk.run("report run --outputs out").exits(0).says("wrote 4 files");

    let transcripts = rows(&desk.json("report run")["matches"], &["transcript"]);
    let elsewhere = Desk::new();
    for (name, transcript) in ["big", "small"].into_iter().zip(&transcripts) {
        fs::copy(desk.path(transcript), elsewhere.path(name)).unwrap();
    }
    elsewhere.run("replay --verify small").exits(0);
    elsewhere.run("replay --verify big").exits(2).says("replay --export");
    desk.run(&format!("replay {} --export {}", transcripts[0], elsewhere.path("whole").display()))
        .exits(0);
    elsewhere.run("replay --verify whole").exits(0).says("accepted");
    assert!(elsewhere.read("whole").contains("\"version\":2,"));
    assert!(elsewhere.command("replay whole --sent").output().unwrap().stdout == noise);
}

#[test]
fn a_case_that_a_kill_cut_short_in_the_store_is_taken_again() {
    let desk = Desk::new();
    desk.write("echo.sh", "cat");
    for name in ["1.in", "1.ans", "2.in", "2.ans"] {
        desk.write(&format!("cases/{name}"), &name[..1]);
    }
    let bench = "bench external echo.sh --case cases --run-dir run";
    desk.run(bench).exits(0);
    for file in desk.path("run/store").read_dir().unwrap() {
        std::fs::write(file.unwrap().path(), "").unwrap();
    }
    desk.run("replay --verify run").exits(1).says("has changed");
    desk.run(bench).exits(0);
    desk.run("replay --verify run").exits(0);
}
