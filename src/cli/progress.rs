//! Progress on stderr: a bar on a terminal, and a plain line now and then elsewhere.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

const LINE_PERIOD: Duration = Duration::from_secs(5);

pub(super) struct Progress {
    bar: Option<ProgressBar>,
    total: u64,
    /// The run may end before its total.
    pub may_stop_early: bool,
    done: u64,
    failed: u64,
    began: Instant,
    last_line: Instant,
}

impl Progress {
    pub(super) fn new(total: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = io::stderr().is_terminal().then(|| ProgressBar::new(total).with_style(style));
        let now = Instant::now();
        Self {
            bar: bar.filter(|bar| !bar.is_hidden()),
            total,
            may_stop_early: false,
            done: 0,
            failed: 0,
            began: now,
            last_line: now,
        }
    }

    pub(super) fn add(&mut self, done: u64, failed: u64) {
        self.done += done;
        self.failed += failed;
        // An event learns of its bots' matches only from their trials.
        self.total = self.total.max(self.done);
    }

    pub(super) fn draw(&mut self) {
        if let Some(bar) = &self.bar {
            bar.set_length(self.total);
            bar.set_position(self.done);
            bar.set_message(self.line());
        } else if self.last_line.elapsed() >= LINE_PERIOD {
            self.last_line = Instant::now();
            let _ = writeln!(io::stderr(), "{}", self.line());
        }
    }

    /// Prints something without tearing the bar.
    pub(super) fn aside(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// Off a terminal, says where things ended.
    pub(super) fn finish(self) {
        if self.bar.is_none() && self.total > 0 {
            let _ = writeln!(io::stderr(), "{}", self.counts());
        }
    }

    fn counts(&self) -> String {
        format!("{}/{} done, {} failed", self.done, self.total, self.failed)
    }

    fn line(&self) -> String {
        let mut line = self.counts();
        if self.done > 0 {
            let left = self
                .began
                .elapsed()
                .mul_f64(self.total.saturating_sub(self.done) as f64 / self.done as f64);
            let bound = if self.may_stop_early { "at most" } else { "about" };
            line += &format!(", {bound} {} left", HumanDuration(left.max(Duration::from_secs(1))));
        }
        line
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
