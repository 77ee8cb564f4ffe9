//! The settings that all games share. Each is one flag and one `referee.toml` key.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Builder, Environment};
use crate::game::{InputError, Style};
use crate::process::{Helper, Limits, Sandbox};
use crate::text::quote;

/// What a setting's value looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Duration,
    Size,
    Count,
    Switch,
    Choice(&'static [&'static str]),
    /// May be given several times.
    Paths,
    /// `NAME=VALUE` or `NAME`, and may be given several times.
    Variables,
}

pub(crate) struct Setting {
    pub name: &'static str,
    pub shape: Shape,
    pub default: &'static str,
    pub help: &'static str,
}

const fn setting(
    name: &'static str,
    shape: Shape,
    default: &'static str,
    help: &'static str,
) -> Setting {
    Setting { name, shape, default, help }
}

pub(crate) const SETTINGS: &[Setting] = &[
    setting("start-time", Shape::Duration, "5s", "The time for a dialogue's first move"),
    setting("move-time", Shape::Duration, "1s", "The time for each later move"),
    setting(
        "time",
        Shape::Duration,
        "",
        "The program's own time in all; given alone, the only clock [default: 5m for a dialogue, 10s for a puzzle]",
    ),
    setting("increment", Shape::Duration, "", "Added to what is left of --time after each move"),
    setting(
        "no-time-limits",
        Shape::Switch,
        "",
        "Lift the time limits, for a bot under a debugger",
    ),
    setting("memory", Shape::Size, "512MiB", "The resident memory of all its processes"),
    setting("stack", Shape::Size, "8MiB", "The stack of its main thread"),
    setting("processes", Shape::Count, "128", "Its processes and threads together"),
    setting("cores", Shape::Count, "1", "The cores that it may use at once"),
    setting(
        "output-limit",
        Shape::Size,
        "64MiB",
        "All that it writes to stdout, and its working folder",
    ),
    setting("line-limit", Shape::Size, "64KiB", "The length of one line of a dialogue"),
    setting(
        "ignore-exit-code",
        Shape::Switch,
        "",
        "Judge a puzzle's answer even if the program ends in an error",
    ),
    setting(
        "sandbox",
        Shape::Choice(&["auto", "require", "off"]),
        "auto",
        "Use the layers that work, insist on all, or use none",
    ),
    setting("allow-read", Shape::Paths, "", "Let the program read this file or folder too"),
    setting("env", Shape::Variables, "", "Give the program a variable; without a value, yours"),
    setting("allow-network", Shape::Switch, "", "Let the program use TCP and UDP"),
    setting(
        "allow-shared-tmp",
        Shape::Switch,
        "",
        "Without namespaces, let it use the machine's /tmp and /dev/shm",
    ),
    setting(
        "player-seed",
        Shape::Count,
        "",
        "The value of REFEREE_SEED [default: from the case's index]",
    ),
    setting("build-time", Shape::Duration, "2m", "The time for building one source"),
    setting("build-memory", Shape::Size, "2GiB", "The memory for building one source"),
    setting("judge-time", Shape::Duration, "1m", "An external judge's own time in one match"),
];

const TIMES: RangeInclusive<Duration> = Duration::from_micros(1)..=Limits::ENDLESS;
const SIZES: RangeInclusive<u64> = 1..=1 << 40;

/// The values of the [`SETTINGS`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Settings {
    pub limits: Limits,
    pub sandbox: Sandbox,
    /// Canonical paths.
    pub allow_read: Vec<PathBuf>,
    pub env: Environment,
    /// The values of `--param`. Unlike the other variables they are no secret, so a judge may ask for them.
    pub params: BTreeMap<String, String>,
    pub player_seed: Option<u32>,
    pub build_time: Duration,
    pub build_memory: u64,
    pub judge_time: Duration,
    /// The limits on the first move and on later ones, once either has been given.
    move_times: Option<[Duration; 2]>,
}

impl Settings {
    /// Sets a value of `--param`, which is also one of the program's variables.
    pub(crate) fn set_param(&mut self, name: &str, value: &str) -> Result<(), InputError> {
        self.params.insert(name.to_owned(), value.to_owned());
        self.set("env", &format!("{name}={value}"), Path::new(""))
    }

    /// Takes the values of `--param` from a transcript, which may be a stranger's. So a value becomes a
    /// variable only if it is a plain word or number that opens no folder.
    pub(crate) fn restore_params(
        &mut self,
        params: &BTreeMap<String, String>,
    ) -> Result<(), InputError> {
        for (name, value) in params {
            let mut with_it = self.clone();
            with_it.set_param(name, value)?;
            let is_plain =
                value.chars().all(|next| next.is_ascii_alphanumeric() || "_+-.".contains(next));
            if is_plain && with_it.env.package_folders().eq(self.env.package_folders()) {
                *self = with_it;
            }
        }
        self.params.clone_from(params);
        Ok(())
    }

    pub(crate) fn new(style: Style) -> Self {
        let time =
            if style == Style::Dialogue { Limits::DIALOGUE_TIME } else { Limits::PUZZLE_TIME };
        Self {
            limits: Limits { time, ..Limits::default() },
            sandbox: Sandbox::Auto,
            allow_read: Vec::new(),
            env: Environment::default(),
            params: BTreeMap::new(),
            player_seed: None,
            build_time: Duration::from_secs(120),
            build_memory: 2 << 30,
            judge_time: Duration::from_secs(60),
            move_times: None,
        }
    }

    /// The settings of a transcript's limits. Anyone can write a transcript, so its limits must be in
    /// the ranges that flags have, and cannot open the sandbox.
    pub(crate) fn recorded(style: Style, limits: &Limits) -> Result<Self, InputError> {
        let Limits { start_time, move_time, time, memory, stack, output, line, .. } = *limits;
        let is_in_range = [start_time, move_time, time].iter().all(|time| TIMES.contains(time))
            && limits.increment <= *TIMES.end()
            && [memory, stack, output, line].iter().all(|size| SIZES.contains(size))
            && u32::try_from(limits.processes).is_ok_and(|count| count.min(limits.cores) > 0);
        if !is_in_range {
            return Err(InputError::at_line(1, "the header has limits that no flag can give"));
        }
        let limits = Limits { allow_network: false, allow_shared_tmp: false, ..limits.clone() };
        Ok(Self { limits, move_times: Some([start_time, move_time]), ..Self::new(style) })
    }

    /// Leaves only the limit on the whole match, until one on a move is given.
    pub(crate) fn lift_move_limits(&mut self) {
        [self.limits.start_time, self.limits.move_time] =
            *self.move_times.insert([Limits::ENDLESS; 2]);
    }

    pub(crate) fn knows(name: &str) -> bool {
        SETTINGS.iter().any(|setting| setting.name == name)
    }

    /// Whether each value of a setting adds to the earlier ones.
    pub(crate) fn is_repeatable(name: &str) -> bool {
        let is_list = |shape| matches!(shape, Shape::Paths | Shape::Variables);
        SETTINGS.iter().any(|setting| setting.name == name && is_list(setting.shape))
    }

    /// Sets one by its name. A path is relative to `base`.
    pub(crate) fn set(&mut self, name: &str, value: &str, base: &Path) -> Result<(), InputError> {
        let limits = &mut self.limits;
        let set = match name {
            "start-time" | "move-time" => duration(value).map(|time| {
                let Limits { start_time, move_time, .. } = Limits::default();
                let times = self.move_times.get_or_insert([start_time, move_time]);
                times[usize::from(name == "move-time")] = time;
                [limits.start_time, limits.move_time] = *times;
            }),
            "time" => duration(value).map(|time| {
                limits.time = time;
                // Whoever gives only a time for the whole match means it to be the only clock.
                [limits.start_time, limits.move_time] =
                    self.move_times.unwrap_or([Limits::ENDLESS; 2]);
            }),
            "increment" => duration_or_zero(value).map(|time| limits.increment = time),
            "no-time-limits" => switch(value).map(|on| limits.no_time_limits = on),
            "memory" => size(value).map(|bytes| limits.memory = bytes),
            "stack" => size(value).map(|bytes| limits.stack = bytes),
            "processes" => count(value, 1).map(|count| limits.processes = count.into()),
            "cores" => count(value, 1).map(|count| limits.cores = count),
            "allow-network" => switch(value).map(|on| limits.allow_network = on),
            "allow-shared-tmp" => switch(value).map(|on| limits.allow_shared_tmp = on),
            "output-limit" => size(value).map(|bytes| limits.output = bytes),
            "line-limit" => size(value).map(|bytes| limits.line = bytes),
            "ignore-exit-code" => switch(value).map(|on| limits.ignore_exit_code = on),
            "sandbox" => sandbox(value).map(|sandbox| self.sandbox = sandbox),
            "allow-read" => base
                .join(value)
                .canonicalize()
                .map(|path| self.allow_read.push(path))
                .map_err(|error| error.to_string()),
            "env" => {
                // The value may be a secret.
                let name = quote(value.split('=').next().unwrap_or_default());
                let refuse = |cause| InputError::new(format!("env cannot set {name}: {cause}"));
                return self.env.set(value).map_err(refuse);
            }
            "player-seed" => count(value, 0).map(|seed| self.player_seed = Some(seed)),
            "build-time" => duration(value).map(|time| self.build_time = time),
            "build-memory" => size(value).map(|bytes| self.build_memory = bytes),
            "judge-time" => duration(value).map(|time| self.judge_time = time),
            _ => return Err(InputError::new(format!("there is no setting {}", quote(name)))),
        };
        set.map_err(|cause| InputError::new(format!("{name} cannot be {}: {cause}", quote(value))))
    }

    /// A builder that builds under these limits.
    pub(crate) fn builder(&self, helper: Helper) -> Builder {
        Builder::new(helper, self.build_time, self.build_memory)
    }

    /// `REFEREE_SEED` for the case with this label. It never depends on the seed of the cases.
    pub(crate) fn player_seed_for(&self, label: &str) -> u32 {
        self.player_seed.unwrap_or_else(|| {
            let [a, b, c, d, ..] = blake3::derive_key("referee 1 player seed", label.as_bytes());
            // Every language has an integer that holds 31 bits.
            u32::from_le_bytes([a, b, c, d]) >> 1
        })
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(time) if TIMES.contains(&time) => Ok(time),
        Ok(_) => Err("use a time from 1us to 365d".to_owned()),
        Err(_) => Err("use a number with a unit, such as 250ms, 2s or 5m".to_owned()),
    }
}

pub(crate) fn duration_or_zero(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .ok()
        .filter(Duration::is_zero)
        .map_or_else(|| duration(text), Ok)
}

pub(crate) fn size(text: &str) -> Result<u64, String> {
    let parsed =
        text.parse::<bytesize::ByteSize>().ok().filter(|_| text.ends_with(char::is_alphabetic));
    match parsed.map(|size| size.as_u64()) {
        Some(bytes) if SIZES.contains(&bytes) => Ok(bytes),
        Some(_) => Err("use a size from 1B to 1TiB".to_owned()),
        None => Err("use a number with a unit, such as 64KiB or 512MiB".to_owned()),
    }
}

fn count(text: &str, least: u32) -> Result<u32, String> {
    let count = text.parse().ok().filter(|count| *count >= least);
    count.ok_or_else(|| format!("use a whole number from {least} to {}", u32::MAX))
}

fn switch(text: &str) -> Result<bool, String> {
    text.parse().map_err(|_| "use true or false".to_owned())
}

fn sandbox(text: &str) -> Result<Sandbox, String> {
    match text {
        "auto" => Ok(Sandbox::Auto),
        "require" => Ok(Sandbox::Require),
        "off" => Ok(Sandbox::Off),
        _ => Err("use one of auto, require, off".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_that_help_shows_are_the_real_ones() {
        let mut settings = Settings::new(Style::Puzzle);
        for setting in SETTINGS.iter().filter(|setting| !setting.default.is_empty()) {
            settings.set(setting.name, setting.default, Path::new("")).unwrap();
        }
        assert_eq!(Settings { move_times: None, ..settings }, Settings::new(Style::Puzzle));
    }

    #[test]
    fn a_time_that_is_given_alone_is_the_only_clock() {
        let [second, endless] = [Duration::from_secs(1), Limits::ENDLESS];
        for (given, expected) in [
            (&["time"][..], [endless, endless]),
            (&["time", "move-time"], [5 * second, 3 * second]),
            (&["move-time", "time"], [5 * second, 3 * second]),
            (&["time", "start-time"], [3 * second, second]),
        ] {
            let mut settings = Settings::new(Style::Dialogue);
            given.iter().for_each(|name| settings.set(name, "3s", Path::new("")).unwrap());
            assert_eq!(
                [settings.limits.start_time, settings.limits.move_time],
                expected,
                "{given:?}"
            );
        }
    }

    #[test]
    fn a_bare_number_is_no_duration_and_no_size() {
        let mut settings = Settings::new(Style::Puzzle);
        for (name, value) in [("time", "5"), ("memory", "512"), ("time", "0s"), ("processes", "0")]
        {
            assert!(settings.set(name, value, Path::new("")).is_err(), "{name} = {value}");
        }
        settings.set("time", "1.5s", Path::new("")).unwrap();
        assert_eq!(settings.limits.time, Duration::from_millis(1500));
    }
}
