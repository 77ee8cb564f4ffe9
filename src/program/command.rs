//! Command lines as words. No shell ever reads a file's name.

use std::ffi::OsString;

use crate::text::{InputError, as_saved, quote};

pub(super) fn split(line: &str) -> Result<Vec<String>, InputError> {
    match shell_words::split(line) {
        Ok(words) if words.is_empty() => Err(InputError::new("a command is empty")),
        Ok(words) => Ok(words),
        Err(error) => Err(InputError::new(format!("the command {} has a {error}", quote(line)))),
    }
}

/// The words of a `PROGRAM` argument, unless it counts on a shell that it will not get.
pub(super) fn split_without_shell(line: &str) -> Result<Vec<String>, InputError> {
    let words = split(line)?;
    let setting =
        Some(words[0].as_str()).filter(|first| first.contains('=') && !first.contains(['/', '[']));
    match setting.or_else(|| unquoted_operator(line)) {
        Some(word) => Err(InputError::new(format!(
            "{} needs a shell, and a command runs without one; put the command in a script, or in a folder's entry.toml",
            quote(word)
        ))),
        None => Ok(words),
    }
}

fn unquoted_operator(line: &str) -> Option<&str> {
    let (mut quote, mut characters) = (None, line.char_indices());
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => drop(characters.next()),
            (None, '"' | '\'') => quote = Some(character),
            (None, '|' | '&' | ';' | '<' | '>') => return Some(&line[at..=at]),
            _ => quote = quote.filter(|&open| open != character),
        }
    }
    None
}

/// The words of an `entry.toml` command, which is handed to `sh` if it needs one.
pub(super) fn split_or_shell(line: &str) -> Result<Vec<String>, InputError> {
    let words = split(line)?;
    if line.contains(['|', '&', ';', '<', '>', '*', '$', '`', '\n']) || words[0].contains('=') {
        // The game's own arguments follow the command, as they would without a shell.
        let script = format!("{} \"$@\"", line.trim_end().trim_end_matches(';'));
        return Ok(vec!["sh".into(), "-c".into(), script, "sh".into()]);
    }
    Ok(words)
}

/// A word of a command line as its `--option=`, if it has one, and the parts that may be paths.
///
/// There are several parts only in Java's class path, where each may end in the wildcard `/*`. That
/// is given apart. `before` is the word before this one.
pub(crate) fn path_parts<'a>(before: &str, word: &'a str) -> (&'a str, Vec<(&'a str, &'a str)>) {
    const LISTS: [&str; 4] = ["-cp", "-classpath", "--class-path", "--module-path"];
    let start =
        if word.starts_with('-') { word.find('=').map_or(word.len(), |at| at + 1) } else { 0 };
    let (option, value) = word.split_at(start);
    if !LISTS.contains(&option.strip_suffix('=').unwrap_or(before)) {
        return (option, vec![(value, "")]);
    }
    let part = |part: &'a str| part.strip_suffix("/*").map_or((part, ""), |folder| (folder, "/*"));
    (option, value.split(':').map(part).collect())
}

/// Replaces each `{name}`. A word that is only a placeholder becomes one word for each value.
pub(crate) fn fill(words: &[String], values: &[(&str, Vec<OsString>)]) -> Vec<OsString> {
    let value_of = |text: &str| {
        let (name, rest) = text.strip_prefix('{')?.split_once('}')?;
        values.iter().find(|value| value.0 == name).map(|value| (&value.1, text.len() - rest.len()))
    };
    let mut filled = Vec::new();
    for word in words {
        if let Some((values, _)) = value_of(word).filter(|found| found.1 == word.len()) {
            filled.extend(values.iter().cloned());
            continue;
        }
        // Inside a longer word that follows `-c`, a shell will read the value.
        let is_script = filled.last().is_some_and(|last| last == "-c");
        let mut text = OsString::new();
        let mut rest = word.as_str();
        while let Some(first) = rest.chars().next() {
            let length = match value_of(rest) {
                Some((values, length)) => {
                    let quoted =
                        || shell_words::join(values.iter().map(|value| value.to_string_lossy()));
                    text.push(if is_script { quoted().into() } else { values.join(" ".as_ref()) });
                    length
                }
                None => {
                    text.push(&rest[..first.len_utf8()]);
                    first.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        filled.push(text);
    }
    filled
}

/// The interpreter and its arguments that a file's first line names.
pub(super) fn shebang(start: &[u8]) -> Option<Vec<String>> {
    let text = as_saved(start);
    let line = text.strip_prefix("#!")?.lines().next()?;
    let mut words: Vec<String> = line.split_whitespace().map(Into::into).collect();
    // A Windows path names nothing here, so the file's extension decides.
    if words.first()?.contains(':') {
        return None;
    }
    if words[0].rsplit('/').next() == Some("env") {
        let command =
            words[1..].iter().position(|word| !word.starts_with('-') && !word.contains('='))?;
        words.drain(..=command);
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_stays_one_word_and_is_not_expanded_again() {
        let values = [("source", vec!["a b;{binary}".into()]), ("binary", vec!["x".into()])];
        let filled = |line| fill(&split(line).unwrap(), &values);
        assert_eq!(filled("cc -o{binary} {source} {}"), ["cc", "-ox", "a b;{binary}", "{}"]);
        assert_eq!(filled("sh -c 'cat {source}'"), ["sh", "-c", "cat 'a b;{binary}'"]);
    }

    #[test]
    fn shebangs_are_read_through_env_and_crlf() {
        assert_eq!(shebang(b"#!/usr/bin/env -S python3 -u\r\nx").unwrap(), ["python3", "-u"]);
        assert_eq!(shebang(b"#! /bin/sh -e\n").unwrap(), ["/bin/sh", "-e"]);
        assert_eq!(shebang(b"#!\n"), None);
        assert_eq!(shebang(br"#!C:\Program Files\python.exe"), None);
    }
}
