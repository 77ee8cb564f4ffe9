//! Keeps the folders of the host's machine out of text that others read.
//!
//! Tracebacks and compilers name files by their whole paths, which can hold the host's user name.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

/// Top folders that are the same on every machine, and so give nothing away.
const SYSTEM: [&str; 9] = ["bin", "dev", "etc", "lib", "lib64", "proc", "sbin", "sys", "usr"];
/// Common top folders. They count even if this machine lacks them, as a run can move between machines.
const USUAL: [&str; 9] = ["data", "home", "media", "mnt", "opt", "root", "scratch", "srv", "tmp"];

/// The top folders under which a path is private.
static TOPS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let here = Path::new("/").read_dir().into_iter().flatten().flatten();
    let here = here.map(|top| top.file_name().to_string_lossy().into_owned());
    here.chain(USUAL.map(str::to_owned)).filter(|top| !SYSTEM.contains(&&**top)).collect()
});

/// Writes `/home/ada/contest/bot.py` as `…/bot.py`.
pub(super) fn remove_host_paths(text: &mut String) {
    let (mut shown, mut done, mut at) = (String::new(), 0, 0);
    while let Some(start) = text[at..].find('/').map(|offset| at + offset) {
        let is_inside_name = text[..start].ends_with(|last: char| last.is_alphanumeric());
        let length = if is_inside_name { 0 } else { private_folder(&text[start..]) };
        if length > 0 {
            shown.extend([&text[done..start], "…"]);
            done = start + length;
        }
        at = start + length.max(1);
    }
    if done > 0 {
        *text = shown + &text[done..];
    }
}

/// The length of the private folder with which a text starts, or 0.
fn private_folder(text: &str) -> usize {
    const LONGEST_NAME: usize = 255;
    let ends_word = |next: char| next.is_whitespace() || "\"'`:,;()".contains(next);
    let is_folder = |length: usize| Path::new(&text[..length]).is_dir();
    let mut length = 0;
    loop {
        let rest = &text[length + 1..];
        let end = rest.char_indices().take(LONGEST_NAME).find(|(_, next)| *next == '/');
        // Only the disk can tell a folder's name with spaces from the words that follow a path.
        let name = end.map(|(end, _)| &rest[..end]).filter(|name| match length {
            0 => TOPS.contains(*name),
            _ => !name.contains(ends_word) || is_folder(length + 1 + name.len()),
        });
        match name {
            Some(name) => length += 1 + name.len(),
            None if length == 0 => return 0,
            None => {
                let last = rest.split(ends_word).next().unwrap_or_default().trim_end_matches('.');
                let whole = length + 1 + last.len();
                return if !last.is_empty() && is_folder(whole) { whole } else { length };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_folders_go_and_other_text_stays() {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(top.path().join("spring term/bots")).unwrap();
        let top = top.path().display();
        let unchanged = ["3/4 // a/home/b /", "/usr/bin/env", "no /tmp or /dev/shm", "/é/é/é"];
        for (mut text, shown) in [
            (format!("File \"{top}/spring term/bots/a.py\", line"), "File \"…/a.py\", line"),
            ("x\n/home/gone/away/a.c:1: 3/4".to_owned(), "x\n…/a.c:1: 3/4"),
            (format!("--allow-read {top} opens it, and {top}."), "--allow-read … opens it, and …."),
        ]
        .into_iter()
        .chain(unchanged.map(|text| (text.to_owned(), text)))
        {
            remove_host_paths(&mut text);
            assert_eq!(text, shown);
        }
    }
}
