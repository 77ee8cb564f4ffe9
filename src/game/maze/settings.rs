//! Reads the values of the maze's rules that are more than a word or a number.

use super::grid::MAX_SIDE;
use crate::game::{Position, Rules};

pub(super) const MAX_RADIUS: usize = 1000;
const MAX_ROOMS: usize = (MAX_SIDE - 1) / 2;

pub(super) fn start(rules: &Rules) -> Option<Position> {
    parse_start(rules.text("start")?).ok()
}

pub(super) fn size(rules: &Rules) -> Option<(usize, usize)> {
    parse_size(rules.text("size")?).ok()
}

pub(super) fn loops(rules: &Rules) -> Option<f64> {
    parse_share(rules.text("loops")?).ok()
}

fn pair(text: &str, separators: &[char], most: usize) -> Option<(usize, usize)> {
    let number = |text: &str| text.trim().parse().ok().filter(|n| (1..=most).contains(n));
    let (first, second) = text.split_once(separators)?;
    Some((number(first)?, number(second)?))
}

pub(super) fn parse_start(text: &str) -> Result<Position, String> {
    pair(text, &[','], MAX_SIDE)
        .map(|(row, column)| (row - 1, column - 1))
        .ok_or_else(|| format!("use a row and a column from 1 to {MAX_SIDE}, such as 3,3"))
}

pub(super) fn parse_size(text: &str) -> Result<(usize, usize), String> {
    pair(text, &['x', 'X', '×'], MAX_ROOMS)
        .ok_or_else(|| format!("use a width and a height from 1 to {MAX_ROOMS}, such as 20x10"))
}

pub(super) fn parse_share(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "use a number from 0 to 1, such as 0.25".to_owned())
}
