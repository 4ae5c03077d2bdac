//! The simulator as the page sees it: the messages, and the engine that answers them in slices.

mod engine;
mod errand;
mod messages;
mod needs;
mod task;

pub use engine::Engine;
pub use errand::{Errand, Returned};
pub use messages::*;
pub use needs::Needs;

/// The messages have no versions, so the page and the worker must be of one build.
pub const BUILD: &str = env!("WARPSCOPE_BUILD");
