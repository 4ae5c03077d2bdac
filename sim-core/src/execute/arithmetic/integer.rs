//! Integer and bitwise operations.

use super::{Alu, Operation};
use crate::execute::lanes::{Row, ZERO, has, is_uniform, join, mask_where, row, wide_rows};
use crate::isa::{Compare, LaneMask, Op, Predicate};

pub fn copy(alu: &mut Alu) {
    if alu.decoded.result_words == 1 {
        return alu.put(*alu.source(0));
    }
    (0..alu.decoded.result_words.into()).for_each(|word| alu.put_word(word, *alu.word(0, word)));
}

pub fn select(alu: &mut Alu) {
    let p = alu.p();
    for word in 0..alu.decoded.result_words.into() {
        let (a, b) = (alu.word(0, word), alu.word(1, word));
        alu.put_word(
            word,
            row(|lane| b[lane] ^ ((a[lane] ^ b[lane]) & u32::from(has(p, lane)).wrapping_neg())),
        );
    }
}

pub fn add<const CARRY_IN: bool>(alu: &mut Alu) {
    let (a, b, c, p, ones) = (alu.source(0), alu.source(1), alu.source(2), alu.p(), alu.decoded.carry.into());
    let last = |lane| if CARRY_IN { has(p, lane).into() } else { ones };
    let sum = row(|lane| a[lane].wrapping_add(b[lane]).wrapping_add(c[lane]).wrapping_add(last(lane)));
    if alu.wants_verdict() {
        alu.put_verdict(mask_where(|lane| {
            let two = a[lane].wrapping_add(b[lane]);
            let three = two.wrapping_add(c[lane]);
            (two < a[lane]) | (three < two) | (sum[lane] < three)
        }));
    }
    alu.put(sum);
}

pub fn multiply_add<const CARRY_IN: bool>(alu: &mut Alu) {
    let (a, b, c, p) = (alu.source(0), alu.source(1), alu.source(2), alu.p());
    alu.put(row(|lane| {
        a[lane].wrapping_mul(b[lane]).wrapping_add(c[lane]).wrapping_add((CARRY_IN && has(p, lane)).into())
    }));
}

pub fn multiply_wide(alu: &mut Alu) {
    let (a, b, c) = (alu.source(0), alu.source(1), alu.wide(2));
    let [low, mut high] =
        wide_rows(move |lane| (u64::from(a[lane]) * u64::from(b[lane])).wrapping_add(c(lane)));
    if matches!(alu.decoded.op, Op::ImadWide { signed: true } | Op::ImadHigh { signed: true }) {
        // A negative factor was read as 2^32 too large. SSE2 has no signed widening multiply.
        let excess = |factor: u32, other: u32| (factor as i32 >> 31) as u32 & other;
        high = row(|lane| {
            high[lane].wrapping_sub(excess(a[lane], b[lane])).wrapping_sub(excess(b[lane], a[lane]))
        });
    }
    if matches!(alu.decoded.op, Op::ImadHigh { .. }) { alu.put(high) } else { alu.put_wide([low, high]) }
}

pub fn shift_add(alu: &mut Alu, shift: u32) {
    let (a, b) = (alu.source(0), alu.source(1));
    let sum = row(|lane| a[lane].wrapping_shl(shift).wrapping_add(b[lane]));
    if alu.wants_verdict() {
        alu.put_verdict(mask_where(|lane| sum[lane] < b[lane]));
    }
    alu.put(sum);
}

pub fn shift_add_high(alu: &mut Alu, shift: u32, carry_in: bool) {
    let shifted = funnel(alu.source(0), alu.source(2), 32u32.saturating_sub(shift));
    let (b, carries) = (alu.source(1), if carry_in { alu.p() } else { 0 });
    alu.put(row(|lane| shifted[lane].wrapping_add(b[lane]).wrapping_add(has(carries, lane).into())));
}

/// The 32 bits of `high:low` from bit `start`, which is at most 32.
#[inline(always)]
fn funnel(low: &Row, high: &Row, start: u32) -> Row {
    match start {
        0 => *low,
        1..32 => row(|lane| (low[lane] >> start) ^ (high[lane] << (32 - start))),
        _ => *high,
    }
}

/// The function with this truth table, as an exclusive or of products.
#[inline(always)]
fn bitwise(table: u8) -> impl Fn(u32, u32, u32) -> u32 {
    let mut terms = table;
    terms ^= (terms & 0x55) << 1;
    terms ^= (terms & 0x33) << 2;
    terms ^= (terms & 0x0f) << 4;
    let k: [u32; 8] = std::array::from_fn(|term| u32::from(terms >> term & 1).wrapping_neg());
    move |a, b, c| {
        k[0] ^ (k[1] & c) ^ (b & (k[2] ^ (k[3] & c))) ^ (a & (k[4] ^ (k[5] & c) ^ (b & (k[6] ^ (k[7] & c)))))
    }
}

pub fn logic(table: u8) -> Operation {
    #[inline(always)]
    fn apply(alu: &mut Alu, table: u8) {
        let (a, b, c, function) = (alu.source(0), alu.source(1), alu.source(2), bitwise(table));
        let bits = row(|lane| function(a[lane], b[lane], c[lane]));
        if alu.wants_verdict() {
            alu.put_verdict(mask_where(|lane| bits[lane] != 0));
        }
        alu.put(bits);
    }
    const AND: u8 = 0xf0 & 0xcc;
    const XOR: u8 = 0xf0 ^ 0xcc;
    match table {
        AND => |alu| apply(alu, AND),
        XOR => |alu| apply(alu, XOR),
        _ => |alu| {
            if let Op::Lop3 { table } = alu.decoded.op {
                apply(alu, table);
            }
        },
    }
}

pub fn predicate_logic(alu: &mut Alu, table: u8, [second, third]: [Predicate; 2]) {
    alu.put_verdict(bitwise(table)(alu.p(), alu.predicates.read(second), alu.predicates.read(third)));
}

#[derive(Clone, Copy)]
pub struct Shift {
    pub left: bool,
    pub high: bool,
    pub signed: bool,
    pub wide: bool,
}

impl Shift {
    /// Where the result starts in the 160 bits made of two zero words, `low`, `high` and the sign.
    fn start(self, amount: u32) -> usize {
        let amount = amount.min(if self.wide { 64 } else { 32 });
        let unshifted = if self.high { 96 } else { 64 };
        (if self.left { unshifted - amount } else { (unshifted + amount).min(128) }) as usize
    }

    pub fn apply(self, alu: &mut Alu) {
        let (low, amounts, high) = (alu.source(0), alu.source(1), alu.source(2));
        let words = [&ZERO, &ZERO, low, high, &ZERO, &ZERO];
        let start = self.start(amounts[0]);
        alu.put(if !alu.decoded.sources[1].is_constant() && !is_uniform(amounts) {
            row(|lane| {
                let start = self.start(amounts[lane]);
                let sign = if self.signed { (high[lane] as i32 >> 31) as u32 } else { 0 };
                let word = |index: usize| if index < 4 { words[index][lane] } else { sign };
                (join(word(start / 32), word(start / 32 + 1)) >> (start % 32)) as u32
            })
        } else if self.signed && start >= 96 {
            row(|lane| (high[lane] as i32 >> (start - 96).min(31)) as u32)
        } else {
            funnel(words[start / 32], words[start / 32 + 1], start as u32 % 32)
        });
    }
}

/// Flipping these bits turns the order of either kind of integer into signed order.
fn order_bias(signed: bool) -> u32 {
    if signed { 0 } else { 1 << 31 }
}

#[inline(always)]
pub fn compare(alu: &Alu, compare: Compare, signed: bool) -> LaneMask {
    let swapped = usize::from(matches!(compare, Compare::Gt | Compare::Le));
    let (a, b, bias) = (alu.source(swapped), alu.source(1 - swapped), order_bias(signed));
    let holds = match compare {
        Compare::Eq | Compare::Ne => mask_where(|lane| a[lane] == b[lane]),
        _ => mask_where(|lane| ((a[lane] ^ bias) as i32) < (b[lane] ^ bias) as i32),
    };
    if matches!(compare, Compare::Ne | Compare::Le | Compare::Ge) { !holds } else { holds }
}

pub fn compare_high(alu: &mut Alu, comparison: Compare, signed: bool) {
    let equal = compare(alu, Compare::Eq, signed);
    alu.put_verdict((equal & alu.p()) | (!equal & compare(alu, comparison, signed)));
}

pub fn min_max(alu: &mut Alu, max: bool, signed: bool) {
    let (a, b, bias) = (alu.source(0), alu.source(1), order_bias(signed) ^ if max { !0 } else { 0 });
    alu.put(row(|lane| ((a[lane] ^ bias) as i32).min((b[lane] ^ bias) as i32) as u32 ^ bias));
}

/// The rarer operations on bits and bytes.
pub fn bits(alu: &mut Alu) {
    let (a, b, c) = (alu.source(0), alu.source(1), alu.source(2));
    alu.put(match alu.decoded.op {
        Op::Iabs => row(|lane| (a[lane] as i32).unsigned_abs()),
        Op::Popc => row(|lane| a[lane].count_ones()),
        Op::Flo => row(|lane| 31u32.wrapping_sub(a[lane].leading_zeros())),
        Op::Brev => row(|lane| a[lane].reverse_bits()),
        Op::Idp4a { signed } => row(|lane| {
            let widen = |byte: u8| if signed { i32::from(byte as i8) } else { i32::from(byte) };
            let pairs = a[lane].to_le_bytes().into_iter().zip(b[lane].to_le_bytes());
            c[lane].wrapping_add_signed(pairs.map(|(a, b)| widen(a) * widen(b)).sum())
        }),
        _ if is_uniform(b) => (0..4).fold(ZERO, |bytes, position| {
            let selector = b[0] >> (4 * position);
            let from = if selector & 4 == 0 { a } else { c };
            row(|lane| bytes[lane] | pick_byte(from[lane], selector) << (8 * position))
        }),
        _ => row(|lane| {
            (0..4).fold(0, |bytes, position| {
                let selector = b[lane] >> (4 * position);
                bytes
                    | pick_byte(if selector & 4 == 0 { a[lane] } else { c[lane] }, selector) << (8 * position)
            })
        }),
    });
}

#[inline(always)]
fn pick_byte(word: u32, selector: u32) -> u32 {
    let at_top = (word << (24 - 8 * (selector & 3))) as i32;
    (at_top >> if selector & 8 == 0 { 24 } else { 31 }) as u32 & 0xff
}
