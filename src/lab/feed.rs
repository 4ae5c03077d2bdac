//! Decides which stretch of the run to ask for next, so that the timeline stays around the playhead.

use sim_core::report::Timeline;
use std::ops::Range;
use warpscope_worker::Stretch;

/// The first stretch is short, so that a picture comes soon. Later ones grow to the longest.
const SHORTEST: u32 = 128;
const LONGEST: u32 = 2048;

/// What the figures need of the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Want {
    pub sm: u32,
    pub effects: bool,
    pub playhead: u32,
    pub cycles: Range<u32>,
}

impl Want {
    /// Whether a timeline of `sm` that holds `cycles` can grow into what is wanted.
    fn can_continue(&self, sm: u32, effects: bool, cycles: Range<u32>) -> bool {
        (sm, effects) == (self.sm, self.effects) && (cycles.start..=cycles.end).contains(&self.cycles.start)
    }

    /// `asked` is the stretch that is on its way. A new request replaces it.
    pub fn next(&self, held: Option<&Timeline>, asked: Option<&Stretch>) -> Option<Stretch> {
        let stretch = |cycles| Some(Stretch { sm: self.sm, cycles, effects: self.effects });
        match (
            held.filter(|held| self.can_continue(held.watched_sm, held.has_effects, held.from..held.to)),
            asked,
        ) {
            (Some(held), _) if held.last || held.to >= self.cycles.end => None,
            (Some(held), Some(asked)) if continues(held, asked) => None,
            (Some(held), _) => {
                let length = (held.to - held.from).clamp(SHORTEST, LONGEST).min(self.cycles.len() as u32);
                stretch(held.to..held.to.saturating_add(length.max(SHORTEST)))
            }
            (None, Some(asked)) if self.can_continue(asked.sm, asked.effects, asked.cycles.clone()) => None,
            (None, _) => stretch(self.cycles.start..self.playhead.saturating_add(SHORTEST)),
        }
    }
}

pub fn continues(held: &Timeline, stretch: &Stretch) -> bool {
    (held.watched_sm, held.has_effects, held.to) == (stretch.sm, stretch.effects, stretch.cycles.start)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WANT: Want = Want { sm: 0, effects: false, playhead: 1000, cycles: 400..1500 };

    fn next(held: Range<u32>, asked: Option<Range<u32>>) -> Option<Range<u32>> {
        let held = Timeline { from: held.start, to: held.end, ..Timeline::default() };
        WANT.next(Some(&held), asked.map(|cycles| Stretch { sm: 0, cycles, effects: false }).as_ref())
            .map(|next| next.cycles)
    }

    #[test]
    fn extends_until_the_window_is_covered() {
        assert_eq!(next(300..1200, None), Some(1200..2100));
        assert_eq!(next(300..1200, Some(1200..2100)), None);
        assert_eq!(next(300..2100, None), None);
    }

    #[test]
    fn a_seek_replaces_what_was_asked_for() {
        assert_eq!(next(5000..6000, Some(6000..7000)), Some(400..1128));
        assert_eq!(next(5000..6000, Some(400..1128)), None);
        assert_eq!(next(0..100, None), Some(400..1128));
    }

    #[test]
    fn another_sm_starts_afresh() {
        let held = Timeline { to: 2000, watched_sm: 5, ..Timeline::default() };
        assert_eq!(WANT.next(Some(&held), None), Some(Stretch { sm: 0, cycles: 400..1128, effects: false }));
    }
}
