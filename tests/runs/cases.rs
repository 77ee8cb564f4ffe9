//! Cases from folders, globs, generators and seeds.

use crate::optimising::{BENCH, problem, solver};
use crate::rows;
use crate::support::Desk;

fn scores(desk: &Desk, line: &str) -> Vec<String> {
    desk.json(line);
    rows(&desk.json("report run")["matches"], &["case", "score"])
}

#[test]
fn a_folder_or_a_glob_names_its_files_and_an_expanded_one_is_explained() {
    let (desk, _) = problem(2);
    solver(&desk, "sol.sh", "1");
    desk.write("in/1.ans", "");
    desk.write("in/.DS_Store", "");
    for case in ["in", "in/", "'in/*.txt'", "'in/*'"] {
        assert_eq!(
            scores(&desk, &format!("{BENCH} sol.sh --case {case}")),
            ["in/1.txt 10.0", "in/2.txt 100.0"]
        );
    }
    desk.run(&format!("{BENCH} sol.sh --case in/1.txt in/2.txt"))
        .exits(2)
        .says("name the folder: --case in");
    desk.run(&format!("{BENCH} sol.sh --case 'out/*'")).exits(2).says("matches no file");
}

#[test]
fn a_generator_makes_the_case_of_each_seed_once() {
    let (desk, _) = problem(0);
    solver(&desk, "sol.sh", "1");
    desk.write("gen.sh", "echo $(($1 * 10))");
    let bench = format!("{BENCH} sol.sh --generator");
    assert_eq!(
        scores(&desk, &format!("{bench} gen.sh --seeds 1-2,7")),
        ["1 10.0", "2 20.0", "7 70.0"]
    );
    assert_eq!(desk.counts(&format!("{bench} gen.sh --seeds 0-2")), [1, 2]);
    assert_eq!(desk.counts("bench external sol.sh --judge judge.sh --baseline run"), [3, 0]);
    assert_eq!(scores(&desk, &format!("{bench} 'echo 5{{seed}}' --seeds 3")), ["3 53.0"]);

    // Its output is cached, so even one that ignores its seed gives the same cases again.
    desk.write("gen.sh", "od -An -N3 -tu4 /dev/urandom");
    let drawn = scores(&desk, &format!("{bench} gen.sh --cases 2"));
    assert_eq!(scores(&desk, &format!("{bench} gen.sh --cases 3"))[..2], drawn);

    let task = "game = 'external'\njudge = 'judge.sh'\nentries = ['sol.sh']";
    desk.write("referee.toml", format!("[[task]]\n{task}\ngenerator = 'echo'\nseeds = '4-5'"));
    assert_eq!(scores(&desk, "grade --run-dir run"), ["4 4.0", "5 5.0"]);
    assert_eq!(desk.json("play --entry sol --seed 9")["score"], 9.0);
}

#[test]
fn a_generator_that_fails_stops_the_run_with_its_seed() {
    let (desk, _) = problem(0);
    solver(&desk, "sol.sh", "1");
    desk.write("gen.sh", "[ $1 -lt 3 ] || { echo too big >&2; exit 9; }; echo $1");
    desk.write("nosy.sh", format!("cat '{}'", desk.path("board.txt").display()));
    for (flags, cause) in [
        (
            "--generator gen.sh --seeds 0-9",
            "gen.sh: the generator failed on seed 3: it exited with",
        ),
        ("--generator gen.sh --seeds 4", "too big"),
        ("--generator true --seeds 4", "wrote no case"),
        ("--generator nosy.sh --seeds 4", "failed on seed 4"),
        ("--seeds 4", "nothing here takes a seed"),
        ("--generator gen.sh --seeds 9-0", "rising ranges"),
        ("--generator gen.sh --seeds 0-2000000000", "at most"),
    ] {
        desk.run(&format!("{BENCH} sol.sh {flags}")).exits(2).says(cause);
        assert!(!desk.path("run").exists());
    }
}

#[test]
fn the_seeds_of_a_built_in_game_are_those_of_play() {
    let desk = Desk::new();
    desk.json("bench maze builtin:explorer --size 5x5 --seeds 7 --run-dir run");
    let alone = desk.json("play maze builtin:explorer --size 5x5 --seed 7");
    assert_eq!(desk.json("report run")["matches"][0]["message"], alone["message"]);
}

#[test]
fn hunt_searches_generated_cases_and_names_the_worst() {
    let (desk, _) = problem(0);
    desk.write("sol.sh", "read n; [ $n != 6 ] && echo $n");
    desk.write("broken.sh", "exit 7");
    let broken = "hunt external sol.sh --judge broken.sh --generator echo --output broke.txt";
    desk.run(broken).exits(3).says("the case is saved as broke.txt");
    assert!(!desk.read("broke.txt").is_empty());
    desk.run(&broken.replace("broke.txt", "sol.sh/x")).exits(3).says("could not be saved");
    let hunt = "hunt external sol.sh --judge judge.sh --generator echo";
    for (objective, worst) in [("max", "1"), ("min", "5")] {
        assert_eq!(
            desk.json(&format!("{hunt} --seeds 1-5 --objective {objective}"))["worst"]["case"],
            worst
        );
    }
    let found = desk.run(&format!("{hunt} --seeds 1-9 --json")).exits(1).json();
    assert_eq!(found["case"], "6\n");
    desk.run(found["repeat"].as_str().unwrap().strip_prefix("referee ").unwrap())
        .exits(1)
        .says("crashed");
}
