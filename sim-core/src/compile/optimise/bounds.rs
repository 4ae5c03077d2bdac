//! The most that a value can be, as an unsigned number.

use super::rewrite::Rewriter;
use crate::compile::ir::*;
use crate::isa::{self, Special};

const MAX_BLOCK_SIDE: u64 = 1024;
const MAX_GRID_SIDE: u64 = i32::MAX as u64;

pub fn bound(rewriter: &Rewriter, value: Value) -> u64 {
    let Node { op, args, ty, .. } = rewriter[value];
    let of = |arg: usize| rewriter.bound(args[arg]);
    let natural = |arg: usize| of(arg) <= rewriter[args[arg]].ty.mask() >> 1;
    let bound = match op {
        Op::Constant(bits) => bits,
        Op::Bank(offset) if ty == Type::B32 && offset < isa::GRID_DIM_OFFSET => MAX_BLOCK_SIDE,
        Op::Bank(offset) if ty == Type::B32 && offset < isa::GRID_DIM_OFFSET + 12 => MAX_GRID_SIDE,
        Op::Native(isa::Op::S2r(Special::ThreadIdx(_))) => MAX_BLOCK_SIDE - 1,
        Op::Native(isa::Op::S2r(Special::BlockIdx(_))) => MAX_GRID_SIDE - 1,
        Op::Native(isa::Op::S2r(Special::Lane)) => 31,
        Op::Native(isa::Op::Popc) => 32,
        Op::Integer(Integer::Add { .. }) => of(0).saturating_add(of(1)),
        Op::Integer(Integer::Mul { .. }) => of(0).saturating_mul(of(1)),
        Op::Integer(Integer::And | Integer::Min { signed: false }) => of(0).min(of(1)),
        Op::Integer(Integer::Or | Integer::Xor) => {
            u64::MAX.checked_shr((of(0) | of(1)).leading_zeros()).unwrap_or(0)
        }
        Op::Integer(Integer::Shr { signed: false }) => {
            of(0) >> rewriter.function.bits(args[1]).unwrap_or(0).min(63)
        }
        Op::Integer(Integer::Div { signed: false }) => {
            rewriter.function.bits(args[1]).and_then(|divisor| of(0).checked_div(divisor)).unwrap_or(u64::MAX)
        }
        Op::Integer(Integer::Rem { signed: false }) => {
            rewriter.function.bits(args[1]).map_or(u64::MAX, |divisor| divisor.wrapping_sub(1))
        }
        Op::Integer(Integer::Min { .. } | Integer::Max { .. }) => of(0).max(of(1)),
        Op::Select => of(1).max(of(2)),
        Op::Extend { bits: 32, signed } if !signed || natural(0) => of(0),
        Op::Load { memory, signed: false } if memory.bytes < 4 => (1 << (8 * memory.bytes)) - 1,
        _ => u64::MAX,
    };
    bound.min(ty.mask())
}

/// The bound of a loop's parameter that is at most `entering` at first, and becomes `next` on each trip.
/// Only a counter that rises without wrapping is known to stay positive.
pub fn round_loop(nodes: &[Node], parameter: Value, next: Value, entering: u64) -> u64 {
    let Node { op, args, ty, .. } = nodes[next.index()];
    let most = ty.mask() >> 1;
    let rises = op == Op::Integer(Integer::Add { exact: true })
        && args[0] == parameter
        && matches!(nodes[args[1].index()].op, Op::Constant(step) if step <= u16::MAX.into());
    if rises && entering <= most { most } else { ty.mask() }
}
