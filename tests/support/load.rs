//! Busy processes that keep one core from the programs under test.

use std::process::{Child, Command};

pub struct Load(Vec<Child>);

impl Load {
    /// Also gives the core. Each process ends by itself once the test's process has gone.
    pub fn on_one_core(processes: usize) -> (Self, usize) {
        let allowed = rustix::thread::sched_getaffinity(None).unwrap();
        let core =
            (0..rustix::thread::CpuSet::MAX_CPU).rfind(|&core| allowed.is_set(core)).unwrap();
        let spin = format!("while kill -0 {} 2> /dev/null; do :; done", std::process::id());
        let start = |_| {
            let words = ["-c", &core.to_string(), "sh", "-c", &spin];
            Command::new("taskset").args(words).spawn().unwrap()
        };
        (Self((0..processes).map(start).collect()), core)
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        for child in &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
