//! How many blocks fit on an SM at once, by the rules of NVIDIA's occupancy calculator.

use super::{DEFAULT_SHARED_BYTES_PER_BLOCK, Device, KB, MAX_THREADS_PER_BLOCK};
use serde::{Deserialize, Serialize};

const WARP: u32 = crate::isa::WARP_SIZE as u32;
pub(super) const MAX_BARRIERS_PER_BLOCK: u32 = 16;

/// What one block asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demand {
    pub threads: u32,
    /// For each thread; 0 sets no limit.
    pub registers: u32,
    pub static_shared_bytes: u32,
    pub dynamic_shared_bytes: u32,
    pub barriers: u32,
    /// Whether the program has opted in to more than 48 KB of shared memory.
    pub opt_in: bool,
    /// The preferred size of shared memory, as a percentage of the largest.
    pub carve_out_percent: Option<u32>,
}

impl Demand {
    /// With one barrier, no preferred carve-out, and the opt-in if it is needed.
    pub fn new(threads: u32, registers: u32, shared_bytes: u32) -> Self {
        Self {
            threads,
            registers,
            static_shared_bytes: 0,
            dynamic_shared_bytes: shared_bytes,
            barriers: 1,
            opt_in: true,
            carve_out_percent: None,
        }
    }

    pub(super) fn shared_bytes(&self) -> u64 {
        u64::from(self.static_shared_bytes) + u64::from(self.dynamic_shared_bytes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Warps,
    Blocks,
    Registers,
    SharedMemory,
    Barriers,
}

impl Limit {
    pub const ALL: [Self; 5] =
        [Self::Warps, Self::Blocks, Self::Registers, Self::SharedMemory, Self::Barriers];

    /// Completes "limited by …".
    pub fn name(self) -> &'static str {
        match self {
            Self::Warps => "warp slots",
            Self::Blocks => "block slots",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
            Self::Barriers => "barriers",
        }
    }
}

/// One resource of an SM, in threads, blocks, registers, bytes or barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    pub capacity: u32,
    pub asked_per_block: u32,
    /// After rounding, and with whatever the system keeps.
    pub allotted_per_block: u32,
    /// The blocks that this resource alone allows; `None` where it sets no limit.
    pub blocks: Option<u32>,
    /// By all resident blocks. `used`, `wasted` and `left` add up to `capacity`.
    pub used: u32,
    pub wasted: u32,
    pub left: u32,
}

impl Resource {
    fn new(capacity: u32, asked: u64, allotted: u64) -> Self {
        let [asked_per_block, allotted_per_block] =
            [asked, allotted].map(|n| n.try_into().unwrap_or(u32::MAX));
        let blocks = capacity.checked_div(allotted_per_block);
        Self { capacity, asked_per_block, allotted_per_block, blocks, ..Self::default() }
    }

    fn holding(self, blocks: u32) -> Self {
        let (used, allotted) = (blocks * self.asked_per_block, blocks * self.allotted_per_block);
        Self { used, wasted: allotted - used, left: self.capacity - allotted, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occupancy {
    pub blocks_per_sm: u32,
    pub warps_per_block: u32,
    pub warps_per_sm: u32,
    pub percent: f64,
    /// Every limit that binds.
    pub limited_by: Vec<Limit>,
    /// Why the launch cannot run, where `blocks_per_sm` is 0.
    pub reason: Option<String>,
    /// Counted in threads, so that the idle lanes of a partial warp are waste.
    pub warp_slots: Resource,
    pub block_slots: Resource,
    pub registers: Resource,
    /// Its capacity is `carve_out_bytes`.
    pub shared_memory: Resource,
    pub barriers: Resource,
    pub carve_out_bytes: u32,
    /// Whether the block has more shared memory than it could without the opt-in.
    pub uses_opt_in: bool,
}

impl Occupancy {
    pub fn resource(&self, limit: Limit) -> &Resource {
        match limit {
            Limit::Warps => &self.warp_slots,
            Limit::Blocks => &self.block_slots,
            Limit::Registers => &self.registers,
            Limit::SharedMemory => &self.shared_memory,
            Limit::Barriers => &self.barriers,
        }
    }
}

impl Device {
    /// The driver gives shared memory the least that keeps the occupancy, and L1 the rest.
    pub fn l1_bytes(&self, occupancy: &Occupancy) -> u32 {
        let needed = occupancy.shared_memory.allotted_per_block * occupancy.blocks_per_sm;
        self.shared.l1_bytes(self.shared.carve_out_for(needed.into()))
    }

    pub fn occupancy(&self, demand: &Demand) -> Occupancy {
        let warps_per_block = demand.threads.div_ceil(WARP);
        let lanes = u64::from(warps_per_block) * u64::from(WARP);
        let barriers = self.residency.barriers.map_or(0, |_| demand.barriers.into());
        let mut resources = [
            Resource::new(self.residency.warps * WARP, demand.threads.into(), lanes),
            Resource::new(self.residency.blocks, 1, 1),
            self.registers(demand),
            self.shared_memory(demand),
            Resource::new(self.residency.barriers.unwrap_or(0), barriers, barriers),
        ];
        let mut reason = None;
        for (limit, resource) in Limit::ALL.into_iter().zip(&mut resources) {
            if let Some(refusal) = self.refusal(limit, demand) {
                resource.blocks = Some(0);
                reason.get_or_insert(refusal);
            }
        }
        let blocks = resources.iter().filter_map(|resource| resource.blocks).min().unwrap_or(0);
        let resources = resources.map(|resource| resource.holding(blocks));
        let binding =
            Limit::ALL.into_iter().zip(resources).filter(|(_, resource)| resource.blocks == Some(blocks));
        let [warp_slots, block_slots, registers, shared_memory, barriers] = resources;
        Occupancy {
            blocks_per_sm: blocks,
            warps_per_block,
            warps_per_sm: blocks * warps_per_block,
            percent: 100.0 * f64::from(blocks * warps_per_block) / f64::from(self.residency.warps),
            limited_by: binding.map(|(limit, _)| limit).collect(),
            reason,
            warp_slots,
            block_slots,
            registers,
            shared_memory,
            barriers,
            carve_out_bytes: shared_memory.capacity,
            uses_opt_in: blocks > 0 && demand.shared_bytes() > DEFAULT_SHARED_BYTES_PER_BLOCK.into(),
        }
    }

    /// Why one resource cannot hold even a single block.
    pub(super) fn refusal(&self, limit: Limit, demand: &Demand) -> Option<String> {
        match limit {
            Limit::Warps => thread_refusal(demand),
            Limit::Blocks => None,
            Limit::Registers => self.register_refusal(demand),
            Limit::SharedMemory => self.shared_refusal(demand),
            Limit::Barriers => barrier_refusal(demand),
        }
    }

    pub(super) fn register_unit(&self, registers_per_thread: u32) -> u32 {
        let fermi_rounds_further = self.compute_capability < 30
            && matches!(registers_per_thread, 21 | 22 | 29 | 30 | 37 | 38 | 45 | 46);
        if fermi_rounds_further { 128 } else { self.residency.register_unit }
    }

    pub fn registers_per_warp(&self, registers_per_thread: u32) -> u32 {
        let unit = self.register_unit(registers_per_thread);
        (registers_per_thread.min(u16::MAX.into()) * WARP).next_multiple_of(unit)
    }

    /// The warps that the register file holds when it is split into `partitions`.
    pub(super) fn warps_in_registers(&self, registers_per_thread: u32, partitions: u32) -> Option<u32> {
        let partition = self.residency.registers / partitions;
        Some(partition.checked_div(self.registers_per_warp(registers_per_thread))? * partitions)
    }

    fn registers(&self, demand: &Demand) -> Resource {
        let warps = demand.threads.div_ceil(WARP);
        let asked = u64::from(demand.threads) * u64::from(demand.registers);
        let allotted = u64::from(warps) * u64::from(self.registers_per_warp(demand.registers));
        let room = self.warps_in_registers(demand.registers, self.residency.register_partitions);
        let blocks = room.and_then(|room| room.checked_div(warps));
        Resource { blocks, ..Resource::new(self.residency.registers, asked, allotted) }
    }

    fn register_refusal(&self, demand: &Demand) -> Option<String> {
        let (registers, most) = (demand.registers, self.residency.max_registers_per_thread);
        if registers > most {
            return Some(format!("a thread asks for {registers} registers, and the limit is {most}"));
        }
        // P100 refuses what the other Pascal chips, with their four partitions, would refuse.
        let partitions = if self.compute_capability == 60 { 4 } else { self.residency.register_partitions };
        let room = self.warps_in_registers(registers, partitions)?;
        let warps = demand.threads.div_ceil(WARP);
        (warps > room).then(|| {
            format!(
                "a block has {warps} warps, and at {registers} registers a thread the SM's {} registers hold \
                 only {room}; use fewer registers, or at most {} threads",
                self.residency.registers,
                room * WARP
            )
        })
    }

    fn shared_memory(&self, demand: &Demand) -> Resource {
        let asked = demand.shared_bytes();
        let allotted =
            (asked + u64::from(self.shared.reserved_per_block)).next_multiple_of(self.shared.unit.into());
        let preferred = self.shared.preferred_carve_out(demand.carve_out_percent.unwrap_or(100));
        let capacity = match self.compute_capability {
            _ if allotted <= preferred.into() => preferred,
            ..70 => self.shared.max_per_sm(),
            70.. => self.shared.carve_out_for(allotted),
        };
        Resource::new(capacity, asked, allotted)
    }

    fn shared_refusal(&self, demand: &Demand) -> Option<String> {
        let (asked, most) = (demand.shared_bytes(), self.shared.max_per_block);
        let default = DEFAULT_SHARED_BYTES_PER_BLOCK;
        let (bytes, kind, limit, advice) = if demand.static_shared_bytes > default {
            (
                demand.static_shared_bytes.into(),
                "static ",
                default,
                "; more must be dynamic (extern __shared__)",
            )
        } else if asked > most.into() {
            (asked, "", most, "")
        } else if asked > default.into() && !demand.opt_in {
            (asked, "", default, " without the opt-in, cudaFuncAttributeMaxDynamicSharedMemorySize")
        } else {
            return None;
        };
        Some(format!(
            "a block asks for {bytes} bytes of {kind}shared memory, and the limit on the {} is {limit} ({} KB){advice}",
            self.name,
            limit / KB
        ))
    }
}

fn thread_refusal(demand: &Demand) -> Option<String> {
    match demand.threads {
        0 => Some("a block has 0 threads, and needs at least 1".into()),
        1..=MAX_THREADS_PER_BLOCK => None,
        threads => Some(format!("a block has {threads} threads, and the limit is {MAX_THREADS_PER_BLOCK}")),
    }
}

fn barrier_refusal(demand: &Demand) -> Option<String> {
    (demand.barriers > MAX_BARRIERS_PER_BLOCK).then(|| {
        format!("a block uses {} barriers, and the limit is {MAX_BARRIERS_PER_BLOCK}", demand.barriers)
    })
}
