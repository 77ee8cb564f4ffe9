use super::line;
use crate::game::Position;
use crate::game::puzzle::Size;

pub(super) const MAX_SIDE: usize = 64;
/// The size of the challenge's boards.
pub(super) const SMALL: Size = Size { width: 4, height: 4 };

/// 0 for the colour with the lower digit, 1 for the other.
pub(super) type Colour = usize;

/// Whether two rows, or two columns, may be the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeats {
    Forbidden,
    Allowed,
}

/// The characters that a board and its answer are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Symbols {
    /// `0` is empty, and the colours are `1` and `2`.
    Challenge,
    /// `.` is empty, and the colours are `0` and `1`.
    Binary,
}

impl Symbols {
    pub(super) fn of(self, cell: Option<Colour>) -> char {
        let symbols = if self == Self::Challenge { b"012" } else { b".01" };
        symbols[cell.map_or(0, |colour| colour + 1)].into()
    }

    pub(super) fn colour(self, symbol: u8) -> Option<Colour> {
        (0..2).find(|&colour| self.of(Some(colour)) == char::from(symbol))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Axis {
    Row,
    Column,
}

impl Axis {
    pub(super) const BOTH: [Self; 2] = [Self::Row, Self::Column];

    pub(super) fn name(self) -> &'static str {
        ["row", "column"][self as usize]
    }

    pub(super) fn across(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// Turns a line's number and an offset along it into a position, and back.
    pub(super) fn orient(self, (first, second): (usize, usize)) -> (usize, usize) {
        if self == Self::Row { (first, second) } else { (second, first) }
    }
}

/// A board, full or not. Every cell is held twice, as a bit of its row and of its column.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Board {
    pub(super) size: Size,
    /// By axis, colour and line.
    masks: [[[u64; MAX_SIDE]; 2]; 2],
}

impl Board {
    pub(super) fn empty(size: Size) -> Self {
        Self { size, masks: [[[0; MAX_SIDE]; 2]; 2] }
    }

    pub(super) fn from_fn(size: Size, mut cell: impl FnMut(Position) -> Option<Colour>) -> Self {
        let mut board = Self::empty(size);
        for position in size.positions() {
            if let Some(colour) = cell(position) {
                board.fill(position, colour);
            }
        }
        board
    }

    /// The board that has these symbols in row order. A symbol of neither colour is an empty cell.
    pub(super) fn of_symbols(size: Size, cells: &[u8], symbols: Symbols) -> Self {
        Self::from_fn(size, |(row, column)| symbols.colour(cells[row * size.width + column]))
    }

    /// How many cells each line along `axis` has.
    pub(super) fn length(&self, axis: Axis) -> usize {
        if axis == Axis::Row { self.size.width } else { self.size.height }
    }

    /// The cells of one colour in each line along `axis`.
    pub(super) fn lines(&self, axis: Axis, colour: Colour) -> &[u64] {
        &self.masks[axis as usize][colour][..self.length(axis.across())]
    }

    pub(super) fn line(&self, axis: Axis, colour: Colour, index: usize) -> u64 {
        self.masks[axis as usize][colour][index]
    }

    pub(super) fn get(&self, (row, column): Position) -> Option<Colour> {
        (0..2).find(|&colour| self.line(Axis::Row, colour, row) >> column & 1 == 1)
    }

    /// Colours an empty cell.
    pub(super) fn fill(&mut self, (row, column): Position, colour: Colour) {
        self.masks[Axis::Row as usize][colour][row] |= 1 << column;
        self.masks[Axis::Column as usize][colour][column] |= 1 << row;
    }

    pub(super) fn clear(&mut self, (row, column): Position) {
        for colour in 0..2 {
            self.masks[Axis::Row as usize][colour][row] &= !(1 << column);
            self.masks[Axis::Column as usize][colour][column] &= !(1 << row);
        }
    }

    /// The filled cells, in row order.
    pub(super) fn givens(&self) -> impl Iterator<Item = (Position, Colour)> {
        (0..self.size.height).flat_map(move |row| {
            let [first, second] = [0, 1].map(|colour| self.line(Axis::Row, colour, row));
            line::bits(first | second)
                .map(move |column| ((row, column), (second >> column & 1) as Colour))
        })
    }

    /// Whether another line along `axis` has the colour in just the cells that this one has it in.
    pub(super) fn twin(&self, axis: Axis, colour: Colour, index: usize) -> Option<usize> {
        let lines = self.lines(axis, colour);
        (0..lines.len()).find(|&other| lines[other] == lines[index] && other != index)
    }
}

/// Why a size is not that of a board.
pub(super) fn check_size(size: Size) -> Result<(), String> {
    if size.width.max(size.height) > MAX_SIDE {
        Err(format!("the board is {size}, but the largest is {MAX_SIDE}x{MAX_SIDE}"))
    } else if size.width % 2 == 1 || size.height % 2 == 1 {
        Err(format!("the board is {size}, but both sides must be even"))
    } else {
        Ok(())
    }
}

/// Why every board of this size must repeat a line, if it must.
pub(super) fn too_narrow(size: Size) -> Option<String> {
    let (short, long) = (size.width.min(size.height), size.width.max(size.height));
    let different = line::scarce_lines(short).filter(|&different| different < long)?;
    let name = if size.width < size.height { "rows" } else { "columns" };
    Some(format!(
        "{size} needs {long} {name}, but only {different} different ones exist; \
         try --allow-repeats"
    ))
}
