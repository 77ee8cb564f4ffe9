//! Finds the copy that a run keeps of a package's validator, which no rule of a transcript names.

use std::path::{Path, PathBuf};

use super::Run;
use super::folder::SOURCES;
use crate::contest::{Description, FoundJudge};
use crate::game::{InputError, Judge};
use crate::judge::ValidatorTerms;
use crate::program::{Entry, SourceOptions, hash_of_copy};
use crate::text::quote;
use crate::transcript::Header;

/// Has a description's one task judged by the validator that judged a transcript of a run.
pub(crate) fn use_kept_validator(
    description: &mut Description,
    transcript: &Path,
    header: &Header,
) -> Result<(), InputError> {
    let recorded = &header.judges[0];
    let Some((copy, terms)) = kept_validator(transcript, &recorded.hash) else {
        return Err(InputError::new(format!(
            "its judge was a package's validator, {}, and no run around this file has a copy of that; name it with --judge",
            quote(&recorded.name)
        )));
    };
    let files =
        Vec::from_iter(copy.read_dir().into_iter().flatten().flatten().map(|one| one.path()));
    let path = if let [only] = &files[..] { only } else { &copy };
    let validator = Entry::from_path(path, &SourceOptions::default(), &description.bare_builder())?;
    let validator = validator.named(recorded.name.clone(), &recorded.given);
    let task = &mut description.tasks[0];
    let terms = ValidatorTerms { passes: header.passes, ..terms };
    let kind = Judge::of(&task.first_rules()?, true).with_terms(Some(terms));
    task.judge =
        Some(FoundJudge { kind, programs: [Some(validator), None], least_memory: 0, groups: None });
    description.inputs.push(copy);
    Ok(())
}

/// Only a copy whose contents have the recorded hash will do, and only inside the transcript's run.
fn kept_validator(transcript: &Path, hash: &str) -> Option<(PathBuf, ValidatorTerms)> {
    let transcript = transcript.canonicalize().ok()?;
    let folder = transcript.ancestors().find(|folder| Run::is_at(folder))?;
    let plan = Run::read_plan(folder).ok()?;
    let terms = plan.tasks.first()?.validator.unwrap_or_default();
    let inside =
        |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|one| one.path());
    let is_it = |copy: &PathBuf| {
        copy.to_string_lossy().ends_with(&format!("-{hash:.12}"))
            && copy.canonicalize().is_ok_and(|real| real.starts_with(folder))
            && hash_of_copy(copy).is_ok_and(|found| found == hash)
    };
    Some((inside(folder.join(SOURCES)).flat_map(inside).find(is_it)?, terms))
}
