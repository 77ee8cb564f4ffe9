//! Makes the LaTeX of problem statements readable: its sections, lists, styles, pictures and simple formulas.
//!
//! A command that is not known here stays as it was written, so that nothing of a statement is lost.

use super::statement::{DEEPEST_NESTING, Markup, Pictures, element};

const SYMBOLS: &str = "le ≤ leq ≤ leqslant ≤ ge ≥ geq ≥ geqslant ≥ ne ≠ neq ≠ lt < gt > cdot · times × div ÷ pm ± \
    ldots … dots … cdots ⋯ in ∈ notin ∉ subseteq ⊆ cup ∪ cap ∩ sum ∑ prod ∏ infty ∞ to → rightarrow → leftarrow ← \
    lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ approx ≈ equiv ≡ oplus ⊕ land ∧ lor ∨ neg ¬ mid ∣ circ ∘ ell ℓ alpha α beta β \
    gamma γ delta δ Delta Δ epsilon ε varepsilon ε theta θ lambda λ mu μ pi π sigma σ Sigma Σ phi φ omega ω \
    log log ln ln min min max max gcd gcd mod mod bmod mod sin sin cos cos";
/// Commands that only steer the layout.
const SILENT: [&str; 9] = [
    "noindent",
    "centering",
    "left",
    "right",
    "displaystyle",
    "medskip",
    "bigskip",
    "smallskip",
    "newpage",
];

pub(super) fn document(text: &str, pictures: &mut Pictures) -> Vec<Markup> {
    Reader { rest: text, is_math: false, depth: 0, pictures }.until("")
}

pub(super) fn formula(text: &str, pictures: &mut Pictures) -> Markup {
    element("var", Reader { rest: text, is_math: true, depth: 0, pictures }.until(""))
}

struct Reader<'a, 'p> {
    rest: &'a str,
    is_math: bool,
    depth: usize,
    pictures: &'p mut Pictures,
}

fn text(words: &str) -> Markup {
    Markup::Text(words.to_owned())
}

impl<'a> Reader<'a, '_> {
    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    /// The text as it is written, up to `end` or to the end of all.
    fn verbatim(&mut self, end: &str) -> &'a str {
        let (inner, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        inner
    }

    fn until(&mut self, end: &str) -> Vec<Markup> {
        let mut parts = Vec::new();
        while !self.rest.is_empty() && (end.is_empty() || !self.eat(end)) {
            match (self.next(), parts.last_mut()) {
                (Markup::Text(more), Some(Markup::Text(words))) => *words += &more,
                (part, _) => parts.push(part),
            }
        }
        parts
    }

    fn inside(&mut self, end: &str, is_math: bool) -> Vec<Markup> {
        let outer = std::mem::replace(&mut self.is_math, is_math);
        let parts = self.until(end);
        self.is_math = outer;
        parts
    }

    /// What a command applies to: a group, or else one character or command.
    fn argument(&mut self, is_math: bool) -> Vec<Markup> {
        self.rest = self.rest.trim_start();
        if self.eat("{") { self.inside("}", is_math) } else { vec![self.next()] }
    }

    fn name_in_braces(&mut self) -> &'a str {
        if self.eat("{") { self.verbatim("}") } else { "" }
    }

    fn next(&mut self) -> Markup {
        if self.depth == DEEPEST_NESTING {
            return text(std::mem::take(&mut self.rest));
        }
        self.depth += 1;
        let part = self.part();
        self.depth -= 1;
        part
    }

    fn part(&mut self) -> Markup {
        for (start, end) in [("$$", "$$"), ("\\[", "\\]"), ("$", "$"), ("\\(", "\\)")] {
            if !self.is_math && self.eat(start) {
                let formula = element("var", self.inside(end, true));
                return if ["$", "\\("].contains(&start) {
                    formula
                } else {
                    element("p", vec![formula])
                };
            }
        }
        for (written, shown) in
            [("``", "“"), ("''", "”"), ("---", "—"), ("--", "–"), ("~", "\u{a0}")]
        {
            if !self.is_math && self.eat(written) {
                return text(shown);
            }
        }
        let first = self.rest.chars().next().map_or(0, char::len_utf8);
        let (character, rest) = self.rest.split_at(first);
        self.rest = rest;
        match character {
            "\\" => self.command(),
            "{" => element("span", self.until("}")),
            "%" if !self.is_math => {
                self.verbatim("\n");
                text("")
            }
            "^" if self.is_math => element("sup", self.argument(true)),
            "_" if self.is_math => element("sub", self.argument(true)),
            "\n" if rest.trim_start_matches([' ', '\t']).starts_with('\n') => {
                self.rest = rest.trim_start();
                element("p", Vec::new())
            }
            _ => text(character),
        }
    }

    fn command(&mut self) -> Markup {
        let letters =
            self.rest.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(self.rest.len());
        let (name, rest) =
            self.rest.split_at(letters.max(self.rest.chars().next().map_or(0, char::len_utf8)));
        self.rest = rest;
        let mut words = SYMBOLS.split_whitespace();
        if let Some((_, symbol)) =
            std::iter::from_fn(|| words.next().zip(words.next())).find(|(known, _)| *known == name)
        {
            return text(symbol);
        }
        let mut styled = |tag| element(tag, self.argument(false));
        match name {
            "problemname" => styled("h2"),
            "textbf" | "mathbf" => styled("strong"),
            "emph" | "textit" | "mathit" => styled("em"),
            "texttt" | "mathtt" => styled("code"),
            "text" | "textrm" | "mathrm" | "operatorname" | "caption" => styled("span"),
            "section" | "subsection" | "paragraph" => {
                self.eat("*");
                element("h3", self.argument(false))
            }
            "frac" | "dfrac" => {
                let [above, below] = [(); 2].map(|()| element("span", self.argument(true)));
                element("span", vec![text("("), above, text(")/("), below, text(")")])
            }
            "sqrt" => {
                element("span", vec![text("√("), element("span", self.argument(true)), text(")")])
            }
            "verb" if !self.rest.is_empty() => {
                let (mark, rest) = self.rest.split_at(self.rest.ceil_char_boundary(1));
                self.rest = rest;
                element("code", vec![text(self.verbatim(mark))])
            }
            "includegraphics" | "illustration" => self.picture(name),
            "begin" => self.environment(),
            "item" => element("li", Vec::new()),
            "\\" => element("br", Vec::new()),
            "," | ";" | " " | "quad" | "qquad" => text("\u{202f}"),
            "%" | "$" | "&" | "#" | "_" | "{" | "}" => text(name),
            _ if SILENT.contains(&name) || name == "!" => text(""),
            _ => {
                let mut parts = vec![text(&format!("\\{name}"))];
                while self.eat("{") {
                    parts.extend([text("{"), element("span", self.until("}")), text("}")]);
                }
                element("span", parts)
            }
        }
    }

    /// An illustration has its width before the file, and its caption after it.
    fn picture(&mut self, command: &str) -> Markup {
        if self.eat("[") {
            self.verbatim("]");
        } else if command == "illustration" {
            self.name_in_braces();
        }
        let name = self.name_in_braces();
        let caption = if command == "illustration" { self.argument(false) } else { Vec::new() };
        let address = ["", ".png", ".jpg", ".svg"]
            .iter()
            .find_map(|end| self.pictures.address(&format!("{name}{end}")));
        let picture = Markup::Element {
            tag: if address.is_some() { "img" } else { "em" },
            address,
            children: vec![text(name)],
        };
        element("p", vec![picture, element("small", caption)])
    }

    fn environment(&mut self) -> Markup {
        let name = self.name_in_braces();
        let end = format!("\\end{{{name}}}");
        match name {
            "itemize" | "enumerate" => {
                let mut items = Vec::new();
                for part in self.until(&end) {
                    match (part, items.last_mut()) {
                        (item @ Markup::Element { tag: "li", .. }, _) => items.push(item),
                        (part, Some(Markup::Element { children, .. })) => children.push(part),
                        _ => {}
                    }
                }
                element(if name == "itemize" { "ul" } else { "ol" }, items)
            }
            "center" | "figure" | "quote" | "Input" | "Output" | "Interaction" => {
                if name == "figure" && self.eat("[") {
                    self.verbatim("]");
                }
                let heading =
                    name.starts_with(char::is_uppercase).then(|| element("h3", vec![text(name)]));
                element("div", heading.into_iter().chain(self.until(&end)).collect())
            }
            _ => element("pre", vec![text(self.verbatim(&end))]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(parts: &[Markup]) -> String {
        let one = |part: &Markup| match part {
            Markup::Text(words) => words.clone(),
            Markup::Element { tag: "span", children, .. } => shown(children),
            Markup::Element { tag, children, .. } => format!("<{tag} {}>", shown(children)),
        };
        parts.iter().map(one).collect()
    }

    fn read(source: &str) -> String {
        shown(&document(source, &mut Pictures::beside(std::path::Path::new("none/problem.tex"))))
    }

    #[test]
    fn a_statement_keeps_its_meaning() {
        for (source, wanted) in [
            (r"\problemname{Split It}", "<h2 Split It>"),
            (r"$1 \le a_i \leq 2\cdot10^{12}$", "<var 1 ≤ a<sub i> ≤ 2·10<sup 12>>"),
            (
                "\\begin{itemize}\n\\item a \\item \\textbf{b}\\end{itemize}",
                "<ul <li  a ><li  <strong b>>>",
            ),
            ("5\\% % a note\n``a''\n\n\\section*{Input}", "5% “a”<p ><h3 Input>"),
            (r"$\frac{a+1}{2}$ \verb|x_$|", "<var (a+1)/(2)> <code x_$>"),
            (r"$\binom{n}{k}$ \begin{tabular}a&b\end{tabular}", r"<var \binom{n}{k}> <pre a&b>"),
        ] {
            assert_eq!(read(source), wanted);
        }
    }

    #[test]
    fn broken_and_deep_input_ends() {
        for source in [
            "\\",
            "$^",
            "\\verb",
            "\\verbé",
            "\\frac",
            "\\begin",
            "\\illustration{",
            &"{".repeat(100_000),
            &"$^".repeat(9999),
        ] {
            assert!(read(source).len() <= 20 * source.len() + 20);
        }
    }
}
