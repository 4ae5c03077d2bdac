//! What a resident warp is doing in a cycle.

use serde::{Deserialize, Serialize};

/// A warp is in exactly one state in each cycle. The variants are Nsight Compute's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WarpState {
    Selected,
    NotSelected,
    LongScoreboard,
    ShortScoreboard,
    Wait,
    MathPipeThrottle,
    LgThrottle,
    MioThrottle,
    DispatchStall,
    Barrier,
    Membar,
    BranchResolving,
    #[default]
    NoInstruction,
    ImcMiss,
    Drain,
}

impl WarpState {
    pub const ALL: [Self; 15] = [
        Self::Selected,
        Self::NotSelected,
        Self::LongScoreboard,
        Self::ShortScoreboard,
        Self::Wait,
        Self::MathPipeThrottle,
        Self::LgThrottle,
        Self::MioThrottle,
        Self::DispatchStall,
        Self::Barrier,
        Self::Membar,
        Self::BranchResolving,
        Self::NoInstruction,
        Self::ImcMiss,
        Self::Drain,
    ];

    pub fn nsight_name(self) -> &'static str {
        self.names().0
    }

    /// Completes "The warp is …".
    pub fn plain_name(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Selected => ("Selected", "issuing"),
            Self::NotSelected => ("Not Selected", "ready, waiting its turn"),
            Self::LongScoreboard => ("Long Scoreboard", "waiting for memory"),
            Self::ShortScoreboard => ("Short Scoreboard", "waiting for shared memory or a slow unit"),
            Self::Wait => ("Wait", "waiting for its last result"),
            Self::MathPipeThrottle => ("Math Pipe Throttle", "waiting for a busy arithmetic unit"),
            Self::LgThrottle => ("LG Throttle", "waiting for room in the memory queue"),
            Self::MioThrottle => ("MIO Throttle", "waiting for room in the shared-memory queue"),
            Self::DispatchStall => ("Dispatch Stall", "waiting for a register port"),
            Self::Barrier => ("Barrier", "waiting at a barrier"),
            Self::Membar => ("Membar", "waiting at a memory fence"),
            Self::BranchResolving => ("Branch Resolving", "waiting for a branch"),
            Self::NoInstruction => ("No Instruction", "fetching instructions"),
            Self::ImcMiss => ("IMC Miss", "fetching constants"),
            Self::Drain => ("Drain", "finishing"),
        }
    }
}
