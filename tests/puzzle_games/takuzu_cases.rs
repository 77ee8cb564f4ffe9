//! Boards as people write them, and as programs get them.

use crate::puzzle::takuzu;

const BOARD: &str = "0001100002001200\n";
const BINARY: &str = "...00....1..01..\n";
const WIDE: &str = "1.....\n......\n...0..\n......\n";

#[test]
fn every_layout_gives_the_same_board() {
    for (text, case) in [
        ("0001100002001200", BOARD),
        ("\n\n   0001  \n   1000\n\n   0200\n   1200\n\n", BOARD),
        ("0001 1000 0200 1200", BOARD),
        ("4\n0 0 0 1\n1 0 0 0\n0 2 0 0\n1 2 0 0", BOARD),
        ("4 4\n0001100002001200", BOARD),
        ("0,0,0,1\n1,0,0,0\n0,2,0,0\n1,2,0,0\n,,,\n", BOARD),
        ("\t0\t0\t0\t1\n\t1\t0\t0\t0\n\t0\t2\t0\t0\n\t1\t2\t0\t0", BOARD),
        ("\"0\";\"0\";\"0\";\"1\"\n1;0;0;0\n0;2;0;0\n1;2;0;0", BOARD),
        ("[0, 0, 0, 1, 1, 0, 0, 0,\n 0, 2, 0, 0, 1, 2, 0, 0]", BOARD),
        ("0|0|0|1\n-+-+-+-\n1|0|0|0\n-+-+-+-\n0|2|0|0\n-+-+-+-\n1|2|0|0", BOARD),
        ("...1\n1...\n.2..\n12..", BOARD),
        ("---0\n0---\n-1--\n01--", BINARY),
        ("_ _ _ 0 0 _ _ _ _ 1 _ _ 0 1 _ _", BINARY),
        ("6x4\n1..............0........", WIDE),
        ("4 6\n1..............0........", WIDE),
        (&format!("6 4\n{WIDE}"), WIDE),
        (&format!("4 6\n{WIDE}"), WIDE),
    ] {
        assert_eq!(takuzu(&[]).read(text).unwrap().text, case, "{text}");
    }
}

#[test]
fn a_first_line_that_could_be_cells_is_a_size_only_if_it_fits() {
    let size = |text: &str| takuzu(&[]).read(text).unwrap().properties["size"].clone();
    assert_eq!(size(&format!("10\n{}", ".".repeat(100))), "10x10");
    assert_eq!(size(&format!("12 12\n{}", "000000000000\n".repeat(12))), "12x12");
    assert_eq!(size("10\n01"), "2x2");
    assert_eq!(size("12 12\n00 00\n00 00\n00 00"), "4x4");
}

#[test]
fn an_answer_is_in_the_symbols_of_its_board() {
    assert_eq!(takuzu(&[]).solve(BINARY), "1010001111000101\n");
    assert!(takuzu(&[]).accepts(BINARY, "1010001111000101"));
    assert!(!takuzu(&[]).accepts(BINARY, "2121112222111212"));
    let full = takuzu(&[]).read("1010001111000101").unwrap();
    assert_eq!(full.notices, ["the board has no '.', '-' or '_', so its 0s are empty cells"]);
}

#[test]
fn a_bad_board_is_refused_with_its_place_and_cause() {
    for (text, start) in [
        (" \n", "there are no cells"),
        ("\n000110000200120", "line 2: the board has 15 cells"),
        ("0001\n100\n0200\n1200", "line 2: this row has 3 cells, but line 1 has 4"),
        ("000\n000\n000", "line 1: the board is 3x3, but both sides must be even"),
        ("0001100003001200", "line 1, column 10: \"3\" is not a cell"),
        ("Puzzle 1\n0001100002001200", "line 1, column 1: \"P\" is not a cell; remove any title"),
        ("[[0,0],[0,0]]", "line 1, column 2: an array must be flat"),
        ("[0,0,0,0", "line 1: the array is never closed"),
        ("1,,,0\n0,,,1", "line 1, column 5: the field before this one is blank"),
        (&"1.0,0.0,0.0,0.0\n".repeat(4), "line 1: write each cell as one digit"),
        (&"-1,-1,0,1\n".repeat(4), "line 1: write an empty cell as '.', not as -1"),
        (
            &"0001100002001200\n".repeat(3),
            "line 1: the board is 16x3, but both sides must be even; if each line is a 4x4 board",
        ),
        ("0.\n12", "line 2: the board mixes two notations"),
        ("6\n0001100002001200", "line 2: it has 16 cells, but 6x6 needs 36"),
        ("4\n0001\n1000\n0200", "line 4: there are 3 rows, but 4x4 needs 4"),
        ("66\n00", "line 1: the board is 66x66, but the largest is 64x64"),
        (&"00\n".repeat(66), "line 1: the board is 2x66, but the largest is 64x64"),
        (&"0".repeat(100_000), "line 1, column 4097: there are more cells than the largest board"),
    ] {
        takuzu(&[]).assert_refused(text, start);
    }
}

#[test]
fn a_program_gets_the_board_on_one_line() {
    let array = "[0, 0, 0, 1, 1, 0, 0, 0, 0, 2, 0, 0, 1, 2, 0, 0]\n";
    assert_eq!(takuzu(&[]).open(BOARD).input, BOARD.as_bytes());
    assert_eq!(takuzu(&[]).open(WIDE).input, b"6x4\n1..............0........\n");
    assert_eq!(takuzu(&[("input-form", "array")]).open(BOARD).input, array.as_bytes());
    assert_eq!(takuzu(&[("input-form", "array")]).open(BINARY).input, array.as_bytes());
    let opening = takuzu(&[("input", "arg"), ("answer-file", "out.png")]).open(BOARD);
    assert_eq!((opening.arguments, opening.input), (vec![BOARD.trim().to_owned()], vec![]));
    assert_eq!(opening.answer_file.as_deref(), Some("out.png"));
}
