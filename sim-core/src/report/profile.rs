//! The totals of a run.

use super::{Precision, Setup, Stance, WarpState};
use crate::source::Span;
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
    /// Present where the figures are extrapolated from a sample: the range of `kernel_cycles` that uneven
    /// blocks allow. It ends at `u64::MAX` where no end to the work was found, and the figures are lower bounds.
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
    /// Read, written or updated in L2 at the request of an SM.
    pub l2_sectors: u64,
    pub l1_hit_percent: f64,
    pub l2_hit_percent: f64,
    pub dram_read_bytes: u64,
    pub dram_write_bytes: u64,
    /// Each state's share of all warp cycles.
    pub stalls: BTreeMap<WarpState, f64>,
    /// Each part's work as a share of what it could have done in `kernel_cycles`.
    pub utilisation: BTreeMap<Part, f64>,
    /// Floating-point operations, a multiply-add being two.
    pub operations: BTreeMap<Precision, u64>,
    /// In the order of the listing.
    pub instructions: Vec<InstructionCost>,
}

impl Profile {
    /// Whether simulating all of it takes no more than a second or two.
    pub fn is_quick_to_simulate(&self) -> bool {
        self.warp_instructions.saturating_add(self.l2_sectors) <= 8_000_000
    }

    /// For each line of the main file that has instructions, in order.
    pub fn cost_by_line(&self, setup: &Setup) -> Vec<LineCost> {
        let total = self.instructions.iter().map(|cost| cost.cycles as f64).sum::<f64>().max(1.0);
        let mut lines: Vec<LineCost> = Vec::new();
        for ((index, listed), cost) in (0..).zip(&setup.listing).zip(&self.instructions) {
            // A plain exit mostly waits for the store before it.
            let drains = index > 0 && listed.text.starts_with("EXIT");
            let span = if drains { setup.listing[index as usize - 1].span } else { listed.span };
            let Span { file: 0, line: line @ 1.., .. } = span else { continue };
            let at = lines.partition_point(|other| other.line < line);
            if lines.get(at).is_none_or(|other| other.line != line) {
                lines.insert(at, LineCost { line, share: 0.0, costliest: index });
            }
            lines[at].share += cost.cycles as f64 / total;
            if cost.cycles > self.instructions[lines[at].costliest as usize].cycles {
                lines[at].costliest = index;
            }
        }
        lines
    }

    /// The share of all warp cycles.
    pub fn share_of(&self, stance: Stance) -> f64 {
        self.stalls.iter().filter(|(state, _)| state.stance() == stance).map(|(_, share)| share).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineCost {
    pub line: u32,
    /// Of all warp cycles.
    pub share: f64,
    /// Its instruction with the most of them.
    pub costliest: u32,
}

/// Something in the chip with a rate that can be the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Distributor,
    Schedulers,
    Fma,
    Alu,
    Fp64,
    Sfu,
    Tensor,
    /// With the banks of shared memory and L1.
    LoadStore,
    ConstantCache,
    /// From the SMs to the crossbar.
    Ports,
    L2,
    /// The busiest slice's atomic unit.
    Atomics,
    Dram,
}

impl Part {
    pub fn plain_name(self) -> &'static str {
        self.names().0
    }

    /// Empty where Nsight Compute has no such figure.
    pub fn nsight_name(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Distributor => ("GigaThread engine", ""),
            Self::Schedulers => ("schedulers", "Issue Slots Busy"),
            Self::Fma => ("FP32 units", "FMA pipe"),
            Self::Alu => ("integer units", "ALU pipe"),
            Self::Fp64 => ("FP64 units", "FP64 pipe"),
            Self::Sfu => ("special-function units", "XU pipe"),
            Self::Tensor => ("tensor cores", "Tensor pipe"),
            Self::LoadStore => ("load/store unit", "L1/TEX Throughput"),
            Self::ConstantCache => ("constant cache", "IDC"),
            Self::Ports => ("links from the SMs", "L1 to XBAR"),
            Self::L2 => ("L2", "L2 Throughput"),
            Self::Atomics => ("atomics in L2", "L2 Atomic Input"),
            Self::Dram => ("DRAM", "DRAM Throughput"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InstructionCost {
    pub issued: u64,
    /// Lanes that were on its path.
    pub lanes: u64,
    /// Warp cycles spent at it, or later waiting for its result. Over a kernel they add up to all warp cycles.
    pub cycles: u64,
    /// For memory: its sectors or passes through the banks, and the bytes that its lanes asked for.
    pub pieces: u64,
    pub bytes: u64,
}

impl InstructionCost {
    pub fn map(self, change: impl Fn(u64) -> u64) -> Self {
        let [issued, lanes, cycles, pieces, bytes] =
            [self.issued, self.lanes, self.cycles, self.pieces, self.bytes].map(change);
        Self { issued, lanes, cycles, pieces, bytes }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub cycle: u32,
    pub blocks_finished: u64,
    pub blocks: u64,
    pub warp_instructions: u64,
    pub finished: bool,
}
