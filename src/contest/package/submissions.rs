//! The programs under `submissions/`, and what `submissions.yaml` says of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::expected::{Data, Requirement, combined};
use super::programs::{Choices, is_program};
use super::timing::Timed;
use super::tree::name_of;
use super::yaml::Yaml;
use super::{Notify, Package};
use crate::contest::description::{EntryDescription, Work};
use crate::contest::groups::Group;
use crate::contest::{Demand, Place};
use crate::game::InputError;
use crate::program::{Builder, PackagedFile};
use crate::text::{plural, quote};

#[rustfmt::skip]
const KEYS: [&str; 8] = [
    "permitted", "required", "use_for_time_limit", "score",
    "language", "entrypoint", "authors", "model_solution",
];
/// How many of the first keys can also be given for some cases only.
const PART_KEYS: usize = 4;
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

/// An entry, and the cases on which the time limit must leave room for it.
type Submission = (EntryDescription, Timed);

/// One key of `submissions.yaml`, and its map.
struct Section {
    key: String,
    glob: Glob,
    settings: Yaml,
    demands: Vec<Demand>,
    /// The cases on which its submissions may not be too slow.
    timed_cases: Vec<usize>,
}

impl Section {
    fn read(file: &Yaml, key: &str, data: Data<'_>) -> Result<Self, InputError> {
        let settings = file.map(key)?;
        let is_part = |key: &&str| {
            !KEYS.contains(key) && settings.get(key).is_some_and(|value| value.is_object())
        };
        let parts: Vec<&str> = settings.keys().filter(is_part).collect();
        settings.allow_only(&[&KEYS[..], &parts].concat())?;
        let mut demands = Vec::from_iter(score_demands(&settings, &[""], data)?);
        let mut timed_cases = Vec::new();
        for part in parts {
            let (own, glob) = (settings.map(part)?, Glob::read(&settings, part)?);
            own.allow_only(&KEYS[..PART_KEYS])?;
            let cases = data.cases.iter().filter(|(name, _)| glob.covers(name));
            let cases: Vec<usize> = cases.map(|(_, case)| *case).collect();
            if cases.is_empty() {
                return Err(settings.error(part, format!("{} matches no case", quote(part))));
            }
            let requirement = Requirement::none().changed_by(&own)?;
            timed_cases.extend(cases.iter().filter(|_| requirement.bounds_time()));
            demands.push(requirement.on_cases(part, cases));
            let groups = data.groups.into_iter().flat_map(Group::all).map(|group| &*group.name);
            let groups: Vec<&str> = groups.filter(|name| glob.matches(Path::new(name))).collect();
            demands.extend(score_demands(&own, &groups, data)?);
        }
        Ok(Self {
            key: key.to_owned(),
            glob: Glob::read(file, key)?,
            settings,
            demands,
            timed_cases,
        })
    }

    /// Whether the key matches a submission, a folder that holds it, or one of its own files.
    fn covers(&self, name: &str, files: &[PackagedFile]) -> bool {
        let is_lone =
            |file: &PackagedFile| files.len() == 1 && Path::new(name).ends_with(&file.name);
        let mut inside = files.iter().filter(|file| !is_lone(file));
        self.glob.covers(name)
            || inside.any(|file| self.glob.covers(&format!("{name}/{}", file.name.display())))
    }
}

/// What the key `score` asks of each of these groups.
fn score_demands(
    settings: &Yaml,
    groups: &[&str],
    data: Data<'_>,
) -> Result<Vec<Demand>, InputError> {
    let Some(range) = settings.range("score")? else { return Ok(Vec::new()) };
    if data.groups.is_none() || groups.is_empty() {
        return Err(settings.error("score", "only a scoring problem and its groups have a score"));
    }
    // A plan is JSON, which has no infinity.
    let range = range.map(|end| end.clamp(f64::MIN, f64::MAX));
    Ok(groups.iter().map(|&group| Demand::Score { group: group.to_owned(), range }).collect())
}

/// A key that is a pattern for submissions or cases.
struct Glob(Vec<Pattern>);

impl Glob {
    fn read(map: &Yaml, key: &str) -> Result<Self, InputError> {
        let patterns = alternatives(key.trim_end_matches('/'))
            .and_then(|texts| texts.iter().map(|text| Pattern::new(text).ok()).collect());
        patterns.map(Self).ok_or_else(|| map.refuse(key, &format!("the pattern {}", quote(key))))
    }

    fn matches(&self, path: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        path != Path::new("") && self.0.iter().any(|glob| glob.matches_path_with(path, options))
    }

    /// Whether it matches a name, or a folder that holds it.
    fn covers(&self, name: &str) -> bool {
        Path::new(name).ancestors().any(|path| self.matches(path))
    }
}

/// Expands braces: `a.{c, py}` is `a.c` and `a.py`.
fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let (mut due, mut done) = (vec![pattern.to_owned()], Vec::new());
    while let Some(text) = due.pop() {
        match text.split_once('}') {
            Some((start, after)) => {
                let (before, inner) = start.rsplit_once('{')?;
                due.extend(
                    inner.split(',').map(|choice| format!("{before}{}{after}", choice.trim())),
                );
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
        data: Data<'_>,
        builder: &Builder,
        notify: Notify<'_>,
    ) -> Result<Vec<Submission>, InputError> {
        let top = self.folder.join("submissions");
        let file = self.yaml(&top.join("submissions.yaml"))?;
        let sections: Vec<Section> =
            file.keys().map(|key| Section::read(&file, key, data)).collect::<Result<_, _>>()?;
        let (mut submissions, mut used) = (Vec::new(), BTreeSet::new());
        for folder in self.list(&top)?.iter().filter(|path| path.is_dir()) {
            for path in self.list(folder)? {
                if path.extension().is_some_and(|end| end == "md" || end == "txt") {
                    continue;
                }
                let name = format!("{}/{}", name_of(folder), name_of(&path));
                if path.is_dir() && path.extension().is_some_and(|end| end == "disabled") {
                    notify(format!("{}: passed over, since it is disabled", path.display()));
                    continue;
                }
                let files = self.program_files(&path)?;
                let sections: Vec<&Section> =
                    sections.iter().filter(|one| one.covers(&name, &files)).collect();
                if choice(&sections, "language").is_none()
                    && !files.iter().any(|file| is_program(file, builder))
                {
                    notify(format!("{}: passed over, since it is no program", path.display()));
                    continue;
                }
                let submission =
                    self.submission((&path, files), &name, &sections, data, builder, notify);
                submissions.push(submission.map_err(|error| error.in_file(path.display()))?);
                used.extend(sections.iter().map(|section| &section.key));
            }
        }
        for section in sections.iter().filter(|one| !used.contains(&one.key)) {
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
        data: Data<'_>,
        builder: &Builder,
        notify: Notify<'_>,
    ) -> Result<Submission, InputError> {
        let folder = name.split('/').next().unwrap_or_default();
        let mut demands = Vec::from_iter(sections.iter().flat_map(|one| one.demands.clone()));
        if folder == "partially_accepted" {
            if data.groups.is_none() {
                return Err(InputError::new(
                    "partially_accepted needs `type: scoring` in problem.yaml",
                ));
            }
            demands.push(Demand::Partial);
        }
        let noted = files.iter().find_map(|file| Requirement::of_note(&file.text).transpose());
        let mut usual =
            Requirement::of_folder(folder, self.problem.is_legacy || data.has_graders());
        if data.has_graders() && noted.is_none() {
            demands.extend(usual.as_mut().map(Requirement::on_the_whole));
        }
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
        // A package's submissions are its author's, so a missing command is this machine's lack.
        let lack = unknown.or_else(|| builder.missing_interpreter(&entry));
        let work =
            Work::Read(entry.into(), lack.map(|lack| format!("it cannot be run here: {lack}")));
        let mut entry = EntryDescription::new(
            name.to_owned(),
            &path.display().to_string(),
            work,
            Place::default(),
        );
        entry.expect = Some(combined(&requirements, demands)?);
        let timed = match requirements.iter().any(Requirement::bounds_time) {
            true => Timed::OnEveryCase,
            false => {
                Timed::OnCases(sections.iter().flat_map(|one| &one.timed_cases).copied().collect())
            }
        };
        Ok((entry, timed))
    }
}

/// What the last section that has this key says.
fn choice<'a>(sections: &[&'a Section], key: &str) -> Option<&'a str> {
    sections.iter().rev().find_map(|one| one.settings.get(key)?.as_str())
}

/// Names each language that is not installed, once.
fn note_missing_tools(submissions: &[Submission], builder: &Builder, notify: Notify<'_>) {
    let mut counts = BTreeMap::<_, usize>::new();
    for (described, _) in submissions {
        if let Work::Read(entry, _) = &described.work
            && let Some(lack) = entry.language_name().zip(builder.missing_tool(entry))
        {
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
