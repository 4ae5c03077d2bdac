//! A bounded stretch of a run: the whole chip's blocks, and one SM cycle by cycle.

use super::{Banking, Effect, Journey, WarpState};
use crate::isa::{LaneMask, Space};
use serde::{Deserialize, Serialize};

/// The cycles `from..to`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub from: u32,
    pub to: u32,
    /// Whether the launch ends at `to`.
    pub last: bool,
    pub watched_sm: u32,
    /// Whether the warps come with their [`WarpTrack::effects`].
    pub has_effects: bool,
    /// Blocks leave in index order, so those below this that have no visit here are finished.
    pub blocks_dispatched_before: u64,
    /// Every block that is on any SM during the stretch, in index order.
    pub visits: Vec<BlockVisit>,
    /// Every warp that is on the watched SM during the stretch.
    pub warps: Vec<WarpTrack>,
    /// The watched SM's memory instructions that are under way during the stretch, in order of issue.
    pub trips: Vec<MemoryTrip>,
    pub activity: Vec<Activity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockVisit {
    /// Along x, then y, then z.
    pub block: u64,
    pub sm: u32,
    /// Which of the SM's resident blocks this is.
    pub slot: u32,
    /// When the distributor sends it, when its warps start, and when the last has finished (if known yet).
    pub dispatched: u32,
    pub started: u32,
    pub retired: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WarpTrack {
    pub block: u64,
    pub warp_in_block: u32,
    pub scheduler: u32,
    /// Among its scheduler's warp slots.
    pub slot: u32,
    /// In order and without gaps. The first and last may reach outside the timeline.
    pub spells: Vec<Spell>,
    /// In order, starting with those of earlier cycles that still show.
    pub effects: Vec<Effect>,
}

/// The cycles `from..to`, which a warp spends in one state at one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spell {
    pub from: u32,
    pub to: u32,
    pub state: WarpState,
    /// The instruction that issues, or that waits to.
    pub instruction: u32,
    /// The lanes on the path that the instruction belongs to.
    pub lanes: LaneMask,
    /// The instruction whose result the warp waits for.
    pub awaited: Option<Issue>,
}

/// One execution of an instruction by a warp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issue {
    pub instruction: u32,
    pub cycle: u32,
}

/// The furthest place that an access had to go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    Shared,
    Constant,
    L1,
    L2,
    Dram,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryTrip {
    pub block: u64,
    pub warp_in_block: u32,
    pub issue: Issue,
    pub space: Space,
    pub writes: bool,
    pub level: Level,
    pub done: u32,
    pub journey: Journey,
    pub banking: Banking,
    /// 32-byte sectors, or passes through the banks for shared memory.
    pub pieces: u32,
    pub lanes: LaneMask,
    pub bytes_per_lane: u8,
    pub addresses: [u64; 32],
}

/// What the chip did in the cycles `from..to`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub from: u32,
    pub to: u32,
    /// For each SM, the share of its issue slots that were used.
    pub issue_share: Vec<f32>,
    /// Shares of peak bandwidth.
    pub l2_share: f32,
    pub dram_share: f32,
}
