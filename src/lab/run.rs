//! What the worker has told of the current job.

use super::feed::{Want, continues};
use super::job::Job;
use super::simulator::Subscription;
use leptos::prelude::*;
use sim_core::report::{Excerpt, Outcome, Profile, Progress, Timeline};
use sim_core::session::{Failure, Setup};
use sim_core::source::{Diagnostic, Span};
use warpscope_worker::{Needs, News, Order, Stretch};

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    /// The kernel or its launch is at fault.
    Job(Failure),
    Worker(&'static str),
    /// By the reader.
    Halted,
}

impl Trouble {
    /// Each cause with its place. That of a refused launch is where the host code makes it.
    pub fn diagnostics(&self, job: &Job) -> Vec<Diagnostic> {
        let site = job.proposal().map(|proposal| &proposal.draft.candidates[proposal.draft.chosen]);
        let site = site.filter(|site| site.launched).map_or(Span::default(), |site| site.span);
        let (span, message) = match self {
            Self::Job(Failure::Launch(message)) => (site, &**message),
            Self::Job(failure) => return failure.diagnostics(),
            Self::Worker(why) => (Span::default(), why.trim_end_matches('.')),
            Self::Halted => (Span::default(), "you ended the run before it had finished"),
        };
        vec![Diagnostic::new(span, message)]
    }
}

#[derive(Clone, Copy)]
pub struct Run {
    /// Outlives a run, so that a slider's effect on occupancy shows without waiting for the worker.
    pub needs: RwSignal<Option<Needs>>,
    pub setup: RwSignal<Option<Setup>>,
    /// An estimate at first, then the exact figures.
    pub profile: RwSignal<Option<Profile>>,
    pub progress: RwSignal<Option<Progress>>,
    /// The cycles around the playhead.
    pub timeline: RwSignal<Option<Timeline>>,
    pub trouble: RwSignal<Option<Trouble>>,
    pub outcome: RwSignal<Option<Outcome>>,
    /// The part of a buffer that was last asked for.
    pub excerpt: RwSignal<Option<Excerpt>>,
    asked: StoredValue<Option<Stretch>>,
    subscription: StoredValue<Option<Subscription>>,
}

impl Run {
    pub fn new() -> Self {
        Self {
            needs: RwSignal::new(None),
            setup: RwSignal::new(None),
            profile: RwSignal::new(None),
            progress: RwSignal::new(None),
            timeline: RwSignal::new(None),
            trouble: RwSignal::new(None),
            outcome: RwSignal::new(None),
            excerpt: RwSignal::new(None),
            asked: StoredValue::new(None),
            subscription: StoredValue::new(None),
        }
    }

    /// Cancels the run, and forgets all that it told.
    pub fn stop(&self) {
        self.subscription.set_value(None);
        self.asked.set_value(None);
        self.setup.set(None);
        self.profile.set(None);
        self.progress.set(None);
        self.timeline.set(None);
        self.trouble.set(None);
        self.outcome.set(None);
        self.excerpt.set(None);
    }

    /// Gives up on the run's end, and keeps what it has told.
    pub fn halt(&self) {
        self.send(Order::Halt);
        self.trouble.set(Some(Trouble::Halted));
    }

    pub fn is_started(&self) -> bool {
        self.subscription.with_value(Option::is_some)
    }

    pub fn start(self, job: &Job) {
        let Some(mut scenario) = job.scenario() else {
            let errors = job.answer.as_deref().and_then(|answer| match answer {
                Ok(proposal) => proposal.draft.launch.clone().err(),
                Err(errors) => Some(errors.clone()),
            });
            errors
                .into_iter()
                .for_each(|errors| self.trouble.set(Some(Trouble::Job(Failure::Compile(errors)))));
            return;
        };
        // Only the lab shows findings.
        scenario.check = cfg!(feature = "lab");
        self.subscription.set_value(Some(Subscription::new(move |news| match news {
            Ok(news) => self.hear(news),
            Err(why) => self.trouble.set(Some(Trouble::Worker(why))),
        })));
        self.send(Order::Start(Box::new(scenario)));
    }

    pub fn send(&self, order: Order) {
        self.subscription.with_value(|subscription| subscription.as_ref().map(|live| live.send(order)));
    }

    /// Asks for the next stretch that `want` lacks, and lets go of what is far behind it.
    pub fn feed(&self, want: &Want) {
        let asked = self.asked.get_value();
        let next = self.timeline.with(|held| want.next(held.as_ref(), asked.as_ref()));
        let Some(next) = next.filter(|_| self.is_started()) else { return };
        let oldest = want.cycles.start.saturating_sub(want.cycles.len() as u32);
        self.timeline.update_untracked(|held| {
            held.iter_mut().filter(|held| continues(held, &next)).for_each(|held| held.forget_before(oldest))
        });
        self.asked.set_value(Some(next.clone()));
        self.send(Order::Watch(next));
    }

    fn hear(&self, news: News) {
        match news {
            News::Compiled(needs) => self.needs.set(Some(needs)),
            News::Setup(setup) => self.setup.set(Some(*setup)),
            News::Progress(progress) => self.progress.set(Some(progress)),
            News::Profile(profile) => self.profile.set(Some(*profile)),
            News::Failed(failure) => self.trouble.set(Some(Trouble::Job(failure))),
            News::Stretch(stretch, timeline) if self.asked.get_value().as_ref() == Some(&stretch) => {
                self.asked.set_value(None);
                self.timeline.update(|held| match held {
                    Some(held) if continues(held, &stretch) => held.extend(*timeline),
                    _ => *held = Some(*timeline),
                });
            }
            News::Outcome(outcome) => self.outcome.set(Some(*outcome)),
            News::Excerpt(excerpt) => self.excerpt.set(Some(*excerpt)),
            News::Stretch(..) | News::Proposed(_) | News::Returned(_) => {}
        }
    }
}
