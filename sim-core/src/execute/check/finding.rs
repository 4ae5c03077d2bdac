//! What the checker reports.

use crate::execute::{Overrun, Place};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

impl Finding {
    pub(super) fn new(kind: FindingKind, place: Place, other: Option<Place>, message: String) -> Self {
        Self { kind, place, other, message, assumed: false, overrun: None }
    }

    /// The files and lines of its two places, or of its only place twice.
    pub(super) fn lines(&self) -> [(u16, u32); 2] {
        [self.place, self.other.unwrap_or(self.place)].map(|place| (place.span.file, place.span.line))
    }
}
