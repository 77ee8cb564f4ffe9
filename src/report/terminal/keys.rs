//! Turns typed bytes into keys. crossterm's own reader spins for ever once a terminal hangs up.

use std::collections::VecDeque;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Key {
    Char(char),
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
    Enter,
    Tab,
    Backspace,
    Escape,
    Redraw,
    Suspend,
    /// Ctrl-D, a signal, or a terminal that is gone.
    Leave,
}

#[derive(Default)]
pub(super) struct Keyboard {
    parser: Parser<DefaultCharAccumulator>,
    pub pressed: Pressed,
}

#[derive(Default)]
pub(super) struct Pressed {
    pub keys: VecDeque<Key>,
    /// After `ESC O`, which some terminals put before an arrow's letter.
    is_shifted: bool,
}

impl Keyboard {
    pub(super) fn feed(&mut self, typed: &[u8]) {
        // A terminal sends a key's whole sequence at once, so this is the Escape key itself.
        if typed == b"\x1b" {
            self.pressed.keys.push_back(Key::Escape);
        } else {
            typed.iter().for_each(|&byte| self.parser.advance(&mut self.pressed, byte));
        }
    }
}

fn by_letter(letter: char) -> Option<Key> {
    Some(match letter {
        'A' => Key::Up,
        'B' => Key::Down,
        'C' => Key::Right,
        'D' => Key::Left,
        'H' => Key::Home,
        'F' => Key::End,
        _ => return None,
    })
}

impl Perform for Pressed {
    fn print(&mut self, character: char) {
        self.keys.extend(match character {
            _ if std::mem::take(&mut self.is_shifted) => by_letter(character),
            '\x7f' => Some(Key::Backspace),
            _ => Some(Key::Char(character)),
        });
    }

    fn execute(&mut self, byte: u8) {
        self.keys.push_back(match byte {
            b'\r' | b'\n' => Key::Enter,
            b'\t' => Key::Tab,
            0x08 | 0x7f => Key::Backspace,
            0x04 => Key::Leave,
            0x0c => Key::Redraw,
            0x1a => Key::Suspend,
            _ => return,
        });
    }

    fn csi_dispatch(&mut self, numbers: &Params, _: &[u8], _: bool, last: u8) {
        self.keys.extend(match (last, numbers.iter().next()) {
            (b'~', Some([1 | 7])) => Some(Key::Home),
            (b'~', Some([4 | 8])) => Some(Key::End),
            (b'~', Some([5])) => Some(Key::PageUp),
            (b'~', Some([6])) => Some(Key::PageDown),
            _ => by_letter(last.into()),
        });
    }

    fn esc_dispatch(&mut self, _: &[u8], _: bool, last: u8) {
        self.is_shifted = last == b'O';
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_spelling_of_a_key_is_read() {
        let mut keyboard = Keyboard::default();
        for typed in ["\x1b[A\x1bOA\x1b[1;5", "C", "\x1b", "q\x1b[4~\x1bOF\x1b[6~\x7f\r"] {
            keyboard.feed(typed.as_bytes());
        }
        use Key::*;
        assert_eq!(
            keyboard.pressed.keys,
            [Up, Up, Right, Escape, Char('q'), End, End, PageDown, Backspace, Enter]
        );
    }
}
