//! A resident warp, as timing sees it: where it is, and what it waits for.

use crate::isa::LaneMask;
use crate::report::WarpState;
use crate::timing::server::Cycle;

#[derive(Clone, Copy, Debug, Default)]
pub struct Warp {
    /// The next instruction.
    pub pc: u32,
    /// Of the path that it belongs to.
    pub lanes: LaneMask,
    /// The cycle up to which its state is known and counted. It is ready from then on.
    pub accounted: Cycle,
    /// The cycle up to which its time is charged to instructions.
    pub charged: Cycle,
    /// When the load/store unit will have taken the last write that it sent there.
    pub drained: Cycle,
    /// When all its writes will be in L2.
    pub written: Cycle,
    /// When its last write to shared memory will be there for others.
    pub shared_written: Cycle,
    /// How many instructions of the present library routine it has issued.
    pub routine_progress: u16,
    /// In the SM.
    pub number: u8,
    /// The block's slot in the SM, and the warp's number in the block.
    pub slot: u8,
    pub in_block: u8,
    pub partition: u8,
    /// Among the partition's warp slots.
    pub seat: u8,
    pub at_barrier: bool,
    pub finished: bool,
    /// The state that it is in just before `accounted`.
    pub state: WarpState,
}

/// A scoreboard entry: when its result arrives, and from which instruction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pending {
    pub arrives: Cycle,
    pub producer: u32,
}
