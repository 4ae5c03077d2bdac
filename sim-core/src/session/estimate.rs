//! Estimates a launch.

use super::Failure;
use super::prepared::Prepared;
use crate::report::Profile;
use crate::timing::{Cycle, Gpu};

pub struct Estimator(Gpu);

impl Estimator {
    pub fn new(prepared: &Prepared) -> Result<Self, Failure> {
        prepared.gpu(false).map(Self)
    }

    pub fn advance(&mut self, prepared: &Prepared, work: u64) -> Result<Option<Profile>, Failure> {
        prepared.advance(&mut self.0, work, Cycle::MAX)?;
        Ok(self.0.is_finished().then(|| self.0.profile(0)))
    }
}
