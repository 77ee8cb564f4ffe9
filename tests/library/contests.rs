//! `Contest` and `Run`, against what the commands say of the same contest.

use referee::game::Games;
use referee::{Contest, Error, GradeEvent, Run, Transcript};
use serde_json::json;

use crate::support::{Desk, REFEREE, project};

const CONTEST: &str = "seed = 5
[[task]]
game = 'maze'
entries = ['quits.sh', 'builtin:explorer', 'builtin:wall-follower']
cases = 3
[[task]]
game = 'light-cycles'
entries = ['quits.sh', 'builtin:reference', 'builtin:random']
cases = 3
";

fn contest(desk: &Desk, text: &str) -> Contest {
    desk.write("quits.sh", "exit 0\n");
    Contest::open(&Games::builtin(), desk.write("referee.toml", text)).unwrap().helper(REFEREE)
}

#[test]
fn standings_and_ratings_are_those_of_the_report() {
    let desk = Desk::new();
    let run = contest(&desk, CONTEST).set("radius", 2).grade(|_| {}).unwrap();
    // The command finds nothing to play, so both made the same plan.
    let report = desk.run("grade --radius 2 --json").exits(0).json();
    assert_eq!(report["played"], 0);
    assert_eq!(run.tasks().len(), 2);
    for (task, printed) in run.tasks().iter().zip(report["tasks"].as_array().unwrap()) {
        assert_eq!(task.standings.len(), 3);
        for (entry, row) in task.standings.iter().zip(printed["standings"].as_array().unwrap()) {
            let rating = entry.rating.map(|rating| (rating.elo, rating.wins, rating.losses));
            let own = json!([entry.name, entry.rank, entry.score, entry.accepted, entry.cases]);
            assert_eq!(
                own,
                json!([row["entry"], row["rank"], row["score"], row["accepted"], row["cases"]])
            );
            let printed =
                (task.game == "light-cycles").then(|| [&row["elo"], &row["wins"], &row["losses"]]);
            assert_eq!(json!(rating), json!(printed));
        }
    }
    let overall = run.overall().iter().map(|one| json!([one.name, one.rank, one.points]));
    let printed = report["overall"].as_array().unwrap().iter();
    let printed = printed.map(|row| json!([row["entry"], row["rank"], row["points"]]));
    assert_eq!(Vec::from_iter(overall), Vec::from_iter(printed));
    assert!(run.path().join("report.html").is_file());
}

#[test]
fn each_match_is_an_event_once_and_its_transcript_is_there() {
    let desk = Desk::new();
    let contest = contest(&desk, CONTEST).run_dir(desk.path("own")).jobs(1);
    let (mut due, mut seen) = (None, Vec::new());
    let observe = |event| match event {
        GradeEvent::Started { matches, .. } => due = Some(matches),
        GradeEvent::Played(played) => {
            let stored = Transcript::open(played.transcript.as_ref().unwrap()).unwrap();
            assert_eq!(stored.result().unwrap().outcome, played.outcome);
            assert!(stored.programs().eq(played.seats.iter().map(|seat| &*seat.name)));
            seen.push((played.task, played.case, played.entry));
        }
        _ => {}
    };
    contest.grade(observe).unwrap();
    let run = Run::open(desk.path("own")).unwrap();
    let stored = run.matches().map(Result::unwrap).map(|one| (one.task, one.case, one.entry));
    assert_eq!((due, seen), (Some(9 + 18), stored.collect()));
    contest.grade(|event| assert!(!matches!(event, GradeEvent::Played(_)), "{event:?}")).unwrap();
}

#[test]
fn an_entry_cannot_read_the_run_that_does_not_exist_yet() {
    let desk = Desk::new();
    desk.write("1.in", "");
    desk.write("1.ans", "closed\n");
    let journal = desk.path("deep/er/run/journal.jsonl");
    desk.write(
        "spy.sh",
        format!("cat {} > /dev/null && echo open || echo closed\n", journal.display()),
    );
    let task = "[[task]]\ngame = 'external'\nentries = ['spy.sh']\ncase-files = ['1.in']\nallow-read = ['.']";
    let contest = contest(&desk, task).run_dir(journal.parent().unwrap());
    let accepted =
        |contest: Contest| contest.grade(|_| {}).unwrap().tasks()[0].standings[0].accepted;
    assert_eq!([accepted(contest.clone()), accepted(contest.set("sandbox", "off"))], [1, 0]);
}

#[test]
fn bad_input_is_an_error_with_its_place() {
    let desk = Desk::new();
    let open =
        |text: &str| Contest::open(&Games::builtin(), desk.write("bad.toml", text)).map(drop);
    let grade = |contest: Contest| contest.grade(|_| {}).map(drop);
    for (result, cause) in [
        (open("[[task]]\ngame = 'maz'"), "bad.toml: line 2"),
        (grade(contest(&desk, CONTEST).set("radios", 2)), "radios"),
        (grade(contest(&desk, &format!("{CONTEST}time = 5"))), "referee.toml: line 10"),
        (Run::open(desk.path("nowhere")).map(drop), "nowhere"),
    ] {
        match result {
            Err(Error::Input(error)) => assert!(error.to_string().contains(cause), "{error}"),
            other => panic!("{other:?} in place of {cause}"),
        }
    }
}

#[test]
fn the_runs_of_earlier_releases_open_and_verify() {
    let plans = glob::glob(&project("tests/formats/v*/**/plan.json")).unwrap();
    let runs =
        Vec::from_iter(plans.map(|plan| Run::open(plan.unwrap().parent().unwrap()).unwrap()));
    assert!(runs.len() >= 2);
    for run in runs {
        assert!(run.tasks().iter().all(|task| !task.standings.is_empty()));
        for path in run.matches().filter_map(|played| played.unwrap().transcript) {
            let found = Transcript::open(&path).unwrap().verify(&Games::builtin()).unwrap();
            assert!(found.agrees, "{}: {}", path.display(), found.message);
        }
    }
}
