//! A SASS-like instruction set: the only thing that the compiler, execution and timing share.

mod flow;
mod instruction;
mod op;
mod print;
mod program;
mod routine;
mod verify;

pub use flow::ControlFlow;
pub use instruction::*;
pub use op::*;
pub use program::*;
pub use routine::*;

pub const WARP_SIZE: usize = 32;

/// One bit for each lane of a warp.
pub type LaneMask = u32;
