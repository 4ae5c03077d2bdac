//! What is counted during every run.

use crate::report::{InstructionCost, WarpState};

#[derive(Clone, Debug, Default)]
pub struct Counters {
    pub warp_instructions: u64,
    pub instructions: Vec<InstructionCost>,
    /// Warp cycles in each state.
    pub states: [u64; WarpState::ALL.len()],
    /// Summed over the SMs: cycles with a block resident.
    pub sm_active_cycles: u64,
    pub global_load_sectors: u64,
    pub global_store_sectors: u64,
    pub local_load_sectors: u64,
    pub shared_load_wavefronts: u64,
    pub shared_store_wavefronts: u64,
    pub l1: HitRate,
    pub l2: HitRate,
    pub dram_read_bytes: u64,
    pub dram_write_bytes: u64,
}

/// In sectors.
#[derive(Clone, Copy, Debug, Default)]
pub struct HitRate {
    pub asked: u64,
    pub missed: u64,
}

impl HitRate {
    /// Each argument has a bit for each sector of a line.
    #[inline]
    pub fn count(&mut self, asked: u8, missed: u8) {
        self.asked += u64::from(asked.count_ones());
        self.missed += u64::from(missed.count_ones());
    }

    pub fn percent(self) -> f64 {
        100.0 * (self.asked - self.missed) as f64 / self.asked.max(1) as f64
    }
}

/// The totals whose change over an epoch is its activity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub issued: u64,
    pub l2_sectors: u64,
    pub dram_bytes: u64,
}

impl Tally {
    #[inline]
    pub fn of(counters: &Counters) -> Self {
        let dram_bytes = counters.dram_read_bytes + counters.dram_write_bytes;
        Self { issued: counters.warp_instructions, l2_sectors: counters.l2.asked, dram_bytes }
    }

    pub fn since(self, before: Self) -> Self {
        let (issued, l2_sectors) = (self.issued - before.issued, self.l2_sectors - before.l2_sectors);
        Self { issued, l2_sectors, dram_bytes: self.dram_bytes - before.dram_bytes }
    }
}
