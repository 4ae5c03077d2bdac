//! What the reader has asked to be simulated.

use super::calculator::Calculator;
use crate::examples::Example;
use sim_core::device::{Demand, Device};
use sim_core::launch::discover::{Choices, Proposal};
use sim_core::launch::{self, Launch};
use sim_core::report::Shape;
use sim_core::session::{DEFAULT_CYCLE_LIMIT, Overrides, Policy, Scenario, WhatIf};
use sim_core::source::Source;
use std::sync::Arc;
use warpscope_worker::{Answer, Needs, Question};

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub device: &'static Device,
    /// Without one there is nothing to simulate, and the sliders work a plain calculator.
    pub example: Option<&'static Example>,
    /// Takes the place of the example's source.
    pub edited_source: Option<Arc<str>>,
    /// The text of a launch file, which takes the place of the example's.
    pub launch_file: Option<Arc<str>>,
    /// What the reader has put in the launch form.
    pub choices: Choices,
    /// What the worker makes of the fields above. Only an untouched example can run without it.
    pub answer: Option<Arc<Answer>>,
    pub cycle_limit: u32,
    /// `None` leaves the choice to the example.
    pub threads: Option<u32>,
    /// `None` leaves the choice to the compiler.
    pub registers: Option<u32>,
    /// Bytes on top of what the kernel needs.
    pub shared: u32,
    pub policy: Policy,
    pub what_if: WhatIf,
    pub calculator: Calculator,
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
            launch_file: None,
            choices: Choices::default(),
            answer: None,
            cycle_limit: DEFAULT_CYCLE_LIMIT,
            threads: None,
            registers: None,
            shared: 0,
            policy: Policy::default(),
            what_if: WhatIf::default(),
            calculator: Calculator::default(),
        }
    }
}

impl Job {
    /// Another example on the same GPU, with the sliders where that example puts them.
    pub fn with_example(&self, example: &'static Example) -> Self {
        Self {
            device: self.device,
            policy: self.policy,
            what_if: self.what_if,
            example: Some(example),
            ..Self::default()
        }
    }

    pub fn source(&self) -> &str {
        self.edited_source.as_deref().or(self.example.map(|example| example.source)).unwrap_or("")
    }

    /// Whether the source and the launch are the example's own.
    pub fn is_example(&self) -> bool {
        self.edited_source.is_none() && self.has_no_launch_of_its_own()
    }

    fn has_no_launch_of_its_own(&self) -> bool {
        self.launch_file.is_none() && self.choices.values.is_empty()
    }

    /// The example, while its launch is the one in use.
    fn launching_example(&self) -> Option<&'static Example> {
        let is_inherited = self.proposal().is_some_and(|proposal| proposal.is_inherited);
        self.example.filter(|_| self.is_example() || is_inherited && self.has_no_launch_of_its_own())
    }

    pub fn proposal(&self) -> Option<&Proposal> {
        self.answer.as_deref()?.as_ref().ok()
    }

    /// `None` where there is no source to ask about.
    pub fn question(&self) -> Option<Question> {
        let from_file = self.launch_file.as_deref().and_then(|text| launch::file::read(text).ok());
        Some(Question {
            source: self.files().filter(|_| !self.source().trim().is_empty())?,
            device: self.device.id.into(),
            choices: self.choices.clone(),
            may_cast: from_file.is_some(),
            inherited: from_file.map_or(self.example?.launch(None), |file| file.launch),
        })
    }

    pub fn has_same_question(&self, other: &Self) -> bool {
        (self.device, self.example, &self.edited_source, &self.launch_file, &self.choices)
            == (other.device, other.example, &other.edited_source, &other.launch_file, &other.choices)
    }

    fn files(&self) -> Option<Source> {
        Some(Source::single(format!("{}.cu", self.example?.id), self.source()))
    }

    pub fn launch(&self) -> Option<Launch> {
        self.launch_with(self.threads)
    }

    /// The same job, in the legal blocks that are nearest to `threads`.
    pub fn launch_with(&self, threads: Option<u32>) -> Option<Launch> {
        if let Some(example) = self.launching_example() {
            return Some(example.launch(threads));
        }
        let Proposal { draft, blocks, .. } = self.proposal()?;
        let launch = draft.launch.clone().ok()?;
        let nearest =
            threads.and_then(|threads| blocks.iter().min_by_key(|block| threads.abs_diff(threads_in(block))));
        Some(match nearest.filter(|&&block| block != launch.block) {
            Some(&block) => {
                let covered = [0, 1, 2].map(|axis| launch.grid[axis].saturating_mul(launch.block[axis]));
                Launch { grid: Shape::covering(covered, block).grid, block, ..launch }
            }
            None => launch,
        })
    }

    /// The legal threads in a block, ascending. `None` where every count is.
    pub fn thread_counts(&self) -> Option<Vec<u32>> {
        match self.launching_example() {
            Some(example) => example.thread_counts(),
            None => Some(self.proposal()?.blocks.iter().map(threads_in).collect()),
        }
    }

    /// The elements that get a thread each, where that is known.
    pub fn size(&self) -> Option<[u32; 3]> {
        self.launching_example()?.about.size
    }

    pub fn scenario(&self) -> Option<Scenario> {
        Some(Scenario {
            source: self.files()?,
            launch: self.launch()?,
            device: self.device.id.into(),
            overrides: Overrides {
                policy: self.policy,
                reserved_registers: self.registers,
                extra_shared_bytes: self.shared,
                cycle_limit: self.cycle_limit,
                what_if: self.what_if,
            },
            check: false,
        })
    }

    /// Whether both give the same run, or will once their launch is found.
    pub fn is_same_run(&self, other: &Self) -> bool {
        let plain = |job: &Self| Self { answer: None, ..job.clone() };
        plain(self) == plain(other)
    }

    /// What a block asks of an SM. A kernel's demand is unknown until it has been compiled.
    pub fn demand(&self, needs: Option<Needs>) -> Option<Demand> {
        if self.example.is_none() {
            let registers = self.registers.unwrap_or(CALCULATOR_REGISTERS);
            let threads = self.threads.unwrap_or(CALCULATOR_THREADS);
            return Some(self.calculator.applied_to(Demand::new(threads, registers, self.shared)));
        }
        let (launch, needs) = (self.launch()?, needs?);
        let dynamic = launch.dynamic_shared_bytes.saturating_add(self.shared);
        let least = needs.registers.min(LOWEST_CAP);
        let registers = self.registers.map_or(needs.registers, |asked| asked.max(least));
        let demand = Demand::new(launch.threads_per_block(), registers, dynamic);
        Some(Demand { static_shared_bytes: needs.static_shared_bytes, barriers: needs.barriers, ..demand })
    }
}

fn threads_in(block: &[u32; 3]) -> u32 {
    block.iter().copied().fold(1, u32::saturating_mul)
}
