//! Reads the one matrix of a case.

use super::matrix::{MAX_SIDE, Matrix, Numbers};
use super::parse::{Parser, Role, Rows};
use crate::game::InputError;
use crate::text::plural;

/// What to do with a first line that could be either `ROWS COLS` or the matrix's first row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    Refuse,
    SizeLine,
}

pub(super) fn read(text: &str, doubt: Doubt) -> Result<(Matrix, Numbers), InputError> {
    let mut numbers = Numbers::default();
    let mut parser = Parser::new(text, Role::Case, MAX_SIDE);
    let mut rows =
        parser.next(&mut numbers)?.ok_or_else(|| InputError::new("there is no matrix"))?;
    if let Some(second) = parser.next(&mut numbers)? {
        let cause = "a second matrix starts here, but a case is one";
        return Err(InputError::at_line(second.rows[0].line, cause));
    }
    drop_size_line(&mut rows, doubt)?;
    if let Some(index) = rows.first_ragged() {
        return Err(InputError::at_line(rows.rows[index].line, ragged(&rows, index)));
    }
    if let Some(row) = rows.rows.get(MAX_SIDE) {
        return Err(InputError::at_line(
            row.line,
            format!("a matrix may have at most {MAX_SIDE} rows"),
        ));
    }
    Ok((rows.into_matrix(), numbers))
}

/// Says how row `index` differs from the first.
pub(super) fn ragged(rows: &Rows, index: usize) -> String {
    let (found, first) = (plural(rows.rows[index].length, "integer"), rows.rows[0].length);
    format!("row {} has {found}, but row 1 has {first}", index + 1)
}

fn drop_size_line(rows: &mut Rows, doubt: Doubt) -> Result<(), InputError> {
    let [first, second, ..] = rows.rows[..] else { return Ok(()) };
    let (height, width) = (rows.rows.len() as u64 - 1, second.length as u64);
    if first.length != 2 || !first.is_bare || rows.cells[..2] != [height, width] {
        return Ok(());
    }
    if width == 2 && doubt == Doubt::Refuse {
        let cause = format!(
            "\"{height} 2\" could be the matrix's size or its first row; \
             write the matrix with commas, and with no size"
        );
        return Err(InputError::at_line(first.line, cause));
    }
    rows.rows.remove(0);
    rows.cells.drain(..2);
    Ok(())
}
