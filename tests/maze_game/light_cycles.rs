//! The rules and the maps of `light-cycles`.

use referee::game::{Mark, SeatedState, Verdict};

use crate::{Settings, find, setup};

const CORRIDOR: &str = "+-------+\n|1     2|\n+-------+\n";

/// A match in progress, and all that each seat has been sent.
struct Race(Box<dyn SeatedState>, Vec<Vec<u8>>);

impl Race {
    fn new(map: &str, seats: usize, rules: Settings) -> Self {
        let game = setup("light-cycles", rules);
        let mut state = game.game.start_seats(map, &game.rules, seats).unwrap();
        let sent = state.open().into_iter().map(|opening| opening.input).collect();
        Self(state, sent)
    }

    /// Plays moves given by their first letters, for whichever seat has the turn. `x` fails it.
    fn play(mut self, moves: &str) -> Self {
        for letter in moves.chars().filter(|letter| *letter != ' ') {
            let seat = self.0.turn().unwrap();
            match ["north", "south", "west", "east"].iter().find(|word| word.starts_with(letter)) {
                Some(word) => self.0.receive(seat, word.as_bytes(), &mut self.1).unwrap(),
                None => self.0.fail(seat, Verdict::Crashed, &mut self.1),
            }
        }
        self
    }

    fn sent(&self, seat: usize) -> &str {
        str::from_utf8(&self.1[seat]).unwrap()
    }

    /// The moves that each seat survived, which it has been told too.
    fn survived(&self) -> Vec<u32> {
        assert_eq!(self.0.turn(), None);
        let told = |seat: usize| {
            let moves = self.0.outcome(seat).score as u32;
            assert!(
                self.sent(seat).ends_with(&format!(".\nfinished\n{moves}\n")),
                "{}",
                self.sent(seat)
            );
            moves
        };
        (0..self.1.len()).map(told).collect()
    }
}

#[test]
fn a_seat_sees_itself_its_rivals_and_the_trails_once_all_have_moved() {
    let race = Race::new("+-----+\n|1   2|\n+-----+\n", 2, &[("radius", "2")]).play("e");
    let first = "continue\n?????\n?+---\n?|@  \n?+---\n?????\n.\n";
    assert_eq!(race.sent(0), first);
    let race = race.play("w");
    assert_eq!(race.sent(0), format!("{first}continue\n?????\n+----\n|+@ *\n+----\n?????\n.\n"));
    assert!(race.sent(1).ends_with("----+\n* @+|\n----+\n?????\n.\n"));
}

#[test]
fn each_way_to_go_out_ranks_by_its_round() {
    for (map, moves, survived, cause) in [
        (CORRIDOR, "ew ew ew", [2, 2], "another seat in round 3, at row 2, column 5"),
        (CORRIDOR, "ew nw", [1, 2], "a wall in round 2"),
        (CORRIDOR, "ew ww", [1, 2], "a trail in round 2"),
        (CORRIDOR, "we", [0, 0], "a wall in round 1"),
        ("+--+\n|12|\n+--+\n", "ew", [0, 0], "a trail"),
        ("+---+\n|12 |\n+---+\n", "ee", [0, 1], "a trail"),
    ] {
        let race = Race::new(map, 2, &[]).play(moves);
        let outcome = race.0.outcome(0);
        assert_eq!(
            (race.survived(), outcome.verdict),
            (survived.into(), Verdict::Accepted),
            "{moves}"
        );
        assert!(outcome.message.contains(cause), "{}", outcome.message);
        assert_eq!(race.0.frame(0).unwrap().mark, Some(Mark::Out));
    }
}

#[test]
fn the_place_of_a_collision_or_a_failure_becomes_a_wall_for_the_others() {
    let map = "+-----+\n|1 2  |\n|     |\n| 3  4|\n+-----+\n";
    let race = Race::new(map, 4, &[("radius", "1")]).play("ewnn");
    assert!(race.sent(2).ends_with("+++\n @ \n + \n.\n"), "{}", race.sent(2));
    assert_eq!(race.play("nn").survived(), [0, 0, 1, 2]);
    let race = Race::new(map, 3, &[("radius", "1")]).play("xsn");
    assert!(race.sent(2).ends_with("+ +\n @*\n + \n.\n"), "{}", race.sent(2));
}

#[test]
fn any_other_line_is_bad_output() {
    for line in ["", "e", "East", "east east", "stay"] {
        let Race(mut state, mut sent) = Race::new(CORRIDOR, 2, &[]);
        assert_eq!(
            state.receive(0, line.as_bytes(), &mut sent).unwrap_err().verdict,
            Verdict::BadOutput
        );
    }
    let Race(mut state, mut sent) = Race::new(CORRIDOR, 2, &[]);
    assert_eq!(state.receive(0, b"east\r", &mut sent), Ok(()));
}

#[test]
fn a_made_map_has_its_size_walls_and_starts_and_is_fair_to_two() {
    for (size, (width, height), walls, count) in [
        ("20x20", (20, 20), "0.1", 40),
        ("7x5", (7, 5), "0.2", 7),
        ("9x1", (9, 1), "0", 0),
        ("12x4", (12, 4), "0.5", 24),
    ] {
        for (seats, seed) in (2..=8).flat_map(|seats| (0..10).map(move |seed| (seats, seed))) {
            let rules = [("size", size), ("walls", walls), ("seats", &*seats.to_string())];
            let map = setup("light-cycles", &rules).generate(seed).text;
            assert_eq!((map.find('\n'), map.lines().count()), (Some(width + 2), height + 2));
            assert_eq!(find(&map, '+').len(), 4 + count, "{map}");
            let mut starts = Vec::from_iter(map.chars().filter(char::is_ascii_digit));
            starts.sort_unstable();
            assert_eq!(String::from_iter(starts), "12345678"[..seats]);
            let turned: String = map.trim_end().chars().rev().collect();
            assert!(
                seats > 2
                    || turned.replace('1', "x").replace('2', "1").replace('x', "2")
                        == map.trim_end()
            );
            Race::new(&map, seats, &[]);
        }
    }
}

#[test]
fn a_seed_keeps_its_maps() {
    let maps =
        ["2", "5"].map(|seats| setup("light-cycles", &[("seats", seats)]).generate("golden").text);
    assert_eq!(&blake3::hash(maps.concat().as_bytes()).to_hex()[..16], "cb3772c8d4daafbf");
}

#[test]
fn a_map_is_read_as_people_save_it_or_refused_with_its_place() {
    let game = setup("light-cycles", &[]);
    assert_eq!(
        game.read("\n  +-------+ \n  |1     2|\t\n  +-------+\n\n", 0).unwrap().text,
        CORRIDOR
    );
    for (text, cause) in [
        (" \n", "the text is blank"),
        ("+---+\n|1 2 \n+---+\n", "line 2, column 5: the map is open here"),
        ("+---+\n|1 1|\n+---+\n", "line 2, column 4: this is a second start"),
        ("+---+\n|1 3|\n+---+\n", "no 2 to start seat 2 on"),
        ("+---+\n|1  |\n+---+\n", "no 2 to start"),
        ("+---+\n|1é2|\n+---+\n", "line 2, column 3: \"é\" has no meaning"),
        (&"+".repeat(2000), "at most 1000 cells"),
    ] {
        let message = game.read(text, 0).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let refusal = game.game.start_seats(CORRIDOR, &game.rules, 3).err().unwrap();
    assert!(refusal.to_string().contains("starts for 2 seats, not for 3"));
}
