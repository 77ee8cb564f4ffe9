//! The programs under `submissions/`, and what `submissions.yaml` says of them.

use std::collections::BTreeMap;
use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::expected::{Requirement, combined};
use super::programs::{Choices, is_program};
use super::tree::name_of;
use super::yaml::Yaml;
use super::{Notify, Package, unsupported};
use crate::contest::{RuleGrid, TaskEntry};
use crate::game::InputError;
use crate::program::{Builder, LazyProgram, PackagedFile};
use crate::text::{plural, quote, visible};

const KEYS: [&str; 7] = [
    "permitted",
    "required",
    "use_for_time_limit",
    "language",
    "entrypoint",
    "authors",
    "model_solution",
];
/// The package that holds each built-in language's tool.
#[rustfmt::skip]
const DEBIAN_PACKAGES: [(&str, &str); 21] = [
    ("cc", "gcc"), ("c++", "g++"), ("rustc", "rustc"),
    ("go", "golang-go"), ("javac", "default-jdk"), ("java", "default-jdk"), ("kotlinc", "kotlin"),
    ("mcs", "mono-mcs"), ("mono", "mono-runtime"), ("ghc", "ghc"), ("ocamlopt", "ocaml"),
    ("awk", "mawk"), ("perl", "perl"), ("bash", "bash"),
    ("fpc", "fp-compiler"), ("python3", "python3"),
    ("pypy3", "pypy3"), ("node", "nodejs"), ("ruby", "ruby"), ("php", "php-cli"), ("lua", "lua5.4"),
];
/// Braces multiply, so a short pattern could stand for millions.
const MOST_ALTERNATIVES: usize = 4096;

pub(super) struct Submission {
    pub entry: TaskEntry,
    /// Whether the time limit must leave room for it.
    pub bounds_time: bool,
}

/// One key of `submissions.yaml`, and its map.
struct Section {
    key: String,
    patterns: Vec<Pattern>,
    settings: Yaml,
}

impl Section {
    fn read(file: &Yaml, key: &str) -> Result<Self, InputError> {
        let settings = file.map(key)?;
        if let Some(other) = settings.keys().find(|key| !KEYS.contains(key)) {
            if settings.get(other).is_some_and(|value| value.is_object()) {
                let feature = format!("a requirement on some cases only ({})", visible(other));
                return Err(settings.refuse(other, &feature));
            }
            settings.allow_only(&KEYS)?;
        }
        let patterns = alternatives(key.trim_end_matches('/'))
            .and_then(|texts| texts.iter().map(|text| Pattern::new(text).ok()).collect());
        let patterns =
            patterns.ok_or_else(|| file.refuse(key, &format!("the pattern {}", quote(key))))?;
        Ok(Self { key: key.to_owned(), patterns, settings })
    }

    fn covers(&self, name: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let is_match =
            |path| self.patterns.iter().any(|glob| glob.matches_path_with(path, options));
        Path::new(name).ancestors().take(2).any(is_match)
    }
}

/// Expands braces: `a.{c,py}` is `a.c` and `a.py`.
fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let (mut due, mut done) = (vec![pattern.to_owned()], Vec::new());
    while let Some(text) = due.pop() {
        match text.split_once('}') {
            Some((start, after)) => {
                let (before, inner) = start.rsplit_once('{')?;
                due.extend(inner.split(',').map(|choice| format!("{before}{choice}{after}")));
            }
            None => done.push(text),
        }
        if due.len() + done.len() > MOST_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}

impl Package {
    pub(super) fn submissions(
        &self,
        builder: &Builder,
        notify: Notify<'_>,
    ) -> Result<Vec<Submission>, InputError> {
        let top = self.folder.join("submissions");
        let file = self.yaml(&top.join("submissions.yaml"))?;
        let sections: Vec<Section> =
            file.keys().map(|key| Section::read(&file, key)).collect::<Result<_, _>>()?;
        let (mut submissions, mut names) = (Vec::new(), Vec::new());
        for folder in self.list(&top)?.iter().filter(|path| path.is_dir()) {
            for path in self.list(folder)? {
                if path.extension().is_some_and(|end| end == "md" || end == "txt") {
                    continue;
                }
                let name = format!("{}/{}", name_of(folder), name_of(&path));
                let sections: Vec<&Section> =
                    sections.iter().filter(|one| one.covers(&name)).collect();
                let files = self.program_files(&path)?;
                if choice(&sections, "language").is_none()
                    && !files.iter().any(|file| is_program(file, builder))
                {
                    notify(format!("{}: passed over, since it is no program", path.display()));
                    continue;
                }
                let submission = self.submission((&path, files), &name, &sections, builder, notify);
                submissions.push(submission.map_err(|error| error.in_file(path.display()))?);
                names.push(name);
            }
        }
        for section in sections.iter().filter(|one| !names.iter().any(|name| one.covers(name))) {
            notify(
                file.error(&section.key, format!("{} matches no submission", quote(&section.key)))
                    .to_string(),
            );
        }
        note_missing_tools(&submissions, builder, notify);
        if submissions.is_empty() {
            let cause = "there is no submission in a folder here, such as accepted/";
            return Err(InputError::new(cause).in_file(top.display()));
        }
        Ok(submissions)
    }

    fn submission(
        &self,
        (path, files): (&Path, Vec<PackagedFile>),
        name: &str,
        sections: &[&Section],
        builder: &Builder,
        notify: Notify<'_>,
    ) -> Result<Submission, InputError> {
        let folder = name.split('/').next().unwrap_or_default();
        if folder == "partially_accepted" {
            return Err(InputError::new(unsupported("scoring, which partially_accepted needs,")));
        }
        let noted = files.iter().find_map(|file| Requirement::of_note(&file.text).transpose());
        let usual = Requirement::of_folder(folder, self.problem.is_legacy);
        let (noted, is_described) = (noted.transpose()?, !sections.is_empty());
        if noted.is_none() && usual.is_none() && !is_described {
            notify(format!(
                "{}: the format has no folder {}, so it need only build",
                path.display(),
                quote(folder)
            ));
        }
        // A section that is named as the folder changes its requirement. Others add theirs.
        let own = sections.iter().find(|section| section.key == folder);
        let usual = usual.unwrap_or_else(Requirement::none);
        let usual = own.iter().try_fold(usual, |usual, own| usual.changed_by(&own.settings))?;
        let mut requirements = vec![noted.unwrap_or(usual)];
        for section in sections.iter().filter(|section| section.key != folder) {
            requirements.push(Requirement::none().changed_by(&section.settings)?);
        }
        let [language, entrypoint] = ["language", "entrypoint"].map(|key| choice(sections, key));
        let choices = Choices { language, entrypoint };
        let (entry, unknown) = self.program(path, files, Some(choices), builder)?;
        let entry = entry.named(name.to_owned(), &path.display().to_string());
        let program = match unknown {
            Some(reason) => {
                LazyProgram::unsupported(entry, format!("it cannot be run here: {reason}"))
            }
            None => LazyProgram::new(entry, &self.settings),
        };
        let expect = Some(combined(&requirements)?);
        Ok(Submission {
            entry: TaskEntry {
                program,
                rules: RuleGrid::default(),
                settings: self.settings.clone(),
                expect,
                author: None,
            },
            bounds_time: requirements.iter().any(Requirement::bounds_time),
        })
    }
}

/// What the last section that has this key says.
fn choice<'a>(sections: &[&'a Section], key: &str) -> Option<&'a str> {
    sections.iter().rev().find_map(|one| one.settings.get(key)?.as_str())
}

/// Names each language that is not installed, once.
fn note_missing_tools(submissions: &[Submission], builder: &Builder, notify: Notify<'_>) {
    let mut counts = BTreeMap::<_, usize>::new();
    for entry in submissions.iter().map(|submission| submission.entry.source()) {
        if let Some(lack) = entry.language_name().zip(builder.missing_tool(entry)) {
            *counts.entry(lack).or_default() += 1;
        }
    }
    for ((language, tool), count) in counts {
        let package = DEBIAN_PACKAGES.iter().find(|(known, _)| *known == tool);
        let how = package.map(|(_, name)| format!(" (on Debian or Ubuntu: apt install {name})"));
        notify(format!(
            "{} in {language} cannot be judged here: install {tool}{} and put it on the PATH",
            plural(count, "submission"),
            how.unwrap_or_default()
        ));
    }
}
