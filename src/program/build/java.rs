//! Java's tools need to be told what its source already says.

use std::sync::LazyLock;

use regex::Regex;

/// How many classes may enclose `main`. A limit keeps the work linear in a stranger's source.
const DEEPEST_MAIN: usize = 4;
const MOST_MAINS: usize = 1000;
/// A longer name could not be that of a class's file.
const LONGEST_NAME: usize = 255;

/// The names that a source file fixes.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Names {
    /// What the file must be called, if it has a public type.
    pub file: Option<String>,
    /// The full name of the class that holds `main`.
    pub main: Option<String>,
}

/// Of several classes with a `main`, the public one runs, else the one named `stem`, else the first.
pub(crate) fn names(source: &str, stem: &str) -> Names {
    let mut tokens = tokens(source).peekable();
    let (mut package, mut public, mut is_public) = (String::new(), None, false);
    // For each of the outermost open braces, the class that it opens, if any.
    let (mut braces, mut depth, mut declared) = (Vec::<Option<&str>>::new(), 0usize, None);
    let mut mains = Vec::new();
    while let Some(token) = tokens.next() {
        let next = tokens.peek().copied().filter(|next| next.len() <= LONGEST_NAME).unwrap_or("");
        match token {
            "{" => {
                depth += 1;
                braces.extend(Some(declared.take()).filter(|_| depth <= DEEPEST_MAIN));
            }
            "}" => {
                depth = depth.saturating_sub(1);
                braces.truncate(depth);
            }
            "package" if depth == 0 => package = format!("{next}."),
            "public" if depth == 0 => is_public = true,
            "class" | "interface" | "enum" | "record" => {
                declared = Some(next);
                public = public.or(std::mem::take(&mut is_public).then_some(next));
            }
            "void" if next == "main" && (1..=DEEPEST_MAIN).contains(&depth) => {
                let path = braces.iter().copied().collect::<Option<Vec<_>>>();
                mains.extend(path.filter(|_| mains.len() < MOST_MAINS));
            }
            _ => declared = declared.filter(|_| token != ";"),
        }
    }
    let rank = |path: &Vec<&str>| (path.len(), Some(path[0]) != public, path[0] != stem);
    Names {
        file: public.map(|name| format!("{name}.java")),
        main: mains.into_iter().min_by_key(rank).map(|path| package + &path.join("$")),
    }
}

/// Words, braces and semicolons, without comments and literals.
fn tokens(source: &str) -> impl Iterator<Item = &str> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        let comment = r"//[^\n]*|/\*.*?(?:\*/|$)";
        let literal = r#"""".*?(?:"""|$)|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?"#;
        Regex::new(&format!(r"(?s){comment}|{literal}|[\w$.]+|[{{}};]")).expect("it is valid")
    });
    let pieces = PIECE.find_iter(source).map(|piece| piece.as_str());
    pieces.filter(|piece| !piece.starts_with(['/', '"', '\'']))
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
            names(source, "x"),
            Names { file: Some("Bot.java".into()), main: Some("a.b.Bot".into()) }
        );
    }

    #[test]
    fn the_class_that_its_author_would_run_is_chosen() {
        let main = "static void main(String[] a) { Object record; if (true) { new A() { void main() {} }; } }";
        assert_eq!(names(&"class A{void main ".repeat(100_000), "x").main.unwrap(), "A");
        for (source, class) in [
            (format!("interface M{{{main}}}"), "M"),
            (format!("class Grid {{{main}}} public class Player {{{main}}}"), "Player"),
            (format!("class Grid {{{main}}} class Bot {{{main}}}"), "Bot"),
            (format!("class A {{{main}}} class B {{{main}}}"), "A"),
            (format!("public class Outer {{ static class Inner {{{main}}} }}"), "Outer$Inner"),
        ] {
            assert_eq!(names(&source, "Bot").main.unwrap(), class);
        }
    }
}
