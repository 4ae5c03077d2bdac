//! Whether a finding may come from values that were guessed for the reader.

use super::barrier::successors;
use crate::execute::memory::{GlobalMemory, Region};
use crate::isa::{Instruction, Op, Predicate, Program, Register, Space, Value};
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

/// The registers and predicates that hold something computed from assumed contents, hashed into bits.
#[derive(Clone, Copy, Default, PartialEq)]
struct Taint([u64; 8]);

impl Taint {
    const BITS: usize = 512;

    fn places(register: Register) -> impl Iterator<Item = usize> {
        let first = usize::from(register.index) + if register.uniform { 256 } else { 0 };
        (first..first + usize::from(register.words))
            .map(|place| Predicate::COUNT + place % (Self::BITS - Predicate::COUNT))
    }

    fn has(&self, place: usize) -> bool {
        self.0[place / 64] >> (place % 64) & 1 != 0
    }

    fn set(&mut self, place: usize, tainted: bool) {
        self.0[place / 64] = self.0[place / 64] & !(1 << (place % 64)) | u64::from(tainted) << (place % 64);
    }

    /// Whether the guard, or one of the first `sources`, is tainted.
    fn feeds(&self, instruction: &Instruction, sources: usize) -> bool {
        let is_tainted =
            |value| matches!(value, Value::Register(it) if Self::places(it).any(|place| self.has(place)));
        self.has(instruction.guard.index.into())
            || instruction.sources[..sources].iter().any(|it| is_tainted(it.value))
    }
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
        let taints = self.spread(code);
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

    /// What is tainted before each instruction. Shared and local memory each count as one place.
    fn spread(&self, code: &[Instruction]) -> Vec<Taint> {
        let mut before = vec![Taint::default(); code.len()];
        let mut spaces = [false; 5];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (pc, instruction) in code.iter().enumerate() {
                let mut taint = before[pc];
                let others =
                    if let Op::Plop3 { others, .. } = instruction.op { others } else { [Predicate::TRUE; 2] };
                let mut predicates = others.into_iter().chain([instruction.predicate_source]);
                let mut tainted =
                    taint.feeds(instruction, 4) || predicates.any(|it| taint.has(it.index.into()));
                if let Op::Load { access, .. } | Op::Store { access } | Op::Atomic { access, .. } =
                    instruction.op
                {
                    let space = &mut spaces[access.space as usize];
                    if tainted
                        && !*space
                        && access.space != Space::Global
                        && !matches!(instruction.op, Op::Load { .. })
                    {
                        (*space, changed) = (true, true);
                    }
                    tainted |= *space || self.sources[pc];
                }
                let predicate =
                    Some(instruction.predicate_result.index).filter(|&it| it != Predicate::TRUE.index);
                for place in
                    instruction.result.into_iter().flat_map(Taint::places).chain(predicate.map(usize::from))
                {
                    taint.set(place, tainted || (instruction.guard != Predicate::TRUE && taint.has(place)));
                }
                for next in successors(code, pc) {
                    let merged = Taint(std::array::from_fn(|word| before[next].0[word] | taint.0[word]));
                    changed |= next <= pc && merged != before[next];
                    before[next] = merged;
                }
            }
        }
        before
    }
}
