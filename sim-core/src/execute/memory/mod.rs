//! Loads, stores and atomics: from the lanes' addresses to the words that they name.

mod address;
mod describe;
mod fill;
mod global;
mod route;
mod transfer;

pub use address::{LaneAccess, Pattern};
pub(super) use describe::verb;
pub(super) use fill::Contents;
pub use global::{DeviceBuffer, GlobalMemory};
pub(super) use transfer::combine;

use super::block::Block;
use super::decode::{Rows, Slot};
use super::fault::Fault;
use super::lanes::{Line, ZERO, first, join, mask_where};
use super::machine::{Issue, Machine};
use crate::isa::{Access, CONSTANT_WINDOW, LOCAL_WINDOW, Op, SHARED_WINDOW, Space, WARP_SIZE};

/// The memory that a set of lanes addresses: all that share the high word of their address.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub space: Space,
    /// In global memory, the nearest buffer.
    pub buffer: Option<usize>,
    /// The offset, in the space or the buffer, of the address whose low word is zero.
    pub origin: i64,
    /// The size of the space or the buffer.
    pub bytes: u64,
}

impl Machine {
    #[inline(always)]
    pub(super) fn access_memory(
        &mut self,
        block: &mut Block,
        issue: Issue,
        access: Access,
    ) -> Result<(), Box<Fault>> {
        let space = if access.space == Space::Generic { Space::Global } else { access.space };
        (self.access.space, self.access.lanes, self.access.bytes) = (space, issue.lanes, access.bytes);
        if issue.lanes == 0 {
            return Ok(());
        }
        let decoded = &self.code[issue.pc as usize];
        if decoded.result_words > 0 && (access.volatile || matches!(decoded.op, Op::Atomic { .. })) {
            block.warps[issue.warp].paths.polled = true;
        }
        let (rows, [a, b, ..]) = (Rows::new(block.rows(issue.warp), &self.fixed), decoded.sources);
        self.access.add_low(rows.row(a), rows.row(b), access.offset);
        if space == Space::Global {
            self.access.add_high(rows.word(a, 1), access.offset);
            if b != Slot::ZERO {
                self.access.add_second_high(rows.row(a), rows.row(b), rows.word(b, 1));
            }
            if !self.access.has_one_window() {
                return self.access_several_regions(block, issue, access.space);
            }
        }
        self.access_region(block, issue, self.region(access.space, self.access.high[0]))
    }

    #[cold]
    fn access_several_regions(
        &mut self,
        block: &mut Block,
        issue: Issue,
        space: Space,
    ) -> Result<(), Box<Fault>> {
        let (low, high) = (self.access.low, self.access.high);
        let (mut remaining, mut last) = (issue.lanes, (Space::Global, 0));
        while remaining != 0 {
            let window = high[first(remaining)];
            let (lanes, region) =
                (remaining & mask_where(|lane| high[lane] == window), self.region(space, window));
            remaining &= !lanes;
            (self.access.low, self.access.lanes) = (low, lanes);
            self.access_region(block, Issue { lanes, ..issue }, region)?;
            if self.access.lanes != 0 {
                last = (region.space, self.access.lanes | if last.0 == region.space { last.1 } else { 0 });
            }
        }
        (self.access.low, (self.access.space, self.access.lanes)) = (low, last);
        self.access.classify();
        (self.access.spread, self.access.pattern) = (u32::MAX, Pattern::Scattered);
        Ok(())
    }

    #[inline(never)]
    fn access_region(&mut self, block: &mut Block, issue: Issue, region: Region) -> Result<(), Box<Fault>> {
        self.access.space = region.space;
        self.access.classify();
        let is_load = matches!(self.code[issue.pc as usize].op, Op::Load { .. });
        let is_allowed = is_load || region.space != Space::Constant;
        let room = if is_allowed { region.bytes.saturating_sub(region.origin as u64) } else { 0 };
        if !self.access.fits(room) {
            return self.access_good_lanes(block, issue, region, room);
        }
        if self.checker.is_some() {
            self.check_access(block, issue, region);
        }
        if is_load {
            self.load(block, issue, region);
        } else {
            self.write(block, issue, region);
        }
        if self.memory.is_over_limit() { Err(self.memory_limit(block, issue)) } else { Ok(()) }
    }

    /// Reports the lanes whose address is bad. If the run goes on, those get zero and the others their access.
    #[cold]
    fn access_good_lanes(
        &mut self,
        block: &mut Block,
        issue: Issue,
        region: Region,
        room: u64,
    ) -> Result<(), Box<Fault>> {
        let (low, bytes) = (self.access.low, u32::from(self.access.bytes));
        let is_bad =
            |lane: usize| (u64::from(low[lane]) + u64::from(bytes) > room) | (low[lane] & (bytes - 1) != 0);
        let bad = issue.lanes & mask_where(is_bad);
        self.bad_access(block, Issue { lanes: bad, ..issue }, region, &low)?;
        block.write_result(issue.warp, &self.code[issue.pc as usize], &[Line(ZERO); 4], bad);
        self.access.lanes = issue.lanes & !bad;
        match self.access.lanes {
            0 => Ok(()),
            lanes => self.access_region(block, Issue { lanes, ..issue }, region),
        }
    }

    #[inline(always)]
    pub(super) fn region(&self, space: Space, window: u32) -> Region {
        let whole = |space, bytes: u32| Region { space, buffer: None, origin: 0, bytes: bytes.into() };
        match (space, window) {
            (Space::Shared, _) | (Space::Generic, SHARED_WINDOW) => whole(Space::Shared, self.shared_bytes),
            (Space::Local, _) | (Space::Generic, LOCAL_WINDOW) => {
                whole(Space::Local, self.program.local_bytes)
            }
            (Space::Constant, _) | (Space::Generic, CONSTANT_WINDOW) => {
                whole(Space::Constant, 4 * self.constant_bank.len() as u32)
            }
            _ => {
                let start = join(0, window);
                let buffer = self.memory.nearest(start);
                let found = buffer.map(|index| &self.memory.buffers[index]);
                let (address, bytes) = found.map_or((0, 0), |buffer| (buffer.address, buffer.bytes()));
                Region { space: Space::Global, buffer, origin: start.wrapping_sub(address) as i64, bytes }
            }
        }
    }

    /// The word that holds the byte at `offset`, which is inside the region.
    pub(super) fn word_at(
        &self,
        block: &Block,
        warp: usize,
        lane: usize,
        region: Region,
        offset: u64,
    ) -> u32 {
        let word = (offset / 4) as usize;
        match (region.space, region.buffer) {
            (_, Some(buffer)) => {
                let mut words = [0; 2];
                self.memory.buffers[buffer].read(offset & !7, &mut words);
                words[word % 2]
            }
            (Space::Shared, _) => block.shared[word],
            (Space::Constant, _) => self.constant_bank[word],
            _ => block.local[block.local_range(warp)][word * WARP_SIZE + lane],
        }
    }
}
