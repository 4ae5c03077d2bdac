//! Loads, stores and atomics: from the lanes' addresses to the words that they name.

mod describe;
mod fill;
mod global;
mod transfer;

pub(super) use describe::verb;
pub(super) use fill::Contents;
pub use global::{DeviceBuffer, GlobalMemory};
pub(super) use transfer::combine;

use super::block::Block;
use super::decode::{Rows, Slot};
use super::fault::Fault;
use super::lanes::{ALL_LANES, Row, ZERO, blend, each, fill, first, join, mask_where, union};
use super::machine::{Issue, Machine};
use crate::isa::{Access, CONSTANT_WINDOW, LOCAL_WINDOW, LaneMask, Op, SHARED_WINDOW, Space, WARP_SIZE};
use global::PAGE_BYTES;
use transfer::Layout;

/// Where one memory instruction went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaneAccess {
    /// Never generic. Where the lanes went to several spaces, only the last is described.
    pub space: Space,
    pub lanes: LaneMask,
    /// For each lane.
    pub bytes: u8,
    /// Byte addresses within the space; for local memory, within each thread's own. Only those of `lanes` count.
    pub addresses: [u64; WARP_SIZE],
}

impl LaneAccess {
    pub(super) const NONE: Self =
        Self { space: Space::Global, lanes: 0, bytes: 4, addresses: [0; WARP_SIZE] };
}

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
    pub(super) fn access_memory(&mut self, block: &mut Block, issue: Issue) -> Result<(), Box<Fault>> {
        let decoded = &self.code[issue.pc as usize];
        let op = decoded.op;
        let (Op::Load { access, .. } | Op::Store { access } | Op::Atomic { access, .. }) = op else {
            return Ok(());
        };
        let space = if access.space == Space::Generic { Space::Global } else { access.space };
        (self.access.space, self.access.lanes, self.access.bytes) = (space, 0, access.bytes);
        if issue.lanes == 0 {
            return Ok(());
        }
        let (mut low, mut high) = (ZERO, ZERO);
        let rows = Rows::new(block.rows(issue.warp), &self.fixed);
        let [a, b, ..] = decoded.sources;
        let scattered = addresses(rows, [a, b], access, &mut low, &mut high);

        let mut remaining = issue.lanes;
        while remaining != 0 {
            let window = high[first(remaining)];
            let lanes =
                if scattered { remaining & mask_where(|lane| high[lane] == window) } else { remaining };
            remaining &= !lanes;
            self.access_region(block, Issue { lanes, ..issue }, access, window, &low)?;
        }

        let decoded = &self.code[issue.pc as usize];
        if matches!(op, Op::Load { signed: true, .. }) && access.bytes < 4 {
            let spare = 32 - 8 * u32::from(access.bytes);
            self.out[0] = self.out[0].map(|word| ((word << spare) as i32 >> spare) as u32);
        }
        block.write_result(issue.warp, decoded, &self.out, issue.lanes);
        if decoded.result_words > 0 && (access.volatile || matches!(op, Op::Atomic { .. })) {
            block.warps[issue.warp].paths.polled = true;
        }
        Ok(())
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
            _ => block.local[warp * (block.local.len() / block.warps()) + word * WARP_SIZE + lane],
        }
    }

    #[inline(always)]
    fn access_region(
        &mut self,
        block: &mut Block,
        mut issue: Issue,
        access: Access,
        window: u32,
        low: &Row,
    ) -> Result<(), Box<Fault>> {
        let region = self.region(access.space, window);
        let bytes = u32::from(access.bytes);
        // Idle lanes repeat a busy one's address, so that nothing below needs a mask.
        let mut address = [low[first(issue.lanes)]; WARP_SIZE];
        blend(&mut address, low, issue.lanes);

        let writes = !matches!(self.code[issue.pc as usize].op, Op::Load { .. });
        let last = region.bytes.checked_sub((region.origin as u64).saturating_add(bytes.into()));
        let last = last.filter(|_| !(writes && region.space == Space::Constant));
        let last = last.map(|last| last.min(u32::MAX.into()) as u32);
        let is_bad = |lane: usize| (address[lane] > last.unwrap_or(0)) | (address[lane] & (bytes - 1) != 0);
        if last.is_none() || union(|lane| is_bad(lane).into()) != 0 {
            let bad = issue.lanes & if last.is_none() { ALL_LANES } else { mask_where(is_bad) };
            self.bad_access(block, Issue { lanes: bad, ..issue }, region, &address)?;
            self.out.iter_mut().for_each(|row| blend(row, &ZERO, bad));
            issue.lanes &= !bad;
            if issue.lanes == 0 {
                return Ok(());
            }
        }

        let report = &mut self.access;
        report.lanes = issue.lanes | if report.space == region.space { report.lanes } else { 0 };
        report.space = region.space;
        let window = if region.space == Space::Global { window } else { 0 };
        if report.lanes == issue.lanes {
            report.addresses = address.map(|low| join(low, window));
        } else {
            each(issue.lanes).for_each(|lane| report.addresses[lane] = join(address[lane], window));
        }
        if self.checker.is_some() {
            self.check_access(block, issue, region, &address);
        }
        self.transfer(block, issue, region, &address);
        if region.space == Space::Global && self.memory.is_over_limit() {
            return Err(self.memory_limit(block, issue));
        }
        Ok(())
    }

    #[inline(always)]
    fn transfer(&mut self, block: &mut Block, issue: Issue, region: Region, address: &Row) {
        let (decoded, bytes) = (&self.code[issue.pc as usize], u32::from(self.access.bytes));
        let rows = Rows::new(&block.registers[issue.warp * block.rows_per_warp..], &self.fixed);
        let [_, _, c, d] = decoded.sources;
        let word = |slot, word: u32| if 4 * word < bytes { rows.word(slot, word as usize) } else { &ZERO };
        let data = match decoded.op {
            Op::Store { .. } => [word(c, 0), word(c, 1), word(c, 2), word(c, 3)],
            Op::Atomic { .. } => [word(c, 0), word(c, 1), word(d, 0), word(d, 1)],
            _ => [&ZERO; 4],
        };
        let out = &mut self.out;
        let mut apply = |layout: Layout, memory: &mut [u32]| match decoded.op {
            Op::Store { .. } => layout.store(memory, &data),
            Op::Atomic { operation, element, .. } => layout.update(memory, operation, element, &data, out),
            _ => layout.load(memory, out),
        };

        let mut index = ZERO;
        let (lanes, stride) = (issue.lanes, if region.space == Space::Local { WARP_SIZE } else { 1 });
        match region.space {
            Space::Local => {
                fill(&mut index, |lane| (address[lane] / 4).wrapping_mul(WARP_SIZE as u32) | lane as u32)
            }
            Space::Global => fill(&mut index, |lane| address[lane] % PAGE_BYTES / 4),
            _ => fill(&mut index, |lane| address[lane] / 4),
        }
        let layout = Layout { lanes, bytes, index: &index, stride, address };
        let Some(buffer) = region.buffer else {
            let memory = match region.space {
                Space::Shared => &mut block.shared[..],
                Space::Constant => &mut self.constant_bank,
                _ => {
                    let words_per_warp = block.local.len() / block.warps.len();
                    &mut block.local[issue.warp * words_per_warp..]
                }
            };
            return apply(layout, memory);
        };

        let buffer = &mut self.memory.buffers[buffer];
        let page = |lane: usize| {
            (region.origin as u64 / u64::from(PAGE_BYTES)) as usize + (address[lane] / PAGE_BYTES) as usize
        };
        let one_page = union(|lane| address[lane] ^ address[0]) < PAGE_BYTES;
        let groups = each(if one_page { 1 << first(lanes) } else { lanes });
        let group = |lane: usize| layout.only(if one_page { lanes } else { 1 << lane });
        if matches!(decoded.op, Op::Load { .. }) {
            groups.for_each(|lane| group(lane).load(buffer.page(page(lane)), &mut self.out));
        } else {
            groups.for_each(|lane| apply(group(lane), buffer.page_mut(page(lane))));
        }
    }
}

/// Adds up each lane's address, and says whether their high words differ.
#[inline(always)]
fn addresses(rows: Rows, [a, b]: [Slot; 2], access: Access, low: &mut Row, high: &mut Row) -> bool {
    let (a_low, b_low, offset) = (rows.row(a), rows.row(b), access.offset as u32);
    fill(low, |lane| a_low[lane].wrapping_add(b_low[lane]).wrapping_add(offset));
    if !matches!(access.space, Space::Global | Space::Generic) {
        return false;
    }
    let (a_high, b_high, sign) = (rows.word(a, 1), rows.word(b, 1), (access.offset >> 31) as u32);
    fill(high, |lane| {
        let carries =
            u32::from(a_low[lane].wrapping_add(b_low[lane]) < a_low[lane]) + u32::from(low[lane] < offset);
        a_high[lane].wrapping_add(b_high[lane]).wrapping_add(sign).wrapping_add(carries)
    });
    union(|lane| high[lane] ^ high[0]) != 0
}
