//! The operations that only read registers and write registers.

mod float;
mod integer;
mod tensor;

use super::block::Predicates;
use super::decode::{Decoded, Rows};
use super::lanes::{Row, fill, has};
use crate::isa::{Combine, LaneMask, Op};

/// Leaves the result in `out` and gives the predicate result. Only `lanes` need be right.
#[inline(always)]
pub fn compute(
    decoded: &Decoded,
    rows: Rows,
    predicates: &Predicates,
    lanes: LaneMask,
    out: &mut [Row; 4],
) -> LaneMask {
    let [a, b, c, _] = decoded.sources;
    let p = predicates.read(decoded.predicate_source);
    let carry = |carry_in: bool| if carry_in { p } else { 0 };
    let combined = |combine: Combine, verdict: LaneMask| match combine {
        Combine::And => verdict & p,
        Combine::Or => verdict | p,
    };
    let wants_predicate = decoded.predicate_result.index != crate::isa::Predicate::TRUE.index;
    let words = usize::from(decoded.result_words);
    let row = |slot| rows.row(slot);
    let low = &mut out[0];
    match decoded.op {
        Op::Mov => {
            for (word, out) in out.iter_mut().enumerate().take(words) {
                *out = *rows.word(a, word);
            }
        }
        Op::Sel => {
            for (word, out) in out.iter_mut().enumerate().take(words) {
                let (a, b) = (rows.word(a, word), rows.word(b, word));
                fill(out, |lane| b[lane] ^ ((a[lane] ^ b[lane]) & u32::from(has(p, lane)).wrapping_neg()));
            }
        }
        Op::Iadd3 { carry_in } => {
            let terms = [row(a), row(b), row(c)];
            return integer::add(terms, decoded.carry.into(), carry(carry_in), wants_predicate, low);
        }
        Op::Imad { carry_in } => integer::multiply_add(row(a), row(b), row(c), carry(carry_in), low),
        Op::ImadWide { signed } => {
            integer::multiply_wide(row(a), row(b), [row(c), rows.word(c, 1)], signed, out)
        }
        Op::ImadHigh { signed } => {
            integer::multiply_wide(row(a), row(b), [row(c), rows.word(c, 1)], signed, out);
            out[0] = out[1];
        }
        Op::Lea { shift } => return integer::shift_add(row(a), row(b), shift.into(), wants_predicate, low),
        Op::LeaHigh { shift, carry_in } => {
            integer::shift_add_high(row(a), row(b), row(c), shift.into(), carry(carry_in), low);
        }
        Op::Lop3 { table } => return integer::logic(table, row(a), row(b), row(c), wants_predicate, low),
        Op::Plop3 { table, others } => {
            return integer::bitwise(table)(p, predicates.read(others[0]), predicates.read(others[1]));
        }
        Op::Shf { left, high, signed, wide } => {
            integer::Shift { left, high, signed, wide }.apply(row(a), row(b), row(c), low);
        }
        Op::Isetp { compare, signed, combine } => {
            return combined(combine, integer::compare(compare, signed, row(a), row(b)));
        }
        Op::IsetpHigh { compare, signed } => {
            return integer::compare_high(compare, signed, row(a), row(b), p);
        }
        Op::Imnmx { max, signed } => integer::min_max(max, signed, row(a), row(b), low),
        Op::Iabs | Op::Popc | Op::Flo | Op::Brev | Op::Prmt | Op::Idp4a { .. } => {
            integer::bits(decoded.op, row(a), row(b), row(c), low);
        }
        Op::Add(format) => float::add(format, rows, [a, b], lanes, out),
        Op::Mul(format) => float::multiply(format, rows, [a, b], lanes, out),
        Op::Fma(format) => float::fused(format, rows, [a, b, c], lanes, out),
        Op::MinMax { format, max } => float::min_max(format, max, rows, [a, b], lanes, out),
        Op::Setp { format, compare, unordered, combine } => {
            return combined(combine, float::compare(format, compare, unordered, rows, [a, b]));
        }
        Op::Fchk => return float::needs_slow_division(row(a), row(b)),
        Op::Mufu(function) => float::approximate(function, row(a), low),
        Op::Convert { from, to, rounding } => float::convert(from, to, rounding, rows, a, lanes, out),
        Op::Call { routine, double } => float::call(routine, double, rows, [a, b], lanes, out),
        Op::Hmma { input, accumulator } => tensor::multiply_add(input, accumulator, rows, [a, b, c], out),
        _ => unreachable!("the machine runs memory, control and collective operations itself"),
    }
    0
}
