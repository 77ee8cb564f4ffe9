//! Matches of several seats, watched and played.

use crate::pty::{DOWN, END, RIGHT, Window};
use crate::support::Desk;

const ARENA: &str = "+-------+\n|1     2|\n|       |\n|      3|\n+-------+\n";

/// A bot that logs and makes these moves, and then ends with `ending`.
fn rider(moves: &str, ending: &str) -> String {
    let view = "while read -r line && [ \"$line\" != . ]; do :; done";
    crate::script(&moves.replace(' ', "\n"), &format!("{view}; {ending}"))
}

fn desk_with_a_race() -> Desk {
    let desk = Desk::new();
    desk.write("arena.txt", ARENA);
    desk.write("ada.sh", rider("east east east", ""));
    desk.write("bob.sh", rider("west west north", ""));
    desk.write("cy.sh", rider("west", "echo doom >&2; exit 3"));
    desk.run("play light-cycles ada.sh bob.sh cy.sh --case arena.txt --transcript t.jsonl")
        .exits(1);
    desk
}

#[test]
fn every_seat_is_on_the_map_and_has_its_own_dialogue() {
    let desk = desk_with_a_race();
    let mut window =
        Window::of(Window::command(&desk, "replay t.jsonl --step 1 --seat 3"), (110, 30));
    window.shows("1 ada (rank 1) · 2 bob (rank 2) · 3 cy (rank 3)").shows("crashed: at move 2");
    window.shows("██1 1 · · · 2 2 ██").shows("██· · · · · 3 3 ██").shows("pondering west");
    window.press(RIGHT).shows("X 3 ");
    window.shows("stderr of step 2").shows("│doom");
    let colours = (2..28).flat_map(|row| (0..50).map(move |column| (row, column)));
    let colours = colours.filter_map(|(row, column)| window.screen().cell(row, column));
    let colours = colours.filter(|cell| cell.fgcolor() != vt100::Color::Default);
    let seats = colours.filter(|cell| ["1", "2", "3"].contains(&cell.contents()));
    let seats = seats.map(|cell| format!("{:?}", cell.fgcolor()));
    assert_eq!(std::collections::BTreeSet::from_iter(seats).len(), 3);
    window.press("c").shows("> seat 1").shows("pondering east").loses("doom");
    window.press("c").press(END).shows("accepted: ran into a wall in round 3").shows("step 3/3");
    window.shows("pondering north").press("q").exits(0);
}

#[test]
fn each_mode_takes_a_seat() {
    let desk = desk_with_a_race();
    let all = desk.run("replay t.jsonl").exits(0).says("ada and bob and cy play light-cycles");
    all.says("3 1> east\n").says("3 2> north  (out)\n").says("  3! doom\n2 3* the program wrote");
    let own = desk.run("replay t.jsonl --seat 2").exits(0).says("seat 2, bob, rank 2, accepted");
    assert!(!own.stdout.contains("east") && !own.stdout.contains("doom"));
    let json = desk.run("replay t.jsonl --seat 3 --json").exits(0).json();
    assert_eq!(
        (&json["entry"], &json["rank"], &json["moves"]),
        (&"cy".into(), &3.into(), &1.into())
    );
    let sent = |seat| desk.run(&format!("replay t.jsonl --sent --seat {seat}")).exits(0).stdout;
    assert!(sent(1).contains("|@     *|") && sent(1).ends_with("finished\n3\n"));
    assert!(sent(2).contains("|*     @|") && sent(2).ends_with("finished\n2\n"));
    assert_eq!(desk.run("replay t.jsonl --received --seat 2").stdout, "west\nwest\nnorth\n");
    desk.run("replay t.jsonl --sent").exits(2).says("choose one with --seat");
    desk.run("replay t.jsonl --seat 4").exits(2).says("there is no seat 4; this match has 3 seats");
}

#[test]
fn a_judges_picture_follows_the_step() {
    let desk = Desk::new();
    let judge = "read start\nfor turn in 1 2 3; do seat=$(((turn + 1) % 2))\n\
        printf '###Input %s\\ngo\\n###Output %s 1\\n' $seat $seat; read move\n\
        printf '###Frame\\nafter %s: %s\\033\\n' $turn $move; done\necho '###End 0 1'\n";
    desk.write("judge.sh", judge);
    desk.write("1.in", "");
    let flags = "--judge judge.sh --convention seats --case 1.in --transcript t.jsonl";
    for (name, word) in [("a.sh", "tick"), ("b.sh", "tock")] {
        desk.write(name, format!("while read a; do echo {word}; done\n"));
    }
    desk.run(&format!("play external a.sh b.sh {flags}")).exits(0);
    let mut window = Window::open(&desk, "replay t.jsonl --step 1");
    window.shows("the judge's picture").shows("after 1: tick\\x1b");
    window.press(RIGHT).shows("after 2: tock").loses("after 1").press("q").exits(0);
    desk.run("replay t.jsonl").exits(0).says("2 2> tock\n").says("   * after 2: tock");
}

#[test]
fn a_person_takes_one_seat() {
    let desk = Desk::new();
    desk.write("arena.txt", ARENA.replace('3', " "));
    desk.write("ada.sh", rider("east north", ""));
    let line = "play light-cycles ada.sh human --case arena.txt --transcript t.jsonl";
    let mut window = Window::open(&desk, line);
    window.shows("give up").press(DOWN).shows("1 > south").press(DOWN);
    window.shows("2 human (rank 1)").press("q").exits(0).shows("human wins");
    desk.run("replay t.jsonl --verify").exits(0);

    Window::open(&desk, line).shows("give up").press("q").exits(1).shows("seat 2 (human) failed");
    desk.run(line).exits(2).says("needs a terminal");
    desk.run("play light-cycles human human").exits(2).says("only one seat");
}
