//! Each match's seed, the command that repeats it, and a judge that ignores its seed.

use serde_json::Value;

use crate::support::Desk;

const BENCH: &str = "bench external a.sh b.sh --convention seats --judge judge.sh --run-dir run";

/// The judge sends each seat what `view` prints, and takes the answers for their points.
fn desk(view: &str) -> Desk {
    let desk = Desk::new();
    let ask =
        r"printf '###Input %s\n%s\n###Output %s 1\n' $seat $view $seat; read -r a; all=$all\ $a";
    desk.write(
        "judge.sh",
        format!(
            "read start; view=$({view}); for seat in 0 1; do {ask}; done; echo \"###Scores$all\""
        ),
    );
    desk.write("a.sh", "read view; echo $view");
    desk.write("b.sh", "read view; echo $REFEREE_SEED");
    desk
}

#[test]
fn the_host_is_given_each_seed_and_a_command_that_repeats_the_match_as_it_was() {
    let desk = desk("echo $REFEREE_CASE_SEED");
    let ran = desk.run(&format!("{BENCH} --cases 4 --param N=1 --json-lines")).exits(0);
    assert!(!ran.stderr.contains("ignore"), "{}", ran.stderr);
    let line: Value = serde_json::from_str(ran.stdout.lines().next().unwrap()).unwrap();
    let (seed, repeat) = (line["seed"].as_str().unwrap(), line["repeat"].as_str().unwrap());
    let points =
        |result: &Value| [0, 1].map(|seat| result["seats"][seat]["points"].as_f64().unwrap());
    assert!(points(&line).contains(&seed.parse().unwrap()), "{line:#}");
    for format in ["json", "csv", "html"] {
        let says = |flags: &str, text: &str| {
            desk.run(&format!("report run --format {format} {flags}"))
                .exits(0)
                .stdout
                .contains(text)
        };
        assert!(says("", seed) && !says("--public", seed), "{format}");
        assert!(format == "html" || says("", repeat) && !says("--public", "--again"), "{format}");
    }
    ["a.sh", "b.sh", "judge.sh"].iter().for_each(|name| drop(desk.write(name, "exit 1")));
    let again = desk.run(&format!("{} --json", repeat.strip_prefix("referee ").unwrap())).exits(0);
    assert_eq!((points(&again.json()), &*again.stderr), (points(&line), ""));
    let transcript = line["transcript"].as_str().unwrap();
    desk.run(&format!("replay '{transcript}'")).says(&format!("seed {seed}; repeat: {repeat}"));
    assert_eq!(desk.run(&format!("replay '{transcript}' --json")).json()["seed"], seed);
}

#[test]
fn a_failure_is_shown_with_its_seed_and_its_command() {
    let desk = Desk::new();
    desk.write("crash.sh", "exit 1");
    let ran = desk.run("bench maze crash.sh --seeds 41 --run-dir run");
    let (_, command) = ran.stdout.split_once("seed 41; repeat: referee ").expect(&ran.stdout);
    desk.run(command.lines().next().unwrap()).exits(1).says("crashed").says("none differs");
    desk.run("report run --format junit").says("seed 41; repeat: ");
}

#[test]
fn a_judge_that_ignores_its_seed_gets_a_note() {
    for (view, how) in [("date +%N", "began differently"), ("echo 7", "were the same match")] {
        desk(view)
            .run(&format!("{BENCH} --cases 4"))
            .exits(0)
            .says("seems to ignore its seed")
            .says(how);
    }
}
