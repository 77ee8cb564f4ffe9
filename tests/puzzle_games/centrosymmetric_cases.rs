//! Matrices as people write them, and as programs get them.

use crate::puzzle::centrosymmetric;

const CASE: &str = "[[1,20,3],[4,5,6]]\n";

#[test]
fn every_layout_gives_the_same_matrix() {
    for text in [
        "[\n  [1, 20, 3],\n  [4, 5, 6]\n]",
        "\n\n   1 20  3  \n   4  5  6\n\n",
        "2 3\n1 20 3\n4 5 6",
        ",,\n1,20,3\n4,5,6\n,,\n",
        "1;20;3;\n4;5;6;",
        "1\t20\t3\n4\t5\t6",
        "\"1\",\"20\",\"3\"\n\"4\",\"5\",\"6\"",
        "1.0, 20.0, 3.0\n4.0, 5.0, 6.0",
        "1.000000e+00 2.000000e+01 3E0\n4 0.5e1 6",
        "[1 20 3; 4 5 6]",
    ] {
        assert_eq!(centrosymmetric(&[]).read(text).unwrap().text, CASE, "{text}");
    }
}

#[test]
fn a_bad_matrix_is_refused_with_its_place_and_cause() {
    for (text, start) in [
        ("\n", "there is no matrix"),
        ("[[1,2],\n[3]]", "line 2: row 2 has 1 integer, but row 1 has 2"),
        ("[[1,0]]", "line 1, column 5: the integers of a case must be positive"),
        ("1 2\n3 -4", "line 2, column 3: the integers of a case must be positive"),
        ("1 2.5", "line 1, column 3: \"2.5\" is not an integer"),
        ("Matrix A\n1 2", "line 1, column 1: \"Matrix\" is not an integer; remove any title"),
        ("2 2\n1 2\n3 4", "line 1: \"2 2\" could be the matrix's size or its first row"),
        ("1.000;2", "line 1, column 1: these three digits could follow a mark of thousands"),
        ("1 050 7", "line 1, column 3: these three digits could follow a mark of thousands"),
        ("1.25e1", "line 1, column 1: \"1.25e1\" is not an integer"),
        ("1e999999", "line 1, column 1: \"1e999999\" is not an integer"),
        ("1,200;3", "line 1, column 7: the mark before this could set off thousands"),
        ("1 200\t3", "line 1, column 7: the mark before this could set off thousands"),
        ("\"1,200\",3", "line 1, column 4: the mark before this could set off thousands"),
        ("[1; 2; 3]", "line 1, column 5: the semicolon before this could end a row or not"),
        ("1,,2", "line 1, column 4: the field before this one is blank"),
        ("[[1,2]]\n\n[[3,4]]", "line 3: a second matrix starts here"),
        ("[[]]", "line 1, column 3: the list is empty"),
        ("[[1,2)]", "line 1, column 6: this ')' closes no list"),
        ("[[1,2]", "line 1, column 6: the text ends with a ']' missing"),
        ("[[1],2]", "line 1, column 6: the lists are not all equally deep"),
        (&"[".repeat(100_000), "line 1, column 9: lists may nest at most 8 deep"),
        (&"1 ".repeat(100_000), "line 1, column 4001: a row may have at most 2000 integers"),
        (&"1\n".repeat(2001), "line 2001: a matrix may have at most 2000 rows"),
        (&"1\n".repeat(100_000), "line 2002, column 2: a matrix may have at most 2000 rows"),
    ] {
        centrosymmetric(&[]).assert_refused(text, start);
    }
    assert!(centrosymmetric(&[]).read(&format!("2000 1\n{}", "1\n".repeat(2000))).is_ok());
}

#[test]
fn a_program_gets_json_or_a_grid() {
    assert_eq!(centrosymmetric(&[]).open(CASE).input, CASE.as_bytes());
    assert_eq!(
        centrosymmetric(&[("input-form", "grid")]).open(CASE).input,
        b"2 3\n1 20 3\n4 5 6\n"
    );
    let by_argument = centrosymmetric(&[("input", "arg")]);
    assert_eq!(by_argument.open(CASE).arguments, [CASE.trim()]);
    let refusal = by_argument.game.start(&"7".repeat(200_000), &by_argument.rules).err().unwrap();
    assert!(refusal.to_string().ends_with("use --input stdin"));
}
