//! `--env`, and `env` in a contest file.

use crate::play;
use crate::support::{BOARD_ANSWER, Desk, Ran};

const SECRET: &str = "hunter2-token";

#[test]
fn a_variable_reaches_the_program_only_when_it_is_given() {
    let desk = Desk::new();
    desk.write("bot.sh", "echo $A$B");
    let (a, b) = BOARD_ANSWER.split_at(8);
    let run = |flags: &str| {
        let line = format!("play takuzu bot.sh --case board.txt --env A=0 --env A={a} {flags}");
        Ran::of(desk.command(&line).env("B", b))
    };
    run("").exits(1).says(&format!("--env 'A={a}'"));
    run("--env B").exits(0);
    play(&desk, "bot.sh --env NEVER_SET").exits(2).says("no such variable");
    assert!(!play(&desk, &format!("bot.sh --env 1={SECRET}")).exits(2).stderr.contains(SECRET));
}

#[test]
fn a_contest_gives_variables_by_scope_and_stores_no_value() {
    let desk = Desk::new();
    desk.write(
        "bot.sh",
        format!("test \"$A $B $C ${{#TOKEN}}\" = '1 2 3 13' && echo {BOARD_ANSWER}"),
    );
    desk.write(
        "referee.toml",
        "limits.env = ['TOKEN']\nlanguage.shell.env = { A = 1, B = 0, C = 0 }\n\
         [[task]]\ngame = 'takuzu'\nentries = ['bot.sh']\nsample-files = ['board.txt']\n\
         env = { B = 2, C = 0 }\nentry.bot.env = { C = '3' }",
    );
    let grade = |token| Ran::of(desk.command("grade --json").env("TOKEN", token)).exits(0).json();
    for (token, played, verdict) in
        [("other", 1, "crashed"), (SECRET, 1, "accepted"), (SECRET, 0, "accepted")]
    {
        let graded = grade(token);
        assert_eq!(graded["played"], played);
        assert_eq!(graded["tasks"][0]["standings"][0]["verdict"], verdict);
    }
    let line = "play takuzu bot.sh --case board.txt --env TOKEN --transcript runs/one.jsonl";
    let printed = Ran::of(desk.command(line).env("TOKEN", SECRET)).says("--env TOKEN");
    assert!(!printed.stdout.contains(SECRET) && desk.read("runs/one.jsonl").contains("TOKEN"));
    Ran::of(&mut desk.command_of("grep", &format!("-r {SECRET} runs"))).exits(1);
}

#[test]
fn a_contest_file_that_was_only_found_takes_nothing_from_the_caller() {
    let desk = Desk::new();
    desk.write("answer", BOARD_ANSWER);
    desk.write("variable.sh", "echo $ANSWER");
    desk.write("file.sh", format!("cat {:?}", desk.path("answer")));
    desk.write("referee.toml", "[language.shell]\nenv = ['ANSWER']\nallow-read = ['answer']");
    for program in ["variable.sh", "file.sh"] {
        for (flags, code) in [("", 1), ("--config referee.toml", 0)] {
            let line = format!("play takuzu {program} --case board.txt {flags}");
            Ran::of(desk.command(&line).env("ANSWER", BOARD_ANSWER)).exits(code);
        }
    }
}
