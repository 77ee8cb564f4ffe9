//! Tries every place in ever larger squares, until the matrix agrees with its half turn.

type Matrix<'a> = Vec<Vec<&'a str>>;

fn main() {
    let json = std::io::read_to_string(std::io::stdin()).expect("a matrix on stdin");
    let rows = json.trim().trim_matches(['[', ']']).split("],[");
    let matrix: Matrix = rows.map(|row| row.split(',').collect()).collect();
    let (height, width) = (matrix.len(), matrix[0].len());
    for side in height.max(width).. {
        for top in 0..=side - height {
            if let Some(square) =
                (0..=side - width).find_map(|left| place(&matrix, side, top, left))
            {
                square.iter().for_each(|row| println!("{}", row.join(" ")));
                return;
            }
        }
    }
}

fn place<'a>(matrix: &Matrix<'a>, side: usize, top: usize, left: usize) -> Option<Matrix<'a>> {
    let mut square = vec![vec!["0"; side]; side];
    for (row, values) in (top..).zip(matrix) {
        for (column, &value) in (left..).zip(values) {
            if square[row][column] != "0" && square[row][column] != value {
                return None;
            }
            square[row][column] = value;
            square[side - 1 - row][side - 1 - column] = value;
        }
    }
    Some(square)
}
