//! Reads one `[[task]]`.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::node::Node;
use super::values::{rule_names, setting_names, settings, values_of};
use super::{Overrides, keys};
use crate::contest::class::Submission;
use crate::contest::{
    CaseFile, MOST_CASES, ReadTask, Rivals, RuleGrid, Scoring, Task, TaskEntry, Wanted,
};
use crate::game::{Game, Games, InputError, Rule, Scope, has_own_rules, style_under};
use crate::judge::TaskJudge;
use crate::program::{Builder, Settings};

pub(super) const DEFAULT_CASES: u64 = 20;

pub(super) struct TaskReader<'a> {
    pub node: Node<'a>,
    pub game: Arc<dyn Game>,
    pub base: &'a Path,
    /// The contest's limits, then the task's own limits and rules.
    pub values: Vec<Node<'a>>,
    pub overrides: &'a Overrides<'a>,
    pub submissions: Vec<Submission>,
    /// What is odd about its entries, though no error.
    pub notices: RefCell<Vec<String>>,
}

impl<'a> TaskReader<'a> {
    pub(super) fn new(
        node: Node<'a>,
        games: &Games,
        base: &'a Path,
        limits: &[Node<'a>],
        overrides: &'a Overrides<'a>,
    ) -> Result<Self, InputError> {
        let Some(named) = node.get("game") else {
            let rules = games.iter().flat_map(|game| game.rules()).map(|rule| rule.name);
            node.allow_only(keys::names(keys::TASK).chain(setting_names()).chain(rules))?;
            return Err(node.error("this task names no game"));
        };
        let game = games.get(named.string()?).map_err(|error| named.error(error))?;
        let scopes = [Scope::Generate, Scope::Suite, Scope::Case, Scope::Play];
        let own = values_of(node, keys::names(keys::TASK), &rule_names(&*game, &scopes))?;
        // A rule among the contest's limits is for the tasks whose game has it.
        let shared = limits
            .iter()
            .filter(|limit| Settings::knows(limit.key) || Rule::find(&*game, limit.key).is_ok());
        Ok(Self {
            values: shared.copied().chain(own).collect(),
            node,
            game,
            base,
            overrides,
            submissions: Vec::new(),
            notices: RefCell::default(),
        })
    }

    pub(super) fn rule_grid(&self, values: &[Node<'_>]) -> Result<RuleGrid, InputError> {
        let mut rule_grid = RuleGrid::default();
        for value in values.iter().filter(|value| !Settings::knows(value.key)) {
            rule_grid
                .set(&*self.game, value.key, &value.words()?)
                .map_err(|error| value.error(error))?;
        }
        Ok(rule_grid)
    }
}

impl ReadTask for TaskReader<'_> {
    /// Samples come first, so that an entry's first failure is one that its author may see.
    fn case_files(&self) -> Result<Vec<CaseFile>, InputError> {
        let (mut files, mut seen) = (Vec::<CaseFile>::new(), HashSet::new());
        for (key, is_sample) in [("sample-files", true), ("case-files", false)] {
            for item in self.node.get(key).iter().flat_map(Node::items) {
                let found =
                    CaseFile::find(item.string()?, self.base).map_err(|error| item.error(error))?;
                let new = found.into_iter().filter(|file| seen.insert(file.path.clone()));
                files.extend(new.map(|file| CaseFile { is_sample, ..file }));
            }
        }
        if !has_own_rules(&*self.game) {
            CaseFile::drop_answers(&mut files);
        }
        Ok(files)
    }

    fn task(&self, files: Vec<CaseFile>, builder: &mut Builder) -> Result<Task, InputError> {
        let (node, game) = (self.node, &*self.game);
        let rule_grid = self.rule_grid(&self.values)?;
        let rules = rule_grid.rules(game, 0)?;
        let style = style_under(game, &rules);
        let range = format!("a whole number from 0 to {MOST_CASES}");
        let asked =
            node.read("cases", |cases| cases.parse(&range, |count| *count <= MOST_CASES))?;
        let settings = settings(style, &self.values, self.base, self.overrides)?;
        let seeds = |seeds: &Node<'_>| {
            seeds
                .words()?
                .join(",")
                .parse()
                .map_err(|cause| seeds.error(format!("seeds is not valid: {cause}")))
        };
        let wanted = Wanted {
            count: asked,
            default_count: DEFAULT_CASES,
            seeds: node.read("seeds", seeds)?,
            generator: node.read("generator", |program| program.string().map(str::to_owned))?,
        };
        let place = node.get("generator").or(node.get("seeds")).unwrap_or(node);
        let cases = wanted
            .settle(files, (game, &rules, &settings), self.base, builder)
            .map_err(|error| place.error(error))?;
        if cases.count() == 0 {
            return Err(node
                .get("cases")
                .unwrap_or(node)
                .error("this task has no cases; set cases or case-files"));
        }

        let judge = self.values.iter().rfind(|value| value.key == "judge").unwrap_or(&node);
        let objective =
            node.read("objective", |word| word.parse("max or min", |_| true))?.unwrap_or_default();
        let scoring =
            node.read("scoring", |scoring| Ok(Scoring::ALL[scoring.choice(&Scoring::NAMES)?]))?;
        let range = format!("a whole number from 1 to {}", Rivals::MOST_OPPONENTS);
        let is_in_range = |count: &u64| (1..=Rivals::MOST_OPPONENTS).contains(count);
        let opponents = node.read("opponents", |count| count.parse(&range, is_in_range))?;
        let is_gauntlet =
            node.read("gauntlet", |switch| switch.parse("true or false", |_| true))?;
        let rivals = Rivals::chosen(is_gauntlet == Some(true), opponents)
            .map_err(|error| node.error(error))?;
        let is_weight = |weight: &f64| (0.0..=1e6).contains(weight);
        Ok(Task {
            grading: None,
            name: node.read("name", Node::label)?.unwrap_or_else(|| game.name().to_owned()),
            scoring: scoring.unwrap_or(Scoring::default_for(game, &rules, objective)),
            objective,
            rivals: rivals.unwrap_or_default(),
            weight: node
                .read("weight", |weight| weight.parse("a number from 0 to 1000000", is_weight))?
                .unwrap_or(1.0),
            judge: TaskJudge::resolve(game, &rules, &settings, self.base, builder)
                .map_err(|error| judge.error(error))?,
            entries: Vec::new(),
            game: self.game.clone(),
            rules: rule_grid,
            cases,
        })
    }

    fn entries(&self, task: &Task, builder: &Builder) -> Result<Vec<TaskEntry>, InputError> {
        self.list_entries(style_under(&*task.game, &task.first_rules()?), builder)
    }
}
