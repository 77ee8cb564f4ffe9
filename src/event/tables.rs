//! The format of `event.db`, and how its tables are read.
//!
//! A released version's tables never change. A new version adds a step that migrates the one before.

use rusqlite::{Connection, Row};

use super::records::Entrant;
use super::{Freeze, KeyHash, Message, Moment, Records, Submission};

/// "refe" in ASCII, which marks the file as referee's.
pub(super) const APPLICATION_ID: i32 = 0x7265_6665;
pub(super) const VERSION: i32 = 1;

/// Times are milliseconds since 1970. An entrant's id counts from 0, and the other ids from 1. A
/// removed entrant has no `key_hash`.
pub(super) const TABLES: &str = "
    CREATE TABLE event (
        id TEXT NOT NULL, created INTEGER NOT NULL, frozen INTEGER, thawed INTEGER, address TEXT
    ) STRICT;
    CREATE TABLE entrants (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, username TEXT NOT NULL UNIQUE,
        key_hash BLOB
    ) STRICT;
    CREATE TABLE submissions (
        id INTEGER PRIMARY KEY, entrant INTEGER NOT NULL REFERENCES entrants, task TEXT NOT NULL,
        time INTEGER NOT NULL, title TEXT NOT NULL, size INTEGER NOT NULL, hash TEXT NOT NULL,
        language TEXT, is_language_chosen INTEGER NOT NULL, entry_point TEXT,
        is_by_host INTEGER NOT NULL, is_left_out INTEGER NOT NULL DEFAULT 0,
        is_revealed INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    CREATE TABLE files (
        submission INTEGER NOT NULL REFERENCES submissions, name TEXT NOT NULL,
        contents BLOB NOT NULL, PRIMARY KEY (submission, name)
    ) STRICT;
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY, time INTEGER NOT NULL, sender INTEGER REFERENCES entrants,
        recipient INTEGER REFERENCES entrants, reply_to INTEGER REFERENCES messages, task TEXT,
        text TEXT NOT NULL
    ) STRICT;";

/// The caller holds a transaction, so that all tables are read at one moment.
pub(super) fn read(connection: &Connection) -> rusqlite::Result<Records> {
    let about = "SELECT id, created, address, frozen, thawed FROM event";
    let mut records = connection.query_row(about, [], |row| {
        let moment = |column| row.get::<_, Option<i64>>(column).map(|time| time.map(Moment));
        Ok(Records {
            id: row.get(0)?,
            created: Moment(row.get(1)?),
            address: row.get(2)?,
            freeze: Freeze { begun: moment(3)?, thawed: moment(4)? },
            ..Records::default()
        })
    })?;
    let entrants = "SELECT name, username, key_hash FROM entrants ORDER BY id";
    for (entrant, key) in rows(connection, entrants, |row| {
        let key = row.get::<_, Option<[u8; 32]>>(2)?.map(KeyHash);
        Ok((Entrant { name: row.get(0)?, username: row.get(1)?, is_removed: key.is_none() }, key))
    })? {
        records.by_key.extend(key.map(|key| (key, records.entrants.len())));
        records.entrants.push(entrant);
    }
    // A database that was edited by hand may name an entrant who is not there.
    let entrant = |row: &Row<'_>, column: usize| match row.get::<_, Option<u32>>(column)? {
        Some(id) if id as usize >= records.entrants.len() => {
            Err(rusqlite::Error::IntegralValueOutOfRange(column, id.into()))
        }
        id => Ok(id.map(|id| id as usize)),
    };
    let submissions =
        "SELECT id, entrant, task, time, title, size, hash, language, is_language_chosen,
        entry_point, is_by_host, is_left_out, is_revealed FROM submissions ORDER BY id";
    let submissions = rows(connection, submissions, |row| {
        Ok(Submission {
            id: row.get(0)?,
            entrant: entrant(row, 1)?.unwrap_or_default(),
            task: row.get(2)?,
            time: Moment(row.get(3)?),
            title: row.get(4)?,
            size: row.get::<_, u32>(5)?.into(),
            hash: row.get(6)?,
            language: row.get(7)?,
            is_language_chosen: row.get(8)?,
            entry_point: row.get(9)?,
            is_by_host: row.get(10)?,
            is_left_out: row.get(11)?,
            is_revealed: row.get(12)?,
        })
    })?;
    let messages =
        "SELECT id, time, sender, recipient, reply_to, task, text FROM messages ORDER BY id";
    let messages = rows(connection, messages, |row| {
        Ok(Message {
            id: row.get(0)?,
            time: Moment(row.get(1)?),
            sender: entrant(row, 2)?,
            recipient: entrant(row, 3)?,
            reply_to: row.get(4)?,
            task: row.get(5)?,
            text: row.get(6)?,
        })
    })?;
    Ok(Records { submissions, messages, ..records })
}

fn rows<T>(
    connection: &Connection,
    query: &str,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(query)?.query_map([], read)?.collect()
}
