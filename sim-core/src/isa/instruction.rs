//! An instruction and its operands.

use super::Op;
use crate::source::Span;

/// `words` consecutive 32-bit registers, lowest word first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub index: u16,
    pub words: u8,
    /// In the warp's uniform file, which costs a thread no registers.
    pub uniform: bool,
}

/// A one-bit register of each lane, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate {
    pub index: u8,
    pub negated: bool,
}

impl Predicate {
    /// P0 to P6 and PT, then the uniform predicates UP0 to UP6.
    pub const COUNT: usize = 15;
    /// PT: reads as true, and drops what is written to it.
    pub const TRUE: Self = Self { index: 7, negated: false };
    pub const FALSE: Self = Self { index: 7, negated: true };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// RZ, of any width. Unused operands are zero.
    #[default]
    Zero,
    Register(Register),
    /// The bits of a 32-bit or 64-bit value.
    Immediate(u64),
    /// A byte offset in the constant bank; the operation decides whether one word is read or two.
    Constant(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Operand {
    pub value: Value,
    /// Arithmetic negation, after `absolute`. For [`Op::Iadd3`] with `carry_in` it is bitwise.
    pub negate: bool,
    /// Floating-point operations only.
    pub absolute: bool,
}

/// The operations' descriptions call the sources `a`, `b`, `c` and `d`, the predicate source `p`,
/// and the predicate result `q`.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub op: Op,
    /// Lanes in which this is false do nothing.
    pub guard: Predicate,
    pub result: Option<Register>,
    pub predicate_result: Predicate,
    pub sources: [Operand; 4],
    pub predicate_source: Predicate,
    /// Runs on the uniform datapath, as UIADD3 or ULDC do. The values are the same either way.
    pub uniform: bool,
    pub span: Span,
    pub assigns: Option<Assigned>,
}

/// Says that a result is the new value of one of [`Program::locals`](super::Program::locals).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assigned {
    pub local: u8,
    /// The word of the variable at which the result starts.
    pub word: u8,
}

impl Instruction {
    /// Unguarded, with no operands.
    pub fn new(op: Op) -> Self {
        Self {
            op,
            guard: Predicate::TRUE,
            result: None,
            predicate_result: Predicate::TRUE,
            sources: Default::default(),
            predicate_source: Predicate::TRUE,
            uniform: false,
            span: Span::default(),
            assigns: None,
        }
    }

    pub fn source_registers(&self) -> impl Iterator<Item = Register> + Clone {
        self.sources.iter().filter_map(|operand| match operand.value {
            Value::Register(register) => Some(register),
            _ => None,
        })
    }
}
