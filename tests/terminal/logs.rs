//! `replay LOG --case MAZE`.

use crate::desk_with_a_win;
use crate::pty::Window;
use crate::support::Desk;

/// The challenge's example, a line of the log between each pair of slashes.
const EXAMPLE: &str = " |#/ @ /---/./east/|#|/ @|/--+/./north/+-+/|@|/  |/./south/|#|/ @|/--+/./\
                       west/ |#/ @ /---/./west/  |/|@ /+--/./north/+-+/ @|/|  /./west/finished/7/";

fn desk_with_a_log() -> (Desk, String) {
    let (desk, log) = (desk_with_a_win(), EXAMPLE.replace('/', "\n"));
    desk.write("bare.txt", crate::support::MAZE.replace('@', " "));
    desk.write("game.log", &log);
    (desk, log)
}

#[test]
fn a_log_verifies_however_it_was_saved() {
    let (desk, log) = desk_with_a_log();
    let sent = desk.run("replay game.log --case bare.txt --sent").exits(0).stdout;
    assert!(sent.starts_with(" |#\n @ \n---\n.\n|#|\n") && sent.ends_with(".\nfinished\n7\n"));
    let windows = format!("\u{feff}{}", log.replace('\n', "\r\n"));
    for saved in [
        log.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>().into_bytes(),
        format!("$ referee engine\nnote: drew a seed\n{log}note: accepted\n$ ").into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
    ] {
        desk.write("game.log", saved);
        desk.run("replay game.log --case bare.txt --verify").exits(0).says("won in 7 steps");
        assert_eq!(desk.run("replay game.log --case bare.txt --sent").stdout, sent);
    }
}

#[test]
fn verify_names_the_first_line_of_the_log_that_disagrees() {
    let (desk, log) = desk_with_a_log();
    let first_lines = |count| log.split_inclusive('\n').take(count).collect::<String>();
    for (log, fault) in [
        (log.replace("|@|", "|@ "), "line 12: the log has \"|@ \", but the rules give \"|@|\""),
        (log.replace("\n7\n", "\n6\n"), "line 37: the log has \"6\", but the rules give \"7\""),
        (format!("$ run\n\n{}", log.replace("\n7\n", "\n6\n")), "line 39: "),
        (format!("{log}north\n"), "line 38: the log goes on with \"north\""),
        (first_lines(14), "line 14: the log stops here, before the game's end: the player's move"),
        (
            first_lines(36),
            "line 36: the log stops here, before the game's end: the game sends \"7\"",
        ),
    ] {
        desk.write("game.log", log);
        desk.run("replay game.log --case bare.txt --verify")
            .exits(1)
            .says(&format!("game.log: {fault}"));
        desk.run("replay game.log --case bare.txt").exits(0).says("2 > north").says(fault);
    }
}

#[test]
fn a_log_works_in_every_mode() {
    let (desk, _) = desk_with_a_log();
    desk.run("replay game.log --case bare.txt --with bot.sh")
        .exits(0)
        .says("none differs; 7 moves");
    desk.run("replay game.log --case bare.txt --html page.html").exits(0);
    assert!(desk.read("page.html").contains("won in 7 steps"));
    let mut window = Window::open(&desk, "replay game.log --case bare.txt --step 0");
    window.shows("row 3, column 3").shows("accepted").press("q").exits(0);
}

#[test]
fn an_error_names_the_file_that_is_at_fault() {
    let (desk, _) = desk_with_a_log();
    desk.run("replay game.log").exits(2).says("add --case FILE");
    desk.run("replay board.txt --case bare.txt")
        .exits(2)
        .says("board.txt: this is no maze dialogue");
    desk.run("replay game.log --case board.txt").exits(2).says("board.txt: ");
}
