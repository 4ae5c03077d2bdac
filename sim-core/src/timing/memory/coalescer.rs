//! Turns a warp's addresses into one request for each 128-byte line that they touch.

use super::{LINE_BYTES, Line, Request, SECTOR_BYTES, Sectors, scramble};
use crate::execute::{LaneAccess, Pattern};
use crate::isa::{LaneMask, Space, WARP_SIZE};
use std::ops::Range;

/// Lines from here up are local memory.
const FIRST_LOCAL_LINE: Line = 1 << 31;

#[derive(Clone, Debug)]
pub struct Coalescer {
    requests: Vec<Request>,
    /// The bytes covered, where they are one run. The fields after this are then not kept.
    run: Option<Range<u32>>,
    /// For each lane: its first line, and its byte within that line.
    lines: [Line; WARP_SIZE],
    offsets: [u32; WARP_SIZE],
    /// For each lane, the index of its first request.
    request_of: [u8; WARP_SIZE],
    lanes: LaneMask,
    bytes: u32,
    /// Local memory is interleaved by word, so that a wide access spans this many consecutive lines.
    lines_per_lane: u32,
}

impl Default for Coalescer {
    fn default() -> Self {
        let (lines, offsets, request_of) = ([0; WARP_SIZE], [0; WARP_SIZE], [0; WARP_SIZE]);
        let requests = Vec::with_capacity(4 * WARP_SIZE);
        Self { requests, run: None, lines, offsets, request_of, lanes: 0, bytes: 0, lines_per_lane: 1 }
    }
}

/// Buffers lie far apart in the address space and close together, at unrelated offsets, in physical memory.
#[inline]
pub(super) fn physical_line(address: u64) -> Line {
    let region = (address >> 32) as u32;
    let start = (region.wrapping_mul(0x9e37_79b9) & !0x3fff) >> 1;
    start.wrapping_add(address as u32 / LINE_BYTES) % FIRST_LOCAL_LINE
}

#[inline]
fn local_line(base: Line, offset: u32) -> Line {
    FIRST_LOCAL_LINE + base.wrapping_add(offset / 4) % (FIRST_LOCAL_LINE / 2)
}

impl Coalescer {
    /// `local_base` is the first line of the warp's local memory. The access must have a lane.
    #[inline]
    pub fn split(&mut self, access: &LaneAccess, local_base: Line) {
        let (bytes, is_local) = (u32::from(access.bytes), access.space == Space::Local);
        let (first, offset) = (physical_line(access.address(0)), access.low[0] % LINE_BYTES);
        match access.pattern {
            Pattern::Same if !is_local => self.split_run(first, offset..offset + bytes),
            Pattern::Consecutive if !is_local => {
                self.split_run(first, offset..offset + bytes * WARP_SIZE as u32)
            }
            Pattern::Same if access.lanes == LaneMask::MAX && bytes >= 4 => {
                self.split_run(local_line(local_base, access.low[0]), 0..bytes * WARP_SIZE as u32);
            }
            _ => self.split_by_lane(access, local_base),
        }
    }

    /// For lanes that between them cover one run of bytes, counted from the start of `first`.
    #[inline]
    fn split_run(&mut self, first: Line, bytes: Range<u32>) {
        let sectors = (1u32 << bytes.end.div_ceil(SECTOR_BYTES)) - (1 << (bytes.start / SECTOR_BYTES));
        let request =
            |line: u32| Request { line: first + line, sectors: (sectors >> (4 * line) & 0xf) as Sectors };
        self.requests.clear();
        self.requests.extend((0..bytes.end.div_ceil(LINE_BYTES)).map(request));
        self.run = Some(bytes);
    }

    /// The same as [`split`](Self::split), and also keeps where each lane lies.
    #[inline(never)]
    pub fn split_by_lane(&mut self, access: &LaneAccess, local_base: Line) {
        (self.lanes, self.bytes, self.lines_per_lane, self.run) =
            (access.lanes, access.bytes.into(), 1, None);
        let first = physical_line(access.address(0) & !u64::from(u32::MAX));
        let each = self.lines.iter_mut().zip(&mut self.offsets).zip(access.low).zip(0..);
        if access.space == Space::Local {
            for (((line, offset), low), lane) in each {
                (*line, *offset) = (local_line(local_base, low), 4 * lane + low % 4);
            }
            (self.bytes, self.lines_per_lane) = (self.bytes.min(4), self.bytes.div_ceil(4));
        } else {
            for (((line, offset), low), _) in each {
                (*line, *offset) =
                    (first.wrapping_add(low / LINE_BYTES) % FIRST_LOCAL_LINE, low % LINE_BYTES);
            }
            if access.spread == u32::MAX {
                self.lines = std::array::from_fn(|lane| physical_line(access.address(lane)));
            }
        }
        self.requests.clear();
        // Idle lanes repeat a busy lane's address, which in global memory adds no line and no sector.
        if (access.space == Space::Local && self.lanes != LaneMask::MAX) || !self.gather_two() {
            self.gather();
        }
        let firsts = self.requests.len();
        for word in 1..self.lines_per_lane {
            for index in 0..firsts {
                self.requests
                    .push(Request { line: self.requests[index].line + word, ..self.requests[index] });
            }
        }
    }

    /// Most scattered accesses stay within the first lane's line and the last's, and these loops vectorise.
    #[inline(never)]
    fn gather_two(&mut self) -> bool {
        let (first, last) = (self.lines[0], self.lines[WARP_SIZE - 1]);
        let (mut strays, mut sectors) = (0, 0);
        for (&line, &offset) in self.lines.iter().zip(&self.offsets) {
            strays |= u32::from((line != first) & (line != last));
            sectors |= if line == first { sector_of(offset) } else { sector_of(offset) << 4 };
        }
        if strays == 0 {
            self.request_of
                .iter_mut()
                .zip(&self.lines)
                .for_each(|(index, &line)| *index = (line != first).into());
            self.requests.push(Request { line: first, sectors: sectors as Sectors & 0xf });
            self.requests.extend(
                (first != last).then_some(Request { line: last, sectors: (sectors >> 4) as Sectors }),
            );
        }
        strays == 0
    }

    fn gather(&mut self) {
        const UNSEEN: u8 = u8::MAX;
        let mut seen = [UNSEEN; 4 * WARP_SIZE];
        let (mut previous, mut index) = (Line::MAX, 0);
        for lane in each_lane(self.lanes) {
            let line = self.lines[lane];
            if line != previous {
                let mut place = (scramble(line) >> 25) as usize;
                while seen[place] != UNSEEN && self.requests[usize::from(seen[place])].line != line {
                    place = (place + 1) % seen.len();
                }
                if seen[place] == UNSEEN {
                    seen[place] = self.requests.len() as u8;
                    self.requests.push(Request { line, sectors: 0 });
                }
                (previous, index) = (line, seen[place]);
            }
            self.request_of[lane] = index;
            self.requests[usize::from(index)].sectors |= sector_of(self.offsets[lane]) as Sectors;
        }
    }

    #[inline]
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    #[inline]
    pub fn sectors(&self) -> u32 {
        self.requests.iter().map(|request| request.sectors.count_ones()).sum()
    }

    /// Where the bytes of `lane` lie: each is an index into the requests, and a range of that line.
    pub fn places(&self, lane: usize) -> impl Iterator<Item = (usize, Range<u32>)> {
        let (first, offset) = (usize::from(self.request_of[lane]), self.offsets[lane]);
        (first..self.requests.len())
            .step_by(self.firsts())
            .map(move |index| (index, offset..offset + self.bytes))
    }

    fn firsts(&self) -> usize {
        self.requests.len() / self.lines_per_lane as usize
    }

    /// Each request with a bit for each byte that it writes.
    #[inline]
    pub fn each_write(&self, mut visit: impl FnMut(Request, u128)) {
        if let Some(run) = &self.run {
            for (&request, start) in self.requests.iter().zip((0..).step_by(LINE_BYTES as usize)) {
                let (before, after) =
                    (run.start.saturating_sub(start), (start + LINE_BYTES).saturating_sub(run.end));
                visit(request, u128::MAX << before & u128::MAX >> after);
            }
            return;
        }
        let mut written = [0u128; WARP_SIZE];
        for lane in each_lane(self.lanes) {
            written[usize::from(self.request_of[lane]) % WARP_SIZE] |=
                ((1 << self.bytes) - 1) << self.offsets[lane];
        }
        for word in self.requests.chunks(self.firsts()) {
            word.iter().zip(written).for_each(|(&request, bytes)| visit(request, bytes));
        }
    }

    /// Each request with, for each sector, the most lanes that name one word of it.
    pub fn each_atomic(&self, mut visit: impl FnMut(Request, [u8; 4])) {
        let mut lanes_at = [[0u8; WARP_SIZE]; WARP_SIZE];
        let mut rounds = [[0u8; 4]; WARP_SIZE];
        for lane in each_lane(self.lanes) {
            let (index, word) = (usize::from(self.request_of[lane]), self.offsets[lane] as usize / 4);
            lanes_at[index][word] += 1;
            rounds[index][word / 8] = rounds[index][word / 8].max(lanes_at[index][word]);
        }
        self.requests.iter().zip(rounds).for_each(|(&request, rounds)| visit(request, rounds));
    }
}

/// `1 << sector`, without the variable shift that SIMD128 and SSE lack.
#[inline]
fn sector_of(offset: u32) -> u32 {
    let within_half = if offset & SECTOR_BYTES == 0 { 1 } else { 2 };
    if offset & (2 * SECTOR_BYTES) == 0 { within_half } else { 4 * within_half }
}

#[inline]
fn each_lane(mut lanes: LaneMask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % WARP_SIZE);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(space: Space, bytes: u8, address: impl Fn(u64) -> u64) -> Coalescer {
        let addresses = std::array::from_fn(|lane| address(lane as u64));
        let mut coalescer = Coalescer::default();
        coalescer.split(&LaneAccess::new(space, LaneMask::MAX, bytes, addresses), 0);
        coalescer
    }

    fn shape(coalescer: Coalescer) -> (usize, u32) {
        (coalescer.requests().len(), coalescer.sectors())
    }

    #[test]
    fn lines_and_sectors_follow_stride_and_alignment() {
        assert_eq!(shape(split(Space::Global, 4, |lane| 4 * lane)), (1, 4));
        assert_eq!(shape(split(Space::Global, 4, |lane| 4 * lane + 4)), (2, 5));
        assert_eq!(shape(split(Space::Global, 4, |_| 40)), (1, 1));
        assert_eq!(shape(split(Space::Global, 4, |lane| 32 * lane)), (8, 32));
        assert_eq!(shape(split(Space::Global, 4, |lane| 128 * (lane % 5))), (5, 5));
        assert_eq!(shape(split(Space::Global, 16, |lane| 16 * lane)), (4, 16));
    }

    #[test]
    fn local_memory_coalesces_when_lanes_use_the_same_index() {
        assert_eq!(shape(split(Space::Local, 4, |_| 12)), (1, 4));
        assert_eq!(shape(split(Space::Local, 16, |_| 16)), (4, 16));
        assert_eq!(shape(split(Space::Local, 4, |lane| 4 * lane)), (32, 32));
    }

    #[test]
    fn writes_know_their_bytes_and_atomics_their_rounds() {
        let mut written = Vec::new();
        split(Space::Global, 1, |lane| 2 * lane).each_write(|_, bytes| written.push(bytes));
        assert_eq!(written, [0x5555_5555_5555_5555]);
        let mut rounds = Vec::new();
        split(Space::Global, 4, |lane| 32 * (lane % 3)).each_atomic(|_, by_sector| rounds.push(by_sector));
        assert_eq!(rounds, [[11, 11, 10, 0]]);
    }
}
