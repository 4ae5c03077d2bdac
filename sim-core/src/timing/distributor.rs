//! The block distributor (NVIDIA's GigaThread engine): blocks leave in order, each for the place that has been free longest.

use super::memory::scramble_below;
use super::server::{Cycle, NEVER, Server, Ticks, ticks};
use crate::device::LaunchTiming;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The blocks to run: of every `out_of` consecutive ones, a run of `taken`.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    pub total: u64,
    pub taken: u32,
    pub out_of: u32,
}

impl Blocks {
    pub fn all(total: u64) -> Self {
        Self { total, taken: 1, out_of: 1 }
    }

    pub fn count(self) -> u64 {
        let (taken, out_of) = (u64::from(self.taken), u64::from(self.out_of));
        self.total / out_of * taken + (self.total % out_of * taken).div_ceil(out_of)
    }

    fn nth(self, position: u64) -> u64 {
        let (group, within) = (position / u64::from(self.taken), position % u64::from(self.taken));
        let first = group * u64::from(self.out_of);
        let slack = ((self.total - first).min(self.out_of.into()) as u32).saturating_sub(self.taken);
        first + u64::from(scramble_below(group as u32 + 1, slack + 1)) + within
    }
}

/// Room for one block. The field order is the order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vacancy {
    pub from: Cycle,
    pub slot: u32,
    pub sm: u32,
}

#[derive(Clone, Debug)]
pub struct Distributor {
    vacancies: BinaryHeap<Reverse<Vacancy>>,
    engine: Server,
    interval: Ticks,
    retire_latency: Cycle,
    chosen: Blocks,
    pub blocks: u64,
    pub dispatched: u64,
    pub finished: u64,
    /// When the last block so far ended, or its last write was acknowledged.
    pub end: Cycle,
}

impl Distributor {
    pub fn new(
        blocks: Blocks,
        sms: impl Iterator<Item = u32>,
        blocks_per_sm: u32,
        timing: &LaunchTiming,
    ) -> Self {
        let vacancies =
            sms.flat_map(|sm| (0..blocks_per_sm).map(move |slot| Reverse(Vacancy { from: 0, slot, sm })));
        Self {
            vacancies: vacancies.collect(),
            engine: Server::default(),
            interval: ticks(timing.block_interval),
            retire_latency: timing.retire_latency,
            chosen: blocks,
            blocks: blocks.count(),
            dispatched: 0,
            finished: 0,
            end: 0,
        }
    }

    pub fn next_dispatch(&self) -> Cycle {
        match self.vacancies.peek() {
            Some(Reverse(vacancy)) if self.dispatched < self.blocks => vacancy.from.max(self.engine.free()),
            _ => NEVER,
        }
    }

    /// The next block's number and place, with `from` the cycle in which it leaves, if that is before `horizon`.
    pub fn dispatch_before(&mut self, horizon: Cycle) -> Option<(u64, Vacancy)> {
        if self.next_dispatch() >= horizon {
            return None;
        }
        let Reverse(vacancy) = self.vacancies.pop()?;
        self.dispatched += 1;
        Some((
            self.chosen.nth(self.dispatched - 1),
            Vacancy { from: self.engine.serve(vacancy.from, self.interval), ..vacancy },
        ))
    }

    pub fn retire(&mut self, sm: u32, slot: u32, cycle: Cycle) {
        self.vacancies.push(Reverse(Vacancy { from: cycle + self.retire_latency, slot, sm }));
        self.finished += 1;
        self.end = self.end.max(cycle);
    }
}
