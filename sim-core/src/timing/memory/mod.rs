//! From a warp's addresses down to DRAM. A request's whole journey is booked when it is made.

mod banks;
mod cache;
mod coalescer;
mod dram;
mod ideal;
mod l1;
mod l2;
mod share;

pub use banks::{BANKS, bank_passes, distinct_addresses, lane_passes, shared_passes};
pub use coalescer::Coalescer;
pub use ideal::coalesced;
pub use l1::L1;
pub use l2::L2;
pub use share::{MemoryShare, SharedBuffer};

use super::server::Cycle;
use crate::report::Level;

pub const SECTOR_BYTES: u32 = 32;
pub const LINE_BYTES: u32 = 128;

/// The number of a 128-byte line of physical memory.
pub type Line = u32;
/// A bit for each of a line's four sectors.
pub type Sectors = u8;

/// What one instruction asks of one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub line: Line,
    pub sectors: Sectors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reply {
    pub done: Cycle,
    pub level: Level,
    /// Of the time until `done`, what was spent behind other requests.
    pub queued: Cycle,
}

impl Reply {
    /// The slower of the two, at the further level.
    #[inline]
    fn and(self, other: Self) -> Self {
        Self { level: self.level.max(other.level), ..if other.done > self.done { other } else { self } }
    }
}

#[inline]
fn scramble(value: u32) -> u32 {
    let value = (value ^ value >> 15).wrapping_mul(0x2c1b_3c6d);
    (value ^ value >> 12).wrapping_mul(0x297a_2d39)
}

/// A hash of `value` below `bound`.
#[inline]
pub fn scramble_below(value: u32, bound: u32) -> u32 {
    ((u64::from(scramble(value)) * u64::from(bound)) >> 32) as u32
}

/// Deals `item` to one of `ways`, and gives its round. Each round fills every way once, starting from a hashed
/// one, so that neither a stream nor a stride favours any.
#[inline]
fn interleave(item: u32, ways: u32) -> (u32, u32) {
    let round = item / ways;
    let way = item % ways + scramble_below(round, ways);
    (if way >= ways { way - ways } else { way }, round)
}
