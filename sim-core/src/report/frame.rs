//! The state of a run at one cycle, read from a [`Timeline`].

use super::{Activity, BlockVisit, Issue, MemoryTrip, Spell, Timeline, WarpState, WarpTrack};
use std::ops::Range;

/// The warp states in the few groups that a picture can tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    Issuing,
    Ready,
    /// For something inside the SM, which takes a few cycles or a few dozen.
    ShortWait,
    Memory,
    Barrier,
}

impl Stance {
    pub const ALL: [Self; 5] = [Self::Issuing, Self::Ready, Self::ShortWait, Self::Memory, Self::Barrier];
}

impl WarpState {
    pub fn stance(self) -> Stance {
        match self {
            Self::Selected => Stance::Issuing,
            Self::NotSelected => Stance::Ready,
            Self::LongScoreboard | Self::LgThrottle | Self::Membar | Self::ImcMiss | Self::Drain => {
                Stance::Memory
            }
            Self::Barrier => Stance::Barrier,
            _ => Stance::ShortWait,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame<'a> {
    pub cycle: u32,
    pub watched_sm: u32,
    /// Whether the launch is over.
    pub ended: bool,
    /// The blocks below this index are running or finished.
    pub blocks_dispatched: u64,
    /// The blocks that are on an SM or on their way to one, in index order.
    pub running: Vec<&'a BlockVisit>,
    /// The watched SM's warps, by number.
    pub warps: Vec<WarpView<'a>>,
    /// The watched SM's memory accesses that are under way.
    pub trips: Vec<&'a MemoryTrip>,
    pub activity: Option<&'a Activity>,
    schedulers: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WarpView<'a> {
    pub number: u32,
    pub track: &'a WarpTrack,
    pub spell: &'a Spell,
    /// Its latest issue, which may be this very spell.
    pub last_issue: Option<&'a Spell>,
    /// The memory access that it waits for.
    pub awaited: Option<&'a MemoryTrip>,
}

impl WarpTrack {
    /// The warp's slot, counted over the whole SM, which deals slots to its schedulers in turn.
    pub fn number(&self, schedulers: u32) -> u32 {
        self.slot * schedulers + self.scheduler
    }

    /// The spells that overlap `cycles`.
    pub fn spells_in(&self, cycles: Range<u32>) -> &[Spell] {
        let rest = &self.spells[self.spells.partition_point(|spell| spell.to <= cycles.start)..];
        &rest[..rest.partition_point(|spell| spell.from < cycles.end)]
    }
}

impl Timeline {
    /// The last cycle that [`Self::frame`] can show: the launch's end, if that is here.
    pub fn last_frame(&self) -> u32 {
        if self.last { self.to } else { self.to.saturating_sub(1).max(self.from) }
    }

    /// The state at `cycle`, or at the nearest cycle that the timeline holds.
    pub fn frame(&self, cycle: u32, schedulers: u32) -> Frame<'_> {
        let cycle = cycle.max(self.from).min(self.last_frame());
        let sent = &self.visits[..self.visits.partition_point(|visit| visit.dispatched <= cycle)];
        let issued = &self.trips[..self.trips.partition_point(|trip| trip.issue.cycle <= cycle)];
        let mut warps: Vec<_> =
            self.warps.iter().filter_map(|track| view(self, track, cycle, schedulers)).collect();
        warps.sort_unstable_by_key(|warp| warp.number);
        Frame {
            cycle,
            watched_sm: self.watched_sm,
            ended: self.last && cycle == self.to,
            blocks_dispatched: sent
                .last()
                .map_or(0, |visit| visit.block + 1)
                .max(self.blocks_dispatched_before),
            running: sent.iter().filter(|visit| visit.retired.is_none_or(|end| end > cycle)).collect(),
            warps,
            trips: issued.iter().filter(|trip| trip.done > cycle).collect(),
            activity: self.activity.iter().find(|activity| (activity.from..activity.to).contains(&cycle)),
            schedulers,
        }
    }

    /// The shares of L2's and DRAM's bandwidth in use, averaged over `cycles`.
    pub fn traffic(&self, cycles: Range<u32>) -> [f32; 2] {
        self.activity.iter().fold([0.0; 2], |[l2, dram], activity| {
            let overlap = activity.to.min(cycles.end).saturating_sub(activity.from.max(cycles.start));
            let weight = overlap as f32 / cycles.len().max(1) as f32;
            [l2 + weight * activity.l2_share, dram + weight * activity.dram_share]
        })
    }

    /// The access of `track` that was issued as `issue`.
    pub fn trip(&self, track: &WarpTrack, issue: Issue) -> Option<&MemoryTrip> {
        let later = &self.trips[self.trips.partition_point(|trip| trip.issue.cycle < issue.cycle)..];
        later.iter().take_while(|trip| trip.issue.cycle == issue.cycle).find(|trip| trip.is_of(track))
    }

    /// For each of `cycles`, whether the scheduler issues: `None` where it has no warps.
    pub fn issues(&self, scheduler: u32, cycles: Range<u32>) -> Vec<Option<bool>> {
        let mut issues = vec![None; cycles.len()];
        let mut mark = |from: u32, to: u32, issued| {
            let [from, to] =
                [from, to].map(|cycle| (cycle.clamp(cycles.start, cycles.end) - cycles.start) as usize);
            issues[from..to].iter_mut().for_each(|cycle| *cycle = (*cycle).max(Some(issued)));
        };
        for track in self.warps.iter().filter(|track| track.scheduler == scheduler) {
            for spell in track.spells_in(cycles.clone()) {
                mark(spell.from, spell.to, spell.state == WarpState::Selected);
            }
        }
        issues
    }
}

fn view<'a>(
    timeline: &'a Timeline,
    track: &'a WarpTrack,
    cycle: u32,
    schedulers: u32,
) -> Option<WarpView<'a>> {
    let so_far = track.spells_in(0..cycle + 1);
    let spell = so_far.last().filter(|spell| spell.to > cycle)?;
    let awaited = spell.awaited.and_then(|issue| timeline.trip(track, issue));
    let last_issue = so_far.iter().rfind(|spell| spell.state == WarpState::Selected);
    Some(WarpView { number: track.number(schedulers), track, spell, last_issue, awaited })
}

impl MemoryTrip {
    pub fn is_of(&self, track: &WarpTrack) -> bool {
        (self.block, self.warp_in_block) == (track.block, track.warp_in_block)
    }
}

impl<'a> Frame<'a> {
    pub fn blocks_finished(&self) -> u64 {
        self.blocks_dispatched - self.running.len() as u64
    }

    /// Whether the watched SM's warps do nothing but wait for its cold instruction and constant caches.
    pub fn is_warming_up(&self) -> bool {
        let is_cold =
            |warp: &WarpView| matches!(warp.spell.state, WarpState::NoInstruction | WarpState::ImcMiss);
        self.trips.is_empty() && !self.warps.is_empty() && self.warps.iter().all(is_cold)
    }

    pub fn warps_of(&self, scheduler: u32) -> impl Iterator<Item = &WarpView<'a>> {
        self.warps.iter().filter(move |warp| warp.track.scheduler == scheduler)
    }

    pub fn issuing(&self, scheduler: u32) -> Option<&WarpView<'a>> {
        self.warps_of(scheduler).find(|warp| warp.spell.state == WarpState::Selected)
    }

    /// The warp in slot `number`; while that is empty, another of the same scheduler.
    pub fn followed(&self, number: u32) -> Option<&WarpView<'a>> {
        let exact = self.warps.iter().find(|warp| warp.number == number);
        exact.or_else(|| self.warps_of(number % self.schedulers).next())
    }
}

#[cfg(test)]
mod tests {
    use super::super::sample::two_warps;
    use super::*;

    #[test]
    fn counts_blocks_as_they_leave_and_finish() {
        let timeline = two_warps();
        let counts = |cycle| {
            let frame = timeline.frame(cycle, 4);
            (frame.blocks_dispatched, frame.running.len(), frame.blocks_finished(), frame.ended)
        };
        assert_eq!(counts(0), (1, 1, 0, false));
        assert_eq!(counts(1), (2, 2, 0, false));
        assert_eq!(counts(50), (2, 1, 1, false));
        assert_eq!(counts(9999), (2, 0, 2, true));
    }

    #[test]
    fn a_waiting_warp_points_at_its_load() {
        let timeline = two_warps();
        let frame = timeline.frame(12, 4);
        let warp = frame.followed(0).unwrap();
        assert_eq!(warp.spell.state.stance(), Stance::Memory);
        assert_eq!(warp.awaited, Some(&timeline.trips[0]));
        assert_eq!(warp.last_issue.unwrap().from, 10);
        assert_eq!(frame.issuing(0).unwrap().number, 4);
        assert_eq!(frame.trips.len(), 1);
        assert!(timeline.frame(110, 4).trips.is_empty());
    }

    #[test]
    fn an_empty_slot_is_followed_by_a_neighbour() {
        let timeline = two_warps();
        assert_eq!(timeline.frame(50, 4).followed(4).unwrap().number, 0);
        assert_eq!(timeline.frame(50, 4).followed(1), None);
    }

    #[test]
    fn only_fetching_counts_as_warming_up() {
        let mut timeline = two_warps();
        timeline.trips.clear();
        assert!(!timeline.frame(50, 4).is_warming_up());
        timeline.warps[0].spells[1].state = WarpState::ImcMiss;
        assert_eq!([0, 12, 50].map(|cycle| timeline.frame(cycle, 4).is_warming_up()), [false, false, true]);
    }

    #[test]
    fn traffic_is_weighted_by_overlap() {
        let busy =
            |from, to, dram_share| Activity { from, to, dram_share, l2_share: 0.5, ..Activity::default() };
        let timeline =
            Timeline { activity: vec![busy(0, 64, 1.0), busy(64, 128, 0.0)], ..Timeline::default() };
        assert_eq!(timeline.traffic(48..112), [0.5, 0.25]);
    }

    #[test]
    fn tells_idle_cycles_from_empty_ones() {
        let expected = [None, Some(true), Some(false), Some(true), Some(false)];
        assert_eq!(two_warps().issues(0, 9..14), expected);
    }
}
