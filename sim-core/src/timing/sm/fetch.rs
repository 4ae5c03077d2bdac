//! One SM's instruction and constant caches, which start each launch cold.

use crate::device::CoreTiming;
use crate::timing::plan::INSTRUCTIONS_PER_LINE;
use crate::timing::server::Cycle;

const INSTRUCTION_BYTES: u32 = 16;

#[derive(Clone, Debug)]
pub struct InstructionCache {
    /// Direct-mapped: each place's line, and when it arrives.
    lines: Vec<(u32, Cycle)>,
    /// The latest miss. The lines after it are prefetched, one interval apart.
    stream: (u32, Cycle),
}

impl InstructionCache {
    pub fn new(core: &CoreTiming, instructions: usize) -> Self {
        let capacity = core.instruction_cache_bytes / INSTRUCTION_BYTES / INSTRUCTIONS_PER_LINE;
        let needed = (instructions as u32).div_ceil(INSTRUCTIONS_PER_LINE);
        Self {
            lines: vec![(u32::MAX, 0); needed.min(capacity).next_power_of_two() as usize],
            stream: (u32::MAX, 0),
        }
    }

    /// When the instruction's line is there.
    #[inline]
    pub fn fetch(&mut self, pc: u32, now: Cycle, core: &CoreTiming) -> Cycle {
        /// How many lines the prefetcher runs ahead.
        const LOOKAHEAD: u32 = 8;
        let line = pc / INSTRUCTIONS_PER_LINE;
        let place = line as usize & (self.lines.len() - 1);
        if self.lines[place].0 != line {
            let (last, arrived) = self.stream;
            let arrives = match line.checked_sub(last) {
                Some(ahead @ 1..=LOOKAHEAD) => now.max(arrived + ahead * core.instruction_line_interval),
                _ if last == u32::MAX => now + core.first_fetch_latency,
                _ => (now + core.instruction_miss_latency).max(arrived + core.instruction_line_interval),
            };
            self.stream = (line, arrives);
            self.lines[place] = self.stream;
        }
        self.lines[place].1
    }
}

#[derive(Clone, Debug)]
pub struct ConstantCache {
    /// When each 64-byte line arrives, or 0 if it was never asked for.
    lines: [Cycle; 256],
}

impl Default for ConstantCache {
    fn default() -> Self {
        Self { lines: [0; 256] }
    }
}

impl ConstantCache {
    /// When the line is there.
    #[inline]
    pub fn fetch(&mut self, line: u32, now: Cycle, core: &CoreTiming) -> Cycle {
        let arrives = &mut self.lines[line as usize % 256];
        if *arrives == 0 {
            *arrives = now + core.constant_miss_latency;
        }
        *arrives
    }
}
