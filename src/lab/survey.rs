//! A second run of the same job, for cycles that lie far from the playhead.

use super::Lab;
use super::feed::Want;
use super::run::{Run, Trouble};
use leptos::prelude::*;
use sim_core::report::Timeline;
use std::ops::Range;
use warpscope_worker::Order;

impl Lab {
    /// Watches `sm`, starting with the cycles `first`. `look` sees the timeline each time that it grows, and
    /// names the cycles that it wants next. The run ends when it wants none, or with the calling effect.
    pub fn survey(
        self,
        sm: u32,
        first: Range<u32>,
        look: impl Fn(&Timeline) -> Option<Range<u32>> + 'static,
    ) -> ReadSignal<Option<Trouble>> {
        let run = Run::new();
        run.start(&self.job.read_untracked());
        // The totals are the main run's job.
        run.send(Order::Halt);
        Effect::new(move || {
            let next = run
                .timeline
                .with(|held| held.as_ref().map_or(Some(first.clone()), |held| untrack(|| look(held))));
            match next {
                Some(cycles) => run.feed(&Want { sm, effects: false, playhead: cycles.start, cycles }),
                None => run.stop(),
            }
        });
        run.trouble.read_only()
    }
}
