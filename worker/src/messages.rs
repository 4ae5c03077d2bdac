//! What the page and the worker say to each other.

use crate::Needs;
use serde::{Deserialize, Serialize};
use sim_core::report::{Profile, Progress, Timeline};
use sim_core::session::{Failure, Scenario, Setup};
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
    Stop,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    pub sm: u32,
    pub cycles: Range<u32>,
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
