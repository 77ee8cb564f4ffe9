use referee::game::{Games, Rules};

use crate::support::{Desk, project};

fn sample(path: &str) -> String {
    shell_words::quote(&project(path)).into_owned()
}

#[test]
fn a_failure_is_found_shrunk_saved_and_repeatable_in_every_game() {
    let table = [
        ("maze", "builtin:wall-follower".to_owned()),
        ("takuzu", sample("bots/takuzu/ignores_repeats.c")),
        ("centrosymmetric", sample("bots/centrosymmetric/corners_only.c")),
        ("maze-engine", sample("bots/maze-engine/ignores_moves.sh")),
    ];
    for (name, program) in table {
        let desk = Desk::new();
        let hunt = |jobs| {
            desk.run(&format!("hunt {name} {program} --seed 1 --jobs {jobs} --json"))
                .exits(1)
                .json()
        };
        let (found, in_parallel) = (hunt(1), hunt(4));
        assert_eq!(found["found"], true);
        assert_eq!(
            (&found["case"], &found["tried"]),
            (&in_parallel["case"], &in_parallel["tried"])
        );
        assert_eq!(found["case"], desk.read(found["file"].as_str().unwrap()));
        let repeat = format!(
            "{} --json",
            found["repeat"].as_str().unwrap().strip_prefix("referee ").unwrap()
        );
        assert_eq!(desk.run(&repeat).exits(1).json()["verdict"], found["verdict"]);

        let game = Games::builtin().get(name).unwrap();
        for simpler in
            game.simpler(found["case"].as_str().unwrap(), &Rules::new(&*game, []).unwrap())
        {
            desk.write(found["file"].as_str().unwrap(), &simpler);
            assert_ne!(desk.run(&repeat).code, Some(1), "{name} still fails {simpler}");
        }
    }
}

#[test]
fn a_right_program_leaves_nothing_to_find() {
    let result =
        Desk::new().run("hunt centrosymmetric builtin:reference --cases 30 --json").exits(0).json();
    assert_eq!((&result["found"], &result["tried"]), (&false.into(), &30.into()));
}

#[test]
fn nothing_is_saved_over_the_program_or_for_a_failed_build() {
    let desk = Desk::new();
    desk.write("bot/main.sh", "exit 1");
    desk.run("hunt takuzu bot --output bot/main.sh").exits(2).says("would overwrite the program");
    assert_eq!(desk.read("bot/main.sh"), "exit 1");
    desk.write("typo.c", "nonesuch");
    desk.run("hunt takuzu typo.c --output case.txt").exits(1).says("build-failed");
    assert!(!desk.path("case.txt").exists());
}

#[test]
fn an_entry_of_the_contest_plays_with_all_its_settings() {
    let desk = Desk::new();
    desk.write("half.sh", format!("answer={}\n", crate::support::BOARD_ANSWER));
    let task = "game = 'takuzu'\nentries = ['half.sh']\ncase-files = ['board.txt']\n";
    let whole = "entry.half = { footer = 'echo $answer; exit 1', ignore-exit-code = true }\n";
    desk.write("referee.toml", format!("[[task]]\n{task}{whole}[[task]]\nname = 'bare'\n{task}"));
    desk.run("play --entry half").exits(2).says("takuzu, bare; choose one with --task");
    desk.run("play --entry halv --task bare").exits(2).says("did you mean half?");
    desk.run("play --entry half --task bare").exits(1);
    desk.run("play takuzu --entry half --task takuzu").exits(0);
    // It knows one board, which is the task's file and comes first.
    let found = desk.run("hunt --entry half --task takuzu --seed 1 --json").exits(1).json();
    assert!(found["tried"].as_u64().unwrap() > 1, "{found}");
    let repeat = found["repeat"].as_str().unwrap().strip_prefix("referee ").unwrap();
    let again = desk.run(&format!("{repeat} --json")).exits(1).json();
    assert_eq!((&again["verdict"], &again["message"]), (&found["verdict"], &found["message"]));
}

#[test]
fn the_repeat_of_an_entry_with_an_outside_judge_runs() {
    let desk = Desk::new();
    desk.write("bob.sh", "echo 4");
    desk.write("judge.sh", "exit 43");
    desk.write("1.in", "2 3\n");
    let task = "game = 'external'\nentries = ['bob.sh']\ncase-files = ['1.in']";
    desk.write("referee.toml", format!("[[task]]\n{task}\nrules = {{ judge = 'judge.sh' }}"));
    let found = desk.run("hunt --entry bob --json").exits(1).json();
    let repeat = found["repeat"].as_str().unwrap().strip_prefix("referee ").unwrap();
    desk.run(repeat).exits(1).says("wrong-answer");
}
