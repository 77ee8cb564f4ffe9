//! Decides which programs of a benchmark run warm, and notices those that should.

use std::path::Path;
use std::time::Duration;

use super::{Notify, Place, Run};
use crate::contest::Contest;
use crate::process::{Interrupt, show_duration};

/// With fewer cases than this, a warm start gains too little to be worth trying.
const WORTH_A_TRIAL: usize = 20;

/// The CPU time that each cold program takes to start, if it could run warm.
pub(crate) struct StartUps(Vec<(String, Duration)>);

impl StartUps {
    /// Measures the start of each Python program. With `is_wanted`, those that can run warm are set to
    /// do so.
    pub(super) fn try_each(
        contest: &mut Contest,
        is_wanted: bool,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Self {
        let (task, mut cold) = (&mut contest.tasks[0], Vec::new());
        let is_tried = is_wanted || task.cases.count() >= WORTH_A_TRIAL;
        for entered in task.entries.iter_mut().filter(|_| is_tried) {
            let entry = &mut entered.program.entry;
            match (contest.builder.try_warm(entry, &entered.settings, interrupt), is_wanted) {
                (Ok(_), true) => entry.is_warm = true,
                (Ok(time), false) => cold.push((entry.name.clone(), time)),
                (Err(cause), true) => notify(format!("{} runs cold: {cause}", entry.name)),
                (Err(_), false) => {}
            }
        }
        Self(cold)
    }

    /// Suggests `--warm` if starting took most of some program's matches in this run.
    pub(crate) fn advice(&self, folder: &Path) -> Option<String> {
        self.0.first()?;
        let run = Run::open(folder).ok().filter(|run| run.plan.played > 0)?;
        let entries = &run.plan.tasks[0].entries;
        self.0.iter().find_map(|(name, start_up)| {
            let entry = entries.iter().position(|entry| entry.name == *name)?;
            let results = (0..WORTH_A_TRIAL).filter_map(|case| run.result(Place { task: 0, entry, case }));
            let times = results.map(|summary| summary.cpu_us);
            let times = Vec::from_iter(times.map(Duration::from_micros));
            let mean = times.iter().sum::<Duration>().checked_div(times.len() as u32)?;
            (*start_up * 2 > mean).then(|| {
                let mean = show_duration(mean);
                format!("most of {name}'s {mean} a match goes on starting Python; --warm does that only once")
            })
        })
    }
}
