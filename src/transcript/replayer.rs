//! Runs a transcript's game beside it, for what the viewers draw.

use super::Header;
use crate::game::{Frame, Games, InputError, Map, Opening, Rules, State, Style, Table, external};

pub(crate) struct Replayer {
    /// `None` for an external game, and for one that this binary lacks.
    state: Option<Box<dyn State>>,
    opening: Opening,
    style: Style,
    is_over: bool,
}

impl Replayer {
    pub(crate) fn new(header: &Header, games: &Games) -> Result<Self, InputError> {
        let game = games.get(&header.game).ok().filter(|game| !external::has_judge(game.name()));
        let started = game.map(|game| {
            let rules = Rules::recorded(&*game, header.rules.iter())?;
            game.start(&String::from_utf8_lossy(&header.case), &rules)
        });
        let mut state = started.transpose().map_err(|error| {
            InputError::at_line(1, format!("the header is not a playable match: {error}"))
        })?;
        let opening = state.as_mut().map(|state| state.open()).unwrap_or_default();
        Ok(Self { state, opening, style: header.style, is_over: false })
    }

    /// What the game gave the player besides its stdin, in words.
    pub(crate) fn extras(&self) -> Vec<String> {
        let Opening { arguments, files, answer_file, .. } = &self.opening;
        let arguments = (!arguments.is_empty()).then(|| {
            format!("the program's last arguments were: {}", shell_words::join(arguments))
        });
        let files = files.iter().map(|(name, contents)| {
            format!(
                "its working folder had the file {name}, which held:\n{}",
                contents.trim_end_matches('\n')
            )
        });
        let answer = answer_file.iter().map(|name| format!("it was to answer in the file {name}"));
        arguments.into_iter().chain(files).chain(answer).collect()
    }

    pub(super) fn receive(&mut self, bytes: &[u8]) {
        if let Some(state) = self.state.as_mut().filter(|_| !self.is_over) {
            let is_line = self.style == Style::Dialogue;
            let written = bytes.strip_suffix(b"\n").filter(|_| is_line).unwrap_or(bytes);
            self.is_over = state.receive(written, &mut Vec::new()).is_some();
        }
    }

    /// Whether this binary has the game's rules, which it lacks for an outside judge.
    pub(super) fn knows_rules(&self) -> bool {
        self.state.is_some()
    }

    pub(super) fn with_hindsight(&self) -> Option<Box<dyn State>> {
        self.state.as_ref()?.with_hindsight()
    }

    pub(super) fn map(&self) -> Option<Map> {
        self.state.as_ref()?.map()
    }

    pub(super) fn frame(&self) -> Option<Frame> {
        self.state.as_ref()?.frame()
    }

    pub(super) fn tables(&self) -> Vec<Table> {
        self.state.as_ref().map(|state| state.tables()).unwrap_or_default()
    }
}
