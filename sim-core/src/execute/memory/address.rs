//! The addresses of one memory instruction.
//!
//! The loops are kept out of line: inlined into a large function they are unrolled and no longer vectorise.

use crate::execute::lanes::{ALL_LANES, Row, ZERO, blend, differences, first, is_uniform, row};
use crate::isa::{LaneMask, Space, WARP_SIZE};

/// How the lanes' addresses lie, where that allows a short cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Same,
    /// All 32 lanes, each starting where the one before ends.
    Consecutive,
    Scattered,
}

/// Where one memory instruction went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct LaneAccess {
    /// Byte addresses within the space; for local memory, within each thread's own. Idle lanes repeat a busy one's.
    pub low: [u32; WARP_SIZE],
    /// The high words of the busy lanes' addresses, in global memory only.
    pub high: [u32; WARP_SIZE],
    pub lanes: LaneMask,
    /// The bits in which any address differs from lane 0's. All of them where the high words differ.
    pub spread: u32,
    /// Never generic. Where the lanes went to several spaces, only the last is described.
    pub space: Space,
    /// For each lane.
    pub bytes: u8,
    pub pattern: Pattern,
}

impl LaneAccess {
    pub(in crate::execute) const NONE: Self = Self {
        low: ZERO,
        high: ZERO,
        lanes: 0,
        spread: 0,
        space: Space::Global,
        bytes: 4,
        pattern: Pattern::Same,
    };

    pub fn new(space: Space, lanes: LaneMask, bytes: u8, addresses: [u64; WARP_SIZE]) -> Self {
        let [low, high] = [0, 32].map(|shift| addresses.map(|address| (address >> shift) as u32));
        let mut access = Self { low, high, lanes, space, bytes, ..Self::NONE };
        access.classify();
        if !access.has_one_window() {
            (access.spread, access.pattern) = (u32::MAX, Pattern::Scattered);
        }
        access
    }

    pub fn address(&self, lane: usize) -> u64 {
        let high = if self.space == Space::Global { self.high[lane] } else { 0 };
        u64::from(high) << 32 | u64::from(self.low[lane])
    }

    #[inline(never)]
    pub(super) fn add_low(&mut self, a: &Row, b: &Row, offset: i32) {
        self.low = row(|lane| a[lane].wrapping_add(b[lane]).wrapping_add(offset as u32));
    }

    /// Follows [`add_low`](Self::add_low), whose sum shows the offset's carry.
    #[inline(never)]
    pub(super) fn add_high(&mut self, a_high: &Row, offset: i32) {
        let (low, sign) = (&self.low, (offset >> 31) as u32);
        self.high = match offset {
            0 => *a_high,
            _ => row(|lane| a_high[lane].wrapping_add(sign).wrapping_add((low[lane] < offset as u32).into())),
        };
    }

    #[inline(never)]
    pub(super) fn add_second_high(&mut self, a_low: &Row, b_low: &Row, b_high: &Row) {
        let carry = |lane: usize| u32::from(a_low[lane].wrapping_add(b_low[lane]) < a_low[lane]);
        self.high = row(|lane| self.high[lane].wrapping_add(b_high[lane]).wrapping_add(carry(lane)));
    }

    /// Whether the busy lanes share their high word.
    #[inline(always)]
    pub(super) fn has_one_window(&mut self) -> bool {
        if self.lanes != ALL_LANES {
            repeat_in_idle_lanes(&mut self.high, self.lanes);
        }
        is_uniform(&self.high)
    }

    /// Finds the spread and the pattern.
    #[inline(always)]
    pub(super) fn classify(&mut self) {
        if self.lanes != ALL_LANES {
            repeat_in_idle_lanes(&mut self.low, self.lanes);
        }
        let (lead, bytes) = (self.low[0], u32::from(self.bytes));
        self.spread = differences(&self.low, lead);
        let may_be_consecutive =
            self.lanes == ALL_LANES && self.low[WARP_SIZE - 1].wrapping_sub(lead) == 31 * bytes;
        self.pattern = match self.spread {
            0 => Pattern::Same,
            _ if may_be_consecutive && rises_evenly(&self.low, lead, bytes.ilog2()) => Pattern::Consecutive,
            _ => Pattern::Scattered,
        };
    }

    /// Whether every address is aligned, and every access ends within `room` bytes.
    #[inline(always)]
    pub(super) fn fits(&self, room: u64) -> bool {
        // No address has a bit that this lacks, so it nearly always answers for them all.
        let (bound, bytes) = (self.low[0] | self.spread, u32::from(self.bytes));
        let ends_within = |low: u32| u64::from(low) + u64::from(bytes) <= room;
        bound & (bytes - 1) == 0 && (ends_within(bound) || ends_within(highest(&self.low)))
    }
}

#[inline(never)]
fn repeat_in_idle_lanes(words: &mut Row, lanes: LaneMask) {
    let lead = words[first(lanes)];
    blend(words, &[lead; WARP_SIZE], !lanes);
}

#[inline(never)]
fn rises_evenly(words: &Row, from: u32, shift: u32) -> bool {
    let skew = row(|lane| words[lane].wrapping_sub((lane as u32) << shift));
    differences(&skew, from) == 0
}

#[inline(never)]
fn highest(words: &Row) -> u32 {
    words.iter().fold(0, |highest, &word| word.max(highest))
}
