//! The figures that a program reports on its stderr, in lines such as `[DATA] towns = 40`.

use std::collections::BTreeMap;

use serde_json::Value;

const MARK: &[u8] = b"[DATA]";
const LONGEST_LINE: usize = 200;
const MOST_FIGURES: usize = 64;

#[derive(Default)]
pub(super) struct Figures {
    /// The start of the line in progress, up to one byte more than a figure's line may have.
    line: Vec<u8>,
    found: BTreeMap<String, Value>,
}

impl Figures {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let text = piece.strip_suffix(b"\n").unwrap_or(piece);
            self.line.extend(&text[..text.len().min(LONGEST_LINE + 1 - self.line.len())]);
            if text.len() < piece.len() {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let rest = self.line.strip_prefix(MARK).filter(|_| self.line.len() <= LONGEST_LINE);
        let pair = rest.and_then(|rest| str::from_utf8(rest).ok()?.split_once('='));
        if let Some((name, value)) = pair.map(|(name, value)| (name.trim(), value.trim()))
            && !name.is_empty()
            && (self.found.len() < MOST_FIGURES || self.found.contains_key(name))
        {
            let number =
                value.parse::<i64>().map(Value::from).or(value.parse::<f64>().map(Value::from));
            let value = number.ok().filter(Value::is_number).unwrap_or_else(|| value.into());
            self.found.insert(name.to_owned(), value);
        }
        self.line.clear();
    }

    pub(super) fn take(&mut self) -> BTreeMap<String, Value> {
        self.end_line();
        std::mem::take(&mut self.found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_found_however_the_stream_is_cut() {
        let long = format!("[DATA] long = {}\n", "9".repeat(LONGEST_LINE));
        let text = format!(
            "[DATA] n = 1\nx [DATA] a = 1\n{long}[DATA] n=2\r\n[DATA] = 3\n[DATA] k = nan\n[DATA] t = .5"
        );
        for size in [1, 7, 1000] {
            let mut figures = Figures::default();
            text.as_bytes().chunks(size).for_each(|chunk| figures.push(chunk));
            assert_eq!(
                serde_json::json!(figures.take()),
                serde_json::json!({ "k": "nan", "n": 2, "t": 0.5 })
            );
        }
    }
}
