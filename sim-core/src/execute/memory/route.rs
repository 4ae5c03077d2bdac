//! Takes an access whose addresses are good to the memory that it names.

use super::global::PAGE_BYTES;
use super::transfer::Layout;
use super::{LaneAccess, Pattern, Region};
use crate::execute::block::Block;
use crate::execute::decode::Rows;
use crate::execute::lanes::{ALL_LANES, Row, ZERO, each, first, mask_where, row};
use crate::execute::machine::{Issue, Machine};
use crate::isa::{Op, Space, WARP_SIZE};

impl Machine {
    #[inline(always)]
    pub(super) fn load(&mut self, block: &mut Block, issue: Issue, region: Region) {
        let (decoded, layout) = (&self.code[issue.pc as usize], self.access.layout(region));
        let words = layout.bytes.div_ceil(4) as usize;
        let is_direct = issue.lanes == ALL_LANES && usize::from(decoded.result_words) == words;
        let local = block.local_range(issue.warp);
        let result = issue.warp * block.rows_per_warp + decoded.result as usize;
        let out = if is_direct { &mut block.registers[result..][..words] } else { &mut self.out[..words] };
        // Idle lanes have good addresses too, and reading all lanes is quicker than choosing.
        let all = layout.with(ALL_LANES, layout.pattern);
        match region.buffer {
            Some(buffer) if self.access.spread < PAGE_BYTES => {
                let (low, spread) = (layout.address[0], self.access.spread | (layout.bytes - 1));
                all.load(self.memory.page(buffer, region.page(low), low, spread), out);
            }
            Some(buffer) => by_page(region, layout, |page, run| {
                let low = run.address[first(run.lanes)];
                let spread =
                    each(run.lanes).fold(run.bytes - 1, |bits, lane| bits | (run.address[lane] ^ low));
                run.load(self.memory.page(buffer, page, low, spread), out);
            }),
            None if region.space == Space::Shared => all.load(&block.shared, out),
            None if region.space == Space::Constant => all.load(&self.constant_bank, out),
            None => by_word(all, |word, layout| layout.load(&block.local[local.clone()], &mut out[word..])),
        }
        if layout.bytes < 4 && matches!(decoded.op, Op::Load { signed: true, .. }) {
            let spare = 32 - 8 * layout.bytes;
            out[0].0 = row(|lane| ((out[0].0[lane] << spare) as i32 >> spare) as u32);
        }
        if !is_direct {
            block.write_result(issue.warp, decoded, &self.out, issue.lanes);
        }
    }

    /// A store or an atomic.
    #[inline(never)]
    pub(super) fn write(&mut self, block: &mut Block, issue: Issue, region: Region) {
        let (decoded, layout) = (&self.code[issue.pc as usize], self.access.layout(region));
        let local = block.local_range(issue.warp);
        let rows = Rows::new(&block.registers[issue.warp * block.rows_per_warp..], &self.fixed);
        let [_, _, c, d] = decoded.sources;
        let word =
            |slot, word: u32| if 4 * word < layout.bytes { rows.word(slot, word as usize) } else { &ZERO };
        let data = match decoded.op {
            Op::Atomic { .. } => [word(c, 0), word(c, 1), word(d, 0), word(d, 1)],
            _ => [word(c, 0), word(c, 1), word(c, 2), word(c, 3)],
        };
        let mut apply = |layout: &Layout, memory: &mut [u32], word: usize| match decoded.op {
            Op::Atomic { operation, element, .. } => {
                layout.update(memory, operation, element, &data, &mut self.out)
            }
            _ => layout.store(memory, &data[word..]),
        };
        match region.buffer {
            Some(buffer) if self.access.spread < PAGE_BYTES => {
                apply(&layout, self.memory.page_mut(buffer, region.page(layout.address[0])), 0)
            }
            Some(buffer) => {
                by_page(region, layout, |page, layout| apply(layout, self.memory.page_mut(buffer, page), 0))
            }
            None if region.space == Space::Shared => apply(&layout, &mut block.shared, 0),
            None => by_word(layout, |word, layout| apply(layout, &mut block.local[local.clone()], word)),
        }
        if decoded.result_words > 0 {
            block.write_result(issue.warp, decoded, &self.out, issue.lanes);
        }
    }
}

impl LaneAccess {
    #[inline(always)]
    fn layout(&self, region: Region) -> Layout<'_> {
        let within = if region.buffer.is_some() { PAGE_BYTES - 1 } else { u32::MAX };
        Layout {
            lanes: self.lanes,
            bytes: self.bytes.into(),
            pattern: self.pattern,
            address: &self.low,
            within,
        }
    }
}

impl Region {
    #[inline(always)]
    fn page(&self, low: u32) -> usize {
        ((self.origin as u64 + u64::from(low)) / u64::from(PAGE_BYTES)) as usize
    }
}

/// Visits each run of neighbouring lanes that are in one page.
#[inline(never)]
fn by_page(region: Region, layout: Layout, mut visit: impl FnMut(usize, &Layout)) {
    let address = layout.address;
    let mut previous: Row = *address;
    previous[1..].copy_from_slice(&address[..WARP_SIZE - 1]);
    let starts = mask_where(|lane| address[lane] ^ previous[lane] >= PAGE_BYTES);
    let (mut remaining, mut run) = (layout.lanes, layout.with(0, Pattern::Scattered));
    while remaining != 0 {
        let lane = first(remaining);
        let later = starts & (ALL_LANES << lane << 1);
        run.lanes = remaining & later.wrapping_sub(1) & !later;
        remaining &= !run.lanes;
        visit(region.page(address[lane]), &run);
    }
}

/// Local memory holds one word of every lane, then the next, so a wide access goes a word at a time.
#[inline(never)]
fn by_word(layout: Layout, mut visit: impl FnMut(usize, &Layout)) {
    let in_step = layout.pattern == Pattern::Same && layout.lanes == ALL_LANES;
    let pattern = if in_step { Pattern::Consecutive } else { Pattern::Scattered };
    for word in 0..layout.bytes.div_ceil(4) {
        let own = layout.address;
        let address =
            row(|lane| ((own[lane] / 4).wrapping_add(word) << 7) | ((lane as u32) << 2) | (own[lane] % 4));
        let (lanes, bytes) = (layout.lanes, layout.bytes.min(4));
        visit(word as usize, &Layout { lanes, bytes, pattern, address: &address, within: u32::MAX });
    }
}
