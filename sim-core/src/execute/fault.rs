//! Why a launch cannot start, or cannot go on.

use crate::source::Span;
use serde::{Deserialize, Serialize};

/// The arguments do not fit the kernel, or the launch is past one of the simulator's limits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LaunchError(pub String);

/// One thread at one moment of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub span: Span,
    pub cycle: u32,
    /// The block's position in the grid, counting along x first.
    pub block_index: u64,
    pub block: [u32; 3],
    /// Within the block.
    pub warp: u32,
    pub thread: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    OutOfBounds,
    Misaligned,
    Deadlock,
    /// A failed `assert`, or `__trap()`.
    Trap,
    /// The run needs more than [`MAX_TOUCHED_BYTES`](super::MAX_TOUCHED_BYTES).
    MemoryLimit,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("line {}: {message}", place.span.line)]
pub struct Fault {
    pub kind: FaultKind,
    pub place: Place,
    /// Names the thread and the block, but not the line.
    pub message: String,
    pub overrun: Option<Overrun>,
}

/// An access outside the buffer of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overrun {
    /// The buffer's position among the launch's arguments.
    pub argument: u32,
    /// From the buffer's start to the first byte accessed, for the lane that went furthest.
    pub offset_bytes: i64,
    pub bytes: u32,
}

/// The grid and block of a launch, which turn positions into coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

impl Shape {
    pub fn place(&self, span: Span, cycle: u32, block_index: u64, thread: u32) -> Place {
        Place {
            span,
            cycle,
            block_index,
            block: coordinates(block_index, self.grid),
            warp: thread / crate::isa::WARP_SIZE as u32,
            thread: coordinates(thread.into(), self.block),
        }
    }

    /// Such as "thread (3, 1) of block 7", with only the axes that the launch uses.
    pub fn name(&self, place: &Place) -> String {
        let spell = |[x, y, z]: [u32; 3], sides: [u32; 3]| match sides {
            [_, 1, 1] => format!("{x}"),
            [_, _, 1] => format!("({x}, {y})"),
            _ => format!("({x}, {y}, {z})"),
        };
        format!("thread {} of block {}", spell(place.thread, self.block), spell(place.block, self.grid))
    }
}

pub(super) fn coordinates(position: u64, sides: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = sides.map(u64::from);
    let row = position / width;
    [position % width, row % height, row / height].map(|coordinate| coordinate as u32)
}
