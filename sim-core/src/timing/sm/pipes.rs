//! One partition's execution pipes, and its queues to the units that it shares.

use super::scheduler::{Ranks, Scheduler, each_rank};
use crate::device::Timing;
use crate::timing::plan::{Cost, Unit};
use crate::timing::server::{Cycle, NEVER, Places, Server, TICKS_PER_CYCLE};

const FP32: usize = Unit::Fp32 as usize;
const FMA_HEAVY: usize = Unit::FmaHeavy as usize;
/// The half of the FMA pipe that does nothing but FP32. No instruction names it.
const FMA_LITE: usize = Unit::SLOTS - 1;
const CYCLE: u64 = TICKS_PER_CYCLE as u64;

#[derive(Clone, Debug)]
pub struct Pipes {
    /// A bit for each unit that may have no room.
    closed: u32,
    /// By unit, the tick from which it has room.
    opens: [u64; Unit::SLOTS],
    mio_queue: Places,
    lg_queue: Places,
    /// Fetches from the targets of taken branches.
    pub refetch: Server,
}

impl Pipes {
    pub fn new(timing: &Timing) -> Self {
        Self {
            closed: 0,
            opens: [0; Unit::SLOTS],
            mio_queue: Places::new(timing.l1.mio_queue),
            lg_queue: Places::new(timing.l1.lg_queue),
            refetch: Server::default(),
        }
    }

    #[inline(always)]
    fn opening(&self, unit: usize) -> Cycle {
        (self.opens[unit % Unit::SLOTS] / CYCLE) as Cycle
    }

    /// The scheduler's warps whose unit has no room.
    #[inline(always)]
    pub fn blocked(&mut self, scheduler: &Scheduler, now: Cycle) -> Ranks {
        let mut blocked = 0;
        for unit in each_rank(self.closed) {
            let closed = self.opening(unit) > now;
            blocked |= if closed { scheduler.needing(unit) } else { 0 };
            self.closed ^= u32::from(!closed) << unit;
        }
        blocked
    }

    /// When the first unit that a ready warp waits for has room.
    pub fn next_opening(&self, scheduler: &Scheduler) -> Cycle {
        let wanted = each_rank(self.closed).filter(|&unit| scheduler.needing(unit) & scheduler.ready() != 0);
        wanted.map(|unit| self.opening(unit)).fold(NEVER, Cycle::min)
    }

    /// A unit that has room again in the next cycle need not be looked at.
    #[inline(always)]
    fn close(&mut self, unit: usize, tick: u64, now: u64) {
        self.opens[unit] = tick;
        self.closed |= u32::from(tick >= now + 2 * CYCLE) << unit;
    }

    /// Starts an instruction in one of the partition's own pipes.
    #[inline(always)]
    pub fn occupy(&mut self, cost: &Cost, now: Cycle) {
        let (unit, now, interval) = (cost.unit as usize, u64::from(now) * CYCLE, u64::from(cost.interval));
        if unit == FP32 && self.opens[FMA_LITE] < now + CYCLE {
            self.opens[FMA_LITE] = self.opens[FMA_LITE].max(now) + interval;
        } else {
            let pipe = if unit == FP32 { FMA_HEAVY } else { unit };
            self.close(pipe, self.opens[pipe].max(now) + interval, now);
        }
        self.close(FP32, self.opens[FMA_LITE].min(self.opens[FMA_HEAVY]), now);
    }

    /// Holds a place in a queue to the load/store unit.
    #[inline(always)]
    pub fn enqueue(&mut self, unit: Unit, until: Cycle, now: Cycle) {
        let queue = if unit == Unit::LgQueue { &mut self.lg_queue } else { &mut self.mio_queue };
        queue.take_until(until);
        let free = queue.free();
        self.close(unit as usize, u64::from(free) * CYCLE, u64::from(now) * CYCLE);
    }
}
