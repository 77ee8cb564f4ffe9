//! Gives a map the exit, the treasure and the start that it lacks, or says why it cannot be won.

use std::collections::VecDeque;

use super::Draft;
use crate::game::maze::grid::{Direction, FLOOR, Grid, TREASURE};
use crate::game::{InputError, Rng};

/// A straight way from the border, through walls only, to a region.
struct Tunnel {
    mouth: usize,
    inwards: Direction,
    length: usize,
    label: usize,
}

/// What a map has, and what could be added to it.
struct Survey {
    regions: Regions,
    lacks_treasure: bool,
    lacks_exit: bool,
    tunnels: Vec<Tunnel>,
    /// By label: whether the region has an exit, or can be given one.
    can_leave: Vec<bool>,
}

pub(super) fn complete(draft: &mut Draft, rng: &mut Rng) -> Result<(), InputError> {
    let survey = Survey::new(&draft.grid);
    let mut labels = match draft.start {
        Some(start) => vec![survey.region_of_start(draft, start)?],
        None => survey.regions_to_start_in(draft)?,
    };
    if survey.lacks_exit || survey.lacks_treasure {
        // Files of other tools often have small sealed regions, which would make a poor game.
        let size = |label: usize| survey.regions.list[label].inner_floor;
        let largest = labels.iter().map(|&label| size(label)).max();
        labels.retain(|&label| Some(size(label)) == largest);
        labels = vec![labels[rng.below(labels.len())]];
    }
    let in_play = |cell| labels.binary_search(&survey.regions.label(cell)).is_ok();
    if survey.lacks_exit {
        survey.cut_exit(draft, labels[0], rng);
    }
    let Draft { grid, start, notices, .. } = draft;
    if survey.lacks_treasure
        && let Some(cell) = grid.draw_floor(|cell| in_play(cell) && Some(cell) != *start, rng)
    {
        grid.cells[cell] = TREASURE;
        notices.push(format!("the maze has no treasure, so one is placed at {}", grid.name(cell)));
    }
    *start = start.or_else(|| grid.draw_floor(in_play, rng));
    Ok(())
}

impl Survey {
    fn new(grid: &Grid) -> Self {
        let regions = Regions::new(grid);
        let mut can_leave: Vec<_> = regions.list.iter().map(|region| region.has_exit).collect();
        let lacks_exit = !can_leave.contains(&true);
        let tunnels = if lacks_exit { tunnels(grid, &regions) } else { Vec::new() };
        for tunnel in &tunnels {
            can_leave[tunnel.label] = true;
        }
        let lacks_treasure = !grid.cells.contains(&TREASURE);
        Self { regions, lacks_treasure, lacks_exit, tunnels, can_leave }
    }

    fn region_of_start(&self, draft: &Draft, start: usize) -> Result<usize, InputError> {
        let label = self.regions.label(start);
        let region = self.regions.list[label];
        let spare_floor = region.inner_floor - u32::from(draft.grid.is_inner_floor(start));
        let reason = if self.lacks_treasure && spare_floor == 0 {
            "it has no treasure, and no floor for one can be reached from this start"
        } else if !self.lacks_treasure && !region.has_treasure {
            "no treasure can be reached from this start"
        } else if !self.can_leave[label] {
            "no exit can be reached from this start"
        } else {
            return Ok(label);
        };
        Err(draft.error_at(start, unwinnable(reason)))
    }

    /// The regions in which a start could be placed, in rising order. There is at least one.
    fn regions_to_start_in(&self, draft: &Draft) -> Result<Vec<usize>, InputError> {
        let suits = |&label: &usize| {
            let region = self.regions.list[label];
            self.can_leave[label]
                && (region.has_treasure || self.lacks_treasure)
                && region.inner_floor > u32::from(self.lacks_treasure)
        };
        let labels: Vec<_> = (0..self.regions.list.len()).filter(suits).collect();
        if !labels.is_empty() {
            return Ok(labels);
        }
        let grid = &draft.grid;
        Err(match grid.all().find(|&cell| grid.is_treasure(cell)) {
            Some(cell) if self.can_leave[self.regions.label(cell)] => draft
                .error_at(cell, unwinnable("no inner floor to start on leads to this treasure")),
            Some(cell) => {
                draft.error_at(cell, unwinnable("no exit can be reached from this treasure"))
            }
            None => InputError::at_line(
                draft.origin.0,
                unwinnable("it has no treasure, and no way out has room for one and a start"),
            ),
        })
    }

    /// Digs one of the shortest tunnels to a region.
    fn cut_exit(&self, draft: &mut Draft, label: usize, rng: &mut Rng) {
        let mut tunnels: Vec<_> = self.tunnels.iter().filter(|way| way.label == label).collect();
        let shortest = tunnels.iter().map(|tunnel| tunnel.length).min();
        tunnels.retain(|tunnel| Some(tunnel.length) == shortest);
        let Some(tunnel) = rng.pick(&tunnels) else { return };
        let grid = &mut draft.grid;
        for cell in ray(grid, tunnel.mouth, tunnel.inwards).take(tunnel.length).collect::<Vec<_>>()
        {
            grid.cells[cell] = FLOOR;
        }
        let place = grid.name(tunnel.mouth);
        draft.notices.push(format!("the maze has no exit, so one is cut at {place}"));
    }
}

fn unwinnable(reason: &str) -> String {
    format!("the maze cannot be won: {reason}")
}

fn ray(grid: &Grid, first: usize, direction: Direction) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(first), move |&cell| grid.beside(cell, direction))
}

fn tunnels(grid: &Grid, regions: &Regions) -> Vec<Tunnel> {
    let (bottom, right) = (grid.height - 1, grid.width - 1);
    let down_and_up =
        (1..right).flat_map(|at| [((0, at), Direction::South), ((bottom, at), Direction::North)]);
    let across =
        (1..bottom).flat_map(|at| [((at, 0), Direction::East), ((at, right), Direction::West)]);
    let tunnel = |(mouth, inwards)| {
        let mouth = grid.cell(mouth);
        let (length, end) =
            ray(grid, mouth, inwards).enumerate().find(|&(_, cell)| grid.is_open(cell))?;
        Some(Tunnel { mouth, inwards, length, label: regions.label(end) })
    };
    down_and_up.chain(across).filter_map(tunnel).collect()
}

/// A part of a map that walls keep apart from the rest.
#[derive(Debug, Clone, Copy, Default)]
struct Region {
    inner_floor: u32,
    has_treasure: bool,
    has_exit: bool,
}

struct Regions {
    labels: Vec<u32>,
    /// By label. Label 0 is the walls, which hold nothing.
    list: Vec<Region>,
}

impl Regions {
    fn new(grid: &Grid) -> Self {
        let mut labels = vec![0; grid.cells.len()];
        let mut list = vec![Region::default()];
        let mut queue = VecDeque::new();
        for first in grid.all() {
            if labels[first] != 0 || !grid.is_open(first) {
                continue;
            }
            let (label, mut region) = (list.len() as u32, Region::default());
            labels[first] = label;
            queue.push_back(first);
            while let Some(cell) = queue.pop_front() {
                region.inner_floor += u32::from(grid.is_inner_floor(cell));
                region.has_treasure |= grid.is_treasure(cell);
                region.has_exit |= grid.is_border(cell);
                for (_, next) in grid.moves(cell) {
                    if labels[next] == 0 {
                        labels[next] = label;
                        queue.push_back(next);
                    }
                }
            }
            list.push(region);
        }
        Self { labels, list }
    }

    fn label(&self, cell: usize) -> usize {
        self.labels[cell] as usize
    }
}
