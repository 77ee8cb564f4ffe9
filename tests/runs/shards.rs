//! `--shard` and `merge`. `tests/slurm/run` tests `--slurm` on a real Slurm.

use crate::support::Ran;
use crate::{ONE_BOARD, contest, rows, varied_contest};

#[test]
fn merged_shards_equal_one_run_in_any_order() {
    let desk = varied_contest(4);
    desk.json("grade --run-dir whole");
    let played = [1, 2, 3]
        .map(|shard| desk.counts(&format!("grade --shard {shard}/3 --run-dir {shard}"))[0]);
    assert_eq!(played, [6, 5, 5]);
    for (out, shards) in [("a", "1 2 3"), ("b", "3 1 3 2 1")] {
        assert_eq!(desk.counts(&format!("merge {out} {shards}")), [16, 0]);
        assert_eq!(desk.results(out), desk.results("whole"));
    }
    assert_eq!(desk.read("a/journal.jsonl"), desk.read("b/journal.jsonl"));
    assert_eq!(desk.counts("merge a 1 2 3"), [0, 16]);
    assert_eq!(desk.read_all("a/sources/*/*/*"), desk.read_all("whole/sources/*/*/*"));
    assert_eq!(desk.json("replay --verify a")["checked"], 16);
    assert_eq!(desk.counts("grade --run-dir a"), [0, 16]);
}

#[test]
fn a_merged_bench_equals_one_run_and_knows_its_hosts() {
    let desk = contest("");
    let bench = "bench takuzu builtin:reference bots/wrong.sh --cases 7 --case board.txt --seed 3";
    desk.json(&format!("{bench} --run-dir whole"));
    for shard in 1..=2 {
        desk.json(&format!("{bench} --shard {shard}/2 --run-dir {shard}"));
    }
    let host = desk.json("report 2")["matches"][0]["host"].to_string();
    desk.write(
        "2/journal.jsonl",
        desk.read("2/journal.jsonl").replace(&format!("\"host\":{host}"), "\"host\":\"far\""),
    );
    desk.json("merge all 2 1");
    assert_eq!(desk.results("all"), desk.results("whole"));
    let hosts = rows(&desk.json("report all")["matches"], &["host"]);
    assert_eq!(hosts.iter().filter(|host| *host == "far").count(), 8);
    assert_eq!(desk.counts("bench takuzu builtin:reference --baseline all"), [8, 0]);
}

#[test]
fn missing_unfinished_and_foreign_shards_are_refused_by_name() {
    let desk = varied_contest(2);
    desk.json("grade --shard 1/4 --run-dir one");
    desk.json("grade --shard 3/4 --run-dir three --task maze");
    let gaps = "shard 2/4 is missing; shard 3/4 in three is unfinished; shard 4/4 is missing";
    desk.run("merge out one three").exits(2).says(gaps);
    for (flags, cause) in
        [("--seed 8", "the seeds differ"), ("--memory 1GiB", "in task takuzu, entry right differs")]
    {
        desk.json(&format!("grade --shard 2/4 --run-dir two {flags}"));
        desk.run("merge out one two")
            .exits(2)
            .says(&format!("two: this is of another plan than one: {cause}"));
    }
    assert!(!desk.path("out").exists());
    desk.json("grade --run-dir whole");
    desk.run("merge two whole").exits(2).says("another plan");
    desk.run("merge bots whole").exits(2).says("not a run folder");
}

#[test]
fn shards_need_a_seed_only_if_their_cases_do() {
    let desk = contest(ONE_BOARD);
    assert_eq!(desk.json("grade --shard 1/2")["run"], "runs/referee-shard-1-of-2");
    desk.json("grade --shard 2/2");
    assert_eq!(
        desk.counts("merge runs/referee runs/referee-shard-1-of-2 runs/referee-shard-2-of-2"),
        [2, 0]
    );
    desk.write("referee.toml", format!("{ONE_BOARD}cases = 1"));
    desk.run("grade --shard 1/2").exits(2).says("--shard needs a --seed");
    desk.run("grade --shard 1/2 --seed ''").exits(2).says("--seed is empty");
    desk.run("grade").exits(0).says("drew --seed");
    for shard in ["0/2", "3/2", "1"] {
        desk.run(&format!("grade --shard {shard}")).exits(2).says("use I/N");
    }
}

#[test]
fn slurm_says_what_it_lacks() {
    let desk = contest("[[task]]\ngame = 'takuzu'\nentries = ['builtin:reference']");
    let ran = Ran::of(desk.command("grade --slurm 2").env("PATH", "/nonexistent"));
    ran.exits(3).says("cannot run sbatch, which --slurm needs");
}

#[test]
fn a_kill_is_held_against_an_entry_only_if_its_slurm_task_survived() {
    for (played_by_task, counts) in [(3, [0, 3]), (0, [1, 2])] {
        let desk = contest(&format!("seed = 1{ONE_BOARD}"));
        desk.write("bots/killed.sh", "kill -KILL $$");
        desk.json("grade --entry right");
        desk.json("grade --shard 1/1 --run-dir runs/referee/shards/1");
        // A task that is lost never writes its counts.
        desk.edit(
            "runs/referee/shards/1/plan.json",
            "\"played\": 3",
            &format!("\"played\": {played_by_task}"),
        );
        assert_eq!(desk.counts("grade"), counts);
        assert!(!desk.path("runs/referee/shards").exists());
    }
}

#[test]
fn merging_again_takes_what_a_shard_has_played_again_and_no_more() {
    let desk = contest(ONE_BOARD);
    desk.run("grade --shard 1/2 --run-dir 1 --entry wrong").says("shard 1/2 has 1 match left");
    for shard in 1..=2 {
        desk.json(&format!("grade --shard {shard}/2 --run-dir {shard}"));
    }
    desk.json("merge all 1 2");
    desk.json("grade --shard 1/2 --run-dir 1 --fresh");
    assert_eq!(desk.counts("merge all 1 2"), [1, 1]);
    desk.json("grade --run-dir all --fresh");
    assert_eq!(desk.counts("merge all 1 2"), [0, 2]);
    assert_eq!(desk.json("replay --verify all")["checked"], 5);
    std::fs::remove_dir_all(desk.path("2/transcripts")).unwrap();
    desk.run("merge other 1 2").exits(2).says("this transcript of a shard is missing");
    assert!(!desk.path("other").exists());
}
