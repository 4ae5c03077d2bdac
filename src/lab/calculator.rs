//! What the Occupancy page asks beyond the three sliders. A kernel that is simulated settles these itself.

use sim_core::device::Demand;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Calculator {
    pub static_shared: u32,
    pub barriers: u32,
    pub opt_in: bool,
    pub carve_out: Option<u32>,
    /// A compiler's output, as it was pasted.
    pub log: Option<Arc<str>>,
    /// The place among the log's kernels of the one that was picked.
    pub entry: u32,
}

impl Default for Calculator {
    fn default() -> Self {
        Self { static_shared: 0, barriers: 1, opt_in: true, carve_out: None, log: None, entry: 0 }
    }
}

impl Calculator {
    pub fn applied_to(&self, demand: Demand) -> Demand {
        Demand {
            static_shared_bytes: self.static_shared,
            barriers: self.barriers,
            opt_in: self.opt_in,
            carve_out_percent: self.carve_out,
            ..demand
        }
    }
}
