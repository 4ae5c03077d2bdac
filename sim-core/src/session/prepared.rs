//! A scenario, compiled and found to fit its device.

use super::{Failure, MAX_CYCLE_LIMIT, Scenario};
use crate::compile::{Options, compile};
use crate::device::{Demand, Device, Occupancy, Timing};
use crate::execute::Machine;
use crate::isa::{Op, Program};
use crate::launch::Launch;
use crate::report::{Listed, Profile, Setup, count_operations};
use crate::timing::{Blocks, Cycle, EPOCH, Gpu, MemoryShare, Placement, Policy};
use std::sync::Arc;

pub struct Prepared {
    /// With any alterations.
    pub device: Device,
    pub timing: Timing,
    /// Those that are given blocks.
    pub sms: u32,
    pub program: Arc<Program>,
    pub launch: Launch,
    pub occupancy: Occupancy,
    pub policy: Policy,
    demand: Demand,
    needed_registers: u32,
    cycle_limit: Cycle,
    is_checked: bool,
}

impl Prepared {
    pub fn new(scenario: &Scenario) -> Result<Self, Failure> {
        let Scenario { source, launch, overrides, .. } = scenario;
        let device =
            Device::find(&scenario.device).map_err(|error| Failure::UnknownDevice(error.to_string()))?;
        device.check_shape(launch.grid, launch.block).map_err(Failure::Launch)?;
        let compile_under = |cap: Option<u32>| {
            let most = device.residency.max_registers_per_thread;
            let max_registers = cap.map(|cap| cap.min(most)).or((most < 255).then_some(most));
            let options =
                Options { max_registers, optimise: true, compute_capability: device.compute_capability };
            compile(source, &launch.kernel, &options).map_err(Failure::Compile)
        };
        let mut program = compile_under(launch.max_registers)?;
        let needed_registers = program.registers;
        if overrides.reserved_registers.is_some_and(|reserved| reserved < needed_registers) {
            program = compile_under(overrides.reserved_registers)?;
        }
        let threads = launch.threads_per_block();
        if let Some(most) = program.max_threads.filter(|&most| threads > most) {
            let name = &program.name;
            return Err(Failure::Launch(format!(
                "the block has {threads} threads, but the __launch_bounds__ of {name} allow {most}"
            )));
        }
        let registers = program.registers.max(overrides.reserved_registers.unwrap_or(0));
        let dynamic_shared_bytes = launch.dynamic_shared_bytes.saturating_add(overrides.extra_shared_bytes);
        let demand = Demand {
            static_shared_bytes: program.static_shared_bytes,
            ..Demand::new(threads, registers, dynamic_shared_bytes)
        };
        let occupancy = device.occupancy(&demand);
        if let Some(reason) = occupancy.reason {
            return Err(Failure::Launch(reason));
        }
        let (device, timing) = overrides.what_if.apply(device);
        Ok(Self {
            sms: overrides.what_if.sms_of(&device),
            device,
            timing,
            program: Arc::new(program),
            launch: launch.clone(),
            occupancy,
            policy: overrides.policy,
            demand,
            needed_registers,
            cycle_limit: overrides.cycle_limit.min(MAX_CYCLE_LIMIT),
            is_checked: scenario.check,
        })
    }

    pub fn machine(&self, check: bool) -> Result<Machine, Failure> {
        // A checked run goes on past a bad access, so its replay and its estimate must too.
        let mut machine = Machine::new(self.program.clone(), &self.launch, check || self.is_checked)
            .map_err(|error| Failure::Launch(error.0))?;
        machine.set_lockstep(self.device.compute_capability < 70);
        if !check {
            machine.stop_checking();
        }
        Ok(machine)
    }

    /// The whole chip, before its first cycle.
    pub fn gpu(&self, check: bool) -> Result<Gpu, Failure> {
        let placement = Placement {
            program: &self.program,
            machine: self.machine(check)?,
            blocks: Blocks::all(self.launch.blocks()),
            occupancy: &self.occupancy,
            sms: 0..self.sms,
            memory: 0,
        };
        Ok(Gpu::new(
            &self.device,
            self.timing.clone(),
            self.policy,
            vec![placement],
            vec![MemoryShare::Partition(1.0)],
        ))
    }

    /// Simulates about `work` more warp instructions, stopping early at the end or once `until` is reached.
    pub fn advance(&self, gpu: &mut Gpu, work: u64, until: Cycle) -> Result<(), Failure> {
        let enough = gpu.warp_instructions().saturating_add(work.max(1));
        let limit = until.min(self.cycle_limit).next_multiple_of(EPOCH);
        while !gpu.is_finished() && gpu.now() < until && gpu.warp_instructions() < enough {
            if gpu.now() >= self.cycle_limit {
                let progress = gpu.progress(0);
                let (blocks_finished, blocks) = (progress.blocks_finished, progress.blocks);
                return Err(Failure::CycleLimit { limit: self.cycle_limit, blocks_finished, blocks });
            }
            gpu.advance(limit)?;
        }
        Ok(())
    }

    pub fn with_operations(&self, profile: Profile) -> Profile {
        Profile { operations: count_operations(&self.program, &profile.instructions), ..profile }
    }

    pub fn setup(&self) -> Setup {
        let program = &self.program;
        Setup {
            kernel: self.launch.kernel.clone(),
            device: self.device.id.into(),
            grid: self.launch.grid,
            block: self.launch.block,
            listing: Listed::all(program),
            locals: program.locals.clone(),
            registers: self.demand.registers,
            compiled_registers: program.registers,
            needed_registers: self.needed_registers,
            spill_bytes: program.spill_bytes,
            local_bytes: program.local_bytes,
            static_shared_bytes: program.static_shared_bytes,
            dynamic_shared_bytes: self.demand.dynamic_shared_bytes,
            barriers: program.instructions.iter().any(|instruction| instruction.op == Op::Bar).into(),
            occupancy: self.occupancy.clone(),
        }
    }
}
