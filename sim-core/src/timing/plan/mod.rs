//! What timing needs to know of each instruction, worked out once before the run.
//!
//! As on the hardware, fixed latencies become a stall count on each instruction, and only results of
//! variable latency go through a warp's scoreboard.

mod cost;
mod hazards;

pub use cost::{Cost, Kind, Unit};

use crate::device::{Device, Timing};
use crate::isa::Program;
use std::ops::Range;

/// In the instruction cache.
pub const INSTRUCTIONS_PER_LINE: u32 = 8;

/// The scoreboard has an entry for each predicate, uniform register and register, in that order.
pub type Entry = u16;

#[derive(Clone, Debug)]
pub struct Planned {
    pub cost: Cost,
    /// The cycles until the warp's next instruction may issue.
    pub stall: u8,
    /// The entries that a result of variable latency makes busy.
    pub results: Range<Entry>,
    /// The entries that a write to memory keeps busy until it has read them.
    pub read_late: [Range<Entry>; 2],
    /// Half cycles for which it holds the register ports beyond its own cycle.
    pub dispatch_halves: u8,
    /// The next instruction's unit, where this one is arithmetic and that one waits for nothing else.
    pub runs_into: Option<Unit>,
    /// In [`Plan::awaited`].
    awaits: Range<u32>,
    /// The line of the constant bank that an operand reads, which must be there before it issues.
    pub constant_line: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub instructions: Vec<Planned>,
    awaited: Vec<Entry>,
    pub scoreboard_entries: usize,
}

impl Plan {
    pub fn new(program: &Program, device: &Device, timing: &Timing) -> Self {
        let code = &program.instructions;
        let costs: Vec<Cost> = code.iter().map(|instruction| Cost::of(instruction, device, timing)).collect();
        let layout = hazards::Layout::of(program);
        let stalls = hazards::stall_counts(code, &costs, layout, &timing.core);
        let mut awaited = Vec::new();
        let mut instructions: Vec<Planned> = hazards::scoreboard_waits(code, &costs, layout)
            .into_iter()
            .enumerate()
            .map(|(index, entries)| {
                let first = awaited.len() as u32;
                awaited.extend(entries);
                Planned {
                    cost: costs[index],
                    stall: stalls[index],
                    results: layout.results(&code[index]),
                    read_late: layout.read_late(&code[index]),
                    dispatch_halves: if device.units.issue_width == 1 {
                        hazards::dispatch_halves(code, &costs, index)
                    } else {
                        0
                    },
                    runs_into: None,
                    awaits: first..awaited.len() as u32,
                    constant_line: cost::constant_line(&code[index]).filter(|_| !costs[index].is_variable()),
                }
            })
            .collect();
        for index in
            (1..instructions.len()).filter(|&index| !(index as u32).is_multiple_of(INSTRUCTIONS_PER_LINE))
        {
            let (cost, next) = (costs[index - 1], &instructions[index]);
            let is_free = next.awaits.is_empty() && next.constant_line.is_none();
            instructions[index - 1].runs_into =
                (is_free && cost.kind == Kind::Fixed && cost.unit != Unit::Control).then_some(next.cost.unit);
        }
        Self { instructions, awaited, scoreboard_entries: layout.entries() }
    }

    /// The entries that may still be busy when the instruction comes up.
    #[inline]
    pub fn awaited(&self, planned: &Planned) -> &[Entry] {
        &self.awaited[planned.awaits.start as usize..planned.awaits.end as usize]
    }
}
