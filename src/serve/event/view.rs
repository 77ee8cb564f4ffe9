//! The event as one party may see it at one moment. The pages and the API both ask here, so each rule of
//! secrecy stands once.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::Event;
use super::board::{Live, Standings};
use super::parties::Party;
use super::reply::Failure;
use super::setup::Setup;
use crate::contest::Scoring;
use crate::event::{Message, Moment, Phase, Records, Submission};
use crate::report::Audience;
use crate::report::html::event::{Clock, MessageRow, Own, Role, State, SubmissionRow};
use crate::run::event::Stage;
use crate::score::event::{Judgement, Progress};
use crate::text::{visible, visible_lines};

#[derive(Clone)]
pub(super) struct View {
    pub party: Party,
    pub setup: Arc<Setup>,
    pub records: Arc<Records>,
    pub live: Arc<Live>,
    pub now: Moment,
}

impl FromRequestParts<Arc<Event>> for View {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, event: &Arc<Event>) -> Result<Self, Failure> {
        Self::of(event, parts.extensions.get().copied().unwrap_or(Party::Strangers))
    }
}

impl View {
    pub(super) fn of(event: &Event, party: Party) -> Result<Self, Failure> {
        let (setup, live) = (event.setup(), event.live.borrow().clone());
        Ok(Self {
            party,
            setup,
            live,
            records: event.intake.database.records()?,
            now: Moment::now(),
        })
    }

    pub(super) fn is_host(&self) -> bool {
        self.party == Party::Host
    }

    pub(super) fn phase(&self) -> Phase {
        self.setup.rules.phase_at(self.now)
    }

    pub(super) fn sees_tasks(&self) -> bool {
        self.is_host() || self.phase() != Phase::Before
    }

    /// Refuses all but entrants and the host. Statements, samples and the kit are for them alone.
    pub(super) fn require_materials(&self) -> Result<(), Failure> {
        match self.party {
            Party::Strangers => Err(Failure::unknown_party()),
            _ if !self.sees_tasks() => Err(Failure::forbidden("the event has not started")),
            _ => Ok(()),
        }
    }

    pub(super) fn require_host(&self) -> Result<(), Failure> {
        match self.party {
            Party::Host => Ok(()),
            Party::Entrant(_) => Err(Failure::forbidden("only the host may do this")),
            Party::Strangers => Err(Failure::unknown_party()),
        }
    }

    /// A task whose materials the party may have.
    pub(super) fn task(&self, word: &str) -> Result<usize, Failure> {
        self.require_materials()?;
        self.setup.task_called(word).ok_or_else(Failure::not_found)
    }

    /// Whether the party may see a submission's source and matches.
    pub(super) fn owns(&self, submission: &Submission) -> bool {
        self.sees_tasks() && (self.is_host() || self.party == Party::Entrant(submission.entrant))
    }

    pub(super) fn own_submission(&self, id: u32) -> Result<&Submission, Failure> {
        self.require_materials()?;
        self.records.submission(id).filter(|one| self.owns(one)).ok_or_else(Failure::not_found)
    }

    /// Whether a submission takes part in the event as it is now.
    pub(super) fn takes(&self, submission: &Submission) -> bool {
        self.setup.rules.takes(submission)
            && self.setup.contest.tasks.iter().any(|task| task.name == submission.task)
    }

    /// The submissions of which the party may know who made them, to which task and when.
    pub(super) fn known_submissions(&self) -> impl Iterator<Item = &Submission> {
        self.records.submissions.iter().filter(|one| self.sees_tasks() && self.takes(one))
    }

    /// A submission's result, if the party may see it.
    pub(super) fn judgement(&self, submission: &Submission) -> Option<&Judgement> {
        let is_open = self.sees_tasks() && !self.setup.rules.hides(submission, self.records.freeze);
        let outcome = self.live.scored.results.get(&submission.id)?;
        (is_open || self.owns(submission)).then_some(&outcome.judgement)
    }

    pub(super) fn standings(&self) -> &Standings {
        if self.is_host() { &self.live.scored.whole } else { &self.live.scored.public }
    }

    pub(super) fn audience(&self) -> Audience {
        match self.party {
            Party::Host => Audience::Host,
            Party::Entrant(_) => Audience::Entrant { sees_hidden: false },
            Party::Strangers => Audience::Public,
        }
    }

    pub(super) fn messages(&self) -> impl Iterator<Item = &Message> {
        // A message about a task would give the task away before the start.
        let is_due = |one: &Message| one.task.is_none() || self.sees_tasks();
        self.records
            .messages
            .iter()
            .filter(move |one| self.is_host() || one.is_for(self.party.entrant()) && is_due(one))
    }

    /// The question that a message answers, if the party may read that question.
    pub(super) fn question_of(&self, message: &Message) -> Option<u32> {
        let question = self.records.message(message.reply_to?)?;
        (self.is_host() || question.is_for(self.party.entrant())).then_some(question.id)
    }

    /// All that the party's page shows besides the table.
    pub(super) fn own(&self) -> Own {
        let (rules, entrant) =
            (&self.setup.rules, self.party.entrant().map(|one| &self.records.entrants[one]));
        let is_signed_in = self.party != Party::Strangers;
        let submissions = self.records.submissions.iter().filter(|one| self.owns(one));
        Own {
            role: match self.party {
                Party::Strangers => Role::Public,
                Party::Entrant(_) => Role::Entrant,
                Party::Host => Role::Host,
            },
            title: visible(&self.setup.contest.name),
            contest_id: self.setup.id.clone(),
            name: entrant.map(|entrant| visible(&entrant.name)),
            team: entrant.map(|entrant| entrant.username.clone()),
            ranking: rules.ranking,
            clock: Clock {
                phase: self.phase(),
                start: rules.start.map(|moment| moment.0),
                end: rules.end.map(|moment| moment.0),
                freeze: rules.hides_from(self.records.freeze).map(|moment| moment.0),
            },
            tasks: if is_signed_in && self.sees_tasks() { self.setup.cards() } else { Vec::new() },
            languages: if is_signed_in { self.setup.languages.clone() } else { Vec::new() },
            max_size: rules.max_size,
            has_kit: rules.offers_kit,
            submissions: submissions.map(|one| self.submission_row(one)).collect(),
            messages: self.messages().map(|one| self.message_row(one)).collect(),
            problem: self.live.problem.as_ref().filter(|_| self.is_host()).map(visible_lines),
        }
    }

    fn submission_row(&self, submission: &Submission) -> SubmissionRow {
        let unjudged = Judgement::default();
        let judgement =
            self.judgement(submission).filter(|_| self.takes(submission)).unwrap_or(&unjudged);
        let state = match (judgement.progress, self.live.stages.get(&submission.id)) {
            _ if !self.takes(submission) => State::LeftOut,
            (Progress::Judged, _) => State::Judged,
            (_, Some(Stage::Building)) if judgement.played == 0 => State::Building,
            (_, Some(_)) => State::Playing,
            (Progress::Held, None) => State::Held,
            (Progress::Waiting, None) if judgement.played > 0 => State::Playing,
            (Progress::Waiting, None) => State::Waiting,
        };
        // Under relative scoring, which submission is the best depends on the others' hidden ones.
        let is_relative = |task: usize| self.setup.contest.tasks[task].scoring == Scoring::Relative;
        let is_telling = self.setup.task_called(&submission.task).is_some_and(is_relative);
        let standings = if is_telling { self.standings() } else { &self.live.scored.whole };
        SubmissionRow {
            id: submission.id,
            entrant: visible(&self.records.entrants[submission.entrant].name),
            task: visible(&submission.task),
            time: submission.time.0,
            title: visible(&submission.title),
            language: submission.language.clone(),
            state,
            played: judgement.played,
            accepted: judgement.accepted,
            verdict: judgement.verdict,
            score: judgement.score,
            counts: standings.counting.contains(&submission.id) && state == State::Judged,
            hold: judgement.hold.as_ref().filter(|_| self.is_host()).map(visible_lines),
        }
    }

    fn message_row(&self, message: &Message) -> MessageRow {
        let entrant = |one: usize| &self.records.entrants[one];
        MessageRow {
            id: message.id,
            time: message.time.0,
            sender: message
                .sender
                .map(entrant)
                .map(|one| (visible(&one.name), one.username.clone())),
            recipient: message.recipient.map(|one| visible(&entrant(one).name)),
            reply_to: self.question_of(message),
            task: message.task.as_ref().map(visible),
            text: visible_lines(&message.text),
        }
    }
}
