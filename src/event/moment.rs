use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Milliseconds since 1970 began in UTC.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Moment(pub i64);

impl Moment {
    pub(crate) fn now() -> Self {
        Self(Timestamp::now().as_millisecond())
    }

    pub(crate) fn minus(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(duration.as_millis() as i64))
    }

    /// The milliseconds from `earlier` to this moment.
    pub(crate) fn since(self, earlier: Self) -> i64 {
        self.0.saturating_sub(earlier.0)
    }

    /// The form of the Contest API, such as `2027-03-01T09:00:00.000+00:00`.
    pub(crate) fn exact(self) -> String {
        format!("{}+00:00", self.timestamp().strftime("%Y-%m-%dT%H:%M:%S%.3f"))
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }
}

impl FromStr for Moment {
    type Err = &'static str;

    /// A time without an offset is refused, since machines in other zones would read it otherwise.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let advice =
            "write a date and a time with its offset from UTC, such as 2027-03-01T10:00:00+01:00";
        let moment = text.trim().parse::<Timestamp>().map(|time| Self(time.as_millisecond()));
        moment.ok().filter(|moment| (0..32_000_000_000_000).contains(&moment.0)).ok_or(advice)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} UTC", self.timestamp().strftime("%Y-%m-%d %H:%M:%S"))
    }
}
