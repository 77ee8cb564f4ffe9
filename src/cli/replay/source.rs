//! What is replayed: a transcript, or a log that is turned into one.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use super::Replay;
use crate::Error;
use crate::cli::flags::Given;
use crate::cli::output::notice;
use crate::cli::{CommandResult, Context, Status};
use crate::game::{InputError, Rules};
use crate::program::Settings;
use crate::text::{plural, read_file, tidy};
use crate::transcript::{
    Header, Identity, Reader, SeatHeader, Transcribed, Unreadable, transcribe,
};

#[derive(Clone)]
pub(super) struct Source {
    pub path: PathBuf,
    /// The files that are read for the replay, which no output may overwrite.
    pub files: Vec<PathBuf>,
    pub log: Option<Transcribed>,
    /// The seat that was asked for, from 0.
    pub seat: Option<usize>,
}

impl Source {
    pub(super) fn new(flags: &Replay, context: &Context) -> Result<Self, Error> {
        let (path, case) = (&*flags.file, flags.case.as_deref());
        let log = case.map(|case| read_log(path, case, &flags.given, context));
        let seat = flags.seat.map(|number| number as usize - 1);
        let file =
            |path: &Path| if path == Path::new("-") { "/dev/stdin".into() } else { path.into() };
        let files = case.into_iter().chain([path]).map(file).collect();
        Ok(Self { path: path.to_owned(), files, log: log.transpose()?, seat })
    }

    /// Opens the transcript. Each mode does so only once, since stdin cannot be read again.
    pub(super) fn open(&self) -> Result<Reader<'static>, InputError> {
        let reader = match self.log.clone() {
            Some(log) => Reader::new(Cursor::new(log.transcript))?.cut_by(log.fault),
            None => Reader::open(&self.path)?,
        };
        let seats = reader.header.seats.len();
        match self.seat.filter(|&seat| seat >= seats) {
            Some(seat) => Err(self.blame(InputError::new(format!(
                "there is no seat {}; this match has {}",
                seat + 1,
                plural(seats, "seat")
            )))),
            None => Ok(reader),
        }
    }

    /// The seat for a mode that needs exactly one.
    pub(super) fn one_seat(&self, reader: &Reader<'_>) -> Result<usize, InputError> {
        let seats = reader.header.seats.len();
        self.seat.or((seats == 1).then_some(0)).ok_or_else(|| {
            self.blame(InputError::new(format!(
                "this match has {seats} seats; choose one with --seat"
            )))
        })
    }

    pub(super) fn blame(&self, error: InputError) -> InputError {
        error.in_file(self.path.display())
    }

    /// Ends a mode that has shown all that it could. A cut gets a note, and damage is an error.
    pub(super) fn conclude(&self, cut: Option<&Unreadable>) -> CommandResult {
        match cut {
            Some(Unreadable::Damaged { line, cause }) if self.log.is_none() => {
                let cause = format!("{cause}; only what comes before was replayed");
                return Err(self.blame(InputError::at_line(*line, cause)).into());
            }
            Some(cut) => self.note_cut(cut),
            None => {}
        }
        Ok(Status::Done)
    }

    pub(super) fn note_cut(&self, cut: &Unreadable) {
        notice(format!("{}: {cut}; it is replayed up to there", self.path.display()));
    }
}

fn read_log(
    path: &Path,
    case: &Path,
    given: &Given,
    context: &Context,
) -> Result<Transcribed, Error> {
    if path == Path::new("-") && case == path {
        return Err(InputError::new("the log and its case cannot both come from stdin").into());
    }
    let in_log = |error: InputError| error.in_file(path.display());
    let in_case = |error: InputError| error.in_file(case.display());
    let (log_bytes, case_bytes) = (read_file(path)?, read_file(case)?);
    if Reader::new(&log_bytes[..]).is_ok() {
        let cause = "this is a transcript, which holds its own case; leave out --case";
        return Err(in_log(InputError::new(cause)).into());
    }
    let (log_text, case_text) =
        (tidy(&log_bytes).map_err(in_log)?, tidy(&case_bytes).map_err(in_case)?);
    let mut refusal = None;
    for game in context.games.iter() {
        if game.read_log("", "", &Rules::new(&**game, [])?).is_none() {
            continue;
        }
        let rules = given.rules(&**game)?;
        let log = match game.read_log(&log_text, &case_text, &rules) {
            Some(Ok(log)) => log,
            other => {
                // The game does not say which text is at fault, but it can read the case alone.
                let of_case = game.read(&case_text, &rules, &mut crate::game::Rng::new("")).err();
                refusal =
                    refusal.or(of_case.map(in_case)).or(other.and_then(Result::err).map(in_log));
                continue;
            }
        };
        log.case.notices.iter().for_each(|text| notice(format!("{}: {text}", case.display())));
        let settings = Settings::new(game.style());
        let program = Identity { name: path.display().to_string(), ..Identity::default() };
        let player_seed = settings.player_seed_for("1");
        let seat =
            SeatHeader { program, limits: settings.limits, player_seed, params: settings.params };
        let header = Header {
            case_name: case.display().to_string(),
            ..Header::new(game.name(), game.style(), vec![seat])
        };
        return transcribe(&log, &**game, header);
    }
    Err(refusal.unwrap_or_else(|| InputError::new("none of the games can read a log")).into())
}
