//! Moves, additions and shifts can run on the integer pipe or, written as `IMAD`, on the multiplier's.
//! Like ptxas, this gives each to whichever has less to do.

use crate::isa::{Float, Instruction, Op, Operand, Predicate, Value};

pub fn balance(block: &mut [Instruction]) {
    let fixed = block.iter().filter(|it| !it.uniform && as_multiply(it).is_none());
    let mut excess: i32 = fixed.map(excess_on_integer_pipe).sum();
    for instruction in block {
        let Some(sources) = as_multiply(instruction) else { continue };
        if excess > 0 {
            (instruction.op, instruction.sources) = (Op::Imad { carry_in: false }, sources);
        }
        excess += excess_on_integer_pipe(instruction);
    }
}

/// The cycles for which it holds the integer pipe, less those for the multiplier's.
fn excess_on_integer_pipe(instruction: &Instruction) -> i32 {
    match instruction.op {
        Op::Mov if matches!(instruction.sources[0].value, Value::Constant(_)) => 0,
        Op::Mov
        | Op::Iadd3 { .. }
        | Op::Lea { .. }
        | Op::LeaHigh { .. }
        | Op::Lop3 { .. }
        | Op::Shf { .. } => 2,
        Op::Isetp { .. }
        | Op::IsetpHigh { .. }
        | Op::Plop3 { .. }
        | Op::Sel
        | Op::Imnmx { .. }
        | Op::Iabs
        | Op::Prmt => 2,
        Op::MinMax { format: Float::F32, .. } | Op::Setp { format: Float::F32, .. } => 2,
        Op::Add(Float::F32) | Op::Mul(Float::F32) | Op::Fma(Float::F32) => -1,
        Op::Imad { .. } | Op::Idp4a { .. } => -2,
        Op::ImadWide { .. } | Op::ImadHigh { .. } => -4,
        _ => 0,
    }
}

fn as_multiply(instruction: &Instruction) -> Option<[Operand; 4]> {
    let [a, b, c, zero] = instruction.sources;
    let is_vector = |it: Operand| {
        !matches!(
            it.value,
            Value::Immediate(_)
                | Value::Constant(_)
                | Value::Register(crate::isa::Register { uniform: true, .. })
        )
    };
    let power = |shift: u64| Operand { value: Value::Immediate(1 << shift), ..zero };
    if instruction.uniform || instruction.predicate_result != Predicate::TRUE {
        return None;
    }
    let [a, b, c] = match (instruction.op, b.value) {
        (Op::Mov, _) if !matches!(a.value, Value::Constant(_)) => [zero, zero, a],
        (Op::Iadd3 { carry_in: false }, _) if c == zero && a == zero => [zero, zero, b],
        (Op::Iadd3 { carry_in: false }, _) if c == zero && !a.negate && is_vector(a) && is_vector(b) => {
            [a, power(0), b]
        }
        (Op::Lea { shift }, _) if !a.negate && is_vector(b) => [a, power(shift.into()), b],
        (Op::Shf { left: true, high: false, wide: false, .. }, Value::Immediate(shift @ ..32)) => {
            [a, power(shift), zero]
        }
        _ => return None,
    };
    Some([a, b, c, zero])
}
