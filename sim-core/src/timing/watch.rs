//! Starting and stopping the recorder, and reading timelines from it.

use super::memory::SECTOR_BYTES;
use super::recorder::Recorder;
use super::sm::EarlierEffects;
use super::{Cycle, EPOCH, Gpu};
use crate::report::{Activity, Spell, Timeline};
use std::ops::Range;

/// Running totals, whose change over an epoch is its [`Activity`].
pub(super) struct Tally {
    issued: Vec<u64>,
    l2_bytes: u64,
    dram_bytes: u64,
}

impl Gpu {
    /// The watched SM, and the first cycle that a timeline can show.
    pub fn watching(&self) -> Option<(u32, Cycle)> {
        self.recorder.as_ref().map(|recorder| (recorder.sm, recorder.since))
    }

    pub fn stop_watching(&mut self) {
        self.recorder = None;
    }

    /// Starts to keep the first job's blocks, and the detail of one of its SMs.
    pub fn watch(&mut self, number: u32) {
        let mut recorder = Recorder::new(number, self.now);
        let own_sms = self.jobs[0].sms.clone().filter_map(|number| self.sms[number as usize].as_ref());
        own_sms.flat_map(|(_, sm)| sm.visits(self.now)).for_each(|visit| recorder.arrive(visit));
        if let Some(Some((job, sm))) = self.sms.get(number as usize) {
            let mut earlier = EarlierEffects::new(&self.jobs[*job].machine);
            for (warp, spell) in self.present_spells(number) {
                recorder.start_track(warp, sm.track(warp));
                for effect in earlier.of(sm, warp, self.now.saturating_sub(1)) {
                    recorder.effect(warp, effect);
                }
                if spell.to > spell.from {
                    recorder.spell(warp, spell, None);
                }
            }
        }
        self.recorder = Some(recorder);
    }

    fn present_spells(&self, number: u32) -> Vec<(usize, Spell)> {
        match self.sms.get(number as usize) {
            Some(Some((job, sm))) => sm.present_spells(self.now, &self.jobs[*job].plan),
            _ => Vec::new(),
        }
    }

    /// The cycles must have been simulated, unless the run is over. Earlier ones are forgotten.
    pub fn timeline(&mut self, cycles: Range<Cycle>) -> Timeline {
        let distributor = &self.jobs[0].distributor;
        let last = self.jobs[0].is_finished() && distributor.end <= cycles.end;
        let to = if last { distributor.end } else { cycles.end };
        let from = cycles.start.min(to.saturating_sub(1));
        let present = self.watching().map(|(sm, _)| self.present_spells(sm)).unwrap_or_default();
        let Some(recorder) = &mut self.recorder else { return Timeline::default() };
        recorder.forget_before(from);
        Timeline { last, ..recorder.timeline(from..to, &present, distributor.dispatched) }
    }

    pub(super) fn tally(&self) -> Tally {
        let counters = || self.jobs.iter().map(|job| &job.counters);
        Tally {
            issued: self.sms.iter().map(|sm| sm.as_ref().map_or(0, |(_, sm)| sm.issued)).collect(),
            l2_bytes: counters().map(|counters| counters.l2.asked * u64::from(SECTOR_BYTES)).sum(),
            dram_bytes: counters().map(|counters| counters.dram_read_bytes + counters.dram_write_bytes).sum(),
        }
    }

    pub(super) fn record_activity(&mut self, from: Cycle, before: &Tally) {
        let (after, l2) = (self.tally(), &self.timing.l2);
        let share =
            |done: u64, per_cycle: f64| (done as f64 / (per_cycle * f64::from(EPOCH))).min(1.0) as f32;
        let issue_slots = f64::from(self.device.units.schedulers * self.device.units.issue_width);
        let activity = Activity {
            from,
            to: from + EPOCH,
            issue_share: after
                .issued
                .iter()
                .zip(&before.issued)
                .map(|(after, before)| share(after - before, issue_slots))
                .collect(),
            l2_share: share(
                after.l2_bytes - before.l2_bytes,
                f64::from(l2.slices * 2 * SECTOR_BYTES) / l2.read_interval,
            ),
            dram_share: share(after.dram_bytes - before.dram_bytes, self.device.dram_bytes_per_cycle()),
        };
        if let Some(recorder) = &mut self.recorder {
            recorder.activity(activity);
        }
    }
}
