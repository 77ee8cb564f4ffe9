//! The options that an entry was read with, as a transcript records them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::manifest::Commands;
use crate::program::{Golf, SourceOptions};
use crate::text::{Encoding, InputError};

/// The keys of a contest file that decide how a program is built and started.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reading {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub footer: Option<String>,
    /// The names of those of the entry's files that are the task's, and not its author's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outranks_manifest: bool,
}

impl Reading {
    pub(super) fn of(options: &SourceOptions, included: &[PathBuf]) -> Self {
        let SourceOptions { language, golf, flags, commands, encoding, outranks_manifest, .. } =
            options.clone();
        Self {
            language,
            encoding: encoding.name().map(str::to_owned),
            main: commands.main.map(|main| main.as_str().to_owned()),
            build: commands.build,
            run: commands.run,
            flags,
            header: golf.header,
            footer: golf.footer,
            include: included.iter().map(|name| name.to_string_lossy().into()).collect(),
            outranks_manifest,
        }
    }

    pub(crate) fn is_usual(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn includes(&self, file: &std::path::Path) -> bool {
        self.include.iter().any(|name| *name == file.to_string_lossy())
    }

    /// The options that read a program in this way, but for its included files.
    pub(crate) fn options(self) -> Result<SourceOptions, InputError> {
        let Self {
            language,
            encoding,
            main,
            build,
            run,
            flags,
            header,
            footer,
            outranks_manifest,
            ..
        } = self;
        let main = main.as_deref().map(Commands::main_pattern).transpose()?;
        let [build, run] = [build, run].map(|words| words.filter(|words| !words.is_empty()));
        Ok(SourceOptions {
            language,
            golf: Golf { header, footer, ..Golf::default() },
            flags,
            commands: Commands { build, run, main },
            encoding: encoding.as_deref().map(Encoding::named).transpose()?.unwrap_or_default(),
            outranks_manifest,
            ..SourceOptions::default()
        })
    }
}
