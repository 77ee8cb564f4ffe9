//! `--convention host`: the result that a judge which starts the players itself prints at its end.

use serde_json::Value;

use crate::text::{plural, quote};

/// What the host says of one seat.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Placing {
    /// Higher is better.
    pub merit: f64,
    pub points: Option<f64>,
    pub has_failed: bool,
}

/// The result in a host's stdout, if there is one. An error follows the words "the judge".
pub(crate) fn placings(
    stdout: &str,
    seats: usize,
    lower_wins: bool,
) -> Option<Result<Vec<Placing>, String>> {
    let each = format!("{}, one for each seat", plural(seats, "number"));
    if let Some(object) = last_object_with_ranks(stdout) {
        let fault = |key: &str| {
            format!("wrote {} as its `{key}`, which must be {each}", quote(object[key].to_string()))
        };
        return Some(by_ranks(&object, seats).map_err(fault));
    }
    let integer = |line: &str| line.trim().parse::<i64>().ok();
    let lines = stdout.lines().rev().filter(|line| !line.trim().is_empty());
    let mut points: Vec<i64> =
        lines.skip_while(|line| integer(line).is_none()).map_while(integer).collect();
    points.reverse();
    let last = points.last()?;
    if points.len() != seats {
        let found = plural(points.len(), "line");
        return Some(Err(format!(
            "wrote {found} of points, ending \"{last}\", but must give {each}"
        )));
    }
    let placing = |points: i64| Placing {
        merit: if lower_wins { 0.0 - points as f64 } else { points as f64 },
        points: Some(points as f64),
        has_failed: points < 0,
    };
    Some(Ok(points.into_iter().map(placing).collect()))
}

/// It starts a line, and may take several.
fn last_object_with_ranks(stdout: &str) -> Option<Value> {
    let mut start = stdout.len();
    stdout.split_inclusive('\n').rev().find_map(|line| {
        start -= line.len();
        let text = Some(&stdout[start..]).filter(|_| line.trim_start().starts_with('{'))?;
        let object = serde_json::Deserializer::from_str(text).into_iter::<Value>().next()?.ok()?;
        object.get("ranks").is_some().then_some(object)
    })
}

/// An error is the key at fault.
fn by_ranks(object: &Value, seats: usize) -> Result<Vec<Placing>, &'static str> {
    let numbers = |key: &'static str| {
        let number = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from));
        let list = object[key].as_array().filter(|list| list.len() == seats);
        list.and_then(|list| list.iter().map(number).collect::<Option<Vec<f64>>>()).ok_or(key)
    };
    let errors = if object["errors"].is_null() { vec![0.0; seats] } else { numbers("errors")? };
    let placing = |(rank, error): (f64, f64)| Placing {
        merit: 0.0 - rank,
        points: None,
        has_failed: error != 0.0,
    };
    Ok(numbers("ranks")?.into_iter().zip(errors).map(placing).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(stdout: &str) -> Option<Result<Vec<(f64, bool)>, String>> {
        let brief = |all: Vec<Placing>| all.iter().map(|one| (one.merit, one.has_failed)).collect();
        placings(stdout, 2, false).map(|read| read.map(brief))
    }

    #[test]
    fn a_result_is_found_among_warnings_and_game_data() {
        for (stdout, expected) in [
            ("WARNING: 1\n7\nnote\n12\r\n-1\r\nseed=5\n", [(12.0, false), (-1.0, true)]),
            ("{oops\n{\"ranks\": [1, 0]}\n3\n", [(-1.0, false), (0.0, false)]),
            (
                "{\n \"ranks\": [0, 0],\n \"errors\": [false, 1]\n}\nbye",
                [(0.0, false), (0.0, true)],
            ),
        ] {
            assert_eq!(read(stdout), Some(Ok(expected.into())), "{stdout}");
        }
    }

    #[test]
    fn a_result_must_place_each_seat() {
        assert_eq!(read("{\"rank\": 1}\n1.5\n"), None);
        for (stdout, quoted) in [
            ("1\n2\n3\n", "3 lines"),
            ("{\"ranks\": [0, 1, 2]}", "[0,1,2]"),
            ("{\"ranks\": [0, null]}", "[0,null]"),
            ("{\"ranks\": [0, 1], \"errors\": [1]}", "`errors`"),
        ] {
            assert!(read(stdout).unwrap().unwrap_err().contains(quoted), "{stdout}");
        }
    }
}
