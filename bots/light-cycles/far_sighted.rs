//! A light-cycles rider that takes the move with the most room beyond it, and the longest straight.

const MOVES: [(&str, isize, isize); 4] =
    [("north", -1, 0), ("east", 0, 1), ("south", 1, 0), ("west", 0, -1)];

fn main() {
    let mut view: Vec<Vec<u8>> = Vec::new();
    for line in std::io::stdin().lines().map_while(Result::ok) {
        match line.as_str() {
            "finished" => return,
            "continue" => view.clear(),
            "." => println!("{}", choose(&view)),
            _ => view.push(line.into_bytes()),
        }
    }
}

fn choose(view: &[Vec<u8>]) -> &'static str {
    let middle = view.len() as isize / 2;
    let worth = |&(_, down, right): &(&str, isize, isize)| {
        let ahead = |steps: isize| (middle + steps * down, middle + steps * right);
        let straight = (1..).take_while(|&steps| is_open(view, ahead(steps))).count();
        (fill(&mut view.to_vec(), ahead(1)), straight)
    };
    MOVES.into_iter().max_by_key(worth).map_or("north", |(word, ..)| word)
}

fn is_open(view: &[Vec<u8>], (row, column): (isize, isize)) -> bool {
    view.get(row as usize).and_then(|line| line.get(column as usize)) == Some(&b' ')
}

/// Walls up all the floor that a cell leads to, and counts it.
fn fill(view: &mut [Vec<u8>], start: (isize, isize)) -> usize {
    let (mut reached, mut count) = (vec![start], 0);
    while let Some((row, column)) = reached.pop() {
        if is_open(view, (row, column)) {
            view[row as usize][column as usize] = b'+';
            count += 1;
            reached.extend(MOVES.map(|(_, down, right)| (row + down, column + right)));
        }
    }
    count
}
