//! One partition's warp scheduler: which of its warps issues next.

use crate::timing::plan::Unit;
use crate::timing::server::{Cycle, NEVER};
use serde::{Deserialize, Serialize};

/// A greedy policy stays with the warp that issued last, if that is ready.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    /// Once a warp has paused: the warps of the oldest block that has one ready, in turn. An H100 behaves so.
    #[default]
    GreedyThenOldestBlock,
    GreedyThenYoungest,
    GreedyThenOldest,
    RoundRobin,
}

impl Policy {
    pub const ALL: [Self; 4] =
        [Self::GreedyThenOldestBlock, Self::GreedyThenYoungest, Self::GreedyThenOldest, Self::RoundRobin];

    pub fn id(self) -> &'static str {
        match self {
            Self::GreedyThenOldestBlock => "greedy-then-oldest-block",
            Self::GreedyThenYoungest => "greedy-then-youngest",
            Self::GreedyThenOldest => "greedy-then-oldest",
            Self::RoundRobin => "round-robin",
        }
    }
}

/// A bit for each of the scheduler's warps by rank, the oldest lowest.
pub type Ranks = u32;
const MAX_WARPS: usize = Ranks::BITS as usize;
/// Waits shorter than this go on a wheel with a place for each cycle.
const WHEEL: Cycle = u64::BITS;

#[derive(Clone, Debug)]
pub struct Scheduler {
    /// Warps that wait for nothing but a unit and their turn.
    ready: Ranks,
    last: Ranks,
    last_issue: Cycle,
    /// Those that have not issued since their block's warps last had a turn each.
    due_a_turn: Ranks,
    /// The first warp of each block.
    block_starts: Ranks,
    /// Bit `n` says that the wheel has a warp for `n` cycles after `now`.
    upcoming: u64,
    now: Cycle,
    /// Warps in longer waits, and the first of those to end.
    sleepers: Ranks,
    first_sleeper: Cycle,
    count: usize,
    /// By unit, the warps whose next instruction needs it.
    needing: [Ranks; Unit::SLOTS],
    /// By rank: the warp's number in the SM, and the end of a long wait.
    warps: [u8; MAX_WARPS],
    wakes: [Cycle; MAX_WARPS],
    wheel: [Ranks; WHEEL as usize],
}

pub fn each_rank(mut ranks: Ranks) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let rank = (ranks != 0).then(|| ranks.trailing_zeros() as usize % MAX_WARPS);
        ranks &= ranks.wrapping_sub(1);
        rank
    })
}

impl Default for Scheduler {
    fn default() -> Self {
        Self {
            ready: 0,
            last: 0,
            last_issue: 0,
            due_a_turn: 0,
            block_starts: 0,
            upcoming: 0,
            now: 0,
            sleepers: 0,
            first_sleeper: NEVER,
            count: 0,
            needing: [0; Unit::SLOTS],
            warps: [0; MAX_WARPS],
            wakes: [0; MAX_WARPS],
            wheel: [0; WHEEL as usize],
        }
    }
}

impl Scheduler {
    /// Gives the new warp's rank.
    pub fn add(&mut self, warp: usize, starts_block: bool) -> usize {
        self.warps[self.count] = warp as u8;
        self.block_starts |= Ranks::from(starts_block) << self.count;
        self.count += 1;
        self.count - 1
    }

    /// The warp must be the one just selected.
    pub fn remove(&mut self, rank: usize, policy: Policy) {
        self.warps.copy_within(rank + 1.., rank);
        self.wakes.copy_within(rank + 1.., rank);
        self.count -= 1;
        let older = (1 << rank) - 1;
        let close_gap = |ranks: &mut Ranks| *ranks = *ranks & older | (*ranks >> 1) & !older;
        let next_starts_block = if rank < self.count { self.block_starts & 1 << rank } else { 0 };
        // Round-robin goes on from the warp before it, and a greedy policy has none to stay with.
        self.last = if policy == Policy::RoundRobin { self.last >> 1 } else { 0 };
        let masks = [&mut self.ready, &mut self.due_a_turn, &mut self.block_starts, &mut self.sleepers];
        masks.into_iter().for_each(close_gap);
        self.needing.iter_mut().for_each(close_gap);
        self.wheel.iter_mut().for_each(close_gap);
        self.block_starts |= next_starts_block;
    }

    #[inline(always)]
    pub fn warp(&self, rank: usize) -> usize {
        self.warps[rank % MAX_WARPS].into()
    }

    pub fn rank_of(&self, warp: usize) -> usize {
        self.warps.iter().position(|&other| usize::from(other) == warp).unwrap_or_default()
    }

    /// `until` must be after the cycle of the last [`wake`](Self::wake).
    #[inline(always)]
    pub fn sleep(&mut self, rank: usize, until: Cycle, unit: Unit) {
        self.needing[unit as usize] |= 1 << rank;
        let wait = until - self.now;
        if wait < WHEEL {
            self.wheel[(until % WHEEL) as usize] |= 1 << rank;
            self.upcoming |= 1 << wait;
        } else {
            self.sleepers |= 1 << rank;
            self.wakes[rank % MAX_WARPS] = until;
            self.first_sleeper = self.first_sleeper.min(until);
        }
    }

    /// `now` must not be past [`next_wake`](Self::next_wake).
    #[inline(always)]
    pub fn wake(&mut self, now: Cycle) {
        self.upcoming = self.upcoming.unbounded_shr(now - self.now) & !1;
        self.now = now;
        self.ready |= std::mem::take(&mut self.wheel[(now % WHEEL) as usize]);
        if self.first_sleeper <= now {
            let (mut woken, mut first) = (0, NEVER);
            for rank in each_rank(self.sleepers) {
                let due = self.wakes[rank] <= now;
                woken |= Ranks::from(due) << rank;
                first = first.min(if due { NEVER } else { self.wakes[rank] });
            }
            (self.ready, self.sleepers, self.first_sleeper) =
                (self.ready | woken, self.sleepers & !woken, first);
        }
    }

    #[inline(always)]
    pub fn next_wake(&self) -> Cycle {
        let soon = if self.upcoming == 0 { NEVER } else { self.now + self.upcoming.trailing_zeros() };
        soon.min(self.first_sleeper)
    }

    #[inline(always)]
    pub fn ready(&self) -> Ranks {
        self.ready
    }

    /// `unit` is a [`Unit`] as a number.
    #[inline(always)]
    pub fn needing(&self, unit: usize) -> Ranks {
        self.needing[unit % Unit::SLOTS]
    }

    /// Chooses among `eligible`, which must not be empty. The warp stops being ready.
    #[inline(always)]
    pub fn select(&mut self, eligible: Ranks, policy: Policy) -> usize {
        let or_else = |preferred: Ranks, among: Ranks| if preferred == 0 { among } else { preferred };
        let rank = match policy {
            _ if eligible & (eligible - 1) == 0 => eligible.trailing_zeros(),
            Policy::GreedyThenOldestBlock => {
                let oldest = eligible & eligible.wrapping_neg();
                let later_starts = self.block_starts & (oldest << 1).wrapping_neg();
                let up_to_block_end = later_starts.wrapping_sub(1) & !later_starts;
                let of_block = eligible & up_to_block_end;
                self.due_a_turn |= if of_block & self.due_a_turn == 0 { up_to_block_end } else { 0 };
                let unbroken = if self.last_issue + 1 == self.now { eligible & self.last } else { 0 };
                or_else(unbroken, of_block & self.due_a_turn).trailing_zeros()
            }
            Policy::GreedyThenYoungest => or_else(eligible & self.last, eligible).ilog2(),
            Policy::GreedyThenOldest => or_else(eligible & self.last, eligible).trailing_zeros(),
            Policy::RoundRobin => {
                or_else(eligible & !(self.last | self.last.wrapping_sub(1)), eligible).trailing_zeros()
            }
        };
        (self.last, self.last_issue) = (1 << rank, self.now);
        self.ready &= !self.last;
        self.due_a_turn &= !self.last;
        rank as usize
    }

    /// The selected warp has sent its instruction to `unit`.
    #[inline(always)]
    pub fn issued(&mut self, rank: usize, unit: Unit) {
        self.needing[unit as usize] &= !(1 << rank);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The warps that issue in turn. Warps 0 to 2 are one block and 3 another; each issues twice, `apart` at the least.
    fn order(policy: Policy, apart: Cycle) -> Vec<usize> {
        let mut scheduler = Scheduler::default();
        for warp in 0..4 {
            let rank = scheduler.add(warp, warp % 3 == 0);
            scheduler.sleep(rank, 1, Unit::Alu);
        }
        let (mut issued, mut now) = (Vec::new(), 0);
        while issued.len() < 8 {
            now = if scheduler.ready() == 0 { scheduler.next_wake() } else { now + 1 };
            scheduler.wake(now);
            let rank = scheduler.select(scheduler.ready(), policy);
            let warp = scheduler.warp(rank);
            if issued.contains(&warp) {
                scheduler.remove(rank, policy);
            } else {
                scheduler.sleep(rank, now + apart, Unit::Alu);
            }
            issued.push(warp);
        }
        issued
    }

    #[test]
    fn a_greedy_policy_stays_with_a_ready_warp() {
        assert_eq!(order(Policy::GreedyThenOldestBlock, 1), [0, 0, 1, 1, 2, 2, 3, 3]);
        assert_eq!(order(Policy::GreedyThenYoungest, 1), [3, 3, 2, 2, 1, 1, 0, 0]);
        assert_eq!(order(Policy::RoundRobin, 1), [0, 1, 2, 3, 0, 1, 2, 3]);
    }

    #[test]
    fn the_warps_of_the_oldest_block_take_turns() {
        assert_eq!(order(Policy::GreedyThenOldestBlock, 2), [0, 1, 2, 0, 1, 2, 3, 3]);
        assert_eq!(order(Policy::GreedyThenOldest, 2), [0, 1, 0, 1, 2, 3, 2, 3]);
    }

    #[test]
    fn long_waits_end_in_order() {
        assert_eq!(order(Policy::GreedyThenYoungest, 500), [3, 2, 1, 0, 3, 2, 1, 0]);
    }
}
