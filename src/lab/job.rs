//! What the reader has asked to be simulated.

use crate::examples::Example;
use sim_core::device::{Demand, Device};
use sim_core::launch::Launch;
use sim_core::session::{Overrides, Policy, Scenario};
use sim_core::source::Source;
use std::sync::Arc;
use warpscope_worker::Needs;

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub device: &'static Device,
    /// Without one there is nothing to simulate, and the sliders work a plain calculator.
    pub example: Option<&'static Example>,
    /// Takes the place of the example's source.
    pub edited_source: Option<Arc<str>>,
    /// `None` leaves the choice to the example.
    pub threads: Option<u32>,
    /// `None` leaves the choice to the compiler.
    pub registers: Option<u32>,
    /// Bytes on top of what the kernel needs.
    pub shared: u32,
    pub policy: Policy,
}

/// The compiler never spills to get below this, as ptxas does not.
pub const LOWEST_CAP: u32 = 24;
const CALCULATOR_THREADS: u32 = 256;
const CALCULATOR_REGISTERS: u32 = 32;

impl Default for Job {
    fn default() -> Self {
        Self {
            device: Device::find("h100").expect("the H100 is in the catalogue"),
            example: None,
            edited_source: None,
            threads: None,
            registers: None,
            shared: 0,
            policy: Policy::default(),
        }
    }
}

impl Job {
    /// Another example on the same GPU, with the sliders where that example puts them.
    pub fn with_example(&self, example: &'static Example) -> Self {
        Self { device: self.device, policy: self.policy, example: Some(example), ..Self::default() }
    }

    pub fn source(&self) -> &str {
        self.edited_source.as_deref().or(self.example.map(|example| example.source)).unwrap_or("")
    }

    pub fn launch(&self) -> Option<Launch> {
        Some(self.example?.launch(self.threads))
    }

    /// The elements that get a thread each, where that is known.
    pub fn size(&self) -> Option<[u32; 3]> {
        self.example?.about.size
    }

    pub fn scenario(&self) -> Option<Scenario> {
        Some(Scenario {
            source: Source::single(format!("{}.cu", self.example?.id), self.source()),
            launch: self.launch()?,
            device: self.device.id.into(),
            overrides: Overrides {
                policy: self.policy,
                reserved_registers: self.registers,
                extra_shared_bytes: self.shared,
                ..Overrides::default()
            },
            check: false,
        })
    }

    /// What a block asks of an SM. A kernel's demand is unknown until it has been compiled.
    pub fn demand(&self, needs: Option<Needs>) -> Option<Demand> {
        let Some(launch) = self.launch() else {
            let registers = self.registers.unwrap_or(CALCULATOR_REGISTERS);
            return Some(Demand::new(self.threads.unwrap_or(CALCULATOR_THREADS), registers, self.shared));
        };
        let needs = needs?;
        let dynamic = launch.dynamic_shared_bytes.saturating_add(self.shared);
        let least = needs.registers.min(LOWEST_CAP);
        let registers = self.registers.map_or(needs.registers, |asked| asked.max(least));
        let demand = Demand::new(launch.threads_per_block(), registers, dynamic);
        Some(Demand { static_shared_bytes: needs.static_shared_bytes, barriers: needs.barriers, ..demand })
    }
}
