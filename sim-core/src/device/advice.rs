//! What to change for more occupancy, and what can grow at no cost. Found by asking the calculator itself.

use super::{DEFAULT_SHARED_BYTES_PER_BLOCK, Demand, Device, Limit, MAX_THREADS_PER_BLOCK};

const WARP: u32 = crate::isa::WARP_SIZE as u32;

/// The most that a kernel can ask for and still keep its blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Headroom {
    pub registers: u32,
    /// Static and dynamic together.
    pub shared_bytes: u32,
}

fn block_sizes() -> impl DoubleEndedIterator<Item = u32> {
    (1..=MAX_THREADS_PER_BLOCK / WARP).map(|warps| warps * WARP)
}

impl Demand {
    /// Dynamic bytes give way first, and static ones beyond their limit become dynamic.
    fn with_shared_bytes(self, bytes: u32) -> Self {
        let static_shared_bytes = self.static_shared_bytes.min(bytes).min(DEFAULT_SHARED_BYTES_PER_BLOCK);
        Self { static_shared_bytes, dynamic_shared_bytes: bytes - static_shared_bytes, ..self }
    }
}

impl Device {
    fn blocks(&self, demand: Demand) -> u32 {
        self.occupancy(&demand).blocks_per_sm
    }

    /// Every size in whole warps that gives the highest occupancy, ascending. Empty where none can run.
    pub fn best_block_sizes(&self, demand: &Demand) -> Vec<u32> {
        let warps = |threads| self.occupancy(&Demand { threads, ..*demand }).warps_per_sm;
        let most = block_sizes().map(warps).max().filter(|&most| most > 0);
        block_sizes().filter(|&threads| Some(warps(threads)) == most).collect()
    }

    /// The nearest demands that fit at least one more block: by a setting, by using less, and by smaller blocks.
    pub fn gains(&self, demand: &Demand) -> Vec<Demand> {
        let wanted = self.blocks(*demand) + 1;
        let gains = |changed: &Demand| self.blocks(*changed) >= wanted;
        let mut carve_outs = (self.shared.carve_outs_kb.iter())
            .map(|&kb| Demand { carve_out_percent: Some(self.shared.percent_for(kb)), ..*demand });
        let smaller = block_sizes().rev().filter(|&threads| threads < demand.threads);
        [
            Some(Demand { opt_in: true, ..*demand }).filter(gains),
            carve_outs.find(gains),
            Limit::ALL.into_iter().try_fold(*demand, |cut, limit| self.cut(limit, cut, wanted)),
            smaller.map(|threads| Demand { threads, ..*demand }).find(gains),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// The least cut in one resource after which that resource allows `wanted` blocks.
    fn cut(&self, limit: Limit, demand: Demand, wanted: u32) -> Option<Demand> {
        let allows = |cut: &Demand| self.occupancy(cut).resource(limit).blocks.is_none_or(|n| n >= wanted);
        match limit {
            _ if allows(&demand) => Some(demand),
            Limit::Warps | Limit::Blocks => None,
            Limit::Registers => (1..=demand.registers.min(self.residency.max_registers_per_thread))
                .rev()
                .map(|registers| Demand { registers, ..demand })
                .find(allows),
            Limit::SharedMemory => {
                let most = demand.shared_bytes().min(self.shared.max_per_block.into()) as u32;
                let steps = (0..=most / self.shared.unit).rev().map(|units| units * self.shared.unit);
                [most].into_iter().chain(steps).map(|bytes| demand.with_shared_bytes(bytes)).find(allows)
            }
            Limit::Barriers => (1..=demand.barriers.min(super::MAX_BARRIERS_PER_BLOCK))
                .rev()
                .map(|barriers| Demand { barriers, ..demand })
                .find(allows),
        }
    }

    /// `None` where no block fits.
    pub fn headroom(&self, demand: &Demand) -> Option<Headroom> {
        let blocks = Some(self.blocks(*demand)).filter(|&blocks| blocks > 0)?;
        let keeps = |grown| self.blocks(grown) >= blocks;
        let registers = (demand.registers..).take_while(|&registers| keeps(Demand { registers, ..*demand }));
        let sizes = ((demand.shared_bytes() as u32).next_multiple_of(self.shared.unit)..)
            .step_by(self.shared.unit as usize)
            .take_while(|&bytes| keeps(demand.with_shared_bytes(bytes)));
        Some(Headroom { registers: registers.last()?, shared_bytes: sizes.last()? })
    }
}
