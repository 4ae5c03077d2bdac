//! Running a scenario again with one thing changed.

use crate::report::Profile;
use crate::session::{Failure, Overrides, Scenario, Session};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Coalesced,
    ConflictFree,
    /// No cap on registers.
    Uncapped,
    /// No registers or shared memory beyond what the kernel needs.
    Unreserved,
    DoubleBandwidth,
    HalfLatency,
}

impl Change {
    pub fn apply(self, overrides: &mut Overrides) {
        let what_if = &mut overrides.what_if;
        match self {
            Self::Coalesced => what_if.ideal.coalesced = true,
            Self::ConflictFree => what_if.ideal.conflict_free = true,
            Self::Uncapped => overrides.reserved_registers = None,
            Self::Unreserved => (overrides.reserved_registers, overrides.extra_shared_bytes) = (None, 0),
            Self::DoubleBandwidth => what_if.bandwidth_percent = what_if.bandwidth_percent.saturating_mul(2),
            Self::HalfLatency => what_if.latency_percent /= 2,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub change: Change,
    pub kernel_microseconds: f64,
    /// The time without the change over the time with it.
    pub speedup: f64,
    pub estimated: bool,
}

/// Where a run is too long to repeat, both sides are estimated, so that the sampling's bias cancels.
pub struct Bench {
    microseconds: f64,
    estimates: bool,
    baseline: Option<f64>,
    session: Option<Session>,
}

impl Bench {
    pub fn new(profile: &Profile) -> Self {
        let estimates = profile.estimate.is_some() || !profile.is_quick_to_simulate();
        let baseline = (profile.estimate.is_some() || !estimates).then_some(profile.kernel_microseconds);
        Self { microseconds: profile.kernel_microseconds, estimates, baseline, session: None }
    }

    /// A change under which the kernel cannot run gains nothing.
    pub fn advance(&mut self, scenario: &Scenario, change: Change, work: u64) -> Option<Trial> {
        let outcome = self.simulate(scenario, self.baseline.map(|_| change), work).transpose()?;
        self.session = None;
        let time = outcome.ok().map(|profile| profile.kernel_microseconds);
        let Some(baseline) = self.baseline else {
            self.baseline = time.or(Some(self.microseconds));
            return None;
        };
        let speedup = baseline / time.unwrap_or(baseline);
        Some(Trial {
            change,
            kernel_microseconds: self.microseconds / speedup,
            speedup,
            estimated: self.estimates,
        })
    }

    fn simulate(
        &mut self,
        scenario: &Scenario,
        change: Option<Change>,
        work: u64,
    ) -> Result<Option<Profile>, Failure> {
        let Some(session) = &mut self.session else {
            let mut changed = Scenario { check: false, ..scenario.clone() };
            change.inspect(|change| change.apply(&mut changed.overrides));
            changed.launch.max_registers.take_if(|_| change == Some(Change::Uncapped));
            self.session = Some(Session::new(&changed)?);
            return Ok(None);
        };
        if self.estimates {
            return session.estimate(work);
        }
        Ok(session.run(work)?.finished.then(|| session.profile()))
    }
}
