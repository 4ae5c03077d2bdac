//! Running to something. The playhead is moved on a stretch at a time, and past the end it starts again.

use super::Lab;
use leptos::prelude::*;
use sim_core::report::Goal;

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Idle,
    Under(Way),
    /// It found nothing, and the playhead is back at this cycle.
    Missed(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Way {
    goal: Goal,
    slot: u32,
    origin: u32,
    /// Where it has left the playhead, and the first cycle that it has not looked at.
    playhead: u32,
    since: u32,
    has_wrapped: bool,
}

impl Lab {
    pub fn run_to(&self, goal: Goal) {
        let (origin, focus) = (self.player.now(), self.focus.get_untracked());
        let followed = untrack(|| self.with_frame(|frame| Some(focus.followed(frame?)?.number)));
        let slot = followed.unwrap_or(focus.warp);
        self.player.pause_at(origin);
        self.search_on(Way { goal, slot, origin, playhead: origin, since: origin + 1, has_wrapped: false });
    }

    pub fn next_event(&self) {
        self.run_to(Goal::Event);
    }

    /// A search goes on as the run arrives, until the reader moves the playhead.
    pub(super) fn keep_searching(self) {
        Effect::new(move || {
            self.run.timeline.track();
            let (cycle, playing) = (self.player.cycle.get() as u32, self.player.playing.get());
            match self.search.get_untracked() {
                Search::Under(way) if way.playhead == cycle && !playing => self.search_on(way),
                Search::Missed(at) if at == cycle && !playing => {}
                Search::Idle => {}
                _ => self.search.set(Search::Idle),
            }
        });
    }

    fn search_on(&self, way: Way) {
        let (next, cycle) = untrack(|| self.look(way)).unwrap_or((Search::Under(way), way.playhead));
        self.search.set(next);
        if cycle != self.player.now() {
            self.player.pause_at(cycle);
        }
    }

    /// What follows, and where the playhead goes. `None` until the timeline has something new.
    fn look(&self, way: Way) -> Option<(Search, u32)> {
        let (held, setup) = (self.run.timeline.read(), self.run.setup.read());
        let (held, setup) = (held.as_ref()?, setup.as_ref()?);
        if held.watched_sm != self.focus.get().sm
            || way.since < held.from
            || !held.last && held.to <= way.since
        {
            return None;
        }
        let go_on = |way: Way| (Search::Under(way), way.playhead);
        Some(match held.find(way.goal, way.since, way.slot, self.schedulers(), &setup.listing) {
            Some((cycle, slot)) => {
                if slot != way.slot {
                    self.focus.update(|focus| focus.follow(slot));
                }
                (Search::Idle, cycle)
            }
            None if way.has_wrapped && held.to >= way.origin => (Search::Missed(way.origin), way.origin),
            None if !held.last => go_on(Way { playhead: held.last_frame(), since: held.to, ..way }),
            None if way.goal == Goal::Event => (Search::Idle, held.to),
            None => go_on(Way { playhead: 0, since: 0, has_wrapped: true, ..way }),
        })
    }
}
