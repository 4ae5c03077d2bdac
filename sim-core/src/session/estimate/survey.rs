//! A quick look at a few blocks, without timing: how much work a block is, and how much data blocks share.

use crate::execute::{Block, DeviceBuffer, Fault, LaneAccess, LoopSkipper, Machine};
use crate::isa::{Op, Program, Space};
use crate::session::Failure;
use crate::session::prepared::Prepared;
use crate::timing::{Coalescer, SECTOR_BYTES};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const MAX_BLOCKS: u64 = 32;
/// In instructions run: when to stop taking more blocks, when a block starts to skip loop trips, and when to give it up.
const ENOUGH: u64 = 80_000;
const SKIP_AFTER: u64 = 20_000;
const GIVE_UP_AFTER: u64 = 1_000_000;
/// Short enough that a warp spinning on another's flag wastes little.
const TURN: u32 = 64;

#[derive(Default)]
pub struct Survey {
    /// Warp instructions, for each block looked at.
    pub instructions: Vec<u64>,
    /// Whether a block was given up, so that its count is only a lower bound.
    pub unbounded: bool,
    /// For each buffer's address: the bytes of it that a block reads, summed over the blocks.
    read_bytes: FxHashMap<u64, f64>,
    /// Instructions, by the loop's branch.
    skipped_by_loop: BTreeMap<u32, f64>,
    run: u64,
    requests: u64,
}

/// The sectors of global memory that one block reads.
#[derive(Default)]
struct Reads {
    coalescer: Coalescer,
    /// By line: an address in its buffer, and its sectors.
    sectors: FxHashMap<u32, (u64, u8)>,
}

impl Reads {
    /// Takes an instruction that has just run, and gives the number of requests that it makes.
    fn note(&mut self, op: Op, access: &LaneAccess) -> u64 {
        let is_memory = matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. });
        // A checked run leaves out the lanes of a bad access.
        if !is_memory || access.lanes == 0 || !matches!(access.space, Space::Global | Space::Local) {
            return 0;
        }
        self.coalescer.split(access, 0);
        if access.space == Space::Global && !matches!(op, Op::Store { .. }) {
            for request in self.coalescer.requests() {
                self.sectors.entry(request.line).or_insert((access.address(0), 0)).1 |= request.sectors;
            }
        }
        self.coalescer.requests().len() as u64
    }

    fn bytes_of(&self, buffer: &DeviceBuffer) -> u64 {
        let inside = self
            .sectors
            .values()
            .filter(|(address, _)| address.wrapping_sub(buffer.address) < buffer.bytes());
        inside.map(|(_, sectors)| u64::from(sectors.count_ones() * SECTOR_BYTES)).sum()
    }
}

impl Survey {
    pub fn new(prepared: &Prepared) -> Result<Self, Failure> {
        let mut machine = prepared.machine(false)?;
        let mut block = machine.new_block();
        let (mut survey, blocks) = (Self::default(), prepared.launch.blocks());
        for turn in 0..blocks.min(MAX_BLOCKS) {
            // Steps of the golden ratio spread any number of samples evenly, and in step with no grid.
            let place = (0.5 + turn as f64 * 0.618_033_988_749_895) % 1.0;
            machine.start_block(&mut block, if blocks <= 2 { turn } else { (place * blocks as f64) as u64 });
            survey.run_block(&prepared.program, &mut machine, &mut block)?;
            if survey.run + survey.requests > ENOUGH || survey.unbounded {
                break;
            }
        }
        Ok(survey)
    }

    fn run_block(
        &mut self,
        program: &Program,
        machine: &mut Machine,
        block: &mut Block,
    ) -> Result<(), Box<Fault>> {
        let mut reads = Reads::default();
        let mut counts = vec![0u64; block.warps()];
        // By warp and branch: the warp's count when it was last there.
        let mut laps: FxHashMap<(usize, u32), u64> = FxHashMap::default();
        let (mut run, mut skipped) = (0, 0u64);
        machine.loop_skipper = None;
        while !block.is_finished() && !self.unbounded {
            if run > SKIP_AFTER {
                machine.loop_skipper.get_or_insert_with(|| Box::new(LoopSkipper::all(program)));
            }
            for (warp, count) in counts.iter_mut().enumerate() {
                for _ in 0..TURN {
                    if !block.can_run(warp) || self.unbounded {
                        break;
                    }
                    let pc = block.pc(warp);
                    let op = program.instructions[pc as usize].op;
                    match machine.step(block, warp, 0) {
                        Ok(step) if step.lanes != 0 => self.requests += reads.note(op, machine.access()),
                        Ok(_) => {}
                        // Skipping leaves values wrong, so a fault after it may not be the kernel's own.
                        Err(_) if skipped > 0 => self.unbounded = true,
                        Err(fault) => return Err(fault),
                    }
                    run += 1;
                    let length =
                        if let Op::Call { routine, double } = op { routine.instructions(double) } else { 1 };
                    *count = count.saturating_add(length.into());
                    if let (Op::Bra { .. }, Some(skipper)) = (op, &mut machine.loop_skipper) {
                        let lap = laps.entry((warp, pc)).or_default();
                        let jumped =
                            (*count - *lap).saturating_mul(std::mem::take(&mut skipper.skipped_trips).into());
                        (*count, skipped) = (count.saturating_add(jumped), skipped.saturating_add(jumped));
                        *lap = *count;
                        *self.skipped_by_loop.entry(pc).or_default() += jumped as f64;
                    }
                }
            }
            self.unbounded |= run >= GIVE_UP_AFTER;
        }
        let total = counts.into_iter().fold(0, u64::saturating_add);
        for buffer in machine.memory().buffers() {
            let with_skipped =
                reads.bytes_of(buffer) as f64 * total as f64 / total.saturating_sub(skipped).max(1) as f64;
            *self.read_bytes.entry(buffer.address).or_default() += with_skipped.min(buffer.bytes() as f64);
        }
        self.instructions.push(total);
        self.run += run;
        Ok(())
    }

    /// The branch of the counted loop that does most of the work, if there is one.
    pub fn longest_loop(&self) -> Option<u32> {
        let (&branch, &skipped) =
            self.skipped_by_loop.iter().max_by(|left, right| left.1.total_cmp(right.1))?;
        (!self.unbounded && 2.0 * skipped > self.mean_instructions() * self.instructions.len() as f64)
            .then_some(branch)
    }

    pub fn mean_instructions(&self) -> f64 {
        self.instructions.iter().map(|&count| count as f64).sum::<f64>() / self.instructions.len() as f64
    }

    /// The standard deviation of a block's work, as a share of the mean.
    pub fn unevenness(&self) -> f64 {
        let mean = self.mean_instructions();
        let squares = self.instructions.iter().map(|&count| (count as f64 - mean) * (count as f64 - mean));
        (squares.sum::<f64>() / self.instructions.len() as f64).sqrt() / mean
    }

    /// What simulating an instruction costs, where one that sends no request costs 1.
    pub fn cost_of_instruction(&self) -> f64 {
        1.0 + self.requests as f64 / self.run as f64
    }

    /// How many of the launch's blocks read each byte of the buffer, on average.
    pub fn readers(&self, address: u64, bytes: u64, blocks: u64) -> f64 {
        let per_block = self.read_bytes.get(&address).unwrap_or(&0.0) / self.instructions.len() as f64;
        per_block * blocks as f64 / bytes.max(1) as f64
    }
}
