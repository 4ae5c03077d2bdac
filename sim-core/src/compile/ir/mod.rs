//! The SSA form between lowering and instruction selection. Make it with a [`Builder`].

mod builder;
mod fold;
mod function;
mod graph;
mod loops;
mod op;
mod print;
mod verify;

pub use builder::Builder;
pub use fold::fold;
pub use function::*;
pub use graph::Graph;
pub use loops::{Loop, Loops};
pub use op::*;
