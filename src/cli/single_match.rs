//! Plays one match at the terminal: beside a viewer or a person's screen, and until Ctrl-C.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::human::HumanSeat;
use super::output::notice;
use super::{Context, status, watch};
use crate::Error;
use crate::play::referee_error;
use crate::process::Interrupt;
use crate::run::{SingleMatch, TranscriptPlace};
use crate::transcript::{Record, Tee};

#[derive(Args)]
#[group(skip)]
pub(super) struct ShownMatch {
    /// Where to write the new transcript [default: in transcripts/]
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    /// Show the match in the terminal as it is played
    #[arg(long)]
    pub watch: bool,
}

impl ShownMatch {
    pub(super) fn transcript_place(&self) -> TranscriptPlace {
        self.transcript.clone().map_or(TranscriptPlace::NewFile, TranscriptPlace::File)
    }

    /// Returns the transcript's file and its record. `copy` gets the transcript too.
    pub(super) fn play(
        &self,
        single: &SingleMatch,
        person: Option<&HumanSeat>,
        copy: Option<&mut dyn Write>,
        context: &Context,
    ) -> Result<(PathBuf, Record), Error> {
        let (path, file) = single.create_transcript()?.unzip();
        // On a person's screen, Ctrl-C gives up.
        let interrupt = match person {
            Some(_) => Interrupt::default(),
            None => status::interruptible()?,
        };
        let play =
            |copy: Option<&mut dyn Write>| single.play(file.as_ref(), copy, &interrupt, &notice);
        let played = match self.watch || person.is_some() {
            true => watch::watch(&context.games, &interrupt, person, |viewer| match copy {
                Some(copy) => play(Some(&mut Tee(copy, viewer))),
                None => play(Some(viewer)),
            })?,
            false => play(copy),
        };
        let path = path.unwrap_or_default();
        match played {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                notice(format!("interrupted; the match so far is in {}", path.display()));
                Err(error.into())
            }
            played => Ok((path, played.unwrap_or_else(|error| referee_error(&error)))),
        }
    }
}
