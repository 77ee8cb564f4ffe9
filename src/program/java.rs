//! Java's tools need to be told what its source already says.

/// The names that a source file fixes.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Names {
    /// What the file must be called, if it has a public type.
    pub file: Option<String>,
    /// The full name of the class that holds `main`.
    pub main: Option<String>,
}

pub(super) fn names(source: &str) -> Names {
    let tokens = tokens(source);
    let mut names = Names { file: None, main: None };
    let (mut package, mut outer) = (String::new(), "");
    let (mut depth, mut is_public) = (0usize, false);
    for (index, &token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).copied().unwrap_or("");
        match token {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "package" if depth == 0 => package = format!("{next}."),
            "public" if depth == 0 => is_public = true,
            "class" | "interface" | "enum" | "record" if depth == 0 => {
                outer = next;
                if std::mem::take(&mut is_public) {
                    names.file = Some(format!("{next}.java"));
                }
            }
            "void" if depth == 1 && next == "main" && names.main.is_none() => {
                names.main = Some(format!("{package}{outer}"));
            }
            _ => {}
        }
    }
    names
}

/// Words and braces, without comments and literals.
fn tokens(mut rest: &str) -> Vec<&str> {
    let is_word = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let past = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let length = match first {
            '/' if rest.starts_with("//") => past("\n", 2),
            '/' if rest.starts_with("/*") => past("*/", 2),
            '"' if rest.starts_with("\"\"\"") => past("\"\"\"", 3),
            '"' | '\'' => literal_length(rest, first),
            _ if is_word(first) => rest.find(|character| !is_word(character)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        if is_word(first) || "{}".contains(first) {
            tokens.push(&rest[..length]);
        }
        rest = &rest[length..];
    }
    tokens
}

fn literal_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let end = text[1..].find(|character| {
        let ends = character == quote && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |end| end + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_class_is_found_past_comments_literals_and_other_classes() {
        let source = r#"package a.b; // public class No
            class Helper { char c = '}'; String s = "\"{ void main"; }
            public final class Bot { public static void main(String[] a) {} }"#;
        assert_eq!(
            names(source),
            Names { file: Some("Bot.java".into()), main: Some("a.b.Bot".into()) }
        );
        assert_eq!(names("interface M{static void main(String[]a){}}").main.unwrap(), "M");
    }
}
