//! The dialogue and stderr of a match, with each distinct text stored once.

use std::collections::HashMap;

use serde::Serialize;

use crate::text::visible_lines;
use crate::transcript::Step;

/// The most that is shown of any one text.
const LONGEST_TEXT: usize = 64 << 10;
const LEFT_OUT: &str = "[not in this page; the transcript has it]";

/// For each step, indices into `texts`, whose first is the empty text.
#[derive(Serialize)]
pub(super) struct Texts {
    texts: Vec<String>,
    received: Vec<usize>,
    sent: Vec<usize>,
    stderr: Vec<usize>,
}

impl Texts {
    /// Over `room` bytes, the middle of the match goes first: its ends explain the most.
    pub(super) fn new(steps: &[Step], mut room: usize) -> Self {
        let mut texts = vec![String::new(), LEFT_OUT.to_owned()];
        let mut known = HashMap::from([(&b""[..], 0)]);
        let mut column = |bytes_of: fn(&Step) -> &[u8]| {
            let mut indices = vec![0; steps.len()];
            for turn in 0..steps.len() {
                let step = if turn % 2 == 0 { turn / 2 } else { steps.len() - 1 - turn / 2 };
                let bytes = bytes_of(&steps[step]);
                indices[step] = match known.get(bytes) {
                    Some(&index) => index,
                    None if room == 0 => 1,
                    None => {
                        let text = shorten(bytes);
                        room = room.saturating_sub(text.len());
                        known.insert(bytes, texts.len());
                        texts.push(text);
                        texts.len() - 1
                    }
                };
            }
            indices
        };
        let stderr = column(|step| &step.stderr);
        let received = column(|step| &step.received);
        let sent = column(|step| &step.sent);
        Self { texts, received, sent, stderr }
    }
}

/// Bytes made visible. Of very many, the first and the last.
pub(super) fn shorten(bytes: &[u8]) -> String {
    if bytes.len() <= LONGEST_TEXT {
        return visible_lines(bytes);
    }
    let (head, tail) = (&bytes[..LONGEST_TEXT / 2], &bytes[bytes.len() - LONGEST_TEXT / 2..]);
    let missing = bytes.len() - LONGEST_TEXT;
    format!("{}\n[{missing} bytes not in this page]\n{}", visible_lines(head), visible_lines(tail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_room_for_all_the_middle_of_a_match_is_left_out() {
        let step = |sent: &str| Step { sent: sent.into(), ..Step::default() };
        let Texts { texts, sent, .. } = Texts::new(&["a", "b", "a", "d", "e"].map(step), 3);
        let shown: Vec<_> = sent.iter().map(|&index| &texts[index]).collect();
        assert_eq!(shown, ["a", "b", "a", LEFT_OUT, "e"]);
    }

    #[test]
    fn a_long_text_keeps_both_ends_and_says_what_is_missing() {
        let text = shorten(format!("first{}last", "-".repeat(LONGEST_TEXT)).as_bytes());
        assert!(text.starts_with("first-") && text.ends_with("-last"));
        assert!(text.contains("-\n[9 bytes not in this page]\n-"));
    }
}
