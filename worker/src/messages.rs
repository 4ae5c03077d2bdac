//! What the page and the worker say to each other.

use crate::{Errand, Needs, Returned};
use serde::{Deserialize, Serialize};
use sim_core::launch::Launch;
use sim_core::launch::discover::{Choices, Proposal};
use sim_core::report::{Excerpt, Look, Outcome, Profile, Progress, Timeline};
use sim_core::session::{Failure, Scenario, Setup};
use sim_core::source::{Diagnostic, Source};
use std::ops::Range;

/// Never used twice, so a reply to a cancelled run finds nobody listening.
pub type RunId = u32;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub run: RunId,
    pub order: Order,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Start(Box<Scenario>),
    /// Replaces any stretch that was asked for before.
    Watch(Stretch),
    /// Suspends or resumes the work, for a figure that nobody can see.
    Hold(bool),
    /// Asks for part of a buffer, in place of any that was asked for before.
    Look(Look),
    /// Gives up on the totals, and tells the outcome so far. The run can still be watched.
    Halt,
    /// Takes the place of `Start`: the only news is `Proposed`.
    Propose(Box<Question>),
    /// Takes the place of `Start`: the only news is `Returned` or `Failed`.
    Errand(Box<Scenario>, Errand),
    Stop,
}

/// How should this source be launched?
#[derive(Serialize, Deserialize)]
pub struct Question {
    pub source: Source,
    pub device: String,
    pub choices: Choices,
    /// The launch that the source had before it was edited.
    pub inherited: Launch,
    /// A launch file may pass a buffer as another type. For an example, that means an edit has outgrown its launch.
    pub may_cast: bool,
}

pub type Answer = Result<Proposal, Vec<Diagnostic>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    pub sm: u32,
    pub cycles: Range<u32>,
    /// Whether to send what each instruction did to its lanes.
    pub effects: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub run: RunId,
    pub news: News,
}

#[derive(Serialize, Deserialize)]
pub enum News {
    /// Comes first, even where the launch is then refused.
    Compiled(Needs),
    Setup(Box<Setup>),
    Stretch(Stretch, Box<Timeline>),
    /// An estimate, and later the exact figures.
    Profile(Box<Profile>),
    Progress(Progress),
    Failed(Failure),
    Returned(Returned),
    /// Of a checked run: whenever more is found, and at its end.
    Outcome(Box<Outcome>),
    Excerpt(Box<Excerpt>),
    Proposed(Box<Answer>),
}

macro_rules! message {
    ($message:ty) => {
        impl $message {
            pub fn encode(&self) -> Vec<u8> {
                postcard::to_allocvec(self).expect("every message is plain data")
            }

            pub fn decode(bytes: &[u8]) -> Option<Self> {
                postcard::from_bytes(bytes).ok()
            }
        }
    };
}

message!(Request);
message!(Reply);
