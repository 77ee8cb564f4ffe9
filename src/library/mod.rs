//! What a crate can do from Rust. Each type here is a thin door to the code that the commands use.

mod contest;
mod one_match;
mod played;
mod run;
mod transcript;

pub use contest::{Contest, GradeEvent};
pub use one_match::Match;
pub use played::{Played, PlayedSeat};
pub use run::{EntrantResult, EntryResult, GradedMatch, Rating, Run, TaskResult};
pub use transcript::{Message, Stream, Transcript, Verification};
