//! What a language's runtime must be told about its limits, and what it says when it meets them.

use super::{Entry, Program};
use crate::process::{Launch, Limits};

impl Program {
    /// Its command for a match under these limits.
    pub(crate) fn launch_for(&self, _limits: &Limits) -> Launch {
        self.launch.clone()
    }
}

impl Entry {
    /// Whether the end of a crashed program's stderr says that its runtime's heap was full.
    pub(crate) fn ran_out_of_heap(&self, stderr: &str) -> bool {
        self.language_name() == Some("java") && stderr.contains("OutOfMemoryError: Java heap space")
    }
}
