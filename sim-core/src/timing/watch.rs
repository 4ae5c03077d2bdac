//! Starting and stopping the recorder, and reading timelines from it.

use super::counters::Tally;
use super::recorder::Recorder;
use super::sm::EarlierEffects;
use super::{Cycle, EPOCH, Gpu, RUN_AHEAD};
use crate::report::{Spell, Timeline};
use std::ops::Range;

impl Gpu {
    /// The watched SM, and the first cycle that a timeline can show.
    pub fn watching(&self) -> Option<(u32, Cycle)> {
        self.recorder.as_ref().map(|recorder| (recorder.sm, recorder.since))
    }

    /// Roughly the bytes that the recorder holds.
    pub fn recorded_bytes(&self) -> usize {
        self.recorder.as_ref().map_or(0, Recorder::footprint)
    }

    pub fn forget_before(&mut self, cycle: Cycle) {
        self.recorder.iter_mut().for_each(|recorder| recorder.forget_before(cycle));
    }

    /// A copy that watches nothing.
    pub fn checkpoint(&mut self) -> Self {
        let recorder = self.recorder.take();
        let copy = self.clone();
        self.recorder = recorder;
        copy
    }

    pub fn stop_watching(&mut self) {
        self.recorder = None;
    }

    /// Starts to keep the first job's blocks, and the detail of one of its SMs.
    pub fn watch(&mut self, number: u32) {
        // SMs that have run ahead have left nothing of those cycles to record.
        let since = if self.now == 0 { 0 } else { self.now + RUN_AHEAD };
        let mut recorder = Recorder::new(number, since, self.device.sms(), self.peaks());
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

    /// The cycles must have been simulated, unless the run is over.
    pub fn timeline(&self, cycles: Range<Cycle>) -> Timeline {
        let distributor = &self.jobs[0].distributor;
        let last = self.jobs[0].is_finished() && distributor.end <= cycles.end;
        let to = if last { distributor.end } else { cycles.end };
        let from = cycles.start.min(to.saturating_sub(1));
        let present = self.watching().map(|(sm, _)| self.present_spells(sm)).unwrap_or_default();
        let Some(recorder) = &self.recorder else { return Timeline::default() };
        Timeline { last, ..recorder.timeline(from..to, &present, distributor.dispatched) }
    }

    /// What an SM can issue in an epoch, and what L2 and DRAM can move.
    fn peaks(&self) -> Tally {
        let (units, l2, epoch) = (&self.device.units, &self.timing.l2, f64::from(EPOCH));
        Tally {
            issued: (units.schedulers * units.issue_width * EPOCH).into(),
            l2_sectors: (f64::from(2 * l2.slices) / l2.read_interval * epoch) as u64,
            dram_bytes: (self.device.dram_bytes_per_cycle() * epoch) as u64,
        }
    }
}
