//! Where control and values can flow in a program.

use crate::isa::{Instruction, Op, Predicate, Register, Space, Value};

fn successors(code: &[Instruction], pc: usize) -> impl Iterator<Item = usize> {
    let instruction = &code[pc];
    let always_leaves = instruction.guard == Predicate::TRUE
        && matches!(instruction.op, Op::Bra { .. } | Op::Exit | Op::Trap { .. });
    let target = if let Op::Bra { target } = instruction.op { Some(target as usize) } else { None };
    (!always_leaves).then_some(pc + 1).into_iter().chain(target).filter(|&next| next < code.len())
}

/// For each instruction, whether a thread at `from` can come to it without passing one that `stops` it.
pub fn reachable(code: &[Instruction], from: usize, stops: &dyn Fn(usize) -> bool) -> Vec<bool> {
    let mut seen = vec![false; code.len()];
    let mut pending = vec![from];
    while let Some(pc) = pending.pop() {
        if !std::mem::replace(&mut seen[pc], true) && !stops(pc) {
            pending.extend(successors(code, pc));
        }
    }
    seen
}

pub fn reaches(code: &[Instruction], from: u32, to: u32, avoiding: Option<u32>) -> bool {
    reachable(code, from as usize, &|pc| avoiding == Some(pc as u32))[to as usize]
}

/// The registers and predicates that hold something computed from a source, hashed into bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Taint([u64; 8]);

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
    pub fn feeds(&self, instruction: &Instruction, sources: usize) -> bool {
        let is_tainted =
            |value| matches!(value, Value::Register(it) if Self::places(it).any(|place| self.has(place)));
        self.has(instruction.guard.index.into())
            || instruction.sources[..sources].iter().any(|it| is_tainted(it.value))
    }
}

/// What is tainted before each instruction. Shared and local memory each count as one place.
pub fn spread(code: &[Instruction], is_source: &dyn Fn(usize) -> bool) -> Vec<Taint> {
    let mut before = vec![Taint::default(); code.len()];
    let mut spaces = [false; 5];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (pc, instruction) in code.iter().enumerate() {
            let mut taint = before[pc];
            let others =
                if let Op::Plop3 { others, .. } = instruction.op { others } else { [Predicate::TRUE; 2] };
            let mut predicates = others.into_iter().chain([instruction.predicate_source]);
            let mut tainted = is_source(pc)
                || taint.feeds(instruction, 4)
                || predicates.any(|it| taint.has(it.index.into()));
            if let Op::Load { access, .. } | Op::Store { access } | Op::Atomic { access, .. } = instruction.op
            {
                let space = &mut spaces[access.space as usize];
                if tainted
                    && !*space
                    && access.space != Space::Global
                    && !matches!(instruction.op, Op::Load { .. })
                {
                    (*space, changed) = (true, true);
                }
                tainted |= *space;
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
