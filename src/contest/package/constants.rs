//! The `constants` of `problem.yaml`, which programs and settings name as `{{name}}`.

use std::collections::BTreeMap;

/// Each name that can stand between the braces, with its value as it is spelled.
#[derive(Default)]
pub(super) struct Constants(BTreeMap<String, String>);

impl Constants {
    /// Beside its `value`, a constant may have variants, which are other ways to write it.
    pub(super) fn define(&mut self, name: &str, variant: &str, value: String) {
        if variant == "value" {
            self.0.insert(name.to_owned(), value.clone());
        }
        self.0.insert(format!("{name}.{variant}"), value);
    }

    /// Braces around any other name stay as they are.
    pub(super) fn fill(&self, mut text: &[u8]) -> Vec<u8> {
        let mut filled = Vec::with_capacity(text.len());
        while let Some(start) = memchr::memmem::find(text, b"{{") {
            let rest = &text[start + 2..];
            let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
            let (name, after) = rest.split_at(rest.iter().take_while(is_in_name).count());
            let value = str::from_utf8(name).ok().and_then(|name| self.0.get(name));
            match value.zip(after.strip_prefix(b"}}")) {
                Some((value, after)) => {
                    filled.extend([&text[..start], value.as_bytes()].concat());
                    text = after;
                }
                None => {
                    filled.extend(&text[..=start]);
                    text = &text[start + 1..];
                }
            }
        }
        filled.extend(text);
        filled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_are_filled_in() {
        let mut constants = Constants::default();
        constants.define("n", "value", "5".into());
        constants.define("n", "tex", "five".into());
        let filled = constants.fill(b"{{{n}}} {{n.value}} {{n.tex}} {{m}} {{n} {{");
        assert_eq!(filled, b"{5} 5 five {{m}} {{n} {{");
    }
}
