//! One partition's execution pipes, and its queues to the units that it shares.

use crate::device::Timing;
use crate::timing::plan::{Cost, Unit};
use crate::timing::server::{Cycle, Places, Server};

#[derive(Clone, Debug)]
pub struct Pipes {
    /// By unit: the first cycle in which it takes another instruction.
    pub opens: [Cycle; Unit::SLOTS],
    /// By unit. The one for [`Unit::Fp32`] is the half of the FMA pipe that does nothing else.
    servers: [Server; Unit::SLOTS],
    /// For the special-function, MIO and local/global queues.
    queues: [Places; 3],
    /// Fetches from the targets of taken branches.
    pub refetch: Server,
}

impl Pipes {
    pub fn new(timing: &Timing) -> Self {
        Self {
            opens: [0; Unit::SLOTS],
            servers: Default::default(),
            queues: [timing.core.sfu_queue, timing.l1.mio_queue, timing.l1.lg_queue].map(Places::new),
            refetch: Server::default(),
        }
    }

    pub fn busy_ticks(&self, unit: Unit) -> u64 {
        self.servers[unit as usize].busy_ticks
    }

    /// Starts an instruction of fixed latency.
    #[inline]
    pub fn occupy(&mut self, cost: &Cost, now: Cycle) {
        let (lite, heavy) = (Unit::Fp32 as usize, Unit::FmaHeavy as usize);
        let overflows = cost.unit == Unit::Fp32 && self.servers[lite].free() > now;
        let pipe = if overflows { heavy } else { cost.unit as usize };
        self.servers[pipe].serve(now, cost.interval);
        self.opens[pipe] = self.servers[pipe].free();
        self.opens[lite] = self.servers[lite].free().min(self.opens[heavy]);
    }

    /// When the instruction starts, and when its result is ready.
    #[inline]
    pub fn special_function(&mut self, cost: &Cost, now: Cycle) -> (Cycle, Cycle) {
        let start = self.servers[Unit::SfuQueue as usize].serve(now, cost.interval);
        (start, start + Cycle::from(cost.latency))
    }

    #[inline]
    pub fn enqueue(&mut self, unit: Unit, until: Cycle) {
        let queue = &mut self.queues[unit as usize - Unit::SfuQueue as usize];
        queue.take_until(until);
        self.opens[unit as usize] = queue.free();
    }
}
