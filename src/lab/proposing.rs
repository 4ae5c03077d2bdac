//! Asks the worker how edited source should be launched, and keeps the answer in the job.

use super::Lab;
use super::run::Trouble;
use super::simulator::Subscription;
use leptos::prelude::*;
use std::sync::Arc;
use std::time::Duration;
use warpscope_worker::{News, Order};

/// Half-typed code is not worth compiling.
const TYPING_PAUSE: Duration = Duration::from_millis(350);

impl Lab {
    pub(super) fn keep_proposal(self, in_view: Signal<bool>) {
        let subscription = StoredValue::new(None::<Subscription>);
        let hear = move |news| match news {
            Ok(News::Proposed(answer)) => {
                self.set_job.update(|job| job.answer = Some(Arc::new(*answer)));
                if !self.job.read_untracked().is_example() {
                    self.unpin_if_outside();
                    self.run_again();
                }
            }
            Ok(_) => {}
            Err(why) => self.run.trouble.set(Some(Trouble::Worker(why))),
        };
        let ask = move || {
            let Some(question) = self.job.read_untracked().question() else { return };
            let asking = Subscription::new(hear);
            asking.send(Order::Propose(Box::new(question)));
            subscription.set_value(Some(asking));
        };
        Effect::new(move |last_source: Option<Option<Arc<str>>>| {
            self.restart.track();
            subscription.set_value(None);
            let job = self.job.read_untracked();
            let typed = last_source.is_some_and(|last| last != job.edited_source);
            if in_view.get() && job.answer.is_none() && (self.shows_launch.get() || !job.is_example()) {
                let delay = if typed { TYPING_PAUSE } else { Duration::ZERO };
                if let Ok(timer) = set_timeout_with_handle(ask, delay) {
                    on_cleanup(move || timer.clear());
                }
            }
            job.edited_source.clone()
        });
    }

    /// A link's pinned thread can be judged only once the launch is known.
    fn unpin_if_outside(self) {
        let (focus, Some(launch)) = (self.focus.get_untracked(), self.job.read_untracked().launch()) else {
            return;
        };
        if focus.block >= Some(launch.blocks()) || focus.thread >= launch.threads_per_block() {
            self.focus.update(|focus| focus.follow(0));
        }
    }
}
