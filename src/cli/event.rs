use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use super::output::{notice, say, say_json};
use super::serve::PORT;
use super::{CommandResult, Context, Status, Verb};
use crate::Error;
use crate::contest::Contest;
use crate::event::{Database, EventRules, Moment, NewMessage, Phase, Refusal};
use crate::game::InputError;
use crate::process::Interrupt;
use crate::run::event::Handing;
use crate::run::{Grade, RunOptions, require_sandbox};
use crate::serve::PublicAddress;
use crate::text::{did_you_mean, quote, visible};

#[derive(Args)]
pub(super) struct Event {
    #[command(subcommand)]
    action: Action,
    /// The contest's file or folder [default: referee.toml]
    #[arg(long, value_name = "FILE", global = true)]
    contest: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Add entrants and print their links and passwords; for a known name, withdraw the old ones
    Invite {
        /// People or teams [default: those of the roster who are not invited yet]
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// The public address that the links begin with [default: where the event was last served]
        #[arg(long, value_name = "ADDRESS")]
        url: Option<String>,
    },
    /// Withdraw an entrant's link, take them out of the table, and leave their submissions out
    Remove {
        /// A name or a username
        entrant: String,
    },
    /// Enter work on someone's behalf
    Submit {
        /// A name or a username
        entrant: String,
        /// The task's name
        task: String,
        /// A file, an archive or a folder
        path: PathBuf,
        /// Its time, such as 2027-03-01T10:30:00+01:00 [default: now]
        #[arg(long, value_name = "TIME")]
        at: Option<Moment>,
    },
    /// Say something to everyone
    Announce {
        /// What to say
        text: String,
    },
    /// Show everyone the results that are behind the freeze
    Thaw,
}

/// An event that a command has opened.
struct Opened {
    contest: Contest,
    rules: EventRules,
    database: Database,
    run_folder: PathBuf,
    prints_json: bool,
}

impl Verb for Event {
    const NAME: &str = "event";
    const ABOUT: &str = "Invite or remove an event's entrants, submit for them, announce, or thaw";
    const EXAMPLES: &[&str] = &[
        "event invite ada 'Team Blue'",
        "event submit ada sum sum.py --at 2027-03-01T10:30:00+01:00",
        "event announce 'Lunch is at noon'",
        "event thaw",
    ];

    fn run(self, context: &Context) -> CommandResult {
        let (grade, options) =
            (Grade { contest: self.contest, ..Grade::default() }, RunOptions::default());
        let run_folder = grade.folder(&options)?;
        let contest = grade.read(&context.games, &run_folder, &options)?;
        let Some(event) = contest.event.clone() else {
            let cause =
                "this contest is no event; add a line that says [event] before its first [[task]]";
            return Err(InputError::new(cause).in_file(grade.location().file().display()).into());
        };
        let database = Database::open(&event.database)?;
        let opened =
            Opened { contest, rules: event.rules, database, run_folder, prints_json: self.json };
        match self.action {
            Action::Invite { names, url } => opened.invite(names, url.as_deref()),
            Action::Submit { entrant, task, path, at } => opened.submit(&entrant, task, &path, at),
            Action::Remove { entrant } => {
                opened.database.remove(opened.entrant(&entrant)?)?;
                opened.confirm(
                    "removed; `event invite` takes them back",
                    serde_json::json!({ "removed": entrant }),
                )
            }
            Action::Announce { text } => {
                let id = opened.database.post(&NewMessage { text, ..NewMessage::default() })?;
                opened.confirm("announced", serde_json::json!({ "id": id }))
            }
            Action::Thaw => opened.thaw(),
        }
        .map(|()| Status::Done)
    }
}

impl Opened {
    fn confirm(&self, words: &str, json: serde_json::Value) -> Result<(), Error> {
        Ok(if self.prints_json { say_json(&json) } else { say(words) }?)
    }

    fn entrant(&self, word: &str) -> Result<usize, Error> {
        let records = self.database.records()?;
        records.entrant_called(word).ok_or_else(|| {
            let hint = did_you_mean(word, records.entrants.iter().map(|one| &*one.name));
            let hint = hint.unwrap_or("; invite them first".to_owned());
            InputError::new(format!("there is no entrant {}{hint}", quote(word))).into()
        })
    }

    fn invite(&self, mut names: Vec<String>, url: Option<&str>) -> Result<(), Error> {
        let records = self.database.records()?;
        if names.is_empty() {
            names = self.contest.class.names_in_roster().ok_or_else(|| {
                InputError::new("name the entrants to invite, or give the contest a roster")
            })?;
            names.retain(|name| records.entrants.iter().all(|known| known.name != *name));
            names.is_empty().then(|| {
                notice("everyone of the roster is invited; to give someone a new link, name them")
            });
        }
        if let Some(own) = self.contest.entries().find(|entry| names.contains(&entry.source().name))
        {
            notice(format!(
                "{} has an entry in the contest file too, which counts as their first submission",
                own.source().name
            ));
        }
        let address = url.map(PublicAddress::base_of).transpose()?.or(records.address.clone());
        let invitations = self
            .database
            .invite(&names, &address.unwrap_or(format!("http://127.0.0.1:{PORT}/")))?;
        for known in
            invitations.iter().filter(|one| records.entrant_with_username(&one.username).is_some())
        {
            notice(format!("the old link and password of {} no longer work", known.name));
        }
        for new in
            invitations.iter().filter(|one| records.entrant_with_username(&one.username).is_none())
        {
            let is_alike = |known: &&str| known.to_lowercase() == new.name.to_lowercase();
            if let Some(known) = records.entrants.iter().map(|one| &*one.name).find(is_alike) {
                notice(format!(
                    "{} is a new entrant beside {known}; `event remove {}` undoes that",
                    new.name, new.username
                ));
            }
        }
        if self.prints_json {
            return Ok(say_json(&serde_json::json!({ "entrants": invitations }))?);
        }
        for one in &invitations {
            say(format!(
                "{}\n  link      {}\n  username  {}\n  password  {}",
                visible(&one.name),
                one.link,
                one.username,
                one.password
            ))?;
        }
        Ok(())
    }

    fn submit(
        &self,
        entrant: &str,
        task: String,
        path: &Path,
        at: Option<Moment>,
    ) -> Result<(), Error> {
        require_sandbox(&self.contest, &Interrupt::default())?;
        let entrant = self.entrant(entrant)?;
        let in_file = |refusal: Refusal| match refusal {
            Refusal::Forbidden(words) if at.is_none() => {
                InputError::new(words + "; --at gives it another time").into()
            }
            Refusal::Machine(error) => Error::Referee(error),
            other => InputError::new(other.to_string()).in_file(path.display()).into(),
        };
        let handing = Handing {
            entrant,
            task,
            upload: Handing::read_upload(path, &self.rules).map_err(in_file)?,
            language: None,
            entry_point: None,
            time: at.unwrap_or_else(Moment::now),
            is_by_host: true,
        };
        let id =
            self.contest.receive(&handing, &self.database, &self.run_folder).map_err(in_file)?;
        self.confirm(
            &format!("stored as submission {id}"),
            serde_json::json!({ "id": id, "time": handing.time.exact() }),
        )
    }

    fn thaw(&self) -> Result<(), Error> {
        let now = Moment::now();
        self.database.thaw(self.rules.thaw_time(now, &*self.database.records()?)?)?;
        if self.rules.phase_at(now) != Phase::Ended {
            notice("the event has not ended, and from now on everyone sees each new result");
        }
        self.confirm("thawed", serde_json::json!({ "thawed": now.exact() }))
    }
}
