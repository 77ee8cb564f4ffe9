//! The text pictures that a judge has drawn of the game, one at most for each step.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use super::pool::{Packed, Pool};
use crate::text::visible_lines;

#[derive(Default)]
pub(crate) struct Pictures {
    /// The most rows and the most columns of any picture, as it is shown.
    pub size: [usize; 2],
    /// The steps that have a picture, in order, each with the picture's number in `texts`.
    drawn: Vec<(usize, u32)>,
    texts: Pool<Packed>,
}

impl Pictures {
    /// A later picture of the same step replaces the earlier.
    pub(super) fn push(&mut self, step: usize, picture: Vec<u8>) {
        let text = visible_lines(&picture).replace('\t', "    ");
        let columns = text.lines().map(UnicodeWidthStr::width).fold(self.size[1], usize::max);
        self.size = [self.size[0].max(text.lines().count()), columns];
        self.drawn.pop_if(|(earlier, _)| *earlier == step);
        self.drawn.push((step, self.texts.add(Packed::new(picture)).0));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.drawn.is_empty()
    }

    pub(crate) fn drawn_at(&self, step: usize) -> Option<Cow<'_, [u8]>> {
        let index = self.drawn.binary_search_by_key(&step, |&(drawn, _)| drawn).ok()?;
        Some(self.texts.get(self.drawn[index].1).bytes())
    }

    /// The picture that is on show at a step. It is empty before the first is drawn.
    pub(crate) fn latest(&self, step: usize) -> Cow<'_, [u8]> {
        let so_far = &self.drawn[..self.drawn.partition_point(|&(drawn, _)| drawn <= step)];
        so_far.last().map(|&(_, number)| self.texts.get(number).bytes()).unwrap_or_default()
    }
}
