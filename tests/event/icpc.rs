//! ICPC's standings on seeded histories, against an oracle that knows only the rules.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::hall::{API, Hall, Party, RIGHT, SUM, WRONG, event, invite, task};
use crate::lines;

const TEAMS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const TASKS: [&str; 3] = ["x", "y", "z"];
const RULES: &str = "start = 2020-01-01T10:00:00+01:00\nend = 2020-01-01T11:00:00+01:00\nranking = 'icpc'\nfreeze = '20m'";
const FREEZE_SECOND: u32 = 40 * 60;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Right,
    Wrong,
    Unbuilt,
}

struct Try {
    team: usize,
    task: usize,
    second: u32,
    kind: Kind,
}

/// `RANK TEAM SOLVED PENALTY` for each team, best first, from the tries that are seen.
fn oracle(history: &[Try], penalty: u32, is_seen: impl Fn(&Try) -> bool) -> Vec<String> {
    let mut in_order = Vec::from_iter(history.iter().filter(|one| is_seen(one)));
    in_order.sort_by_key(|one| one.second);
    let (mut rejected, mut is_solved, mut totals) = ([[0; 3]; 6], [[false; 3]; 6], [(0, 0, 0); 6]);
    for &Try { team, task, second, kind } in in_order {
        match kind {
            _ if is_solved[team][task] => {}
            Kind::Unbuilt => {}
            Kind::Wrong => rejected[team][task] += 1,
            Kind::Right => {
                is_solved[team][task] = true;
                totals[team] = (
                    totals[team].0 - 1,
                    totals[team].1 + second / 60 + penalty * rejected[team][task],
                    second / 60,
                );
            }
        }
    }
    let rank = |team: usize| 1 + totals.iter().filter(|other| **other < totals[team]).count();
    let mut teams = Vec::from_iter(0..TEAMS.len());
    teams.sort_by_key(|&team| rank(team));
    teams
        .iter()
        .map(|&team| {
            format!("{} {} {} {}", rank(team), TEAMS[team], -totals[team].0, totals[team].1)
        })
        .collect()
}

fn from_api(hall: &Hall, party: &Party) -> Vec<String> {
    let line = |row: &Value| {
        let time = Vec::from_iter(
            row[2]["total_time"]
                .as_str()
                .unwrap()
                .split(':')
                .take(2)
                .map(|part| part.parse::<u32>().unwrap()),
        );
        format!(
            "{} {} {} {}",
            row[0],
            row[1].as_str().unwrap(),
            row[2]["num_solved"],
            60 * time[0] + time[1]
        )
    };
    hall.scoreboard(party).iter().map(line).collect()
}

fn from_report(report: &Value) -> Vec<String> {
    lines(&report["overall"], &["rank", "entry", "solved", "penalty"])
}

#[test]
fn standings_agree_with_an_oracle_before_during_and_after_a_thaw() {
    let mut steps = 0;
    for seed in 0..5 {
        let (mut rng, penalty) =
            (ChaCha8Rng::seed_from_u64(seed), [20, 0, 5, 20, 1][seed as usize]);
        // Few different minutes make many ties, and the freeze's own second is among the times.
        let history = Vec::from_iter((0..36).map(|_| Try {
            team: rng.random_range(0..5),
            task: rng.random_range(0..3),
            second: rng.random_range(0..6) * 600 + [0, 59][rng.random_range(0..2)],
            kind: [Kind::Right, Kind::Right, Kind::Wrong, Kind::Wrong, Kind::Unbuilt]
                [rng.random_range(0..5)],
        }));
        let desk = event(
            &format!("{RULES}\npenalty = '{penalty}m'"),
            &String::from_iter(TASKS.map(|name| task(name, SUM))),
        );
        let (_, hall, public) = (invite(&desk, TEAMS), Hall::open(&desk), Party::default());
        for one in &history {
            let time = format!("2020-01-01T09:{:02}:{:02}Z", one.second / 60, one.second % 60);
            let file = [("a.sh", RIGHT), ("a.sh", WRONG), ("a.c", "#error\n")][one.kind as usize];
            hall.enter(TEAMS[one.team], TASKS[one.task], &time, file);
        }
        hall.settle();
        let (whole, frozen) = (
            oracle(&history, penalty, |_| true),
            oracle(&history, penalty, |one| one.second < FREEZE_SECOND),
        );
        assert_eq!(
            (from_api(&hall, &hall.host), from_api(&hall, &public)),
            (whole.clone(), frozen.clone()),
            "seed {seed}"
        );
        assert_eq!(from_report(&desk.run("report --public --json").exits(0).json()), frozen);
        assert_eq!(from_report(&desk.run("grade --run-dir fresh --json").exits(0).json()), whole);

        let mut revealed = Vec::new();
        loop {
            let is_seen =
                |one: &Try| one.second < FREEZE_SECOND || revealed.contains(&(one.team, one.task));
            let expected = oracle(&history, penalty, is_seen);
            let is_pending = |&(team, task): &(usize, usize)| {
                let own = || history.iter().filter(|one| (one.team, one.task) == (team, task));
                own().any(|one| !is_seen(one))
                    && !own().any(|one| is_seen(one) && one.kind == Kind::Right)
            };
            let from_bottom = expected
                .iter()
                .rev()
                .map(|row| TEAMS.iter().position(|team| row.contains(team)).unwrap());
            let next =
                from_bottom.flat_map(|team| [0, 1, 2].map(|task| (team, task))).find(is_pending);
            crate::support::wait_until(
                &format!("the table of seed {seed} is {expected:?}"),
                || from_api(&hall, &public) == expected,
            );
            let told =
                next.map(|(team, task)| json!({ "entrant": TEAMS[team], "task": TASKS[task] }));
            assert_eq!(hall.order("reveal", json!({}))["revealed"], json!(told), "seed {seed}");
            let Some(next) = next else { break };
            revealed.push(next);
        }
        steps += revealed.len();
        hall.wait_for(&public, &format!("{API}/state"), |state| {
            state["thawed"].is_string() && state["finalized"].is_string()
        });
        assert_eq!(from_api(&hall, &public), whole);
        assert_eq!(from_report(&desk.run("report fresh --public --json").exits(0).json()), whole);
    }
    assert!(steps >= 10, "the histories had only {steps} steps of a thaw");
}
