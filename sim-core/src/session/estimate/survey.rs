//! A quick look at a few blocks, without timing: how much work a block is, and how much data blocks share.

use crate::execute::{Block, Fault, LoopSkipper, Machine};
use crate::isa::{Op, Space};
use crate::session::Failure;
use crate::session::prepared::Prepared;
use crate::timing::{Coalescer, SECTOR_BYTES};
use rustc_hash::FxHashMap;

const MAX_BLOCKS: u64 = 32;
/// In instructions run: when to stop taking more blocks, when a block starts to skip loop trips, and when to give it up.
const ENOUGH: u64 = 150_000;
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
    run: u64,
    requests: u64,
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
            survey.run_block(prepared, &mut machine, &mut block)?;
            if survey.run + survey.requests > ENOUGH || survey.unbounded {
                break;
            }
        }
        Ok(survey)
    }

    fn run_block(
        &mut self,
        prepared: &Prepared,
        machine: &mut Machine,
        block: &mut Block,
    ) -> Result<(), Box<Fault>> {
        let (mut skipper, mut coalescer) = (LoopSkipper::new(machine), Coalescer::default());
        let mut counts = vec![0u64; block.warps()];
        let mut sectors_read: FxHashMap<u32, (u64, u8)> = FxHashMap::default();
        let (mut run, mut skipped) = (0, 0u64);
        while !block.is_finished() && !self.unbounded {
            for (warp, count) in counts.iter_mut().enumerate() {
                for _ in (0..TURN).take_while(|_| !self.unbounded) {
                    if !block.can_run(warp) {
                        break;
                    }
                    let jumped =
                        if run > SKIP_AFTER { skipper.before_step(machine, block, warp, *count) } else { 0 };
                    let op = prepared.program.instructions[block.pc(warp) as usize].op;
                    let length = if let Op::Call { routine, double } = op {
                        routine.instructions(double).into()
                    } else {
                        1
                    };
                    (*count, skipped, run) = (
                        count.saturating_add(jumped).saturating_add(length),
                        skipped.saturating_add(jumped),
                        run + 1,
                    );
                    let lanes = match machine.step(block, warp, 0) {
                        Ok(step) => step.lanes,
                        // Skipping leaves values wrong, so a fault after it may not be the kernel's own.
                        Err(_) if skipped > 0 => {
                            run = GIVE_UP_AFTER;
                            break;
                        }
                        Err(fault) => return Err(fault),
                    };
                    let access = machine.access();
                    let is_memory = matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. });
                    // A checked run leaves out the lanes of a bad access.
                    if is_memory
                        && lanes != 0
                        && access.lanes != 0
                        && matches!(access.space, Space::Global | Space::Local)
                    {
                        coalescer.split(access, 0);
                        self.requests += coalescer.requests().len() as u64;
                        if access.space == Space::Global && !matches!(op, Op::Store { .. }) {
                            let address = access.address(access.lanes.trailing_zeros() as usize);
                            for request in coalescer.requests() {
                                sectors_read.entry(request.line).or_insert((address, 0)).1 |= request.sectors;
                            }
                        }
                    }
                }
            }
            self.unbounded = run >= GIVE_UP_AFTER;
        }
        let total = counts.into_iter().fold(0, u64::saturating_add);
        for buffer in machine.memory().buffers() {
            let inside = sectors_read
                .values()
                .filter(|(address, _)| address.wrapping_sub(buffer.address) < buffer.bytes());
            let bytes: u64 = inside.map(|(_, sectors)| u64::from(sectors.count_ones() * SECTOR_BYTES)).sum();
            let with_skipped = bytes as f64 * total as f64 / total.saturating_sub(skipped).max(1) as f64;
            *self.read_bytes.entry(buffer.address).or_default() += with_skipped.min(buffer.bytes() as f64);
        }
        self.instructions.push(total);
        self.run += run;
        Ok(())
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
