//! Things to run to.

use super::{BlockVisit, Listed, Setup, Spell, Stance, Timeline, WarpState, WarpTrack};
use crate::isa::Space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// A warp's issue, or the start of a long wait.
    Event,
    /// A warp starts to wait for a result from memory.
    Stall,
    /// A warp starts to wait for its block.
    Barrier,
    /// A block starts on the watched SM.
    Arrival,
    /// A warp issues for other lanes than it last did. It needs the timeline's effects.
    Regroup,
    /// A warp comes to this line from another, or goes round it again.
    Line(u32),
    Instruction(u32),
    /// An access to shared memory, or else to global or local memory.
    Access {
        shared: bool,
    },
}

impl Goal {
    fn is_met(self, spell: &Spell, earlier: &[Spell], listing: &[Listed]) -> bool {
        let listed = |spell: &Spell| listing.get(spell.instruction as usize);
        let issues = spell.state == WarpState::Selected;
        let is_new = || earlier.last().is_none_or(|last| last.state != spell.state);
        match self {
            Self::Event => !matches!(spell.state.stance(), Stance::Ready | Stance::ShortWait),
            Self::Stall => spell.state == WarpState::LongScoreboard && is_new(),
            Self::Barrier => spell.state == WarpState::Barrier && is_new(),
            Self::Arrival | Self::Regroup => false,
            Self::Line(line) => {
                let is_here = |spell: &Spell| listed(spell).is_some_and(|listed| listed.span.line == line);
                let before = || earlier.iter().rfind(|spell| spell.state == WarpState::Selected);
                let goes_on = |before: &Spell| is_here(before) && before.instruction < spell.instruction;
                issues && is_here(spell) && !before().is_some_and(goes_on)
            }
            Self::Instruction(instruction) => issues && spell.instruction == instruction,
            Self::Access { shared } => {
                issues
                    && listed(spell).and_then(|listed| listed.space).is_some_and(|space| space.may_be(shared))
            }
        }
    }

    /// Whether the kernel has anything that could meet it.
    pub fn is_possible(self, Setup { listing, barriers, .. }: &Setup) -> bool {
        let reaches = |listed: &Listed, shared| listed.space.is_some_and(|space| space.may_be(shared));
        match self {
            Self::Event | Self::Arrival | Self::Regroup | Self::Instruction(_) => true,
            Self::Stall => listing.iter().any(|listed| reaches(listed, false)),
            Self::Barrier => *barriers > 0,
            Self::Line(line) => listing.iter().any(|listed| listed.span.line == line),
            Self::Access { shared } => listing.iter().any(|listed| reaches(listed, shared)),
        }
    }
}

impl Space {
    /// Whether an access may go to shared memory, or else to global or local memory.
    pub fn may_be(self, shared: bool) -> bool {
        match self {
            Self::Shared => shared,
            Self::Global | Self::Local => !shared,
            Self::Constant => false,
            Self::Generic => true,
        }
    }
}

impl Timeline {
    /// The first cycle from `since` at which the warp in slot `number` meets the goal, or failing that another
    /// warp does; with that warp's slot.
    pub fn find(
        &self,
        goal: Goal,
        since: u32,
        number: u32,
        schedulers: u32,
        listing: &[Listed],
    ) -> Option<(u32, u32)> {
        let is_ahead = |cycle: &u32| (since.max(self.from)..self.to).contains(cycle);
        let first_of = |track: &WarpTrack| {
            let (spells, first) = (&track.spells, track.spells.first()?);
            let met = (spells.partition_point(|spell| spell.from < since)..spells.len())
                .find(|&at| goal.is_met(&spells[at], &spells[..at], listing))
                .map(|at| spells[at].from);
            let arrives = |visit: &BlockVisit| {
                (visit.block, 0) == (track.block, track.warp_in_block) && visit.started >= self.from
            };
            let cycle = match goal {
                Goal::Event if track.number(schedulers) != number => None,
                Goal::Event => [Some(first.from), met, spells.last().map(|last| last.to)]
                    .into_iter()
                    .flatten()
                    .find(is_ahead),
                Goal::Arrival => self.visits.iter().any(arrives).then_some(first.from),
                Goal::Regroup => track.stints().iter().skip(1).map(|stint| stint.issues[0].0).find(is_ahead),
                _ => met,
            };
            Some((cycle.filter(is_ahead)?, track.number(schedulers)))
        };
        self.warps
            .iter()
            .filter_map(first_of)
            .min_by_key(|&(cycle, slot)| (slot != number && goal != Goal::Arrival, cycle))
    }
}

#[cfg(test)]
mod tests {
    use super::super::sample::two_warps;
    use super::*;
    use crate::source::Span;

    fn find(goal: Goal, since: u32, number: u32) -> Option<(u32, u32)> {
        let on = |line, space| Listed { span: Span { line, ..Span::default() }, space, ..Listed::default() };
        two_warps().find(goal, since, number, 4, &[on(3, Some(Space::Global)), on(4, None)])
    }

    #[test]
    fn the_next_event_skips_a_wait() {
        let next = |cycle: &u32| Some(find(Goal::Event, cycle + 1, 0)?.0);
        assert_eq!(std::iter::successors(Some(0), next).collect::<Vec<_>>(), [0, 10, 11, 110, 111]);
    }

    #[test]
    fn the_followed_warp_comes_first_and_another_stands_in() {
        assert_eq!(find(Goal::Line(4), 0, 0), Some((110, 0)));
        assert_eq!(find(Goal::Line(4), 0, 4), Some((12, 4)));
        assert_eq!(find(Goal::Stall, 0, 4), Some((11, 0)));
        assert_eq!(find(Goal::Arrival, 11, 0), Some((11, 4)));
        assert_eq!(find(Goal::Access { shared: false }, 0, 0), Some((10, 0)));
        assert_eq!([Goal::Barrier, Goal::Access { shared: true }].map(|goal| find(goal, 0, 0)), [None; 2]);
    }
}
