//! One launch on its share of a GPU.

use super::Policy;
use super::counters::Counters;
use super::distributor::{Blocks, Distributor};
use super::plan::Plan;
use crate::device::{Device, Occupancy, Timing};
use crate::execute::Machine;
use crate::isa::Program;
use crate::report::{Profile, Progress, WarpState};
use std::ops::Range;
use std::sync::Arc;

/// A launch, and where it may run.
pub struct Placement<'a> {
    pub program: &'a Program,
    pub machine: Machine,
    pub blocks: Blocks,
    pub occupancy: &'a Occupancy,
    pub sms: Range<u32>,
    /// Which of the GPU's memory systems it uses.
    pub memory: usize,
}

/// How a job's SMs are set up.
#[derive(Clone, Copy, Debug)]
pub struct SmShape {
    pub schedulers: usize,
    pub issue_width: usize,
    pub policy: Policy,
    pub max_warps: u32,
    pub blocks: usize,
    pub warps_per_block: usize,
    pub l1_bytes: u32,
    /// Each warp's local memory, in lines.
    pub local_lines: u32,
    /// A block's shared and local memory.
    pub private_bytes: usize,
}

#[derive(Clone)]
pub struct Job {
    pub machine: Machine,
    pub(super) plan: Arc<Plan>,
    pub(super) shape: SmShape,
    pub(super) distributor: Distributor,
    pub(super) counters: Counters,
    pub(super) sms: Range<u32>,
    pub(super) memory: usize,
    registers: u32,
}

impl Job {
    pub(super) fn new(placement: Placement, device: &Device, timing: &Timing, policy: Policy) -> Self {
        let Placement { program, machine, blocks, occupancy, sms, memory } = placement;
        let shared_bytes = occupancy.shared_memory.allotted_per_block;
        let threads = occupancy.warps_per_block as usize * crate::isa::WARP_SIZE;
        let shape = SmShape {
            schedulers: device.units.schedulers as usize,
            issue_width: device.units.issue_width as usize,
            policy,
            max_warps: device.residency.warps,
            blocks: occupancy.blocks_per_sm as usize,
            warps_per_block: occupancy.warps_per_block as usize,
            l1_bytes: device.l1_bytes(occupancy),
            local_lines: program.local_bytes.div_ceil(4),
            private_bytes: shared_bytes as usize + threads * program.local_bytes as usize,
        };
        Self {
            machine,
            plan: Arc::new(Plan::new(program, device, timing)),
            shape,
            distributor: Distributor::new(blocks, sms.clone(), occupancy.blocks_per_sm, &timing.launch),
            counters: Counters {
                instructions: vec![Default::default(); program.instructions.len()],
                ..Counters::default()
            },
            sms,
            memory,
            registers: program.registers,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.distributor.finished == self.distributor.blocks
    }

    /// `now` is how far the GPU has been simulated.
    pub(super) fn progress(&self, now: u32) -> Progress {
        Progress {
            cycle: if self.is_finished() { self.distributor.end } else { now },
            blocks_finished: self.distributor.finished,
            blocks: self.distributor.blocks,
            warp_instructions: self.counters.warp_instructions,
            finished: self.is_finished(),
        }
    }

    pub(super) fn profile(&self, now: u32, device: &Device, timing: &Timing) -> Profile {
        let counters = &self.counters;
        let kernel_cycles = u64::from(self.progress(now).cycle);
        let warp_cycles = counters.states.iter().sum::<u64>().max(1) as f64;
        let slot_cycles = counters.sm_active_cycles.max(1) as f64 * f64::from(self.shape.max_warps);
        let share = |state: WarpState| (state, counters.states[state as usize] as f64 / warp_cycles);
        Profile {
            cycles: kernel_cycles + u64::from(timing.launch.fixed_cost),
            kernel_cycles,
            launch_cycles: timing.launch.fixed_cost.into(),
            kernel_microseconds: kernel_cycles as f64 / f64::from(device.clock_mhz),
            estimate: None,
            registers_per_thread: self.registers,
            warp_instructions: counters.warp_instructions,
            thread_instructions: counters.instructions.iter().map(|cost| cost.lanes).sum(),
            achieved_occupancy_percent: (100.0 * warp_cycles / slot_cycles).min(100.0),
            global_load_sectors: counters.global_load_sectors,
            global_store_sectors: counters.global_store_sectors,
            local_load_sectors: counters.local_load_sectors,
            shared_load_wavefronts: counters.shared_load_wavefronts,
            shared_store_wavefronts: counters.shared_store_wavefronts,
            l2_sectors: counters.l2.asked,
            l1_hit_percent: counters.l1.percent(),
            l2_hit_percent: counters.l2.percent(),
            dram_read_bytes: counters.dram_read_bytes,
            dram_write_bytes: counters.dram_write_bytes,
            stalls: WarpState::ALL.into_iter().map(share).collect(),
            utilisation: Default::default(),
            operations: Default::default(),
            instructions: counters.instructions.clone(),
        }
    }
}
