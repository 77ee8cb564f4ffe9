//! Takes the folders of the host's machine out of what the public sees.
//!
//! Programs and compilers print their own paths, so these can be in any message or replay. A path
//! is told from other text by its being there on this machine.

use std::collections::HashMap;
use std::path::Path;

use crate::process::Access;

const ELLIPSIS: &str = "…";
const LONGEST_NAME: usize = 255;
/// They are alike on every machine.
const COMMON_FOLDERS: [&str; 4] = ["/proc", "/sys", "/dev", "/etc"];

/// Writes `/home/ada/contest/bot.py` as `…/bot.py`. JSON stays valid, since no quote or backslash
/// is ever taken out.
pub(crate) fn without_host_paths(text: &str) -> String {
    let (mut shown, mut rest) = (String::with_capacity(text.len()), text);
    let mut is_folder = HashMap::new();
    while let Some(start) = rest.find('/') {
        let (before, path) = rest.split_at(start);
        let folder = private_folder_at(path, &mut is_folder);
        shown.extend([before, folder.map_or("/", |_| ELLIPSIS)]);
        rest = &path[folder.map_or(1, str::len)..];
    }
    shown + rest
}

/// The longest start of `text` that is a folder, unless that tells nothing of this machine.
fn private_folder_at<'a>(text: &'a str, known: &mut HashMap<&'a str, bool>) -> Option<&'a str> {
    let mut is_folder = |path| *known.entry(path).or_insert_with(|| Path::new(path).is_dir());
    let (mut folder, mut depth) = ("", 0);
    while let Some(rest) = text[folder.len()..].strip_prefix('/') {
        // A name may hold spaces or marks, and the last one may be followed by more words.
        let ends = rest.char_indices().chain([(rest.len(), '/')]).take(LONGEST_NAME + 1);
        let mut longest = None;
        for (end, next) in ends.filter(|(_, next)| !next.is_alphanumeric()) {
            let path = &text[..folder.len() + 1 + end];
            let is_name = rest[..end].contains(|letter| letter != '.');
            longest = (is_name && is_folder(path)).then_some(path).or(longest);
            if "/\"\\\n".contains(next) {
                break;
            }
        }
        let Some(longest) = longest else { break };
        (folder, depth) = (longest, depth + 1);
    }
    // A folder at the top, such as `/tmp`, counts only with a file of its own after it.
    let holds_file = || {
        let rest = text[folder.len()..].strip_prefix('/').unwrap_or_default();
        let name = rest.split(|next: char| !next.is_alphanumeric() && !"._-".contains(next)).next();
        Path::new(folder).join(name.unwrap_or_default()).is_file()
    };
    let is_common = || {
        let real = Path::new(folder).canonicalize().unwrap_or_default();
        let system = Access::system().iter().map(Path::new);
        system.chain(COMMON_FOLDERS.map(Path::new)).any(|common| real.starts_with(common))
    };
    ((depth > 1 || depth == 1 && holds_file()) && !is_common()).then_some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_machines_folders_go_and_other_text_stays() {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(top.path().join("spring term/bots")).unwrap();
        let top = top.path().display();
        for (text, shown) in [
            (format!(r#"File \"{top}/spring term/bots/a.py\", line"#), r#"File \"…/a.py\", line"#),
            (format!(r"x\n{top}/gone/a.c:1: error"), r"x\n…/gone/a.c:1: error"),
            (format!("--allow-read {top} opens it, and {top}."), "--allow-read … opens it, and …."),
        ] {
            assert_eq!(without_host_paths(&text), shown);
        }
        for text in ["3/4 // a/../b /", "/usr/bin/env", "no /tmp or /dev/shm", "/home/no one/é/"] {
            assert_eq!(without_host_paths(text), text);
        }
    }
}
