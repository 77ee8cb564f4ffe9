//! A recorded match again, as it was or with another program in one seat.

use std::path::Path;
use std::sync::Arc;

use super::kept_programs::KeptPrograms;
use super::{CaseChoice, MatchRequest, Notify, Run, TranscriptPlace};
use crate::Error;
use crate::contest::{
    Assignment, Description, EntryDescription, FoundJudge, Place, Purpose, TaskSettings, TypedTask,
    Work,
};
use crate::game::external::check_placeholders;
use crate::game::{Game, Games, InputError, Judge, Objective, Rules, has_own_rules};
use crate::judge::{LoadedCase, PROGRAM_RULES};
use crate::process::Sandbox;
use crate::program::{Builder, Entry, Reading, Settings, SourceOptions};
use crate::text::{command_name, quote};
use crate::transcript::{Header, Identity, Record};

/// The command that plays the match of a run's transcript again.
pub(crate) fn repeat_command(transcript: &str) -> String {
    let path =
        if transcript.starts_with('-') { format!("./{transcript}") } else { transcript.to_owned() };
    shell_words::join([command_name(), "replay", &path, "--again"])
}

pub(crate) struct Rematch<'a> {
    pub header: &'a Header,
    /// The recorded result, unless the transcript is cut short.
    pub record: Option<&'a Record>,
    /// The transcript's file. If it lies in a run, the judge and the rivals come from that run.
    pub transcript: &'a Path,
    /// The seat that `program` takes, from 0.
    pub seat: usize,
    /// Without one, the run's own copy plays that seat too.
    pub program: Option<&'a str>,
    /// Limits for that seat, how to build and run programs, and a judge in place of the recorded one.
    pub typed: &'a [Assignment],
    pub config: Option<&'a Path>,
}

impl Rematch<'_> {
    pub(crate) fn describe(&self, games: &Games, notify: Notify<'_>) -> Result<Description, Error> {
        let header = self.header;
        let blame = |error: InputError| error.in_file(self.transcript.display());
        let game = games.get(&header.game).map_err(blame)?;
        let typed_rules = self.typed.iter().filter(|given| given.is_rule());
        let typed_rules = typed_rules.map(|given| (&*given.name, &*given.words[0]));
        let rules =
            Rules::recorded(&*game, header.rules.iter().chain(typed_rules)).map_err(blame)?;
        let commands = self.typed.iter().filter(|given| TaskSettings::knows(&given.name));
        let typed = TypedTask {
            game: Some(header.game.clone()),
            programs: Vec::from_iter(self.program.map(str::to_owned)),
            config: self.config.map(Path::to_owned),
            assignments: commands.cloned().collect(),
            ..TypedTask::default()
        };
        let mut description = typed.describe(games, Purpose::OneMatch)?;
        let kept = KeptPrograms::around(self.transcript, &*game, description.bare_builder());
        let judge = match has_own_rules(&*game) {
            true => None,
            false => Some(self.judge((&*game, &rules), &kept, &description.bare_builder())?),
        };
        description.inputs.extend(kept.run.clone());

        let task = &mut description.tasks[0];
        let own = self.settings(self.seat)?;
        if self.program.is_some() {
            task.entries[0].options =
                self.own_options(&kept, own.sandbox, notify).map_err(blame)?;
            task.entries[0].settings = Some(own.clone());
        }
        // The judge has the task's settings. One that comes from a run never leaves the sandbox.
        let is_named = |rule| self.typed_value(rule).is_some();
        let has_kept_judge =
            header.judges.iter().zip(PROGRAM_RULES).any(|(_, rule)| !is_named(rule));
        task.defaults.settings = Some(if has_kept_judge { confined(own) } else { own });
        task.defaults.rules = rules.iter().collect();
        task.defaults.task_settings.objective = self.objective();
        task.judge = judge;
        for seat in (0..header.seats.len()).filter(|&seat| !self.is_replaced(seat)) {
            task.entries.insert(seat, self.rival(seat, &kept)?);
        }
        Ok(description)
    }

    /// The recorded case.
    pub(crate) fn request(&self, transcript: TranscriptPlace) -> MatchRequest {
        let case = LoadedCase {
            name: self.header.case_name.clone(),
            text: self.header.case.clone(),
            expected: self.header.expected.clone().map(|expected| expected.0),
            seed: self.header.seed.clone(),
            ..LoadedCase::default()
        };
        MatchRequest {
            case: CaseChoice::Recorded(case.into()),
            transcript,
            ..MatchRequest::default()
        }
    }

    /// Each way in which a judge or a rival of the `new` match was not the recorded one.
    pub(crate) fn departures(&self, new: &Header) -> Vec<String> {
        let judges =
            self.header.judges.iter().zip(&new.judges).map(|(then, now)| ("judge", then, now));
        let seats = self.header.seats.iter().zip(&new.seats).enumerate();
        let rivals = seats.filter(|(seat, _)| !self.is_replaced(*seat));
        let rivals = rivals.map(|(_, (then, now))| ("rival", &then.program, &now.program));
        // A copy or a build has another path, which makes no difference to the match.
        let words = |program: &Identity| {
            Vec::from_iter(
                program
                    .command
                    .iter()
                    .map(|word| Some(word.clone()).filter(|word| !word.contains('/'))),
            )
        };
        let departure = |(role, then, now): (&str, &Identity, &Identity)| {
            let how = if then.hash != now.hash {
                "its hash has changed"
            } else if then.env != now.env {
                "it had other variables; give them with --env"
            } else if role == "rival" && words(then) != words(now) {
                "it was started by another command; give the task's --build, --run or --main"
            } else {
                return None;
            };
            Some(format!("the {role} {} is not the recorded one: {how}", quote(&now.name)))
        };
        judges.chain(rivals).filter_map(departure).collect()
    }

    /// An earlier release's header lacks the objective, but its ranks show if fewer points won.
    fn objective(&self) -> Option<Objective> {
        let mut seats = self.record.into_iter().flat_map(Record::ranked);
        let is_min = seats.any(|seat| seat.merit != 0.0 && seat.points == Some(-seat.merit));
        self.header.objective.or(is_min.then_some(Objective::Min))
    }

    fn is_replaced(&self, seat: usize) -> bool {
        self.program.is_some() && seat == self.seat
    }

    fn typed_value(&self, name: &str) -> Option<&str> {
        Some(&self.typed.iter().rfind(|given| given.name == name)?.words[0])
    }

    /// The recorded kind of judge. Each of its programs is the one that the user has named, or else
    /// the run's copy.
    fn judge(
        &self,
        (game, rules): (&dyn Game, &Rules),
        kept: &KeptPrograms<'_>,
        builder: &Builder,
    ) -> Result<FoundJudge, InputError> {
        let header = self.header;
        let [judge, checker] = [0, 1].map(|position| {
            let (rule, recorded) = (PROGRAM_RULES[position], header.judges.get(position));
            if let Some(named) = self.typed_value(rule) {
                let options = SourceOptions::default();
                return Entry::resolve(named, Path::new(""), game, &options, builder).map(Some);
            }
            let Some(given) = rules.text(rule).or(recorded.map(|one| &*one.given)) else {
                return Ok(None);
            };
            let found = recorded.and_then(|recorded| kept.find(recorded));
            found
                .map(Some)
                .ok_or_else(|| self.no_copy(rule, given, &format!("name it with --{rule}")))
        });
        // An earlier release's header records neither the judge's limits nor a package's terms.
        let terms = match (&header.judge_limits, &kept.run) {
            (None, Some(run)) => Run::read_plan(run)?.tasks.first().and_then(|task| task.validator),
            _ => header.judge.terms(),
        };
        let kind = Judge::of(rules, !header.judges.is_empty()).with_terms(terms);
        check_placeholders(&kind, rules)?;
        let least_memory = header.judge_limits.as_ref().map_or(0, |limits| limits.memory);
        Ok(FoundJudge { kind, programs: [judge?, checker?], least_memory })
    }

    /// The new program is read as the recorded one was, if it is the same kind of file. Any program
    /// gets the files that the task included.
    fn own_options(
        &self,
        kept: &KeptPrograms<'_>,
        sandbox: Sandbox,
        notify: Notify<'_>,
    ) -> Result<SourceOptions, InputError> {
        let recorded = &self.header.seats[self.seat].program;
        let mut reading = recorded.read_with.clone();
        let is_driver = |main: &String| reading.include.contains(main);
        let driver = reading.main.clone().filter(is_driver);
        if Path::new(self.program.unwrap_or_default()).extension()
            != Path::new(&recorded.given).extension()
        {
            reading = Reading { include: reading.include, main: driver, ..Reading::default() };
        } else if !reading.include.is_empty() && reading.run.is_none() {
            // Unless it is the driver, the main file was chosen among the recorded program's own.
            reading.main = driver;
        }
        if self.typed.iter().any(|given| TaskSettings::knows(&given.name)) {
            (reading.build, reading.run, reading.main, reading.outranks_manifest) =
                (None, None, None, false);
        }
        // The other keys hold code, which a stranger may have written.
        let Reading { language, encoding, main, .. } = reading.clone();
        let harmless = Reading { language, encoding, main, ..Reading::default() };
        if reading != harmless && (kept.run.is_none() || sandbox == Sandbox::Off) {
            notify(
                "the recorded program had commands, flags or files of its contest's, which are taken only \
                 from a run and only in the sandbox; play --entry has them all"
                    .to_owned(),
            );
            let main = harmless.main.clone().filter(|_| reading.include.is_empty());
            return Reading { main, ..harmless }.options();
        }
        let copy = kept.find(recorded).filter(|_| !reading.include.is_empty());
        if copy.is_none() && !reading.include.is_empty() {
            return Err(InputError::new(
                "its run has lost its copy of the files that the task included",
            ));
        }
        let included = copy.map(|copy| copy.files_to_include(&reading)).transpose();
        Ok(SourceOptions {
            included: included.map_err(InputError::unreadable)?.map(Arc::new),
            ..reading.options()?
        })
    }

    fn rival(&self, seat: usize, kept: &KeptPrograms<'_>) -> Result<EntryDescription, InputError> {
        let recorded = &self.header.seats[seat].program;
        let entry = kept.find(recorded).ok_or_else(|| {
            self.no_copy(
                &format!("seat {}", seat + 1),
                &recorded.given,
                "give play a program for each seat",
            )
        })?;
        // A source is read once more, in the way that it was read then.
        let source = entry.paths().next().filter(|_| !entry.is_command_line);
        let work = source.map_or(Work::Read(entry.into(), None), |path| Work::HandedIn(Ok(path)));
        let rival =
            EntryDescription::new(recorded.name.clone(), &recorded.given, work, Place::default());
        let options = recorded.read_with.clone().options()?;
        Ok(EntryDescription { settings: Some(confined(self.settings(seat)?)), options, ..rival })
    }

    fn no_copy(&self, role: &str, given: &str, cure: &str) -> InputError {
        let cause = format!(
            "its {role} was {}, and no run around this file has a copy of that; {cure}",
            quote(given)
        );
        InputError::new(cause).in_file(self.transcript.display())
    }

    /// A seat's recorded settings, and then the typed ones. A rival keeps its limits, and takes only
    /// what a transcript cannot give back.
    fn settings(&self, seat: usize) -> Result<Settings, InputError> {
        let (header, recorded) = (self.header, &self.header.seats[seat]);
        let checked = |limits| {
            Settings::recorded(header.style, limits)
                .map_err(|error| error.in_file(self.transcript.display()))
        };
        let mut settings = checked(&recorded.limits)?;
        settings.player_seed = Some(recorded.player_seed);
        settings.restore_params(&recorded.params)?;
        if let Some(limits) = &header.judge_limits {
            settings.judge_time = checked(limits)?.limits.time;
        }
        for given in self.typed.iter().filter(|given| Settings::knows(&given.name)) {
            let value = &given.words[0];
            let is_for_rival = match &*given.name {
                "env" => {
                    recorded.program.env.contains_key(value.split('=').next().unwrap_or_default())
                }
                name => ["allow-read", "sandbox"].contains(&name),
            };
            if self.program.is_none() || seat == self.seat || is_for_rival {
                settings.set(&given.name, value, Path::new(""))?;
            }
        }
        Ok(settings)
    }
}

/// `--sandbox off` is for programs that the user names, and not for those that a run holds.
fn confined(mut settings: Settings) -> Settings {
    if settings.sandbox == Sandbox::Off {
        settings.sandbox = Sandbox::Auto;
    }
    settings
}
