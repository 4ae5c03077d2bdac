//! The operations. Sources are `a`, `b`, `c`, `d` and the predicate `p`; `q` is the predicate result.

use super::Routine;
use crate::launch::Element;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `a`, as wide as the result.
    Mov,
    /// `a + b + c`, plus `p` with `carry_in`. `q` is the carry out.
    Iadd3 {
        carry_in: bool,
    },
    /// The low word of `a * b + c`, plus `p` with `carry_in`.
    Imad {
        carry_in: bool,
    },
    /// `a * b + c` with a 64-bit `c` and result.
    ImadWide {
        signed: bool,
    },
    /// The high word of `a * b + c`, with a 64-bit `c`.
    ImadHigh {
        signed: bool,
    },
    /// `(a << shift) + b`. `q` is the carry out.
    Lea {
        shift: u8,
    },
    /// The high word of `c:a << shift`, plus `b`, plus `p` with `carry_in`.
    LeaHigh {
        shift: u8,
        carry_in: bool,
    },
    /// Any bitwise function: `table` is its value for `a = 0xF0, b = 0xCC, c = 0xAA`. `q` is `result != 0`.
    Lop3 {
        table: u8,
    },
    /// One word of `c:a` shifted by `b`, which is clamped to 64 if `wide` and otherwise to 32.
    Shf {
        left: bool,
        high: bool,
        signed: bool,
        wide: bool,
    },
    /// `q = (a compare b) combine p`.
    Isetp {
        compare: Compare,
        signed: bool,
        combine: Combine,
    },
    /// The high half of a 64-bit comparison: `q = if a == b { p } else { a compare b }`.
    IsetpHigh {
        compare: Compare,
        signed: bool,
    },
    /// `q` is the `table` function, as in [`Op::Lop3`], of `p` and `others`.
    Plop3 {
        table: u8,
        others: [super::Predicate; 2],
    },
    /// `if p { a } else { b }`.
    Sel,
    Imnmx {
        max: bool,
        signed: bool,
    },
    Iabs,
    Popc,
    /// The position of the highest set bit, or all ones.
    Flo,
    Brev,
    /// Each of `b`'s four low nibbles picks a byte of `c:a`; a nibble's top bit spreads that byte's sign.
    Prmt,
    /// `c` plus the dot product of the bytes of `a` and `b`.
    Idp4a {
        signed: bool,
    },

    Add(Float),
    Mul(Float),
    /// `a * b + c`, rounded once.
    Fma(Float),
    MinMax {
        format: Float,
        max: bool,
    },
    /// `q = (a compare b) combine p`. A NaN makes the comparison `unordered`. Packed formats use the low half.
    Setp {
        format: Float,
        compare: Compare,
        unordered: bool,
        combine: Combine,
    },
    /// The special-function unit's approximations, in FP32.
    Mufu(Approximation),
    /// `q` says that the FP32 quotient `a / b` is too near the ends of the range for the short sequence.
    Fchk,
    /// Saturates from floating point to integer. Between equal floating-point formats it rounds to a whole number.
    Convert {
        from: Element,
        to: Element,
        rounding: Rounding,
    },
    /// A routine of the maths library on `a` and `b`, standing for the instructions that NVIDIA's takes.
    Call {
        routine: Routine,
        double: bool,
    },
    /// D = A × B + C on a 16 × 8 × 16 tile, with the lanes' shares laid out as for PTX's `mma.m16n8k16`.
    Hmma {
        input: Element,
        accumulator: Element,
    },

    /// Reads a special register.
    S2r(Special),
    /// `bytes` from the address `a + b + offset`. Global and generic addresses have 64 bits, others 32.
    /// For global loads and stores `d` may be the memory descriptor, which is waited for but changes nothing.
    Load {
        access: Access,
        signed: bool,
    },
    /// Writes `c` at `a + b + offset`.
    Store {
        access: Access,
    },
    /// Combines `c` into `a + b + offset`, giving the old value if there is a result. `d` is the value compared.
    Atomic {
        access: Access,
        operation: Atomic,
        element: Element,
    },
    Fence {
        device_wide: bool,
    },

    /// `a` from the lane that `b` picks, within segments of `c` lanes. `d` is the member mask.
    Shfl(Shuffle),
    /// Over `p`: the ballot is the result and the verdict is `q`. `d` is the member mask.
    Vote(Vote),
    /// The lanes whose `a` (one word or two) equals this lane's. `d` is the member mask.
    Match,
    /// `a` combined over the lanes of the member mask `d`.
    Redux {
        operation: Atomic,
        signed: bool,
    },
    /// Waits for the lanes of the member mask `d`.
    WarpSync,
    /// Waits for the block. A result is the number of its threads in which `p` held.
    Bar,

    /// Lanes whose guard holds go to this instruction index. Paths run lowest index first and join where they meet.
    Bra {
        target: u32,
    },
    /// Opens a region in which the warp may split, which ends at the [`Op::Bsync`] at `target`.
    Bssy {
        target: u32,
    },
    Bsync,
    Exit,
    Nop,
    /// Prints the format `Program::strings[format]`, with 8-byte arguments from the local address `a`.
    Printf {
        format: u32,
    },
    /// Stops the launch with the message `Program::strings[message]`, as a failed `assert` does.
    Trap {
        message: u32,
    },
}

impl Op {
    /// Whether its source `d` names the lanes that take part.
    pub fn takes_member_mask(self) -> bool {
        matches!(self, Self::Shfl(_) | Self::Vote(_) | Self::Match | Self::Redux { .. } | Self::WarpSync)
    }

    /// Whether no memory access may move across it.
    pub fn orders_memory(self) -> bool {
        matches!(
            self,
            Self::Bar | Self::Fence { .. } | Self::WarpSync | Self::Printf { .. } | Self::Trap { .. }
        )
    }

    /// Whether it does more than compute its results from its own lane's operands and memory.
    pub fn has_effect(self) -> bool {
        match self {
            Self::Load { access, .. } => access.volatile,
            Self::Store { .. } | Self::Atomic { .. } | Self::Fence { .. } | Self::Bar => true,
            Self::Bra { .. } | Self::Bssy { .. } | Self::Bsync | Self::Exit | Self::Nop => true,
            Self::Printf { .. } | Self::Trap { .. } | Self::Hmma { .. } | Self::S2r(Special::Clock) => true,
            _ => self.takes_member_mask(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    F32,
    F64,
    /// Two FP16 values in a word.
    F16x2,
    Bf16x2,
}

impl Float {
    pub fn element(self) -> Element {
        match self {
            Self::F32 => Element::F32,
            Self::F64 => Element::F64,
            Self::F16x2 => Element::F16,
            Self::Bf16x2 => Element::Bf16,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Compare {
    /// Holds where this does not.
    pub fn inverse(self) -> Self {
        [Self::Ne, Self::Eq, Self::Ge, Self::Gt, Self::Le, Self::Lt][self as usize]
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        [Self::Eq, Self::Ne, Self::Gt, Self::Ge, Self::Lt, Self::Le][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Combine {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Approximation {
    Rcp,
    Rsq,
    Sqrt,
    Ex2,
    Lg2,
    /// Of an angle in whole turns.
    Sin,
    Cos,
    Tanh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// The axis: 0 is x.
    ThreadIdx(u8),
    BlockIdx(u8),
    Lane,
    /// The block's place in its cluster, which is always 0. Shared addresses start from it on sm_90.
    ClusterRank,
    /// The cycle, in one word or two.
    Clock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Global,
    Shared,
    Local,
    Constant,
    /// Decided by the address: see [`SHARED_WINDOW`](super::SHARED_WINDOW).
    Generic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// 1, 2, 4, 8 or 16 for each lane.
    pub bytes: u8,
    pub offset: i32,
    /// Also set by `__ldcg` and its kin: in global memory the access goes past L1.
    pub volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Add,
    Min,
    Max,
    Inc,
    Dec,
    And,
    Or,
    Xor,
    Exchange,
    CompareAndSwap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    Index,
    Up,
    Down,
    Butterfly,
    /// Transposes an 8 × 8 matrix of 16-bit values, four lanes to a row, as MOVM does.
    Transpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vote {
    All,
    Any,
}
