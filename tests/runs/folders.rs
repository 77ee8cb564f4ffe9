//! What a run's folder holds, and what it refuses.

use crate::support::skip;
use crate::{JOURNAL, ONE_BOARD, RUN, contest, right, rows};

#[test]
fn a_drawn_seed_is_printed_and_remembered() {
    let desk = contest(&format!("{ONE_BOARD}cases = 1"));
    let first = desk.run("grade --json").exits(0);
    let seed = first.json()["seed"].as_str().unwrap().to_owned();
    assert_eq!(seed.len(), 32);
    first.says(&format!("drew --seed {seed}"));
    assert_eq!(desk.counts("grade"), [0, 4]);
    assert_eq!(desk.json("grade --fresh")["seed"], seed);
    assert_ne!(desk.json("grade --run-dir other")["seed"], seed);
}

#[test]
fn transcripts_are_kept_as_asked() {
    let desk = contest(ONE_BOARD);
    for (which, kept) in
        [("all", [true, true]), ("failed", [false, true]), ("none", [false, false])]
    {
        desk.run(&format!("grade --transcripts {which} --run-dir {which}")).exits(0);
        let paths = rows(&desk.json(&format!("report {which}"))["matches"], &["transcript"]);
        assert_eq!([0, 1].map(|entry| desk.path(&paths[entry]).is_file()), kept, "{which}");
        let files = desk.read_all(&format!("{which}/transcripts/*/*/*")).len();
        assert_eq!(files, kept.iter().filter(|is_kept| **is_kept).count());
    }
    assert_eq!(desk.read_all("none/sources/takuzu/right-*/right.sh"), [right()]);
}

#[test]
fn a_folder_that_is_not_a_run_is_never_written() {
    let desk = contest(ONE_BOARD);
    desk.write("other/plan.json", "{}");
    desk.write("diary/journal.jsonl", "dear diary");
    for folder in ["bots", "other", "diary", "board.txt"] {
        let before = desk.read_all(&format!("{folder}/*"));
        desk.run(&format!("grade --run-dir {folder}")).exits(2).says("not a run folder");
        desk.run(&format!("report {folder}")).exits(2).says("not a run folder");
        assert_eq!(desk.read_all(&format!("{folder}/*")), before);
    }
}

#[test]
fn a_later_format_is_refused_by_its_version() {
    let desk = contest(ONE_BOARD);
    desk.run("grade").exits(0);
    desk.edit("runs/referee/plan.json", "\"version\": 2", "\"version\": 3");
    for line in ["grade", "report runs/referee"] {
        desk.run(line).exits(2).says("format version 3");
    }
}

#[test]
fn a_damaged_line_costs_only_its_own_match() {
    let desk = contest(ONE_BOARD);
    desk.run("grade").exits(0);
    let results = desk.results(RUN);
    desk.edit(JOURNAL, "{", "\0");
    desk.run(&format!("report {RUN}")).exits(0).says("line 1 of the journal is damaged");
    assert_eq!(desk.counts("grade"), [1, 1]);
    assert_eq!(desk.results(RUN), results);
}

#[test]
fn a_long_journal_is_read_in_order_and_up_to_its_last_whole_line() {
    let desk = contest(ONE_BOARD);
    desk.run("grade").exits(0);
    let (results, filler) = (desk.results(RUN), "{\"void\":[]}\n".repeat(70_000));
    desk.write(JOURNAL, format!("{filler}damaged\n{}{filler}{{\"torn", desk.read(JOURNAL)));
    desk.run(&format!("report {RUN}")).exits(0).says("line 70001 of the journal is damaged");
    assert_eq!(desk.counts("grade"), [0, 2]);
    assert_eq!(desk.results(RUN), results);
}

#[test]
fn no_entry_can_read_the_run_the_contest_or_a_rival() {
    let desk = contest(&format!("{ONE_BOARD}allow-read = '.'"));
    let paths =
        ["runs/referee/plan.json", "referee.toml", "board.txt", "bots/right.sh", "maze.txt"];
    let tries = paths.map(|path| {
        format!("[ -n \"$(cat '{}')\" ] && printf '{path} '\n", desk.path(path).display())
    });
    desk.write("bots/nosy.sh", tries.concat());
    desk.json("grade");
    let nosy = desk.json(&format!("report {RUN} --entry nosy"))["matches"][0].take();
    if nosy["isolation"]["landlock"] != true {
        return skip("Landlock");
    }
    assert!(nosy["message"].as_str().unwrap().contains("\"maze.txt"), "{nosy}");
}

#[test]
fn progress_is_plain_lines_off_a_terminal() {
    let ran = contest(ONE_BOARD).run("grade").exits(0);
    assert!(ran.stderr.ends_with("2/2 done, 1 failed\n"), "{}", ran.stderr);
    assert!(!(ran.stderr + &ran.stdout).contains(['\x1b', '\r']));
}
