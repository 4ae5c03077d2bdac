//! The checker: races, divergent barriers and reads of memory never written. `docs/checker.md` has the rules.
//!
//! Each cell of shared and global memory remembers its last write, two reads and two atomics. An access races with
//! one of those unless a barrier, a warp's synchronisation, or a fence and a signal came between them.

mod access;
mod assumed;
mod barrier;
mod cell;
mod finding;
mod flow;
mod order;
mod report;
mod shadow;
mod sites;

pub use finding::{Finding, FindingKind};

use super::block::Block;
use super::machine::{Issue, Machine};
use super::memory::GlobalMemory;
use crate::isa::{LaneMask, Program};
use crate::launch::Launch;
use order::{BlockOrder, Releases};
use shadow::Shadow;
use sites::Sites;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// What the checker may spend on remembering accesses. Past these it checks the memory that it already follows.
pub const MAX_GLOBAL_SHADOW_BYTES: usize = 64 << 20;
pub const MAX_SHARED_SHADOW_BYTES: usize = 32 << 20;
pub const MAX_FINDINGS: usize = 100;

#[derive(Clone)]
pub(super) struct Checker {
    sites: Rc<Sites>,
    /// Before Volta the lanes of a warp ran each instruction together.
    lockstep: bool,
    /// For each buffer of global memory.
    global: Vec<Shadow>,
    /// For each storage of a resident block.
    residents: Vec<Resident>,
    releases: Releases,
    global_budget: usize,
    shared_budget: usize,
    is_complete: bool,
    last_block: u64,
    assumed: assumed::Assumptions,
    /// Kinds and pairs of instructions that need no second look.
    settled: BTreeSet<(FindingKind, u32, u32)>,
    /// For a barrier and an access, whether a thread that makes the access has gone past the barrier.
    bypasses: BTreeMap<(u32, u32), bool>,
}

#[derive(Clone)]
struct Resident {
    order: BlockOrder,
    shared: Option<Shadow>,
    /// For each warp and each word of local memory, the lanes that have written it.
    local: Vec<LaneMask>,
    /// After a divergent barrier nothing in the block is in order, and more findings would only be noise.
    is_broken: bool,
}

impl Checker {
    pub fn new(program: &Program, launch: &Launch, memory: &GlobalMemory) -> Self {
        let sites = Sites::new(program, launch);
        Self {
            global: vec![Shadow::new(sites.global_cell); memory.buffers.len()],
            assumed: assumed::Assumptions::new(program, launch),
            sites: Rc::new(sites),
            lockstep: false,
            residents: Vec::new(),
            releases: Releases::default(),
            global_budget: MAX_GLOBAL_SHADOW_BYTES,
            shared_budget: MAX_SHARED_SHADOW_BYTES,
            is_complete: true,
            last_block: launch.blocks() - 1,
            settled: BTreeSet::new(),
            bypasses: BTreeMap::new(),
        }
    }

    pub fn start_block(&mut self, block: &mut Block, shared_bytes: u32) {
        let slot = *block.checker_slot.get_or_insert(self.residents.len());
        while self.residents.len() <= slot {
            let local = vec![0; block.local.len() / crate::isa::WARP_SIZE];
            let order = BlockOrder::new(block.warps());
            self.residents.push(Resident { order, shared: None, local, is_broken: false });
        }
        let resident = &mut self.residents[slot];
        resident.order.start(block.index);
        resident.local.fill(0);
        resident.is_broken = false;
        // The last block is always followed, since mistakes gather at the ragged edge.
        let cost = Shadow::most_bytes(shared_bytes, self.sites.shared_cell, self.sites.has_atomics);
        if resident.shared.is_none() && (cost <= self.shared_budget || block.index == self.last_block) {
            self.shared_budget = self.shared_budget.saturating_sub(cost);
            resident.shared = Some(Shadow::new(self.sites.shared_cell));
        }
        self.is_complete &= resident.shared.is_some();
    }

    fn order(&mut self, block: &Block) -> &mut BlockOrder {
        &mut self.residents[block.checker_slot.unwrap_or(0)].order
    }

    pub fn fence(&mut self, block: &Block, issue: Issue, device_wide: bool) {
        self.order(block).fence(issue, device_wide);
    }

    /// The lanes of `issue` have met in a warp-wide operation, each with those that its `members` names.
    pub fn meet(&mut self, block: &Block, issue: Issue, met: LaneMask, members: &super::lanes::Row) {
        self.order(block).meet(issue, met, members, block.warps[issue.warp].paths.live);
    }
}

impl Machine {
    /// In the order of their lines.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether the checker has followed every access so far.
    pub fn checked_everything(&self) -> bool {
        self.checker.as_ref().is_some_and(|checker| checker.is_complete)
    }

    /// Frees the checker's memory, for a clone that only replays. The run computes the same values.
    pub fn stop_checking(&mut self) {
        self.checker = None;
    }

    /// Says that the device is older than Volta, so that `volatile` is enough to pass data within a warp.
    pub fn set_lockstep(&mut self, lockstep: bool) {
        if let Some(checker) = &mut self.checker {
            checker.lockstep = lockstep;
        }
    }
}
