//! One partition's execution pipes, and its queues to the units that it shares.

use super::scheduler::{Ranks, Scheduler, each_rank};
use crate::device::Timing;
use crate::timing::plan::{Cost, Unit};
use crate::timing::server::{Cycle, NEVER, Places, Server};

const FMA_LITE: usize = Unit::Fp32 as usize;
const FMA_HEAVY: usize = Unit::FmaHeavy as usize;

#[derive(Clone, Debug)]
pub struct Pipes {
    /// A bit for each unit that may have no room. For those, the first cycle in which it has.
    closed: u32,
    opens: [Cycle; Unit::SLOTS],
    /// By unit. The one for [`Unit::Fp32`] is the half of the FMA pipe that does nothing else.
    servers: [Server; Unit::SLOTS],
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
            servers: Default::default(),
            mio_queue: Places::new(timing.l1.mio_queue),
            lg_queue: Places::new(timing.l1.lg_queue),
            refetch: Server::default(),
        }
    }

    pub fn busy_ticks(&self, unit: Unit) -> u64 {
        self.servers[unit as usize].busy_ticks
    }

    /// The scheduler's warps whose unit has no room.
    #[inline]
    pub fn blocked(&mut self, scheduler: &Scheduler, now: Cycle) -> Ranks {
        let mut blocked = 0;
        for unit in each_rank(self.closed) {
            let closed = self.opens[unit % Unit::SLOTS] > now;
            blocked |= if closed { scheduler.needing(unit) } else { 0 };
            self.closed ^= u32::from(!closed) << unit;
        }
        blocked
    }

    /// When the first unit that a ready warp waits for has room.
    pub fn next_opening(&self, scheduler: &Scheduler) -> Cycle {
        let wanted = each_rank(self.closed).filter(|&unit| scheduler.needing(unit) & scheduler.ready() != 0);
        wanted.map(|unit| self.opens[unit % Unit::SLOTS]).fold(NEVER, Cycle::min)
    }

    #[inline]
    fn close(&mut self, unit: usize, until: Cycle, now: Cycle) {
        self.opens[unit % Unit::SLOTS] = until;
        self.closed |= u32::from(until > now + 1) << unit;
    }

    /// Starts an instruction in one of the partition's own pipes, and gives the cycle in which it starts.
    #[inline]
    pub fn occupy(&mut self, cost: &Cost, now: Cycle) -> Cycle {
        let overflows = (cost.unit == Unit::Fp32) & (self.servers[FMA_LITE].free() > now);
        let pipe = if overflows { FMA_HEAVY } else { cost.unit as usize };
        let start = self.servers[pipe].serve(now, cost.interval);
        let either_half = self.servers[FMA_LITE].free().min(self.servers[FMA_HEAVY].free());
        self.close(pipe, if pipe == FMA_LITE { either_half } else { self.servers[pipe].free() }, now);
        self.close(FMA_LITE, either_half, now);
        start
    }

    /// Holds a place in a queue to the load/store unit.
    #[inline]
    pub fn enqueue(&mut self, unit: Unit, until: Cycle, now: Cycle) {
        let queue = if unit == Unit::LgQueue { &mut self.lg_queue } else { &mut self.mio_queue };
        queue.take_until(until);
        let free = queue.free();
        self.close(unit as usize, free, now);
    }
}
