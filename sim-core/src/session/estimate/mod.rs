//! Estimates a launch with the same timing model: a few SMs run their share of the blocks, with their share of
//! L2 and DRAM. If their share is still too long, its main loop is shortened, or its steady rate carried on to the end.

mod scaling;
mod survey;

use super::Failure;
use super::prepared::Prepared;
use crate::execute::{LoopSkipper, Machine};
use crate::report::Profile;
use crate::timing::{Blocks, Cycle, Gpu, MemoryShare, Placement, SharedBuffer};
use scaling::Scaling;
use survey::Survey;

/// What an estimate may simulate, in warp instructions that send no memory request.
const BUDGET: f64 = 1_000_000.0;
/// With fewer SMs a sample has too few DRAM channels to behave like the whole.
const FEWEST_SMS: u32 = 2;
const FEW_WAVES: u64 = 4;

pub struct Estimator {
    gpu: Gpu,
    survey: Survey,
    blocks: Blocks,
    /// The branch of the loop that runs fewer trips than it should.
    shortened: Option<u32>,
    /// Where the sample is cut short, in warp instructions.
    cut: u64,
    /// Instructions and cycles when it was a third of the way there.
    warmed_up: Option<(u64, Cycle)>,
}

impl Estimator {
    pub fn new(prepared: &Prepared) -> Result<Self, Failure> {
        let (survey, total) = (Survey::new(prepared)?, prepared.launch.blocks());
        let affordable = BUDGET / survey.cost_of_instruction();
        let busy_sms = total.min(prepared.sms.into()) as u32;
        let share_of_work = affordable / (survey.mean_instructions() * total as f64);
        let sms = ((share_of_work * f64::from(busy_sms)) as u32).max(FEWEST_SMS).min(busy_sms);
        let blocks = Blocks { total, taken: sms, out_of: busy_sms };
        let affordable_share = affordable / (survey.mean_instructions() * blocks.count() as f64);
        let fits = affordable_share * 1.5 >= 1.0;
        // In a few waves the tail matters, and only blocks that run to their end show it.
        let few_waves = blocks.count() <= FEW_WAVES * u64::from(sms * prepared.occupancy.blocks_per_sm);
        let shortened = survey.longest_loop().filter(|_| few_waves && !fits);
        // The survey may have missed the heavy blocks, so a sample that looks affordable still has a limit.
        let cut = (affordable * if fits || shortened.is_some() { 2.0 } else { 1.0 }) as u64;
        let mut machine = prepared.machine(false)?;
        machine.loop_skipper =
            shortened.map(|branch| Box::new(LoopSkipper::one(&prepared.program, branch, affordable_share)));
        let is_whole = sms == busy_sms && shortened.is_none();
        let gpu = if is_whole { prepared.gpu(false)? } else { sample(prepared, machine, &survey, blocks) };
        Ok(Self { gpu, survey, blocks, shortened, cut, warmed_up: None })
    }

    pub fn advance(&mut self, prepared: &Prepared, work: u64) -> Result<Option<Profile>, Failure> {
        let goal = if self.warmed_up.is_some() { self.cut } else { self.cut / 3 };
        let work = work.min(goal.saturating_sub(self.gpu.warp_instructions()));
        match prepared.advance(&mut self.gpu, work, Cycle::MAX) {
            // The limit is on what is simulated, so it only cuts the sample short.
            Err(Failure::CycleLimit { .. }) => {
                self.warmed_up = Some((0, 0));
                return Ok(Some(self.extrapolate(prepared)));
            }
            outcome => outcome?,
        }
        let issued = self.gpu.warp_instructions();
        if issued >= self.cut / 3 {
            self.warmed_up.get_or_insert((issued, self.gpu.now()));
        }
        Ok((self.gpu.is_finished() || issued >= self.cut).then(|| self.extrapolate(prepared)))
    }

    fn extrapolate(&self, prepared: &Prepared) -> Profile {
        let (sample, blocks, survey) = (self.gpu.profile(0), self.blocks, &self.survey);
        let issued = sample.warp_instructions as f64;
        let (mut cycles, mut instructions) = (sample.kernel_cycles as f64, issued);
        let mut blocks_seen = blocks.count() as f64;
        match self.warmed_up {
            Some((issued_then, then)) if !self.gpu.is_finished() => {
                instructions = (survey.mean_instructions() * blocks.count() as f64).max(issued);
                let busiest_sm = (blocks.count().div_ceil(blocks.taken.into()) * u64::from(blocks.taken))
                    as f64
                    / blocks.count() as f64;
                let pace = (cycles - f64::from(then)) / (issued - issued_then as f64).max(1.0);
                cycles += pace * (instructions * busiest_sm - issued);
                blocks_seen = survey.instructions.len() as f64;
            }
            _ if self.shortened.is_some() => {
                instructions = (survey.mean_instructions() * blocks.count() as f64).max(issued);
                // The start and the end do not grow with the loop.
                let ends = f64::from(prepared.timing.cold_start()).min(cycles);
                cycles = ends + (cycles - ends) * instructions / issued;
                blocks_seen = survey.instructions.len() as f64;
            }
            _ if blocks.taken == blocks.out_of => return sample,
            _ => {}
        }
        // Two standard errors of the work seen. Where few blocks follow one another, the longest also decides.
        let waves =
            (blocks.total as f64 / f64::from(blocks.out_of * prepared.occupancy.blocks_per_sm)).max(1.0);
        let doubt = survey.unevenness() * (2.0 / blocks_seen.sqrt()).max(1.0 / waves);
        let at_most = if survey.unbounded { u64::MAX } else { (cycles * (1.0 + doubt)) as u64 };
        let scaling = Scaling::new(&prepared.program, &sample, self.shortened, instructions, blocks);
        Profile {
            cycles: (cycles as u64).saturating_add(sample.launch_cycles),
            kernel_cycles: cycles as u64,
            kernel_microseconds: cycles / f64::from(prepared.device.clock_mhz),
            estimate: Some([(cycles / (1.0 + doubt)) as u64, at_most]),
            ..scaling.apply(sample)
        }
    }
}

fn sample(prepared: &Prepared, machine: Machine, survey: &Survey, blocks: Blocks) -> Gpu {
    let device = &prepared.device;
    let share = f64::from(blocks.taken) / f64::from(blocks.out_of);
    let mut timing = prepared.timing.clone();
    timing.launch.block_interval /= share;
    // Each partition keeps its own copy of what all SMs read.
    let l2_bytes = f64::from(device.l2_bytes) / if timing.l2.far_latency > 0 { 2.0 } else { 1.0 };
    let shared_buffers = machine.memory().buffers().iter().filter_map(|buffer| {
        let (readers, bytes) =
            (survey.readers(buffer.address, buffer.bytes(), blocks.total), buffer.bytes() as f64);
        // The sample pays for its share of the buffer, out of the lines that it misses on.
        let missed =
            if bytes < l2_bytes * share { 1.0 - libm::pow(1.0 - share, readers) } else { share * readers };
        let fetched_by_others = (1.0 - share / missed) * (l2_bytes / bytes).min(1.0);
        (readers > 1.5).then(|| SharedBuffer::new(buffer.address, buffer.bytes(), fetched_by_others))
    });
    let memory = MemoryShare::Sample { share, shared_buffers: shared_buffers.collect() };
    let (program, occupancy) = (&prepared.program, &prepared.occupancy);
    let placement = Placement { program, machine, blocks, occupancy, sms: 0..blocks.taken, memory: 0 };
    Gpu::new(device, timing, prepared.policy, vec![placement], vec![memory])
}
