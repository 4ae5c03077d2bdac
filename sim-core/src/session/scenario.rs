//! Everything that decides a run. Equal scenarios give equal cycles and values, on every target.

use super::WhatIf;
use crate::launch::Launch;
use crate::source::Source;
use crate::timing::Policy;
use serde::{Deserialize, Serialize};

/// A twentieth of a second on an H100, and a few seconds of simulation for a single warp.
pub const DEFAULT_CYCLE_LIMIT: u32 = 100_000_000;
/// Cycles are counted in 32 bits, with room for what is still in flight.
pub const MAX_CYCLE_LIMIT: u32 = 4_000_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub source: Source,
    pub launch: Launch,
    pub device: String,
    pub overrides: Overrides,
    /// Whether to look for races and the like, which slows the simulation but changes no cycle.
    pub check: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    pub policy: Policy,
    /// Registers for each thread. Below what the kernel needs, it is compiled again under this cap.
    pub reserved_registers: Option<u32>,
    /// Added to what each block needs.
    pub extra_shared_bytes: u32,
    pub cycle_limit: u32,
    pub what_if: WhatIf,
}

impl Default for Overrides {
    fn default() -> Self {
        Self {
            policy: Policy::default(),
            reserved_registers: None,
            extra_shared_bytes: 0,
            cycle_limit: DEFAULT_CYCLE_LIMIT,
            what_if: WhatIf::default(),
        }
    }
}
