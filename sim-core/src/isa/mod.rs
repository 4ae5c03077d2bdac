//! A SASS-like instruction set: the only thing that the compiler, execution and timing share.

mod instruction;
mod op;
mod program;

pub use instruction::*;
pub use op::*;
pub use program::*;

pub const WARP_SIZE: usize = 32;

/// One bit for each lane of a warp.
pub type LaneMask = u32;
