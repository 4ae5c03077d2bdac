//! Integer and bitwise operations.

use crate::execute::lanes::{Row, ZERO, fill, fill_wide, has, join, mask_where, union};
use crate::isa::{Compare, LaneMask, Op};

fn add_carries(carries: LaneMask, out: &mut Row) {
    if carries != 0 {
        for (lane, word) in out.iter_mut().enumerate() {
            *word = word.wrapping_add(has(carries, lane).into());
        }
    }
}

/// Gives the carries out, if they are wanted.
pub fn add([a, b, c]: [&Row; 3], ones: u32, carries: LaneMask, wants_carry: bool, out: &mut Row) -> LaneMask {
    fill(out, |lane| a[lane].wrapping_add(b[lane]).wrapping_add(c[lane]).wrapping_add(ones));
    add_carries(carries, out);
    if !wants_carry {
        return 0;
    }
    mask_where(|lane| {
        let two = a[lane].wrapping_add(b[lane]);
        let three = two.wrapping_add(c[lane]);
        (two < a[lane]) | (three < two) | (out[lane] < three)
    })
}

pub fn multiply_add(a: &Row, b: &Row, c: &Row, carries: LaneMask, out: &mut Row) {
    fill(out, |lane| a[lane].wrapping_mul(b[lane]).wrapping_add(c[lane]));
    add_carries(carries, out);
}

pub fn multiply_wide(a: &Row, b: &Row, [low, high]: [&Row; 2], signed: bool, out: &mut [Row; 4]) {
    fill_wide(out, |lane| {
        (u64::from(a[lane]) * u64::from(b[lane])).wrapping_add(join(low[lane], high[lane]))
    });
    if signed {
        // A negative factor was read as 2^32 too large. SSE2 has no signed widening multiply.
        let excess = |factor: u32, other: u32| (factor as i32 >> 31) as u32 & other;
        for (lane, word) in out[1].iter_mut().enumerate() {
            *word = word.wrapping_sub(excess(a[lane], b[lane])).wrapping_sub(excess(b[lane], a[lane]));
        }
    }
}

pub fn shift_add(a: &Row, b: &Row, shift: u32, wants_carry: bool, out: &mut Row) -> LaneMask {
    fill(out, |lane| a[lane].wrapping_shl(shift).wrapping_add(b[lane]));
    if wants_carry { mask_where(|lane| out[lane] < b[lane]) } else { 0 }
}

pub fn shift_add_high(a: &Row, b: &Row, c: &Row, shift: u32, carries: LaneMask, out: &mut Row) {
    funnel(a, c, 32u32.saturating_sub(shift), out);
    for (lane, word) in out.iter_mut().enumerate() {
        *word = word.wrapping_add(b[lane]).wrapping_add(has(carries, lane).into());
    }
}

/// The 32 bits of `high:low` from bit `start`, which is at most 32.
fn funnel(low: &Row, high: &Row, start: u32, out: &mut Row) {
    match start {
        0 => *out = *low,
        1..32 => fill(out, |lane| low[lane] >> start | high[lane] << (32 - start)),
        _ => *out = *high,
    }
}

/// The function with this truth table, as an exclusive or of products.
#[inline(always)]
pub fn bitwise(table: u8) -> impl Fn(u32, u32, u32) -> u32 {
    let mut terms = table;
    terms ^= (terms & 0x55) << 1;
    terms ^= (terms & 0x33) << 2;
    terms ^= (terms & 0x0f) << 4;
    let k: [u32; 8] = std::array::from_fn(|term| u32::from(terms >> term & 1).wrapping_neg());
    move |a, b, c| {
        k[0] ^ (k[1] & c) ^ (b & (k[2] ^ (k[3] & c))) ^ (a & (k[4] ^ (k[5] & c) ^ (b & (k[6] ^ (k[7] & c)))))
    }
}

pub fn logic(table: u8, a: &Row, b: &Row, c: &Row, wants_nonzero: bool, out: &mut Row) -> LaneMask {
    const AND: u8 = 0xf0 & 0xcc;
    const XOR: u8 = 0xf0 ^ 0xcc;
    match table {
        AND => fill(out, |lane| a[lane] & b[lane]),
        XOR => fill(out, |lane| a[lane] ^ b[lane]),
        _ => {
            let function = bitwise(table);
            fill(out, |lane| function(a[lane], b[lane], c[lane]));
        }
    }
    if wants_nonzero { mask_where(|lane| out[lane] != 0) } else { 0 }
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
    fn start(self, amount: u32) -> u32 {
        let amount = amount.min(if self.wide { 64 } else { 32 });
        let unshifted = if self.high { 96 } else { 64 };
        if self.left { unshifted - amount } else { (unshifted + amount).min(128) }
    }

    pub fn apply(self, low: &Row, amounts: &Row, high: &Row, out: &mut Row) {
        let mut sign = ZERO;
        if self.signed {
            fill(&mut sign, |lane| (high[lane] as i32 >> 31) as u32);
        }
        let words = [&ZERO, &ZERO, low, high, &sign, &sign];
        if union(|lane| amounts[lane] ^ amounts[0]) == 0 {
            let start = self.start(amounts[0]);
            funnel(words[start as usize / 32], words[start as usize / 32 + 1], start % 32, out);
        } else {
            fill(out, |lane| {
                let start = self.start(amounts[lane]) as usize;
                (join(words[start / 32][lane], words[start / 32 + 1][lane]) >> (start % 32)) as u32
            });
        }
    }
}

/// Flipping these bits turns the order of either kind of integer into signed order.
fn order_bias(signed: bool) -> u32 {
    if signed { 0 } else { 1 << 31 }
}

pub fn compare(compare: Compare, signed: bool, a: &Row, b: &Row) -> LaneMask {
    let (a, b) = if matches!(compare, Compare::Gt | Compare::Le) { (b, a) } else { (a, b) };
    let bias = order_bias(signed);
    let holds = match compare {
        Compare::Eq | Compare::Ne => mask_where(|lane| a[lane] == b[lane]),
        _ => mask_where(|lane| ((a[lane] ^ bias) as i32) < (b[lane] ^ bias) as i32),
    };
    if matches!(compare, Compare::Ne | Compare::Le | Compare::Ge) { !holds } else { holds }
}

pub fn compare_high(comparison: Compare, signed: bool, a: &Row, b: &Row, low_verdict: LaneMask) -> LaneMask {
    let equal = compare(Compare::Eq, signed, a, b);
    (equal & low_verdict) | (!equal & compare(comparison, signed, a, b))
}

pub fn min_max(max: bool, signed: bool, a: &Row, b: &Row, out: &mut Row) {
    let bias = order_bias(signed) ^ if max { !0 } else { 0 };
    fill(out, |lane| ((a[lane] ^ bias) as i32).min((b[lane] ^ bias) as i32) as u32 ^ bias);
}

/// The rarer operations on bits and bytes.
pub fn bits(op: Op, a: &Row, b: &Row, c: &Row, out: &mut Row) {
    match op {
        Op::Iabs => fill(out, |lane| (a[lane] as i32).unsigned_abs()),
        Op::Popc => fill(out, |lane| a[lane].count_ones()),
        Op::Flo => fill(out, |lane| 31u32.wrapping_sub(a[lane].leading_zeros())),
        Op::Brev => fill(out, |lane| a[lane].reverse_bits()),
        Op::Idp4a { signed } => fill(out, |lane| {
            let widen = |byte: u8| if signed { i32::from(byte as i8) } else { i32::from(byte) };
            let pairs = a[lane].to_le_bytes().into_iter().zip(b[lane].to_le_bytes());
            c[lane].wrapping_add_signed(pairs.map(|(a, b)| widen(a) * widen(b)).sum())
        }),
        _ => fill(out, |lane| permute(join(a[lane], c[lane]), b[lane])),
    }
}

fn permute(bytes: u64, selectors: u32) -> u32 {
    u32::from_le_bytes([0, 4, 8, 12].map(|position| {
        let selector = selectors >> position;
        let byte = (bytes >> (8 * (selector & 7))) as u8;
        if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
    }))
}
