//! Tries every way to colour a 4x4 board, and prints a coloured grid for both bonuses.

fn main() {
    let mut board = String::new();
    std::io::stdin().read_line(&mut board).expect("a board on stdin");
    let digit = |mask: u32, cell: usize| 1 + (mask >> cell & 1) as u8;
    let keeps_givens = |&mask: &u32| {
        let mut givens = board.trim().bytes().enumerate().filter(|&(_, given)| given != b'0');
        givens.all(|(cell, given)| given - b'0' == digit(mask, cell))
    };
    let keeps_rules = |&mask: &u32| {
        are_legal([0, 4, 8, 12].map(|row| mask >> row & 0xf))
            && are_legal([0, 1, 2, 3].map(|column| mask >> column & 0x1111))
    };
    let mask = (0..1 << 16).filter(keeps_rules).find(keeps_givens).expect("an answer");
    let paint = |cell| ["\x1b[31m1\x1b[m", "\x1b[35m2\x1b[m"][usize::from(digit(mask, cell)) - 1];
    let rows = [0, 4, 8, 12].map(|row| [row, row + 1, row + 2, row + 3].map(paint).join("|"));
    println!("{}", rows.join("\n-+-+-+-\n"));
}

fn are_legal(lines: [u32; 4]) -> bool {
    (0..4).all(|index| lines[index].count_ones() == 2 && !lines[..index].contains(&lines[index]))
}
