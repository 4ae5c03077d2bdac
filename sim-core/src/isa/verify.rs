//! Checks what execution and timing take for granted about a program.

use super::*;

impl Program {
    /// Registers are aligned and within the program's counts, jumps land on instructions, and no path
    /// runs off the end.
    pub fn verify(&self) -> Result<(), String> {
        let ends = |last: &Instruction| {
            last.guard == Predicate::TRUE && matches!(last.op, Op::Exit | Op::Bra { .. })
        };
        if !self.instructions.last().is_some_and(ends) {
            return Err("the last instruction neither exits nor jumps".into());
        }
        for (index, instruction) in self.instructions.iter().enumerate() {
            if let Some(problem) = self.problem(instruction) {
                return Err(format!("instruction {index} ({instruction}) {problem}"));
            }
        }
        Ok(())
    }

    fn problem(&self, instruction: &Instruction) -> Option<&'static str> {
        let fits = |register: Register| {
            let count = if register.uniform { self.uniform_registers } else { self.registers };
            let (index, words) = (u32::from(register.index), u32::from(register.words));
            index.is_multiple_of(words) && index + words <= count
        };
        let mut registers = instruction.source_registers().chain(instruction.result);
        let predicates = [instruction.guard, instruction.predicate_result, instruction.predicate_source];
        let at = |target: u32| self.instructions.get(target as usize).map(|instruction| instruction.op);
        match instruction.op {
            _ if !registers.clone().all(fits) => Some("has a register that is misaligned or past the count"),
            _ if predicates.iter().any(|p| usize::from(p.index) >= Predicate::COUNT) => {
                Some("has no such predicate")
            }
            _ if instruction.uniform && !registers.all(|r| r.uniform) => {
                Some("is uniform, unlike its operands")
            }
            Op::Bra { target } if at(target).is_none() => Some("jumps out of the program"),
            Op::Bssy { target } if at(target) != Some(Op::Bsync) => Some("does not name a BSYNC"),
            Op::Printf { format: text } | Op::Trap { message: text }
                if text as usize >= self.strings.len() =>
            {
                Some("names no string")
            }
            _ => None,
        }
    }
}
