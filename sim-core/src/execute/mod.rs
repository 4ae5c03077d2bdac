//! What an instruction does to 32 lanes and to memory. Nothing here knows how long anything takes.

mod arithmetic;
mod bind;
mod block;
mod check;
mod collective;
mod decode;
mod fault;
mod lanes;
mod loop_skipper;
mod machine;
mod memory;
mod paths;
mod printf;

pub use block::Block;
pub use check::{Finding, FindingKind, MAX_FINDINGS, MAX_GLOBAL_SHADOW_BYTES, MAX_SHARED_SHADOW_BYTES};
pub use fault::{Fault, FaultKind, LaunchError, Overrun, Place};
pub use loop_skipper::LoopSkipper;
pub use machine::{Flow, Machine, Step};
pub use memory::{DeviceBuffer, GlobalMemory, LaneAccess, Pattern};

use crate::isa::Program;
use crate::launch::Launch;
use std::sync::Arc;

/// The buffers of one launch may add up to this, since what is not touched is not stored.
pub const MAX_BUFFER_BYTES: u64 = 64 << 30;
/// The global memory that a run may store.
pub const MAX_TOUCHED_BYTES: u64 = 2 << 30;
/// The local memory of all the threads that can be resident at once.
pub const MAX_LOCAL_BYTES: u64 = 1 << 30;
/// `printf` keeps this much, as CUDA's own buffer does.
pub const MAX_PRINTED_BYTES: usize = 1 << 20;
/// The warp instructions after which [`interpret`] gives up.
pub const MAX_INTERPRETED: u32 = 1 << 28;

#[derive(Debug, thiserror::Error)]
pub enum InterpretError {
    #[error(transparent)]
    Launch(#[from] LaunchError),
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
    #[error("the kernel had not finished after {MAX_INTERPRETED} warp instructions")]
    Unfinished,
}

/// Runs a launch without timing: block after block, the warps of each taking turns.
pub fn interpret(program: Arc<Program>, launch: &Launch, check: bool) -> Result<Machine, InterpretError> {
    /// Short enough that a warp spinning on another's flag wastes little.
    const TURN: u32 = 64;
    let mut machine = Machine::new(program, launch, check)?;
    let mut block = machine.new_block();
    let mut steps = 0;
    for index in 0..launch.blocks() {
        machine.start_block(&mut block, index);
        while !block.is_finished() {
            for warp in 0..block.warps() {
                let end = steps + TURN;
                while steps < end && block.can_run(warp) {
                    machine.step(&mut block, warp, steps)?;
                    steps += 1;
                }
            }
            if steps > MAX_INTERPRETED {
                return Err(InterpretError::Unfinished);
            }
        }
    }
    Ok(machine)
}
