//! GPUs as data, and how many blocks fit on their SMs.

mod advice;
mod arithmetic;
mod catalogue;
mod compiler_log;
mod floor_plan;
mod lookup;
mod multiprocessors;
mod occupancy;
mod shape;
mod timing;

pub use advice::Headroom;
pub use arithmetic::{Step, Working};
pub use catalogue::DEVICES;
pub use compiler_log::{LARGEST_LOG, LogError, LoggedKernel, read_log};
pub use floor_plan::*;
pub use lookup::UnknownDevice;
pub use occupancy::*;
pub use timing::*;

use serde::Serialize;

pub const KB: u32 = 1024;
pub const MAX_THREADS_PER_BLOCK: u32 = 1024;
/// What a block may have without the opt-in, and the most that it may declare statically.
pub const DEFAULT_SHARED_BYTES_PER_BLOCK: u32 = 48 * KB;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Device {
    pub id: &'static str,
    pub name: &'static str,
    pub architecture: &'static str,
    pub die: &'static str,
    pub year: u32,
    /// 90 for 9.0.
    pub compute_capability: u32,
    /// The boost clock of the SMs.
    pub clock_mhz: u32,
    pub full_die: Clusters,
    pub enabled: Clusters,
    pub units: Units,
    pub residency: Residency,
    pub shared: SharedMemory,
    pub l2_bytes: u32,
    pub dram: Dram,
    pub standing: Standing,
    pub sources: Sources,
}

/// Fermi has no TPCs; there, each SM counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Clusters {
    pub gpcs: u32,
    pub tpcs: u32,
    pub sms: u32,
}

/// The execution units of one SM, in lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Units {
    pub schedulers: u32,
    /// Instructions that one scheduler can issue in a cycle.
    pub issue_width: u32,
    pub fp32: u32,
    pub int32: u32,
    /// Whether the integer lanes are among the FP32 lanes, and not beside them.
    pub int32_shares_fp32: bool,
    pub fp64: u32,
    pub sfu: u32,
    pub load_store: u32,
    pub tensor_cores: u32,
    /// Dense FP16 operations in a clock, a multiply-add being two, when accumulating in FP16.
    pub tensor_ops_fp16: u32,
    /// The same when accumulating in FP32.
    pub tensor_ops_fp32: u32,
}

/// What one SM can hold at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Residency {
    pub warps: u32,
    pub blocks: u32,
    pub registers: u32,
    pub max_registers_per_thread: u32,
    /// A warp's registers are allotted in multiples of this.
    pub register_unit: u32,
    /// The register file has this many equal parts, and a warp must fit inside one.
    pub register_partitions: u32,
    /// Where barriers come from a pool that can run out.
    pub barriers: Option<u32>,
}

/// One SM's shared memory and L1 cache, in bytes unless named otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct SharedMemory {
    pub l1: L1,
    /// The sizes that shared memory can take, ascending.
    pub carve_outs_kb: &'static [u32],
    /// With the opt-in, where there is one.
    pub max_per_block: u32,
    pub unit: u32,
    /// Kept by the system, on top of what each block asks for.
    pub reserved_per_block: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum L1 {
    /// One array of this size holds both, and L1 gets what shared memory leaves.
    Combined(u32),
    Separate(u32),
}

impl SharedMemory {
    pub fn max_per_sm(&self) -> u32 {
        self.carve_outs_kb.last().map_or(0, |kb| kb * KB)
    }

    pub fn l1_bytes(&self, carve_out_bytes: u32) -> u32 {
        match self.l1 {
            L1::Combined(bytes) => bytes.saturating_sub(carve_out_bytes),
            L1::Separate(bytes) => bytes,
        }
    }

    /// The size that a preference for `percent` of the largest selects.
    pub fn preferred_carve_out(&self, percent: u32) -> u32 {
        self.carve_out_for((self.max_per_sm() * percent.min(100) / 100).into())
    }

    /// The largest percentage that selects the size of `kb`.
    pub fn percent_for(&self, kb: u32) -> u32 {
        kb * KB * 100 / self.max_per_sm()
    }

    /// The smallest size that holds `bytes`, or else the largest.
    pub fn carve_out_for(&self, bytes: u64) -> u32 {
        let mut sizes = self.carve_outs_kb.iter().map(|kb| kb * KB);
        sizes.find(|&size| u64::from(size) >= bytes).unwrap_or(self.max_per_sm())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Dram {
    pub kind: &'static str,
    pub megabytes: u32,
    /// The peak, in powers of ten.
    pub gigabytes_per_second: f64,
}

/// How far a simulation of the device can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Standing {
    CheckedAgainstHardware,
    PublishedFigures,
    MadeUp,
}

impl Standing {
    pub fn description(self) -> &'static str {
        match self {
            Self::CheckedAgainstHardware => "checked against hardware",
            Self::PublishedFigures => "from published figures, not checked against hardware",
            Self::MadeUp => "a small made-up GPU",
        }
    }
}

/// Where each group of figures comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Sources {
    pub chip: Citation,
    pub units: Citation,
    /// Residency limits, shared memory and L1.
    pub limits: Citation,
    pub memory: Citation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Citation {
    pub trust: Trust,
    /// Also names any figure of the group that deserves less trust.
    pub source: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Trust {
    /// Read in NVIDIA's own header or document.
    Primary,
    /// Read in somebody's quotation or listing.
    SecondHand,
    Invented,
}

impl Device {
    pub fn sms(&self) -> u32 {
        self.enabled.sms
    }

    /// Such as `9.0`.
    pub fn compute_capability_text(&self) -> String {
        format!("{}.{}", self.compute_capability / 10, self.compute_capability % 10)
    }

    pub fn peak_fp32_teraflops(&self) -> f64 {
        f64::from(2 * self.units.fp32 * self.sms()) * f64::from(self.clock_mhz) / 1e6
    }
}
