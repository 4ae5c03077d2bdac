//! Grows a sample's counters to the whole launch.

use crate::isa::{Op, Program, Space};
use crate::report::{InstructionCost, Profile};
use crate::timing::Blocks;

const READS: [bool; 2] = [true, false];
const WRITES: [bool; 2] = [false, true];

/// For each instruction: what it is, and how many times more often the launch runs it than the sample did.
pub struct Scaling(Vec<(Op, f64)>);

impl Scaling {
    /// The sampled blocks would have run `instructions` in full. Where a loop was shortened, those missing are its own.
    pub fn new(
        program: &Program,
        sample: &Profile,
        shortened: Option<u32>,
        instructions: f64,
        blocks: Blocks,
    ) -> Self {
        let code = &program.instructions;
        let grows = match shortened.map(|branch| (code[branch as usize].op, branch as usize)) {
            Some((Op::Bra { target }, branch)) => target as usize..branch + 1,
            _ => 0..code.len(),
        };
        let issued: u64 = sample.instructions[grows.clone()].iter().map(|cost| cost.issued).sum();
        let stretch = 1.0 + (instructions - sample.warp_instructions as f64) / issued.max(1) as f64;
        let more_blocks = blocks.total as f64 / blocks.count() as f64;
        let factor = |index| more_blocks * if grows.contains(&index) { stretch } else { 1.0 };
        Self(code.iter().enumerate().map(|(index, instruction)| (instruction.op, factor(index))).collect())
    }

    pub fn apply(&self, sample: Profile) -> Profile {
        let grown = |count: u64, factor: f64| (count as f64 * factor + 0.5) as u64;
        let each = || self.0.iter().zip(&sample.instructions);
        let instructions: Vec<InstructionCost> =
            each().map(|(&(_, factor), cost)| cost.map(|count| grown(count, factor))).collect();
        // A counter of traffic grows as the instructions that cause it do.
        let traffic = |count: u64, spaces: &[Space], [reads, writes]: [bool; 2]| {
            let causes = |op: Op| match op {
                Op::Load { access, .. } => Some(access.space).filter(|_| reads),
                Op::Store { access } => Some(access.space).filter(|_| writes),
                Op::Atomic { access, .. } => Some(access.space),
                _ => None,
            };
            let causing = || {
                each().filter(|((op, _), _)| {
                    causes(*op).is_some_and(|space| space == Space::Generic || spaces.contains(&space))
                })
            };
            let before: u64 = causing().map(|(_, cost)| cost.pieces).sum();
            let after: f64 = causing().map(|((_, factor), cost)| cost.pieces as f64 * factor).sum();
            grown(count, after / before.max(1) as f64)
        };
        let total =
            |of: fn(&InstructionCost) -> u64| instructions.iter().map(of).fold(0, u64::saturating_add);
        Profile {
            warp_instructions: total(|cost| cost.issued),
            thread_instructions: total(|cost| cost.lanes),
            global_load_sectors: traffic(sample.global_load_sectors, &[Space::Global], READS),
            global_store_sectors: traffic(sample.global_store_sectors, &[Space::Global], WRITES),
            local_load_sectors: traffic(sample.local_load_sectors, &[Space::Local], READS),
            shared_load_wavefronts: traffic(sample.shared_load_wavefronts, &[Space::Shared], READS),
            shared_store_wavefronts: traffic(sample.shared_store_wavefronts, &[Space::Shared], WRITES),
            l2_sectors: traffic(sample.l2_sectors, &[Space::Global, Space::Local], [true; 2]),
            dram_read_bytes: traffic(sample.dram_read_bytes, &[Space::Global, Space::Local], READS),
            dram_write_bytes: traffic(sample.dram_write_bytes, &[Space::Global, Space::Local], WRITES),
            instructions,
            ..sample
        }
    }
}
