//! Checks a description, works out what is secret, and gives the contest that can be played.

mod entries;
mod secrets;

use std::sync::Arc;

use self::secrets::{close, close_ahead};
use super::cases::Cases;
use super::description::{FoundJudge, Purpose};
use super::groups::Grading;
use super::package::{PendingTiming, sets_time};
use super::{
    Assignment, CaseFile, Contest, Description, EntryDescription, Scoring, Task, TaskDescription,
    TaskEntry,
};
use crate::Error;
use crate::game::{InputError, Objective, Rules, Seed, Style, seat_count, style_under};
use crate::judge::TaskJudge;
use crate::process::Interrupt;
use crate::program::{Builder, Entry, LazyProgram, Settings, SourceOptions};

impl Description {
    /// Every program is kept from all inputs, outputs, cases, judges and generators, and from all
    /// other entries.
    ///
    /// A program's folder may hold secrets, which must be left out of the program when it is read.
    /// So the data are closed first, then the organiser's programs are read and closed, and the
    /// entries are read last.
    pub(crate) fn seal(mut self) -> Result<Contest, InputError> {
        self.tasks.iter_mut().try_for_each(TaskDescription::add_case_lines)?;
        let mut builder = self.builder(&self.limits_on_builds()?);
        let cases = self.tasks.iter().flat_map(|task| &task.files).flat_map(CaseFile::paths);
        let inputs = Vec::from_iter(cases.chain(self.inputs));
        close(&mut builder, inputs.iter().cloned());
        close_ahead(&mut builder, &self.outputs);

        let tasks = self.tasks.iter_mut().map(|task| task.without_entries(&builder));
        let mut tasks = tasks.collect::<Result<Vec<_>, _>>()?;
        let programs = || tasks.iter().flat_map(Task::organisers_programs).flat_map(Entry::paths);
        close(&mut builder, programs());
        if let Some(origin) = &mut self.class.origin {
            origin.add_paths(inputs.into_iter().chain(programs()));
        }

        for (task, described) in tasks.iter_mut().zip(&mut self.tasks) {
            self.event.iter().try_for_each(|event| task.fit_to_event(described, &event.rules))?;
            task.entries = entries::read(described, &described.entries, &builder)?;
            task.timing = described.pending_timing(&builder)?;
        }
        let owned = tasks.iter().flat_map(Task::programs).filter(|program| !program.is_borrowed);
        let timed =
            tasks.iter().flat_map(|task| &task.timing).flat_map(|timing| &timing.submissions);
        builder.entries.extend(owned.chain(timed.map(TaskEntry::source)).flat_map(Entry::paths));

        if let Some(names) = &self.players {
            let seat =
                |entry: &TaskEntry| names.iter().position(|name| *name == entry.source().name);
            tasks.truncate(1);
            tasks[0].entries.retain(|entry| seat(entry).is_some());
            tasks[0].entries.sort_by_key(seat);
        }
        let Self { name, seed, class, event, notices, .. } = self;
        let mut contest =
            Contest { name, seed, tasks, class, event, builder: Arc::new(builder), notices };
        match contest.event {
            Some(_) => contest.open_to_submissions(self.tasks)?,
            None => contest.notices.extend(contest.tasks.iter().filter_map(Task::awaited_entries)),
        }
        Ok(contest)
    }

    /// One builder builds for all tasks. Only packages make their limits differ, and the widest hold.
    fn limits_on_builds(&self) -> Result<Settings, InputError> {
        let all = self.tasks.iter().map(|task| task.settings(None, &[]));
        let widest = all.collect::<Result<Vec<_>, _>>()?.into_iter().reduce(|mut widest, other| {
            widest.build_time = widest.build_time.max(other.build_time);
            widest.build_memory = widest.build_memory.max(other.build_memory);
            widest
        });
        Ok(widest.unwrap_or_else(|| Settings::new(Style::Puzzle)))
    }
}

impl Contest {
    /// Leaves each task of an event its description, by which it reads the submissions that are to come.
    fn open_to_submissions(
        &mut self,
        descriptions: Vec<TaskDescription>,
    ) -> Result<(), InputError> {
        for (at, mut described) in descriptions.into_iter().enumerate().take(self.tasks.len()) {
            let confined = self.check_confinement(&described.settings(None, &[])?);
            confined.map_err(|error| described.place.blame(error))?;
            described.entries.clear();
            self.tasks[at].reception = Some(described.into());
        }
        Ok(())
    }

    /// Reads a submission to a task of an event, on the same terms as those that it was sealed with.
    pub(crate) fn read_submission(
        &self,
        task: usize,
        described: EntryDescription,
    ) -> Result<TaskEntry, InputError> {
        let task = &self.tasks[task];
        let mut entry = entries::read(task.reception()?, &[described], &self.builder)?.remove(0);
        entry.settings.limits.time = task.measured_time.unwrap_or(entry.settings.limits.time);
        Ok(entry)
    }

    /// Makes the cases that come from seeds, so that a generator that fails does so before any match.
    /// They are as secret as the other cases.
    pub(crate) fn make_cases(
        &mut self,
        seed: &Seed,
        jobs: usize,
        interrupt: &Interrupt,
    ) -> Result<(), Error> {
        let builder = Arc::get_mut(&mut self.builder).expect("no worker has the builder yet");
        for task in &mut self.tasks {
            let known = task.cases.files.len();
            task.cases.make(&seed.derive(&task.name), builder, jobs, interrupt)?;
            close(builder, task.cases.files[known..].iter().flat_map(CaseFile::paths));
        }
        Ok(())
    }
}

impl Task {
    fn reception(&self) -> Result<&TaskDescription, InputError> {
        self.reception.as_deref().ok_or_else(|| InputError::new("only an event takes submissions"))
    }

    /// The settings that a submission to this task of an event gets.
    pub(crate) fn settings_of_submissions(&self) -> Result<Settings, InputError> {
        self.reception()?.settings(None, &[])
    }
}

impl TaskDescription {
    /// The rules of its first case, for what all of its cases share.
    pub(crate) fn first_rules(&self) -> Result<Rules, InputError> {
        self.rule_grid()?.rules(&*self.game, 0).map_err(|error| self.place.blame(error))
    }

    /// The limits of an entry that has these defaults and assignments of its own.
    fn settings(
        &self,
        defaults: Option<&Settings>,
        own: &[Assignment],
    ) -> Result<Settings, InputError> {
        let mut settings = match defaults.or(self.defaults.settings.as_ref()) {
            Some(settings) => settings.clone(),
            None => Settings::new(style_under(&*self.game, &self.first_rules()?)),
        };
        let all = self.written.iter().chain(own).chain(&self.typed);
        for given in all.filter(|given| Settings::knows(&given.name)) {
            if !Settings::is_repeatable(&given.name) {
                given.word()?;
            }
            for word in &given.words {
                let set = settings.set(&given.name, word, given.place.folder());
                set.map_err(|error| given.place.blame(error))?;
            }
        }
        Ok(settings)
    }

    /// Moves its cases and its judge into a task.
    fn without_entries(&mut self, builder: &Builder) -> Result<Task, InputError> {
        let (rules, settings) = (self.first_rules()?, self.settings(None, &[])?);
        let chosen = self.task_settings()?;
        let generator = chosen.generator.as_ref().map(|given| self.generator(given, builder));
        let generator = generator.transpose()?.map(|entry| Box::new((entry, settings.clone())));
        let files = std::mem::take(&mut self.files);
        let mut cases =
            Cases::settle(files, generator, (&chosen, self.purpose), (&*self.game, &rules))
                .map_err(|error| self.place_of(&["generator", "seeds"]).blame(error))?;
        if cases.count() == 0 && self.purpose != Purpose::OneMatch {
            return Err(self.lack_of_cases());
        }
        let judge = match self.judge.take() {
            Some(found) => found.settle(&settings)?,
            None => {
                let folder_of = |rule: &str| self.place_of(&[rule]).folder();
                let judge = TaskJudge::resolve(&*self.game, &rules, &settings, &folder_of, builder);
                judge.map_err(|error| self.place_of(&["judge"]).blame(error))?
            }
        };
        let is_count_typed = self.typed.iter().any(|given| given.name == "cases");
        if let Some(count @ 1..) = chosen.cases.filter(|_| is_count_typed)
            && cases.count() == cases.files.len()
        {
            // Nothing can make cases here, so `--cases` chooses among the files.
            if self.groups.is_some() {
                return Err(InputError::new("--cases cannot leave out a part of a task's groups"));
            }
            cases.files.truncate(count as usize);
        }
        let objective = chosen.objective.unwrap_or_default();
        let grading = self.groups.take().map(|(root, grader)| Grading {
            root,
            grader: grader.map(|grader| LazyProgram::judge(grader, &settings)),
        });
        if let Some(Grading { root, .. }) = &grading {
            let refuse = |names, cause| {
                Err(self.place_of(names).error(format!("a task with groups {cause}")))
            };
            if cases.count() > cases.files.len() {
                return refuse(
                    &["cases", "seeds", "generator"],
                    "plays only their case-files, and makes no cases",
                );
            } else if seat_count(&*self.game, &rules) > 1 {
                return refuse(&["seats"], "is for programs that play alone");
            } else if objective == Objective::Min && root.is_weighted() {
                return refuse(&["objective"], "gives points, so its objective is max");
            }
        }
        Ok(Task {
            name: self.name.clone(),
            game: self.game.clone(),
            rules: self.rule_grid()?,
            cases,
            scoring: chosen.scoring.unwrap_or(Scoring::default_for(&*self.game, &rules, objective)),
            objective,
            rivals: chosen.rivals.unwrap_or_default(),
            weight: self.weight,
            judge,
            grading,
            timing: None,
            measured_time: None,
            entries: Vec::new(),
            latecomers: boxcar::Vec::new(),
            reception: None,
            presentation: self.presentation.clone(),
        })
    }

    /// Reads the submissions that its time limit is to be measured by, unless a layer sets one.
    fn pending_timing(&mut self, builder: &Builder) -> Result<Option<PendingTiming>, InputError> {
        let Some(timing) =
            self.timing.take().filter(|_| !sets_time(&self.written) && !sets_time(&self.typed))
        else {
            return Ok(None);
        };
        Ok(Some(PendingTiming {
            submissions: entries::read(self, &timing.submissions, builder)?,
            has_own_time: self.entries.iter().map(|entry| sets_time(&entry.written)).collect(),
            timing,
        }))
    }

    fn generator(&self, given: &Assignment, builder: &Builder) -> Result<Entry, InputError> {
        let (spelling, options) = (given.word()?, SourceOptions::of_organiser());
        let entry = Entry::resolve(spelling, given.place.folder(), &*self.game, &options, builder);
        entry.and_then(entries::usable).map_err(|error| given.place.blame(error))
    }

    fn lack_of_cases(&self) -> InputError {
        self.place_of(&["cases"]).error(match self.place.is_in_file() {
            true => "this task has no cases; set cases or case-files".to_owned(),
            false => format!(
                "{} makes no cases; give some with --case or --generator, or add \
                 --convention seats if the judge is for rivals and takes seeds",
                self.game.name()
            ),
        })
    }
}

impl FoundJudge {
    fn settle(self, settings: &Settings) -> Result<TaskJudge, InputError> {
        let mut judge = TaskJudge::new(self.kind, self.programs, settings)?;
        judge.limits.memory = judge.limits.memory.max(self.least_memory);
        Ok(judge)
    }
}
