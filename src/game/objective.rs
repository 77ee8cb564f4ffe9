//! Which way a score is better.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Objective {
    #[default]
    Max,
    Min,
}

impl Objective {
    /// A number that is higher for a better score.
    pub(crate) fn merit(self, score: f64) -> f64 {
        if self == Self::Max { score } else { -score }
    }

    pub(crate) fn better(self, a: f64, b: f64) -> f64 {
        if self == Self::Max { a.max(b) } else { a.min(b) }
    }
}

impl FromStr for Objective {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        match &*text.to_lowercase() {
            "max" | "maximize" | "maximise" | "maximum" | "high" | "higher" | "highest" => {
                Ok(Self::Max)
            }
            "min" | "minimize" | "minimise" | "minimum" | "low" | "lower" | "lowest" => {
                Ok(Self::Min)
            }
            _ => Err("use max or min"),
        }
    }
}
