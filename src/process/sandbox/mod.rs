//! The three layers that confine a program: Landlock, seccomp and namespaces.

pub(super) mod files;
mod metadata;
pub(super) mod namespaces;
pub(super) mod requests;
pub(super) mod signals;
pub(super) mod syscalls;

pub(crate) use files::Access;
use serde::{Deserialize, Serialize};

/// What the user asks of the sandbox.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Sandbox {
    /// Use every layer that works.
    #[default]
    Auto,
    /// Refuse to play unless every layer works.
    Require,
    Off,
}

/// The layers that were really in force.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Isolation {
    pub landlock: bool,
    /// The version of the kernel's Landlock interface that was used, or 0.
    pub landlock_abi: u8,
    pub seccomp: bool,
    /// User, pid and mount namespaces.
    pub namespaces: bool,
    /// `--allow-network` opened the network.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub network: bool,
    /// `--allow-shared-tmp` opened the machine's own `/tmp` and `/dev/shm`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared_tmp: bool,
}

impl Isolation {
    pub(crate) fn is_on(self) -> bool {
        self != Self::default()
    }

    /// Whether a program can make sockets of its own, as Python's `multiprocessing.Manager` does.
    pub(crate) fn allows_local_sockets(self) -> bool {
        !self.seccomp || self.landlock_abi >= files::GUARDS_SOCKETS
    }

    /// Whether the kernel itself keeps a program's signals in. Otherwise the filter has to.
    pub(super) fn kernel_confines_signals(self) -> bool {
        self.namespaces || self.landlock_abi >= files::GUARDS_SIGNALS
    }

    /// Landlock's first version refuses to move or link a file from one folder to another.
    pub(crate) fn refuses_moves_between_folders(self) -> bool {
        self.landlock_abi == 1
    }

    /// The layers in force, such as `landlock, seccomp`.
    pub(crate) fn summary(self) -> String {
        let on = self.layers(true);
        let opened = [(self.network, "; network open"), (self.shared_tmp, "; /tmp shared")];
        let opened: String = opened.iter().filter(|part| part.0).map(|part| part.1).collect();
        if on.is_empty() { "none".to_owned() } else { on + &opened }
    }

    /// What is missing and what follows from that, unless nothing is.
    pub(crate) fn shortfall(self) -> Option<String> {
        let alone = !self.namespaces;
        let gaps = [
            (!self.landlock, "programs can read any file that you can, cases and seeds included"),
            (!self.landlock && alone, "programs can write any file that you can"),
            (alone && (1..3).contains(&self.landlock_abi), "programs can truncate your files"),
            (
                !self.seccomp && !self.kernel_confines_signals(),
                "programs can signal your other processes",
            ),
            (!self.seccomp, "programs can use the network"),
            (
                !self.seccomp && alone,
                "programs can change your files' modes and your processes' limits",
            ),
            (
                alone,
                "programs have no /tmp or /dev/shm, and the working folder's size is checked at intervals, not capped",
            ),
        ];
        let gaps: Vec<&str> = gaps.iter().filter(|gap| gap.0).map(|gap| gap.1).collect();
        (!gaps.is_empty()).then(|| {
            format!("the sandbox lacks {} here, so {}", self.layers(false), gaps.join("; "))
        })
    }

    fn layers(self, in_force: bool) -> String {
        let layers = [
            (self.landlock, "landlock"),
            (self.seccomp, "seccomp"),
            (self.namespaces, "namespaces"),
        ];
        let names = layers.iter().filter(|layer| layer.0 == in_force).map(|layer| layer.1);
        names.collect::<Vec<_>>().join(", ")
    }
}
