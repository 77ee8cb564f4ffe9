//! Who meets whom in a task whose matches have several seats.

use serde::{Deserialize, Serialize};

use crate::game::InputError;

/// Whom each entry meets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rivals {
    #[default]
    All,
    /// Only the first entry meets the others.
    Gauntlet,
    Opponents(usize),
    /// This many matches for each entry in all, which are chosen as the results come in.
    League(usize),
    /// On each case an entry meets this many others, who are drawn anew for that case.
    Drawn(usize),
    /// Only the matches that the plan lists.
    Listed,
}

impl Rivals {
    pub(crate) const MOST_OPPONENTS: u64 = 100_000;

    /// What `gauntlet` and `opponents` ask for, if anything.
    pub(crate) fn chosen(
        is_gauntlet: bool,
        opponents: Option<u64>,
    ) -> Result<Option<Self>, InputError> {
        match (is_gauntlet, opponents) {
            (true, Some(_)) => Err(InputError::new("choose one of gauntlet and opponents")),
            (true, None) => Ok(Some(Self::Gauntlet)),
            (false, count) => Ok(count.map(|count| Self::Opponents(count as usize))),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tournament {
    /// Of its largest table.
    pub seats: usize,
    pub rivals: Rivals,
    /// Whether the rule `seats` takes several values in turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_mixed: bool,
}

impl Tournament {
    /// `sizes` has the seats of each kind of table. The result is `None` for matches of one seat.
    pub(crate) fn new(sizes: &[usize], rivals: Rivals) -> Result<Option<Self>, InputError> {
        let (seats, is_mixed) = (sizes.iter().copied().max().unwrap_or(1), sizes.len() > 1);
        Err(InputError::new(match rivals {
            Rivals::All if seats == 1 => return Ok(None),
            Rivals::League(_) if seats < 2 => "a league is for a game with rivals".to_owned(),
            _ if seats < 2 => "gauntlet and opponents are for a game with rivals".to_owned(),
            _ if sizes.contains(&1) => "mixed tables need at least 2 seats each".to_owned(),
            Rivals::Opponents(_) if seats > 2 => {
                "opponents is for two seats; with more, an entry meets only a few rivals on each case anyway".to_owned()
            }
            _ => return Ok(Some(Self { seats, rivals, is_mixed })),
        }))
    }

    /// No fewer than the matches that this many entries play on one case, without listing them.
    pub(super) fn most_matches(self, entries: u64) -> u64 {
        let others = entries.saturating_sub(1);
        entries.saturating_mul(match self.rivals {
            Rivals::All if self.seats == 2 => others,
            Rivals::All if self.is_mixed => others.max(self.seats as u64),
            Rivals::League(_) | Rivals::Listed => 1,
            Rivals::Drawn(rivals) => (rivals + 1).max(self.seats) as u64,
            Rivals::Opponents(opponents) => others.min(opponents as u64 + 1),
            _ => self.seats as u64,
        })
    }

    /// Whether each case seats the entries around a ring of its own.
    pub(crate) fn varies_by_case(self) -> bool {
        self.seats > 2 || matches!(self.rivals, Rivals::Drawn(_))
    }

    /// The entries of each match on one case, seat by seat. Each table plays in all its rotations.
    ///
    /// `ring` holds the entries in a drawn order, and tables are made of neighbours on it. A new
    /// entry then parts some neighbours, but never makes a table that it is not at itself.
    pub(crate) fn seatings(self, ring: &[usize]) -> Vec<Vec<usize>> {
        self.tables(ring).into_iter().flat_map(Self::rotations).collect()
    }

    /// The seatings in which each entry of a table has each seat once.
    pub(crate) fn rotations(table: Vec<usize>) -> impl Iterator<Item = Vec<usize>> {
        (0..table.len()).map(move |turn| [&table[turn..], &table[..turn]].concat())
    }

    fn tables(self, ring: &[usize]) -> Vec<Vec<usize>> {
        let count = ring.len();
        let reach = match self.rivals {
            Rivals::League(_) | Rivals::Listed => return Vec::new(),
            Rivals::Gauntlet => {
                let first = ring.iter().min();
                let others =
                    Vec::from_iter(ring.iter().copied().filter(|entry| Some(entry) != first));
                let tables = neighbours(&others, self.seats - 1).into_iter();
                return tables
                    .map(|rivals| first.copied().into_iter().chain(rivals).collect())
                    .collect();
            }
            _ if self.seats > 2 => return neighbours(ring, self.seats),
            Rivals::Opponents(opponents) | Rivals::Drawn(opponents) if opponents < count - 1 => {
                opponents
            }
            _ => {
                return (0..count)
                    .flat_map(|b| (0..b).map(move |a| vec![ring[a], ring[b]]))
                    .collect();
            }
        };
        // Each meets those nearest on both sides. An odd rival comes from across the ring.
        let near = (0..count).flat_map(|at| (1..=reach / 2).map(move |step| (at, step)));
        let across = (0..reach % 2 * count.div_ceil(2)).map(|at| (at, count / 2));
        near.chain(across).map(|(at, step)| vec![ring[at], ring[(at + step) % count]]).collect()
    }
}

/// Each run of `length` neighbours on a ring. If that is the whole ring, it comes once.
fn neighbours(ring: &[usize], length: usize) -> Vec<Vec<usize>> {
    let starts = if ring.len() == length { 1 } else { ring.len() };
    (0..starts)
        .map(|start| ring.iter().copied().cycle().skip(start).take(length).collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn seatings(seats: usize, rivals: Rivals, ring: &[usize]) -> BTreeSet<Vec<usize>> {
        let all = Tournament { seats, rivals, is_mixed: false }.seatings(ring);
        let distinct = BTreeSet::from_iter(all.clone());
        assert_eq!(distinct.len(), all.len(), "a match comes twice");
        distinct
    }

    /// How often an entry has each seat.
    fn turns(matches: &BTreeSet<Vec<usize>>, entry: usize, seats: usize) -> Vec<usize> {
        (0..seats).map(|seat| matches.iter().filter(|one| one[seat] == entry).count()).collect()
    }

    #[test]
    fn every_entry_has_every_seat_equally_often() {
        for (seats, count) in (2..=8).flat_map(|seats| (seats..12).map(move |count| (seats, count)))
        {
            let matches = seatings(seats, Rivals::All, &Vec::from_iter(0..count));
            let most = Tournament { seats, rivals: Rivals::All, is_mixed: false }
                .most_matches(count as u64);
            assert!(matches.len() as u64 == most || count == seats);
            let each = matches.len() / count;
            assert!((0..count).all(|entry| turns(&matches, entry, seats) == vec![each; seats]));
            assert!(seats > 2 || each == count - 1);
        }
    }

    #[test]
    fn each_entry_gets_as_many_opponents_as_are_asked_for() {
        for (count, asked) in (2..12).flat_map(|count| (1..13).map(move |asked| (count, asked))) {
            let matches = seatings(2, Rivals::Opponents(asked), &Vec::from_iter(0..count));
            let mut rivals = Vec::from_iter((0..count).map(|entry| turns(&matches, entry, 2)[0]));
            rivals.sort_unstable();
            // An odd number of entries cannot all have an odd number of rivals.
            let each = asked.min(count - 1);
            assert_eq!(rivals, [vec![each; count - 1], vec![each + each * count % 2]].concat());
        }
    }

    #[test]
    fn a_new_entry_brings_only_matches_of_its_own() {
        use Rivals::{All, Gauntlet, Opponents};
        for (seats, rivals) in
            [(2, All), (3, All), (5, All), (2, Gauntlet), (4, Gauntlet), (2, Opponents(4))]
        {
            for (count, at) in (seats..9).flat_map(|count| (0..=count).map(move |at| (count, at))) {
                let mut ring = Vec::from_iter((0..count).rev());
                let before = seatings(seats, rivals, &ring);
                ring.insert(at, count);
                let after = seatings(seats, rivals, &ring);
                // A gauntlet's only table has no first rival, so a larger ring may start it anywhere.
                let is_exempt = rivals == Gauntlet && count == seats && seats > 2;
                assert!(is_exempt || after.difference(&before).all(|new| new.contains(&count)));
                assert!(rivals != Gauntlet || after.iter().all(|one| one.contains(&0)));
            }
        }
    }
}
