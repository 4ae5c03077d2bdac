//! Loops over the 32 lanes, in the shapes that compile to vector instructions.

use crate::isa::{LaneMask, WARP_SIZE};

/// One 32-bit register of a warp.
pub type Row = [u32; WARP_SIZE];

/// A row that takes two cache lines, not three.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Line(pub Row);

pub const ALL_LANES: LaneMask = !0;
pub const ZERO: Row = [0; WARP_SIZE];

/// A table, because SSE and SIMD128 cannot shift each lane by a different amount.
const LANE_BIT: Row = {
    let mut bits = ZERO;
    let mut lane = 0;
    while lane < WARP_SIZE {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

#[inline(always)]
pub fn row(value: impl Fn(usize) -> u32) -> Row {
    let mut row = ZERO;
    for (lane, word) in row.iter_mut().enumerate() {
        *word = value(lane);
    }
    row
}

/// The low words and the high words.
#[inline(always)]
pub fn wide_rows(value: impl Fn(usize) -> u64) -> [Row; 2] {
    let (mut low, mut high) = (ZERO, ZERO);
    for lane in 0..WARP_SIZE {
        let wide = value(lane);
        (low[lane], high[lane]) = (wide as u32, (wide >> 32) as u32);
    }
    [low, high]
}

#[inline(always)]
pub fn is_uniform(row: &Row) -> bool {
    differences(row, row[0]) == 0
}

/// The bits in which any lane differs from a value.
#[inline(never)]
pub fn differences(row: &Row, from: u32) -> u32 {
    union(|lane| row[lane] ^ from)
}

#[inline(always)]
pub fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
pub fn has(mask: LaneMask, lane: usize) -> bool {
    mask & LANE_BIT[lane] != 0
}

#[inline(always)]
pub fn mask_where(test: impl Fn(usize) -> bool) -> LaneMask {
    (0..WARP_SIZE).fold(0, |mask, lane| mask | (u32::from(test(lane)).wrapping_neg() & LANE_BIT[lane]))
}

/// The bitwise or of `value` over all lanes.
#[inline(always)]
pub fn union(value: impl Fn(usize) -> u32) -> u32 {
    (0..WARP_SIZE).fold(0, |bits, lane| bits | value(lane))
}

#[inline(always)]
pub fn blend(into: &mut Row, from: &Row, lanes: LaneMask) {
    if lanes == ALL_LANES {
        *into = *from;
    } else {
        for lane in 0..WARP_SIZE {
            let taken = u32::from(has(lanes, lane)).wrapping_neg();
            into[lane] ^= (into[lane] ^ from[lane]) & taken;
        }
    }
}

/// The lowest lane of a mask that has one.
#[inline(always)]
pub fn first(lanes: LaneMask) -> usize {
    lanes.trailing_zeros() as usize % WARP_SIZE
}

#[inline(always)]
pub fn each(mut lanes: LaneMask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        (lanes != 0).then(|| {
            let lane = first(lanes);
            lanes &= lanes - 1;
            lane
        })
    })
}
