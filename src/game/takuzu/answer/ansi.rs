//! What a terminal would show of text with ANSI codes: the characters, and each digit's colours.

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

use super::look_different;
use crate::game::takuzu::board::MAX_SIDE;
use crate::game::takuzu::draw::Rgb;

/// The foreground and the background. `None` is the terminal's own colour.
type Look = [Option<Rgb>; 2];

#[derive(Default)]
pub(super) struct Screen {
    pub(super) text: String,
    digits: Vec<(char, Look)>,
    look: Look,
    is_reversed: bool,
    is_concealed: bool,
}

impl Screen {
    pub(super) fn show(text: &str) -> Self {
        let mut screen = Self::default();
        let mut parser = Parser::<DefaultCharAccumulator>::new();
        text.bytes().for_each(|byte| parser.advance(&mut screen, byte));
        screen
    }

    pub(super) fn has_colour(&self) -> bool {
        self.digits.iter().any(|(_, look)| *look != [None; 2])
    }

    /// Whether each of two digits has a colour of its own, the same wherever it stands.
    pub(super) fn tells_digits_apart(&self) -> bool {
        let first = self.digits.first().map(|&(digit, _)| digit);
        let shared = |is_first: bool, layer: usize| {
            let of_digit =
                self.digits.iter().filter(|(digit, _)| (Some(*digit) == first) == is_first);
            let mut colours = of_digit.map(|(_, look)| look[layer]);
            let colour = colours.next()?;
            colours.all(|other| other == colour).then_some(colour)
        };
        let layers = [0, 1].map(|layer| shared(true, layer).zip(shared(false, layer)));
        match layers {
            // One digit has a coloured foreground, and the other a coloured background.
            [Some((Some(_), None)), Some((None, Some(_)))]
            | [Some((None, Some(_))), Some((Some(_), None))] => true,
            _ => layers
                .iter()
                .any(|layer| matches!(*layer, Some((Some(a), Some(b))) if look_different(a, b))),
        }
    }

    fn select_graphics(&mut self, params: &Params) {
        let mut params = params.iter();
        while let Some([code, parts @ ..]) = params.next() {
            let layer = usize::from(matches!(code, 40..=49 | 100..=107));
            match code {
                0 => (self.look, self.is_reversed, self.is_concealed) = ([None; 2], false, false),
                8 | 28 => self.is_concealed = *code == 8,
                7 | 27 => self.is_reversed = *code == 7,
                30..=37 | 40..=47 => self.look[layer] = Some(indexed((code % 10) as u8)),
                90..=97 | 100..=107 => self.look[layer] = Some(indexed((code % 10) as u8 + 8)),
                39 | 49 => self.look[layer] = None,
                38 | 48 | 58 => {
                    let colour = match parts {
                        [] => extended(params.by_ref().flatten().copied()),
                        // With colons, a colour space may stand before the three channels.
                        &[2, _, red, green, blue] => extended([2, red, green, blue].into_iter()),
                        _ => extended(parts.iter().copied()),
                    };
                    // Code 58 colours only the underline.
                    if *code != 58 {
                        self.look[layer] = colour.or(self.look[layer]);
                    }
                }
                _ => {}
            }
        }
    }
}

impl Perform for Screen {
    fn print(&mut self, character: char) {
        self.text.push(character);
        if character.is_ascii_digit() && self.digits.len() < MAX_SIDE * MAX_SIDE {
            let [front, back] = self.look;
            let [front, back] = if self.is_reversed { [back, front] } else { [front, back] };
            self.digits.push((character, [front.filter(|_| !self.is_concealed), back]));
        }
    }

    fn execute(&mut self, byte: u8) {
        // `tput sgr0` ends in this byte on some terminals.
        const SHIFT_IN: u8 = 0x0f;
        if byte != SHIFT_IN {
            self.text.push(byte.into());
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: u8) {
        if action == b'm' && intermediates.is_empty() && !ignore {
            self.select_graphics(params);
        }
    }
}

/// Reads `5;INDEX` or `2;RED;GREEN;BLUE`.
fn extended(mut numbers: impl Iterator<Item = u16>) -> Option<Rgb> {
    let mut next = || u8::try_from(numbers.next()?).ok();
    match next()? {
        5 => Some(indexed(next()?)),
        2 => Some([next()?, next()?, next()?]),
        _ => None,
    }
}

/// One of the 256 colours, so that two ways to name a colour count as one.
fn indexed(index: u8) -> Rgb {
    let primaries = |level: u8| [1, 2, 4].map(|bit| if index & bit == 0 { 0 } else { level });
    match index {
        8 => [127; 3],
        0..=7 => primaries(205),
        9..=15 => primaries(255),
        16..=231 => {
            [36, 6, 1].map(|unit| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / unit % 6)])
        }
        232.. => [8 + 10 * (index - 232); 3],
    }
}
