//! What limits a run, on which line, and what to try. The counters name the suspects, and every gain that is
//! quoted comes from simulating the change.

mod evidence;
mod judge;
mod trial;
mod words;

pub use trial::{Change, Trial};

use crate::report::Profile;
use crate::session::{Failure, Scenario, Session};
use evidence::Evidence;
use serde::{Deserialize, Serialize};
use trial::Bench;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub limit: Bottleneck,
    pub headline: String,
    /// Code is quoted between backticks.
    pub sentences: Vec<String>,
    /// The one in the listing that is most to blame.
    pub instruction: Option<u32>,
    /// The simulated change that the sentences quote first.
    pub trial: Option<Trial>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bottleneck {
    Uncoalesced,
    BankConflicts,
    Spills,
    LocalMemory,
    Occupancy,
    Atomics,
    Divergence,
    Dram,
    L2,
    LoadStore,
    ConstantCache,
    Fp32,
    Integer,
    Fp64,
    Sfu,
    Tensor,
    Issue,
    BlockLaunch,
    FewBlocks,
    Tail,
    MemoryLatency,
    Barrier,
    Dependencies,
    /// No part is full, and no wait leads.
    Mixed,
}

/// A diagnosis in the making. It takes a few more runs, which come in slices.
pub struct Examination {
    evidence: Evidence,
    bench: Bench,
    trials: Vec<Trial>,
}

impl Examination {
    /// `profile` is that of the whole of `session`'s run, exact or estimated.
    pub fn new(scenario: &Scenario, session: &Session, profile: &Profile) -> Result<Self, Failure> {
        let evidence = Evidence::new(scenario, session, profile)?;
        Ok(Self { bench: Bench::new(profile), evidence, trials: Vec::new() })
    }

    /// Simulates about `work` warp instructions. `None` means: call again.
    pub fn advance(&mut self, work: u64) -> Option<Diagnosis> {
        match judge::judge(&self.evidence, &self.trials) {
            Ok(limit) => Some(words::tell(&self.evidence, limit, &self.trials)),
            Err(untried) => {
                self.trials.extend(self.bench.advance(&self.evidence.scenario, untried, work));
                None
            }
        }
    }
}
