//! Where the cycles of one memory access go.

use super::{Level, MemoryTrip};
use crate::device::Timing;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The parts add up to the whole trip, from issue to reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Journey {
    /// Behind other instructions, waiting for the load/store unit.
    pub queued_in_sm: u32,
    /// Behind other requests, for the crossbar, L2 or DRAM.
    pub queued_outside: u32,
    /// There and back: within the SM, between it and L2, and between L2 and DRAM.
    pub l1: u32,
    pub l2: u32,
    pub dram: u32,
}

/// One step of a journey. `Out` ends at its level, and `Back` starts there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leg {
    Queue(Level),
    Out(Level),
    Back(Level),
}

impl Journey {
    /// Divides the `cycles` of a trip to `level`, given how many were spent queuing in the SM and in all.
    pub(crate) fn divide(level: Level, cycles: u32, [in_sm, queued]: [u32; 2], timing: &Timing) -> Self {
        let mut left = cycles;
        let mut take = |most: u32| {
            let taken = left.min(most);
            left -= taken;
            taken
        };
        let (queued_in_sm, queued_outside) = (take(in_sm), take(queued.saturating_sub(in_sm)));
        let l1 = take(if level < Level::L2 { u32::MAX } else { timing.l1.hit_latency });
        let nearest = timing.l2.hit_latency.saturating_sub(timing.l2.latency_spread + l1);
        let l2 = take(nearest);
        let dram = take(if level == Level::Dram { timing.dram.latency } else { 0 });
        let l2 = l2 + take(2 * timing.l2.latency_spread + timing.l2.far_latency);
        // What distance cannot explain was spent behind an earlier request for the same line.
        Self { queued_in_sm, queued_outside: queued_outside + left, l1, l2, dram }
    }

    pub fn queued(&self) -> u32 {
        self.queued_in_sm + self.queued_outside
    }

    pub fn travelling(&self) -> u32 {
        self.l1 + self.l2 + self.dram
    }

    /// In order, with their cycles. The model times round trips, so each is halved, and the wait outside the SM
    /// is put at the furthest place.
    fn legs(&self) -> Vec<(Leg, u32)> {
        let hops = [(Level::L1, self.l1), (Level::L2, self.l2), (Level::Dram, self.dram)];
        let furthest = if self.dram > 0 { Level::Dram } else { Level::L2 };
        let mut legs = vec![(Leg::Queue(Level::L1), self.queued_in_sm)];
        legs.extend(hops.map(|(level, cycles)| (Leg::Out(level), cycles / 2)));
        legs.push((Leg::Queue(furthest), self.queued_outside));
        legs.extend(hops.into_iter().rev().map(|(level, cycles)| (Leg::Back(level), cycles.div_ceil(2))));
        legs.retain(|&(_, cycles)| cycles > 0);
        legs
    }
}

impl MemoryTrip {
    /// Each leg of its journey, with the cycles in which it is there.
    pub fn legs(&self) -> Vec<(Leg, Range<u32>)> {
        let mut end = self.issue.cycle;
        let place = |(leg, cycles)| {
            end += cycles;
            (leg, end - cycles..end)
        };
        self.journey.legs().into_iter().map(place).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Device;

    fn divide(level: Level, cycles: u32, queued: [u32; 2]) -> Journey {
        let mut timing = Device::find("h100").unwrap().timing();
        (timing.l1.hit_latency, timing.l2.hit_latency, timing.dram.latency) = (30, 200, 300);
        (timing.l2.latency_spread, timing.l2.far_latency) = (0, 100);
        Journey::divide(level, cycles, queued, &timing)
    }

    #[test]
    fn a_trip_to_dram_passes_each_level_twice() {
        let journey = divide(Level::Dram, 650, [10, 50]);
        assert_eq!(journey, Journey { queued_in_sm: 10, queued_outside: 40, l1: 30, l2: 270, dram: 300 });
        let legs = journey.legs();
        assert_eq!(legs.iter().map(|leg| leg.1).collect::<Vec<_>>(), [10, 15, 135, 150, 40, 150, 135, 15]);
        assert_eq!(legs[4].0, Leg::Queue(Level::Dram));
    }

    #[test]
    fn a_hit_stays_in_the_sm_and_a_late_line_is_waited_for() {
        assert_eq!(
            divide(Level::L1, 41, [0, 0]).legs(),
            [(Leg::Out(Level::L1), 20), (Leg::Back(Level::L1), 21)]
        );
        let behind_another = divide(Level::L2, 450, [0, 0]);
        assert_eq!((behind_another.travelling(), behind_another.queued()), (300, 150));
    }
}
