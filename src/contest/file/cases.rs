//! Describes a task's case files, and the `[[task.group]]` tables that give points for them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::keys::{self, GROUP_SCORINGS};
use super::node::Node;
use crate::contest::groups::{Group, GroupRule, Member, Weighted};
use crate::contest::{CaseFile, Scoring, TaskDescription};
use crate::game::{Game, InputError, has_own_rules};
use crate::text::quote;

/// The keys of a task that name cases.
pub(super) const KEYS: [&str; 3] = ["sample-files", "case-files", "group"];

/// Gives the task the files that its keys name. They replace a package's samples, or its hidden cases.
///
/// Samples come first, so that an entry's first failure is one that its author may see.
pub(super) fn add_cases(task: &mut TaskDescription, node: Node<'_>) -> Result<(), InputError> {
    let [has_samples, has_hidden, has_groups] = KEYS.map(|key| node.get(key).is_some());
    if !(has_samples || has_hidden || has_groups) {
        return Ok(());
    }
    let (game, of_package) = (task.game.clone(), std::mem::take(&mut task.files));
    let finder = Finder::new(&*game, task.package.as_deref(), &of_package);
    let kept = |is_sample: bool| {
        of_package.iter().filter(move |file| file.is_sample == is_sample).cloned()
    };
    let mut files = finder.find(node, "sample-files")?;
    files.iter_mut().for_each(|file| file.is_sample = true);
    files.extend(kept(true).filter(|_| !has_samples));
    files.extend(kept(false).filter(|_| !has_hidden && !has_groups));
    files.extend(finder.find(node, "case-files")?);
    let mut groups = Vec::new();
    for table in node.get("group").iter().flat_map(Node::items) {
        table.allow_only(keys::names(keys::GROUP))?;
        let own = finder.find(table, "case-files")?;
        groups.push((table, Vec::from_iter(own.iter().map(|file| file.path.clone()))));
        files.extend(own);
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.path.clone()));
    if !has_own_rules(&*game) {
        CaseFile::drop_answers(&mut files);
    }
    task.files = files;
    if groups.is_empty() { Ok(()) } else { add_groups(task, node, &groups) }
}

struct Finder<'a> {
    game: &'a dyn Game,
    /// The canonical `data` folder of the task's package, if it has one.
    package_data: Option<PathBuf>,
    /// The package's cases, by their [location](location_of).
    of_package: HashMap<Option<PathBuf>, &'a CaseFile>,
}

impl<'a> Finder<'a> {
    fn new(game: &'a dyn Game, package: Option<&Path>, of_package: &'a [CaseFile]) -> Self {
        let of_package = of_package.iter().map(|file| (location_of(&file.path), file)).collect();
        Self { game, package_data: package.map(|root| root.join("data")), of_package }
    }

    fn find(&self, table: Node<'_>, key: &str) -> Result<Vec<CaseFile>, InputError> {
        let mut files = Vec::new();
        for item in table.get(key).iter().flat_map(Node::items) {
            let found = CaseFile::find(item.string()?, item.place().folder(), self.game);
            let found = found.map_err(|error| item.error(error))?;
            files.extend(found.into_iter().filter_map(|file| self.as_its_package_has_it(file)));
        }
        Ok(files)
    }

    /// A package's case keeps its validator's arguments, and the package's other files are no cases.
    fn as_its_package_has_it(&self, file: CaseFile) -> Option<CaseFile> {
        let Some(data) = &self.package_data else { return Some(file) };
        match location_of(&file.path) {
            Some(place) if place.starts_with(data) => {
                self.of_package.get(&Some(place)).copied().cloned()
            }
            _ => Some(file),
        }
    }
}

/// The canonical path of a file's folder, with its name. A case that is a link stays itself.
fn location_of(file: &Path) -> Option<PathBuf> {
    Some(Path::new(".").join(file.parent()?).canonicalize().ok()?.join(file.file_name()?))
}

/// Each table comes with the paths of its cases.
fn add_groups(
    task: &mut TaskDescription,
    node: Node<'_>,
    tables: &[(Node<'_>, Vec<PathBuf>)],
) -> Result<(), InputError> {
    let positions: HashMap<&PathBuf, usize> =
        task.files.iter().map(|file| &file.path).zip(0..).collect();
    let is_positive = |number: &f64| *number > 0.0 && number.is_finite();
    let max_score = node.read("max-score", |score| score.parse("a number above 0", is_positive))?;
    let (mut groups, mut grouped) = (Vec::<Group>::new(), HashSet::new());
    for (table, paths) in tables {
        let lacks = |key: &str| table.error(format!("this group has no {key}"));
        let name = table.read("name", Node::label)?.ok_or_else(|| lacks("name"))?;
        if groups.iter().any(|other| other.name == name) {
            return Err(table.error(format!("two groups are named {}", quote(&name))));
        }
        let is_allowed = |points: &f64| (0.0..=1e6).contains(points);
        let points = table
            .read("points", |points| points.parse("a number from 0 to 1000000", is_allowed))?;
        let rule = Weighted {
            points: points.ok_or_else(|| lacks("points"))?,
            needs_all: table.read("scoring", |word| word.choice(&GROUP_SCORINGS))? == Some(1),
            max_score,
        };
        let cases =
            BTreeSet::from_iter(paths.iter().filter_map(|path| positions.get(path).copied()));
        if cases.is_empty() {
            return Err(lacks("case-files"));
        }
        grouped.extend(cases.clone());
        let members = cases.into_iter().map(Member::Case).collect();
        groups.push(Group { name, rule: GroupRule::Weighted(rule), members });
    }
    let is_stray = |(case, file): &(usize, &CaseFile)| !file.is_sample && !grouped.contains(case);
    if let Some((_, file)) = task.files.iter().enumerate().find(is_stray) {
        let cause = format!("{} is in no group, so it would count for nothing", quote(&file.name));
        return Err(node.get("case-files").unwrap_or(node).error(cause));
    }
    task.groups = Some((Group::sum_of(groups), None));
    task.defaults.task_settings.scoring = Some(Scoring::Points);
    Ok(())
}
