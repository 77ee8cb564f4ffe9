//! Tells the folders of other contest systems by their files, so as to refuse them by name.

use std::path::Path;

use super::PROBLEM;
use crate::game::InputError;

const MARKS: [(&str, &str); 7] = [
    ("problem.xml", "a Polygon package"),
    ("contest.xml", "a Polygon contest"),
    ("task.yaml", "a CMS task"),
    ("task.yaml.orig", "a CMS task"),
    ("task.yml", "a CMS task"),
    ("gen/GEN", "a CMS task"),
    ("subtasks.json", "a CMS task in the TPS layout"),
];

/// For a folder that holds neither a contest file nor a package.
pub(crate) fn refuse_other_formats(folder: &Path) -> Result<(), InputError> {
    let Some((mark, what)) = MARKS.iter().find(|(mark, _)| folder.join(mark).is_file()) else {
        return Ok(());
    };
    Err(InputError::new(format!(
        "this is {what} (it has {mark}), and that format is not read; convert it to an ICPC \
         package with a {PROBLEM}, or give its tests and checker to `bench external` with --case \
         and --judge"
    )))
}
