use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{largest_stack, usable_cores};

/// What one program may use.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// For the first move of a dialogue.
    #[serde(rename = "start_time_us", with = "microseconds")]
    pub start_time: Duration,
    /// For each later move.
    #[serde(rename = "move_time_us", with = "microseconds")]
    pub move_time: Duration,
    /// For the whole match.
    #[serde(rename = "time_us", with = "microseconds")]
    pub time: Duration,
    /// Added to `time` after each move.
    #[serde(default, skip_serializing_if = "Duration::is_zero")]
    #[serde(rename = "increment_us", with = "microseconds")]
    pub increment: Duration,
    pub no_time_limits: bool,
    #[serde(rename = "memory_bytes")]
    pub memory: u64,
    #[serde(rename = "stack_bytes")]
    pub stack: u64,
    /// Processes and threads together.
    pub processes: u64,
    /// For all that the program writes to stdout, and for the working folder.
    #[serde(rename = "output_bytes")]
    pub output: u64,
    /// For one line of a dialogue, without its `\n`.
    #[serde(rename = "line_bytes")]
    pub line: u64,
    pub ignore_exit_code: bool,
    #[serde(default = "one_core", skip_serializing_if = "is_one_core")]
    pub cores: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_network: bool,
    /// Without namespaces, the program may use the machine's own `/tmp` and `/dev/shm`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_shared_tmp: bool,
    /// Only CPU time counts against `time`. With sleep, [`sleep_cap`](Self::sleep_cap) applies.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cpu_time_only: bool,
    /// What the program writes to stderr counts against `output` too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub counts_stderr: bool,
}

fn one_core() -> u32 {
    1
}

fn is_one_core(cores: &u32) -> bool {
    *cores == 1
}

impl Limits {
    pub(crate) const DIALOGUE_TIME: Duration = Duration::from_secs(300);
    pub(crate) const PUZZLE_TIME: Duration = Duration::from_secs(10);
    /// The longest time that can be given, which stands for no limit on a move.
    pub(crate) const ENDLESS: Duration = Duration::from_secs(365 * 86_400);

    /// The limit on the move with this number, counted from 1.
    pub(crate) fn for_move(&self, number: u64) -> Duration {
        if number == 1 { self.start_time } else { self.move_time }
    }

    /// What the moves before the one with this number have added to `time`.
    pub(crate) fn earned_before(&self, number: u64) -> Duration {
        self.increment.saturating_mul(number.saturating_sub(1).try_into().unwrap_or(u32::MAX))
    }

    /// A warning, if this machine cannot give a program the stack that it should have.
    pub(crate) fn cut_stack(&self) -> Option<String> {
        let largest = Some(largest_stack()).filter(|largest| *largest < self.stack)?;
        Some(format!(
            "this machine cuts the stack to {} of --stack {}; raise its hard limit (ulimit -Hs), or start from a shell that has not lowered it",
            show_bytes(largest),
            show_bytes(self.stack)
        ))
    }

    /// A warning for each thing that these limits allow but this machine cannot give.
    pub(crate) fn shortfalls(&self) -> impl Iterator<Item = String> + use<> {
        let cores = (self.cores as usize > usable_cores()).then(|| {
            format!("--cores is {}, but this machine gives only {}", self.cores, usable_cores())
        });
        self.cut_stack().into_iter().chain(cores)
    }

    /// The most CPU time and sleep together under a time limit. Waits for a core are no part of it.
    pub(crate) fn sleep_cap(&self, limit: Duration) -> Duration {
        match self.cpu_time_only {
            true => limit.saturating_mul(2).saturating_add(Duration::from_secs(1)),
            false => limit,
        }
    }

    /// How long a program may stay blocked in the kernel, or start processes too brief to measure.
    pub(crate) fn wall_cap(limit: Duration) -> Duration {
        limit.saturating_mul(20).max(Duration::from_secs(2))
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            start_time: Duration::from_secs(5),
            move_time: Duration::from_secs(1),
            time: Self::PUZZLE_TIME,
            increment: Duration::ZERO,
            no_time_limits: false,
            memory: 512 << 20,
            stack: 8 << 20,
            processes: 128,
            output: 64 << 20,
            line: 64 << 10,
            ignore_exit_code: false,
            cores: one_core(),
            allow_network: false,
            allow_shared_tmp: false,
            cpu_time_only: false,
            counts_stderr: false,
        }
    }
}

/// The most files and folders that a working folder of `limit` bytes holds.
pub(super) fn most_files(limit: u64) -> u64 {
    const FILES_PER_MIB: u64 = 64;
    (limit >> 20).max(64) * FILES_PER_MIB
}

/// Three significant digits or so: `250µs`, `12.5ms`, `1s`.
pub(crate) fn show_duration(duration: Duration) -> String {
    match duration.as_micros() {
        micros @ ..1_000 => format!("{micros}µs"),
        micros @ ..1_000_000 => rounded(micros as f64 / 1e3, "ms"),
        micros => rounded(micros as f64 / 1e6, "s"),
    }
}

/// Three significant digits or so: `17B`, `1.5KiB`, `512MiB`.
pub(crate) fn show_bytes(bytes: u64) -> String {
    let step = (bytes.max(1).ilog2() / 10).min(3);
    let unit = ["B", "KiB", "MiB", "GiB"][step as usize];
    rounded(bytes as f64 / f64::from(1 << (10 * step)), unit)
}

fn rounded(value: f64, unit: &str) -> String {
    let scale = match value {
        ..10.0 => 100.0,
        ..100.0 => 10.0,
        _ => 1.0,
    };
    format!("{}{unit}", (value * scale).round() / scale)
}

/// Stores a duration as a whole number of microseconds.
pub(super) mod microseconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer};

    pub(in crate::process) fn serialize<S: Serializer>(
        time: &Duration,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        to.serialize_u64(time.as_micros().try_into().unwrap_or(u64::MAX))
    }

    pub(in crate::process) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Duration, D::Error> {
        u64::deserialize(from).map(Duration::from_micros)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_shown_short_with_their_units() {
        let times = [250, 12_540, 200_000, 1_000_000, 300_000_000].map(Duration::from_micros);
        assert_eq!(times.map(show_duration), ["250µs", "12.5ms", "200ms", "1s", "300s"]);
        let sizes = [0, 1536, 512 << 20, 5 << 40];
        assert_eq!(sizes.map(show_bytes), ["0B", "1.5KiB", "512MiB", "5120GiB"]);
    }
}
