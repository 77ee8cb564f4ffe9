//! Copies into a kit what a task is given whole: its package, and the files that it includes.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::cases::TaskCases;
use super::programs::Copier;
use super::secrets::Secret;
use super::{Kit, KitFile};
use crate::game::InputError;
use crate::program::list_files;

/// The parts of a package that judge a program. Its samples are copied apart.
const JUDGING_PARTS: [&str; 6] = [
    "problem.yaml",
    "output_validator",
    "output_validators",
    "include",
    "data/testdata.yaml",
    "data/test_group.yaml",
];
const SAMPLES: &str = "data/sample";

impl Copier<'_> {
    /// Points a task at a copy of its package that has only the samples. Returns whether there are any.
    pub(super) fn add_package(
        &self,
        kit: &mut Kit,
        task: &mut Table,
        cases: &TaskCases,
        folder: &str,
    ) -> Result<bool, InputError> {
        let Some(root) = &cases.package else { return Ok(true) };
        let (into, name) = (Path::new("packages").join(folder), &cases.task);
        let samples = list_files(&root.join(SAMPLES), &|_| false).unwrap_or_default();
        let is_needed = |file: &&PathBuf| {
            file.extension().is_some_and(|end| end == "in" || end == "ans" || end == "yaml")
        };
        let samples = Vec::from_iter(
            samples.iter().filter(is_needed).map(|file| Path::new(SAMPLES).join(file)),
        );
        if samples.is_empty() {
            kit.note(format!("{name} has no sample in its package, so it is left out"));
            return Ok(false);
        }
        for sample in samples {
            // Reading the package has refused any link that leads to what is not open.
            let real = root.join(&sample).canonicalize().map_err(InputError::unreadable)?;
            kit.files.insert(into.join(sample), KitFile::CopyOf(real));
        }
        for part in JUDGING_PARTS.map(Path::new).into_iter().filter(|part| root.join(part).exists())
        {
            self.add_part(kit, &root.join(part), &into.join(part))?;
        }
        task.extend(
            cases
                .measured_time
                .map(|time| ("time".to_owned(), format!("{}ms", time.as_millis()).into())),
        );
        let mut sample_files = vec![Value::from(into.join(SAMPLES).display().to_string())];
        sample_files.extend(
            task.get("sample-files").and_then(Value::as_array).into_iter().flatten().cloned(),
        );
        task.insert("sample-files".into(), sample_files.into());
        task.insert("package".into(), into.display().to_string().into());
        task.insert("name".into(), name.clone().into());
        Ok(true)
    }

    /// Points a task at copies of the files that it includes, without which no entry would run.
    pub(super) fn add_included(
        &self,
        kit: &mut Kit,
        task: &mut Table,
        cases: &TaskCases,
        folder: &str,
    ) -> Result<(), InputError> {
        let Some(key) = task.get_mut("include") else { return Ok(()) };
        let into = Path::new("include").join(folder);
        *key = into.display().to_string().into();
        for file in cases.included.iter().flat_map(|included| &included.common) {
            let mut bytes = file.text.clone();
            let is_secret = !matches!(
                self.secrets.of_contents(&mut &bytes[..]),
                None | Some(Secret::CopyOfEntry)
            );
            if is_secret || self.secrets.is_quoted_in(&bytes) {
                let name = file.name.display();
                return Err(InputError::new(format!(
                    "no kit can hold the included {name}: it holds a hidden case"
                )));
            }
            self.host.mask(&mut bytes);
            kit.files.insert(
                into.join(&file.name),
                KitFile::Masked { bytes, is_executable: file.is_executable },
            );
        }
        Ok(())
    }
}
