//! How much of L2 and DRAM a group of SMs has.

use super::coalescer::physical_line;
use super::{LINE_BYTES, Line, scramble};

#[derive(Clone, Debug)]
pub enum MemoryShare {
    /// Slices and channels of its own, as under MIG. The whole chip is a partition of 1.
    Partition(f64),
    /// A fair share of all of them, for SMs that stand for the rest in an estimate.
    Sample { share: f64, shared_buffers: Vec<SharedBuffer> },
}

/// A buffer of which SMs outside a sample would already have brought some lines into L2.
#[derive(Clone, Copy, Debug)]
pub struct SharedBuffer {
    first: Line,
    lines: u32,
    /// Those lines hash below this.
    threshold: u32,
}

impl SharedBuffer {
    pub fn new(address: u64, bytes: u64, fetched_by_others: f64) -> Self {
        let lines = bytes.div_ceil(LINE_BYTES.into()) as u32;
        Self {
            first: physical_line(address),
            lines,
            threshold: (fetched_by_others * f64::from(u32::MAX)) as u32,
        }
    }

    #[inline]
    pub(super) fn supplies(&self, line: Line) -> bool {
        line.wrapping_sub(self.first) < self.lines && scramble(line) < self.threshold
    }
}
