//! Which earlier accesses are ordered before what a thread does now.
//!
//! Every time kept here is a bound: it covers the accesses made in earlier cycles.

use super::shadow::Record;
use crate::execute::lanes::{Row, ZERO, blend, each, first, mask_where};
use crate::execute::machine::Issue;
use crate::isa::{LaneMask, WARP_SIZE};
use std::collections::BTreeMap;

/// The blocks whose device-wide fences are remembered. Later blocks get the benefit of the doubt.
const MAX_RELEASING_BLOCKS: usize = 1 << 16;

/// For each warp of a block, its accesses that a fence covers.
type Fenced = [u32; WARP_SIZE];

#[derive(Clone, Default)]
pub struct WarpOrder {
    /// When all its lanes last met.
    met: u32,
    /// For each lane, what it has learnt of each other lane by meetings of part of the warp. Empty until one.
    partly_met: Vec<Row>,
    /// When it last read something that may have been a signal.
    acquired: u32,
    /// A hash set of the stores that it has run since the last barrier.
    stores: u64,
    /// The lanes that have accessed shared or global memory since the last barrier, and where and when last.
    pub accessed: LaneMask,
    pub last_pc: Row,
    pub last_cycle: Row,
}

#[derive(Clone)]
pub struct BlockOrder {
    /// As a [`Record`] names it.
    pub id: u32,
    pub warps: Vec<WarpOrder>,
    barrier: u32,
    has_fenced: bool,
    /// By fences of either scope, and by device-wide ones.
    fenced: [Fenced; 2],
    /// What a signal has followed, for the block's own threads.
    released: Fenced,
}

/// What each block has released to the others.
#[derive(Clone, Default)]
pub struct Releases {
    blocks: BTreeMap<u32, Fenced>,
    /// The latest atomic or volatile store. SMs need not be simulated in step, so it may lie ahead of a reader.
    latest_signal: u32,
}

impl BlockOrder {
    pub fn new(warps: usize) -> Self {
        let warps = vec![WarpOrder::default(); warps];
        Self { id: 0, warps, barrier: 0, has_fenced: false, fenced: [ZERO; 2], released: ZERO }
    }

    pub fn start(&mut self, index: u64) {
        self.id = (index % u64::from(u32::MAX)) as u32 + 1;
        (self.barrier, self.has_fenced, self.fenced, self.released) = (0, false, [ZERO; 2], ZERO);
        for warp in &mut self.warps {
            (warp.met, warp.acquired, warp.stores, warp.accessed) = (0, 0, 0, 0);
            warp.partly_met.clear();
        }
    }

    pub fn pass_barrier(&mut self, cycle: u32) {
        self.barrier = cycle.saturating_add(1);
        let acquired = self.warps.iter().map(|warp| warp.acquired).max().unwrap_or(0);
        for warp in &mut self.warps {
            (warp.acquired, warp.stores, warp.accessed) = (acquired, 0, 0);
        }
    }

    pub fn meet(&mut self, issue: Issue, met: LaneMask, members: &Row, live: LaneMask) {
        let warp = &mut self.warps[issue.warp];
        let mut remaining = issue.lanes;
        while remaining != 0 {
            let named = members[first(remaining)];
            remaining &= !mask_where(|lane| members[lane] == named);
            // Lanes that have returned are waited for too, and a mask of 0 promises nothing.
            let group = named & (met | !live);
            if group == 0 {
                continue;
            }
            if group & live == live {
                warp.met = issue.cycle;
                continue;
            }
            warp.partly_met.resize(WARP_SIZE, ZERO);
            let mut known = ZERO;
            for lane in each(group) {
                known = std::array::from_fn(|other| known[other].max(warp.partly_met[lane][other]));
            }
            blend(&mut known, &[issue.cycle; WARP_SIZE], group);
            each(group).for_each(|lane| warp.partly_met[lane] = known);
        }
    }

    /// A fence covers its own warp's accesses, and those of the block up to the last barrier.
    pub fn fence(&mut self, issue: Issue, device_wide: bool) {
        self.has_fenced = true;
        for fenced in &mut self.fenced[..=usize::from(device_wide)] {
            *fenced = fenced.map(|time| time.max(self.barrier));
            fenced[issue.warp] = issue.cycle;
        }
    }

    /// Notes an atomic or a volatile store, and says whether a fence came before it.
    pub fn signal(&mut self, cycle: u32, releases: &mut Releases) -> bool {
        releases.latest_signal = releases.latest_signal.max(cycle);
        if self.has_fenced {
            self.released = self.fenced[0];
            let has_room =
                releases.blocks.len() < MAX_RELEASING_BLOCKS || releases.blocks.contains_key(&self.id);
            if self.fenced[1] != ZERO && has_room {
                releases.blocks.insert(self.id, self.fenced[1]);
            }
        }
        self.has_fenced
    }

    pub fn acquire(&mut self, issue: Issue, releases: &Releases) {
        self.warps[issue.warp].acquired = issue.cycle.max(releases.latest_signal).saturating_add(1);
    }

    pub fn note_store(&mut self, issue: Issue) {
        self.warps[issue.warp].stores |= 1 << (issue.pc % u64::BITS);
    }

    /// Whether the warp has probably run this store itself since the last barrier.
    pub fn has_run(&self, warp: usize, store: Record) -> bool {
        self.warps[warp].stores >> (store.pc() % u64::BITS) & 1 != 0
    }

    /// Whether a barrier of this block has come since.
    pub fn is_settled(&self, earlier: Record) -> bool {
        earlier.block == self.id && earlier.cycle < self.barrier
    }

    pub fn has_acquired(&self, earlier: Record, now: Record) -> bool {
        earlier.cycle < self.warps[now.warp()].acquired
    }

    /// `now` is an access by a thread of this block.
    #[inline(always)]
    pub fn is_before(&self, earlier: Record, now: Record, releases: &Releases) -> bool {
        if self.is_settled(earlier) || earlier.distance(now) == 0 {
            return true;
        }
        let warp = &self.warps[now.warp()];
        if earlier.block == self.id && earlier.warp() == now.warp() {
            let partly = warp.partly_met.get(now.lane()).map_or(0, |known| known[earlier.lane()]);
            if earlier.cycle < warp.met.max(partly) {
                return true;
            }
        }
        earlier.cycle < warp.acquired && self.is_released(earlier, releases)
    }

    fn is_released(&self, earlier: Record, releases: &Releases) -> bool {
        let fenced =
            if earlier.block == self.id { Some(&self.released) } else { releases.blocks.get(&earlier.block) };
        match fenced {
            _ if earlier.is_signal() => true,
            Some(fenced) => earlier.cycle < fenced[earlier.warp()],
            None => releases.blocks.len() >= MAX_RELEASING_BLOCKS,
        }
    }
}
