//! What an operation gives on constants: the same bits as running it would.

use super::{Arithmetic, Integer, Op, Type};
use crate::isa::{self, Compare, Float};
use crate::launch::Element;
use crate::number;
use std::cmp::Ordering;

/// `None` for what only running can tell: memory, lanes, approximations, NaNs and division by zero.
pub fn fold(op: Op, args: &[(u64, Type)], ty: Type) -> Option<u64> {
    let bits = match (op, args) {
        (Op::Integer(op), &[(a, _), (b, _)]) => integer(op, a, b, ty)?,
        (Op::Compare { compare, signed }, &[(a, of), (b, _)]) => {
            let order = if signed { of.sign_extend(a).cmp(&of.sign_extend(b)) } else { a.cmp(&b) };
            holds(compare, order).into()
        }
        (Op::Float(op, format), _) => float(op, format, args)?,
        (Op::FloatCompare { format, compare, unordered }, &[(a, _), (b, _)]) => {
            let [a, b] = [a, b].map(|bits| number::to_f64(bits, format.element()));
            a.partial_cmp(&b).map_or(unordered, |order| holds(compare, order)).into()
        }
        (Op::Select, &[(condition, _), (a, _), (b, _)]) if ty != Type::B128 => {
            [b, a][usize::from(condition != 0)]
        }
        (Op::Extend { bits, signed: true }, &[(a, _)]) => ((a << (64 - bits)) as i64 >> (64 - bits)) as u64,
        (Op::Extend { bits, signed: false }, &[(a, _)]) => a & ((1 << bits) - 1),
        (Op::Pack, &[(low, _), (high, _)]) => high << 32 | low,
        (Op::Word(index), &[(a, _)]) => a.checked_shr(32 * u32::from(index)).unwrap_or(0),
        (Op::Native(op), &[(a, _)]) => match op {
            isa::Op::Convert { from, to, rounding } => number::convert(a, from, to, rounding),
            isa::Op::Popc => a.count_ones().into(),
            isa::Op::Flo => a.checked_ilog2().unwrap_or(u32::MAX).into(),
            isa::Op::Brev => (a as u32).reverse_bits().into(),
            isa::Op::Iabs => (a as i32).unsigned_abs().into(),
            _ => return None,
        },
        _ => return None,
    };
    Some(bits & ty.mask())
}

fn holds(compare: Compare, order: Ordering) -> bool {
    match compare {
        Compare::Eq => order.is_eq(),
        Compare::Ne => order.is_ne(),
        Compare::Lt => order.is_lt(),
        Compare::Le => order.is_le(),
        Compare::Gt => order.is_gt(),
        Compare::Ge => order.is_ge(),
    }
}

fn integer(op: Integer, a: u64, b: u64, ty: Type) -> Option<u64> {
    let wide = |bits: u64, signed| if signed { i128::from(ty.sign_extend(bits)) } else { i128::from(bits) };
    Some(match op {
        Integer::Add { .. } => a.wrapping_add(b),
        Integer::Sub { .. } => a.wrapping_sub(b),
        Integer::Mul { .. } => a.wrapping_mul(b),
        Integer::MulHigh { signed } => (wide(a, signed).wrapping_mul(wide(b, signed)) >> ty.bits()) as u64,
        Integer::Div { signed } => wide(a, signed).checked_div(wide(b, signed))? as u64,
        Integer::Rem { signed } => wide(a, signed).checked_rem(wide(b, signed))? as u64,
        Integer::And => a & b,
        Integer::Or => a | b,
        Integer::Xor => a ^ b,
        Integer::Shl { .. } => (u128::from(a) << b.min(64)) as u64,
        Integer::Shr { signed } => (wide(a, signed) >> b.min(64)) as u64,
        Integer::Min { signed } => wide(a, signed).min(wide(b, signed)) as u64,
        Integer::Max { signed } => wide(a, signed).max(wide(b, signed)) as u64,
    })
}

/// FP64 has more than twice FP32's digits, so rounding twice is harmless, except in a fused multiply-add.
fn float(op: Arithmetic, format: Float, args: &[(u64, Type)]) -> Option<u64> {
    let element = Some(format.element()).filter(|element| matches!(element, Element::F32 | Element::F64))?;
    let [a, b, c] = [0, 1, 2].map(|i| args.get(i).map_or(0.0, |arg| number::to_f64(arg.0, element)));
    let result = match op {
        Arithmetic::Add => a + b,
        Arithmetic::Sub => a - b,
        Arithmetic::Mul => a * b,
        Arithmetic::Div => a / b,
        Arithmetic::Fma if format == Float::F32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
        Arithmetic::Fma => libm::fma(a, b, c),
        Arithmetic::Min | Arithmetic::Max if a.is_nan() || b.is_nan() => return None,
        Arithmetic::Min => std::cmp::min_by(a, b, f64::total_cmp),
        Arithmetic::Max => std::cmp::max_by(a, b, f64::total_cmp),
        Arithmetic::Neg => -a,
        Arithmetic::Abs => a.abs(),
        Arithmetic::Sqrt => a.sqrt(),
    };
    (!result.is_nan()).then(|| number::from_f64(result, element))
}
