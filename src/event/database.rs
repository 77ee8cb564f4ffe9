//! `event.db`. Each change is one transaction, which is on the disk when its method returns.
//!
//! SQLite's rollback journal is used, and not its write-ahead log. The one file is then the whole
//! event, and Slurm's tasks can read it on a shared disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior, params};
use unicode_normalization::UnicodeNormalization;

use super::tables::{self, APPLICATION_ID, TABLES, VERSION};
use super::{
    EventRules, HOST_USERNAME, Invitation, KeyHash, Moment, Records, Upload, draw_password,
    identifier, key_of,
};
use crate::Error;
use crate::text::{InputError, quote, visible};

/// The database's name, beside the contest file.
pub(crate) const DATABASE: &str = "event.db";
const LONGEST_NAME: usize = 100;
const LONGEST_MESSAGE: usize = 4000;
const MOST_OPEN_QUESTIONS: usize = 20;

/// Why something that was asked of an event is not done, in words for whoever asked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{0}")]
    Invalid(String),
    /// The request is sound, but not allowed now or not from this party.
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{words}")]
    TooSoon { words: String, wait: Duration },
    /// Only the host may be told this one's words.
    #[error(transparent)]
    Machine(#[from] io::Error),
}

impl Refusal {
    pub(crate) fn removed() -> Self {
        Self::Invalid("that entrant has been removed; invite them again first".to_owned())
    }
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        Self::Machine(failure(error))
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Machine(error) => error.into(),
            other => InputError::new(other.to_string()).into(),
        }
    }
}

fn failure(error: rusqlite::Error) -> io::Error {
    io::Error::other(format!("{DATABASE}: {error}"))
}

pub(crate) struct NewSubmission<'a> {
    pub entrant: usize,
    pub task: &'a str,
    pub time: Moment,
    pub upload: &'a Upload,
    pub size: u64,
    pub language: Option<&'a str>,
    pub is_language_chosen: bool,
    pub entry_point: Option<&'a str>,
    pub is_by_host: bool,
    pub rules: &'a EventRules,
}

#[derive(Default)]
pub(crate) struct NewMessage {
    pub sender: Option<usize>,
    pub recipient: Option<usize>,
    pub reply_to: Option<u32>,
    pub task: Option<String>,
    pub text: String,
}

pub(crate) struct Database {
    /// Canonical.
    pub path: PathBuf,
    connection: Mutex<Connection>,
    /// The records, with SQLite's count of other processes' changes when they were read.
    known: Mutex<(i64, Arc<Records>)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Database {
    /// Opens the file, and makes it if it is not there.
    pub(crate) fn open(path: &Path) -> Result<Self, InputError> {
        let refuse = |cause: String| InputError::new(cause).in_file(path.display());
        let unreadable = |error: rusqlite::Error| refuse(format!("cannot be opened: {error}"));
        // Without the flag for URIs, a path that starts with `file:` is only a path.
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI;
        let mut connection = Connection::open_with_flags(path, flags).map_err(unreadable)?;
        match prepare(&mut connection).map_err(unreadable)? {
            (APPLICATION_ID, VERSION) => {}
            (APPLICATION_ID, version) => {
                return Err(refuse(format!(
                    "this event is in format version {version}, and this referee reads up to version {VERSION}; use a later release"
                )));
            }
            _ => return Err(refuse("this database is not an event's; move it away".to_owned())),
        }
        let known = read(&connection).map_err(unreadable)?.into();
        let path = path.canonicalize().map_err(|error| refuse(error.to_string()))?;
        Ok(Self { path, connection: connection.into(), known })
    }

    /// The present records. They are the same `Arc` until something changes.
    ///
    /// This does not wait for a change that another thread is making, which is not yet acknowledged.
    pub(crate) fn records(&self) -> io::Result<Arc<Records>> {
        let mut known = lock(&self.known);
        if let Ok(connection) = self.connection.try_lock()
            && changes(&connection).map_err(failure)? != known.0
        {
            *known = read(&connection).map_err(failure)?;
        }
        Ok(known.1.clone())
    }

    /// `write` gets the records as they are within its transaction.
    fn change<T>(
        &self,
        write: impl FnOnce(&Transaction<'_>, &Records) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let mut connection = lock(&self.connection);
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let (count, (known_count, known)) = (changes(&transaction)?, lock(&self.known).clone());
        let before = if count == known_count { known } else { tables::read(&transaction)?.into() };
        let written = write(&transaction, &before)?;
        let after = tables::read(&transaction)?;
        transaction.commit()?;
        *lock(&self.known) = (count, after.into());
        Ok(written)
    }

    /// Adds entrants, or gives known ones a new password. `address` begins their links.
    pub(crate) fn invite(
        &self,
        names: &[String],
        address: &str,
    ) -> Result<Vec<Invitation>, Refusal> {
        self.change(|database, records| {
            let known = records.entrants.iter().map(|one| (one.name.clone(), one.username.clone()));
            let (mut all, mut invitations) = (Vec::from_iter(known), Vec::<Invitation>::new());
            for name in names {
                let name = checked_name(name)?;
                if invitations.iter().any(|one| one.name == name) {
                    return Err(Refusal::Invalid(format!("{} is named twice", quote(&name))));
                }
                let id = all.iter().position(|one| one.0 == name).unwrap_or_else(|| {
                    let username = free_username(&name, &all);
                    all.push((name.clone(), username));
                    all.len() - 1
                });
                let (username, password) = (all[id].1.clone(), draw_password());
                let key = key_of(&username, &password);
                database.execute(
                    "INSERT INTO entrants VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET key_hash = ?4",
                    params![id as u32, name, username, KeyHash::of(&key).0],
                )?;
                invitations.push(Invitation { name, username, password, link: format!("{address}{key}/") });
            }
            Ok(invitations)
        })
    }

    /// Withdraws an entrant's link and password, and leaves their submissions out.
    pub(crate) fn remove(&self, entrant: usize) -> Result<(), Refusal> {
        self.change(|database, _| {
            database
                .execute("UPDATE entrants SET key_hash = NULL WHERE id = ?", [entrant as u32])?;
            database.execute(
                "UPDATE submissions SET is_left_out = 1 WHERE entrant = ?",
                [entrant as u32],
            )?;
            Ok(())
        })
    }

    /// Stores a submission if `check` allows it, and returns its id.
    pub(crate) fn submit(
        &self,
        new: &NewSubmission<'_>,
        check: impl FnOnce(&Records) -> Result<(), Refusal>,
    ) -> Result<u32, Refusal> {
        let (upload, hash) = (new.upload, new.upload.hash());
        self.change(|database, records| {
            check(records)?;
            if let Some(begun) = new.rules.hides_from(records.freeze).filter(|from| *from <= new.time) {
                database.execute("UPDATE event SET frozen = ?", [begun.0])?;
            }
            database.execute(
                "INSERT INTO submissions (entrant, task, time, title, size, hash, language,
                    is_language_chosen, entry_point, is_by_host) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    new.entrant as u32,
                    new.task,
                    new.time.0,
                    upload.title(),
                    new.size as i64,
                    hash,
                    new.language,
                    new.is_language_chosen,
                    new.entry_point,
                    new.is_by_host,
                ],
            )?;
            let id = database.last_insert_rowid();
            for (name, contents) in upload.files() {
                database.execute("INSERT INTO files VALUES (?, ?, ?)", params![id, name, contents])?;
            }
            Ok(id as u32)
        })
    }

    pub(crate) fn files(&self, submission: u32) -> io::Result<Upload> {
        let read = || {
            let (connection, mut upload) = (lock(&self.connection), Upload::default());
            let mut query =
                connection.prepare("SELECT name, contents FROM files WHERE submission = ?")?;
            let mut rows = query.query([submission])?;
            while let Some(row) = rows.next()? {
                upload.add(&row.get::<_, String>(0)?, row.get(1)?)?;
            }
            Ok::<_, Refusal>(upload)
        };
        read().map_err(|error| io::Error::other(format!("submission {submission}: {error}")))
    }

    /// Stores a question, an answer or an announcement, and returns its id.
    pub(crate) fn post(&self, new: &NewMessage) -> Result<u32, Refusal> {
        let text = new.text.trim().replace("\r\n", "\n");
        if text.is_empty() {
            return Err(Refusal::Invalid("the text is empty".to_owned()));
        } else if text.chars().count() > LONGEST_MESSAGE {
            return Err(Refusal::TooLarge(format!(
                "a text is at most {LONGEST_MESSAGE} characters"
            )));
        }
        self.change(|database, records| {
            let own = records
                .messages
                .iter()
                .filter(|one| new.sender.is_some() && one.sender == new.sender);
            if own.filter(|one| !records.is_answered(one)).count() >= MOST_OPEN_QUESTIONS {
                let words =
                    format!("you have {MOST_OPEN_QUESTIONS} questions that await an answer");
                return Err(Refusal::TooSoon { words, wait: Duration::from_secs(60) });
            }
            let [sender, recipient] =
                [new.sender, new.recipient].map(|one| one.map(|id| id as u32));
            database.execute(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                params![Moment::now().0, sender, recipient, new.reply_to, new.task, text],
            )?;
            Ok(database.last_insert_rowid() as u32)
        })
    }

    pub(crate) fn leave_out(&self, submission: u32, is_left_out: bool) -> Result<(), Refusal> {
        self.change(|database, records| match records.submission(submission) {
            None => Err(Refusal::Invalid(format!("there is no submission {submission}"))),
            Some(one) if records.entrants[one.entrant].is_removed => Err(Refusal::removed()),
            Some(_) => {
                let update = "UPDATE submissions SET is_left_out = ? WHERE id = ?";
                Ok(database.execute(update, params![is_left_out, submission]).map(drop)?)
            }
        })
    }

    /// Shows everyone the results of one entrant in one task.
    pub(crate) fn reveal(&self, entrant: usize, task: &str) -> Result<(), Refusal> {
        let update = "UPDATE submissions SET is_revealed = 1 WHERE entrant = ? AND task = ?";
        self.change(|database, _| {
            Ok(database.execute(update, params![entrant as u32, task]).map(drop)?)
        })
    }

    pub(crate) fn thaw(&self, time: Moment) -> Result<(), Refusal> {
        self.change(|database, _| {
            Ok(database.execute("UPDATE event SET thawed = ?", [time.0]).map(drop)?)
        })
    }

    pub(crate) fn remember_address(&self, address: &str) -> Result<(), Refusal> {
        self.change(|database, _| {
            Ok(database.execute("UPDATE event SET address = ?", [address]).map(drop)?)
        })
    }
}

/// Gives an empty file its tables. Returns the file's application id and version.
fn prepare(connection: &mut Connection) -> rusqlite::Result<(i32, i32)> {
    connection.busy_timeout(Duration::from_secs(20))?;
    connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")?;
    let stamp = |connection: &Connection| {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
            FROM pragma_application_id, pragma_user_version";
        connection.query_row(query, [], |row| Ok((row.get(0)?, row.get(1)?, row.get::<_, u32>(2)?)))
    };
    if stamp(connection)? == (0, 0, 0) {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have been first.
        if stamp(&transaction)? == (0, 0, 0) {
            transaction.execute_batch(TABLES)?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", VERSION)?;
            let event = params![format!("{:032x}", rand::random::<u128>()), Moment::now().0];
            transaction.execute("INSERT INTO event (id, created) VALUES (?, ?)", event)?;
        }
        transaction.commit()?;
    }
    stamp(connection).map(|(id, version, _)| (id, version))
}

/// A number that differs once another process has changed the database.
fn changes(connection: &Connection) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, "data_version", |row| row.get(0))
}

fn read(connection: &Connection) -> rusqlite::Result<(i64, Arc<Records>)> {
    let transaction = connection.unchecked_transaction()?;
    let records = tables::read(&transaction)?;
    Ok((changes(&transaction)?, records.into()))
}

fn checked_name(given: &str) -> Result<String, Refusal> {
    let name: String = given.trim().nfc().collect();
    match !name.is_empty() && name.chars().count() <= LONGEST_NAME && visible(&name) == name {
        true => Ok(name),
        false => Err(Refusal::Invalid(format!(
            "{} cannot be a name: use 1 to {LONGEST_NAME} characters that can be seen",
            quote(given)
        ))),
    }
}

/// `taken` has each entrant's name and username.
fn free_username(name: &str, taken: &[(String, String)]) -> String {
    let plain = identifier(name, "entrant");
    let numbered = (2..).map(|number| format!("{plain}-{number}"));
    let is_free = |word: &String| word != HOST_USERNAME && taken.iter().all(|one| one.1 != *word);
    [plain.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
}
