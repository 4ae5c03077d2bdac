//! What a kernel needs when the compiler has a free hand. With it, the page works out occupancy by itself.

use serde::{Deserialize, Serialize};
use sim_core::launch::Launch;
use sim_core::session::{Overrides, Scenario, Session, Setup};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Needs {
    pub registers: u32,
    pub static_shared_bytes: u32,
    pub barriers: u32,
}

impl Needs {
    pub(crate) fn of(setup: &Setup) -> Self {
        let Setup { needed_registers: registers, static_shared_bytes, barriers, .. } = *setup;
        Self { registers, static_shared_bytes, barriers }
    }

    /// The sliders must still work where they have made a launch too large, so this tries a single thread.
    pub(crate) fn of_refused(scenario: Scenario) -> Option<Self> {
        let launch = Launch { grid: [1; 3], block: [1; 3], dynamic_shared_bytes: 0, ..scenario.launch };
        let session = Session::new(&Scenario { launch, overrides: Overrides::default(), ..scenario }).ok()?;
        Some(Self::of(&session.setup()))
    }
}
