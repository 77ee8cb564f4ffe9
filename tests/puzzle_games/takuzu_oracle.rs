//! What the Takuzu tests compare against: the published boards and a plain backtracker.

use std::collections::HashSet;

use crate::puzzle::{Puzzle, takuzu};

pub const EXAMPLES: [(&str, &str); 4] = [
    ("0001100002001200", "2121112222111212"),
    ("0020010100000100", "1221212112122112"),
    ("0010000200121000", "2211112221121221"),
    ("1000100102000000", "1122122122112112"),
];

/// Which rules the backtracker keeps.
#[derive(Clone, Copy)]
pub struct Kept {
    pub columns: bool,
    pub repeats: bool,
}

pub const ALL: Kept = Kept { columns: true, repeats: true };

/// Up to `limit` answers of a board of digits, in the order of their digits.
pub fn backtrack(board: &str, width: usize, kept: Kept, limit: usize) -> Vec<String> {
    fn fill(
        cells: &mut Vec<u8>,
        board: &[u8],
        width: usize,
        kept: Kept,
        found: &mut Vec<String>,
        limit: usize,
    ) {
        let (index, height) = (cells.len(), board.len() / width);
        let column = |cells: &[u8], column| {
            cells[column..].iter().step_by(width).copied().collect::<Vec<_>>()
        };
        if index == board.len() {
            let rows: HashSet<_> = cells.chunks(width).collect();
            let columns: HashSet<_> = (0..width).map(|number| column(cells, number)).collect();
            if !kept.repeats || (rows.len(), columns.len()) == (height, width) {
                found.push(String::from_utf8(cells.clone()).unwrap());
            }
            return;
        }
        for digit in *b"12" {
            cells.push(digit);
            let fits = |line: &[u8], length: usize| {
                !line.ends_with(&[digit; 3])
                    && line.iter().filter(|&&cell| cell == digit).count() <= length / 2
            };
            if found.len() < limit
                && [b'0', digit].contains(&board[index])
                && fits(&cells[index - index % width..], width)
                && (!kept.columns || fits(&column(cells, index % width), height))
            {
                fill(cells, board, width, kept, found, limit);
            }
            cells.pop();
        }
    }
    let mut found = Vec::new();
    fill(&mut Vec::new(), board.as_bytes(), width, kept, &mut found, limit);
    found
}

pub fn counter(allow_repeats: bool) -> Puzzle {
    takuzu(&[("count", "true"), ("allow-repeats", &allow_repeats.to_string())])
}

pub fn count(counter: &Puzzle, case: &str) -> usize {
    match counter.game.solve(case, &counter.rules).unwrap() {
        referee::game::Solution::Count(count) => count as usize,
        other => panic!("{other:?}"),
    }
}
