//! Hashes that change when an entry would build or play differently.

use std::path::Path;

use serde::Serialize;

use crate::process::is_executable;
use crate::program::entry::{Entry, Kind};
use crate::program::find::recipe::Origin;
use crate::program::toolchains::language::Language;
use crate::program::toolchains::packages;
use crate::program::{Builder, cache, command};

impl Builder {
    /// A hash of the entry's contents, commands and variables, its tools and their packages.
    pub(crate) fn fingerprint(&self, entry: &Entry) -> String {
        let words = match &entry.kind {
            Kind::Builtin { .. } => Vec::new(),
            Kind::Tool(tool) => vec![tool.clone()],
            Kind::Source(source) => source.recipe.run.clone(),
        };
        let arguments = entry.arguments.iter().map(|word| word.to_string_lossy().into_owned());
        let words: Vec<String> = words.into_iter().chain(arguments).collect();
        let of_language = entry.language.as_ref().map(|language| language.env.clone());
        let variables = of_language.unwrap_or_default().with(&entry.environment);
        let added = variables.package_folders().map(|folder| self.toolchains.contents(&folder));
        hash(&(
            self.build_fingerprint(entry),
            entry.is_warm,
            self.tool_identities(entry, &words),
            (variables.hashes(), added.collect::<Vec<_>>()),
        ))
    }

    /// The part of the fingerprint that a build depends on.
    pub(in crate::program) fn build_fingerprint(&self, entry: &Entry) -> String {
        let source = entry.source();
        let build = source.and_then(|source| source.recipe.build.as_ref());
        let opened = entry.language.iter().flat_map(|language| &language.allow_read);
        let opened = Vec::from_iter(opened.filter_map(|path| path.canonicalize().ok()));
        hash(&(
            &entry.hash,
            self.opened_hashes(&opened),
            source.map(|source| (&source.recipe, &source.golf.header, &source.golf.footer)),
            entry.language.as_ref().map(|language| (language.env.hashes(), &language.allow_read)),
            build.map(|words| self.tool_identities(entry, words)),
        ))
    }

    /// What identifies a Cargo project from one edit to the next, if it is built incrementally.
    pub(super) fn project_of(&self, entry: &Entry) -> Option<String> {
        let source = entry.source().filter(|source| source.recipe.origin == Origin::Cargo)?;
        // An unpacked archive has another folder after each edit.
        let is_incremental =
            self.builds_incrementally && cache::item_around(&source.path).is_none();
        let variables =
            entry.language.as_ref().map(|language| (language.env.hashes(), &language.allow_read));
        let tools =
            self.tool_identities(entry, source.recipe.build.as_ref().filter(|_| is_incremental)?);
        // Cargo goes by the times of files, and would miss that a link now leads to an older one.
        let links = Vec::from_iter(
            source.full_paths().filter_map(|path| Some((path.read_link().ok()?, path))),
        );
        Some(hash(&(&source.path, links, variables, tools)))
    }

    /// What identifies each tool of a command. No path is part of it, so that machines agree.
    fn tool_identities(&self, entry: &Entry, words: &[String]) -> Vec<String> {
        let Some(first) = words.first() else { return Vec::new() };
        let folder = entry.source().map_or(Path::new(""), |source| &source.root);
        let mut words = words.to_vec();
        // The command is the entry's own file, which is hashed with the entry or has yet to be
        // built.
        if first.starts_with('{') {
            words[0] = format!("./{first}");
        }
        let Ok(tools) = self.tools(entry, &words, folder) else { return Vec::new() };
        let language = entry.language.as_deref();
        let version = language
            .filter(|language| language.uses_tool(first) || first == "cargo")
            .and_then(|language| self.version(language));
        let mut identities = Vec::from_iter(version);
        // An entry's command can name any path, such as a whole disk, which must not be read.
        let is_installed = |path: &Path| path.is_absolute() && is_executable(path);
        for tool in tools.iter().filter(|tool| is_installed(&tool.executable)) {
            identities.push(format!("needs {}", tool.needs.len()));
            let packages = packages::folders_of(&tool.executable);
            let paths = packages.iter().chain([&tool.executable]);
            identities.extend(paths.map(|path| self.toolchains.contents(path)));
        }
        identities
    }

    /// What the language's version command prints.
    pub(crate) fn version(&self, language: &Language) -> Option<String> {
        Some(self.toolchains.version(&command::split(language.version.as_ref()?).ok()?))
    }
}

fn hash(parts: &(impl Serialize + std::fmt::Debug)) -> String {
    // JSON has no form for a name that is not UTF-8.
    let text = serde_json::to_vec(parts).unwrap_or_else(|_| format!("{parts:?}").into());
    blake3::hash(&text).to_string()
}
