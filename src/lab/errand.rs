//! Asking the worker for more than the run itself: other runs' totals, a diagnosis, and the pinned run.

use super::Lab;
use super::job::Job;
use super::run::Trouble;
use super::simulator::Subscription;
use leptos::prelude::*;
use sim_core::diagnosis::Diagnosis;
use warpscope_worker::{Errand, News, Order, Returned};

/// Call it in an effect. The errand is cancelled when the effect runs again or ends.
pub fn send(job: &Job, errand: Errand, hear: impl Fn(Result<Returned, Trouble>) + 'static) {
    let Some(scenario) = job.scenario() else { return };
    let subscription = Subscription::new(move |news| match news {
        Ok(News::Returned(answer)) => hear(Ok(answer)),
        Ok(News::Failed(failure)) => hear(Err(Trouble::Job(failure))),
        Ok(_) => {}
        Err(why) => hear(Err(Trouble::Worker(why))),
    });
    subscription.send(Order::Errand(Box::new(scenario), errand));
    StoredValue::new(subscription);
}

impl Lab {
    /// It waits for the exact totals, unless they are far off.
    pub fn diagnosis(self) -> ReadSignal<Option<Diagnosis>> {
        let (diagnosis, set_diagnosis) = signal(None);
        let basis = Memo::new(move |_| {
            self.run
                .profile
                .get()
                .filter(|profile| profile.estimate.is_none() || !profile.is_quick_to_simulate())
        });
        Effect::new(move || {
            let Some(profile) = basis.get() else { return set_diagnosis.set(None) };
            send(
                &self.job.read_untracked(),
                Errand::Diagnose(Box::new(profile)),
                move |answer| match answer {
                    Ok(Returned::Diagnosis(found)) => set_diagnosis.set(Some(found)),
                    Ok(Returned::Totals { .. }) => {}
                    Err(trouble) => self.run.trouble.set(Some(trouble)),
                },
            );
        });
        diagnosis
    }

    pub fn pin(self) {
        self.pinned.set(Some(self.job.get_untracked()));
    }

    /// A lab of its own for the pinned job, which lasts as long as the view that it is made in.
    pub fn open_pinned(self) -> Option<Self> {
        let job = self.pinned.get()?;
        Some(untrack(|| Self::new(job, self.in_view, false)))
    }
}
