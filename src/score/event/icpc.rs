//! Puts an event's tries into the overall table, and ranks that by ICPC's rules if the event says so.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::event::Ranking;
use crate::run::event::EventPlan;
use crate::score::Overall;

pub(in crate::score) fn rank_entrants(event: &EventPlan, rows: &mut [Overall]) {
    let Some(count) = &event.count else { return };
    let tries = HashMap::<_, _>::from_iter(event.entrants.iter().zip(&count.tries));
    for row in rows.iter_mut() {
        row.tries = tries.get(&row.name).map(|own| own.to_vec()).unwrap_or_default();
    }
    if event.rules.ranking != Ranking::Icpc {
        return;
    }
    let mut order = Vec::new();
    for row in rows.iter_mut() {
        let solved = || row.tries.iter().filter(|one| one.solved);
        let minutes = || solved().filter_map(|one| one.minute);
        let rejections = solved().map(|one| one.judged as i64 - 1).sum::<i64>();
        let penalty = minutes()
            .sum::<i64>()
            .saturating_add(rejections.saturating_mul(event.rules.penalty_minutes));
        order.push((Reverse(solved().count()), penalty, minutes().max()));
        (row.solved, row.penalty) = (Some(solved().count()), Some(penalty.max(0) as u64));
    }
    let mut sorted = order.clone();
    sorted.sort_unstable();
    for (row, own) in rows.iter_mut().zip(order) {
        row.rank = Some(1 + sorted.partition_point(|other| *other < own));
    }
}
