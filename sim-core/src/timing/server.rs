//! Things that serve one request at a time. Every queue in the model is one of these three.

pub type Cycle = u32;
pub const NEVER: Cycle = Cycle::MAX;

/// A length of time in 256ths of a cycle, since few rates are whole numbers.
pub type Ticks = u32;
pub const TICKS_PER_CYCLE: Ticks = 256;

pub fn ticks(cycles: f64) -> Ticks {
    (cycles * f64::from(TICKS_PER_CYCLE) + 0.5) as Ticks
}

/// Serves requests in the order in which they are made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Server {
    free_tick: u64,
    /// All the work that it has been given.
    pub busy_ticks: u64,
}

impl Server {
    /// The cycle in which the request starts.
    #[inline]
    pub fn serve(&mut self, arrival: Cycle, cost: Ticks) -> Cycle {
        self.hold_until(arrival);
        let start = self.free();
        self.free_tick += u64::from(cost);
        self.busy_ticks += u64::from(cost);
        start
    }

    #[inline]
    pub fn hold_until(&mut self, cycle: Cycle) {
        self.free_tick = self.free_tick.max(u64::from(cycle) * u64::from(TICKS_PER_CYCLE));
    }

    /// The first cycle in which another request could start.
    #[inline]
    pub fn free(&self) -> Cycle {
        (self.free_tick / u64::from(TICKS_PER_CYCLE)) as Cycle
    }
}

/// A queue with a fixed number of places, which knows when each entry leaves.
#[derive(Clone, Debug)]
pub struct Places {
    leaving: Vec<Cycle>,
    oldest: usize,
}

impl Places {
    pub fn new(count: usize) -> Self {
        Self { leaving: vec![0; count.max(1)], oldest: 0 }
    }

    /// The first cycle with room for another entry.
    #[inline]
    pub fn free(&self) -> Cycle {
        self.leaving[self.oldest]
    }

    #[inline]
    pub fn take_until(&mut self, cycle: Cycle) {
        self.leaving[self.oldest] = cycle;
        self.oldest = if self.oldest + 1 == self.leaving.len() { 0 } else { self.oldest + 1 };
    }
}

/// A server that many SMs share. They are simulated in turn, so it books requests in any order of arrival.
#[derive(Clone, Debug)]
pub struct Calendar {
    /// How much of each period is booked, for the periods from `first` on.
    booked: [u16; Self::PERIODS as usize],
    first: u32,
    /// Periods known to be full, so that a long queue is not searched again for each request.
    full: std::ops::Range<u32>,
    pub busy_ticks: u64,
}

impl Default for Calendar {
    fn default() -> Self {
        Self { booked: [0; Self::PERIODS as usize], first: 0, full: 0..0, busy_ticks: 0 }
    }
}

impl Calendar {
    const PERIOD: Cycle = 16;
    const PERIODS: u32 = 256;
    const CAPACITY: Ticks = Self::PERIOD * TICKS_PER_CYCLE;
    /// Bookings further apart than this push the earlier ones out of the calendar.
    pub const REACH: Cycle = Self::PERIOD * Self::PERIODS;

    /// The cycle in which the request starts.
    #[inline]
    pub fn serve(&mut self, arrival: Cycle, cost: Ticks) -> Cycle {
        self.busy_ticks += u64::from(cost);
        let period = arrival / Self::PERIOD;
        let booked = &mut self.booked[(period % Self::PERIODS) as usize];
        let before = Ticks::from(*booked);
        if period.wrapping_sub(self.first) < Self::PERIODS && before + cost < Self::CAPACITY {
            *booked += cost as u16;
            return arrival.max(period * Self::PERIOD + before / TICKS_PER_CYCLE);
        }
        self.serve_later(arrival, cost)
    }

    fn serve_later(&mut self, arrival: Cycle, mut cost: Ticks) -> Cycle {
        let mut period = (arrival / Self::PERIOD).max(self.first);
        let mut full_from = period;
        let mut start = NEVER;
        loop {
            if self.full.contains(&period) {
                (full_from, period) = (full_from.min(self.full.start), self.full.end);
            }
            self.reach(period);
            let booked = &mut self.booked[(period % Self::PERIODS) as usize];
            let before = Ticks::from(*booked);
            let taken = cost.min(Self::CAPACITY - before);
            if before < Self::CAPACITY {
                start = start.min(period * Self::PERIOD + before / TICKS_PER_CYCLE);
            }
            *booked += taken as u16;
            cost -= taken;
            if cost == 0 && start != NEVER {
                if period > full_from {
                    self.full = full_from..period;
                }
                return arrival.max(start);
            }
            period += 1;
        }
    }

    fn reach(&mut self, period: u32) {
        let first = (period + 1).saturating_sub(Self::PERIODS).max(self.first);
        for dropped in self.first..first.min(self.first + Self::PERIODS) {
            self.booked[(dropped % Self::PERIODS) as usize] = 0;
        }
        self.first = first;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_carries_fractions_of_a_cycle() {
        let mut server = Server::default();
        let starts = [0; 5].map(|arrival| server.serve(arrival, ticks(1.5)));
        assert_eq!(starts, [0, 1, 3, 4, 6]);
        assert_eq!(server.serve(20, ticks(1.5)), 20);
    }

    #[test]
    fn a_full_queue_opens_when_its_oldest_entry_leaves() {
        let mut places = Places::new(2);
        places.take_until(10);
        assert_eq!(places.free(), 0);
        places.take_until(30);
        assert_eq!(places.free(), 10);
    }

    #[test]
    fn a_calendar_serves_an_early_request_made_late() {
        let mut calendar = Calendar::default();
        assert_eq!(calendar.serve(160, ticks(40.0)), 160);
        assert_eq!(calendar.serve(32, ticks(8.0)), 32);
        assert_eq!(calendar.serve(170, ticks(8.0)), 200);
    }

    #[test]
    fn a_calendar_keeps_its_rate_under_a_backlog_longer_than_its_reach() {
        let mut calendar = Calendar::default();
        for request in 0..10_000 {
            assert_eq!(calendar.serve(0, ticks(3.0)), 3 * request);
        }
    }
}
