//! Every form of answer, the bonuses, and what the checker says.

use png::{BitDepth, ColorType};
use referee::game::{Detail, Outcome, Verdict};

use crate::puzzle::takuzu;

const BOARD: &str = "0001100002001200";
const EMPTY: &str = "0000000000000000";
const ANSWER: &str = "2121112222111212";
const GRID: &str = "2|1|2|1\n-+-+-+-\n1|1|2|2\n-+-+-+-\n2|2|1|1\n-+-+-+-\n1|2|1|2\n";

fn coloured(text: &str, one: &str, two: &str) -> String {
    let paint = |character| match character {
        '1' => format!("\x1b[{one}m1\x1b[m"),
        '2' => format!("\x1b[{two}m2\x1b(B\x1b[0m"),
        other => other.to_string(),
    };
    text.chars().map(paint).collect()
}

/// The samples of the 20×20 image of [`ANSWER`].
fn pixels(one: &[u8], two: &[u8]) -> Vec<u8> {
    let is_one = |pixel: usize| ANSWER.as_bytes()[pixel / 100 * 4 + pixel % 20 / 5] == b'1';
    (0..400).flat_map(|pixel| if is_one(pixel) { one } else { two }).copied().collect()
}

fn png(colour: ColorType, depth: BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 20, 20);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[255, 0, 0, 128, 0, 128][..]);
    }
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

fn ppm(samples: &[u8]) -> Vec<u8> {
    [b"P6 20 20 255\n", samples].concat()
}

#[test]
fn each_text_form_earns_its_bonus() {
    let utf16: Vec<u8> =
        format!("\u{feff}{GRID}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(takuzu(&[]).bonus(BOARD, utf16), 25);
    for (answer, bonus) in [
        ("2121\r\n1122\r\n2211\r\n1212\r\n", 0),
        ("\u{feff}2\u{a0}1 2 1\n1 1 2 2\n2 2 1 1\n1 2 1 2\n\n", 0),
        ("[2, 1, 2, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1, 2, 1, 2]", 0),
        (GRID, 25),
        (&format!("\n  {}", GRID.replace('\n', " \r\n  ")), 25),
        (&GRID.replace("-+-+-+-\n", ""), 0),
        (&GRID.replace("-+-+-+-", "-+-"), 0),
        (&format!("{GRID}-+-+-+-\n"), 0),
        (&coloured(GRID, "31", "35"), 75),
    ] {
        assert_eq!(takuzu(&[]).bonus(BOARD, answer), bonus, "{answer}");
    }
}

#[test]
fn colours_earn_the_bonus_only_if_they_tell_the_digits_apart() {
    for (one, two, bonus) in [
        ("31", "35", 50),
        ("1;95", "1;91", 50),
        ("41", "105", 50),
        ("30;41", "30;45", 50),
        ("31", "45", 50),
        ("38;5;196", "38;5;129", 50),
        ("48;2;249;74;50", "48;2;167;60;186", 50),
        ("38:2::249:74:50", "38:5:129", 50),
        ("31;45", "31;45;7", 50),
        ("31", "31", 0),
        ("31", "1;31", 0),
        ("31", "38;5;1", 0),
        ("38;5;196", "38;2;255;0;0", 0),
        ("38;2;200;0;0", "38;2;201;0;0", 0),
        ("31;0", "35;39", 0),
        ("31", "0", 0),
        ("1", "4", 0),
        ("31;8", "35;8", 0),
        ("58;5;31", "58;5;35", 0),
    ] {
        assert_eq!(takuzu(&[]).bonus(BOARD, coloured(ANSWER, one, two)), bonus, "{one} and {two}");
    }
    let by_row = "\x1b[31m2121\n\x1b[32m1122\n\x1b[33m2211\n\x1b[34m1212";
    takuzu(&[]).assert_verdict(
        BOARD,
        by_row,
        Verdict::Accepted,
        "the colours do not tell 1 from 2",
    );
}

#[test]
fn images_of_every_type_are_read_with_either_palette() {
    let (red, purple) = ([0xf9, 0x4a, 0x32], [0xa7, 0x3c, 0xba]);
    let text: Vec<String> = pixels(&[1, 0, 0], &[1, 0, 1]).iter().map(u8::to_string).collect();
    for image in [
        png(ColorType::Rgb, BitDepth::Eight, &pixels(&red, &purple)),
        png(ColorType::Rgb, BitDepth::Eight, &pixels(&purple, &red)),
        png(
            ColorType::Rgb,
            BitDepth::Sixteen,
            &pixels(&[255, 0, 0, 0, 0, 0], &[0, 0, 0, 0, 255, 0]),
        ),
        png(ColorType::Rgba, BitDepth::Eight, &pixels(&[255, 0, 0, 255], &[128, 0, 128, 255])),
        png(ColorType::Grayscale, BitDepth::Eight, &pixels(&[0], &[200])),
        png(ColorType::GrayscaleAlpha, BitDepth::Eight, &pixels(&[0, 255], &[0, 0])),
        png(ColorType::Indexed, BitDepth::Eight, &pixels(&[0], &[1])),
        ppm(&pixels(b"\n #", &purple)),
        [b"P6\n20 20\n65535\n", &pixels(&[255, 255, 0, 0, 0, 0], &[0; 6])[..]].concat(),
        format!("\u{feff}P3\r\n# drawn by a test\r\n20 20 1\r\n{}", text.join(" ")).into_bytes(),
    ] {
        assert_eq!(takuzu(&[]).bonus(BOARD, &image), 50);
        assert!(!takuzu(&[]).accepts("0020010100000100", &image));
    }
    assert_eq!(takuzu(&[]).bonus(BOARD, ppm(&pixels(&[9, 9, 9], &[9, 9, 10]))), 0);
}

#[test]
fn a_bad_image_is_refused_before_it_is_unpacked() {
    let mut bomb = Vec::new();
    drop(png::Encoder::new(&mut bomb, 1 << 20, 1 << 20).write_header().unwrap());
    let good = pixels(&[0; 3], &[255; 3]);
    let speckled = [&[7], &good[1..]].concat();
    let third: Vec<u8> =
        (0..).zip(&good).map(|(index, &sample)| if index < 900 { sample } else { 7 }).collect();
    for (image, ending) in [
        (bomb, "the image is 1048576x1048576 pixels, but must be 20x20"),
        (b"P3 4 4 255".to_vec(), "the image is 4x4 pixels, but must be 20x20"),
        (ppm(&good[..30]), "the PPM has only 30 of its 1200 values"),
        (ppm(&speckled), "the block at row 1, column 1 is not all of one colour"),
        (ppm(&third), "the block at row 4, column 1 has a third colour"),
    ] {
        takuzu(&[]).assert_verdict(BOARD, image, Verdict::BadOutput, ending);
    }
    assert!(!takuzu(&[]).accepts(EMPTY, ppm(&[0; 1200])));
}

#[test]
fn every_format_of_solve_reads_back() {
    let wide = takuzu(&[("size", "8x6")]).generate("wide");
    for (format, bonus) in
        [("line", 0), ("rows", 0), ("grid", 25), ("colour", 50), ("colour-grid", 75), ("png", 50)]
    {
        for board in [BOARD, "...00....1..01..", &wide] {
            for palette in ["standard", "swapped"] {
                let takuzu = takuzu(&[("format", format), ("palette", palette)]);
                assert_eq!(
                    takuzu.bonus(board, takuzu.try_solve(board).unwrap()),
                    bonus,
                    "{format}"
                );
            }
        }
    }
    assert_eq!(takuzu(&[("format", "grid")]).solve(BOARD), GRID);
    let drawn = |palette| takuzu(&[("format", "colour"), ("palette", palette)]).solve(BOARD);
    assert!(drawn("standard").contains("\x1b[38;2;249;74;50m1"));
    assert!(drawn("swapped").contains("\x1b[38;2;167;60;186m1"));
    assert_eq!(takuzu(&[]).game.bonuses(), [50, 25]);
}

#[test]
fn a_wrong_answer_is_told_its_rule_and_place() {
    let triple = ["111222", "222111"].repeat(3).concat();
    for (board, answer, message) in [
        (BOARD, "2121112222111210", "row 4, column 4 is left empty"),
        (BOARD, "2131112222111212", "row 1, column 3 holds 3, but the colours are 1 and 2"),
        (BOARD, "1212221111222121", "row 1, column 4 is given as 1, but the answer has 2"),
        (EMPTY, "1122112211222211", "column 1 has 3 cells of 1, but needs 2"),
        (EMPTY, "1212212112122121", "rows 1 and 3 are the same; columns 1 and 3 are the same"),
        (&"0".repeat(36), &triple, "row 1 has three neighbours of 1, in columns 1 to 3"),
    ] {
        let outcome = takuzu(&[]).check(board, coloured(answer, "31", "35"));
        assert_eq!(outcome, Outcome::new(Verdict::WrongAnswer, message).detail("bonus", 0));
    }
    assert!(takuzu(&[("allow-repeats", "true")]).accepts(EMPTY, "1212212112122121"));
}

#[test]
fn output_that_is_no_answer_is_quoted() {
    for (answer, ending) in [
        (&b""[..], "the output is empty"),
        (
            b"212111222211121\n",
            r#""212111222211121\n" is no answer: line 1: it has 15 cells, but 4x4 needs 16"#,
        ),
        (b"21\x07", r#""21\x07" is no answer: line 1, column 3: "\x07" is not a cell"#),
        (b"\xff", "byte 0xff is not UTF-8 text"),
        (b"[[2,1,2,1],[1,1,2,2],[2,2,1,1],[1,2,1,2]]", "an array must be flat, not nested"),
    ] {
        takuzu(&[]).assert_verdict(BOARD, answer, Verdict::BadOutput, ending);
        assert_eq!(takuzu(&[]).check(BOARD, answer).details["bonus"], Detail::Count(0));
    }
}

#[test]
fn the_tables_mark_given_and_offending_cells() {
    let (_, state) = takuzu(&[]).play("1200000000000000", "1122221112122121");
    let [board, answer] = &state.tables()[..] else { panic!() };
    assert_eq!(board.rows[0], ["1", "2", "0", "0"]);
    assert_eq!(answer.rows[1], ["2", "2", "1", "1"]);
    assert_eq!((&answer.given[..], &answer.offending[..]), (&[(0, 0), (0, 1)][..], &[(0, 1)][..]));
    let crashed = state.describe(Outcome::new(Verdict::Crashed, ""));
    assert_eq!(crashed.details["bonus"], Detail::Count(0));
}
