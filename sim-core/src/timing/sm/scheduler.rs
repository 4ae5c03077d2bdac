//! One partition's warp scheduler: which of its warps issues next.

use crate::timing::plan::Unit;
use crate::timing::server::{Cycle, NEVER};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    /// The warp that issued last for as long as it is ready, then the youngest. Recent NVIDIA chips behave so.
    #[default]
    GreedyThenYoungest,
    GreedyThenOldest,
    RoundRobin,
}

impl Policy {
    pub const ALL: [Self; 3] = [Self::GreedyThenYoungest, Self::GreedyThenOldest, Self::RoundRobin];

    pub fn id(self) -> &'static str {
        match self {
            Self::GreedyThenYoungest => "greedy-then-youngest",
            Self::GreedyThenOldest => "greedy-then-oldest",
            Self::RoundRobin => "round-robin",
        }
    }
}

/// A bit for each of the scheduler's warps by rank, the oldest lowest.
pub type Ranks = u32;
const MAX_WARPS: usize = Ranks::BITS as usize;

#[derive(Clone, Debug)]
pub struct Scheduler {
    /// By rank: the warp's number in the SM, and when it stops waiting ([`NEVER`] once it has).
    warps: [u8; MAX_WARPS],
    wakes: [Cycle; MAX_WARPS],
    /// By rank: the unit that its next instruction needs.
    units: [u8; MAX_WARPS],
    count: usize,
    next_wake: Cycle,
    /// Warps that wait for nothing but a unit and their turn; then the same, by unit.
    ready: Ranks,
    ready_for: [Ranks; Unit::SLOTS],
    last: Ranks,
}

impl Default for Scheduler {
    fn default() -> Self {
        Self {
            warps: [0; MAX_WARPS],
            wakes: [NEVER; MAX_WARPS],
            units: [0; MAX_WARPS],
            count: 0,
            next_wake: NEVER,
            ready: 0,
            ready_for: [0; Unit::SLOTS],
            last: 0,
        }
    }
}

impl Scheduler {
    /// Gives the new warp's rank.
    pub fn add(&mut self, warp: usize) -> usize {
        self.warps[self.count] = warp as u8;
        self.count += 1;
        self.count - 1
    }

    /// The warp must not be ready.
    pub fn remove(&mut self, rank: usize) {
        self.warps.copy_within(rank + 1.., rank);
        self.units.copy_within(rank + 1.., rank);
        self.wakes.copy_within(rank + 1.., rank);
        self.wakes[MAX_WARPS - 1] = NEVER;
        self.count -= 1;
        let older = (1 << rank) - 1;
        let close_gap = |ranks: Ranks| ranks & older | (ranks >> 1) & !older;
        self.ready = close_gap(self.ready);
        self.ready_for = self.ready_for.map(close_gap);
        self.last = close_gap(self.last & !(1 << rank));
    }

    #[inline]
    pub fn warp(&self, rank: usize) -> usize {
        self.warps[rank % MAX_WARPS].into()
    }

    pub fn rank_of(&self, warp: usize) -> usize {
        self.warps.iter().position(|&other| usize::from(other) == warp).unwrap_or_default()
    }

    #[inline]
    pub fn sleep(&mut self, rank: usize, until: Cycle, unit: Unit) {
        self.wakes[rank % MAX_WARPS] = until;
        self.units[rank % MAX_WARPS] = unit as u8;
        self.next_wake = self.next_wake.min(until);
    }

    #[inline]
    pub fn make_ready(&mut self, rank: usize, unit: Unit) {
        self.units[rank % MAX_WARPS] = unit as u8;
        self.ready |= 1 << rank;
        self.ready_for[unit as usize] |= 1 << rank;
    }

    #[inline]
    pub fn wake(&mut self, now: Cycle) {
        if self.next_wake > now {
            return;
        }
        let (mut woken, mut next_wake) = (0, NEVER);
        for (first, wakes) in self.wakes.chunks_exact_mut(8).take(self.count.div_ceil(8)).enumerate() {
            let mut bits = 0;
            for (index, wake) in wakes.iter_mut().enumerate() {
                let due = *wake <= now;
                bits |= if due { 1 << index } else { 0 };
                *wake = if due { NEVER } else { *wake };
                next_wake = next_wake.min(*wake);
            }
            woken |= bits << (8 * first);
        }
        (self.ready, self.next_wake) = (self.ready | woken, next_wake);
        while woken != 0 {
            let rank = Ranks::trailing_zeros(woken) as usize % MAX_WARPS;
            self.ready_for[usize::from(self.units[rank]) % Unit::SLOTS] |= 1 << rank;
            woken &= woken - 1;
        }
    }

    #[inline]
    pub fn next_wake(&self) -> Cycle {
        self.next_wake
    }

    #[inline]
    pub fn ready(&self) -> Ranks {
        self.ready
    }

    #[inline]
    pub fn ready_for(&self, unit: Unit) -> Ranks {
        self.ready_for[unit as usize]
    }

    /// The ready warps whose unit has room.
    #[inline]
    pub fn eligible(&self, opens: &[Cycle; Unit::SLOTS], now: Cycle) -> Ranks {
        self.ready_for
            .iter()
            .zip(opens)
            .fold(0, |all, (&ranks, &open)| all | if open <= now { ranks } else { 0 })
    }

    /// The next cycle after `now` in which a warp may be eligible.
    #[inline]
    pub fn next_chance(&self, opens: &[Cycle; Unit::SLOTS], now: Cycle) -> Cycle {
        let wanted =
            self.ready_for.iter().zip(opens).map(|(&ranks, &open)| if ranks == 0 { NEVER } else { open });
        wanted.fold(self.next_wake, Cycle::min).max(now + 1)
    }

    /// Chooses among `eligible`, which must not be empty. The warp stops being ready.
    #[inline]
    pub fn select(&mut self, eligible: Ranks, policy: Policy) -> usize {
        let preferred = match policy {
            Policy::RoundRobin => eligible & !(self.last | self.last.wrapping_sub(1)),
            _ => eligible & self.last,
        };
        let among = if preferred == 0 { eligible } else { preferred };
        let rank = if policy == Policy::GreedyThenYoungest { among.ilog2() } else { among.trailing_zeros() };
        let rank = rank as usize % MAX_WARPS;
        self.last = 1 << rank;
        self.ready &= !self.last;
        self.ready_for[usize::from(self.units[rank]) % Unit::SLOTS] &= !self.last;
        rank
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The warps that issue in turn, when each of three is ready again at once except after its second issue.
    fn order(policy: Policy) -> Vec<usize> {
        let mut scheduler = Scheduler::default();
        for warp in 0..3 {
            let rank = scheduler.add(warp);
            scheduler.sleep(rank, 0, Unit::Alu);
        }
        let mut issued = Vec::new();
        for now in 0..6 {
            scheduler.wake(now);
            let rank = scheduler.select(scheduler.eligible(&[0; Unit::SLOTS], now), policy);
            let warp = scheduler.warp(rank);
            if issued.contains(&warp) {
                scheduler.remove(rank);
            } else {
                scheduler.make_ready(rank, Unit::Alu);
            }
            issued.push(warp);
        }
        issued
    }

    #[test]
    fn each_policy_has_its_order() {
        assert_eq!(order(Policy::GreedyThenYoungest), [2, 2, 1, 1, 0, 0]);
        assert_eq!(order(Policy::GreedyThenOldest), [0, 0, 1, 1, 2, 2]);
        assert_eq!(order(Policy::RoundRobin), [0, 1, 2, 0, 1, 2]);
    }
}
