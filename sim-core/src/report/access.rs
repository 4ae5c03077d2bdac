//! One warp's memory access in detail: lanes to sectors, and lanes to banks, as the timing model splits them.

use super::{MemoryTrip, Timeline, WarpTrack};
use crate::execute::LaneAccess;
use crate::isa::{LaneMask, Space, WARP_SIZE};
pub use crate::timing::{BANKS, LINE_BYTES, SECTOR_BYTES};
use crate::timing::{Coalescer, lane_passes};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// How the banks of shared memory serve an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Banking {
    /// Lanes that name the same word go together.
    Plain,
    /// So do neighbours that name the same wide value, as in a load.
    Merging,
    /// No lanes do.
    Atomic,
}

/// An access made from a formula: each lane loads element `offset + stride * lane` of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub stride: u32,
    pub offset: u32,
    /// An element's bytes: 1, 2, 4, 8 or 16.
    pub width: u32,
    /// Unused elements after each row.
    pub padding: u32,
}

impl Default for Pattern {
    fn default() -> Self {
        Self { stride: 1, offset: 0, width: 4, padding: 0 }
    }
}

impl Pattern {
    /// The elements in a row.
    pub const ROW: u32 = 32;

    pub fn access(self, space: Space) -> LaneAccess {
        let addresses = std::array::from_fn(|lane| {
            let index = self.offset + self.stride * lane as u32;
            u64::from((index + index / Self::ROW * self.padding) * self.width)
        });
        LaneAccess::new(space, LaneMask::MAX, self.width as u8, addresses)
    }
}

impl MemoryTrip {
    pub fn access(&self) -> LaneAccess {
        let Self { space, lanes, bytes_per_lane: bytes, addresses, .. } = *self;
        LaneAccess::new(space, lanes, bytes, addresses)
    }
}

pub fn lanes_in(mask: LaneMask) -> impl Iterator<Item = usize> + Clone {
    (0..WARP_SIZE).filter(move |lane| mask >> lane & 1 == 1)
}

/// A 128-byte line that an access touches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineUse {
    /// Counted from the lowest line that the access touches.
    pub number: u32,
    /// A bit for each sector that is moved.
    pub sectors: u8,
    /// Each lane that asks for some of it, with its bytes.
    pub lanes: Vec<(usize, Range<u32>)>,
}

/// A global or local access, as lines in order of address.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SectorMap {
    pub lines: Vec<LineUse>,
    pub sectors: u32,
    /// Counted once, however many lanes ask for them.
    pub useful_bytes: u32,
}

impl SectorMap {
    /// The access must have a lane.
    pub fn of(access: &LaneAccess) -> Self {
        let mut coalescer = Coalescer::default();
        coalescer.split_by_lane(access, 0);
        let requests = coalescer.requests();
        let lowest = requests.iter().map(|request| request.line).min().unwrap_or(0);
        let mut map = Self { sectors: coalescer.sectors(), ..Self::default() };
        for (index, request) in requests.iter().enumerate() {
            let here = |lane| Some((lane, coalescer.places(lane).find(|place| place.0 == index)?.1));
            let lanes = lanes_in(access.lanes).filter_map(here).collect();
            let line = LineUse { number: request.line - lowest, sectors: request.sectors, lanes };
            map.lines.insert(map.lines.partition_point(|other| other.number < line.number), line);
        }
        coalescer.each_write(|_, bytes| map.useful_bytes += bytes.count_ones());
        map
    }

    pub fn moved_bytes(&self) -> u32 {
        self.sectors * SECTOR_BYTES
    }

    /// The sectors that the same bytes would take side by side.
    pub fn fewest_sectors(&self) -> u32 {
        self.useful_bytes.div_ceil(SECTOR_BYTES)
    }
}

/// What one or more neighbouring banks give in one pass, and to which lanes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Serving {
    pub pass: u32,
    pub banks: Range<u32>,
    /// The first of its words, counted from the start of shared memory.
    pub word: u32,
    pub lanes: LaneMask,
}

/// A shared access, pass by pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BankMap {
    pub servings: Vec<Serving>,
    pub passes: u32,
    /// What the same lanes would take with neighbouring elements, or less where they already do better.
    pub fewest_passes: u32,
}

impl BankMap {
    pub fn of(access: &LaneAccess, banking: Banking) -> Self {
        let count = |passes: &[u32; WARP_SIZE]| lanes_in(access.lanes).map(|lane| passes[lane] + 1).max();
        let passes = lane_passes(access, banking);
        let mut servings: Vec<Serving> = Vec::new();
        for lane in lanes_in(access.lanes) {
            let (pass, word) = (passes[lane], access.low[lane] / 4);
            match servings.iter_mut().find(|serving| (serving.pass, serving.word) == (pass, word)) {
                Some(serving) => serving.lanes |= 1 << lane,
                None => {
                    let banks = word % BANKS..word % BANKS + u32::from(access.bytes).div_ceil(4);
                    servings.push(Serving { pass, banks, word, lanes: 1 << lane });
                }
            }
        }
        let side_by_side = Pattern { width: access.bytes.max(4).into(), ..Pattern::default() };
        let ideal = LaneAccess { lanes: access.lanes, ..side_by_side.access(access.space) };
        let (passes, ideal) = (count(&passes), count(&lane_passes(&ideal, banking)));
        Self { servings, passes: passes.unwrap_or(0), fewest_passes: ideal.min(passes).unwrap_or(0) }
    }
}

impl Timeline {
    /// Of the accesses that `fit`, the warp's latest at `cycle`, or else its next, or else another warp's.
    pub fn nearest_trip(
        &self,
        warp: Option<&WarpTrack>,
        cycle: u32,
        fit: &dyn Fn(&MemoryTrip) -> bool,
    ) -> Option<&MemoryTrip> {
        self.trips.iter().filter(|trip| fit(trip)).min_by_key(|trip| {
            let issued = trip.issue.cycle;
            (!warp.is_some_and(|warp| trip.is_of(warp)), issued > cycle, issued.abs_diff(cycle))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(stride: u32, offset: u32, width: u32, padding: u32) -> Pattern {
        Pattern { stride, offset, width, padding }
    }

    #[test]
    fn counts_useful_and_moved_bytes() {
        let totals = |pattern: Pattern| {
            let map = SectorMap::of(&pattern.access(Space::Global));
            (map.lines.len(), map.useful_bytes, map.moved_bytes())
        };
        assert_eq!(totals(pattern(1, 0, 4, 0)), (1, 128, 128));
        assert_eq!(totals(pattern(1, 1, 4, 0)), (2, 128, 160));
        assert_eq!(totals(pattern(0, 0, 4, 0)), (1, 4, 32));
        assert_eq!(totals(pattern(32, 0, 4, 0)), (32, 128, 1024));
    }

    #[test]
    fn lines_come_in_order_of_address_with_their_lanes() {
        let mut access = pattern(64, 3, 4, 0).access(Space::Global);
        access.low.reverse();
        let lines = SectorMap::of(&LaneAccess { lanes: 0b101, ..access }).lines;
        assert_eq!(lines[0], LineUse { number: 0, sectors: 1, lanes: vec![(2, 12..16)] });
        assert_eq!((lines[1].number, lines[1].lanes[0].0), (4, 0));
    }

    #[test]
    fn padding_spreads_a_column_over_the_banks() {
        let map = |padding| BankMap::of(&pattern(32, 0, 4, padding).access(Space::Shared), Banking::Merging);
        assert_eq!((map(0).passes, map(0).fewest_passes, map(1).passes), (32, 1, 1));
        assert_eq!(map(0).servings[5], Serving { pass: 5, banks: 0..1, word: 160, lanes: 1 << 5 });
        assert_eq!(map(1).servings[5], Serving { pass: 0, banks: 5..6, word: 165, lanes: 1 << 5 });
    }
}
