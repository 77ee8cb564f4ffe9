use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::limits::{Limits, microseconds, most_files, show_bytes, show_duration};
use crate::game::Verdict;

/// A limit that a program broke, with the measurement that shows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Breach {
    Time {
        limit: TimeLimit,
        /// The program's own time, under the fair clock.
        #[serde(rename = "used_us", with = "microseconds")]
        used: Duration,
        /// The part of `used` that the program spent computing.
        #[serde(rename = "cpu_us", with = "microseconds")]
        cpu: Duration,
        #[serde(rename = "wall_us", with = "microseconds")]
        wall: Duration,
        /// One of the program's threads was waiting for input.
        reading: bool,
        /// The program had not answered yet, so nobody knows how long it needed.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        unfinished: bool,
        /// What `--increment` had added to the limit.
        #[serde(default, skip_serializing_if = "Duration::is_zero")]
        #[serde(rename = "earned_us", with = "microseconds")]
        earned: Duration,
    },
    /// The program kept an interactive judge busy with more output than the judge could take.
    Flood {
        /// The judge's own time while the program waited to write more.
        #[serde(rename = "waited_us", with = "microseconds")]
        waited: Duration,
    },
    Stalled,
    Memory {
        bytes: u64,
    },
    /// The program's runtime said that it had run out of the heap that `--memory` allows.
    Heap,
    Processes {
        count: u64,
    },
    Line {
        bytes: u64,
    },
    Answer {
        bytes: u64,
    },
    Folder {
        bytes: u64,
    },
    /// The working folder holds too many files, or nests too deep.
    Files,
}

/// Which of the time limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TimeLimit {
    StartTime,
    MoveTime,
    Time,
}

impl TimeLimit {
    pub(crate) fn flag(self) -> &'static str {
        match self {
            Self::StartTime => "--start-time",
            Self::MoveTime => "--move-time",
            Self::Time => "--time",
        }
    }

    pub(crate) fn of(self, limits: &Limits) -> Duration {
        match self {
            Self::StartTime => limits.start_time,
            Self::MoveTime => limits.move_time,
            Self::Time => limits.time,
        }
    }
}

impl Breach {
    pub(crate) fn verdict(&self) -> Verdict {
        match self {
            Self::Time { .. } | Self::Flood { .. } => Verdict::TimeLimit,
            Self::Stalled => Verdict::Stalled,
            Self::Memory { .. } | Self::Heap => Verdict::MemoryLimit,
            Self::Processes { .. } => Verdict::ProcessLimit,
            Self::Line { .. } | Self::Answer { .. } | Self::Folder { .. } | Self::Files => {
                Verdict::OutputLimit
            }
        }
    }

    /// Whether the measurement is really beyond the limit.
    pub(crate) fn exceeds(&self, limits: &Limits) -> bool {
        match *self {
            Self::Flood { .. } => !limits.no_time_limits,
            Self::Time { limit, used, cpu, wall, earned, .. } => {
                let allowed = limit.of(limits).saturating_add(earned);
                // Stored times are rounded down to a microsecond.
                let is_over = cpu >= allowed || used >= limits.sleep_cap(allowed);
                !limits.no_time_limits && (is_over || wall >= Limits::wall_cap(allowed))
            }
            Self::Memory { bytes } => bytes > limits.memory,
            Self::Processes { count } => count > limits.processes,
            Self::Line { bytes } => bytes > limits.line,
            Self::Answer { bytes } | Self::Folder { bytes } => bytes > limits.output,
            Self::Stalled | Self::Heap | Self::Files => true,
        }
    }

    /// What the program did, worded to follow "the program" in a message.
    pub(crate) fn describe(&self, limits: &Limits) -> String {
        self.describe_for(limits, false)
    }

    /// Like [`describe`](Self::describe), for a judge. Only its limit on time has a flag.
    pub(crate) fn describe_for_judge(&self, limits: &Limits) -> String {
        self.describe_for(limits, true)
    }

    fn describe_for(&self, limits: &Limits, is_judge: bool) -> String {
        let [output, memory, processes] = match is_judge {
            true => ["its limit of"; 3],
            false => ["--output-limit", "--memory", "--processes"],
        };
        let output = format!("{output} {}", show_bytes(limits.output));
        match *self {
            Self::Flood { waited } => format!(
                "flooded the judge: it wrote without waiting for replies, and was held back for {}",
                show_duration(waited)
            ),
            Self::Time { limit, used, cpu, wall, earned, unfinished, .. } => {
                // The times are rounded as a transcript stores them, so that its message follows
                // from its record.
                let [allowed, used, cpu, wall] = [limit.of(limits), used, cpu, wall]
                    .map(|time| time - Duration::from_nanos((time.subsec_nanos() % 1000).into()));
                let name = if is_judge && limit == TimeLimit::Time {
                    "--judge-time"
                } else {
                    limit.flag()
                };
                let mut limit = format!("{name} {}", show_duration(allowed));
                if !earned.is_zero() {
                    limit += &format!(" and {} of --increment", show_duration(earned));
                }
                let doing = if cpu * 2 >= used { "computing" } else { "idle" };
                let charged = if limits.cpu_time_only { cpu } else { used };
                let (own, cpu) = (show_duration(used), show_duration(cpu));
                let allowed = allowed.saturating_add(earned);
                let took = if unfinished { "was still not done after" } else { "took" };
                // How far over a program was stopped says nothing about the program.
                let by = |over| if unfinished { String::new() } else { show_duration(over) + " " };
                match charged.checked_sub(allowed) {
                    Some(over) if limits.cpu_time_only => {
                        format!("{took} {cpu} of CPU time, {}over {limit}", by(over))
                    }
                    None if used >= limits.sleep_cap(allowed) => format!(
                        "{took} {own}, over the cap of {} on CPU time and sleep together under \
                         {limit}; it was {doing} ({cpu} of CPU time)",
                        show_duration(limits.sleep_cap(allowed))
                    ),
                    Some(over) => format!(
                        "{took} {own}, {}over {limit}; it was {doing} ({cpu} of CPU time)",
                        by(over)
                    ),
                    None => format!(
                        "was stopped after {} on the wall clock, the cap for {limit}; it was \
                         {doing} for {own}, and kept starting processes too brief to measure, or \
                         stayed blocked in the kernel",
                        show_duration(wall)
                    ),
                }
            }
            Self::Stalled => "waits for input, though it has read all that it was sent".to_owned(),
            Self::Memory { bytes } => {
                format!("held {}, over {memory} {}", show_bytes(bytes), show_bytes(limits.memory))
            }
            Self::Heap => {
                format!("ran out of the heap that --memory {} allows", show_bytes(limits.memory))
            }
            Self::Processes { count } => format!(
                "had at least {count} processes and threads, over {processes} {}",
                limits.processes
            ),
            Self::Line { .. } => {
                format!("wrote a line longer than --line-limit {}", show_bytes(limits.line))
            }
            Self::Answer { .. } if limits.counts_stderr => {
                format!("wrote more than {output} to stdout and stderr together")
            }
            Self::Answer { .. } => format!("wrote more than {output}"),
            Self::Folder { .. } => {
                format!("filled its working folder past {output}")
            }
            Self::Files => format!(
                "made over {} files in its working folder, or folders too deep or closed to measure",
                most_files(limits.output)
            ),
        }
    }
}
