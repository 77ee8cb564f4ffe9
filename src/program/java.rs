//! Java's tools need to be told what its source already says.

/// How many classes may enclose `main`. A limit keeps the work linear in a stranger's source.
const DEEPEST_MAIN: usize = 4;

/// The names that a source file fixes.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Names {
    /// What the file must be called, if it has a public type.
    pub file: Option<String>,
    /// The full name of the class that holds `main`.
    pub main: Option<String>,
}

/// Of several classes with a `main`, the public one runs, else the one named `stem`, else the first.
pub(super) fn names(source: &str, stem: &str) -> Names {
    let tokens = tokens(source);
    let (mut package, mut public, mut is_public) = (String::new(), None, false);
    // For each open brace, the class that it opens, if any.
    let (mut braces, mut declared) = (Vec::<Option<&str>>::new(), None);
    let mut mains = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).copied().unwrap_or("");
        match token {
            "{" => braces.push(declared.take()),
            "}" => drop(braces.pop()),
            "package" if braces.is_empty() => package = format!("{next}."),
            "public" if braces.is_empty() => is_public = true,
            "class" | "interface" | "enum" | "record" => {
                declared = Some(next);
                public = public.or(std::mem::take(&mut is_public).then_some(next));
            }
            "void" if next == "main" && (1..=DEEPEST_MAIN).contains(&braces.len()) => {
                mains.extend(braces.iter().copied().collect::<Option<Vec<_>>>());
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
        if is_word(first) || "{};".contains(first) {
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
