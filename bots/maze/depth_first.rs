//! Searches depth first for the treasure, then starts afresh and searches for an exit.

use std::collections::HashSet;
use std::io::{self, Write};

/// Clockwise, so that the way back is two places on.
const MOVES: [(&str, isize, isize); 4] =
    [("north", -1, 0), ("east", 0, 1), ("south", 1, 0), ("west", 0, -1)];

/// The rows of the next view, or `None` when the game is over.
fn read_view() -> Option<Vec<Vec<u8>>> {
    let mut view = Vec::new();
    for line in io::stdin().lines() {
        match line.ok()?.as_str() {
            "finished" => break,
            "continue" => {}
            "." => return Some(view),
            row => view.push(row.into()),
        }
    }
    None
}

fn main() -> io::Result<()> {
    let mut here = (0, 0);
    let mut visited = HashSet::new();
    let mut way_back = Vec::new();
    let mut has_treasure = false;

    while let Some(view) = read_view() {
        visited.insert(here);
        let middle = view.len() as isize / 2;
        let look = |way: usize| {
            let (_, down, right) = MOVES[way];
            view[(middle + down) as usize][(middle + right) as usize]
        };
        let target = |way: usize| (here.0 + MOVES[way].1, here.1 + MOVES[way].2);
        let is_new = |&way: &usize| b" #".contains(&look(way)) && !visited.contains(&target(way));

        let onwards = (0..4).find(is_new);
        let Some(way) = onwards.or_else(|| way_back.pop()) else { break };
        way_back.extend(onwards.map(|way| (way + 2) % 4));
        here = target(way);
        if look(way) == b'#' && !has_treasure {
            // The exit may be among the cells already visited.
            has_treasure = true;
            visited.clear();
            way_back.clear();
        }
        println!("{}", MOVES[way].0);
        io::stdout().flush()?;
    }
    Ok(())
}
