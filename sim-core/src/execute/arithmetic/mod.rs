//! The operations that only read registers and write registers.

mod convert;
mod float;
mod integer;
mod tensor;

use super::block::Predicates;
use super::decode::{Decoded, Rows};
use super::lanes::{Line, Row, ZERO, each, join};
use crate::isa::{Combine, Float, LaneMask, Op, Predicate};

/// One instruction's view of its warp.
pub struct Alu<'a> {
    pub decoded: &'a Decoded,
    pub registers: &'a mut [Line],
    pub fixed: &'a [Line],
    pub predicates: &'a mut Predicates,
    pub lanes: LaneMask,
    /// The words of the result that go straight to their registers, as they may when every lane runs.
    pub direct_words: usize,
    /// The other words.
    pub out: &'a mut [Line; 4],
}

impl Alu<'_> {
    #[inline(always)]
    fn word(&self, source: usize, word: usize) -> &Row {
        Rows::new(self.registers, self.fixed).word(self.decoded.sources[source], word)
    }

    #[inline(always)]
    fn source(&self, source: usize) -> &Row {
        self.word(source, 0)
    }

    /// Reads a lane of a 64-bit source.
    #[inline(always)]
    fn wide(&self, source: usize) -> impl Fn(usize) -> u64 {
        let (low, high) = (self.source(source), self.word(source, 1));
        move |lane| join(low[lane], high[lane])
    }

    #[inline(always)]
    fn p(&self) -> LaneMask {
        self.predicates.read(self.decoded.predicate_source)
    }

    /// A source may be the result's own register, so every word is computed before any is put.
    #[inline(always)]
    fn put_word(&mut self, word: usize, value: Row) {
        let direct = word < self.direct_words;
        *(if direct {
            &mut self.registers[self.decoded.result as usize + word].0
        } else {
            &mut self.out[word].0
        }) = value;
    }

    #[inline(always)]
    fn put(&mut self, value: Row) {
        self.put_word(0, value);
    }

    #[inline(always)]
    fn put_wide(&mut self, [low, high]: [Row; 2]) {
        self.put_word(0, low);
        self.put_word(1, high);
    }

    /// For what is too slow to compute in lanes that are switched off.
    #[inline(always)]
    fn lane_by_lane(&self, value: impl Fn(usize) -> u64) -> [Row; 2] {
        let [mut low, mut high] = [ZERO; 2];
        for lane in each(self.lanes) {
            let bits = value(lane);
            (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
        }
        [low, high]
    }

    #[inline(always)]
    fn wants_verdict(&self) -> bool {
        self.decoded.predicate_result.index != Predicate::TRUE.index
    }

    #[inline(always)]
    fn put_verdict(&mut self, verdict: LaneMask) {
        self.predicates.write(self.decoded.predicate_result, verdict, self.lanes);
    }

    #[inline(always)]
    fn put_combined(&mut self, combine: Combine, verdict: LaneMask) {
        self.put_verdict(if combine == Combine::And { verdict & self.p() } else { verdict | self.p() });
    }
}

pub type Operation = fn(&mut Alu);

/// Chosen once for each instruction, so that running it takes one indirect call and no further choices.
pub fn operation(op: Op) -> Option<Operation> {
    // The function for an operation with fields, which it reads from the instruction again.
    macro_rules! with {
        ($alu:ident, $pattern:pat => $body:expr) => {
            |$alu| {
                if let $pattern = $alu.decoded.op {
                    $body
                }
            }
        };
    }
    Some(match op {
        Op::Nop | Op::Bssy { .. } | Op::Bsync => |_| {},
        Op::Mov => integer::copy,
        Op::Sel => integer::select,
        Op::Iadd3 { carry_in: false } => integer::add::<false>,
        Op::Iadd3 { carry_in: true } => integer::add::<true>,
        Op::Imad { carry_in: false } => integer::multiply_add::<false>,
        Op::Imad { carry_in: true } => integer::multiply_add::<true>,
        Op::ImadWide { .. } | Op::ImadHigh { .. } => integer::multiply_wide,
        Op::Lea { .. } => with!(alu, Op::Lea { shift } => integer::shift_add(alu, shift.into())),
        Op::LeaHigh { .. } => {
            with!(alu, Op::LeaHigh { shift, carry_in } => integer::shift_add_high(alu, shift.into(), carry_in))
        }
        Op::Lop3 { table } => integer::logic(table),
        Op::Plop3 { .. } => {
            with!(alu, Op::Plop3 { table, others } => integer::predicate_logic(alu, table, others))
        }
        Op::Shf { .. } => with!(alu, Op::Shf { left, high, signed, wide } => {
            integer::Shift { left, high, signed, wide }.apply(alu)
        }),
        Op::Isetp { .. } => with!(alu, Op::Isetp { compare, signed, combine } => {
            alu.put_combined(combine, integer::compare(alu, compare, signed))
        }),
        Op::IsetpHigh { .. } => {
            with!(alu, Op::IsetpHigh { compare, signed } => integer::compare_high(alu, compare, signed))
        }
        Op::Imnmx { .. } => with!(alu, Op::Imnmx { max, signed } => integer::min_max(alu, max, signed)),
        Op::Iabs | Op::Popc | Op::Flo | Op::Brev | Op::Prmt | Op::Idp4a { .. } => integer::bits,

        Op::Add(Float::F32) => |alu| float::single(alu, |a, b| a + b),
        Op::Mul(Float::F32) => |alu| float::single(alu, |a, b| a * b),
        Op::Fma(Float::F32) => float::fused_single,
        Op::MinMax { format: Float::F32, max: false } => |alu| float::single(alu, float::extreme::<false>),
        Op::MinMax { format: Float::F32, max: true } => |alu| float::single(alu, float::extreme::<true>),
        Op::Add(Float::F64) => |alu| float::double(alu, |a, b| a + b),
        Op::Mul(Float::F64) => |alu| float::double(alu, |a, b| a * b),
        Op::Fma(Float::F64) => float::fused_double,
        Op::MinMax { format: Float::F64, .. } => {
            with!(alu, Op::MinMax { max, .. } => float::extreme_double(alu, max))
        }
        Op::Add(_) | Op::Mul(_) | Op::Fma(_) | Op::MinMax { .. } => float::packed,
        Op::Setp { .. } => with!(alu, Op::Setp { format, compare, unordered, combine } => {
            alu.put_combined(combine, float::compare(alu, format, compare, unordered))
        }),
        Op::Fchk => float::needs_slow_division,
        Op::Mufu(function) => float::approximation(function),
        Op::Call { .. } => with!(alu, Op::Call { routine, double } => float::call(alu, routine, double)),
        Op::Convert { .. } => {
            with!(alu, Op::Convert { from, to, rounding } => convert::convert(alu, from, to, rounding))
        }
        Op::Hmma { .. } => {
            with!(alu, Op::Hmma { input, accumulator } => tensor::multiply_add(alu, input, accumulator))
        }
        _ => return None,
    })
}
