//! What the registers hold at each instruction of a finished program, for views.

use super::{Assigned, Instruction, Op, Predicate, Program, Register};

pub struct ControlFlow<'a> {
    instructions: &'a [Instruction],
    predecessors: Vec<Vec<usize>>,
}

/// A bit for each of a thread's registers, then for each uniform one.
#[derive(Clone, Copy, Default, PartialEq)]
struct Registers([u64; 8]);

impl Registers {
    fn of(registers: impl IntoIterator<Item = Register>) -> Self {
        let mut set = Self::default();
        for register in registers {
            let first = usize::from(register.index) + if register.uniform { 256 } else { 0 };
            (first..first + usize::from(register.words)).for_each(|bit| set.0[bit / 64] |= 1 << (bit % 64));
        }
        set
    }

    fn combine(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|at| combine(self.0[at], other.0[at])))
    }

    fn or(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    fn and(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl<'a> ControlFlow<'a> {
    pub fn new(program: &'a Program) -> Self {
        let instructions = &program.instructions[..];
        let mut predecessors = vec![Vec::new(); instructions.len() + 1];
        for (at, instruction) in instructions.iter().enumerate() {
            if let Op::Bra { target } = instruction.op {
                predecessors[target as usize].push(at);
            }
            if instruction.guard != Predicate::TRUE || !matches!(instruction.op, Op::Bra { .. } | Op::Exit) {
                predecessors[at + 1].push(at);
            }
        }
        Self { instructions, predecessors }
    }

    /// After each instruction, how many of a thread's registers have been written and may yet be read.
    pub fn live_registers(&self) -> Vec<u32> {
        let count = self.instructions.len();
        let (mut needed, mut written) =
            (vec![Registers::default(); count], vec![Registers::default(); count]);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            let mut grow =
                |set: &mut Registers, more| changed |= std::mem::replace(set, set.or(more)) != *set;
            for (at, instruction) in self.instructions.iter().enumerate().rev() {
                let ended =
                    Registers::of(instruction.result.filter(|_| instruction.guard == Predicate::TRUE));
                let before = needed[at]
                    .combine(ended, |a, b| a & !b)
                    .or(Registers::of(instruction.source_registers()));
                self.predecessors[at].iter().for_each(|&from| grow(&mut needed[from], before));
            }
            for (at, instruction) in self.instructions.iter().enumerate() {
                let arriving = self.predecessors[at].iter().map(|&from| written[from]);
                let after = arriving.fold(Registers::of(instruction.result), Registers::or);
                grow(&mut written[at], after);
            }
        }
        let live = needed.into_iter().zip(written).map(|(needed, written)| needed.and(written));
        live.map(|live| live.0[..4].iter().map(|bits| bits.count_ones()).sum()).collect()
    }

    /// An instruction whose result registers are sure to hold the variable still, when a lane is about to run `pc`.
    pub fn holder(&self, pc: u32, variable: Assigned) -> Option<u32> {
        let (mut holder, mut overwritten) = (None::<usize>, Registers::default());
        let (mut pending, mut seen) = (vec![pc as usize], vec![false; self.instructions.len()]);
        while let Some(next) = pending.pop() {
            if next == 0 {
                return None;
            }
            for &at in self.predecessors[next].iter().filter(|&&at| !std::mem::replace(&mut seen[at], true)) {
                let instruction = &self.instructions[at];
                let assigns = instruction.assigns == Some(variable);
                if !assigns {
                    overwritten = overwritten.or(Registers::of(instruction.result));
                } else if self.instructions[*holder.get_or_insert(at)].result != instruction.result {
                    return None;
                }
                pending.extend((!assigns || instruction.guard != Predicate::TRUE).then_some(at));
            }
        }
        let survives = |&at: &usize| {
            Registers::of(self.instructions[at].result).and(overwritten) == Registers::default()
        };
        holder.filter(survives).map(|at| at as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Value;
    use super::*;

    const X: Assigned = Assigned { local: 0, word: 0 };

    fn copy(to: u16, from: Option<u16>, assigns: Option<Assigned>) -> Instruction {
        let register = |index| Register { index, words: 1, uniform: false };
        let mut copy = Instruction { result: Some(register(to)), assigns, ..Instruction::new(Op::Mov) };
        copy.sources[0].value = from.map_or(Value::Zero, |from| Value::Register(register(from)));
        copy
    }

    /// `x` is set in R0 and read in a loop, and then R0 is used for something else.
    fn looping() -> Program {
        let again = Instruction {
            guard: Predicate { index: 0, negated: false },
            ..Instruction::new(Op::Bra { target: 1 })
        };
        let instructions = vec![
            copy(0, None, Some(X)),
            copy(1, Some(0), None),
            again,
            copy(0, Some(1), None),
            Instruction::new(Op::Exit),
        ];
        Program { instructions, ..Program::default() }
    }

    #[test]
    fn a_register_that_a_loop_reads_stays_live_round_it() {
        assert_eq!(ControlFlow::new(&looping()).live_registers(), [1, 2, 2, 0, 0]);
    }

    #[test]
    fn a_variable_is_held_until_its_register_is_reused() {
        let program = looping();
        let holders = [0, 1, 2, 3, 4].map(|pc| ControlFlow::new(&program).holder(pc, X));
        assert_eq!(holders, [None, Some(0), Some(0), Some(0), None]);
    }
}
