//! A second simulation that follows the reader's playhead. It records ahead and keeps its past as far as memory
//! allows; going back beyond that restores a checkpoint and replays.

use super::Failure;
use super::prepared::Prepared;
use crate::report::Timeline;
use crate::timing::{Cycle, Gpu};
use std::ops::Range;

/// Recording starts this long before a timeline, so that it knows the loads that are under way at its start.
const LEAD_IN: Cycle = 3072;
/// Longer timelines are cut to this, which bounds their memory.
pub const MAX_TIMELINE_CYCLES: Cycle = 1 << 16;
/// Past this, what lies before the latest timeline is forgotten. Recording ahead stops at two thirds of it.
const HISTORY_BYTES: usize = 36 << 20;
const CHECKPOINT_BYTES: u64 = 64 << 20;
const MAX_CHECKPOINTS: usize = 32;
/// In warp instructions. It doubles whenever the checkpoints are thinned.
const FIRST_SPACING: u64 = 200_000;

pub struct Replay {
    gpu: Gpu,
    /// In order of time.
    checkpoints: Vec<Gpu>,
    spacing: u64,
    /// The cycle from which the run is known not to go on.
    fails_at: Cycle,
}

impl Replay {
    pub fn new(prepared: &Prepared) -> Result<Self, Failure> {
        Ok(Self {
            gpu: prepared.gpu(false)?,
            checkpoints: Vec::new(),
            spacing: FIRST_SPACING,
            fails_at: Cycle::MAX,
        })
    }

    pub fn timeline(
        &mut self,
        prepared: &Prepared,
        sm: u32,
        cycles: Range<Cycle>,
        work: u64,
    ) -> Result<Option<Timeline>, Failure> {
        let to = cycles
            .end
            .clamp(cycles.start.saturating_add(1), cycles.start.saturating_add(MAX_TIMELINE_CYCLES));
        let start = cycles.start.saturating_sub(LEAD_IN);
        let recorded =
            self.gpu.watching().is_some_and(|(watched, since)| watched == sm && since <= cycles.start);
        let has_short_cut = self.checkpoints.iter().any(|it| it.now() > self.gpu.now() && it.now() <= start);
        if !recorded || has_short_cut || self.gpu.now() < start && !self.has_room() {
            if !self.seek(prepared, start, work)? {
                return Ok(None);
            }
            self.gpu.watch(sm);
        }
        let outcome = prepared.advance(&mut self.gpu, work, to);
        if let Err(failure) = outcome {
            // The half-finished epoch cannot go on, but what came before it can be shown.
            let stopped =
                if let Failure::Fault(fault) = &failure { fault.place.cycle + 1 } else { self.gpu.now() };
            let timeline = self.gpu.timeline(cycles.start..stopped.min(to));
            self.gpu = prepared.gpu(false)?;
            return if stopped > cycles.start {
                Ok(Some(Timeline { last: stopped <= to, ..timeline }))
            } else {
                Err(failure)
            };
        }
        self.keep_checkpoint();
        if !self.gpu.is_finished() && self.gpu.now() < to {
            return Ok(None);
        }
        let timeline = self.gpu.timeline(cycles.start..to);
        if self.gpu.recorded_bytes() > HISTORY_BYTES {
            self.gpu.forget_before(timeline.from);
        }
        Ok(Some(timeline))
    }

    fn has_room(&self) -> bool {
        self.gpu.recorded_bytes() < HISTORY_BYTES / 3 * 2
    }

    pub fn can_record_ahead(&self) -> bool {
        self.gpu.watching().is_some()
            && !self.gpu.is_finished()
            && self.gpu.now() < self.fails_at
            && self.has_room()
    }

    pub fn record_ahead(&mut self, prepared: &Prepared, work: u64) -> Result<(), Failure> {
        let before = self.gpu.now();
        match prepared.advance(&mut self.gpu, work, self.fails_at) {
            Ok(()) => self.keep_checkpoint(),
            // It is reported when a timeline gets there.
            Err(_) => (self.gpu, self.fails_at) = (prepared.gpu(false)?, before),
        }
        Ok(())
    }

    /// Works towards the epoch that holds `cycle`, and says whether it is there.
    fn seek(&mut self, prepared: &Prepared, cycle: Cycle, work: u64) -> Result<bool, Failure> {
        let cycle = cycle - cycle % crate::timing::EPOCH;
        let nearest = self.checkpoints.iter().rfind(|checkpoint| checkpoint.now() <= cycle);
        if self.gpu.now() > cycle || nearest.is_some_and(|nearest| nearest.now() > self.gpu.now()) {
            self.gpu = nearest.cloned().map_or_else(|| prepared.gpu(false), Ok)?;
        }
        self.gpu.stop_watching();
        if let Err(failure) = prepared.advance(&mut self.gpu, work, cycle) {
            self.gpu = prepared.gpu(false)?;
            return Err(failure);
        }
        self.keep_checkpoint();
        Ok(self.gpu.is_finished() || self.gpu.now() >= cycle)
    }

    fn keep_checkpoint(&mut self) {
        let latest = self.checkpoints.last().map_or(0, Gpu::warp_instructions);
        let room = ((CHECKPOINT_BYTES / self.gpu.footprint().max(1)) as usize).min(MAX_CHECKPOINTS);
        if self.gpu.warp_instructions() < latest + self.spacing || room == 0 || self.gpu.is_finished() {
            return;
        }
        while self.checkpoints.len() >= room {
            let mut keep = true;
            self.checkpoints.retain(|_| {
                keep = !keep;
                keep
            });
            self.spacing *= 2;
        }
        self.checkpoints.push(self.gpu.checkpoint());
    }
}
