//! Work beside a run, which has one answer and no timeline.

use serde::{Deserialize, Serialize};
use sim_core::diagnosis::{Diagnosis, Examination};
use sim_core::report::Profile;
use sim_core::session::{Failure, Scenario, Session};

#[derive(Serialize, Deserialize)]
pub enum Errand {
    Estimate,
    Simulate,
    /// Of the run that gave these totals.
    Diagnose(Box<Profile>),
}

#[derive(Serialize, Deserialize)]
pub enum Returned {
    Totals { profile: Box<Profile>, occupancy_percent: f64, spill_bytes: u32 },
    Diagnosis(Diagnosis),
}

pub(crate) enum Runner {
    Measuring { session: Box<Session>, exact: bool },
    Examining(Box<Examination>),
}

impl Runner {
    pub(crate) fn new(scenario: Scenario, errand: Errand) -> Result<Self, Failure> {
        let scenario = Scenario { check: false, ..scenario };
        let session = Box::new(Session::new(&scenario)?);
        Ok(match errand {
            Errand::Estimate => Self::Measuring { session, exact: false },
            Errand::Simulate => Self::Measuring { session, exact: true },
            Errand::Diagnose(profile) => {
                Self::Examining(Box::new(Examination::new(&scenario, &session, &profile)?))
            }
        })
    }

    /// `None` means: call again.
    pub(crate) fn advance(&mut self, work: u64) -> Result<Option<Returned>, Failure> {
        let (profile, session) = match self {
            Self::Examining(examination) => return Ok(examination.advance(work).map(Returned::Diagnosis)),
            Self::Measuring { session, exact: false } => (session.estimate(work)?, session),
            Self::Measuring { session, .. } => {
                (session.run(work)?.finished.then(|| session.profile()), session)
            }
        };
        Ok(profile.map(|profile| {
            let setup = session.setup();
            Returned::Totals {
                profile: Box::new(profile),
                occupancy_percent: setup.occupancy.percent,
                spill_bytes: setup.spill_bytes,
            }
        }))
    }
}
