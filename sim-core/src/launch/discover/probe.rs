//! Runs some of a launch's blocks without timing, to see what they touch and whether they go wrong.

use crate::execute::{Block, FindingKind, Machine};
use crate::isa::{Op, Program, Space};
use crate::launch::Launch;
use std::sync::Arc;

/// Short enough that a warp spinning on another's flag wastes little.
const TURN: u32 = 64;

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    Clean,
    /// A race, a divergent barrier or a read of what was never written.
    Suspect,
    /// It would stop a real GPU.
    Broken,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Finished,
    FirstAccess,
}

/// What the blocks run so far have done to one argument's buffer, in bytes from its start.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub end: u64,
    pub lowest_load: Option<u64>,
    pub lowest_store: Option<u64>,
}

pub struct Probe {
    program: Arc<Program>,
    machine: Machine,
    block: Block,
    /// Each buffer's address and its position among the arguments, ascending.
    buffers: Vec<(u64, usize)>,
    pub usage: Vec<Usage>,
    pub shared_end: u64,
    pub instructions: u32,
    has_faulted: bool,
    pub has_accessed: bool,
}

impl Probe {
    /// `None` where the launch cannot start.
    pub fn new(program: &Arc<Program>, launch: &Launch, check: bool) -> Option<Self> {
        let machine = Machine::new(program.clone(), launch, check).ok()?;
        let address = |position| Some((machine.memory().buffer(position)?.address, position));
        Some(Self {
            program: program.clone(),
            block: machine.new_block(),
            buffers: (0..launch.args.len()).filter_map(address).collect(),
            machine,
            usage: vec![Usage::default(); launch.args.len()],
            shared_end: 0,
            instructions: 0,
            has_faulted: false,
            has_accessed: false,
        })
    }

    pub fn health(&self) -> Health {
        let findings = self.machine.findings();
        let stops = |kind| matches!(kind, FindingKind::OutOfBounds | FindingKind::Misaligned);
        match findings {
            _ if self.has_faulted || findings.iter().any(|finding| stops(finding.kind)) => Health::Broken,
            [] => Health::Clean,
            _ => Health::Suspect,
        }
    }

    /// Whether the block ran to its end, within `limit` warp instructions for this probe in all.
    pub fn run_block(&mut self, index: u64, limit: u32, until: Until) -> bool {
        self.machine.start_block(&mut self.block, index);
        self.has_accessed = false;
        while !self.block.is_finished() {
            let before = self.instructions;
            for warp in 0..self.block.warps() {
                let end = self.instructions + TURN;
                while self.instructions < end && self.block.can_run(warp) {
                    if !self.step(warp) || (self.has_accessed && until == Until::FirstAccess) {
                        return false;
                    }
                }
            }
            if self.instructions > limit || self.instructions == before || self.health() == Health::Broken {
                return self.block.is_finished();
            }
        }
        true
    }

    fn step(&mut self, warp: usize) -> bool {
        let pc = self.block.pc(warp) as usize;
        self.instructions += 1;
        if self.machine.step(&mut self.block, warp, self.instructions).is_err() {
            self.has_faulted = true;
            return false;
        }
        match self.program.instructions[pc].op {
            Op::Load { .. } => self.note_access(true),
            Op::Store { .. } | Op::Atomic { .. } => self.note_access(false),
            _ => {}
        }
        true
    }

    fn note_access(&mut self, is_load: bool) {
        let access = self.machine.access();
        for (lane, address) in (0..access.low.len()).map(|lane| (lane, access.address(lane))) {
            if access.lanes >> lane & 1 == 0 {
                continue;
            }
            if access.space == Space::Shared {
                self.shared_end = self.shared_end.max(u64::from(address as u32) + u64::from(access.bytes));
            }
            self.has_accessed |= access.space == Space::Global;
            let below =
                self.buffers.iter().rfind(|&&(start, _)| access.space == Space::Global && start <= address);
            let Some(&(start, position)) =
                below.filter(|(start, _)| address - start < crate::execute::MAX_BUFFER_BYTES)
            else {
                continue;
            };
            let (usage, offset) = (&mut self.usage[position], address - start);
            usage.end = usage.end.max(offset + u64::from(access.bytes));
            let lowest = if is_load { &mut usage.lowest_load } else { &mut usage.lowest_store };
            *lowest = Some(lowest.map_or(offset, |lowest| lowest.min(offset)));
        }
    }
}
