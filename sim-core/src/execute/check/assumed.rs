//! Whether a finding may come from values that were guessed for the reader.

use super::flow::spread;
use crate::execute::memory::{GlobalMemory, Region};
use crate::isa::{Instruction, Op, Program, Space};
use crate::launch::{Argument, Launch};

#[derive(Clone)]
pub struct Assumptions {
    pub sizes: bool,
    /// For each argument.
    buffers: Vec<bool>,
    symbols: bool,
    /// For each instruction, whether it has accessed assumed contents.
    sources: Vec<bool>,
}

impl Assumptions {
    pub fn new(program: &Program, launch: &Launch) -> Self {
        Self {
            sizes: launch.assumed_sizes,
            buffers: launch
                .args
                .iter()
                .map(|it| matches!(it, Argument::Buffer(buffer) if buffer.assumed))
                .collect(),
            symbols: launch.symbols.iter().any(|symbol| symbol.data.assumed),
            sources: vec![false; program.instructions.len()],
        }
    }

    #[inline]
    pub fn note_read(&mut self, pc: u32, region: Region, memory: &GlobalMemory) {
        self.sources[pc as usize] |= match region.buffer {
            Some(0) => self.symbols,
            Some(index) => self.buffers[memory.buffers[index].contents.position as usize],
            None => self.symbols && region.space == Space::Constant,
        };
    }

    /// Whether assumed contents decide the address of one of these instructions, or whether it runs.
    pub fn decide(&self, code: &[Instruction], pcs: [u32; 2]) -> bool {
        if !self.sources.contains(&true) {
            return false;
        }
        let taints = spread(code, &|pc| self.sources[pc]);
        pcs.into_iter().any(|pc| {
            let controls = |(at, instruction): (u32, &Instruction)| {
                let spans_it = match instruction.op {
                    Op::Bra { target } => (at.min(target)..at.max(target)).contains(&pc),
                    Op::Exit => at < pc,
                    _ => false,
                };
                spans_it && taints[at as usize].feeds(instruction, 0)
            };
            taints[pc as usize].feeds(&code[pc as usize], 2) || (0..).zip(code).any(controls)
        })
    }
}
