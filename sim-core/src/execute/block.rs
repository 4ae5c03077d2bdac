//! The state of one resident block.

use super::decode::Decoded;
use super::lanes::{ALL_LANES, Line, ZERO, blend};
use super::paths::Paths;
use crate::isa::{LaneMask, Predicate, WARP_SIZE};

#[derive(Clone, Debug)]
pub struct Predicates([LaneMask; Predicate::COUNT.next_power_of_two()]);

impl Predicates {
    #[inline(always)]
    pub fn read(&self, predicate: Predicate) -> LaneMask {
        self.0[usize::from(predicate.index) % self.0.len()] ^ u32::from(predicate.negated).wrapping_neg()
    }

    #[inline(always)]
    pub fn write(&mut self, predicate: Predicate, value: LaneMask, lanes: LaneMask) {
        if predicate.index != Predicate::TRUE.index {
            let stored = &mut self.0[usize::from(predicate.index) % self.0.len()];
            *stored ^= (*stored ^ value) & lanes;
        }
    }
}

/// Laid out so that what every instruction reads, the running path and P0 to PT, is one cache line.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Warp {
    pub paths: Paths,
    pub predicates: Predicates,
}

/// Storage for a block's registers, shared memory and local memory. As on a GPU, a block that starts in it
/// finds whatever the last one left.
#[derive(Clone, Debug)]
pub struct Block {
    pub(super) warps: Vec<Warp>,
    pub(super) registers: Vec<Line>,
    pub(super) rows_per_warp: usize,
    pub(super) shared: Vec<u32>,
    /// For each warp, word 0 of every lane, then word 1 of every lane, and so on.
    pub(super) local: Vec<u32>,
    local_words_per_warp: usize,
    pub(super) index: u64,
    pub(super) coordinates: [u32; 3],
    pub(super) live_warps: u32,
    pub(super) warps_at_barrier: u32,
    /// Of a barrier that counts: the threads whose predicate held, so far.
    pub(super) barrier_count: Option<u32>,
    /// Where the checker keeps its side of this storage.
    pub(super) checker_slot: Option<usize>,
}

impl Block {
    pub(super) fn new(warps: usize, rows_per_warp: usize, shared_bytes: u32, local_bytes: u32) -> Self {
        let warp = Warp { predicates: Predicates([ALL_LANES; _]), paths: Paths::FINISHED };
        let local_words_per_warp = WARP_SIZE * local_bytes.div_ceil(4) as usize;
        Self {
            warps: vec![warp; warps],
            registers: vec![Line(ZERO); warps * rows_per_warp],
            rows_per_warp,
            shared: vec![0; shared_bytes.div_ceil(4) as usize],
            local: vec![0; warps * local_words_per_warp],
            local_words_per_warp,
            index: 0,
            coordinates: [0; 3],
            live_warps: 0,
            warps_at_barrier: 0,
            barrier_count: None,
            checker_slot: None,
        }
    }

    pub fn warps(&self) -> usize {
        self.warps.len()
    }

    /// The index of the instruction that the warp runs next.
    #[inline]
    pub fn pc(&self, warp: usize) -> u32 {
        self.warps[warp].paths.pc
    }

    /// The lanes of the path that the warp runs next.
    #[inline]
    pub fn lanes(&self, warp: usize) -> LaneMask {
        self.warps[warp].paths.active
    }

    /// The instruction that a lane runs next, unless it has returned.
    pub fn lane_pc(&self, warp: usize, lane: usize) -> Option<u32> {
        let paths = &self.warps[warp].paths;
        let pc = if paths.active >> lane & 1 == 1 { paths.pc } else { paths.parked[lane] };
        (paths.live >> lane & 1 == 1).then_some(pc)
    }

    /// Whether the warp has neither finished nor is waiting at a barrier.
    pub fn can_run(&self, warp: usize) -> bool {
        self.warps[warp].paths.runnable() != 0
    }

    pub fn is_finished(&self) -> bool {
        self.live_warps == 0
    }

    pub(super) fn local_range(&self, warp: usize) -> std::ops::Range<usize> {
        warp * self.local_words_per_warp..(warp + 1) * self.local_words_per_warp
    }

    #[inline(always)]
    pub(super) fn rows(&self, warp: usize) -> &[Line] {
        &self.registers[warp * self.rows_per_warp..]
    }

    #[inline(always)]
    pub(super) fn write_result(&mut self, warp: usize, decoded: &Decoded, values: &[Line], lanes: LaneMask) {
        let first = warp * self.rows_per_warp + decoded.result as usize;
        write_rows(&mut self.registers[first..][..decoded.result_words.into()], values, lanes);
    }
}

#[inline(never)]
pub(super) fn write_rows(registers: &mut [Line], values: &[Line], lanes: LaneMask) {
    for (register, value) in registers.iter_mut().zip(values) {
        blend(&mut register.0, &value.0, lanes);
    }
}
