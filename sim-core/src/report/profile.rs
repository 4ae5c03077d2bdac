//! The totals of a run.

use super::WarpState;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Counters carry the meaning that Nsight Compute gives them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The whole launch: `kernel_cycles` and `launch_cycles`.
    pub cycles: u64,
    /// From the first block's dispatch to the last one's end.
    pub kernel_cycles: u64,
    /// The fixed cost of any launch, which belongs to the host more than to the chip.
    pub launch_cycles: u64,
    /// `kernel_cycles` at the device's clock.
    pub kernel_microseconds: f64,
    /// Present where the figures are extrapolated from a sample: the range of `kernel_cycles`.
    pub estimate: Option<[u64; 2]>,
    pub registers_per_thread: u32,
    pub warp_instructions: u64,
    pub thread_instructions: u64,
    pub achieved_occupancy_percent: f64,
    pub global_load_sectors: u64,
    pub global_store_sectors: u64,
    pub local_load_sectors: u64,
    pub shared_load_wavefronts: u64,
    pub shared_store_wavefronts: u64,
    pub l1_hit_percent: f64,
    pub l2_hit_percent: f64,
    pub dram_read_bytes: u64,
    pub dram_write_bytes: u64,
    /// Each state's share of all warp cycles.
    pub stalls: BTreeMap<WarpState, f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub cycle: u32,
    pub blocks_finished: u64,
    pub blocks: u64,
    pub warp_instructions: u64,
    pub finished: bool,
}
