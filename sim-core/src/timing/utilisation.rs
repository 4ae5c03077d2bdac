//! How full each part of the chip was.

use super::Gpu;
use super::plan::{Cost, Unit};
use super::server::{TICKS_PER_CYCLE, Ticks, ticks};
use crate::report::Part;
use std::collections::BTreeMap;

/// How long an instruction holds a part that each partition has to itself.
fn ticks_in(part: Part, cost: &Cost) -> Ticks {
    match (part, cost.unit) {
        (Part::Schedulers, _) => TICKS_PER_CYCLE,
        (Part::Fma, Unit::Fp32 | Unit::FmaHeavy) | (Part::Alu, Unit::Alu) | (Part::Fp64, Unit::Fp64) => {
            cost.interval
        }
        (Part::Sfu, Unit::Sfu) | (Part::Tensor, Unit::Tensor) => cost.interval,
        _ => 0,
    }
}

impl Gpu {
    pub(super) fn utilisation(&self, job: usize, cycles: u64) -> BTreeMap<Part, f64> {
        let (job, units) = (&self.jobs[job], &self.device.units);
        let span = cycles.max(1) as f64 * f64::from(TICKS_PER_CYCLE);
        let sms = || job.sms.clone().filter_map(|number| self.sms[number as usize].as_ref());
        let in_sms = |(part, copies): (Part, u32)| {
            let issued = job.plan.instructions.iter().zip(&job.counters.instructions);
            let in_pipes =
                issued.map(|(planned, counted)| counted.issued * u64::from(ticks_in(part, &planned.cost)));
            let busy: u64 = in_pipes.chain(sms().map(|(_, sm)| sm.busy_ticks(part))).sum();
            (part, busy as f64 / f64::from(copies * job.sms.len() as u32) / span)
        };
        let fma_pipes = units.schedulers * if units.has_split_fma_pipe() { 2 } else { 1 };
        let sm_parts = [(Part::Schedulers, units.schedulers * units.issue_width), (Part::Fma, fma_pipes)]
            .into_iter()
            .chain([Part::Alu, Part::Fp64, Part::Sfu, Part::Tensor].map(|part| (part, units.schedulers)))
            .chain([Part::LoadStore, Part::ConstantCache, Part::Ports].map(|part| (part, 1)));
        let l2 = &self.memories[job.memory];
        let (slice, atomics) = l2.busy_ticks();
        let dispatching = job.distributor.dispatched * u64::from(ticks(self.timing.launch.block_interval));
        let dram_bytes = job.counters.dram_read_bytes + job.counters.dram_write_bytes;
        let chip_parts = [(Part::Distributor, dispatching), (Part::L2, slice), (Part::Atomics, atomics)];
        (sm_parts.map(in_sms))
            .chain(chip_parts.map(|(part, busy)| (part, busy as f64 / span)))
            .chain([(Part::Dram, dram_bytes as f64 / l2.dram_bytes_per_cycle / cycles.max(1) as f64)])
            .map(|(part, share)| (part, share.min(1.0)))
            .collect()
    }
}
