//! `Contest` and `Run`, against what the commands say of the same contest.

use referee::game::{
    Case, Game, Games, InputError, Opening, Outcome, Rng, Rules, State, Style, Verdict,
};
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

/// A game that wants a number, and panics on any other line.
struct Careless;

impl Game for Careless {
    fn name(&self) -> &'static str {
        "careless"
    }

    fn about(&self) -> &'static str {
        "Write a number"
    }

    fn style(&self) -> Style {
        Style::Dialogue
    }

    fn version(&self) -> Option<&'static str> {
        Some("1")
    }

    fn generate(&self, _: &Rules, _: &mut Rng) -> Result<Case, InputError> {
        Ok(Case::new("go\n"))
    }

    fn start(&self, _: &str, _: &Rules) -> Result<Box<dyn State>, InputError> {
        Ok(Box::new(Self))
    }
}

impl State for Careless {
    fn open(&mut self) -> Opening {
        Opening::input("go\n")
    }

    fn receive(&mut self, line: &[u8], _: &mut Vec<u8>) -> Option<Outcome> {
        let number: u32 = String::from_utf8_lossy(line).trim().parse().unwrap();
        Some(Outcome::new(Verdict::Accepted, format!("it is {number}")).score(1.0))
    }
}

#[test]
fn a_match_in_which_the_game_panics_has_a_result_and_a_transcript() {
    let desk = Desk::new();
    let bot = desk.write("a.sh", "echo word; cat > /dev/null");
    let game = referee::Match::new(std::sync::Arc::new(Careless), bot).helper(REFEREE);
    let outcome = game.transcript(desk.path("t.jsonl")).play().unwrap().outcome;
    assert!(outcome.verdict == Verdict::RefereeError && outcome.message.contains("panicked"));
    let transcript = desk.read("t.jsonl");
    assert!(transcript.contains("word") && transcript.contains("referee-error"), "{transcript}");
}

#[test]
fn an_entry_that_makes_a_game_panic_is_held_and_the_others_are_ranked() {
    let desk = Desk::new();
    desk.write("a.sh", "echo word; cat > /dev/null");
    desk.write("b.sh", "echo 1; cat > /dev/null");
    let file =
        desk.write("referee.toml", "[[task]]\ngame = 'careless'\nentries = ['*.sh']\ncases = 2");
    let contest = Contest::open(&Games::new().with(Careless), file).unwrap().helper(REFEREE);
    let run = contest.jobs(1).grade(|_| {}).unwrap();
    let ranks = run.tasks()[0].standings.iter().map(|entry| (&*entry.name, entry.rank));
    assert_eq!(Vec::from_iter(ranks), [("b", Some(1)), ("a", None)]);
}
