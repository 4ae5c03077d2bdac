//! One SM's load/store unit: a single pipeline, in order, for shared, local and global memory.

use super::Context;
use super::fetch::ConstantCache;
use crate::device::Timing;
use crate::execute::LaneAccess;
use crate::isa::Space;
use crate::report::{Banking, Level};
use crate::timing::counters::Counters;
use crate::timing::memory::{
    Coalescer, L1, L2, Line, Reply, bank_passes, coalesced, distinct_addresses, shared_passes,
};
use crate::timing::plan::Kind;
use crate::timing::server::{Cycle, Server, TICKS_PER_CYCLE, Ticks, ticks};

/// How an instruction fares in the unit.
pub struct Passage {
    /// When it leaves its partition's queue.
    pub start: Cycle,
    pub reply: Reply,
    /// Sectors, or passes through the banks.
    pub pieces: u32,
}

impl Kind {
    #[inline]
    pub(super) fn banking(self) -> Banking {
        match self {
            Self::Load { .. } => Banking::Merging,
            Self::Atomic { counts: false, .. } => Banking::Atomic,
            _ => Banking::Plain,
        }
    }
}

#[derive(Clone, Debug)]
pub struct LoadStore {
    pub pipeline: Server,
    pub constant_port: Server,
    pub constants: ConstantCache,
    pub l1: L1,
    coalescer: Coalescer,
    pass: Ticks,
}

impl LoadStore {
    pub fn new(l1_bytes: u32, timing: &Timing, gpc: u32) -> Self {
        Self {
            pipeline: Server::default(),
            constant_port: Server::default(),
            constants: ConstantCache::default(),
            l1: L1::new(l1_bytes, &timing.l1, gpc),
            coalescer: Coalescer::default(),
            pass: ticks(timing.l1.pass_interval),
        }
    }

    #[inline]
    pub fn constant(&mut self, line: u32, cost: Ticks, now: Cycle, timing: &Timing) -> Passage {
        let core = &timing.core;
        let start = self.constant_port.serve(now, cost);
        let last = self.constant_port.free() - core.constant_interval;
        let done = last.max(self.constants.fetch(line, start, core)) + core.constant_latency;
        Passage { start, reply: Reply { done, level: Level::Constant, queued: start - now }, pieces: 1 }
    }

    /// The memory instruction that has just been executed, which had at least one lane.
    #[inline]
    pub fn access(&mut self, kind: Kind, local_base: Line, now: Cycle, context: &mut Context) -> Passage {
        let Context { machine, l2, counters, timing, .. } = context;
        let access = machine.access();
        match access.space {
            Space::Shared => self.shared(kind, access, now, timing, counters),
            Space::Constant => {
                let line = access.low[0] / 64;
                let pieces = distinct_addresses(access);
                Passage {
                    pieces,
                    ..self.constant(
                        line,
                        pieces * timing.core.constant_interval * TICKS_PER_CYCLE,
                        now,
                        timing,
                    )
                }
            }
            _ => {
                match kind {
                    Kind::Atomic { .. } => self.coalescer.split_by_lane(access, local_base),
                    _ => self.coalescer.split(access, local_base),
                }
                let packs = timing.l1.ideal.coalesced
                    && access.space == Space::Global
                    && !matches!(kind, Kind::Atomic { .. });
                let packed;
                let mut access = access;
                if packs && let Some(ideal) = coalesced(access, self.coalescer.sectors()) {
                    packed = ideal;
                    access = &packed;
                    self.coalescer.split(access, local_base);
                }
                self.cached(kind, access, now, timing, l2, counters)
            }
        }
    }

    /// The cycles of the first and the last pass.
    #[inline]
    fn passes(&mut self, count: u32, now: Cycle) -> [Cycle; 2] {
        let start = self.pipeline.serve(now, count * self.pass);
        [start, (self.pipeline.free() - 1).max(start)]
    }

    #[inline]
    fn shared(
        &mut self,
        kind: Kind,
        access: &LaneAccess,
        now: Cycle,
        timing: &Timing,
        counters: &mut Counters,
    ) -> Passage {
        let mut pieces = shared_passes(access, kind.banking());
        if timing.l1.ideal.conflict_free && !matches!(kind, Kind::Atomic { .. }) {
            pieces = pieces.min(access.bytes.div_ceil(4).into());
        }
        match kind {
            Kind::Load { .. } => counters.shared_load_wavefronts += u64::from(pieces),
            Kind::Store => counters.shared_store_wavefronts += u64::from(pieces),
            _ => {}
        }
        let [start, last] = self.passes(pieces, now);
        let reply =
            Reply { done: last + timing.l1.shared_latency, level: Level::Shared, queued: start - now };
        Passage { start, reply, pieces }
    }

    #[inline(never)]
    fn cached(
        &mut self,
        kind: Kind,
        access: &LaneAccess,
        now: Cycle,
        timing: &Timing,
        l2: &mut L2,
        counters: &mut Counters,
    ) -> Passage {
        let (lines, pieces) = (self.coalescer.requests().len() as u32, self.coalescer.sectors());
        let is_global = access.space == Space::Global;
        let for_data =
            if is_global && lines > 1 { bank_passes(access, false) } else { u32::from(access.bytes / 4) };
        let [start, last] = self
            .passes(for_data.max(if lines > 1 { lines.div_ceil(timing.l1.tags_per_pass) } else { 1 }), now);
        let reply = match kind {
            Kind::Load { volatile } => {
                let sectors = if is_global {
                    &mut counters.global_load_sectors
                } else {
                    &mut counters.local_load_sectors
                };
                *sectors += u64::from(pieces);
                self.l1.load(&self.coalescer, volatile && is_global, [start, last], l2, counters)
            }
            Kind::Atomic { float, .. } => self.l1.atomic(&self.coalescer, float, start, l2, counters),
            _ => {
                counters.global_store_sectors += if is_global { u64::from(pieces) } else { 0 };
                self.l1.store(&self.coalescer, start, l2, counters)
            }
        };
        self.pipeline.hold_until(self.l1.accepts());
        Passage { start, reply: Reply { queued: reply.queued + start - now, ..reply }, pieces }
    }
}
