//! Reasoning about one row or column, given the cells of one colour as bits.
//!
//! The generator removes clues by these deductions, so a change to them changes the board of a seed.

/// Every cell of a line.
pub(super) fn whole(length: usize) -> u64 {
    u64::MAX >> (64 - length)
}

/// The numbers of the set bits, lowest first.
pub(super) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// The first cell of every three neighbours in `cells`.
pub(super) fn triples(cells: u64) -> u64 {
    cells & cells >> 1 & cells >> 2
}

/// Where one more cell of the colour would make three in a row. The mask may pass the line's end.
pub(super) fn beside_pairs(cells: u64) -> u64 {
    (cells << 1 & cells << 2) | (cells >> 1 & cells >> 2) | (cells << 1 & cells >> 1)
}

/// Where one more cell of the colour would give it over half the line, or `None` if it has already.
///
/// A gap of `n` cells between cells of the colour needs `n / 3` more of that colour, or the other
/// colour would have three in a row. Those needed cells count too.
pub(super) fn crowded_out(cells: u64, length: usize) -> Option<u64> {
    const EVERY_THIRD: u64 = 0x9249_2492_4924_9249;
    let mut gaps = !cells & whole(length);
    let mut needed = cells.count_ones() as usize;
    let mut windows = triples(gaps);
    while windows != 0 {
        needed += 1;
        windows &= !(0b111 << windows.trailing_zeros());
    }
    if needed != length / 2 {
        return (needed < length / 2).then_some(0);
    }
    let mut excluded = 0;
    while gaps != 0 {
        let start = gaps.trailing_zeros();
        let width = (gaps >> start).trailing_ones() as usize;
        // A cell of the colour at these offsets in a gap is wasted: the two gaps that it leaves
        // need as many cells as the one did before.
        let wasteful = [0, EVERY_THIRD, EVERY_THIRD | EVERY_THIRD << 1][width % 3];
        excluded |= (wasteful & whole(width)) << start;
        gaps &= !(whole(width) << start);
    }
    Some(excluded)
}

/// Drops the cells, other than `kept`, without which the line still needs as many of the colour.
pub(super) fn essential(cells: u64, kept: u64, length: usize) -> u64 {
    let (mut essential, mut gap_start) = (cells, 0);
    for cell in bits(cells) {
        let next = bits(cells >> cell >> 1).next().map_or(length, |offset| cell + 1 + offset);
        if (cell - gap_start) % 3 + (next - cell - 1) % 3 >= 2 && kept >> cell & 1 == 0 {
            essential ^= 1 << cell;
        } else {
            gap_start = cell + 1;
        }
    }
    essential
}

/// How many different full lines have this length, if fewer than a board can have columns.
pub(super) fn scarce_lines(length: usize) -> Option<usize> {
    [2, 6, 14, 34].get(length / 2 - 1).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn full_lines(length: usize) -> Vec<u64> {
        let is_legal = |&line: &u64| {
            line.count_ones() as usize == length / 2
                && triples(line) | triples(!line & whole(length)) == 0
        };
        (0..=whole(length)).filter(is_legal).collect()
    }

    #[test]
    fn scarce_lines_are_counted_right() {
        for length in [2, 4, 6, 8, 10] {
            let count = full_lines(length).len();
            assert_eq!(scarce_lines(length), (count < 64).then_some(count));
        }
    }

    #[test]
    fn no_deduction_loses_a_full_line() {
        let lines = full_lines(12);
        for cells in 0..=whole(12) {
            let fitting = lines.iter().filter(|&line| line & cells == cells);
            let possible = fitting.fold(0, |all, line| all | line);
            match crowded_out(cells, 12) {
                Some(excluded) => assert_eq!((excluded | beside_pairs(cells)) & possible, 0),
                None => {
                    assert_eq!(possible, 0);
                    assert_eq!(crowded_out(essential(cells, 0, 12), 12), None);
                }
            }
        }
    }
}
