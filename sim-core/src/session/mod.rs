//! The one API that the worker and the command use. Long work comes in slices, so that a caller can stop between them.

mod estimate;
mod failure;
mod prepared;
mod replay;
mod scenario;
mod what_if;

pub use crate::report::Setup;
pub use crate::timing::Policy;
pub use failure::Failure;
pub use replay::MAX_TIMELINE_CYCLES;
pub use scenario::*;
pub use what_if::WhatIf;

use crate::execute::Machine;
use crate::isa::Program;
use crate::report::{Outcome, Profile, Progress, Timeline};
use crate::timing::{Cycle, Gpu};
use estimate::Estimator;
use prepared::Prepared;
use replay::Replay;
use std::ops::Range;

pub struct Session {
    prepared: Prepared,
    gpu: Gpu,
    failure: Option<Failure>,
    replay: Option<Replay>,
    estimator: Option<Estimator>,
}

impl Session {
    /// Compiles the kernel and checks that the launch can start.
    pub fn new(scenario: &Scenario) -> Result<Self, Failure> {
        let prepared = Prepared::new(scenario)?;
        Ok(Self {
            gpu: prepared.gpu(scenario.check)?,
            prepared,
            failure: None,
            replay: None,
            estimator: None,
        })
    }

    pub fn setup(&self) -> Setup {
        self.prepared.setup()
    }

    pub fn program(&self) -> &Program {
        &self.prepared.program
    }

    /// Simulates about `work` more warp instructions.
    pub fn run(&mut self, work: u64) -> Result<Progress, Failure> {
        if self.failure.is_none() {
            self.failure = self.prepared.advance(&mut self.gpu, work, Cycle::MAX).err();
        }
        self.failure.clone().map_or_else(|| Ok(self.gpu.progress(0)), Err)
    }

    /// The totals of [`run`](Self::run) so far.
    pub fn profile(&self) -> Profile {
        self.prepared.with_operations(self.gpu.profile(0))
    }

    /// Memory, findings and printed text, as [`run`](Self::run) has left them.
    pub fn machine(&self) -> &Machine {
        &self.gpu.job(0).machine
    }

    /// What [`run`](Self::run) has left behind, for a caller that will not run it further.
    pub fn outcome(&self) -> Outcome {
        Outcome::at_end(self.machine(), self.program(), &self.prepared.launch, self.gpu.is_finished())
    }

    /// The detail of some cycles, watching one SM. `None` means that `work` was not enough: call again.
    /// A timeline that starts where the last one ended replays nothing.
    pub fn timeline(&mut self, sm: u32, cycles: Range<u32>, work: u64) -> Result<Option<Timeline>, Failure> {
        let replay = match &mut self.replay {
            Some(replay) => replay,
            None => self.replay.insert(Replay::new(&self.prepared)?),
        };
        replay.timeline(&self.prepared, sm, cycles, work)
    }

    /// Whether [`record_ahead`](Self::record_ahead) has anything to do.
    pub fn can_record_ahead(&self) -> bool {
        self.replay.as_ref().is_some_and(Replay::can_record_ahead)
    }

    /// Spends spare time on the cycles after the latest timeline, so that a jump to them replays nothing.
    pub fn record_ahead(&mut self, work: u64) -> Result<(), Failure> {
        self.replay.as_mut().map_or(Ok(()), |replay| replay.record_ahead(&self.prepared, work))
    }

    /// The totals, extrapolated from a sample unless the launch is small. `None` means: call again.
    pub fn estimate(&mut self, work: u64) -> Result<Option<Profile>, Failure> {
        if self.gpu.is_finished() {
            return Ok(Some(self.profile()));
        }
        let estimator = match &mut self.estimator {
            Some(estimator) => estimator,
            None => self.estimator.insert(Estimator::new(&self.prepared)?),
        };
        Ok(estimator.advance(&self.prepared, work)?.map(|profile| self.prepared.with_operations(profile)))
    }
}
