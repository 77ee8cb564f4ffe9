//! Squares as languages print them, and what the checker says.

use referee::game::Verdict;

use crate::puzzle::centrosymmetric;

const CASE: &str = "[[1,2,3]]";

#[test]
fn squares_are_read_as_any_language_prints_them() {
    for answer in [
        "[[1, 2, 3], [-7, 0, -7], [3, 2, 1]]\r\n",
        "((1, 2, 3,), (0, 0, -0,), (3, 2, 1,),)",
        "{{1,2,3},{0,0,0},{3,2,1}}",
        "((1 2 3) (0 0 0) (3 2 1))",
        "[[1; 2; 3]; [0; 0; 0]; [3; 2; 1]]",
        "[1 2 3; 0 0 0; 3 2 1]",
        "[1,2,3]\n[0,0,0]\n[3,2,1]",
        "[[1. 2.\n  3.]\n [0. 0. 0.]\n [3. 2. 1.]]",
        "array([[1, 2, 3],\n       [0, 0, 0],\n       [3, 2, 1]])",
        "List(List(1, 2, 3), List(0, 0, 0), List(3, 2, 1))",
        "array([[1, 2, 3], [0, 0, 0], [3, 2, 1]], dtype=int32)",
        "[[np.int64(1), np.uint8(2), 3], [np.int64(-7), 0, -7], [3, 2, 1]]",
        "[|[|1; 2; 3|]; [|0; 0; 0|]; [|3; 2; 1|]|]",
        "[ [ 1n, 2n, 3n ], [ '0', '0', '0' ], [ 3n, 2n, 1n ] ]",
        "\u{feff} 1 2 3\n¯1 0 _1\n 3 2 1",
        "1 2 3\n0 0 0\n3 2 1\n\n\n3 2 1\n5 5 5\n1 2 3\n",
        "[[1,2,3],[0,0,0],[3,2,1]]\n[[3,2,1],[0,0,0],[1,2,3]]",
    ] {
        centrosymmetric(&[]).assert_verdict(CASE, answer, Verdict::Accepted, "of side 3");
    }
}

#[test]
fn integers_of_any_size_are_compared_exactly() {
    let game = centrosymmetric(&[]);
    let with =
        |left: &str, right: &str| game.accepts(CASE, format!("1 2 3\n{left} 0 {right}\n3 2 1"));
    let long = "123456789".repeat(20);
    assert!(with(&long, &format!("+00{long}")));
    assert!(!with(&format!("{long}1"), &format!("{long}2")));
    assert!(!with(&long, &format!("-{long}")));
    assert!(!with("18446744073709551616", "0"));
    assert!(!with("9007199254740993", "9007199254740992"));
    assert!(!with("-1", "1000000000000000001"));
    let case = format!("[[{long},7]]");
    assert_eq!(game.solve(&case), format!("[[{long},7],[7,{long}]]\n"));
    assert!(game.accepts(&case, game.solve(&case)));
}

#[test]
fn a_wrong_answer_is_told_its_rule_and_place() {
    for (answer, message) in [
        ("[[1,2,3,0],[0,0,0,0],[0,0,0,0],[0,3,2,1]]", "side 4, but 3 is enough"),
        ("[[1,2,3],[3,2,1]]", "2 rows and 3 columns are not a square"),
        ("[[1,2,3],[0],[3,2,1]]", "row 2 has 1 integer, but row 1 has 3"),
        ("[[1,2,3],[-4,0,5],[3,2,1]]", "row 2, column 1 holds -4, but row 2, column 3 holds 5"),
        ("[[1,0,3],[2,0,2],[3,0,1]]", "it does not hold the matrix as one unrotated block"),
        ("[[1,2],[2,1]]", "side 2, but 3 is needed"),
        (
            "1 2 3\n0 0 0\n3 2 1\n\n7",
            "answer 2 of 2: it does not hold the matrix: side 1, but 3 is needed",
        ),
    ] {
        centrosymmetric(&[]).assert_verdict(CASE, answer, Verdict::WrongAnswer, message);
    }
}

#[test]
fn output_that_is_no_answer_is_quoted() {
    for (answer, ending) in [
        ("", "the output is empty"),
        ("\n", r#""\n" is no answer: there is no matrix"#),
        ("[]", "line 1, column 2: the list is empty"),
        ("[[1,\x1b]]", r#""[[1,\x1b]]" is no answer: line 1, column 5: "\x1b" is not an integer"#),
        ("[[1,2,3],[0,0.5,0],[3,2,1]]", "\"0.5\" is not an integer"),
        ("[[1,2,3],[0,0,0],[3,2,1]] done", "\"done\" is not an integer"),
        (&"0 ".repeat(5000), "a row may have at most 4096 integers"),
    ] {
        centrosymmetric(&[]).assert_verdict(CASE, answer, Verdict::BadOutput, ending);
    }
}

#[test]
fn the_tables_mark_the_block_and_the_offending_cells() {
    let (_, state) = centrosymmetric(&[]).play(CASE, "3 2 1\n4 0 5\n1 2 3");
    let [matrix, answer] = &state.tables()[..] else { panic!() };
    assert_eq!(matrix.rows, [["1", "2", "3"]]);
    assert_eq!(answer.rows[1], ["4", "0", "5"]);
    assert_eq!(answer.given, [(2, 0), (2, 1), (2, 2)]);
    assert_eq!(answer.offending, [(1, 0), (1, 2)]);
}
