//! Reads Moodle's `Status` column, such as `Submitted for grading - 3 days 2 hours late - Graded`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::Roster;

/// How someone's work came in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Delivery {
    /// With the number of late days that were begun, which is 0 for work that was on time.
    Submitted(u32),
    Draft,
    /// The work was submitted, but this status does not say in English whether it was late.
    MaybeLate(String),
    /// This status is in another language, and differs from that of most people who handed in work.
    MaybeDraft(String),
}

impl Roster {
    /// How the work of each of these rows came in. `None` unless this is a worksheet with a status.
    pub(crate) fn deliveries(&self, rows: &[usize]) -> Option<HashMap<usize, Delivery>> {
        let column = self.status_column()?;
        let statuses =
            Vec::from_iter(rows.iter().map(|&row| (row, plain(&self.rows[row][column]))));
        let mut counts: HashMap<&str, usize> = HashMap::new();
        statuses.iter().for_each(|(_, status)| *counts.entry(state(status)).or_default() += 1);
        let usual =
            counts.into_iter().find(|(_, count)| count * 2 > rows.len()).map(|(state, _)| state);
        Some(statuses.iter().map(|(row, status)| (*row, delivery(status, usual))).collect())
    }

    /// Of these rows, which have no work, those whose status says that there is some, each with the reason.
    pub(crate) fn unseen_work(&self, rows: &[usize]) -> Vec<(usize, &'static str)> {
        let Some(column) = self.status_column() else { return Vec::new() };
        let reasons = [
            ("reopened", "the attempt was reopened, and the export has no work from it"),
            ("draft", "it is a draft that was never submitted"),
            ("submitted", "it was submitted, but no work in the export fits this person"),
        ];
        let unseen = rows.iter().filter_map(|&row| {
            let status = plain(&self.rows[row][column]).to_lowercase();
            Some((row, reasons.iter().find(|(state, _)| status.starts_with(state))?.1))
        });
        unseen.collect()
    }

    fn status_column(&self) -> Option<usize> {
        let is_worksheet = self.has_participants() || self.headings.status.is_some();
        self.column(&self.headings.status, &["status"]).filter(|_| is_worksheet)
    }
}

/// A status without the dashes, spaces and wide digits that an editor may have put in.
fn plain(status: &str) -> String {
    let status = String::from_iter(status.nfkc()).replace(['‐', '‒', '–', '—', '−'], "-");
    Vec::from_iter(status.split_whitespace()).join(" ")
}

/// The first part of a status. Moodle adds lateness, grading and extensions after it.
fn state(status: &str) -> &str {
    status.split(" - ").next().unwrap_or_default().trim()
}

/// `usual` is the state of most people who handed in work, if there is such a state.
fn delivery(status: &str, usual: Option<&str>) -> Delivery {
    let lowered = status.to_lowercase();
    let (own, mut remarks) = (state(&lowered), lowered.split(" - ").skip(1));
    if own.starts_with("draft") || own.starts_with("reopened") {
        Delivery::Draft
    } else if own.starts_with("submitted") || own.is_empty() {
        Delivery::Submitted(
            lowered.split(" - ").find_map(|part| part.strip_suffix(" late")).map_or(0, days_begun),
        )
    } else if own.starts_with("no submission") {
        // The worksheet was downloaded before the work came in.
        Delivery::MaybeLate(status.to_owned())
    } else if usual != Some(state(status)) {
        Delivery::MaybeDraft(status.to_owned())
    } else if remarks.any(|remark| remark.contains(char::is_numeric)) {
        Delivery::MaybeLate(status.to_owned())
    } else {
        Delivery::Submitted(0)
    }
}

/// Moodle writes a time in its two largest units, such as `1 year 3 days` or `5 mins 12 secs`.
fn days_begun(time: &str) -> u32 {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([0-9]{1,5}) *(year|week|day|hour|min|sec)").expect("it is valid")
    });
    let (mut days, mut has_rest) = (0u32, false);
    for [count, unit] in PART.captures_iter(time).map(|part| part.extract().1) {
        let count: u32 = count.parse().unwrap_or(0);
        match unit {
            "year" => days = days.saturating_add(365 * count),
            "week" => days = days.saturating_add(7 * count),
            "day" => days = days.saturating_add(count),
            _ => has_rest |= count > 0,
        }
    }
    days.saturating_add(has_rest.into()).max(1)
}

#[cfg(test)]
mod tests {
    use super::Delivery::{Draft, MaybeDraft, MaybeLate, Submitted};
    use super::*;

    #[test]
    fn each_begun_day_counts_and_no_other_part_of_a_status_does() {
        for (rest, days) in [
            ("", 0),
            (" - Graded - Extension granted until: Monday, 5 October 2026, 9:00 AM", 0),
            (" - 1 sec late", 1),
            (" - 23 hours 59 mins late - Graded", 1),
            (" - 2 days late", 2),
            (" - 3 days 2 hours late - Submission changes not allowed", 4),
            (" – ３\u{a0}days  2 hours LATE ", 4),
            (" - 1 year 2 days late", 367),
        ] {
            assert_eq!(
                delivery(&plain(&format!("Submitted for grading{rest}")), None),
                Submitted(days),
                "{rest}"
            );
        }
        assert_eq!(delivery("Draft (not submitted) - 2 days late", None), Draft);
        assert_eq!(delivery("Reopened", None), Draft);
    }

    #[test]
    fn a_status_in_another_language_is_trusted_only_if_it_is_the_usual_one() {
        let read = |status: &str| delivery(status, Some("Abgegeben"));
        assert_eq!(read("Abgegeben - Bewertet"), Submitted(0));
        assert!(matches!(read("Abgegeben - 2 Tage später"), MaybeLate(_)));
        assert!(matches!(read("Entwurf (nicht abgegeben)"), MaybeDraft(_)));
    }
}
