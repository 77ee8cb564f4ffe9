//! Six ways to join all rooms without a loop. A seed's maze depends on every draw made here.

use std::collections::BTreeMap;

use super::rooms::Rooms;
use crate::game::{Rng, Rules};

#[derive(Debug, Clone, Copy)]
pub(in crate::game::maze) struct Algorithm(usize);

impl Algorithm {
    pub const NAMES: [&str; 6] = ["backtracker", "prim", "kruskal", "wilson", "eller", "division"];

    pub(super) fn chosen(rules: &Rules) -> Option<Self> {
        let name = rules.text("algorithm")?;
        Self::NAMES.iter().position(|&known| known == name).map(Self)
    }

    /// The algorithm for this turn of a suite. They take turns, from the default on.
    pub(super) fn in_turn(turn: u64) -> Self {
        Self((turn % Self::NAMES.len() as u64) as usize)
    }

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self.0]
    }

    pub(super) fn carve(self, rooms: &mut Rooms, rng: &mut Rng) {
        [backtracker, prim, kruskal, wilson, eller, division][self.0](rooms, rng);
    }
}

/// A random depth-first walk: long corridors, few dead ends.
fn backtracker(rooms: &mut Rooms, rng: &mut Rng) {
    let mut joined = vec![false; rooms.count()];
    let mut path = vec![rng.below(rooms.count())];
    while let Some(&room) = path.last() {
        joined[room] = true;
        if let Some(next) = rooms.draw_neighbour(room, |next| !joined[next], rng) {
            rooms.join(room, next);
            path.push(next);
        } else {
            path.pop();
        }
    }
}

/// Grows from one room by a random room on its rim: many short dead ends.
fn prim(rooms: &mut Rooms, rng: &mut Rng) {
    let mut joined = vec![false; rooms.count()];
    let mut listed = joined.clone();
    let mut rim = vec![rng.below(rooms.count())];
    listed[rim[0]] = true;
    while !rim.is_empty() {
        let room = rim.swap_remove(rng.below(rim.len()));
        if let Some(inside) = rooms.draw_neighbour(room, |other| joined[other], rng) {
            rooms.join(room, inside);
        }
        joined[room] = true;
        let unlisted = |&other: &usize| !std::mem::replace(&mut listed[other], true);
        rim.extend(rooms.neighbours(room).filter(unlisted));
    }
}

/// Opens walls in random order, unless that would make a loop.
fn kruskal(rooms: &mut Rooms, rng: &mut Rng) {
    let later = |a| rooms.neighbours(a).filter(move |&b| b > a).map(move |b| (a, b));
    let mut walls: Vec<_> = (0..rooms.count()).flat_map(later).collect();
    rng.shuffle(&mut walls);
    let mut sets = Sets::new(rooms.count());
    for (a, b) in walls {
        sets.join_if_apart(rooms, a, b);
    }
}

/// Loop-erased random walks: every possible maze is equally likely.
fn wilson(rooms: &mut Rooms, rng: &mut Rng) {
    let mut joined = vec![false; rooms.count()];
    joined[rng.below(rooms.count())] = true;
    // Keeping only the last way out of each room erases the loops.
    let mut way_out = vec![0; rooms.count()];
    for first in 0..rooms.count() {
        let mut room = first;
        while !joined[room]
            && let Some(next) = rooms.draw_neighbour(room, |_| true, rng)
        {
            way_out[room] = next;
            room = next;
        }
        room = first;
        while !std::mem::replace(&mut joined[room], true) {
            rooms.join(room, way_out[room]);
            room = way_out[room];
        }
    }
}

/// Row by row: joins some neighbours, then carries each group down at least once.
fn eller(rooms: &mut Rooms, rng: &mut Rng) {
    let (width, mut sets) = (rooms.width, Sets::new(rooms.count()));
    for first in (0..rooms.count()).step_by(width) {
        let is_last_row = first + width == rooms.count();
        for room in first + 1..first + width {
            if is_last_row || rng.chance(0.5) {
                sets.join_if_apart(rooms, room - 1, room);
            }
        }
        if is_last_row {
            break;
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for room in first..first + width {
            groups.entry(sets.root(room)).or_default().push(room);
        }
        for group in groups.values() {
            let certain = group[rng.below(group.len())];
            for &room in group {
                if room == certain || rng.chance(0.25) {
                    sets.join_if_apart(rooms, room, room + width);
                }
            }
        }
    }
}

/// Splits the area by a wall with one gap, then each half likewise: long straight walls.
fn division(rooms: &mut Rooms, rng: &mut Rng) {
    let width = rooms.width;
    let mut areas = vec![(0..rooms.height, 0..width)];
    while let Some((rows, columns)) = areas.pop() {
        if rows.len() == 1 && columns.len() == 1 {
            continue;
        }
        if rows.len() > columns.len() || rows.len() == columns.len() && rng.chance(0.5) {
            let cut = rows.start + 1 + rng.below(rows.len() - 1);
            let gap = cut * width + columns.start + rng.below(columns.len());
            rooms.join(gap - width, gap);
            areas.extend([(rows.start..cut, columns.clone()), (cut..rows.end, columns)]);
        } else {
            let cut = columns.start + 1 + rng.below(columns.len() - 1);
            let gap = (rows.start + rng.below(rows.len())) * width + cut;
            rooms.join(gap - 1, gap);
            areas.extend([(rows.clone(), columns.start..cut), (rows, cut..columns.end)]);
        }
    }
}

/// Which rooms are already connected, as each room's parent.
struct Sets(Vec<usize>);

impl Sets {
    fn new(rooms: usize) -> Self {
        Self((0..rooms).collect())
    }

    fn root(&mut self, mut room: usize) -> usize {
        while self.0[room] != room {
            self.0[room] = self.0[self.0[room]];
            room = self.0[room];
        }
        room
    }

    fn join_if_apart(&mut self, rooms: &mut Rooms, a: usize, b: usize) {
        let (root_a, root_b) = (self.root(a), self.root(b));
        if root_a != root_b {
            self.0[root_a.max(root_b)] = root_a.min(root_b);
            rooms.join(a, b);
        }
    }
}
