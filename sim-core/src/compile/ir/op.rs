//! Types and operations. A type is only a width: the operation says what the bits mean.

use super::{SlotId, VariableId};
use crate::isa::{self, Compare, Float, Space};
use crate::launch::Element;

/// Values under 32 bits live in a `B32`: integers extended by their own signedness, FP16 and BF16 in the
/// low half. Pointers are generic addresses in a `B64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Bool,
    B32,
    B64,
    B128,
}

impl Type {
    pub fn of_bytes(bytes: u8) -> Self {
        match bytes {
            16 => Self::B128,
            8 => Self::B64,
            _ => Self::B32,
        }
    }

    pub fn words(self) -> u8 {
        match self {
            Self::Void | Self::Bool => 0,
            Self::B32 => 1,
            Self::B64 => 2,
            Self::B128 => 4,
        }
    }

    pub fn bits(self) -> u32 {
        32 * u32::from(self.words())
    }

    /// The bits that a constant of this type keeps.
    pub fn mask(self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Bool => 1,
            Self::B32 => u64::from(u32::MAX),
            Self::B64 | Self::B128 => u64::MAX,
        }
    }

    pub fn sign_extend(self, bits: u64) -> i64 {
        if self == Self::B32 { i64::from(bits as i32) } else { bits as i64 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// This and the next three are leaves, which belong to no block.
    Constant(u64),
    /// What the constant bank holds at this byte offset.
    Bank(u32),
    /// The generic address of a slot, or as a `B32` its local address.
    Slot(SlotId),
    /// The generic address of a variable, or as a `B32` its address in its own space.
    Variable(VariableId),
    /// One of a block's parameters, which the edges into it supply.
    Parameter,
    /// Reads a numbered cell. Cells stand in for SSA values within a pass, while it reshapes the graph.
    Get(u32),
    Set(u32),

    Integer(Integer),
    /// Gives a `Bool`.
    Compare {
        compare: Compare,
        signed: bool,
    },
    Float(Arithmetic, Float),
    /// Gives a `Bool`, which a NaN makes `unordered`: true for C's `!=` only.
    FloatCompare {
        format: Float,
        compare: Compare,
        unordered: bool,
    },
    /// `if a { b } else { c }`.
    Select,
    /// Extends the low `bits` (8, 16 or 32) of a `B32` to the result's type.
    Extend {
        bits: u8,
        signed: bool,
    },
    /// Two or four words as one value, lowest first.
    Pack,
    /// One word of a wider value.
    Word(u8),

    /// From the address `a`.
    Load {
        memory: Memory,
        signed: bool,
    },
    /// `b` to the address `a`.
    Store {
        memory: Memory,
    },
    /// Combines `b` into the address `a` and gives the old value. Compare-and-swap compares with `c`.
    Atomic {
        memory: Memory,
        operation: isa::Atomic,
        element: Element,
    },

    /// A machine operation as it is: see [`Builder::native`](super::Builder::native).
    Native(isa::Op),
}

/// On `B32` or `B64` values of one type, except that a shift's count is always a `B32`.
/// `And`, `Or` and `Xor` also take `Bool`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integer {
    /// `exact` promises that the signed result does not wrap, as in C's signed arithmetic.
    Add {
        exact: bool,
    },
    Sub {
        exact: bool,
    },
    Mul {
        exact: bool,
    },
    /// The high half of the double-width product.
    MulHigh {
        signed: bool,
    },
    Div {
        signed: bool,
    },
    Rem {
        signed: bool,
    },
    And,
    Or,
    Xor,
    /// A count past the width shifts everything out.
    Shl {
        exact: bool,
    },
    Shr {
        signed: bool,
    },
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
}

impl Integer {
    pub const ADD: Self = Self::Add { exact: false };
    pub const SUB: Self = Self::Sub { exact: false };
    pub const MUL: Self = Self::Mul { exact: false };

    /// What gives the low word of the result from the low words of the arguments, if anything does.
    pub fn on_low_words(self) -> Option<Self> {
        match self {
            Self::Add { .. } => Some(Self::ADD),
            Self::Sub { .. } => Some(Self::SUB),
            Self::Mul { .. } => Some(Self::MUL),
            Self::And | Self::Or | Self::Xor => Some(self),
            _ => None,
        }
    }
}

/// IEEE arithmetic as C++ means it: a product may be fused into a sum.
/// `Div` and `Sqrt` are for FP32 and FP64 only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Fma,
    Min,
    Max,
    Neg,
    Abs,
    Sqrt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    /// 1, 2, 4, 8 or 16.
    pub bytes: u8,
    /// What the address is known to be a multiple of, at most 16. More than `bytes` lets neighbours merge.
    pub align: u8,
    pub volatile: bool,
    /// Addresses have 64 bits in global and generic space, and 32 in the others.
    pub space: Space,
    pub object: Object,
}

/// What an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Unknown,
    Slot(SlotId),
    Variable(VariableId),
    /// What the kernel's pointer at this offset of the constant bank points at.
    Buffer {
        offset: u32,
        restricted: bool,
    },
}

impl Memory {
    /// An ordinary access through a generic pointer.
    pub fn new(bytes: u8) -> Self {
        Self { bytes, align: bytes, volatile: false, space: Space::Generic, object: Object::Unknown }
    }

    /// Whether the two could touch the same byte, whatever their addresses are.
    pub fn may_alias(self, other: Self) -> bool {
        let spaces = [self.space, other.space];
        if spaces.contains(&Space::Constant) || self.space != other.space && !spaces.contains(&Space::Generic)
        {
            return false;
        }
        match (self.object, other.object) {
            (Object::Unknown, _) | (_, Object::Unknown) => true,
            (a, b) if a == b => true,
            (Object::Buffer { restricted, .. }, _) | (_, Object::Buffer { restricted, .. }) if restricted => {
                false
            }
            (a, b) => {
                self.space == Space::Global && [a, b].iter().any(|o| matches!(o, Object::Buffer { .. }))
            }
        }
    }
}

impl Op {
    pub fn is_leaf(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Bank(_) | Self::Slot(_) | Self::Variable(_))
    }

    pub fn memory(self) -> Option<Memory> {
        match self {
            Self::Load { memory, .. } | Self::Store { memory } | Self::Atomic { memory, .. } => Some(memory),
            _ => None,
        }
    }

    /// Whether it must run even if nothing uses its result.
    pub fn has_effect(self) -> bool {
        match self {
            Self::Load { memory, .. } => memory.volatile,
            Self::Store { .. } | Self::Atomic { .. } => true,
            Self::Native(op) => op.has_effect(),
            _ => false,
        }
    }

    /// Whether other threads' writes may become visible here, so that no access may move across it.
    pub fn orders_memory(self) -> bool {
        matches!(self, Self::Native(op) if op.orders_memory())
    }

    /// Whether it becomes a sequence of instructions, or a call.
    pub fn is_long(self) -> bool {
        matches!(
            self,
            Self::Integer(Integer::Div { .. } | Integer::Rem { .. })
                | Self::Float(Arithmetic::Div | Arithmetic::Sqrt, _)
                | Self::Native(isa::Op::Call { .. })
        )
    }

    /// Whether its result depends on its arguments alone, so that it may run anywhere.
    pub fn is_pure(self) -> bool {
        !self.has_effect()
            && !matches!(self, Self::Load { .. } | Self::Parameter | Self::Get(_) | Self::Set(_))
    }
}
