//! What the checker reports.

use crate::execute::{Overrun, Place};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    OutOfBounds,
    Misaligned,
    Race,
    DivergentBarrier,
    Uninitialized,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    /// The line to look at first, and the thread and moment at which it ran.
    pub place: Place,
    /// The other access of a race, or the access made by a thread that went past a barrier.
    pub other: Option<Place>,
    /// Names the threads and any other line, and says what to change.
    pub message: String,
    /// Whether it may come from data or sizes that were assumed. The message then says so.
    pub assumed: bool,
    pub overrun: Option<Overrun>,
}
