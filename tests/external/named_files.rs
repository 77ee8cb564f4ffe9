//! Programs that read and write named files, and not their standard streams.

use crate::support::{Desk, Ran};

const FILES: &str = "--input-file pair.in --answer-file pair.out";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("1.in", b"\xff\x00 bytes\n");
    desk.write("1.ans", b"\xff\x00 bytes\n");
    desk.write("copy.sh", "echo noise; cat pair.in > pair.out");
    desk.write("same.sh", "cmp - \"$2\" && exit 42; exit 43");
    // What its author's last trial left must not stand in for the case or for the answer.
    desk.write("stale/main.sh", "cat pair.in");
    desk.write("stale/pair.in", "old");
    desk.write("stale/pair.out", b"\xff\x00 bytes\n");
    desk
}

fn play(desk: &Desk, words: &str) -> Ran {
    desk.run(&format!("play external {words} --case 1.in --transcript match.jsonl"))
}

#[test]
fn the_case_is_in_one_file_and_the_answer_is_taken_from_the_other() {
    let desk = desk();
    for judge in ["", "--judge same.sh"] {
        play(&desk, &format!("copy.sh {FILES} {judge}")).exits(0);
        desk.run("replay --verify match.jsonl").exits(0);
        play(&desk, &format!("stale {FILES} {judge}")).exits(1).says("bad-output").says("pair.out");
        desk.run("replay --verify match.jsonl").exits(0);
        play(&desk, &format!("stale --input-file pair.in {judge}")).exits(0);
    }
}

#[test]
fn files_that_cannot_work_are_refused() {
    let desk = desk();
    play(&desk, "copy.sh --input-file ../pair.in").exits(2).says("a plain file name");
    play(&desk, "copy.sh --input-file a --answer-file a").exits(2).says("two files");
    play(&desk, &format!("copy.sh {FILES} --judge same.sh --interactive"))
        .exits(2)
        .says("talks with");
    desk.write("1.in", vec![b'x'; 600_000]);
    play(&desk, &format!("copy.sh {FILES} --output-limit 1MiB"))
        .exits(3)
        .says("raise --output-limit");
}
