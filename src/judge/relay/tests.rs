//! Tables of matches, each told to the relay as a script of what happens.

use std::time::Duration;

use super::Action::{CloseInput, CloseOutput, Pause, Resume};
use super::Opinion::{Accepts, Faults, Lacking, Rejects, Unreadable};
use super::*;
use crate::process::Exit;

const HOST: Kind = Kind::Host { do_seats_share_a_core: true };

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Stands in for the processes.
struct Played {
    relay: Relay,
    used: Vec<Used>,
    judge: JudgeLook,
    excused: Vec<Duration>,
    judge_excused: Duration,
    /// The actions that neither excuse sleep nor end a seat.
    actions: Vec<Action>,
}

/// Plays steps that are separated by commas. In each, a seat's number comes before any time in ms.
fn play(kind: Kind, seats: usize, script: &str) -> Played {
    let mut played = Played {
        relay: Relay::new(kind, vec![Limits::default(); seats]),
        used: vec![Used::default(); seats],
        judge: JudgeLook::default(),
        excused: vec![Duration::ZERO; seats],
        judge_excused: Duration::ZERO,
        actions: Vec::new(),
    };
    (0..seats).for_each(|seat| played.observe(Observation::Started(seat)));
    script.split(',').for_each(|step| played.step(step.trim()));
    played
}

impl Played {
    fn step(&mut self, step: &str) {
        let mut words = step.split(' ');
        let verb = words.next().unwrap();
        let numbers = Vec::from_iter(words.map(|word| word.parse::<u64>().unwrap()));
        let (seat, time) =
            (*numbers.first().unwrap_or(&0) as usize, ms(*numbers.last().unwrap_or(&0)));
        match verb {
            "wait" => self.wait(time, false, false),
            "send" => {
                self.wait(ms(0), true, false);
                self.observe(Observation::Sent(seat));
            }
            "line" => {
                self.wait(ms(0), false, true);
                self.observe(Observation::Wrote { seat, has_line: true, used: self.used[seat] });
            }
            "think" | "starve" => {
                let used = &mut self.used[seat];
                *if verb == "think" { &mut used.own } else { &mut used.waited } += time;
                self.wait(time, false, false);
                self.see(seat, true, None);
            }
            "absent" => {
                self.wait(time, false, false);
                self.observe(Observation::Absent(time));
            }
            "rest" => {
                self.observe(Observation::Waiting(seat));
                self.see(seat, false, None);
            }
            "hog" => self.see(seat, true, Some(Breach::Memory { bytes: 1 })),
            "exit" => self.end(seat, Exit::Code(numbers[1] as i32)),
            "close" => self.observe(Observation::InputClosed(seat)),
            "silent" => self.observe(Observation::OutputClosed(seat)),
            "unread" => self.observe(Observation::LeftUnread(seat)),
            "crowded" => {
                self.judge.is_machine_crowded = true;
                self.observe(Observation::JudgeSeen(self.judge));
            }
            "timer" => self.see_judge(JudgeLook { has_timer: true, ..self.judge }),
            "asleep" => self.see_judge(JudgeLook { is_asleep: true, ..self.judge }),
            "working" => self.see_judge(JudgeLook { is_reading: Some(false), ..self.judge }),
            "reading" => self.see_judge(JudgeLook { is_reading: Some(true), ..self.judge }),
            // The judge can only be woken by a seat. Whichever seat it is taken to wait for stalls.
            "stuck" => {
                let reads_from = numbers.first().map(|&seat| seat as usize);
                self.see_judge(JudgeLook {
                    is_stuck: true,
                    is_reading: Some(true),
                    reads_from,
                    ..self.judge
                });
                if let Some(seat) =
                    self.running().into_iter().find(|&seat| self.relay.is_awaited(seat))
                {
                    self.see(seat, false, Some(Breach::Stalled));
                }
            }
            "end" => {
                (0..self.used.len()).for_each(|seat| self.observe(Observation::Released(seat)));
                self.observe(Observation::JudgeEnded);
            }
            "stop" => self.running().into_iter().for_each(|seat| self.end(seat, Exit::Killed)),
            _ => panic!("there is no step {step:?}"),
        }
    }

    fn running(&self) -> Vec<usize> {
        (0..self.used.len()).filter(|&seat| self.relay.seats[seat].is_running()).collect()
    }

    fn wait(&mut self, elapsed: Duration, by_judge: bool, by_seat: bool) {
        self.observe(Observation::Waited { elapsed, by_judge, by_seat });
    }

    fn see_judge(&mut self, look: JudgeLook) {
        self.observe(Observation::JudgeSeen(look));
    }

    fn see(&mut self, seat: usize, is_runnable: bool, breach: Option<Breach>) {
        let look = SeatLook { breach, used: self.used[seat], is_runnable, ..SeatLook::default() };
        self.observe(Observation::SeatSeen(seat, look));
    }

    fn end(&mut self, seat: usize, exit: Exit) {
        self.observe(Observation::Ended { seat, exit, is_judge_dying: false });
    }

    fn observe(&mut self, observation: Observation) {
        self.relay.observe(observation);
        while let Some(action) = self.relay.next_action() {
            match action {
                Action::Excuse(seat, time) => self.excused[seat] += time,
                Action::ExcuseJudge(time) => self.judge_excused += time,
                Action::Stop(seat) | Action::Dismiss(seat) => self.end(seat, Exit::Killed),
                other => self.actions.push(other),
            }
        }
    }

    /// A word for each seat: how it failed, or `-`.
    fn failures(&self, opinions: &[Opinion]) -> String {
        let word = |(seat, opinion): (usize, &Opinion)| match self.relay.failure(seat, *opinion) {
            None => "-",
            Some(Failure::Limit(breach)) => breach.verdict().name(),
            Some(Failure::Exit) => "exit",
            Some(Failure::Late(Some(_))) => "late",
            Some(Failure::Late(None)) => "silent",
        };
        Vec::from_iter(opinions.iter().enumerate().map(word)).join(" ")
    }
}

#[test]
fn sleep_is_excused_while_the_other_side_has_the_turn() {
    for (kind, script, seat, judge) in [
        (Kind::Interactor, "wait 1, send 0, wait 3, line 0, wait 2", 3, 3),
        // A pause between two lines of the judge's is not the program's.
        (Kind::Interactor, "send 0, wait 7, send 0, wait 3, line 0", 7, 10),
        (Kind::Interactor, "send 0, wait 5, working, wait 2", 7, 5),
        (Kind::Interactor, "send 0, wait 5, reading, wait 2", 0, 7),
        (Kind::Interactor, "send 0, exit 0 0, wait 5", 0, 0),
        (HOST, "send 0, wait 7, send 0, wait 3, line 0", 7, 10),
        (HOST, "send 0, line 0, wait 4, rest 0, wait 5", 9, 4),
        (HOST, "send 0, wait 4, line 0", 0, 4),
    ] {
        let played = play(kind, 1, script);
        assert_eq!((played.excused[0], played.judge_excused), (ms(seat), ms(judge)), "{script}");
    }
}

#[test]
fn an_interactors_word_stands_unless_it_came_of_the_programs_end() {
    for (script, opinion, failure) in [
        ("line 0, exit 0 1, end", Rejects, "-"),
        ("line 0, exit 0 1, stuck, end", Rejects, "exit"),
        ("line 0, end, exit 0 1", Accepts, "exit"),
        ("line 0, end, exit 0 0", Accepts, "-"),
        ("exit 0 0, stuck, end", Rejects, "-"),
        ("send 0, stuck, stuck, end", Rejects, "stalled"),
        ("hog 0, stuck, end", Accepts, "memory-limit"),
        ("exit 0 1, stuck, end", Lacking, "exit"),
        ("line 0, exit 0 1, end", Lacking, "-"),
        ("exit 0 1, stuck, end", Unreadable, "-"),
    ] {
        assert_eq!(play(Kind::Interactor, 1, script).failures(&[opinion]), failure, "{script}");
    }
}

#[test]
fn an_end_of_file_is_passed_on_only_when_it_can_no_longer_decide_a_race() {
    for (kind, script, actions) in [
        (Kind::Interactor, "close 0", &[CloseInput(0)][..]),
        (Kind::Interactor, "exit 0 1, working", &[]),
        (Kind::Interactor, "exit 0 1, stuck", &[CloseOutput(0)]),
        (HOST, "close 0, asleep, think 0 50", &[]),
        (HOST, "close 0, asleep, think 0 101", &[CloseInput(0)]),
        (HOST, "close 0, asleep, rest 0", &[CloseInput(0)]),
        (HOST, "close 0, working, rest 0", &[]),
    ] {
        assert_eq!(play(kind, 1, script).actions, actions, "{script}");
    }
}

#[test]
fn a_seat_that_is_not_due_takes_no_time_from_one_that_is() {
    let round = "send 0, line 0, send 1";
    for (script, actions) in [
        (format!("{round}, rest 0, think 1 30"), &[][..]),
        (format!("{round}, think 0 1"), &[Pause(0)]),
        // Once it is known, it is paused as soon as its rival is asked.
        (format!("{round}, think 0 1, line 1, {round}"), &[Pause(0), Resume(0), Pause(0)]),
        // The rival may have more lines to write, but not for ever.
        (format!("{round}, think 0 1, line 1, think 1 90"), &[Pause(0)]),
        (format!("{round}, think 0 1, line 1, think 1 110"), &[Pause(0), Resume(0)]),
        (format!("{round}, think 0 1, think 1 900"), &[Pause(0)]),
        (format!("{round}, think 0 1, rest 1"), &[Pause(0), Resume(0)]),
        // An acknowledgement does not make it due, in whichever order it comes.
        ("send 0, line 0, send 0, send 1, think 0 1".to_owned(), &[Pause(0)]),
        ("send 0, line 0, send 1, send 0, think 0 1".to_owned(), &[Pause(0)]),
        // In a simultaneous round both are due.
        ("send 0, send 1, line 0, line 1, send 0, send 1, think 0 9, think 1 9".to_owned(), &[]),
    ] {
        assert_eq!(play(HOST, 2, &script).actions, actions, "{script}");
    }
    let apart = Kind::Host { do_seats_share_a_core: false };
    assert_eq!(play(apart, 2, &format!("{round}, think 0 1")).actions, []);
}

#[test]
fn a_stuck_host_is_held_up_by_the_seat_that_it_waits_for() {
    let rest = "rest 0, rest 1";
    for (script, opinions, failures, is_spoiled) in [
        (format!("send 0, send 1, {rest}, stuck 0, end"), [Accepts; 2], "stalled -", false),
        (
            format!("send 0, send 1, line 1, {rest}, stuck, end"),
            [Faults, Accepts],
            "stalled -",
            false,
        ),
        // Seat 0 was only told "ok", and seat 1 wrote a line that is no move.
        (
            format!("send 0, line 0, send 0, send 1, line 1, {rest}, stuck, end"),
            [Accepts, Faults],
            "- stalled",
            false,
        ),
        (format!("send 0, line 0, {rest}, stuck, end"), [Faults, Accepts], "stalled -", false),
        // The first guess is wrong, which the host shows by staying stuck.
        (
            format!("send 0, wait 1, send 1, {rest}, stuck, stuck, end"),
            [Faults; 2],
            "stalled -",
            true,
        ),
        // The host waits for good for word from a seat that has ended, while a thread reads the other.
        (
            format!("send 1, {rest}, stuck 1, send 0, line 0, send 0, rest 0, stuck 0, stuck, end"),
            [Lacking; 2],
            "- stalled",
            true,
        ),
        // The host only waits for both to exit.
        (
            format!("send 0, send 1, line 0, line 1, {rest}, stuck, stuck, end"),
            [Accepts; 2],
            "- -",
            true,
        ),
        ("send 0, send 1, rest 0, think 1 9, stuck".to_owned(), [Accepts; 2], "- -", false),
    ] {
        let played = play(HOST, 2, &format!("{script}, stop"));
        let found = (played.failures(&opinions), played.relay.is_spoiled(&opinions));
        assert_eq!(found, (failures.to_owned(), is_spoiled), "{script}");
    }
}

#[test]
fn a_seat_that_owes_nothing_has_not_quit() {
    let round = "send 0, send 1, line 0, line 1, wait 1";
    for (script, opinions, failures) in [
        ("send 0, send 1, exit 0 0, rest 1, end", [Unreadable; 2], "- -"),
        ("send 0, send 1, exit 0 1, rest 1, end", [Unreadable; 2], "- -"),
        ("send 0, send 1, exit 0 0, rest 1, end", [Lacking; 2], "- -"),
        ("send 0, send 1, exit 0 0, rest 1, end", [Faults, Accepts], "- -"),
        ("exit 0 0, rest 1, end", [Lacking; 2], "- -"),
        // These were real questions.
        ("send 0, send 1, exit 0 0, line 1, end", [Lacking; 2], "exit -"),
        ("send 0, exit 0 0, rest 1, end", [Lacking; 2], "exit -"),
        ("send 0, exit 0 1, send 1, line 1, end", [Unreadable; 2], "exit -"),
        ("send 0, silent 0, send 1, wait 1, line 1, exit 0 1, end", [Unreadable; 2], "exit -"),
        ("send 0, exit 0 1, end", [Accepts; 2], "exit -"),
    ] {
        let played = play(HOST, 2, &format!("{round}, {script}, stop"));
        assert_eq!(played.failures(&opinions), failures, "{script}");
    }
}

#[test]
fn a_late_answer_is_told_from_a_wrong_one_and_load_from_slowness() {
    for (script, opinion, failure, doubt) in [
        ("think 0 30, line 0, end", Faults, "-", Doubt::None),
        ("think 0 90, line 0, unread 0, end", Faults, "late", Doubt::None),
        ("think 0 60, end, think 0 30, line 0", Faults, "late", Doubt::None),
        ("think 0 60, send 1, think 0 30, line 0, end", Faults, "late", Doubt::None),
        (
            "think 0 90, line 0, unread 0, send 0, send 1, rest 0, rest 1, end",
            Faults,
            "late",
            Doubt::None,
        ),
        ("think 0 60, end, think 0 200", Faults, "silent", Doubt::None),
        ("think 0 90, line 0, unread 0, end", Rejects, "late", Doubt::None),
        // It would have been in time, had it had the core.
        ("starve 0 40, think 0 30, line 0, unread 0, end", Faults, "late", Doubt::Grave),
        ("starve 0 60, end, think 0 30, line 0", Faults, "late", Doubt::Grave),
        (
            "starve 0 60, send 1, think 0 30, line 0, send 0, line 0, end",
            Accepts,
            "-",
            Doubt::Grave,
        ),
        ("crowded, starve 0 40, think 0 30, line 0, end", Faults, "-", Doubt::Grave),
        ("crowded, think 0 1, line 0, unread 0, end", Faults, "-", Doubt::Grave),
        ("starve 0 6, think 0 48, line 0, unread 0, end", Faults, "late", Doubt::Slight),
        // The referee was ending a rival, and left its answer or its input lying.
        ("absent 90, line 0, unread 0, end", Faults, "late", Doubt::Grave),
        ("line 0, absent 90, send 0, think 0 1, end", Faults, "silent", Doubt::Grave),
        ("line 0, absent 90, wait 9, send 0, think 0 90, end", Faults, "silent", Doubt::None),
        ("think 0 60, end, absent 90, line 0", Faults, "late", Doubt::None),
        // Its input may have lain unseen while its rival computed after an answer.
        (
            "think 1 9, line 0, send 1, line 1, wait 30, send 0, think 0 25, end",
            Faults,
            "silent",
            Doubt::Grave,
        ),
        ("line 0, send 1, line 1, wait 30, send 0, think 0 60, end", Faults, "silent", Doubt::None),
        // The host took the answer, or none would ever have come.
        ("starve 0 40, think 0 30, line 0, end", Accepts, "-", Doubt::None),
        ("starve 0 40, rest 0, wait 20, end", Faults, "silent", Doubt::None),
        ("starve 0 40, exit 0 1, end", Faults, "exit", Doubt::None),
    ] {
        let played = play(
            HOST,
            2,
            &format!("send 0, line 0, send 1, line 1, send 0, timer, {script}, stop"),
        );
        let found = (played.failures(&[opinion]), played.relay.doubt(0, opinion));
        assert_eq!(found, (failure.to_owned(), doubt), "{script}");
    }
}

#[test]
fn a_move_that_lay_in_a_starved_referee_is_doubted_though_no_clock_was_seen() {
    for (script, opinion, failure, doubt) in [
        ("crowded, think 0 1, wait 60, end, wait 30, line 0", Faults, "late", Doubt::Grave),
        ("crowded, think 0 30, wait 30, end, wait 30, line 0", Faults, "late", Doubt::Grave),
        ("crowded, think 0 1, wait 60, line 0, end", Faults, "-", Doubt::Grave),
        // The seat used the time itself, was quick, or had the machine to itself.
        ("crowded, think 0 60, end, think 0 30, line 0", Faults, "late", Doubt::None),
        ("crowded, think 0 1, wait 15, line 0, end", Faults, "-", Doubt::Slight),
        ("think 0 1, wait 60, end, wait 30, line 0", Faults, "late", Doubt::None),
        ("crowded, think 0 1, wait 60, line 0, end", Accepts, "-", Doubt::None),
    ] {
        let script = format!("send 0, line 0, send 1, line 1, send 0, {script}, stop");
        let played = play(HOST, 2, &script);
        let found = (played.failures(&[opinion]), played.relay.doubt(0, opinion));
        assert_eq!(found, (failure.to_owned(), doubt), "{script}");
    }
}

#[test]
fn a_broken_host_is_laid_at_the_door_of_the_line_that_it_took_last() {
    for (script, seat) in [
        ("wait 1", None),
        ("send 0, wait 1, send 1", Some(1)),
        ("send 0, send 1, line 1, wait 1, line 0", Some(0)),
        ("send 0, send 1, line 0, wait 1, line 1, unread 1", Some(0)),
    ] {
        assert_eq!(play(HOST, 2, script).relay.last_heard(), seat, "{script}");
    }
}
